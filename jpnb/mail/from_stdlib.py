"""Turn an `email.message.Message` back into bytes.

`Message.as_bytes` will not do: it refolds and re-encodes headers, changes the object, and raises
on much that the parser accepted, such as Japanese text in a message parsed from a string.
"""

from collections.abc import Iterator
from email.errors import MissingHeaderBodySeparatorDefect
from email.header import Header
from email.message import Message
from hashlib import sha256

from jpnb.mail.mime import check_depth


def flatten(message: Message) -> bytes:
    """Return bytes that read as `message` does."""
    return b"".join(_pieces(message, depth=0))


def _pieces(message: Message, depth: int) -> Iterator[bytes]:
    check_depth(depth)
    # get_payload() would decode 8-bit text by its label, and lose it if the label is wrong.
    payload: list[Message] | str | bytes = vars(message).get("_payload") or ""
    parts = []
    if isinstance(payload, list):
        parts = [b"".join(_pieces(part, depth + 1)) for part in payload]
    is_multipart = bool(parts) and message.get_content_maintype() != "message"
    # No part can hold its own hash.
    boundary = sha256(b"".join(parts)).hexdigest().encode()
    if is_multipart:
        # Of two Content-Type headers the first counts. One built in code has no boundary yet.
        subtype = _encode(message.get_content_subtype())
        yield b"Content-Type: multipart/%s; boundary=%s\n" % (subtype, boundary)
    for name, value in message.raw_items():
        text = value.encode() if isinstance(value, Header) else str(value)
        yield _encode(f"{name}: {text}".rstrip("\r\n")) + b"\n"
    # Where the parser gave up on the headers, the rest of them are at the top of the payload.
    if not any(isinstance(d, MissingHeaderBodySeparatorDefect) for d in message.defects):
        yield b"\n"
    if is_multipart:
        yield _encode(message.preamble or "")
        for part in parts:
            yield b"\n--%s\n%s" % (boundary, part)
        yield b"\n--%s--\n" % boundary
    elif parts:
        yield from parts
    else:
        yield payload if isinstance(payload, bytes) else _encode(str(payload))


def _encode(text: str) -> bytes:
    try:
        return text.encode(errors="surrogateescape")
    except UnicodeEncodeError:
        return text.encode(errors="replace")
