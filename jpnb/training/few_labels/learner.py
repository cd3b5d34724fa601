"""From seeds and unlabelled documents to calibrated weights, by way of held-out folds."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from jpnb._utils.arrays import Floats, Ints
from jpnb.training.few_labels.proportions import Blend, fit_blend
from jpnb.training.few_labels.self_training import (
    ROUNDS,
    Scorer,
    Seeds,
    fit_svm,
    guess,
    naive_bayes,
    relevance_of_terms,
    usual_mix,
)
from jpnb.training.few_labels.vectors import Vectors

# What is believed of the labels' shares beforehand, in imagined documents: a few for each label,
# and part of those that were labelled, which are seldom drawn at random.
EVEN_BELIEF, TRUST_IN_LABELLED = 2.0, 1 / 3
# With fewer unlabelled documents than this, scores are standardised on all the documents.
FEWEST_FOR_REFERENCE = 50
# The shares are estimated on about this many documents.
MOST_FOR_SHARES = 2000


class Learned(NamedTuple):
    weights: Floats
    """A row for each term, and a column for each label."""
    intercepts: Floats
    blend: Blend
    held_out: Floats
    """The logits of the folds' documents, from fits that never saw them."""
    corpus: Floats
    """The logits of the documents that stand for the corpus."""


@dataclass(frozen=True, eq=False, repr=False)
class Learner:
    """The rows of `vectors` are the labelled documents, and then all the others."""

    vectors: Vectors
    labelled: Seeds
    from_keywords: Seeds
    keyword_belief: Floats
    """For each label, what its keywords' matches add to the belief in its share."""

    @property
    def has_corpus(self) -> bool:
        """Whether the unlabelled documents are enough to stand for the corpus."""
        return len(self.vectors.positions) - len(self.labelled.rows) >= FEWEST_FOR_REFERENCE

    @property
    def reference(self) -> Ints:
        first = len(self.labelled.rows) if self.has_corpus else 0
        return np.arange(first, len(self.vectors.positions))

    def learn(self, folds: list[Ints]) -> Learned:
        """Fit without each fold, and then on everything. Only true labels are ever held out."""
        hidden_sets = [*folds, np.empty(0, dtype=np.intp)]
        firsts = [self.first(hidden) for hidden in hidden_sets]
        shares = self.blend(folds, [[first.scores] for first in firsts], np.ones(1)).shares
        scores = []
        for first, hidden in zip(firsts, hidden_sets, strict=True):
            scorers = self.self_trained(first, hidden, shares)
            scores.append([each.scores for each in scorers])
        blend = self.blend(folds, scores, usual_mix(len(shares)))
        weights, intercepts, logits = map(blend.combined, map(np.stack, zip(*scorers, strict=True)))
        held_out = blend.logits(held_out_scores(folds, scores))
        corpus = logits[self.reference] + blend.biases
        return Learned(weights, intercepts + blend.biases, blend, held_out, corpus)

    def logits_without(self, hidden: Ints, blend: Blend) -> Floats:
        """Return these rows' logits from a fit that leaves them out."""
        scorers = self.self_trained(self.first(hidden), hidden, blend.shares)
        return blend.logits(np.stack([each.scores[hidden] for each in scorers]))

    def known(self, hidden: Ints) -> Seeds:
        return self.labelled.take(np.delete(self.labelled.rows, hidden))

    def first(self, hidden: Ints, relevance: Floats | None = None) -> Scorer:
        seeds = self.known(hidden).joined(self.from_keywords)
        return fit_svm(self.vectors, seeds, len(self.keyword_belief), self.reference, relevance)

    def self_trained(self, first: Scorer, hidden: Ints, shares: Floats) -> tuple[Scorer, Scorer]:
        """Guess each document's label, count the guesses, and guess again (Nigam et al. 2000).

        On the way the SVM is fitted again, to lean on the terms that tell the guesses apart.
        """
        mixed, known, reference = first.scores, self.known(hidden), self.reference
        of_first, of_second = usual_mix(len(shares))
        for rounds_left in reversed(range(ROUNDS)):
            guesses = guess(mixed, known, hidden, shares, reference)
            second = Scorer.standardised(*naive_bayes(self.vectors, guesses), reference)
            if rounds_left == 1:
                first = self.first(hidden, relevance_of_terms(self.vectors, guesses))
            mixed = of_first * first.scores + of_second * second.scores
        return first, second

    def blend(self, folds: list[Ints], scores: list[list[Floats]], mix: Floats) -> Blend:
        """`scores` has each kind of score from each fold's fit, and last from the whole fit."""
        labelled, labels = self.labelled, len(self.keyword_belief)
        held_out = held_out_scores(folds, scores)
        # A label's only document was scored by a fit that knew nothing of that label.
        are_telling = [
            np.isin(labelled.codes[rows], self.known(rows).joined(self.from_keywords).codes)
            for rows in folds
        ]
        is_telling = np.concatenate([np.empty(0, dtype=bool), *are_telling])
        rows = np.concatenate([labelled.rows[:0], *folds])
        codes, everything = labelled.codes.take(rows)[is_telling], np.stack(scores[-1])
        everything[:, rows] = held_out
        corpus_rows = np.union1d(rows, self.reference)
        corpus = everything[:, corpus_rows[:: len(corpus_rows) // MOST_FOR_SHARES + 1]].astype(
            float
        )
        sizes = np.bincount(labelled.codes, labelled.weights, labels)
        belief = EVEN_BELIEF + TRUST_IN_LABELLED * sizes + self.keyword_belief
        return fit_blend(held_out[:, is_telling].astype(float), codes, corpus, mix, belief)


def held_out_scores(folds: list[Ints], scores: list[list[Floats]]) -> Floats:
    parts = [np.stack(kinds)[:, rows] for rows, kinds in zip(folds, scores[:-1], strict=True)]
    return np.hstack([np.stack(scores[-1])[:, :0], *parts])
