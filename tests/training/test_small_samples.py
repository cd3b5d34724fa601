"""A model whose sample is only a part of its documents."""

import pytest

import jpnb
from jpnb.counting import pipeline, reservoir


def new(**parameters):
    return jpnb.Classifier(analyzer=str.split, **parameters)


@pytest.fixture
def corpus(random_corpus):
    return random_corpus(0, sizes=(400, 400), words=2000, length=20)


def flooded(corpus, serial=""):
    """A small corpus, and a flood whose fingerprint is too high for any part sample."""
    texts, labels = corpus[0][360:440], corpus[1][360:440]
    fingerprints = new().encode(texts).fingerprints
    text = max(
        (text for text in texts[40:] if len(text) > 100),
        key=lambda text: fingerprints[texts.index(text)],
    )
    flood = [text + serial.format(number) for number in range(100)]
    return texts + flood, labels + [1] * 100, flood


@pytest.mark.parametrize("serial", ["", " no{}"])
@pytest.mark.parametrize("route", ["learn", "merge"])
def test_a_flood_stays_aside_as_the_corpus_outgrows_the_sample(
    route, serial, corpus, table_of, monkeypatch
):
    monkeypatch.setattr(reservoir, "MOST_ENTRIES", 8000)
    texts, labels, flood = flooded(corpus, serial)
    classifier, more = new().fit(texts, labels), (corpus[0][:360], corpus[1][:360])
    assert classifier.info()["copies_set_aside"] > 90
    classifier.learn(*more) if route == "learn" else classifier.merge(new().partial_fit(*more))
    assert classifier.state_.sample.cutoff < reservoir.NO_CUTOFF
    assert classifier.info()["copies_set_aside"] > 90
    flood.append(flood[0].removesuffix(serial.format(0)))
    classifier.forget(flood)
    rest = [
        row for row in zip(texts + more[0], labels + more[1], strict=True) if row[0] not in flood
    ]
    assert table_of(classifier) == table_of(new().fit(*zip(*rest, strict=True)))


@pytest.mark.parametrize("route", ["one at a time", "thinly spread"])
def test_a_flood_is_found_however_it_arrives(route, corpus, monkeypatch):
    monkeypatch.setattr(reservoir, "MOST_ENTRIES", 8000)
    monkeypatch.setattr(pipeline, "BATCH_CHARACTERS", 1000)
    classifier, flood = new().fit(*corpus), flooded(corpus)[2] * 2
    if route == "one at a time":
        for text in flood:
            classifier.partial_fit([text], [1])
    else:
        classifier.fit(corpus[0] + flood, corpus[1] + [1] * 200)
    assert classifier.info()["copies_set_aside"] == 198


def test_a_model_that_has_forgotten_everything_samples_afresh(corpus, monkeypatch):
    monkeypatch.setattr(reservoir, "MOST_ENTRIES", 3000)
    classifier, few = new().fit(*corpus), (corpus[0][370:430], corpus[1][370:430])
    classifier.forget(corpus[0])
    assert not classifier.__sklearn_is_fitted__()
    assert classifier.info()["documents"] == 0
    classifier.learn(*few)
    assert classifier.info()["held_out"] == new().fit(*few).info()["held_out"] is not None
