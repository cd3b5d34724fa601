"""The facts about a sender that are weighed beside the words."""

from collections.abc import Iterator

from jpnb.evidence.sender.case import HIGH_RISK, NOTABLE_RISK, Case, Clue
from jpnb.evidence.sender.endings import (
    is_disposable,
    is_vetted,
    looks_random,
    prior_risk,
)
from jpnb.evidence.sender.histories import spammer_key
from jpnb.evidence.sender.link_clues import link_clues
from jpnb.evidence.sender.lookalikes import Likeness, closest
from jpnb.mail.senders.domains import ending_of, label_of, registered_domain
from jpnb.text.sender_names import host_in_name, name_key

# A sender earns these by being who it says, which is no merit in one that sends spam. Nor do
# they excuse what is plainly bad: phishing keeps the genuine links of the footer.
HONESTY_CREDITS = (
    *("confirmed sender", "authenticated", "discussion"),
    *("links home only", "links home", "harmless links", "usual links"),
)


def clues_of(case: Case) -> tuple[Clue, ...]:
    """Return the facts to weigh, if no ruling decides."""
    links = link_clues(case)
    sender = _known_sender(case, links) if case.history else _new_sender(case)
    found = [*sender, *_authentication(case), *links, *_tricks(case)]
    if "spam" in case.history or case.is_spammer or any(map(_is_plainly_bad, found)):
        found = [clue for clue in found if clue.kind not in HONESTY_CREDITS]
    return tuple(clue for clue in found if clue.amount)


def _is_plainly_bad(clue: Clue) -> bool:
    """Tell whether a clue is of a kind that honest mail hardly ever has."""
    return clue.kind in ("imitation", "random domain") or clue.amount >= HIGH_RISK


def _known_sender(case: Case, links: list[Clue]) -> Iterator[Clue]:
    sender, ham, spam = case.sender, case.history["ham"], case.history.get("spam")
    if spam:
        text = f"{sender} has sent {ham:,} good messages and {spam:,} spam"
        yield Clue("mixed sender", text, max(ham - 2 * spam, 0) / ham)
    elif case.business and case.key in case.directory.forged and not _is_typical(case):
        yield Clue("forged sender", f"{sender} is known, but spam has forged it before")
    elif any(clue.kind in ("links elsewhere", "imitation") for clue in links):
        yield Clue("forged sender", f"{sender} is known, but nothing shows that it sent this")
    else:
        yield Clue("known sender", f"{sender} is known")


def _is_typical(case: Case) -> bool:
    """Tell whether this has the links, or the lack of them, that the business's ham has."""
    if case.links:
        return case.speaks_as_the_business and (case.links_home or not case.unexplained_links)
    return "omits_links" in case.history and case.address in case.history["addresses"]


def _new_sender(case: Case) -> Iterator[Clue]:
    directory, domain = case.directory, case.domain
    if case.is_spammer:
        yield Clue("spammer", f"{spammer_key(case.facts)} has only sent spam")
    elif domain in directory.colleagues:
        yield Clue("colleague", f"others at {domain} are known")
    if case.facts.get("mailing_list") in directory.lists:
        yield Clue("known list", f"it bears the mark of the list {case.facts['mailing_list']}")
    if "discussion" in case.facts and "notice" not in case.facts:
        worth = directory.tables["credits"]["discussion"]
        yield Clue("discussion", "it is a reply or a post to a list, which spam seldom is", worth)
    if domain and not case.is_shared and domain not in directory.sites:
        # A good ending is no credit until the sender is confirmed, as anyone can write it.
        if (risk := directory.risk(domain)) >= NOTABLE_RISK:
            yield Clue("sender's ending", f"spam favours domains in .{ending_of(domain)}", risk)
        if looks_random(domain):
            yield Clue("random domain", f"the sender's domain {domain} looks made up")
        yield from _lookalike_sender(case)
    yield from _name(case)


def _lookalike_sender(case: Case) -> Iterator[Clue]:
    host = case.address.rpartition("@")[2]
    like, genuine = closest(host, case.directory.imitated)
    if like is Likeness.IMITATES:
        yield Clue("imitation", f"the sender's domain {host} imitates {genuine}")
    elif like and not (is_vetted(case.domain) or _leads_nowhere_new(case)):
        yield Clue("resemblance", f"the sender's domain {host} resembles {genuine}")


def _name(case: Case) -> Iterator[Clue]:
    name, tables = case.facts.get("name", ""), case.directory.tables
    shown = registered_domain(host_in_name(name))
    is_foreign = shown not in ("", *case.links) or not case.links_home
    if shown and is_foreign and label_of(shown) != label_of(case.domain):
        yield Clue("name shows a domain", f"the name shows {shown}, but the sender is {case.key}")
    if _leads_nowhere_new(case) or (
        _is_accountable(case) and (case.links_home or not case.unexplained_links)
    ):
        return
    if case.name_key in tables["spam_names"]:
        yield Clue("spam's name", f"spam has used the name {name} from many domains")
    claimed = [case.name_key, *map(name_key, case.facts.get("tags", []))]
    for key, (known, owner, *_) in tables["names"].items():
        if any(_is_within(key, each) for each in claimed) and "notice" in case.facts:
            yield Clue("names a business", f"it names {known}, which is known from {owner}")
            return


def _leads_nowhere_new(case: Case) -> bool:
    """Tell whether it has links, and all lead where the user's ham does, or to a namesake of such.

    Whoever borrows a name needs a link of their own. A sister company does not.
    """
    labels = {label_of(domain) for domain in case.directory.imitated}
    is_namesake = label_of(case.domain) in labels and ending_of(case.domain) in ("com", "net")
    is_own_new = case.domain in case.links and not is_namesake
    return bool(case.links) and not (case.strange_links or is_own_new or is_disposable(case.domain))


def _is_accountable(case: Case) -> bool:
    """Tell whether the sender would be hard to throw away, and seems to be who it says."""
    if case.is_shared or case.is_spammer or case.failed_check:
        return False
    is_genuine = case.verdict == "pass" or (case.links_home and not case.strange_links)
    return (
        is_genuine and min(case.directory.risk(case.domain), prior_risk(ending_of(case.domain))) < 0
    )


def _authentication(case: Case) -> Iterator[Clue]:
    domain = case.domain
    if case.verdict == "pass":
        if not case.history and _is_accountable(case):
            text = f"your server confirms {domain}, a kind of domain that is rarely thrown away"
            yield Clue("confirmed sender", text, case.directory.tables["credits"]["confirmed"])
        elif not case.is_shared:
            yield Clue("authenticated", f"your server confirms that {domain} sent this")
    elif case.failed_check and case.excuse:
        yield Clue("excused failure", f"it fails {case.failed_check}, {case.excuse}")
    elif check := case.failed_check:
        yield Clue(f"fails {check}", f"it fails the {check} check of {domain}")


def _tricks(case: Case) -> Iterator[Clue]:
    if "image_only" in case.facts and case.strange_links:
        yield Clue("image only", "it is an image and a link, with next to no text")
    if "hides_text" in case.facts:
        yield Clue("hidden text", "it hides much text from the reader")
    if "disguised" in case.facts:
        yield Clue("disguised letters", "it spells words with look-alike or invisible letters")


def _is_within(key: str, claimed: str) -> bool:
    """Tell whether a name holds a known one. A short Latin key turns up inside words by chance."""
    return key == claimed or (key in claimed and (len(key) >= 5 or not key.isascii()))
