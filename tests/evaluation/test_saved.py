import numpy as np
import pandas as pd
import pytest
from sklearn import metrics

import jpnb


@pytest.fixture(scope="module")
def parts(sample):
    corpus = pd.DataFrame({"text": sample[0], "label": sample[1]})
    return corpus[corpus.index % 2 == 0], corpus[corpus.index % 2 == 1]


@pytest.fixture(scope="module")
def files(parts, tmp_path_factory):
    """A good model, and one of the same name that learned every label the wrong way round."""
    train, folder = parts[0], tmp_path_factory.mktemp("models")
    for name, labels in (("good", {}), ("bad", {"spam": "ham", "ham": "spam"})):
        (folder / name).mkdir()
        model = jpnb.Classifier().fit(train.text, train.label.replace(labels))
        model.save(folder / name / "m.jpnb")
    return folder / "good/m.jpnb", folder / "bad/m.jpnb"


def test_models_are_scored_as_they_are(parts, files):
    test, (good, bad) = parts[1], files
    result = jpnb.evaluate_saved(bad, test, against=good)
    assert (result.best, result.tied) == ("good/m.jpnb", [])
    assert result.advice()[0].text.startswith("Keep good/m.jpnb: bad/m.jpnb is clearly worse.")
    for name, path in zip(result.models.index, files, strict=True):
        model = jpnb.load(path)
        assert result.models.accuracy[name] == model.score(test.text, test.label)
        loss = metrics.log_loss(test.label, model.predict_proba(test.text))
        assert result.models.log_loss[name] == pytest.approx(loss)
        alarms = np.array([each.verdict == "spam" for each in model.classify_all(test.text)])
        assert result.thresholds.own_miss_rate[name] == (~alarms[test.label == "spam"]).mean()
    assert result.models.accuracy.iloc[1] < 0.3
    assert "clearly beats" in jpnb.evaluate_saved(good, test, against=bad).advice()[0].text
    assert "could be chance" in jpnb.evaluate_saved(good, test, against=good).advice()[0].text


def test_its_json_has_the_shape_of_evaluates(parts, files):
    saved = jpnb.evaluate_saved({"m": files[0]}, parts[1]).to_dict()
    fresh = jpnb.evaluate(parts[0], test=parts[1], models={"m": jpnb.Classifier()}).to_dict()
    assert saved.keys() - fresh.keys() == {"tested"}
    assert fresh.keys() <= saved.keys()
    assert saved["health"].keys() == fresh["health"].keys()
    assert saved["models"]["m"].keys() == fresh["models"]["m"].keys()
    for name in ("accuracy", "confusions", "labels"):
        assert saved["models"]["m"][name] == fresh["models"]["m"][name]


def test_documents_that_the_model_learned_are_counted(parts, files):
    train, test = parts
    result = jpnb.evaluate_saved(files[0], pd.concat([train[:30], test]))
    assert result.health["test_copies"] == 30
    unseen = jpnb.load(files[0]).score(test.text, test.label)
    assert result.health["without_test_copies"]["accuracy"] == unseen
    assert "30 of the 130 test documents" in result.advice()[1].text


@pytest.mark.parametrize("trained_as", [int, float, str])
@pytest.mark.parametrize("given_as", [int, float, str, lambda number: f"{number}.0"])
def test_a_label_is_the_same_in_any_spelling(parts, trained_as, given_as):
    train, test = (each.assign(label=(each.label == "spam").astype(int)) for each in parts)
    model = jpnb.Classifier.textbook().fit(train.text, list(map(trained_as, train.label)))
    result = jpnb.evaluate_saved(model, test.assign(label=list(map(given_as, test.label))))
    assert result.design["labels"] == [trained_as(0), trained_as(1)]
    assert result.models.accuracy["model"] > 0.8


def test_a_label_that_the_model_lacks_is_an_error_and_is_named(parts, files):
    test, notes = parts[1].assign(label=parts[1].label.replace({"ham": "HAM"})), []
    result = jpnb.evaluate_saved(files[0], test, notify=notes.append)
    assert result.design["untrained_labels"] == ["HAM"]
    assert result.models.accuracy.iloc[0] <= (test.label == "spam").mean()
    assert any("differ only in width, case or spacing" in note for note in notes)


def test_each_model_reads_the_columns_that_it_remembers(parts):
    train, test = (each.assign(件名="同じ", 本文=each.text).drop(columns="text") for each in parts)
    models = {
        name: jpnb.Classifier.textbook(text_columns=[name]).fit(train[name], train.label)
        for name in ("件名", "本文")
    }
    scores = jpnb.evaluate_saved(models, test).models.accuracy
    assert dict(scores) == {name: m.score(test[name], test.label) for name, m in models.items()}


def test_a_report_is_as_private_as_the_model(parts, files, tmp_path):
    jpnb.evaluate_saved(files[0], parts[1]).save(tmp_path / "a.html")
    assert (tmp_path / "a.html").stat().st_mode & 0o077 == 0


def test_refusals(parts, files):
    with pytest.raises(jpnb.JpnbError, match="not a trained model"):
        jpnb.evaluate_saved(jpnb.Classifier(), parts[1])
    with pytest.raises(jpnb.JpnbError, match="knows none of the documents' labels"):
        jpnb.evaluate_saved(files[0], parts[1].assign(label="other"))
