"""Scoring trained models as they are."""

import os
from collections.abc import Mapping, Sequence
from functools import partial
from time import perf_counter
from typing import Any, NamedTuple, Self, TypeAlias

import numpy as np
import pandas as pd

from jpnb._utils.arrays import Mask
from jpnb._utils.files import StrPath
from jpnb._utils.labels import Label, LabelMatcher
from jpnb.classifier import Classifier, load
from jpnb.counting.batch import Batch
from jpnb.errors import JpnbError
from jpnb.evaluation.dataset import Dataset, tags_in
from jpnb.evaluation.evidence import ModelAnswers
from jpnb.evaluation.health import leakage
from jpnb.evaluation.health.columns import giveaway_columns
from jpnb.evaluation.health.label_errors import suspect_table
from jpnb.evaluation.health.summary import check_copies
from jpnb.evaluation.predictions import predict
from jpnb.evaluation.scores import alarm_for, score_models, segment_scores
from jpnb.evaluation.source_names import short_names
from jpnb.evaluation.study import Study
from jpnb.sources import Document

Saved: TypeAlias = StrPath | Classifier

# A model is too sure of the documents that it has learned, so they cannot set its threshold.
MOST_LEARNED = 0.05


class SavedModel(NamedTuple):
    """A trained model, and the dataset as it counts it."""

    classifier: Classifier
    batch: Batch
    tokenize_seconds: float

    @classmethod
    def of(cls, classifier: Classifier, documents: list[Document]) -> Self:
        started = perf_counter()
        return cls(classifier, classifier.encode(documents), perf_counter() - started)

    @property
    def learned(self) -> Mask:
        """Which of the documents it was trained on. A model for scoring only cannot tell."""
        ledger = self.classifier.state_.ledger
        return np.isin(self.batch.fingerprints, [] if ledger is None else ledger.fingerprints)


def trained_models(
    model: Saved | Mapping[str, Saved], against: Saved | Sequence[Saved] | None
) -> dict[str, Classifier]:
    """Return the models by name: the user's own, or else their files', or else their roles."""
    own = dict(model) if isinstance(model, Mapping) else {}
    others = against if isinstance(against, list | tuple) else [against]
    unnamed: list[tuple[str, Any]] = [("model", model)] * (not isinstance(model, Mapping))
    unnamed += [("against", each) for each in others if each is not None]
    opened = [(role, opened_model(each)) for role, each in unnamed]
    files = short_names([os.fspath(each.path_) for _, each in opened if each.path_], folders=0)
    models = {str(name): opened_model(each) for name, each in own.items()}
    for role, each in opened:
        name = files[os.fspath(each.path_)] if each.path_ else role
        models[f"{name} ({len(models) + 1})" if name in models else name] = each
    if not models:
        raise JpnbError("There is no model to score. Give a model file or a trained classifier.")
    if len({each.gives_tags for each in models.values()}) > 1:
        raise JpnbError(
            "A tagger cannot be compared with a model of single labels. Test each alone."
        )
    return models


def opened_model(model: Any) -> Classifier:
    opened = load(model) if isinstance(model, str | os.PathLike) else model
    if not isinstance(opened, Classifier) or not opened.__sklearn_is_fitted__():
        raise JpnbError(
            f"{model!s:.80} is not a trained model. Give a model file or a trained classifier "
            "first, and then the documents. To train and compare models, use evaluate."
        )
    return opened


def require_common_label(name: str, classifier: Classifier, data: Dataset) -> None:
    """A score of zero would hide that the model or the label column is the wrong one."""
    labels, known = data.labels_of(np.unique(data.codes)), classifier.state_.classes
    given: list[Label] = [*tags_in(labels)] if classifier.gives_tags else labels
    if given and set(given).isdisjoint(map(LabelMatcher(given), known)):
        raise JpnbError(
            f"{name} knows none of the documents' labels: it has {list(known)!r:.120}, and they "
            f"have {given!r:.120}. Check the model and the label column."
        )


def score_saved(
    study: Study,
    models: Mapping[str, SavedModel],
    positive_label: Label | None,
    false_alarm_rate: float | None,
) -> dict[str, Any]:
    """Return the fields of an `EvaluationResult`. What would need training is empty."""
    data, rows = study.data, study.held_out
    states = {name: each.classifier.state_ for name, each in models.items()}
    alarm = alarm_for(
        study, positive_label, false_alarm_rate, next(iter(states.values())).spam_labels
    )
    results = {
        name: [predict(states[name], each.batch, rows, data.codes, data.labels)]
        for name, each in models.items()
    }
    seconds = {name: each.tokenize_seconds for name, each in models.items()}
    fields = score_models(study, results, seconds, alarm)
    answers = {
        name: ModelAnswers.of(results[name], states[name].features, models[name].classifier.workers)
        for name in fields["models"].index
    }
    name, best = next(iter(answers.items()))
    score = partial(segment_scores, study, best.predictions)
    learned = learned_by_any(models)
    fields |= check_copies(study, score, learned)
    if alarm and (learned.mean() > MOST_LEARNED or models[name].classifier.precision is not None):
        fields["thresholds"]["recommended"] = False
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
