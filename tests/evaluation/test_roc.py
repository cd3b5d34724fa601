import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from jpnb.evaluation.predictions import HeldOutPredictions
from jpnb.evaluation.roc import operating_point, shortest_decimal

SCORES = st.lists(
    st.sampled_from([0, 1e-30, 0.1, 0.5, 0.6, 0.9, 1 - 1e-16, 1]), min_size=1, max_size=30
)


@given(SCORES, SCORES, st.sampled_from([0, 0.01, 0.1, 0.3, 0.5]))
def test_no_threshold_within_the_rate_misses_less(ham, spam, rate):
    scores, truth = np.array(ham + spam, dtype=float), np.repeat([0, 1], [len(ham), len(spam)])
    rows = np.arange(len(scores))
    table, every = np.column_stack([1 - scores, scores]), rows >= 0
    best = table.argmax(axis=1), table.max(axis=1)
    predictions = HeldOutPredictions(rows, truth, *best, scores, table, every, every, every)
    point = operating_point(predictions, 1, rate, rows)

    def alarms(probabilities, threshold):
        return sum(p > 0.5 and p >= threshold for p in probabilities)

    allowed = [t for t in [*scores, 2] if alarms(ham, t) <= rate * len(ham) + 1e-9]
    assert point["misses"] == len(spam) - alarms(spam, min(allowed))
    assert point["false_alarms"] == alarms(ham, point["threshold"])
    assert not point["threshold"] < 0.5
    assert point["false_alarm_rate"] <= rate + 1e-9


@given(st.floats(0, 1), st.floats(0, 1))
def test_a_threshold_survives_being_printed(first, second):
    low, high = sorted([first, second])
    assert low == high or low < float(str(shortest_decimal(low, high))) <= high


def test_the_threshold_is_short():
    assert shortest_decimal(0.61, 0.83) == pytest.approx(0.7)
