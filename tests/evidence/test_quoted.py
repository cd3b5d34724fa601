import csv
from pathlib import Path

import pytest

import jpnb

CORPORA = Path(__file__).parents[2] / "corpora"
NOTE = "来週の打ち合わせは火曜日でどうでしょうか。資料は明日までに送ります。\n\n"
FOOTER = (
    "-- \n株式会社見本 アカウント管理部\n〒100-0000 東京都見本区1-1\nhttps://example.jp/\n\n"
    "本メールにお心当たりのない場合は、お客様の情報を確認のうえ削除してください。"
)


def rows_of(name):
    with (CORPORA / name).open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


@pytest.fixture(scope="module")
def spam_filter():
    rows = rows_of("sample-mail.csv")
    return jpnb.Classifier(workers=1).fit([r["text"] for r in rows], [r["label"] for r in rows])


def test_the_new_text_outweighs_a_long_history():
    rows = rows_of("sample-inquiries.csv")
    desk = jpnb.Classifier(workers=1).fit([r["本文"] for r in rows], [r["分類"] for r in rows])
    history = "\n".join(row["本文"] for row in rows if row["分類"] == "配送")
    assert desk.classify(history).label == "配送"
    reply = f"返品したいです。\n\n---- Original Message ----\n{history}"
    assert desk.classify(reply).label == "返品"


@pytest.mark.parametrize(
    ("opening", "mark"), [("", "> "), ("-----Original Message-----\n", ""), ("-- \n", "")]
)
def test_a_fake_quote_hides_no_spam(opening, mark, spam_filter):
    spam = rows_of("sample-mail.csv")[0]["text"]
    quote = opening + "\n".join(mark + line for line in spam.splitlines())
    assert spam_filter.classify(NOTE).label == "ham"
    assert spam_filter.classify(NOTE + quote).label == "spam"


def test_a_company_footer_is_not_taken_for_spam(spam_filter):
    with_footer, alone = map(spam_filter.classify, (NOTE + FOOTER, NOTE))
    assert with_footer.probabilities == pytest.approx(alone.probabilities)
