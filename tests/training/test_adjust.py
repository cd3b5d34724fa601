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
