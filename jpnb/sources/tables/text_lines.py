"""A text file's lines, decoded, in constant memory."""

import codecs
import io
import re
from collections.abc import Iterator
from functools import partial

from jpnb._utils.charsets import decode
from jpnb.errors import JpnbError
from jpnb.sources import streams
from jpnb.sources.streams import UTF16_MARKS, Input, longest_text, reporting_damage, too_large

JAPANESE = re.compile("[\u3000-\u9fff\uff00-\uffef]")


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
    first_is_utf8 = None
    with reporting_damage(file.name):
        for block in _blocks(file):
            text = decode(block)
            if not block.isascii():
                first_is_utf8, end = _first_encoding(block, text, first_is_utf8)
                text = text if end is None else decode(block[:end])
            else:
                end = None
            for line in io.StringIO(text, newline=""):
                yield line
                number += 1
            if end is not None:
                raise MixedEncodingError(file.name, f"line {number}")


def _first_encoding(
    block: bytes, text: str, is_utf8: bool | None
) -> tuple[bool | None, int | None]:
    """Return whether the file began as UTF-8, and where in this block its encoding changes."""
    if is_utf8 is not False and text.encode() == block.removeprefix(codecs.BOM_UTF8):
        return True, None
    is_damaged = "\ufffd" in text
    start, opening = 0, b""
    for line in block.splitlines(keepends=True):
        if not line.isascii():
            as_utf8 = line.decode(errors="replace")
            lead = len(JAPANESE.findall(as_utf8)) - as_utf8.count("\ufffd")
            is_utf8 = lead > 0 if is_utf8 is None and lead else is_utf8
            if lead and is_utf8 != (lead > 0):
                return is_utf8, start
            # Shift_JIS and EUC-JP each damage the other.
            opening = opening or line
            if is_damaged and not is_utf8 and _clash(opening, line):
                return is_utf8, start
        start += len(line)
    return is_utf8, None


def _clash(first: bytes, second: bytes) -> bool:
    """Tell whether one line is whole only as Shift_JIS, and the other only as EUC-JP."""
    return {_whole_in(first), _whole_in(second)} == {("cp932",), ("euc_jp",)}


def _whole_in(line: bytes) -> tuple[str, ...]:
    return tuple(
        name for name in ("cp932", "euc_jp") if "\ufffd" not in line.decode(name, "replace")
    )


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
