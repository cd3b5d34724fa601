"""Turning a model's statistic into probabilities that mean what they say."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from jpnb._utils.arrays import Floats, Ints
from jpnb._utils.labels import Label
from jpnb.settings import MODEL_NAMES

LENGTH_POWERS = (0.0, 0.25, 0.5, 0.75, 1.0)
# The fit says nothing about texts shorter than all but this share of the held-out ones.
SHORTEST_SHARE = 0.02
# A weak pull of each bias towards zero, which matters only for labels with few documents.
BIAS_PENALTY = 0.25
# Evidence never counts against its own label, even where the labels are pure noise.
LEAST_SCALE = 1e-3


@dataclass(frozen=True)
class Calibration:
    """logit = ln prior + bias + scale · statistic / length^power

    Naive Bayes counts correlated terms as if each were news, so its confidence grows much too
    fast with a text's length. The bias undoes what smoothing does to labels of unequal size.
    """

    scale: float
    power: float
    shortest: float = 1.0
    """A shorter text is not scaled up any further, so its few terms cannot make it certain."""
    bias: tuple[tuple[Label, float], ...] = ()

    def factor(self, length: Floats) -> Floats:
        """A text with no known term gets no evidence."""
        return self.scale * (length > 0) / np.maximum(length, self.shortest) ** self.power

    def offsets(self, labels: Sequence[Label], length: Floats) -> Floats:
        """The bias corrects the evidence, and so fades with it."""
        bias = dict(self.bias)
        fading = np.minimum(length / self.shortest, 1)
        return np.array([[bias.get(label, 0.0)] for label in labels]) * fading

    def logits(
        self, statistic: Floats, length: Floats, labels: Sequence[Label], log_prior: Floats
    ) -> Floats:
        return statistic * self.factor(length) + self.offsets(labels, length) + log_prior


# For models that were never tuned. Each is on the low side of what tuning finds on real corpora.
CAUTIOUS = dict.fromkeys(MODEL_NAMES, Calibration(scale=1.0, power=0.5)) | {
    "nbsvm": Calibration(scale=1.5, power=0.0)
}


def log_softmax(logits: Floats) -> Floats:
    shifted = logits - logits.max(axis=0)
    return shifted - np.log(np.exp(shifted).sum(axis=0))


def fit_calibration(
    statistic: Floats, length: Floats, codes: Ints, labels: Sequence[Label], power: float
) -> tuple[Calibration, float]:
    """The best calibration with this power for held-out documents, and its mean log-loss."""
    shortest = max(float(np.sort(length)[int(SHORTEST_SHARE * len(length))]), 1.0)
    features = (statistic - statistic.mean(axis=0)) * Calibration(1, power, shortest).factor(length)
    spread = float(features.std()) or 1.0
    sizes = np.bincount(codes, minlength=len(labels))
    # Platt's targets: n documents cannot show that errors are rarer than about one in n.
    doubt, own = 1 / (sizes.take(codes) + 2), (codes, np.arange(len(codes)))
    targets = np.tile(doubt / (len(labels) - 1), (len(labels), 1))
    targets[own] = 1 - doubt
    log_prior = np.log(np.maximum(sizes, 0.5))[:, None]
    (scale, *bias), log_p = minimise(features / spread, targets, log_prior)
    biases = tuple(zip(labels, map(float, bias), strict=True))
    return Calibration(float(scale) / spread, power, shortest, biases), -float(log_p[own].mean())


def minimise(features: Floats, targets: Floats, log_prior: Floats) -> tuple[Floats, Floats]:
    """Newton's method on the cross-entropy: the best scale and biases, and their ln p."""
    penalty = np.array([1e-9, *[BIAS_PENALTY] * len(features)])

    def evaluate(point: Floats) -> tuple[float, Floats]:
        log_p = log_softmax(log_prior + point[0] * features + point[1:, None])
        return float(penalty @ point**2 / 2 - (targets * log_p).sum()), log_p

    point = np.array([LEAST_SCALE, *[0.0] * len(features)])
    loss, log_p = evaluate(point)
    for _ in range(50):
        p = np.exp(log_p)
        errors, centred = p - targets, features - (p * features).sum(axis=0)
        gradient = np.append((errors * features).sum(), errors.sum(axis=1)) + penalty * point
        hessian = np.diag(np.append((p * centred**2).sum(), p.sum(axis=1)) + penalty)
        hessian[0, 1:] = hessian[1:, 0] = (p * centred).sum(axis=1)
        hessian[1:, 1:] -= p @ p.T
        step = np.linalg.solve(hessian, gradient)
        if gradient @ step < 1e-3:
            break
        for shrink in 0.5 ** np.arange(12):
            trial = point - shrink * step
            trial[0] = max(trial[0], LEAST_SCALE)
            trial_loss, trial_log_p = evaluate(trial)
            if trial_loss < loss:
                point, loss, log_p = trial, trial_loss, trial_log_p
                break
        else:
            break
    return point, log_p
