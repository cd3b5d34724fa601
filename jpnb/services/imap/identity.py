"""Knowing a message again in another folder, where it has another UID."""

import re
from datetime import datetime
from typing import NamedTuple

from xxhash import xxh3_128_digest

from jpnb._utils.labels import Label
from jpnb.mail.stamp import HEADER, header_word

FIELDS = f"Received Message-ID Date From To Subject {HEADER} X-Spam-Flag"
"""The headers to fetch."""


class Identity(NamedTuple):
    key: bytes
    delivered: int
    """Tells repeated deliveries of one key apart. 0 if the key already does."""


def identify(headers: bytes, size: int, internal_date: datetime | None) -> Identity:
    """Return what every copy of a message has in common.

    A sender can repeat a Message-ID, but not the Received headers, which name one delivery.
    The size and the date stand in where there are none: some mail programs change both in a move.
    """
    fields = b" ".join(headers.split())
    if re.search(rb"(?im)^received:", headers):
        return Identity(xxh3_128_digest(fields), 0)
    delivered = int(internal_date.timestamp()) if internal_date else 0
    return Identity(xxh3_128_digest(b"%d %s" % (size, fields)), delivered)


def is_filters_guess(headers: bytes, label: Label | None) -> bool:
    """Tell whether a delivery filter's verdict explains why a message is in a label's folder."""
    verdicts = rf"(?im)^(?:{HEADER}: *{re.escape(header_word(label))};|X-Spam-Flag: *YES)"
    return re.search(verdicts.encode(), headers) is not None
