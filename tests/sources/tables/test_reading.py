import csv
import datetime
import gzip
import io
import json
from collections import Counter
from contextlib import suppress
from pathlib import Path

import openpyxl
import pandas as pd
import pytest
from hypothesis import HealthCheck, example, given, settings
from hypothesis import strategies as st

from jpnb.errors import JpnbError
from jpnb.sources import read_corpus, read_documents, streams

ROWS = [
    ("髙橋です。①の件をお願いします", "至急"),
    ('請求書を,\n"再送"して;ください', "1"),
    ("NA", "null"),
]
reusing_folder = settings(suppress_health_check=[HealthCheck.function_scoped_fixture])


def delimited(rows, separator=","):
    text = io.StringIO()
    csv.writer(text, delimiter=separator).writerows(rows)
    return text.getvalue()


def json_lines(*records):
    return "".join(json.dumps(record, ensure_ascii=False) + "\n" for record in records)


def workbook(**sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    data = io.BytesIO()
    book.save(data)
    return data.getvalue()


def pairs(*sources, **options):
    return [(found.content, found.label) for found in read_documents(*sources, **options)]


CSV = delimited([("text", "label"), *ROWS])
TSV = delimited([("本文", "ラベル"), *ROWS], "\t")
JSONL = json_lines(*({"text": text, "label": 1 if tag == "1" else tag} for text, tag in ROWS))
XLSX = workbook(a=[("本文", "分類"), *((text, 1 if tag == "1" else tag) for text, tag in ROWS)])
SAVED = {
    "plain.csv": CSV,
    "UPPER.CSV": CSV.encode("utf-8-sig"),
    "cp932.csv": CSV.encode("cp932"),
    "semicolons.csv": "sep=;\n" + delimited([("text", "label"), *ROWS], ";"),
    "cr.csv": CSV.replace("\r\n", "\r"),
    "titled.csv": "内容\n作成日,2024-01-02\n\n" + CSV + ",\n \n",
    "spaced.csv": delimited([(" Ｔｅｘｔ", "ラ ベ ル　"), *((a, f"　{b} ") for a, b in ROWS)]),
    "packed.csv.gz": gzip.compress(CSV.encode("cp932")),
    "tabs.tsv": TSV,
    "unicode.txt": TSV.encode("utf-16"),
    "export.xls": TSV,
    "lines.jsonl": JSONL,
    "lines.jsonl.gz": gzip.compress(JSONL.encode("utf-8-sig")),
    "book.xlsx": XLSX,
    "renamed.csv": XLSX,
}


@pytest.mark.parametrize("name", SAVED)
def test_a_table_reads_the_same_however_it_was_saved(name, write, pipe):
    assert pairs(write(name, SAVED[name]), labelled=True) == ROWS
    assert pairs(pipe(SAVED[name])) == ROWS


@pytest.mark.parametrize("encoding", ["utf-8", "cp932", "euc_jp", "utf-16"])
@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
def test_no_row_is_harmed_where_blocks_meet(encoding, ending, write, monkeypatch):
    monkeypatch.setattr(streams, "BLOCK_BYTES", 257)
    rows = [(f"{number}番の請求書を\n表示してください", "上") for number in range(200)]
    text = delimited([("text", "label"), *rows]).replace("\r\n", ending)
    corpus = read_corpus(write("a.csv", text.encode(encoding)))
    assert list(zip(corpus.texts, corpus.labels, strict=True)) == rows
    assert corpus.ids == list(range(2, 202))


def test_japanese_after_a_long_ascii_opening(write):
    text = "text\n" + "plain words\n" * 100_000 + "お世話になっております\n"
    assert pairs(write("a.csv", text.encode("cp932")))[-1] == ("お世話になっております", None)


MESSY = [["一覧"], [], ["id", "text", "label"], [1, "あ", "a"], [], [2, "", "b"], [3, "う", " "]]


@pytest.mark.parametrize("name", ["a.csv", "a.xlsx"])
def test_ids_are_row_numbers_and_skipped_rows_are_counted(name, write):
    write(name, delimited(MESSY) if name == "a.csv" else workbook(a=MESSY))
    skipped = Counter()
    found = list(read_documents(name, labelled=True, columns=["ID"], skipped=skipped))
    assert found == [(4, "あ", "a", {"ID": "1"}), (6, "", "b", {"ID": "2"})]
    assert skipped == {"title rows": 1, "empty rows": 2, "rows with no label": 1}
    assert [document.id for document in read_documents(name)] == [4, 6, 7]
    assert read_corpus(name).skipped == skipped


def test_ids_tell_sheets_and_tables_apart(write):
    table = [["text", "label"], ["あ", "a"]]
    write("a.xlsx", workbook(表紙=[["説明"]], 一月=table, 空=[], 二月=[[], *table]))
    write("b.csv", delimited(table))
    corpus = read_corpus("a.xlsx")
    assert corpus.ids == ["一月!2", "二月!3"]
    assert corpus.skipped == {"sheets without the columns (表紙)": 1, "empty rows": 1}
    assert read_corpus("a.xlsx", "b.csv").ids == ["a.xlsx:一月!2", "a.xlsx:二月!3", "b.csv:2"]


def test_workbook_values_read_as_in_csv(write):
    rows = [["text", "label"], [12, 2.5], [datetime.date(2024, 1, 2), True], ["あ", "#N/A"]]
    expected = [("12", "2.5"), ("2024-01-02", "TRUE"), ("あ", None)]
    assert pairs(write("a.xlsx", workbook(a=rows))) == expected


def test_named_text_columns_are_joined(write):
    write("a.csv", "件名,本文,担当\n見積,お願いします,営業\n,本文のみ,経理\n")
    assert pairs("a.csv", text_column=["件名", "本文"], label_column="担当") == [
        ("見積\n\nお願いします", "営業"),
        ("本文のみ", "経理"),
    ]


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("text\n" + "あ" * 200_000, [("あ" * 200_000, None)]),
        ("text,label\nあ\0い,a", [("あ\0い", "a")]),
        ('text,label\n"至急"です,a\n5"の板,b', [('"至急"です', "a"), ('5"の板', "b")]),
        ('label, text\na, "あ, い"', [("あ, い", "a")]),
        ("text,label\nあ,a,,\nい", [("あ", "a"), ("い", None)]),
        ("text,label\nあ,a\ntext,label\nい,b", [("あ", "a"), ("い", "b")]),
        ("text,comment,category,label\nあ,い,a,b", [("あ", "b")]),
        ("text,label,ラベル\nあ,a,b", [("あ", None)]),
        ("text,label\n", []),
        ("", []),
    ],
    ids=range(10),
)
def test_odd_but_clear_tables(content, expected, write):
    assert pairs(write("a.csv", content)) == expected


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", 'text,label\nあ,a\n"い,b\nう,c\n', "row 3 opens a quote"),
        ("a.csv", 'text,label\n"い,b\n"う",c\n', "row 2 opens a quote"),
        ("a.csv", "text,label\nあ,い,a\n", "row 2 has 3 cells"),
        ("a.csv", "text,本文,label\nあ,い,a\n", "'text', '本文' could each be the text"),
        ("a.csv", "text,カテゴリ,分類\nあ,a,b\n", "could each be the label"),
        ("a.csv", "記事,label\nあ,review\n", "no text column.*'記事', 'label'.*--text-column"),
        ("a.txt", "記事\t担当\nあ\ta\nい\tb\n", "no text column"),
        ("a.csv", "text,分類,正解\nあ,a,b\n", "'分類', '正解' could each be the label"),
        ("a.csv", "text,担当\nあ,a\n", "no label column.*--label-column"),
        ("a.csv", "text,label\nあ,\n", r"no labelled document \(rows with no label: 1\)"),
        ("a.csv", "", "empty"),
        ("a.csv.gz", gzip.compress(CSV.encode())[:-12], "cut short"),
        ("a.jsonl", '{"text": "あ"}\n', "no label column"),
        ("a.jsonl", '{"text": "あ", "label": 1}\n{"text"\n', "line 2 is not a JSON object"),
        ("a.jsonl", "[" * 100_000, "line 1 is not a JSON object"),
        ("a.jsonl", '{"text": "あ", "label": ["a", "b"]}\n', "one label"),
        ("a.xlsx", XLSX[:-50], "damaged"),
        ("a.xlsx", b"\xd0\xcf\x11\xe0" + "EncryptedPackage".encode("utf-16-le"), "encrypted"),
        ("a.pdf", b"%PDF-1.7", "not a kind of file"),
    ],
    ids=range(19),
)
def test_errors_name_the_file_and_the_cause(name, content, message, write):
    with pytest.raises(JpnbError, match=f"^{name}.*{message}"):
        pairs(write(name, content), labelled=True)


