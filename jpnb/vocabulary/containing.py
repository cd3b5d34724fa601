"""Finding every term that contains a word, as 新型コロナ and コロナ禍 contain コロナ."""

import re
from itertools import pairwise

import numpy as np

from jpnb._utils.arrays import Ids, Mask
from jpnb.text.clean import clean
from jpnb.text.terms import CHARACTER_BITS, LONGEST_RUN, NO_WORD, SCRAMBLE, TOP_BIT, Terms, spell


def terms_containing(terms: Terms, entries: frozenset[str]) -> Mask:
    """Return which terms contain one of the entries, or are a piece of one.

    The pieces are the pairs inside a longer phrase, and the runs of characters that share two
    characters with an entry. Left in, they would be the same evidence under another name.
    """
    words = sorted({word for entry in entries for word in (entry, clean(entry).strip()) if word})
    if not words:
        return np.zeros(len(terms), dtype=bool)
    search = re.compile("|".join(map(pattern_for, words))).search
    # The value added at the end is the one that NO_WORD finds.
    holds = np.array([*(bool(search(f"{w.surface}\n{w.lemma}")) for w in terms.words), False])
    found: Mask = holds.take(terms.first) | holds.take(terms.second)

    listed = "\n".join(words)
    letters = set(listed)
    ends = np.array([*(word.surface[-1:] in letters for word in terms.words), False])
    starts = np.array([*(word.surface[:1] in letters for word in terms.words), False])
    for place in np.flatnonzero(ends.take(terms.first) & starts.take(terms.second)).tolist():
        pair = spell(terms.words_of(place))
        if search(pair) or (pair in listed and re.search(pattern_for(pair), listed)):
            found[place] = True

    is_run = terms.first == NO_WORD
    found[is_run] = runs_overlapping(terms.ids[is_run], words)
    return found


def pattern_for(word: str) -> str:
    """Latin words have edges, so au is not in audio."""
    before, after = ("a" <= letter <= "z" for letter in (word[0], word[-1]))
    return "(?<![a-z])" * before + re.escape(word) + "(?![a-z])" * after


def runs_overlapping(ids: Ids, words: list[str]) -> Mask:
    """Return which runs of characters hold a word of one character, or two of a longer word."""
    packed = ids * np.uint64(pow(SCRAMBLE, -1, TOP_BIT)) & np.uint64(TOP_BIT - 1)
    ones = [ord(word) for word in words if len(word) == 1]
    twos = [ord(a) << CHARACTER_BITS | ord(b) for word in words for a, b in pairwise(word)]
    found = np.zeros(len(ids), dtype=bool)
    for length, pieces in ((1, ones), (2, twos)):
        mask = np.uint64((1 << length * CHARACTER_BITS) - 1)
        for offset in range(LONGEST_RUN - length + 1):
            held = packed >> np.uint64(offset * CHARACTER_BITS) & mask
            found |= np.isin(held, np.array(pieces, dtype=np.uint64))
    return found
