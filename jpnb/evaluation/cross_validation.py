"""Training classifiers afresh on one side of each split, and scoring them on the other."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import islice, product
from time import perf_counter
from typing import Any, NamedTuple, TypeVar

from jpnb._utils.arrays import Ints
from jpnb._utils.labels import Label, LabelMatcher
from jpnb._utils.parallel import map_in_order
from jpnb.classifier import Classifier
from jpnb.counting.batch import Batch
from jpnb.evaluation.dataset import Dataset
from jpnb.evaluation.predictions import FoldResult, predict
from jpnb.evaluation.splits import Split

Result = TypeVar("Result")

# A smaller batch is trained on faster than a worker process starts.
ENTRIES_FOR_WORKERS = 300_000


class Candidate(NamedTuple):
    """An untrained classifier, and the dataset as it counts it."""

    classifier: Classifier
    batch: Batch
    unlabelled: Batch | None = None


@dataclass(frozen=True)
class Job:
    """All that a worker process needs to train and score one model."""

    settings: dict[str, Any]
    batch: Batch
    unlabelled: Batch | None
    labels: tuple[Label, ...]
    codes: Ints
    split: Split
    with_evidence: bool

    @property
    def training_labels(self) -> list[Label]:
        return [self.labels[code] for code in self.codes[self.split.train].tolist()]


def fit_and_predict(job: Job) -> FoldResult:
    train, test = (job.batch.take(rows) for rows in job.split)
    given = job.training_labels
    classifier = Classifier(**without_absent_labels(job.settings, set(given)))
    started = perf_counter()
    if len(set(given)) > 1 or job.settings["keywords"]:
        classifier.fit(train, given, unlabelled=job.unlabelled)
    else:
        # `fit` refuses a single label. Such a model always answers it, and is never sure.
        classifier = Classifier(analyzer=str.split).partial_fit([""], given[:1])
    seconds = perf_counter() - started
    rows = job.split.test
    result = predict(
        classifier.state_, test, rows, job.codes[rows], job.labels, with_evidence=job.with_evidence
    )
    return result._replace(train_seconds=seconds)


def without_absent_labels(settings: dict[str, Any], labels: set[Label]) -> dict[str, Any]:
    """Return the settings less what they say of labels that a training side lacks."""
    match, changes = LabelMatcher(labels), dict[str, Any]()
    if isinstance(thresholds := settings["thresholds"], Mapping):
        changes["thresholds"] = {k: v for k, v in thresholds.items() if match(k) in labels}
    if match(settings["spam_label"]) not in labels:
        changes["spam_label"] = None
    return settings | changes


def cross_validate(
    data: Dataset, candidates: Sequence[Candidate], splits: Sequence[Split]
) -> Iterator[list[FoldResult]]:
    """Yield each candidate's result on every split.

    Every split trains afresh, so tuning and calibration see its training side alone.
    """
    tasks = product(candidates, splits)
    results = run_jobs(fit_and_predict, data, tasks, with_evidence=True)
    while of_one_candidate := list(islice(results, len(splits))):
        yield of_one_candidate


def refit(
    data: Dataset, candidate: Candidate, splits: Sequence[Split], tuned: Sequence[FoldResult]
) -> list[FoldResult]:
    """Train again on each split, with the settings that tuning chose there before."""
    # A choice such as closing_words=0 would seem not to match how the batch was tokenized.
    candidate = candidate._replace(batch=replace(candidate.batch, analyzer=None))
    can_reuse = candidate.classifier.model != "auto" and candidate.unlabelled is None
    settings = candidate.classifier.get_params()
    candidates = [
        candidate._replace(classifier=Classifier(**settings | (each.chosen if can_reuse else {})))
        for each in tuned
    ]
    return list(run_jobs(fit_and_predict, data, zip(candidates, splits, strict=True)))


def run_jobs(
    work: Callable[[Job], Result],
    data: Dataset,
    tasks: Iterable[tuple[Candidate, Split]],
    *,
    with_evidence: bool = False,
) -> Iterator[Result]:
    """Do `work` for each candidate and split, in parallel where that pays."""
    jobs = [
        Job(
            classifier.get_params() | {"client": None},
            *(batch, unlabelled, data.labels, data.codes, split, with_evidence),
        )
        for (classifier, batch, unlabelled), split in tasks
    ]
    # A user's own analyzer may not survive pickling.
    stays_here = any(
        job.settings["analyzer"] or len(job.batch.matrix.columns) < ENTRIES_FOR_WORKERS
        for job in jobs
    )
    return map_in_order(work, jobs, 1 if stays_here or not jobs else jobs[0].settings["workers"])
