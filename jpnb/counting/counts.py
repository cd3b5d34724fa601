"""How often each term occurs under each label. Counts add and subtract."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from jpnb._utils.arrays import (
    Floats,
    Ints,
    Mask,
    Matrix,
    bounds_of,
    gather_ranges,
    group,
    locate,
    narrow,
    run_lengths,
)
from jpnb._utils.labels import Label, label_codes, sorted_labels
from jpnb.counting.batch import Batch
from jpnb.text.terms import Terms


@dataclass(frozen=True, eq=False, repr=False)
class Counts:
    """A sparse table. Term t has the cells `bounds[t]:bounds[t + 1]`, one for each label it has.

    A term has no cell if only unlabelled text, or a copy that is set aside, holds it.
    The cells' arrays have the narrowest type that holds them, so do arithmetic on them in floats.
    """

    labels: tuple[Label, ...]
    documents: Ints
    """For each label, its documents."""
    terms: Terms
    bounds: Ints
    codes: Ints
    """For each cell, the place of its label in `labels`."""
    df: Ints
    """For each cell, the documents that hold the term."""
    tf: Ints
    """For each cell, the term's occurrences."""

    @classmethod
    def of(cls, batch: Batch, labels: Sequence[Label], weights: Ints | None = None) -> Self:
        classes = sorted_labels(labels)
        codes = label_codes(labels, classes)
        return cls.of_matrix(batch.terms, batch.matrix, codes, classes, weights)

    @classmethod
    def of_matrix(
        cls,
        terms: Terms,
        matrix: Matrix,
        codes: Ints,
        labels: tuple[Label, ...],
        weights: Ints | None = None,
    ) -> Self:
        """Count each row once, or as many times as its weight."""
        cells = matrix.columns.astype(np.int64) * len(labels) + codes.repeat(matrix.sizes)
        documents = np.bincount(codes, weights, len(labels)).astype(np.int64)
        if weights is None or (weights == 1).all():
            return cls.of_cells(labels, documents, terms, cells, None, matrix.values)
        df = weights.astype(np.int64).repeat(matrix.sizes)
        return cls.of_cells(labels, documents, terms, cells, df, df * matrix.values)

    @classmethod
    def of_cells(
        cls,
        labels: tuple[Label, ...],
        documents: Ints,
        terms: Terms,
        cells: Ints,
        df: Ints | None,
        tf: Ints,
    ) -> Self:
        """Sum the entries that share a cell. Without `df`, each entry is one document."""
        order, starts = group(cells)
        owners, codes = np.divmod(cells.take(order.take(starts)), max(len(labels), 1))

        def summed(values: Ints) -> Ints:
            return narrow(np.add.reduceat(values.take(order), starts, dtype=np.int64))

        return cls(
            labels,
            documents,
            terms,
            bounds_of(np.bincount(owners, minlength=len(terms))),
            narrow(codes),
            narrow(run_lengths(starts, len(cells))) if df is None else summed(df),
            summed(tf),
        )

    @classmethod
    def empty(cls, terms: Terms | None = None, labels: tuple[Label, ...] = ()) -> Self:
        """Return counts of no document, which may yet list some terms and labels."""
        nothing = np.empty(0, dtype=np.int64)
        terms = Terms.unnamed(nothing.astype(np.uint64)) if terms is None else terms
        documents, bounds = (np.zeros(n, dtype=np.int64) for n in (len(labels), len(terms) + 1))
        return cls(labels, documents, terms, bounds, nothing, nothing, nothing)

    @classmethod
    def sum(cls, parts: Sequence[Self]) -> Self:
        parts = [part for part in parts if part.labels or len(part)]
        if len(parts) < 2:
            return parts[0] if parts else cls.empty()
        labels = sorted_labels(label for part in parts for label in part.labels)
        terms, places = Terms.union([part.terms for part in parts])
        documents = np.zeros(len(labels), dtype=np.int64)
        for part in parts:
            documents[label_codes(part.labels, labels)] += part.documents
        cells = np.concatenate([p.cells(to, labels) for p, to in zip(parts, places, strict=True)])
        del places  # Training's memory peaks in the next step.
        df, tf = np.concatenate([p.df for p in parts]), np.concatenate([p.tf for p in parts])
        return cls.of_cells(labels, documents, terms, cells, df, tf)

    def __add__(self, other: Self) -> Self:
        return self.sum([self, other])

    def __sub__(self, other: Self) -> Self:
        """Take documents out. Every term and label keeps its place until `compact`.

        Documents that were counted under earlier text rules may have other terms today. So no
        count falls below zero, and no term stays in more documents than its label has.
        """
        places, is_known = locate(self.terms.ids, other.terms.ids)
        cells, found = locate(self.own_cells, other.cells(places, self.labels))
        found &= is_known.take(other.owners)
        cells = cells[found]
        documents, df, tf = self.documents.copy(), self.df.copy(), self.tf.copy()
        documents[label_codes(other.labels, self.labels)] -= other.documents
        df[cells] -= np.minimum(df[cells], other.df[found])
        tf[cells] = np.maximum(tf[cells] - np.minimum(tf[cells], other.tf[found]), df[cells])
        most = np.minimum(documents, np.iinfo(df.dtype).max).astype(df.dtype)
        np.minimum(df, most.take(self.codes), out=df)
        return replace(self, documents=documents, df=df, tf=tf)

    def compact(self, labels: tuple[Label, ...], needed: Mask) -> Self:
        """Keep just these labels, the filled cells, and the terms that are counted or `needed`."""
        wanted = set(labels)
        filled, present = self.df > 0, np.array([each in wanted for each in self.labels], bool)
        sizes = np.bincount(self.owners[filled], minlength=len(self))
        places = (needed | (sizes > 0)).nonzero()[0]
        return type(self)(
            labels,
            self.documents[present],
            self.terms.take(places),
            bounds_of(sizes.take(places)),
            narrow(bounds_of(present).take(self.codes[filled])),
            self.df[filled],
            self.tf[filled],
        )

    def __len__(self) -> int:
        return len(self.terms)

    def take(self, places: Ints) -> Self:
        """The counts of these terms."""
        bounds, cells = gather_ranges(self.bounds, places)
        return type(self)(
            self.labels,
            self.documents,
            self.terms.take(places),
            bounds,
            self.codes.take(cells),
            self.df.take(cells),
            self.tf.take(cells),
        )

    def cells(self, places: Ints, labels: tuple[Label, ...]) -> Ints:
        """The cells' numbers in a table that has our terms at `places`, and these labels."""
        cells = (places * len(labels)).repeat(self.bounds[1:] - self.bounds[:-1])
        cells += narrow(label_codes(self.labels, labels)).take(self.codes)
        return cells

    @cached_property
    def own_cells(self) -> Ints:
        return self.cells(np.arange(len(self)), self.labels)

    @cached_property
    def owners(self) -> Ints:
        """For each cell, the place of its term."""
        return np.arange(len(self)).repeat(self.bounds[1:] - self.bounds[:-1])

    def by_term(self, cells: Ints | Floats) -> Floats:
        """Sum a value of each cell over the labels."""
        return np.bincount(self.owners, cells, len(self)).astype(float, copy=False)

    def by_label(self, cells: Ints | Floats) -> Floats:
        """Sum a value of each cell over the terms."""
        return np.bincount(self.codes, cells, len(self.labels)).astype(float, copy=False)

    def dense(self, cells: Ints | Floats) -> Floats:
        """A value of each cell, as a table with a row for each label. For a few terms at a time."""
        table = np.zeros((len(self.labels), len(self)), order="F")
        table[self.codes, self.owners] = cells
        return table

    @cached_property
    def total_df(self) -> Floats:
        return self.by_term(self.df)


class RunningSum:
    """Adds many `Counts`. Merging only when the waiting parts outgrow the sum keeps it linear."""

    LEAST_MERGE = 1_000_000
    MOST_PARTS = 500

    def __init__(self) -> None:
        self.merged = Counts.empty()
        self.waiting: list[Counts] = []
        self.waiting_cells = 0

    def add(self, counts: Counts) -> None:
        self.waiting.append(counts)
        self.waiting_cells += len(counts.df)
        enough = max(self.LEAST_MERGE, len(self.merged.df) // 2)
        if self.waiting_cells > enough or len(self.waiting) > self.MOST_PARTS:
            self.total()

    def total(self) -> Counts:
        self.merged = Counts.sum([self.merged, *self.waiting])
        self.waiting, self.waiting_cells = [], 0
        return self.merged
