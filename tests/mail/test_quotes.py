import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from jpnb.mail import Mail, read_mail
from jpnb.text.mail_text import counted_text, read_content

NEW = "届いた服が小さいので、返品したいです。"
OLD = "お荷物は本日発送しました。"
DESK = "サポート <support@example.jp>"
HISTORIES = [
    f"> {OLD}\n> 以上",
    f">{OLD}",
    f"＞ {OLD}",
    f"2026年1月5日(月) 10:00 {DESK}:\n\n> {OLD}",
    f"2026年1月5日(月) 10:00 {DESK}:\n{OLD}",
    f"On Mon, Jan 5, 2026 at 10:00\u202fAM {DESK}\nwrote:\n> {OLD}",
    f"On Jan 5, 2026, at 10:00, {DESK} wrote:\n\n{OLD}",
    f"> 2026/01/05 10:00、{DESK}のメール:\n> \n> {OLD}",
    f"2026/01/05 10:00、{DESK}のメール:\n\n{OLD}",
    f"サポート さんは書きました:\n| {OLD}\n> 以上",
    f"-----Original Message-----\nFrom: {DESK}\nSent: Monday\n\n{OLD}",
    f"From: {DESK}\nSent: Monday\n\n{OLD}",
    f"-------- Original --------\n{OLD}",
    f"----- 元のメッセージ -----\n{OLD}",
    f"{'_' * 32}\n差出人: {DESK}\n送信日時: 2026年1月5日 10:00\n宛先: a@example.jp\n\n{OLD}",
    f"From: {DESK}\nSent: Monday, January 5, 2026\nTo: a@example.jp\n\n{OLD}",
    f"*From:* {DESK}\n*Sent:* Monday\n*To:* a@example.jp\n\n{OLD}",
    f"---------- Forwarded message ---------\nFrom: {DESK}\nDate: 2026年1月5日\n\n{OLD}",
    f"転送されたメッセージ:\n\n> 差出人: {DESK}\n> 日付: 2026年1月5日\n>\n> {OLD}",
    f"Begin forwarded message:\n\nFrom: {DESK}\n\n{OLD}",
]
FOOTERS = [
    "-- \n見本商事 経理部",
    "--\n経理担当\nhttps://example.jp/",
    "━━━━━━━━\n見本運輸株式会社 経理部\nお届けは見本運輸へ！\n〒100-0000 見本区1-1\n━━━━━━━━",
    "株式会社見本 経理課\n電話: 06-0000-0000\nhttps://www.example.jp/?a=1",
    "=*=*=*=*=*=\n見本大学 経理係\n\nE-mail: keiri@example.jp",
    "本メールには機密情報が含まれます。誤って受信された場合は削除してください。",
    "見本商事 経理部\n※このメールは宛先の方のみに向けたものです。\n開示や複製を禁じます。",
    "経理担当\nTEL 03-0000-0000\n\n--------\nThis e-mail is confidential. Please delete it.",
    "Taro\nBilling Department, Example Inc.\nPhone: +81 3 0000 0000",
    "-- \n見本商事\nCopyright Example",
    "iPhoneから送信",
    "Sent from my iPad",
]
CARRIERS = pytest.mark.parametrize(
    "carry", [str, lambda body: Mail(body=body)], ids=["str", "mail"]
)


@CARRIERS
@pytest.mark.parametrize("rest", HISTORIES + FOOTERS)
@pytest.mark.parametrize("ending", ["\n", "\r\n"])
def test_only_the_new_text_counts(rest, carry, ending):
    content = carry(f"{NEW}\n\n{rest}".replace("\n", ending))
    reading = read_content(content)
    assert reading.text == NEW
    assert (OLD in reading.quoted) == (rest in HISTORIES)
    assert not any(detail in reading.quoted for detail in ("機密", "0000", "confidential"))
    assert reading.identity == counted_text(content)


@CARRIERS
@pytest.mark.parametrize("footer", FOOTERS)
def test_a_footer_above_or_below_a_history(footer, carry):
    for history in HISTORIES:
        assert read_content(carry(f"{NEW}\n\n{footer}\n\n{history}")).text == NEW
    assert read_content(carry(f"{NEW}\n\n{HISTORIES[3]}\n\n{footer}")).text == NEW


@CARRIERS
@pytest.mark.parametrize("history", HISTORIES)
@pytest.mark.parametrize(
    "note", ["", "転送します。", "お疲れ様です。\nご確認ください。", FOOTERS[0]]
)
def test_a_bare_forward_is_read(note, history, carry):
    assert OLD in read_content(carry(f"{note}\n\n{history}")).text


