import json

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics
from sklearn.calibration import calibration_curve

import jpnb
from jpnb.evaluation import cross_validation
from jpnb.evaluation.dataset import Dataset
from jpnb.evaluation.splits import independent_groups, make_splits
from jpnb.settings import MODEL_NAMES
from jpnb.sources import Document

SPLIT = {"models": "multinomial", "textbook": True, "analyzer": str.split}


def frame(texts, labels, **columns):
    return pd.DataFrame({"text": texts, "label": labels} | columns)


@pytest.fixture
def words(random_corpus):
    return frame(*random_corpus(0, sizes=(120, 90, 60), words=400, length=25, contrast=0.6))


@pytest.fixture
def mail(sample):
    return frame(*sample)


@pytest.mark.parametrize("textbook", [True, False])
@pytest.mark.parametrize("model", ["multinomial", "bernoulli"])
def test_scores_equal_training_by_hand_and_scikit_learn(words, model, textbook):
    train, test = words[words.index % 3 > 0], words[words.index % 3 == 0]
    result = jpnb.evaluate(train, test=test, models=model, textbook=textbook, analyzer=str.split)
    make = jpnb.Classifier.textbook if textbook else jpnb.Classifier
    table = make(model, analyzer=str.split).fit(train.text, train.label).predict_proba(test.text)
    truth, predicted, confidence = test.label, table.argmax(axis=1), table.max(axis=1)

    right, stated = calibration_curve(predicted == truth, confidence, n_bins=10, strategy="uniform")
    sizes = np.histogram(confidence, np.linspace(0, 1, 11))[0]
    assert dict(result.models.loc[model, ["accuracy", "macro_f1", "log_loss"]]) == pytest.approx(
        {
            "accuracy": metrics.accuracy_score(truth, predicted),
            "macro_f1": metrics.f1_score(truth, predicted, average="macro"),
            "log_loss": metrics.log_loss(truth, table),
        }
    )
    error = np.average(abs(right - stated), weights=sizes[sizes > 0])
    assert result.models.calibration_error[model] == pytest.approx(error)
    assert list(result.labels.recall) == list(metrics.recall_score(truth, predicted, average=None))
    assert (
        result.confusion_matrix().to_numpy() == metrics.confusion_matrix(truth, predicted)
    ).all()
    assert (result.baseline["label"], result.baseline["accuracy"]) == (0, (truth == 0).mean())
    assert result.learning_curve.accuracy.iloc[-1] == result.models.accuracy[model]
    assert list(result.learning_curve.documents) == sorted(result.learning_curve.documents)


def test_a_fold_is_tuned_and_trained_on_the_other_folds_alone(mail):
    answers = jpnb.evaluate(mail, models="multinomial", folds=3).predictions
    assert list(answers.id) == list(mail.index)
    for fold in (1, 2, 3):
        train, test = mail[answers.fold != fold], mail[answers.fold == fold]
        table = jpnb.Classifier().fit(train.text, train.label).predict_proba(test.text)
        assert list(answers.probability[test.index]) == pytest.approx(table.max(axis=1))


def test_workers_change_nothing(mail, monkeypatch):
    alone = jpnb.evaluate(mail, models="bernoulli", folds=2).predictions
    monkeypatch.setattr(cross_validation, "ENTRIES_FOR_WORKERS", 0)
    assert jpnb.evaluate(mail, models="bernoulli", folds=2, workers=2).predictions.equals(alone)


@pytest.mark.parametrize(
    "variant",
    [
        lambda text, _: text,
        lambda text, n: f"{'至急。' * n}{text[: len(text) - 4 * n]}（{'甲乙丙'[n]}）",
    ],
    ids=["exactly", "nearly"],
)
def test_no_model_beats_chance_on_tripled_random_labels(mail, variant):
    labels = np.random.default_rng(1).permutation(len(mail)) % 2
    tripled = frame([variant(text, n) for n in range(3) for text in mail.text], np.tile(labels, 3))
    result = jpnb.evaluate(tripled, models=MODEL_NAMES, folds=3)
    assert result.models.accuracy_low.max() < 0.5
    assert not result.beats_baseline
    assert result.giveaways.empty

    # The same copies do fool a split that ignores them, and the report says so.
    fooled = jpnb.evaluate(tripled[:-100], test=tripled[-100:], models="multinomial", textbook=True)
    assert fooled.models.accuracy.iloc[0] > 0.9
    assert fooled.health["test_copies"] > 95


