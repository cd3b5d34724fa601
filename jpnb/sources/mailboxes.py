"""The live messages of a mail file, and the labels that it gives them."""

import re
from collections.abc import Iterator
from functools import partial
from pathlib import PurePath

from jpnb import limits
from jpnb.errors import JpnbError
from jpnb.mail.message_files import is_deleted_emlx, message_in
from jpnb.sources.document import Document, Request, clean_label
from jpnb.sources.formats import Format
from jpnb.sources.locations import STDIN
from jpnb.sources.mailbox_names import DELETED, gmail_mailbox, reason_to_skip
from jpnb.sources.mbox import header_block, is_one_message, mbox_messages
from jpnb.sources.streams import BLOCK_BYTES, Input, too_large

INTERNAL = "mailboxes' internal messages"
# Thunderbird's nsMsgMessageFlags. It leaves a moved message in place until the folder is compacted.
EXPUNGED = 0x8
IMAP_DELETED = 0x200000
STORE_HEADER = re.compile(
    rb"\n(?i:x-(mozilla-status2?|status|gmail-labels|imap)):[ \t]*+(.*+(?:\n[ \t].*+)*+)"
)
INTERNAL_SUBJECT = b"\nSubject: DON'T DELETE THIS MESSAGE -- FOLDER INTERNAL DATA"


def mail_documents(
    file: Input,
    format: Format,
    request: Request,
    *,
    given_label: object,
    label: str | None = None,
    is_sorted: bool = False,
) -> Iterator[Document]:
    """Yield a file's messages, other than the deleted ones.

    `label` comes from the file's place. Unless its tree `is_sorted` into several labels, Gmail's
    labels come first. `given_label` is the user's, which the caller puts on the documents.
    """
    wants_labels = request.labels != "not needed"
    for id, message, headers in _live_messages(file, format, request):
        own_label = label
        if b"gmail-labels" in headers and not is_sorted:
            mailbox = gmail_mailbox(headers[b"gmail-labels"])
            skip = reason_to_skip(mailbox, given_label)
            # To name Trash.mbox, or to pipe a message, is to ask for what it holds.
            is_asked_for = skip == reason_to_skip(PurePath(file.name).stem, given_label)
            is_labelled = wants_labels or (given_label is not None and file.name != STDIN)
            if skip and is_labelled and not is_asked_for:
                request.skipped[skip] += 1
                continue
            own_label = clean_label(mailbox)
        if not request.lacks_label(own_label, "documents"):
            yield Document(id, message, own_label, {})


def _live_messages(
    file: Input, format: Format, request: Request
) -> Iterator[tuple[str, bytes, dict[bytes, bytes]]]:
    """Yield each one's id, its bytes, and the headers that the mailbox added to it."""
    if format is Format.MESSAGE or is_one_message(file):
        data = file.read(limits.MESSAGE_BYTES)
        if is_deleted_emlx(data):
            request.skipped[DELETED] += 1
        else:
            yield file.name, _unpacked(file, data), {}
        return
    messages = _becky_messages(file) if format is Format.BECKY else mbox_messages(file)
    for number, message in enumerate(messages, 1):
        block = b"\n" + header_block(message)
        # The first counts: the mailbox writes its own above any that the sender wrote.
        headers = {n.lower(): value.strip() for n, value in STORE_HEADER.findall(block)[::-1]}
        if _is_deleted(headers):
            request.skipped[DELETED] += 1
        elif INTERNAL_SUBJECT in block and (number == 1 or b"imap" in headers):
            request.skipped[INTERNAL] += 1
        else:
            yield f"{file.name}:{number}", message, headers


def _unpacked(file: Input, data: bytes) -> bytes:
    try:
        return message_in(data)
    except JpnbError as error:
        raise type(error)(f"{file.name}: {error}") from error


def _is_deleted(headers: dict[bytes, bytes]) -> bool:
    def flags(name: bytes) -> int:
        digits = re.fullmatch(rb"[0-9A-Fa-f]{1,8}", headers.get(name, b""))
        return int(digits[0], 16) if digits else 0

    return bool(
        flags(b"mozilla-status") & EXPUNGED
        or flags(b"mozilla-status2") & IMAP_DELETED
        # Other software writes words here, such as "Delivered".
        or re.fullmatch(rb"[AFT$ ]*D[AFT$ ]*", headers.get(b"status", b""))
    )


def _becky_messages(file: Input) -> Iterator[bytes]:
    """Cut a .bmf file. As in POP3, a line of one dot ends a message, and other dots are doubled."""
    message = bytearray()
    for line in iter(partial(file.stream.readline, BLOCK_BYTES), b""):
        if line.rstrip(b"\r\n") == b".":
            yield bytes(message)
            message.clear()
        else:
            message += line[1:] if line.startswith(b"..") else line
            if len(message) > limits.MESSAGE_BYTES:
                raise too_large(f"{file.name}: a message", limits.MESSAGE_BYTES)
    if message.strip():
        yield bytes(message)
