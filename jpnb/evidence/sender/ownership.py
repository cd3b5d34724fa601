"""Which names and wordings belong to which businesses."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from jpnb.counting.sender_facts import SenderFacts
from jpnb.evidence.sender.histories import (
    MOST_PER_BUSINESS,
    Judged,
    commonest,
)
from jpnb.text.sender_names import is_business_name, is_personal_name, letters_of, name_key

# A name that ham or spam has borne from this many domains belongs to no one of them.
MANY_DOMAINS = 3
# A domain with more names than this sends for others, who may also write from elsewhere.
MOST_NAMES, LEAST_SHARE_OF_NAME = 5, 0.2


def _domains_by_name(messages: Sequence[SenderFacts]) -> dict[str, set[str]]:
    pairs = {
        (facts["name"], facts["domain"]) for facts in messages if {"name", "domain"} <= facts.keys()
    }
    domains = defaultdict(set)
    for name, domain in pairs:
        domains[name_key(name)].add(domain)
    domains.pop("", None)
    return domains


def widespread_names(messages: Sequence[SenderFacts]) -> Counter[str]:
    """Return the keys of the names that many domains use, each with how many."""
    domains = _domains_by_name(messages)
    return Counter({key: len(each) for key, each in domains.items() if len(each) >= MANY_DOMAINS})


def owned_wordings(by_business: dict[str, Judged]) -> dict[str, str]:
    """Return the table of wordings."""
    counts, owners = Counter[str](), defaultdict(set)
    for business, mail in by_business.items():
        for wording in (facts["wording"] for facts, _ in mail if "wording" in facts):
            counts[wording] += 1
            owners[wording].add(business)
    return {each: min(owners[each]) for each in commonest(counts) if len(owners[each]) == 1}


def owned_names(by_business: dict[str, Judged], ham: Sequence[SenderFacts]) -> dict[str, list[str]]:
    """Return the table of names. A person's name is never in it, as people change addresses."""
    widespread, names = widespread_names(ham), dict[str, list[str]]()
    for business, mail in by_business.items():
        counts = Counter(facts["name"] for facts, _ in mail if "name" in facts)
        tags = letters_of(
            "".join(sorted({tag for facts, _ in mail for tag in facts.get("tags", ())}))
        )
        for name in commonest(counts, MOST_PER_BUSINESS):
            key = name_key(name)
            is_its_own = key in tags or key in letters_of(business.rpartition("@")[2])
            is_initials = key.isascii() and len(key) < 3
            is_a_persons = is_initials or (is_personal_name(name) and not is_business_name(name))
            is_a_guests = len(counts) > MOST_NAMES and counts[name] < LEAST_SHARE_OF_NAME * len(
                mail
            )
            is_generic = not key or (key in widespread and not is_its_own)
            if not is_generic and not is_a_guests and (is_its_own or not is_a_persons):
                owners = names.setdefault(key, [name])
                if business not in owners[1:]:
                    owners.append(business)
    return names
