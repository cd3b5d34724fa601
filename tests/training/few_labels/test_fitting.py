from pathlib import Path

import numpy as np
import pytest

import jpnb
from jpnb.training.few_labels import fitting

CORPORA = Path(__file__).parents[3] / "corpora"
KEYWORDS = {"配送": ["届く", "配達"], "返品": ["返品", "交換"], "支払い": ["請求", "カード"]}


def topics(seed, sizes, words=600, length=14, contrast=1.0):
    """Texts whose labels like different words, of which a few labelled texts show too few."""
    chance = np.random.default_rng(seed)
    tastes = np.exp(contrast * chance.normal(size=(len(sizes), words)))
    labels = chance.permutation(np.arange(len(sizes)).repeat(sizes))
    drawn = (chance.choice(words, length, p=tastes[c] / tastes[c].sum()) for c in labels)
    return np.array([" ".join(f"w{word}" for word in each) for each in drawn]), labels


def first_of_each(labels, count):
    return np.concatenate([(labels == label).nonzero()[0][:count] for label in np.unique(labels)])


def split_words(**settings):
    return jpnb.Classifier(analyzer=str.split, **settings)


def trained(texts, labels, each, **settings):
    rows = first_of_each(labels, each)
    return split_words(**settings).fit(texts[rows], labels[rows], unlabelled=np.delete(texts, rows))


@pytest.fixture(scope="module")
def corpus():
    return topics(0, (400, 400, 400))


@pytest.fixture(scope="module")
def model(corpus):
    texts, labels = corpus
    return trained(texts[:900], labels[:900], 6)


@pytest.fixture(scope="module")
def inquiries():
    return jpnb.read_corpus(CORPORA / "sample-inquiries.csv", text_column="本文")


def test_unlabelled_text_helps_and_makes_more_answers_sure(corpus, model):
    texts, labels = corpus
    rows = first_of_each(labels, 6)
    alone = split_words().fit(texts[rows], labels[rows])
    assert model.score(texts[900:], labels[900:]) > alone.score(texts[900:], labels[900:]) + 0.2
    assert np.mean([answer.unsure for answer in model.classify_all(texts[900:])]) < 0.3


def test_guesses_stay_out_of_the_ledger_the_counts_and_the_figures(model):
    state = model.state_
    assert len(state.ledger) == state.counts.documents.sum() == state.tuning.documents == 18


def test_noise_is_not_held_out_as_skill():
    texts, labels = topics(1, (400, 400, 400), contrast=0)
    noise = trained(texts[:900], labels[:900], 40)
    assert noise.state_.tuning.accuracy < 0.45
    assert np.mean([answer.unsure for answer in noise.classify_all(texts[900:])]) > 0.95


def test_proportions_come_from_the_unlabelled_text():
    texts, labels = topics(2, (1800, 200), contrast=0.8)
    skewed = trained(texts[:1500], labels[:1500], 30)
    assert np.exp(skewed.state_.log_prior[0, 0]) == pytest.approx(0.9, abs=0.1)
    assert skewed.score(texts[1500:], labels[1500:]) > 0.9


def test_a_given_prior_replaces_the_estimate():
    texts, labels = topics(2, (450, 50))
    learned, uniform = (trained(texts, labels, 10, prior=each) for each in ("learned", "uniform"))
    shift = np.diff(learned.predict_log_proba(texts[:5]) - uniform.predict_log_proba(texts[:5]))
    assert shift == pytest.approx(np.diff(learned.state_.log_prior[:, 0])[0])


def test_explanations_add_up(corpus, model):
    for text in corpus[0][900:905]:
        explanation = model.explain(text)
        odds = explanation.prediction.probabilities
        expected = np.log(odds[explanation.label] / odds[explanation.rival])
        assert explanation.score == pytest.approx(expected)


