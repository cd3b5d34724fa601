import subprocess
import sys
from email import message_from_bytes

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone, is_classifier
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.naive_bayes import MultinomialNB
from sklearn.pipeline import make_pipeline

import jpnb
from jpnb import limits
from jpnb.settings import MODEL_NAMES

TEXTS = ["当選しました", "賞金が当たりました", "会議の資料です", "明日の会議について"]


@pytest.mark.parametrize("wrap", [list, iter, np.array, lambda x: pd.Series(x, index=[9, 3, 5, 1])])
@pytest.mark.parametrize(
    "labels", [[10, 10, 2, 2], ["迷", "迷", "通", "通"], [True, True, False, False]]
)
def test_any_sequence_works_and_labels_keep_their_type(wrap, labels, tmp_path):
    jpnb.Classifier.textbook().fit(wrap(TEXTS), wrap(labels)).save(tmp_path / "model")
    classifier = jpnb.load(tmp_path / "model")
    assert classifier.classes_.tolist() == sorted(set(labels))
    assert classifier.predict(wrap(TEXTS)).tolist() == labels
    assert type(classifier.classify(TEXTS[0]).label) is type(labels[0])


@pytest.mark.parametrize("model", [*MODEL_NAMES, "auto"])
def test_every_model_learns_the_sample_and_doubts_the_unknown(model, sample, tmp_path):
    texts, labels = sample
    classifier = jpnb.Classifier(model).fit(texts[:150], labels[:150])
    assert classifier.score(texts[150:], labels[150:]) > 0.75
    for text in ("", " \n", "ズンドコベロンチョ", None, float("nan")):
        assert classifier.classify(text).verdict is None
    classifier.save(tmp_path / "model")
    loaded = jpnb.load(tmp_path / "model")
    assert (loaded.predict_proba(texts) == classifier.predict_proba(texts)).all()
    assert loaded.info() == classifier.info()


@pytest.mark.parametrize(
    ("settings", "texts", "labels", "cause"),
    [
        ({}, [], [], "corpus is empty"),
        ({}, TEXTS, [1] * 4, "second label"),
        ({}, TEXTS, [0, 1], "more texts than labels"),
        ({}, TEXTS, [0, 1] * 3, "more labels than texts"),
        ({}, TEXTS, [0, 1, None, 1], "cannot be a label"),
        ({}, TEXTS, [0, 1, float("nan"), 1], "cannot be a label"),
        ({}, TEXTS, [[0], [1], [0, 1], [1]], "cannot be a label"),
        ({}, TEXTS, [0, 1, "a", "b"], "mix strings and numbers"),
        ({}, "一つの文", [0, 1, 0, 1], "list of texts"),
        ({}, pd.DataFrame({"a": ["x", "y"], "b": ["x", "y"]}), [0, 1], "no text column"),
        ({}, [1, 2], [0, 1], "not a text"),
        ({}, ["", ""], [0, 1], "no document has a word"),
        ({"min_df": 9}, TEXTS, [0, 0, 1, 1], "Lower min_df"),
        ({"alpha": -1}, TEXTS, [0, 0, 1, 1], "alpha cannot be -1"),
        ({"alpha": float("nan")}, TEXTS, [0, 0, 1, 1], "alpha cannot be nan"),
        ({"min_df": 0.5}, TEXTS, [0, 0, 1, 1], "whole number"),
        ({"model": "svm"}, TEXTS, [0, 0, 1, 1], "Choose from multinomial"),
        ({"model": "robinson"}, TEXTS, [0, 1, 2, 2], "exactly two labels"),
        ({"model": "complement", "alpha": 0}, TEXTS, [0, 0, 1, 1], "needs smoothing"),
        ({"prior": {0: 1}}, TEXTS, [0, 0, 1, 1], "prior does not fit"),
        ({"spam_label": "spma"}, TEXTS, [0, 0, 1, 1], "not a label"),
        ({"stopwords": "missing.txt"}, TEXTS, [0, 0, 1, 1], "missing.txt: cannot be read"),
        ({"analyzer": str.lower}, TEXTS, [0, 0, 1, 1], "list of strings"),
    ],
)
def test_bad_input_names_its_cause(settings, texts, labels, cause):
    with pytest.raises(jpnb.JpnbError, match=cause):
        jpnb.Classifier(**settings).fit(texts, labels)


def test_an_untrained_classifier_says_so():
    assert not hasattr(jpnb.Classifier(), "classes_")
    with pytest.raises(jpnb.JpnbError, match="not trained"):
        jpnb.Classifier().predict(TEXTS)


def test_a_mail_in_any_form_gets_one_answer(messages, mail_model):
    classifier, raw = jpnb.load(mail_model), messages["spam"][0]
    forms = [raw, jpnb.read_mail(raw), message_from_bytes(raw), b"Received: by relay\n" + raw]
    assert all(classifier.classify(form) == classifier.classify(raw) for form in forms)
    assert classifier.predict(forms).tolist() == ["spam"] * 4


