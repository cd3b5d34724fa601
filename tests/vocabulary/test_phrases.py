import pytest
from hypothesis import given
from hypothesis import strategies as st

from jpnb.counting.batch import encode
from jpnb.text.analyzer import Analyzer
from jpnb.text.offsets import Places
from jpnb.text.words import Word
from jpnb.vocabulary.grammar import dictionary_form
from jpnb.vocabulary.phrases import Phrases, phrases_by_document

EVERY_KIND = Analyzer(closing_words=12, characters=True)


def phrases_by_term(text, analyzer=EVERY_KIND):
    places = Places(analyzer, text)
    phrases = Phrases(places, text)
    return {places.spelling(places.of(each)[0]): phrases.of(each) for each in places.ids.tolist()}


@pytest.mark.parametrize(
    ("text", "term", "phrase"),
    [
        ("インバウンドが戻る", "バウンド", "インバウンド"),
        ("景気は変わらない。", "は変わら", "変わらない"),
        ("消費が冷え込んでいる", "冷え込ん", "冷え込んでいる"),
        ("有効求人倍率は高い", "有効求人", "有効求人倍率"),
        ("お客様の声", "客様", "お客様"),
        ("当社における課題", "おけ", "当社における"),
        ("利益は１．５億円減少しました", "円減少", "１．５億円減少"),
        ("利益は1億円減少しました", "減少", "減少"),
        ("利益は1億円減少しました", "まし", "減少しました"),
        ("3か月前と比べる", "か月", "3か月前"),
        ("大きな変化はない", "ない", "変化はない"),
        ("無料のWi-Fiです", "fi", "Wi-Fi"),
        ("新製品 発売", "製品", "新製品"),
        ("本日の見積もり。明日", "り。明", "見積もり"),
        ("【重要】確認", "【", "【"),
        ("こちら https://www.example.com/a です", "link:example.com", "link:example.com"),
    ],
)
def test_a_term_is_named_by_the_phrase_around_it(text, term, phrase):
    assert phrases_by_term(text)[term] == phrase


def test_the_commonest_phrase_wins():
    assert phrases_by_term("求人広告と求人数と求人数")["求人"] == "求人数"


def test_a_custom_analyzers_terms_stay_as_they_are():
    assert phrases_by_term("求人倍率", Analyzer(False, function=list)) == {c: c for c in "求人倍率"}


@given(st.text("求人倍率はのがないるしてお3万-ab、。 \n"))
def test_a_words_phrase_is_a_piece_of_the_text(text):
    for phrase in phrases_by_term(text, Analyzer()).values():
        assert phrase
        assert phrase in " ".join(text.split())


@pytest.mark.parametrize("analyzer", [EVERY_KIND, Analyzer(False, function=str.splitlines)])
def test_each_document_of_a_batch_gets_its_own_words(analyzer):
    texts = ["有効求人倍率", "", "求人広告"]
    ranked = [encode(analyzer, [text]).terms.ids for text in texts]
    found = phrases_by_document(analyzer, texts, ranked, 3)
    assert list(found) == [["有効求人倍率"], [], ["求人広告"]]


def test_a_stopped_word_does_not_come_back_in_a_phrase():
    texts = ["新型コロナ"]
    ids = encode(EVERY_KIND, ["新型"]).terms.ids
    assert next(phrases_by_document(EVERY_KIND, texts, [ids], 1, frozenset(["コロナ"]))) == ["新型"]


@pytest.mark.parametrize(
    ("stem", "lemma", "whole"),
    [
        ("ござい", "御座る", "ござる"),
        ("わかっ", "分かる", "わかる"),
        ("いただい", "頂く", "いただく"),
        ("やめ", "止める", "やめる"),
        ("いこう", "行く", "行く"),
        ("頂い", "頂く", "頂く"),
    ],
)
def test_a_verb_in_kana_is_finished_in_kana(stem, lemma, whole):
    assert dictionary_form(Word(stem, lemma, "動詞")).surface == whole
