import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components
from scipy.special import softmax

import jpnb
from jpnb.counting import reservoir
from jpnb.counting.ledger import Ledger
from jpnb.scoring.thresholds import spam_threshold
from jpnb.training.calibration import fit_calibration
from jpnb.training.folds import Fold, Sample, assign_folds
from jpnb.training.near_duplicates import components, near_duplicate_groups


def fit(corpus, **settings):
    return jpnb.Classifier(analyzer=str.split, **settings).fit(*corpus)


@pytest.mark.parametrize("model", ["multinomial", "bernoulli", "fisher", "nbsvm"])
def test_a_fold_equals_training_without_it(model, random_corpus):
    texts, labels = random_corpus(0, words=400)
    whole = fit((texts, labels), model=model, tune=False, max_terms=100)
    trained, batch, rows = whole.state_, whole.encode(texts), np.arange(0, len(texts), 4)
    listing = trained.features.lists.apply(batch.terms)
    ones = np.ones(len(texts), dtype=int)
    ledger = Ledger.of(batch.fingerprints, labels, ones, batch.facts)
    sample = Sample(batch, np.array(labels), trained.counts, listing, ledger, np.arange(len(texts)))
    fold = Fold(sample, rows)
    held_out, totals = fold.score(trained.settings)
    rest = np.delete(texts, rows), np.delete(labels, rows)
    fresh = fit(rest, model=model, tune=False, max_terms=100).state_
    expected = fresh.model.statistic(fresh.score(batch.take(rows)).totals)
    assert held_out.statistic(totals) == pytest.approx(expected, abs=1e-5)


def test_near_duplicates_share_a_group_and_a_fold(sample):
    texts = [text for text in sample[0] if len(text) > 100][:60]
    copies = [f"山田様\n\n{text}\n\n受付番号ab" for text in texts]
    groups = near_duplicate_groups(jpnb.Classifier().encode([*texts, *copies, "", ""]))
    # MinHash only estimates how alike two texts are.
    is_found = groups[:60] == groups[60:120]
    assert is_found.sum() >= 59
    assert groups[-1] == groups[-2]
    assert len(set(groups)) > 55
    folds = assign_folds(np.arange(122) % 2, groups, 5)
    assert (folds[:60] == folds[60:120])[is_found].all()
    assert np.bincount(folds).min() > 15


@given(st.lists(st.tuples(st.integers(0, 19), st.integers(0, 19)), min_size=1, max_size=25))
def test_components_equal_scipys(edges):
    firsts, seconds = np.array(edges).T
    _, expected = connected_components(coo_array((firsts + 1, (firsts, seconds)), shape=(20, 20)))
    found = components(20, firsts, seconds)
    assert ((found == found[:, None]) == (expected == expected[:, None])).all()


def test_copies_of_noise_do_not_fool_tuning(random_corpus):
    texts, labels = random_corpus(0, sizes=(150, 150), words=2000, contrast=0)
    classifier = fit((texts * 3, labels * 3))
    assert classifier.info()["held_out"]["accuracy"] < 0.6
    fresh, _ = random_corpus(1, sizes=(100,), words=2000, contrast=0)
    assert np.median(classifier.predict_proba(fresh).max(axis=1)) < 0.6


def test_calibration_recovers_the_true_scale_and_bias():
    chance = np.random.default_rng(0)
    statistic, length = chance.normal(0, 10, (3, 20_000)), chance.choice([2.0, 9, 50], 20_000)
    truth = softmax(0.4 * statistic / length**0.5 + np.array([[1], [0], [-1]]), axis=0)
    codes = (chance.random(20_000) > truth.cumsum(axis=0)).sum(axis=0)
    calibration, loss = fit_calibration(statistic, length, codes, "abc", 0.5)
    logits = calibration.logits(statistic, length, "abc", np.log(np.bincount(codes))[:, None])
    assert np.abs(softmax(logits, axis=0) - truth).max() < 0.03
    assert all(fit_calibration(statistic, length, codes, "abc", b)[1] > loss for b in (0.25, 0.75))


def test_probabilities_mean_what_they_say_when_terms_echo_each_other(random_corpus):
    texts, labels = random_corpus(0, sizes=(2000, 1000), words=200, contrast=0.3)
    texts = [" ".join(f"{word}-{echo}" for word in t.split() for echo in "abcde") for t in texts]

    def overconfidence(classifier):
        confidence = classifier.predict_proba(texts[1::2]).max(axis=1).mean()
        return confidence - classifier.score(texts[1::2], labels[1::2])

    train = texts[::2], labels[::2]
    assert overconfidence(fit(train, calibrate=False, weighting=0)) > 0.1
    assert abs(overconfidence(fit(train))) < 0.03


def test_what_the_user_sets_is_never_tuned_away(random_corpus):
    info = fit(random_corpus(0), alpha=7.5, min_df=4).info()
    assert (info["settings"]["alpha"], info["settings"]["min_df"]) == (7.5, 4)
    assert info["tuned_settings"] == ["weighting"]


def test_a_small_corpus_gets_cautious_settings(random_corpus):
    assert not fit(random_corpus(0, sizes=(9, 9))).info()["tuned"]
    assert fit(random_corpus(0)).info()["tuned"]


def test_a_label_with_one_document_does_not_stop_tuning(random_corpus):
    corpus = random_corpus(0, sizes=(50, 50, 1))
    for model in ("multinomial", "bernoulli", "fisher", "auto"):
        classifier = fit(corpus, model=model)
        assert classifier.info()["held_out"]["accuracy"] > 0.8
        assert np.isfinite(classifier.predict_proba(corpus[0])).all()


