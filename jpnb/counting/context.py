"""What is noted about a document beside its terms, for the groups of `jpnb.evidence`."""

from typing import Any

from jpnb.text.mail_text import Reading

Facts = dict[str, Any]
"""For each group that has a say, by its name, a small JSON value. The ledger keeps them."""


def facts_of(reading: Reading) -> Facts:
    return {"quoted": True} if reading.quoted else {}


def passages_of(reading: Reading) -> dict[str, str]:
    """Return further texts that are scored apart, by name. They are never counted or saved."""
    return {"quoted": reading.quoted} if reading.quoted else {}


def identity_of(reading: Reading) -> str:
    """Return the text that two documents share if, and only if, they are the same document."""
    return reading.identity
