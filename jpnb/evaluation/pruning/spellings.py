"""Different terms that look like ways to write one word, for a list of synonyms.

UniDic already joins most variants, such as 振込 and 振り込み. These are the ones that it misses.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from itertools import combinations, product
from typing import NamedTuple

import numpy as np
import pandas as pd

from jpnb._utils.arrays import Floats, Ints
from jpnb.evaluation.pruning.compounds import Compound
from jpnb.inspection.examples import TokenizedCorpus
from jpnb.text.lemmas import sound_of
from jpnb.text.mecab import LEMMA, READING, UNKNOWN, shared_mecab
from jpnb.vocabulary.display import Glossary
from jpnb.vocabulary.grammar import Role

KATAKANA = re.compile(r"[ァ-ヺー]+")
KANJI = re.compile(r"[一-鿿々]")
OKURIGANA = re.compile(r"(?<=[一-鿿々])[ぁ-ゖ]+")
# In a shorter word a long vowel or a small letter makes another word: ビル and ビール.
SHORTEST_VARIANT = 4
# An abbreviation or a Latin spelling must also be used in documents on the same subjects.
LEAST_SIMILARITY = {"abbreviation": 0.25, "latin": 0.4}
FEWEST_TO_COMPARE, MOST_TO_COMPARE = 3, 200
COLUMNS = ["term", "other", "kind", "total_df", "other_df", "example", "other_example"]


class Noun(NamedTuple):
    """A word, or a compound."""

    spelling: str
    parts: tuple[str, ...]
    df: int


class Match(NamedTuple):
    one: Noun
    other: Noun
    kind: str


def spelling_table(
    corpus: TokenizedCorpus, glossary: Glossary, compounds: list[Compound]
) -> pd.DataFrame:
    """Return a row for each spelling that could be merged into a commoner one.

    `glossary` must be of the corpus's own counts.
    """
    if corpus.analyzer.function:
        return pd.DataFrame(columns=COLUMNS)
    nouns, places = nouns_of(glossary)
    known = set(places)
    nouns += [Noun(c.spelling, c.parts, len(c.rows)) for c in compounds if c.spelling not in known]
    common = [each for each in nouns if each.df >= FEWEST_TO_COMPARE]
    sure, unsure = list(variants(nouns)), [*abbreviations(common), *latin_spellings(common)]

    words = sorted({noun.spelling for match in sure + unsure for noun in match[:2]} & known)
    ids = glossary.terms.ids.take(np.array([places[each] for each in words], dtype=np.intp))
    postings = corpus.postings(corpus.batch.terms.ids.searchsorted(ids))
    rows = {each.spelling: each.rows for each in compounds}
    rows |= zip(words, np.split(postings.columns, postings.bounds[1:-1]), strict=False)

    subjects = Subjects(corpus, glossary)
    subject_of = cache(lambda noun: subjects.of(rows[noun.spelling]))
    similarity = {match: subject_of(match.one) @ subject_of(match.other) for match in unsure}
    likely = sorted(similarity, key=lambda match: -similarity[match])
    matches = sure + [each for each in likely if similarity[each] >= LEAST_SIMILARITY[each.kind]]

    def example(noun: Noun, other: Noun) -> str:
        # アプリ is also found in アプリケーション, so documents without the other come first.
        own = rows[noun.spelling]
        order = np.isin(own, rows[other.spelling]).argsort(kind="stable")
        return corpus.sentence(noun.spelling, own.take(order))

    table = [
        [
            one.spelling,
            other.spelling,
            kind,
            one.df,
            other.df,
            example(one, other),
            example(other, one),
        ]
        for one, other, kind in under_commonest(matches)
    ]
    return pd.DataFrame(table, columns=COLUMNS)


def nouns_of(glossary: Glossary) -> tuple[list[Noun], dict[str, int]]:
    """Return the nouns that are single words, and the place of each spelling."""
    places = (glossary.is_single & glossary.readable).nonzero()[0]
    first = glossary.terms.first.take(places)
    places = places[np.isin(glossary.forms.roles.take(first), (Role.NOUN, Role.LATIN))]
    df, words = glossary.counts.total_df, glossary.terms.words
    # Of terms with one spelling, the commonest comes last and stays.
    places = places.take(df.take(places).argsort(kind="stable"))
    spellings = (words[each].surface for each in glossary.terms.first.take(places).tolist())
    place_of = dict(zip(spellings, places.tolist(), strict=True))
    sizes = df.take(list(place_of.values())).astype(int).tolist()
    return [Noun(each, (each,), n) for each, n in zip(place_of, sizes, strict=True)], place_of


def variants(nouns: list[Noun]) -> Iterator[Match]:
    """Yield spellings of one sound: ツイッター and ツィッター, 見積書 and 見積もり書."""
    alike = defaultdict(list)
    for noun in nouns:
        if KATAKANA.fullmatch(noun.spelling):
            alike[sounds(noun.spelling)].append(noun)
        elif len(KANJI.findall(noun.spelling)) > 1:
            alike[OKURIGANA.sub("", noun.spelling)].append(noun)
    for group in alike.values():
        for one, other in combinations(group, 2):
            if are_variants(one.spelling, other.spelling):
                yield Match(one, other, "variant")


def are_variants(one: str, other: str) -> bool:
    if not KATAKANA.fullmatch(one):
        return reading(one) == reading(other)
    if all(features_of(each) for each in (one, other)):
        # UniDic knows both, and has not joined them. Short ones differ: ホーム, フォーム.
        return max(len(sounds(one)), len(sounds(other))) > SHORTEST_VARIANT and agree(one, other)
    return max(len(one), len(other)) >= SHORTEST_VARIANT and len(sounds(one)) > 2


def sounds(katakana: str) -> str:
    """Return the form that a loanword's variants share.

    >>> sounds("スマフォ"), sounds("ヴォーカル")
    ('スマホ', 'ボカル')
    """
    return sound_of(katakana.replace("フォ", "ホ"))


def features_of(spelling: str) -> list[str] | None:
    """Return UniDic's features of a spelling, if that is one word that it knows."""
    [line, *more], _ = shared_mecab().parse(spelling)
    return None if more or line.endswith(UNKNOWN) else shared_mecab().features(line)


