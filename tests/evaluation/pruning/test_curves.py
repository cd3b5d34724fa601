import numpy as np
import pytest
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.model_selection import GridSearchCV, PredefinedSplit
from sklearn.naive_bayes import BernoulliNB, MultinomialNB
from sklearn.pipeline import make_pipeline

import jpnb
from jpnb.evaluation.pruning.grid import Sweeper
from jpnb.vocabulary.selection import Reason

TEXTBOOK = jpnb.Classifier.textbook(analyzer=str.split)


@pytest.mark.parametrize("peer", [MultinomialNB(), BernoulliNB()], ids=str)
def test_the_sweep_equals_a_grid_search(random_corpus, peer):
    texts, labels = random_corpus(1, words=150, contrast=0.7)
    name = type(peer).__name__.lower()
    assigned = np.empty(len(texts))
    sweeper, fingerprints = Sweeper(TEXTBOOK, texts, labels, 5), TEXTBOOK.encode(texts).fingerprints
    for number, fold in enumerate(sweeper.folds):
        assigned[np.isin(fingerprints, fold.held_out.fingerprints)] = number
    search = GridSearchCV(
        make_pipeline(CountVectorizer(analyzer=str.split), peer),
        [{"countvectorizer__min_df": [each], f"{name}__alpha": [0.1, 2.0]} for each in (1, 6)],
        cv=PredefinedSplit(assigned),
        scoring=lambda model, x, y: (model.predict(x) == y).sum() * 5 / len(texts),
    ).fit(texts, labels)
    grid = {"model": [name[:-2]], "min_df": [1, 6], "alpha": [0.1, 2.0]}
    table = jpnb.sweep(texts, labels, classifier=TEXTBOOK, **grid)
    np.testing.assert_allclose(table.accuracy, search.cv_results_["mean_test_score"])
    assert table.terms[2] == CountVectorizer(min_df=6).fit_transform(texts).shape[1]


def test_neither_selection_nor_copies_beat_chance_on_noise(random_corpus):
    texts, labels = random_corpus(2, sizes=(150, 150), words=1500, length=40, contrast=0)
    classifier = jpnb.Classifier(analyzer=str.split)
    table = jpnb.sweep(texts * 3, labels * 3, classifier=classifier, max_terms=[50, 200, None])
    assert table.accuracy.max() < 0.58
    assert table.standard_error.tolist() == pytest.approx([np.sqrt(0.25 / 300)] * 3, rel=0.05)


@pytest.mark.parametrize(
    ("grid", "message"),
    [
        ({"pairs": [True]}, "cannot be 'pairs'"),
        ({"alpha": 1}, "list of values"),
        ({"alpha": []}, "values to try"),
        ({"model": ["nbsvm", "bernoulli"]}, "differently"),
        ({"folds": 1}, "folds"),
    ],
)
def test_bad_grids(grid, message):
    with pytest.raises(jpnb.JpnbError, match=message):
        jpnb.sweep(["猫", "犬"], ["a", "b"], **grid)


@pytest.fixture(scope="module")
def report(sample):
    return jpnb.prune(*sample)


def test_it_recommends_the_smallest_vocabulary_near_the_best(report, sample):
    curves, best = report.curves, report.best
    assert set(curves.model) == {"multinomial", "bernoulli"}
    assert best["accuracy"] == curves.accuracy.max()
    near = curves[curves.accuracy >= best["accuracy"] - best["standard_error"]]
    assert report.recommended["terms"] == near.terms.min() < best["terms"]
    fates = jpnb.Classifier(**report.settings).fit(*sample).info()["terms"]
    assert fates["kept"] == report.recommended["terms"]
    assert all(fates[row.rule] == row.terms for row in report.funnel.tail(3).itertuples())
    assert report.funnel[["share_of_terms", "share_of_text"]].sum().tolist() == pytest.approx(
        [1, 1]
    )


def test_the_users_cutoff_and_cap_only_tighten(sample):
    classifier = jpnb.Classifier(min_df=4, max_terms=150, alpha=0.7, rank_by="mi")
    curves = jpnb.prune(*sample, classifier=classifier, models="bernoulli").curves
    assert (curves.min_df.min(), curves.terms.max(), set(curves.alpha)) == (4, 150, {0.7})


def test_the_stopword_file_stops_just_its_words(report, sample, tmp_path):
    report.save_stopwords(path := tmp_path / "general.txt")
    before, after = (
        jpnb.Classifier(min_df=1, tune=False, stopwords=each).fit(*sample) for each in (None, path)
    )
    assert after.state_.features.analyzer == before.state_.features.analyzer

    def words(table):
        return set(zip(table.lemma, table.pos, strict=True))

    gone = words(before.vocabulary_report()) - words(after.vocabulary_report())
    listed = words(report.general_words[report.general_words.entry != ""])
    assert len(listed) > 10
    assert {word for word in gone if "|" not in word[1]} == listed


def test_both_guidelines_and_the_reverse_audit():
    def mails(size, **holding):
        return [
            " ".join(
                [f"n{size}-{at}-{k}" for k in range(9)] + [w for w, n in holding.items() if at < n]
            )
            for at in range(size)
        ]

    spam = mails(100, 案内=10, 当選=20, 様=50, の=90, 振込み=1)
    ham = mails(1000, 案内=100, 当選=20, 様=50, の=900, 振込み=3)
    classifier = jpnb.Classifier.textbook(analyzer=str.split, stopwords=["様", "の"])
    report = jpnb.prune(spam + ham, ["spam"] * 100 + ["ham"] * 1000, classifier=classifier)
    assert report.general_words.term.tolist() == ["案内"]
    assert report.telling_stopwords[["term", "label"]].values.tolist() == [["様", "spam"]]
    assert report.doubtful_words.term.tolist() == ["振込み"]


def test_a_tiny_corpus_is_called_unreliable(sample, report):
    texts, labels = sample
    assert report.is_reliable
    assert not jpnb.prune(texts[:10], labels[:10]).is_reliable


@pytest.mark.parametrize(
    ("texts", "models", "message"),
    [
        (["猫", "猫"], "bernoulli", "all alike"),
        (["の", "。"], "bernoulli", "vocabulary is empty"),
        (["猫", "犬"], "nbsvm", "model of counts"),
    ],
)
def test_what_cannot_be_pruned(texts, models, message):
    with pytest.raises(jpnb.JpnbError, match=message):
        jpnb.prune(texts, ["a", "b"], models=models)


def test_a_flood_is_set_aside_as_in_training(sample):
    texts, labels = [*sample[0], *[sample[0][0]] * 300], [*sample[1], *[sample[1][0]] * 300]
    report = jpnb.prune(texts, labels, models="multinomial")
    trained = jpnb.Classifier(**report.settings).fit(texts, labels).state_
    assert sum(report.labels.values()) == trained.counts.documents.sum() < len(sample[0]) + 10
    assert report.recommended["terms"] == np.count_nonzero(trained.reasons == Reason.KEPT.value)
    assert "<html" in report.to_html()


def test_keywords_would_train_another_model_than_was_measured(sample):
    classifier = jpnb.Classifier(keywords={"spam": ["当選"]})
    with pytest.raises(jpnb.JpnbError, match="Leave out --keywords"):
        jpnb.prune(*sample, classifier=classifier)
