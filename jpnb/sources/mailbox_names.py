"""What mail programs call their mailboxes, and which of those hold no sorted, received mail."""

import csv
import re

from jpnb.mail.headers import header_text
from jpnb.settings import is_spam_name

INBOX = "INBOX"
DELETED = "deleted messages"
_INBOX = re.compile(r"(?i)inbox|受信トレイ|受信箱|受信")
_TRASH = re.compile(
    r"(?i)trash|bin|deleted(?: items| messages)?|ゴミ箱|ごみ箱|削除済み(?:アイテム)?"
)
_OUTGOING = re.compile(
    r"(?i)sent(?:[ -](?:items|messages|mail))?|drafts?|templates|outbox|unsent messages|chats?"
    r"|送信済み(?:アイテム|トレイ|メール)?|送信トレイ|送信箱|下書き|草稿|テンプレート|チャット"
)
# Gmail's states and views. Mail in them has its real place elsewhere.
_GMAIL_VIEW = re.compile(
    r"(?i)all mail|archived|important|starred|opened|unread|snoozed|scheduled"
    r"|category[ _].*|imap_.*"
    r"|すべてのメール|アーカイブ済み|重要|スター付き|開封済み|既読|未読|スヌーズ中|カテゴリ.*"
)
_GMAIL_PREFIX = re.compile(r"\[(?:Gmail|Google Mail)\][./]")
_SHIFTED = re.compile(r"&([A-Za-z0-9+,]*)-")


def decode_mailbox_name(name: str) -> str:
    """Decode IMAP's modified UTF-7 (RFC 3501, 5.1.3). A name that is not in it stays as it is.

    >>> decode_mailbox_name("INBOX.&j,dg0TDhMPww6w-"), decode_mailbox_name("R&D-team")
    ('INBOX.迷惑メール', 'R&D-team')
    """

    def decoded(run: re.Match[str]) -> str:
        return f"+{run[1].replace(',', '/')}-".encode().decode("utf-7") if run[1] else "&"

    try:
        return _SHIFTED.sub(decoded, name).encode().decode()
    except UnicodeError:
        return name


def is_inbox(name: str) -> bool:
    return _INBOX.fullmatch(name) is not None


def mailbox_label(name: str) -> str:
    """Return a mailbox's name without Gmail's own parent folder."""
    return _GMAIL_PREFIX.sub("", name)


def reason_to_skip(name: str, given_label: object) -> str | None:
    """Say why a mailbox that was found, rather than named, is not learned from."""
    levels = re.split(r"[./]", mailbox_label(name))
    top = levels[len(levels) > 1 and is_inbox(levels[0])]
    if _TRASH.fullmatch(top):
        return DELETED
    if given_label is None and _OUTGOING.fullmatch(top):
        return "sent messages and drafts"
    if _GMAIL_PREFIX.match(name) and _GMAIL_VIEW.fullmatch(top):
        return "copies in Gmail's views, such as All Mail"
    if given_label is not None and is_spam_name(levels[-1]) and not is_spam_name(given_label):
        return f"messages filed as spam, which are not taken as {given_label}"
    return None


def gmail_mailbox(header: bytes) -> str:
    """Return the one mailbox that stands for Takeout's X-Gmail-Labels.

    >>> gmail_mailbox(b"Inbox,Opened,Receipts"), gmail_mailbox(b"Archived,Category Updates")
    ('Receipts', 'Inbox')
    """
    text = header_text(header)[: csv.field_size_limit()]
    names = [name.strip() for name in next(csv.reader([text], skipinitialspace=True), [])]
    places = sorted(name for name in names if name and not _GMAIL_VIEW.fullmatch(name))
    is_received = any(map(is_inbox, places))
    own = [name for name in places if not (is_inbox(name) or _OUTGOING.fullmatch(name))]
    by_precedence = [
        *filter(is_spam_name, places),
        *filter(_TRASH.fullmatch, places),
        *([] if is_received else filter(_OUTGOING.fullmatch, places)),
        *own,
        *places,
        # Archived mail was in the inbox, and is no class of its own.
        "Inbox" if text.isascii() else "受信トレイ",
    ]
    return by_precedence[0]
