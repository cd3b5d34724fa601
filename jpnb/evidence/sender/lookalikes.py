"""Hosts that are made to pass for another's domain."""

import re
import unicodedata
from enum import IntEnum
from functools import lru_cache

from jpnb._utils.patterns import lazy_pattern
from jpnb.mail.senders.domains import label_of, unicode_label
from jpnb.text.characters import AS_LATIN

# Shorter labels are within a typing slip of many honest ones.
SHORTEST_CONTAINED, SHORTEST_MISSPELT = 4, 6

_SAME_SHAPE = (("rn", "m"), ("nn", "m"), ("vv", "w"), ("0", "o"), ("1", "l"), ("i", "l"))
# An ending in the middle of a host, as in `example.co.jp.evil.test`, or `co.ip`.
_FALSE_ENDING = lazy_pattern(r"(?:^|[.-])(?:co|ne|or|go)[.-][ji]p(?:\.|$)|[.-]com(?:\.|$)")


class Likeness(IntEnum):
    NONE = 0
    CONTAINS = 1
    """It holds the label, as `example-card.test` does. A business's own other domains do, too."""
    IMITATES = 2
    """It holds the whole domain, or misspells the label. Nobody does so honestly."""


def likeness(host: str, genuine: str) -> Likeness:
    """Tell how a host, which belongs to someone else, resembles a registered domain.

    >>> likeness("hikari.co.jp.evil.test", "hikari.co.jp").name
    'IMITATES'
    >>> [likeness(host, "hikari.co.jp").name for host in ("hlkari.test", "my-hikari.test")]
    ['IMITATES', 'CONTAINS']
    """
    label = label_of(genuine).replace("-", "")
    words, dashed = _words(host), f"-{host.replace('.', '-')}"
    if f"-{genuine.replace('.', '-')}-" in dashed:
        return Likeness.IMITATES
    if label not in words and any(_is_misspelling(word, label) for word in words):
        return Likeness.IMITATES
    if len(label) >= SHORTEST_MISSPELT:
        return Likeness(any(label in word for word in words))
    return Likeness(len(label) >= SHORTEST_CONTAINED - 1 and label in words)


@lru_cache(maxsize=1 << 12)
def closest(host: str, domains: tuple[str, ...]) -> tuple[Likeness, str]:
    """Return the greatest likeness of a host to any of the domains, and the first such domain."""
    words = _words(host)
    spellings = "|".join(["", re.sub("[.-]", "", host), *words, *map(_shape, words), ""])
    best = Likeness.NONE, ""
    for domain in filter(None, domains):
        label, start, end = _traces(domain)
        # Nearly every domain fails this test, which costs a thirtieth of the full one.
        if label in spellings or start in spellings or end in spellings:
            best = max(best, (likeness(host, domain), domain), key=lambda pair: pair[0])
    return best


@lru_cache(maxsize=1 << 12)
def _traces(domain: str) -> tuple[str, str, str]:
    """Return a domain's label, and the two ends of its shape. One slip leaves an end whole."""
    label = label_of(domain).replace("-", "")
    shape = _shape(label)
    half = (len(shape) - 1) // 2
    return label, f"|{shape[:half]}", f"{shape[len(shape) - half :]}|"


def has_false_ending(subdomain: str) -> bool:
    """Tell whether a subdomain reads like a whole domain, so that the real one goes unnoticed."""
    return bool(_FALSE_ENDING.search(subdomain))


@lru_cache(maxsize=1024)
def _words(host: str) -> frozenset[str]:
    """Return a host's labels but the last, both without their hyphens and split at them."""
    labels = [unicode_label(label) for label in host.split(".")[:-1]]
    return frozenset(
        word for label in labels for word in (label.replace("-", ""), *label.split("-"))
    )


@lru_cache(maxsize=1 << 14)
def _shape(word: str) -> str:
    if not word.isascii():
        letters = unicodedata.normalize("NFKD", word).translate(AS_LATIN)
        word = "".join(letter for letter in letters if not unicodedata.combining(letter))
    for letters, same in _SAME_SHAPE:
        word = word.replace(letters, same)
    return word


def _is_misspelling(word: str, label: str) -> bool:
    if abs(len(word) - len(label)) > 2 or len(label) < SHORTEST_CONTAINED:
        return False
    # shop1 and shop2 are a series, not a disguise.
    if word.rstrip("0123456789") == label.rstrip("0123456789"):
        return False
    word, label = _shape(word), _shape(label)
    return word == label or (len(label) >= SHORTEST_MISSPELT and _is_one_slip(word, label))


def _is_one_slip(first: str, second: str) -> bool:
    """Tell whether one letter was added, dropped or changed, or two neighbours were swapped."""
    pairs = enumerate(zip(first, second, strict=False))
    start = next((place for place, (a, b) in pairs if a != b), min(len(first), len(second)))
    first, second = first[start:], second[start:]
    is_swap = first[:2] == second[1::-1] and first[2:] == second[2:]
    return is_swap or first[1:] in (second, second[1:]) or first == second[1:]
