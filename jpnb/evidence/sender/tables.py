"""What the counted mail says of its senders, in tables small enough for the cold filter to read."""

from collections import Counter
from collections.abc import Sequence
from itertools import chain
from typing import Any, TypedDict, get_args, get_origin, is_typeddict

from jpnb.counting.sender_facts import SenderFacts
from jpnb.evidence.base import Examples
from jpnb.evidence.sender.endings import (
    REDIRECTOR,
    is_disposable,
    is_mailbox_provider,
    learn_risks,
    prior_risk,
)
from jpnb.evidence.sender.histories import (
    History,
    Judged,
    attribute_spam,
    business_history,
    commonest,
    group_senders,
    history_of,
    is_disputed,
    is_notice,
)
from jpnb.evidence.sender.ownership import owned_names, owned_wordings, widespread_names
from jpnb.evidence.sender.servers import deepest_pass, find_servers, trusted_verdict
from jpnb.mail.senders.domains import ending_of
from jpnb.settings import Settings

# This many good senders failing, with no list or forwarder in sight, means an unseen one.
FEWEST_FAILING, LEAST_FAILING_SHARE = 3, 0.2
# The share of spam's senders that earn a credit, at which it has its full weight, and at which
# it has none, being as common as among genuine businesses.
RARE_IN_SPAM, COMMON_IN_SPAM, PRIOR_SENDERS = 0.1, 0.5, 5
# Linking to oneself, being confirmed by the server, and being a reply or a post.
CREDIT_KINDS = ("home", "confirmed", "discussion")


class Tables(TypedDict):
    servers: list[str]
    deepest_pass: int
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
    credits: dict[str, float]
    """The worth of each of CREDIT_KINDS, from 1 down to 0 if spam does, too."""
    endings: dict[str, float]
    """Each ending's log-odds of spam."""
    scripts: dict[str, int]
    """How much ham each writing system has."""
    letters: int
    """How much ham is not notices."""
    says_little: bool
    """Whether most ham has no recorded sender, or most ham and most spam share one domain."""


def tabulate(examples: Examples, settings: Settings) -> Tables:
    """Return the tables for these examples. Those that are not mail have no part in them."""
    is_spam, named = examples.is_spam[examples.codes].tolist(), settings.trusted_servers
    mail = [pair for pair in zip(examples.facts, is_spam, strict=True) if pair[0] is not None]
    ham, spam = ([facts for facts, label in mail if label == side] for side in (False, True))
    servers = find_servers(ham, spam)
    deepest = deepest_pass(ham, named, servers)

    def judged(messages: Sequence[SenderFacts]) -> list[tuple[SenderFacts, str]]:
        with_senders = (facts for facts in messages if "domain" in facts)
        return [(facts, trusted_verdict(facts, named, servers, deepest)) for facts in with_senders]

    ham_sites, spam_sites = (
        Counter(domain for facts in side for domain in facts.get("links", ()))
        for side in (ham, spam)
    )
    ham_senders, spam_senders = (
        Counter(facts["domain"] for facts in side if "domain" in facts) for side in (ham, spam)
    )
    (by_business, by_person), judged_spam = group_senders(judged(ham)), judged(spam)
    businesses = {key: business_history(key, mail, ham_sites) for key, mail in by_business.items()}
    people = {address: history_of(mail) for address, mail in by_person.items()}
    spammers, forged = attribute_spam(judged_spam, businesses, people)
    workplaces = commonest(Counter(mail[0][0]["domain"] for mail in by_person.values()))
    scripts = Counter(facts.get("script", "Japanese") for facts in ham)
    return Tables(
        servers=servers,
        deepest_pass=deepest,
        businesses=businesses,
        people=people,
        often_fail=[
            kind
            for kind, each in (("businesses", businesses), ("people", people))
            if _often_fail(each)
        ],
        names=owned_names(by_business, ham),
        wordings=owned_wordings(by_business),
        colleagues=[
            domain
            for domain in workplaces
            if not (
                is_mailbox_provider(domain)
                or is_disputed(ham_senders[domain], spam_senders[domain])
            )
        ],
        lists=commonest(Counter(each["mailing_list"] for each in ham if "mailing_list" in each)),
        sites=[domain for domain in commonest(ham_sites) if not REDIRECTOR.fullmatch(domain)],
        spammers=commonest(spammers),
        forged=commonest(forged),
        spam_names=commonest(widespread_names(spam)),
        credits=_credits(judged_spam),
        endings=learn_risks(ham_sites | ham_senders, spam_sites | spam_senders),
        scripts=dict(sorted(scripts.items())),
        letters=len(ham) - sum(map(is_notice, ham)),
        says_little=2 * len(ham) <= is_spam.count(False)
        or _share_one_domain(ham_senders, spam_senders),
    )


