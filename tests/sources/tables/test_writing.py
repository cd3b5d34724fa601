import csv
import datetime
import io

import numpy as np
import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from python_calamine import load_workbook

from jpnb.errors import JpnbError
from jpnb.sources.tables.writing import save_table, write_csv


def through_csv(value):
    file = io.StringIO(newline="")
    write_csv(file, ["a", "b"], [[value, "end"]])
    file.seek(0)
    _, (cell, _) = csv.reader(file)
    return cell


@pytest.mark.parametrize("text", ["=1+1", "+A1", "-1+2", "@SUM(1)", " =1", "\n=1", "\ta", "＝1"])
def test_a_formula_stays_text(text):
    assert through_csv(text) == "'" + text


@pytest.mark.parametrize("value", [-1.5, "-1.5", "+3", "-1e-05", "-1,200", np.float64(-0.5), "-"])
def test_a_number_stays_a_number(value):
    assert through_csv(value) == str(value)


@given(st.text('あ=,"\r\n\0'))
def test_any_text_stays_one_cell(text):
    assert through_csv(text) in (text, "'" + text)


@pytest.mark.parametrize(("name", "separator"), [("a.csv", ","), ("a.TSV", "\t")])
def test_delimited_files_have_a_byte_order_mark(name, separator, tmp_path):
    save_table(tmp_path / name, ["=語", "数"], [["髙\ud800", None]])
    expected = "\ufeff'=語,数\r\n髙\ufffd,\r\n".replace(",", separator)
    assert (tmp_path / name).read_bytes() == expected.encode()


def test_a_workbook_keeps_texts_and_types(tmp_path):
    texts = ["=1+1", "007", "#N/A", " a\0\x1b\r\nb ", "_x0041_", "\x01" * 32_767]
    values = [0.1 + 0.2, 3, True, datetime.date(2024, 1, 2), np.float32(0.5)]
    save_table(tmp_path / "a.xlsx", ["a"], [[value] for value in [*texts, *values, 10**18 + 1]])
    sheet = load_workbook(tmp_path / "a.xlsx").get_sheet_by_index(0, load_merged_cells=False)
    assert [row[0] for row in sheet.to_python()] == ["a", *texts, *values, str(10**18 + 1)]
    kinds = [cell.data_type for cell in openpyxl.load_workbook(tmp_path / "a.xlsx").active["A"]]
    assert "".join(kinds) == "sssssssnnbdns"


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [("a.xlsx", "😀" * 16_384, r"row 2.*32,767.*\.csv"), ("a.xls", "a", r"End it in \.csv")],
    ids=["long cell", "other suffix"],
)
def test_a_refusal_leaves_the_old_file(name, text, message, tmp_path):
    (tmp_path / name).write_text("old")
    with pytest.raises(JpnbError, match=message):
        save_table(tmp_path / name, ["a"], [[text]])
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]
