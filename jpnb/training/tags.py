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
from jpnb.scoring.tag_state import has_doubtful_tag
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
)
from jpnb.vocabulary.selection import kept_places

FEWEST_TO_TUNE, FEWEST_FOR_CUTOFF, FEWEST_FOR_NETWORK = 20, 100, 300
# Folds are added until they hold this many documents.
ENOUGH_HELD_OUT = 3000
# nbsvm's time and file grow with the number of tags, so "auto" tries it only up to these.
NBSVM_TAGS, NBSVM_ENTRIES_TIMES_TAGS = 64, 100_000_000
# A handful of documents would be drowned by the full alpha.
DOCUMENTS_FOR_FULL_ALPHA = 40


def fit(state: ModelState, *, tune_now: bool) -> ModelState:
    """Return the tagger fitted to its counts, and tuned again if it is time."""
    check_settings(state)
    listing = state.features.lists.apply(state.counts.terms)
    if not state.classes:
        return with_model(replace(state, tuning=None), listing)
    sample = sample_of(state, listing)
    kinds = kinds_to_try(state.requested, sample, len(state.classes))
    is_due = state.requested.tunes and (tune_now or has_changed_enough(state))
    if is_due or not is_tuning_usable(state, sample, kinds):
        state = just_tuned(tuned(state, sample, kinds))
    state = with_model(state, listing)
    if state.tuning:
        weights = state.tuning.weights
        slopes, biases = np.array(weights["slopes"]), np.array(weights["biases"])
    else:
        # No fixed bias suits every corpus, so even an untuned tagger is calibrated on folds.
        [held_out] = cross_validate(sample, [state.settings], has_network=False)
        (slopes, biases), _ = calibrate(held_out, prior_biases(state), state.settings.model)
    summary = state.model.summary | {"slopes": slopes, "biases": biases[:, None]}
    if slopes.shape[1] > WORD_SCORES:
        places, _ = locate(state.counts.terms.ids, sample.counts.terms.ids)
        summary |= network_of(sample, state.reasons.take(places))
    return replace(state, model=Tags(state.settings, summary))


def check_settings(state: ModelState) -> None:
    requested = state.requested
    has_own_prior = not isinstance(requested.prior, str) or requested.prior != "learned"
    if state.has_few_labels or requested.feature_columns or has_own_prior:
        raise JpnbError(
            "A tagger learns from tagged texts alone. Leave out keywords, unlabelled text, "
            "feature columns and the prior."
        )
    if not (requested.calibrate and requested.count_once):
        raise JpnbError(
            "A tagger always counts a term once in a document and calibrates, so it has no "
            "textbook form. Leave out --textbook, calibrate and count_once. --no-tune and "
            "--no-pairs do apply."
        )


def is_tuning_usable(state: ModelState, sample: Sample, kinds: tuple[str, ...]) -> bool:
    """Tell whether the last tuning was for these tags, and for a model that is still allowed."""
    if state.tuning is None or state.chosen.get("model") not in kinds:
        return False
    weights, scores = state.tuning.weights, WORD_SCORES + wants_network(state.requested, sample)
    return tuple(weights["thresholds"]) == state.classes and len(weights["slopes"][0]) == scores


def wants_network(requested: Settings, sample: Sample) -> bool:
    return requested.model == "auto" and len(sample.codes) >= FEWEST_FOR_NETWORK


def network_of(sample: Sample, reasons: Ints, rows: Ints | None = None) -> Summary:
    documents, codes = sample.examples(reasons, rows)
    ids = sample.counts.terms.ids.take(kept_places(reasons))
    return fit_network(documents, ids, tag_sets(sample.counts.labels).targets(codes))._asdict()


def kinds_to_try(requested: Settings, sample: Sample, tags: int) -> tuple[str, ...]:
    if requested.model != "auto":
        return (requested.model,)
    work = tags * len(sample.batch.matrix.columns)
    is_affordable = tags <= NBSVM_TAGS and work <= NBSVM_ENTRIES_TIMES_TAGS
    return KINDS if sample.is_whole and is_affordable else KINDS[:1]


def prior_biases(state: ModelState) -> Floats:
    documents = state.counts.documents
    tagged = tag_sets(state.labels).by_tag(documents)
    return np.log((tagged + 0.5) / (documents.sum() - tagged + 0.5))


def tuned(state: ModelState, sample: Sample, kinds: tuple[str, ...]) -> ModelState:
    requested, documents = state.requested, int(state.counts.documents.sum())
    smoothing = min(documents / DOCUMENTS_FOR_FULL_ALPHA, 1)
    chosen: dict[str, Any] = {
        "min_df": 2 if documents >= FEWEST_FOR_CUTOFF else 1,
        "alpha": round(Tags.tunable["alpha"] * smoothing, 2),
    }
    if not requested.tunes or len(sample.codes) < FEWEST_TO_TUNE:
        return replace(state, chosen=chosen | {"model": kinds[0]}, tuning=None)
    candidates = [resolve(requested, chosen | {"model": kind}) for kind in kinds]
    held_out = cross_validate(sample, candidates, wants_network(requested, sample))
    tunings = {
        settings.model: tune_tags(each, prior_biases(state), settings, tag_sets(state.labels).tags)
        for settings, each in zip(candidates, held_out, strict=True)
    }
    best = min(tunings, key=lambda kind: tunings[kind].loss)
    rivals = {kind: each.accuracy for kind, each in tunings.items()} if len(kinds) > 1 else {}
    return replace(
        state, chosen=chosen | {"model": best}, tuning=replace(tunings[best], rivals=rivals)
    )


def cross_validate(
    sample: Sample, candidates: list[Settings], has_network: bool
) -> list[HeldOutTags]:
    """Return each candidate's scores, on the same folds."""
    groups = sample.duplicates.groups
    if 2 * np.bincount(groups).max() > len(groups):
        # Holding out one template that is most of the corpus would leave nothing to learn from.
        groups = np.arange(len(groups))
    parts = split(sample, groups, FOLDS)
    parts = parts[: np.cumsum(list(map(len, parts))).searchsorted(ENOUGH_HELD_OUT) + 1]
    scored = [score_fold(Fold(sample, rows), candidates, has_network) for rows in parts]
    truth = tag_sets(sample.counts.labels).targets(sample.codes.take(np.concatenate(parts)))
    return [HeldOutTags(np.dstack(scores), truth) for scores in zip(*scored, strict=True)]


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
    if settings.precision is not None:
        coverage = coverage_at(settings.precision, probabilities.ravel(), truth.ravel())
    thresholds = f1_thresholds(probabilities, truth)
    if coverage:
        thresholds = np.maximum(thresholds, coverage.threshold)
    given = probabilities >= thresholds[:, None]
    each_f1, micro_f1 = f1_scores(given, truth)
    weights = {
        "slopes": calibration.slopes.tolist(),
        "biases": calibration.biases.tolist(),
        "thresholds": dict(zip(tags, thresholds.tolist(), strict=True)),
        "f1": dict(zip(tags, each_f1.tolist(), strict=True)),
    }
    if coverage:
        automatic = 1 - has_doubtful_tag(probabilities.T, thresholds).mean()
        right = truth[given].sum() / max(given.sum(), 1)
        coverage = coverage._replace(automatic=float(automatic), precision=float(right))
    unused = CAUTIOUS[settings.model], NEVER
    return Tuning(*unused, micro_f1, loss, truth.shape[1], {}, weights, {}, coverage)
