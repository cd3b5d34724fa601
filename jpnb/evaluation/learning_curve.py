"""The learning curve: would more documents help?"""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from jpnb._utils.arrays import Ints
from jpnb.errors import JpnbError
from jpnb.evaluation.cross_validation import Candidate, Job, fit_and_predict, run_jobs
from jpnb.evaluation.dataset import Dataset
from jpnb.evaluation.metrics import accuracy
from jpnb.evaluation.predictions import FoldResult, pooled
from jpnb.evaluation.splits import Split
from jpnb.training.folds import assign_folds

PARTS = 32
PARTS_TRAINED_ON = (1, 2, 4, 8, 16)
FEWEST_TO_TRAIN = 8
# Splits are added until they hold out this many documents.
ENOUGH_HELD_OUT = 1000


def learning_curve(
    data: Dataset,
    candidate: Candidate,
    splits: Sequence[Split],
    results: Sequence[FoldResult],
    groups: Ints,
) -> pd.DataFrame:
    """Return the accuracy on the same held-out documents, as the training side doubles.

    `results` are those of the whole training sides, which make the last point.
    """
    used = int(np.cumsum([len(each.test) for each in splits]).searchsorted(ENOUGH_HELD_OUT)) + 1
    splits = splits[:used]
    parts = [stratified_parts(data.codes[train], groups[train]) for train, _ in splits]
    steps = [
        [Split(train[part < size], test) for (train, test), part in zip(splits, parts, strict=True)]
        for size in PARTS_TRAINED_ON
    ]
    steps = [step for step in steps if min(len(each.train) for each in step) >= FEWEST_TO_TRAIN]

    def point(splits: Sequence[Split], results: Sequence[FoldResult]) -> dict[str, float]:
        predictions = pooled(results)
        documents = round(np.mean([len(each.train) for each in splits]))
        sizes = {"documents": documents, "held_out": len(predictions.rows)}
        return sizes | accuracy(predictions.correct, groups[predictions.rows])

    tasks = [([candidate], split) for step in steps for split in step]
    outcomes = iter(run_jobs(fit_if_possible, data, tasks))
    points = []
    for step in steps:
        fitted = [result for _ in step if (result := next(outcomes))]
        if len(fitted) == len(step):
            points.append(point(step, fitted))
    points.append(point(splits, results[:used]))
    return pd.DataFrame(points).drop_duplicates("documents", keep="last", ignore_index=True)


def fit_if_possible(job: Job) -> FoldResult | None:
    try:
        return fit_and_predict(job)[0]
    except JpnbError:  # The user's cutoff may leave so few documents without a vocabulary.
        return None


def stratified_parts(codes: Ints, groups: Ints) -> Ints:
    """Return each document's part, such that any first few parts hold the labels in proportion."""
    bits = PARTS.bit_length() - 1
    bit_reversed = np.array([int(f"{number:0{bits}b}"[::-1], 2) for number in range(PARTS)])
    return bit_reversed[assign_folds(codes, groups, PARTS)]
