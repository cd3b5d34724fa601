import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import jpnb
from jpnb.settings import MODEL_NAMES

PIECES = [
    "当選",
    "ｶｰﾄﾞ",
    "会議",
    "の",
    "確認",
    "。",
    "\r\n",
    "お知らせ",
    " ",
    "https://example.jp/",
    "1,000円",
]


@pytest.fixture(scope="module", params=MODEL_NAMES)
def classifiers(request, sample):
    model, (texts, labels) = request.param, sample
    if model != "robinson":
        labels = [label if number % 5 else "other" for number, label in enumerate(labels)]
    return [make(model).fit(texts, labels) for make in (jpnb.Classifier, jpnb.Classifier.textbook)]


@given(st.lists(st.sampled_from(PIECES), max_size=12).map("".join))
def test_contributions_and_remainder_add_up_to_the_score(classifiers, text):
    for classifier in classifiers:
        explanation, trained = classifier.explain(text), classifier.state_
        assert explanation.prediction == classifier.classify(text)
        ours, theirs = map(trained.labels.index, (explanation.label, explanation.rival))
        if trained.calibration or trained.model.additive:
            scores = np.log(classifier.predict_proba([text])[0])
        else:
            scores = trained.model.statistic(trained.score(classifier.encode([text])).totals)[:, 0]
        assert explanation.score == pytest.approx(scores[ours] - scores[theirs], abs=1e-9)
        assert "".join(piece for piece, _ in explanation.highlights()) == text


def test_places_are_in_the_text_as_it_was_given(mail_model):
    text = "㈱の\r\nお知らせ：ｶｰﾄﾞを確\u200b認。カ ー ド"
    terms = jpnb.load(mail_model).explain(text).terms
    written = {e.term: [text[slice(*span)] for span in e.spans] for e in terms if e.kind == "word"}
    assert written["カード"] == ["ｶｰﾄﾞ", "カ ー ド"]
    assert written["確認"] == ["確\u200b認"]


def test_the_rival_can_be_chosen(random_corpus):
    classifier = jpnb.Classifier(analyzer=str.split).fit(*random_corpus(0))
    last = classifier.classify("w1 w2").top(3)[2][0]
    assert classifier.explain("w1 w2", against=last).rival == last
    assert list(classifier.explain("w1 w1").to_frame()["count"]) == [2]


def test_markup_is_inert_in_a_notebook():
    hostile = "<img/src=x>$a$"
    classifier = jpnb.Classifier.textbook(analyzer=str.split).fit([hostile, "b"], [hostile, "<i>"])
    html = classifier.explain(f"{hostile} b")._repr_html_()
    assert "&lt;img/src=x&gt;" in html
    assert not any(markup in html for markup in ("<img", "<i>", "$a$"))


def test_highlights_follow_each_occurrences_share():
    classifier = jpnb.Classifier.textbook(analyzer=str.split).fit(["yes", "no"], [1, 0])
    assert classifier.explain("yes or no yes").highlights() == [
        ("yes", 3),
        (" or ", 0),
        ("no", -3),
        (" ", 0),
        ("yes", 3),
    ]
