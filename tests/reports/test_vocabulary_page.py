import html
import re

import pytest

import jpnb
from jpnb.reports.html import word_index

HOSTILE = "</script><img src=x onerror=alert(1)>"


@pytest.fixture(scope="module")
def classifier(sample):
    return jpnb.Classifier(min_df=5, tune=False).fit(*sample)


@pytest.fixture(scope="module")
def report(classifier, sample):
    return jpnb.VocabularyReport(classifier, *sample, top=5)


@pytest.fixture(scope="module")
def path(report, tmp_path_factory):
    report.save(path := tmp_path_factory.mktemp("vocabulary") / "words.html")
    return path


def test_the_page_in_use(open_page, downloaded, report, path):
    page = open_page(path)
    page.select_option("#view", label="spam")
    expected = report.terms.query("label == 'spam'")
    assert page.locator("#terms td:first-child").all_inner_texts()[:5] == expected.term.tolist()
    first, row = expected.iloc[0], downloaded(page, "#terms")[1]
    assert [row[0], *row[4:6]] == [first.term, str(first.df), f"{first.df / first.documents:.1%}"]

    page.fill("#terms input", "無料")
    page.click("#terms td button")
    assert page.locator("#detail mark").all_inner_texts() == ["無料"] * 3
    page.locator("#scatter .name", has_text="あなた").first.click()
    assert page.inner_text("#detail h2").startswith("あなた")

    page.goto("about:blank")
    page.go_back()
    assert page.inner_text("#view-name") == page.inner_text("#view option:checked")


def test_any_word_is_found_with_an_example(open_page, path):
    page = open_page(path)
    for word, heading, fate in [
        ("振り込み", "振込み", "Too rare"),
        ("する", "する", "Stopword"),
        ("届かなかった", "届く", "Kept"),
        ("選びません", "選", "Kept"),
        ("確認しました", "確認", "Kept"),
        ("２４時間", "<num>時間", "Kept"),
        ("暗証番号入力", "暗証番号", "Kept"),
    ]:
        page.fill("#lookup", word)
        assert page.inner_text("#detail h2").startswith(heading), word
        assert page.inner_text("#detail .fate").startswith(fate), word
        assert page.locator("#detail mark").count(), word
    for word, answer in [
        ("お知らせ", "Stop phrase"),
        ("ＵＲＬぽ", "Not found No word in the corpus"),
    ]:
        page.fill("#lookup", word)
        assert page.inner_text("#detail .fate").startswith(answer)
    page.fill("#lookup", "振込み")
    assert page.locator("#detail .leader small").all_inner_texts() == ["3 / 111", "1 / 90"]


def test_it_is_readable_and_prints_whole(open_page, assert_readable, printed, downloaded, path):
    page = open_page(path)
    assert_readable(page)
    rows, text = downloaded(page, "#terms")[1:], printed(page)
    assert len(rows) > 15
    assert all("".join(row[:2]).replace(" ", "") in text for row in rows)
    assert "".join(rows[-1][-4:]) in text


def test_a_notebook_shows_the_page(report):
    assert report.to_html() in html.unescape(report._repr_html_())


def test_a_full_page_says_truly_what_it_holds(open_page, classifier, tmp_path, monkeypatch):
    monkeypatch.setattr(word_index, "MOST_WORDS", 600)
    report = jpnb.VocabularyReport(classifier)
    report.save(path := tmp_path / "words.html")
    page = open_page(path)
    page.fill("#lookup", "ぬるぽ")
    fewest = int(re.search(r"fewer than (\d+) documents", page.inner_text("#detail"))[1])
    held = page.evaluate("JSON.parse(data.textContent).index.forms").split()
    glossary = report.odds.glossary
    promised = (glossary.is_single & (glossary.counts.total_df >= fewest)).nonzero()[0]
    assert set(glossary.names(promised).spelling) <= set(held)


def test_markup_is_inert_and_fits_a_phone(open_page, tmp_path):
    texts = [f"{HOSTILE}|\x1b[2J|a\tb\nc|{n}" for n in range(9)]
    texts += [f"{'長' * 200}|{n}" for n in range(9)]
    labels = [HOSTILE] * 9 + ["\u202e" + "名" * 99] * 9
    classifier = jpnb.Classifier(analyzer=lambda text: text.split("|")).fit(texts, labels)
    report = jpnb.VocabularyReport(classifier, texts, labels)
    report.save(path := tmp_path / "words.html", lang="ja")
    page = open_page(path, width=380)
    listed = page.locator("#terms td:first-child").all_inner_texts()
    assert set(listed) == {HOSTILE, r"\x1b[2J", "a b c"}
    page.fill("#lookup", HOSTILE)
    assert page.locator("#detail mark").first.inner_text() == HOSTILE
    assert page.locator("img").count() == 0
    assert page.evaluate("document.documentElement.scrollWidth") == 380
