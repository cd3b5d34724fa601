import json

import jinja2
import numpy as np
import pytest

from jpnb.errors import JpnbError
from jpnb.reports.export import save_report
from jpnb.reports.html import render as pages
from jpnb.reports.html.charts import Axis, LineChart, Point, Scale, Series

HOSTILE = "</script><img src=x onerror=alert(1)>\"'<!--"
TEMPLATE = """{% extends "base.html" %}{% import "parts.html" as parts %}
{% block title %}{{ t("Trial", "試し") }}{% endblock %}
{% block content %}<section>{{ parts.line_chart(chart) }}
{{ parts.table(rows, [("name", "name"), ("size", "size", ",d")], page=3) }}</section>{% endblock %}
"""
LINES = {"under": 0.5, "over": 0.52}
WIDE = """{% extends "base.html" %}{% import "parts.html" as parts %}
{% block content %}<section><select><option>a<option>b</select>{{ parts.line_chart(chart) }}
{% call(row, key) parts.table(rows, columns, id="wide", page=2) %}
{% if key == "df" %}{{ row.df }}<small>0.5%</small>{% else %}{{ parts.bar(0.5) }}{% endif %}
{% endcall %}<details><summary>more</summary>foldedaway</details></section>{% endblock %}
"""
CLIPBOARD = """() => {
  const box = document.body.appendChild(document.createElement("textarea"));
  box.focus();
}"""


def compiled(source):
    environment = pages.environment("ja")
    return jinja2.Template.from_code(environment, environment.compile(source), environment.globals)


def pasted(page):
    page.evaluate(CLIPBOARD)
    page.keyboard.press("ControlOrMeta+v")
    return page.locator("textarea").last.input_value()


@pytest.fixture
def wide(tmp_path):
    names = ["=1+1", "＠a", 'x,"y"', *(f"row{n}z" for n in range(21))]
    rows = [
        {"name": name, "df": 7, "odds": -n / 2} | {f"c{c}": f"cell{n}x{c}y" for c in range(9)}
        for n, name in enumerate(names, 1)
    ]
    columns = [("name", "name"), ("df", "df", "custom"), ("name", "", "custom")]
    columns += [("odds", "odds", "+.1f"), *((f"c{c}", f"a long heading {c}") for c in range(9))]
    lines = [Series(name, [Point(0, 0), Point(0.5, y), Point(1, 1)]) for name, y in LINES.items()]
    chart = LineChart(Axis("x"), Axis("y"), lines)
    path = tmp_path / "wide.html"
    html = pages.render(compiled(WIDE), "ja", rows=rows, columns=columns, chart=chart)
    path.write_text(html, encoding="utf-8")
    return path


@pytest.fixture
def trial(tmp_path):
    template = compiled(TEMPLATE)
    points = [Point(1, 0.5, 0.4, 0.6, HOSTILE, marked=True), Point(9, 0.7), Point(5, np.nan)]
    chart = LineChart(Axis("x", log=True), Axis("y", ".0%"), [Series(HOSTILE, points)])
    names = [HOSTILE, "ＡＢＣ", "a\x1b\u202e\ud800", "い", "あ"]
    rows = [{"name": n, "size": s} for n, s in zip(names, [9, 1000, None, 20, 3], strict=True)]
    path = tmp_path / "trial.html"
    html = pages.render(template, "ja", chart=chart, rows=rows, data={"names": names})
    path.write_text(html, encoding="utf-8")
    return path


def test_users_text_stays_text(open_page, trial):
    page = open_page(trial)
    assert page.title() == "試し"
    assert page.locator("td:first-child").all_inner_texts() == [
        HOSTILE,
        "ＡＢＣ",
        r"a\x1b\u202e\ud800",
    ]
    assert json.loads(page.text_content("#data"))["names"][0] == HOSTILE
    assert page.locator(".dot").count() == 2
    page.locator(".dot").first.hover()
    assert page.inner_text("#tip") == f"{HOSTILE}\nx: 1\ny: 50% (40% – 60%)\n{HOSTILE}"
    assert page.locator("img").count() == 0


def test_a_table_sorts_unfolds_and_searches(open_page, trial):
    page = open_page(trial)
    page.click("th.number")
    page.click(".more")
    assert page.locator("td.number").all_inner_texts() == ["1,000", "20", "9", "3", "–"]
    page.click("th.number")
    assert page.locator("td.number").all_inner_texts() == ["3", "9", "20", "1,000", "–"]
    page.fill("input", "abc")
    assert page.locator("td").all_inner_texts() == ["ＡＢＣ", "1,000"]


