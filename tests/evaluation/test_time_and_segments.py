import mailbox
from email import message_from_bytes

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import f1_score

import jpnb
from jpnb.evaluation.splits import time_series_splits

PLAIN = {"models": "multinomial", "textbook": True, "analyzer": str.split}


@pytest.fixture
def months(random_corpus):
    """Twelve months in no order. In the last, the labels change places."""
    texts, labels = random_corpus(0, sizes=(180, 180), words=300, length=30, contrast=1.5)
    month = np.random.default_rng(0).permutation(360) % 12 + 1
    labels = np.where(month == 12, 1 - np.array(labels), labels)
    return pd.DataFrame({"text": texts, "label": labels, "月": [f"2024/{n}" for n in month]})


@given(st.lists(st.integers(0, 9), min_size=2).filter(lambda t: len(set(t)) > 1), st.integers(2, 6))
def test_each_period_is_trained_on_all_that_came_before(times, folds):
    times = np.array(times)
    splits = time_series_splits(times, folds)
    assert 1 <= len(splits) <= folds
    for train, test in splits:
        assert train.tolist() == np.flatnonzero(times < times[test].min()).tolist() != []
    assert len(splits[0].train) + sum(len(each.test) for each in splits) == len(times)


def test_the_future_never_trains(months):
    result = jpnb.evaluate(months, time_column="月", folds=6, **PLAIN)
    assert list(result.segments.value) == [f"2024/{n}" for n in range(7, 13)]
    number = months.月.str[5:].astype(int)
    for fold, answers in result.predictions.groupby("fold"):
        past, now = months[number < fold + 6], months[number == fold + 6]
        model = jpnb.Classifier.textbook(analyzer=str.split).fit(past.text, past.label)
        assert list(answers.id) == list(now.index)
        assert list(answers.probability) == pytest.approx(model.predict_proba(now.text).max(axis=1))
    assert list(result.segments.worse) == [False] * 5 + [True]
    assert any("月 is “2024/12”" in step.text for step in result.advice())


def test_rows_with_no_time_are_counted_and_earlier_copies_reported(months):
    months.loc[:2, "月"] = ""
    copy = months[months.月 == "2024/1"].iloc[[0]].assign(月="2024/11")
    result = jpnb.evaluate(pd.concat([months, copy], ignore_index=True), time_column="月", **PLAIN)
    assert result.design["skipped"] == {"documents with no 月": 3}
    assert result.health["test_copies"] == 1


def test_each_segment_has_its_own_scores(months):
    months["地域"] = np.resize(["East", "ｅａｓｔ ", "west", ""], len(months))
    result = jpnb.evaluate(months, by=["地域", "月"], **PLAIN)
    segments = result.segments.set_index("value")
    assert list(segments.index) == ["East", "west", "", *(f"2024/{n}" for n in range(1, 13))]
    east = result.predictions[months.index % 4 < 2]
    assert dict(segments.loc["East", ["documents", "accuracy", "macro_f1"]]) == pytest.approx(
        {
            "documents": 180,
            "accuracy": (east.label == east.predicted).mean(),
            "macro_f1": f1_score(east.label, east.predicted, average="macro"),
        }
    )
    assert list(segments.index[segments.worse]) == ["2024/12"]
    assert len(result.to_dict()["models"]["multinomial"]["segments"]) == 15


def test_many_days_are_gathered_by_month(months):
    months["day"] = pd.date_range("2025-01-01", periods=len(months), freq="6h")
    segments = jpnb.evaluate(months, by="day", **PLAIN).segments
    assert list(segments.value) == ["2025-01", "2025-02", "2025-03"]


def test_mail_uses_its_dates(messages, tmp_path):
    for label, raws in messages.items():
        box = mailbox.mbox(tmp_path / label)
        for number, raw in enumerate(raws):
            message = message_from_bytes(raw)
            del message["Date"]
            month = ["Apr", "Jan", "Mar", "Feb"][number % 4]
            message["Date"] = f"{number % 28 + 1} {month} 2025 10:00:00 +0900"
            box.add(message)
        box.close()
    sources = {label: tmp_path / label for label in messages}
    for given_as in (sources, jpnb.read_corpus(sources)):
        result = jpnb.evaluate(
            given_as, time_column="date", by="month", models="bernoulli", folds=2
        )
        assert list(result.segments.value[result.segments.documents > 10]) == ["2025-03", "2025-04"]
