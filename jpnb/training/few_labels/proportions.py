"""Calibration where the labelled documents may be in other proportions than the corpus.

People label ten of each kind, though one kind is nine tenths of their text. So the fit does not
maximise p(label | document) but p(document | label), which is that over the label's share of the
corpus. The shares are the mean probabilities on the corpus, so they come out of the same fit.
"""

from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_softmax, softmax

from jpnb._utils.arrays import Floats, Ints

# What the scales add up to before any label is seen: for two labels, and how it grows with more.
# It is on the low side of what labels find.
USUAL_SCALE, GROWTH_WITH_LABELS = 1.2, 0.15
# How firmly that sum is held, and how firmly its split between the scores.
SUM_PRECISION, SPLIT_PRECISION = 2.0, 4.0
# Evidence never counts against its own label, even where the labels are pure noise.
LEAST_SCALE = 0.01


class Blend(NamedTuple):
    """logits = Σ scale · scores + biases"""

    scales: Floats
    biases: Floats
    shares: Floats
    """Each label's estimated share of the corpus."""

    def logits(self, scores: Floats) -> Floats:
        return np.tensordot(self.scales, scores, 1) + self.biases


def fit_blend(held_out: Floats, codes: Ints, corpus: Floats, mix: Floats, belief: Floats) -> Blend:
    """Return the most probable scales and biases.

    Parameters
    ----------
    held_out, corpus
        For each kind of score, a row for each document and a column for each label.
    codes
        The true labels of the held-out documents. There may be none.
    mix
        The usual split of the scale between the kinds of score.
    belief
        What is expected of the shares, as a number of imagined documents for each label.
    """
    kinds, labels = len(mix), len(belief)
    usual = USUAL_SCALE * (labels / 2) ** GROWTH_WITH_LABELS * mix
    truth = np.eye(labels)[codes]
    pull = truth.sum(axis=0) - belief
    off_mix = np.eye(kinds) - mix[:, None]
    precision = SUM_PRECISION + SPLIT_PRECISION * off_mix.T @ off_mix / 2

    def objective(point: Floats) -> tuple[float, Floats]:
        blend = Blend(point[:kinds], point[kinds:], belief)
        log_p = log_softmax(blend.logits(held_out), axis=1) if len(codes) else truth
        p = softmax(blend.logits(corpus), axis=1)
        shares = np.maximum(p.mean(axis=0), 1e-12)
        away = blend.scales - usual
        loss = pull @ np.log(shares) - np.vdot(truth, log_p) + away @ precision @ away / 2
        by_share = pull / shares / len(p)
        of_held_out, of_corpus = np.exp(log_p) - truth, p * (by_share - (p @ by_share)[:, None])
        of_scales = np.tensordot(held_out, of_held_out, 2) + np.tensordot(corpus, of_corpus, 2)
        of_biases = of_held_out.sum(axis=0) + of_corpus.sum(axis=0)
        return loss, np.concatenate([of_scales + precision @ away, of_biases])

    start = np.concatenate([usual, np.log(belief / belief.sum())])
    bounds = [(LEAST_SCALE, None)] * kinds + [(None, None)] * labels
    best = minimize(objective, start, jac=True, bounds=bounds, options={"ftol": 1e-6}).x
    blend = Blend(best[:kinds], best[kinds:], belief)
    return blend._replace(shares=softmax(blend.logits(corpus), axis=1).mean(axis=0))
