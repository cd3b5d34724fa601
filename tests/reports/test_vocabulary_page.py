import re

import pytest

import jpnb
from jpnb.reports.html import vocabulary as vocabulary_page

HOSTILE = "</script><img src=x onerror=alert(1)>"


@pytest.fixture(scope="module")
def classifier(sample):
    return jpnb.Classifier(min_df=5, tune=False).fit(*sample)


def test_the_page_in_use(open_page, classifier, sample, tmp_path):
    report = jpnb.VocabularyReport(classifier, *sample, top=5)
    report.save(path := tmp_path / "words.html")
    page = open_page(path)
    page.select_option("#view", label="spam")
    expected = report.terms.query("label == 'spam'").term.tolist()
    assert page.locator("#terms td:first-child").all_inner_texts()[:5] == expected

    page.fill("#terms input", "無料")
    page.click("#terms td button")
    assert page.locator("#detail mark").all_inner_texts() == ["無料"] * 3
    page.locator("#scatter .name", has_text="あなた").first.click()
    assert page.inner_text("#detail h2").startswith("あなた")

    for word, answer in [
        ("振り込み", "Too rare"),
        ("する", "Stopword"),
        ("お知らせ", "Stop phrase"),
        ("ＵＲＬぽ", "Not found No word or pair in the corpus"),
    ]:
        page.fill("#lookup", word)
        assert page.inner_text("#detail .fate").startswith(answer)
    page.fill("#lookup", "振込み")
    assert page.locator("#detail .leader small").all_inner_texts() == ["3 / 111", "1 / 90"]


def test_a_full_page_says_truly_what_it_holds(open_page, classifier, tmp_path, monkeypatch):
    monkeypatch.setattr(vocabulary_page, "INDEX_BYTES", 70_000)
    jpnb.VocabularyReport(classifier).save(path := tmp_path / "words.html")
    page = open_page(path)
    page.fill("#lookup", "ぬるぽ")
    promise = re.search(r"words in (\d+) .* pairs in (\d+)", page.inner_text("#detail"))
    odds = jpnb.VocabularyReport(classifier).odds
    held = set(page.evaluate("JSON.parse(data.textContent).index.map(entry => entry[0])"))
    for place in odds.glossary.is_words.nonzero()[0]:
        if odds.counts.total_df[place] >= int(promise[2 - odds.glossary.is_single[place]]):
            assert odds.counts.terms.spelling(place) in held


def test_markup_is_inert_and_fits_a_phone(open_page, tmp_path):
    texts = [f"{HOSTILE}|\x1b[2J|{n}" for n in range(9)] + [f"{'長' * 200}|{n}" for n in range(9)]
    labels = [HOSTILE] * 9 + ["\u202e" + "名" * 99] * 9
    classifier = jpnb.Classifier(analyzer=lambda text: text.split("|")).fit(texts, labels)
    report = jpnb.VocabularyReport(classifier, texts, labels)
    report.save(path := tmp_path / "words.html", lang="ja")
    page = open_page(path, width=380)
    assert set(page.locator("#terms td:first-child").all_inner_texts()) == {HOSTILE, r"\x1b[2J"}
    page.fill("#lookup", HOSTILE)
    assert page.locator("#detail mark").first.inner_text() == HOSTILE
    assert page.locator("img").count() == 0
    assert page.evaluate("document.documentElement.scrollWidth") == 380
