"""Two linear scores: an SVM on the examples, and naive Bayes on its guesses for all the rest.

Tables have a column for each label.
"""

from typing import NamedTuple

import numpy as np
from scipy.sparse import diags_array
from scipy.special import rel_entr, softmax

from jpnb._utils.arrays import Floats, Ints
from jpnb.models import svm
from jpnb.training.few_labels.proportions import balancing_biases
from jpnb.training.few_labels.vectors import Vectors

COST, TOLERANCE = 1.5, 0.003
ROUNDS = 3
# Polarity counts once the labels differ in it this many times as much as by chance.
CHANCE_FACTOR = 2.0
# Naive Bayes's part of the score, where there are very many labels.
MOST_FOR_GUESSES = 0.6
# Guesses are the softmax of this many times the standardised scores.
SHARPNESS = 3.0
SMOOTHING = 0.05
# A term's relevance is (its divergence over the usual one + the least) to this power.
LEAST_RELEVANCE, RELEVANCE_POWER = 0.2, 0.7


class Seeds(NamedTuple):
    """The documents that a fit starts from."""

    rows: Ints
    codes: Ints
    weights: Floats

    def take(self, places: Ints) -> "Seeds":
        return Seeds(self.rows.take(places), self.codes.take(places), self.weights.take(places))

    def joined(self, other: "Seeds") -> "Seeds":
        return Seeds._make(map(np.concatenate, zip(self, other, strict=True)))


class Scorer(NamedTuple):
    weights: Floats
    """A row for each term."""
    intercepts: Floats
    scores: Floats
    """A row for each document."""

    @classmethod
    def standardised(cls, weights: Floats, scores: Floats, reference: Ints) -> "Scorer":
        """Give the reference rows' scores a mean of 0 and a spread of 1, as in every other fit."""
        mean = scores[reference].mean(axis=0)
        spread = spread_of(scores[reference])
        return cls(weights / spread, -mean / spread, (scores - mean) / spread)


def usual_mix(labels: int) -> Floats:
    """Return the SVM's part of the score, and naive Bayes's.

    Left alone, the guesses drift from the labels to the texts' subjects. Many labels are mostly
    subjects, but two are often a verdict that cuts across them.
    """
    for_guesses = MOST_FOR_GUESSES * (1 - 1 / labels)
    return np.array([1 - for_guesses, for_guesses])


def spread_of(scores: Floats) -> float:
    """Scores sum to zero over the labels, which takes one degree of freedom."""
    return max(float(np.sqrt(scores.var(axis=0).sum() / (scores.shape[1] - 1))), 1e-3)


def fit_svm(
    vectors: Vectors, seeds: Seeds, labels: int, reference: Ints, relevance: Floats | None = None
) -> Scorer:
    """Fit each label against the rest, on the terms and the directions side by side.

    A term's weight is penalised the less, the greater its `relevance`.
    """
    if not len(seeds.rows):
        weights = np.zeros((len(vectors.idf), labels))
        return Scorer.standardised(weights, vectors.documents @ weights, reference)
    documents, positions = vectors.documents[seeds.rows], vectors.positions[seeds.rows]
    weighted = documents if relevance is None else documents @ diags_array(relevance)
    scaled = positions.copy()
    scaled[:, -1] *= dependence_on_labels(positions[:, -1], seeds)

    def kernel(coefficients: svm.Table) -> svm.Table:
        by_terms = weighted @ (documents.T @ coefficients.T)
        return by_terms.T + coefficients @ positions @ scaled.T

    targets = seeds.codes == np.arange(labels)[:, None]
    costs = (COST * seeds.weights).astype(np.float32)
    found = svm.solve(kernel, targets, costs, TOLERANCE).coefficients.T
    found = found - found.mean(axis=1, keepdims=True)
    weights = weighted.T @ found + vectors.directions @ (scaled.T @ found)
    scores = vectors.documents @ weights
    # Less its own terms' vote, a seed scores like a new document. In a small corpus most documents
    # are seeds, and biases that were fitted to their inflated scores would drown a new one's.
    scores[seeds.rows] -= found * weighted.multiply(documents).sum(axis=1)[:, None]
    return Scorer.standardised(weights, scores, reference)


def dependence_on_labels(polarities: Floats, seeds: Seeds) -> float:
    """Return 0 if the labels differ in polarity no more than by chance, and up to 1 if they do."""
    sizes = np.bincount(seeds.codes, seeds.weights)
    deviations = polarities - np.average(polarities, weights=seeds.weights)
    sums = np.bincount(seeds.codes, seeds.weights * deviations)
    between = (sums[sizes > 0] ** 2 / sizes[sizes > 0]).sum()
    by_chance = (np.count_nonzero(sizes) - 1) * np.average(deviations**2, weights=seeds.weights)
    return float(max(between - CHANCE_FACTOR * by_chance, 0) / max(between, 1e-9))


def guess(scores: Floats, known: Seeds, hidden: Ints, shares: Floats, reference: Ints) -> Floats:
    """Return how far each document counts towards each label.

    Parameters
    ----------
    known
        The documents whose labels stand.
    hidden
        Rows that are held out, and so are not counted at all.
    shares
        The share of the documents that each label should get.
    """
    logits = scores * (SHARPNESS / spread_of(scores[reference]))
    guesses = softmax(logits + balancing_biases(logits[reference], shares), axis=1)
    guesses[hidden] = guesses[known.rows] = 0
    guesses[known.rows, known.codes] = known.weights
    return guesses.astype(np.float32)


def smoothed_counts(vectors: Vectors, guesses: Floats) -> tuple[Floats, Floats]:
    """Return each term's mass under each label, and each label's share of all the mass."""
    counts = vectors.documents.T @ guesses
    mass = counts.sum(axis=0) + 1e-3
    mass /= mass.sum()
    return counts + SMOOTHING * len(mass) * mass, mass


def relevance_of_terms(vectors: Vectors, guesses: Floats) -> Floats:
    """Return how well each term tells the guessed labels apart: 1 for the average document."""
    counts, mass = smoothed_counts(vectors, guesses)
    totals = counts.sum(axis=1)
    divergence = np.maximum(rel_entr(counts / totals[:, None], mass).sum(axis=1), 0)
    usual = max(divergence @ totals / max(totals.sum(), 1e-6), 1e-6)
    relevance = (divergence / usual + LEAST_RELEVANCE) ** RELEVANCE_POWER
    return (relevance / max((vectors.squares @ relevance).mean(), 1e-6)).astype(np.float32)


def naive_bayes(vectors: Vectors, guesses: Floats) -> tuple[Floats, Floats]:
    """Return the weights, and each document's scores as if it had not been counted."""
    counts, mass = smoothed_counts(vectors, guesses)
    weights = np.log(counts / mass)
    weights -= weights.mean(axis=1, keepdims=True)
    # To first order. A document that voted for itself would never change its label.
    own_votes = guesses * (vectors.squares @ (1 / counts))
    own_votes -= own_votes.mean(axis=1, keepdims=True)
    return weights, vectors.documents @ weights - own_votes
