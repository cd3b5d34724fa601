"""Feature columns: a sector or a star rating often says as much as the text."""

import math
import unicodedata
from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from jpnb._utils.arrays import Floats, Ints
from jpnb._utils.labels import Label, label_text
from jpnb.evidence.base import Examples, Finding, Group, HeldOut, Json, Tuned
from jpnb.settings import Settings

# A column of numbers with more values than this is cut into bands of about equal size.
MOST_CATEGORIES, NUMERIC_SHARE = 12, 0.8
MOST_BANDS, DOCUMENTS_IN_BAND = 10, 25
# Imagined documents with the value, spread as all documents are. They mute rare values.
SHRINKAGE = 8.0
# Columns partly repeat what the words say, so each counts for less until tuning knows better.
DEFAULT_WEIGHT, WEIGHT_PENALTY = 0.7, 2.0
# A column gives a label away if it alone finds this share of the label's documents, and removes
# this share of the false alarms of guessing the label blindly.
GIVEAWAY_SHARE, FEWEST_TO_GIVE_AWAY, GIVEAWAY_BANDS = 0.9, 10, 40


def number_in(value: str) -> float | None:
    """Read a number as a spreadsheet may show it.

    >>> [number_in(each) for each in ("1,200円", "¥300", "4.5", "小売", "nan")]
    [1200.0, 300.0, 4.5, None, None]
    """
    try:
        number = float(value.strip("¥$円%").replace(",", ""))
    except ValueError:
        return None
    return number if math.isfinite(number) else None


def key_of(value: str, edges: list[float]) -> str:
    """Return what a value counts as: its band, or itself in any width and letter case."""
    value = label_text(unicodedata.normalize("NFKC", value)).casefold()
    if not edges or (number := number_in(value)) is None:
        return value
    band = bisect_right(edges, number)
    low, high = (f"{edges[at]:,.12g}" if 0 <= at < len(edges) else "" for at in (band - 1, band))
    return f"[{low or '-∞'}, {high or '∞'})"


