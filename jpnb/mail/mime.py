"""Split a message into its tree of parts.

The standard parser works line by line in Python, recurses without bound and is quadratic in a
header's parameters. This one searches the bytes, reads only the headers that matter, and does not
copy an attachment.
"""

from codecs import BOM_UTF8
from collections.abc import Iterator
from itertools import islice

from jpnb import limits
from jpnb._utils.charsets import decode
from jpnb._utils.patterns import lazy_pattern
from jpnb.errors import LimitError
from jpnb.mail.headers import parameter_text, parameters
from jpnb.mail.stamp import unstamp
from jpnb.mail.transfer_encoding import decode_body

MESSAGE_TYPES = (b"message/rfc822", b"message/global")
_NAMES = rb"(?i:(subject|from|content-(?:type|disposition|transfer-encoding)))[ \t]*+:"
_WANTED_HEADER = lazy_pattern(rb"\n%s(.*+(?:\n[ \t].*+)*+)" % _NAMES)
# They tell who sent a message, to whom, when and by what route.
_ROUTE_HEADER = lazy_pattern(
    rb"\n((?i:(?:arc-|x-original-)?authentication-results(?:-original)?|received(?:-spf)?"
    rb"|return-path|reply-to|sender|to|cc|delivered-to|date|message-id|in-reply-to|references"
    rb"|precedence|auto-submitted|dkim-signature|arc-seal|mailing-list|x-beenthere|x-mailer"
    rb"|(?:list|resent|x-forwarded|x-original|x-ml)-[a-z-]++))[ \t]*+:(.*+(?:\n[ \t].*+)*+)"
)
# Far above any honest message. They bound the work of all who read these headers.
_ROUTE_HEADERS = 500
_ROUTE_HEADER_BYTES = 8000
_HEADERS_END = lazy_pattern(rb"\n(?:\n|--)")
# A line that starts with a URL is text.
_HEADER_LINES = lazy_pattern(rb"(?:\n(?:[!-9;-~]++[ \t]*+:(?!//)|>?From ).*+(?:\n[ \t].*+)*+)*+")
_LEADING_BLANK_LINES = lazy_pattern(rb"\A\s+(?=(?i:from|received|return-path|subject|date|to):)")
_MEDIA_TYPE = lazy_pattern(rb"\W*+([\w.+-]++)\s*+/\s*+([\w.+-]++)")
_DELIMITER_END = lazy_pattern(rb"(--)?[ \t]*+(?=\n|\Z)")
_LIKELY_DELIMITER = lazy_pattern(rb"\n--(\S.{0,200})\n(?i:content-)")
# Each encoded message inside another is one more copy in memory.
_ENCODED_MESSAGE_DEPTH = 5


class Part:
    """One part: the bytes from `start` to `end`, where `start` is the line break above it."""

    def __init__(self, data: bytes, start: int, end: int, default_type: bytes) -> None:
        self.data, self.top, self.end = data, start, end
        self.headers, self.start = _read_headers(data, start, end)
        content_type = self.headers.get(b"content-type", b"")
        media_type = _MEDIA_TYPE.match(content_type)
        self.type = b"/".join(media_type.groups()).lower() if media_type else default_type
        self.parameters = parameters(b";" + content_type)
        self.charset = self.parameters.get(b"charset", b"").decode("latin-1") or None
        self.encoding = self.headers.get(b"content-transfer-encoding", b"").lower()
        self.disposition = self.headers.get(b"content-disposition", b"")
        self.children: list[Part] = []

    def content(self) -> list[bytes]:
        """The body without its transfer encoding, in pieces that may differ in charset."""
        return decode_body(self.data[self.start + 1 : self.end], self.encoding)

    def route_headers(self) -> list[tuple[str, str]]:
        """The headers that `Mail.headers` keeps."""
        found = _ROUTE_HEADER.finditer(self.data, self.top, self.start)
        return [
            (
                header[1].lower().decode(),
                decode(b" ".join(header[2][:_ROUTE_HEADER_BYTES].split()), self.charset),
            )
            for header in islice(found, _ROUTE_HEADERS)
        ]

    def filename(self, charset: str | None) -> str:
        if not self.disposition and self.parameters.keys() <= {b"charset", b"boundary"}:
            return ""
        return parameter_text(
            parameters(b";" + self.disposition), b"filename", charset
        ) or parameter_text(self.parameters, b"name", charset)

    def is_attachment(self) -> bool:
        return self.disposition.lstrip(b'"')[:10].lower() == b"attachment"

    def walk(self) -> Iterator["Part"]:
        """This part and all inside it, in order."""
        pending = [self]
        while pending:
            part = pending.pop()
            yield part
            pending += reversed(part.children)


