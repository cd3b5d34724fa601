import pickle
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import fugashi
import pytest
from hypothesis import given
from hypothesis import strategies as st

import jpnb
from jpnb.text import tokenizer
from jpnb.text.clean import clean
from jpnb.text.dictionary import UserDictionary
from jpnb.text.mecab import LEMMA, grammar_of, shared_mecab
from jpnb.text.segmenter import LONGEST_SENTENCE, sentences
from tests.text.reading import kept, terms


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
        ("届きました😡😡😡💢", "届く ます た 😡 😡 😡 💢"),
        (
            "👨\u200d👩\u200d👧👍🏽🤦\u200d♂\ufe0f✌🏻🇯🇵🇺🇸❤❤",
            "👨\u200d👩\u200d👧 👍🏽 🤦\u200d♂ ✌🏻 🇯🇵 🇺🇸 ❤ ❤",
        ),
        ("🇯🇵" * 30, "🇯🇵 " * 30),
        ("スマホケースとスマホライフ", "スマホ ケース と スマホ ライフ"),
        (
            "アマゾンプライムカスタマーサービスセンター",
            "アマゾン プライム カスタマー サービス センター",
        ),
        ("ニンテンドースイッチライト", "ニンテンドー スイッチ ライト"),
        ("一万円1万円10000円三千五百円1億2000万円", "<num> 円 " * 5),
        ("一緒に九州の三井", "一緒 に 九州 の 三井"),
        ("治った。帰る。撮れる。判る", "治る た 。 帰る 。 撮る 。 判る"),
        ("モバイルとコンピュータ", "モバイル と コンピューター"),
        ("㈱山田", "（ 株 ） 山田"),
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


def test_a_number_keeps_its_place_but_not_its_digits():
    text = "暗証は4649と三千五百円"
    classifier = jpnb.Classifier(tune=False, min_df=1).fit([text, "会議"], ["a", "b"])
    stored = classifier.state_.counts.terms.packed_words.tobytes().decode(errors="replace")
    assert not set(stored) & set("4649三千五百")
    assert [each.written for each in classifier.tokenize(text) if each.term == "<num>"][::2] == [
        "4649",
        "三千五百",
    ]
    [pair] = [each for each in classifier.explain(text).terms if each.term == "<num>円"][:1]
    assert [text[start:end] for start, end in pair.spans] == ["三千五百円"]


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


MANY_THREADS = """
import os, threading, jpnb
from jpnb.text import mecab

def use(number):
    assert jpnb.Classifier(stopwords=[f"第{number}回の会議"]).tokenize("今日の会議")

for number in range(12):
    thread = threading.Thread(target=use, args=(number,))
    thread.start()
    thread.join()
print(open("/proc/self/maps").read().count("sys.dic"))

held, forked = threading.Event(), threading.Event()

def hold_lock():
    with mecab.LOCK:
        held.set()
        forked.wait(0.2)

threading.Thread(target=hold_lock).start()
held.wait()
if os.fork() == 0:
    import signal
    signal.alarm(20)
    use(99)
    os._exit(0)
forked.set()
print(os.wait()[1])
"""


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
def test_the_dictionary_is_mapped_once_and_survives_a_fork():
    result = subprocess.run([sys.executable, "-c", MANY_THREADS], capture_output=True, check=True)
    assert result.stdout.split() == [b"1", b"0"]


HARD_TEXTS = """
import resource, sys, jpnb
resource.setrlimit(resource.RLIMIT_CPU, (60, 60))
hard = ["今日は良い天気で" * 45_000, "a" * 500_000, "ア" * 200_000, "\\ud800" * 1000, "\\0" * 1000,
        "🍣" * 100_000, "1" * 300_000, "a@" * 100_000, "あ " * 100_000, "か" + "\\u3099" * 200_000,
        " " * 300_000, "http://" + "a." * 200_000, "я" * 200_000 + "a", "",
        "ア力" * 100_000, "な~" * 100_000, "👨\\u200d" * 50_000, "日・" * 100_000]
classifier = jpnb.Classifier.textbook().fit(["当選", "会議"], ["spam", "ham"])
print(*classifier.predict([text + "\\n\\n当選" for text in hard]))
"""


@pytest.mark.skipif(sys.platform == "win32", reason="needs resource limits")
def test_hard_texts_are_read_to_their_end():
    result = subprocess.run([sys.executable, "-c", HARD_TEXTS], capture_output=True, check=True)
    assert result.stdout.split() == [b"spam"] * 18
