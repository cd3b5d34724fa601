"""What is held out, and the questions that every model's predictions are asked."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd

from jpnb._utils.arrays import Ints
from jpnb.counting.batch import Batch
from jpnb.evaluation.dataset import Dataset
from jpnb.evaluation.segments import Segments, by_column, by_period, segment_table
from jpnb.evaluation.splits import Split, held_out_rows, independent_groups, make_splits
from jpnb.training.folds import join_senders
from jpnb.training.near_duplicates import near_duplicate_groups


@dataclass(frozen=True, eq=False, repr=False)
class Study:
    """A dataset and its splits. Saved models have one split, whose training side is empty."""

    data: Dataset
    splits: list[Split]
    candidate_copies: Ints
    """For each document, the first row that may be a copy of it."""
    groups: Ints
    """For each document, the first of the rows that tend to be right or wrong together."""
    segments: Sequence[Segments]
    time_column: str | None = None

    @classmethod
    def of(
        cls,
        data: Dataset,
        batch: Batch,
        folds: int,
        *,
        by: Sequence[str] = (),
        time_column: str | None = None,
        is_spam_filter: bool = False,
    ) -> Self:
        """Split a dataset, which `batch` is the terms of. By default, segments are periods."""
        copies = near_duplicate_groups(batch)
        groups = independent_groups(data, copies, folds)
        if is_spam_filter and data.groups is None:
            groups = join_senders(groups, data.codes, batch.facts)
        splits = make_splits(data, groups, copies, folds)
        segments = [by_column(data, column) for column in by]
        if not by and time_column is not None:
            segments = [by_period(data, time_column, splits)]
        return cls(data, splits, copies, groups, segments, time_column)

    @cached_property
    def held_out(self) -> Ints:
        return held_out_rows(self.splits)

    def design(self) -> dict[str, Any]:
        """Return what was held out, and how."""
        data = self.data
        return {
            "documents": len(data),
            "labels": list(data.labels),
            "folds": None if data.is_test.any() else len(self.splits),
            "held_out": len(self.held_out),
            "held_out_groups": len(np.unique(self.groups[self.held_out])),
            "grouped": data.groups is not None,
            "time_column": self.time_column,
            "tags": False,
            "ordered": data.is_ordered,
            "saved_models": bool(data.is_test.all()),
            "skipped": dict(data.skipped),
        }

    def by_segment(self, score: Callable[[Ints], dict[str, float]]) -> pd.DataFrame:
        """Return `score` for each segment. It is given places among the held-out documents."""
        return segment_table(self.segments, self.held_out, score)

    def table_of(self, columns: dict[str, Any]) -> pd.DataFrame:
        """Return columns with a value for each held-out document, in the dataset's order."""
        folds = [number for number, each in enumerate(self.splits, 1) for _ in each.test]
        table = pd.DataFrame({"id": self.data.ids_of(self.held_out), "fold": folds} | columns)
        return table.take(self.held_out.argsort()).reset_index(drop=True)


def for_each_model(tables: dict[str, pd.DataFrame]) -> pd.DataFrame:
    """Stack the models' tables, with a first column that names the model."""
    return pd.concat(tables).droplevel(1).reset_index(names="model")
