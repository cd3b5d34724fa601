import pickle
import shlex
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import fugashi
import pytest
import unidic_lite
from hypothesis import given
from hypothesis import strategies as st

import jpnb
from jpnb.text import tokenizer
from jpnb.text.clean import clean
from jpnb.text.dictionary import UserDictionary
from jpnb.text.mecab import LEMMA, grammar_of, shared_mecab
from jpnb.text.segmenter import LONGEST_SENTENCE, sentences


def terms(text, kinds=("word",), **settings):
    return [each.term for each in jpnb.Classifier(**settings).tokenize(text) if each.kind in kinds]


def kept(text, **settings):
    tokens = jpnb.Classifier(**settings).tokenize(text)
    return [each.written for each in tokens if each.status == "kept" and each.kind != "closing"]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("振込の確認", "振り込み の 確認"),
        ("振り込みの確認", "振り込み の 確認"),
        ("伊藤さんと伊東さん", "伊藤 さん と 伊東 さん"),
        ("パソコンを買った", "パソコン を 買う た"),
        ("1,000円と２５円", "<num> 円 と <num> 円"),
        ("前\0後", "前後"),
        ('a,"b" ズンドコベロンチョ', 'a ," b " ズンドコベロンチョ'),
        ("", ""),
    ],
)
def test_words_take_their_lemmas(text, expected):
    assert terms(text) == expected.split()


def test_features_equal_those_of_fugashis_nodes(sample):
    tagger, ours, compared = fugashi.Tagger(), shared_mecab(), 0
    for sentence in set(sentences(clean("\n\n".join(sample[0])))):
        if sentence.isprintable() and sentence.strip():
            for node, line in zip(tagger(sentence), ours.parse(sentence)[0], strict=True):
                if not node.is_unk and node.feature.pos2 != "固有名詞":
                    assert ours.features(line)[LEMMA] == node.feature.lemma
                    assert grammar_of(line).pos == node.feature.pos1
                    compared += 1
    assert compared > 3000


def test_pairs_are_made_before_stopwords_go():
    assert kept("客が減る") == ["客", "客が", "が減る", "減る"]
    assert "には" not in kept("店には")


def test_pairs_stop_at_a_sentence_end():
    assert terms("雨。晴れ", kinds=("pair",)) == ["雨|。"]


def test_the_last_words_also_count_apart():
    assert terms("今日は雨が降る", ("closing",), closing_words=2) == ["が", "が|降る", "降る"]


def test_runs_of_characters_stay_within_a_line():
    runs = terms("雨🍣\n\n傘", ("characters",), characters=True)
    expected = "雨 🍣 傘 ⏎雨 雨🍣 🍣⏎ ⏎傘 傘⏎ ⏎雨🍣 雨🍣⏎ ⏎傘⏎"
    assert sorted(runs) == sorted(expected.split())


@pytest.mark.parametrize("text", ["メンテナンスのお知らせ", "重要なお知らせです"])
def test_a_stop_phrase_goes_however_mecab_splits_it(text):
    assert not [each for each in kept(text) if "知" in each]
    assert [each for each in kept(text, default_stopwords=False) if "知" in each]
    assert "知る" in kept(f"{text}。結果を知る")


def test_a_stop_phrase_must_fit_word_boundaries():
    assert "東京" in kept("東京都の京都府", stopwords=["京都の"])
    assert kept("京都の寺", stopwords=["京都の"]) == ["寺"]


def test_mail_formulas_go_on_request():
    text = "いつもお世話になっております。見積書"
    assert "世話" in kept(text)
    assert "世話" not in kept(text, stopwords="mail")


def test_a_stopword_stops_every_spelling_and_inflection():
    assert kept("振込\n\n走っ", stopwords=["振り込み", "走る"], pairs=False) == []


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "cp932", "euc-jp", "utf-16"])
@pytest.mark.parametrize("between", ["\n", "\r\n", "\r", "\n\n  ", ",", "\t", ";", "  # 注\n"])
def test_stopword_files_as_people_save_them(tmp_path, encoding, between):
    path = tmp_path / "語.TXT"
    path.write_bytes(between.join(["会議", "資料", "ＰＤＦ", "よろしく"]).encode(encoding))
    assert kept("会議の資料はpdfの表", stopwords=path, pairs=False) == ["表"]


@pytest.mark.parametrize(
    "row",
    [
        "ＮＥＷ楽々便",
        "new楽々便,,,,名詞,固有名詞,一般,*,*,*",
        "new楽々便,4786,4786,100,名詞,固有名詞,一般,*,*,*,ニューラクラクビン,楽々",
    ],
)
def test_a_user_dictionary_travels_inside_the_model(tmp_path, row):
    words = tmp_path / "my words.csv"
    words.write_text(row, encoding="cp932")
    assert len(terms("new楽々便で送る")) > 3
    classifier = jpnb.Classifier(user_dict=words).fit(["new楽々便", "会議"], ["a", "b"])
    classifier.save(tmp_path / "model")
    words.unlink()
    first = jpnb.load(tmp_path / "model").tokenize("NEW楽々便で送る")[0]
    assert (first.term, first.documents) == ("楽々" if row.endswith("楽々") else "new楽々便", 1)


