"""Which words tell a label from the others, ranked by their log-odds ratios."""

from collections.abc import Iterator
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from jpnb._utils.arrays import Floats, Ints, Mask, bounds_of, locate
from jpnb._utils.labels import Label, require_label
from jpnb.errors import JpnbError
from jpnb.inspection.reported_counts import by_tag, with_column_values
from jpnb.scoring.state import ModelState
from jpnb.settings import RANGES, check_range
from jpnb.vocabulary.display import Glossary, Names
from jpnb.vocabulary.measures import log_odds_ratio
from jpnb.vocabulary.selection import Reason
from jpnb.vocabulary.top_terms import top_terms

if TYPE_CHECKING:
    import pandas as pd

# Past this many rows, a full table lists a term only under the labels that use it.
MOST_DENSE_ROWS = 5_000_000
# Most of the terms with a high z are particles' pairs, or further pieces of one phrase.
CANDIDATES_PER_LINE, FEWEST_CANDIDATES = 10, 1000

COLUMNS = (
    *("label", "term", "log_odds", "low", "high", "z"),
    *("df", "documents", "other_df", "other_documents", "lemma", "pos", "phrase"),
)
Columns = dict[str, Any]
"""An array for each of COLUMNS."""


class Contrast(NamedTuple):
    """A label against a rival, or against all the rest. Both are places in the model's labels."""

    code: int
    rival: int | None = None


class Sides(NamedTuple):
    """How many documents hold some terms, and how many there are, on each side of a contrast."""

    df: Ints
    documents: int
    other_df: Ints
    other_documents: int


class TopList(NamedTuple):
    """A label's most telling terms, the highest z first."""

    places: Ints
    phrases: list[str]


