import html
import json
from dataclasses import replace

import pandas as pd
import pytest

import jpnb
from jpnb.reports.evaluation_report import as_cell
from jpnb.reports.html import held_out

COLUMNS = "label", "predicted"
HOSTILE = ["</script><script>alert(1)</script>", '=1+1"><img src=x onerror=alert(2)>\x1b[2J%s']


@pytest.fixture(scope="module")
def result(sample):
    """Markup is in the labels, a model's name, a give-away, a conflict and a doubtful document."""
    texts, labels = sample
    corpus = pd.DataFrame(
        {
            "text": [
                f"{HOSTILE[0]}\n{text}" if label == "spam" else text
                for text, label in zip(texts, labels, strict=True)
            ],
            "label": [HOSTILE[label == "spam"] for label in labels],
        }
    )
    corpus.loc["/home/me/ham/<b>.eml"] = [corpus.text[labels.index("spam")], HOSTILE[0]]
    models = {
        HOSTILE[1]: jpnb.Classifier(),
        "weak": jpnb.Classifier.textbook(max_terms=1, min_df=99),
    }
    return jpnb.evaluate(corpus, models=models, folds=3)


@pytest.mark.parametrize(("lang", "width"), [("en", 1280), ("ja", 390)])
def test_the_page_works_and_markup_stays_text(result, open_page, tmp_path, lang, width):
    result.save(tmp_path / "page.html", lang=lang)
    page = open_page(tmp_path / "page.html", width)
    assert page.get_attribute("html", "lang") == lang
    assert page.evaluate("document.documentElement.scrollWidth") == width
    assert page.locator("img, main script").count() == 0
    assert page.locator(".figure b").first.inner_text() == f"{result.models.accuracy.iloc[0]:.1%}"
    assert {"en": "more than noise", "ja": "偶然とは言えません"}[lang] in page.inner_text(
        "#verdict"
    )
    for table in ("giveaways", "suspects", "conflicts", "duplicates"):
        assert "<script>alert(1)" in page.inner_text(f"#{table}")

    page.locator('[data-cell="1:1"]:visible').click()
    assert "<script>alert(1)" in page.inner_text("#documents")
    assert page.locator("img, main script").count() == 0

    for model in ("weak", result.best):
        page.locator(".picker").last.select_option(index=int(model == "weak"))
        cells = page.locator(".matrix:visible td").all_inner_texts()
        counts = [int(cell.replace("·", "0")) for cell in cells]
        assert counts == result.confusion_matrix(model).to_numpy().ravel().tolist()

    page.locator("#models th button").nth(6).click()
    assert page.locator("#models tbody tr").first.inner_text().strip().startswith("weak")
    page.locator("#learning .dot").last.hover(force=True)
    assert f"{result.learning_curve.accuracy.iloc[-1]:.1%}" in page.inner_text("#tip")
    assert page.locator("#trade-off .ring").count() == 2


@pytest.fixture(scope="module")
def graded(sample, tmp_path_factory):
    """Four labels, of which the texts tell two. The sources' paths end alike."""
    folder = tmp_path_factory.mktemp("graded")
    texts, labels = sample
    corpus = pd.DataFrame({"text": texts, "label": labels})
    corpus["label"] += [f"の長い長い名前{row % 2}" for row in corpus.index]
    corpus["text"] += [f"\n{'続き。' * 80 * (row < 9)}末尾{row}番" for row in corpus.index]
    corpus["店"] = [f"店{row % 30}号" for row in corpus.index]
    paths = [folder / name / "data" / "all.csv" for name in ("east", "west")]
    for path, part in zip(paths, (corpus[:100], corpus[100:]), strict=True):
        path.parent.mkdir(parents=True)
        part.to_csv(path, index=False)
    models = ["multinomial", "bernoulli"]
    order = sorted(set(corpus.label))
    result = jpnb.evaluate(*paths, models=models, folds=2, tune=False, by="店", order=order)
    result.save(folder / "page.html")
    return result, folder / "page.html"


