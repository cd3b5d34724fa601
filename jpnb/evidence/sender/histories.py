"""Who has sent the counted mail, and what each sender's mail has been like."""

from collections import Counter, defaultdict
from typing import TypedDict, cast

from jpnb.counting.sender_facts import SenderFacts
from jpnb.evidence.sender.endings import (
    UNUSUAL_RISK,
    is_harmless,
    is_mailbox_provider,
    prior_risk,
)
from jpnb.evidence.sender.lookalikes import has_false_ending
from jpnb.mail.senders.domains import ending_of, registered_domain

# Each table keeps this many of its most frequent entries, so that the cold filter stays quick.
MOST_PEOPLE, MOST_BUSINESSES, MOST_DOMAINS, MOST_PER_BUSINESS = 5000, 1000, 2000, 20
# Without authentication, spam from a known sender is taken as forged until it is this common.
LEAST_DISPUTED_SHARE = 0.2
FEWEST_BAD_NEIGHBOURS = 3

Judged = list[tuple[SenderFacts, str]]
"""Messages, each with the verdict of the user's server."""


def commonest(counts: Counter[str], most: int = MOST_DOMAINS) -> list[str]:
    """Ties go by name, so that the order of learning does not matter."""
    return sorted(counts, key=lambda key: (-counts[key], key))[:most]


class History(TypedDict, total=False):
    """What one sender's ham has been like. Keys whose values would be empty are left out."""

    ham: int
    spam: int
    """How much spam really came from it, as far as can be told."""
    passes: bool
    """Whether its ham passes authentication, and never fails without a list or a forwarder."""
    fails: bool
    """Whether its ham has failed with no such excuse."""
    addresses: list[str]
    """This and the rest are for businesses only."""
    home: list[str]
    """The domains that at least half of its messages with links lead to."""
    sites: list[str]
    """The other domains that it has linked to."""
    roams: bool
    """Whether it often links to a domain just once, as a newsletter does."""
    strays: bool
    """Whether any of its messages had links, but only to places that no other ham links to."""
    shares_domain: bool
    """Whether spam comes from several other hosts under its domain, as at a hosting company."""
    omits_links: int
    """How many of its messages have no link, unless forgeries often have none, too."""


def business_key(facts: SenderFacts) -> str:
    """Return the sender's domain or, at a mailbox provider, its address."""
    domain = facts.get("domain", "")
    return facts["address"] if is_mailbox_provider(domain) else domain


def spammer_key(facts: SenderFacts) -> str:
    """Return the sender's whole host, as honest senders may share its registered domain."""
    key = business_key(facts)
    return key if "@" in key else facts.get("address", "").rpartition("@")[2]


def is_notice(facts: SenderFacts) -> bool:
    """Tell whether a message is a business's own mail, and not a reply or a post to a list."""
    return "notice" in facts and "discussion" not in facts


def is_relayed(facts: SenderFacts) -> bool:
    """Tell whether a message claims to have come through a mailing list or a forwarder."""
    return "mailing_list" in facts or "forwarded" in facts


def group_senders(ham: Judged) -> tuple[dict[str, Judged], dict[str, Judged]]:
    """Return each business's mail, which is mostly notices, and each person's."""
    by_address = defaultdict(list)
    for message in ham:
        by_address[message[0]["address"]].append(message)
    business_addresses = {address for address, mail in by_address.items() if _is_a_business(mail)}
    business_names = {_name_at(facts) for facts, _ in ham if facts["address"] in business_addresses}
    by_business, by_person = defaultdict[str, Judged](list), {}
    for address, mail in by_address.items():
        shares_name = all(
            "name" in facts and _name_at(facts) in business_names for facts, _ in mail
        )
        if address in business_addresses or shares_name:
            by_business[business_key(mail[0][0])] += mail
        else:
            by_person[address] = mail

    def busiest(senders: dict[str, Judged], most: int) -> dict[str, Judged]:
        sizes = Counter({key: len(mail) for key, mail in senders.items()})
        return {key: senders[key] for key in commonest(sizes, most)}

    return busiest(by_business, MOST_BUSINESSES), busiest(by_person, MOST_PEOPLE)


def _is_a_business(mail: Judged) -> bool:
    """Not every notice shows that it is one, but a business seldom replies or posts to a list."""
    notices = sum(is_notice(facts) for facts, _ in mail)
    replies = sum("discussion" in facts for facts, _ in mail)
    return 3 * notices >= len(mail) and notices > replies


