"""All that an evaluation finds."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import pandas as pd

from jpnb.evaluation.dataset import Dataset
from jpnb.evaluation.evidence import ModelAnswers
from jpnb.evaluation.intervals import ERROR_RATE

if TYPE_CHECKING:
    from jpnb.classifier import Classifier


@dataclass(frozen=True, eq=False, repr=False)
class Ranking:
    """Models in order of their score. `jpnb.Evaluation` describes the fields."""

    design: dict[str, Any]
    models: pd.DataFrame
    baseline: dict[str, Any]
    labels: pd.DataFrame
    segments: pd.DataFrame
    predictions: pd.DataFrame
    health: dict[str, Any]
    duplicates: pd.DataFrame
    conflicts: pd.DataFrame
    recommended: "Classifier | None"
    data: Dataset

    @property
    def best(self) -> str:
        """The name of the model with the best score."""
        return str(self.models.index[0])

    @property
    def tied(self) -> list[str]:
        """The other models that the best one does not beat by more than noise."""
        return list(self.models.index[self.models.p_value >= ERROR_RATE])

    @property
    def beats_baseline(self) -> bool:
        """Whether the best model beats the baseline by more than noise."""
        score = self.models.columns[0]
        is_ahead = self.models[score].iloc[0] > self.baseline[score]
        # A few large groups of copies leave the paired test with no power, however wide the lead.
        is_apart = self.models[f"{score}_low"].iloc[0] > self.baseline[f"{score}_high"]
        return bool(is_apart or (is_ahead and self.baseline["p_value"] < ERROR_RATE))


@dataclass(frozen=True, eq=False, repr=False)
class EvaluationResult(Ranking):
    """The figures for models that give each document one label."""

    confusions: pd.DataFrame
    reliability: pd.DataFrame
    learning_curve: pd.DataFrame
    trade_off: pd.DataFrame
    thresholds: pd.DataFrame
    suspects: pd.DataFrame
    giveaways: pd.DataFrame
    giveaway_columns: pd.DataFrame
    answers: dict[str, ModelAnswers]

    @property
    def has_found_threshold(self) -> bool:
        """Whether `recommended` has the threshold that was found, rather than the user's own."""
        if self.recommended is None or self.thresholds.empty:
            return False
        found = {self.design["positive_label"]: self.thresholds.threshold.iloc[0]}
        return bool(self.recommended.thresholds == found)