def test_a_cell_opens_its_whole_texts_with_their_rows_and_evidence(graded, open_page, downloaded):
    result, path = graded
    page, labels = open_page(path), result.design["labels"]
    assert page.locator("main > :first-child h2").inner_text() == "What to do"
    assert page.inner_text("#train") == f"jpnb.{result.recommended!r}.fit(texts, labels)"
    page.locator('[data-cell="2:3"]:visible').click()
    for number, model in enumerate(result.models.index):
        page.locator(".picker").first.select_option(index=number)
        expected = result.documents(labels[2], labels[3], model=model)
        assert len(expected) == result.confusion_matrix(model).iloc[2, 3] > 0
        assert model in page.inner_text("#opened h3")
        rows = {row[0]: row for row in downloaded(page, "#documents")[1:]}
        assert rows.keys() == set(expected.text)
        for each in expected.itertuples():
            _, place, probability, ours, _ = rows[each.text]
            assert place == "/".join(each.id.split("/")[-3:])
            assert float(probability[:-1]) == pytest.approx(100 * each.probability, abs=0.06)
            assert ours.removeprefix("'") == " / ".join(each.for_predicted)
        assert page.locator("#documents mark").count()
        assert page.locator("#partial").is_hidden()
        matrix = downloaded(page, ".exportable:visible")
        assert matrix[0][1:] == [row[0] for row in matrix[1:]] == labels
        counts = [list(map(int, row[1:])) for row in matrix[1:]]
        assert counts == result.confusion_matrix(model).to_numpy().tolist()
    page.click("#close")
    assert page.locator("#opened").is_hidden()


def test_a_page_that_lacks_room_says_so(graded, open_page, tmp_path, monkeypatch):
    monkeypatch.setattr(held_out, "CHARACTERS_OF_ERRORS", 8000)
    graded[0].save(tmp_path / "page.html")
    page = open_page(tmp_path / "page.html")
    page.locator('[data-cell="2:3"]:visible').click()
    shown, count = map(int, page.inner_text("#partial b").split("/"))
    assert 0 < shown < count == graded[0].confusion_matrix().iloc[2, 3]


def test_printing_loses_nothing(graded, open_page, printed, assert_readable):
    result, path = graded
    page = open_page(path)
    page.locator('[data-cell="2:3"]:visible').click()
    assert_readable(page)
    text = printed(page)
    labels = result.design["labels"]
    wanted = [f"店{number}号" for number in range(30)]
    wanted += [whole.rpartition("\n")[2][-6:] for whole in result.documents(*labels[2:]).text]
    for name in ("log_loss", "calibration_error", "weighted_kappa"):
        wanted += [f"{value:.3f}" for value in result.models[name]]
    wanted += [f"{value:.3f}" for value in result.labels.f1]
    assert [each for each in wanted if each not in text] == []


def test_after_back_the_picker_names_the_figures_shown(graded, open_page):
    page = open_page(graded[1])
    page.locator(".picker").first.select_option(index=1)
    page.goto("about:blank")
    page.go_back()
    picked = {each.input_value() for each in page.locator(".picker").all()}
    shown = {
        each.get_attribute("data-model") for each in page.locator("[data-model]:visible").all()
    }
    assert len(picked) == 1
    assert picked == shown


def test_the_threshold_chart_has_room_for_few_false_alarms(result, open_page, tmp_path):
    result.save(tmp_path / "page.html")
    page = open_page(tmp_path / "page.html")
    ticks = {t.text_content(): t.bounding_box() for t in page.locator("#trade-off .x").all()}
    assert ticks["1%"]["x"] - ticks["0%"]["x"] > 100
    ring = page.locator("#trade-off .ring").first
    ring.scroll_into_view_if_needed()
    box = ring.bounding_box()
    page.mouse.move(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)
    assert f"Threshold: {result.thresholds.threshold.iloc[0]}" in page.inner_text("#tip")


