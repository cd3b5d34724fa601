"""The whole word or phrase that a term stands in, in a document's own words."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import repeat

import numpy as np

from jpnb._utils.arrays import Ids, Ints, Mask, bounds_of
from jpnb.text.analyzer import Analyzer
from jpnb.text.offsets import Places
from jpnb.text.terms import CLOSING_BIT, TOP_BIT
from jpnb.text.tokenizer import NO_TERM
from jpnb.vocabulary.grammar import BONDS, FILLERS, Bond, Role, role_of

# Spam and headlines run nouns together without end.
MOST_WORDS_ADDED = 7
OCCURRENCES_COMPARED = 20
LINK = "リンク"
BETWEEN_TEXTS = "\n\n"


class Phrases:
    """Names each term of a text by the whole word or phrase around it.

    Parameters
    ----------
    places : Places
        Where the text's terms stand.
    text : str
        The text that `places` was made from.

    Examples
    --------
    >>> places = Places(Analyzer(pairs=False), text := "インバウンド需要、冷え込んでいる")
    >>> sorted(set(map(Phrases(places, text).of, places.ids.tolist())))
    ['、', 'インバウンド需要', '冷え込んでいる']
    """

    def __init__(self, places: Places, text: str) -> None:
        self.places, self.text = places, text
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
        first, last = self.first[occurrence], self.last[occurrence]
        if first > last:
            return self.places.spelling(occurrence)
        if self.is_link[first]:
            # The terms of a link share its span, and the whole address would not say which counted.
            is_run = self.places.lengths[occurrence] < 0
            number = self.numbers[first]
            return self.places.word(number).surface if is_run else self.places.spelling(occurrence)
        return " ".join(self.text[self.spans[first, 0] : self.spans[last, 1]].split())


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
        if phrase.strip() and not any(phrase in each or each in phrase for each in chosen):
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
    """

    def __init__(self, analyzer: Analyzer, texts: Sequence[str], wanted: Ids) -> None:
        self.occurrences: dict[tuple[int, int], tuple[Phrases, int]] = {}
        wanted = np.unique(without_closing_bit(wanted[wanted != NO_TERM]))
        for text, places, rows in places_in_texts(analyzer, texts):
            found = np.isin(places.ids, wanted).nonzero()[0]
            keys = zip(rows.take(found).tolist(), places.ids.take(found).tolist(), strict=True)
            # The last occurrence wins, which is the one that a closing term means.
            values = zip(repeat(Phrases(places, text)), found.tolist())
            self.occurrences.update(zip(keys, values, strict=True))

    def of(self, row: int, ranked: Ids, count: int) -> list[str]:
        """Return up to `count` distinct phrases for terms of one document, in the terms' order."""
        found = (self.occurrences.get((row, each)) for each in without_closing_bit(ranked).tolist())
        return distinct_phrases((phrases.around(at) for phrases, at in filter(None, found)), count)


def phrases_by_document(
    analyzer: Analyzer, texts: Sequence[str], ranked: Sequence[Ids], count: int
) -> Iterator[list[str]]:
    """Yield up to `count` distinct phrases for each text, from its term ids, the strongest first.

    Several terms often stand in one phrase, so rank a few times `count`.
    """
    if len(ranked):
        phrases = DocumentPhrases(analyzer, texts, np.concatenate(ranked))
        yield from (phrases.of(row, ids, count) for row, ids in enumerate(ranked))


def places_in_texts(analyzer: Analyzer, texts: Sequence[str]) -> Iterator[tuple[str, Places, Ints]]:
    """Yield texts joined into one, its `Places`, and the index of each occurrence's own text."""
    # One pass over all the texts is several times as fast, but only MeCab is sure to part them.
    size = 1 if analyzer.function else max(len(texts), 1)
    for start in range(0, len(texts), size):
        some = texts[start : start + size]
        places = Places(analyzer, joined := BETWEEN_TEXTS.join(some))
        edges = bounds_of(np.array([len(text) + len(BETWEEN_TEXTS) for text in some]))
        yield joined, places, start + edges.searchsorted(places.spans[:, 0], side="right") - 1


def without_closing_bit(ids: Ids) -> Ids:
    """Return the ids, with each closing term's replaced by that of its word or pair."""
    return np.where(ids >= TOP_BIT, ids, ids & ~np.uint64(CLOSING_BIT))
