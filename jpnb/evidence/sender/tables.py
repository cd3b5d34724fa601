"""What the counted mail says of its senders, in tables small enough for the cold filter to read."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import TypedDict

from jpnb.counting.sender_facts import SenderFacts
from jpnb.evidence.base import Examples
from jpnb.evidence.sender.endings import (
    REDIRECTOR,
    UNUSUAL_RISK,
    is_mailbox_provider,
    is_vetted,
    learn_risks,
    prior_risk,
)
from jpnb.evidence.sender.servers import find_servers, trusted_verdict
from jpnb.mail.senders.domains import ending_of
from jpnb.settings import Settings
from jpnb.text.sender_names import is_business_name, is_personal_name, letters_of, name_key

# Each table keeps this many of its most frequent entries.
MOST_PEOPLE, MOST_BUSINESSES, MOST_DOMAINS, MOST_PER_BUSINESS = 5000, 1000, 2000, 20
# A name that ham or spam has borne from this many domains belongs to no one of them.
MANY_DOMAINS = 3
# A domain with more names than this sends for others, who may also write from elsewhere.
MOST_NAMES, LEAST_SHARE_OF_NAME = 5, 0.2
# Without authentication, spam from a known sender is taken as forged until it is this common.
LEAST_DISPUTED_SHARE = 0.2
# This many good senders failing, with no list or forwarder in sight, means an unseen one.
FEWEST_FAILING, LEAST_FAILING_SHARE = 3, 0.2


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
    """Whether any of its messages had links, but none that led home or to a vetted domain."""
    omits_links: bool


class Tables(TypedDict):
    servers: list[str]
    businesses: dict[str, History]
    """By registered domain, or by address at a mailbox provider."""
    people: dict[str, History]
    """By address."""
    often_fail: list[str]
    """Of businesses and people, those whose ham fails so often that a relay must be at fault."""
    names: dict[str, list[str]]
    """For the key of each business's name: the name as written, then the businesses that use it."""
    wordings: dict[str, str]
    """For the hash of a notice's words, the one business that has sent it."""
    colleagues: list[str]
    """The people's domains, other than mailbox providers."""
    lists: list[str]
    sites: list[str]
    """The domains that ham links to."""
    spammers: list[str]
    """Senders that are known only from spam, and that seem to have really sent it."""
    forged: list[str]
    """The other domains in spam's From headers."""
    spam_names: list[str]
    """The keys of the names that spam has borne from many domains."""
    endings: dict[str, float]
    scripts: dict[str, int]
    """How much ham each writing system has. Empty if most ham is not known to be mail."""


def business_key(facts: SenderFacts) -> str:
    """Return the sender's domain or, at a mailbox provider, its address."""
    domain = facts.get("domain", "")
    return facts["address"] if is_mailbox_provider(domain) else domain


def is_relayed(facts: SenderFacts) -> bool:
    """Tell whether a message claims to have come through a mailing list or a forwarder."""
    return "mailing_list" in facts or "forwarded" in facts


