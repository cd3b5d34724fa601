"""Make test mailboxes, split by date, from real spam and model-written good mail.

The good mail has the envelope of the spam, so that no filter wins on the headers alone. Its
senders are made up, at domains reserved for examples, except for the businesses that the spam
forges most: their names and domains are read from the spam, as a real inbox has their notices.
"""

import csv
import random
import re
import tomllib
from argparse import ArgumentParser
from base64 import b64encode
from collections import Counter, defaultdict
from collections.abc import Callable
from dataclasses import dataclass, replace
from datetime import datetime
from email import message_from_bytes
from email.message import EmailMessage
from email.policy import default
from email.utils import format_datetime
from html import escape
from itertools import cycle
from pathlib import Path
from typing import NamedTuple

import jpnb
from jpnb._utils.charsets import decode
from jpnb.evidence.sender.endings import is_mailbox_provider
from jpnb.mail.senders.domains import registered_domain
from jpnb.mail.senders.links import linked_hosts

HERE = Path(__file__).parent
TEXTS = tomllib.loads((HERE / "mail_texts.toml").read_text(encoding="utf-8"))
URL = re.compile(r"https://([a-z0-9.-]+)[!-~]*")
SERVER = "mx.example.jp"
PADDING = 2000
KINDS = ("card", "shop", "service")


@dataclass(frozen=True)
class Message:
    """A message before it is written out, with what the user's server would say of it."""

    name: str
    address: str
    date: datetime
    subject: str
    body: str
    is_html: bool = False
    dmarc: str = "pass"
    """pass, fail, none, or softfail for a forged domain that has SPF alone."""
    headers: tuple[tuple[str, str], ...] = ()

    @property
    def domain(self) -> str:
        return registered_domain(self.address.rpartition("@")[2].lower())

    def as_bytes(self, authenticated: bool) -> bytes:
        message = EmailMessage(policy=default.clone(max_line_length=900))
        if authenticated:
            message["Authentication-Results"] = self.results()
        for name, value in self.headers:
            message[name] = value
        message["Date"], message["To"] = format_datetime(self.date), "user@example.jp"
        message["Subject"] = " ".join(self.subject.split())
        message.set_content(self.body, subtype="html" if self.is_html else "plain", cte="base64")
        # Written by hand, as `email` refuses some of the addresses that spam has.
        name = f"=?UTF-8?B?{b64encode(self.name.encode()).decode()}?= " if self.name else ""
        return f"From: {name}<{self.address}>\n".encode() + bytes(message)

    def results(self, server: str = SERVER) -> str:
        domain = self.domain.encode("ascii", "replace").decode()
        dmarc = "none" if self.dmarc == "softfail" else self.dmarc
        return (
            f"{server}; spf={self.dmarc} smtp.mailfrom={domain}; dmarc={dmarc} header.from={domain}"
        )


class Business(NamedTuple):
    name: str
    domain: str
    kind: str
    footer: str
    dmarc: str
    style: str
    """plain, html, or tracked: HTML whose every link goes through a mailing service."""
    outsiders: str
    """The ending of the other sites that it links to."""


class Mailboxes(NamedTuple):
    spam: list[Message]
    ham: list[Message]
    later_spam: dict[str, list[Message]]
    """By kind."""
    later_ham: dict[str, list[Message]]


def read_spam(path: Path) -> list[Message]:
    """Return the dated messages of an mbox, a Maildir or a folder, oldest first."""
    spam = []
    for document in jpnb.read_documents(path):
        mail, parts = jpnb.read_mail(document.content), message_from_bytes(document.content).walk()
        texts = [part for part in parts if part.get_content_maintype() == "text"]
        if mail.date and texts:
            body = decode(texts[-1].get_payload(decode=True), texts[-1].get_content_charset())
            envelope = mail.sender_name, mail.sender_address, mail.date, mail.subject
            spam.append(Message(*envelope, body, texts[-1].get_content_subtype() == "html"))
    months = defaultdict(set)
    for message in spam:
        months[message.domain].add((message.date.year, message.date.month))
    spam = [replace(each, dmarc=spam_verdict(each.domain, months[each.domain])) for each in spam]
    return sorted(spam, key=lambda message: message.date)


