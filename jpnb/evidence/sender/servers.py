"""Which servers' authentication results to believe: the user's own, and no others."""

import re
from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache

from jpnb.counting.sender_facts import SenderFacts
from jpnb.mail.senders.domains import registered_domain

# The user's server writes the topmost header on mail from everyone. A sender, a mailing list or
# a provider can only write it on their own.
FEWEST_ORIGINS, LEAST_SHARE_OF_ORIGINS = 3, 0.25
# With fewer origins than that, it must be on nearly all the ham and the spam.
NEARLY_ALL = 0.8
ANY_DEPTH = 1000


def find_servers(ham: Sequence[SenderFacts], spam: Sequence[SenderFacts]) -> list[str]:
    """Return the names of the servers that received this mail, as `pool_name` writes them."""
    origins = defaultdict(set)
    for facts in ham:
        origins[_topmost_server(facts)].add(facts.get("mailing_list") or facts.get("domain"))
    needed = max(FEWEST_ORIGINS, LEAST_SHARE_OF_ORIGINS * len(set().union(*origins.values())))
    common = {server for server, stamped in origins.items() if len(stamped) >= needed}
    return sorted((common | (_on_nearly_all(ham) & _on_nearly_all(spam))) - {""})


def _topmost_server(facts: SenderFacts) -> str:
    """Return "" for no verdict, too: Microsoft writes such a header on the mail that it sends."""
    server, verdict = facts.get("verdicts", [["", "none"]])[0]
    return "" if verdict == "none" else pool_name(server)


def _on_nearly_all(messages: Sequence[SenderFacts]) -> set[str]:
    servers = [pool_name(facts["verdicts"][0][0]) for facts in messages if "verdicts" in facts]
    middle = sorted(servers)[len(servers) // 2 :][:1]
    return {server for server in middle if servers.count(server) >= NEARLY_ALL * len(messages)}


@lru_cache(maxsize=1024)
def pool_name(server: str) -> str:
    """Return one name for a provider's numbered servers.

    >>> pool_name("mx12.example3.jp")
    'mx#.example3.jp'
    """
    # OpenDMARC can add "/" and the message's queue id.
    server = server.partition("/")[0]
    domain = registered_domain(server)
    return re.sub(r"\d+", "#", server.removesuffix(domain)) + domain


def deepest_pass(ham: Sequence[SenderFacts], named: Sequence[str], found: Sequence[str]) -> int:
    """Return the most `Received` headers that stand above the server's pass in any ham."""
    passing = (facts for facts in ham if trusted_verdict(facts, named, found) == "pass")
    return max((facts.get("hops", 0) for facts in passing), default=ANY_DEPTH)


def trusted_verdict(
    facts: SenderFacts, named: Sequence[str], found: Sequence[str], deepest: int = ANY_DEPTH
) -> str:
    """Return the verdict of the user's own server, or "none".

    Servers that the user `named`, and their subdomains, replace those `found` in the mail.
    A pass further down the route than `deepest` was there before the server got the message.
    """
    for place, (server, verdict) in enumerate(facts.get("verdicts", [])):
        if _is_named(server, named) if named else pool_name(server) in found:
            # Below a stranger's header it may be forged, too: the user may have changed providers.
            is_misplaced = facts.get("hops", 0) > deepest or (place > 0 and not named)
            return "none" if verdict == "pass" and is_misplaced else verdict
    return "none"


def _is_named(server: str, named: Sequence[str]) -> bool:
    host = "." + server.partition("/")[0]
    return any(host.endswith("." + name.lower().strip(".")) for name in named)
