"""From a tagger's scores to probabilities, and from those to a threshold for each tag."""

from typing import NamedTuple

import numpy as np

from jpnb._utils.arrays import Floats, Mask

# The slopes of the sum, the two peaks and the network, as on real corpora.
USUAL_SLOPES = {"multinomial": (0.1, 1.5, 0.4, 0.2), "nbsvm": (0.5, 1.0, 0.3, 0.2)}
# How hard the logarithm of a slope is pulled to the usual, and that of a tag's own to the shared.
SHARED_SLOPE_PENALTY, OWN_SLOPE_PENALTY = 1.0, 4.0
# Likewise for the biases, which start from each tag's prior.
SHARED_BIAS_PENALTY, OWN_BIAS_PENALTY = 0.05, 0.5


class HeldOutTags(NamedTuple):
    """Tables with a row for each tag, and a column for each held-out document."""

    scores: Floats
    """A table for each of the model's scores."""
    truth: Mask


class TagCalibration(NamedTuple):
    slopes: Floats
    """A row for each tag, and a column for each score."""
    biases: Floats

    def log_odds(self, scores: Floats) -> Floats:
        return np.einsum("ts,std->td", self.slopes, scores) + self.biases[:, None]


def calibrate(held_out: HeldOutTags, prior: Floats, kind: str) -> tuple[TagCalibration, float]:
    """Return the slopes and biases of a logistic regression, and its loss for each document.

    Each parameter is a part that all tags share plus a tag's own, so a rare tag leans on the rest.
    Slopes are fitted as logarithms: a word that speaks for a tag can never count against it.
    """
    from scipy.optimize import minimize
    from scipy.special import expit

    # The solver needs far fewer steps if scores are centred and parameters have like effects.
    means, truth = held_out.scores.mean(axis=2), held_out.truth
    scores, usual = held_out.scores - means[..., None], USUAL_SLOPES[kind][: len(means)]
    # A row for the shared parts, then one for each tag. The last column is the bias.
    penalties = np.array(
        [[SHARED_SLOPE_PENALTY] * len(usual) + [SHARED_BIAS_PENALTY]]
        + [[OWN_SLOPE_PENALTY] * len(usual) + [OWN_BIAS_PENALTY]] * len(prior)
    )
    scales = np.sqrt(penalties + np.append(truth.sum(), truth.sum(axis=1))[:, None])

    def calibration_at(shifts: Floats) -> TagCalibration:
        own = shifts[0] + shifts[1:]
        return TagCalibration(usual * np.exp(own[:, :-1]), prior + own[:, -1])

    def loss(point: Floats) -> tuple[float, Floats]:
        shifts = point.reshape(scales.shape) / scales
        calibration = calibration_at(shifts)
        logits = calibration.log_odds(scores)
        errors = expit(logits) - truth
        misfit = -np.log(np.maximum(1 - np.abs(errors), 1e-12)).sum()
        by_slope = np.einsum("td,std->ts", errors, scores) * calibration.slopes
        own = np.column_stack([by_slope, errors.sum(axis=1)])
        gradient = np.vstack([own.sum(axis=0), own]) + penalties * shifts
        return misfit + (penalties * shifts**2).sum() / 2, (gradient / scales).ravel()

    best = minimize(
        loss, np.zeros(scales.size), jac=True, method="L-BFGS-B", options={"ftol": 1e-5}
    )
    slopes, biases = calibration_at(best.x.reshape(scales.shape) / scales)
    uncentred = TagCalibration(slopes, biases - (slopes * means.T).sum(axis=1))
    return uncentred, float(best.fun) / truth.shape[1]


def f1_scores(given: Mask, truth: Mask) -> tuple[Floats, float]:
    """Return each tag's F1, and micro-F1."""
    right, either = 2 * (given & truth).sum(axis=1), given.sum(axis=1) + truth.sum(axis=1)
    return right / np.maximum(either, 1), float(right.sum() / max(either.sum(), 1))


def f1_thresholds(probabilities: Floats, truth: Mask) -> Floats:
    """Return each tag's threshold.

    For calibrated probabilities, half of the best F1 is the best threshold (Lipton, Elkan and
    Naryanaswamy, 2014). Each tag's lies between that for micro-F1 and that for its own F1, which is
    far steadier than a search over its few held-out documents.
    """
    thresholds = np.full(len(truth), 0.3)
    for _ in range(3):
        each_f1, micro_f1 = f1_scores(probabilities >= thresholds[:, None], truth)
        thresholds = np.maximum((2 * micro_f1 + each_f1) / 6, 0.1)
    return thresholds.round(3)