def test_the_route_and_the_order_do_not_matter(corpus, tmp_path):
    texts, labels = (each[:300] for each in corpus)
    whole = split_words().fit(texts[:40], labels[:40], unlabelled=texts[:39:-1])
    split_words().fit(texts[:20], labels[:20], unlabelled=texts[20:]).save(tmp_path / "m.jpnb")
    grown = jpnb.load(tmp_path / "m.jpnb")
    assert grown.learn(texts[20:40], labels[20:40]).added == 20
    assert grown.predict_proba(texts) == pytest.approx(whole.predict_proba(texts), abs=1e-4)


@pytest.mark.parametrize("scoring_only", [False, True])
def test_a_saved_model_scores_alike(corpus, model, tmp_path, scoring_only):
    model.save(tmp_path / "m.jpnb", scoring_only=scoring_only)
    texts = corpus[0][900:920]
    loaded = jpnb.load(tmp_path / "m.jpnb")
    assert np.array_equal(loaded.predict_proba(texts), model.predict_proba(texts))


@pytest.mark.parametrize("name", ["multinomial", "auto"])
def test_with_many_labels_the_requested_model_competes(name, monkeypatch):
    monkeypatch.setattr(fitting, "MANY_LABELS", 100)
    texts, labels = topics(3, (300, 300), words=100, contrast=0.5)
    both = split_words(model=name).fit(texts[:300], labels[:300], unlabelled=texts[300:400])
    alone = split_words(model=name).fit(texts[:300], labels[:300])
    rival = "nbsvm" if name == "auto" else name
    assert set(both.state_.tuning.rivals) == {"selftrained", rival}
    assert both.state_.tuning.loss <= alone.state_.tuning.loss * 1.05
    assert both.learn(texts[400], labels[400]).added == 1
    assert both.state_.counts.documents.sum() == 301


def test_keywords_alone_are_sure_but_measure_nothing(inquiries):
    classifier = jpnb.Classifier(keywords=KEYWORDS).fit([], [], unlabelled=inquiries.texts)
    assert classifier.classify("荷物がまだ届きません。配達はいつですか").verdict == "配送"
    assert classifier.state_.tuning is None
    assert len(classifier.state_.ledger) == 0


def test_keywords_work_with_no_text_at_all():
    classifier = jpnb.Classifier(keywords=KEYWORDS).fit([], [])
    assert classifier.classify("昨日の品を交換してほしい").verdict == "返品"
    assert classifier.classify("こんにちは").unsure


def test_a_label_may_have_only_keywords_or_only_documents(inquiries):
    texts = ["パスワードを忘れました", "ログインできません"]
    classifier = jpnb.Classifier(keywords=KEYWORDS)
    classifier.fit(texts, ["会員"] * 2, unlabelled=inquiries.texts)
    assert list(classifier.predict(["ログインのパスワード", "返品したい"])) == ["会員", "返品"]
    classifier.forget(texts)
    assert set(classifier.classes_) == set(KEYWORDS)


def test_one_label_each_and_hardly_any_other_text():
    for unlabelled in ([], [""], ["猫が鳴く"]):
        classifier = jpnb.Classifier().fit(
            ["猫が好き", "犬と散歩"], ["猫", "犬"], unlabelled=unlabelled
        )
        assert list(classifier.predict(["猫が好きだ", "犬と散歩する"])) == ["猫", "犬"]


def test_forgetting_every_label_leaves_a_model_that_can_learn_again(corpus):
    texts, labels = (each[:100] for each in corpus)
    classifier = split_words().fit(texts[:12], labels[:12], unlabelled=texts[12:])
    before = classifier.predict_proba(texts)
    classifier.forget(texts[:12])
    assert classifier.classify(texts[0]).unsure
    classifier.learn(texts[:12], labels[:12])
    assert classifier.predict_proba(texts) == pytest.approx(before, abs=1e-4)


def test_texts_with_no_word_are_refused():
    with pytest.raises(jpnb.JpnbError, match="vocabulary is empty"):
        jpnb.Classifier().fit(["", " "], ["a", "b"], unlabelled=[""])


