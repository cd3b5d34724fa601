"""Choosing settings and calibration on held-out folds."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from jpnb._utils.arrays import Floats, Ints
from jpnb.evidence.base import HeldOut
from jpnb.models import model_class
from jpnb.scoring.defaults import Tuning, cautious_values
from jpnb.scoring.prior import log_prior
from jpnb.settings import CLOSING_WORDS, Settings
from jpnb.training.cross_validation import HeldOutScores, Plan, cross_validate
from jpnb.training.folds import Fold, Sample
from jpnb.training.verdicts import tune_verdicts

LENGTH_POWERS = (0.0, 0.25, 0.5, 0.75, 1.0)
GRID: dict[str, tuple[float, ...]] = {
    "alpha": (0.01, 0.03, 0.1, 0.3, 1.0, 3.0),
    "weighting": (0.0, 0.5, 1.0),
    "cost": (0.01, 0.03, 0.1, 0.3, 1.0, 3.0, 10.0),
    "min_df": (1, 2, 3, 5, 10),
    "closing_words": (0, CLOSING_WORDS),
}
# A neighbour must lower the loss by this share. Smaller gains are noise.
LEAST_GAIN = 0.003


def tune(
    requested: Settings, sample: Sample, plan: Plan, folds: list[Fold] | None = None
) -> tuple[dict[str, Any], Tuning]:
    """Return values for the settings that were left open, and how they did.

    `folds` are the plan's, if several models share them.
    """
    folds = folds or [Fold(sample, rows) for rows in plan.folds]
    chosen, scores = search(requested, folds[: plan.searched])
    settings = requested.but(**chosen)
    if rest := folds[plan.searched :]:
        scores = HeldOutScores.concatenate([scores, cross_validate(rest, settings)])
    calibration, loss = min(map(scores.fit_calibration, LENGTH_POWERS), key=lambda fit: fit[1])
    prior = log_prior(settings, sample.counts)

    def score_without(places: Ints) -> Floats:
        fold = Fold(sample, sample.places.searchsorted(places))
        return cross_validate([fold], settings).logits(calibration, prior)

    held_out = HeldOut(
        sample.places.take(scores.rows),
        np.arange(len(folds)).repeat([len(fold.rows) for fold in folds]),
        scores.logits(calibration, prior),
        score_without,
        prior[:, 0],
    )
    return chosen, tune_verdicts(
        settings, scores.labels, sample.ledger, held_out, calibration, loss
    )


def search(requested: Settings, folds: list[Fold]) -> tuple[dict[str, Any], HeldOutScores]:
    """Walk downhill on the calibrated loss, which is far less noisy than accuracy."""
    model = model_class(requested.model)
    power = 0.0 if model.needs_documents else 0.5
    tried: dict[tuple[Any, ...], tuple[float, HeldOutScores]] = {}

    def loss(values: dict[str, Any]) -> float:
        key = tuple(values.values())
        if key not in tried:
            scores = cross_validate(folds, requested.but(**values))
            tried[key] = scores.fit_calibration(power)[1], scores
        return tried[key][0]

    best, start = cautious_values(requested), None
    codes = np.hstack([fold.codes for fold in folds])
    if loss(best) >= -np.log(np.bincount(codes).take(codes) / len(codes)).mean():
        # No better than guessing, so there is no slope. Smoothing may be swamping small labels.
        sharpest = {name: GRID[name][0] for name in ("alpha", "weighting") if name in best}
        best = min(best, best | sharpest, key=loss)
    # On a large corpus each fit of a linear model takes seconds, and the vocabulary hardly matters.
    is_slow = model.needs_documents and len(folds) == 1
    names = [name for name in best if name in model.tunable or not is_slow]
    while best != start:
        start = best
        for name in names:
            for step in (-1, 1):
                for value in beyond(name, best[name], step):
                    if loss(best | {name: value}) >= loss(best) * (1 - LEAST_GAIN):
                        break
                    best = best | {name: value}
    return best, tried[tuple(best.values())][1]


def beyond(name: str, value: float, step: int) -> Iterator[float]:
    """Return the grid's values on one side of `value`, nearest first."""
    values = GRID[name][::step]
    return iter(values[values.index(value) + 1 :])
