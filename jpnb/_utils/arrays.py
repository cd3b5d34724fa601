"""Sparse matrices and grouping, in NumPy alone: importing SciPy would double a filter's time."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

Ids = NDArray[np.uint64]
Ints = NDArray[np.integer[Any]]
Floats = NDArray[np.float64]
Mask = NDArray[np.bool_]

# Work on a large matrix is several times as fast in pieces whose temporaries stay in the cache.
ENTRIES_IN_CACHE = 1 << 18
# Below this, NumPy's cost for each call outweighs that of sorting.
FEW_KEYS = 500


def group(keys: Ints) -> tuple[Ints, Ints]:
    """The stable order of non-negative `keys`, and where each run of equal keys starts in it."""
    if len(keys) < FEW_KEYS:
        order = keys.argsort(kind="stable")
        return order, run_starts(keys.take(order))
    # Sorting is eight times as fast as argsort, so each key carries its place in its low bits.
    place_bits = len(keys).bit_length()
    excess = max(int(keys.max(initial=0)).bit_length() + place_bits - 63, 0)
    packed = (keys >> excess).astype(np.int64, copy=False)
    packed <<= place_bits
    packed |= np.arange(len(keys))
    packed.sort()
    order = np.bitwise_and(packed, (1 << place_bits) - 1, out=packed)
    ordered = keys.take(order)
    if (ordered[1:] < ordered[:-1]).any():  # Two keys differ only in the bits that made room.
        fix = ordered.argsort(kind="stable")
        order, ordered = order.take(fix), ordered.take(fix)
    return order, run_starts(ordered)


def factorize(keys: Ids) -> tuple[Ids, Ints]:
    """Return the distinct `keys` in order, and the place of each key among them."""
    if len(keys) < FEW_KEYS:
        ordered = np.sort(keys)
        distinct = ordered.take(run_starts(ordered))
        return distinct, distinct.searchsorted(keys)
    order, starts = group(keys)
    return keys.take(order.take(starts)), group_numbers(order, starts)


def run_starts(ordered: Ints) -> Ints:
    """Where each run of equal values starts."""
    changes = np.empty(len(ordered), dtype=bool)
    changes[:1] = True
    np.not_equal(ordered[1:], ordered[:-1], out=changes[1:])
    return changes.nonzero()[0]


def run_lengths(starts: Ints, total: int) -> Ints:
    return np.concatenate((starts[1:], (total,))) - starts


def group_numbers(order: Ints, starts: Ints) -> Ints:
    """For each key given to `group`, the number of its group."""
    numbers = np.empty(len(order), dtype=np.intp)
    numbers[order] = np.arange(len(starts)).repeat(run_lengths(starts, len(order)))
    return numbers


def bounds_of(sizes: Ints | Mask) -> Ints:
    """The edges of consecutive ranges that have these sizes."""
    bounds = np.zeros(len(sizes) + 1, dtype=np.intp)
    sizes.cumsum(out=bounds[1:])
    return bounds


def gather_ranges(bounds: Ints, chosen: Ints) -> tuple[Ints, Ints]:
    """Put the `chosen` ranges end to end: their new bounds, and each element's old place."""
    starts = bounds.take(chosen).astype(np.intp, copy=False)
    sizes = bounds.take(chosen + 1) - starts
    gathered = bounds_of(sizes)
    return gathered, (starts - gathered[:-1]).repeat(sizes) + np.arange(gathered[-1])


def sum_ranges(values: NDArray[Any], bounds: Ints) -> NDArray[Any]:
    """The sums of consecutive ranges of the last axis. An empty range gives zero."""
    filled = (bounds[1:] > bounds[:-1]).nonzero()[0]
    filled_sums = np.add.reduceat(values, bounds.take(filled), axis=-1, dtype=float)
    if len(filled) == len(bounds) - 1:
        return np.ascontiguousarray(filled_sums)
    sums = np.zeros((*values.shape[:-1], len(bounds) - 1))
    sums[..., filled] = filled_sums
    return sums


