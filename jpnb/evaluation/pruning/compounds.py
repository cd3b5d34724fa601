"""Compound nouns that MeCab cuts apart, such as 有効|求人|倍率, for a user dictionary."""

import math
from collections import Counter
from typing import NamedTuple

import numpy as np
import pandas as pd

from jpnb._utils.arrays import Ids, Ints, locate, run_starts
from jpnb.inspection.examples import TokenizedCorpus
from jpnb.text.terms import best_of_groups, pair_ids
from jpnb.text.words import Word, word_id
from jpnb.vocabulary.grammar import Bond, Role, WordTable
from jpnb.vocabulary.phrases import bonds_between

# Compounds are discovered in this much of the corpus, and then counted in all of it.
SAMPLE_CHARACTERS = 400_000
MOST_COUNTED, MOST_SUGGESTED = 3000, 500
FEWEST_DOCUMENTS = 3
LONGEST_COMPOUND = 8
# A compound is worth keeping whole if it is in this share of its rarest word's documents.
LEAST_SHARE = 0.3
NOUN_PARTS = (Role.NOUN, Role.LATIN, Role.PREFIX, Role.SUFFIX, Role.HYPHEN)
# These make no new word: ご紹介, 女性たち.
TRIMMINGS = ("御", "さん", "ちゃん", "君", "氏", "様", "達", "等", "つ", "何")
COLUMNS = ["term", "parts", "total_df", "share", "label", "example"]


class Compound(NamedTuple):
    spelling: str
    parts: tuple[str, ...]
    rows: Ints
    """The documents that hold it."""
    share: float
    """Of the documents that hold its rarest word."""


def find_compounds(corpus: TokenizedCorpus) -> list[Compound]:
    """Return the runs of nouns that several documents hold, the commonest first."""
    if corpus.analyzer.function:
        return []
    runs = [words for words, _ in sampled_runs(corpus).most_common(MOST_COUNTED)]
    words = [np.array([word_id(each.pack()) for each in run], dtype=np.uint64) for run in runs]
    pairs = [pair_ids(each[:-1], each[1:]) for each in words] if corpus.analyzer.pairs else words
    found: dict[str, Compound] = {}
    for run, of_word, of_pair in zip(
        runs, rarest_of(words, corpus), rarest_of(pairs, corpus), strict=True
    ):
        surfaces = tuple(word.surface for word in run)
        rows = corpus.holding(spelling := "".join(surfaces), of_pair)
        if len(rows) >= FEWEST_DOCUMENTS:
            found.setdefault(spelling, Compound(spelling, surfaces, rows, len(rows) / len(of_word)))
    return sorted(found.values(), key=lambda each: (-len(each.rows), each.spelling))


def rarest_of(groups: list[Ids], corpus: TokenizedCorpus) -> list[Ints]:
    """Return for each group of terms the documents that hold its rarest one."""
    ids = np.concatenate([np.empty(0, dtype=np.uint64), *groups])
    columns, _ = locate(corpus.batch.terms.ids, ids)
    owners = np.arange(len(groups)).repeat([len(each) for each in groups])
    df = corpus.df.take(columns)
    postings = corpus.postings(
        columns.take(best_of_groups(df.max(initial=0) - df, owners, len(groups)))
    )
    return np.split(postings.columns, postings.bounds[1:])[:-1]


def sampled_runs(corpus: TokenizedCorpus) -> Counter[tuple[Word, ...]]:
    """Count the whole runs of nouns and affixes that recur in an even sample of the documents."""
    step = math.ceil(sum(map(len, corpus.texts)) / SAMPLE_CHARACTERS) or 1
    texts = [text[:SAMPLE_CHARACTERS] for text in corpus.texts[::step]]
    stream = corpus.analyzer.stream(texts)
    distinct, numbers = np.unique(stream.numbers, return_inverse=True)
    # Number 0 is the break after a sentence.
    forms = WordTable(
        [stream.lexicon.word(n) if n else Word("", "", "") for n in distinct.tolist()]
    )
    roles = forms.roles.take(numbers)
    bonds = bonds_between(roles, forms.is_short.take(numbers), np.ones(len(roles), dtype=bool)[1:])
    run_of = np.append(0, (bonds != Bond.TIGHT).cumsum())[: len(roles)]
    starts = run_starts(run_of)
    sizes = np.bincount(run_of)
    is_nominal = np.bincount(run_of, np.isin(roles, NOUN_PARTS)) == sizes
    is_wanted = is_nominal & (sizes > 1) & (sizes <= LONGEST_COMPOUND)
    listed, spans = (
        numbers.tolist(),
        zip(starts[is_wanted].tolist(), sizes[is_wanted].tolist(), strict=True),
    )
    runs = Counter(tuple(listed[start : start + size]) for start, size in spans)
    return Counter({
        tuple(forms.words[each] for each in run): count
        for run, count in runs.items()
        if count > 1 and is_compound(run, forms)
    })  # fmt: skip


def is_compound(run: tuple[int, ...], forms: WordTable) -> bool:
    """Tell whether a run has whole ends, and is more than a word with an honorific or a plural."""
    is_cut = forms.roles[run[0]] == Role.SUFFIX or forms.roles[run[-1]] == Role.PREFIX
    is_trimmed = len(run) == 2 and any(forms.words[each].lemma in TRIMMINGS for each in run)
    return not (is_cut or is_trimmed)


def compound_table(corpus: TokenizedCorpus, compounds: list[Compound]) -> pd.DataFrame:
    """Return the compounds to keep whole, each with the label that uses it at the highest rate."""
    sizes = Counter(corpus.labels)

    def row(compound: Compound) -> list[object]:
        spelling, parts, rows, share = compound
        df = Counter(corpus.labels[each] for each in rows.tolist())
        label = max(df, key=lambda each: df[each] / sizes[each])
        return [spelling, "|".join(parts), len(rows), share, label, corpus.sentence(spelling, rows)]

    worthwhile = [each for each in compounds if each.share >= LEAST_SHARE]
    return pd.DataFrame(map(row, worthwhile[:MOST_SUGGESTED]), columns=COLUMNS)
