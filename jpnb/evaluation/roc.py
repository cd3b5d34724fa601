"""With two labels: the trade between false alarms and misses."""

from itertools import count
from typing import Any

import numpy as np
import pandas as pd
from sklearn.metrics import roc_auc_score, roc_curve

from jpnb._utils.arrays import Ints
from jpnb.evaluation.cross_validation import Answers
from jpnb.evaluation.intervals import share


def trade_off(answers: Answers, positive: int) -> pd.DataFrame:
    """The corners of the curve. An alarm is a probability at or above the threshold."""
    alarms, caught, thresholds = roc_curve(
        answers.truth == positive, answers.first_two[:, positive]
    )
    curve = {"threshold": thresholds, "false_alarm_rate": alarms, "miss_rate": 1 - caught}
    return pd.DataFrame(curve).replace(np.inf, np.nan)


def operating_point(answers: Answers, positive: int, rate: float, groups: Ints) -> dict[str, Any]:
    """The threshold that misses least while false alarms stay within `rate`.

    It is NaN if too many false alarms have a probability of 1, and then nothing raises an alarm.
    """
    scores, is_positive = answers.first_two[:, positive], answers.truth == positive
    negatives = np.sort(scores[~is_positive])[::-1]
    must_pass = negatives[int(rate * len(negatives) + 1e-9)]
    above = scores[scores > must_pass].min(initial=1)
    threshold = shortest_decimal(must_pass, above) if above > must_pass else np.nan
    alarms = scores >= threshold
    false_alarms = share(alarms[~is_positive], groups[answers.rows[~is_positive]])
    return {
        "threshold": threshold,
        "false_alarms": int(alarms[~is_positive].sum()),
        "false_alarm_rate": false_alarms.value,
        "false_alarm_rate_high": false_alarms.high,
        "misses": int((~alarms[is_positive]).sum()),
        "miss_rate": float((~alarms[is_positive]).mean()),
        "roc_auc": float(roc_auc_score(is_positive, scores)),
    }


def shortest_decimal(low: float, high: float) -> float:
    """A number above `low` and at most `high` that can be typed without rounding it.

    >>> shortest_decimal(0.91234, 0.91678)
    0.915
    """
    middle = float(low + high) / 2
    if middle <= low:
        return float(high)
    return next(each for n in count(1) if low < (each := float(f"{middle:.{n}g}")) <= high)
