"""Bernoulli naive Bayes: each term of the vocabulary is present or absent, and both count."""

from typing import Any, ClassVar

import numpy as np

from jpnb._utils.arrays import Floats, Ints
from jpnb.counting.counts import Counts
from jpnb.models.base import Examples, Model, Summary, Totals, log


class Bernoulli(Model):
    """φ = (α + df) / (2α + N)

    Scoring starts from a document in which every term is absent, and each present term swaps its
    ln(1 − φ) for ln φ. At α = 0 a term can be certain, with φ = 1. Its infinite ln(1 − φ) could
    never be swapped back out, so certain terms are counted instead, in rows below the labels'.
    """

    tunable: ClassVar[dict[str, Any]] = {"alpha": 0.3, "weighting": 0.5}
    allows_zero_alpha = True

    def summarise(self, vocabulary: Counts, examples: Examples | None) -> Summary:
        emphasis = self.emphasis(vocabulary)
        unseen = log_absent(self.phi(0, vocabulary.documents))
        phi = self.phi(vocabulary.df, vocabulary.documents.take(vocabulary.codes))
        seen = (log_absent(phi) - unseen.take(vocabulary.codes)) * emphasis.take(vocabulary.owners)
        return {
            "all_absent": (unseen * emphasis.sum() + vocabulary.by_label(seen))[:, None],
            "certain": vocabulary.by_label(np.where(phi == 1, 1, 0))[:, None],
        }

    def weights(self, terms: Counts) -> Floats:
        phi = self.phi(terms.dense(terms.df), terms.documents[:, None])
        swaps = log(phi) - log_absent(phi)
        return np.vstack([swaps, phi == 1]) if self.summary["certain"].any() else swaps

    def contributions(self, evidence: Floats, totals: Totals) -> Floats:
        return evidence[: len(self.summary["certain"])]

    def remainder(self, totals: Totals) -> Floats:
        all_absent, certain = self.summary["all_absent"], self.summary["certain"]
        if not certain.any():
            return all_absent
        return np.where(totals.evidence[len(certain) :] < certain, -np.inf, all_absent)

    def phi(self, df: Floats | Ints | int, documents: Ints) -> Floats:
        return (float(self.alpha) + df) / np.maximum(2.0 * self.alpha + documents, 1e-300)


def log_absent(phi: Floats) -> Floats:
    return np.log1p(-np.where(phi == 1, 0, phi))