def test_groups_stay_whole_and_widen_the_interval(words):
    words["shop"] = [f"Shop {n % 6}" if n % 4 else f"ｓｈｏｐ{n % 6}" for n in words.index]
    result = jpnb.evaluate(words, group_column="shop", **SPLIT)
    assert (result.predictions.groupby(words.index % 6).fold.nunique() == 1).all()
    assert result.design["held_out_groups"] <= 6


def test_a_copy_in_every_group_leaves_the_groups_apart_and_never_trains():
    documents = [Document(row, "a", row % 2, {"g": str(row // 4)}) for row in range(20)]
    data = Dataset.of(documents, []).grouped_by("g")
    copies = np.where(np.arange(20) % 4, np.arange(20), 0)
    splits = make_splits(data, independent_groups(data, copies, 5), copies, 5)
    assert [(len(train), len(test)) for train, test in splits] == [(12, 4)] * 5


def test_a_split_column_is_a_test_set(words):
    words["Split"] = np.resize(["Train", "学習", " TEST", "dev", "テスト"], len(words))
    train, test = words[words.index % 5 < 2], words[(words.index % 5).isin([2, 4])]
    result = jpnb.evaluate(words, split_column="split", **SPLIT)
    assert result.predictions.equals(jpnb.evaluate(train, test=test, **SPLIT).predictions)
    assert result.design["skipped"] == {"rows marked for validation": 54}


def test_a_real_lead_is_told_from_noise(words):
    def model(**settings):
        return jpnb.Classifier.textbook(analyzer=str.split, **settings)

    models = {"tiny": model(max_terms=1), "full": model(), "again": model()}
    result = jpnb.evaluate(words, models=models)
    assert (result.best, result.tied, result.beats_baseline) == ("full", ["again"], True)


def test_default_models(mail, words):
    counts_based = {"multinomial", "bernoulli"}
    assert set(jpnb.evaluate(mail, tune=False).models.index) == counts_based | {"robinson"}
    assert set(
        jpnb.evaluate(words, tune=False, analyzer=str.split).models.index
    ) == counts_based | {"complement"}
    assert "robinson" not in jpnb.evaluate(mail, weighting=1, tune=False).models.index


def test_auto_and_models_with_other_terms_share_the_folds(mail):
    result = jpnb.evaluate(mail, models=["auto", "multinomial"], folds=2)
    alone = jpnb.evaluate(mail, models="multinomial", folds=2, textbook=True)
    assert result.predictions.fold.equals(alone.predictions.fold)
    assert result.models.accuracy.min() > 0.8


@pytest.mark.parametrize(
    ("names", "options", "positive"),
    [
        ({"spam": "a", "ham": "b"}, {}, "a"),
        ({"spam": "ok", "ham": "Spam"}, {}, "Spam"),
        ({"spam": 1, "ham": 0}, {"positive_label": "0"}, 0),
    ],
)
def test_the_label_that_raises_an_alarm(mail, names, options, positive):
    mail["label"] = mail.label.map(names)
    result = jpnb.evaluate(mail, models="bernoulli", tune=False, false_alarm_rate=0.05, **options)
    assert result.design["positive_label"] == positive
    assert result.thresholds.false_alarm_rate.iloc[0] <= 0.05
    assert list(result.recommended.thresholds) == [positive]


def test_a_test_label_that_training_lacks_counts_as_an_error(words):
    result = jpnb.evaluate(words[words.label < 2], test=words[words.label == 2], **SPLIT)
    assert result.models.accuracy.iloc[0] == 0
    assert np.isfinite(result.models.log_loss.iloc[0])
    assert result.design["untrained_labels"] == [2]
    assert "test" not in set(result.suspects.part)
    assert "Every test document is “2”" in result.advice()[1].text


def test_a_files_labels_match_a_dataframes_numbers(words, tmp_path):
    words.to_csv(tmp_path / "test.csv")
    assert jpnb.evaluate(words, test=tmp_path / "test.csv", **SPLIT).design["labels"] == [0, 1, 2]


@pytest.mark.parametrize(
    "labels",
    [
        "ababababab",
        "aaaaaaaaab",
        "aaaabbbccd",
        "abcdefghij",
        "ab",
        [True, False] * 5,
        [0.5, 2.0] * 5,
    ],
    ids=str,
)
def test_a_handful_of_documents_gives_a_whole_report(mail, labels):
    result = jpnb.evaluate(frame(mail.text[: len(labels)], list(labels)))
    assert len(result.predictions) == len(labels)
    assert not result.beats_baseline
    json.dumps(result.to_dict(), allow_nan=False)
    assert "nan%" not in result.to_html()


def test_500_labels(random_corpus):
    corpus = frame(*random_corpus(0, sizes=[3] * 500, words=2000, length=10, contrast=4))
    result = jpnb.evaluate(corpus, folds=3, **SPLIT)
    assert result.beats_baseline
    assert result.confusion_matrix().shape == (500, 500)
    assert len(result.to_html()) < 1_000_000


@pytest.mark.parametrize("wrap", [lambda c: {"mine": c}, lambda c: [c], lambda c: c])
def test_a_trained_model_is_never_trained_again(words, wrap):
    trained = jpnb.Classifier.textbook(analyzer=str.split).fit(words.text, words.label)
    with pytest.raises(jpnb.JpnbError, match="evaluate_saved"):
        jpnb.evaluate(words, models=wrap(trained))


def test_sure_answers_are_the_trained_models_verdicts(words):
    train, test = words[words.index % 3 > 0], words[words.index % 3 == 0]
    settings = {"analyzer": str.split, "thresholds": {0: 0.9, 2: 0.7}}
    result = jpnb.evaluate(train, test=test, models="multinomial", **settings)
    model = result.recommended.fit(train.text, train.label)
    answers = list(model.classify_all(test.text))
    assert list(result.predictions.unsure) == [each.unsure for each in answers]
    right = [a.label == label for a, label in zip(answers, test.label, strict=True) if not a.unsure]
    assert 0 < len(right) < len(test)
    scores = result.models.iloc[0]
    assert (scores.sure_share, scores.sure_accuracy) == (len(right) / len(test), np.mean(right))


def test_keywords_and_unlabelled_text_train_every_fold(mail):
    train, test, others = mail[::8], mail[1::4], mail.text[2::4]
    keywords = {"spam": ["当選", "無料"], "ham": ["会議"]}
    options = {
        "models": "multinomial",
        "keywords": keywords,
        "unlabelled": iter(others),
        "folds": 2,
    }
    result = jpnb.evaluate(train, test=test, **options)
    model = result.recommended.fit(train.text, train.label, unlabelled=others)
    expected = model.predict_proba(test.text).max(axis=1)
    assert list(result.predictions.probability) == pytest.approx(expected)


def test_models_that_share_counts_answer_as_they_do_alone(words):
    together = jpnb.evaluate(words, analyzer=str.split, folds=2).models.log_loss
    for name in ("bernoulli", "complement"):
        alone = jpnb.evaluate(words, analyzer=str.split, folds=2, models=name).models.log_loss
        assert alone[name] == together[name]


def test_ordered_labels(random_corpus):
    texts, codes = random_corpus(3, sizes=[40] * 4, words=300, length=30, contrast=2)
    scale = ["low", "mid", "high", "top"]
    corpus = frame(texts, [scale[code] for code in codes])
    near, far = corpus[corpus.label == "low"].text.str.len().nlargest(2).index
    corpus.loc[[near, far], "label"] = ["mid", "top"]
    result = jpnb.evaluate(corpus, order=scale, **SPLIT)
    assert list(result.confusion_matrix().index) == list(result.confusion_matrix().columns) == scale
    truth, predicted = (result.predictions[c].map(scale.index) for c in ("label", "predicted"))
    scores = result.models.iloc[0]
    kappa = metrics.cohen_kappa_score(truth, predicted, weights="quadratic")
    assert scores.weighted_kappa == pytest.approx(kappa)
    assert scores.within_one_step == ((truth - predicted).abs() <= 1).mean()
    assert {near, far} & set(result.suspects.id) == {far}
    assert {near, far} <= set(jpnb.evaluate(corpus, **SPLIT).suspects.id)


def test_feature_columns_are_evidence(words):
    rng = np.random.default_rng(0)
    noise = words.assign(text=rng.permutation(words.text))
    noise["業種"] = [
        f"業{label if rng.random() < 0.7 else rng.integers(3)}" for label in words.label
    ]
    result = jpnb.evaluate(
        noise, models="multinomial", analyzer=str.split, feature_columns=["業種"]
    )
    assert result.models.accuracy.iloc[0] > 0.7
    assert result.giveaway_columns.empty
    assert ["業種=業0"] in [each[:1] for each in result.documents(0, 0).for_predicted]


@pytest.mark.parametrize(
    ("change", "options", "message"),
    [
        ({}, {"folds": 1}, "folds cannot be 1"),
        ({}, {"folds": 21}, "up to 20"),
        ({}, {"false_alarm_rate": 1}, "false_alarm_rate cannot be 1"),
        ({}, {"models": ["svm"]}, "model cannot be 'svm'"),
        ({}, {"models": []}, "no model"),
        ({}, {"model": "fisher"}, r"models=\["),
        ({}, {"alfa": 1}, "alfa is not a setting"),
        ({}, {"models": "robinson"}, "exactly two labels"),
        ({}, {"models": {"a": jpnb.Classifier()}, "alpha": 1}, "all its settings"),
        ({}, {"positive_label": 1}, "exactly two labels"),
        ({}, {"spam_label": "spma"}, "not a label"),
        ({}, {"min_df": 10_000}, "vocabulary is empty"),
        ({}, {"group_column": "shop"}, "shop"),
        ({}, {"split_column": "s", "test": "a.csv"}, "not both"),
        ({"s": "fold 1"}, {"split_column": "s"}, "its s is 'fold 1'"),
        ({"s": "train"}, {"split_column": "s"}, "No row's s is test"),
        ({}, {"split_column": "s", "time_column": "s"}, "not both"),
        ({"t": "3/4/2025"}, {"time_column": "t"}, "its t is '3/4/2025'"),
        ({"t": ""}, {"time_column": "t"}, "No document has a t"),
        ({"t": "2025-01"}, {"time_column": "t"}, "the same time"),
        ({"b": ""}, {"by": "b"}, "No document has a value"),
        ({}, {"order": [0, 1]}, "order lacks 2"),
        ({}, {"order": [0, 1, "1.0", 2]}, "has 1 twice"),
        ({}, {"order": "0,1,2"}, "as a list"),
        ({}, {"models": "old.jpnb"}, "evaluate_saved"),
        ({}, {"models": [jpnb.Classifier()]}, "Give each classifier a name"),
        ({"label": "a"}, {}, "second label"),
        ({"text": "同じ文です"}, {}, "Nothing can be held out"),
        ({"g": "one"}, {"group_column": "g"}, "Nothing can be held out"),
    ],
)
def test_refusals(words, change, options, message):
    with pytest.raises(jpnb.JpnbError, match=message):
        jpnb.evaluate(words.assign(**change), **options)


def test_the_models_own_text_columns_are_read(sample):
    table = pd.DataFrame({"text": "同じ文", "声": sample[0], "label": sample[1]})
    own = jpnb.Classifier(text_columns=["声"])
    assert jpnb.evaluate(table, models={"own": own}, folds=2).models.accuracy["own"] > 0.8
    with pytest.raises(jpnb.JpnbError, match="different text_columns"):
        jpnb.evaluate(table, models={"own": own, "usual": jpnb.Classifier()})


def test_a_threshold_that_catches_nothing_is_not_recommended(sample):
    train = pd.DataFrame({"text": sample[0], "label": sample[1]})
    test = train.assign(label=train.label.map({"spam": "ham", "ham": "spam"}))
    result = jpnb.evaluate(train, test=test, models="multinomial", false_alarm_rate=0)
    assert result.thresholds.miss_rate.iloc[0] == 1
    assert result.recommended.thresholds is None
