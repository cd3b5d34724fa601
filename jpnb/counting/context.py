"""What is noted about a document beside its terms, for the groups of `jpnb.evidence`."""

import re
from typing import Any

from jpnb.text.mail_text import Reading

Facts = dict[str, Any]
"""For each group that has a say, by its name, a small JSON value. The ledger keeps them."""


# Padding dilutes a pitch in the whole text, but not in the window that holds it.
WINDOW, MOST_WINDOWS, SHORTEST_PADDED = 260, 20, 1000
FORGERY_MARK = "\n\0failed authentication"


def facts_of(reading: Reading) -> Facts:
    """Return what the groups need to know of a document."""
    facts: Facts = {"quoted": True} if reading.quoted else {}
    if reading.mail is not None:
        # Imported here, as texts that are not mail should not pay for its patterns.
        from jpnb.counting.sender_facts import sender_facts

        facts["sender"] = sender_facts(reading.mail, reading.text)
    return facts


def passages_of(reading: Reading) -> dict[str, str]:
    """Return further texts that are scored apart, by name. They are never counted or saved."""
    passages = {"quoted": reading.quoted} if reading.quoted else {}
    if reading.mail is not None:
        passages |= {f"window {n}": text for n, text in enumerate(windows_of(reading.text))}
    return passages


def windows_of(text: str) -> list[str]:
    """Cut a long text into windows. Of a very long one, return those at its two ends."""
    text = re.sub(r"\n\s{4,}", "\n\n", text)
    if len(text) < SHORTEST_PADDED:
        return []
    # Whole sentences, as the tokenizer has just met and remembered them.
    windows = re.findall(rf"(?s).{{1,{WINDOW}}}(?:.{{0,{WINDOW // 2}}}?(?:。|\n\n|\Z))?", text)
    del windows[MOST_WINDOWS // 2 : -MOST_WINDOWS // 2]
    return windows


def identity_of(reading: Reading) -> str:
    """Return the text that two documents share if, and only if, they are the same document."""
    if reading.mail is None or not reading.mail.get_all("authentication-results"):
        return reading.identity
    from jpnb.counting.sender_facts import seems_forged

    # A forgery can match a genuine notice word for word. Learning it must not move that notice.
    return reading.identity + FORGERY_MARK if seems_forged(reading.mail) else reading.identity
