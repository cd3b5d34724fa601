"""What a model's held-out answers say of its quality."""

import numpy as np
import pandas as pd
from sklearn.metrics import precision_recall_fscore_support

from jpnb._utils.arrays import Floats, Ints, Mask
from jpnb.evaluation.cross_validation import Answers
from jpnb.evaluation.dataset import Dataset
from jpnb.evaluation.intervals import share

BINS = 10
# As in scikit-learn, a probability of zero costs much but not everything.
LEAST_PROBABILITY = np.finfo(float).eps


def accuracy(correct: Mask, groups: Ints) -> dict[str, float]:
    names = "accuracy", "accuracy_low", "accuracy_high"
    return dict(zip(names, share(correct, groups), strict=True))


def overall(data: Dataset, answers: Answers, groups: Ints) -> dict[str, float]:
    return accuracy(answers.correct, groups[answers.rows]) | {
        "macro_f1": float(by_label(data, answers).f1.mean()),
        "log_loss": float(-np.log(np.maximum(answers.of_truth, LEAST_PROBABILITY)).mean()),
        "calibration_error": calibration_error(answers.confidence, answers.correct),
    }


def calibration_error(confidence: Floats, correct: Mask) -> float:
    """The mean gap between the best label's probability and its accuracy, over equal bins."""
    gaps = np.bincount(bin_numbers(confidence), confidence - correct)
    return float(np.abs(gaps).sum() / len(correct))


def bin_numbers(confidence: Floats) -> Ints:
    return np.linspace(0, 1, BINS + 1)[1:-1].searchsorted(confidence)


def by_label(data: Dataset, answers: Answers) -> pd.DataFrame:
    """Each label that was given or predicted. A ratio with nothing to divide by is NaN."""
    codes = np.union1d(answers.truth, answers.predicted)
    precision, recall, f1, documents = precision_recall_fscore_support(
        answers.truth, answers.predicted, labels=codes, average=None, zero_division=np.nan
    )
    scores = {"precision": precision, "recall": recall, "f1": f1}
    return pd.DataFrame(
        {"label": data.labels_of(codes), "documents": documents.astype(int)} | scores
    )


def weakest_first(labels: pd.DataFrame) -> pd.DataFrame:
    return labels.sort_values(["f1", "documents"], ascending=[True, False])


def confusions(data: Dataset, answers: Answers) -> pd.DataFrame:
    """The filled cells of the confusion matrix."""
    cells, counts = np.unique([answers.truth, answers.predicted], axis=1, return_counts=True)
    given, predicted = map(data.labels_of, cells)
    return pd.DataFrame({"label": given, "predicted": predicted, "documents": counts})


def reliability(answers: Answers, groups: Ints) -> pd.DataFrame:
    """How often the best label is right, in equal bins of its probability. No empty bins."""
    bins = bin_numbers(answers.confidence)
    rows = []
    for number in np.unique(bins):
        inside = bins == number
        rows.append(
            {
                "from": number / BINS,
                "to": (number + 1) / BINS,
                "documents": int(inside.sum()),
                "confidence": answers.confidence[inside].mean(),
            }
            | accuracy(answers.correct[inside], groups[answers.rows[inside]])
        )
    return pd.DataFrame(rows)
