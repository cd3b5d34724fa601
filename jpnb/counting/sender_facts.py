"""What is noted about a message's sender. The ledger keeps it for every message, so it is small."""

import re
import zlib
from itertools import chain, islice
from typing import Any, TypedDict, get_origin

from jpnb._utils.patterns import lazy_pattern
from jpnb.mail import Mail
from jpnb.mail.senders.authentication import reports_of, shows_forwarding, verdicts
from jpnb.mail.senders.domains import label_of, registered_domain
from jpnb.mail.senders.links import linked_hosts, misleading_links
from jpnb.mail.senders.route import hops_above_results, is_discussion, is_forwarded, list_name
from jpnb.text.sender_names import is_business_name, is_personal_name, letters_of, name_key

MOST_DOMAINS, MOST_MISLEADING, LONGEST_NAME, LONGEST_ADDRESS = 30, 3, 80, 320
# A body with an image and fewer characters than this says all that it says in the image.
FEWEST_CHARACTERS = 60
# Honest senders hide a line or two, which mail programs show as a preview.
MOST_HIDDEN_CHARACTERS = 400
# The characters that are searched for the language, and for the wording and disguises.
LONGEST_READ, OPENING = 10_000, 2000
# Shorter wordings recur by chance.
SHORTEST_WORDING = 50

STAFF_GREETING = "お世話にな"

_NOTICE_PHRASE = lazy_pattern(
    r"ご利用|ご注文|ご登録|ご予約|お客様|お客さま|会員|送信専用|配信|お問い合わせ"
    r"|Copyright|©|nsubscribe|your account|your order"
)
_ROLE = lazy_pattern(
    r"reply|(?<![a-z])(?:info|support|order|notif|news|magazine|account|service|customer|member"
    r"|confirm|ship|billing|statement|shop|store|auto|alert|seikyu|meisai|oshirase|annai)"
)
_VARIABLE_PART = lazy_pattern(r"https?://[!-~]+|\d[\d,]*")
_SUBJECT_TAG = lazy_pattern(r"[【\[［]([^】\]］]{2,40})[】\]］]")
_MATHEMATICAL, _INVISIBLE = r"\U0001d400-\U0001d7ff", r"\u200b-\u200f\u2060-\u2064\ufeff"
# Mathematical letters, an invisible character inside a word, or Cyrillic or Greek beside Latin.
# It starts at the rare character and looks behind, which makes the scan fast.
_DISGUISE = lazy_pattern(
    rf"[{_MATHEMATICAL}{_INVISIBLE}Α-ԯ](?:(?<=[{_MATHEMATICAL}])[{_MATHEMATICAL}]{{2}}"
    rf"|(?<=[^\W\d][{_INVISIBLE}])[{_INVISIBLE}]*+[^\W\d][{_INVISIBLE}]"
    r"|(?<=[Α-ԯ])[a-z]{3}|(?<=[A-Za-z]{2}[а-ԯ]))"
)
# In the order of testing, as Japanese also has Han characters, and every language has Latin ones.
_SCRIPTS = {
    "Japanese": r"[ぁ-ヿｦ-ﾟ]",
    "Korean": r"[^\x00-\uabff\ud7a4-\U0010ffff]",
    "Chinese": r"[^\x00-\u4dff\ua000-\U0010ffff]",
    "Cyrillic": r"[Ѐ-ӿ]",
    "Arabic": r"[\u0620-\u064a]",
    "Thai": r"[\u0e01-\u0e30]",
}


class SenderFacts(TypedDict, total=False):
    """Only what is there is noted: a key whose value would be empty or false is left out."""

    address: str
    domain: str
    """The address's registered domain."""
    name: str
    tags: list[str]
    """What the subject has in brackets, where businesses put their names."""
    notice: bool
    """Whether it looks like a business's mail, rather than a person's."""
    discussion: bool
    """Whether it is a reply or a post to a list."""
    verdicts: list[list[str]]
    """Each server that reports on authentication, and its verdict, topmost first."""
    hops: int
    """How many `Received` headers stand above the topmost of those reports."""
    mailing_list: str
    forwarded: bool
    links: dict[str, str]
    """For each registered domain that is linked to, its longest subdomain other than www."""
    misleading: dict[str, str]
    """For each domain that a link's text shows, the other domain that the link leads to."""
    wording: str
    """A hash of its words without numbers or addresses, which a word-for-word copy shares."""
    script: str
    """The writing system, unless it is Japanese."""
    image_only: bool
    hides_text: bool
    disguised: bool
    date: str
    """The Date header. It is parsed only for tuning, to spare the filter the import."""


_TYPES: dict[str, Any] = {
    key: get_origin(kind) or kind for key, kind in SenderFacts.__annotations__.items()
}


