"""The whole word or phrase that a term stands in, in a document's own words."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from jpnb._utils.arrays import Ids, Ints, Mask, bounds_of, locate
from jpnb.text.analyzer import Analyzer
from jpnb.text.clean import clean
from jpnb.text.offsets import Places
from jpnb.text.terms import CLOSING_BIT, TOP_BIT
from jpnb.text.tokenizer import NO_TERM
from jpnb.vocabulary.containing import pattern_for
from jpnb.vocabulary.grammar import BONDS, FILLERS, Bond, Role, role_of

# Spam and headlines run nouns together without end.
MOST_WORDS_ADDED = 7
OCCURRENCES_COMPARED = 20
LINK = "リンク"
ROW_BITS = 32
BETWEEN_TEXTS = "\n\n"


class Phrases:
    """Names each term of a text by the whole word or phrase around it.

    Parameters
    ----------
    places : Places
        Where the text's terms stand.
    text : str
        The text that `places` was made from.
    stopped : set of str
        The words of `stop_containing`. A term is not grown into a phrase that has one.

    Examples
    --------
    >>> places = Places(Analyzer(pairs=False), text := "インバウンド需要、冷え込んでいる")
    >>> sorted(set(map(Phrases(places, text).of, places.ids.tolist())))
    ['、', 'インバウンド需要', '冷え込んでいる']
    """

    def __init__(self, places: Places, text: str, stopped: frozenset[str] = frozenset()) -> None:
        self.places, self.text, self.stopped = places, text, stopped
        is_word = places.lengths == 1
        # Closing terms repeat words, and np.unique also puts the words in the text's order.
        at, occurrences = np.unique(places.starts[is_word], return_index=True)
        self.numbers = places.numbers.take(at)
        self.spans = places.spans[is_word][occurrences]
        distinct, inverse = np.unique(self.numbers, return_inverse=True)
        words = list(map(places.word, distinct.tolist()))
        roles = np.array(list(map(role_of, words)), dtype=np.int8).take(inverse)
        is_short = np.array([len(word.surface) == 1 for word in words], dtype=bool).take(inverse)
        self.is_link = np.array([word.pos == LINK for word in words], dtype=bool).take(inverse)
        is_next = np.diff(at) == 1
        touches = is_next & (self.spans[1:, 0] <= self.spans[:-1, 1])
        self.first, self.last = self.words_under_occurrences(at)
        if len(at):
            inner = trimmed(self.first, self.last, roles, is_next)
            first, last = widened(*inner, bonds_between(roles, is_short, touches))
            self.first, self.last = first, np.where(self.first <= self.last, last, -1)

    def words_under_occurrences(self, at: Ints) -> tuple[Ints, Ints]:
        """Return the first and last word of each occurrence. A run of characters may cut them."""
        places, (starts, ends) = self.places, self.spans.T
        first = at.searchsorted(places.starts)
        last = first + places.lengths - 1
        is_run = places.lengths < 0
        first[is_run] = ends.searchsorted(places.spans[is_run, 0], side="right")
        last[is_run] = starts.searchsorted(places.spans[is_run, 1]) - 1
        return first, last

    def of(self, term_id: int) -> str:
        """Return the phrase that most of a term's occurrences stand in, as it was written."""
        found = self.places.of(term_id)[:OCCURRENCES_COMPARED]
        return Counter(map(self.around, found)).most_common(1)[0][0]

    def around(self, occurrence: int) -> str:
        """Return the phrase around one occurrence."""
        first, last = self.first.item(occurrence), self.last.item(occurrence)
        if first > last:
            return self.places.spelling(occurrence)
        if self.is_link.item(first):
            # The terms of a link share its span, and the whole address would not say which counted.
            is_run = self.places.lengths[occurrence] < 0
            number = self.numbers[first]
            return self.places.word(number).surface if is_run else self.places.spelling(occurrence)
        phrase = " ".join(self.text[self.spans.item(first, 0) : self.spans.item(last, 1)].split())
        return self.places.spelling(occurrence) if mentions(phrase, self.stopped) else phrase


