"""Outlook's .msg files (MS-OXMSG), rewritten as MIME so that they read like any other mail."""

import re
import struct
from base64 import b64encode, encodebytes
from datetime import UTC, datetime, timedelta
from email.utils import format_datetime
from typing import Any

from jpnb import limits
from jpnb._utils.charsets import decode
from jpnb._utils.patterns import lazy_pattern
from jpnb.errors import JpnbError, LimitError
from jpnb.mail.mime import check_depth

# Property ids, from MS-OXPROPS. Of several, the first that is present counts.
SUBJECT = ("0037",)
TRANSPORT_HEADERS = ("007D",)
BODY = ("1000",)
HTML = ("1013",)
RTF = "1009"
SENDER_NAME = ("0042", "0C1A")
SENDER_ADDRESS = ("5D02", "5D01", "0065", "0C1F")
IN_REPLY_TO = ("1042",)
FILENAME = ("3707", "3704", "3001")
ATTACHMENT_DATA = "3701"
SUBMIT_TIME = 0x0039
INTERNET_CODE_PAGE = 0x3FDE
MESSAGE_CODE_PAGE = 0x3FFD

_CHARSETS = {932: "shift_jis", 936: "gbk", 1252: "windows-1252", 51932: "euc-jp", 65001: "utf-8"}
_FILETIME_EPOCH = datetime(1601, 1, 1, tzinfo=UTC)
# The original's MIME structure is gone, and Outlook's own subject is the one that it shows.
_STALE_HEADER = lazy_pattern(r"(?im)^(?:content-[\w-]+|subject)[ \t]*:.*\n(?:[ \t].*\n)*")


def msg_to_mime(data: bytes) -> bytes:
    """Return the message in a .msg file, or raise `JpnbError`."""
    try:
        import olefile
    except ImportError:
        raise JpnbError(
            "This is an Outlook .msg file. To read it, run: pip install 'jpnb[outlook]'"
        ) from None
    from io import BytesIO

    try:
        with olefile.OleFileIO(BytesIO(data), raise_defects=olefile.DEFECT_INCORRECT) as file:
            return _Storage(file, file.root, [], _Budget()).message()
    except JpnbError:
        raise
    except (OSError, ValueError, LookupError, OverflowError, RecursionError, struct.error) as error:
        raise JpnbError(
            f"This Outlook .msg file is damaged or cut short ({error}). Save it again."
        ) from error


class _Budget:
    """Streams can share their sectors, so a small file could hold any number of large ones."""

    def __init__(self) -> None:
        self.left = limits.MESSAGE_BYTES

    def spend(self, size: int) -> None:
        self.left -= size
        if self.left < 0:
            raise LimitError(
                f"The message is larger than the limit of {limits.MESSAGE_BYTES:,} bytes."
            )