def tabulate(examples: Examples, settings: Settings) -> Tables:
    """Return the tables for these examples. Those that are not mail have no part in them."""
    is_spam, named = examples.is_spam[examples.codes].tolist(), settings.trusted_servers
    mail = [pair for pair in zip(examples.facts, is_spam, strict=True) if pair[0] is not None]
    ham, spam = ([facts for facts, label in mail if label == side] for side in (False, True))
    servers = find_servers(ham, spam)

    def judged(messages: Sequence[SenderFacts]) -> list[tuple[SenderFacts, str]]:
        with_senders = (facts for facts in messages if "domain" in facts)
        return [(facts, trusted_verdict(facts, named, servers)) for facts in with_senders]

    by_business, by_person = _group_senders(judged(ham))
    businesses = {key: _business_history(key, mail) for key, mail in by_business.items()}
    people = {address: _history(mail) for address, mail in by_person.items()}
    spammers, forged = _attribute_spam(judged(spam), businesses, people)
    ham_sites, spam_sites = (
        Counter(domain for facts in side for domain in facts.get("links", ()))
        for side in (ham, spam)
    )
    ham_senders, spam_senders = (
        Counter(facts["domain"] for facts in side if "domain" in facts) for side in (ham, spam)
    )
    colleagues = Counter(mail[0][0]["domain"] for mail in by_person.values())
    scripts = Counter(facts.get("script", "Japanese") for facts in ham)
    return Tables(
        servers=servers,
        businesses=businesses,
        people=people,
        often_fail=[
            kind
            for kind, senders in (("businesses", businesses), ("people", people))
            if sum("fails" in history for history in senders.values())
            >= max(FEWEST_FAILING, LEAST_FAILING_SHARE * len(senders))
        ],
        names=_owned_names(by_business, ham),
        wordings=_owned_wordings(by_business),
        colleagues=[each for each in _commonest(colleagues) if not is_mailbox_provider(each)],
        lists=_commonest(Counter(each["mailing_list"] for each in ham if "mailing_list" in each)),
        sites=[domain for domain in _commonest(ham_sites) if not REDIRECTOR.fullmatch(domain)],
        spammers=spammers,
        forged=forged,
        spam_names=_commonest(_widespread_names(spam)),
        endings=learn_risks(ham_sites | ham_senders, spam_sites | spam_senders),
        scripts=dict(sorted(scripts.items())) if 2 * len(ham) > is_spam.count(False) else {},
    )


Judged = list[tuple[SenderFacts, str]]
"""Messages, each with the verdict of the user's server."""


def _commonest(counts: Counter[str], most: int = MOST_DOMAINS) -> list[str]:
    """Ties go by name, so that the order of learning does not matter."""
    return sorted(counts, key=lambda key: (-counts[key], key))[:most]


def _group_senders(ham: Judged) -> tuple[dict[str, Judged], dict[str, Judged]]:
    """Return each business's notices, and each person's mail. An address can be among both."""
    by_address = defaultdict(list)
    for message in ham:
        by_address[message[0]["address"]].append(message)
    by_business, by_person = defaultdict(list), {}
    for address, mail in by_address.items():
        notices = [message for message in mail if "notice" in message[0]]
        if 2 * len(notices) > len(mail):
            by_business[business_key(mail[0][0])] += notices
        if len(notices) < len(mail):
            by_person[address] = mail

    def busiest(senders: dict[str, Judged], most: int) -> dict[str, Judged]:
        sizes = Counter({key: len(mail) for key, mail in senders.items()})
        return {key: senders[key] for key in _commonest(sizes, most)}

    return busiest(by_business, MOST_BUSINESSES), busiest(by_person, MOST_PEOPLE)


def _history(mail: Judged) -> History:
    history = History(ham=len(mail))
    if any(verdict in ("fail", "doubt") and not is_relayed(facts) for facts, verdict in mail):
        history["fails"] = True
    elif any(verdict == "pass" for _, verdict in mail):
        history["passes"] = True
    return history


def _business_history(key: str, mail: Judged) -> History:
    linking = [facts["links"] for facts, _ in mail if "links" in facts]
    counts = Counter(domain for links in linking for domain in links)
    sites = _commonest(counts, MOST_PER_BUSINESS)
    home = [domain for domain in sites if domain == key or 2 * counts[domain] >= len(linking)]
    one_offs = sum(any(counts[each] == 1 and each != key for each in links) for links in linking)
    habits = History(
        addresses=_commonest(Counter(facts["address"] for facts, _ in mail), MOST_PER_BUSINESS),
        home=home,
        sites=[domain for domain in sites if domain not in home],
        roams=one_offs > 1 and 4 * one_offs > len(linking),
        strays=any(
            links.keys().isdisjoint(home) and not all(map(is_vetted, links)) for links in linking
        ),
        omits_links=len(linking) < len(mail),
    )
    return _history(mail) | {name: value for name, value in habits.items() if value}  # type: ignore[return-value]


