"""Training classifiers afresh on one side of each split, and scoring them on the other."""

import warnings
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice, product
from time import perf_counter
from typing import NamedTuple, TypeVar

from jpnb._utils.arrays import Ints
from jpnb._utils.labels import Label, LabelMatcher, parse_tags
from jpnb._utils.parallel import map_in_order
from jpnb.classifier import Classifier
from jpnb.counting.batch import Batch
from jpnb.errors import JpnbWarning
from jpnb.evaluation.dataset import Dataset
from jpnb.evaluation.predictions import FoldResult, predict
from jpnb.evaluation.splits import Split
from jpnb.scoring.state import ModelState
from jpnb.scoring.word_lists import with_files_read
from jpnb.settings import Settings
from jpnb.training.fit import counted, is_fitted_to_documents, train
from jpnb.training.refit import refit_kinds

Result = TypeVar("Result")

# A smaller batch is trained on faster than a worker process starts.
ENTRIES_FOR_WORKERS = 300_000


class Candidate(NamedTuple):
    """An untrained model's settings, and the dataset as it counts it."""

    settings: Settings
    batch: Batch
    unlabelled: Batch | None = None

    @classmethod
    def of(cls, classifier: Classifier, batch: Batch, unlabelled: Batch | None) -> "Candidate":
        return cls(with_files_read(Settings.of(classifier)).but(client=None), batch, unlabelled)

    @property
    def only_counts(self) -> bool:
        """Whether it is made from the counts of labelled documents, and nothing else."""
        settings = self.settings
        is_special = settings.tags or settings.keywords or self.unlabelled is not None
        return not (is_special or is_fitted_to_documents(settings))

    def shares_counts_with(self, other: "Candidate") -> bool:
        is_alike = self.settings.differences(other.settings).keys() <= {"model"}
        return is_alike and self.batch is other.batch and self.only_counts and other.only_counts


@dataclass(frozen=True)
class Job:
    """All that a worker process needs to train and score some candidates that share counts."""

    candidates: Sequence[Candidate]
    split: Split
    labels: tuple[Label, ...]
    codes: Ints
    with_evidence: bool

    def trained(self) -> tuple[list[ModelState], float]:
        """Return each candidate's trained state, and the mean seconds that one took."""
        with warnings.catch_warnings():
            # The report says once what each training would say again.
            warnings.simplefilter("ignore", JpnbWarning)
            started = perf_counter()
            states = list(self.states())
        return states, (perf_counter() - started) / len(states)

    def states(self) -> Iterator[ModelState]:
        settings, batch, unlabelled = self.candidates[0]
        given = [self.labels[code] for code in self.codes[self.split.train].tolist()]
        if len(set(given)) == 1 and not (settings.keywords or settings.tags):
            # Training refuses a single label. Such a model always answers it, and is never sure.
            constant = Classifier(analyzer=str.split).partial_fit([""], given[:1]).state_
            yield from (constant for _ in self.candidates)
            return
        settings, batch = without_absent_labels(settings, set(given)), batch.take(self.split.train)
        if len(self.candidates) == 1:
            yield train(settings, batch, given, unlabelled=unlabelled)
            return
        kinds = [each.settings.model for each in self.candidates]
        for state in refit_kinds(counted(settings, batch, given), kinds):
            state.require_vocabulary()
            yield state


def without_absent_labels(settings: Settings, labels: set[Label]) -> Settings:
    """Return the settings less what they say of labels that a training side lacks."""
    if settings.tags:
        labels = {tag for label in labels for tag in parse_tags(label)}
    match = LabelMatcher(labels)
    if isinstance(thresholds := settings.thresholds, Mapping):
        settings = settings.but(
            thresholds={k: v for k, v in thresholds.items() if match(k) in labels}
        )
    return settings if match(settings.spam_label) in labels else settings.but(spam_label=None)


def fit_and_predict(job: Job) -> list[FoldResult]:
    rows = job.split.test
    test, truth = job.candidates[0].batch.take(rows), job.codes[rows]
    states, seconds = job.trained()
    results = (
        predict(state, test, rows, truth, job.labels, with_evidence=job.with_evidence)
        for state in states
    )
    return [each._replace(train_seconds=seconds) for each in results]


def cross_validate(
    data: Dataset,
    candidates: Sequence[Candidate],
    splits: Sequence[Split],
    work: Callable[[Job], list[Result]],
) -> list[list[Result]]:
    """Return, for each candidate, what `work` gives on every split.

    Every split trains afresh, so tuning and calibration see its training side alone.
    """
    families: list[list[Candidate]] = []
    for candidate in candidates:
        if families and candidate.shares_counts_with(families[-1][0]):
            families[-1].append(candidate)
        else:
            families.append([candidate])
    done = iter(run_jobs(work, data, product(families, splits), with_evidence=True))
    by_family = [list(islice(done, len(splits))) for _ in families]
    return [list(results) for family in by_family for results in zip(*family, strict=True)]


def refit(
    data: Dataset, candidate: Candidate, splits: Sequence[Split], tuned: Sequence[FoldResult]
) -> list[FoldResult]:
    """Train again on each split, with the settings that tuning chose there before."""
    # A choice such as closing_words=0 would seem not to match how the batch was tokenized.
    settings, batch = candidate.settings, replace(candidate.batch, analyzer=None)
    choices = (each.chosen if candidate.only_counts else {} for each in tuned)
    tasks = [
        ([candidate._replace(settings=settings.but(**chosen), batch=batch)], split)
        for chosen, split in zip(choices, splits, strict=True)
    ]
    return [result for [result] in run_jobs(fit_and_predict, data, tasks)]


def run_jobs(
    work: Callable[[Job], Result],
    data: Dataset,
    tasks: Iterable[tuple[Sequence[Candidate], Split]],
    *,
    with_evidence: bool = False,
) -> list[Result]:
    """Do `work` for each family of candidates and split, in parallel where that pays."""
    jobs = [Job(*task, data.labels, data.codes, with_evidence) for task in tasks]
    firsts = [job.candidates[0] for job in jobs]
    # A user's own analyzer may not survive pickling.
    stays_here = any(
        settings.analyzer or len(batch.matrix.columns) < ENTRIES_FOR_WORKERS
        for settings, batch, _ in firsts
    )
    workers = 1 if stays_here or not jobs else firsts[0].settings.workers
    # The jobs share their batches, which a worker gets only once if they are bound to its work.
    by_number = partial(run_nth, work, jobs)
    return list(map_in_order(by_number, range(len(jobs)), workers, are_long=True))


def run_nth(work: Callable[[Job], Result], jobs: Sequence[Job], number: int) -> Result:
    return work(jobs[number])
