"""Telling a table's header from the titles above it and the data below it.

The header is the row that names the text column. Of several, it is the first that fits the rows
below it, and one that also names the label goes first. If that row could just as well be a title
or data, the user has to say.

    rows                                          header
    一覧 / No,本文,分類 / 1,…                     row 2
    内容,4月分 / No,件名,内容 / 1,…               row 2, as row 1 is narrower than the table
    内容,担当 / 本文,佐藤 / …                     row 1, the first that fits
    作成日,2026-04-01 / 本文,担当 / …             row 2, as a row with a date is a title
    記事,担当 / 本文,佐藤 / …                     ask: row 1 may be a header, and row 2 data
    内容,4月分 / 記事,担当 / …                    ask: row 1 may be a title, and row 2 a header
    内容,分類,担当 / … / 本文,分類,担当 / …       ask: two different headers
"""

import re
from collections.abc import Mapping
from typing import NamedTuple

from jpnb.sources.document import Request
from jpnb.sources.tables.cells import Row, cell_text, filled_columns
from jpnb.sources.tables.columns import (
    TEXT_REMEDY,
    keys_of,
    label_keys,
    listing,
    name_key,
    text_names,
)

HEADER_SEARCH_ROWS = 100
LONGEST_NAME = 12
NUMBER_OR_DATE = re.compile(r"[-+]?\d[\d\s,.:/%T+-]*")
# Such as 4月分, 2026年度 or 令和8年: common in a title, and rare as a column's name.
PERIOD = re.compile(r"^\d|\d\s*[年月日期]|\d{4}")


class Header(NamedTuple):
    """The row most like a header."""

    number: int
    score: int
    """0 if it names no text; higher with further cells and a label's name."""
    doubt: str = ""
    """Why it may not be the header, as a message for the user."""


def find_header(rows: Mapping[int, Row], request: Request) -> Header:
    """Choose among a table's first filled rows, which are given by number."""
    table = _Opening(rows, request)
    if request.header_row is not None:
        return Header(request.header_row, table.score(request.header_row))
    candidates = [number for number in rows if table.text_rank(number) is not None]
    if not candidates:
        return Header(max(rows, key=lambda number: len(table.cells[number])), 0)
    best = max(candidates, key=table.preference)  # The first wins a tie.
    return Header(best, table.score(best), table.doubt(best, candidates))