def band_edges(values: list[str], most_bands: int) -> list[float]:
    """Return where the bands of a numeric column start, or nothing for a column of categories."""
    filled = Counter(filter(None, values))
    read = {value: number_in(key_of(value, [])) for value in filled}
    numbers = [number for value in filled.elements() if (number := read[value]) is not None]
    if len(set(numbers)) <= MOST_CATEGORIES or len(numbers) < NUMERIC_SHARE * filled.total():
        return []
    bands = min(max(len(numbers) // DOCUMENTS_IN_BAND, 2), most_bands)
    edges = np.quantile(numbers, np.arange(1, bands) / bands, method="higher")
    return sorted({*edges.tolist()} - {min(numbers)} or {sorted(set(numbers))[1]})


class Column:
    """One column's value in each example, as a number. An empty cell is 0."""

    def __init__(self, examples: Examples, place: int, most_bands: int = MOST_BANDS) -> None:
        values = [facts[place] if facts else "" for facts in examples.facts]
        self.edges, self.codes = band_edges(values, most_bands), examples.codes
        self.labels, self.counted = len(examples.labels), counted_places(examples)
        keys = {value: key_of(value, self.edges) for value in set(values)}
        self.keys = sorted({"", *keys.values()})
        number_of = {key: number for number, key in enumerate(self.keys)}
        self.numbers = np.array([number_of[keys[value]] for value in values], dtype=np.intp)

    def counts(self, rows: Ints | None = None) -> dict[int, Counter[int]]:
        """Return for each value how many of these examples, or of all, each label has."""
        rows = self.counted if rows is None else rows
        counts: dict[int, Counter[int]] = defaultdict(Counter)
        cells = Counter(zip(self.numbers[rows].tolist(), self.codes[rows].tolist(), strict=True))
        for (number, code), count in cells.items():
            counts[number][code] = count
        return counts

    def table(self) -> Json:
        """A value that one document has says nothing, and may be a customer's number."""
        counts = self.counts()
        values = {
            self.keys[number]: sorted(counts[number].items())
            for number in sorted(counts)
            if number and counts[number].total() > 1
        }
        return {"edges": self.edges, "values": {k: list(map(list, v)) for k, v in values.items()}}

    def held_out_evidence(self, held_out: HeldOut) -> Floats:
        evidence = np.zeros_like(held_out.logits)
        for fold in np.unique(held_out.folds):
            inside = (held_out.folds == fold).nonzero()[0]
            others = np.setdiff1d(self.counted, held_out.places[inside])
            counts, shares = self.counts(others), label_shares(self.codes[others], self.labels)
            numbers = self.numbers[held_out.places[inside]]
            for number in set(numbers.tolist()) - {0}:
                if counts[number].total() > 1:
                    lift = log_lift(list(counts[number].items()), shares)
                    evidence[:, inside[numbers == number]] = lift[:, None]
        return evidence


class Giveaway(NamedTuple):
    column: str
    labels: list[Label]
    accuracy_alone: float


def giveaways(examples: Examples, names: Sequence[str]) -> Iterator[Giveaway]:
    """Yield the columns that tell some labels by themselves, as a note written afterwards does."""
    counted = counted_places(examples)
    codes, count = examples.codes[counted], len(examples.labels)
    sizes = np.bincount(codes, minlength=count)
    for place, name in enumerate(names):
        column = Column(examples, place, GIVEAWAY_BANDS)
        best = np.full(len(column.keys), sizes.argmax())
        for number, counts in column.counts().items():
            [(code, documents)] = counts.most_common(1)
            if documents > 1:
                best[number] = code
        guesses = best.take(column.numbers[counted])
        hits = np.bincount(codes[guesses == codes], minlength=count)
        guessed = np.bincount(guesses, minlength=count)
        is_told = (
            (hits >= np.maximum(GIVEAWAY_SHARE * sizes, FEWEST_TO_GIVE_AWAY))
            & (guessed - hits <= (1 - GIVEAWAY_SHARE) * (1 - sizes / len(codes)) * guessed)
            & (len(codes) - sizes >= FEWEST_TO_GIVE_AWAY)
        )
        if told := [examples.labels[code] for code in is_told.nonzero()[0]]:
            yield Giveaway(name, told, float(hits.sum() / len(codes)))


def counted_places(examples: Examples) -> Ints:
    """A copy that is set aside has no facts."""
    return np.flatnonzero([facts is not None for facts in examples.facts])


def label_shares(codes: Ints, labels: int) -> Floats:
    sizes = np.bincount(codes, minlength=labels) + 0.5
    return sizes / sizes.sum()


def log_lift(cells: Json, shares: Floats) -> Floats:
    """Return ln of each label's share among a value's documents, over its share of them all."""
    counts = np.zeros(len(shares))
    for code, count in cells:
        counts[code] = count
    return np.log((counts / shares + SHRINKAGE) / (counts.sum() + SHRINKAGE))


class Columns(Group):
    """Each column's evidence has a weight of its own, so that no number of words can drown it."""

    @classmethod
    def tabulate(cls, examples: Examples, settings: Settings) -> Json:
        places = range(len(settings.feature_columns))
        codes = examples.codes[counted_places(examples)]
        return {
            "shares": label_shares(codes, len(examples.labels)).tolist(),
            "columns": [Column(examples, place).table() for place in places],
        }

    @classmethod
    def tune(cls, examples: Examples, held_out: HeldOut, settings: Settings) -> Tuned:
        """Fit the words' weight and each column's, by logistic regression on the held-out folds."""
        from scipy.optimize import minimize
        from scipy.special import log_softmax

        places, prior = range(len(settings.feature_columns)), held_out.log_prior[:, None]
        columns = (Column(examples, place).held_out_evidence(held_out) for place in places)
        evidence = np.array([held_out.logits - prior, *columns])
        own = examples.codes.take(held_out.places), np.arange(len(held_out.places))
        defaults = np.array([1.0, *[DEFAULT_WEIGHT] * len(places)])

        def loss(weights: Floats) -> tuple[float, Floats]:
            log_p = log_softmax(prior + np.tensordot(weights, evidence, 1), axis=0)
            errors, shifts = np.exp(log_p), weights - defaults
            errors[own] -= 1
            slope = np.tensordot(evidence, errors, 2) + WEIGHT_PENALTY * shifts
            return WEIGHT_PENALTY * shifts @ shifts / 2 - log_p[own].sum(), slope

        bounds = [(0.0, 1.0), *[(0.0, 3.0)] * len(places)]
        weights = minimize(loss, defaults, jac=True, bounds=bounds).x.round(3)
        return Tuned(weights.tolist(), prior + np.tensordot(weights, evidence, 1))

    @cached_property
    def all_weights(self) -> list[float]:
        """The words' weight, and then each column's."""
        return self.weights or [1.0, *[DEFAULT_WEIGHT] * len(self.settings.feature_columns)]

    @cached_property
    def found(self) -> dict[tuple[int, str], Finding | None]:
        return {}

    def findings(
        self, facts: Json, logits: Floats, passages: Mapping[str, Floats]
    ) -> list[Finding]:
        if self.tables is None:
            return []
        found = [each for each in map(self.finding, range(len(facts)), facts) if each]
        if found and (shortfall := self.all_weights[0] - 1):
            shared = "what the words share with the columns"
            found.append(Finding(shared, shortfall * logits, is_discount=True))
        return found

    def finding(self, place: int, value: str) -> Finding | None:
        """Return None for an empty or an unseen value, which is neutral."""
        table = self.tables["columns"][place]
        key = key_of(value, table["edges"])
        if key not in table["values"]:
            return None
        if (place, key) not in self.found:
            lift = log_lift(table["values"][key], np.array(self.tables["shares"]))
            name = f"{self.settings.feature_columns[place]}={key}"
            self.found[place, key] = Finding(name, self.all_weights[place + 1] * lift)
        return self.found[place, key]

    def value_counts(self) -> Iterator[tuple[str, Ints]]:
        """Yield each known value, named as in 業種=小売, and its documents under each label."""
        for name, table in zip(self.settings.feature_columns, self.tables["columns"], strict=True):
            for key, cells in table["values"].items():
                counts = np.zeros(len(self.labels), dtype=np.int64)
                counts[[code for code, _ in cells]] = [count for _, count in cells]
                yield f"{name}={key}", counts

    def is_sound(self) -> bool:
        shares, names = np.array(self.tables["shares"]), self.settings.feature_columns
        edges = [edge for table in self.tables["columns"] for edge in table["edges"]]
        return bool(
            shares.shape == (len(self.labels),)
            and (shares > 0).all()
            and len(self.all_weights) == len(names) + 1
            and np.isfinite([*self.all_weights, *edges]).all()
            and all((counts >= 0).all() for _, counts in self.value_counts())
        )

    def accepts(self, facts: Json) -> bool:
        is_whole = type(facts) is list and len(facts) == len(self.settings.feature_columns)
        return is_whole and all(type(value) is str for value in facts)
