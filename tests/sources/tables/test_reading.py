import csv
import datetime
import gzip
import io
import json
import struct
from collections import Counter
from contextlib import suppress
from itertools import permutations
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

import openpyxl
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
import xlsxwriter
from hypothesis import HealthCheck, example, given, settings
from hypothesis import strategies as st

from jpnb.errors import JpnbError, LimitError
from jpnb.sources import read_corpus, read_documents, read_keywords, streams
from jpnb.sources.tables import parquet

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


@pytest.mark.parametrize("error", ["#SPILL!", "#CALC!", "#BUSY!", "#スピル!", "Err:502", "#N/A"])
def test_a_failed_formula_is_an_empty_cell(error, write):
    rows = [["text", "label", "x"], ["あ", error, error], [error, "#最高!", 1]]
    for name in (write("a.csv", delimited(rows)), write("a.xlsx", workbook(a=rows))):
        found = list(read_documents(name, columns=["x"]))
        assert found == [(2, "あ", None, {"x": ""}), (3, "", "#最高!", {"x": "1"})]


@pytest.mark.parametrize("encodings", list(permutations(["utf-8", "cp932", "euc_jp"], 2)))
@pytest.mark.parametrize(("before", "after"), [(2, 30), (30, 1)])
@pytest.mark.parametrize("block_bytes", [257, 1 << 20])
def test_the_first_row_in_another_encoding_is_named(
    encodings, before, after, block_bytes, write, monkeypatch
):
    monkeypatch.setattr(streams, "BLOCK_BYTES", block_bytes)
    row = '"荷物が\n届きません",配送\n'
    first, second = encodings
    write("a.csv", ("本文,分類\n" + row * before).encode(first) + (row * after).encode(second))
    with pytest.raises(JpnbError, match=f"row {before + 2} is in another encoding"):
        pairs("a.csv")


def test_one_cut_character_is_not_another_encoding(write):
    write("a.csv", "text,label\n荷物が届きません".encode()[:-1] + b",a\n")
    assert pairs("a.csv") == [("荷物が届きませ\ufffd", "a")]


def test_sheets_are_chosen_by_name_or_number_and_hidden_ones_are_skipped(write):
    book = openpyxl.load_workbook(io.BytesIO(workbook(表紙=[["説明"]], Ａ=[["text"], ["あ"]])))
    book.create_sheet("例").append(["text"])
    book["例"].append(["い"])
    book["例"].sheet_state = "hidden"
    book.save("a.xlsx")
    assert read_corpus("a.xlsx").skipped["hidden sheets (例)"] == 1
    choices = [None, "a", 3, ["例", "Ａ"]]
    texts = ["".join(read_corpus("a.xlsx", sheet=sheet).texts) for sheet in choices]
    assert texts == ["あ", "あ", "い", "あい"]
    with pytest.raises(JpnbError, match=r'no sheet "b".*表紙'):
        pairs("a.xlsx", sheet="b")
    with pytest.raises(JpnbError, match="sheet 表紙: has no text column"):
        pairs("a.xlsx", sheet=["表紙", "Ａ"])


