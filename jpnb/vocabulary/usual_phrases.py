"""The whole word or phrase that a term usually stands in, found from a model's counts alone.

A model counts words and pairs, but no longer run. Still, if 同月|比 occurs n times, 前年|同月
m times and 同月 t times, then 前年同月比 occurs at least n + m − t times. A term grows by a word at
a time while that bound stays high.
"""

from collections import defaultdict
from functools import cache
from typing import NamedTuple

import numpy as np

from jpnb._utils.arrays import Floats, Ids, Ints, Mask, locate
from jpnb.counting.counts import Counts
from jpnb.text.terms import NO_WORD, best_of_groups, spell
from jpnb.text.words import Word
from jpnb.vocabulary.grammar import (
    BONDS,
    ENDINGS,
    FILLERS,
    FREE_STEMS,
    Bond,
    Role,
    WordTable,
    dictionary_form,
)
from jpnb.vocabulary.phrases import mentions

# A phrase holds at least this share of its term's occurrences.
USUAL, NEARLY_ALWAYS = 0.6, 0.9
# Some evidence is enough to put a number before its unit, as 円減少 makes no sense without one.
USUAL_FOR_A_NUMBER = 0.3
MOST_WORDS_ADDED = 6
# Two pairs are links of one chain if their counts agree this well, and are too high for chance.
AGREEMENT, FEWEST_TO_AGREE = 0.65, 8
LEFT, RIGHT = -1, 1
NEEDS_A_WORD = {
    LEFT: (Role.SUFFIX, Role.DEPENDENT, Role.LIGHT_VERB, *ENDINGS, *FILLERS),
    RIGHT: (Role.PREFIX, Role.HYPHEN),
}
NONE = -1


class Direction(NamedTuple):
    """How phrases grow at one end. A link is a pair whose words have a bond."""

    step: int
    """LEFT or RIGHT."""
    inner: Ints
    """For each link, the word that it shares with the phrase."""
    outer: Ints
    """For each link, the word that it adds."""
    commonest: Ints
    """For each lemma, the commonest link that leads on from it, or NONE."""
    linked: Floats
    """For each lemma, the occurrences of all the links that lead on from it."""
    needed: Floats
    """For each lemma, the share of a pair's occurrences that must be proven to have that link."""
    partner: Ints
    """For each link, the one that its counts show to come next, or NONE."""


class Growing(NamedTuple):
    """Phrases under way. Each is a row of `table`, from column `starts` to column `ends`."""

    table: Ints
    starts: Ints
    ends: Ints
    tf: Floats
    """The occurrences of each phrase's term."""
    proven: Floats
    """How many of those are sure to stand in the phrase."""

    def edges(self, direction: Direction) -> Ints:
        return self.ends if direction.step == RIGHT else self.starts

    def last_words(self, direction: Direction) -> Ints:
        return self.table[np.arange(len(self.table)), self.edges(direction)]


class Grown(NamedTuple):
    phrases: list[str]
    is_whole: Mask
    """False for a piece that stands in many phrases and in none usually, as 量 and 比 may."""


