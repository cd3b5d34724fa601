"""Where a message's links lead, and where their texts say that they lead."""

import re
from itertools import islice
from unicodedata import normalize

from jpnb._utils.patterns import lazy_pattern
from jpnb.mail.message import Mail
from jpnb.mail.senders.domains import LONGEST_HOST, host_of, registered_domain

MOST_LINKS = 2000

_WRITTEN_URL = lazy_pattern(r"(?:https?://|(?<![a-z0-9.@/-])www\.)[!#-&*-;=?-Z\\^-z~]{1,600}")
# A link's text passes for an address if it has a scheme, "www." or a familiar ending.
_SHOWN_HOST = lazy_pattern(
    r"(?:https?://|(?=www\.))([a-z0-9-]+(?:\.[a-z0-9-]+)+)"
    r"|\A\W{0,3}((?:[a-z0-9-]+\.)+(?:jp|com|net|org))(?:/[!-~]*)?\W{0,3}\Z"
)
_WEB_SCHEME = lazy_pattern(r"(?:https?:[/\\]*|//)")


def _folded(text: str) -> str:
    """Undo full-width and styled letters, as browsers do in a host."""
    return (text if text.isascii() else normalize("NFKC", text)).lower()


def target_host(url: str) -> str:
    """Return the host of a web link, or "" for `mailto:`, `tel:`, `#top` and the like."""
    url = _folded(url[:2000].strip())
    if scheme := _WEB_SCHEME.match(url):
        url = url[scheme.end() :]
    elif not url.startswith("www."):
        return ""
    host = host_of(url).replace("。", ".")
    return host[-LONGEST_HOST:] if "." in host or host.isdigit() or "[" in host else ""


def shown_host(text: str) -> str:
    """Return the host that a link's text displays, or "" if the text is not an address.

    >>> shown_host("https://www.example.jp/login"), shown_host("example.jp"), shown_host("ログイン")
    ('www.example.jp', 'example.jp', '')
    """
    match = _SHOWN_HOST.search(_folded(text[:300].strip()))
    return match[1] or match[2] if match else ""


def misleading_links(mail: Mail) -> dict[str, str]:
    """Map the registered domains that links show to other ones that those links lead to."""
    found: dict[str, str] = {}
    for text, target in mail.anchors[:MOST_LINKS]:
        if (shown := shown_host(text)) and (host := target_host(target)):
            shown, domain = registered_domain(shown), registered_domain(host)
            if shown != domain:
                found.setdefault(shown, domain)
    return found


def linked_hosts(mail: Mail) -> list[str]:
    """Return the distinct hosts that a reader can reach: links' targets, and URLs in the text."""
    # Folding is slow, and few lines can hold an address.
    lines = [
        line for line in mail.body.split("\n") if "/" in line or "／" in line or "www." in line
    ]
    written = (match[0] for match in _WRITTEN_URL.finditer(_folded("\n".join(lines))))
    # An address in a link's text is not where the link leads.
    shown = {shown_host(text) for text, _ in mail.anchors[:MOST_LINKS]}
    hosts = [target_host(link) for link in mail.links[:MOST_LINKS]]
    hosts += [host for host in map(target_host, islice(written, MOST_LINKS)) if host not in shown]
    return list(dict.fromkeys(filter(None, hosts)))


def without_misleading_hosts(mail: Mail) -> str:
    """Return the body, less the addresses that links show but do not lead to.

    Left in, they would earn a phishing message the terms of the bank's own links.
    """
    false_domains = misleading_links(mail)
    if not false_domains:
        return mail.body

    def keep_if_true(match: re.Match[str]) -> str:
        is_false = registered_domain(target_host(match[0])) in false_domains
        return "" if is_false else match[0]

    return re.sub(_WRITTEN_URL.pattern, keep_if_true, mail.body, flags=re.IGNORECASE | re.ASCII)
