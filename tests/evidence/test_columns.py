import numpy as np
import pandas as pd
import polars
import pyarrow
import pytest

import jpnb

COLUMNS = ["業種", "金額"]


@pytest.fixture(scope="module")
def table(random_corpus):
    """The words tell little. The sector tells some, and so does the size of the amount."""
    texts, labels = random_corpus(0, sizes=(600, 600), words=200, contrast=0.2)
    chance, labels = np.random.default_rng(0), np.array(labels)
    sectors = np.where(chance.random(1200) < 0.2 + 0.6 * labels, "小売", "製造")
    amounts = np.round(1000 * np.exp(chance.normal(1.5 * labels, 1)))
    frame = pd.DataFrame({"text": texts, "業種": sectors, "金額": amounts, "label": labels})
    return frame.sample(frac=1, random_state=0)


@pytest.fixture(scope="module")
def classifier(table):
    return jpnb.Classifier(analyzer=str.split, feature_columns=COLUMNS).fit(table[:800])


def test_columns_add_to_the_words(classifier, table):
    words = jpnb.Classifier(analyzer=str.split).fit(table[:800])
    new = table[800:]
    assert classifier.score(new, new.label) > max(words.score(new, new.label) + 0.1, 0.84)
    confidence = classifier.predict_proba(new).max(axis=1).mean()
    assert confidence == pytest.approx(classifier.score(new, new.label), abs=0.04)


def test_the_explanation_names_them_and_adds_up(classifier):
    explanation = classifier.explain({"text": "w1 w2", "業種": "小売", "金額": "９，０００円"})
    names = [each.term for each in explanation.terms if each.kind == "columns"]
    assert "業種=小売" in names and any(name.startswith("金額=[") for name in names)
    probabilities = explanation.prediction.probabilities
    assert explanation.score == pytest.approx(np.log(probabilities[1] / probabilities[0]))
    assert explanation.groups["columns"] > abs(explanation.groups["words"])


def test_empty_and_unseen_values_are_neutral(classifier, table):
    words = jpnb.Classifier(analyzer=str.split).fit(table[:800]).classify("w1 w2")
    empty = classifier.classify({"text": "w1 w2", "業種": None, "金額": ""})
    assert empty == classifier.classify({"text": "w1 w2", "業種": "農業", "金額": "不明"})
    assert empty.probability == pytest.approx(words.probability, abs=0.05)


def test_a_few_numbers_are_categories_however_they_are_typed():
    frame = pd.DataFrame({"text": ["x"] * 40, "星": [1, 5] * 20, "label": ["悪", "良"] * 20})
    with pytest.warns(jpnb.JpnbWarning, match="星 gives the label away"):
        classifier = jpnb.Classifier(analyzer=str.split, feature_columns=["星"]).fit(frame)
    rows = [{"text": "", "星": star} for star in (5, 5.0, "５", 1)]
    assert [each.verdict for each in classifier.classify_all(rows)] == ["良", "良", "良", "悪"]


@pytest.mark.parametrize("convert", [polars.DataFrame, pyarrow.table])
def test_any_kind_of_frame_works_with_a_saved_model(convert, classifier, table, tmp_path):
    classifier.save(tmp_path / "model", scoring_only=True)
    other = convert({name: table[name].tolist() for name in ("金額", "業種", "text")})
    assert (
        jpnb.load(tmp_path / "model").predict_proba(other) == classifier.predict_proba(table)
    ).all()


def test_a_missing_column_is_an_error(classifier, table):
    for given in (table.drop(columns="業種"), ["w1 w2"]):
        with pytest.raises(jpnb.JpnbError, match="業種"):
            classifier.predict(given)


def test_rows_that_differ_only_in_a_column_are_two_documents(table):
    classifier = jpnb.Classifier(analyzer=str.split, feature_columns=COLUMNS).fit(table[:100])
    rows = [{"text": "w1", "業種": sector, "金額": 1} for sector in ("鉱業", "漁業")]
    assert classifier.learn(rows, 0) == (2, 0, 0)
    assert classifier.forget(rows[0]) == (1, 0)


def test_a_flood_of_one_row_does_not_sway_the_columns(classifier, table):
    flood = table[:800].query("label == 1 and 業種 == '製造'")[:1]
    flooded = jpnb.Classifier(**classifier.get_params()).fit(
        pd.concat([table[:800], *[flood] * 3000])
    )
    new = table[800:]
    assert abs(flooded.predict_proba(new) - classifier.predict_proba(new)).mean() < 0.02


@pytest.mark.parametrize("columns", ["text", ["text"], ["text", *COLUMNS]])
def test_unlabelled_text_needs_no_columns(columns, classifier, table):
    few = jpnb.Classifier(**classifier.get_params()).fit(
        table[:60], unlabelled=table[60:160][columns]
    )
    assert few.info()["unlabelled"] == table[60:160].text.nunique()


def test_a_short_explanation_names_columns_and_no_discount(classifier, table):
    reasons = {why for answer in classifier.classify_all(table[800:], why=3) for why in answer.why}
    assert "業種=小売" in reasons
    assert "what the words share with the columns" not in reasons
