"""Recognising mail, and cutting an mbox into messages."""

import re
from collections.abc import Iterator
from functools import partial

from jpnb import limits
from jpnb.errors import JpnbError
from jpnb.sources.streams import BLOCK_BYTES, Input, too_large

HEADER_NAME = re.compile(rb"^([!-9;-~]+):", re.MULTILINE)
COMMON_HEADERS = frozenset(
    b"from to cc subject date received return-path delivered-to reply-to message-id "
    b"mime-version content-type content-transfer-encoding".split()
)
# Not every writer escapes a body's "From ", so a separator also needs a date or a header after it.
DATED = rb"[^\n]{1,300} (?:Mon|Tue|Wed|Thu|Fri|Sat|Sun),? [^\n]{5,15}\d:\d\d[^\n]{0,100}\n"
BEFORE_HEADER = rb"[^\n]{0,400}\n(?=(?i:x-[\w-]{1,100}|%b):)" % b"|".join(sorted(COMMON_HEADERS))
SEPARATOR = rb"From (?:%b|%b)" % (DATED, BEFORE_HEADER)
FIRST_SEPARATOR = re.compile(rb"(?:\xef\xbb\xbf)?\s*" + SEPARATOR)
NEXT_SEPARATOR = re.compile(rb"\n" + SEPARATOR)
LONGEST_SEPARATOR = 1000
ESCAPED_FROM = re.compile(rb"\n>(>*From )")


def looks_like_mbox(head: bytes) -> bool:
    return FIRST_SEPARATOR.match(head) is not None


def count_headers(head: bytes) -> int:
    """Count the common kinds of mail header in the block that opens a file."""
    head = head.removeprefix(b"\xef\xbb\xbf").lstrip()
    if not HEADER_NAME.match(head):
        return 0
    headers = re.split(rb"\n\r?\n", head, maxsplit=1)[0]
    return len(COMMON_HEADERS.intersection(HEADER_NAME.findall(headers.lower())))


def mbox_messages(file: Input) -> Iterator[bytes]:
    """Yield each message as it was before it went into the mbox."""
    first = FIRST_SEPARATOR.match(file.head)
    if first is None:
        if file.head.strip():
            raise JpnbError(
                f'{file.name}: is not an mbox, which opens with a "From " line that ends in LF. '
                "Export the mailbox again."
            )
        return
    file.stream.read(first.end())
    pending = bytearray()
    for block in iter(partial(file.stream.read, BLOCK_BYTES), b""):
        searched = max(0, len(pending) - LONGEST_SEPARATOR)
        pending += block
        start = 0
        for separator in NEXT_SEPARATOR.finditer(pending, searched):
            yield _restore(pending[start : separator.start() + 1])
            start = separator.end()
        del pending[:start]
        if len(pending) > limits.MESSAGE_BYTES:
            raise too_large(f"{file.name}: a message", limits.MESSAGE_BYTES)
    if pending:
        yield _restore(pending)


def _restore(stored: bytearray) -> bytes:
    for ending in (b"\r\n", b"\n"):
        if stored.endswith(b"\n" + ending):
            del stored[-len(ending) :]
            break
    return ESCAPED_FROM.sub(rb"\n\1", bytes(stored))
