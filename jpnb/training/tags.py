"""Fitting a tagger, and tuning its kind of model, its calibration and its thresholds."""

from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from jpnb._utils.arrays import Floats, Ints, locate
from jpnb.errors import JpnbError
from jpnb.models.base import Summary
from jpnb.models.tag_network import fit_network
from jpnb.models.tags import KINDS, WORD_SCORES, Tags, tag_sets
from jpnb.scoring.calibration import CAUTIOUS
from jpnb.scoring.defaults import Tuning, resolve
from jpnb.scoring.state import ModelState
from jpnb.scoring.thresholds import NEVER, coverage_at
from jpnb.settings import Settings
from jpnb.training.cross_validation import split
from jpnb.training.final_model import sample_of, with_model
from jpnb.training.folds import FOLDS, Fold, Sample
from jpnb.training.schedule import has_changed_enough, just_tuned
from jpnb.training.tag_calibration import (
    HeldOutTags,
    calibrate,
    f1_scores,
    f1_thresholds,
    usual_calibration,
)
from jpnb.vocabulary.selection import kept_places

FEWEST_TO_TUNE, FEWEST_FOR_CUTOFF, FEWEST_FOR_NETWORK = 20, 100, 300
# Folds are added until they hold this many documents.
ENOUGH_HELD_OUT = 3000
# nbsvm's time and file grow with the number of tags, so "auto" tries it only up to these.
NBSVM_TAGS, NBSVM_ENTRIES_TIMES_TAGS = 64, 100_000_000
# With alpha growing as the root of the number of documents up to this many, the log-count ratios
# of a small corpus are about as large as those of a large one, and the usual slopes fit both.
DOCUMENTS_FOR_FULL_ALPHA = 2500


def fit(state: ModelState, *, tune_now: bool) -> ModelState:
    """Return the tagger fitted to its counts, and tuned again if it is time."""
    requested = state.requested
    if state.has_few_labels or requested.feature_columns or has_own_prior(requested):
        raise JpnbError(
            "A tagger learns from tagged texts alone. Leave out keywords, unlabelled text, "
            "feature columns and the prior."
        )
    listing = state.features.lists.apply(state.counts.terms)
    sample = sample_of(state, listing) if state.sample else None
    kinds = kinds_to_try(requested, sample, len(state.classes))
    if tune_now or has_changed_enough(state) or not is_tuning_usable(state, sample, kinds):
        state = just_tuned(tuned(state, sample, kinds))
    state = with_model(state, listing)
    if state.tuning:
        weights = state.tuning.weights
        slopes, biases = np.array(weights["slopes"]), np.array(weights["biases"])
    else:
        slopes, biases = usual_calibration(state.settings.model, prior_biases(state), WORD_SCORES)
    summary = state.model.summary | {"slopes": slopes, "biases": biases[:, None]}
    if sample and slopes.shape[1] > WORD_SCORES:
        places, _ = locate(state.counts.terms.ids, sample.counts.terms.ids)
        summary |= network_of(sample, state.reasons.take(places))
    return replace(state, model=Tags(state.settings, summary))


def is_tuning_usable(state: ModelState, sample: Sample | None, kinds: tuple[str, ...]) -> bool:
    """Tell whether the last tuning was for these tags, and for a model that is still allowed."""
    if state.tuning is None or state.chosen.get("model") not in kinds:
        return False
    weights, scores = state.tuning.weights, WORD_SCORES + wants_network(state.requested, sample)
    return tuple(weights["thresholds"]) == state.classes and len(weights["slopes"][0]) == scores


def wants_network(requested: Settings, sample: Sample | None) -> bool:
    documents = len(sample.codes) if sample else 0
    return requested.model == "auto" and documents >= FEWEST_FOR_NETWORK


