import datetime
import re
import struct
from pathlib import Path
from xml.etree import ElementTree
from zipfile import ZipFile

import openpyxl
import pytest
import xlsxwriter

from jpnb.errors import JpnbError
from jpnb.sources import read_corpus

TABLE = [
    ["番号", "本文", "分類", "原価"],
    [1, "あ", "b", 100],
    [2, "いい", None, 200],
    [3, "ううう"],
]
MANY_LABELS = ["a", "=1+1", 'say "x", <y>', *(f"ラベル{number}" for number in range(60))]
# One transparent pixel.
GIF = b"GIF89a\1\0\1\0\x80\0\0\0\0\0\xff\xff\xff!\xf9\4\1\0\0\0\0,\0\0\0\0\1\0\1\0\0\2\2D\1\0;"


def styled(name, *, as_table=False):
    """Save a workbook with much that a library would drop on loading and saving it."""
    Path("dot.gif").write_bytes(GIF)
    with xlsxwriter.Workbook(name) as book:
        sheet = book.add_worksheet("一覧")
        sheet.merge_range("A1:H1", "4月の問い合わせ")
        for number, row in enumerate(TABLE, 2):
            sheet.write_row(number, 0, row, book.add_format({"bold": number == 2}))
            sheet.write(number, 4, "税込" if number == 2 else f"=D{number + 1}*1.1")
        if as_table:
            sheet.add_table("A3:E6", {"columns": [{"header": h} for h in [*TABLE[0], "税込"]]})
        else:
            sheet.autofilter("A3:E6")
        sheet.set_column("B:B", 40)
        sheet.set_column("D:D", None, None, {"hidden": True})
        sheet.set_column("F:XFD", None, None, {"hidden": True})
        sheet.set_row(4, None, None, {"hidden": True})
        sheet.data_validation("C4:C6", {"validate": "list", "source": ["a", "b"]})
        sheet.conditional_format("A4:A6", {"type": "data_bar", "bar_solid": True})
        sheet.add_sparkline("A1", {"range": "一覧!A4:A6"})
        sheet.write_comment("B4", "メモ")
        sheet.insert_textbox("A10", "注意")
        sheet.insert_image("A20", "dot.gif")
        chart = book.add_chart({"type": "bar"})
        chart.add_series({"values": "=一覧!$A$4:$A$6"})
        sheet.insert_chart("A25", chart)
        example = book.add_worksheet("記入例")
        example.write_column("A1", ["本文", "秘密"])
        example.hide()
    return name


def parts(name):
    with ZipFile(name) as archive:
        return {part: archive.read(part) for part in archive.namelist()}


def rewrite(name, changed):
    with ZipFile(name, "w") as archive:
        for part, data in changed.items():
            archive.writestr(part, data)


def hidden(name):
    """Return the names of the hidden sheets and columns, and the numbers of the hidden rows."""
    book = openpyxl.load_workbook(name)
    sheet = book["一覧"]
    runs = [range(d.min, d.max + 1) for d in sheet.column_dimensions.values() if d.hidden]
    return (
        [each.title for each in book if each.sheet_state != "visible"],
        [cell.value for cell in sheet[3] if cell.value and any(cell.column in run for run in runs)],
        [number for number, row in sheet.row_dimensions.items() if row.hidden],
    )


HIDDEN = (["記入例"], ["原価", "jpnb_check"], [5])


def test_only_the_sheet_and_its_bookkeeping_change(annotate):
    assert annotate(styled("a.xlsx"), "b.xlsx")["hidden sheets (記入例)"] == 1
    before, after = parts("a.xlsx"), parts("b.xlsx")
    assert before.keys() == after.keys()
    changed = {part for part in before if before[part] != after[part]}
    assert changed == {"xl/worksheets/sheet1.xml", "xl/styles.xml", "xl/workbook.xml"}
    old, new = (
        ElementTree.fromstring(each["xl/worksheets/sheet1.xml"]) for each in (before, after)
    )
    assert [each.tag for each in old] == [each.tag for each in new]
    for path in (".//{*}c", ".//{*}dataValidation", "{*}extLst", "{*}conditionalFormatting"):
        kept = [set(map(ElementTree.tostring, root.iterfind(path))) for root in (old, new)]
        assert set() < kept[0] <= kept[1]
    assert hidden("b.xlsx") == HIDDEN


