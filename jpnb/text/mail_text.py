"""The parts of a document that count, as one text."""

import re
from typing import TYPE_CHECKING, NamedTuple, TypeAlias

from jpnb import limits
from jpnb.errors import LimitError
from jpnb.mail import Mail, read_mail
from jpnb.text.hosts import host_of

if TYPE_CHECKING:
    from email.message import Message

Content: TypeAlias = "str | Mail | bytes | Message"
"""A text, or a mail: read, as raw bytes, or from the `email` package."""

# Mailboxes add and remove these marks each in their own way, which must not make a new message.
ESCAPED_FROM = re.compile(r">(?<![^\n]>)>*(?=From )")


class Reading(NamedTuple):
    """A document, parted into what counts and what does not."""

    text: str
    """What is counted, and scored as the document's words."""
    quoted: str
    """Quoted history, signatures and disclaimers. They are scored apart, and never counted."""
    identity: str
    """The text that the document's fingerprint is made from."""
    mail: Mail | None


def read_content(content: Content) -> Reading:
    mail = None
    if not isinstance(content, str):
        content = mail = content if isinstance(content, Mail) else read_mail(content)
    text = counted_text(content)
    return Reading(text, "", text, mail)


def counted_text(content: Content) -> str:
    """What is counted of a document. Dates, routes and other filters' verdicts never are."""
    if not isinstance(content, str):
        content = mail_text(content if isinstance(content, Mail) else read_mail(content))
    if len(content) > limits.DOCUMENT_CHARACTERS:
        raise LimitError(
            f"the text has {len(content):,} characters, past the limit of "
            f"{limits.DOCUMENT_CHARACTERS:,}. Split it into several documents."
        )
    return content


def mail_text(mail: Mail) -> str:
    if mail.refusal:
        raise LimitError(mail.refusal)
    _, at, domain = mail.sender_address.rpartition("@")
    hosts = dict.fromkeys(host_of(link.lower()) for link in mail.links if "://" in link)
    fields = [
        mail.subject,
        f"{mail.sender_name} from:{domain}" if at else mail.sender_name,
        *mail.filenames,
        "\n".join(f"https://{host}" for host in hosts if host),
        ESCAPED_FROM.sub("", mail.body),
    ]
    return "\n\n".join(filter(None, map(str.strip, fields)))
