from dataclasses import replace

import numpy as np
import pytest
from scipy.sparse import random_array
from scipy.special import softmax

import jpnb
from jpnb._utils.arrays import Matrix
from jpnb.text.terms import Terms
from jpnb.training.few_labels import polarity, vectors
from jpnb.training.few_labels.keywords import Keywords
from jpnb.training.few_labels.proportions import fit_blend
from jpnb.training.few_labels.self_training import Seeds, dependence_on_labels, fit_svm, naive_bayes


@pytest.mark.parametrize(
    ("keyword", "text", "matches"),
    [
        ("届く", "まだ届きません", True),
        ("客単価", "平均客単価が低い", True),
        ("客単価", "客が多く単価は低い", False),
        ("ｽﾏﾎ", "スマホを買う", True),
        ("AI", "最新のＡＩです", True),
        ("AI", "mail が来た", False),
        ("ネット掲示板", "ネットと掲示板", False),
    ],
)
@pytest.mark.filterwarnings("ignore:No text has")
def test_what_a_keyword_matches(keyword, text, matches):
    classifier = jpnb.Classifier(keywords={"a": [keyword], "b": ["猫"]})
    summary = classifier.fit([], [], unlabelled=[text]).state_.model.summary
    assert summary["matches"].tolist() == [int(matches), 0]


def test_the_label_with_the_most_keywords_gets_a_text():
    texts = ["猫と虎と犬", "猫と犬", "犬", "鳥"]
    classifier = jpnb.Classifier(keywords={"a": ["猫", "虎"], "b": ["犬"]})
    state = classifier.fit([], [], unlabelled=texts).state_
    keywords = Keywords.of(state)
    documents = classifier.encode(texts).over(state.counts.terms).matrix
    seeds = keywords.match(documents, 2).seeds
    assert list(zip(seeds.rows, seeds.codes, strict=True))[:2] == [(0, 0), (2, 1)]


def test_a_keyword_with_no_term_is_refused():
    with pytest.raises(jpnb.JpnbError, match="keyword"):
        jpnb.Classifier(keywords={"a": ["猫", "\u200b"], "b": ["犬"]}).fit([], [])


@pytest.mark.parametrize(
    ("text", "sign"), [("満足です", 1), ("壊れた", -1), ("良くない", -1), ("机と椅子", 0)]
)
def test_polarity(text, sign):
    batch = jpnb.Classifier().encode([text])
    assert np.sign(polarity.polarity(batch.terms, batch.analyzer).sum()) == sign


def test_every_listed_word_is_one_term_on_one_side():
    analyzer = jpnb.Classifier().encode([]).analyzer
    lists = list(map(polarity.read_words, ("favourable", "unfavourable")))
    assert [w for words in lists for w in words if not polarity.lemmas_of([w], analyzer)] == []
    assert not polarity.lemmas_of(lists[0], analyzer) & polarity.lemmas_of(lists[1], analyzer)


def test_principal_directions_are_singular_vectors():
    documents = random_array((25, 60), density=0.3, rng=0, dtype=np.float32).tocsr()
    exact = np.linalg.svd(documents.toarray())[2][1:6]
    found = vectors.principal_directions(documents)[:, :5]
    assert np.abs(exact @ found) == pytest.approx(np.eye(5), abs=0.01)


def test_naive_bayes_leaves_each_document_out():
    chance = np.random.default_rng(0)
    matrix = Matrix.tally(*(chance.random((200, 50)) < 0.2).nonzero(), 200)
    terms = Terms.spelled(np.arange(50, dtype=np.uint64), *np.full((3, 50), -1), [])
    space = vectors.Vectors.of(matrix, terms, np.zeros(50))
    guesses = softmax(2 * chance.normal(size=(200, 3)), axis=1)
    weights, scores = naive_bayes(space, guesses)
    without, _ = naive_bayes(space, guesses * (np.arange(200) > 0)[:, None])
    exact, counted = ((space.documents @ each)[0] for each in (without, weights))
    assert np.abs(scores[0] - exact).max() < np.abs(counted - exact).max() / 3


def test_seeds_with_nothing_in_common_do_not_vote_for_themselves():
    own_words = Matrix.tally(np.arange(20), np.arange(20), 20)
    terms = Terms.spelled(np.arange(20, dtype=np.uint64), *np.full((3, 20), -1), [])
    space = vectors.Vectors.of(own_words, terms, np.zeros(20))
    space = replace(space, directions=0 * space.directions, positions=0 * space.positions)
    rows = np.arange(20)
    scorer = fit_svm(space, Seeds(rows[:10], rows[:10] % 2, np.ones(10)), 2, rows)
    assert scorer.weights[0, 0] > 0 > scorer.weights[1, 0]
    assert scorer.scores == pytest.approx(np.zeros((20, 2)), abs=1e-3)


def test_the_blend_finds_true_shares_from_equal_samples():
    """Scores drawn around ±0.5 with a spread of 1 have log-odds of 1 times the score."""
    chance = np.random.default_rng(0)

    def scores(codes):
        lead = chance.normal(0.5 - codes)
        return np.stack([lead, -lead], axis=1)[None]

    codes, corpus = np.arange(8000) % 2, (chance.random(8000) < 0.2).astype(int)
    blend = fit_blend(scores(codes), codes, scores(corpus), np.ones(1), np.ones(2))
    assert blend.scales == pytest.approx([0.5], abs=0.05)
    assert blend.shares == pytest.approx([0.8, 0.2], abs=0.04)


def test_the_closest_calls_give_the_same_scale_as_a_fair_sample():
    chance = np.random.default_rng(0)
    codes = (chance.random(40_000) < 0.2).astype(int)
    lead = chance.normal(0.5 - codes)
    corpus, is_close = np.stack([lead, -lead], axis=1)[None], np.abs(lead + 0.5) < 0.7
    blend = fit_blend(corpus[:, is_close], codes[is_close], corpus, np.ones(1), np.ones(2))
    assert blend.scales == pytest.approx([0.5], abs=0.07)


def test_polarity_counts_only_where_the_labels_differ_in_it():
    codes = np.arange(20) % 2
    seeds = Seeds(np.arange(20), codes, np.ones(20))
    assert dependence_on_labels(2.0 * codes - 1, seeds) == pytest.approx(1 - 2 / 20)
    assert dependence_on_labels(np.arange(20.0), seeds) == 0
    assert dependence_on_labels(np.zeros(20), seeds) == 0
