"""Multinomial naive Bayes: a document is a bag of terms, drawn one at a time."""

from typing import Any, ClassVar

import numpy as np

from jpnb._utils.arrays import Floats, Ints
from jpnb.counting.counts import Counts
from jpnb.models.base import Examples, Model, Summary, log


class Multinomial(Model):
    """φ = (α + tf) / (α·V + Σ tf)"""

    tunable: ClassVar[dict[str, Any]] = {"alpha": 0.3, "weighting": 0.5}
    counts_repeats = True
    allows_zero_alpha = True

    def summarise(self, vocabulary: Counts, examples: Examples | None) -> Summary:
        mass = self.observed(vocabulary.by_label(self.frequency(vocabulary)))
        mass += self.alpha * len(vocabulary)
        return {"mass": np.where(mass > 0, mass, 1)[:, None]}

    def weights(self, terms: Counts) -> Floats:
        observed = self.observed(terms.dense(self.frequency(terms)))
        return log((self.alpha + observed) / self.summary["mass"])

    def frequency(self, counts: Counts) -> Ints:
        return counts.tf if self.repeats else counts.df

    def observed(self, by_label: Floats) -> Floats:
        """The counts that a label's estimate rests on."""
        return by_label
