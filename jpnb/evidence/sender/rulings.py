"""The facts about a sender that decide a message, whatever its words say."""

from typing import NamedTuple

from jpnb.evidence.sender.case import HIGH_RISK, Case
from jpnb.evidence.sender.endings import (
    UNUSUAL_RISK,
    is_vetted,
    looks_random,
)
from jpnb.evidence.sender.lookalikes import Likeness, has_false_ending, likeness
from jpnb.mail.senders.domains import is_ip_address


class Ruling(NamedTuple):
    """A fact that decides, whatever the words say."""

    is_spam: bool
    text: str


def ruling_on(case: Case) -> Ruling | None:
    """Return the fact that decides this message, if there is one."""
    if not case.history:
        return _borrowed_name(case) or _borrowed_wording(case)
    if case.verdict != "pass":
        return _failed_authentication(case) or _swapped_links(case)
    if "spam" in case.history:
        return None
    return Ruling(False, f"{case.sender} is known, and your server confirms that it sent this")


def _failed_authentication(case: Case) -> Ruling | None:
    if not case.failed_check or case.excuse:
        return None
    usually_passes = "passes" in case.history
    if case.business:
        is_forged = usually_passes or case.verdict == "fail"
    else:
        # A person's mail may come through an alias that leaves no trace. A forger needs a link.
        is_forged = usually_passes and bool(case.strange_links)
    text = f"{case.sender} is known, but this message fails its {case.failed_check} check"
    return Ruling(True, text) if is_forged else None


def _swapped_links(case: Case) -> Ruling | None:
    business = case.business
    if not business or not case.strange_links:
        return None
    own = [case.domain, *business.get("home", [])]
    # A reply may link to anything, and so may a stranger who shares the domain.
    has_habits = "discussion" not in case.facts and case.speaks_as_the_business
    is_steady = has_habits and "roams" not in business
    for domain, host in case.strange_links.items():
        shown = [each for each in own if case.facts.get("misleading", {}).get(each) == domain]
        if shown and has_habits:
            return Ruling(True, f"a link shows {shown[0]}, but leads to {domain}")
        like = max(likeness(host, each) for each in own)
        risk = case.directory.risk(domain)
        if like is Likeness.IMITATES or has_false_ending(case.links[domain]):
            return Ruling(True, f"a link leads to {host}, which only looks like {case.sender}")
        is_throwaway = is_ip_address(domain) or risk >= HIGH_RISK or looks_random(domain)
        if (is_steady and is_throwaway) or (like and risk >= UNUSUAL_RISK):
            return Ruling(True, f"a link leads to {host}, where {case.sender} has never linked")
    if is_steady and case.original_sender == case.key:
        link = next(iter(case.strange_links))
        return Ruling(True, f"it copies a notice from {case.sender}, but with a link to {link}")
    if has_habits and "home" in business and "strays" not in business and not case.links_home:
        return Ruling(
            True,
            f"mail from {case.sender} links to {business['home'][0]}, "
            f"but this links to {next(iter(case.strange_links))} instead",
        )
    return None


def _borrowed_name(case: Case) -> Ruling | None:
    if case.name_key not in case.directory.tables["names"] or _is_other_domain(case):
        return None
    # Lists put their own address under the poster's name, and staff reply from home.
    if "discussion" in case.facts and not case.strange_links:
        return None
    name, *owners = case.directory.tables["names"][case.name_key]
    source = "this address" if case.is_shared else "this domain"
    return Ruling(True, f"the name {name} is known from {owners[0]}, not from {source}")


def _borrowed_wording(case: Case) -> Ruling | None:
    # Shops that run the same software send the same words, each with links to itself.
    if not case.original_sender or not case.strange_links or case.links_home:
        return None
    return Ruling(True, f"it copies a notice from {case.original_sender}, word for word")


def _is_other_domain(case: Case) -> bool:
    """Tell whether the business whose name this bears may own the sender's domain, too."""
    if case.is_shared or case.failed_check:
        return False
    owners = case.directory.tables["names"][case.name_key][1:]
    histories = [case.directory.businesses[owner] for owner in owners]
    is_linked = any(case.domain in [*h.get("home", []), *h.get("sites", [])] for h in histories)
    if is_linked and case.verdict == "pass":
        return True
    is_backed = is_vetted(case.domain) and (case.verdict == "pass" or case.links_home)
    return (is_linked or is_backed) and not case.strange_links
