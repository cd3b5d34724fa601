"""Terms for links and addresses, from the exact host up to what many hosts share."""

from jpnb.mail.senders.domains import (
    LONGEST_HOST,
    ending_of,
    is_ip_address,
    registered_domain,
)


def host_terms(kind: str, host: str) -> list[str]:
    """Return terms for a host, its registered name and its ending, as spammers change the first.

    >>> host_terms("link", "a1.shop.example.co.jp")
    ['link:a1.shop.example.co.jp', 'link:example.co.jp', 'link:.co.jp']
    """
    host = host[-LONGEST_HOST:].removeprefix("www.")
    if is_ip_address(host):
        return [f"{kind}:<ip>"]
    if "." not in host:
        return []
    domain = registered_domain(host)
    return [f"{kind}:{name}" for name in dict.fromkeys([host, domain, "." + ending_of(domain)])]
