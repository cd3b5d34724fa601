"""Making one word of each listed phrase: a user's words, synonyms and stop phrases."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property
from typing import NamedTuple

from jpnb._utils.patterns import lazy_pattern
from jpnb.text.mecab import UNKNOWN, MeCab, surface_of
from jpnb.text.unknown_words import split_unknown
from jpnb.text.words import Word

LISTED = "\tlisted"
"""How the line of a listed phrase ends."""
# An ordinary noun, which takes a phrase's place when we ask how the sentence reads around it.
STAND_IN, STAND_IN_COST = "鞄", 5000
INSIDE_LATIN_WORD = lazy_pattern("[a-z]{2}|[0-9]{2}")


class Phrase(NamedTuple):
    word: Word
    cost: int | None
    """What it costs MeCab to cut other words for it, or None if it never cuts any."""


class Phrases:
    """Finds phrases in a parsed sentence: the leftmost first, and of those the longest."""

    def __init__(self, mecab: MeCab, table: Mapping[str, Phrase]) -> None:
        self.mecab, self.table = mecab, table
        lengths = defaultdict(set)
        for text in table:
            lengths[text[:2]].add(len(text))
        self.lengths = {start: sorted(each, reverse=True) for start, each in lengths.items()}

    def start_pattern(self, also: str = "") -> re.Pattern[str]:
        """Return a pattern for where a phrase may start, or one of the characters `also` stands.

        An alternative for each phrase would be slow to compile and to run for a long list.
        """
        first = re.escape("".join({start[0] for start in self.lengths})) + also
        second = re.escape("".join({start[1:] for start in self.lengths}))
        alone = re.escape("".join(start for start in self.lengths if len(start) == 1)) + also
        # No clean text has a NUL, which keeps the classes from being empty.
        return re.compile(f"[{first}\0](?:(?=[{second}\0])|(?<=[{alone}\0]))")

    @cached_property
    def starts(self) -> re.Pattern[str]:
        return self.start_pattern()

    def candidates(self, sentence: str) -> Iterator[tuple[int, int]]:
        for match in self.starts.finditer(sentence):
            start = match.start()
            for length in (*self.lengths.get(sentence[start : start + 2], ()), 1):
                end = start + length
                if end <= len(sentence) and sentence[start:end] in self.table:
                    edges = sentence[max(start - 1, 0) : start + 1], sentence[end - 1 : end + 1]
                    if not any(map(INSIDE_LATIN_WORD.fullmatch, edges)):
                        yield start, end

    def lines(self, sentence: str) -> list[str]:
        """Return the lines of a sentence, with one line in place of the words of each phrase."""
        lines, cost = self.mecab.parse(sentence)
        candidates = list(self.candidates(sentence))
        if not candidates:
            return lines
        text, words = sentence, self.words_of(sentence, lines)
        accepted: dict[int, int] = {}
        settled: list[tuple[int, int]] = []  # The spans of `text` that a new parse must not cut.
        done = 0
        for start, end in candidates:
            if start < done:
                continue
            span = start, end
            if not fits(words, start, end):
                own_cost = self.table[sentence[start:end]].cost
                if own_cost is None or self.was_considered(sentence[start:end], words, start):
                    continue
                span = start + 1, start + 2
                replaced = text[:start] + f" {STAND_IN}".ljust(end - start) + text[end:]
                new_lines, new_cost = self.mecab.parse(replaced)
                new_words = self.words_of(replaced, new_lines)
                is_better = new_cost - STAND_IN_COST + own_cost < cost
                if not is_better or not all(fits(new_words, *each) for each in (*settled, span)):
                    continue
                text, words, cost = replaced, new_words, new_cost
            settled.append(span)
            accepted[start] = done = end
        joined = {start: sentence[start:end] + LISTED for start, end in accepted.items()}
        covered = {place for start, end in accepted.items() for place in range(start, end)}
        joined |= {start: line for start, line in words.items() if start not in covered}
        return [joined[start] for start in sorted(joined)]

    def words_of(self, text: str, lines: list[str]) -> dict[int, str]:
        """Return the line of each word by where it starts."""
        lines = [part for line in lines for part in split_unknown(self.mecab, line)]
        spans = find_spans(text, map(surface_of, lines))
        return {start: line for (start, _), line in zip(spans, lines, strict=True)}

    def was_considered(self, phrase: str, words: dict[int, str], start: int) -> bool:
        """Whether MeCab knows the phrase, or a word around it, and so has already weighed it."""
        if len(phrase) == 1:  # MeCab tries every character as a word.
            return True
        at = max((place for place in words if place <= start), default=min(words))
        is_inside = at <= start and start + len(phrase) <= at + len(surface_of(words[at]))
        if is_inside and not words[at].endswith(UNKNOWN):
            return True
        alone, _ = self.mecab.parse(phrase)
        return len(alone) == 1 and not alone[0].endswith(UNKNOWN)


def fits(words: dict[int, str], start: int, end: int) -> bool:
    """Whether a span starts where a word starts, and ends where a word ends."""
    if start not in words:
        return False
    last = next(place for place in range(end - 1, start - 1, -1) if place in words)
    return last + len(surface_of(words[last])) == end


def find_spans(text: str, surfaces: Iterable[str]) -> Iterator[tuple[int, int]]:
    """Yield where consecutive words stand in `text`. One that is not there gets an empty span."""
    end = 0
    for surface in surfaces:
        start = text.find(surface, end)
        start, end = (start, start + len(surface)) if start >= 0 else (end, end)
        yield start, end
