"""Fisher's method (Segaran, Programming Collective Intelligence, chapter 6)."""

import numpy as np

from jpnb._utils.arrays import Floats
from jpnb.counting.counts import Counts
from jpnb.models.base import Totals
from jpnb.models.weighted import Weighted


class Fisher(Weighted):
    """The score is how often chance would give a label term probabilities as low as these."""

    additive = False
    uses_prior = False

    def observed(self, terms: Counts) -> Floats:
        rates = super().observed(terms)
        return rates / np.maximum(rates.sum(axis=0), 1e-300)

    def log_scores(self, totals: Totals, log_prior: Floats) -> Floats:
        return log_tail(self.statistic(totals), totals.length)


def log_tail(log_products: Floats, counts: Floats) -> Floats:
    """ln of the χ² tail of −2 Σ ln p with 2k degrees of freedom, for each document's k.

    With even degrees of freedom the tail is a Poisson sum. Adding it up in logs keeps it from
    underflowing on long texts.
    """
    steps = np.arange(int(counts.max(initial=0)))
    log_factorials = np.log(np.maximum(steps, 1)).cumsum()
    tails = np.zeros_like(log_products)
    for document in counts.nonzero()[0]:
        k, mean = int(counts[document]), np.maximum(-log_products[:, document, None], 1e-300)
        terms = steps[:k] * np.log(mean) - log_factorials[:k] - mean
        largest = terms.max(axis=1)
        tails[:, document] = largest + np.log(np.exp(terms - largest[:, None]).sum(axis=1))
    return np.minimum(tails, 0)
