"""A model's facts as plain data: what `jpnb info` prints."""

from typing import Any

import jpnb
from jpnb.persistence.container import FORMAT_VERSION
from jpnb.persistence.model_file import name_of, plain
from jpnb.scoring.state import ModelState
from jpnb.text import RULES_VERSION
from jpnb.text.dictionary import SYSTEM_DICTIONARY


def describe(state: ModelState) -> dict[str, Any]:
    settings, tuning, calibration = state.settings, state.tuning, state.calibration
    shown = settings.as_dict() | {
        "characters": state.features.analyzer.characters,
        "stop_pos": state.features.lists.stop_pos,
        "analyzer": settings.analyzer and name_of(settings.analyzer),
    }
    return {
        "model": settings.model,
        "documents": int(state.counts.documents.sum()),
        "labels": dict(zip(state.labels, state.counts.documents.tolist(), strict=True)),
        "thresholds": state.thresholds,
        "terms": {str(reason): count for reason, count in state.funnel().items()},
        "settings": {k: plain(v) for k, v in shown.items() if k not in ("workers", "client")},
        "tuned": tuning is not None,
        "tuned_settings": sorted(settings.differences(state.requested)) if tuning else [],
        "held_out": tuning and {"accuracy": tuning.accuracy, "documents": tuning.documents},
        "candidates": tuning.rivals if tuning else {},
        "calibration": calibration and {"scale": calibration.scale, "power": calibration.power},
        "can_learn": state.ledger is not None and not state.model.needs_documents,
        "changes_since_training": state.learned,
        "versions": {
            "jpnb": jpnb.__version__,
            "format": FORMAT_VERSION,
            "dictionary": SYSTEM_DICTIONARY,
            "text_rules": RULES_VERSION,
        },
    }
