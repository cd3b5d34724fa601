"""Scoring trained models as they are."""

from collections.abc import Mapping
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from jpnb._utils.arrays import Mask
from jpnb._utils.labels import Label
from jpnb.classifier import Classifier
from jpnb.counting.batch import Batch
from jpnb.evaluation.evidence import ModelAnswers
from jpnb.evaluation.health import leakage
from jpnb.evaluation.health.columns import giveaway_columns
from jpnb.evaluation.health.label_errors import suspect_table
from jpnb.evaluation.health.summary import check_copies
from jpnb.evaluation.predictions import predict
from jpnb.evaluation.scores import positive_code, score_models, segment_scores
from jpnb.evaluation.study import Study


class SavedModel(NamedTuple):
    """A trained model, and the dataset as it counts it."""

    classifier: Classifier
    batch: Batch
    tokenize_seconds: float

    @property
    def learned(self) -> Mask:
        """Which of the documents it was trained on. A model for scoring only cannot tell."""
        ledger = self.classifier.state_.ledger
        return np.isin(self.batch.fingerprints, [] if ledger is None else ledger.fingerprints)


def score_saved(
    study: Study,
    models: Mapping[str, SavedModel],
    positive_label: Label | None,
    false_alarm_rate: float,
) -> dict[str, Any]:
    """Return the fields of an `EvaluationResult`. What would need training is empty."""
    data, rows = study.data, study.held_out
    states = {name: each.classifier.state_ for name, each in models.items()}
    positive = positive_code(study, positive_label, next(iter(states.values())).spam_labels)
    results = {
        name: [predict(states[name], each.batch, rows, data.codes, data.labels)]
        for name, each in models.items()
    }
    seconds = {name: each.tokenize_seconds for name, each in models.items()}
    fields = score_models(study, results, seconds, positive, false_alarm_rate)
    answers = {
        name: ModelAnswers.of(results[name], states[name].features.analyzer)
        for name in fields["models"].index
    }
    name, best = next(iter(answers.items()))
    score = partial(segment_scores, study, best.predictions)
    fields |= check_copies(study, score, learned_by_any(models))
    suspects, doubted = suspect_table(data, best)
    fields["health"] |= {"suspect_labels": doubted, "without_giveaways": None}
    fields["design"] |= {"tested": list(models)}
    return fields | {
        "learning_curve": pd.DataFrame(),
        "suspects": suspects,
        "giveaways": pd.DataFrame(columns=leakage.COLUMNS),
        "giveaway_columns": giveaway_columns(data, models[name].classifier.feature_columns),
        "recommended": None,
        "data": data,
        "answers": answers,
    }


def learned_by_any(models: Mapping[str, SavedModel]) -> Mask:
    """Mark the documents that would flatter one model or another."""
    learned: Mask = np.any([each.learned for each in models.values()], axis=0)
    return learned