@pytest.mark.parametrize("settings", [{"tune": False}, {"calibrate": False}, {"weighting": 1.0}])
def test_other_settings_keep_it_right(corpus, settings):
    texts, labels = corpus
    assert trained(texts[:900], labels[:900], 6, **settings).score(texts[900:], labels[900:]) > 0.8


def test_vocabulary_rules_count_all_the_text(corpus):
    texts, labels = (each[:400] for each in corpus)
    capped = trained(texts, labels, 5, max_terms=50, stopwords=["w1"], keep=["w2"])
    fates = {token.term: token.status for token in capped.tokenize("w1 w2")}
    assert fates == {"w1": "stopword", "w2": "kept"}
    assert len(capped.state_.model.summary["ids"]) == 50
    with pytest.raises(jpnb.JpnbError, match="max_evenness"):
        trained(texts, labels, 5, max_evenness=0.9)


def test_a_few_mails_keep_the_cautious_spam_threshold(messages):
    spam, ham = messages["spam"], messages["ham"]
    classifier = jpnb.Classifier()
    classifier.fit(spam[:8] + ham[:8], ["spam"] * 8 + ["ham"] * 8, unlabelled=spam[8:] + ham[8:])
    assert classifier.state_.thresholds["spam"] >= 0.95
    assert (
        classifier.score(spam[8:] + ham[8:], ["spam"] * len(spam[8:]) + ["ham"] * len(ham[8:]))
        > 0.7
    )


def test_keywords_that_match_nothing_are_reported(inquiries):
    classifier = jpnb.Classifier(keywords=KEYWORDS | {"宇宙": ["彗星"]})
    with pytest.warns(jpnb.JpnbWarning, match="No text has the keyword 彗星"):
        classifier.fit([], [], unlabelled=inquiries.texts)
    assert classifier.classify("彗星が見えた").label == "宇宙"


def test_one_idle_keyword_among_good_ones_is_reported(inquiries):
    classifier = jpnb.Classifier(keywords=KEYWORDS | {"配送": ["届く", "彗星"]})
    with pytest.warns(jpnb.JpnbWarning, match=r"the keyword 彗星\."):
        classifier.fit([], [], unlabelled=inquiries.texts)


def test_a_label_whose_keywords_only_ever_tie_is_reported():
    classifier = jpnb.Classifier(keywords={"a": ["猫"], "b": ["犬"]})
    with pytest.warns(jpnb.JpnbWarning, match="starts out as b"):
        classifier.fit([], [], unlabelled=["猫", "猫と犬"])


def test_info_counts_matches_among_labelled_and_unlabelled_texts():
    classifier = jpnb.Classifier(keywords={"a": ["猫"], "b": ["犬"]})
    info = classifier.fit(["白い猫"], ["a"], unlabelled=["黒い猫", "犬", "鳥"]).info()
    assert info["keyword_matches"] == {"a": 2, "b": 1}
    assert sum(info["estimated_shares"].values()) == pytest.approx(1)


def test_a_model_that_has_to_wait_for_labels_is_reported(corpus):
    with pytest.warns(jpnb.JpnbWarning, match="bernoulli"):
        trained(*(each[:100] for each in corpus), 5, model="bernoulli")


def test_the_automatic_share_is_the_corpus_s_though_close_calls_were_labelled():
    texts, labels = topics(0, (600, 600, 600), contrast=0.8)
    classifier = trained(texts[:1200], labels[:1200], 10, precision=0.85)
    closest = np.argsort(classifier.predict_proba(texts[:1200]).max(axis=1))[:200]
    info = classifier.partial_fit(texts[closest], labels[closest]).info()
    assert info["unlabelled"] == 1200 - info["documents"]
    sure = np.mean([not answer.unsure for answer in classifier.classify_all(texts[1200:])])
    assert info["coverage"]["automatic"] == pytest.approx(sure, abs=0.06)
    assert info["held_out"]["accuracy"] < classifier.score(texts[1200:], labels[1200:])
