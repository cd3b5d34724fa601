"""The Dirichlet-multinomial posterior predictive: φ is integrated out rather than estimated."""

from typing import Any, ClassVar

import numpy as np

from jpnb._utils.arrays import Floats, Ints, Matrix
from jpnb.models.base import Totals
from jpnb.models.multinomial import Multinomial


class Bayesian(Multinomial):
    """Like an urn to which each drawn term is added, so a repeat surprises less than the first."""

    tunable: ClassVar[dict[str, Any]] = {"alpha": 0.3}
    allows_zero_alpha = False
    remainder_name = "length"

    def entries(self, weights: Floats, documents: Matrix) -> Floats:
        evidence = super().entries(weights, documents)
        if self.repeats:
            posterior = np.exp(weights[:, documents.columns]) * self.summary["mass"]
            evidence += urn_gain(posterior, documents.values)
        return evidence

    def remainder(self, totals: Totals) -> Floats:
        return -urn_gain(self.summary["mass"], totals.length)


def urn_gain(start: Floats, draws: Ints | Floats) -> Floats:
    """ln of start·(start + 1)···(start + draws − 1), less ln of start to the same power."""
    from scipy.special import gammaln

    return gammaln(start + draws) - gammaln(start) - draws * np.log(start)
