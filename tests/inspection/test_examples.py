import numpy as np
import pytest

import jpnb
from jpnb.inspection.examples import TokenizedCorpus, quote
from jpnb.text.analyzer import Analyzer
from jpnb.text.offsets import Places


def tokenized(texts, labels):
    return TokenizedCorpus.of(texts, labels, Analyzer(), jpnb.Settings())


def test_every_word_has_an_example_that_is_that_word(sample):
    corpus = tokenized(*sample)
    terms = corpus.batch.terms
    ids = terms.ids[terms.second < 0]
    places = [Places(corpus.analyzer, text) for text in corpus.texts]
    for term_id, [(row, start, end)] in zip(ids.tolist(), corpus.examples(ids), strict=True):
        spans = places[row].spans[list(places[row].of(term_id))]
        assert any(left < end and start < right for left, right in spans)


@pytest.mark.parametrize(
    ("word", "quoted"),
    [
        ("雨", ("梅雨明けの", "雨", "。")),
        ("pc", ("", "ＰＣ", "を買った")),
        ("買う", ("ＰＣを", "買っ", "た")),
    ],
)
def test_an_example_is_quoted_as_it_was_written(word, quoted):
    corpus = tokenized(["今日は晴れ。梅雨明けの雨。ＰＣを買った"], ["a"])
    ids = np.array(Places(corpus.analyzer, word).ids[:1])
    [[example]] = corpus.examples(ids)
    assert corpus.quote(example) == quoted


def test_a_long_sentence_is_cut_short():
    assert quote("abcdefghi", 4, 5, 2) == ("…cd", "e", "fg…")


def test_a_report_takes_a_corpus_and_finds_inflected_words(tmp_path):
    path = tmp_path / "corpus.csv"
    path.write_text("text,label\n消費が冷え込んでいる,1\n客が増えた,2\n", encoding="utf-8")
    corpus = jpnb.read_corpus(path)
    classifier = jpnb.Classifier(min_df=1).fit(corpus.texts, [1, 2])
    [found] = jpnb.VocabularyReport(classifier, corpus).look_up("冷え込まなかった")
    assert (found.term, found.status, found.examples) == ("冷え込む", "kept", (corpus.texts[0],))


def test_a_number_has_several_examples():
    corpus = tokenized(["3円", "3円", "１万円です"], ["a"] * 3)
    [examples] = corpus.examples(Places(corpus.analyzer, "0").ids, 3)
    assert [corpus.quote(each)[1] for each in examples] == ["3", "１万"]
