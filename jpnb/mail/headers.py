"""The values of headers: encoded-words, parameters and the sender."""

import re
from binascii import a2b_qp
from collections.abc import Iterator
from itertools import groupby

from jpnb._utils.charsets import decode
from jpnb._utils.patterns import lazy_pattern
from jpnb.mail.transfer_encoding import decode_base64

# Mailers leave "?" unencoded in JIS text, and a header cut short loses the closing "?=".
_ENCODED_WORD = lazy_pattern(
    rb"=\?([^?\s]*+)\?([BbQq])\?((?:[^?=]++|\?(?!=(?!1B))|=(?!\?[\w-]++\?[BbQq]\?))*+)(?:\?=)?"
)
# Raw JIS text holds bytes that look like quotes, semicolons and angle brackets.
_JIS_RUN = rb"\x1b\$[B@][^\x1b]*+"
_PARAMETER = lazy_pattern(
    rb"""[;\s]([\w*-]++)\s*+=\s*+(?:"((?:%s|\\"(?!\s*+(?:;|\Z))|[^"])*+)"?"""
    rb"|((?:%s|[^;\s]|\s++(?![\w*-]++=))*+))" % (_JIS_RUN, _JIS_RUN)
)
_SECTION = lazy_pattern(rb"\*(\d{0,9})(\*?)")


def header_text(value: bytes, charset: str | None = None) -> str:
    """Decode a header. `charset` is the body's: the best guess for text that is not encoded."""
    return "".join(text for text, _ in _decoded_runs(value, charset)).strip(" ")


def _decoded_runs(value: bytes, charset: str | None) -> Iterator[tuple[str, bool]]:
    """Yield a header's text in pieces, each with whether it came from encoded-words."""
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
    for run_charset, run in groupby(pieces, key=lambda piece: piece[0]):
        text = decode(b"".join(data for _, data in run), run_charset or charset)
        yield re.sub(r"[\r\n\t]+", " ", text), run_charset is not None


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
    runs = list(_decoded_runs(value, charset))
    text = "".join(run for run, _ in runs)
    plain = "".join(" " * len(run) if is_encoded else run for run, is_encoded in runs)
    # Phishing puts a trusted address in the name or in a comment. But some mailers quote or encode
    # the whole header, so those places are searched if there is no address outside them.
    for searched in (_blank_asides(plain), plain, _blank_asides(text), text):
        if "@" in searched and (found := _find_address(searched)):
            break
    else:
        found = _find_address(text)
    if found is None:
        return _display_name(text), ""
    before, after = text[: found.start()], text[found.end() :]
    address = text[slice(*found.span(1))]
    if "(" in address:
        address = "".join(_blank_asides(address, quotes=False).split())
    name = (before.strip() or after) if found[0].startswith("<") else before + after
    return _display_name(name), address.strip()


def _find_address(text: str) -> re.Match[str] | None:
    if bracketed := list(re.finditer(r"<([^<>]*+)(?:>|\Z)", text)):
        with_at = [match for match in bracketed if "@" in match[1]]
        return (with_at or bracketed)[-1]
    return re.search(r'(?<![^\s"(),])([^\s"(),@]++\s*+@\s*+[^\s"(),]++)', text)


def _blank_asides(text: str, *, quotes: bool = True) -> str:
    """Put spaces in place of comments, which may nest, and of quoted strings."""
    pieces: list[str] = []
    kept = opened = depth = 0
    in_quotes = False
    for mark in re.finditer(r'\\.|[()"]' if quotes else r"\\.|[()]", text):
        was_inside = in_quotes or depth
        if mark[0] == '"' and not depth:
            in_quotes = not in_quotes
        elif mark[0] == "(" and not in_quotes:
            depth += 1
        elif mark[0] == ")" and depth:
            depth -= 1
        if not was_inside:
            opened = mark.start()
        elif not (in_quotes or depth):
            pieces += text[kept:opened], " " * (mark.end() - opened)
            kept = mark.end()
    return "".join(pieces) + text[kept:]


def _display_name(text: str) -> str:
    text = text.strip()
    if text[:1] + text[-1:] in ('""', "()"):
        text = text[1:-1]
    return _unescape(text).strip()


def _unescape(text: str) -> str:
    return re.sub(r'\\([\\"])', r"\1", text) if "\\" in text else text


def _unquote(value: bytes) -> bytes:
    return re.sub(rb"%([0-9A-Fa-f]{2})", lambda match: bytes([int(match[1], 16)]), value)
