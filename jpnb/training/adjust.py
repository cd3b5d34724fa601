"""The same documents under other settings. What the user left open is tuned again."""

import warnings
from dataclasses import replace
from typing import Any

from jpnb._utils.labels import require_label
from jpnb.counting.reservoir import Reservoir
from jpnb.errors import JpnbError, JpnbWarning
from jpnb.models import model_class
from jpnb.scoring.defaults import Fallback, resolve
from jpnb.scoring.features import FEATURE_SETTINGS, FeatureSpec
from jpnb.scoring.prior import prior_weights
from jpnb.scoring.state import ModelState, keeps_sample
from jpnb.scoring.thresholds import named_labels, rounded, spam_mask, spam_odds, with_odds_times
from jpnb.scoring.word_lists import with_files_read
from jpnb.settings import Settings
from jpnb.training.cross_validation import FEWEST_PER_LABEL, plan_folds
from jpnb.training.final_model import sample_of
from jpnb.training.folds import is_fair
from jpnb.training.refit import keyword_labels, labels_in_use, refit
from jpnb.training.schedule import can_tune_as_well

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
    history = state.history._replace(adjusted=adjusted_names(state, requested, changed))
    if not state.labels and not changed <= SURFACE_SETTINGS:
        return refit(replace(ModelState.empty(requested), history=history), tune_now=True)
    if state.labels:
        # A name that was given earlier may be that of a label whose documents are all forgotten.
        for name in set(named_labels(requested)) - set(named_labels(state.requested)):
            require_label(name, state.classes)
    if "prior" in changed and "keywords" not in changed:
        prior_weights(requested, state.labels)
    chosen = chosen_kind(state, requested)
    # Setting a value that tuning had chosen changes nothing but who chose it.
    in_force = resolve(requested, chosen)
    effective = set(in_force.differences(state.settings))
    if requested.tags:
        # "auto" adds a network to the kind that it chose.
        effective |= changed & {"model"}
    old, state = state, replace(state, requested=requested, chosen=chosen, history=history)
    if state.ledger is not None and state.sample is None and keeps_sample(requested):
        state = replace(state, sample=Reservoir().collect(state.counts.terms))

    if (changes.get("tune") or changes.get("precision")) and state.labels and not can_tune(state):
        warnings.warn(
            f"The model is not tuned anew, as {obstacle(state)}.", JpnbWarning, stacklevel=2
        )

    reopened = any(getattr(requested, name) is None for name in changed - SURFACE_SETTINGS)
    wants_tuning = bool(changes.get("tune")) or reopened
    if effective <= SURFACE_SETTINGS | {"tune"} and not (wants_tuning and can_tune(state)):
        return with_settings(state, in_force)
    if "precision" in changed and state.tuning:
        state = replace(state, tuning=replace(state.tuning, coverage=None))
    is_estimated = state.fallback is not None and state.ledger is not None
    if effective <= VERDICT_SETTINGS and not (is_estimated or can_tune(state)):
        return as_careful_as(old, with_settings(with_stale_figures(state), in_force))

    ledger = state.require_ledger("change its vocabulary or its model")
    named = keyword_labels(requested, state.labels)
    if len({*labels_in_use(requested, state.counts, ledger), *named}) < 2 <= len(state.labels):
        raise JpnbError(
            "The new keywords replace the old ones, and would leave fewer than two labels. "
            "Give keywords for every label."
        )
    state = replace(state, features=adjusted_features(old, requested, changed))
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


def adjusted_names(state: ModelState, requested: Settings, changed: set[str]) -> tuple[str, ...]:
    """Return the settings that `jpnb train` should carry over if it replaces this model."""
    names = {*state.history.adjusted, *changed} & requested.differences(Settings()).keys()
    return tuple(sorted(names - {"user_dict", "analyzer", *PROCESS_SETTINGS}))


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
    if state.tuning and not can_tune_as_well(state):
        return False
    sample = sample_of(state, state.features.lists.apply(state.counts.terms))
    has_enough = sample.is_whole or not state.model.needs_documents
    return has_enough and plan_folds(sample, state.requested) is not None


def obstacle(state: ModelState) -> str:
    """Say why a model cannot be tuned, and what to do about it."""
    if not state.requested.tunes:
        return "tuning is off. Turn it on (--tune), with an alpha above 0"
    if state.ledger is None or not state.can_learn:
        return "it keeps no documents to tune on. Train it again"
    if state.sample is None or not is_fair(state.sample, state.ledger):
        return "it keeps too few of its documents. Learn them once more; none is counted twice"
    return f"that needs two labels with {FEWEST_PER_LABEL} distinct documents each. Learn more"


def with_settings(state: ModelState, settings: Settings) -> ModelState:
    return replace(state, model=type(state.model)(settings, state.model.summary))


def as_careful_as(old: ModelState, state: ModelState) -> ModelState:
    """Raise the spam threshold as far as a new prior or spam label has raised the odds of spam."""
    if state.requested.tags or state.calibration is None:
        return state
    before, after = (spam_odds(s.log_prior, spam_mask(s.settings, s.labels)) for s in (old, state))
    if after <= before:
        return state
    threshold = rounded(with_odds_times(after / before, state.spam_threshold))
    if state.tuning:
        return replace(state, tuning=replace(state.tuning, spam_threshold=threshold))
    return replace(state, fallback=Fallback(state.calibration, threshold))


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
