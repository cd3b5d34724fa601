"""What a model's held-out predictions say of its quality."""

import numpy as np
import pandas as pd

from jpnb._utils.arrays import Floats, Ints, Mask
from jpnb.evaluation.dataset import Dataset
from jpnb.evaluation.intervals import share
from jpnb.evaluation.predictions import HeldOutPredictions

BINS = 10
# As in scikit-learn, a probability of zero costs much but not everything.
LEAST_PROBABILITY = np.finfo(float).eps


def accuracy(correct: Mask, groups: Ints) -> dict[str, float]:
    """Return the accuracy and the ends of its interval."""
    names = "accuracy", "accuracy_low", "accuracy_high"
    return dict(zip(names, share(correct, groups), strict=True))


def overall(data: Dataset, predictions: HeldOutPredictions, groups: Ints) -> dict[str, float]:
    """Return a model's row of scores. `groups` has a value for each row of the dataset."""
    correct, is_sure = predictions.correct, predictions.is_sure
    scores = accuracy(correct, groups[predictions.rows]) | {
        "macro_f1": macro_f1(predictions),
        "log_loss": float(-np.log(np.maximum(predictions.of_truth, LEAST_PROBABILITY)).mean()),
        "calibration_error": calibration_error(predictions.confidence, correct),
        "sure_share": float(is_sure.mean()),
        "sure_accuracy": float(correct[is_sure].mean()) if is_sure.any() else np.nan,
    }
    return scores | ordinal_scores(predictions) if data.is_ordered else scores


def ordinal_scores(predictions: HeldOutPredictions) -> dict[str, float]:
    """Return the share within one step, and Cohen's kappa with quadratic weights."""
    truth, predicted = predictions.truth, predictions.predicted
    by_chance = truth.var() + predicted.var() + (truth.mean() - predicted.mean()) ** 2
    observed = np.square(truth - predicted).mean()
    return {
        "within_one_step": float((np.abs(truth - predicted) <= 1).mean()),
        "weighted_kappa": float(1 - observed / by_chance) if by_chance else np.nan,
    }


def calibration_error(confidence: Floats, correct: Mask) -> float:
    """Return the mean gap between the best label's probability and its accuracy, in equal bins."""
    gaps = np.bincount(bin_numbers(confidence), confidence - correct)
    return float(np.abs(gaps).sum() / len(correct))


def bin_numbers(confidence: Floats) -> Ints:
    return np.linspace(0, 1, BINS + 1)[1:-1].searchsorted(confidence)


def precision_recall_f1(hits: Ints, given: Ints, predicted: Ints) -> dict[str, Floats]:
    """Return the three ratios from counts of documents. One with nothing to divide by is NaN."""
    with np.errstate(invalid="ignore"):
        f1 = 2 * hits / (given + predicted)
        return {"precision": hits / predicted, "recall": hits / given, "f1": f1}


def label_counts(predictions: HeldOutPredictions) -> list[Ints]:
    """Count each label's right answers, documents and predictions."""
    truth, predicted = predictions.truth, predictions.predicted
    size = max(truth.max(), predicted.max()) + 1
    return [np.bincount(c, minlength=size) for c in (truth[predictions.correct], truth, predicted)]


def macro_f1(predictions: HeldOutPredictions) -> float:
    return float(np.nanmean(precision_recall_f1(*label_counts(predictions))["f1"]))


def by_label(data: Dataset, predictions: HeldOutPredictions) -> pd.DataFrame:
    """Return a row of scores for each label that was given or predicted."""
    counts = label_counts(predictions)
    codes = np.flatnonzero(sum(counts))
    hits, given, predicted = (each[codes] for each in counts)
    scores = precision_recall_f1(hits, given, predicted)
    return pd.DataFrame({"label": data.labels_of(codes), "documents": given} | scores)


def weakest_first(labels: pd.DataFrame) -> pd.DataFrame:
    return labels.sort_values(["f1", "documents"], ascending=[True, False])


def confusions(data: Dataset, predictions: HeldOutPredictions) -> pd.DataFrame:
    """Return the filled cells of the confusion matrix."""
    size = len(data.labels)
    cells, counts = np.unique(predictions.truth * size + predictions.predicted, return_counts=True)
    given, predicted = map(data.labels_of, np.divmod(cells, size))
    return pd.DataFrame({"label": given, "predicted": predicted, "documents": counts})


def reliability(predictions: HeldOutPredictions, groups: Ints) -> pd.DataFrame:
    """Return how often the best label is right, in each filled bin of its probability."""
    bins = bin_numbers(predictions.confidence)
    rows = []
    for number in np.unique(bins):
        inside = predictions.take(bins == number)
        rows.append(
            {
                "from": number / BINS,
                "to": (number + 1) / BINS,
                "documents": len(inside.rows),
                "confidence": inside.confidence.mean(),
            }
            | accuracy(inside.correct, groups[inside.rows])
        )
    return pd.DataFrame(rows)
