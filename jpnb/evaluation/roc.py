"""With two labels: the trade between false alarms and misses."""

from itertools import count
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from jpnb._utils.arrays import Ints
from jpnb.evaluation.intervals import share
from jpnb.evaluation.predictions import HeldOutPredictions

# A verdict is always the best label, so a lower threshold would act as this one.
LOWEST_THRESHOLD = 0.5
USUAL_FALSE_ALARM_RATE = 0.01


class Alarm(NamedTuple):
    """The label that raises an alarm, and how often it may do so wrongly."""

    code: int
    rate: float
    may_loosen: bool
    """Whether to recommend a threshold although the model's own already keeps to the rate."""


def trade_off(predictions: HeldOutPredictions, positive: int) -> pd.DataFrame:
    """Return the corners of the curve. An alarm is a probability at or above the threshold."""
    from sklearn.metrics import roc_curve

    scores = predictions.first_two[:, positive] * predictions.has_evidence
    alarms, caught, thresholds = roc_curve(predictions.truth == positive, scores)
    curve = {"threshold": thresholds, "false_alarm_rate": alarms, "miss_rate": 1 - caught}
    return pd.DataFrame(curve).replace(np.inf, np.nan)


def operating_point(
    predictions: HeldOutPredictions, positive: int, rate: float, groups: Ints
) -> dict[str, Any]:
    """Return the threshold that misses least while false alarms stay within `rate`.

    Its figures are those of a model's verdicts under that threshold. It is NaN if too many false
    alarms have a probability of 1, and then nothing raises an alarm. The `own_` figures are
    those under the threshold that the model has now.
    """
    from sklearn.metrics import roc_auc_score

    is_positive = predictions.truth == positive
    may_alarm = (predictions.predicted == positive) & predictions.has_evidence
    scores = predictions.confidence * may_alarm
    negatives = np.sort(scores[~is_positive])[::-1]
    must_pass = negatives[int(rate * len(negatives) + 1e-9)]
    above = scores[scores > must_pass].min(initial=1)
    if must_pass < LOWEST_THRESHOLD:
        threshold = LOWEST_THRESHOLD
    else:
        threshold = shortest_decimal(must_pass, above) if above > must_pass else np.nan
    alarms, own_alarms = scores >= threshold, may_alarm & predictions.is_sure
    false_alarms = share(alarms[~is_positive], groups[predictions.rows[~is_positive]])
    return {
        "threshold": threshold,
        "false_alarms": int(alarms[~is_positive].sum()),
        "false_alarm_rate": false_alarms.value,
        "false_alarm_rate_high": false_alarms.high,
        "misses": int((~alarms[is_positive]).sum()),
        "miss_rate": float((~alarms[is_positive]).mean()),
        "roc_auc": float(roc_auc_score(is_positive, predictions.first_two[:, positive])),
        "own_false_alarm_rate": float(own_alarms[~is_positive].mean()),
        "own_miss_rate": float((~own_alarms[is_positive]).mean()),
    }


def shortest_decimal(low: float, high: float) -> float:
    """Return a number above `low` and at most `high` that can be typed without rounding it.

    >>> shortest_decimal(0.91234, 0.91678)
    0.915
    """
    middle = float(low + high) / 2
    if middle <= low:
        return float(high)
    return next(each for n in count(1) if low < (each := float(f"{middle:.{n}g}")) <= high)