def test_labels_cause_no_error_unless_needed(write):
    assert pairs(write("a.csv", "text\nあ\n"), label_column="担当") == [("あ", None)]
    assert pairs(write("a.jsonl", '{"text": "あ", "label": [1]}')) == [("あ", None)]


def test_json_keys_may_be_left_out(write):
    write("a.jsonl", json_lines(*[{"text": "あ"}] * 150) + '\n{"label": 2.0}\n')
    assert list(read_documents("a.jsonl", labelled=True)) == [(152, "", "2", {})]


@pytest.mark.parametrize(
    "text", ["コメント\nよかったです\n", "Review, please\nof it", "{あ}", "あ\0"]
)
def test_a_text_is_not_taken_for_a_table(text, write, pipe):
    assert list(read_documents(write("a.txt", text))) == [("a.txt", text, None, {})]
    assert pairs(pipe(text)) == [(text, None)]


def test_a_dataframe_keeps_its_labels_types():
    frame = pd.DataFrame(
        {"本文": ["あ", None, "う", None], "Label": pd.array([1, 0, None, None], dtype="Int64")}
    )
    assert pairs(frame) == [("あ", 1), ("", 0), ("う", None)]
    corpus = read_corpus(frame)
    assert [type(label) for label in corpus.labels] == [int, int]
    assert corpus.skipped == {"empty rows": 1, "rows with no label": 1}


