"""The review loop, and the options that name a command's input."""

import io
import json
import shutil
import sys
from pathlib import Path

import openpyxl
import pytest

from jpnb.cli import main

TEXTS = {
    "返品": ["商品を返品したいです", "サイズ違いで返品します", "不良品の返品をお願いします"],
    "配送": ["荷物が届きません", "荷物の到着が遅いです", "荷物はいつ届きますか"],
}
ROWS = [(text, label) for label, texts in TEXTS.items() for text in texts]


@pytest.fixture
def run(capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(line, status=0):
        assert main(line.split()) == status
        return capsys.readouterr()

    book = openpyxl.Workbook()
    for row in [
        ("本文", "分類"),
        *ROWS,
        ("荷物が壊れていました",),
        ("返品の送料",),
        (None, "配送"),
    ]:
        book.active.append(row)
    book.save("a.xlsx")
    Path("a.csv").write_text("本文,分類\n" + "".join(f"{a},{b}\n" for a, b in ROWS), "utf-8")
    run("train a.csv -o m.jpnb")
    return run


def table(name):
    header, *rows = openpyxl.load_workbook(name).active.values
    return [dict(zip(header, row, strict=True)) for row in rows]


def type_in(name, column, cells):
    book = openpyxl.load_workbook(name)
    place = [cell.value for cell in book.active[1]].index(column) + 1
    for row, value in cells.items():
        book.active.cell(row, place, value)
    book.save(name)


def test_corrections_go_round_the_loop(run):
    assert "sheet Sheet: text from 本文" in run("classify m.jpnb a.xlsx -o b.xlsx").err
    rows = table("b.xlsx")
    assert [row["jpnb_label"] for row in rows[-3:]] == ["配送", "返品", None]
    assert "荷物" in rows[-3]["jpnb_why"]
    assert {row["本文"] for row in rows if row["jpnb_review"]} == {
        "荷物が壊れていました",
        "返品の送料",
    }

    type_in("b.xlsx", "jpnb_correct", {2: "配送", 8: "破損"})
    output = run("learn m.jpnb b.xlsx --format json")
    assert "label from jpnb_correct or else 分類" in output.err
    assert json.loads(output.out).items() >= {"added": 2, "moved": 1, "skipped": 5}.items()

    run("classify m.jpnb b.xlsx -o c.xlsx")
    rows = table("c.xlsx")
    assert [row["jpnb_correct"] for row in rows if row["jpnb_correct"]] == ["配送", "破損"]
    assert [row["本文"] for row in rows if row["jpnb_review"]] == ["返品の送料"]
    assert rows[0]["jpnb_p(破損)"] > 0


def test_typing_over_a_guess_changes_no_model(run):
    run("classify m.jpnb a.xlsx -o b.xlsx")
    type_in("b.xlsx", "jpnb_label", {8: "破損"})
    before = Path("m.jpnb").read_bytes()
    assert "jpnb_correct" in run("learn m.jpnb b.xlsx", status=1).err
    assert Path("m.jpnb").read_bytes() == before


@pytest.mark.parametrize("command", ["classify m.jpnb -", "vocab -", "evaluate -", "vocab x=-"])
def test_input_on_stdin_is_never_replaced(command, run, monkeypatch):
    data = Path("a.csv").read_bytes()
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(data)))
    assert "part of this command's input" in run(f"{command} -o a.csv", status=1).err
    assert Path("a.csv").read_bytes() == data


def test_stdin_may_replace_another_file(run, monkeypatch):
    shutil.copy("a.csv", "old.csv")
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO("本文\n荷物\n".encode())))
    run("classify m.jpnb - -o old.csv")
    assert "荷物,配送" in Path("old.csv").read_text("utf-8")


def test_a_second_label_column_is_an_error(run):
    output = run("train a.csv -o x.jpnb --label-column 分類 --label-column 本文", status=2)
    assert "--label-column is given twice" in output.err


def test_options_choose_the_sheet_the_header_and_lines(run):
    assert (
        len(run("classify m.jpnb a.xlsx --sheet 1 --header-row 1 --format jsonl").out.split("\n"))
        == 10
    )
    assert "no sheet" in run("classify m.jpnb a.xlsx --sheet 2 -o b.xlsx", status=1).err
    Path("a.txt").write_text("荷物の到着\n\n返品します\n", "utf-8")
    lines = run("classify m.jpnb a.txt --lines --format jsonl").out.splitlines()
    assert [(row["id"], row["label"]) for row in map(json.loads, lines)] == [
        (1, "配送"),
        (3, "返品"),
    ]


def test_tags_go_round_the_loop(run):
    both = ("届いた荷物を返品したいです", "配送、返品")
    rows = [*ROWS, both, ("こんにちは", "")] * 3
    Path("t.csv").write_text("本文,タグ\n" + "".join(f"{a},{b}\n" for a, b in rows), "utf-8")
    assert "--tags" in run("train t.csv -o t.jpnb", status=1).err
    run("train t.csv --tags --no-characters -o t.jpnb")
    record = json.loads(run(f"classify t.jpnb --text {both[0]} --format jsonl").out)
    assert sorted(record["tags"]) == sorted(record["probabilities"]) == ["返品", "配送"]
    for form in ("table", "csv"):
        assert "tags" in run(f"classify t.jpnb a.csv --top 1 --format {form}").out

    run("classify t.jpnb a.xlsx -o b.xlsx")
    assert [row["jpnb_tags"] for row in table("b.xlsx")[-3:]] == ["配送", "返品", None]
    type_in("b.xlsx", "jpnb_correct", {2: "返品, 配送", 8: "(none)"})
    output = run("learn t.jpnb b.xlsx --format json")
    assert "rows with no label and no jpnb_correct: 1" in output.err
    assert json.loads(output.out).items() >= {"added": 2, "moved": 1, "skipped": 5}.items()
    type_in("b.xlsx", "jpnb_tags", {9: "配送"})
    assert "jpnb_tags was changed" in run("classify t.jpnb b.xlsx -o c.xlsx", status=1).err


def test_a_missing_feature_column_is_an_error(run):
    rows = "".join(f"{text},{label},{place % 2}\n" for place, (text, label) in enumerate(ROWS))
    Path("f.csv").write_text(f"本文,分類,星\n{rows}", "utf-8")
    run("train f.csv --feature-column 星 -o f.jpnb")
    assert "more from 星" in run("classify f.jpnb f.csv -o b.csv").err
    for arguments in ("a.csv", "a.csv -o b.csv"):
        assert 'no column "星"' in run(f"classify f.jpnb {arguments}", status=1).err
    assert "星" in run("classify f.jpnb --text 荷物", status=2).err


def test_the_training_table_named_again_gives_only_its_unlabelled_rows(run):
    Path("a.txt").write_text("荷物の到着\n返品します\n返金\n", "utf-8")
    line = "train a.xlsx --unlabelled a.xlsx --unlabelled a.txt -o u.jpnb --force"
    output = run(line)
    assert "3 texts" in output.out
    assert "--lines" in output.err
    assert "5 texts" in run(f"{line} --lines").out
