import numpy as np
import pytest
from scipy import stats
from sklearn.metrics import mutual_info_score

import jpnb
from jpnb.vocabulary.measures import chi_squared, mutual_information


def mails(**shares):
    """100 spam and 1,000 ham. Each word is in these many of each."""
    texts = []
    for side, size in enumerate((100, 1000)):
        for number in range(size):
            words = [word for word, counts in shares.items() if number < counts[side]]
            texts.append("\n\n".join([*words, ("当選", "会議")[side]]))
    return texts, ["spam"] * 100 + ["ham"] * 1000


def status(classifier, word):
    return classifier.tokenize(word)[0].status


def test_general_terms_are_judged_by_rates_not_counts():
    classifier = jpnb.Classifier(max_evenness=0.9).fit(*mails(連絡=(10, 100), 無料=(20, 20)))
    assert status(classifier, "連絡") == "too general"
    assert status(classifier, "無料") == "kept"


def test_general_and_rare_terms_weigh_little_by_default():
    classifier = jpnb.Classifier(tune=False).fit(*mails(連絡=(10, 100), 無料=(20, 20), 景品=(1, 1)))
    terms = classifier.explain("連絡、無料、景品").terms
    weight = {each.term: abs(each.contribution) for each in terms if each.kind == "word"}
    assert weight["連絡"] < weight["無料"] / 100
    assert weight["景品"] < weight["無料"]


def test_a_rare_term_goes_until_it_is_learned_often_enough():
    classifier = jpnb.Classifier(min_df=5).fit(*mails(振込み=(1, 3)))
    assert status(classifier, "振込み") == "too rare"
    classifier.learn("振込みをお願いします", "ham")
    assert status(classifier, "振込み") == "kept"


@pytest.mark.parametrize(
    ("settings", "word", "expected"),
    [
        ({}, "事", "stopword"),
        ({}, "を", "part of speech"),
        ({"stop_pos": ["動詞"]}, "走る", "part of speech"),
        ({"stop_pos": ["動詞"]}, "を", "kept"),
        ({"min_tf": 5}, "景品", "too rare"),
        ({"max_terms": 4}, "走る", "over the cap"),
        ({"max_terms": 4, "rank_by": "mi"}, "当選", "kept"),
        ({"min_df": 5, "max_terms": 1, "keep": ["景品"]}, "景品", "kept"),
        ({"keep": ["こと"]}, "事", "kept"),
        ({"vocabulary": ["景品", "当選"]}, "会議", "not in vocabulary"),
        ({"vocabulary": ["景品"], "min_df": 5}, "景品", "kept"),
        ({}, "宇宙", "not seen"),
    ],
)
def test_each_dropped_term_has_its_reason(settings, word, expected):
    corpus = mails(事=(9, 9), を=(9, 9), 走る=(9, 90), 景品=(1, 1))
    assert status(jpnb.Classifier(tune=False, **settings).fit(*corpus), word) == expected


def test_a_pinned_phrase_is_a_pair():
    texts = ["新規事業の話", "事業の新規"]
    classifier = jpnb.Classifier(vocabulary=["新規事業"], closing_words=0).fit(texts, [0, 1])
    kept = [each.written for each in classifier.tokenize("。".join(texts)) if each.status == "kept"]
    assert kept == ["新規事業"]


def test_pruning_is_a_view(sample):
    settings = {"min_df": 4, "max_terms": 300, "stopwords": ["確認"], "model": "bernoulli"}
    changed = jpnb.Classifier(tune=False).fit(*sample).set_params(**settings)
    fresh = jpnb.Classifier(tune=False, **settings).fit(*sample)
    assert (changed.predict_proba(sample[0]) == fresh.predict_proba(sample[0])).all()
    assert changed.info()["terms"]["kept"] == 300


def test_a_new_stop_phrase_needs_the_corpus(sample):
    classifier = jpnb.Classifier(tune=False).fit(*sample).set_params(stopwords="mail")
    with pytest.raises(jpnb.JpnbError, match="Train the model again"):
        classifier.predict(["確認"])
    assert classifier.fit(*sample).tokenize("お世話になります")[0].status == "stop phrase"


def test_the_rankings_equal_scipys_and_scikit_learns(random_corpus):
    counts = jpnb.Classifier.textbook(analyzer=str.split).fit(*random_corpus(0)).state_.counts
    tables = [np.array([df, counts.documents - df]) for df in counts.dense(counts.df).T]
    assert chi_squared(counts) == pytest.approx([stats.chi2_contingency(t)[0] for t in tables])
    information = [mutual_info_score(None, None, contingency=table) for table in tables]
    assert mutual_information(counts) == pytest.approx(information)
