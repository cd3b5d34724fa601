"""Segaran's weighted naive Bayes (Programming Collective Intelligence, chapter 6)."""

from typing import ClassVar

import numpy as np

from jpnb._utils.arrays import Floats
from jpnb.counting.counts import Counts
from jpnb.models.base import Model


class Weighted(Model):
    """An estimate starts at an assumed value, and moves to what is observed as documents arrive."""

    default_strength: ClassVar[float] = 1.0

    def weights(self, terms: Counts) -> Floats:
        return np.log(self.estimates(terms))

    def estimates(self, terms: Counts) -> Floats:
        strength = self.settings.strength or self.default_strength
        seen = terms.total_df
        return (strength * self.settings.assumed + seen * self.observed(terms)) / (strength + seen)

    def observed(self, terms: Counts) -> Floats:
        return terms.dense(terms.df) / np.maximum(terms.documents, 1)[:, None]