def compile_dictionary(word, target):
    source, built = target.with_suffix(".csv"), target.with_suffix(".new")
    source.write_text(f"{word},4786,4786,0,*,*,*,*,*,*,*,{word}\n", encoding="utf-8")
    options = ["index", "-f", "utf8", "-t", "utf8", "-d", unidic_lite.DICDIR, "-u", built, source]
    script = "import sys, fugashi; fugashi.build_dictionary(sys.argv[1])"
    command = [sys.executable, "-c", script, shlex.join(map(str, options))]
    subprocess.run(command, capture_output=True, check=True)
    built.replace(target)


def test_a_model_is_refused_once_its_compiled_dictionary_changes(tmp_path):
    compiled = tmp_path / "it's a, b" / "words.dic"
    compiled.parent.mkdir()
    compile_dictionary("楽々便", compiled)
    jpnb.Classifier(user_dict=compiled).fit(["楽々便", "会議"], [0, 1]).save(tmp_path / "model")
    assert jpnb.load(tmp_path / "model").tokenize("楽々便")[0].term == "楽々便"
    compile_dictionary("別便", compiled)
    with pytest.raises(jpnb.JpnbError, match="has changed"):
        jpnb.load(tmp_path / "model")


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.csv", "語,99999,1,1,名詞".encode(), "cannot use the entry"),
        ("a.csv", "語,x,y,z,名詞".encode(), "cannot use the entry"),
        ("a.csv", "一語,二語".encode(), "one word a line"),
        ("a.dic", b"not a dictionary", "not a user dictionary"),
        ("a.txt", b"PK\3\4\0\0", "not a text file"),
    ],
)
def test_a_bad_user_dictionary_is_an_error_not_a_crash(tmp_path, name, content, cause):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(jpnb.JpnbError, match=cause):
        terms("語", user_dict=tmp_path / name)


@given(st.text("あ語アa1 、。!\n", max_size=40), st.integers(1, 40))
def test_no_character_is_lost_when_long_sentences_are_cut(piece, times):
    text = piece * times
    found = sentences(text)
    assert "".join(found) == text.replace("\n", "")
    assert all(len(each) <= LONGEST_SENTENCE for each in found)


@given(st.text() | st.text(st.characters(min_codepoint=0x2000, max_codepoint=0xE000)))
def test_any_text_is_tokenized_with_places(text):
    for token in jpnb.Classifier(characters=True).tokenize(text):
        assert token.written
        assert token.term


def test_remembered_words_are_bounded_and_change_nothing(sample, table_of, monkeypatch):
    expected = table_of(jpnb.Classifier(tune=False).fit(*sample))
    monkeypatch.setattr(tokenizer.REMEMBERED, "words", 100)
    monkeypatch.setattr("jpnb.counting.pipeline.BATCH_CHARACTERS", 500)
    assert table_of(jpnb.Classifier(tune=False, workers=1).fit(*sample)) == expected
    assert all(len(each.lexicon) < 1000 for each in [tokenizer.tokenizer_for(UserDictionary())])


def test_one_model_serves_many_threads_and_can_be_pickled(sample, mail_model):
    classifier = jpnb.load(mail_model)
    expected = list(map(classifier.classify, sample[0]))
    with ThreadPoolExecutor(8) as threads:
        assert list(threads.map(classifier.classify, sample[0])) == expected
    assert pickle.loads(pickle.dumps(classifier)).classify(sample[0][0]) == expected[0]


HARD_TEXTS = """
import resource, sys, jpnb
resource.setrlimit(resource.RLIMIT_CPU, (60, 60))
hard = ["今日は良い天気で" * 45_000, "a" * 500_000, "ア" * 200_000, "\\ud800" * 1000, "\\0" * 1000,
        "🍣" * 100_000, "1" * 300_000, "a@" * 100_000, "あ " * 100_000, "か" + "\\u3099" * 200_000,
        " " * 300_000, "http://" + "a." * 200_000, "я" * 200_000 + "a", ""]
classifier = jpnb.Classifier.textbook().fit(["当選", "会議"], ["spam", "ham"])
print(*classifier.predict([text + "\\n\\n当選" for text in hard]))
"""


@pytest.mark.skipif(sys.platform == "win32", reason="needs resource limits")
def test_hard_texts_are_read_to_their_end():
    result = subprocess.run([sys.executable, "-c", HARD_TEXTS], capture_output=True, check=True)
    assert result.stdout.split() == [b"spam"] * 14
