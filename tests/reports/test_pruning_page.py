import csv
import html
import json

import pandas as pd
import pytest

import jpnb

HOSTILE = "=1+1</script><img src=x onerror=alert(1)>"


@pytest.fixture(scope="module")
def report(sample):
    texts, labels = sample
    return jpnb.prune(texts, [HOSTILE if label == "spam" else label for label in labels])


def command(settings):
    return f"jpnb train '{HOSTILE}' {settings}"


@pytest.fixture(scope="module")
def path(report, tmp_path_factory):
    report.save(path := tmp_path_factory.mktemp("pruning") / "pruning.html", command=command)
    return path


def saved_by(page, selector):
    with page.expect_download() as download:
        page.click(selector)
    return download.value.path().read_text("utf-8-sig")


def test_the_page_in_use(open_page, report, tmp_path):
    report.save(path := tmp_path / "pruning.html", lang="ja", command=f"jpnb train '{HOSTILE}'")
    page = open_page(path, 380)
    assert page.inner_text("#train") == f"jpnb train '{HOSTILE}'"
    assert f"{report.recommended['accuracy']:.1%}" in page.get_attribute(".ring + .dot", "data-tip")
    page.fill("#doubtful_words input", "振込み")
    assert page.locator("#doubtful_words td").all_inner_texts()[1:5] == [
        *("振込み", "ham", "3 / 111", "1 / 90")
    ]
    assert HOSTILE in page.locator("#telling_stopwords td").all_inner_texts()
    assert saved_by(page, "[data-list='stopwords.txt']") == report.stopword_list()
    assert "\n暗証番号  # 7 documents: " in saved_by(page, "[data-list='compounds.txt']")
    assert page.evaluate("document.documentElement.scrollWidth") == 380


def test_a_point_changes_the_command_and_the_dropped_words(
    open_page, downloaded, report, sample, path
):
    page = open_page(path)
    assert page.inner_text("#train") == command(report.settings)
    page.fill("#lookup", "振り込み")
    for cutoff, fate in ((2, "Kept"), (5, "Too rare")):
        row = report.curves.query("curve == 'cutoff' and min_df == @cutoff").index[0]
        page.press(f".dot[data-key='{row}']", "Enter")
        assert page.inner_text("#train") == command(report.settings_at(row))
        assert page.inner_text("#detail .fate").startswith(fate)
        assert page.inner_text("#detail mark") == "振込み"
        assert downloaded(page, "#funnel")[-1][:2] == ["Kept", f"{report.curves.terms[row]:,}"]
        assert max(int(each[1]) for each in downloaded(page, "#dropped")[1:]) == cutoff - 1
    assert "min_df 5" in page.inner_text("#detail .fate")

    def words(**settings):
        table = (
            jpnb.Classifier(**report.settings_at(row) | settings).fit(*sample).vocabulary_report()
        )
        return table[~table.pos.str.contains("|", regex=False) & (table.label == "ham")]

    rows = list(csv.reader(saved_by(page, "#all-dropped").splitlines()))
    too_rare = [each for each in rows if each[-1] == "Too rare"]
    assert len(too_rare) == len(words(min_df=1)) - len(words())

    page.click(".ring + .dot")
    assert page.input_value("#point") != str(row)
    page.select_option("#point", "0")
    page.goto("about:blank")
    page.go_back()
    assert page.inner_text("#train") == command(report.settings_at(int(page.input_value("#point"))))


def test_it_is_readable_and_prints_whole(open_page, assert_readable, printed, downloaded, path):
    page = open_page(path)
    assert_readable(page)
    text = printed(page)
    for table in ("#dropped", "#compounds", "#general_words"):
        rows = downloaded(page, table)[1:]
        assert len(rows) > 10
        assert all(row[0].lstrip("'").replace(" ", "") in text for row in rows)


def test_a_notebook_shows_the_page_with_python(report):
    page = html.unescape(html.unescape(report._repr_html_()))
    assert f"max_terms={report.recommended['max_terms']}" in page


def test_tables_and_json(report, tmp_path):
    for name in ("x.csv", "x.xlsx", "x.json"):
        report.save(tmp_path / name)
    pd.testing.assert_frame_equal(
        pd.read_csv(tmp_path / "x.csv", dtype={"max_terms": "Int64"}),
        report.curves,
        check_dtype=False,
    )
    sheets = pd.read_excel(tmp_path / "x.xlsx", sheet_name=None, engine="openpyxl")
    assert sheets["doubtful_words"].label.tolist() == report.doubtful_words.label.tolist()
    assert json.loads((tmp_path / "x.json").read_bytes())["settings"] == report.settings
