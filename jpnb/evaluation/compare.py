"""Comparing kinds of model, by training each afresh on every split."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

import numpy as np

from jpnb._utils.labels import Label
from jpnb.classifier import Classifier
from jpnb.errors import JpnbError
from jpnb.evaluation import metrics
from jpnb.evaluation.batches import Batches
from jpnb.evaluation.candidates import untrained_copy
from jpnb.evaluation.cross_validation import Candidate, cross_validate, fit_and_predict, refit
from jpnb.evaluation.evidence import ModelAnswers
from jpnb.evaluation.health.columns import giveaway_columns
from jpnb.evaluation.health.label_errors import suspect_table
from jpnb.evaluation.health.leakage import find_giveaways
from jpnb.evaluation.health.summary import check_copies
from jpnb.evaluation.learning_curve import learning_curve
from jpnb.evaluation.predictions import FoldResult, pooled
from jpnb.evaluation.scores import alarm_for, score_models, segment_scores
from jpnb.evaluation.splits import k_fold
from jpnb.evaluation.study import Study
from jpnb.scoring.thresholds import spam_labels

Progress = Callable[[str], object]


def compare(
    study: Study,
    batches: Batches,
    classifiers: Mapping[str, Classifier],
    *,
    folds: int,
    positive_label: Label | None,
    false_alarm_rate: float | None,
    progress: Progress,
) -> dict[str, Any]:
    """Return the fields of an `EvaluationResult`."""
    data, splits = study.data, study.splits
    first = next(iter(classifiers.values()))
    alarm = alarm_for(study, positive_label, false_alarm_rate, spam_labels(first, data.labels))
    candidates = {name: batches.candidate(each) for name, each in classifiers.items()}
    progress(f"Training {', '.join(classifiers)}")
    done = cross_validate(data, list(candidates.values()), splits, fit_and_predict)
    results = dict(zip(candidates, done, strict=True))
    seconds = {name: batches.seconds(each) for name, each in classifiers.items()}
    fields = score_models(study, results, seconds, alarm)

    best = fields["models"].index[0]
    candidate, of_best = candidates[best], results[best]
    progress(f"Drawing the learning curve of {best}")
    # The latest period is the most like what is to come.
    step = 1 if data.times is None else -1
    curve = learning_curve(data, candidate, splits[::step], of_best[::step], study.groups)

    def answers(name: str, results: list[FoldResult]) -> ModelAnswers:
        return ModelAnswers.of(results, batches.features(classifiers[name]), first.workers)

    progress("Checking the corpus")
    fields |= check_copies(study, partial(segment_scores, study, pooled(of_best)))
    everywhere = of_best + results_on_the_rest(study, candidate, folds)
    suspects, doubted = suspect_table(data, answers(best, everywhere))
    giveaways = find_giveaways(data, batches.default_terms(first), study.candidate_copies)
    without = None
    if len(giveaways.table):
        progress(f"Training {best} without the give-away phrases")
        batch = giveaways.cut_from(candidate.batch, batches.features(classifiers[best]).analyzer)
        without = accuracy_if_trainable(study, candidate._replace(batch=batch), of_best)
    fields["health"] |= {"suspect_labels": doubted, "without_giveaways": without}
    return fields | {
        "learning_curve": curve,
        "suspects": suspects,
        "giveaways": giveaways.table,
        "giveaway_columns": giveaway_columns(data, candidate.settings.feature_columns),
        "recommended": recommended(classifiers[best], fields),
        "data": data,
        "answers": {name: answers(name, results[name]) for name in fields["models"].index},
    }


def recommended(classifier: Classifier, fields: dict[str, Any]) -> Classifier:
    """Return the best model's settings, with the threshold that was found for it."""
    changes: dict[str, Any] = {}
    has_own = classifier.thresholds is not None or classifier.precision is not None
    points = fields["thresholds"]
    if len(points) and points.recommended.iloc[0] and not has_own:
        label = fields["design"]["positive_label"]
        changes["thresholds"] = {label: float(points.threshold.iloc[0])}
    return untrained_copy(classifier, **changes)


def results_on_the_rest(study: Study, candidate: Candidate, folds: int) -> list[FoldResult]:
    """Cross-validate the documents that were never held out, so that their labels are checked."""
    data = study.data
    rest = np.setdiff1d(np.arange(len(data)), study.held_out)
    splits = k_fold(data, rest, study.groups, study.candidate_copies, folds)
    if not splits or not all(len(each.train) for each in splits):
        return []
    try:
        [results] = cross_validate(data, [candidate], splits, fit_and_predict)
    except JpnbError:  # The user's cutoff leaves a smaller part no vocabulary.
        return []
    return results


def accuracy_if_trainable(
    study: Study, candidate: Candidate, tuned: list[FoldResult]
) -> dict[str, float] | None:
    """Return None if the give-aways were all the vocabulary that there was."""
    try:
        predictions = pooled(refit(study.data, candidate, study.splits, tuned))
    except JpnbError:
        return None
    return metrics.accuracy(predictions.correct, study.groups[predictions.rows])
