"""Tuning a tagger: the kind of model, its calibration, and a threshold for each tag."""

from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from jpnb._utils.arrays import Floats, Mask
from jpnb.errors import JpnbError
from jpnb.models.tags import KINDS, Tags, TagSets, tag_sets
from jpnb.scoring.calibration import CAUTIOUS
from jpnb.scoring.defaults import Tuning, resolve
from jpnb.scoring.state import ModelState
from jpnb.scoring.thresholds import NEVER, coverage_at
from jpnb.settings import Settings
from jpnb.training.cross_validation import split
from jpnb.training.final_model import sample_of, with_model
from jpnb.training.folds import FOLDS, Fold, Sample
from jpnb.training.schedule import has_changed_enough, just_tuned

FEWEST_TO_TUNE, FEWEST_FOR_CUTOFF = 20, 100
# Folds are added until they hold this many documents.
ENOUGH_HELD_OUT = 3000
# nbsvm's time and file grow with the number of tags, so "auto" tries it only up to these.
NBSVM_TAGS, NBSVM_ENTRIES_TIMES_TAGS = 64, 100_000_000
# For each kind, the slopes of the sum and of the peak and a common bias, as on real corpora.
USUAL_CALIBRATION = {"multinomial": (0.25, 1.6, -3.5), "nbsvm": (2.2, 0.75, -0.7)}
# How hard the slopes, the common bias and each tag's own bias are pulled to the usual.
SLOPE_PENALTY, COMMON_PENALTY, BIAS_PENALTY = 0.2, 0.05, 0.5


class HeldOutTags(NamedTuple):
    """Tables with a row for each tag, and a column for each held-out document."""

    sums: Floats
    peaks: Floats
    truth: Mask


def fit(state: ModelState, *, tune_now: bool) -> ModelState:
    """Return the tagger fitted to its counts, and tuned again if it is time."""
    requested, tags = state.requested, state.classes
    if state.has_few_labels or requested.feature_columns or has_own_prior(requested):
        raise JpnbError(
            "A tagger learns from tagged texts alone. Leave out keywords, unlabelled text, "
            "feature columns and the prior."
        )
    listing = state.features.lists.apply(state.counts.terms)
    sample = sample_of(state, listing) if state.sample else None
    kinds = kinds_to_try(requested, sample, len(tags))
    is_outgrown = state.chosen.get("model") not in kinds
    is_current = state.tuning and tuple(state.tuning.weights["thresholds"]) == tags
    if tune_now or has_changed_enough(state) or is_outgrown or not is_current:
        state = just_tuned(tuned(state, sample, kinds))
    state = with_model(state, listing)
    if state.tuning:
        slopes, biases = (np.array(state.tuning.weights[name]) for name in ("slopes", "biases"))
    else:
        *usual, common = USUAL_CALIBRATION[state.settings.model]
        slopes, biases = np.array(usual), common + prior_biases(state)
    summary = state.model.summary | {"slopes": slopes, "biases": biases[:, None]}
    return replace(state, model=Tags(state.settings, summary))


def has_own_prior(requested: Settings) -> bool:
    return not isinstance(requested.prior, str) or requested.prior != "learned"


def kinds_to_try(requested: Settings, sample: Sample | None, tags: int) -> tuple[str, ...]:
    if requested.model != "auto":
        return (requested.model,)
    if sample and sample.is_whole and tags <= NBSVM_TAGS:
        return (
            KINDS
            if tags * len(sample.batch.matrix.columns) <= NBSVM_ENTRIES_TIMES_TAGS
            else KINDS[:1]
        )
    return KINDS[:1]


def prior_biases(state: ModelState) -> Floats:
    documents = state.counts.documents
    tagged = tag_sets(state.labels).by_tag(documents)
    return np.log((tagged + 0.5) / (documents.sum() - tagged + 0.5))


