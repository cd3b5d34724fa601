"""How MeCab reads a few words: the evidence that clean-up's repairs are judged on."""

import re
from typing import NamedTuple

from jpnb.text.characters import ALL_KATAKANA
from jpnb.text.mecab import READING, UNKNOWN, grammar_of, shared_mecab, surface_of
from jpnb.text.unknown_words import split_unknown

CONTEXT, LONGEST_KATAKANA_CONTEXT = 5, 20


class KnownWord(NamedTuple):
    """A word of the dictionary, and where it stands."""

    line: str
    start: int
    end: int

    @property
    def length(self) -> int:
        return self.end - self.start

    @property
    def pos(self) -> str:
        return grammar_of(self.line).pos

    @property
    def is_name(self) -> bool:
        return grammar_of(self.line).subclass == "固有名詞"

    def sounds_like(self, other: "KnownWord") -> bool:
        """Whether the dictionary files both under one reading, as it does サーバ and サーバー."""
        features = shared_mecab().features
        return features(self.line)[READING] == features(other.line)[READING]


class Reading:
    """MeCab's parse of a short text."""

    def __init__(self, text: str) -> None:
        mecab = shared_mecab()
        lines, self.cost = mecab.parse(text)
        self.text = text
        self.lines = [part for line in lines for part in split_unknown(mecab, line)]
        if len(self.lines) > len(lines):
            # An unknown word costs the same however much it holds, so charge for its parts.
            self.cost = cost_of(" ".join(map(surface_of, self.lines)))

    def word_at(self, place: int) -> KnownWord | None:
        """Return the word that holds a character, unless the dictionary lacks it."""
        end = 0
        for line in self.lines:
            surface = surface_of(line)
            start = self.text.find(surface, end)
            end = start + len(surface)
            if place < end:
                is_known = start <= place and not line.endswith(UNKNOWN)
                return KnownWord(line, start, end) if is_known else None
        return None

    def word_across(self, place: int) -> KnownWord | None:
        """Return the known word that holds both a character and the one before it."""
        word = self.word_at(place)
        return word if word and word.start < place else None


def cost_of(text: str) -> int:
    return shared_mecab().parse(text)[1]


def context_of(match: re.Match[str]) -> tuple[str, str]:
    """Return a little of the line on each side, and all of the katakana that adjoin the match."""
    start, end = match.span()
    left = match.string[max(start - LONGEST_KATAKANA_CONTEXT, 0) : start].rpartition("\n")[2]
    right = match.string[end : end + LONGEST_KATAKANA_CONTEXT].partition("\n")[0]
    before = max(len(left) - len(left.rstrip(ALL_KATAKANA)), CONTEXT)
    after = max(len(right) - len(right.lstrip(ALL_KATAKANA)), CONTEXT)
    return left[-before:], right[:after]
