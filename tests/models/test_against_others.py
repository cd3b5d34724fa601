import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from scipy.special import gammaln, logsumexp
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.naive_bayes import BernoulliNB, ComplementNB, MultinomialNB

import jpnb
from jpnb.models import base
from jpnb.models.fisher import log_tail
from jpnb.settings import MODEL_NAMES

documents = st.lists(st.sampled_from("abcdefgh"), max_size=8).map(" ".join)
corpora = st.lists(st.tuples(documents, st.integers(0, 3)), max_size=20).map(
    lambda rows: tuple(zip(*rows, ("a b", 0), ("c", 1), strict=True))
)
queries = st.lists(documents.map(lambda text: text + " unseen"), min_size=1, max_size=5)
alphas = st.floats(0.001, 10)


def textbook(model, corpus, **settings):
    return jpnb.Classifier.textbook(model, analyzer=str.split, **settings).fit(*corpus)


def matrices(corpus, texts):
    vectorizer = CountVectorizer(analyzer=str.split)
    return vectorizer.fit_transform(corpus[0]).toarray(), vectorizer.transform(texts).toarray()


@pytest.mark.parametrize(
    ("model", "theirs"),
    [("multinomial", MultinomialNB), ("bernoulli", BernoulliNB), ("complement", ComplementNB)],
)
@given(corpora, queries, alphas, st.sampled_from(["learned", "uniform", "given"]))
def test_textbook_equals_scikit_learn(model, theirs, corpus, texts, alpha, prior):
    train, test = matrices(corpus, texts)
    weights = np.arange(1.0, len(set(corpus[1])) + 1)
    given_prior = weights / weights.sum() if prior == "given" else None
    reference = theirs(alpha=alpha, fit_prior=prior == "learned", class_prior=given_prior)
    ours = textbook(model, corpus, alpha=alpha, prior=weights if prior == "given" else prior)
    expected = reference.fit(train, corpus[1]).predict_proba(test)
    assert np.abs(ours.predict_proba(texts) - expected).max() < 1e-9


@given(corpora, queries, alphas)
def test_bayesian_equals_scipys_dirichlet_multinomial(corpus, texts, alpha):
    texts = [f"{text} a" for text in texts]  # Older SciPy refuses an empty draw.
    (train, test), labels = matrices(corpus, texts), np.array(corpus[1])
    ours = textbook("bayesian", corpus, alpha=alpha).predict_proba(texts)
    for row, found in zip(test, ours, strict=True):
        joint = [
            np.log(np.mean(labels == label))
            + stats.dirichlet_multinomial.logpmf(
                row, alpha + train[labels == label].sum(0), row.sum()
            )
            for label in sorted(set(labels))
        ]
        assert found == pytest.approx(np.exp(joint - logsumexp(joint)), abs=1e-9)


@given(st.floats(0.001, 300), st.integers(1, 300))
def test_the_chi_squared_tail_equals_scipys(half, terms):
    found = log_tail(np.array([[-half]]), np.array([float(terms)]))
    assert found[0, 0] == pytest.approx(stats.chi2.logsf(2 * half, 2 * terms), abs=1e-9)


def test_the_tail_does_not_underflow_on_long_texts():
    found = log_tail(np.array([[-50_000.0]]), np.array([2000.0]))[0, 0]
    largest_term = -50_000 + 1999 * np.log(50_000) - gammaln(2000)
    assert found == pytest.approx(largest_term - np.log1p(-1999 / 50_000), abs=1e-3)


def test_robinson_equals_its_definition(random_corpus):
    corpus = random_corpus(1, sizes=(60, 20))
    (train, test), spam = matrices(corpus, corpus[0]), np.array(corpus[1]) == 1
    seen, rates = (train > 0).sum(0), [(train[side] > 0).mean(0) for side in (~spam, spam)]
    estimates = (0.45 * 0.5 + seen * rates[1] / sum(rates)) / (0.45 + seen)
    for row, found in zip(test, textbook("robinson", corpus).classify_all(corpus[0]), strict=True):
        used = estimates[(row > 0) & (abs(estimates - 0.5) >= 0.1)]
        s, h = (stats.chi2.cdf(-2 * np.log(p).sum(), 2 * len(used)) for p in (1 - used, used))
        assert found.scores[1] == pytest.approx((1 + s - h) / 2 if len(used) else 0.5)


def test_weighted_bernoulli_equals_a_dense_computation(random_corpus):
    corpus = random_corpus(2)
    (train, _), labels = matrices(corpus, [""]), np.array(corpus[1])
    present, sizes = train > 0, np.bincount(labels)[:, None]
    df = np.array([present[labels == label].sum(0) for label in range(3)])
    emphasis = (1 - stats.entropy(df / sizes + 4 / len(labels)) / np.log(3)) ** 0.5
    phi = (1 + df) / (2 + sizes)
    expected = present @ (emphasis * np.log(phi)).T + ~present @ (emphasis * np.log(1 - phi)).T
    found = textbook("bernoulli", corpus, weighting=0.5).log_scores(corpus[0])
    assert found == pytest.approx(expected + np.log(sizes.T / len(labels)))


def test_nbsvm_learns_what_naive_bayes_cannot():
    # Ten copies of a weak word drown out the one word that is always right.
    echo = " ".join(f"echo{copy}" for copy in range(10))
    texts = [f"yes {echo}"] * 30 + ["yes other"] * 10
    texts += [f"no {echo}"] * 10 + ["no other other other"] * 300
    corpus = texts, [text.split()[0] for text in texts]
    assert textbook("multinomial", corpus, alpha=30).score(*corpus) < 0.95
    assert textbook("nbsvm", corpus, alpha=30, cost=10).score(*corpus) == 1


@pytest.mark.parametrize("model", MODEL_NAMES)
def test_scoring_in_blocks_changes_nothing(model, random_corpus, monkeypatch):
    corpus = random_corpus(3, sizes=(30, 20))
    classifier = textbook(model, corpus)
    texts = ["", *corpus[0], ""]
    whole = classifier.predict_proba(texts)
    monkeypatch.setattr("jpnb.models.lookup.MOST_WEIGHTS", 16)
    monkeypatch.setattr(base, "MOST_EVIDENCE", 16)
    assert classifier.predict_proba(texts) == pytest.approx(whole)
    assert classifier.predict_proba(texts[1:2]) == pytest.approx(whole[1:2])
