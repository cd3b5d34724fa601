"""Phrases that give a label away, such as a site's name or a form's heading."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from jpnb._utils.arrays import Ids, Ints
from jpnb.counting.batch import Batch
from jpnb.counting.counts import Counts
from jpnb.evaluation.dataset import Dataset
from jpnb.evaluation.health.concordance import Concordance, Spans, literal, term_pattern
from jpnb.text.terms import CLOSING_BIT

# A term gives a label away if it is in this share of the label's documents, and in this many...
LEAST_COVERAGE, FEWEST_DOCUMENTS = 1 / 3, 10
# ...and this share of its documents have the label, however the labels' sizes are weighed.
LEAST_PURITY = 0.95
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
    texts: list[str]
    """The corpus with the phrases cut out, and their fragments wherever else they stand."""
    term_ids: Ids

    def drop_terms(self, batch: Batch) -> Batch:
        """Cutting cannot reach a term's other spellings, or one that stands for a link's host."""
        ids = np.concatenate([self.term_ids, self.term_ids | np.uint64(CLOSING_BIT)])
        kept = ~np.isin(batch.terms.ids, ids)
        terms = batch.terms.take(kept.nonzero()[0])
        return replace(batch, terms=terms, matrix=batch.matrix.keep(kept))


def find_giveaways(data: Dataset, batch: Batch, copies: Ints) -> Giveaways:
    """Find them in the training part, counting each set of copies once."""
    rows = data.training_rows
    rows = rows[np.unique(copies[rows], return_index=True)[1]]
    counts = Counts.of_matrix(batch.terms, batch.matrix.take(rows), data.codes[rows], data.labels)
    cells = telling_cells(counts)
    places = counts.owners[cells]
    if not len(cells):
        return Giveaways(pd.DataFrame(columns=COLUMNS), data.texts, batch.terms.ids[:0])

    concordance = Concordance(data.texts)
    found: dict[tuple[int, str], Giveaway] = {}
    cuts: list[Spans] = []

    def phrase_around(place: int, code: int, df: int, spans: Spans) -> Giveaway:
        inside = data.codes[concordance.rows(spans)] == code
        own = Spans(spans.starts[inside], spans.ends[inside])
        if 2 * len(np.unique(concordance.rows(own))) > df:
            phrase, folded = concordance.commonest(concordance.grow(own))
            cuts.append(concordance.find(literal(folded)))
            return Giveaway(phrase, folded, code, np.unique(concordance.rows(cuts[-1])))
        # The term is seldom written this way: it is inflected, or it stands for a link's host.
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
    return Giveaways(table, concordance.without(cuts), batch.terms.ids[places])


def telling_cells(counts: Counts) -> Ints:
    """The cells of words and pairs that give their label away, the most widespread first."""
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
