"""How strongly each term goes with the labels. Every measure reads only the filled cells."""

import numpy as np

from jpnb._utils.arrays import Floats
from jpnb.counting.counts import Counts

# Imagined documents with the term, dealt out in proportion to the labels' sizes. They pull the
# rates towards the pooled rate, so that a term seen twice does not look decisive.
SHRINKAGE = 4.0


def unevenness(counts: Counts) -> Floats:
    """1 − the normalised entropy of a term's rates: 0 if every label uses it alike, at most 1."""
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
    """Pearson's statistic for the table of documents with and without the term, by label."""
    documents = counts.documents.sum()
    pooled = counts.total_df / documents
    spread = counts.by_term(counts.df / label_sizes(counts) * counts.df) - documents * pooled**2
    return spread / np.maximum(pooled * (1 - pooled), 1e-9)


def mutual_information(counts: Counts) -> Floats:
    """What a term's presence or absence tells about the label, in nats."""
    documents, sizes = counts.documents.sum(), label_sizes(counts)
    within_labels = counts.by_term(sizes * coin_entropy(counts.df / sizes)) / documents
    return coin_entropy(counts.total_df / documents) - within_labels


def label_sizes(counts: Counts) -> Floats:
    """For each cell, the documents of its label. A fold may hold all of a small label."""
    return np.maximum(counts.documents, 1.0).take(counts.codes)


def coin_entropy(p: Floats) -> Floats:
    return -p * np.log(np.maximum(p, 1e-300)) - (1 - p) * np.log(np.maximum(1 - p, 1e-300))
