"""The values of headers: encoded-words, parameters and the sender."""

import re
from binascii import a2b_qp
from itertools import groupby

from jpnb._utils.charsets import decode
from jpnb.mail.transfer_encoding import decode_base64

# Mailers leave "?" unencoded in JIS text, and a header cut short loses the closing "?=".
_ENCODED_WORD = re.compile(
    rb"=\?([^?\s]*+)\?([BbQq])\?((?:[^?=]++|\?(?!=(?!1B))|=(?!\?[\w-]++\?[BbQq]\?))*+)(?:\?=)?"
)
# Raw JIS text holds bytes that look like quotes, semicolons and angle brackets.
_JIS_RUN = rb"\x1b\$[B@][^\x1b]*+"
_PARAMETER = re.compile(
    rb"""[;\s]([\w*-]++)\s*+=\s*+(?:"((?:%s|\\"(?!\s*+(?:;|\Z))|[^"])*+)"?"""
    rb"|((?:%s|[^;\s]|\s++(?![\w*-]++=))*+))" % (_JIS_RUN, _JIS_RUN)
)
_SECTION = re.compile(rb"\*(\d{0,9})(\*?)")


def header_text(value: bytes, charset: str | None = None) -> str:
    """Decode a header. `charset` is the body's: the best guess for text that is not encoded."""
    pieces: list[tuple[str | None, bytes]] = []
    position = 0
    for word in _ENCODED_WORD.finditer(value):
        between = value[position : word.start()]
        if between.strip():
            pieces.append((None, between))
        label, encoding, encoded = word.groups()
        data = decode_base64(encoded) if encoding in b"Bb" else a2b_qp(encoded, header=True)
        pieces.append((label.partition(b"*")[0].decode("latin-1").lower(), data))
        position = word.end()
    pieces.append((None, value[position:]))
    # Neighbours in one charset are decoded together, since mailers split characters between them.
    text = "".join(
        decode(b"".join(data for _, data in run), label or charset)
        for label, run in groupby(pieces, key=lambda piece: piece[0])
    )
    return re.sub(r"[\r\n\t]+", " ", text).strip(" ")


def parameters(value: bytes) -> dict[bytes, bytes]:
    """Return a header's parameters, undecoded. Of two with one name, the first counts."""
    found: dict[bytes, bytes] = {}
    for match in _PARAMETER.finditer(value):
        name, quoted, bare = match.groups()
        found.setdefault(name.lower(), bare.strip() if quoted is None else quoted)
    return found


def parameter_text(found: dict[bytes, bytes], name: bytes, charset: str | None = None) -> str:
    """Decode one parameter, be it raw, in encoded-words or in RFC 2231's sections."""
    sections = sorted(
        (int(section[1] or 0), bool(section[2]) or not section[1], value)
        for key, value in found.items()
        if key.startswith(name) and (section := _SECTION.fullmatch(key, len(name)))
    )
    if not sections:
        # Unescaped after decoding, as a backslash can be the second byte of a character.
        return _unescape(header_text(found.get(name, b""), charset))
    pieces: list[bytes] = []
    # Joined before unquoting, as a section may end in the middle of a %XX.
    for is_extended, run in groupby(sections, key=lambda section: section[1]):
        value = b"".join(section[2] for section in run)
        if is_extended and not pieces and value.count(b"'") >= 2:
            label, _language, value = value.split(b"'", 2)
            charset = label.decode("latin-1") or charset
        pieces.append(_unquote(value) if is_extended else value)
    return header_text(b"".join(pieces), charset)


def sender(value: bytes, charset: str | None = None) -> tuple[str, str]:
    """Return the name and the address in a From header."""
    text = header_text(value, charset)
    # The last address is the real one: phishing puts another in the name.
    if bracketed := list(re.finditer(r"<([^<>]*+)(?:>|\Z)", text)):
        with_at = [match for match in bracketed if "@" in match[1]]
        address = (with_at or bracketed)[-1]
        name = text[: address.start()].strip() or text[address.end() :]
        return _display_name(name), address[1].strip()
    if address_match := re.search(r'(?<![^\s"(,])([^\s"(),@]++@[^\s"(),]++)', text):
        name = text[: address_match.start()] + text[address_match.end() :]
        return _display_name(name), address_match[1]
    return _display_name(text), ""


def _display_name(text: str) -> str:
    text = text.strip()
    if text[:1] + text[-1:] in ('""', "()"):
        text = text[1:-1]
    return _unescape(text).strip()


def _unescape(text: str) -> str:
    return re.sub(r'\\([\\"])', r"\1", text) if "\\" in text else text


def _unquote(value: bytes) -> bytes:
    return re.sub(rb"%([0-9A-Fa-f]{2})", lambda match: bytes([int(match[1], 16)]), value)
