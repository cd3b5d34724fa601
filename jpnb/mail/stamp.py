"""Adding the `X-JPNB` header, and others like it, to a message without changing another byte."""

import re
from binascii import b2a_base64
from codecs import BOM_UTF8
from collections.abc import Iterable, Mapping

HEADER = "X-JPNB"

# "From :" is a header in the obsolete syntax, not an mbox envelope.
_ENVELOPE = rb"(?:\xef\xbb\xbf)?From (?![ \t]*:)"
# Anything else could break the line, or a rule that matches on "label;".
_PLAIN_LABEL = r"[A-Za-z0-9_][A-Za-z0-9_.+-]*"
_LONGEST_LABEL_BYTES = 600
_LONGEST_LINE_BYTES = 997


def verdict_header(verdict: object | None, probability: float) -> str:
    """Return the header's value for a label, or for `None`, which means unsure.

    >>> verdict_header("spam", 0.9981), verdict_header(None, 0.71)
    ('spam; probability=0.998', 'unsure; probability=0.71')
    >>> verdict_header("迷惑", 1.0)
    '=?UTF-8?B?6L+35oOR?=; probability=1.0'
    """
    label = "unsure" if verdict is None else header_word(verdict)
    return f"{label}; probability={round(float(probability), 3)}"


def header_word(label: object) -> str:
    """Return a label as the header spells it."""
    text = str(label).encode(errors="replace")[:_LONGEST_LABEL_BYTES].decode(errors="ignore")
    if re.fullmatch(_PLAIN_LABEL, text) and not text.lower().startswith(("unsure", "error")):
        return text
    return f"=?UTF-8?B?{b2a_base64(text.encode(), newline=False).decode()}?="


def stamp(message: bytes, value: str, others: Mapping[str, str | None] | None = None) -> bytes:
    """Add `X-JPNB: <value>` as the first header, in place of any that came with the message.

    The headers in `others` follow it, and replace their namesakes too. None only removes them.

    >>> stamp(b"Subject: hi\\r\\nx-jpnb: ham\\r\\n\\r\\nbody", "error")
    b'X-JPNB: error\\r\\nSubject: hi\\r\\n\\r\\nbody'
    >>> stamp(b"X-Spam-Flag: YES\\n\\nbody", "ham", {"X-Spam-Status": "No", "X-Spam-Flag": None})
    b'X-JPNB: ham\\nX-Spam-Status: No\\n\\nbody'
    """
    headers = {HEADER: value, **(others or {})}
    lines = [_header_line(name, text) for name, text in headers.items() if text is not None]
    separator = _line_separator(message)
    ending = _line_ending(message, separator)
    message = unstamp(message, headers)
    # Opening lines that begin with white space stay above the stamp, or they would continue it.
    any_line = rb"[^%s]*+%s?" % (separator, separator)
    above = re.match(rb"(?:%s%s)?(?:[ \t]%s)*+" % (_ENVELOPE, any_line, any_line), message)
    position = above.end() if above else 0
    head = message[:position]
    if head and not head.endswith(separator):
        head += ending
    return b"".join((head, ending.join(lines), ending, memoryview(message)[position:]))


def _header_line(name: str, value: str) -> bytes:
    line = f"{name}: {value}"
    if not (line.isascii() and line.isprintable() and len(line) <= _LONGEST_LINE_BYTES):
        raise ValueError(f"A header's value must be one short line of ASCII, not {value[:80]!r}.")
    return line.encode()


def unstamp(message: bytes, names: Iterable[str] = (HEADER,)) -> bytes:
    """Remove every header of these names above the first empty line."""
    separator = _line_separator(message)
    if message.startswith((separator, b"\r\n")):
        return message
    empty_line = re.search(rb"\n\r{0,2}\n" if separator == b"\n" else rb"\r\r", message)
    end = empty_line.start() + 1 if empty_line else len(message)
    head = message[:end]
    lower_head = head.lower()
    present = [name.encode() for name in names if name.lower().encode() in lower_head]
    if not present:
        return message
    name = rb"(?i:%s)[ \t]*:" % b"|".join(map(re.escape, present))
    mark = BOM_UTF8 if head.startswith(BOM_UTF8) else b""
    rest = rb"[^%s]*+%s?" % (separator, separator)
    header = rb"(?<![^%s])%s%s(?:[ \t]%s)*+" % (separator, name, rest, rest)
    head = re.sub(header, b"", head.removeprefix(mark))
    # Some programs also start a line at a stray CR. The line's own ending has to stay.
    head = re.sub(rb"\r%s[^\r\n]*+(?:(?:\r\n?|\n)[ \t][^\r\n]*+)*+" % name, b"", head)
    return b"".join((mark, head, memoryview(message)[end:]))


def _line_separator(message: bytes) -> bytes:
    """LF, unless the headers are written with CR alone."""
    first_lf = message.find(b"\n")
    if first_lf < 0:
        return b"\r" if b"\r" in message else b"\n"
    return b"\r" if b"\r\r" in message[:first_lf].rstrip(b"\r") else b"\n"


def _line_ending(message: bytes, separator: bytes) -> bytes:
    """The ending of the first header: an mbox envelope often has LF above a CRLF message."""
    if separator == b"\r":
        return separator
    end = message.find(b"\n")
    if re.match(_ENVELOPE, message):
        end = max(end, message.find(b"\n", end + 1))
    return b"\r\n" if end > 0 and message[end - 1 : end] == b"\r" else b"\n"
