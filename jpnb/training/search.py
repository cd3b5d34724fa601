"""Choosing settings and calibration on held-out folds."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from jpnb._utils.arrays import Floats, Ints
from jpnb.models import model_class
from jpnb.scoring.calibration import LENGTH_POWERS, fit_calibration, log_softmax
from jpnb.scoring.defaults import Tuning, cautious_values
from jpnb.scoring.prior import log_prior
from jpnb.scoring.thresholds import spam_labels, spam_threshold
from jpnb.settings import CLOSING_WORDS, Settings
from jpnb.training.folds import Fold, Sample, assign_folds
from jpnb.training.near_duplicates import near_duplicate_groups

FOLDS = 5
# Tuning needs two labels with this many documents that are not copies of each other.
FEWEST_PER_LABEL = 15
GRID: dict[str, tuple[float, ...]] = {
    "alpha": (0.01, 0.03, 0.1, 0.3, 1.0, 3.0),
    "weighting": (0.0, 0.5, 1.0),
    "cost": (0.01, 0.03, 0.1, 0.3, 1.0, 3.0, 10.0),
    "min_df": (1, 2, 3, 5, 10),
    "closing_words": (0, CLOSING_WORDS),
}
# A neighbour must lower the loss by this share. Smaller gains are noise.
LEAST_GAIN = 0.003


class Enough(NamedTuple):
    """Folds are added until they hold this much, so large corpora use only some of theirs."""

    documents: int
    cells: int
    """Matrix entries times labels, which is what scoring costs."""


TO_SEARCH, TO_CALIBRATE = Enough(1000, 2_000_000), Enough(2500, 8_000_000)
# With hundreds of labels, even one fold in five is too much to score again and again.
MOST_CELLS_IN_FOLD = 30_000_000


class Plan(NamedTuple):
    """The rows of each fold. The search uses the first few."""

    folds: list[Ints]
    searched: int


def plan_folds(sample: Sample) -> Plan | None:
    """None if the sample is too small to tune on."""
    groups = near_duplicate_groups(sample.batch)
    labels = len(sample.counts.labels)
    originals = np.bincount(sample.codes[groups == np.arange(len(groups))], minlength=labels)
    if np.count_nonzero(originals >= FEWEST_PER_LABEL) < 2:
        return None
    cells = max(len(sample.batch.matrix.columns) * labels, 1)
    count = max(FOLDS, min(cells // MOST_CELLS_IN_FOLD, len(groups) // TO_SEARCH.documents))
    assigned = assign_folds(sample.codes, groups, count)

    def folds_for(enough: Enough) -> int:
        share = max(enough.documents / len(groups), enough.cells / cells)
        return min(int(np.ceil(share * count)), count)

    folds = [(assigned == fold).nonzero()[0] for fold in range(folds_for(TO_CALIBRATE))]
    return Plan(folds, folds_for(TO_SEARCH))


class HeldOut(NamedTuple):
    statistic: Floats
    length: Floats
    codes: Ints


def score_fold(fold: Fold, settings: Settings) -> HeldOut:
    model, totals = fold.score(settings)
    return HeldOut(model.statistic(totals), totals.length, fold.codes)


def joined(parts: list[HeldOut]) -> HeldOut:
    return HeldOut(*map(np.hstack, zip(*parts, strict=True)))


def tune(requested: Settings, sample: Sample, plan: Plan) -> tuple[dict[str, Any], Tuning]:
    """Values for the settings that were left open, and how they did."""
    labels = sample.counts.labels
    folds = [Fold(sample, rows) for rows in plan.folds]
    chosen, searched = search(requested, folds[: plan.searched])
    settings = requested.but(**chosen)
    held_out = joined([searched, *(score_fold(fold, settings) for fold in folds[plan.searched :])])
    fits = [fit_calibration(*held_out, labels, power) for power in LENGTH_POWERS]
    calibration, loss = min(fits, key=lambda fit: fit[1])
    prior = log_prior(settings, sample.counts)
    if settings.calibrate:
        logits = calibration.logits(held_out.statistic, held_out.length, labels, prior)
    else:
        scored = (fold.score(settings) for fold in folds)
        logits = np.hstack([model.logits(totals, prior) for model, totals in scored])
    spam = np.isin(np.arange(len(labels)), [labels.index(s) for s in spam_labels(settings, labels)])
    spamminess, is_spam = np.exp(log_softmax(logits))[spam].sum(axis=0), spam[held_out.codes]
    return chosen, Tuning(
        calibration,
        spam_threshold(spamminess[~is_spam], spamminess[is_spam]),
        float((logits.argmax(axis=0) == held_out.codes).mean()),
        loss,
        len(held_out.codes),
    )


def search(requested: Settings, folds: list[Fold]) -> tuple[dict[str, Any], HeldOut]:
    """Walk downhill on the calibrated loss, which is far less noisy than accuracy."""
    labels = folds[0].sample.counts.labels
    model = model_class(requested.model)
    power = 0.0 if model.needs_documents else 0.5
    tried: dict[tuple[Any, ...], tuple[float, HeldOut]] = {}

    def loss(values: dict[str, Any]) -> float:
        key = tuple(values.values())
        if key not in tried:
            held_out = joined([score_fold(fold, requested.but(**values)) for fold in folds])
            tried[key] = fit_calibration(*held_out, labels, power)[1], held_out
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
    """The grid's values on one side of `value`, nearest first."""
    values = GRID[name][::step]
    return iter(values[values.index(value) + 1 :])
