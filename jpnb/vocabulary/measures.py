"""How strongly each term goes with the labels. Every measure reads only the filled cells."""

from typing import Any, NamedTuple

import numpy as np

from jpnb._utils.arrays import Floats
from jpnb.counting.counts import Counts

# Imagined documents with the term, shared out in proportion to the labels' sizes. They pull the
# rates towards the pooled rate, so that a term seen twice does not look decisive.
SHRINKAGE = 4.0
# For log-odds, each side gains this share of its documents again, with the term at the pooled rate.
# A fixed number would swamp a small label, and leave a large one's own words with no z to speak of.
PRIOR_STRENGTH = 0.1
Z_95 = 1.959963984540054


class Estimate(NamedTuple):
    log_odds: Floats
    low: Floats
    """With `high`, the 95% interval."""
    high: Floats
    z: Floats


def log_odds_ratio(df: Any, documents: Any, other_df: Any, other_documents: Any) -> Estimate:
    """Compare a term in `df` of `documents` with the same term in the other documents.

    This is the log-odds ratio with an informative prior of Monroe, Colaresi and Quinn (2008), but
    it counts documents, since repeats would inflate z.

    >>> print("{:.2f} ({:.2f} to {:.2f}), z = {:.2f}".format(*log_odds_ratio(3, 500, 1, 500)))
    0.97 (-1.11 to 3.06), z = 0.91
    """
    pooled = (df + other_df + 0.5) / (documents + other_documents + 1.0)
    log_odds = variance = 0.0
    for sign, holding, size in ((1, df, documents), (-1, other_df, other_documents)):
        present = holding + PRIOR_STRENGTH * size * pooled
        absent = size - holding + PRIOR_STRENGTH * size * (1 - pooled)
        log_odds += sign * np.log(present / absent)
        variance += 1 / present + 1 / absent
    error = np.sqrt(variance)
    centre = np.asarray(log_odds)
    return Estimate(centre, centre - Z_95 * error, centre + Z_95 * error, centre / error)


def unevenness(counts: Counts) -> Floats:
    """Return 1 − the normalised entropy of each term's rates: 0 if every label uses it alike."""
    labels = len(counts.labels)
    if labels < 2:
        return np.zeros(len(counts))
    floor = SHRINKAGE / counts.documents.sum()
    rates = counts.df / label_sizes(counts) + floor
    total = counts.by_term(rates - floor) + labels * floor
    at_floor = floor * np.log(floor)
    weighted_logs = counts.by_term(rates * np.log(rates) - at_floor) + labels * at_floor
    entropy = np.log(total) - weighted_logs / total
    return np.maximum(1 - entropy / np.log(labels), 0)


def chi_squared(counts: Counts) -> Floats:
    """Return Pearson's statistic for the documents with and without each term, by label."""
    documents = counts.documents.sum()
    pooled = counts.total_df / documents
    spread = counts.by_term(counts.df / label_sizes(counts) * counts.df) - documents * pooled**2
    return spread / np.maximum(pooled * (1 - pooled), 1e-9)


def mutual_information(counts: Counts) -> Floats:
    """Return what each term's presence or absence tells about the label, in nats."""
    documents, sizes = counts.documents.sum(), label_sizes(counts)
    within_labels = counts.by_term(sizes * binary_entropy(counts.df / sizes)) / documents
    return binary_entropy(counts.total_df / documents) - within_labels


def label_sizes(counts: Counts) -> Floats:
    """Return for each cell the documents of its label. A fold may hold all of a small label."""
    return np.maximum(counts.documents, 1.0).take(counts.codes)


def binary_entropy(p: Floats) -> Floats:
    return -p * np.log(np.maximum(p, 1e-300)) - (1 - p) * np.log(np.maximum(1 - p, 1e-300))
