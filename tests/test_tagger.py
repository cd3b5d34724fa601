import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import f1_score
from sklearn.model_selection import cross_val_score
from sklearn.preprocessing import MultiLabelBinarizer

import jpnb


def tagged(count, tags=6, seed=0):
    """Each tag brings a few of its own words into a text of common ones."""
    chance = np.random.default_rng(seed)
    sets = [np.flatnonzero(chance.random(tags) < 1.5 / tags).tolist() for _ in range(count)]
    texts = [
        " ".join(
            [f"t{tag}w{word}" for tag in each for word in chance.integers(6, size=2)]
            + [f"w{word}" for word in chance.integers(300, size=15)]
        )
        for each in sets
    ]
    return texts, [[f"tag{tag}" for tag in each] for each in sets]


def new(*model, **settings):
    return jpnb.Tagger(*model, analyzer=str.split, **settings)


@pytest.fixture(scope="module", params=["auto", "multinomial", "nbsvm"])
def tagger(request):
    return new(request.param).fit(*tagged(300))


def test_it_finds_the_tags_and_scores_as_scikit_learn_does(tagger):
    texts, tags = tagged(300, seed=1)
    table = MultiLabelBinarizer(classes=tagger.classes_).fit_transform
    expected = f1_score(table(tags), table(tagger.predict(texts)), average="micro")
    assert tagger.score(texts, tags) == pytest.approx(expected)
    assert expected > 0.95
    assert tagger.classify("w1 w2 w3").tags == []
    assert tagger.classify("").unsure


def test_a_tags_explanation_adds_up_to_its_log_odds(tagger):
    for text in tagged(5, seed=2)[0]:
        for tag, probability in tagger.classify(text).probabilities.items():
            explanation = tagger.explain(text, tag)
            assert explanation.label == tag
            assert 1 / (1 + np.exp(-explanation.score)) == pytest.approx(probability, abs=1e-6)
    assert tagger.explain("w1 t3w1 t3w2").terms[0].term.startswith("t3")


def test_it_is_saved_as_one_file(tagger, tmp_path):
    texts = tagged(20, seed=3)[0]
    for scoring_only in (False, True):
        tagger.save(tmp_path / "model", scoring_only=scoring_only)
        loaded = jpnb.load(tmp_path / "model")
        assert isinstance(loaded, jpnb.Tagger)
        assert loaded.predict(texts) == tagger.predict(texts)


def test_learning_and_merging_equal_one_training(tagger):
    texts, tags = tagged(300)
    grown = new(tagger.model).fit(texts[:100], tags[:100])
    assert grown.learn(texts[:200], tags[:200]) == (100, 0, 100)
    grown.merge(new().fit(texts[200:], tags[200:]))
    assert grown.predict_proba(texts) == pytest.approx(tagger.predict_proba(texts))
    assert grown.learn(texts[0], ["new", "tag1"]) == (0, 1, 0)
    assert grown.info()["labels"]["new"] == 1
    assert grown.forget(texts[0]) == (1, 0)
    assert "new" not in grown.classes_


def test_tags_come_in_any_usual_form():
    cells = ["a,b", "b、a", '["a", "b"]', {"a", "b"}, "a|b", "a\nb", None, "", "a"]
    tagger = new().fit([f"w{n}" for n in range(len(cells))], cells)
    assert tagger.info()["labels"] == {"a": 7, "b": 6}
    frame = pd.DataFrame({"text": ["x", "x", "y"], "label": ["a", "b", "a"]})
    assert new().fit(frame).info()["labels"] == {"a": 2, "b": 1}
    with pytest.raises(jpnb.JpnbError, match="Tagger"):
        jpnb.Classifier().fit(["x", "y"], [["a"], ["a", "b"]])


def test_thresholds_are_each_tags_own():
    tagger = new(thresholds={"tag0": 0.99}).fit(*tagged(60))
    thresholds = tagger.info()["thresholds"]
    assert thresholds["tag0"] == 0.99 and len(set(thresholds.values())) > 2
    with pytest.raises(jpnb.JpnbError, match="not a label"):
        tagger.set_params(thresholds={"tag": 0.5}).info()


def test_the_file_does_not_grow_with_the_number_of_tags(tmp_path):
    for tags in (4, 200):
        new("multinomial").fit(*tagged(600, tags)).save(tmp_path / str(tags))
    assert (tmp_path / "200").stat().st_size < 3 * (tmp_path / "4").stat().st_size


def test_it_works_in_cross_validation():
    assert cross_val_score(new("multinomial"), *tagged(200), cv=2).min() > 0.8


@pytest.mark.parametrize(
    "settings", [{"model": "fisher"}, {"prior": "uniform"}, {"keywords": {"a": ["b"]}}]
)
def test_what_cannot_apply_is_refused(settings):
    with pytest.raises(jpnb.JpnbError, match="Leave"):
        new(**settings).fit(*tagged(30))
