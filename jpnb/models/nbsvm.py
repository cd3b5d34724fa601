"""A linear model on terms scaled by their log-count ratios (Wang and Manning, 2012)."""

from collections.abc import Callable, Iterator
from itertools import pairwise
from typing import Any, ClassVar

import numpy as np

from jpnb._utils.arrays import Floats, Mask, Matrix
from jpnb.counting.counts import Counts
from jpnb.errors import JpnbError, LimitError
from jpnb.limits import NBSVM_WEIGHTS
from jpnb.models.base import Examples, Model, Summary, Totals
from jpnb.settings import Settings

# The share of plain naive Bayes that is mixed back in. It steadies the weights of rare terms.
INTERPOLATION = 0.3
# A text shorter than all but this share of the training texts is not stretched to unit length,
# which would make its few terms decisive.
SHORTEST_SHARE = 0.02
# Held-out loss is flat from the first of these on. Where steps are cheap, more of them keep the
# solver's own noise out of tuning.
TOLERANCE, TOLERANCE_IF_SMALL = 0.004, 0.0003
PROBLEMS_AT_ONCE = 16
# A thread's unit of work. It is fixed, so that the number of threads cannot change a sum.
ENTRIES_IN_BLOCK = 1_000_000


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
        targets = codes == np.arange(1 if labels == 2 else labels)[:, None]
        fitted = fit_binary_problems(documents, len(vocabulary), targets, self.settings)
        if labels == 2:
            fitted = with_complement(fitted)
        return {"ids": vocabulary.terms.ids} | fitted

    def weights(self, terms: Counts) -> Floats:
        places = self.summary["ids"].searchsorted(terms.terms.ids)
        inside, shares = terms.dense(terms.df), self.summary["shares"]
        ratios = log_count_ratios(inside, terms.total_df, shares, self.alpha)
        return np.vstack([self.summary["weights"].take(places, axis=1), ratios**2])

    def contributions(self, evidence: Floats, totals: Totals) -> Floats:
        labels = len(evidence) // 2
        lengths = np.sqrt(totals.evidence[labels:])
        return evidence[:labels] / np.maximum(lengths, self.summary["shortest"])

    def remainder(self, totals: Totals) -> Floats:
        return self.summary["intercepts"]


def log_count_ratios(inside: Any, total: Any, share: Any, alpha: float) -> Any:
    """ln of a term's rate in a label over its rate in the rest, given the label's share.

    α is split by that share too, or every rare term would seem to favour a small label.
    """
    own, rest = np.maximum(share, 1e-9), np.maximum(1 - share, 1e-9)
    return np.log((inside / own + 2 * alpha) / ((total - inside) / rest + 2 * alpha))


def with_complement(fitted: Summary) -> Summary:
    """Add the second of two labels, whose problem mirrors the first's."""
    mirrored = {
        "weights": -fitted["weights"],
        "intercepts": -fitted["intercepts"],
        "shares": 1 - fitted["shares"],
        "shortest": fitted["shortest"],
    }
    return {name: np.vstack([table, mirrored[name]]) for name, table in fitted.items()}


def fit_binary_problems(
    documents: Matrix, width: int, targets: Mask, settings: Settings
) -> Summary:
    """Fit one NBSVM for each row of `targets`, which says which documents are positive.

    The result has a row for each problem in each of `weights`, `intercepts`, `shares` (the
    positive documents' share of all entries) and `shortest` (the least length to divide by).
    """
    from concurrent.futures import ThreadPoolExecutor

    from jpnb._utils.parallel import MOST_WORKERS, usable_cores

    blocks = term_blocks(documents, width)
    with ThreadPoolExecutor(settings.workers or min(usable_cores(), MOST_WORKERS)) as threads:
        mapper = threads.map if len(blocks) > 1 else map
        parts = [
            fit_together(blocks, targets[start : start + PROBLEMS_AT_ONCE], settings, mapper)
            for start in range(0, len(targets), PROBLEMS_AT_ONCE)
        ]
    return {name: np.vstack([part[name] for part in parts]) for name in parts[0]}


def term_blocks(documents: Matrix, width: int) -> list[Any]:
    """Which documents hold each term, as sparse matrices with a row for each of some terms."""
    by_term = presence(documents, width).T.tocsr()
    cuts = by_term.indptr.searchsorted(np.arange(ENTRIES_IN_BLOCK, by_term.nnz, ENTRIES_IN_BLOCK))
    return [by_term[start:end] for start, end in pairwise([0, *cuts, width])]


def fit_together(
    blocks: list[Any], targets: Mask, settings: Settings, mapper: Callable[..., Iterator[Any]]
) -> Summary:
    """SciPy wants a column for each problem, so tables over terms are transposed here."""
    from jpnb.models.svm import Table, solve

    positive = targets.T.astype(np.float32, order="C")
    inside = list(mapper(lambda block: block @ positive, blocks))
    entries = max(sum(block.nnz for block in blocks), 1)
    shares = np.sum([each.sum(axis=0, dtype=float) for each in inside], axis=0) / entries

    def ratios_of(block: Any, counts: Table) -> Table:
        total = np.diff(block.indptr).astype(np.float32)[:, None]
        return log_count_ratios(counts, total, shares.astype(np.float32), settings.alpha or 0.0)

    ratios = list(mapper(ratios_of, blocks, inside))
    squares = [each**2 for each in ratios]
    lengths = np.sqrt(sum(mapper(lambda block, square: block.T @ square, blocks, squares)))
    shortest = np.maximum(np.quantile(lengths, SHORTEST_SHARE, axis=0), 1e-6)
    scale = (1 / np.maximum(lengths, shortest)).T.astype(np.float32, order="C")

    def kernel(coefficients: Table) -> Table:
        scaled = np.ascontiguousarray((coefficients * scale).T)
        parts = mapper(lambda block, square: block.T @ (square * (block @ scaled)), blocks, squares)
        return np.ascontiguousarray(sum(parts, next(parts)).T) * scale

    tolerance = TOLERANCE_IF_SMALL if len(blocks) == 1 else TOLERANCE
    coefficients, intercepts = solve(kernel, targets, float(settings.cost or 0.0), tolerance)
    scaled = np.ascontiguousarray((coefficients * scale).T)
    all_ratios = np.vstack(ratios)
    fitted = np.vstack(list(mapper(lambda block: block @ scaled, blocks))) * all_ratios
    fitted += INTERPOLATION * np.abs(fitted).sum(axis=0) / max(len(fitted), 1)
    return {
        # Three digits are more than the solver's tolerance leaves, and halve the file's weights.
        "weights": (fitted * all_ratios).T.astype(np.float16, order="C"),
        "intercepts": intercepts.astype(float),
        "shares": shares[:, None],
        "shortest": shortest.astype(float)[:, None],
    }


def presence(documents: Matrix, width: int) -> Any:
    """The documents as a SciPy matrix, with a one for each term that each holds."""
    from scipy.sparse import csr_array

    ones = np.ones(len(documents.columns), dtype=np.float32)
    layout = documents.columns.astype(np.int32, copy=False), documents.bounds.astype(np.int32)
    return csr_array((ones, *layout), shape=(len(documents), width))
