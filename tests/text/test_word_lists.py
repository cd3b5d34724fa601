import openpyxl
import pytest

import jpnb
from jpnb.text.stopwords import read_list
from jpnb.text.synonyms import read_synonyms
from tests.text.reading import kept, terms

PHONES = [["スマホ", "スマフォ", "スマートフォン"], ["買う", "購入"]]


def write(path, content):
    if path.suffix == ".xlsx":
        book = openpyxl.Workbook()
        for line in content.split("\n"):
            book.active.append([None, *line.split(",")])
        hidden = book.create_sheet("old")
        hidden.append(["古い"])
        hidden.sheet_state = "hidden"
        book.save(path)
    else:
        path.write_text(content, encoding="utf-8")
    return path


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "cp932", "euc-jp", "utf-16"])
@pytest.mark.parametrize("between", ["\n", "\r\n", "\r", "\n\n  ", ",", "\t", ";", "  # 注\n"])
def test_stopword_files_as_people_save_them(tmp_path, encoding, between):
    path = tmp_path / "語.TXT"
    path.write_bytes(between.join(["会議", "資料", "ＰＤＦ", "よろしく"]).encode(encoding))
    assert kept("会議の資料はpdfの表", stopwords=path, pairs=False) == ["表"]


@pytest.mark.parametrize("name", ["a.csv", "a.xlsx"])
@pytest.mark.parametrize(
    "content",
    [
        "コロナ\n影響",
        "単語\nコロナ\n影響",
        "単語,除外理由\nコロナ,一時的\n影響,売上",
        "Reason,Stop word\n一時的,コロナ\n,影響",
        "除外する語の一覧\n\nNo.,対象,備考\n1,コロナ,一時的\n\n2,影響",
        "単語,担当\nコロナ,営業\n# 景気,営業\n影響,企画",
    ],
)
def test_only_the_words_of_a_table_are_read(tmp_path, name, content):
    assert read_list(write(tmp_path / name, content)) == ["コロナ", "影響"]


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ('word;reason\nコロナ;"一時的, かつ\n特殊"\n影響;売上, 利益', "コロナ 影響"),
        ("単語\t理由\nコロナ\t一時的\n\t未定", "コロナ"),
        ("単語,会議\n資料", "単語 会議 資料"),
        ("原因,理由\n資料", "原因 理由 資料"),
        ("word\nexcel", "word excel"),
    ],
)
def test_a_text_file_has_a_header_only_if_it_names_two_columns(tmp_path, content, expected):
    assert read_list(write(tmp_path / "a.txt", content)) == expected.split()


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.txt", "スマホ,スマフォ, スマートフォン  # 端末\n買う\t購入"),
        ("a.txt", "スマホ、スマフォ，スマートフォン\n買う,購入,購入"),
        (
            "a.csv",
            "代表語,同義語,理由\nスマホ,スマフォ,誤記\n買う,購入\nスマホ,スマートフォン,正式",
        ),
        ("a.xlsx", "単語,表記1,表記2,備考\nスマホ,スマフォ,スマートフォン,端末\n買う,購入"),
        ("a.xlsx", "スマホ,スマフォ,スマートフォン\n買う,購入"),
    ],
)
def test_synonym_files_as_people_save_them(tmp_path, name, content):
    assert read_synonyms(write(tmp_path / name, content)) == PHONES


def test_synonyms_that_look_like_a_column_name_are_no_header(tmp_path):
    rows = read_synonyms(write(tmp_path / "a.csv", "解説,説明\n買う,購入"))
    assert rows == [["解説", "説明"], ["買う", "購入"]]


@pytest.mark.parametrize(
    ("content", "cause"),
    [("スマホ,携帯\nガラケー,携帯", "Join the two lines"), ("スマホ　スマフォ", "not spaces")],
)
def test_unclear_synonyms_are_refused(tmp_path, content, cause):
    with pytest.raises(jpnb.JpnbError, match=cause):
        read_synonyms(write(tmp_path / "a.txt", content))


@pytest.fixture
def synonyms(tmp_path):
    return write(tmp_path / "synonyms.txt", "\n".join(map(",".join, [*PHONES, ["安い", "格安"]])))


@pytest.mark.parametrize("spelling", ["スマフォ", "ｽﾏｰﾄﾌｫﾝ"])
def test_synonyms_are_one_term_in_pairs_too(synonyms, spelling):
    kinds = ("word", "pair")
    expected = terms("新しいスマホケース", kinds)
    assert terms(f"新しい{spelling}ケース", kinds, synonyms=synonyms) == expected
    assert spelling in kept(f"新しい{spelling}ケース", synonyms=synonyms)


def test_a_synonym_matches_its_inflections(synonyms):
    assert terms("安く買った。格安で購入", synonyms=synonyms).count("安い") == 2


def test_a_model_shows_the_first_spelling_and_carries_its_synonyms(synonyms, tmp_path):
    classifier = jpnb.Classifier(synonyms=synonyms, tune=False, min_df=1)
    classifier.fit(["スマートフォン", "会議"], ["a", "b"]).save(tmp_path / "model")
    synonyms.unlink()
    evidence = jpnb.load(tmp_path / "model").explain("例のスマフォ").terms[0]
    assert (evidence.term, evidence.spans) == ("スマホ", [(2, 6)])


def test_stopping_any_spelling_stops_the_term(synonyms):
    text = "スマホとスマフォの表"
    assert kept(text, synonyms=synonyms, stopwords=["スマートフォン"], pairs=False) == ["表"]


@pytest.mark.parametrize(
    ("word", "text", "expected"),
    [
        ("コロナ", "新型コロナのコロナ禍", "新型 禍"),
        ("新型コロナ", "新型コロナ禍", "新型 コロナ コロナ禍 禍"),
        ("有効求人倍率", "有効求人倍率", "有効 求人 倍率"),
        ("減る", "客が減った", "客 客が た"),
        ("AU", "au audio", "audio"),
        ("会", "会議", ""),
    ],
)
def test_every_term_that_contains_a_word_goes(word, text, expected):
    assert kept(text, stop_containing=[word]) == expected.split()


def test_runs_of_characters_do_not_stand_in_for_a_dropped_word():
    left = kept("新型コロナ禍", stop_containing=["コロナ"], characters=True)
    assert "新型" in left
    assert not [each for each in left if "コロ" in each or "ロナ" in each]


def test_keep_wins_over_stop_containing():
    assert "コロナ禍" in kept("コロナ禍", stop_containing=["コロナ"], keep=["コロナ禍"])


@pytest.mark.parametrize("encoding", ["utf-16", "cp932"])
def test_tabs_show_that_a_text_file_is_a_table(tmp_path, encoding):
    path = tmp_path / "words.txt"
    path.write_bytes("語\t理由\r\nコロナ\t一時的\r\n影響\t頻出\r\n".encode(encoding))
    assert read_list(path) == ["コロナ", "影響"]
    # In UTF-16, 三 holds the byte of a tab.
    path.write_bytes("語\r\n三\r\n".encode(encoding))
    assert read_list(path) == ["語", "三"]
