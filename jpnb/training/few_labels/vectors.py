"""Documents as tf-idf vectors, and the few directions along which labels are likely to differ.

Nothing here sees a label, so every fold can share it.
"""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from jpnb._utils.arrays import Floats, Matrix
from jpnb.models.nbsvm import SHORTEST_SHARE, presence
from jpnb.text.terms import KINDS, Terms, character_ids

# Each word brings several pairs and runs of characters with it, which would drown it.
KIND_WEIGHTS = {"word": 2.0, "pair": 0.7, "closing": 1.2, "characters": 1.0}
# A kanji has a meaning of its own, which links words that no labelled document has to those it has.
KANJI, KANJI_WEIGHT = np.arange(0x4E00, 0xA000, dtype=np.uint64), 1.6
# Added to each idf, since the commonest words carry a text's style and tone.
IDF_OFFSET = 0.7
TOPICS, SPARE_TOPICS, POWER_ITERATIONS = 50, 10, 2
# How far documents vary along the topics together, and along polarity. Their terms vary by 1.
TOPIC_VARIANCE, POLARITY_VARIANCE = 0.4, 0.4


@dataclass(frozen=True, eq=False, repr=False)
class Vectors:
    documents: Any
    """A SciPy matrix, whose rows have unit length."""
    squares: Any
    """The same, with each entry squared."""
    idf: Floats
    shortest: float
    """The least length that a document is divided by."""
    directions: NDArray[np.float32]
    """A row for each term, and a column for each topic and for polarity."""
    positions: Floats
    """Where each document lies along the directions."""

    @classmethod
    def of(cls, matrix: Matrix, terms: Terms, polarity: Floats) -> Self:
        documents = presence(matrix, len(terms))
        df = np.bincount(matrix.columns, minlength=len(terms))
        kind_weights = np.array([KIND_WEIGHTS[kind] for kind in KINDS]).take(terms.kinds)
        kind_weights[np.isin(terms.ids, character_ids(KANJI))] = KANJI_WEIGHT
        rarity = np.log((len(matrix) + 1) / (df + 0.5)) + IDF_OFFSET
        idf = (rarity * kind_weights).astype(np.float32)
        lengths = np.sqrt(documents @ idf**2)
        filled = lengths[lengths > 0] if lengths.any() else np.ones(1)
        shortest = float(np.quantile(filled, SHORTEST_SHARE))
        divisors = np.maximum(lengths, shortest).repeat(matrix.sizes)
        documents.data = idf.take(matrix.columns) / divisors

        topics = principal_directions(documents)
        topics *= np.sqrt(TOPIC_VARIANCE / max((documents @ topics).var(axis=0).sum(), 0.01))
        tone = polarity / idf
        # Where hardly any text has a listed word, the few that do must not stand out the more.
        spread = max((documents @ tone).std(), 0.5 / np.median(filled))
        tone *= np.sqrt(POLARITY_VARIANCE) / spread
        directions = np.column_stack([topics, tone]).astype(np.float32)
        squares = documents.power(2)
        return cls(documents, squares, idf, shortest, directions, documents @ directions)


def principal_directions(documents: Any) -> Floats:
    """Return the leading right singular vectors but the first, which all texts share.

    This is the randomised method of Halko, Martinsson and Tropp (2011).
    """
    shape = documents.shape[0], TOPICS + SPARE_TOPICS
    basis = np.random.default_rng(0).standard_normal(shape, dtype=np.float32)
    for _ in range(POWER_ITERATIONS):
        basis = np.linalg.qr(documents @ (documents.T @ basis))[0]
    spanned = documents.T @ basis
    variances, rotation = np.linalg.eigh(spanned.T @ spanned)
    leading = (variances > 1e-3).nonzero()[0][::-1][1:TOPICS]
    return spanned @ (rotation[:, leading] / np.sqrt(variances[leading]))
