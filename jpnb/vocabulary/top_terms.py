"""Choosing the terms for a short list: whole words, and one line for each phrase."""

from collections import defaultdict
from itertools import compress
from typing import NamedTuple

from jpnb._utils.arrays import Ints, Mask
from jpnb.text.terms import NO_WORD
from jpnb.vocabulary.display import Glossary
from jpnb.vocabulary.usual_phrases import UsualPhrases

# A word is a piece of a pair that stands in this share of its documents: 独 of 独女.
BOUND = 0.7
# Overlapping pairs are one phrase if their documents are this close in number, and too many for
# that to be chance.
CHAINED, FEWEST_TO_CHAIN = 0.9, 10


class Candidate(NamedTuple):
    place: int
    lemmas: tuple[int, ...]
    """The number of each word's lemma and part of speech."""
    df: int


def top_terms(
    glossary: Glossary, usual: UsualPhrases, ranked: Ints, df: Ints, kept: Mask, count: int
) -> dict[int, str]:
    """Choose the first `count` terms of a ranking that are kept, whole, and each a new phrase.

    Parameters
    ----------
    glossary : Glossary
        Of the model whose terms these are.
    usual : UsualPhrases
        Of the label whose terms these are.
    ranked : array of int
        The places of words and pairs, the best first.
    df, kept : arrays
        For each of `ranked`, the label's documents that hold it, and whether the model uses it.
    count : int
        The most terms to return.

    Returns
    -------
    dict
        The phrase of each chosen term, by its place.
    """
    showable = ranked[kept & glossary.readable.take(ranked)]
    grown = usual.grow(glossary.terms.ids.take(showable))
    phrase_of = dict(compress(zip(showable.tolist(), grown.phrases, strict=True), grown.is_whole))
    candidates = candidates_of(glossary, ranked, df)
    by_lemma = defaultdict(list)
    for candidate in candidates:
        for lemma in candidate.lemmas:
            by_lemma[lemma].append(candidate)
    chosen: dict[str, int] = {}
    covered: set[Candidate] = set()
    for seed in candidates:
        if len(chosen) == count:
            break
        if seed.place in phrase_of and seed not in covered:
            pieces = same_phrase(seed, by_lemma)
            longer = (e for e in by_lemma[seed.lemmas[0]] if len(e.lemmas) > len(seed.lemmas))
            place = next((e for e in longer if e.place in phrase_of and e in pieces), seed).place
            chosen.setdefault(phrase_of[place], place)
            covered |= pieces
    return {place: phrase for phrase, place in chosen.items()}


def candidates_of(glossary: Glossary, places: Ints, df: Ints) -> list[Candidate]:
    terms, lemmas = glossary.terms.take(places), glossary.forms.lemmas
    sizes = (1 + (terms.second != NO_WORD)).tolist()
    pairs = zip(lemmas.take(terms.first).tolist(), lemmas.take(terms.second).tolist(), strict=True)
    own = (pair[:size] for pair, size in zip(pairs, sizes, strict=True))
    return list(map(Candidate, places.tolist(), own, df.tolist()))


def same_phrase(seed: Candidate, by_lemma: dict[int, list[Candidate]]) -> set[Candidate]:
    """Return the terms that overlap the seed in a chain, and are in about as many documents."""
    phrase, waiting = {seed}, [seed]
    while waiting:
        term = waiting.pop()
        for other in (each for lemma in term.lemmas for each in by_lemma[lemma]):
            if df_ratio(seed, other) >= BOUND and other not in phrase and overlap(term, other):
                phrase.add(other)
                waiting.append(other)
    return phrase


def overlap(one: Candidate, other: Candidate) -> bool:
    """Tell whether two terms that share a word are likely to stand in the same places."""
    if len(one.lemmas) != len(other.lemmas):
        return True
    follows = one.lemmas[-1] == other.lemmas[0] or other.lemmas[-1] == one.lemmas[0]
    return follows and df_ratio(one, other) >= CHAINED and one.df >= FEWEST_TO_CHAIN


def df_ratio(one: Candidate, other: Candidate) -> float:
    return min(one.df, other.df) / max(one.df, other.df)
