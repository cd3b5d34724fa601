"""Comparing what people type, whichever way they typed it."""

import unicodedata


def folded(text: str) -> str:
    """Return the text less its differences of width, letter case and spacing.

    >>> folded("Ｎew　York")
    'newyork'
    """
    return "".join(unicodedata.normalize("NFKC", text).casefold().split())
