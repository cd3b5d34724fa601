"""Whether a loaded model hangs together.

The checksum catches damage. These checks catch a file that some other program wrote wrongly, so
that it fails as it is opened and not in the middle of someone's mail.
"""

from collections.abc import Iterator
from itertools import chain
from typing import Any

import numpy as np

from jpnb._utils.arrays import Ints, Matrix
from jpnb._utils.labels import sorted_labels
from jpnb.counting.batch import Batch
from jpnb.counting.counts import Counts
from jpnb.counting.ledger import Flag
from jpnb.counting.reservoir import NO_CUTOFF
from jpnb.evidence import GROUP_NAMES
from jpnb.persistence.header import SAVED_SETTINGS
from jpnb.scoring.state import ModelState, active_groups
from jpnb.settings import BUILT_IN_LISTS
from jpnb.text.terms import NO_WORD, TOP_BIT, Terms
from jpnb.text.words import ANY, BETWEEN_FIELDS, BETWEEN_WORDS
from jpnb.vocabulary.selection import Reason

MOST_DOCUMENTS = 1 << 48
LISTS_READ = ("stop_containing", "keep", "vocabulary", "synonyms")


def is_sound(state: ModelState) -> bool:
    """May also raise whatever a value of the wrong type raises."""
    if state.requested.tags:
        from jpnb.persistence.tag_validation import tag_checks

        if not all(tag_checks(state)):
            return False
    checks = chain(
        counts_checks(state.counts),
        spelling_checks(state.counts.terms),
        settings_checks(state),
        document_checks(state),
        scoring_checks(state),
    )
    return all(checks)


def counts_checks(counts: Counts) -> Iterator[Any]:
    terms, cells = counts.terms, int(counts.bounds[-1])
    yield counts.labels == sorted_labels(counts.labels)
    yield fits(counts.documents, len(counts.labels), 0, MOST_DOCUMENTS)
    yield are_ids(terms.ids) and (terms.ids[1:] > terms.ids[:-1]).all()
    yield are_bounds(counts.bounds, len(terms))
    yield fits(counts.codes, cells, 0, len(counts.labels))
    yield fits(counts.df, cells, 1, int(counts.documents.max(initial=0)) + 1)
    yield fits(counts.tf, cells, 1)


def spelling_checks(terms: Terms) -> Iterator[Any]:
    packed = terms.packed_words
    yield packed.dtype == np.uint8 and packed.ndim == 1
    # Each word is three fields, so the separators run FE FE FF FE FE FF ... FE FE.
    places = (packed >= BETWEEN_FIELDS[0]).nonzero()[0]
    separators = packed.take(places).tobytes()
    words = (len(separators) + 1) // 3
    yield separators == BETWEEN_WORDS.join([BETWEEN_FIELDS * 2] * words) and (
        words or not len(packed)
    )
    fields = packed.copy()
    fields[places] = 0
    str(fields.data, "utf-8", ANY)
    yield all(fits(each, len(terms), NO_WORD, words) for each in (terms.first, terms.second))
    yield fits(terms.merit, len(terms), 0)
    runs = terms.ids.searchsorted(np.uint64(TOP_BIT))
    yield terms.first[:runs].min(initial=0) > NO_WORD


def settings_checks(state: ModelState) -> Iterator[Any]:
    analyzer, tuning = state.features.analyzer, state.tuning
    yield 0 <= analyzer.closing_words <= 1000
    yield all(name in GROUP_NAMES for name in state.tables)
    yield all(
        0 < len(name) <= 2
        for name in state.features.lists.pinned | (state.features.lists.fixed or set())
    )
    yield all(name in SAVED_SETTINGS for name in state.history.adjusted)
    yield all(isinstance(getattr(state.requested, name), list | None) for name in LISTS_READ)
    yield state.requested.stopwords in BUILT_IN_LISTS or isinstance(
        state.requested.stopwords, list | None
    )
    yield isinstance(state.requested.keywords, dict | None)
    yield all(0 <= threshold <= 1 for threshold in state.thresholds.values())
    if tuning is not None:
        shares = tuning.accuracy, *tuning.rivals.values(), *tuning.rates.values()
        yield all(0 <= share <= 1 for share in shares) and tuning.documents > 0
    if calibration := state.calibration:
        yield calibration.scale > 0 and 0 <= calibration.power <= 1 and calibration.shortest >= 1
        yield np.isfinite([calibration.scale, *dict(calibration.bias).values()]).all()


