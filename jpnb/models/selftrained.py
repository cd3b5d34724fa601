"""The linear model that `jpnb.training.few_labels` makes from unlabelled text and keywords."""

import numpy as np

from jpnb._utils.arrays import Floats
from jpnb.counting.counts import Counts
from jpnb.models.base import Model, Totals


class Selftrained(Model):
    """A weight for each label and term, on documents scaled to unit length.

    Its statistic is a calibrated logit, less the prior. A row below the labels' holds each term's
    squared idf, whose sum gives the length.
    """

    needs_documents = True
    remainder_name = "intercept"

    def weights(self, terms: Counts) -> Floats:
        places = self.summary["ids"].searchsorted(terms.terms.ids)
        return self.summary["weights"].take(places, axis=1).astype(float)

    def contributions(self, evidence: Floats, totals: Totals) -> Floats:
        return evidence[:-1] / np.maximum(np.sqrt(totals.evidence[-1]), self.summary["shortest"])

    def remainder(self, totals: Totals) -> Floats:
        return self.summary["intercepts"]

    def emphasis(self, terms: Counts) -> Floats:
        """`weighting` is for the count-based model that may compete with this one."""
        return np.ones(len(terms))
