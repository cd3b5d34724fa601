"""Phrases that give a label away, such as a site's name or a form's heading."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from jpnb._utils.arrays import Ids, Ints, Matrix, locate
from jpnb.counting.batch import Batch, encode
from jpnb.counting.counts import Counts
from jpnb.evaluation.dataset import Dataset
from jpnb.evaluation.health.concordance import Concordance, Spans, literal, term_pattern
from jpnb.text.analyzer import Analyzer
from jpnb.text.terms import CLOSING_BIT

# A term gives a label away if it is in this share of the label's documents, and in this many...
LEAST_COVERAGE, FEWEST_DOCUMENTS = 1 / 3, 10
# ...and this share of its documents have the label, however the labels' sizes are weighed.
LEAST_PURITY = 0.95
# A phrase is found by its letters, which may also stand inside other words.
LEAST_PHRASE_PURITY = 0.9
MOST_TERMS = 200
COLUMNS = ["phrase", "label", "documents", "coverage", "elsewhere", "fragments"]


@dataclass
class Giveaway:
    phrase: str
    folded: str
    code: int
    rows: Ints
    """The documents that hold the phrase."""
    fragments: list[str] = field(default_factory=list)
    """The telling terms that the phrase stands for."""


class Giveaways(NamedTuple):
    table: pd.DataFrame
    term_ids: Ids
    """The telling terms."""
    rows: Ints
    passages: list[str]
    """The text around the phrases, and around their fragments wherever else those stand."""
    remainders: list[str]
    """The same passages with the phrases and fragments cut out."""

    def cut_from(self, batch: Batch, analyzer: Analyzer) -> Batch:
        """Return the dataset's batch less the terms that the cuts take from each document.

        Tokenizing the passages alone is many times as fast as tokenizing the corpus again.
        """
        matrix, ids = batch.matrix, batch.terms.ids
        cells = matrix.rows << 32 | matrix.columns
        lost = np.zeros(len(cells), dtype=matrix.values.dtype)
        for texts, sign in ((self.passages, 1), (self.remainders, -1)):
            found = encode(replace(analyzer, closing_words=0), texts, to_count=False)
            rows = self.rows[found.matrix.rows]
            # A term near the end of a text also counts as a closing term.
            for mark in np.array([0, CLOSING_BIT], dtype=np.uint64):
                columns, known = locate(ids, found.terms.ids | mark)
                known &= (found.terms.ids < CLOSING_BIT) | (mark == 0)
                places, held = locate(cells, rows << 32 | columns[found.matrix.columns])
                held &= known[found.matrix.columns]
                np.add.at(lost, places[held], sign * found.matrix.values[held])
        values = matrix.values - lost.clip(0)
        # Cutting cannot reach a term's other spellings, or one that stands for a link's host.
        is_telling = np.isin(ids, np.append(self.term_ids, self.term_ids | np.uint64(CLOSING_BIT)))
        kept = np.flatnonzero((values > 0) & ~is_telling[matrix.columns])
        rest = Matrix(kept.searchsorted(matrix.bounds), matrix.columns[kept], values[kept])
        return replace(batch, matrix=rest)


def find_giveaways(data: Dataset, batch: Batch, copies: Ints) -> Giveaways:
    """Find them in the training part, counting each set of copies once."""
    rows = data.training_rows
    rows = rows[np.unique(copies[rows], return_index=True)[1]]
    counts = Counts.of_matrix(batch.terms, batch.matrix.take(rows), data.codes[rows], data.labels)
    cells = telling_cells(counts)
    places = counts.owners[cells]
    if not len(cells):
        return Giveaways(pd.DataFrame(columns=COLUMNS), batch.terms.ids[:0], rows[:0], [], [])

    concordance = Concordance(data.texts)
    found: dict[tuple[int, str], Giveaway] = {}
    cuts: list[Spans] = []

    def gives_away(holders: Ints, code: int) -> bool:
        codes = data.codes[np.intersect1d(holders, rows)]
        inside = np.count_nonzero(codes == code)
        return bool(inside >= LEAST_PHRASE_PURITY * len(codes))

    def phrase_around(place: int, code: int, df: int, spans: Spans) -> Giveaway:
        inside = data.codes[concordance.rows(spans)] == code
        own = Spans(spans.starts[inside], spans.ends[inside])
        if 2 * len(np.unique(concordance.rows(own))) > df:
            # Tidying can make a common word of it, such as 製 of 製). Digits mean any number.
            for phrase, folded in concordance.commonest(concordance.grow(own)):
                occurrences = concordance.find(literal(folded))
                holders = np.unique(concordance.rows(occurrences))
                if not folded.isdigit() and gives_away(holders, code):
                    cuts.append(occurrences)
                    return Giveaway(phrase, folded, code, holders)
        # The term is inflected, or stands for a link's host, or its letters are in other words too.
        spelling = batch.terms.spelling(place)
        holders = batch.matrix.bounds.searchsorted(
            np.flatnonzero(batch.matrix.columns == place), side="right"
        )
        return Giveaway(spelling, spelling, code, holders - 1)

    for place, code, df in zip(places, counts.codes[cells], counts.df[cells], strict=True):
        pattern = term_pattern(batch.terms.words_of(place))
        cuts.append(concordance.find(pattern))
        known = (g for g in found.values() if g.code == code and re.search(pattern, g.folded))
        giveaway = next(known, None) or phrase_around(place, code, df, cuts[-1])
        giveaway = found.setdefault((code, giveaway.folded), giveaway)
        giveaway.fragments.append(batch.terms.spelling(place))
    table = table_of(data, found.values())
    return Giveaways(table, batch.terms.ids[places], *concordance.surroundings(cuts))


def telling_cells(counts: Counts) -> Ints:
    """Return the cells of words and pairs that give their label away, the most widespread first."""
    sizes = counts.documents[counts.codes]
    coverage = counts.df / sizes
    elsewhere = counts.total_df[counts.owners] - counts.df
    rate_elsewhere = elsewhere / np.maximum(counts.documents.sum() - sizes, 1)
    purity = np.minimum(counts.df / (counts.df + elsewhere), coverage / (coverage + rate_elsewhere))
    cells = np.flatnonzero(
        (coverage >= LEAST_COVERAGE)
        & (counts.df >= FEWEST_DOCUMENTS)
        & (counts.documents.sum() - sizes >= FEWEST_DOCUMENTS)
        & (purity >= LEAST_PURITY)
        & (counts.terms.ids[counts.owners] < CLOSING_BIT)
    )
    return cells[np.argsort(-coverage[cells], kind="stable")][:MOST_TERMS]


def table_of(data: Dataset, found: Iterable[Giveaway]) -> pd.DataFrame:
    sizes = np.bincount(data.codes)
    rows = []
    for each in found:
        inside = np.count_nonzero(data.codes[each.rows] == each.code)
        figures = inside, inside / sizes[each.code], len(each.rows) - inside
        rows.append((each.phrase, data.labels[each.code], *figures, sorted(set(each.fragments))))
    table = pd.DataFrame(rows, columns=COLUMNS)
    return table.sort_values("coverage", ascending=False, kind="stable", ignore_index=True)