def test_the_fields_of_a_mail_that_become_terms():
    mail = jpnb.Mail(
        "件名", "本文", ["請求.zip"], "銀行", "a@bank.example", ["https://evil.test/x"]
    )
    terms = {each.term for each in jpnb.Classifier().tokenize(mail)}
    assert {"本文", "請求", "zip", "銀行", "from:bank.example", "link:evil.test"} <= terms


def test_a_document_past_the_limit_is_refused_but_keeps_its_row(mail_model):
    classifier, huge = jpnb.load(mail_model), "あ" * (limits.DOCUMENT_CHARACTERS + 1)
    for call in (classifier.classify, classifier.explain, lambda text: classifier.predict([text])):
        with pytest.raises(jpnb.LimitError, match="past the limit"):
            call(huge)
    answers = list(classifier.classify_all(["当選", huge, "会議"]))
    assert [bool(each.refusal) for each in answers] == [False, True, False]
    assert answers[1].unsure


def test_top_labels(random_corpus):
    prediction = jpnb.Classifier(analyzer=str.split).fit(*random_corpus(0)).classify("w1 w2 w3")
    assert prediction.top(2)[0] == (prediction.label, prediction.probability)
    assert [p for _, p in prediction.top(3)] == sorted(prediction.probabilities.values())[::-1]


def test_a_batch_stands_in_for_its_texts(sample):
    texts, labels = sample
    batch, rows = jpnb.Classifier().encode(texts), np.arange(100)
    from_batch = jpnb.Classifier().fit(batch.take(rows), labels[:100]).predict_proba(batch)
    assert (
        from_batch == jpnb.Classifier().fit(texts[:100], labels[:100]).predict_proba(texts)
    ).all()
    with pytest.raises(jpnb.JpnbError, match="other text settings"):
        jpnb.Classifier.textbook().fit(batch, labels)


def test_scikit_learns_tools(sample):
    classifier = jpnb.Classifier.textbook("bernoulli", alpha=0.5, stopwords=["確認"])
    assert is_classifier(classifier)
    assert clone(classifier).get_params() == classifier.get_params()
    assert cross_val_score(make_pipeline(classifier), *sample, scoring="roc_auc").mean() > 0.85
    search = GridSearchCV(classifier, {"min_df": [1, 90]}, cv=3).fit(*sample)
    assert search.best_params_ == {"min_df": 1}
    assert search.predict(sample[0][:1])[0] == sample[1][0]


def test_the_vectorizer_gives_our_terms_to_other_estimators(sample):
    settings = {"min_df": 2, "count_once": False, "pairs": True}
    pipeline = make_pipeline(jpnb.Vectorizer(**settings), MultinomialNB()).fit(*sample)
    ours = jpnb.Classifier(alpha=1, weighting=0, tune=False, calibrate=False, **settings).fit(
        *sample
    )
    assert np.abs(pipeline.predict_proba(sample[0]) - ours.predict_proba(sample[0])).max() < 1e-9
    assert "当選" in pipeline[0].get_feature_names_out()
    linear = make_pipeline(jpnb.Vectorizer(max_terms=500), LogisticRegression())
    assert cross_val_score(linear, *sample).mean() > 0.8


def test_classifying_imports_nothing_heavy(mail_model):
    script = "import sys, jpnb; jpnb.load(sys.argv[1]).classify('確認'); print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", script, mail_model], text=True).split()
    assert not {"sklearn", "scipy", "pandas", "rich", "filelock"} & set(modules)


def test_a_corpus_brings_its_labels_and_every_term_has_a_name_of_its_own(request):
    corpus = jpnb.read_corpus(request.config.rootpath / "corpora" / "sample-inquiries.csv")
    report = jpnb.Classifier(min_df=1).fit(corpus).vocabulary_report()
    assert not report.duplicated(["label", "term"]).any()
    names = jpnb.Vectorizer().fit(corpus).get_feature_names_out()
    assert len(set(names)) == len(names)


def test_a_line_break_in_html_source_does_not_split_a_word():
    raw = "Content-Type: text/html\r\n\r\n<p>パス\r\n  ワード</p>".encode()
    assert jpnb.read_mail(raw).body.strip() == "パスワード"


def test_a_prior_may_be_a_series_by_label():
    import pandas as pd

    classifier = jpnb.Classifier(prior=pd.Series(["b"] * 9 + ["a"]).value_counts())
    assert classifier.fit(["会議", "当選"], ["a", "b"]).predict_proba([""])[0] == pytest.approx(
        [0.1, 0.9]
    )


def test_a_label_that_is_learned_during_predict_does_not_shift_the_answers():
    classifier = jpnb.Classifier.textbook().fit(["会議", "当選"], ["b", "c"])

    class Interrupted(jpnb.Classifier):
        def _fitted(self):
            state = super()._fitted()
            self.learn("天気", "a")
            return state

    assert Interrupted.from_state(classifier.state_).predict(["会議", "当選"]).tolist() == [
        "b",
        "c",
    ]


def test_what_cannot_be_trained_or_merged_is_refused_clearly():
    with pytest.raises(jpnb.JpnbError, match="needs keywords"):
        jpnb.Classifier("selftrained").fit(["会議", "当選"], ["a", "b"])
    with pytest.raises(jpnb.JpnbError, match="Give merge classifiers"):
        jpnb.Classifier().merge("other.jpnb")