def mentions(phrase: str, words: frozenset[str]) -> bool:
    """Tell whether a phrase contains one of the words, in the way of `stop_containing`."""
    return bool(words and finder_of(words)(clean(phrase)))


@lru_cache(maxsize=8)
def finder_of(words: frozenset[str]) -> Callable[[str], object]:
    cleaned = (clean(word).strip() or word for word in words if word)
    return re.compile("|".join(map(pattern_for, cleaned))).search


def bonds_between(roles: Ints, is_short: Mask, touches: Mask) -> Ints:
    """Return the `Bond` between each word and the next."""
    bonds = BONDS[roles[:-1], roles[1:]] * touches
    # An amount ends with its unit, unless one character qualifies it: 3億円|減少, but 3か月前.
    is_noun = (roles == Role.NOUN) & ~is_short
    is_amount_end = (roles[:-2] == Role.NUMERAL) & (roles[1:-1] != Role.NUMERAL)
    bonds[1:][is_amount_end & is_noun[2:]] = Bond.NONE
    # A hyphen joins only what stands on both its sides.
    is_loose = (roles == Role.HYPHEN) & (np.minimum(np.append(0, bonds), np.append(bonds, 0)) == 0)
    return np.where(is_loose[:-1] | is_loose[1:], Bond.NONE, bonds)


def trimmed(first: Ints, last: Ints, roles: Ints, is_next: Mask) -> tuple[Ints, Ints]:
    """Drop particles and marks from the ends of word ranges, and all that follows a pause."""
    first, last = first.clip(0, len(roles) - 1), last.clip(0, len(roles) - 1)
    is_content = ~np.isin(roles, FILLERS)
    next_content = following(is_content).take(first)
    has_content = next_content <= last
    first = np.where(has_content, next_content, first)
    pauses = following(np.append(~is_next | (roles[1:] == Role.MARK), True)).take(first)
    return first, np.where(has_content, preceding(is_content).take(np.minimum(last, pauses)), last)


def widened(first: Ints, last: Ints, bonds: Ints) -> tuple[Ints, Ints]:
    """Widen word ranges to the left along any bond, and to the right along tight ones."""
    starts = preceding(np.append(True, bonds == Bond.NONE)).take(first)
    ends = following(np.append(bonds != Bond.TIGHT, True)).take(last)
    return np.maximum(starts, first - MOST_WORDS_ADDED), np.minimum(ends, last + MOST_WORDS_ADDED)


def preceding(marked: Mask) -> Ints:
    """Return, for each index, the last marked one at or before it, or -1."""
    return np.maximum.accumulate(np.where(marked, np.arange(len(marked)), -1))


def following(marked: Mask) -> Ints:
    """Return, for each index, the first marked one at or after it, or the length."""
    return len(marked) - 1 - preceding(marked[::-1])[::-1]


def strongest_phrases(weighted: Iterable[tuple[str, float]], count: int | None) -> list[str]:
    """Add up each phrase's weights, and list the heaviest phrases whose sum is positive.

    A phrase that holds a heavier one, or is a part of it, is left out.

    >>> strongest_phrases([("減少", 3), ("減少した", 1), ("低迷", 2), ("低迷", 2), ("増", -1)], 5)
    ['低迷', '減少']
    """
    sums: dict[str, float] = defaultdict(float)
    for phrase, weight in weighted:
        sums[phrase] += weight
    return distinct_phrases(
        sorted((each for each in sums if sums[each] > 0), key=lambda each: -sums[each]), count
    )


def distinct_phrases(ranked: Iterable[str], count: int | None) -> list[str]:
    """Return the first `count` phrases that neither hold an earlier one nor are a part of it."""
    chosen: list[str] = []
    for phrase in ranked:
        if len(chosen) == count:
            break
        is_new = phrase not in chosen and not any(phrase in e or e in phrase for e in chosen)
        if is_new and phrase.strip():
            chosen.append(phrase)
    return chosen


