"""Training classifiers on one side of each round, and collecting their answers for the other."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from time import perf_counter
from typing import NamedTuple

import numpy as np

from jpnb._utils.arrays import Floats, Ints, Mask, locate
from jpnb._utils.labels import Label, label_codes
from jpnb._utils.parallel import map_in_order
from jpnb.classifier import Classifier
from jpnb.counting.batch import Batch
from jpnb.evaluation.dataset import Dataset
from jpnb.evaluation.splits import Round

# A smaller batch is trained on faster than a worker process starts.
ENTRIES_FOR_WORKERS = 300_000


class Answers(NamedTuple):
    """What a model said of documents that it never saw. Labels are codes."""

    rows: Ints
    truth: Ints
    predicted: Ints
    confidence: Floats
    """The probability of the predicted label."""
    of_truth: Floats
    """The probability of the given label."""
    first_two: Floats
    """The probabilities of the first two labels. A table of them all could fill the memory."""

    @property
    def correct(self) -> Mask:
        return np.equal(self.truth, self.predicted)


class Outcome(NamedTuple):
    """One round of one model."""

    answers: Answers
    judge: Classifier
    """The trained model, with just the terms that it needs to explain its errors."""
    train_seconds: float
    predict_seconds: float


def pooled(outcomes: Sequence[Outcome]) -> Answers:
    fields = zip(*(each.answers for each in outcomes), strict=True)
    return Answers(*map(np.concatenate, fields))


@dataclass(frozen=True)
class Job:
    classifier: Classifier
    batch: Batch
    labels: tuple[Label, ...]
    codes: Ints
    round: Round

    def run(self) -> Outcome:
        train, test = (self.batch.take(rows) for rows in self.round)
        given = [self.labels[code] for code in self.codes[self.round.train].tolist()]
        # No verdict is asked for, and a round may lack a label that these settings name.
        unused = {"thresholds": None, "spam_label": None}
        classifier = Classifier(**self.classifier.but(**unused).as_dict())
        probabilities = np.zeros((len(test), len(self.labels)))
        started = trained = perf_counter()
        if len(set(given)) == 1:
            probabilities[:, self.labels.index(given[0])] = 1
        else:
            classifier.fit(train, given)
            trained = perf_counter()
            known = label_codes(classifier.state_.labels, self.labels)
            probabilities[:, known] = classifier.predict_proba(test)
        seconds = trained - started, perf_counter() - trained
        truth = self.codes[self.round.test]
        answers = Answers(
            self.round.test,
            truth,
            probabilities.argmax(axis=1),
            probabilities.max(axis=1),
            probabilities[np.arange(len(test)), truth],
            probabilities[:, :2].copy(),
        )
        errors = test.take(np.flatnonzero(~answers.correct))
        return Outcome(answers, narrowed(classifier, errors), *seconds)


def narrowed(classifier: Classifier, batch: Batch) -> Classifier:
    """A far smaller classifier that scores these documents just the same."""
    trained = classifier.state_
    places, known = locate(trained.counts.terms.ids, batch.terms.ids)
    counts, reasons = trained.counts.take(places[known]), trained.reasons[places[known]]
    return Classifier.from_state(replace(trained, counts=counts, reasons=reasons, ledger=None))


def try_out(
    data: Dataset, entrants: Sequence[tuple[Classifier, Batch]], rounds: Sequence[Round]
) -> Iterator[list[Outcome]]:
    """For each classifier and its tokenized corpus, the outcome of each round.

    Every round trains afresh, so tuning and calibration see its training side alone.
    """
    jobs = [
        Job(Classifier(**each.but(client=None).as_dict()), batch, data.labels, data.codes, round)
        for each, batch in entrants
        for round in rounds
    ]
    # A user's own analyzer may not survive pickling.
    stays_here = any(
        each.analyzer or len(batch.matrix.columns) < ENTRIES_FOR_WORKERS for each, batch in entrants
    )
    outcomes = map_in_order(Job.run, jobs, 1 if stays_here else entrants[0][0].workers)
    while of_one_model := list(islice(outcomes, len(rounds))):
        yield of_one_model
