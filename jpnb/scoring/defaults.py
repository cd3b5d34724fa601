"""What tuning leaves in a model, and what stands in for it in a model that was never tuned."""

from dataclasses import dataclass, field
from typing import Any

from jpnb.models import model_class
from jpnb.scoring.calibration import Calibration
from jpnb.settings import CLOSING_WORDS, Settings

CAUTIOUS_MIN_DF = 2


@dataclass(frozen=True)
class Tuning:
    """What was fitted and measured on held-out folds."""

    calibration: Calibration
    spam_threshold: float
    accuracy: float
    loss: float
    documents: int
    """How many held-out documents the accuracy and the loss were measured on."""
    rivals: dict[str, float] = field(default_factory=dict)
    """For "auto": the held-out accuracy of each candidate."""


def cautious_values(requested: Settings) -> dict[str, Any]:
    """A value for each setting that the user left to tuning."""
    values = model_class(requested.model).tunable | {"min_df": CAUTIOUS_MIN_DF}
    if requested.analyzer is None:
        values["closing_words"] = CLOSING_WORDS
    if requested.alpha == 0:
        values["weighting"] = 0.0
    return {name: value for name, value in values.items() if getattr(requested, name) is None}


def resolve(requested: Settings, chosen: dict[str, Any]) -> Settings:
    """Settings with no gap. The user's values come first, then the chosen, then the cautious."""
    if requested.model == "auto":
        requested = requested.but(model=chosen.get("model", Settings.model))
    gaps = cautious_values(requested)
    picked = {name: chosen[name] for name in gaps if chosen.get(name) is not None}
    return requested.but(**gaps | picked)
