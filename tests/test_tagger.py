import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import f1_score
from sklearn.model_selection import cross_val_score
from sklearn.preprocessing import MultiLabelBinarizer

import jpnb
from jpnb.persistence import container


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


@pytest.mark.parametrize("model", ["auto", "multinomial"])
def test_the_file_does_not_grow_with_the_number_of_tags(model, tmp_path):
    for tags in (4, 200):
        new(model).fit(*tagged(600, tags)).save(tmp_path / str(tags))
    assert (tmp_path / "200").stat().st_size < 3 * (tmp_path / "4").stat().st_size


def test_it_works_in_cross_validation():
    assert cross_val_score(new("multinomial"), *tagged(200), cv=2).min() > 0.8


@pytest.mark.parametrize(
    "settings",
    [{"model": "fisher"}, {"prior": "uniform"}, {"keywords": {"a": ["b"]}}, {"calibrate": False}],
)
def test_what_cannot_apply_is_refused(settings):
    with pytest.raises(jpnb.JpnbError, match="Leave"):
        new(**settings).fit(*tagged(30))


def test_a_tag_may_need_one_of_two_words_but_not_both():
    """No sum of weights can say that, so it is the network's work."""
    texts = [" ".join(text.split()[-2:]) for text in tagged(1600)[0]]
    pairs = np.random.default_rng(0).integers(2, size=(1600, 2))
    texts = [text + " a" * a + " b" * b for text, (a, b) in zip(texts, pairs, strict=True)]
    tags = [["one"] * int(a != b) for a, b in pairs]
    scores = {
        model: new(model).fit(texts[:1400], tags[:1400]).score(texts[1400:], tags[1400:])
        for model in ("auto", "multinomial")
    }
    assert scores["auto"] > 0.95 and scores["multinomial"] < 0.8


def test_forgetting_equals_never_having_learned(tagger):
    texts, tags = tagged(300)
    more, more_tags = tagged(60, seed=4)
    shrunk = new(tagger.model).fit(more + texts, more_tags + tags)
    shrunk.forget(more)
    assert shrunk.predict_proba(texts) == pytest.approx(tagger.predict_proba(texts))


@pytest.mark.parametrize(
    ("documents", "settings"), [(15, {}), (40, {}), (40, {"tune": False}), (400, {"tune": False})]
)
def test_a_small_or_untuned_tagger_still_gives_tags(documents, settings):
    tagger = new(**settings).fit(*tagged(documents, tags=4))
    assert tagger.score(*tagged(200, tags=4, seed=1)) > (0.65 if documents < 20 else 0.85)


def test_a_rare_tag_is_found_by_its_word():
    texts, tags = tagged(200)
    for row in range(6):
        texts[row], tags[row] = texts[row] + " flood water", [*tags[row], "rare"]
    tagger, others = new().fit(texts, tags), tagged(50, seed=1)[0]
    assert not any("rare" in each for each in tagger.predict(others))
    assert all("rare" in each for each in tagger.predict([t + " flood water" for t in others]))


@pytest.mark.parametrize("model", ["auto", "nbsvm"])
def test_it_grows_from_nothing_and_back(model, tmp_path):
    tagger, (texts, tags) = new(model), tagged(4)
    for text, own in zip(texts, [[], ["a"], *tags[2:]], strict=True):
        tagger.learn(text, own)
        tagger.save(tmp_path / "model")
        assert jpnb.load(tmp_path / "model").predict(texts) == tagger.predict(texts)
    tagger.forget(texts[1:])
    assert tagger.predict(texts) == [[]] * 4
    assert tagger.forget(texts[0]) == (1, 0)


def test_copies_of_one_template_are_learned():
    template = " ".join(f"w{word}" for word in range(60))
    tags = ["a", "b"] * 200
    texts = [f"{template} {tag} n{row}" for row, tag in enumerate(tags)]
    assert new().fit(texts, tags).predict([f"{template} a", f"{template} b"]) == [["a"], ["b"]]


