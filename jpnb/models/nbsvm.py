"""A linear model on terms scaled by their log-count ratios (Wang and Manning, 2012)."""

import warnings
from typing import Any, ClassVar

import numpy as np

from jpnb._utils.arrays import Floats, Mask, Matrix, sum_ranges
from jpnb.counting.counts import Counts
from jpnb.errors import JpnbError, LimitError
from jpnb.limits import NBSVM_WEIGHTS
from jpnb.models.base import Examples, Model, Summary, Totals

# The share of plain naive Bayes that is mixed back in. It steadies the weights of rare terms.
INTERPOLATION = 0.3
# A text shorter than all but this share of the training texts is not stretched to unit length,
# which would make its few terms decisive.
SHORTEST_SHARE = 0.02


class Nbsvm(Model):
    """One SVM for each label against the rest, on documents scaled to unit length.

    Rows below the labels' hold the squared ratios, whose sums give those lengths.
    """

    tunable: ClassVar[dict[str, Any]] = {"alpha": 1.0, "cost": 0.3}
    needs_documents = True
    uses_prior = False
    remainder_name = "intercept"

    def summarise(self, vocabulary: Counts, examples: Examples | None) -> Summary:
        if examples is None:
            raise JpnbError(
                "The nbsvm model is fitted to the documents, not to their counts. "
                "Train it again on the corpus, or use a count-based model such as multinomial."
            )
        labels = len(vocabulary.labels)
        if labels * len(vocabulary) > NBSVM_WEIGHTS:
            raise LimitError(
                f"nbsvm would need more than {NBSVM_WEIGHTS:,} weights, one for each label and "
                "term. Set max_terms, or use the multinomial model."
            )
        documents, codes = examples()
        mass = vocabulary.by_label(vocabulary.df)
        weights = np.zeros((labels, len(vocabulary)), dtype=np.float32)
        intercepts, shortest = np.zeros((2, labels, 1))
        for code in range(1 if labels == 2 else labels):
            inside = vocabulary.by_term(vocabulary.df * (vocabulary.codes == code))
            ratios = self.ratios(inside, vocabulary.total_df, mass[code] / max(mass.sum(), 1))
            values = ratios.take(documents.columns)
            lengths = np.sqrt(sum_ranges(values**2, documents.bounds))
            shortest[code] = max(np.quantile(lengths, SHORTEST_SHARE), 1e-6)
            values /= np.maximum(lengths, shortest[code]).repeat(documents.sizes)
            fitted, intercepts[code] = self.solve(documents, values, len(ratios), codes == code)
            weights[code] = fitted * ratios
        if labels == 2:
            weights[1], intercepts[1], shortest[1] = -weights[0], -intercepts[0], shortest[0]
        shares = mass[:, None] / max(mass.sum(), 1)
        return {
            "ids": vocabulary.terms.ids,
            "weights": weights,
            "intercepts": intercepts,
            "shares": shares,
            "shortest": shortest,
        }

    def ratios(self, inside: Floats, total: Floats, share: Floats) -> Floats:
        """ln of a term's rate in a label over its rate in the rest, given the label's share.

        α is dealt out by that share too, or every rare term would seem to favour a small label.
        """
        share = np.clip(share, 1e-9, 1 - 1e-9)
        prior = 2 * self.alpha
        return np.log((inside / share + prior) / ((total - inside) / (1 - share) + prior))

    def solve(
        self, documents: Matrix, values: Floats, width: int, targets: Mask
    ) -> tuple[Floats, float]:
        from scipy.sparse import csr_array
        from sklearn.exceptions import ConvergenceWarning
        from sklearn.svm import LinearSVC

        if targets.all() or not targets.any() or not width:
            return np.zeros(width), 1.0 if targets.all() else -1.0
        layout = documents.columns.astype(np.int32), documents.bounds.astype(np.int32)
        features = csr_array((values, *layout), shape=(len(documents), width))
        solver = LinearSVC(C=self.settings.cost, dual=True, tol=0.05, max_iter=200, random_state=0)
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            solver.fit(features, targets)
        fitted = solver.coef_[0]
        return fitted + INTERPOLATION * np.abs(fitted).mean(), solver.intercept_[0]

    def weights(self, terms: Counts) -> Floats:
        places = self.summary["ids"].searchsorted(terms.terms.ids)
        ratios = self.ratios(terms.dense(terms.df), terms.total_df, self.summary["shares"])
        return np.vstack([self.summary["weights"].take(places, axis=1), ratios**2])

    def contributions(self, evidence: Floats, totals: Totals) -> Floats:
        labels = len(evidence) // 2
        lengths = np.sqrt(totals.evidence[labels:])
        return evidence[:labels] / np.maximum(lengths, self.summary["shortest"])

    def remainder(self, totals: Totals) -> Floats:
        return self.summary["intercepts"]