class DocumentPhrases:
    """Names some terms of a batch of documents, each in its own document's words.

    Parameters
    ----------
    analyzer : Analyzer
        What found the terms.
    texts : sequence of str
        The documents' counted text.
    wanted : array of term ids, of any shape
        Every term that `of` will be asked about.
    stopped : set of str
        As for `Phrases`.
    """

    def __init__(
        self,
        analyzer: Analyzer,
        texts: Sequence[str],
        wanted: Ids,
        stopped: frozenset[str] = frozenset(),
    ) -> None:
        self.wanted = np.unique(without_closing_bit(wanted[wanted != NO_TERM]))
        self.phrases: list[Phrases] = []
        keys, parts, occurrences = ([np.empty(0, dtype=np.intp)] for _ in range(3))
        for text, places, rows, _ in places_in_texts(analyzer, texts):
            columns, is_wanted = locate(self.wanted, places.ids)
            occurrences.append(is_wanted.nonzero()[0])
            keys.append(columns[is_wanted] << ROW_BITS | rows[is_wanted])
            parts.append(np.full(len(keys[-1]), len(self.phrases)))
            self.phrases.append(Phrases(places, text, stopped))
        # Backwards, so that a search finds the last occurrence: the one that a closing term means.
        order = np.concatenate(keys)[::-1].argsort(kind="stable")
        self.keys, self.parts, self.occurrences = (
            np.concatenate(each)[::-1].take(order) for each in (keys, parts, occurrences)
        )

    def of(self, row: int, ranked: Ids, count: int) -> list[str]:
        """Return up to `count` distinct phrases for terms of one document, in the terms' order."""
        return next(self.of_each(np.array([row]), [ranked], count))

    def of_each(self, rows: Ints, ranked: Sequence[Ids], count: int) -> Iterator[list[str]]:
        """Yield the same for several documents, which is quicker."""
        sizes = np.array(list(map(len, ranked)))
        columns, is_wanted = locate(self.wanted, without_closing_bit(np.concatenate(ranked)))
        at, is_found = locate(self.keys, columns << ROW_BITS | rows.repeat(sizes))
        is_found &= is_wanted
        phrases = list(map(self.phrases.__getitem__, self.parts.take(at[is_found]).tolist()))
        occurrences = self.occurrences.take(at[is_found]).tolist()
        for start, end in pairwise(bounds_of(is_found).take(bounds_of(sizes)).tolist()):
            named = map(Phrases.around, phrases[start:end], occurrences[start:end])
            yield distinct_phrases(named, count)


def phrases_by_document(
    analyzer: Analyzer,
    texts: Sequence[str],
    ranked: Sequence[Ids],
    count: int,
    stopped: frozenset[str] = frozenset(),
) -> Iterator[list[str]]:
    """Yield up to `count` distinct phrases for each text, from its term ids, the strongest first.

    Several terms often stand in one phrase, so rank a few times `count`.
    """
    if len(ranked):
        phrases = DocumentPhrases(analyzer, texts, np.concatenate(ranked), stopped)
        yield from phrases.of_each(np.arange(len(ranked)), ranked, count)


class JoinedTexts(NamedTuple):
    """Several texts as one, and where its terms stand."""

    text: str
    places: Places
    rows: Ints
    """For each occurrence, the index of its own text."""
    offsets: Ints
    """For each occurrence, where its own text starts."""


def places_in_texts(analyzer: Analyzer, texts: Sequence[str]) -> Iterator[JoinedTexts]:
    """Find the terms of many texts."""
    # One pass over all the texts is several times as fast, but only MeCab is sure to part them.
    size = 1 if analyzer.function else max(len(texts), 1)
    for start in range(0, len(texts), size):
        some = texts[start : start + size]
        places = Places(analyzer, joined := BETWEEN_TEXTS.join(some))
        edges = bounds_of(np.array([len(text) + len(BETWEEN_TEXTS) for text in some]))
        rows = edges.searchsorted(places.spans[:, 0], side="right") - 1
        yield JoinedTexts(joined, places, start + rows, edges.take(rows))


def without_closing_bit(ids: Ids) -> Ids:
    """Return the ids, with each closing term's replaced by that of its word or pair."""
    return np.where(ids >= TOP_BIT, ids, ids & ~np.uint64(CLOSING_BIT))