@reusing_folder
@given(
    st.lists(st.text('あa ,;|\t"\r\n\0'), min_size=1, max_size=5),
    st.sampled_from(",;\t"),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
)
def test_what_the_csv_module_writes_is_read_back(write, texts, separator, encoding):
    rows = [(text, "x") for text in texts]
    write("a.csv", delimited([("text", "label"), *rows], separator).encode(encoding))
    assert pairs("a.csv") == rows


@reusing_folder
@given(st.sampled_from(list(SAVED)), st.integers(0), st.integers(0, 9), st.binary(max_size=4))
@example(name="book.xlsx", position=2, length=1, patch=b"")
def test_damage_gives_documents_or_a_clear_error(write, name, position, length, patch):
    data = Path(write(name, SAVED[name])).read_bytes()
    position %= len(data)
    write(name, data[:position] + patch + data[position + length :])
    with suppress(JpnbError):
        assert all(isinstance(text, str) for text, _ in pairs(name))


def saved(name, rows):
    width = max(map(len, rows))
    padded = [[*row, *[""] * (width - len(row))] for row in rows]
    return workbook(a=rows) if name.endswith("xlsx") else delimited(padded)


@pytest.mark.parametrize("name", ["a.csv", "a.xlsx"])
@pytest.mark.parametrize("gap", [[], [[]]])
@pytest.mark.parametrize(
    ("title", "header"),
    [
        ("分類 すべて 内容 すべて", "No 件名 本文 分類 x"),
        ("分類 すべて 内容 すべて", "No 件名 本文 分類"),
        ("分類 すべて 本文 すべて", "No 件名 内容 担当 x"),
        ("内容 4月分", "No 件名 内容 担当"),
    ],
)
def test_a_title_with_a_columns_name_is_not_the_header(name, gap, title, header, write):
    header = header.split()
    rows = [[1, "件", text, "a", "b"][: len(header)] for text in "あいう"]
    write(name, saved(name, [title.split(), *gap, header, *rows]))
    assert pairs(name, label_column=header[3], labelled=True) == [(text, "a") for text in "あいう"]
    assert [text for text, _ in pairs(name)] == list("あいう")


@pytest.mark.parametrize("name", ["a.csv", "a.xlsx"])
def test_a_narrow_title_above_unknown_names_is_an_error(name, write):
    write(name, saved(name, [["内容", "4月分"], [], ["No", "件名", "お問合せ"], [1, "件", "あ"]]))
    with pytest.raises(JpnbError, match="row 1 could be the header or a title"):
        pairs(name)
    assert pairs(name, text_column="お問合せ") == [("あ", None)]


@pytest.mark.parametrize("word", ["text", "本文"])
def test_a_value_is_not_the_header(word, write):
    for opening in ("内容,分類\n", "内容,分類\n\n", "内容,担当\n", "内容,担当\nう,a\n\n"):
        found = pairs(write("a.csv", f"{opening}{word},a\nあ,b\n"))
        assert [text for text, _ in found[-2:]] == [word, "あ"]
    for opening in ("記事,分類\n", "記事,担当\n" + "う,a\n" * 5):
        with pytest.raises(JpnbError, match="no text column"):
            pairs(write("a.csv", f"{opening}{word},a\nあ,b\n"))


def test_a_whole_number_is_one_label_with_or_without_a_point(write):
    typed = ["1", "1.0", "-2.0", "0.0", "1.10", "01", "1.5", "01.0", "v1.0"]
    write("a.csv", delimited([("text", "label"), *(("1.0", label) for label in typed)]))
    assert pairs("a.csv") == [("1.0", label) for label in ["1", "1", "-2", "0", *typed[4:]]]


def test_a_legend_sheet_holds_no_documents(write):
    legend, data = [["分類", "内容"], ["a", "説明"]], [["本文", "分類"], ["あ", "a"]]
    corpus = read_corpus(write("a.xlsx", workbook(凡例=legend, データ=data)))
    assert (corpus.texts, corpus.ids) == (["あ"], [2])
    assert corpus.skipped == {"sheets with another name for the text (凡例)": 1}


def test_a_dataframes_columns_may_be_numbers():
    frame = pd.DataFrame([["あ", "い", "う"]])
    assert pairs(frame, text_column=0, label_column=1) == [("あ", "い")]
    assert pairs(frame, text_column=[1, 2], label_column=0) == [("い\n\nう", "あ")]


def test_a_labelled_path_with_no_document_is_named(write):
    write("a.txt", "あ")
    write("b.mbox", "")
    assert read_corpus("a=a.txt", "b=b.mbox").skipped == {"sources with no document (b=b.mbox)": 1}
    with pytest.raises(JpnbError, match=r"holds no document, as it is empty\. Check"):
        pairs("b=b.mbox", labelled=True)