@pytest.mark.filterwarnings("ignore:.*extension is not supported")
def test_libreoffice_opens_the_copy_and_its_saved_file_can_go_round_again(annotate, libreoffice):
    annotate(styled("a.xlsx"), "b.xlsx")
    annotate(styled("table.xlsx", as_table=True), "c.xlsx", labels=MANY_LABELS)
    few, many = libreoffice("xlsx", "b.xlsx", "c.xlsx")
    assert hidden(few) == HIDDEN
    assert {"xl/charts/chart1.xml", "xl/media/image1.gif"} <= parts(few).keys()
    book = openpyxl.load_workbook(few)
    sheet = book["一覧"]
    assert [cell.value for cell in sheet[6]][4:8] == ["=D6*1.1", "a", "<ううう>", 2]
    assert sheet.auto_filter.ref == "A3:L6"
    dropdowns = {str(each.sqref): each.formula1 for each in sheet.data_validations.dataValidation}
    assert dropdowns["I4:I6"] == '"a,b"'
    sheet["I6"] = "b"
    book.save(few)
    annotate(few, "d.xlsx", labels=("b", "a"))
    assert read_corpus("d.xlsx").ids == [4, 6]
    annotate(many, "e.xlsx", labels=MANY_LABELS[::-1])
    book = openpyxl.load_workbook("e.xlsx")
    assert [cell.value for cell in book["jpnb_labels"]["A"]] == MANY_LABELS[::-1]
    assert len(book["一覧"].data_validations.dataValidation) == 2


@pytest.mark.parametrize("suffix", ["xls", "ods"])
def test_what_other_formats_hide_stays_hidden(suffix, annotate, libreoffice):
    [source] = libreoffice(suffix, styled("a.xlsx"))
    annotate(source, "b.xlsx")
    assert hidden("b.xlsx") == HIDDEN


def test_what_a_binary_workbook_hides_stays_hidden(annotate):
    def record(kind, body=b""):
        return (
            bytes([kind] if kind < 128 else [kind & 127 | 128, kind >> 7])
            + bytes([len(body)])
            + body
        )

    def text(value):
        return struct.pack("<I", len(value)) + value.encode("utf-16-le")

    sheet = record(129) + record(148, struct.pack("<4I", 2, 5, 0, 3))
    sheet += record(60, struct.pack("<4IH", 3, 3, 2560, 0, 1)) + record(145)
    for number, row in enumerate(TABLE, 2):
        sheet += record(0, struct.pack("<2IH3BI", number, 0, 300, 0, 16 * (number == 4), 0, 0))
        for index, cell in enumerate(row):
            sheet += record(6, struct.pack("<2I", index, 0) + text(str(cell or "")))
    entry = record(156, struct.pack("<2I", 0, 1) + text("rId1") + text("一覧"))
    link = '<Relationship Id="rId1" Type="x/worksheet" Target="worksheets/sheet1.bin"/>'
    package = '<Relationship Id="rId1" Type="x/officeDocument" Target="xl/workbook.bin"/>'
    rewrite(
        "a.xlsb",
        {
            "_rels/.rels": f"<Relationships>{package}</Relationships>",
            "xl/workbook.bin": record(131) + record(143) + entry + record(144) + record(132),
            "xl/_rels/workbook.bin.rels": f"<Relationships>{link}</Relationships>",
            "xl/worksheets/sheet1.bin": sheet + record(146) + record(130),
        },
    )
    annotate("a.xlsb", "b.xlsx")
    assert hidden("b.xlsx") == ([], *HIDDEN[1:])


def test_a_csv_leaves_out_what_was_hidden(annotate):
    skipped = annotate(styled("a.xlsx"), "b.csv")
    text = Path("b.csv").read_text("utf-8")
    assert "ううう" in text
    assert not re.search("原価|100|いい|秘密", text)
    assert sum(count for things, count in skipped.items() if "hidden" in things) == 3


