"""One message, set against what the tables know of its sender."""

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

from jpnb.counting.sender_facts import SenderFacts
from jpnb.evidence.sender.endings import (
    SERVICE,
    is_harmless,
    is_mailbox_provider,
    prior_risk,
)
from jpnb.evidence.sender.histories import (
    History,
    business_key,
    is_a_neighbour,
    is_notice,
    is_relayed,
    spammer_key,
)
from jpnb.evidence.sender.servers import trusted_verdict
from jpnb.evidence.sender.tables import Tables
from jpnb.mail.senders.domains import ending_of
from jpnb.text.sender_names import name_key

# Below the first risk an ending is as ordinary as .com. At the second it is suspect by itself.
NOTABLE_RISK, HIGH_RISK = 1.0, 2.0
# Look-alikes are sought among the businesses that write most, as each costs time.
MOST_IMITATED = 200
# How much ham a kind of mail needs before its words are fully believed.
ENOUGH_HAM, ENOUGH_SHARE_OF_HAM = 20, 0.25
LEAST_TRUST_IN_LETTERS = 0.35


class Clue(NamedTuple):
    """A fact that is weighed. `kind` names its weight, which `amount` multiplies."""

    kind: str
    text: str
    amount: float = 1.0


class Trust(NamedTuple):
    share: float
    """From 0 to 1."""
    reason: str
    """Why it is below 1, if it is."""


class Directory:
    """The tables, made ready for looking up."""

    def __init__(self, tables: Tables, named_servers: Sequence[str]) -> None:
        self.tables, self.named_servers = tables, named_servers
        self.businesses, self.people = tables["businesses"], tables["people"]
        self.colleagues, self.lists = set(tables["colleagues"]), set(tables["lists"])
        self.spammers, self.forged = set(tables["spammers"]), set(tables["forged"])
        self.sites = set(tables["sites"])
        self.imitated = tuple(key for key in self.businesses if "@" not in key)[:MOST_IMITATED]

    def verdict(self, facts: SenderFacts) -> str:
        """Return what the user's own server says of a message."""
        found, deepest = self.tables["servers"], self.tables["deepest_pass"]
        return trusted_verdict(facts, self.named_servers, found, deepest)

    def risk(self, domain: str) -> float:
        """Return the log-odds of spam for a domain's ending."""
        ending = ending_of(domain)
        return self.tables["endings"].get(ending, prior_risk(ending))

    def trust(self, similar_ham: int) -> float:
        """Return how far to believe words that say spam, given how much ham is of their kind.

        In a kind of mail that only spam has, every word says spam, and that proves nothing.
        """
        if self.tables["says_little"]:
            return 1.0
        enough = min(ENOUGH_HAM, ENOUGH_SHARE_OF_HAM * sum(self.tables["scripts"].values()))
        return min(similar_ham / enough, 1.0)


class Case:
    """One message, and what the directory knows of its sender."""

    def __init__(self, facts: SenderFacts, directory: Directory) -> None:
        self.facts, self.directory = facts, directory
        self.address, self.domain = facts.get("address", ""), facts.get("domain", "")
        self.key, self.links = business_key(facts), facts.get("links", {})
        self.name_key = name_key(facts.get("name", ""))
        self.verdict = directory.verdict(facts)
        self.script = facts.get("script", "Japanese")
        self.is_shared = is_mailbox_provider(self.domain)
        person = directory.people.get(self.address)
        # Whoever writes to a list from a business's domain is one of its staff, not the business.
        is_a_persons = person is not None and not is_notice(facts)
        self.is_spammer = person is None and spammer_key(facts) in directory.spammers
        business = directory.businesses.get(self.key, {})
        is_next_door = "shares_domain" in business and is_a_neighbour(facts, business)
        self.business = None if is_a_persons or self.is_spammer or is_next_door else business
        self.history: History = self.business or person or {}
        self.sender = self.key if self.business else self.address

    @cached_property
    def links_home(self) -> bool:
        """Whether a link leads to the sender's own domain, or to where its mail usually leads."""
        own = [] if self.is_shared else [self.domain]
        return not self.links.keys().isdisjoint([*own, *self.history.get("home", [])])

    @cached_property
    def strange_links(self) -> dict[str, str]:
        """The linked domains that nothing vouches for, each with its host."""
        usual = {self.domain, *self.history.get("home", []), *self.history.get("sites", [])}
        known = self.directory.sites, self.directory.businesses
        return {
            domain: f"{subdomain}.{domain}".lstrip(".")
            for domain, subdomain in self.links.items()
            if not any(domain in each for each in (usual, *known)) and not is_harmless(domain)
        }

    @cached_property
    def unexplained_links(self) -> dict[str, str]:
        """The strange links, less those to services that honest senders rent."""
        links = self.strange_links.items()
        return {domain: host for domain, host in links if not SERVICE.fullmatch(host)}

    @property
    def original_sender(self) -> str | None:
        """The business that has sent a notice in the very same words, if only one has."""
        return self.directory.tables["wordings"].get(self.facts.get("wording", ""))

    @property
    def speaks_as_the_business(self) -> bool:
        """Whether it has a known business's address, name or wording, and not just its domain."""
        owners = self.directory.tables["names"].get(self.name_key, [""])[1:]
        addresses = self.history.get("addresses", [])
        return self.key in (*owners, self.original_sender) or self.address in addresses

    @property
    def failed_check(self) -> str | None:
        """The name of the check that the user's server says it fails."""
        return {"fail": "DMARC", "doubt": "SPF"}.get(self.verdict)

    @property
    def excuse(self) -> str | None:
        """Why a failed check may be honest. It only takes the failure back, and never vouches."""
        if is_relayed(self.facts):
            return "as mailing lists and forwarding do"
        if "fails" in self.history:
            return "as good mail from this sender has before"
        kind = "businesses" if self.business or is_notice(self.facts) else "people"
        if kind in self.directory.tables["often_fail"]:
            return f"as good mail from many {kind} does in this mailbox"
        return None

    @cached_property
    def trust_in_words(self) -> Trust:
        """How far to believe words that say spam."""
        tables, trust = self.directory.tables, self.directory.trust
        in_script = trust(tables["scripts"].get(self.script, 0))
        # An inbox without notices is no reason for doubt, as a notice's links speak for it.
        as_letter = 1.0 if "notice" in self.facts or self.history else trust(tables["letters"])
        return min(
            Trust(in_script, f"little or no good mail is written in {self.script} script"),
            Trust(max(as_letter, LEAST_TRUST_IN_LETTERS), "nearly all the good mail is notices"),
        )