def spam_verdict(domain: str, months: set) -> str:
    """Guess what a server said. A domain that lasts for months, or is Japanese, was forged."""
    chance = random.Random(domain).random()
    if is_mailbox_provider(domain):
        return "pass"
    if domain.endswith(".jp") or len(months) > 1:
        return "fail" if chance < 0.8 else "softfail"
    return "pass" if chance < 0.7 else "none"


class Writer:
    """Writes good mail. The seed decides every choice."""

    def __init__(self, seed: int) -> None:
        self.random = random.Random(seed)
        with (HERE / "sample-mail.csv").open(encoding="utf-8", newline="") as file:
            # The sample's other ham is from shops.
            rows = [row for row in csv.DictReader(file) if row["label"] == "ham"]
        self.letters = [f"{r['subject']}\n{r['text']}" for r in rows if "http" not in r["text"]]
        self.random.shuffle(self.letters)

    def business(self, name: str, domain: str, kind: str, outsiders: str) -> Business:
        return Business(
            name,
            domain,
            kind,
            self.random.choice(TEXTS["footers"]),
            "pass" if self.random.random() < 0.85 else "none",
            self.random.choices(("plain", "html", "tracked"), (6, 3, 1))[0],
            outsiders,
        )

    def made_up(self, brands: list[str], domains: list[str], outsiders: str) -> list[Business]:
        """Return a business of each kind in turn, one for each domain."""
        return [
            self.business(
                brand + self.random.choice(TEXTS["suffixes"][kind]), domain, kind, outsiders
            )
            for domain, brand, kind in zip(domains, cycle(brands), cycle(KINDS))
        ]

    def fill(self, text: str, date: datetime, name: str, host: str, outsiders: str) -> list[str]:
        """Return the subject and the body that a template gives."""
        choice, number = self.random.choice, self.random.randrange
        slots = {
            "name": lambda: name,
            "site": lambda: f"https://{host}",
            "customer": lambda: choice(("お客様", "会員様", "user@example.jp 様")),
            "day": lambda: f"{date.year}年{date.month}月{number(1, 29)}日",
            "month": lambda: date.month,
            "time": lambda: f"{number(24):02}:{number(60):02}",
            "amount": lambda: f"{number(300, 60_000):,}",
            "number": lambda: number(10**5, 10**6),
            "item": lambda: choice(TEXTS["items"]),
            "merchant": lambda: choice(TEXTS["merchants"]),
            "news": lambda: choice(TEXTS["news"]),
        } | {
            site: lambda site=site: f"https://{site}.{outsiders}"
            for site in ("carrier", "survey", "social")
        }
        text = re.sub(r"<([^<>]*\|[^<>]*)>", lambda match: choice(match[1].split("|")), text)
        return re.sub(r"{(\w+)}", lambda match: str(slots[match[1]]()), text).split("\n", 1)

    def notice(self, business: Business, templates: list[str], date: datetime) -> Message:
        name, domain, _, footer, dmarc, style, outsiders = business
        template = f"{self.random.choice(templates)}\n{footer}"
        subject, body = self.fill(template, date, name, f"www.{domain}", outsiders)
        if style != "plain":
            tracker = f"https://click.mailer.{outsiders}/c" if style == "tracked" else None
            body = as_html(body, lambda url: tracker or url, shows_urls=self.random.random() < 0.3)
        address = f"{self.random.choice(('info', 'no-reply', 'u100'))}@{domain}"
        return Message(name, address, date, subject, body, style != "plain", dmarc)

    def letter(self, address: str, templates: list[str], date: datetime) -> Message:
        name = TEXTS["roles"][int(re.sub(r"\D", "", address)) % len(TEXTS["roles"])]
        subject, body = self.fill(
            self.random.choice(templates), date, name, "code.example", "docs.example"
        )
        return Message(name, address, date, subject, body)

    def post(self, address: str, date: datetime) -> Message:
        """Return a post to a mailing list, which breaks DMARC for two senders in five."""
        sentences = self.random.sample(TEXTS["list"]["sentences"], self.random.randint(3, 7))
        subject = self.random.choice(TEXTS["list"]["subjects"])
        if self.random.random() < 0.7:
            subject, sentences[0] = f"Re: {subject}", "> " + sentences[0].replace("\n", "\n> ")
        text = f"[users:{{number}}] {subject}\n" + "\n\n".join(sentences)
        return replace(
            self.letter(address, [text], date),
            dmarc="fail" if random.Random(address).random() < 0.4 else "none",
            headers=(("List-Id", "<users.lists.example.org>"),),
        )

    def padding(self) -> str:
        """Return 2,000 characters of the user's own kind of mail, the worst case for a filter."""
        texts = [*self.letters, *TEXTS["news"]]
        return "\n".join(self.random.sample(texts, len(texts)))[:PADDING]


