"""Telling a table's header from the titles above it and the values below it."""

from collections.abc import Mapping
from typing import NamedTuple

from jpnb.sources.document import Request
from jpnb.sources.tables.columns import (
    LABEL_NAMES,
    Row,
    keys_of,
    label_keys,
    name_key,
    text_keys,
    text_rank,
)

# More rows than this, each as wide as the next one, are a table and not its titles.
WIDE_TITLE_ROWS = 3


class Header(NamedTuple):
    """The row most like a header."""

    number: int
    score: int
    """0 if it names no text; higher with further cells and a label's name."""
    may_be_title: bool = False
    """It leaves columns of the rows below it unnamed."""


class _Candidate(NamedTuple):
    number: int
    width: int
    rank: int
    has_label: bool
    only_names: bool


def find_header(rows: Mapping[int, Row], request: Request) -> Header:
    """Choose among filled rows, given by number.

    The label's column as the user named it has no say, so that training and classifying agree.
    """
    labels = keys_of(LABEL_NAMES)
    names = labels | text_keys(request)
    keys = {n: [name_key(cell) for cell in row if cell != ""] for n, row in rows.items()}
    best = None
    for number, own in keys.items():
        rank = text_rank(own, request)
        if rank is None:
            continue
        row = _Candidate(number, len(own), rank, not labels.isdisjoint(own), names.issuperset(own))
        as_wide = [keys[n] for n in keys if n < number and len(keys[n]) >= row.width]
        if best is not None:
            if len(as_wide) <= WIDE_TITLE_ROWS and _displaces(row, best, rows, not as_wide):
                best = row
        elif (
            row.has_label
            or not as_wide
            or (
                rank == 0
                and (
                    number - 1 not in rows
                    or (len(as_wide) <= WIDE_TITLE_ROWS and all(map(labels.isdisjoint, as_wide)))
                )
            )
        ):
            best = row
    if best is None:
        return Header(max(keys, key=lambda n: len(keys[n])), 0)
    score = 1 + (best.width > 1) + (not label_keys(request).isdisjoint(keys[best.number]))
    opens_table = best.has_label and (best.only_names or best.number + 1 in rows)
    return Header(best.number, score, not opens_table and _is_narrow(best.number, rows))


def _displaces(
    later: _Candidate, earlier: _Candidate, rows: Mapping[int, Row], is_widest: bool
) -> bool:
    """Tell whether the earlier of two rows that name the text is only a title."""
    if earlier.only_names and earlier.has_label and not (later.has_label and is_widest):
        return False
    mine, theirs = ((-row.rank, row.has_label) for row in (later, earlier))
    set_apart = earlier.number + 1 not in rows and later.number - 1 not in rows
    if is_widest:
        return mine > theirs or set_apart or later.has_label or _is_narrow(earlier.number, rows)
    if later.has_label:
        return mine > theirs or not earlier.has_label or (set_apart and mine == theirs)
    return set_apart and mine >= theirs and later.width >= earlier.width > 1


def _is_narrow(number: int, rows: Mapping[int, Row]) -> bool:
    """Tell whether most rows below this one have more cells, and reach further right."""
    own = _filled(rows[number])
    below = (_filled(row) for n, row in rows.items() if n > number)
    wider = [len(cells) > len(own) and cells[-1] > own[-1] for cells in below]
    return 2 * sum(wider) > len(wider)


def _filled(row: Row) -> list[int]:
    return [index for index, cell in enumerate(row) if cell != ""]
