"""The terms that a page can look up, with their counts and examples. lookup.js reads them."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import count
from typing import Any, NamedTuple

import numpy as np

from jpnb._utils.arrays import Ints
from jpnb._utils.labels import Label
from jpnb.counting.counts import Counts
from jpnb.inspection.examples import CONTEXT, TokenizedCorpus
from jpnb.reports.html.render import printable
from jpnb.text.analyzer import Analyzer
from jpnb.text.clean import clean
from jpnb.text.synonyms import Synonyms
from jpnb.text.terms import NO_WORD
from jpnb.vocabulary.display import Glossary, Names

# These budgets keep the page of any corpus to about 8 MB.
MOST_WORDS, MOST_PAIRS = 65_000, 10_000
# People look up 新規事業 far more often than 事業の, which must be this much commoner to be held.
READABLE_ADVANTAGE = 20
MOST_LABELS_OF_A_TERM = 10
LONGEST_TERM = 60
# The commonest terms are quoted at length, and the others with just enough to see their sense.
QUOTED_AT_LENGTH, SHORT_CONTEXT = 5000, 10
EXAMPLES, MOST_FEATURED_EXAMPLES = 3, 6000
INFLECTED_PAIRS = ("動詞|", "形容詞|", "助動詞|")
SEPARATORS = re.compile(r"[\t\r\n]")


class Featured(NamedTuple):
    """A term that the page lists for a label, under the name of its phrase."""

    place: int
    label: Label
    phrase: str


class WordIndex:
    """Chooses the terms for a page: those that it needs, then words, then pairs, by documents.

    Parameters
    ----------
    glossary : Glossary
    by_label : Counts
        The glossary's terms under the labels of the page.
    needed : array of int
        The places of terms that must be held.

    Attributes
    ----------
    places : array of int
        The term of each row of the index, the commonest first.
    fewest : int
        Every word in this many documents is held.
    """

    def __init__(self, glossary: Glossary, by_label: Counts, needed: Ints) -> None:
        self.glossary, self.counts, self.by_label = glossary, glossary.counts, by_label
        df = self.counts.total_df
        self.fewest = fewest_that_fit(df[glossary.is_single], MOST_WORDS)
        is_held = glossary.is_single & (df >= self.fewest)
        is_pair = glossary.is_words & ~glossary.is_single
        priority = df * np.where(glossary.readable, READABLE_ADVANTAGE, 1)
        is_held |= is_pair & (priority >= fewest_that_fit(priority[is_pair], MOST_PAIRS))
        is_held[needed] = True
        self.places = is_held.nonzero()[0]
        self.places = self.places.take(np.argsort(-df.take(self.places), kind="stable"))
        self.row_of = np.full(len(self.counts), -1)
        self.row_of[self.places] = np.arange(len(self.places))

    def data(
        self, analyzer: Analyzer, corpus: TokenizedCorpus | None, featured: Sequence[Featured] = ()
    ) -> dict[str, Any]:
        """Return the index. Each long column is one string, which is smaller and quicker."""
        names = self.glossary.names(self.places)
        number_of: dict[str, int] = defaultdict(count().__next__)
        numbers = {
            "pos": np.array([number_of[each] for each in names.pos]),
            "df": self.counts.total_df.take(self.places).astype(np.int64),
            **self.cells(),
        }
        return {
            "labels": [printable(str(label)) for label in self.by_label.labels],
            "documents": self.by_label.documents,
            "stopPhrases": analyzer.phrases,
            "partsOfSpeech": list(number_of),
            "numbers": {name: spaced(each) for name, each in numbers.items()},
            "forms": as_lines(self.forms(names, analyzer.synonyms)),
            "examples": as_lines(self.examples(corpus, featured)) if corpus else "",
        }

    def forms(self, names: Names, synonyms: Synonyms) -> Iterator[Collection[str]]:
        """Yield each row's spelling, and then its lemma and its other written forms."""
        terms, numbers = self.counts.terms.take(self.places), self.glossary.forms.lemmas
        written: dict[int, list[str]] = defaultdict(list)
        listed = {clean(row[0]).strip(): row for row in synonyms}
        for number, word in zip(numbers.tolist(), self.counts.terms.words, strict=True):
            written[number] += listed.get(word.surface) or [word.surface]
        own = np.where(terms.second == NO_WORD, numbers.take(terms.first), -1).tolist()
        for spelling, lemma, pos, number in zip(*names, own, strict=True):
            # A pair's lemmas read as a word only if the first does not inflect.
            joined = spelling if pos.startswith(INFLECTED_PAIRS) else lemma.replace("|", "")
            forms = spelling, joined, *written[number]
            yield dict.fromkeys([each[:LONGEST_TERM] for each in forms])

    def cells(self) -> dict[str, Ints]:
        """Return, row after row, the labels that use each term most and their documents."""
        counts = self.by_label.take(self.places)
        order = np.lexsort((-counts.df / counts.documents.take(counts.codes), counts.owners))
        rank = np.arange(len(order)) - counts.bounds.take(counts.owners)
        shown = order[rank < MOST_LABELS_OF_A_TERM]
        return {
            "cellCounts": np.minimum(np.diff(counts.bounds), MOST_LABELS_OF_A_TERM),
            "cellLabels": counts.codes.take(shown),
            "cellDf": counts.df.take(shown),
        }

    def examples(self, corpus: TokenizedCorpus, featured: Sequence[Featured]) -> list[list[str]]:
        """Return each row's examples, end to end: a label's number, and three parts of a quote."""
        ids = self.counts.terms.ids
        code_of = {label: str(code) for code, label in enumerate(self.by_label.labels)}
        codes = [code_of.get(classes[0], "") if classes else "" for classes in corpus.classes]
        fields: list[list[str]] = [[] for _ in range(len(self.places))]

        if featured:
            places, labels, phrases = zip(*featured, strict=True)
            most = max(min(EXAMPLES, MOST_FEATURED_EXAMPLES // len(featured)), 1)
            found = corpus.examples(ids.take(places), most, labels, phrases)
            for (place, label, _), examples in zip(featured, found, strict=True):
                for each in examples:
                    fields[self.row_of[place]] += code_of[label], *corpus.quote(each)

        # The search may not tokenize enough for every term, so words come before pairs.
        rows = np.argsort(~self.glossary.is_single.take(self.places), kind="stable")
        found = corpus.examples(ids.take(self.places.take(rows)))
        for row, examples in zip(rows.tolist(), found, strict=True):
            if examples and not fields[row]:
                context = CONTEXT if row < QUOTED_AT_LENGTH else SHORT_CONTEXT
                fields[row] = [codes[examples[0].row], *corpus.quote(examples[0], context)]
        return fields


def as_lines(rows: Iterable[Collection[str]]) -> str:
    """Return a line for each row, with tabs between its fields."""

    def line(fields: Collection[str]) -> str:
        has_separator = SEPARATORS.search("".join(fields))
        return "\t".join((SEPARATORS.sub(" ", e) for e in fields) if has_separator else fields)

    return str(printable("\n".join(map(line, rows))))


def spaced(numbers: Ints) -> str:
    return " ".join(map(str, numbers.tolist()))


def fewest_that_fit(df: Any, room: int) -> int:
    """Return the lowest cutoff that leaves at most `room` terms."""
    return 1 if len(df) <= room else int(-np.partition(-df, room)[room]) + 1


def shortened(term: str) -> str:
    return printable(term[:LONGEST_TERM])
