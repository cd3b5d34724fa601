import numpy as np
import pytest

import jpnb
from jpnb.training import model_choice


@pytest.fixture
def small_part(monkeypatch):
    monkeypatch.setattr(model_choice, "PART_ENTRIES", 100)
    monkeypatch.setattr(model_choice, "PART_DOCUMENTS", 150)
    monkeypatch.setattr(model_choice, "NBSVM_TERMS", 30)


def drowned_signal(count):
    """One word tells the label. Ten others, which always come together, mostly agree with it."""
    chance = np.random.default_rng(0)
    labels = chance.integers(2, size=count)
    crowds = np.where(chance.random(count) < 0.8, labels, 1 - labels)
    noise = chance.zipf(1.2, (count, 25))
    texts = [
        " ".join([f"s{label}", *(f"c{crowd}{n}" for n in range(10)), *(f"w{n}" for n in words)])
        for label, crowd, words in zip(labels, crowds, noise, strict=True)
    ]
    return texts, labels


@pytest.mark.usefixtures("small_part")
def test_a_large_corpus_is_searched_in_part_and_fitted_whole():
    texts, labels = drowned_signal(1000)
    classifier = jpnb.Classifier("auto", analyzer=str.split).fit(texts[:800], labels[:800])
    state = classifier.state_
    assert (state.settings.model, state.settings.min_df) == ("nbsvm", 5)
    assert state.counts.total_df.min() == 5
    assert state.counts.documents.sum() == 800
    assert classifier.score(texts[800:], labels[800:]) > 0.99


@pytest.mark.usefixtures("small_part")
def test_settings_that_were_given_stand():
    given = {"alpha": 0.3, "cost": 2.0, "min_df": 1}
    state = jpnb.Classifier("auto", analyzer=str.split, **given).fit(*drowned_signal(800)).state_
    assert {name: getattr(state.settings, name) for name in given} == given
    assert state.counts.total_df.min() == 1


@pytest.mark.parametrize(("most", "expected"), [(5, 1), (4, 2), (3, 2), (2, 4), (1, 4)])
def test_min_df_for(most, expected):
    assert model_choice.min_df_for(most, np.array([1, 3, 9, 1, 3])) == expected
