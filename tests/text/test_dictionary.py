import shlex
import subprocess
import sys

import pytest
import unidic_lite
from hypothesis import given
from hypothesis import strategies as st

import jpnb
from jpnb.text.analyzer import Analyzer
from jpnb.text.clean import clean
from jpnb.text.dictionary import UserDictionary
from tests.text.reading import terms


@pytest.fixture
def listing(tmp_path):
    def write(*rows):
        (tmp_path / "words.csv").write_text("\n".join(rows), encoding="utf-8")
        return {"user_dict": tmp_path / "words.csv"}

    return write


@pytest.mark.parametrize(
    "text",
    [
        "5GB",
        "15G",
        "audio",
        "item",
        "PCR",
        "パスワード",
        "東京都",
        "13密",
        "スマート",
        "日本人確認",
    ],
)
def test_a_short_entry_does_not_cut_a_longer_word(listing, text):
    words = listing("5G", "au", "IT", "PC", "パス", "京都", "3密", "スマ", "本人確認")
    assert terms(text, **words) == terms(text)


@pytest.mark.parametrize(
    ("entry", "text", "expected"),
    [
        ("5G", "5Gの回線", "5g|の|回線"),
        ("C++", "C++!と", "c++|！|と"),
        ("New York", "new yorkへ", "new york|へ"),
        ("有効求人倍率", "有効求人倍率が", "有効求人倍率|が"),
        ("]", "@]>の", "@]>|の"),
        ("参政権", "外国人参政権", "外国|人|参政権"),
        ("すみっコぐらし", "すみっコぐらしが", "すみっコぐらし|が"),
        ("スマホケース", "スマホケースとスマホケース", "スマホケース|と|スマホケース"),
    ],
)
def test_an_entry_is_one_word(listing, entry, text, expected):
    assert terms(text, **listing(entry)) == expected.split("|")
    assert terms(text, **listing("単語,備考", f"{entry},商品名")) == expected.split("|")


@pytest.mark.parametrize(
    ("details", "lemma"),
    [
        (
            "1288,1288,100,名詞,固有名詞,一般,*,*,*,見本光線,ミホンコウセン,ミホンコーセン",
            "見本光線",
        ),
        ("1288,1288,100,名詞,固有名詞,一般,*,*,*,*,ミホンコウセン,ミホンコーセン,追加", "見本光線"),
        (",,,名詞,一般,*,*,*,*,光線,コウセン,コーセン", "光線"),
        (",,,名詞,普通名詞,一般,*,*,*,コウセン,光線", "光線"),
        (",,,名詞,普通名詞,一般,*,*,*,ワイファイ,Wi-Fi,,,", "wi-fi"),
        ("4786,4786,5000,見本光線,名詞,固有名詞,一般,*,*,*,コウセン,光線,*,*,*,*,*", "光線"),
        ("カスタム名詞,ミホンコウセン", "見本光線"),
    ],
)
def test_rows_of_each_layout_give_a_noun_and_its_lemma(listing, details, lemma):
    first = jpnb.Classifier(**listing(f"見本光線,{details}")).tokenize("見本光線を見る")[0]
    assert (first.written, first.term, first.pos) == ("見本光線", lemma, "名詞")


PIECES = st.text("あなかいア力ーロ日本人a5 +😡\u200d〜", min_size=1, max_size=4)


@given(st.lists(PIECES, min_size=1, max_size=4), st.lists(PIECES, max_size=4), st.randoms())
def test_lists_lose_no_character_of_a_text(entries, others, random):
    surfaces = [surface for entry in entries if (surface := clean(entry).strip())]
    dictionary = UserDictionary(tuple((each, 4786, 4786, -1000, each) for each in surfaces))
    analyzer = Analyzer(
        phrases=tuple(surfaces[:1]), dictionary=dictionary, synonyms=(tuple(others),)
    )
    stream = analyzer.stream(["".join(random.choices(entries + others, k=8))])
    written = "".join(stream.lexicon.surfaces[number] for number in stream.pieces)
    assert written.replace(" ", "") == stream.texts[0].replace(" ", "")


def test_no_temporary_folder_is_needed(listing, monkeypatch, tmp_path):
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path / "O'Neil, J" / "gone"))
    assert terms("楽々便で", **listing("楽々便"))[0] == "楽々便"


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
