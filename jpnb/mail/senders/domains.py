"""Hosts, and the names that someone registered for them, by the Public Suffix List."""

from functools import cache, lru_cache
from pathlib import Path

from publicsuffixlist import PSLFILE, PublicSuffixList

from jpnb._utils.patterns import lazy_pattern

LONGEST_HOST = 253
HOST = lazy_pattern(r"(?:[a-z]+://)?(?:[^/?#\\]*@)?(\[[^/\]]*\]|[^/?#:\\]*)")


def host_of(url: str) -> str:
    """Return the host that a browser would visit.

    >>> host_of("http://bank.example@evil.test/login")
    'evil.test'
    """
    match = HOST.match(url)
    return match[1].strip(".,;!") if match else ""


def is_ip_address(host: str) -> bool:
    """Tell whether a host is a number. Browsers also take `3221225985` and `0xc0000201`."""
    last = host.rpartition(".")[2]
    return last.isdigit() or last.startswith("0x") or host.startswith("[")


@lru_cache(maxsize=1 << 14)
def registered_domain(host: str) -> str:
    """Return the part of a lower-case host that has one owner, or else the whole host.

    >>> registered_domain("a1.shop.example.co.jp"), registered_domain("www.example.github.io")
    ('example.co.jp', 'example.github.io')
    """
    host = host[-LONGEST_HOST:]
    if host.count(".") < 2 or is_ip_address(host):
        return host
    is_plain = host.isascii() and "xn--" not in host and host[-2:].isalpha()
    return _suffix_list(host[-2:] if is_plain else "").privatesuffix(host) or host


def ending_of(domain: str) -> str:
    """Return a registered domain's public suffix: `co.jp` for `example.co.jp`."""
    return domain.partition(".")[2]


def label_of(domain: str) -> str:
    """Return the part of a registered domain that its owner chose."""
    return domain.partition(".")[0]


def unicode_label(label: str) -> str:
    """Return a label as a browser shows it: `xn--r8jz45g` is 例え."""
    if not label.startswith("xn--"):
        return label
    try:
        return label[4:].encode().decode("punycode")
    except UnicodeError:
        return label


@cache
def _suffix_list(last_letters: str) -> PublicSuffixList:
    """Load the rules that end in these letters, or with "" all, which takes 30 ms."""
    if not last_letters:
        return PublicSuffixList()
    line_end = f"{last_letters}\n".encode()
    *before_each_end, _ = Path(PSLFILE).read_bytes().split(line_end)
    rules = [text.rpartition(b"\n")[2] + line_end for text in before_each_end]
    return PublicSuffixList(rules, accept_encoded_idn=False)