def tuned(state: ModelState, sample: Sample | None, kinds: tuple[str, ...]) -> ModelState:
    requested, sets = state.requested, tag_sets(state.labels)
    chosen: dict[str, Any] = {
        "min_df": 2 if state.counts.documents.sum() >= FEWEST_FOR_CUTOFF else 1
    }
    folds = []
    if sample and requested.tunes and sets.tags and len(sample.codes) >= FEWEST_TO_TUNE:
        folds = [Fold(sample, rows) for rows in split(sample, sample.duplicates.groups, FOLDS)]
    if len(folds) < 2:
        return replace(state, chosen=chosen | {"model": kinds[0]}, tuning=None)
    folds = folds[: np.cumsum([len(each.rows) for each in folds]).searchsorted(ENOUGH_HELD_OUT) + 1]
    tunings = {}
    for kind in kinds:
        settings = resolve(requested, chosen | {"model": kind})
        held_out = cross_validate_tags(folds, settings, sets)
        tunings[kind] = tune_tags(held_out, prior_biases(state), settings, sets.tags)
    best = min(tunings, key=lambda kind: tunings[kind].loss)
    rivals = {kind: each.accuracy for kind, each in tunings.items()} if len(kinds) > 1 else {}
    return replace(
        state, chosen=chosen | {"model": best}, tuning=replace(tunings[best], rivals=rivals)
    )


def cross_validate_tags(folds: list[Fold], settings: Settings, sets: TagSets) -> HeldOutTags:
    parts = []
    for fold in folds:
        model, totals = fold.score(settings)
        assert isinstance(model, Tags)
        sums, peaks = model.parts(totals.evidence, totals)
        parts.append((sums + model.summary["intercepts"], peaks, sets.targets(fold.codes)))
    return HeldOutTags(*map(np.hstack, zip(*parts, strict=True)))


def tune_tags(
    held_out: HeldOutTags, start: Floats, settings: Settings, tags: tuple[str, ...]
) -> Tuning:
    """Return a tuning whose accuracy is micro-F1."""
    slopes, biases, probabilities, loss = calibrate(held_out, start, settings.model)
    truth, coverage = held_out.truth, None
    if settings.precision is None:
        thresholds = f1_thresholds(probabilities, truth)
    else:
        coverage = coverage_at(settings.precision, probabilities.ravel(), truth.ravel())
        thresholds = np.full(len(tags), coverage.threshold if coverage else NEVER)
    given = probabilities >= thresholds[:, None]
    each_f1, micro_f1 = f1_scores(given, truth)
    weights = {
        "slopes": slopes.tolist(),
        "biases": biases.tolist(),
        "thresholds": dict(zip(tags, thresholds.tolist(), strict=True)),
        "f1": dict(zip(tags, each_f1.tolist(), strict=True)),
    }
    if coverage:
        coverage = coverage._replace(automatic=float(given.any(axis=0).mean()))
    unused = CAUTIOUS[settings.model], NEVER
    return Tuning(*unused, micro_f1, loss, truth.shape[1], {}, weights, {}, coverage)


def calibrate(
    held_out: HeldOutTags, start: Floats, kind: str
) -> tuple[Floats, Floats, Floats, float]:
    """Fit slopes that all tags share, and a bias for each. Also return probabilities and loss."""
    from scipy.optimize import minimize
    from scipy.special import expit

    sums, peaks, truth = held_out
    usual = np.append(USUAL_CALIBRATION[kind], np.zeros(len(start)))
    penalty = np.array([SLOPE_PENALTY, SLOPE_PENALTY, COMMON_PENALTY, *[BIAS_PENALTY] * len(start)])
    # The solver needs far fewer steps if each parameter has about the same effect.
    tagged = truth.sum(axis=1)
    scales = np.sqrt(penalty + np.append(np.array([4, 8, 1]) * tagged.sum(), tagged))

    def log_odds(point: Floats) -> Floats:
        return point[0] * sums + point[1] * peaks + (start + point[2] + point[3:])[:, None]

    def loss(scaled: Floats) -> tuple[float, Floats]:
        shifts = scaled / scales
        logits = log_odds(usual + shifts)
        probabilities = expit(logits)
        errors = probabilities - truth
        misfit = -np.log(np.maximum(np.where(truth, probabilities, 1 - probabilities), 1e-12)).sum()
        shared = np.vdot(errors, sums), np.vdot(errors, peaks), errors.sum()
        slope = np.append(shared, errors.sum(axis=1)) + penalty * shifts
        return misfit + penalty @ shifts**2 / 2, slope / scales

    bounds = [(-each * scale, None) for each, scale in zip(usual[:2], scales, strict=False)]
    bounds += [(None, None)] * (len(usual) - 2)
    best = minimize(loss, 0 * usual, jac=True, bounds=bounds, options={"ftol": 1e-5})
    point = usual + best.x / scales
    biases = start + point[2] + point[3:]
    return point[:2], biases, expit(log_odds(point)), float(best.fun) / truth.shape[1]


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
