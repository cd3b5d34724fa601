"""The facts about a message's links that are weighed beside the words."""

from collections.abc import Iterator

from jpnb.evidence.sender.case import HIGH_RISK, NOTABLE_RISK, Case, Clue
from jpnb.evidence.sender.endings import (
    REDIRECTOR,
    is_wordlike,
    looks_random,
)
from jpnb.evidence.sender.lookalikes import Likeness, closest, has_false_ending
from jpnb.mail.senders.domains import is_ip_address


def link_clues(case: Case) -> list[Clue]:
    """Return what speaks against the links, and then what speaks for them."""
    against = [*_destinations(case), *_misleading_text(case), *_lookalike(case)]
    return [*against, *_credit(case, against)]


def _credit(case: Case, against: list[Clue]) -> Iterator[Clue]:
    if not case.links:
        return
    worth = 1.0 if case.history else case.directory.tables["credits"]["home"]
    if case.verdict == "fail" and not case.excuse:
        worth /= 2
    if case.links_home and not case.strange_links:
        yield Clue("links home only", "its links lead to the sender, and nowhere strange", worth)
    elif case.links_home:
        yield Clue("links home", "a link leads to the sender's own site", worth)
    elif not case.strange_links:
        yield Clue("harmless links", "its links lead nowhere strange", worth)
    elif _are_usual(case) and not against:
        yield Clue("usual links", "its links are of kinds that spam seldom uses", worth)


def _are_usual(case: Case) -> bool:
    """Many a shop sends through one company and has its site with another."""
    return all(
        case.directory.risk(each) < 0 and is_wordlike(each) for each in case.unexplained_links
    )


def _destinations(case: Case) -> Iterator[Clue]:
    if not case.unexplained_links:
        return
    risks = {domain: _risk(case, domain) for domain in case.unexplained_links}
    riskiest = max(risks, key=risks.__getitem__)
    # A business links to itself. People link anywhere.
    should_link_home = case.business or "notice" in case.facts or "image_only" in case.facts
    is_elsewhere = should_link_home and not (case.links_home or _are_usual(case))
    if is_elsewhere:
        yield Clue("links elsewhere", f"it links to {riskiest}, and not to the sender")
    if risks[riskiest] >= NOTABLE_RISK:
        yield Clue("link's ending", f"spam favours links like {riskiest}", risks[riskiest])
    if made_up := next(filter(looks_random, risks), None):
        yield Clue("random domain", f"the linked domain {made_up} looks made up")


def _risk(case: Case, domain: str) -> float:
    if is_ip_address(domain):
        return HIGH_RISK
    return NOTABLE_RISK if REDIRECTOR.fullmatch(domain) else max(case.directory.risk(domain), 0)


def _misleading_text(case: Case) -> Iterator[Clue]:
    for shown, domain in case.facts.get("misleading", {}).items():
        # An honest sender shows its own address, and counts the clicks elsewhere.
        is_own = shown == case.domain and not case.failed_check
        is_tracked = is_own and (case.verdict == "pass" or domain not in case.unexplained_links)
        if domain in case.strange_links and not is_tracked:
            yield Clue("misleading link", f"a link shows {shown}, but leads to {domain}")
            return


def _lookalike(case: Case) -> list[Clue]:
    """Return the worst look-alike, if there is one."""
    own = () if case.is_shared else (case.domain,)
    milder = []
    for domain, host in case.unexplained_links.items():
        like, genuine = closest(host, own + case.directory.imitated)
        if like is Likeness.IMITATES:
            return [Clue("imitation", f"a link leads to {host}, which imitates {genuine}")]
        if has_false_ending(case.links[domain]):
            return [Clue("imitation", f"a link leads to {host}, which is really {domain}")]
        if like:
            milder.append(Clue("resemblance", f"a link leads to {host}, which is not {genuine}"))
    return milder[:1]
