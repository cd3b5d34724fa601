"""A model's facts as plain data: what `jpnb info` prints."""

from dataclasses import replace
from typing import Any

import numpy as np

import jpnb
from jpnb._utils.labels import Label
from jpnb.persistence.container import FORMAT_VERSION
from jpnb.persistence.header import name_of, settings_as_json
from jpnb.scoring.state import ModelState
from jpnb.settings import FEW_LABELS_MODEL
from jpnb.text import RULES_VERSION
from jpnb.text.dictionary import SYSTEM_DICTIONARY


def describe(state: ModelState) -> dict[str, Any]:
    settings, tuning, calibration = state.settings, state.tuning, state.calibration
    analyzer = state.features.analyzer
    in_force = settings.but(characters=analyzer.characters, stop_pos=state.features.lists.stop_pos)
    user_words = len(analyzer.dictionary.entries) + len(analyzer.dictionary.compiled)
    counted = dict(zip(state.labels, state.counts.documents.tolist(), strict=True))
    labels = counted if state.ledger is None else counted | state.ledger.documents()
    is_searched = not settings.tags and settings.model != FEW_LABELS_MODEL
    return {
        "model": settings.model,
        "network": "term_ids" in state.model.summary,
        "documents": sum(labels.values()),
        "labels": state.documents_by_class(labels),
        "copies_set_aside": sum(labels.values()) - sum(counted.values()),
        "unlabelled": count_unlabelled(state),
        "estimated_shares": by_label(state, "proportions"),
        "keyword_matches": by_label(state, "matches") if state.requested.keywords else {},
        "thresholds": state.thresholds,
        "terms": {str(reason): count for reason, count in state.funnel().items()},
        "settings": settings_as_json(in_force)
        | {
            "user_dict": user_words or None,
            "analyzer": settings.analyzer and name_of(settings.analyzer),
        },
        "tuned": tuning is not None,
        "tuned_settings": sorted(settings.differences(state.requested))
        if tuning and is_searched
        else [],
        **figures(state),
        "calibration": calibration and {"scale": calibration.scale, "power": calibration.power},
        "can_learn": state.can_learn,
        "changes_since_training": state.history.learned,
        "changes_since_tuning": state.history.changes_since_tuning,
        "versions": {
            "jpnb": jpnb.__version__,
            "format": FORMAT_VERSION,
            "dictionary": SYSTEM_DICTIONARY,
            "text_rules": RULES_VERSION,
        },
    }


def count_unlabelled(state: ModelState) -> int:
    """Count the unlabelled texts, less those that have been given a label since."""
    if not (state.unlabelled and state.ledger is not None):
        return 0
    return int((~np.isin(state.unlabelled.batch.fingerprints, state.ledger.fingerprints)).sum())


def by_label(state: ModelState, name: str) -> dict[Label, Any]:
    """Return what a model that learned from unlabelled text noted of each label, or nothing."""
    values = state.model.summary.get(name)
    return {} if values is None else dict(zip(state.labels, values.tolist(), strict=True))


def figures(state: ModelState) -> dict[str, Any]:
    """Return what was measured on held-out folds, if it was measured on the model as it is now."""
    tuning = None if state.history.changes_since_tuning else state.tuning
    if tuning is None:
        return {"held_out": None, "candidates": {}, "expected": {}, "coverage": None}
    is_own_threshold = all(state.thresholds[s] == tuning.spam_threshold for s in state.spam_labels)
    held_out: dict[str, Any] = {"accuracy": tuning.accuracy}
    if state.requested.tags:
        f1 = tuning.weights["f1"]
        held_out = {"micro_f1": tuning.accuracy, "macro_f1": sum(f1.values()) / len(f1), "f1": f1}
        if state.settings.thresholds is not None:
            return figures(replace(state, tuning=None))
    coverage = tuning.coverage if state.settings.thresholds is None else None
    return {
        "held_out": held_out | {"documents": tuning.documents},
        "candidates": tuning.rivals,
        "expected": tuning.rates if is_own_threshold else {},
        "coverage": coverage and coverage._asdict(),
    }
