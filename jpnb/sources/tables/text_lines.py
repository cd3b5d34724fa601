"""A text file's lines, decoded, in constant memory."""

import codecs
import io
import re
from collections.abc import Iterator
from contextlib import suppress
from functools import partial

from jpnb._utils.charsets import decode
from jpnb.errors import JpnbError
from jpnb.sources import streams
from jpnb.sources.streams import UTF16_MARKS, Input, longest_text, reporting_damage, too_large

JAPANESE = re.compile("[\u3000-\u9fff\uff00-\uffef]")
# Bytes that start most Shift_JIS characters, and that EUC-JP never uses.
SHIFT_JIS_BYTE = re.compile(rb"[\x81-\x8d\x90-\x9f]")
EUC_KANA = re.compile(rb"(?:[\xa4\xa5][\xa1-\xf6]){3}")
NOT_UTF8 = ""
# Most blocks hold no trace of another encoding, and need no look at each line.
FOREIGN_BYTES = {
    "shift_jis": re.compile(rb"[\xa4\xa5\xe3-\xe9](?:[\x80-\xbf]{2}[\xe3-\xe9]|.[\xa4\xa5])"),
    "euc-jp": SHIFT_JIS_BYTE,
}


class MixedEncodingError(JpnbError):
    """A file was joined from parts in different encodings."""

    def __init__(self, name: str, where: str) -> None:
        super().__init__(
            f"{name}: {where} is in another encoding than the text above it, as when files are "
            "joined end to end. Give the parts as separate files, or save them all as UTF-8."
        )


def text_lines(file: Input) -> Iterator[str]:
    """Yield the lines with their endings, up to the first that is in another encoding."""
    number = 1
    encoding = None
    with reporting_damage(file.name):
        for block in _blocks(file):
            encoding, end = _first_change(block, encoding)
            for line in io.StringIO(decode(block[:end], encoding), newline=""):
                yield line
                number += 1
            if end < len(block):
                raise MixedEncodingError(file.name, f"line {number}")


def _first_change(block: bytes, encoding: str | None) -> tuple[str | None, int]:
    """Return the file's encoding so far, and how much of this block keeps to it."""
    if block.isascii() or _is_all_in(block, encoding):
        return encoding, len(block)
    if encoding in (None, "utf-8"):
        with suppress(UnicodeDecodeError):
            return "utf-8" if JAPANESE.search(block.decode()) else encoding, len(block)
    start = 0
    for line in block.splitlines(keepends=True):
        own = _evident_encoding(line)
        if own is not None and own != encoding:
            if encoding is not None and ("utf-8" in (own, encoding) or (own and encoding)):
                return encoding, start
            if own and _is_all_in(block, own):
                return own, len(block)
            encoding = own or encoding or NOT_UTF8
        start += len(line)
    return encoding, len(block)


def _is_all_in(block: bytes, encoding: str | None) -> bool:
    return encoding in FOREIGN_BYTES and not FOREIGN_BYTES[encoding].search(block)


def _evident_encoding(line: bytes) -> str | None:
    """Return what one line shows of its encoding: a name, `NOT_UTF8`, or None for nothing."""
    as_utf8 = line.decode(errors="replace")
    errors = as_utf8.count("\ufffd")
    lead = len(JAPANESE.findall(as_utf8)) - errors
    if lead >= 0:
        return "utf-8" if lead else None
    if SHIFT_JIS_BYTE.search(line):
        return "shift_jis"
    return "euc-jp" if EUC_KANA.search(line) else NOT_UTF8


def _blocks(file: Input) -> Iterator[bytes]:
    """Yield the file in pieces that end at a line's end."""
    size = streams.BLOCK_BYTES
    blocks: Iterator[bytes] = iter(partial(file.stream.read, size), b"")
    if file.head.startswith(UTF16_MARKS):
        # UTF-16 alone cannot be cut at a byte that looks like a line break.
        blocks = map(str.encode, codecs.iterdecode(blocks, "utf-16", errors="replace"))
    pending = b""
    for block in blocks:
        # A short block is the last, and joins the one before: alone it could be misjudged.
        if len(block) >= size // 2:
            end = pending.rfind(b"\n") + 1 or pending.rfind(b"\r", 0, -1) + 1
            if end:
                yield pending[:end]
                pending = pending[end:]
            elif len(pending) > longest_text():
                raise too_large(f"{file.name}: a line", longest_text())
        pending += block
    yield pending
