"""Which terms speak well or ill of something.

Unlabelled text shows what is said together, which is mostly the subject. It cannot show that 好調
is like 満足 and unlike 不振, and a few labels cannot either. So two short lists say so. They only
offer a direction: the labels decide whether it counts, and for which of them.
"""

from importlib.resources import files

import numpy as np

from jpnb._utils.arrays import Floats
from jpnb.text.analyzer import Analyzer
from jpnb.text.terms import Terms
from jpnb.vocabulary.selection import Lemmas, named

NEGATIONS = ("ない", "無い", "ず")
# The pair 良く|ない cancels its first word, and counts half as much the other way.
NEGATED = -1.5


def polarity(terms: Terms, analyzer: Analyzer) -> Floats:
    """Return 1 for each favourable term, -1 for each unfavourable one, and 0 for most."""
    found = np.zeros(len(terms))
    for sign, name in ((1, "favourable"), (-1, "unfavourable")):
        listed = lemmas_of(read_words(name), analyzer)
        negated = frozenset((*each, no) for each in listed if len(each) == 1 for no in NEGATIONS)
        found += sign * (named(terms, listed) + NEGATED * named(terms, negated))
    return found


def read_words(name: str) -> list[str]:
    lines = files(__package__).joinpath(f"{name}.txt").read_text(encoding="utf-8").splitlines()
    return [word for line in lines if not line.startswith("#") for word in line.split()]


def lemmas_of(entries: list[str], analyzer: Analyzer) -> Lemmas:
    """Return the entries that are one term, a word or a pair, by their lemmas."""
    stream = analyzer.stream(entries)
    lemmas: list[list[str]] = [[] for _ in entries]
    for row, number in zip(stream.rows.tolist(), stream.numbers.tolist(), strict=True):
        if number:
            lemmas[row].append(stream.lexicon.word(number).lemma)
    return frozenset(tuple(each) for each in lemmas if 1 <= len(each) <= 2)