def test_a_forwarded_reply_is_its_own_new_text():
    reading = read_content(f"FYI\n\n{HISTORIES[-1].replace(OLD, NEW)}\n\n{HISTORIES[3]}")
    assert reading.text.split() == ["FYI", NEW]


def test_answers_between_quotes_are_new():
    text = f"{HISTORIES[3]}\n\n{NEW}\n\n> 色は？\n赤です。"
    assert read_content(text).text.split() == [NEW, "赤です。"]


@CARRIERS
@pytest.mark.parametrize(
    "text",
    [
        f"{NEW}\n>_< 困りました。",
        f"{NEW}\n>>1 さんと同じです。",
        f"{NEW}\n>> 続きを読む",
        f"{NEW}\n\n差出人: 見本\n件名: 返品\n\n続きです。",
        "受付です。\n--------\nお名前: 見本\nメール: a@example.jp\nご相談内容\n返品したい。",
        f"{NEW}\n\n誤って別の品が届いた場合は、破棄してよいですか。",
        f"{NEW}\n\nこのメールの注文に心当たりがないので、削除してください。",
        f"{NEW}\n\n連絡は 03-0000-0000 までお願いします。",
        "こんにちは。\n-- \n今すぐ確認してください。\nhttps://a.example/",
        f"{NEW}\n-- \n停止しました。\n期限は今日です。\n確認してください。\nhttps://a.example/",
        "見本商事 経理部\nTEL 03-0000-0000",
    ],
)
def test_what_only_resembles_a_quote_or_a_footer_counts(text, carry):
    assert read_content(carry(text))[:2] == (text, "")


def test_an_article_keeps_its_closing_address():
    text = f"{NEW}\n\n■問い合わせ\n見本ホテル\nTEL 03-0000-0000"
    assert read_content(text).text == text


def test_a_notices_footer_counts():
    body = f"ご利用がありました。\n\n{FOOTERS[2]}"
    assert "見本運輸" in read_content(Mail(body=body, sender_address="no-reply@example.jp")).text
    assert "見本運輸" in read_content(Mail(body=f"送信専用です。\n{body}")).text


def test_delivered_mail_that_answers_nothing_cannot_hide_its_link_in_a_quote():
    body = f"{NEW}\n\n> 停止しました。\n> https://a.example/"
    assert "停止" in read_content(f"Received: by a\n\n{body}".encode()).text
    assert "停止" not in read_content(f"Received: by a\nIn-Reply-To: <1>\n\n{body}".encode()).text


@pytest.mark.parametrize("attribute", ['type="cite"', 'class="gmail_quote"'])
def test_html_marks_its_quotes(attribute):
    quote = f'<blockquote {attribute}><p>{OLD}<p><a href="https://a.example/">追跡</a></blockquote>'
    for markup in (f"<p>{NEW}{quote}", f"<p>On Jan 5, {OLD[0]} wrote:{quote}<p>{NEW}"):
        reading = read_content(f"Content-Type: text/html\n\n{markup}".encode())
        assert reading.text == NEW
        assert OLD in reading.quoted and "a.example" in reading.quoted


def test_a_bare_forward_of_an_attachment_is_read():
    data = (
        "Content-Type: multipart/mixed; boundary=b\n\n--b\n\n%s\n--b\nContent-Type: message/rfc822"
        f"\nContent-Disposition: attachment\n\nSubject: 件\n\n{OLD}\n--b--"
    )
    assert OLD in read_content((data % "転送します。").encode()).text
    assert OLD not in read_content((data % NEW).encode()).text


def test_camouflage_is_not_counted_and_makes_no_new_document():
    mail = read_mail("Content-Type: text/html\n\n本<font color=white>雑</font>文".encode())
    assert read_content(mail)[:3] == ("本文", "", "本雑文")


@settings(max_examples=200, derandomize=True)
@given(st.lists(st.sampled_from([NEW, "", "FYI", *"\n".join(HISTORIES + FOOTERS).split("\n")])))
def test_something_always_counts_and_nothing_is_invented(lines):
    text = "\n".join(lines)
    for reading in map(read_content, (text, Mail(body=text))):
        assert bool(reading.text.strip()) == bool(text.strip())
        assert all(line.strip() in text for line in reading.text.splitlines())
        assert (NEW in text) == (NEW in reading.text + reading.quoted)


@pytest.mark.parametrize(
    "rest",
    [
        "> 発送\n> 配送状況",
        "◆◇◆◇◆◇\n見本屋\nhttps://example.jp\n送料無料！\n◆◇◆◇◆◇",
        "経理担当 見本",
    ],
)
def test_mail_needs_less_proof_than_other_text(rest):
    text = f"{NEW}\n\n{rest}"
    assert (read_content(Mail(body=text)).text, read_content(text).text) == (NEW, text)