class LogOdds:
    """A model's counts, read one label at a time so that no table of labels × terms is made.

    Attributes
    ----------
    counts : Counts
        Each document counts once here.
    by_label : Counts
        The same terms under the labels of the report, which for a tagger are its tags.
    reasons, kept : arrays
        Each term's `Reason`, and whether it is a word or a pair that the model uses.
    """

    def __init__(self, state: ModelState) -> None:
        if len(state.labels) < 2:
            raise JpnbError("Log-odds compare two or more labels. Learn a second label first.")
        if np.count_nonzero(state.counts.documents) < 2:
            raise JpnbError(
                "Log-odds are counted on labelled documents, and this model has them for fewer "
                "than two labels. `jpnb explain` shows the words that it goes by."
            )
        self.state = state
        self.counts, self.reasons = with_column_values(state)
        self.by_label = by_tag(self.counts) if state.settings.tags else self.counts
        self.labels = self.by_label.labels
        self.glossary = Glossary(self.counts, state.features.lists)
        self.kept: Mask = (self.reasons == Reason.KEPT.value) & self.glossary.is_words

    def contrasts(self, label: Label | None = None, against: Label | None = None) -> list[Contrast]:
        """Return `label`, or each label, against `against` or the rest."""
        labels, sizes = self.labels, self.by_label.documents
        if against is not None and self.state.settings.tags:
            raise JpnbError(
                "A tag is compared with the documents that do not have it. Leave out --against."
            )
        code, rival = (
            None if name is None else labels.index(require_label(name, labels))
            for name in (label, against)
        )
        for each in (code, rival):
            if each is not None and not sizes[each]:
                raise JpnbError(f"{labels[each]!r} has keywords, but no document. Name another.")
        # A tag may be on every document.
        has_others = (sizes > 0) & (sizes < self.counts.documents.sum())
        if code is None:
            return [
                Contrast(each, rival) for each in has_others.nonzero()[0].tolist() if each != rival
            ]
        if not has_others[code]:
            raise JpnbError(f"Every document has {label!r}, so no word tells it. Name another.")
        if code == rival:
            raise JpnbError(f"{label!r} cannot be compared with itself. Name two labels.")
        return [Contrast(code, rival)]

    @cached_property
    def cells_by_label(self) -> list[Ints]:
        """For each label, the cells of its words and pairs."""
        cells = self.glossary.is_words.take(self.by_label.owners).nonzero()[0]
        codes = self.by_label.codes.take(cells)
        edges = bounds_of(np.bincount(codes, minlength=len(self.labels)))
        return np.split(cells.take(codes.argsort(kind="stable")), edges[1:-1])

    def used_by(self, code: int) -> Ints:
        """Return the places of the words and pairs that a label's documents hold."""
        return self.by_label.owners.take(self.cells_by_label[code])

    def df(self, code: int, places: Ints) -> Ints:
        at, found = locate(self.used_by(code), places)
        df = np.zeros(len(places), dtype=np.int64)
        df[found] = self.by_label.df.take(self.cells_by_label[code].take(at[found]))
        return df

    def sides(self, contrast: Contrast, places: Ints) -> Sides:
        (code, rival), sizes = contrast, self.by_label.documents
        df, size = self.df(code, places), int(sizes[code])
        if rival is not None:
            return Sides(df, size, self.df(rival, places), int(sizes[rival]))
        rest = self.counts.total_df.take(places).astype(np.int64) - df
        return Sides(df, size, rest, int(self.counts.documents.sum()) - size)

    def ranked(self, contrast: Contrast, places: Ints) -> tuple[Ints, Floats]:
        """Return these terms and their z, the highest first."""
        z = log_odds_ratio(*self.sides(contrast, places)).z
        order = np.argsort(-z, kind="stable")
        return places.take(order), z.take(order)

    def top_list(self, contrast: Contrast, top: int) -> TopList:
        """Return the terms that speak most for a label, one for each whole word or phrase."""
        used = self.used_by(contrast.code)
        tf = self.by_label.tf.take(self.cells_by_label[contrast.code])
        places, z = self.ranked(contrast, used)
        places = places[z > 1e-9]
        # A strict cutoff or a fixed vocabulary may keep few of the leaders.
        enough = max(top * CANDIDATES_PER_LINE, FEWEST_CANDIDATES)
        kept = self.kept.take(places)
        places = places[(np.arange(len(places)) < enough) | kept & (kept.cumsum() <= enough)]
        usual, df = self.glossary.usual_among(used, tf), self.df(contrast.code, places)
        chosen = top_terms(self.glossary, usual, places, df, self.kept.take(places), top)
        places, _ = self.ranked(contrast, np.array(list(chosen), dtype=np.intp))
        return TopList(places, [chosen[place] for place in places.tolist()])

    def listings(self, contrasts: list[Contrast], top: int | None) -> Iterator[Columns]:
        """Return for each contrast its `top` terms, or with None every kept word and pair."""
        if top is None:
            return self.full_listings(contrasts)
        check_range("top", top, *RANGES["max_terms"])
        return (self.top_listing(each, top) for each in contrasts)

    def top_listing(self, contrast: Contrast, top: int) -> Columns:
        places, phrases = self.top_list(contrast, top)
        shown = np.array(phrases, dtype=object)
        names = self.glossary.names(places)._replace(spelling=shown)
        return self.columns(contrast, places, names, shown)

    def full_listings(self, contrasts: list[Contrast]) -> Iterator[Columns]:
        kept = self.kept.nonzero()[0]
        # Of terms with one spelling, the commonest keeps it.
        commonest = kept[np.argsort(-self.counts.total_df[kept], kind="stable")]
        names = self.glossary.distinct_names(commonest)
        phrases = np.array(self.glossary.phrases(commonest), dtype=object)
        row_of = np.zeros(len(self.counts), dtype=np.intp)
        row_of[commonest] = np.arange(len(commonest))
        is_dense = len(kept) * len(contrasts) <= MOST_DENSE_ROWS or len(contrasts) <= 2
        for contrast in contrasts:
            used = kept if is_dense else self.used_by(contrast.code)
            places, _ = self.ranked(contrast, used[self.kept.take(used)])
            rows = row_of.take(places)
            own = Names(*(each.take(rows) for each in names))
            yield self.columns(contrast, places, own, phrases.take(rows))

    def columns(self, contrast: Contrast, places: Ints, names: Names, phrases: Any) -> Columns:
        sides, (term, lemma, pos) = self.sides(contrast, places), names
        label = np.array(self.labels[contrast.code], dtype=object)
        values = (label, term, *log_odds_ratio(*sides), *sides, lemma, pos, phrases)
        return {
            name: np.broadcast_to(value, len(places))
            for name, value in zip(COLUMNS, values, strict=True)
        }


def log_odds_table(
    state: ModelState,
    *,
    top: int | None = None,
    label: Label | None = None,
    against: Label | None = None,
) -> "pd.DataFrame":
    """Return a row for each label and term, the highest z first. See `LogOdds.listings`."""
    import pandas as pd

    odds = LogOdds(state)
    parts = list(odds.listings(odds.contrasts(label, against), top))
    table = {name: np.concatenate([part[name] for part in parts]) for name in COLUMNS}
    return pd.DataFrame(table).infer_objects()