def test_the_words_of_a_hidden_column_stay_hidden(annotate):
    for output in ("b.xlsx", "b.csv"):
        annotate(styled("a.xlsx"), output, columns=["原価"])
    assert hidden("b.xlsx")[1] == ["原価", "jpnb_why", "jpnb_check"]
    assert "jpnb_why" not in Path("b.csv").read_text("utf-8")


def test_an_excel_table_takes_the_new_columns_in(annotate):
    annotate(styled("a.xlsx", as_table=True), "b.xlsx", labels=MANY_LABELS)
    book = openpyxl.load_workbook("b.xlsx")
    [table] = book["一覧"].tables.values()
    assert table.ref == table.autoFilter.ref == "A3:L6"
    assert table.column_names == [cell.value for cell in book["一覧"][3]]
    assert book.defined_names["jpnb_labels"].value == "jpnb_labels!$A$1:$A$63"
    assert [(c.value, c.data_type) for c in book["jpnb_labels"]["A"]] == [
        (n, "s") for n in MANY_LABELS
    ]
    assert "jpnb_labels" not in str(read_corpus("b.xlsx").skipped)


def test_a_second_round_changes_nothing_if_the_answers_are_the_same(annotate):
    annotate(styled("a.xlsx"), "b.xlsx", labels=MANY_LABELS)
    annotate("b.xlsx", "c.xlsx", labels=MANY_LABELS)
    assert parts("b.xlsx") == parts("c.xlsx")


def test_xml_with_prefixes_and_no_cell_addresses(annotate):
    book = openpyxl.Workbook()
    book.active.append(["本文"])
    book.save("a.xlsx")
    cells = ["本文", "<![CDATA[</x:row>]]>", "い"]
    rows = "".join(
        f"<x:row><x:c t='inlineStr'><x:is><x:t>{c}</x:t></x:is></x:c><x:c/></x:row>" for c in cells
    )
    sheet = (
        "<x:worksheet xmlns:x='http://schemas.openxmlformats.org/spreadsheetml/2006/main'>"
        f"<!-- <x:sheetData> --><x:sheetData>{rows}</x:sheetData></x:worksheet>"
    )
    rewrite("a.xlsx", parts("a.xlsx") | {"xl/worksheets/sheet1.xml": sheet})
    annotate("a.xlsx", "b.xlsx")
    values = list(openpyxl.load_workbook("b.xlsx").active.values)
    assert [row[:2] for row in values] == [("本文", "jpnb_label"), ("</x:row>", "a"), ("い", "a")]


def test_macros_stay_only_under_a_name_that_allows_them(annotate):
    Path("macros.bin").write_bytes(b"stand-in")
    with xlsxwriter.Workbook("a.xlsm") as book:
        book.add_worksheet().write_column("A1", ["本文", "あ"])
        book.add_vba_project("macros.bin")
    for output, has_macros in (("b.xlsm", True), ("b.xlsx", False)):
        annotate("a.xlsm", output)
        saved = parts(output)
        assert ("xl/vbaProject.bin" in saved) == has_macros
        assert (b"macroEnabled" in saved["[Content_Types].xml"]) == has_macros
        assert (b"vbaProject" in saved["xl/_rels/workbook.xml.rels"]) == has_macros


def test_every_sheet_keeps_its_places_and_types(annotate):
    values = [None, "あ", "007", datetime.datetime(2024, 1, 2, 3, 4), True]
    book = openpyxl.Workbook()
    book.active["B2"] = "表紙"
    for name in ("一月", "二月"):
        sheet = book.create_sheet(name)
        for row in ([], [None, "text", "a", "b", "c"], values):
            sheet.append(row)
    book.save("a.xlsx")
    annotate("a.xlsx", "b.xlsx")
    copy = openpyxl.load_workbook("b.xlsx")
    assert [list(copy[name].values)[2][:6] for name in ("一月", "二月")] == [(*values, "a")] * 2
    with pytest.raises(JpnbError, match=r"2 sheets.*\.xlsx.*--sheet"):
        annotate("a.xlsx", "b.csv")
    annotate("a.xlsx", "b.csv", sheet="二月")
    assert read_corpus("b.csv").texts == ["あ"]
