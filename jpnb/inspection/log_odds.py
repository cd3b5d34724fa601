"""Which words tell a label from the others: log-odds ratios with an informative prior.

After Monroe, Colaresi and Quinn (2008), but counting documents, since repeats would inflate z.
"""

from collections.abc import Iterator
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from jpnb._utils.arrays import Floats, Ints, Mask, bounds_of, locate
from jpnb._utils.labels import Label, require_label
from jpnb.errors import JpnbError
from jpnb.scoring.state import ModelState
from jpnb.settings import RANGES, check_range
from jpnb.vocabulary.display import Glossary
from jpnb.vocabulary.selection import Reason

if TYPE_CHECKING:
    import pandas as pd

# Each side gains this share of its documents again, imagined, with the term at the pooled rate.
# A fixed number would swamp a small label, and leave a large one's own words with no z to speak of.
PRIOR_STRENGTH = 0.1
Z_95 = 1.959963984540054
# Past this many rows, a full table lists a term only under the labels that use it.
MOST_DENSE_ROWS = 5_000_000
# Most of the terms with a high z are particles' pairs, or further pieces of one phrase.
CANDIDATES_PER_PLACE, FEWEST_CANDIDATES = 10, 1000

COLUMNS = (
    *("label", "term", "log_odds", "low", "high", "z"),
    *("df", "documents", "other_df", "other_documents", "lemma", "pos"),
)
Columns = dict[str, Any]
"""An array for each of COLUMNS."""


class Estimate(NamedTuple):
    log_odds: Floats
    low: Floats
    """With `high`, the 95% interval."""
    high: Floats
    z: Floats


def estimate(df: Any, documents: Any, other_df: Any, other_documents: Any) -> Estimate:
    """Compare a term in `df` of `documents` with the same term in the other documents.

    >>> print("{:.2f} ({:.2f} to {:.2f}), z = {:.2f}".format(*estimate(3, 500, 1, 500)))
    0.97 (-1.11 to 3.06), z = 0.91
    """
    pooled = (df + other_df + 0.5) / (documents + other_documents + 1.0)
    log_odds = variance = 0.0
    for sign, holding, size in ((1, df, documents), (-1, other_df, other_documents)):
        present = holding + PRIOR_STRENGTH * size * pooled
        absent = size - holding + PRIOR_STRENGTH * size * (1 - pooled)
        log_odds += sign * np.log(present / absent)
        variance += 1 / present + 1 / absent
    error = np.sqrt(variance)
    centre = np.asarray(log_odds)
    return Estimate(centre, centre - Z_95 * error, centre + Z_95 * error, centre / error)


class Contrast(NamedTuple):
    """A label against a rival, or against all the rest. Both are places in the model's labels."""

    code: int
    rival: int | None = None


class LogOdds:
    """A model's counts, read one label at a time so that no table of labels × terms is made."""

    def __init__(self, state: ModelState) -> None:
        if len(state.labels) < 2:
            raise JpnbError("Log-odds compare two or more labels. Learn a second label first.")
        self.state_, self.counts = state, state.counts
        self.glossary = Glossary(self.counts.terms, state.features.lists)
        self.kept: Mask = (state.reasons == Reason.KEPT.value) & self.glossary.is_words

    def contrasts(self, label: Label = None, against: Label = None) -> list[Contrast]:
        labels = self.counts.labels
        code, rival = (
            None if name is None else labels.index(require_label(name, labels))
            for name in (label, against)
        )
        if code is None:
            return [Contrast(each, rival) for each in range(len(labels)) if each != rival]
        if code == rival:
            raise JpnbError(f"{label!r} cannot be compared with itself. Name two labels.")
        return [Contrast(code, rival)]

    @cached_property
    def cells_by_label(self) -> list[Ints]:
        codes = self.counts.codes
        edges = bounds_of(np.bincount(codes, minlength=len(self.counts.labels)))
        return np.split(codes.argsort(kind="stable"), edges[1:-1])

    def used_by(self, code: int) -> Ints:
        """The places of the terms that this label's documents hold."""
        return self.counts.owners.take(self.cells_by_label[code])

    def df(self, code: int, places: Ints) -> Ints:
        at, found = locate(self.used_by(code), places)
        df = np.zeros(len(places), dtype=np.int64)
        df[found] = self.counts.df.take(self.cells_by_label[code].take(at[found]))
        return df

    def table(self, contrast: Contrast, places: Ints) -> tuple[Ints, int, Ints, int]:
        """The arguments of `estimate`."""
        (code, rival), sizes = contrast, self.counts.documents
        df, size = self.df(code, places), int(sizes[code])
        if rival is not None:
            return df, size, self.df(rival, places), int(sizes[rival])
        rest = self.counts.total_df.take(places).astype(np.int64) - df
        return df, size, rest, int(sizes.sum()) - size

    def ranked(self, contrast: Contrast, places: Ints) -> tuple[Ints, Floats]:
        z = estimate(*self.table(contrast, places)).z
        order = np.argsort(-z, kind="stable")
        return places.take(order), z.take(order)

    def telling(self, contrast: Contrast, top: int) -> Ints:
        """The terms that speak most for the label, are readable, and each tell something new."""
        used = self.used_by(contrast.code)
        places, z = self.ranked(contrast, used[self.glossary.is_words.take(used)])
        places = places[z > 1e-9]
        # A strict cutoff or a fixed vocabulary may keep few of the leaders.
        enough = max(top * CANDIDATES_PER_PLACE, FEWEST_CANDIDATES)
        leading = np.arange(len(places)) < enough
        kept = self.kept.take(places)
        places = places[leading | kept & (kept.cumsum() <= enough)]
        df = self.df(contrast.code, places)
        chosen = self.glossary.choose(places, df, self.kept.take(places), top)
        return self.ranked(contrast, chosen)[0]

    def listings(self, contrasts: list[Contrast], top: int | None) -> Iterator[Columns]:
        """For each contrast its `top` telling terms, or with None every kept word and pair."""
        if top is not None:
            check_range("top", top, *RANGES["max_terms"])
            return (self.columns(each, self.telling(each, top)) for each in contrasts)
        kept = self.kept.nonzero()[0]
        self.glossary.tell_apart(kept[np.argsort(-self.counts.total_df[kept], kind="stable")])
        is_dense = len(kept) * len(contrasts) <= MOST_DENSE_ROWS or len(contrasts) <= 2

        def everything(contrast: Contrast) -> Ints:
            used = kept if is_dense else self.used_by(contrast.code)
            return self.ranked(contrast, used[self.kept.take(used)])[0]

        return (self.columns(each, everything(each)) for each in contrasts)

    def columns(self, contrast: Contrast, places: Ints) -> Columns:
        table = self.table(contrast, places)
        term, lemma, pos = self.glossary.names(places)
        label = np.array(self.counts.labels[contrast.code], dtype=object)
        values: tuple[Any, ...] = (label, term, *estimate(*table), *table, lemma, pos)
        return {
            name: np.broadcast_to(value, len(places))
            for name, value in zip(COLUMNS, values, strict=True)
        }


def log_odds_table(
    state: ModelState, *, top: int | None = None, label: Label = None, against: Label = None
) -> "pd.DataFrame":
    """A row for each label and term, the highest z first. See `LogOdds.listings`."""
    import pandas as pd

    odds = LogOdds(state)
    parts = list(odds.listings(odds.contrasts(label, against), top))
    table = {name: np.concatenate([part[name] for part in parts]) for name in COLUMNS}
    return pd.DataFrame(table).infer_objects()
