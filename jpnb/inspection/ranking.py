"""The strongest terms of many documents at once, in the order that `explain` would give them."""

import numpy as np

from jpnb._utils.arrays import Floats, Ids, Ints
from jpnb.counting.batch import Batch
from jpnb.models.base import Totals
from jpnb.models.lookup import look_up
from jpnb.scoring.state import ModelState
from jpnb.text.tokenizer import NO_TERM


def strongest_terms(
    state: ModelState, batch: Batch, labels: Ints, rivals: Ints, count: int
) -> tuple[Ids, Ids]:
    """Rank each document's terms for a label, and for its rival.

    Parameters
    ----------
    state : ModelState
        The model.
    batch : Batch
        The documents.
    labels, rivals : arrays of int
        For each document, the places in `state.labels` of the two labels to compare.
    count : int
        The most terms for each side.

    Returns
    -------
    for_label, for_rival : arrays of shape (documents, count)
        Term ids, the strongest first. A short row is filled up with `NO_TERM`.
    """
    model, lookup = state.model, look_up(batch, state.counts, state.reasons)
    totals = model.totals(lookup)
    rows, ids, leads = [], [], []
    for block in model.blocks(lookup):
        rows.append(block.documents.rows)
        ids.append(block.terms.terms.ids.take(block.documents.columns))
        start = 0
        for evidence, _ in model.evidence(block):
            entries = np.arange(evidence.shape[1])
            owners = rows[-1][start : start + len(entries)]
            start += len(entries)
            own_totals = Totals(totals.evidence[:, owners], totals.length[owners])
            table = model.contributions(evidence, own_totals)
            ours, theirs = table[labels[owners], entries], table[rivals[owners], entries]
            # Without smoothing, a term can rule out both labels, and then speaks for neither.
            leads.append(np.subtract(ours, theirs, where=ours != theirs, out=np.zeros(len(ours))))
    all_rows, all_ids, lead = np.concatenate(rows), np.concatenate(ids), np.concatenate(leads)
    shape = len(batch), count
    return top(all_rows, all_ids, lead, shape), top(all_rows, all_ids, -lead, shape)


def top(rows: Ints, ids: Ids, weights: Floats, shape: tuple[int, int]) -> Ids:
    """Return a table of each row's ids that have the greatest positive weights."""
    positive = np.flatnonzero(weights > 0)
    order = positive[np.lexsort((-weights[positive], rows[positive]))]
    rows = rows[order]
    ranks = np.arange(len(rows)) - rows.searchsorted(rows)
    fits = ranks < shape[1]
    table = np.full(shape, NO_TERM, dtype=np.uint64)
    table[rows[fits], ranks[fits]] = ids[order[fits]]
    return table
