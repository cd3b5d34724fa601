"""The same documents under other settings. What the user left open is tuned again."""

from dataclasses import replace
from typing import Any

from jpnb.counting.reservoir import Reservoir
from jpnb.errors import JpnbError
from jpnb.models import model_class
from jpnb.scoring.defaults import resolve
from jpnb.scoring.features import FEATURE_SETTINGS, FeatureSpec
from jpnb.scoring.prior import prior_weights
from jpnb.scoring.state import ModelState, keeps_sample
from jpnb.scoring.thresholds import check_named_labels
from jpnb.scoring.word_lists import with_files_read
from jpnb.settings import Settings
from jpnb.training.cross_validation import plan_folds
from jpnb.training.final_model import sample_of
from jpnb.training.refit import refit

# These belong to the process that uses a model, and not to the model.
PROCESS_SETTINGS = {"workers", "client"}
# Nothing that is tuned depends on these.
SURFACE_SETTINGS = {"thresholds", "text_columns", *PROCESS_SETTINGS}
# These leave each term's evidence as it is, so they can change without a ledger or a sample.
VERDICT_SETTINGS = {"prior", "spam_label", "tune", *SURFACE_SETTINGS}
# These change the size of the evidence, which voids the calibration.
SCALE_SETTINGS = {"model", "alpha", "weighting", "count_once", "strength", "assumed", "cost"}


def adjust(state: ModelState, changes: dict[str, Any]) -> ModelState:
    """Return the model with these settings changed. `tune=True` tunes it again in any case."""
    requested = with_files_read(state.requested.but(**changes))
    changed = set(requested.differences(state.requested))
    if not state.labels and not changed <= SURFACE_SETTINGS:
        return ModelState.empty(requested)
    if state.labels and changed & {"thresholds", "spam_label"}:
        check_named_labels(requested, state.classes)
    prior_weights(requested, state.labels)
    chosen = chosen_kind(state, requested)
    # Setting a value that tuning had chosen changes nothing but who chose it.
    in_force = resolve(requested, chosen)
    effective = set(in_force.differences(state.settings))
    adjusted = tuple(
        sorted({*state.history.adjusted, *changed} - PROCESS_SETTINGS - {"user_dict", "analyzer"})
    )
    old, history = state, state.history._replace(adjusted=adjusted)
    state = replace(state, requested=requested, chosen=chosen, history=history)

    reopened = any(getattr(requested, name) is None for name in changed - SURFACE_SETTINGS)
    wants_tuning = bool(changes.get("tune")) or reopened
    if effective <= SURFACE_SETTINGS | {"tune"} and not (wants_tuning and can_tune(state)):
        return with_settings(state, in_force)
    if effective <= VERDICT_SETTINGS and not can_tune(state):
        return with_settings(with_stale_figures(state), in_force)

    state.require_ledger("change its vocabulary or its model")
    state = replace(state, features=adjusted_features(old, requested, changed))
    if state.sample is None and keeps_sample(requested):
        state = replace(state, sample=Reservoir().collect(state.counts.terms))
    if effective & SCALE_SETTINGS:
        kind = {name: value for name, value in chosen.items() if name == "model"}
        state = replace(state, chosen=kind, tuning=None, fallback=None)
    if state.tuning and not can_tune(state):
        state = refit(with_stale_figures(state))
    else:
        state = refit(state, tune_now=True)
    if len(state.labels) > 1:
        state.require_vocabulary()
    return state


def chosen_kind(state: ModelState, requested: Settings) -> dict[str, Any]:
    """Return what was chosen. Without the corpus, "auto" stays the kind of model that it is."""
    if requested.tags and requested.model != "auto":
        return state.chosen | {"model": requested.model}
    if state.unlabelled is not None or requested.keywords or requested.tags:
        return state.chosen
    if requested.model == "auto":
        return state.chosen | {"model": state.settings.model}
    if model_class(requested.model).needs_documents and requested.model != state.settings.model:
        raise JpnbError(
            f"The {requested.model} model is fitted to the documents, not to their counts. "
            "Train it again on the corpus, or use a count-based model such as multinomial."
        )
    return {name: value for name, value in state.chosen.items() if name != "model"}


def can_tune(state: ModelState) -> bool:
    if state.ledger is None or state.sample is None or not state.requested.tunes:
        return False
    if state.has_few_labels or state.requested.tags:
        return True
    sample = sample_of(state, state.features.lists.apply(state.counts.terms))
    has_enough = sample.is_whole or not state.model.needs_documents
    return has_enough and plan_folds(sample, state.requested) is not None


def with_settings(state: ModelState, settings: Settings) -> ModelState:
    return replace(state, model=type(state.model)(settings, state.model.summary))


def with_stale_figures(state: ModelState) -> ModelState:
    changes = state.history.changes_since_tuning + 1
    return replace(state, history=state.history._replace(changes_since_tuning=changes))


def adjusted_features(state: ModelState, requested: Settings, changed: set[str]) -> FeatureSpec:
    """Apply just the difference, since earlier text rules may have made the model's own lists."""
    features = state.features
    if not changed & {*FEATURE_SETTINGS, "feature_columns"}:
        return features
    # Terms that are counted but switched off are a view, so the analyzer stays as it is.
    counted = {name: getattr(features.analyzer, name) for name in ("characters", "closing_words")}
    same = {} if "characters" in changed else {"characters": counted["characters"]}
    if not requested.closing_words:
        same["closing_words"] = counted["closing_words"]
    before = FeatureSpec.of(state.requested.but(**counted))
    after = FeatureSpec.of(requested.but(**same))
    if before.analyzer != after.analyzer or "feature_columns" in changed:
        names = ", ".join(sorted(changed & {*FEATURE_SETTINGS, "feature_columns"}))
        raise JpnbError(
            f"Changing {names} like this changes how text is counted, as stop phrases do. "
            "Train the model again on the corpus."
        )
    lists = {}
    for name, own in vars(features.lists).items():
        old, new = getattr(before.lists, name), getattr(after.lists, name)
        lists[name] = new if None in (own, old, new) else own - (old - new) | (new - old)
    return replace(features, lists=replace(features.lists, **lists))
