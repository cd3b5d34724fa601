import json

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics
from sklearn.preprocessing import MultiLabelBinarizer

import jpnb
from jpnb.cli import main

TAGS = ["UI/UX", "返品", "配送"]
SETTINGS = {"analyzer": str.split}


@pytest.fixture(scope="module")
def corpus():
    """Each tag brings a few words of its own, some of the time."""
    rng = np.random.default_rng(0)
    tags = [[tag for n, tag in enumerate(TAGS, 2) if rng.random() < 1 / n] for _ in range(240)]
    texts = [
        " ".join(
            [f"語{n}" for n in rng.integers(300, size=8)]
            + [f"印{TAGS.index(tag)}{rng.integers(4)}" for tag in own if rng.random() < 0.8]
        )
        for own in tags
    ]
    return pd.DataFrame({"text": texts, "tags": tags, "店": np.arange(240) % 2})


@pytest.fixture(scope="module")
def result(corpus):
    return jpnb.evaluate(corpus[:160], test=corpus[160:], tags=True, by="店", **SETTINGS)


def test_scores_equal_training_by_hand_and_scikit_learn(corpus, result):
    train, test, table = corpus[:160], corpus[160:], MultiLabelBinarizer(classes=TAGS).fit_transform
    for name, scores in result.models.iterrows():
        tagger = jpnb.Tagger(name, **SETTINGS).fit(train.text, train.tags)
        both = table(test.tags), table(tagger.predict(test.text))
        expected = {
            "micro_f1": metrics.f1_score(*both, average="micro"),
            "macro_f1": metrics.f1_score(*both, average="macro"),
            "precision": metrics.precision_score(*both, average="micro"),
            "recall": metrics.recall_score(*both, average="micro"),
            "accuracy": metrics.accuracy_score(*both),
        }
        assert dict(scores[list(expected)]) == pytest.approx(expected)
        each = result.labels[result.labels.model == name]
        assert list(each.label) == TAGS
        assert list(each.f1) == pytest.approx(list(metrics.f1_score(*both, average=None)))
        saved = jpnb.evaluate_saved(tagger, test).models.iloc[0]
        assert dict(saved[list(expected)]) == pytest.approx(expected)
    assert result.beats_baseline
    assert result.models.micro_f1_low.iloc[0] < result.models.micro_f1.iloc[0] < 1
    assert list(result.predictions.label) == list(test.tags)


def test_a_tag_that_the_model_lacks_is_missed_and_named(corpus):
    tagger = jpnb.Tagger("multinomial", **SETTINGS).fit(corpus.text, corpus.tags)
    result = jpnb.evaluate_saved(tagger, corpus[:9].assign(tags="配送、新規"))
    assert result.design["untrained_labels"] == ["新規"]
    assert result.labels.set_index("label").missed["新規"] == 9
    assert result.health["test_copies"] == 9


def test_the_workbook_holds_every_answer(result, tmp_path):
    result.save(tmp_path / "a.xlsx")
    sheet = pd.read_excel(tmp_path / "a.xlsx", "predictions", engine="openpyxl").fillna("")
    assert list(sheet.predicted) == [" / ".join(each) for each in result.predictions.predicted]


def test_what_does_not_apply_is_refused(corpus):
    with pytest.raises(jpnb.JpnbError, match=r"--order\) does not apply to tags"):
        jpnb.evaluate(corpus, tags=True, order=TAGS)
    tagger = jpnb.Tagger("multinomial", **SETTINGS).fit(corpus.text, corpus.tags)
    other = jpnb.Classifier.textbook(**SETTINGS).fit(corpus.text, corpus.店)
    with pytest.raises(jpnb.JpnbError, match="cannot be compared"):
        jpnb.evaluate_saved(tagger, corpus, against=other)


def test_the_commands(corpus, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    corpus.assign(tags=corpus.tags.map(json.dumps)).to_csv("a.csv", index=False)
    assert (
        main(
            ["evaluate", "a.csv", "--tags", "--model", "multinomial", "--folds", "2", "--by", "店"]
        )
        == 0
    )
    command = "jpnb train a.csv -o model.jpnb --model multinomial --tags"
    summary = capsys.readouterr().out
    assert command in summary
    assert "240 documents, 3 tags, 2 folds" in summary
    assert main(command.split()[1:]) == 0
    capsys.readouterr()
    assert main(["test", "model.jpnb", "a.csv", "--format", "json"]) == 0
    report = json.loads(capsys.readouterr().out, parse_constant=pytest.fail)
    assert report["models"]["model.jpnb"]["micro_f1"] == jpnb.load("model.jpnb").score(
        corpus.text, corpus.tags
    )
