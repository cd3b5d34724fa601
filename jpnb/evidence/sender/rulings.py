"""The facts about a sender that decide a message, whatever its words say."""

from typing import NamedTuple

from jpnb.evidence.sender.case import HIGH_RISK, Case
from jpnb.evidence.sender.endings import (
    UNUSUAL_RISK,
    is_disposable,
    is_vetted,
    is_wordlike,
    looks_random,
    prior_risk,
)
from jpnb.evidence.sender.lookalikes import Likeness, has_false_ending, likeness
from jpnb.mail.senders.domains import ending_of, is_ip_address, label_of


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
        is_forged = usually_passes and bool(case.unexplained_links)
    text = f"{case.sender} is known, but this message fails its {case.failed_check} check"
    return Ruling(True, text) if is_forged else None


def _swapped_links(case: Case) -> Ruling | None:
    business = case.business
    if not business or not case.unexplained_links:
        return None
    own = [case.domain, *business.get("home", [])]
    # A reply may link to anything, and so may a stranger who shares the domain.
    has_habits = "discussion" not in case.facts and case.speaks_as_the_business
    is_steady = has_habits and "roams" not in business
    always_links_home = has_habits and "home" in business and "strays" not in business
    for domain, host in case.unexplained_links.items():
        shown = [each for each in own if case.facts.get("misleading", {}).get(each) == domain]
        if shown and has_habits:
            return Ruling(True, f"a link shows {shown[0]}, but leads to {domain}")
        like, risk = max(likeness(host, each) for each in own), case.directory.risk(domain)
        if like is Likeness.IMITATES or has_false_ending(case.links[domain]):
            return Ruling(True, f"a link leads to {host}, which only looks like {case.sender}")
        is_throwaway = is_ip_address(domain) or risk >= HIGH_RISK or looks_random(domain)
        if (is_steady and is_throwaway) or (like and risk >= UNUSUAL_RISK):
            return Ruling(True, f"a link leads to {host}, where {case.sender} has never linked")
        if prior_risk(ending_of(domain)) < 0 and is_wordlike(domain) and not like:
            # A sister company or a contractor, most likely: phishing seldom pays for .jp.
            continue
        if is_steady and case.original_sender == case.key:
            return Ruling(
                True, f"it copies a notice from {case.sender}, but with a link to {domain}"
            )
        if always_links_home and not case.links_home:
            text = f"mail from {case.sender} links to {own[1]}, but this links to {domain} instead"
            return Ruling(True, text)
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
    is_elsewhere = bool(case.unexplained_links) and not case.links_home
    if not case.original_sender or not (is_elsewhere or is_disposable(case.domain)):
        return None
    return Ruling(True, f"it copies a notice from {case.original_sender}, word for word")


def _is_other_domain(case: Case) -> bool:
    """Tell whether the business whose name this bears may own the sender's domain, too."""
    # A provider writes from the domain that it shares with its customers.
    is_a_customer = case.is_shared and label_of(case.domain) != case.name_key
    if is_a_customer or case.failed_check:
        return False
    owners = case.directory.tables["names"][case.name_key][1:]
    histories = [case.directory.businesses[owner] for owner in owners]
    linked = {
        site for each in histories for site in (*each.get("home", []), *each.get("sites", []))
    }
    if case.domain in linked and case.verdict == "pass" and not case.is_shared:
        return True
    is_backed = is_vetted(case.domain) and (case.verdict == "pass" or case.links_home)
    # As example.com is to example.co.jp. With no link but the business's own, it can do no harm.
    is_namesake = (
        label_of(case.domain) in {case.name_key, *map(label_of, owners)}
        and ending_of(case.domain) in ("com", "net", "jp", "co.jp")
        and not case.links.keys().isdisjoint(linked)
    )
    return (case.domain in linked or is_backed or is_namesake) and not case.unexplained_links
