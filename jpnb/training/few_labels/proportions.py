"""Calibration where the labelled documents are no fair sample of the corpus.

People label ten of each kind, though one kind is nine tenths of their text, or they label only the
closest calls. Neither changes how the odds grow with the scores, so the scales are fitted as usual.
The biases are not: they maximise p(document | label), which is p(label | document) over the label's
share of the corpus. The shares are the mean probabilities on the corpus, so they come out too.
"""

from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_softmax, softmax

from jpnb._utils.arrays import Floats, Ints

# What the scales add up to before any label is seen: for two labels, and how it grows with more.
# It is on the low side of what labels find.
USUAL_SCALE, GROWTH_WITH_LABELS = 1.4, 0.15
# How firmly that sum is held, and how firmly its split between the scores.
SUM_FIRMNESS, SPLIT_PRECISION = 12.0, 4.0
# The share of the James-Stein shrinkage that is applied to the shares.
SHRINKAGE = 0.4
BALANCING_STEPS = 10
# Evidence never counts against its own label, even where the labels are pure noise.
LEAST_SCALE = 0.01


class Blend(NamedTuple):
    """logits = Σ scale · scores + biases"""

    scales: Floats
    biases: Floats
    shares: Floats
    """Each label's estimated share of the corpus."""

    def combined(self, kinds: Floats) -> Floats:
        return np.tensordot(self.scales, kinds, 1)

    def logits(self, scores: Floats) -> Floats:
        return self.combined(scores) + self.biases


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
    truth = np.eye(len(belief))[codes]
    scales = fit_scales(held_out, truth, mix)
    held_out, corpus = (np.tensordot(scales, each, 1) for each in (held_out, corpus))
    biases = fit_biases(held_out, truth, corpus, belief)
    return Blend(scales, biases, softmax(corpus + biases, axis=1).mean(axis=0))


def fit_scales(held_out: Floats, truth: Floats, mix: Floats) -> Floats:
    """Logistic regression, with offsets that take up the labelled documents' own proportions."""
    kinds, labels = len(mix), truth.shape[1]
    usual = USUAL_SCALE * (labels / 2) ** GROWTH_WITH_LABELS
    off_mix = np.eye(kinds) - mix[:, None]
    precision = SPLIT_PRECISION * off_mix.T @ off_mix

    def objective(point: Floats) -> tuple[float, Floats]:
        scales, offsets = point[:kinds], point[kinds:]
        loss, errors = log_loss(np.tensordot(scales, held_out, 1) + offsets, truth)
        # A gamma prior, since at a sum near zero the biases alone would choose the label.
        ratio = scales.sum() / usual
        loss += SUM_FIRMNESS * (ratio - np.log(ratio)) + scales @ precision @ scales / 2
        of_prior = SUM_FIRMNESS * (1 - 1 / ratio) / usual + precision @ scales
        return loss, np.concatenate([np.tensordot(held_out, errors, 2) + of_prior, errors.sum(0)])

    start = np.concatenate([usual * mix, np.zeros(labels)])
    bounds = [(LEAST_SCALE, None)] * kinds + [(None, None)] * labels
    return minimize(objective, start, jac=True, bounds=bounds, options={"ftol": 1e-6}).x[:kinds]


def fit_biases(held_out: Floats, truth: Floats, corpus: Floats, belief: Floats) -> Floats:
    """`held_out` and `corpus` are logits that lack only their biases."""
    pull = truth.sum(axis=0) - belief

    def objective(biases: Floats) -> tuple[float, Floats]:
        loss, errors = log_loss(held_out + biases, truth)
        p = softmax(corpus + biases, axis=1)
        shares = np.maximum(p.mean(axis=0), 1e-12)
        by_share = pull / shares
        of_shares = (p * (by_share - (p @ by_share)[:, None])).mean(axis=0)
        return loss + pull @ np.log(shares), errors.sum(axis=0) + of_shares

    expected = balancing_biases(corpus, belief / belief.sum())
    best = minimize(objective, expected, jac=True, method="L-BFGS-B", options={"ftol": 1e-6})
    # Among many labels, chance alone makes some look common. Keep what the gain in fit justifies.
    deviance = max(2 * (objective(expected)[0] - best.fun), 1e-9)
    kept = max(1 - SHRINKAGE * max(len(belief) - 2, 0) / deviance, 0)
    return expected + kept * (best.x - expected)


def balancing_biases(logits: Floats, shares: Floats) -> Floats:
    """Return biases under which each label gets about its share."""
    biases = np.zeros(len(shares), dtype=logits.dtype)
    for _ in range(BALANCING_STEPS):
        biases += np.log(shares / np.maximum(softmax(logits + biases, axis=1).mean(axis=0), 1e-12))
    return biases


def log_loss(logits: Floats, truth: Floats) -> tuple[float, Floats]:
    """Return the summed loss, and its gradient in the logits."""
    log_p = log_softmax(logits, axis=1) if len(truth) else truth
    return -float(np.vdot(truth, log_p)), np.exp(log_p) - truth
