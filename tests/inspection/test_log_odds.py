import math

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import norm
from scipy.stats.contingency import odds_ratio

import jpnb
from jpnb.inspection import log_odds
from jpnb.vocabulary import measures
from jpnb.vocabulary.measures import log_odds_ratio


def monroe(y_i, n_i, y_j, n_j):
    """The paper's equations 16 and 19, for a vocabulary of two: present and absent."""
    share = (y_i + y_j + 0.5) / (n_i + n_j + 1)
    a0_i, a0_j = n_i / 10, n_j / 10
    a_i, a_j = a0_i * share, a0_j * share
    cells = y_i + a_i, n_i + a0_i - y_i - a_i, y_j + a_j, n_j + a0_j - y_j - a_j
    delta = math.log(cells[0] / cells[1]) - math.log(cells[2] / cells[3])
    sigma = math.sqrt(sum(1 / cell for cell in cells))
    return delta, *norm.interval(0.95, delta, sigma), delta / sigma


@pytest.fixture(scope="module")
def corpus(random_corpus):
    return random_corpus(0)


@pytest.fixture(scope="module")
def classifier(corpus):
    return jpnb.Classifier.textbook(analyzer=str.split).fit(*corpus)


@pytest.mark.parametrize("against", [None, 2])
def test_every_row_equals_a_count_by_hand(corpus, classifier, against):
    documents = [(set(text.split()), label) for text, label in zip(*corpus, strict=True)]
    table = classifier.vocabulary_report(against=against)
    words = set().union(*(words for words, _ in documents))
    labels = {0, 1, 2} - {against}
    assert sorted(zip(table.label, table.term, strict=True)) == sorted(
        (label, word) for label in labels for word in words
    )
    assert table.label.dtype.kind == "i"
    for row in table.itertuples():
        own = [row.term in words for words, label in documents if label == row.label]
        rivals = {0, 1, 2} - {row.label} if against is None else {against}
        other = [row.term in words for words, label in documents if label in rivals]
        counts = sum(own), len(own), sum(other), len(other)
        assert (row.df, row.documents, row.other_df, row.other_documents) == counts
        assert (row.log_odds, row.low, row.high, row.z) == pytest.approx(monroe(*counts))
    assert all(rows.z.is_monotonic_decreasing for _, rows in table.groupby("label"))


def test_without_the_prior_it_is_the_sample_odds_ratio(monkeypatch):
    monkeypatch.setattr(measures, "PRIOR_STRENGTH", 0)
    expected = odds_ratio([[30, 70], [20, 380]], kind="sample")
    found = np.exp(log_odds_ratio(30, 100, 20, 400)[:3])
    assert found == pytest.approx([expected.statistic, *expected.confidence_interval()])


sides = st.integers(1, 10**6).flatmap(lambda n: st.tuples(st.integers(0, n), st.just(n)))


@given(sides, sides)
def test_it_is_finite_antisymmetric_and_follows_the_rates(one, other):
    found = log_odds_ratio(*one, *other)
    assert np.isfinite(found).all()
    assert found.z == pytest.approx(-log_odds_ratio(*other, *one).z)
    assert found.log_odds * (one[0] / one[1] - other[0] / other[1]) >= 0


def test_equal_rates_give_zero_at_any_imbalance():
    assert log_odds_ratio(10, 100, 100, 1000).log_odds == pytest.approx(0, abs=1e-12)


def test_a_large_table_lists_only_the_labels_that_use_a_term(classifier, monkeypatch):
    dense = classifier.vocabulary_report()
    monkeypatch.setattr(log_odds, "MOST_DENSE_ROWS", 10)
    assert (dense.df == 0).any()
    assert classifier.vocabulary_report().equals(dense[dense.df > 0].reset_index(drop=True))


def test_closing_terms_and_characters_are_not_words(sample):
    plain, rich = (
        jpnb.Classifier(tune=False, **settings).fit(*sample).vocabulary_report()
        for settings in ({"closing_words": 0}, {"characters": True})
    )
    assert rich[["lemma", "df", "z"]].equals(plain[["lemma", "df", "z"]])


def test_the_top_has_one_readable_term_for_each_phrase():
    openings = ["猫が好き。", "鳥を見た。", "魚も好き。"] * 10
    texts = [f"{each}「新規事業の公式サイト」" for each in openings] + openings
    texts[:15] = [f"{each}\n売れない" for each in texts[:15]]
    classifier = jpnb.Classifier(tune=False).fit(texts, ["a"] * 30 + ["b"] * 30)
    phrase, other = classifier.vocabulary_report(10, label="a").term
    assert phrase in ("新規事業", "公式サイト")
    assert other == "売れない"
    assert {"新規", "事業の", "「新規"} <= set(classifier.vocabulary_report().term)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [({"label": 7}, "not a label"), ({"label": 1, "against": "1"}, "itself"), ({"top": 0}, "top")],
)
def test_bad_requests(classifier, arguments, message):
    with pytest.raises(jpnb.JpnbError, match=message):
        classifier.vocabulary_report(**arguments)


TAGGED = [
    ("荷物が届かない", ["配送", "全部"]),
    ("返品したい", ["返品", "全部"]),
    ("届いた荷物を返品したい", ["配送", "返品", "全部"]),
    ("荷物のお礼", ["全部"]),
] * 3


def test_a_tag_is_compared_with_the_documents_without_it():
    texts, tags = zip(*TAGGED, strict=True)
    tagger = jpnb.Tagger().fit(texts, tags)
    table = tagger.vocabulary_report()
    assert set(table.label) == {"配送", "返品"}
    [row] = table.query("label == '配送' and term == '荷物'").itertuples()
    assert (row.df, row.documents, row.other_df, row.other_documents) == (6, 6, 3, 6)
    assert row.z == pytest.approx(monroe(6, 6, 3, 6)[-1])
    page = jpnb.VocabularyReport(tagger, texts, tags).to_html()
    assert "3 tags" in page
    assert "\\t返品\\tしたい" in page
    for arguments, message in (({"against": "返品"}, "--against"), ({"label": "全部"}, "Every")):
        with pytest.raises(jpnb.JpnbError, match=message):
            tagger.vocabulary_report(**arguments)
    for refused in (jpnb.prune, jpnb.sweep):
        with pytest.raises(jpnb.JpnbError, match="cannot apply to tags"):
            refused(texts, tags, classifier=tagger)


def test_a_feature_columns_values_are_listed_among_the_words():
    frame = pd.DataFrame({
        "text": ["客が増えた", "客が減った", "受注が増えた"] * 8,
        "業種": ["小売"] * 9 + ["製造"] * 15,
        "label": ["a"] * 12 + ["b"] * 12,
    })  # fmt: skip
    classifier = jpnb.Classifier(feature_columns=["業種"]).fit(frame, frame.label)
    [row] = classifier.vocabulary_report(1, label="a").itertuples()
    assert (row.term, row.df, row.documents, row.other_df) == ("業種=小売", 9, 12, 0)
    report = jpnb.VocabularyReport(classifier, frame.text, frame.label)
    assert [(each.term, each.status) for each in report.look_up("業種=製造")] == [
        ("業種=製造", "kept")
    ]
    assert "業種=小売" in report.to_html()