def are_sender_facts(facts: Any) -> bool:
    """Tell whether a value from a model file has the keys and the types of `SenderFacts`."""
    if type(facts) is not dict or any(type(facts[key]) is not _TYPES.get(key) for key in facts):
        return False
    verdicts = facts.get("verdicts", [["", ""]])
    if not verdicts or any(type(pair) is not list or len(pair) != 2 for pair in verdicts):
        return False
    maps = (facts.get(key, {}).values() for key in ("links", "misleading"))
    texts = chain(facts.get("tags", ()), *verdicts, *maps)
    return set(map(type, texts)) <= {str} and ("address" in facts) == ("domain" in facts)


def sender_facts(mail: Mail, text: str) -> SenderFacts:
    """Return all that `jpnb.evidence.sender` needs to know of a message and its counted text."""
    address, domain = address_and_domain(mail)
    name, reports = mail.sender_name[:LONGEST_NAME], reports_of(mail)
    links, opening = linked_domains(mail), f"{mail.subject}\n{mail.body[:OPENING]}"
    script = script_of(text[:LONGEST_READ])
    facts = SenderFacts(
        address=address,
        domain=domain,
        name=name,
        tags=_SUBJECT_TAG.findall(mail.subject[:200])[:3],
        notice=reads_as_notice(mail, domain, domain in links),
        discussion=is_discussion(mail),
        verdicts=[[server, verdict] for server, verdict in verdicts(reports, domain).items()],
        hops=hops_above_results(mail),
        mailing_list=list_name(mail),
        forwarded=is_forwarded(mail) or shows_forwarding(reports),
        links=links,
        misleading=dict(list(misleading_links(mail).items())[:MOST_MISLEADING]),
        wording=wording_of(opening) if links else "",
        script="" if script == "Japanese" else script,
        image_only=mail.images > 0 and len("".join(mail.body.split())) < FEWEST_CHARACTERS,
        hides_text=mail.hidden_characters > MOST_HIDDEN_CHARACTERS,
        disguised=bool(_DISGUISE.search(f"{name}\n{opening}")),
        date="".join(mail.get_all("date")[:1])[:40],
    )
    return {key: value for key, value in facts.items() if value}  # type: ignore[return-value]


def seems_forged(mail: Mail) -> bool:
    """Tell whether the last server failed a message that no list or forwarder passed on."""
    reports = reports_of(mail)
    topmost = next(iter(verdicts(reports, address_and_domain(mail)[1]).values()), "none")
    is_relayed = list_name(mail) or is_forwarded(mail) or shows_forwarding(reports)
    return topmost in ("fail", "doubt") and not is_relayed


def address_and_domain(mail: Mail) -> tuple[str, str]:
    address = mail.sender_address[-LONGEST_ADDRESS:].lower().rstrip(".")
    _, at, host = address.rpartition("@")
    return (address, registered_domain(host)) if at and host else ("", "")


def linked_domains(mail: Mail) -> dict[str, str]:
    subdomains: dict[str, str] = {}
    for host in linked_hosts(mail):
        domain = registered_domain(host)
        if domain in subdomains or len(subdomains) < MOST_DOMAINS:
            subdomain = host.removesuffix(domain).removeprefix("www.").rstrip(".")
            subdomains[domain] = max(subdomains.get(domain, ""), subdomain, key=len)
    return subdomains


def reads_as_notice(mail: Mail, domain: str, links_to_itself: bool) -> bool:
    """Tell whether a message looks like a business's."""
    if not domain:
        return False
    name, body = mail.sender_name[:LONGEST_NAME], mail.body[:LONGEST_READ]
    key, tags = name_key(name), "".join(_SUBJECT_TAG.findall(mail.subject[:200]))
    if _ROLE.search(mail.sender_address.lower().rpartition("@")[0]):
        return True
    if key and key in letters_of(tags):
        return True
    phrases = len(set(_NOTICE_PHRASE.findall(body)))
    if is_business_name(name):
        # Staff write as "株式会社○○ 担当者", too.
        return phrases > 1 or STAFF_GREETING not in body
    if STAFF_GREETING in body:
        return False
    has_own_site = links_to_itself or key == letters_of(label_of(domain))
    if is_personal_name(name):
        return has_own_site and phrases > 1
    return phrases > 2 or (phrases > 0 and (has_own_site or (bool(key) and name in body)))


def wording_of(text: str) -> str:
    # Only the start is used, as a link of another length would change where the opening ends.
    words = "".join(_VARIABLE_PART.sub("", text).split())[: OPENING // 4]
    checksum = zlib.crc32(words.encode(errors="replace"))
    return f"{checksum:08x}" if len(words) >= SHORTEST_WORDING else ""


def has_at_least(count: int, letter: str, text: str) -> bool:
    return any(islice(re.finditer(letter, text), count - 1, None))


def script_of(text: str) -> str:
    """Return the name of the writing system that a text's words are in."""
    if text.isascii():
        return "Latin"
    # A name or a greeting does not make English mail Japanese, and padding does not undo it.
    enough = min(len(text) // 20, 40) + 1
    found = (name for name, letter in _SCRIPTS.items() if has_at_least(enough, letter, text))
    script = next(found, "Latin")
    # A short Japanese text may do without kana.
    return "Japanese" if script == "Chinese" and len(text) < 100 else script