def document_checks(state: ModelState) -> Iterator[Any]:
    counts, ledger = state.counts, state.ledger
    if ledger is None:
        return
    yield (counts.df <= counts.documents.take(counts.codes)).all()
    # Within a term, the labels ascend.
    rises = np.append(np.diff(counts.codes) > 0, True)
    rises[counts.bounds[1:] - 1] = True
    yield rises.all()
    fingerprints = ledger.fingerprints
    yield are_ids(fingerprints) and (fingerprints[1:] >= fingerprints[:-1]).all()
    yield fits(ledger.codes, len(fingerprints), 0, len(counts.labels))
    yield fits(ledger.weights, len(ledger), 1, MOST_DOCUMENTS)
    yield fits(ledger.flags, len(ledger), 0, sum(Flag) + 1)
    weights = ledger.weights * ~ledger.flagged(Flag.SET_ASIDE)
    yield (np.bincount(ledger.codes, weights, len(counts.labels)) == counts.documents).all()
    yield len(ledger.facts) == len(ledger) and all(type(each) is dict for each in ledger.facts)
    for name in active_groups(state.settings):
        if noted := [facts[name] for facts in ledger.facts if name in facts]:
            yield all(map(state.group(name).accepts, noted))
    for batch, cutoff in filter(None, (state.sample, state.unlabelled)):
        matrix, drawn = batch.matrix, batch.fingerprints
        yield type(cutoff) is int and 0 <= cutoff <= NO_CUTOFF
        yield are_ids(drawn) and (drawn[1:] > drawn[:-1]).all()
        yield are_bounds(matrix.bounds, len(drawn))
        yield fits(matrix.columns, matrix.bounds[-1], 0, len(counts))
        yield fits(matrix.values, matrix.bounds[-1], 1)


def scoring_checks(state: ModelState) -> Iterator[Any]:
    counts = state.counts
    yield fits(state.reasons, len(counts), 0, len(Reason))
    for array in state.model.summary.values():
        yield array.dtype.kind != "f" or np.isfinite(array.sum(dtype=float))
    if len(counts.labels) < 2 or not len(counts):
        return
    # Scoring the first and the last kept term uses every array of the model's own, end to end.
    first, last = state.reasons.argmin(), len(counts) - 1 - state.reasons[::-1].argmin()
    ends = np.array(sorted({first, last}))
    matrix = Matrix.tally(np.zeros(len(ends), dtype=int), np.arange(len(ends)), 1)
    scored = state.score(Batch(counts.terms.take(ends), matrix, counts.terms.ids[:0]))
    yield scored.probabilities.shape == (1, len(state.classes))
    yield np.isfinite(scored.probabilities).all()
    for name in state.tables:
        yield state.group(name).is_sound()


def are_ids(array: Ints) -> bool:
    return array.dtype == np.uint64 and array.ndim == 1


def are_bounds(bounds: Ints, ranges: int) -> bool:
    return (
        fits(bounds, ranges + 1, 0) and bounds[0] == 0 and bool((bounds[1:] >= bounds[:-1]).all())
    )


def fits(array: Ints, size: int, least: int, beyond: float = np.inf) -> bool:
    """Whether these are `size` signed integers from `least` up to, but not at, `beyond`."""
    if array.dtype.kind != "i" or array.shape != (size,):
        return False
    return not size or bool(array.min() >= least and (beyond == np.inf or array.max() < beyond))