def _name_at(facts: SenderFacts) -> tuple[str, str]:
    return facts.get("name", ""), business_key(facts)


def history_of(mail: Judged) -> History:
    """Return what is kept of any sender."""
    history = History(ham=len(mail))
    if any(verdict in ("fail", "doubt") and not is_relayed(facts) for facts, verdict in mail):
        history["fails"] = True
    elif any(verdict == "pass" for _, verdict in mail):
        history["passes"] = True
    return history


def business_history(key: str, mail: Judged, all_sites: Counter[str]) -> History:
    """Return a business's history. `all_sites` counts the links of all the ham."""
    linking = [facts["links"] for facts, _ in mail if "links" in facts]
    counts = Counter(domain for links in linking for domain in links)
    sites = commonest(counts, MOST_PER_BUSINESS)
    home = [domain for domain in sites if domain == key or 2 * counts[domain] >= len(linking)]
    one_offs = {each for each in counts if all_sites[each] == 1 and not is_harmless(each)} - {*home}
    roaming = [links for links in linking if not one_offs.isdisjoint(links)]
    habits = History(
        addresses=commonest(Counter(facts["address"] for facts, _ in mail), MOST_PER_BUSINESS),
        home=home,
        sites=[domain for domain in sites if domain not in home],
        roams=len(roaming) > max(1, len(linking) / 4),
        strays=any(links.keys().isdisjoint(home) for links in roaming),
        omits_links=len(mail) - len(linking),
    )
    return history_of(mail) | cast(History, {name: each for name, each in habits.items() if each})


def attribute_spam(
    spam: Judged, businesses: dict[str, History], people: dict[str, History]
) -> tuple[Counter[str], Counter[str]]:
    """Note in the histories the spam that known senders sent.

    A user who junks a newsletter means it. A user who junks phishing does not mean the bank.

    Returns
    -------
    spammers, forged : Counter
        For each other sender, how much spam it seems to have sent. For each sender, how much
        spam may only have used its address.
    """
    sent, forged, linkless = Counter[str](), Counter[str](), Counter[str]()
    disputes, neighbours = Counter[tuple[str, bool]](), defaultdict[str, set[str]](set)
    for facts, verdict in spam:
        key, address = business_key(facts), facts["address"]
        if address in people and verdict in ("pass", "none"):
            disputes[address, verdict == "pass"] += 1
        elif not is_from_its_sender(facts, verdict):
            forged[key] += 1
            linkless[key] += verdict == "none" and "links" not in facts
        elif key not in businesses:
            sent[spammer_key(facts)] += 1
        elif verdict == "pass" or address in businesses[key]["addresses"]:
            disputes[key, verdict == "pass"] += 1
        elif is_a_neighbour(facts, businesses[key]):
            sent[spammer_key(facts)] += 1
            neighbours[key].add(spammer_key(facts))
    for key, hosts in neighbours.items():
        if len(hosts) >= FEWEST_BAD_NEIGHBOURS:
            businesses[key]["shares_domain"] = True
    for (key, is_proven), count in disputes.items():
        history = people.get(key) or businesses[key]
        if is_proven or is_disputed(history["ham"], count):
            history["spam"] = history.get("spam", 0) + count
    for key, history in businesses.items():
        if is_disputed(history.get("omits_links", 0), linkless[key]):
            history.pop("omits_links", None)
    # A forgery now and then links only to the business that it forges.
    return Counter(
        {key: n for key, n in sent.items() if n > forged[registered_domain(key)]}
    ), forged


def is_a_neighbour(facts: SenderFacts, business: History) -> bool:
    """Tell whether a host under a business's domain is one that the business never writes from."""
    own = {address.rpartition("@")[2] for address in business["addresses"]}
    return spammer_key(facts) not in {business_key(facts), *own}


def is_disputed(ham: int, spam: int) -> bool:
    """Tell whether so much of some mail is spam that belonging to it is no credit."""
    return spam >= LEAST_DISPUTED_SHARE * (ham + spam)


def is_from_its_sender(facts: SenderFacts, verdict: str) -> bool:
    """Without authentication, guess: a forger has no use for a message that only links home."""
    if verdict != "none":
        return verdict == "pass"
    links = facts.get("links", {})
    others = links.keys() - {facts["domain"]}
    return (
        facts["domain"] in links
        and "misleading" not in facts
        and all(prior_risk(ending_of(each)) < UNUSUAL_RISK for each in others)
        and not any(has_false_ending(links[each]) or links[each].endswith(".jp") for each in others)
    )