def narrow(counts: Ints) -> Ints:
    """The counts in the smallest signed type that holds them. Widen them to do sums."""
    return counts.astype(np.min_scalar_type(-1 - int(counts.max(initial=0))), copy=False)


def locate(ids: Ints, wanted: Ints) -> tuple[Ints, Mask]:
    """Where each wanted id stands in the sorted `ids`, and whether it is there."""
    places = ids.searchsorted(wanted)
    if not len(ids):
        return places, np.zeros(len(wanted), dtype=bool)
    np.minimum(places, len(ids) - 1, out=places)
    return places, ids.take(places) == wanted


@dataclass(frozen=True, eq=False, repr=False)
class Matrix:
    """Compressed sparse rows. Row r is `bounds[r]:bounds[r + 1]` of `columns` and `values`."""

    bounds: Ints
    columns: Ints
    values: Ints

    @classmethod
    def tally(cls, rows: Ints, columns: Ints, height: int) -> Self:
        """Count how often each (row, column) occurs."""
        cells = (rows << 32) | columns
        cells.sort()
        starts = run_starts(cells)
        distinct = cells.take(starts)
        return cls(
            distinct.searchsorted(np.arange(height + 1) << 32),
            distinct.astype(np.int32),
            run_lengths(starts, len(cells)).astype(np.int32),
        )

    @classmethod
    def stack(cls, parts: list[Self]) -> Self:
        if len(parts) == 1:
            return parts[0]
        return cls(
            bounds_of(np.concatenate([part.sizes for part in parts])),
            np.concatenate([part.columns for part in parts]),
            np.concatenate([part.values for part in parts]),
        )

    def __len__(self) -> int:
        return len(self.bounds) - 1

    @property
    def sizes(self) -> Ints:
        return self.bounds[1:] - self.bounds[:-1]

    @property
    def rows(self) -> Ints:
        """The row of each entry."""
        return np.arange(len(self)).repeat(self.sizes)

    def take(self, rows: Ints) -> Self:
        pieces = len(rows) * len(self.columns) // max(len(self), 1) // ENTRIES_IN_CACHE + 1
        parts = []
        for some in np.array_split(rows, pieces) if pieces > 1 else [rows]:
            bounds, places = gather_ranges(self.bounds, some)
            parts.append(type(self)(bounds, self.columns.take(places), self.values.take(places)))
        return self.stack(parts)

    def slices(self, entries: int) -> Iterator[Self]:
        """Runs of whole rows, each with about this many entries."""
        if len(self.columns) <= entries:
            yield self
            return
        cuts = self.bounds.searchsorted(np.arange(0, len(self.columns), entries)).tolist()
        for top, bottom in pairwise(sorted({*cuts, len(self)})):
            start, end = self.bounds[top], self.bounds[bottom]
            bounds = self.bounds[top : bottom + 1] - start
            yield type(self)(bounds, self.columns[start:end], self.values[start:end])

    def keep(self, columns: Mask) -> Self:
        """Drop the other columns, and number these from zero."""
        if columns.all():
            return self
        return self.move(np.where(columns, columns.cumsum(dtype=np.int32) - 1, -1))

    def move(self, numbers: Ints) -> Self:
        """Move column c to `numbers[c]`, or drop it if that is negative."""
        parts = []
        for part in self.slices(ENTRIES_IN_CACHE):
            renumbered = numbers.take(part.columns)
            places = (renumbered >= 0).nonzero()[0]
            bounds = places.searchsorted(part.bounds)
            parts.append(type(self)(bounds, renumbered.take(places), part.values.take(places)))
        return self.stack(parts)

    def renumber(self, columns: Ints) -> Self:
        """Move column c to `columns[c]`."""
        return type(self)(self.bounds, columns.astype(np.int32).take(self.columns), self.values)

    def used_columns(self, width: int) -> Mask:
        used = np.zeros(width, dtype=bool)
        used[self.columns] = True
        return used
