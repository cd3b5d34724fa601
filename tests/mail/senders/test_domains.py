import pytest
from publicsuffixlist import PSLFILE, PublicSuffixList

from jpnb.mail.senders.domains import is_ip_address, registered_domain, unicode_label
from jpnb.text.hosts import host_terms


@pytest.mark.parametrize(
    ("host", "domain"),
    [
        ("mail.example.co.jp", "example.co.jp"),
        ("www.example.co.jp.evil.test", "evil.test"),
        ("www.example.chiyoda.tokyo.jp", "example.chiyoda.tokyo.jp"),
        ("www.city.kobe.jp", "city.kobe.jp"),
        ("a.example.b.kobe.jp", "example.b.kobe.jp"),
        ("login.example.duckdns.org", "example.duckdns.org"),
        ("www.example.xn--1lqs71d.jp", "example.xn--1lqs71d.jp"),
        ("co.jp", "co.jp"),
        ("192.0.2.1", "192.0.2.1"),
        ("a..b", "a..b"),
        ("", ""),
    ],
)
def test_registered_domain(host, domain):
    assert registered_domain(host) == domain


def test_loading_some_rules_agrees_with_loading_all():
    whole = PublicSuffixList()
    with open(PSLFILE, encoding="utf-8") as file:  # noqa: PTH123
        rules = [line.strip() for line in file if line.strip() and not line.startswith("//")]
    for rule in rules:
        host = "a.b." + rule.lstrip("!").replace("*", "w")
        assert registered_domain(host) == (whole.privatesuffix(host) or host)


@pytest.mark.parametrize("host", ["192.0.2.1", "3221225985", "0xc0000201", "[2001:db8::1]"])
def test_ip_addresses(host):
    assert is_ip_address(host)
    assert host_terms("link", host) == ["link:<ip>"]


def test_terms_name_the_tenant_of_a_hosting_service():
    assert host_terms("link", "www.example.github.io") == [
        "link:example.github.io",
        "link:.github.io",
    ]


def test_unicode_label():
    assert unicode_label("xn--r8jz45g") == "例え"
    assert unicode_label("xn--例") == "xn--例"