def test_a_threshold_is_shown_as_it_is_typed(result):
    other = replace(result, thresholds=result.thresholds.assign(threshold=0.938))
    assert ">0.938<" in other.to_html()
    assert "0.93799" not in other.to_html()


def test_it_shows_itself_in_a_notebook(result):
    assert html.escape(result.to_html()) in result._repr_html_()


def test_the_workbook_holds_every_answer(graded, tmp_path):
    result = graded[0]
    result.save(tmp_path / "result.xlsx")
    sheet = pd.read_excel(tmp_path / "result.xlsx", "predictions", engine="openpyxl")
    assert list(sheet.text) == result.data.texts
    for column in ("id", "fold", "label", "predicted"):
        assert list(sheet[column]) == list(result.predictions[column])
    assert sheet.for_predicted[sheet.label != sheet.predicted].notna().all()
    other = result.models.index[1]
    assert (sheet[f"{other}: predicted"] == sheet.label).mean() == result.models.accuracy[other]


def test_a_text_too_long_for_a_cell_is_cut():
    cell = as_cell("😀" * 20_000)
    assert cell == "😀" * 16_383 + "…"


def test_the_page_shows_only_the_end_of_a_path(result):
    assert "ham/&lt;b&gt;.eml" in result.to_html()
    assert "/home/me" not in result.to_html()


def test_json_is_strict(result, tmp_path):
    result.save(tmp_path / "result.json")
    saved = json.loads((tmp_path / "result.json").read_bytes(), parse_constant=pytest.fail)
    assert saved == result.to_dict()
    assert saved["models"]["weak"]["accuracy"] == result.models.accuracy["weak"]
    assert saved["models"][result.best]["p_value"] is None
    assert saved["health"]["conflicts"][1]["id"] == "/home/me/ham/<b>.eml"


def test_tables_hold_no_formula(result, tmp_path):
    result.save(tmp_path / "result.csv")
    table = pd.read_csv(tmp_path / "result.csv", encoding="utf-8-sig")
    assert list(table.model) == [f"'{HOSTILE[1]}", "weak"]
    assert list(table.accuracy) == pytest.approx(list(result.models.accuracy))

    result.save(tmp_path / "result.xlsx")
    sheets = pd.read_excel(tmp_path / "result.xlsx", sheet_name=None, engine="openpyxl")
    assert sheets["giveaways"].label[0].startswith("=1+1")
    assert len(sheets["suspects"]) == len(result.suspects)


def test_refusals(result, tmp_path):
    with pytest.raises(jpnb.JpnbError, match="not a report's name"):
        result.save(tmp_path / "result.pdf")
    with pytest.raises(jpnb.JpnbError, match="was not evaluated"):
        result.confusion_matrix("fisher")


def test_a_tags_errors_open_their_documents(sample, open_page, assert_readable, tmp_path):
    tags = [[label, HOSTILE[0]][: 1 + (row % 3 == 0)] for row, label in enumerate(sample[1])]
    corpus = pd.DataFrame({"text": sample[0], "tags": tags})
    result = jpnb.evaluate(corpus, tags=True, models="multinomial", folds=2)
    result.save(tmp_path / "page.html", lang="ja")
    page = open_page(tmp_path / "page.html")
    given, predicted = (result.predictions[c].map(lambda t: HOSTILE[0] in t) for c in COLUMNS)
    for kind, wrong in (("missed", given & ~predicted), ("added", predicted & ~given)):
        page.click(f'[data-cell="0:{kind}"]')
        page.emulate_media(media="print")
        page.wait_for_function(f"() => document.querySelectorAll('.whole').length == {wrong.sum()}")
        assert set(page.locator(".whole").all_text_contents()) == set(corpus.text[wrong])
        page.emulate_media(media="null")
    assert_readable(page)
