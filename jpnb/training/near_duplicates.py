"""Near-duplicates, found by MinHash. Split across folds, they would flatter every model."""

from functools import cached_property

import numpy as np

from jpnb._utils.arrays import Ints, Mask, group, group_numbers
from jpnb.counting.batch import Batch
from jpnb.text.terms import CLOSING_BIT

BANDS, BAND_WIDTH = 16, 3
# The share of their words and pairs that near-duplicates have in common, and stricter bars for
# groups that turn out to be something else.
SIMILARITIES = (0.55, 0.6, 0.65, 0.7, 0.8, 0.9, 1.0)
COPY_SIMILARITY = 0.7
SMALL_GROUP, LEAST_COHESION = 10, 0.45
LARGEST_GROUP_SHARE = 0.5
FEWEST_GROUPS = 10


class NearDuplicates:
    """The pairs of a batch's documents that are alike, and the groups that they make."""

    def __init__(self, batch: Batch) -> None:
        self.signatures = signatures = minhash(batch)
        self.firsts, self.seconds = candidate_pairs(signatures)
        self.likeness = (signatures[self.firsts] == signatures[self.seconds]).mean(axis=1)

    def linked(self, links: Mask) -> Ints:
        return components(len(self.signatures), self.firsts[links], self.seconds[links])

    @cached_property
    def copies(self) -> Ints:
        """For each document, the first row of those that differ from it only in details."""
        return self.linked(self.likeness >= COPY_SIMILARITY)

    @cached_property
    def groups(self) -> Ints:
        """For each document, the first row of those that are variants of the same text."""
        groups, loose = np.arange(len(self.signatures)), np.ones(len(self.signatures), dtype=bool)
        for similarity in SIMILARITIES:
            links = (self.likeness >= similarity) & loose[self.firsts] & loose[self.seconds]
            groups = np.where(loose, self.linked(links), groups)
            loose = too_loose(groups, self.signatures)
            if not loose.any():
                break
        return groups


def near_duplicate_groups(batch: Batch) -> Ints:
    """Return for each document the first row of its group."""
    return NearDuplicates(batch).groups


def too_loose(groups: Ints, signatures: Ints) -> Mask:
    """The documents whose group is not one text's variants.

    Among many short texts each is like some other, which chains thousands of strangers together.
    And a corpus written from a few templates would leave nothing to hold out.
    """
    sizes = np.bincount(groups, minlength=1)
    if np.count_nonzero(sizes) < min(FEWEST_GROUPS, len(groups) // 4):
        return np.ones(len(groups), dtype=bool)
    like_the_first = np.bincount(groups, (signatures == signatures[groups]).mean(axis=1), 1)
    is_chain = (sizes > SMALL_GROUP) & (like_the_first < LEAST_COHESION * sizes)
    return (is_chain | (sizes > LARGEST_GROUP_SHARE * len(groups))).take(groups)


def minhash(batch: Batch) -> Ints:
    """For each document, its first term at or after each of some evenly spaced ids.

    Ids are hashes and rows are sorted by them, so this is one-permutation MinHash at the price of
    a binary search. A document's signature wraps round to its first term.
    """
    matrix, size = batch.matrix, BANDS * BAND_WIDTH
    if not len(matrix.columns):
        return np.full((len(batch), size), -1)
    marks = batch.terms.ids.searchsorted(np.arange(size, dtype=np.uint64) * (CLOSING_BIT // size))
    words_end = batch.terms.ids.searchsorted(np.uint64(CLOSING_BIT))
    rows = np.arange(len(batch))[:, None] << 32
    places = (matrix.rows << 32 | matrix.columns).searchsorted(rows | np.append(marks, words_end))
    starts, ends = matrix.bounds[:-1, None], places[:, -1:]
    signatures = matrix.columns.take(np.where(places < ends, places, starts)[:, :-1], mode="clip")
    return np.where(ends > starts, signatures, -1)


def candidate_pairs(signatures: Ints) -> tuple[Ints, Ints]:
    """Pairs of documents that agree on a whole band, or on everything."""
    count = len(signatures)
    bands = [signatures[:, band::BANDS] for band in range(BANDS)]
    pairs = []
    for band in (*bands, signatures):
        factors = np.uint64(0x9E3779B97F4A7C15) ** np.arange(1, band.shape[1] + 1, dtype=np.uint64)
        keys = band.astype(np.uint64) @ factors
        order, starts = group(keys)
        # A bucket's members are compared with its first and with a neighbour, not with them all.
        leaders = order.take(starts).take(group_numbers(order, starts))
        same = keys.take(order[1:]) == keys.take(order[:-1])
        members = order[1:][same]
        pairs += [leaders.take(members) * count + members, order[:-1][same] * count + members]
    candidates = np.concatenate(pairs)
    order, starts = group(candidates)
    return np.divmod(candidates.take(order.take(starts)), max(count, 1))


def components(count: int, firsts: Ints, seconds: Ints) -> Ints:
    """For each node of a graph, the lowest node that it is connected to."""
    roots = np.arange(count)
    while (roots[firsts] != roots[seconds]).any():
        ends = roots[firsts], roots[seconds]
        np.minimum.at(roots, np.maximum(*ends), np.minimum(*ends))
        while (roots[roots] != roots).any():
            roots = roots[roots]
    return roots
