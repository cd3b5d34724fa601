"""The route to a model does not matter: it does as well as one trained afresh."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import jpnb
from jpnb.counting import reservoir
from jpnb.evaluation.metrics import calibration_error
from jpnb.persistence import container

TESTED = 1000


def new(**parameters):
    return jpnb.Classifier(analyzer=str.split, **parameters)


@pytest.fixture(scope="module")
def mail():
    """Ham and spam with a long tail of rare words, which is what lets smoothing take sides."""
    chance = np.random.default_rng(0)
    usual = 1 / np.arange(1, 6001)

    def texts(count):
        taste = usual * np.exp(0.6 * chance.normal(size=len(usual)))
        words = chance.choice(len(usual), (count, 30), p=taste / taste.sum())
        return [" ".join(f"w{word}" for word in row) for row in words]

    return {"ham": texts(TESTED + 1500), "spam": texts(TESTED + 1500)}


def rows(mail, ham, spam, start=0):
    texts = mail["ham"][TESTED:][start:ham] + mail["spam"][TESTED:][start:spam]
    return texts, ["ham"] * max(ham - start, 0) + ["spam"] * max(spam - start, 0)


def figures(classifier, mail):
    answers = list(classifier.classify_all(mail["ham"][:TESTED] + mail["spam"][:TESTED]))
    right = np.array([each.label for each in answers]) == np.repeat(["ham", "spam"], TESTED)
    junked = np.array([each.verdict == "spam" for each in answers])
    error = calibration_error(np.array([each.probability for each in answers]), right)
    return right.mean(), error, junked[:TESTED].mean(), junked[TESTED:].mean()


def assert_as_good(classifier, fresh, mail):
    (accuracy, error, junked, _), best = figures(classifier, mail), figures(fresh, mail)
    assert accuracy >= best[0] - 0.01
    assert error <= best[1] + 0.02
    assert junked <= 2 * best[2] + 0.01


def nightly(classifier, texts, labels, size=70):
    for start in range(0, len(texts), size):
        classifier.learn(texts[start : start + size], labels[start : start + size])
        classifier.info()
    return classifier


@pytest.mark.parametrize(
    ("first", "last"),
    [
        ((150, 150), (150, 1500)),
        ((1000, 20), (1000, 1000)),
        ((0, 0), (30, 1500)),
        ((0, 0), (600, 600)),
    ],
)
def test_skewed_and_sorted_streams(first, last, mail):
    classifier = nightly(new().partial_fit(*rows(mail, *first)), *rows(mail, *last))
    assert_as_good(classifier, new().fit(*rows(mail, *last)), mail)


def test_a_drifting_stream(mail):
    """Old spam has words of its own, and is forgotten as new spam comes."""
    old = [text.replace("w", "v") for text in rows(mail, 0, 400)[0]]
    classifier = new().fit(rows(mail, 400, 0)[0] + old, ["ham"] * 400 + ["spam"] * 400)
    for start in range(0, 400, 50):
        classifier.forget(old[start : start + 50])
        nightly(classifier, *rows(mail, 0, start + 50, start))
    assert_as_good(classifier, new().fit(*rows(mail, 400, 400)), mail)


@pytest.mark.parametrize("most_entries", [10**6, 20_000])
def test_shards_that_are_sorted_by_label_merge_into_one_training(most_entries, mail, monkeypatch):
    monkeypatch.setattr(reservoir, "MOST_ENTRIES", most_entries)
    merged = new().partial_fit(*rows(mail, 600, 0)).merge(new().partial_fit(*rows(mail, 0, 600)))
    assert figures(merged, mail) == figures(new().fit(*rows(mail, 600, 600)), mail)


@pytest.mark.parametrize("model", ["multinomial", "bernoulli", "fisher"])
@pytest.mark.parametrize("sizes", [(5, 1500), (14, 1500), (10, 100), (1500, 5)])
def test_too_little_to_tune_on_is_safe_at_any_imbalance(model, sizes, mail):
    classifier = new(model=model).fit(*rows(mail, *sizes))
    assert not classifier.info()["tuned"]
    assert figures(classifier, mail)[2] <= 0.01


def without_sample(classifier, path):
    """Return the model as a file of format 1 would give it."""
    classifier.save(path)
    _, [scoring, (header, arrays)] = container.read(path)
    arrays |= {n: a[: n.endswith("bounds")] for n, a in arrays.items() if n.startswith("sample.")}
    with path.open("wb") as file:
        container.write(file, [scoring, (header, arrays)])
    return jpnb.load(path)


def test_a_small_shard_does_not_decide_an_older_models_tuning(mail, tmp_path):
    old = without_sample(new().fit(*rows(mail, 600, 600)), tmp_path / "model")
    tuning = old.state_.tuning
    assert old.merge(new().fit(*rows(mail, 620, 620, 600))).state_.tuning == tuning
    assert old.info()["held_out"] is None
    old.learn(*rows(mail, 760, 760, 620))
    assert old.state_.tuning.documents == 320
    assert old.info()["thresholds"]["spam"] >= tuning.spam_threshold


def test_a_model_with_no_sample_is_safe_as_it_grows(mail, tmp_path):
    old = without_sample(new().fit(*rows(mail, 150, 150)), tmp_path / "model")
    threshold = old.info()["thresholds"]["spam"]
    grown = nightly(old, *rows(mail, 0, 1500, 150))
    assert 1 - grown.info()["thresholds"]["spam"] < (1 - threshold) / 5
    assert grown.info()["held_out"] is None
    assert figures(grown, mail)[2] <= 0.01
    nightly(grown, *rows(mail, 150, 150))
    assert_as_good(grown, new().fit(*rows(mail, 150, 1500)), mail)


def test_learning_only_from_errors_is_safe_and_still_sorts(mail):
    classifier = new()
    for start in range(0, 1500, 30):
        texts, labels = rows(mail, start + 30, start + 30, start)
        answers = list(classifier.classify_all(texts))
        wrong = [at for at, each in enumerate(answers) if each.label != labels[at]]
        classifier.learn([texts[at] for at in wrong], [labels[at] for at in wrong])
    accuracy, _, junked, _ = figures(classifier, mail)
    assert accuracy > 0.8
    assert junked <= 0.01


@pytest.mark.parametrize("serial", ["", " no{}"])
def test_a_flood_of_copies_does_not_distort_the_model(serial, mail):
    texts, labels = rows(mail, 300, 300)
    flood = [texts[-1] + serial.format(number) for number in range(2000)]
    plain, flooded = new().fit(texts, labels), new().fit(texts + flood, labels + ["spam"] * 2000)
    assert_as_good(flooded, plain, mail)
    assert figures(flooded, mail)[3] > 0.7 * figures(plain, mail)[3]
    assert flooded.info()["documents"] == 2600
    flooded.forget(flood if serial else [])
    assert flooded.info()["copies_set_aside"] == (0 if serial else 1998)
    if serial:
        assert figures(flooded, mail) == figures(plain, mail)


steps = st.tuples(
    st.sampled_from(["learn", "partial_fit", "forget", "merge", "adjust", "save"]),
    st.integers(0, 9),
    st.sampled_from([(60, 0), (0, 60), (40, 40), (3, 0)]),
)


@settings(max_examples=15)
@given(st.lists(steps, min_size=3, max_size=7))
def test_any_sequence_of_operations(mail, tmp_path_factory, history):
    texts, labels = rows(mail, 100, 100, 60)
    classifier, held = new().fit(texts, labels), list(zip(texts, labels, strict=True))
    for action, place, (ham, spam) in history:
        start = 60 * place
        texts, labels = rows(mail, start + ham, start + spam, start)
        pairs = list(zip(texts, labels, strict=True))
        if action == "learn":
            classifier.learn(texts, labels)
            held += [pair for pair in pairs if pair not in held]
        elif action == "partial_fit":
            classifier.partial_fit(texts, labels)
            held += pairs
        elif action == "merge":
            classifier.merge(new().partial_fit(texts, labels))
            held += pairs
        elif action == "forget" and place > 1:
            classifier.forget(texts)
            held = [pair for pair in held if pair not in pairs]
        elif action == "adjust":
            classifier.set_params(
                model=("multinomial", "bernoulli")[place % 2], min_df=place // 4 or None
            )
        else:
            classifier.save(path := tmp_path_factory.getbasetemp() / "route")
            classifier = jpnb.load(path)
        classifier.info()
    fresh = jpnb.Classifier(**classifier.get_params()).fit(*zip(*held, strict=True))
    assert classifier.info()["labels"] == fresh.info()["labels"]
    assert_as_good(classifier, fresh, mail)
    assert figures(classifier.set_params(tune=True), mail) == figures(fresh, mail)
