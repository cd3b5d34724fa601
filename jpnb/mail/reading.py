"""`read_mail`, and the forms in which it takes a message."""

import os
from pathlib import Path
from typing import TYPE_CHECKING

from jpnb import limits
from jpnb.errors import JpnbError, LimitError
from jpnb.mail.message import Mail

if TYPE_CHECKING:
    from email.message import Message


def read_mail(source: "bytes | bytearray | memoryview | str | os.PathLike[str] | Message") -> Mail:
    """Read one message from its bytes, its path or an `email.message.Message`.

    Any bytes give a `Mail`. One that is past a limit, or in a form that cannot be read, has
    `refusal` set, and no body.

    Parameters
    ----------
    source : bytes, str, path or email.message.Message
        The message, or the path of its .eml, .emlx or .msg file.

    Returns
    -------
    Mail

    Examples
    --------
    >>> mail = read_mail(b"Subject: =?ISO-2022-JP?B?GyRCOCtAUS0hGyhC?=\\n\\nHello")
    >>> mail.subject, mail.body
    ('見積①', 'Hello')
    """
    # Compiling the parser's patterns takes milliseconds that commands without mail should not pay.
    from jpnb.mail.body import read_message
    from jpnb.mail.message_files import message_in

    try:
        data = _bytes_of(source)
    except LimitError as error:
        return Mail(refusal=str(error))
    try:
        if len(data) > limits.MESSAGE_BYTES:
            raise LimitError(
                f"The message is larger than the limit of {limits.MESSAGE_BYTES:,} bytes."
            )
        return read_message(message_in(data))
    except JpnbError as error:
        return Mail(refusal=str(error))


def _bytes_of(source: object) -> bytes:
    if isinstance(source, bytes | bytearray | memoryview):
        return bytes(source)
    if isinstance(source, str | os.PathLike):
        return _read_file(Path(source))

    from email.message import Message

    from jpnb.mail.from_stdlib import flatten

    if isinstance(source, Message):
        return flatten(source)
    raise TypeError(
        f"read_mail takes bytes, a path or an email.message.Message, not {type(source).__name__}."
    )


def _read_file(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            # In pieces, since read(n) reserves n bytes however small the file is.
            data = bytearray()
            while len(data) <= limits.MESSAGE_BYTES and (piece := file.read(1 << 20)):
                data += piece
            return bytes(data)
    except (OSError, ValueError) as error:
        cause = getattr(error, "strerror", None) or error
        raise JpnbError(
            f"Cannot read {str(path)[:200]!r}: {cause}. "
            "Give the path of one message, or the message itself as bytes."
        ) from error
