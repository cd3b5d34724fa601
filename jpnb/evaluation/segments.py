"""Scores for each month, region or other part of the held-out documents."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from jpnb._utils.arrays import Ints
from jpnb._utils.folding import folded
from jpnb.errors import JpnbError
from jpnb.evaluation.dataset import Dataset, time_of
from jpnb.evaluation.dates import parse_date, parse_dates, sort_keys
from jpnb.evaluation.intervals import ERROR_RATE, critical_z
from jpnb.evaluation.splits import Split
from jpnb.mail import Mail
from jpnb.sources import Document

# More distinct dates than this are gathered by month.
MOST_DATES = 60
# A mail has no columns, so these stand in for them.
MAIL_FIELDS: dict[str, Callable[[Mail], str]] = {
    "date": lambda mail: f"{mail.date:%Y-%m-%d}" if mail.date else "",
    "month": lambda mail: f"{mail.date:%Y-%m}" if mail.date else "",
    "year": lambda mail: f"{mail.date:%Y}" if mail.date else "",
    "sender": lambda mail: mail.sender_address,
    "domain": lambda mail: mail.sender_address.rpartition("@")[2],
}


class Segments(NamedTuple):
    """One way to part the documents."""

    column: str
    names: list[str]
    codes: Ints
    """For each row of the dataset, its place in `names`."""


def by_column(data: Dataset, column: str) -> Segments:
    """Part the documents by their cells, in order of time or number where that applies."""
    first_spelling: dict[str, str] = {}
    cells = [cell_of(each, column) for each in data.documents]
    spelt = {cell: first_spelling.setdefault(folded(cell), cell) for cell in dict.fromkeys(cells)}
    if not any(spelt.values()):
        raise JpnbError(
            f"No document has a value in {column!r}. Name a filled column of the table, or for "
            f"mail one of {', '.join(MAIL_FIELDS)}."
        )
    dates = {cell: date for cell, date in parse_dates(spelt.keys() - {""}).items() if date}
    has_days = any(date.day > 1 for date in dates.values())
    if len(dates) > MOST_DATES and has_days and dates.keys() >= spelt.keys() - {""}:
        spelt |= {cell: f"{date:%Y-%m}" for cell, date in dates.items()}
    keys = sort_keys(set(spelt.values()) - {""})
    names = sorted(set(spelt.values()), key=lambda name: (not name, keys.get(name) or 0, name))
    code_of = {name: code for code, name in enumerate(names)}
    return Segments(column, names, np.array([code_of[spelt[cell]] for cell in cells]))


def cell_of(document: Document, column: str) -> str:
    cell = document.columns.get(column, "").strip()
    if not cell and isinstance(document.content, Mail) and folded(column) in MAIL_FIELDS:
        return MAIL_FIELDS[folded(column)](document.content)
    return cell


def by_period(data: Dataset, column: str, splits: Sequence[Split]) -> Segments:
    """Part the documents by the period of time that they were held out in."""
    assert data.times is not None
    names, codes = [], np.zeros(len(data), dtype=np.intp)
    for number, (_, test) in enumerate(splits):
        ends = test[[data.times[test].argmin(), data.times[test].argmax()]]
        cells = (time_of(data.documents[row], column) for row in ends)
        names.append(" – ".join(dict.fromkeys(map(without_clock, cells))))
        codes[test] = number
    return Segments(column, names, codes)


def without_clock(cell: str) -> str:
    date = parse_date(cell)
    return f"{date:%Y-%m-%d}" if date and ":" in cell else cell


def segment_table(
    ways: Sequence[Segments], rows: Ints, score: Callable[[Ints], dict[str, float]]
) -> pd.DataFrame:
    """Return a row for each segment that has held-out documents.

    `rows` are those documents, and `score` gives the figures for some places among them. Its
    first three are a score and the ends of its interval. A segment is `worse` if it trails the
    whole by more than noise, allowing for how many segments there are.
    """
    whole, *_ = score(np.arange(len(rows))).values()
    table = []
    for column, names, codes in ways:
        order = codes[rows].argsort(kind="stable")
        present, starts = np.unique(codes[rows][order], return_index=True)
        # Bonferroni's correction, or one in forty segments would trail by chance.
        widening = critical_z(ERROR_RATE / len(present)) / critical_z(ERROR_RATE)
        for code, places in zip(present, np.split(order, starts[1:]), strict=True):
            value, _, high, *_ = (scores := score(places)).values()
            is_worse = bool(value + widening * (high - value) < whole)
            head = {"column": column, "value": names[code], "documents": len(places)}
            table.append(head | scores | {"worse": is_worse})
    return pd.DataFrame(table)