class _Storage:
    """A message or an attachment: a folder with a stream for each long property."""

    def __init__(self, file: Any, entry: Any, path: list[str], budget: _Budget) -> None:
        self.file, self.path, self.budget = file, path, budget
        self.entries = {child.name.upper(): child for child in entry.kids}
        self.charset: str | None = None

    def message(self) -> bytes:
        check_depth(len(self.path))
        if "__PROPERTIES_VERSION1.0" not in self.entries:
            raise JpnbError("This is an Office file, but not an Outlook message. Leave it out.")
        numbers = self._numbers()
        self.charset = _CHARSETS.get(numbers.get(MESSAGE_CODE_PAGE, 0) & 0xFFFFFFFF)
        attachments = [
            self._child(name).attachment() for name in sorted(self.entries) if "__ATTACH_" in name
        ]
        # Each level has its own boundary, which no line of base64 can match.
        boundary = b"--part-%d" % len(self.path)
        return b"".join(
            [
                self._headers(numbers).encode(errors="replace"),
                b"Content-Type: multipart/mixed; boundary=%s\n" % boundary[2:],
                *(b"\n%s\n%s" % (boundary, part) for part in [self._body(numbers), *attachments]),
                b"\n%s--\n" % boundary,
            ]
        )

    def attachment(self) -> bytes:
        name = self._text(FILENAME)
        header = f'Content-Disposition: attachment; filename="{_encoded(name)}"\n'.encode()
        embedded = f"__SUBSTG1.0_{ATTACHMENT_DATA}000D"
        if embedded in self.entries:
            inner = self._child(embedded)
            # A picture or a chart that is pasted into the body is stored the same way.
            if "__PROPERTIES_VERSION1.0" in inner.entries:
                return header + b"Content-Type: message/rfc822\n\n" + inner.message()
        is_message = name.lower().endswith((".eml", ".msg"))
        data = self._stream(f"__SUBSTG1.0_{ATTACHMENT_DATA}0102") if is_message else b""
        return header + _part("application/octet-stream", data)

    def _headers(self, numbers: dict[int, int]) -> str:
        lines = self._text(TRANSPORT_HEADERS).splitlines()
        kept = "".join(f"{line}\n" for line in lines if re.match(r"[!-9;-~]+:|\s+\S", line))
        # Of two headers with one name the first counts, so these only fill the gaps.
        addresses = (self._text((id,)) for id in SENDER_ADDRESS)
        address = "".join(next((each for each in addresses if "@" in each), "").split())
        own = [
            f"Subject: {_encoded(self._text(SUBJECT))}",
            f"From: {_encoded(self._text(SENDER_NAME))} <{address}>",
        ]
        if parent := self._text(IN_REPLY_TO):
            own.append(f"In-Reply-To: {_encoded(parent)}")
        if numbers.get(SUBMIT_TIME):
            sent = _FILETIME_EPOCH + timedelta(microseconds=numbers[SUBMIT_TIME] // 10)
            own.append(f"Date: {format_datetime(sent)}")
        return _STALE_HEADER.sub("", kept) + "".join(f"{line}\n" for line in own)

    def _body(self, numbers: dict[int, int]) -> bytes:
        charset = _CHARSETS.get(numbers.get(INTERNET_CODE_PAGE, 0) & 0xFFFFFFFF)
        markup = self._stream(f"__SUBSTG1.0_{HTML[0]}0102")
        if html := decode(markup, charset) if markup else self._text(HTML):
            return _part("text/html; charset=utf-8", html.encode(errors="replace"))
        has_text = any(name.startswith(f"__SUBSTG1.0_{BODY[0]}") for name in self.entries)
        if not has_text and f"__SUBSTG1.0_{RTF}0102" in self.entries:
            raise JpnbError(
                "This Outlook message has its body in RTF alone, which jpnb cannot read. "
                "Save it as .eml."
            )
        return _part("text/plain; charset=utf-8", self._text(BODY).encode(errors="replace"))

    def _numbers(self) -> dict[int, int]:
        """Return the properties of fixed size, which share one stream."""
        table = self._stream("__PROPERTIES_VERSION1.0")[24 if self.path else 32 :]
        rows = struct.iter_unpack("<HHIQ", table[: len(table) // 16 * 16])
        return {id: value for _type, id, _flags, value in rows}

    def _text(self, ids: tuple[str, ...]) -> str:
        for id in ids:
            wide = self._stream(f"__SUBSTG1.0_{id}001F").decode("utf-16-le", "replace")
            if text := wide or decode(self._stream(f"__SUBSTG1.0_{id}001E"), self.charset):
                return text.rstrip("\0")
        return ""

    def _stream(self, name: str) -> bytes:
        if name not in self.entries:
            return b""
        self.budget.spend(self.entries[name].size)
        return self.file.openstream([*self.path, name]).read()

    def _child(self, name: str) -> "_Storage":
        child = _Storage(self.file, self.entries[name], [*self.path, name], self.budget)
        child.charset = self.charset
        return child


def _encoded(text: str) -> str:
    return f"=?utf-8?B?{b64encode(text.encode(errors='replace')).decode()}?="


def _part(content_type: str, data: bytes) -> bytes:
    header = f"Content-Type: {content_type}\nContent-Transfer-Encoding: base64\n\n"
    return header.encode() + encodebytes(data)
