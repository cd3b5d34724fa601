import pytest

import jpnb


@pytest.fixture
def corpus(random_corpus):
    return random_corpus(0, sizes=(80, 60), words=300)


def fit(corpus, *model, **settings):
    return jpnb.Classifier(*model, analyzer=str.split, **settings).fit(*corpus)


@pytest.mark.parametrize(
    "change",
    [
        {"alpha": 2.0},
        {"model": "bernoulli"},
        {"max_terms": 2},
        {"prior": "uniform"},
        {"precision": 0.9},
    ],
)
def test_an_adjusted_model_equals_one_trained_that_way(change, corpus):
    adjusted, fresh = fit(corpus).set_params(**change), fit(corpus, **change)
    assert adjusted.info() == fresh.info()
    assert (adjusted.predict_proba(corpus[0]) == fresh.predict_proba(corpus[0])).all()


def test_the_value_in_force_changes_nothing(corpus):
    classifier = fit(corpus)
    before, answers = classifier.info(), classifier.predict_proba(corpus[0])
    classifier.alpha = before["settings"]["alpha"]
    assert classifier.info()["held_out"] == before["held_out"]
    assert (classifier.predict_proba(corpus[0]) == answers).all()


def test_auto_stays_the_kind_of_model_that_it_chose(request, monkeypatch):
    corpus = jpnb.read_corpus(request.config.rootpath / "corpora" / "sample-inquiries.csv")
    classifier = jpnb.Classifier("nbsvm").fit(corpus).set_params(model="auto")
    info = classifier.set_params(alpha=2.0).info()
    assert (info["model"], info["settings"]["alpha"], info["tuned"]) == ("nbsvm", 2.0, True)
    monkeypatch.setattr("jpnb.training.fit.MOST_ENTRIES_TO_REFIT", 10)
    with pytest.raises(jpnb.JpnbError, match="Train it again"):
        jpnb.Classifier("nbsvm").fit(corpus).set_params(alpha=2.0).info()


def test_figures_are_of_the_model_as_it_is_or_are_not_shown(corpus):
    classifier = fit(corpus)
    classifier.learn("w1 w2 w3", 0)
    assert classifier.info()["held_out"] is None
    assert classifier.set_params(tune=True).info()["held_out"]["documents"] == 141


def test_a_model_that_was_not_tuned_can_be(corpus):
    assert fit(corpus, tune=False).set_params(tune=True).info() == fit(corpus).info()


def test_turning_tuning_off_keeps_the_tuned_values(corpus, random_corpus):
    classifier = fit(corpus).set_params(tune=False)
    before = classifier.info()["settings"]
    classifier.learn(*random_corpus(1, sizes=(200, 10), words=300))
    assert classifier.info()["settings"] == before


def test_a_list_that_is_extended_in_place_takes_effect(corpus, tmp_path):
    fit(corpus, stopwords=["w1"]).save(tmp_path / "model")
    expected = fit(corpus, stopwords=["w1", "w2"]).info()
    for classifier in (
        fit(corpus, stopwords=["w1"]),
        jpnb.load(tmp_path / "model", analyzer=str.split),
    ):
        classifier.stopwords += ["w2"]
        assert classifier.info() == expected


def test_a_dict_that_is_changed_in_place_takes_effect(corpus):
    classifier = fit(corpus).set_params(prior={0: 1, 1: 1})
    classifier.info()
    classifier.prior |= {1: 9}
    assert classifier.info() == fit(corpus, prior={0: 1, 1: 9}).info()


def test_a_threshold_outlasts_its_label(corpus):
    classifier = fit(corpus)
    classifier.learn("w1 w2 w3", 7)
    classifier.set_params(thresholds={7: 0.9}).forget("w1 w2 w3")
    assert classifier.set_params(thresholds={7: 0.9, 0: 0.8}).info()["thresholds"] == {
        0: 0.8,
        1: 0.6,
    }
    classifier.learn("w1 w2 w3", 7)
    assert classifier.info()["thresholds"][7] == 0.9
    with pytest.raises(jpnb.JpnbError, match="8 is not a label"):
        classifier.set_params(thresholds={7: 0.9, 8: 0.8}).info()


@pytest.mark.parametrize("scoring_only", [False, True])
@pytest.mark.parametrize("first", [{}, {"spam_label": 1, "prior": "uniform"}])
def test_a_model_too_small_to_tune_stays_safe_under_a_new_prior_or_spam_label(
    first, scoring_only, random_corpus, tmp_path
):
    corpus, last = random_corpus(0, sizes=(8, 400)), {"spam_label": 1, "prior": "learned"}
    fit(corpus, **first).save(tmp_path / "model", scoring_only=scoring_only)
    adjusted = jpnb.load(tmp_path / "model", analyzer=str.split).set_params(**last)
    assert adjusted.info()["thresholds"] == fit(corpus, **last).info()["thresholds"]
    assert adjusted.info()["thresholds"][1] > 0.998


def test_a_precision_is_not_promised_on_the_strength_of_another(corpus):
    classifier = fit(corpus, precision=0.7).set_params(tune=False)
    assert classifier.info()["thresholds"][0] < 1
    with pytest.warns(jpnb.JpnbWarning, match="tuning is off"):
        assert classifier.set_params(precision=0.999).info()["thresholds"] == {0: 1, 1: 1}


def test_a_model_that_cannot_be_tuned_says_why(random_corpus):
    with pytest.warns(jpnb.JpnbWarning, match="two labels with 15"):
        fit(random_corpus(0, sizes=(8, 40))).set_params(tune=True).info()


def test_a_setting_that_is_back_at_its_default_is_not_adjusted(corpus):
    classifier = fit(corpus).set_params(alpha=2.0, min_df=3)
    assert classifier.state_.history.adjusted == ("alpha", "min_df")
    assert classifier.set_params(alpha=None).state_.history.adjusted == ("min_df",)


def test_no_sample_proves_a_precision_of_one(corpus):
    assert all(each.unsure for each in fit(corpus, precision=1).classify_all(corpus[0]))


def test_a_label_that_had_only_keywords_goes_with_them(corpus, tmp_path):
    classifier = fit(corpus, keywords={0: ["w1"], 7: ["w2"]})
    assert classifier.set_params(keywords={8: ["w3"]}).classes_.tolist() == [0, 1, 8]
    assert fit(corpus).merge(classifier).classes_.tolist() == [0, 1]
    classifier.set_params(keywords=None).save(tmp_path / "model")
    assert jpnb.load(tmp_path / "model").info()["labels"] == {0: 80, 1: 60}
    alone = jpnb.Classifier(analyzer=str.split, keywords={0: ["w1"], 1: ["w2"]})
    with pytest.raises(jpnb.JpnbError, match="fewer than two labels"):
        alone.fit(unlabelled=corpus[0]).set_params(keywords={0: ["w1"]}).info()
