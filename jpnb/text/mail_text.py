"""The parts of a document that count, and those that are only quoted."""

import re
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, NamedTuple, TypeAlias

from jpnb import limits
from jpnb._utils.patterns import lazy_pattern
from jpnb.errors import LimitError
from jpnb.mail import Mail, read_mail
from jpnb.mail.filter_marks import without_marks, without_opening_marks
from jpnb.mail.quotes import Split, is_bare, may_have_history, split_quotes
from jpnb.mail.senders.domains import host_of
from jpnb.mail.signatures import without_boilerplate

if TYPE_CHECKING:
    from email.message import Message

Content: TypeAlias = "str | Mail | bytes | Message"
"""A text, or a mail: read, as raw bytes, or from the `email` package."""

# Mailboxes add and remove these marks each in their own way, which must not make a new message.
ESCAPED_FROM = lazy_pattern(r">(?<![^\n]>)>*(?=From )")
_REPLY_SUBJECT = lazy_pattern(r"(?i)\b(?:re|fwd?|返信|転送)(?:\[\d+\])?\s?[:：]")
# A footer with these words is a notice's. It tells who wrote, where a signature only distracts.
# With a plain character at the start of each, the search is five times as fast.
_BULK_WORDS = lazy_pattern(
    r"送信専用|配信専用|配信停止|配信解除|自動送信|自動配信|発行[元者：:]|©"
    r"|Copyright|copyright|Unsubscribe|unsubscribe|Rights [Rr]eserved|rights [Rr]eserved"
)
_BULK_SENDER = lazy_pattern(r"(?i)(?:no|do.?not).?reply")
_URL = lazy_pattern(r"https?://[!-~]+")
_QUOTED_URL = lazy_pattern(r"(?m)^>.*://")
# With more links than this a message is no reply, and looking for each would take long.
_MOST_QUOTED_LINKS = 200


class Reading(NamedTuple):
    """A document, parted into what counts and what does not."""

    text: str
    """What is counted, and scored as the document's words."""
    quoted: str
    """The prose of quoted history and of signatures. It is scored apart, and never counted."""
    identity: str
    """The text that the document's fingerprint is made from."""
    mail: Mail | None


def read_content(content: Content) -> Reading:
    """Read a document, or raise `LimitError`."""
    if isinstance(content, str):
        text = without_opening_marks(_checked(content))
        new, quoted = split_quotes(text, is_mail=False)
        return Reading(new, _prose(quoted), content, None)
    mail = _readable(content)
    subject = without_marks(mail.subject)
    identity = _fields(mail, subject, mail.links, mail.camouflaged_body or mail.body)
    new, quoted = _split_body(mail)
    links, quoted_links = _split_links(mail, new, quoted)
    text = _fields(mail, subject.removeprefix(mail.site_tag), links, new)
    asides = [_prose(_joined(quoted, _hosts(quoted_links))), _doubtful_report(mail)]
    if forwarded := _bare_attachment(mail, new):
        inner = read_content(replace(forwarded, attached=[]))
        text, identity = _joined(text, inner.text), _joined(identity, inner.identity)
        asides.append(inner.quoted)
    return Reading(_checked(text), _joined(*asides), _checked(identity), mail)


def counted_text(content: Content) -> str:
    """Return all of a document's text, quotes included, without dates, routes or verdicts."""
    if isinstance(content, str):
        return _checked(content)
    mail = _readable(content)
    subject = without_marks(mail.subject).removeprefix(mail.site_tag)
    return _checked(_fields(mail, subject, mail.links, mail.body))


def _readable(content: "Mail | bytes | Message") -> Mail:
    mail = content if isinstance(content, Mail) else read_mail(content)
    if mail.refusal:
        raise LimitError(mail.refusal)
    return mail


def _checked(text: str) -> str:
    if len(text) > limits.DOCUMENT_CHARACTERS:
        raise LimitError(
            f"the text has {len(text):,} characters, past the limit of "
            f"{limits.DOCUMENT_CHARACTERS:,}. Split it into several documents."
        )
    return text


def _fields(mail: Mail, subject: str, links: list[str], body: str) -> str:
    _, at, domain = mail.sender_address.rpartition("@")
    sender = f"{mail.sender_name} from:{domain}" if at else mail.sender_name
    return _joined(subject, sender, *mail.filenames, _hosts(links), ESCAPED_FROM.sub("", body))


def _joined(*fields: str) -> str:
    return "\n\n".join(filter(None, map(str.strip, fields)))


def _prose(quoted: str) -> str:
    return without_boilerplate(quoted) if quoted else ""


def _hosts(links: list[str]) -> str:
    hosts = dict.fromkeys(host_of(link.lower()) for link in links if "://" in link)
    return "\n".join(f"https://{host}" for host in hosts if host)


def _split_body(mail: Mail) -> Split:
    written = _without_misleading_hosts(mail)
    body = _with_quote_marks(ESCAPED_FROM.sub("", written), mail.citations)
    is_reply = bool(
        mail.get_all("in-reply-to")
        or mail.get_all("references")
        or _REPLY_SUBJECT.search(mail.subject)
    )
    split_body = partial(split_quotes, body, is_reply=is_reply or bool(mail.citations))
    if is_reply:
        return split_body()
    whole = Split(written, "")
    own = split_body(footers=False).new if may_have_history(body) else body
    above_signature = re.split(r"\n-- \r?\n", own, maxsplit=1)[0]
    if _BULK_SENDER.search(mail.sender_address) or _BULK_WORDS.search(above_signature):
        return whole
    split = split_body()
    # Delivered mail that answers nothing, and has its only link in a "quote", is in disguise.
    is_disguised = mail.get_all("received") and "://" not in own and _QUOTED_URL.search(body)
    return whole if is_disguised else split


def _without_misleading_hosts(mail: Mail) -> str:
    if not mail.anchors:
        return mail.body
    from jpnb.mail.senders.links import without_misleading_hosts

    return without_misleading_hosts(mail)


def _with_quote_marks(body: str, citations: list[str]) -> str:
    """Mark the passages that the HTML quotes as plain text would."""
    pieces: list[str] = []
    done = 0
    for citation in citations:
        start = body.find(f"\n{citation}", done) + 1
        if not start and not (done == 0 and body.startswith(citation)):
            break
        pieces += body[done:start], "> " + citation.replace("\n", "\n> ")
        done = start + len(citation)
    return "".join(pieces) + body[done:]


def _split_links(mail: Mail, new: str, quoted: str) -> tuple[list[str], list[str]]:
    """Return the links of the new text, and those that only the quoted text shows."""
    if not quoted or len(mail.anchors) > _MOST_QUOTED_LINKS:
        return mail.links, []
    aside = {target for text, target in mail.anchors if text in quoted}
    aside -= {target for text, target in mail.anchors if text in new}
    return [link for link in mail.links if link not in aside], sorted(aside)


def _doubtful_report(mail: Mail) -> str:
    """Return a filter's report if it has a link of its own: spam may pose as such a report."""
    if not mail.filter_report:
        return ""
    known = set(_hosts(mail.links + _URL.findall(mail.body)).split())
    own = set(_hosts(_URL.findall(mail.filter_report)).split()) - known
    return mail.filter_report if own else ""


def _bare_attachment(mail: Mail, note: str) -> Mail | None:
    """Return the attached message, if the body says nothing but "see the attachment"."""
    if not mail.attached or not is_bare(note):
        return None
    attached = read_mail(mail.attached[0])
    return None if attached.refusal else attached
