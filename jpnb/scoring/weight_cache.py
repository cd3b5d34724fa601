"""Keeping the weights of a whole vocabulary, for a model that scores many documents."""

from dataclasses import replace
from functools import cached_property

import numpy as np

from jpnb._utils.arrays import Floats, Ints, locate
from jpnb.counting.batch import Batch
from jpnb.counting.counts import Counts
from jpnb.models.base import Model
from jpnb.models.lookup import Lookup, look_up
from jpnb.vocabulary.selection import kept_places

# Weighing any batch takes as long as weighing 500 more terms would. It is charged ten times that,
# as a program that has scored many batches is likely to score many more.
TERMS_PER_BATCH = 5000
# 64 MB.
MOST_CACHED_WEIGHTS = 1 << 23


class WeightCache:
    """Looks up batches, and weighs every kept term once that promises to be the cheaper way.

    So a filter that scores one message never pays for the table, and a server pays once.
    """

    def __init__(self, model: Model, counts: Counts, reasons: Ints) -> None:
        self.model, self.counts, self.reasons = model, counts, reasons
        self.terms_weighed = 0
        self.whole: tuple[Counts, Floats] | None = None
        """The kept terms, and their weights."""

    def __reduce__(self) -> tuple[object, ...]:
        return type(self), (self.model, self.counts, self.reasons)

    def look_up(self, batch: Batch) -> Lookup:
        if self.whole is not None:
            vocabulary, weights = self.whole
            places, known = locate(vocabulary.terms.ids, batch.terms.ids)
            return Lookup(vocabulary, batch.matrix.move(np.where(known, places, -1)), weights)
        lookup = look_up(batch, self.counts, self.reasons)
        self.terms_weighed += TERMS_PER_BATCH
        fits = 0 < self.size * self.model.rows(self.counts) <= MOST_CACHED_WEIGHTS
        if fits and self.terms_weighed > self.size:
            vocabulary = self.counts.take(kept_places(self.reasons))
            # From a copy, so that what weighing caches on the counts is not kept.
            self.whole = vocabulary, self.model.final_weights(replace(vocabulary))
        return lookup

    @cached_property
    def size(self) -> int:
        return len(kept_places(self.reasons))
