"""Titles, headers and footers. A table is written as rows apart by "/"."""

import openpyxl
import pytest

from jpnb.errors import JpnbError
from jpnb.sources import read_corpus, read_documents

BODY = (
    "/荷物がまだ届いていません。,a/商品を返品したいのですが。,b"
    "/いつ発送されるのでしょうか。,a/交換できますか。,b"
)


@pytest.fixture(params=["csv", "padded csv", "xlsx"])
def save(request, write):
    def save(table):
        rows = [row.split(",") for row in table.split("/")]
        if request.param == "xlsx":
            book = openpyxl.Workbook()
            for row in rows:
                book.active.append(row)
            book.save("a.xlsx")
            return "a.xlsx"
        width = max(map(len, rows)) if request.param == "padded csv" else 0
        return write("a.csv", "\n".join(",".join(row + [""] * (width - len(row))) for row in rows))

    return save


@pytest.mark.parametrize(
    ("table", "first_document"),
    [
        ("一覧/No,本文,分類/1,あ,a", 3),
        ("内容,4月分/No,件名,内容/1,件,あ", 3),
        ("内容,,,4月分//No,件名,内容,担当/1,件,あ,a", 4),
        ("分類,すべて,内容,すべて/No,件名,本文,分類,x/1,件,あ,a,b", 3),
        ("分類,すべて,内容,すべて//No,件名,本文,分類/1,件,あ,a", 4),
        ("分類,すべて,本文,すべて/No,件名,内容,担当,x/1,件,あ,a,b", 3),
        ("作成日,2026-04-01/本文,担当" + BODY, 3),
        ("一覧//本文/あ", 4),
        ("内容,担当/本文,a" + BODY, 2),
        ("内容,担当/text,a/あ,b", 2),
        ("内容,分類//本文,a/あ,b", 3),
        ("内容,担当/う,a//text,a/あ,b", 2),
        ("内容,担当/" + BODY, 3),
        ("内容,担当/良い,a" + BODY, 2),
        ("内容,担当//あ,a//い,b", 3),
        (",text,label/0,本文,a/1,あ,b", 2),
        ("text,label,/あ,a,メモ/本文,b,メモ", 2),
    ],
)
def test_the_header_is_found(table, first_document, save):
    assert next(read_documents(save(table))).id == first_document


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ("内容,4月分/記事,担当" + BODY, "row 1 could be the header or a title"),
        ("内容,4月分//記事,担当/あ,a", "row 1 could be the header or a title"),
        ("内容,すべて/記事,担当" + BODY, "row 1 could be the header or a title"),
        ("本文,2026年度/お気づきの点をご自由にお書きください,担当" + BODY, "or a title"),
        ("内容,すべて/No,記事/1,あ", "row 1 could be the header or a title"),
        ("内容,4月分//No,件名,お問合せ/1,件,あ", "row 1 .*a title"),
        ("分類,全部,内容,4月分/No,件名,記事,担当/1,件,あ,a", "or a title"),
        ("記事,担当/本文,a" + BODY, "no text column in row 1.*--header-row 2"),
        ("記事,担当/text,c/あ,b", "no text column in row 1"),
        ("記事,担当" + BODY + "//本文,a/あ,b", "no text column in row 1"),
        ("記事,分類/本文,a/あ,b", "no text column in row 1"),
        (",記事,担当/0,本文,a/1,あ,b", "no text column in row 1"),
        ("記事/あ/本文/い", "no text column in row 1"),
        ("内容,分類" + BODY + "/本文,分類" + BODY, "rows 1 and 6 could each be the header"),
    ],
)
def test_a_header_in_doubt_is_an_error(table, message, save):
    with pytest.raises(JpnbError, match=message):
        list(read_documents(save(table)))


def test_the_user_settles_a_doubt(save):
    name = save("内容,4月分/記事,担当" + BODY)
    assert read_corpus(name, text_column="記事").ids == [3, 4, 5, 6]
    assert read_corpus(name, header_row=1).ids == [2, 3, 4, 5, 6]
    with pytest.raises(JpnbError, match="row 9 is empty"):
        read_corpus(name, header_row=9)
    with pytest.raises(JpnbError, match="count from 1"):
        read_corpus(name, header_row=0)
    assert read_corpus(save("注記/" * 150 + "本文,分類/あ,a"), header_row=151).ids == [152]


@pytest.mark.parametrize("header", ["分類,本文", "本文,分類"])
@pytest.mark.parametrize(
    ("footer", "notes"),
    [
        ("///問い合わせ一覧/社外秘/作成日: 2026-01-05 10:00", 3),
        ("/合計,2", 1),
        ("//作成日,2026-01-05//以上", 2),
        ("//※個人情報を含みます", 1),
        ("/全2件", 1),
        ("//注,再分類予定", 1),
        ("/総計,2/備考,なし", 2),
        ("//出力日時：2026-01-05/{header}", 1),
    ],
)
def test_a_footer_holds_no_documents(header, footer, notes, save):
    rows = "/a,あ/b,い" if header.startswith("分類") else "/あ,a/い,b"
    name = save(header + rows + footer.format(header=header))
    assert [(each.content, each.label) for each in read_documents(name)] == [
        ("あ", "a"),
        ("い", "b"),
    ]
    assert read_corpus(name).skipped["footer rows"] == notes


@pytest.mark.parametrize(
    "last",
    [
        "//届きません",
        "//届きません,c",
        "/,a",
        "/以上,a",
        "/合計3点を買いました",
        "/社外秘,c",
        "/Page 2 is blank",
        "/※至急お願いします",
        "/合計金額が違います,c",
    ],
)
def test_a_last_row_is_no_footer(last, save):
    assert len(list(read_documents(save("本文,分類/あ,a" + last)))) == 2


def test_a_subtotal_is_no_label(save):
    assert read_corpus(save("分類,本文/a,あ/小計/b,い/小計")).labels == ["a", "b"]


@pytest.mark.parametrize("header", ["本文,分類", '"本文","分類"'])
def test_joined_files_may_each_have_a_bom(header, write):
    part = f"\ufeff{header}\nあ,a\nい,b\n"
    assert read_corpus(write("joined.csv", part + "合計,2\n" + part)).labels == list("abab")