def network_of(sample: Sample, reasons: Ints, rows: Ints | None = None) -> Summary:
    documents, codes = sample.examples(reasons, rows)
    ids = sample.counts.terms.ids.take(kept_places(reasons))
    return fit_network(documents, ids, tag_sets(sample.counts.labels).targets(codes))._asdict()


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
    requested, documents = state.requested, int(state.counts.documents.sum())
    smoothing = np.clip(documents, 1, DOCUMENTS_FOR_FULL_ALPHA) / DOCUMENTS_FOR_FULL_ALPHA
    chosen: dict[str, Any] = {
        "min_df": 2 if documents >= FEWEST_FOR_CUTOFF else 1,
        "alpha": round(Tags.tunable["alpha"] * float(smoothing) ** 0.5, 1),
    }
    folds = []
    if sample and requested.tunes and state.classes and len(sample.codes) >= FEWEST_TO_TUNE:
        folds = [Fold(sample, rows) for rows in split(sample, sample.duplicates.groups, FOLDS)]
    if len(folds) < 2:
        return replace(state, chosen=chosen | {"model": kinds[0]}, tuning=None)
    folds = folds[: np.cumsum([len(each.rows) for each in folds]).searchsorted(ENOUGH_HELD_OUT) + 1]
    candidates = [resolve(requested, chosen | {"model": kind}) for kind in kinds]
    scored = [score_fold(fold, candidates, wants_network(requested, sample)) for fold in folds]
    sets = tag_sets(state.labels)
    truth = sets.targets(np.concatenate([fold.codes for fold in folds]))
    tunings = {
        settings.model: tune_tags(
            HeldOutTags(np.dstack(scores), truth), prior_biases(state), settings, sets.tags
        )
        for settings, *scores in zip(candidates, *scored, strict=True)
    }
    best = min(tunings, key=lambda kind: tunings[kind].loss)
    rivals = {kind: each.accuracy for kind, each in tunings.items()} if len(kinds) > 1 else {}
    return replace(
        state, chosen=chosen | {"model": best}, tuning=replace(tunings[best], rivals=rivals)
    )


def score_fold(fold: Fold, candidates: list[Settings], has_network: bool) -> list[Floats]:
    """Return each candidate's scores for the held-out documents. One network serves them all."""
    sample, (reasons, vocabulary, lookup) = fold.sample, fold.view(candidates[0])
    rows = np.delete(np.arange(len(sample.batch)), fold.rows)
    network = network_of(sample, reasons, rows) if has_network else {}
    examples = partial(sample.examples, reasons, rows)
    models = (Tags.fit(each, vocabulary, examples).extended(network) for each in candidates)
    return [model.whole_scores(model.totals(lookup)) for model in models]


def tune_tags(
    held_out: HeldOutTags, prior: Floats, settings: Settings, tags: tuple[str, ...]
) -> Tuning:
    """Return a tuning whose accuracy is micro-F1."""
    from scipy.special import expit

    calibration, loss = calibrate(held_out, prior, settings.model)
    probabilities = expit(calibration.log_odds(held_out.scores))
    truth, coverage = held_out.truth, None
    if settings.precision is None:
        thresholds = f1_thresholds(probabilities, truth)
    else:
        coverage = coverage_at(settings.precision, probabilities.ravel(), truth.ravel())
        thresholds = np.full(len(tags), coverage.threshold if coverage else NEVER)
    given = probabilities >= thresholds[:, None]
    each_f1, micro_f1 = f1_scores(given, truth)
    weights = {
        "slopes": calibration.slopes.tolist(),
        "biases": calibration.biases.tolist(),
        "thresholds": dict(zip(tags, thresholds.tolist(), strict=True)),
        "f1": dict(zip(tags, each_f1.tolist(), strict=True)),
    }
    if coverage:
        coverage = coverage._replace(automatic=float(given.any(axis=0).mean()))
    unused = CAUTIOUS[settings.model], NEVER
    return Tuning(*unused, micro_f1, loss, truth.shape[1], {}, weights, {}, coverage)
