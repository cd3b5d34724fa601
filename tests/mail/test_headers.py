from email.header import Header

import pytest
from hypothesis import given
from hypothesis import strategies as st

from jpnb.mail import read_mail


@pytest.mark.parametrize(
    ("header", "subject"),
    [
        (b"SUBJECT : a\n\tb\nSubject: second", "a b"),
        (b"Subject: =?utf-8*ja?q?a_b?= c =?utf-8?q?d=0Ae?=", "a b c d e"),
        (b"Subject: =?utf-8?B?5pys\n 5paH?=", "本文"),
        (b"Subject: =?utf-8?B?5pys =?utf-8?B?5paH", "本文"),
        (b"Subject: =?iso-2022-jp?Q?=1B$B?7$?=1B(B?=", "新た"),
        (b"Subject: =??B?5pys?=", "本"),
        (b"Subject: is 1=? true?", "is 1=? true?"),
    ],
)
def test_subject(header, subject):
    assert read_mail(header + b"\n\n").subject == subject


@given(st.text("あア漢𠮷a1B=?_", min_size=1, max_size=80))
def test_subjects_that_the_standard_library_encoded(subject):
    assert (
        read_mail(f"Subject: {Header(subject, 'utf-8').encode()}\n\n".encode()).subject == subject
    )


@pytest.mark.parametrize(
    ("value", "name", "address"),
    [
        (b"a@example.jp", "", "a@example.jp"),
        (b"a@example.jp (Ann Lee)", "Ann Lee", "a@example.jp"),
        (rb'"Lee, \"Ann\"" <a@example.jp>', 'Lee, "Ann"', "a@example.jp"),
        (b'"Bank <info@bank.example>" <a@example.jp>', "Bank <info@bank.example>", "a@example.jp"),
        (b'"=?utf-8?B?5pys?="<a@example.jp', "本", "a@example.jp"),
        ('"ソフト表" <a@example.jp>'.encode("cp932"), "ソフト表", "a@example.jp"),
        ("七あ実 <a@example.jp>".encode("iso-2022-jp"), "七あ実", "a@example.jp"),
        (b"Mail Delivery <>", "Mail Delivery", ""),
        (b"a@example.jp (Bank <i@bank.example>)", "Bank <i@bank.example>", "a@example.jp"),
        (b"Bank <a@example.jp> (x (y) <i@bank.example>)", "Bank", "a@example.jp"),
        (b"(i@bank.example) a@example.jp", "i@bank.example", "a@example.jp"),
        (b'"i@bank.example" a@example.jp', "i@bank.example", "a@example.jp"),
        (b"Bank <a(i@bank.example)@example.jp(bank.example)>", "Bank", "a@example.jp"),
        (b"a(bank)@example.jp", "", "a@example.jp"),
        (b"<a@example.jp> =?utf-8?Q?<i@bank.example>?=", "<i@bank.example>", "a@example.jp"),
        (b"=?utf-8?Q?Ann_<a@example.jp>?=", "Ann", "a@example.jp"),
        ("(株)山田 :-( <a@example.jp>".encode(), "(株)山田 :-(", "a@example.jp"),
        (b'Ann <"a b"@example.jp>', "Ann", '"a b"@example.jp'),
    ],
)
def test_sender(value, name, address):
    mail = read_mail(b"From: %s\n\n" % value)
    assert (mail.sender_name, mail.sender_address) == (name, address)


@pytest.mark.parametrize(
    ("parameters", "filename"),
    [
        (b"filename=my file.pdf; size=3", "my file.pdf"),
        (rb'FileName = "a;\"b\".pdf"', 'a;"b".pdf'),
        (b"filename=old; filename*=UTF-8'ja'%E6%9C%AC.pdf", "本.pdf"),
        (b'filename*0="=?utf-8?B?5p"; filename*1="ys?=%41"', "本%41"),
        ('filename="予定の表"; size="3"'.encode("cp932"), "予定の表"),
        ('filename="あの山.pdf"'.encode("iso-2022-jp"), "あの山.pdf"),
        (b'filename="cut.pd', "cut.pd"),
    ],
)
def test_filename(parameters, filename):
    mail = read_mail(b"Content-Disposition: attachment; %s\n\nsecret" % parameters)
    assert (mail.filenames, mail.body) == ([filename], "")


def test_route_headers_keep_their_order():
    mail = read_mail(
        b"Received: from b\n\tby c; Mon, 5 Jan 2026 10:00:00 +0900\nX-Spam-Flag: YES\n"
        b"AUTHENTICATION-RESULTS: c; dmarc=fail\nReceived: by b\nSubject: s\nList-Id: <l>\n"
        b"\nTo: the body"
    )
    assert [name for name, _ in mail.headers] == [
        "received",
        "authentication-results",
        "received",
        "list-id",
    ]
    assert mail.get_all("Received") == ["from b by c; Mon, 5 Jan 2026 10:00:00 +0900", "by b"]


@pytest.mark.parametrize(
    ("headers", "date"),
    [
        (b"Date: 5 Jan 2026 10:00 +0900", "2026-01-05T10:00:00+09:00"),
        (b"Date: 5 Jan 2026 10:00", "2026-01-05T10:00:00+00:00"),
        (b"Date: soon\nReceived: by a; 6 Jan 2026 01:00 +0000", "2026-01-06T01:00:00+00:00"),
        (b"Date: 99 Jan 2026 10:00", None),
    ],
)
def test_date(headers, date):
    found = read_mail(headers + b"\n\n").date
    assert (found and found.isoformat()) == date