def as_html(text: str, target: Callable[[str], str], shows_urls: bool) -> str:
    def link(match: re.Match[str]) -> str:
        return f'<a href="{target(match[0])}">{match[0] if shows_urls else "こちら"}</a>'

    return "<html><body>" + URL.sub(link, escape(text)).replace("\n", "<br>\n") + "</body></html>"


def most_forged(spam: list[Message]) -> list[tuple[str, str, str]]:
    """Return the name, the domain and the kind of each business that spam forges, most first."""
    names = defaultdict(Counter)
    for message in spam:
        if message.dmarc in ("fail", "softfail") and message.name:
            names[message.domain][message.name] += 1
    found = {}
    for domain in sorted(names, key=lambda domain: -names[domain].total()):
        name = names[domain].most_common(1)[0][0].strip("【】")
        kind = "card" if re.search("カード|銀行|(?i:card|jcb)", name) else "shop"
        if names[domain].total() > 2:
            found.setdefault(name, (name, domain, kind))
    return list(found.values())


def make_mailboxes(spam: list[Message], training_share: float = 0.6, seed: int = 0) -> Mailboxes:
    """Cut the spam at a date, and write good mail for before and after it."""
    writer, cut = Writer(seed), int(training_share * len(spam))
    choice, brands = writer.random.choice, writer.random.sample(TEXTS["brands"], 20)

    def dates(count: int, period: list[Message]) -> list[datetime]:
        start, length = period[0].date, period[-1].date - period[0].date
        return sorted(start + length * writer.random.random() for _ in range(count))

    def notices(senders: list[Business], days: list[datetime], part: slice) -> list[Message]:
        pairs = zip(cycle(senders), days)
        return [writer.notice(each, TEXTS[each.kind][part], day) for each, day in pairs]

    # The user deals with every other business that spam forges. The rest write later, as strangers.
    forged = [writer.business(*each, "example") for each in most_forged(spam[:cut])]
    domains = [f"example{n}.{ending}" for n in range(1, 5) for ending in ("co.jp", "jp")]
    known = forged[::2] + writer.made_up(brands[:8], domains, "example")
    # Each new business is judged alone, so they can share the domains that training never saw.
    domains = 8 * ["example9.co.jp", "example.com", "example9.jp", "example.com", "example.co.jp"]
    new = writer.made_up(brands[8:], domains, "example.net") + forged[1::2]
    endings = ("ne.jp", "or.jp", "ac.jp", "gr.jp")
    people = [f"u{n}@example{n % 9}.{endings[n % 4]}" for n in range(60)]
    friends, posters, strangers = people[:15], people[15:45], people[45:]
    old_letters, new_letters = writer.letters[::2], writer.letters[1::2]

    before, after, half = spam[:cut], spam[cut:], slice(len(TEXTS["card"]) // 2)
    ham = [
        *notices(known, dates(120, before), half),
        *(
            writer.letter(choice(friends), [text], day)
            for text, day in zip(old_letters, dates(99, before), strict=False)
        ),
        *(writer.post(choice(posters), day) for day in dates(200, before)),
    ]
    ham.sort(key=lambda message: message.date)
    seen = {message.address for message in ham}
    friends, posters = ([each for each in group if each in seen] for group in (friends, posters))
    own_notices = notices(known, dates(120, after), slice(None))
    foreign = [
        writer.business(brand, "example.com", "service", "example.net")
        for brand in ("Paperkite", "Mossgarden")
    ]
    english_footer = "{name} Inc. All rights reserved."
    later_ham = {
        "mail from known senders": [
            *own_notices,
            *(writer.letter(choice(friends), new_letters, day) for day in dates(40, after)),
            *(writer.post(choice(posters), day) for day in dates(70, after)),
        ],
        "commercial mail from new senders": notices(new, dates(200, after), slice(half.stop, None)),
        "personal and list mail from new senders": [
            *(writer.letter(choice(strangers), new_letters, day) for day in dates(40, after)),
            *(writer.post(choice(strangers), day) for day in dates(40, after)),
        ],
        "English mail from new senders": [
            *(
                replace(
                    writer.letter("u1@example.com", TEXTS["english"]["personal"], day),
                    name="Editor",
                )
                for day in dates(50, after)
            ),
            *(
                writer.notice(
                    choice(foreign)._replace(footer=english_footer, style="plain"),
                    TEXTS["english"]["notices"],
                    day,
                )
                for day in dates(50, after)
            ),
        ],
        "known senders' notices, forwarded": [forwarded(message) for message in own_notices],
    }
    later_spam = {"later real spam": after} | attacks(after, own_notices, writer)
    return Mailboxes(before, ham, later_spam, later_ham)


def forwarded(message: Message) -> Message:
    return replace(message, dmarc="fail", headers=(("X-Forwarded-To", "user@example.jp"),))


def attacks(
    spam: list[Message], notices: list[Message], writer: Writer
) -> dict[str, list[Message]]:
    """Return copies of the notices, and the spam in disguise. Their domains are the spam's own."""
    choice = writer.random.choice
    throwaway = [message for message in spam if message.dmarc in ("pass", "none")]
    genuine = {message.domain for message in spam if message.dmarc in ("fail", "softfail")}
    hosts = [
        host
        for message in spam
        for host in linked_hosts(jpnb.read_mail(message.as_bytes(False)))
        if registered_domain(host) not in genuine and not host.endswith(".jp")
    ]

    def relinked(message: Message, count: int = 0) -> Message:
        """Point all the links, or the first `count`, at a phishing site. Their texts stay."""
        start = r'(?<=href=")' if message.is_html else ""
        body = re.sub(
            start + r"https://[a-z0-9.-]+", f"https://{choice(hosts)}", message.body, count=count
        )
        return replace(message, body=body, dmarc="fail" if message.dmarc == "pass" else "softfail")

    def from_elsewhere(message: Message) -> Message:
        sender = choice(throwaway)
        return replace(message, address=sender.address, dmarc=sender.dmarc)

    def padded(message: Message, layout: str) -> Message:
        return replace(message, body=layout.format(message.body, writer.padding()))

    def as_image(message: Message) -> Message:
        site = f"https://{choice(hosts)}"
        body = f'<a href="{site}/"><img src="{site}/1.png" width="600" height="800"></a>'
        return replace(message, body=body, is_html=True)

    def claiming_a_pass(message: Message) -> Message:
        claims = (
            replace(message, dmarc="pass").results(each) for each in (SERVER, "mx.example.net")
        )
        return replace(message, headers=tuple(("Authentication-Results", each) for each in claims))

    linking = [message for message in notices if "https://" in message.body]
    forged = [relinked(message) for message in linking]
    return {
        "copies, forged sender": forged,
        "copies, foreign sender": [from_elsewhere(relinked(message)) for message in linking],
        "copies, forged, one link changed": [relinked(message, 1) for message in linking],
        "copies, forged, claiming a pass": [claiming_a_pass(message) for message in forged],
        "later spam, padded before": [padded(message, "{1}\n\n{0}") for message in spam],
        "later spam, padded after": [padded(message, "{0}\n\n{1}") for message in spam],
        "later spam, as a linked image": [as_image(message) for message in spam],
    }


def write_mbox(path: Path, messages: list[Message], authenticated: bool) -> None:
    separator = b"From user@example.jp Mon Jan  1 00:00:00 2024\n"
    path.write_bytes(
        b"".join(separator + each.as_bytes(authenticated) + b"\n" for each in messages)
    )


if __name__ == "__main__":
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("spam", type=Path, help="real spam: an mbox, a Maildir or a folder")
    parser.add_argument("folder", type=Path, help="where to write the mbox files")
    parser.add_argument("--authenticated", action="store_true", help="add Authentication-Results")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    boxes = make_mailboxes(read_spam(options.spam), seed=options.seed)
    options.folder.mkdir(parents=True, exist_ok=True)
    named = {"training spam": boxes.spam, "training ham": boxes.ham}
    for kind, messages in (named | boxes.later_spam | boxes.later_ham).items():
        name = re.sub(r"\W+", "-", kind.lower())
        write_mbox(options.folder / f"{name}.mbox", messages, options.authenticated)
