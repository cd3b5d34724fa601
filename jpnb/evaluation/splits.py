"""Which documents train a model, and which test it."""

from typing import NamedTuple

import numpy as np

from jpnb._utils.arrays import Ints
from jpnb.errors import JpnbError
from jpnb.evaluation.dataset import Dataset
from jpnb.training.folds import assign_folds
from jpnb.training.near_duplicates import components


class Round(NamedTuple):
    train: Ints
    test: Ints


def independent_groups(data: Dataset, copies: Ints, folds: int) -> Ints:
    """For each document, its group: those that are held out together, and that err together.

    A stock sentence can chain most of the user's groups into one. Then they stay as given.
    """
    if data.groups is None:
        return copies
    rows = np.tile(np.arange(len(data)), 2)
    joined = components(len(data), rows, np.concatenate([data.groups, copies]))
    largest_allowed = max(len(data) / folds, np.bincount(data.groups).max())
    return joined if np.bincount(joined).max() <= largest_allowed else data.groups


def cross_validation(data: Dataset, groups: Ints, copies: Ints, folds: int) -> list[Round]:
    """Hold out each fold of the training part in turn. Its copies never train the model."""
    rows = data.training_rows
    assigned = assign_folds(data.codes[rows], groups[rows], folds)
    rounds = []
    for fold in np.unique(assigned):
        test = rows[assigned == fold]
        rounds.append(Round(rows[~np.isin(copies[rows], copies[test])], test))
    return rounds


def main_rounds(data: Dataset, groups: Ints, copies: Ints, folds: int) -> list[Round]:
    if data.is_test.any():
        return [Round(data.training_rows, np.flatnonzero(data.is_test))]
    rounds = cross_validation(data, groups, copies, folds)
    if not all(len(each.train) for each in rounds):
        raise JpnbError(
            "Nothing can be held out, as the documents are all copies of each other or in one "
            "group. Add different documents, check the columns, or give a test set (--test)."
        )
    return rounds
