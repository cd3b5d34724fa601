"""Complement naive Bayes (Rennie, Shih, Teevan and Karger, 2003)."""

from jpnb._utils.arrays import Floats
from jpnb.counting.counts import Counts
from jpnb.models.multinomial import Multinomial


class Complement(Multinomial):
    """The best label is the one whose rivals fit worst. Even a small label has large rivals."""

    allows_zero_alpha = False
    uses_prior = False

    def observed(self, by_label: Floats) -> Floats:
        return by_label.sum(axis=0) - by_label

    def weights(self, terms: Counts) -> Floats:
        return -super().weights(terms)
