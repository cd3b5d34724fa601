"""Terms: words, pairs of words and runs of characters, each known by a 64-bit id."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import compress, count
from typing import Self

import numpy as np
from numpy.typing import NDArray

from jpnb._utils.arrays import Ids, Ints, bounds_of, group, group_numbers
from jpnb.text.words import BETWEEN_WORDS, NUMBER, Word

NO_WORD = -1
KINDS = ("word", "pair", "closing", "characters")

# Words and pairs have 62-bit hashes. The next bit marks their twins at the close of a text.
CLOSING_BIT = 1 << 62
# A run of up to three 21-bit characters is its own id, scrambled reversibly, with the top bit set.
CHARACTER_BITS = 21
LONGEST_RUN = 3
TOP_BIT = 1 << 63
SCRAMBLE = 0x9E3779B97F4A7C15


def pair_ids(first: Ids, second: Ids) -> Ids:
    mixed = first * np.uint64(SCRAMBLE)
    mixed ^= mixed >> np.uint64(32)
    mixed += second
    mixed *= np.uint64(SCRAMBLE)
    return mixed >> np.uint64(2)


def character_ids(characters: Ids) -> Ids:
    return characters * np.uint64(SCRAMBLE) | np.uint64(TOP_BIT)


def characters_of(term_id: int) -> str:
    packed = term_id * pow(SCRAMBLE, -1, TOP_BIT) % TOP_BIT
    codes = [packed >> CHARACTER_BITS * i & (1 << CHARACTER_BITS) - 1 for i in range(LONGEST_RUN)]
    return "".join(map(chr, filter(None, reversed(codes)))).replace("\n", "⏎")


@dataclass(frozen=True, eq=False, repr=False)
class Terms:
    """Sorted term ids, and for each the words of one place where someone wrote it."""

    ids: Ids
    first: Ints
    """Index into `words`, or NO_WORD for a run of characters."""
    second: Ints
    """Index into `words`, or NO_WORD unless the term is a pair."""
    merit: Ints
    """How typical the spelling is. The highest wins when two sets of terms meet."""
    packed_words: NDArray[np.uint8]

    @classmethod
    def spelled(cls, ids: Ids, first: Ints, second: Ints, merit: Ints, packed: list[bytes]) -> Self:
        """Keep just the words in use."""
        used = np.zeros(len(packed) + 1, dtype=bool)
        used[first] = used[second] = True
        numbers = used.cumsum(dtype=np.int32) - 1
        numbers[NO_WORD] = NO_WORD
        blob = np.frombuffer(BETWEEN_WORDS.join(compress(packed, used.tobytes())), dtype=np.uint8)
        return cls(ids, numbers.take(first), numbers.take(second), merit, blob)

    @classmethod
    def unnamed(cls, ids: Ids) -> Self:
        """Terms that are only scored, never shown."""
        nothing = np.empty(0, dtype=np.int32)
        return cls(ids, nothing, nothing, nothing, np.empty(0, dtype=np.uint8))

    @classmethod
    def union(cls, parts: list[Self]) -> tuple[Self, list[Ints]]:
        """All the terms, and for each part the new places of its own."""
        ids = np.concatenate([part.ids for part in parts])
        places = group_numbers(*group(ids))
        merit = np.concatenate([part.merit for part in parts])
        best = best_of_groups(merit, places, int(places.max(initial=-1)) + 1)
        ids = ids.take(best)
        number_of: dict[bytes, int] = defaultdict(count().__next__)
        first, second = [], []
        for part in parts:
            numbers = np.array([*map(number_of.__getitem__, part.packed), NO_WORD], dtype=np.int32)
            first.append(numbers.take(part.first))
            second.append(numbers.take(part.second))
        union = cls.spelled(
            ids,
            np.concatenate(first).take(best),
            np.concatenate(second).take(best),
            merit.take(best),
            list(number_of),
        )
        edges = bounds_of(np.array([len(part) for part in parts]))
        return union, np.split(places, edges[1:-1])

    def __len__(self) -> int:
        return len(self.ids)

    def take(self, places: Ints) -> Self:
        ids = self.ids.take(places)
        if len(self.first) < len(self):
            return self.unnamed(ids)
        spellings = self.first.take(places), self.second.take(places), self.merit.take(places)
        return type(self)(ids, *spellings, self.packed_words)

    def compact(self) -> Self:
        """Sort the words, so that equal input gives an equal file, and drop the unused ones."""
        packed = self.packed
        distinct = sorted(set(packed))
        number_of = dict(zip(distinct, count()))
        numbers = np.array([*map(number_of.__getitem__, packed), NO_WORD])
        first, second = numbers.take(self.first), numbers.take(self.second)
        return self.spelled(self.ids, first, second, self.merit, distinct)

    def without_spellings(self, forgotten: set[bytes]) -> Self:
        """Respell the words that only forgotten documents are known to have written that way."""
        packed = self.packed
        is_forgotten = np.array([*(each in forgotten for each in packed), False])
        # A term was spelled by another document if it holds a word that none of these holds.
        by_others = (self.first != NO_WORD) & ~is_forgotten.take(self.first)
        by_others |= (self.second != NO_WORD) & ~is_forgotten.take(self.second)
        is_forgotten[self.first[by_others]] = is_forgotten[self.second[by_others]] = False
        merit = self.merit.copy()
        for number in is_forgotten.nonzero()[0].tolist():
            word = Word.unpack(packed[number])
            packed[number] = word._replace(surface=word.lemma).pack()
            is_forgotten[number] = word.surface != word.lemma
        merit[is_forgotten.take(self.first) | is_forgotten.take(self.second)] = 0
        return self.spelled(self.ids, self.first, self.second, merit, packed)

    @property
    def packed(self) -> list[bytes]:
        return self.packed_words.tobytes().split(BETWEEN_WORDS) if len(self.packed_words) else []

    @cached_property
    def words(self) -> list[Word]:
        return list(map(Word.unpack, self.packed))

    @property
    def kinds(self) -> Ints:
        """For each term, its place in KINDS."""
        return np.select([self.ids >= TOP_BIT, self.ids >= CLOSING_BIT], [3, 2], self.second >= 0)

    def words_of(self, place: int) -> list[Word]:
        """One word, two for a pair, or none for a run of characters."""
        numbers = self.first[place], self.second[place]
        return [self.words[number] for number in numbers if number != NO_WORD]

    def spelling(self, place: int) -> str:
        """The term as someone wrote it, after clean-up."""
        return spell(self.words_of(place)) or characters_of(int(self.ids[place]))


def spell(words: list[Word]) -> str:
    text = ""
    for word in words:
        written = NUMBER if word.lemma == NUMBER else word.surface
        joint = text[-1:] + written[:1]
        text += " " + written if text and joint.isascii() and joint.isalnum() else written
    return text


def told_apart(spellings: Iterable[str], details: Iterable[str]) -> Iterator[str]:
    """Terms can share a spelling, as the two ない do. All but the first get their detail added."""
    seen = set()
    for spelling, detail in zip(spellings, details, strict=True):
        yield f"{spelling} ({detail})" if spelling in seen else spelling
        seen.add(spelling)


def best_of_groups(merit: Ints, groups: Ints, size: int) -> Ints:
    """The place of each group's highest merit; the last of equals."""
    best = np.zeros(size, dtype=np.int64)
    ranks = np.left_shift(merit, 32, dtype=np.int64)
    ranks |= np.arange(len(merit))
    np.maximum.at(best, groups, ranks)
    return best & 0xFFFFFFFF