def test_a_table_downloads_as_shown_with_its_folded_rows(open_page, wide, downloaded):
    page = open_page(wide)
    rows = [row[:3] for row in downloaded(page, "#wide")]
    assert len(rows) == 25
    assert rows[:4] == [
        ["name", "df", "odds"],
        ["'=1+1", "7 0.5%", "-0.5"],
        ["'＠a", "7 0.5%", "-1.0"],
        ['x,"y"', "7 0.5%", "-1.5"],
    ]
    page.fill("input", "row2")
    page.click("th.number")
    page.click("th.number")
    assert [row[0] for row in downloaded(page, "#wide")] == ["name", "row20z", "row2z"]


def test_copied_cells_stay_apart(open_page, wide):
    page = open_page(wide)
    page.click(".copy")
    lines = pasted(page).splitlines()
    assert len(lines) == 25
    assert lines[1].startswith("'=1+1\t7 0.5%\t-0.5\tcell1x0y")
    page.evaluate("document.activeElement.blur()")
    page.evaluate("getSelection().selectAllChildren(document.querySelector('tbody'))")
    page.keyboard.press("ControlOrMeta+c")
    assert pasted(page).splitlines() == lines[1:3]


def test_printing_loses_no_row_or_column(open_page, wide, printed, assert_readable):
    page = open_page(wide)
    text = printed(page)
    assert all(f"cell{n}x{c}y" in text for n in range(1, 25) for c in range(9))
    assert "foldedaway" in text
    assert page.locator("tbody tr").count() == 2
    assert_readable(page)


def test_a_picker_starts_afresh_after_back(open_page, wide):
    page = open_page(wide)
    page.select_option("select", "b")
    page.goto("about:blank")
    page.go_back()
    assert page.input_value("select") == "a"


def test_a_tooltip_names_the_nearest_line(open_page, wide):
    page = open_page(wide)
    for number, name in enumerate(LINES):
        page.locator(".dot").nth(3 * number + 1).hover(force=True)
        assert page.inner_text("#tip").splitlines()[::4] == [name]
    page.locator(".dot").first.hover(force=True)
    assert sorted(page.inner_text("#tip").splitlines()[::4]) == sorted(LINES)


def test_a_page_works_inside_a_notebook(open_page, trial, tmp_path):
    notebook = tmp_path / "notebook.html"
    frame = pages.notebook_frame(trial.read_text("utf-8"))
    notebook.write_text(f'<meta charset="utf-8">{frame}', encoding="utf-8")
    inside = open_page(notebook).frame_locator("iframe")
    inside.locator(".more").click()
    assert inside.locator("tbody tr").count() == 5


@pytest.mark.parametrize(
    ("axis", "values", "expected"),
    [
        (Axis("", ".1%"), [0.912, 0.968], ["92%", "93%", "94%", "95%", "96%"]),
        (Axis("", log=True), [80, 300_000], ["100", "1,000", "10,000", "100,000"]),
        (Axis("", log=True), [6, 9], ["6", "6.5", "7", "7.5", "8", "8.5", "9"]),
        (Axis("", ".1%"), [1, 1], ["98%", "98.5%", "99%", "99.5%", "100%"]),
        (Axis(""), [0, 0], ["−0.02", "−0.01", "0", "0.01", "0.02"]),
    ],
)
def test_ticks_are_round_numbers(axis, values, expected):
    assert [text for _, text in Scale(axis, values).ticks()] == expected


def test_a_reports_name_chooses_its_form(tmp_path):
    forms = {
        "page": lambda: "<p>頁",
        "data": lambda: {1: np.array([np.nan, 2])},
        "sheets": lambda: {"first": [["a"], ["=1+1"]], "second": [["b"]]},
    }
    for name in ("x.HTML", "x.json", "x.csv"):
        save_report(tmp_path / name, **forms)
    assert (tmp_path / "x.HTML").read_text("utf-8") == "<p>頁"
    assert json.loads((tmp_path / "x.json").read_bytes()) == {"1": [None, 2]}
    assert (tmp_path / "x.csv").read_bytes() == b"\xef\xbb\xbfa\r\n'=1+1\r\n"
    with pytest.raises(JpnbError, match="not a report's name"):
        save_report(tmp_path / "x.pdf", **forms)
