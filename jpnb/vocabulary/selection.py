"""Feature selection: which terms a model uses, and why it leaves out each of the others."""

from dataclasses import dataclass
from enum import IntEnum
from typing import NamedTuple

import numpy as np

from jpnb._utils.arrays import Ints, Mask
from jpnb.counting.counts import Counts
from jpnb.settings import Settings
from jpnb.text.terms import CLOSING_BIT, NO_WORD, TOP_BIT, Terms
from jpnb.text.words import ANY, BETWEEN_FIELDS
from jpnb.vocabulary.containing import terms_containing
from jpnb.vocabulary.measures import chi_squared, mutual_information, unevenness

Lemmas = frozenset[tuple[str, ...]]
"""Terms by name: one lemma for a word, two for a pair."""


class Reason(IntEnum):
    """What became of a term. The first rule that drops it gives the reason. Files hold these."""

    KEPT = 0
    NOT_IN_VOCABULARY = 1
    STOPWORD = 2
    PART_OF_SPEECH = 3
    TOO_RARE = 4
    TOO_GENERAL = 5
    OVER_THE_CAP = 6
    CLOSING_UNUSED = 7

    def __str__(self) -> str:
        return self.name.lower().replace("_", " ")


class Listing(NamedTuple):
    """What the word lists say of each term. It does not depend on the counts."""

    reasons: Ints
    pinned: Mask

    def take(self, places: Ints) -> "Listing":
        return Listing(self.reasons.take(places), self.pinned.take(places))


@dataclass(frozen=True, eq=False, repr=False)
class WordLists:
    """The user's lists, by lemma: what to drop, what to keep always, and the only terms to use."""

    stopwords: frozenset[str] = frozenset()
    stop_pos: frozenset[str] = frozenset()
    pinned: Lemmas = frozenset()
    fixed: Lemmas | None = None
    containing: frozenset[str] = frozenset()
    """Every term that contains one of these words is a stopword."""

    def apply(self, terms: Terms) -> Listing:
        """Return what the lists say of each term."""
        if self.fixed is not None:
            pinned = named(terms, self.fixed | self.pinned)
            return Listing(np.where(pinned, np.int8(0), np.int8(Reason.NOT_IN_VOCABULARY)), pinned)
        reasons = np.zeros(len(terms), dtype=np.int8)
        if self.stopwords or self.stop_pos:
            of_word = self.word_reasons(terms.packed)
            # A pair goes only if both its words do: が|減る says more than 減る. The value added
            # at the end is the one that NO_WORD finds.
            first = np.append(of_word, np.int8(Reason.KEPT)).take(terms.first)
            second = np.append(of_word, np.int8(max(Reason))).take(terms.second)
            reasons = np.minimum(first, second)
        if self.containing:
            reasons[terms_containing(terms, self.containing)] = Reason.STOPWORD
        return Listing(reasons, named(terms, self.pinned))

    def word_reasons(self, packed_words: list[bytes]) -> Ints:
        """Return the `Reason` of each word. Comparing bytes spares decoding a whole vocabulary."""
        fields = BETWEEN_FIELDS.join(packed_words).split(BETWEEN_FIELDS)
        reasons = np.zeros(len(packed_words), dtype=np.int8)
        for listed, values, reason in (
            (self.stop_pos, fields[2::3], Reason.PART_OF_SPEECH),
            (self.stopwords, fields[1::3], Reason.STOPWORD),
        ):
            encoded = {each.encode("utf-8", ANY) for each in listed}
            reasons[np.fromiter(map(encoded.__contains__, values), dtype=bool)] = reason
        return reasons


def named(terms: Terms, names: Lemmas) -> Mask:
    """Which terms have one of these names, whatever their parts of speech."""
    if not names:
        return np.zeros(len(terms), dtype=bool)
    number = {lemma: n for n, lemma in enumerate({each for name in names for each in name}, 1)}
    of_word = np.array([*(number.get(word.lemma, NO_WORD) for word in terms.words), 0])
    base = len(number) + 2
    wanted = [number[name[0]] * base + sum(number[each] for each in name[1:]) for name in names]
    return np.isin(of_word.take(terms.first) * base + of_word.take(terms.second), wanted)


def select(counts: Counts, listing: Listing, settings: Settings) -> Ints:
    """Return the `Reason` of each term."""
    reasons = listing.reasons.copy()
    reasons[listing.pinned] = Reason.KEPT

    def drop(terms: Mask, reason: Reason) -> None:
        np.putmask(reasons, terms & (reasons == Reason.KEPT.value) & ~listing.pinned, reason.value)

    if settings.closing_words == 0:
        start, end = counts.terms.ids.searchsorted(
            np.array([CLOSING_BIT, TOP_BIT], dtype=np.uint64)
        )
        reasons[start:end] = Reason.CLOSING_UNUSED
    drop(counts.total_df < (settings.min_df or 1), Reason.TOO_RARE)
    # Pinned or not, a term that only a held-out fold holds is unknown.
    reasons[listing.pinned & (counts.total_df == 0)] = Reason.TOO_RARE
    if settings.min_tf > 1:
        drop(counts.by_term(counts.tf) < settings.min_tf, Reason.TOO_RARE)
    if settings.max_evenness < 1:
        drop(1 - unevenness(counts) > settings.max_evenness, Reason.TOO_GENERAL)
    if settings.max_terms is not None:
        kept = kept_places(reasons)
        # A tagger's labels are sets of tags, many of them tiny, and chi² would favour their words.
        is_chi2 = settings.rank_by == "chi2" and not settings.tags
        measure = chi_squared if is_chi2 else mutual_information
        scores = np.where(listing.pinned.take(kept), np.inf, measure(counts.take(kept)))
        surplus = np.zeros(len(counts), dtype=bool)
        surplus[kept[np.argsort(-scores, kind="stable")[settings.max_terms :]]] = True
        drop(surplus, Reason.OVER_THE_CAP)
    return reasons


def view_of(settings: Settings) -> tuple[object, ...]:
    """All that `select` reads of the settings."""
    names = "min_df", "min_tf", "max_evenness", "max_terms", "rank_by", "closing_words"
    return tuple(getattr(settings, name) for name in names)


def kept_places(reasons: Ints) -> Ints:
    return (reasons == Reason.KEPT.value).nonzero()[0]
