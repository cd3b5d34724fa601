"""Terms as a reader meets them: what they are called, and which are worth a line in a list."""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from jpnb._utils.arrays import Ints, Mask
from jpnb.text.terms import KINDS, NO_WORD, Terms, spell, told_apart
from jpnb.text.words import NUMBER, Word
from jpnb.vocabulary.selection import WordLists

GRAMMAR = frozenset(("助詞", "助動詞", "補助記号", "記号", "空白"))
PREFIX, SUFFIX = "接頭辞", "接尾辞"
# These auxiliaries turn a word's meaning: 売れ|ない, 買い|たい.
TURNING = frozenset(("ない", "ず", "たい"))
# The e of e-mail, and the ending of a link's host.
SCRAP = re.compile(r"[a-z]|[a-z]+:\..*")
# A word is a piece of a pair that stands in this share of its documents: 独 of 独女.
BOUND = 0.7
# Overlapping pairs are one phrase if their documents are this close in number, and too many for
# that to be chance.
CHAINED, FEWEST_TO_CHAIN = 0.9, 10


class Roles(NamedTuple):
    """Where a word reads well."""

    alone: bool
    first: bool
    second: bool


class Candidate(NamedTuple):
    place: int
    words: tuple[tuple[str, str], ...]
    """The lemma and the part of speech of each."""
    df: int
    showable: bool


class Glossary:
    def __init__(self, terms: Terms, lists: WordLists) -> None:
        self.terms, self.lists = terms, lists
        kinds = terms.kinds
        self.is_single: Mask = kinds == KINDS.index("word")
        self.is_words: Mask = self.is_single | (kinds == KINDS.index("pair"))
        """Closing terms and runs of characters help a model, but are not words."""
        self.known = np.zeros(len(terms), dtype=bool)
        self.known_names = np.empty((3, len(terms)), dtype=object)

    def names(self, places: Ints) -> NDArray[Any]:
        """Three rows: each term's spelling, lemmas and parts of speech."""
        new = places[~self.known.take(places)]
        if len(new):
            self.known_names[:, new] = np.array(list(map(name, self.words(new))), dtype=object).T
            self.known[new] = True
        return self.known_names[:, places]

    def tell_apart(self, places: Ints) -> None:
        """Give these terms distinct names. An earlier one keeps a spelling that they share."""
        spellings, lemmas, parts_of_speech = self.names(places)
        self.known_names[0, places] = list(told_apart(spellings, lemmas + " " + parts_of_speech))

    def words(self, places: Ints) -> Iterator[list[Word]]:
        terms, words = self.terms.take(places), self.terms.words
        for first, second in zip(terms.first.tolist(), terms.second.tolist(), strict=True):
            yield [words[first]] if second == NO_WORD else [words[first], words[second]]

    @cached_property
    def readable(self) -> Mask:
        """Content words, and pairs that read as one word or phrase: 新規事業, but not 事業の."""
        of_word = [*map(self.roles, self.terms.words), Roles(False, False, False)]
        alone, first, second = np.array(of_word).T
        as_pair = first.take(self.terms.first) & second.take(self.terms.second)
        return self.is_words & np.where(self.is_single, alone.take(self.terms.first), as_pair)

    def roles(self, word: Word) -> Roles:
        if word.pos in (PREFIX, SUFFIX):
            return Roles(False, word.pos == PREFIX, word.pos == SUFFIX)
        if word.pos in GRAMMAR or word.lemma in self.lists.stopwords:
            return Roles(False, False, word.pos == "助動詞" and word.lemma in TURNING)
        if word.lemma == NUMBER:
            return Roles(False, True, False)
        # A pair that ends in a verb's stem breaks off, as ありがとう|ござい does.
        is_stem = word.pos == "動詞" and word.surface[-1:] != word.lemma[-1:]
        return Roles(not (word.pos and SCRAP.fullmatch(word.surface)), True, not is_stem)

    def choose(self, places: Ints, df: Ints, kept: Mask, count: int) -> Ints:
        """The first `count` readable, kept terms of a ranking, with one term for each phrase."""
        showable = (kept & self.readable.take(places)).tolist()
        keys = (tuple(word[1:] for word in words) for words in self.words(places))
        candidates = list(map(Candidate, places.tolist(), keys, df.tolist(), showable))
        holding = defaultdict(list)
        for candidate in candidates:
            for word in candidate.words:
                holding[word].append(candidate)
        chosen: dict[str, int] = {}
        told: set[Candidate] = set()
        for seed in candidates:
            if len(chosen) == count:
                break
            if seed.showable and seed not in told:
                phrase = same_phrase(seed, holding)
                longer = (e for e in holding[seed.words[0]] if len(e.words) > len(seed.words))
                place = next((e for e in longer if e.showable and e in phrase), seed).place
                chosen.setdefault(self.terms.spelling(place), place)
                told |= phrase
        return np.array(list(chosen.values()), dtype=np.intp)


def name(words: list[Word]) -> tuple[str, str, str]:
    _, lemmas, parts_of_speech = zip(*words, strict=True)
    return spell(words), "|".join(lemmas), "|".join(parts_of_speech)


def same_phrase(seed: Candidate, holding: dict[tuple[str, str], list[Candidate]]) -> set[Candidate]:
    """The terms that overlap the seed, one after another, and are in about as many documents."""
    phrase, waiting = {seed}, [seed]
    while waiting:
        term = waiting.pop()
        for other in (each for word in term.words for each in holding[word]):
            if likeness(seed, other) >= BOUND and other not in phrase and overlap(term, other):
                phrase.add(other)
                waiting.append(other)
    return phrase


def overlap(one: Candidate, other: Candidate) -> bool:
    """For two terms that share a word."""
    if len(one.words) != len(other.words):
        return True
    follows = one.words[-1] == other.words[0] or other.words[-1] == one.words[0]
    return follows and likeness(one, other) >= CHAINED and one.df >= FEWEST_TO_CHAIN


def likeness(one: Candidate, other: Candidate) -> float:
    return min(one.df, other.df) / max(one.df, other.df)
