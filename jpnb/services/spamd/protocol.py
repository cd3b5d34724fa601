"""The spamd protocol's requests and responses, as in SpamAssassin's `spamd/PROTOCOL`."""

import re
from collections.abc import Mapping
from enum import IntEnum
from typing import NamedTuple

from jpnb import limits

HEAD_BYTES = 16_384
"""The limit on a request's first line and headers. spamc's own is 8,192."""
COMMANDS_WITHOUT_MESSAGE = ("PING", "SKIP")
COMMANDS = (
    *COMMANDS_WITHOUT_MESSAGE,
    *("CHECK", "SYMBOLS", "REPORT", "REPORT_IFSPAM", "PROCESS", "HEADERS", "TELL"),
)
PONG = b"SPAMD/1.5 0 PONG\r\n"


class Status(IntEnum):
    """The codes of `sysexits.h` that a refusal can have."""

    EX_DATAERR = 65
    EX_UNAVAILABLE = 69
    EX_TEMPFAIL = 75
    EX_PROTOCOL = 76
    EX_NOPERM = 77
    EX_TIMEOUT = 79  # SpamAssassin's addition


class Refusal(Exception):
    """A request that gets no answer. The reason is sent and logged, so it quotes nothing."""

    def __init__(self, status: Status, reason: str) -> None:
        super().__init__(status, reason)
        self.status, self.reason = status, reason

    def response(self) -> bytes:
        # spamc ignores the status: it takes a response for a success once an empty line follows.
        return f"SPAMD/1.0 {self.status:d} {self.status.name} {self.reason}\r\n".encode()


class Request(NamedTuple):
    command: str
    version: tuple[int, int]
    headers: Mapping[str, str]
    """Names and values, both in lower case."""
    message: bytes = b""

    @property
    def has_headers(self) -> bool:
        """Headers came with version 1.1, and with 1.5 for the commands that have no message."""
        return self.version >= ((1, 5) if self.command in COMMANDS_WITHOUT_MESSAGE else (1, 1))

    @property
    def content_length(self) -> int | None:
        """The number of bytes that follow, or None if they run to the end of the stream."""
        text = self.headers.get("content-length")
        if text is None:
            return None
        if not re.fullmatch("[0-9]{1,30}", text):
            raise Refusal(Status.EX_PROTOCOL, "Content-length is not a number.")
        check_size(int(text))
        return int(text)

    @property
    def is_compressed(self) -> bool:
        if self.headers.get("compress", "zlib") != "zlib":
            raise Refusal(Status.EX_PROTOCOL, "The only known compression is zlib.")
        return "compress" in self.headers


def check_size(message_bytes: int) -> None:
    if message_bytes > limits.MESSAGE_BYTES:
        reason = f"The message is larger than the limit of {limits.MESSAGE_BYTES:,} bytes."
        raise Refusal(Status.EX_DATAERR, reason)


def parse_request_line(line: bytes) -> Request:
    """Return a request that has no headers or message yet.

    >>> parse_request_line(b"CHECK SPAMC/1.5")
    Request(command='CHECK', version=(1, 5), headers={}, message=b'')
    """
    match = re.fullmatch(r"([A-Z_]+) +SPAMC/([0-9])\.([0-9]{1,3}) *", line.decode("latin-1"))
    if not match or match[1] not in COMMANDS:
        raise Refusal(Status.EX_PROTOCOL, "The first line is not a spamd command.")
    return Request(match[1], (int(match[2]), int(match[3])), {})


def parse_header(line: bytes) -> tuple[str, str]:
    name, colon, value = line.decode("latin-1").lower().partition(":")
    if not colon:
        raise Refusal(Status.EX_PROTOCOL, "A header of the request has no colon.")
    return name.strip(), value.strip()


def response(headers: Mapping[str, object], body: bytes = b"") -> bytes:
    r"""Return a successful response.

    >>> response({"DidSet": "local"})
    b'SPAMD/1.1 0 EX_OK\r\nDidSet: local\r\n\r\n'
    """
    lines = "".join(f"{name}: {value}\r\n" for name, value in headers.items())
    return f"SPAMD/1.1 0 EX_OK\r\n{lines}\r\n".encode() + body
