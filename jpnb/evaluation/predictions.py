"""What a trained model says of documents that it never saw."""

from collections.abc import Sequence
from time import perf_counter
from typing import Any, NamedTuple, Self, TypeVar

import numpy as np
from numpy.typing import NDArray

from jpnb._utils.arrays import Floats, Ids, Ints, Mask
from jpnb._utils.labels import Label, LabelMatcher, label_codes
from jpnb.counting.batch import Batch
from jpnb.inspection.ranking import strongest_terms
from jpnb.scoring.state import ModelState

Arrays = TypeVar("Arrays", bound=tuple[Any, ...])

# Several terms often stand in one phrase, so this is a few times the phrases that are shown.
TERMS_RANKED = 20
# Evidence is kept for every error, and for right answers until they hold this many terms.
ENTRIES_OF_RIGHT_ANSWERS = 50_000


def take_rows(arrays: Arrays, places: Ints | Mask | list[int]) -> Arrays:
    """Return a named tuple of arrays with just these rows of each."""
    return type(arrays)(*(each[places] for each in arrays))


def concatenated(parts: Sequence[Arrays]) -> Arrays:
    """Join named tuples of arrays, field by field."""
    return type(parts[0])(*map(np.concatenate, zip(*parts, strict=True)))


class HeldOutPredictions(NamedTuple):
    """An array for each fact, with a row for each held-out document. Labels are codes."""

    rows: Ints
    """The document's row in the dataset."""
    truth: Ints
    predicted: Ints
    confidence: Floats
    """The probability of the predicted label."""
    of_truth: Floats
    """The probability of the given label."""
    first_two: Floats
    """The probabilities of the first two labels. A table of them all could fill the memory."""
    has_evidence: Mask
    """Whether the model knows anything in the document. If not, it is unsure at any threshold."""
    is_sure: Mask
    """Whether the answer meets the model's own threshold."""
    truth_was_trained: Mask
    """Whether the model knows the given label."""

    @property
    def correct(self) -> Mask:
        return np.equal(self.truth, self.predicted)

    def take(self, places: Ints | Mask) -> Self:
        return take_rows(self, places)


class RankedTerms(NamedTuple):
    """The strongest terms of some held-out documents, with a row for each."""

    rows: Ints
    rivals: Ints
    """What the prediction is compared with: the given label, or else the runner-up.

    For a tagger, it is the tag, and the terms are those for and against giving it.
    """
    for_predicted: Ids
    for_rival: Ids
    findings: NDArray[np.object_]
    """What the sender and the columns say: a list of texts, each with its lead over the rival."""


class FoldResult(NamedTuple):
    """How one model did on one split."""

    predictions: HeldOutPredictions
    ranked_terms: RankedTerms
    chosen: dict[str, Any]
    """The settings that tuning chose."""
    train_seconds: float
    predict_seconds: float


def pooled(results: Sequence[FoldResult]) -> HeldOutPredictions:
    return concatenated([each.predictions for each in results])


def predict(
    state: ModelState,
    batch: Batch,
    rows: Ints,
    truth: Ints,
    labels: Sequence[Label],
    *,
    with_evidence: bool = True,
) -> FoldResult:
    """Score a batch, whose documents have these `rows` and whose `truth` is a place in `labels`."""
    started = perf_counter()
    scored = state.score(batch)
    seconds = perf_counter() - started
    own = scored.probabilities
    codes = label_codes(map(LabelMatcher(labels), state.labels), labels)
    # For each of `labels`, its column among the model's own probabilities, or -1.
    columns = np.full(max(len(labels), 2), -1)
    columns[codes] = np.arange(len(codes))
    best, given, every = own.argmax(axis=1), columns[truth], np.arange(len(batch))
    predictions = HeldOutPredictions(
        rows,
        truth,
        predicted=codes[best],
        confidence=own[every, best],
        of_truth=own[every, given] * (given >= 0),
        first_two=own[:, columns[:2]] * (columns[:2] >= 0),
        has_evidence=scored.has_evidence,
        is_sure=~state.unsure(own, scored.has_evidence),
        truth_was_trained=given >= 0,
    )
    places: Ints = every[:0]
    if with_evidence and len(codes) > 1:
        places = places_to_explain(predictions, batch)
    others = own[places]
    others[np.arange(len(places)), best[places]] = -1
    is_rival = (given >= 0) & (given != best)
    rivals = np.where(is_rival[places], given[places], others.argmax(axis=1))
    terms = strongest_terms(state, batch.take(places), best[places], rivals, TERMS_RANKED)
    findings = np.empty(len(places), dtype=object)
    for at, (place, rival) in enumerate(zip(places.tolist(), rivals.tolist(), strict=True)):
        findings[at] = list(scored.leads(place, best[place], rival).items())
    ranked = RankedTerms(rows[places], codes[rivals], *terms, findings)
    return FoldResult(predictions, ranked, state.chosen, 0.0, seconds)


def places_to_explain(predictions: HeldOutPredictions, batch: Batch) -> Ints:
    """Return the places of the errors, and of the first right answers of each label."""
    right = np.flatnonzero(predictions.correct)
    right = right[in_turns(predictions.truth[right])]
    sizes = batch.matrix.sizes[right]
    fits = sizes.cumsum() - sizes < ENTRIES_OF_RIGHT_ANSWERS
    return np.union1d(np.flatnonzero(~predictions.correct), right[fits])


def in_turns(keys: Ints) -> Ints:
    """Return the order that takes the first place of each key, then the second, and so on.

    >>> in_turns(np.array([7, 7, 7, 3, 3])).tolist()
    [0, 3, 1, 4, 2]
    """
    order = keys.argsort(kind="stable")
    turns = np.empty(len(keys), dtype=np.intp)
    turns[order] = np.arange(len(keys)) - keys[order].searchsorted(keys[order])
    return turns.argsort(kind="stable")