def test_a_large_corpus_is_tuned_on_a_sample_but_counted_whole(random_corpus, monkeypatch):
    monkeypatch.setattr(reservoir, "MOST_ENTRIES", 5000)
    monkeypatch.setattr("jpnb.counting.pipeline.BATCH_CHARACTERS", 5000)
    info = fit(random_corpus(0, sizes=(500, 500, 500))).info()
    assert info["documents"] == 1500
    assert 100 < info["held_out"]["documents"] < 300
    assert info["held_out"]["accuracy"] > 0.8


def test_auto_finds_evidence_inside_words_and_says_what_it_chose():
    chance = np.random.default_rng(0)
    names = ["".join(chance.choice(list("bcdfghjk"), 9)) + end for end in ["son", "ova"] * 60]
    classifier = jpnb.Classifier("auto").fit(names, [0, 1] * 60)
    info = classifier.info()
    assert info["settings"]["characters"]
    assert info["can_learn"] == (info["model"] != "nbsvm")
    assert info["candidates"]["multinomial"] < 0.7 < info["held_out"]["accuracy"]


def test_a_given_prior_multiplies_the_calibrated_odds(random_corpus):
    classifier = fit(random_corpus(0, sizes=(60, 20)))
    learned = classifier.predict_proba(["w1 w2"])[0]
    uniform = classifier.set_params(prior="uniform").predict_proba(["w1 w2"])[0]
    assert uniform[1] / uniform[0] == pytest.approx(3 * learned[1] / learned[0])


@pytest.mark.parametrize(
    ("ham", "expected"),
    [
        ([0.07] * 3000, 0.7),
        ([0.07] * 50, 0.9),
        ([0.01] * 3000 + [0.8], 0.941),
        ([0.01] * 3000 + [0.9999], 0.7),
        ([0.01] * 3000 + [0.9999] * 30, 0.99),
    ],
)
def test_the_spam_threshold_clears_held_out_ham(ham, expected):
    assert spam_threshold(np.array(ham), np.full(300, 0.995)) == expected


@pytest.mark.parametrize(
    ("labels", "settings", "strict"),
    [
        (("ham", "spam"), {}, ["spam"]),
        (("非スパム", "スパム"), {}, ["スパム"]),
        (("通常", "迷惑メール"), {}, ["迷惑メール"]),
        (("not spam", "news"), {}, []),
        ((0, 1), {"spam_label": "1"}, [1]),
        (("a", "b"), {"thresholds": {"a": 0.8}}, ["a"]),
    ],
)
def test_which_label_needs_more_proof(labels, settings, strict, random_corpus):
    texts, codes = random_corpus(0, sizes=(30, 30))
    classifier = fit((texts, [labels[code] for code in codes]), **settings)
    thresholds = classifier.info()["thresholds"]
    assert [label for label in labels if thresholds[label] > 0.6] == strict
    for each in classifier.classify_all(texts):
        assert each.unsure == (each.probability < thresholds[each.label])


@pytest.mark.parametrize("model", ["multinomial", "nbsvm"])
def test_one_word_is_not_as_convincing_as_the_long_texts_of_training(model, random_corpus):
    corpus = random_corpus(0, sizes=(300, 300), words=3000, length=1, contrast=0.5)
    texts, labels = random_corpus(0, sizes=(3000, 3000), words=3000, contrast=0.5)
    joined = [" ".join(texts[at : at + 20]) for at in range(0, 6000, 20)]
    classifier = fit((joined, labels[::20]), model=model)
    assert np.median(classifier.predict_proba(joined).max(axis=1)) > 0.99
    assert classifier.predict_proba(corpus[0]).max() < 0.9


def test_a_chain_of_like_texts_is_not_one_group_but_a_campaign_is():
    chain = [" ".join(f"w{n}" for n in range(start, start + 100)) for start in range(0, 1500, 15)]
    campaign = [" ".join(f"c{n}" for n in range(100)) + f" name{each}" for each in range(40)]
    others = [f"x{n}" for n in range(200)]
    sets = near_duplicate_groups(
        jpnb.Classifier(analyzer=str.split).encode(chain + campaign + others)
    )
    assert np.bincount(sets[:100]).max() < 20
    assert len(set(sets[100:140])) == 1


def test_a_prior_of_much_spam_is_no_proof():
    assert spam_threshold(np.full(50, 0.5), np.full(5000, 0.9999), prior_odds=100) == 0.999


@pytest.mark.parametrize("sizes", [(700, 700), (500, 400, 300, 200)])
def test_precision_sets_thresholds_that_hold_on_new_documents(sizes, random_corpus):
    texts, labels = random_corpus(0, sizes=[3 * n for n in sizes], words=300, contrast=0.4)
    classifier = fit((texts[::3], labels[::3]), precision=0.9)
    answers = list(classifier.classify_all(texts[1::3] + texts[2::3]))
    pairs = zip(answers, labels[1::3] + labels[2::3], strict=True)
    sure = [each.label == label for each, label in pairs if not each.unsure]
    assert 0.89 < np.mean(sure) < 0.94
    automatic = classifier.info()["coverage"]["automatic"]
    assert len(sure) / len(answers) == pytest.approx(automatic, abs=0.08)


@pytest.mark.parametrize("corpus", [{"sizes": (8, 8)}, {"sizes": (99, 99), "contrast": 0}])
def test_a_precision_that_cannot_be_shown_leaves_every_answer_unsure(corpus, random_corpus):
    texts, labels = random_corpus(0, **corpus)
    classifier = fit((texts, labels), precision=0.95)
    assert classifier.info()["coverage"] is None
    assert all(each.unsure for each in classifier.classify_all(texts))
