"""Finding a batch's terms in a model's vocabulary."""

import numpy as np

from jpnb._utils.arrays import Ints, locate
from jpnb.counting.batch import Batch
from jpnb.counting.counts import Counts
from jpnb.models.base import Lookup
from jpnb.vocabulary.selection import Reason


def look_up(batch: Batch, counts: Counts, reasons: Ints) -> Lookup:
    """A binary search for each distinct term: no dictionary of the vocabulary is ever built."""
    places, known = locate(counts.terms.ids, batch.terms.ids)
    if len(counts):
        known &= np.equal(reasons.take(places), Reason.KEPT.value)
    return Lookup(counts.take(places[known]), batch.matrix.keep(known))
