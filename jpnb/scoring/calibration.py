"""Turning a model's statistic into probabilities that mean what they say."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from jpnb._utils.arrays import Floats
from jpnb._utils.labels import Label
from jpnb.settings import FEW_LABELS_MODEL, MODEL_NAMES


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
        return bias_column(self.bias, tuple(labels)) * np.minimum(length / self.shortest, 1)

    def logits(
        self, statistic: Floats, length: Floats, labels: Sequence[Label], log_prior: Floats
    ) -> Floats:
        return statistic * self.factor(length) + self.offsets(labels, length) + log_prior


# For models that were never tuned. Each is on the low side of what tuning finds on real corpora.
CAUTIOUS = dict.fromkeys(MODEL_NAMES, Calibration(scale=1.0, power=0.5)) | {
    "nbsvm": Calibration(scale=1.5, power=0.0),
    FEW_LABELS_MODEL: Calibration(scale=1.0, power=0.0),
}


@lru_cache(maxsize=16)
def bias_column(bias: tuple[tuple[Label, float], ...], labels: tuple[Label, ...]) -> Floats:
    by_label = dict(bias)
    return np.array([[by_label.get(label, 0.0)] for label in labels])


def log_softmax(logits: Floats) -> Floats:
    shifted = logits - logits.max(axis=0)
    return shifted - np.log(np.exp(shifted).sum(axis=0))
