"""Floods of copies. Counted in full, one message would pass for all that its label is like."""

from dataclasses import replace

import numpy as np

from jpnb._utils.arrays import Ints, Mask, locate
from jpnb.counting.batch import Batch
from jpnb.counting.counts import Counts
from jpnb.counting.ledger import Flag, Ledger
from jpnb.counting.reservoir import NO_CUTOFF, Kept
from jpnb.training.near_duplicates import NearDuplicates

# A flood has more copies than this, and more than this share of its label's distinct documents.
FEWEST_COPIES, LEAST_SHARE = 30, 0.25
# Where a label has few distinct documents, its copies are all there is to learn from.
FEWEST_DISTINCT = 15
# Enough that the flood itself is still known for what it is.
COPIES_COUNTED = 3


def set_floods_aside(
    counts: Counts, ledger: Ledger, kept: Kept, duplicates: NearDuplicates
) -> tuple[Counts, Ledger]:
    """Take the surplus of each flood out of the counts, and put back what is no longer one."""
    rows, is_kept = locate(kept.batch.fingerprints, ledger.fingerprints)
    codes, current = ledger.codes_in(counts.labels), ledger.flagged(Flag.SET_ASIDE)
    if kept.cutoff == NO_CUTOFF:
        wanted = np.zeros(len(ledger), dtype=bool)
        wanted[is_kept] = surplus(duplicates.copies.take(rows[is_kept]), codes[is_kept])
    else:
        # A part sample misses most near copies. Those that were found earlier stay aside.
        wanted = current | surplus(np.unique(ledger.fingerprints, return_inverse=True)[1], codes)
    # Only the sample has a document's terms, to take them out of the counts or put them back.
    wanted = np.where(is_kept, wanted, current)
    if (wanted == current).all():
        return counts, ledger

    def counts_of(entries: Mask) -> Counts:
        batch: Batch = kept.batch.take(rows[entries])
        weights = ledger.weights[entries]
        return Counts.of_matrix(batch.terms, batch.matrix, codes[entries], counts.labels, weights)

    restored = replace(counts + counts_of(current & ~wanted), terms=counts.terms)
    rest, every_term = restored - counts_of(wanted & ~current), np.ones(len(counts), dtype=bool)
    flags = ledger.flags & ~Flag.SET_ASIDE.value | wanted * np.int8(Flag.SET_ASIDE)
    return rest.compact(counts.labels, every_term), replace(ledger, flags=flags)


def surplus(groups: Ints, codes: Ints) -> Mask:
    """Return which documents to leave out. A group keeps the proportions of its labels."""
    aside = np.zeros(len(groups), dtype=bool)
    sizes = np.bincount(groups)
    distinct = np.bincount(np.unique(codes << 32 | groups) >> 32)
    smallest = distinct[distinct >= FEWEST_DISTINCT].min(initial=len(groups))
    for group in (sizes > max(FEWEST_COPIES, LEAST_SHARE * smallest)).nonzero()[0]:
        members = (groups == group).nonzero()[0]
        copies = np.bincount(codes.take(members))
        others = distinct[copies.argmax()]
        if others >= FEWEST_DISTINCT and copies.max() > max(FEWEST_COPIES, LEAST_SHARE * others):
            for code in copies.nonzero()[0]:
                counted = -(-copies[code] * COPIES_COUNTED // copies.max())
                aside[members[codes.take(members) == code][counted:]] = True
    return aside