def noisy(count, seed):
    """A third of the texts say "perhaps", and seven in ten of those get a tag for it."""
    texts, tags = tagged(count, seed=seed)
    for row in range(0, count, 3):
        texts[row] += " perhaps"
        tags[row] += ["vague"] * (row % 10 < 7)
    return texts, tags


def test_precision_is_that_of_the_tags_given_and_withheld_ones_are_unsure():
    tagger, (texts, tags) = new("multinomial", precision=0.99).fit(*noisy(900, 0)), noisy(900, 1)
    answers = list(tagger.classify_all(texts))
    right = [tag in own for each, own in zip(answers, tags, strict=True) for tag in each.tags]
    assert np.mean(right) > 0.97
    withheld = [a for a in answers if any(p > 0.5 and t not in a.tags for t, p in a.top(7))]
    assert withheld and all(each.unsure for each in withheld)
    automatic = np.mean([not each.unsure for each in answers])
    assert tagger.info()["coverage"]["automatic"] == pytest.approx(automatic, abs=0.08)


@pytest.mark.parametrize("settings", [{"precision": 0.9999}, {"precision": 0.9, "tune": False}])
def test_a_precision_that_cannot_be_shown_leaves_every_answer_unsure(settings):
    texts, tags = tagged(60)
    tagger = new(**settings).fit(texts, tags)
    assert all(each.unsure for each in tagger.classify_all(texts))
    assert tagger.score(texts, tags) > 0.9


def set_item(table, key, value):
    table[key] = value(table[key])


WRONG_ARRAYS = {
    "slopes": [lambda a: -a, lambda a: a[:1], lambda a: a[:, :3]],
    "biases": [lambda a: a[:1], lambda a: a + 1],
    "shares": [lambda a: a + 1, lambda a: a[:1]],
    "term_ids": [lambda a: a[::-1], lambda a: a[1:], lambda a: a.astype(np.int64)],
    "term_weights": [lambda a: a[1:], lambda a: a[:, :1]],
    "unit_biases": [lambda a: a[:1]],
    "unit_weights": [lambda a: a[:1], lambda a: a * np.nan],
}
WRONG_HEADERS = [
    lambda h: set_item(h, "labels", lambda labels: [*labels[:-1], "[1]"]),
    lambda h: set_item(h, "labels", lambda labels: [*labels[:-1], "tag"]),
    lambda h: set_item(h["chosen"], "model", lambda _: "fisher"),
    lambda h: set_item(h["chosen"], "alpha", lambda _: 0),
    lambda h: set_item(h["requested"], "tags", lambda _: False),
    lambda h: set_item(h["tuning"]["weights"], "slopes", lambda slopes: slopes[1:]),
    lambda h: set_item(h["tuning"]["weights"], "biases", lambda _: "x"),
    lambda h: set_item(h["tuning"]["weights"], "f1", lambda _: {}),
    lambda h: set_item(h["tuning"]["weights"]["thresholds"], "tag0", lambda _: 2),
]


def test_a_file_with_a_valid_checksum_but_wrong_contents_is_refused(tmp_path):
    path = tmp_path / "model"
    new().fit(*tagged(300)).save(path)
    sound = path.read_bytes()
    changes = [
        lambda _, arrays, name=name, wrong=wrong: set_item(arrays, f"model.{name}", wrong)
        for name, ways in WRONG_ARRAYS.items()
        for wrong in ways
    ]
    changes += [lambda header, _, wrong=wrong: wrong(header) for wrong in WRONG_HEADERS]
    for change in changes:
        path.write_bytes(sound)
        _, parts = container.read(path)
        change(*parts[0])
        with path.open("wb") as file:
            container.write(file, parts)
        with pytest.raises(jpnb.JpnbError, match="damaged"):
            jpnb.load(path)


def test_a_cap_on_terms_keeps_the_words_of_tags_and_not_those_of_rare_sets():
    tagger = new("multinomial", max_terms=80).fit(*tagged(600, tags=12))
    assert tagger.score(*tagged(200, tags=12, seed=1)) > 0.97
