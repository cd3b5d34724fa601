"""Two linear scores: an SVM on the examples, and naive Bayes on its guesses for all the rest.

Tables have a column for each label.
"""

from typing import NamedTuple

import numpy as np
from scipy.special import softmax

from jpnb._utils.arrays import Floats, Ints
from jpnb.models import svm
from jpnb.training.few_labels.vectors import Vectors

COST, TOLERANCE = 1.5, 0.003
ROUNDS = 3
# The SVM keeps most of the say. Left alone, the guesses drift from the labels to the topics.
MIX = np.array([0.6, 0.4])
# Guesses are the softmax of this many times the standardised scores.
SHARPNESS = 2.0
SMOOTHING = 0.05
BALANCING_STEPS = 5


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


def spread_of(scores: Floats) -> float:
    """Scores sum to zero over the labels, which takes one degree of freedom."""
    return max(float(np.sqrt(scores.var(axis=0).sum() / (scores.shape[1] - 1))), 1e-3)


def fit_svm(vectors: Vectors, seeds: Seeds, labels: int, reference: Ints) -> Scorer:
    """Fit each label against the rest, on the terms and the directions side by side."""
    weights = np.zeros((len(vectors.idf), labels))
    if len(seeds.rows):
        documents, positions = vectors.documents[seeds.rows], vectors.positions[seeds.rows]

        def kernel(coefficients: svm.Table) -> svm.Table:
            by_terms = documents @ (documents.T @ coefficients.T)
            return by_terms.T + coefficients @ positions @ positions.T

        targets = seeds.codes == np.arange(labels)[:, None]
        costs = (COST * seeds.weights).astype(np.float32)
        found = svm.solve(kernel, targets, costs, TOLERANCE).coefficients.T
        found = found - found.mean(axis=1, keepdims=True)
        weights = documents.T @ found + vectors.directions @ (positions.T @ found)
    return Scorer.standardised(weights, vectors.documents @ weights, reference)


def self_train(
    vectors: Vectors, first: Scorer, known: Seeds, hidden: Ints, shares: Floats, reference: Ints
) -> Scorer:
    """Guess each document's label, count the guesses, and guess again (Nigam et al. 2000).

    Parameters
    ----------
    known
        The documents whose labels stand.
    hidden
        Rows that are held out, and so are not counted at all.
    shares
        The share of the documents that each label should get.
    """
    mixed, second = first.scores, first
    for _ in range(ROUNDS):
        logits = mixed * (SHARPNESS / spread_of(mixed[reference]))
        guesses = softmax(logits + balancing_biases(logits[reference], shares), axis=1)
        guesses[hidden] = guesses[known.rows] = 0
        guesses[known.rows, known.codes] = known.weights
        second = Scorer.standardised(*naive_bayes(vectors, guesses.astype(np.float32)), reference)
        mixed = MIX[0] * first.scores + MIX[1] * second.scores
    return second


def balancing_biases(logits: Floats, shares: Floats) -> Floats:
    """Return biases under which each label gets about its share."""
    biases = np.zeros(len(shares), dtype=logits.dtype)
    for _ in range(BALANCING_STEPS):
        biases += np.log(shares / np.maximum(softmax(logits + biases, axis=1).mean(axis=0), 1e-12))
    return biases


def naive_bayes(vectors: Vectors, guesses: Floats) -> tuple[Floats, Floats]:
    """Return the weights, and each document's scores as if it had not been counted."""
    counts = vectors.documents.T @ guesses
    mass = counts.sum(axis=0) + 1e-3
    mass /= mass.sum()
    counts += SMOOTHING * len(mass) * mass
    weights = np.log(counts / mass)
    weights -= weights.mean(axis=1, keepdims=True)
    # To first order. A document that voted for itself would never change its label.
    own_votes = guesses * (vectors.squares @ (1 / counts))
    own_votes -= own_votes.mean(axis=1, keepdims=True)
    return weights, vectors.documents @ weights - own_votes
