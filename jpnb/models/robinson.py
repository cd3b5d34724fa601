"""Robinson's two-sided use of Fisher's method, as in SpamBayes and bogofilter."""

import numpy as np

from jpnb._utils.arrays import Floats
from jpnb.counting.counts import Counts
from jpnb.errors import JpnbError
from jpnb.models.base import Totals, log
from jpnb.models.fisher import Fisher, log_tail

# Terms this close to an even chance add more noise than evidence.
LEAST_DEVIATION = 0.1


class Robinson(Fisher):
    """(1 + S − H) / 2, which is near ½ when the evidence is weak, and also when it conflicts.

    A last row counts the terms that were used.
    """

    default_strength = 0.45

    def check(self, labels: int) -> None:
        super().check(labels)
        if labels > 2:
            raise JpnbError(
                f"The robinson model takes exactly two labels, not {labels}. Use fisher instead."
            )

    def weights(self, terms: Counts) -> Floats:
        second = self.estimates(terms)[-1]
        used = np.abs(second - 0.5) >= LEAST_DEVIATION
        return np.vstack([np.log(1 - second) * used, np.log(second) * used, used])

    def contributions(self, evidence: Floats, totals: Totals) -> Floats:
        return evidence[:-1]

    def log_scores(self, totals: Totals, log_prior: Floats) -> Floats:
        tails = np.exp(log_tail(self.statistic(totals), totals.evidence[-1]))
        return log((1 - tails[::-1] + tails) / 2)
