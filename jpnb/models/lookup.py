"""Finding a batch's terms in a model's vocabulary."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from jpnb._utils.arrays import Floats, Ints, Mask, Matrix, locate
from jpnb.counting.batch import Batch
from jpnb.counting.counts import Counts
from jpnb.text.terms import TOP_BIT
from jpnb.vocabulary.selection import Reason

# The most weights that are held at once, however many labels there are.
MOST_WEIGHTS = 1 << 21


class Lookup(NamedTuple):
    """Documents to score, reduced to the terms that the model knows."""

    terms: Counts
    documents: Matrix
    weights: Floats | None = None
    """The model's weights for `terms`, if they are known already."""

    def has_word(self) -> Mask:
        """Which documents have a known term other than runs of characters, which sort last."""
        documents, ids = self.documents, self.terms.terms.ids
        found = documents.sizes > 0
        if len(documents.columns) and ids[-1] >= TOP_BIT:
            found &= ids.take(documents.columns.take(documents.bounds[:-1], mode="clip")) < TOP_BIT
        return found

    def blocks(self, rows: int) -> Iterator["Lookup"]:
        """Yield some terms at a time, for a model that has this many weights for each term."""
        count = len(self.terms) * rows // MOST_WEIGHTS + 1
        if count == 1 or self.weights is not None:
            yield self
            return
        for places in np.array_split(np.arange(len(self.terms)), count):
            chosen = np.zeros(len(self.terms), dtype=bool)
            chosen[places] = True
            yield Lookup(self.terms.take(places), self.documents.keep(chosen))


def look_up(batch: Batch, counts: Counts, reasons: Ints) -> Lookup:
    """A binary search for each distinct term: no dictionary of the vocabulary is ever built."""
    places, known = locate(counts.terms.ids, batch.terms.ids)
    if len(counts):
        known &= np.equal(reasons.take(places), Reason.KEPT.value)
    return Lookup(counts.take(places[known]), batch.matrix.keep(known))
