"""Which documents train a model, and which test it."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from jpnb._utils.arrays import Floats, Ints, Mask
from jpnb.errors import JpnbError
from jpnb.evaluation.dataset import Dataset
from jpnb.training.folds import assign_folds
from jpnb.training.near_duplicates import components

# A model trained on less of the past would say little about one trained on all of it.
SHARE_NEVER_TESTED = 0.5


class Split(NamedTuple):
    """The rows that train a model, and the rows that score it."""

    train: Ints
    test: Ints


def independent_groups(data: Dataset, copies: Ints, folds: int) -> Ints:
    """Return each document's group: those that are held out together, and that err together.

    A stock sentence can chain most of the user's groups into one. Then they stay as given.
    """
    if data.groups is None:
        return copies
    rows = np.tile(np.arange(len(data)), 2)
    joined = components(len(data), rows, np.concatenate([data.groups, copies]))
    largest_allowed = max(len(data) / folds, np.bincount(data.groups).max())
    return joined if np.bincount(joined).max() <= largest_allowed else data.groups


def k_fold(data: Dataset, rows: Ints, groups: Ints, copies: Ints, folds: int) -> list[Split]:
    """Hold out each fold of these rows in turn. Its copies never train the model."""
    assigned = assign_folds(data.codes[rows], groups[rows], folds)
    splits = []
    for fold in np.unique(assigned):
        test = rows[assigned == fold]
        splits.append(Split(rows[~np.isin(copies[rows], copies[test])], test))
    return splits


def time_series_splits(times: Floats, folds: int) -> list[Split]:
    """Cut the later half into periods, and test each with a model trained on all before it.

    Documents with the same time stay together, so there may be fewer periods than `folds`.

    >>> [(len(train), test.tolist()) for train, test in time_series_splits(np.arange(8), 2)]
    [(4, [4, 5]), (6, [6, 7])]
    """
    moments, counts = np.unique(times, return_counts=True)
    if len(moments) < 2:
        raise JpnbError("Every document has the same time, so none follows. Check the time column.")
    earlier = counts.cumsum()[:-1]
    wanted = np.linspace(SHARE_NEVER_TESTED, 1, folds, endpoint=False) * len(times)
    starts = np.unique([moments[1 + np.abs(earlier - each).argmin()] for each in wanted])
    return [
        Split(np.flatnonzero(times < start), np.flatnonzero((start <= times) & (times < end)))
        for start, end in pairwise([*starts, np.inf])
    ]


def make_splits(data: Dataset, groups: Ints, copies: Ints, folds: int) -> list[Split]:
    """Return the user's test set, or else periods of time, or else folds."""
    if data.is_test.any():
        return [Split(data.training_rows, np.flatnonzero(data.is_test))]
    if data.times is not None:
        return time_series_splits(data.times, folds)
    splits = k_fold(data, data.training_rows, groups, copies, folds)
    if not all(len(each.train) for each in splits):
        raise JpnbError(
            "Nothing can be held out, as the documents are all copies of each other or in one "
            "group. Add different documents, check the columns, or give a test set (--test)."
        )
    return splits


def held_out_rows(splits: list[Split]) -> Ints:
    return np.concatenate([each.test for each in splits])


def seen_in_training(splits: list[Split], groups: Ints) -> Mask:
    """Tell, for each held-out document, whether its group had a member on the training side."""
    return np.concatenate([np.isin(groups[test], groups[train]) for train, test in splits])
