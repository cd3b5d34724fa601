"""Recognising mail, and cutting an mbox into messages."""

import re
from collections.abc import Iterator

from jpnb import limits
from jpnb.errors import JpnbError
from jpnb.sources.locations import STDIN
from jpnb.sources.streams import BLOCK_BYTES, HEAD_BYTES, Input, too_large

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
HEADERS_END = re.compile(rb"\n\r?\n")
CONTENT_LENGTH = re.compile(rb"(?im)^content-length:[ \t]*(\d{1,10})[ \t\r]*$")
AFTER_MESSAGE = re.compile(rb"(?:\r?\n){0,2}(?:(?<=\n)(?P<separator>%b)|\Z)" % SEPARATOR)
# Only a mailbox adds these.
STORED = re.compile(rb"(?im)^(?:x-mozilla-status|x-gm-thrid|x-uid|x-status|status):")
MOST_PASTED_MESSAGES = 2


def looks_like_mbox(head: bytes) -> bool:
    return FIRST_SEPARATOR.match(head) is not None


def count_headers(head: bytes) -> int:
    """Count the common kinds of mail header in the block that opens a file."""
    head = head.removeprefix(b"\xef\xbb\xbf").lstrip()
    if not HEADER_NAME.match(head):
        return 0
    return len(COMMON_HEADERS.intersection(HEADER_NAME.findall(header_block(head).lower())))


def header_block(message: bytes) -> bytes:
    end = HEADERS_END.search(message)
    return message[: end.start()] if end else message


def is_one_message(file: Input) -> bool:
    """Tell a piped message that has others pasted into its body from a piped mbox.

    A delivery agent puts an envelope line on top, and escapes nothing below it. What is pasted is
    older than the message, or lacks the empty lines that an mbox puts after each of its messages.
    """
    first = FIRST_SEPARATOR.match(file.head)
    if first is None or file.name != STDIN or len(file.head) >= HEAD_BYTES:
        return False
    later = list(NEXT_SEPARATOR.finditer(file.head, first.end()))
    if not 0 < len(later) <= MOST_PASTED_MESSAGES or STORED.search(header_block(file.head)):
        return False
    from email.utils import parsedate

    # Each envelope line is "From", the sender and the date.
    top, *others = (match[0].decode("latin-1").split()[1:] for match in (first, *later))
    top_date, *dates = (parsedate(" ".join(envelope[1:])) for envelope in (top, *others))
    if top in others or top_date is None or any(date and date > top_date for date in dates):
        return False
    ends = [*(match.start() + 1 for match in later), len(file.head)]
    is_spaced = all(file.head.endswith((b"\n\n", b"\n\r\n"), 0, end) for end in ends)
    return not is_spaced or all(date and date < top_date for date in dates)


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
    pending = _Pending(file)
    while pending.data or pending.fill():
        end, next_start = pending.declared_end() or pending.next_separator()
        if end > limits.MESSAGE_BYTES:
            raise too_large(f"{file.name}: a message", limits.MESSAGE_BYTES)
        yield _restore(pending.data[:end])
        del pending.data[:next_start]


class _Pending:
    """What has been read of an mbox, from the start of its next message."""

    def __init__(self, file: Input) -> None:
        self.file = file
        self.data = bytearray()

    def fill(self) -> bool:
        """Read on. Return whether there was more."""
        if len(self.data) > limits.MESSAGE_BYTES + LONGEST_SEPARATOR:
            raise too_large(f"{self.file.name}: a message", limits.MESSAGE_BYTES)
        block = self.file.stream.read(BLOCK_BYTES)
        self.data += block
        return bool(block)

    def next_separator(self) -> tuple[int, int]:
        """Return where the message ends, and where the next one starts."""
        searched = 0
        while (separator := NEXT_SEPARATOR.search(self.data, searched)) is None:
            searched = max(0, len(self.data) - LONGEST_SEPARATOR)
            if not self.fill():
                return len(self.data), len(self.data)
        return separator.start() + 1, separator.end()

    def declared_end(self) -> tuple[int, int] | None:
        """Return the same from Content-Length, if a message or the file's end is where it says.

        Mailboxes that have this header (mboxcl2) leave a body's "From " lines as they are.
        """
        self._fill_to(HEAD_BYTES)
        blank_line = HEADERS_END.search(self.data, 0, HEAD_BYTES)
        length = blank_line and CONTENT_LENGTH.search(self.data, 0, blank_line.start())
        if not (blank_line and length):
            return None
        end = blank_line.end() + int(length[1])
        if end > limits.MESSAGE_BYTES:
            return None
        self._fill_to(end + LONGEST_SEPARATOR)
        after = AFTER_MESSAGE.match(self.data, end) if end <= len(self.data) else None
        if after is None:
            return None
        return after.start("separator") if after["separator"] else after.end(), after.end()

    def _fill_to(self, size: int) -> None:
        while len(self.data) < min(size, limits.MESSAGE_BYTES) and self.fill():
            pass


def _restore(stored: bytearray) -> bytes:
    for ending in (b"\r\n", b"\n"):
        if stored.endswith(b"\n" + ending):
            del stored[-len(ending) :]
            break
    return ESCAPED_FROM.sub(rb"\n\1", bytes(stored))