def reading(spelling: str) -> str:
    mecab = shared_mecab()
    lines, _ = mecab.parse(spelling)
    return "".join(e if e.endswith(UNKNOWN) else mecab.features(e)[READING] for e in lines)


def in_latin(katakana: str) -> str:
    """Return the word that UniDic says a loanword comes from, or "": ツイッター-Twitter."""
    features = features_of(katakana)
    origin = features[LEMMA].partition("-")[2].lower() if features else ""
    return origin if origin.isascii() else ""


def agree(one: str, other: str) -> bool:
    """Tell whether two loanwords may have one origin, unlike イラスト and イラストレーター."""
    return len({in_latin(one), in_latin(other)} - {""}) <= 1


def abbreviations(nouns: list[Noun]) -> Iterator[Match]:
    """Yield words made of the starts of a longer one's parts: アプリ, デジ|カメ, 就|活."""
    by_spelling = {noun.spelling: noun for noun in nouns}
    by_start = defaultdict(list)
    for noun in nouns:
        if KATAKANA.fullmatch(noun.spelling):
            by_start[noun.spelling[:2]].append((sounds(noun.spelling), noun))
        elif [len(part) for part in noun.parts] == [2, 2]:
            initials = noun.parts[0][0] + noun.parts[1][0]
            if initials in by_spelling and initials not in noun.parts:
                yield Match(by_spelling[initials], noun, "abbreviation")
    for group in by_start.values():
        clipped = [each for each in group if len(each[0]) > 2 and len(each[1].spelling) <= 4]
        for (short, one), (long, other) in product(clipped, group):
            # ランチタイム is ランチ and another word, not what ランチ is short for.
            rest = by_spelling.get(other.spelling.removeprefix(one.spelling).lstrip("ー"), other)
            is_compound = one.spelling in other.parts or rest.df > other.df
            is_clipped = len(long) >= len(short) + 2 and short[2:] in long[2:]
            if is_clipped and not is_compound and agree(one.spelling, other.spelling):
                yield Match(one, other, "abbreviation")


def latin_spellings(nouns: list[Noun]) -> Iterator[Match]:
    """Yield loanwords that are also written in Latin letters."""
    by_spelling = {noun.spelling: noun for noun in nouns}
    for noun in nouns:
        latin = in_latin(noun.spelling) if KATAKANA.fullmatch(noun.spelling) else ""
        if len(latin) > 2 and latin in by_spelling:
            yield Match(noun, by_spelling[latin], "latin")


class Subjects:
    """Describes a set of documents by the words that they hold more often than others do."""

    def __init__(self, corpus: TokenizedCorpus, glossary: Glossary) -> None:
        df, self.size = glossary.counts.total_df, len(corpus.texts)
        is_used = glossary.is_single & glossary.readable & (df >= FEWEST_TO_COMPARE)
        self.matrix = corpus.batch.matrix.keep(
            np.isin(corpus.batch.terms.ids, glossary.terms.ids[is_used], assume_unique=True)
        )
        self.rates = df[is_used] / self.size

    def of(self, rows: Ints) -> Floats:
        """Return a vector of length one, or of zeros."""
        rows = rows[:: -(-len(rows) // MOST_TO_COMPARE)]
        df = np.bincount(self.matrix.take(rows).columns, minlength=len(self.rates))
        # Long documents hold more of every word.
        expected = self.rates * (df.sum() / self.rates.sum())
        excess = (df - expected) * -np.log(self.rates)
        excess[df == len(rows)] = 0  # The very word that these documents were chosen by.
        return (excess / (np.linalg.norm(excess) or 1)).astype(np.float32)


def under_commonest(matches: list[Match]) -> list[Match]:
    """Put each spelling under the commonest one that it matches, directly or through others.

    A spelling can stand on one line of a list only, so its first match with a commoner one wins.
    """
    parents: dict[Noun, tuple[Noun, str]] = {}
    for match in matches:
        rarer, commoner = sorted(match[:2], key=lambda noun: (noun.df, noun.spelling))
        parents.setdefault(rarer, (commoner, match.kind))

    def root(noun: Noun) -> Noun:
        return root(parents[noun][0]) if noun in parents else noun

    found = [Match(root(noun), noun, kind) for noun, (_, kind) in parents.items()]
    return sorted(found, key=lambda match: (-match.other.df, match.other.spelling))
