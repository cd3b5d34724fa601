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


@pytest.fixture
def trial(tmp_path):
    environment = pages.environment("ja")
    template = jinja2.Template.from_code(
        environment, environment.compile(TEMPLATE), environment.globals
    )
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
