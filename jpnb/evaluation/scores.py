"""The tables that compare models by their held-out predictions, however those were made."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from jpnb._utils.arrays import Ints
from jpnb._utils.labels import Label, LabelMatcher, require_label
from jpnb.errors import JpnbError
from jpnb.evaluation import metrics, roc
from jpnb.evaluation.intervals import p_value
from jpnb.evaluation.predictions import FoldResult, HeldOutPredictions, pooled
from jpnb.evaluation.study import Study, for_each_model


def alarm_for(
    study: Study, asked_for: Label | None, rate: float | None, spam: Sequence[Label]
) -> roc.Alarm | None:
    """With two labels, the alarm is the one asked for, else spam, else the rarer one."""
    labels, codes = study.data.labels, study.data.codes
    if len(labels) != 2 or len(np.unique(codes[study.held_out])) != 2:
        if asked_for is not None:
            raise JpnbError("A positive label needs exactly two labels, both of them held out.")
        return None
    spam = list(map(LabelMatcher(labels), spam))
    if asked_for is not None:
        code = labels.index(require_label(asked_for, labels))
    elif spam:
        code = labels.index(spam[0])
    else:
        code = int(np.bincount(codes)[1] <= np.bincount(codes)[0])
    if rate is not None:
        return roc.Alarm(code, rate, may_loosen=True)
    # A spam filter tunes itself to lose no ham. Only its owner may trade that for more catches.
    return roc.Alarm(code, roc.USUAL_FALSE_ALARM_RATE, may_loosen=labels[code] not in spam)


def score_models(
    study: Study,
    results: Mapping[str, Sequence[FoldResult]],
    tokenize_seconds: Mapping[str, float],
    alarm: roc.Alarm | None,
) -> dict[str, Any]:
    """Return the fields of an `EvaluationResult` that the predictions alone decide."""
    data, groups = study.data, study.groups
    models = model_table(study, results, tokenize_seconds)
    predictions = {name: pooled(results[name]) for name in models.index}
    best = predictions[models.index[0]]

    def tables(table_of: Callable[[HeldOutPredictions], pd.DataFrame]) -> pd.DataFrame:
        return for_each_model({name: table_of(each) for name, each in predictions.items()})

    trade_off = thresholds = pd.DataFrame()
    if alarm is not None:
        trade_off = tables(lambda each: roc.trade_off(each, alarm.code))
        points = (
            roc.operating_point(each, alarm.code, alarm.rate, groups)
            for each in predictions.values()
        )
        thresholds = pd.DataFrame(points, index=models.index)
        is_needed = alarm.may_loosen | (thresholds.own_false_alarm_rate > alarm.rate)
        thresholds["recommended"] = is_needed & (thresholds.miss_rate < 1)
    design = {
        "untrained_labels": data.labels_of(np.unique(best.truth[~best.truth_was_trained])),
        "positive_label": None if alarm is None else data.labels[alarm.code],
        "false_alarm_rate": None if alarm is None else alarm.rate,
    }
    answers = {
        "label": data.labels_of(best.truth),
        "predicted": data.labels_of(best.predicted),
        "probability": best.confidence,
        "unsure": ~best.is_sure,
    }
    return {
        "design": study.design() | design,
        "models": models,
        "baseline": baseline(study, best),
        "labels": tables(partial(metrics.by_label, data)),
        "confusions": tables(partial(metrics.confusions, data)),
        "reliability": tables(lambda each: metrics.reliability(each, groups)),
        "segments": tables(lambda each: study.by_segment(partial(segment_scores, study, each))),
        "trade_off": trade_off,
        "thresholds": thresholds,
        "predictions": study.table_of(answers),
    }


def model_table(
    study: Study, results: Mapping[str, Sequence[FoldResult]], tokenize_seconds: Mapping[str, float]
) -> pd.DataFrame:
    """Return a row of scores for each model: the most accurate first, then by log-loss."""
    predictions = {name: pooled(each) for name, each in results.items()}
    scores = {
        name: metrics.overall(study.data, predictions[name], study.groups)
        | {
            "tokenize_seconds": tokenize_seconds[name],
            "train_seconds": float(np.mean([each.train_seconds for each in folds])),
            "predict_seconds": sum(each.predict_seconds for each in folds),
        }
        for name, folds in results.items()
    }
    best, *others = sorted(scores, key=lambda n: (-scores[n]["accuracy"], scores[n]["log_loss"]))
    ranking, groups = pd.Index([best, *others], name="model"), study.groups[study.held_out]
    leads = [p_value(predictions[best].correct, predictions[n].correct, groups) for n in others]
    return pd.DataFrame(map(scores.get, ranking), index=ranking).assign(p_value=[np.nan, *leads])


def segment_scores(study: Study, predictions: HeldOutPredictions, places: Ints) -> dict[str, float]:
    inside = predictions.take(places)
    scores = metrics.accuracy(inside.correct, study.groups[inside.rows])
    scores["macro_f1"] = metrics.macro_f1(inside)
    return scores | metrics.ordinal_scores(inside) if study.data.is_ordered else scores


def baseline(study: Study, best: HeldOutPredictions) -> dict[str, Any]:
    """Return how always answering the commonest label does, and whether the best model beats it."""
    data, groups = study.data, study.groups[best.rows]
    known = data.codes if data.is_test.all() else data.codes[data.training_rows]
    commonest = int(np.bincount(known).argmax())
    correct = np.equal(best.truth, commonest)
    lead = {"p_value": p_value(best.correct, correct, groups)}
    return {"label": data.labels[commonest]} | metrics.accuracy(correct, groups) | lead