class UsualPhrases:
    """Grows a model's words and pairs.

    Parameters
    ----------
    counts : Counts
        The words and pairs that phrases may be made of, and no other kind of term.
    tf : array
        Each term's occurrences in the documents of interest, such as one label's.
    forms : WordTable
        Of `counts.terms.words`.
    stopped : set of str
        The words of `stop_containing`. A term is not grown into a phrase that has one.
    """

    def __init__(
        self, counts: Counts, tf: Floats, forms: WordTable, stopped: frozenset[str]
    ) -> None:
        self.counts, self.tf, self.forms, self.stopped = counts, tf, forms, stopped
        self.lemmas, self.roles = forms.lemmas, forms.roles
        first, second = counts.terms.first, counts.terms.second
        is_single = second == NO_WORD
        # A scoring-only model has lost its dropped words. Nothing is usual of those.
        self.totals = np.full(forms.lemma_count, np.inf)
        self.totals[self.lemmas.take(first[is_single])] = tf[is_single]

        pairs = (~is_single & (tf > 0)).nonzero()[0]
        self.links = pairs[self.are_linked(first.take(pairs), second.take(pairs))]
        # NONE finds the value at the end.
        self.link_tf = np.append(self.tf.take(self.links), 0)
        left, right = first.take(self.links), second.take(self.links)
        is_tight = BONDS[self.roles.take(left), self.roles.take(right)] == Bond.TIGHT
        after, before = self.partners(left, right, is_tight)
        self.rightward = self.direction(RIGHT, left, right, is_tight, after)
        self.leftward = self.direction(LEFT, right, left, np.ones_like(is_tight), before)

    def are_linked(self, left: Ints, right: Ints) -> Mask:
        """Tell which pairs have a bond. A list names a verb without its tense or politeness."""
        roles = self.roles.take(left), self.roles.take(right)
        is_inflection = np.isin(roles[1], (*ENDINGS, Role.DEPENDENT))
        is_verb = np.isin(roles[0], (Role.VERB, Role.ADJECTIVE, Role.LIGHT_VERB))
        is_optional = is_verb & is_inflection & ~self.forms.is_turning.take(right)
        # The counts cannot tell ございます from ございません.
        return (BONDS[roles] != Bond.NONE) & ~is_optional & ~self.forms.is_polite.take(right)

    def direction(
        self, step: int, inner: Ints, outer: Ints, usable: Mask, partner: Ints
    ) -> Direction:
        lemmas, tf = self.lemmas.take(inner), self.link_tf[:-1] * usable
        linked = np.bincount(lemmas, tf, len(self.totals)).astype(float)
        commonest = best_of_groups(tf.astype(np.int64), lemmas, len(self.totals))
        commonest = np.where(linked > 0, commonest, NONE)
        is_number = np.append(self.roles.take(outer) == Role.NUMERAL, False).take(commonest)
        needed = np.where(is_number, USUAL_FOR_A_NUMBER, USUAL)
        return Direction(step, inner, outer, commonest, linked, needed, partner)

    def partners(self, left: Ints, right: Ints, is_tight: Mask) -> tuple[Ints, Ints]:
        """Return for each link the next and the previous one, where the bound cannot tell.

        求人 is too common to prove 有効求人倍率. But 有効 mostly stands before it and 倍率 after
        it, about as often as each other in every label, and no third word does the same.
        """
        tf, lefts, rights = self.link_tf[:-1], self.lemmas.take(left), self.lemmas.take(right)
        is_common = is_tight & (tf >= FEWEST_TO_AGREE)
        leaving = defaultdict(list)
        for link in (is_common & (tf >= USUAL * self.totals.take(rights))).nonzero()[0]:
            leaving[lefts[link]].append(link)
        arriving = (is_common & (tf >= USUAL * self.totals.take(lefts))).nonzero()[0]
        chains = [
            (one, other)
            for one in arriving
            for other in leaving.get(rights[one], ())
            if one != other and self.agree(one, other)
        ]
        ones, others = np.array(chains, dtype=np.intp).reshape(-1, 2).T
        is_only = (np.bincount(ones).take(ones) == 1) & (np.bincount(others).take(others) == 1)
        after, before = np.full((2, len(tf) + 1), NONE)
        after[ones[is_only]], before[others[is_only]] = others[is_only], ones[is_only]
        return after, before

    def agree(self, one: int, other: int) -> bool:
        fewer, more = sorted((self.link_tf[one], self.link_tf[other]))
        if fewer < AGREEMENT * more:
            return False
        both = self.counts.take(self.links.take([one, other]))
        by_label = both.dense(both.tf)
        return bool(by_label.min(axis=1).sum() >= AGREEMENT * by_label.max(axis=1).sum())

    def grow(self, ids: Ids) -> Grown:
        """Return the usual phrase of each of these words and pairs, which `counts` must hold."""
        places = self.counts.terms.ids.searchsorted(ids)
        first, second = self.without_fillers(places)
        at, is_link = locate(self.links, places)
        links, tf = np.where(is_link & (second != NO_WORD), at, NONE), self.tf.take(places)
        table = np.full((len(places), 2 * MOST_WORDS_ADDED + 2), NO_WORD)
        table[:, MOST_WORDS_ADDED], table[:, MOST_WORDS_ADDED + 1] = first, second
        starts = np.full(len(places), MOST_WORDS_ADDED)
        growing = Growing(table, starts, starts + (second != NO_WORD), tf, tf.copy())
        self.extend(growing, self.rightward, links)
        self.extend(growing, self.leftward, links)
        is_cut = self.is_cut(growing, self.leftward) | self.is_cut(growing, self.rightward)
        # Many terms grow into one phrase, which is spelled once.
        name_of = cache(self.name)
        is_common = (tf >= FEWEST_TO_AGREE).tolist()
        words, rows = table.ravel().tolist(), np.arange(len(places)) * table.shape[1]
        spans = zip((rows + starts).tolist(), (rows + growing.ends + 1).tolist(), strict=True)
        named = list(map(name_of, (tuple(words[start:end]) for start, end in spans), is_common))
        for row, (name, breaks_off) in enumerate(named):
            if breaks_off or mentions(name, self.stopped):
                is_cut[row] |= breaks_off
                own = tuple(each for each in (first.item(row), second.item(row)) if each != NO_WORD)
                named[row] = name_of(own, is_common[row])
        return Grown([name for name, _ in named], ~is_cut)

    def name(self, numbers: tuple[int, ...], is_common: bool) -> tuple[str, bool]:
        """Spell a phrase with any stem finished, and tell whether several words ended in one."""
        words = [self.forms.words[each] for each in numbers]
        # A model spells a common verb as a stem only if nobody finishes it, as with 引き続き.
        is_adverb = len(words) == 1 and is_common and words[0].surface.endswith(FREE_STEMS)
        if is_adverb or not ends_in_stem(words):
            return spell(words), False
        return spell([*words[:-1], dictionary_form(words[-1])]), len(words) > 1

    def without_fillers(self, places: Ints) -> tuple[Ints, Ints]:
        """Return each term's first and second word, less a particle or a mark beside a word."""
        first, second = self.counts.terms.first.take(places), self.counts.terms.second.take(places)
        is_filler = np.isin(self.roles.take([first, second]), (Role.PARTICLE, Role.MARK))
        is_mixed = (second != NO_WORD) & (is_filler[0] != is_filler[1])
        word = np.where(is_filler[0], second, first)
        return np.where(is_mixed, word, first), np.where(is_mixed, NO_WORD, second)

    def extend(self, growing: Growing, direction: Direction, links: Ints) -> None:
        """Add words to one end of each phrase. `links` holds each term's own link, or NONE."""
        table, _, _, tf, proven = growing
        ends, is_pair = growing.edges(direction), links != NONE
        is_sign = self.roles.take(growing.last_words(direction)) == Role.HYPHEN
        rows, term_ends = ((tf > 0) & (is_pair | ~is_sign)).nonzero()[0], ends.copy()
        links = links.take(rows)
        for _ in range(MOST_WORDS_ADDED):
            lemmas = self.lemmas.take(table[rows, ends[rows]])
            commonest = direction.commonest.take(lemmas)
            bound = proven[rows] + self.link_tf.take(commonest) - self.totals.take(lemmas)
            is_proven = bound >= tf[rows] * np.where(is_pair[rows], direction.needed[lemmas], USUAL)
            proven[rows[is_proven]] = bound[is_proven]
            links = np.where(is_proven, commonest, direction.partner.take(links))
            rows, links = rows[links != NONE], links[links != NONE]
            # A verb takes the form that it has in the link: 変わら|ない, お|勧め.
            is_last = ends[rows] == growing.ends[rows]
            table[rows[is_last], ends[rows[is_last]]] = direction.inner.take(links[is_last])
            ends[rows] += direction.step
            table[rows, ends[rows]] = direction.outer.take(links)
        last = growing.last_words(direction)
        is_loose = (self.roles.take(last) == Role.HYPHEN) | self.forms.ends_list.take(last)
        ends[is_loose & (ends != term_ends)] -= direction.step

    def is_cut(self, growing: Growing, direction: Direction) -> Mask:
        """Tell which phrases stop short of their word's end in this direction."""
        words = growing.last_words(direction)
        roles, lemmas = self.roles.take(words), self.lemmas.take(words)
        going_on = growing.proven + direction.linked.take(lemmas) - self.totals.take(lemmas)
        is_piece = self.forms.is_short.take(words) & (going_on >= USUAL * growing.tf)
        # A word is whole in any compound, but the end of a longer name and an address's jp are not.
        is_doubtful = (growing.ends > growing.starts) & (direction.step == LEFT)
        is_doubtful |= (roles == Role.LATIN) & (self.forms.lengths.take(words) <= 3)
        is_piece |= is_doubtful & (going_on >= NEARLY_ALWAYS * growing.tf)
        return is_piece | np.isin(roles, NEEDS_A_WORD[direction.step])


def ends_in_stem(words: list[Word]) -> bool:
    """Tell whether a phrase breaks off, as ありがとう|ござい does but お|勧め does not."""
    is_honorific = len(words) > 1 and words[-2].pos == "接頭辞" and words[-2].lemma == "御"
    return not is_honorific and dictionary_form(words[-1]) != words[-1]
