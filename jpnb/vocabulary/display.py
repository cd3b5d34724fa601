"""What a model's terms are called in reports."""

import re
from collections.abc import Iterator
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from jpnb._utils.arrays import Floats, Ints, Mask
from jpnb.counting.counts import Counts
from jpnb.text.terms import KINDS, NO_WORD, spell, told_apart
from jpnb.text.words import NUMBER, Word
from jpnb.vocabulary.grammar import ENDINGS, FILLERS, FREE_STEMS, Role, WordTable, dictionary_form
from jpnb.vocabulary.selection import WordLists
from jpnb.vocabulary.usual_phrases import UsualPhrases

# The e of e-mail, and the ending of a link's host.
SCRAP = re.compile(r"[a-z]|[a-z]+:\..*")
# These mean nothing without what comes before them.
FORMAL_NOUNS = frozenset(
    ("まま", "よう", "はず", "わけ", "ほう", "うち", "ところ", "たび", "もと", "どおり")
)


class Names(NamedTuple):
    """An array of strings for each way to name some terms."""

    spelling: NDArray[Any]
    """The term itself, as someone wrote it."""
    lemma: NDArray[Any]
    pos: NDArray[Any]


class Glossary:
    """Names a model's words and pairs, and knows which of them read well in a list.

    Attributes
    ----------
    is_single, is_words : array of bool
        Which terms are words, and which are words or pairs. Closing terms and runs of characters
        help a model but are neither, and nor is a term that no document holds.
    """

    def __init__(self, counts: Counts, lists: WordLists) -> None:
        self.counts, self.terms, self.lists = counts, counts.terms, lists
        kinds, is_held = self.terms.kinds, counts.total_df > 0
        self.is_single: Mask = is_held & (kinds == KINDS.index("word"))
        self.is_words: Mask = self.is_single | is_held & (kinds == KINDS.index("pair"))

    @cached_property
    def forms(self) -> WordTable:
        return WordTable(self.terms.words)

    @cached_property
    def usual(self) -> UsualPhrases:
        places = self.is_words.nonzero()[0]
        return self.usual_among(places, self.counts.by_term(self.counts.tf).take(places))

    def usual_among(self, places: Ints, tf: Ints | Floats) -> UsualPhrases:
        """Return the phrases of the documents that hold these words and pairs this often."""
        counts = self.counts.take(places)
        return UsualPhrases(counts, tf.astype(float), self.forms, self.lists.containing)

    def phrases(self, places: Ints) -> list[str]:
        """Return the whole word or phrase that each term usually stands in."""
        return self.usual.grow(self.terms.ids.take(places)).phrases

    def names(self, places: Ints) -> Names:
        """Return each term's spelling, lemmas and parts of speech."""
        table = np.empty((len(places), len(Names._fields)), dtype=object)
        if len(places):
            table[:] = list(map(names_of, self.words(places)))
        return Names(*table.T)

    def distinct_names(self, places: Ints) -> Names:
        """Return `names`, with lemma and part of speech added to a spelling that repeats."""
        names = self.names(places)
        names.spelling[:] = list(told_apart(names.spelling, names.lemma + " " + names.pos))
        return names

    def words(self, places: Ints) -> Iterator[list[Word]]:
        terms, words = self.terms.take(places), self.terms.words
        for first, second in zip(terms.first.tolist(), terms.second.tolist(), strict=True):
            yield [words[first]] if second == NO_WORD else [words[first], words[second]]

    @cached_property
    def readable(self) -> Mask:
        """Content words, and pairs that read as one word or phrase: 新規事業, but not 事業の."""
        forms, roles = self.forms, self.forms.roles
        is_content = ~(forms.among(self.lists.stopwords) | np.isin(roles, (*FILLERS, *ENDINGS)))
        opens = is_content | (roles == Role.PREFIX)
        can_end = is_content & ~forms.ends_list & ~np.isin(roles, (Role.NUMERAL, Role.PREFIX))
        closes = can_end & (roles != Role.LIGHT_VERB) | forms.is_turning
        alone = can_end & (roles != Role.SUFFIX) & ~np.array([*map(is_scrap, forms.words)], bool)

        readable, places = self.is_words.copy(), self.is_words.nonzero()[0]
        first, second = self.terms.first.take(places), self.terms.second.take(places)
        # 伴う|売上 is the end of one phrase and the start of the next.
        straddles = (roles.take(first) == Role.VERB) & (roles.take(second) == Role.NOUN)
        as_pair = opens.take(first) & closes.take(second) & ~straddles
        readable[places] = np.where(second == NO_WORD, alone.take(first), as_pair)
        return readable


def is_scrap(word: Word) -> bool:
    return bool(word.pos) and (word.surface in FORMAL_NOUNS or bool(SCRAP.fullmatch(word.surface)))


def names_of(words: list[Word]) -> tuple[str, ...]:
    if len(words) == 1:
        [word] = words
        whole = word if word.surface.endswith(FREE_STEMS) else dictionary_form(word)
        return NUMBER if word.lemma == NUMBER else whole.surface, word.lemma, word.pos
    first, second = words
    return spell(words), f"{first.lemma}|{second.lemma}", f"{first.pos}|{second.pos}"
