import datetime
import io
import sys
from collections import Counter
from pathlib import Path

import openpyxl
import pytest

from jpnb.errors import JpnbError
from jpnb.sources import read_documents
from jpnb.sources.tables.annotate import is_table, save_annotated


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def annotate(source, output):
    def classify(documents):
        for document in list(documents):
            yield [f"<{document.content}>", 0.5]

    save_annotated(source, output, ["label", "probability"], classify)


def lines(name):
    return Path(name).read_text("utf-8-sig").splitlines()


def test_every_row_and_column_of_a_csv_is_kept():
    Path("a.csv").write_text("一覧\n\n番号;本文;分類\n007;請求書です;a\n\n-8;=1\n9;;b\n", "cp932")
    annotate("a.csv", "b.csv")
    assert lines("b.csv") == [
        "一覧",
        "",
        "番号,本文,分類,jpnb_label,jpnb_probability",
        "007,請求書です,a,<請求書です>,0.5",
        "",
        "-8,'=1,,<=1>,0.5",
        "9,,b,<>,0.5",
    ]


@pytest.mark.parametrize("table", ["本文,分類\nあ,a\n", "内容\nあ\n"])
def test_the_output_is_a_source_with_the_same_documents(table):
    Path("a.csv").write_text(table, "utf-8")
    annotate("a.csv", "b.xlsx")
    annotate("b.xlsx", "c.csv")
    assert list(read_documents("c.csv")) == list(read_documents("a.csv"))
    assert lines("c.csv")[0].endswith("jpnb_label,jpnb_probability,jpnb2_label,jpnb2_probability")


def test_a_workbook_keeps_its_sheets_places_and_types():
    values = [None, "あ", "007", 1234567890123456, datetime.datetime(2024, 1, 2, 3, 4), True]
    header = [None, "text", "a", "b", "c", "d"]
    book = openpyxl.Workbook()
    book.active["B2"] = "表紙"
    book.create_sheet("空")
    for name in ("一月", "二月"):
        sheet = book.create_sheet(name)
        for row in ([], header, values):
            sheet.append(row)
    book.save("a.xlsx")
    annotate("a.xlsx", "b.xlsx")
    copy = openpyxl.load_workbook("b.xlsx")
    assert copy.sheetnames == book.sheetnames
    assert copy["Sheet"]["B2"].value == "表紙"
    for name in ("一月", "二月"):
        assert list(copy[name].values)[1:] == [
            (*header, "jpnb_label", "jpnb_probability"),
            (*values, "<あ>", 0.5),
        ]
    with pytest.raises(JpnbError, match=r"3 sheets.*\.xlsx"):
        annotate("a.xlsx", "b.csv")


@pytest.mark.parametrize("source", ["a.jsonl", "-"])
def test_json_lines_get_a_column_for_every_key(source, monkeypatch):
    data = '{"text": "あ"}\n{"tags": [1], "text": "い"}\n'.encode()
    Path("a.jsonl").write_bytes(data)
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(data)))
    assert is_table(source)
    annotate(source, "b.csv")
    assert lines("b.csv") == [
        "text,tags,jpnb_label,jpnb_probability",
        "あ,,<あ>,0.5",
        "い,[1],<い>,0.5",
    ]


def test_other_sources_are_not_tables():
    Path("a.txt").write_text("こんにちは", "utf-8")
    assert not is_table("a.txt")
    assert not is_table(".")
    with pytest.raises(JpnbError, match="not a table"):
        annotate("a.txt", "b.csv")


def test_the_input_is_never_replaced():
    Path("a.csv").write_text("text\na\n")
    with pytest.raises(JpnbError, match="also the input"):
        annotate("a.csv", "./a.csv")
    assert lines("a.csv") == ["text", "a"]


def test_what_is_not_classified_is_counted_as_in_reading():
    book = openpyxl.Workbook()
    for row in (["一覧"], [], ["件名", "本文"], ["あ", "い"]):
        book.active.append(row)
    book.create_sheet("b").append(["件名", "お問い合わせ"])
    book.save("a.xlsx")
    saving, reading = Counter(), Counter()
    save_annotated("a.xlsx", "b.xlsx", ["x"], lambda found: ([1] for _ in found), skipped=saving)
    list(read_documents("a.xlsx", skipped=reading))
    assert saving == {"title rows": 1, "empty rows": 1, "sheets without the columns (b)": 1}
    assert saving == reading