def zipped(**members):
    data = io.BytesIO()
    with ZipFile(data, "w", ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return data.getvalue()


def test_encrypted_files_are_called_encrypted(write):
    opening = struct.pack("<4H2H2I", 0x809, 16, 0x600, 5, 0, 1997, 0, 6)
    password = struct.pack("<5H", 0x2F, 6, 0, 1, 1)
    manifest = {"META-INF/manifest.xml": "<manifest:encryption-data/>"}
    write("a.xls", opening + password + struct.pack("<2H", 10, 0))
    write("a.ods", zipped(mimetype="", **manifest))
    for name in ("a.xls", "a.ods"):
        with pytest.raises(JpnbError, match="is encrypted"):
            pairs(name)


def test_a_text_that_many_cells_share_counts_for_each(write):
    with xlsxwriter.Workbook("a.xlsx") as book:
        book.add_worksheet().write_column("A1", ["text", *["あ" * 30_000] * 3000])
    cell = f'<table:table-cell office:value-type="string"><text:p>{"あ" * 30_000}</text:p>'
    row = f'<table:table-row table:number-rows-repeated="3000">{cell}</table:table-cell>'
    write("a.ods", zipped(**{"content.xml": f"<table:table>{row}</table:table-row></table:table>"}))
    for name in ("a.xlsx", "a.ods"):
        with pytest.raises(LimitError, match="expands"):
            pairs(name)


def test_a_models_columns_must_all_be_there(write):
    for source in (
        write("a.csv", "本文\nあ\n"),
        write("a.jsonl", '{"本文": "あ"}'),
        pd.DataFrame({"本文": ["あ"]}),
    ):
        with pytest.raises(JpnbError, match=r'no column "件名".*trained on 件名 \+ 本文'):
            pairs(source, usual_columns=["件名", "本文"])
        assert pairs(source, usual_columns=["件名", "本文"], text_column="本文") == [("あ", None)]


def test_the_columns_that_were_read_are_named(write):
    notes = []
    pairs(write("a.xlsx", XLSX), labelled=True, notify=notes.append)
    assert notes == ["Read a.xlsx, sheet a: text from 本文, label from 分類"]


def test_a_label_is_the_same_from_a_frame_and_from_a_file(write):
    frame = pd.DataFrame({"text": ["あ", "い"], "label": [1, None]})
    write("a.csv", "text,label\nう,1\nえ,2\n")
    assert read_corpus(frame, "a.csv").labels == [1, 1, 2]
    assert read_corpus("a.csv", frame).labels == ["1", "2", "1"]


@pytest.mark.parametrize("make", [pl.DataFrame, pl.LazyFrame, pa.table, pd.DataFrame])
def test_any_librarys_table_is_a_source(make):
    table = make(
        {"本文": ["あ", None, "う"], "label": [1.0, None, None], "tags": [["b", "a"], None, []]}
    )
    assert pairs(table, labelled=True) == [("あ", 1)]
    assert pairs(table, tags=True, labelled=True) == [("あ", ("a", "b")), ("う", ())]
    assert [each.id for each in read_documents(table, keep_empty_rows=True)] == [0, 1, 2]


@pytest.mark.parametrize("reader", ["pyarrow", "polars", None])
def test_parquet_is_read_by_whichever_reader_is_there(reader, write, pipe, monkeypatch):
    monkeypatch.setattr(parquet, "find_spec", lambda name: name == reader)
    pl.DataFrame(ROWS, schema=["text", "label"], orient="row").write_parquet("a.parquet")
    if reader is None:
        with pytest.raises(JpnbError, match="pip install pyarrow"):
            pairs("a.parquet")
        return
    data = Path("a.parquet").read_bytes()
    assert pairs("a.parquet") == pairs(pipe(data)) == ROWS
    with pytest.raises(JpnbError, match="damaged"):
        pairs(write("b.parquet", data[:-20]))


def test_each_line_may_be_a_text(write, pipe):
    text = "本文\r\n\r\nあ,\tい\r\n"
    for source in (write("a.txt", text.encode("cp932")), pipe(text)):
        corpus = read_corpus(source, lines=True)
        assert (corpus.ids, corpus.texts) == ([1, 3], ["本文", "あ,\tい"])
    write("tree/x/a.txt", "あ\nい")
    write("tree/y/a.txt", "う")
    assert pairs("tree", write("b.csv", "text,label\nえ,z"), lines=True, labelled=True) == list(
        zip("あいうえ", "xxyz", strict=True)
    )


@pytest.mark.parametrize("name", ["a.txt", "a.train", "a.tsv"])
@pytest.mark.parametrize(
    "line", ["__label__{1} {0}", "__label__{1}\t{0}", "__label__{1} , {0}", "{0} __label__{1}"]
)
def test_fasttext_lines_bring_their_labels(name, line, write):
    rows = [("返品 し たい", "返品"), ("届か ない", "1"), ("遅い", "1")]
    assert pairs(write(name, "\n".join(line.format(*row) for row in rows)), labelled=True) == rows


def test_keywords_are_read_by_label(write):
    write("a.csv", "ラベル,キーワード\n返品,返品、返金\n配送,届く\n返品,交換\n返品,返品\n")
    assert read_keywords("a.csv") == {"返品": ["返品", "返金", "交換"], "配送": ["届く"]}
    for table, message in [
        ("label,keyword\na,あ\n,い\n", "row 3 has no label"),
        ("返品,返金\n配送,届く\n", "no keyword column"),
        ("label,keyword\n", "holds no keyword"),
    ]:
        with pytest.raises(JpnbError, match=message):
            read_keywords(write("b.csv", table))
