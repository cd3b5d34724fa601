"""Undo base64 and quoted-printable, keeping all that can be kept of a damaged body."""

import re
from binascii import a2b_base64, a2b_qp

from jpnb._utils.patterns import lazy_pattern

_NOT_BASE64 = re.sub(rb"[A-Za-z0-9+/=]", b"", bytes(range(256)))
# A rule or Japanese text; or, after an empty line or padding, any line that is not base64.
_FOOTER = lazy_pattern(
    rb"\n(?:--|__|\x1b|[\x80-\xff]{4}|(?<=[\n=]\n)(?=.*?(?:[^A-Za-z0-9+/=\s]|\S \S)))"
)
_PADDED_LINE = lazy_pattern(rb"\n(?<=[ \t]\n)")


def decode_body(body: bytes, encoding: bytes) -> list[bytes]:
    """Return the decoded body and, after base64, any footer that a list server appended.

    The two stay apart because their charsets may differ.
    """
    if b"base64" in encoding:
        body = b"\n" + body.strip()
        footer = _FOOTER.search(body)
        encoded, plain = (body[: footer.start()], body[footer.start() :]) if footer else (body, b"")
        # Plain text under a base64 label has far more foreign characters than damaged base64.
        opening = b"".join(encoded[:2000].split())
        if len(opening.translate(None, _NOT_BASE64)) < 0.8 * len(opening):
            return [body]
        return [decode_base64(encoded), plain]
    if b"quoted" in encoding:
        return [_decode_quoted_printable(body)]
    return [body]


def decode_base64(encoded: bytes) -> bytes:
    """Decode base64 whose padding may be missing, too long, or in the middle."""
    runs = encoded.translate(None, _NOT_BASE64).split(b"=")
    # A last character that stands alone holds less than a byte.
    return b"".join(
        a2b_base64((run[:-1] if len(run) % 4 == 1 else run) + b"==") for run in runs if run
    )


def _decode_quoted_printable(encoded: bytes) -> bytes:
    """Decode quoted-printable, in which a relay may have put spaces after a soft line break."""
    if _PADDED_LINE.search(encoded):
        encoded = re.sub(rb"=[ \t]++\n", b"", encoded)
    return a2b_qp(encoded)