class _Opening:
    """A table's first filled rows."""

    def __init__(self, rows: Mapping[int, Row], request: Request) -> None:
        self.cells = {
            number: {index: name_key(cell_text(row[index])[:200]) for index in filled_columns(row)}
            for number, row in rows.items()
        }
        self.rows = rows
        self.text_groups = [keys_of([group]) for group in text_names(request)]
        self.label_keys = label_keys(request)
        self.named_by_user = keys_of([request.text_columns])

    def keys(self, number: int) -> set[str]:
        return set(self.cells.get(number, {}).values())

    def text_rank(self, number: int) -> int | None:
        keys = self.keys(number)
        return next((rank for rank, group in enumerate(self.text_groups) if keys & group), None)

    def names_label(self, number: int) -> bool:
        return not self.label_keys.isdisjoint(self.keys(number))

    def holds_only_names(self, number: int) -> bool:
        keys = self.keys(number)
        return len(keys) > 1 and keys <= self.label_keys.union(*self.text_groups)

    def score(self, number: int) -> int:
        if self.text_rank(number) is None:
            return 0
        return 1 + (len(self.cells[number]) > 1) + self.names_label(number)

    def preference(self, number: int) -> tuple[bool, ...]:
        fits, has_both = not self.is_narrow(number), self.names_label(number)
        return (
            not self.named_by_user.isdisjoint(self.keys(number)),
            fits or self.holds_only_names(number),
            has_both,
            fits,
            has_both and self.text_rank(number) == 0,
        )

    def doubt(self, number: int, candidates: list[int]) -> str:
        for other in candidates:
            if self.is_rival_header(other, number):
                first, second = sorted((number, other))
                return (
                    f"rows {first} and {second} could each be the header. Choose one with "
                    "--header-row, or put each table in a file of its own."
                )
        if (above := self.header_above(number)) is not None:
            names = listing([cell_text(cell) for cell in self.rows[above]])
            return (
                f"has no text column in row {above} ({names}), and row {number} could be the "
                f"header or data. {TEXT_REMEDY}, or give --header-row {number}."
            )
        if self.may_be_title(number):
            return (
                f"row {number} could be the header or a title. If it is the header, give "
                f"--header-row {number}; if not, name the text's column with --text-column."
            )
        return ""

    def is_rival_header(self, other: int, number: int) -> bool:
        """Tell whether another row names both columns and fits, with other names than this one."""
        mine, theirs = self.preference(number), self.preference(other)
        is_title = theirs < mine and not any(other < each < number for each in self.rows)
        return (
            self.names_label(other)
            and theirs[:4] == mine[:4]
            and self.cells[other] != self.cells[number]
            and not (is_title and other < number)
        )

    def header_above(self, number: int) -> int | None:
        """Return an earlier row that could be the header, if this one has just one usual name."""
        if self.names_label(number) or self.named_by_user & self.keys(number):
            return None
        width, is_data = len(self.cells[number]), self.reads_as_data(number)
        if width == 1 and number - 1 not in self.rows:
            return None
        for above in self.rows:
            is_wide = len(self.cells[above]) >= min(width, 2) and not self.is_narrow(above)
            if above < number and is_wide and (is_data or not self.holds_period(above)):
                return above
        return None

    def may_be_title(self, number: int) -> bool:
        """Tell whether there are more signs of a header below this row than it has usual names."""
        names, is_narrow = 1 + self.names_label(number), self.is_narrow(number)
        if is_narrow and names == 1:
            return True
        if self.holds_only_names(number) or len(self.cells[number]) == 1:
            return False
        below = next((n for n in self.rows if n > number and not self.is_narrow(n)), None)
        if below is None or len(self.cells[below]) == 1 or self.reads_as_data(below):
            return False
        signs = (
            is_narrow,
            self.holds_period(number),
            number + 1 not in self.rows and below + 1 in self.rows,
            all(len(cell) <= LONGEST_NAME for cell in self.cells[below].values()),
            any(self.stands_out(below, index) for index in self.cells[below]),
        )
        return sum(signs) > names

    def is_narrow(self, number: int) -> bool:
        """Tell whether most rows below are fuller, and fill a column that this row leaves empty.

        Columns before its first cell do not count, as pandas leaves its index unnamed.
        """
        own = self.cells[number]
        first = min(own, default=0)
        wider = [
            len(cells) > len(own) and any(index > first and index not in own for index in cells)
            for below, cells in self.cells.items()
            if below > number
        ]
        return 2 * sum(wider) > len(wider)

    def holds_period(self, number: int) -> bool:
        return any(map(PERIOD.search, self.cells[number].values()))

    def column_below(self, number: int, index: int) -> list[str]:
        return [cells[index] for n, cells in self.cells.items() if n > number and index in cells]

    def reads_as_data(self, number: int) -> bool:
        """Tell whether a row holds a number, or a value that its column has again."""
        return any(
            NUMBER_OR_DATE.fullmatch(cell) or cell in self.column_below(number, index)
            for index, cell in self.cells[number].items()
        )

    def stands_out(self, number: int, index: int) -> bool:
        """Tell whether a cell stands above numbers, a few repeated values, or much longer texts."""
        below = self.column_below(number, index)
        return bool(below) and (
            all(map(NUMBER_OR_DATE.fullmatch, below))
            or 2 * len(set(below)) <= len(below)
            or 2 * len(self.cells[number][index]) < min(map(len, below))
        )