def _share_one_domain(ham: Counter[str], spam: Counter[str]) -> bool:
    """Tell whether most of both come from one domain, as all mail from a web form does."""
    return any(
        3 * min(ham[each] / ham.total(), spam[each] / spam.total()) > 2 for each in ham & spam
    )


def _often_fail(senders: dict[str, History]) -> bool:
    failing = sum("fails" in history for history in senders.values())
    return failing >= max(FEWEST_FAILING, LEAST_FAILING_SHARE * len(senders))


def _credits(spam: Judged) -> dict[str, float]:
    """Return the table of credits, from how many of spam's senders would earn each.

    Phishing must lead elsewhere and cannot be confirmed. Unwanted adverts are different.
    """
    sizes = Counter(facts["address"] for facts, _ in spam)
    shares = dict.fromkeys(CREDIT_KINDS, 0.0)
    for facts, verdict in spam:
        domain, share = facts["domain"], 1 / sizes[facts["address"]] / (len(sizes) + PRIOR_SENDERS)
        shares["discussion"] += share * ("discussion" in facts)
        if verdict in ("pass", "none") and not is_mailbox_provider(domain):
            shares["home"] += share * (
                domain in facts.get("links", ()) and not is_disposable(domain)
            )
            shares["confirmed"] += share * (verdict == "pass" and prior_risk(ending_of(domain)) < 0)
    worth = {
        kind: (COMMON_IN_SPAM - each) / (COMMON_IN_SPAM - RARE_IN_SPAM)
        for kind, each in shares.items()
    }
    return {kind: round(min(max(each, 0), 1), 2) for kind, each in worth.items()}


def are_sound(tables: Any) -> bool:
    """Tell whether tables from a file have the types and the entries that scoring relies on."""
    return (
        _all_conform([tables], Tables)
        and tables.keys() == Tables.__required_keys__
        and tables["credits"].keys() == set(CREDIT_KINDS)
        and all(count > 0 for count in tables["scripts"].values())
        and (tables["says_little"] or bool(tables["scripts"]))
        and all(history["ham"] > 0 for history in tables["people"].values())
        and all(
            history["ham"] > 0 and "addresses" in history
            for history in tables["businesses"].values()
        )
        and all(
            owners and tables["businesses"].keys() >= set(owners)
            for _, *owners in tables["names"].values()
        )
    )


def _all_conform(values: list[Any], kind: Any) -> bool:
    """Tell whether all the values have a type. Checked together, thousands take a millisecond."""
    types = set(map(type, values))
    if kind is float:
        return types <= {int, float} and all(abs(value) < 100 for value in values)
    if is_typeddict(kind):
        return types <= {dict} and all(
            _all_conform(
                [value[key] for value in values if key in value], kind.__annotations__[key]
            )
            for key in set().union(*values)
        )
    if not types <= {get_origin(kind) or kind}:
        return False
    if not get_args(kind):
        return True
    items = map(dict.values, values) if get_origin(kind) is dict else values
    return _all_conform(list(chain.from_iterable(items)), get_args(kind)[-1])
