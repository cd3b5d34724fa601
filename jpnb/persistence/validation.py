"""Whether a loaded model hangs together.

The checksum catches damage. These checks catch a file that some other program wrote wrongly, so
that it fails as it is opened and not in the middle of someone's mail.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np

from jpnb._utils.arrays import Ints, Matrix
from jpnb._utils.labels import sorted_labels
from jpnb.counting.batch import Batch
from jpnb.counting.counts import Counts
from jpnb.scoring.features import FeatureSpec
from jpnb.scoring.state import ModelState
from jpnb.text.terms import NO_WORD
from jpnb.text.words import BETWEEN_FIELDS, BETWEEN_WORDS
from jpnb.vocabulary.selection import Reason


def is_sound(state: ModelState) -> bool:
    """May also raise whatever a value of the wrong type raises."""
    return all(counts_checks(state.counts)) and all(model_checks(state))


def counts_checks(counts: Counts) -> Iterator[Any]:
    terms, cells = counts.terms, int(counts.bounds[-1])
    yield counts.labels == sorted_labels(counts.labels)
    yield fits(counts.documents, len(counts.labels), 1)
    yield terms.ids.dtype == np.uint64 and terms.ids.ndim == 1
    yield (terms.ids[1:] > terms.ids[:-1]).all()
    yield fits(counts.bounds, len(terms) + 1, 0) and counts.bounds[0] == 0
    yield (counts.bounds[1:] > counts.bounds[:-1]).all()
    yield fits(counts.codes, cells, 0, len(counts.labels))
    yield fits(counts.df, cells, 1, int(counts.documents.max(initial=0)) + 1)
    yield fits(counts.tf, cells, 1)
    words = int(np.count_nonzero(terms.packed_words == BETWEEN_WORDS[0]))
    words += bool(len(terms.packed_words))
    yield terms.packed_words.dtype == np.uint8 and terms.packed_words.ndim == 1
    yield np.count_nonzero(terms.packed_words == BETWEEN_FIELDS[0]) == 2 * words
    yield all(fits(each, len(terms), NO_WORD, words) for each in (terms.first, terms.second))
    yield fits(terms.merit, len(terms), 0)


def model_checks(state: ModelState) -> Iterator[Any]:
    counts, ledger, tuning = state.counts, state.ledger, state.tuning
    yield fits(state.reasons, len(counts), 0, len(Reason))
    if ledger:
        yield fits(ledger.codes, counts.documents.sum(), 0, len(counts.labels))
        yield ledger.fingerprints.dtype == np.uint64
        yield ledger.fingerprints.shape == ledger.codes.shape
    if tuning is not None:
        shares = tuning.accuracy, tuning.spam_threshold, *tuning.rivals.values()
        yield all(0 <= share <= 1 for share in shares) and tuning.documents > 0
    yield from recipe_checks(state.features)
    if len(counts.labels) > 1 and len(counts):
        # Scoring a document uses every array of the model's own.
        first_kept = state.reasons.argmin(axis=0, keepdims=True)
        matrix = Matrix.tally(np.zeros(1, dtype=int), np.zeros(1, dtype=int), 1)
        scored = state.score(Batch(counts.terms.take(first_kept), matrix, counts.terms.ids[:0]))
        yield scored.probabilities.shape == (1, len(counts.labels))
        yield np.isfinite(scored.probabilities).all()


def recipe_checks(features: FeatureSpec) -> Iterator[bool]:
    analyzer, lists = features.analyzer, features.lists
    yield 0 <= analyzer.closing_words <= 1000
    yield isinstance(hash(analyzer), int)
    yield all(len(entry) == 5 for entry in analyzer.dictionary.entries)
    yield all(len(entry) == 2 for entry in analyzer.dictionary.compiled)
    names = [lemma for name in (*lists.pinned, *(lists.fixed or ())) for lemma in name]
    texts = *analyzer.phrases, *lists.stopwords, *lists.stop_pos, *names
    yield all(isinstance(text, str) for text in texts)


def fits(array: Ints, size: int, least: int, beyond: float = np.inf) -> bool:
    """Whether these are `size` signed integers from `least` up to, but not at, `beyond`."""
    if array.dtype.kind != "i" or array.shape != (size,):
        return False
    return not size or bool(array.min() >= least and (beyond == np.inf or array.max() < beyond))
