"""What tuning leaves in a model, and what stands in for it in a model that is not tuned."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

from jpnb.models import class_for
from jpnb.scoring.calibration import Calibration
from jpnb.scoring.thresholds import Coverage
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
    weights: dict[str, Any] = field(default_factory=dict)
    """For each group of evidence, what its tuning chose."""
    rates: dict[str, float] = field(default_factory=dict)
    """What to expect at the spam threshold, such as the share of spam that is caught."""
    coverage: Coverage | None = None
    """What reaches the `precision` setting. None if it is not set, or if too little is known."""


class Fallback(NamedTuple):
    """What is estimated from the counts alone, where no documents can be held out."""

    calibration: Calibration
    spam_threshold: float


def cautious_values(requested: Settings) -> dict[str, Any]:
    """Return a value for each setting that the user left to tuning."""
    values = class_for(requested).tunable | {"min_df": CAUTIOUS_MIN_DF}
    if requested.analyzer is None:
        values["closing_words"] = 0 if requested.tags else CLOSING_WORDS
    if requested.alpha == 0:
        values["weighting"] = 0.0
    return {name: value for name, value in values.items() if getattr(requested, name) is None}


def resolve(requested: Settings, chosen: dict[str, Any]) -> Settings:
    """Fill every gap: the user's values come first, then the chosen, then the cautious."""
    requested = Settings.of(requested)
    if "model" in chosen or requested.model == "auto":
        requested = requested.but(model=chosen.get("model", Settings.model))
    gaps = cautious_values(requested)
    picked = {name: chosen[name] for name in gaps if chosen.get(name) is not None}
    return requested.but(**gaps | picked)