def parse(message: bytes) -> Part:
    """Return the message's outermost part, or raise `LimitError`."""
    root = _whole_message(message)
    pending = [(root, 0)]
    count = 1
    while pending:
        part, depth = pending.pop()
        check_depth(depth)
        for child in _children(part, depth):
            count += 1
            if count > limits.MIME_PARTS:
                raise LimitError(
                    f"The message has more than the limit of {limits.MIME_PARTS:,} MIME parts."
                )
            part.children.append(child)
            pending.append((child, depth + 1))
    return root


def check_depth(depth: int) -> None:
    if depth > limits.MIME_DEPTH:
        raise LimitError(
            f"The message's MIME parts nest deeper than the limit of {limits.MIME_DEPTH} levels."
        )


def _unify_line_ends(data: bytes) -> bytes:
    # The second pass is for CR CR LF, which converting to CRLF twice leaves.
    for ending in (b"\r\n", b"\r\n", b"\r"):
        if b"\r" in data:
            data = data.replace(ending, b"\n")
    return data


def _whole_message(message: bytes) -> Part:
    message = _unify_line_ends(unstamp(message).removeprefix(BOM_UTF8))
    blank_lines = _LEADING_BLANK_LINES.match(message)
    data = b"\n" + message[blank_lines.end() if blank_lines else 0 :]
    return Part(data, 0, len(data), b"text/plain")


def _read_headers(data: bytes, start: int, end: int) -> tuple[dict[bytes, bytes], int]:
    """Return the wanted headers, unfolded, and the position of the line break above the body."""
    block_end = _HEADERS_END.search(data, start, end)
    limit = block_end.start() if block_end else end
    headers: dict[bytes, bytes] = {}
    for header in _WANTED_HEADER.finditer(data, start, limit):
        if header.end() - header.start() > limits.HEADER_BYTES:
            raise LimitError(
                f"A message header is longer than the limit of {limits.HEADER_BYTES:,} bytes."
            )
        headers.setdefault(header[1].lower(), header[2].replace(b"\n", b"").strip())
        start = header.end()
    # A line that is no header is skipped if a wanted header follows it. If none does, the empty
    # line was forgotten and the body starts there.
    other_headers = _HEADER_LINES.match(data, start, limit)
    start = other_headers.end() if other_headers else start
    return headers, start + 1 if data.startswith(b"\n\n", start, end) else start


def _children(part: Part, depth: int) -> Iterator[Part]:
    if part.type.startswith(b"multipart/"):
        default = b"message/rfc822" if part.type == b"multipart/digest" else b"text/plain"
        for start, end in _sections(part):
            yield Part(part.data, start, end, default)
    elif part.type in MESSAGE_TYPES and not (depth and part.is_attachment()):
        if part.encoding in (b"base64", b"quoted-printable") and depth < _ENCODED_MESSAGE_DEPTH:
            yield _whole_message(part.content()[0])
        else:
            yield Part(part.data, part.start, part.end, b"text/plain")


def _sections(part: Part) -> Iterator[tuple[int, int]]:
    """The spans between a multipart's delimiters. The closing one may be missing."""
    boundary = part.parameters.get(b"boundary", b"").rstrip()
    if not boundary or next(_delimiters(part, boundary), None) is None:
        likely = _LIKELY_DELIMITER.search(part.data, part.start, part.end)
        if not likely:
            return
        boundary = likely[1].rstrip()
    start = None
    for before, after, closes in _delimiters(part, boundary):
        if start is not None:
            yield start, before
        # Parts may follow a closing delimiter, when a nested multipart reuses the boundary.
        start = None if closes else after
    if start is not None:
        yield start, part.end


def _delimiters(part: Part, boundary: bytes) -> Iterator[tuple[int, int, bool]]:
    opening = b"\n--" + boundary
    position = part.start
    while (found := part.data.find(opening, position, part.end)) >= 0:
        position = found + len(opening)
        if ending := _DELIMITER_END.match(part.data, position, part.end):
            yield found, ending.end(), bool(ending[1])
