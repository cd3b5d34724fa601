import pytest

from jpnb import read_mail
from jpnb.mail.senders.links import (
    linked_hosts,
    misleading_links,
    target_host,
    without_misleading_hosts,
)


def html(body):
    return read_mail(f"Content-Type: text/html; charset=utf-8\n\n{body}".encode())


@pytest.mark.parametrize(
    ("url", "host"),
    [
        ("HTTPS://Example.JP:8443/a", "example.jp"),
        ("https://example.jp@evil.test/", "evil.test"),
        ("https://evil.test\\@example.jp/", "evil.test"),
        ("https:\\\\evil.test", "evil.test"),
        ("https://ｅｖｉｌ。test/", "evil.test"),
        ("http://3221225985/", "3221225985"),
        ("mailto:info@example.jp", ""),
        ("#top", ""),
    ],
)
def test_target_host(url, host):
    assert target_host(url) == host


def test_a_links_text_is_not_its_target():
    mail = html('<a href="https://evil.test/">https://www.example.jp/login</a> で確認')
    assert linked_hosts(mail) == ["evil.test"]
    assert misleading_links(mail) == {"example.jp": "evil.test"}
    assert without_misleading_hosts(mail).strip() == "で確認"


@pytest.mark.parametrize(
    "text", ["https://www.example.jp/", "ログイン", "Example.comで買う", "v1.2"]
)
def test_honest_texts(text):
    mail = html(f'<a href="https://click.example.jp/1">{text}</a>')
    assert misleading_links(mail) == {}
    assert without_misleading_hosts(mail) == mail.body


def test_urls_in_plain_text():
    mail = read_mail("\n詳細はｈｔｔｐｓ://example.jp/aへ。(www.example.com)".encode())
    assert linked_hosts(mail) == ["example.jp", "www.example.com"]