def _attribute_spam(
    spam: Judged, businesses: dict[str, History], people: dict[str, History]
) -> tuple[list[str], list[str]]:
    """Note in the histories the spam that known senders sent. Return the spammers and the forged.

    A user who junks a newsletter means it. A user who junks phishing does not mean the bank.
    """
    sent, forged, disputes = Counter[str](), Counter[str](), Counter[tuple[str, bool]]()
    for facts, verdict in spam:
        key, address = business_key(facts), facts["address"]
        if not _is_from_its_sender(facts, verdict):
            forged[key] += 1
        elif address in people:
            disputes[address, verdict == "pass"] += 1
        elif key not in businesses:
            sent[key] += 1
        elif verdict == "pass" or address in businesses[key]["addresses"]:
            disputes[key, verdict == "pass"] += 1
    for (key, is_proven), count in disputes.items():
        history = people.get(key) or businesses[key]
        if is_proven or count >= LEAST_DISPUTED_SHARE * (count + history["ham"]):
            history["spam"] = history.get("spam", 0) + count
    spammers = Counter({key: count for key, count in sent.items() if count > forged[key]})
    return _commonest(spammers), _commonest(forged)


def _is_from_its_sender(facts: SenderFacts, verdict: str) -> bool:
    """Without authentication, guess: a forger has no use for a message that only links home."""
    if verdict != "none":
        return verdict == "pass"
    links = facts.get("links", {})
    return (
        facts["domain"] in links
        and "misleading" not in facts
        and all(
            each == facts["domain"] or prior_risk(ending_of(each)) < UNUSUAL_RISK for each in links
        )
    )


def _domains_by_name(messages: Sequence[SenderFacts]) -> dict[str, set[str]]:
    pairs = {
        (facts["name"], facts["domain"]) for facts in messages if {"name", "domain"} <= facts.keys()
    }
    domains = defaultdict(set)
    for name, domain in pairs:
        domains[name_key(name)].add(domain)
    domains.pop("", None)
    return domains


def _widespread_names(messages: Sequence[SenderFacts]) -> Counter[str]:
    domains = _domains_by_name(messages)
    return Counter({key: len(each) for key, each in domains.items() if len(each) >= MANY_DOMAINS})


def _owned_wordings(by_business: dict[str, Judged]) -> dict[str, str]:
    counts, owners = Counter[str](), defaultdict(set)
    for business, mail in by_business.items():
        for wording in (facts["wording"] for facts, _ in mail if "wording" in facts):
            counts[wording] += 1
            owners[wording].add(business)
    return {each: min(owners[each]) for each in _commonest(counts) if len(owners[each]) == 1}


def _owned_names(
    by_business: dict[str, Judged], ham: Sequence[SenderFacts]
) -> dict[str, list[str]]:
    widespread, names = _widespread_names(ham), dict[str, list[str]]()
    for business, mail in by_business.items():
        counts = Counter(facts["name"] for facts, _ in mail if "name" in facts)
        tags = letters_of(
            "".join(sorted({tag for facts, _ in mail for tag in facts.get("tags", ())}))
        )
        for name in _commonest(counts, MOST_PER_BUSINESS):
            key = name_key(name)
            is_its_own = key in tags or key in letters_of(business.rpartition("@")[2])
            is_a_persons = is_personal_name(name) and not is_business_name(name)
            is_a_guests = len(counts) > MOST_NAMES and counts[name] < LEAST_SHARE_OF_NAME * len(
                mail
            )
            is_generic = not key or (key in widespread and not is_its_own)
            if not is_generic and not is_a_guests and (is_its_own or not is_a_persons):
                owners = names.setdefault(key, [name])
                if business not in owners[1:]:
                    owners.append(business)
    return names
