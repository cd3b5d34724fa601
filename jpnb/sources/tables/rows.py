"""Rows of cells, from any kind of table, as documents."""

import datetime
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Any

from jpnb.errors import JpnbError
from jpnb.sources.document import Document, Request, clean_label
from jpnb.sources.tables.columns import (
    HEADER_SEARCH_ROWS,
    Columns,
    MissingColumnError,
    Row,
    find_columns,
    name_key,
    preferring_usual,
    text_rank,
)
from jpnb.sources.tables.header_row import find_header

# What a spreadsheet shows where a formula, such as the look-up of a label, failed.
FORMULA_ERRORS = frozenset({"#N/A", "#REF!", "#VALUE!", "#NAME?", "#DIV/0!", "#NUM!", "#NULL!"})
# pandas writes 1 as 1.0 in a column that has a blank.
WHOLE_NUMBER = re.compile(r"(-?(?:0|[1-9][0-9]*))\.0")


@dataclass
class Sheet:
    """A table whose rows can be read once, from the very first."""

    name: str
    rows: Iterator[Row]
    """An empty cell is ""."""
    place: str
    """How errors call it."""
    header: Sequence[str] = ()
    header_number: int = 0
    columns: Columns | None = None
    """None if it holds no documents."""


def cell_text(value: Any) -> str:
    """Write a cell as a spreadsheet would save it, so that a workbook and its CSV agree."""
    if isinstance(value, str):
        return value
    if isinstance(value, bool):
        return str(value).upper()
    if value is None or value != value:
        return ""
    if isinstance(value, float) and value.is_integer() and abs(value) < 1e21:
        return str(int(value))
    if isinstance(value, datetime.datetime):
        return str(value).removesuffix(" 00:00:00")
    return str(value)


def is_empty(row: Row) -> bool:
    return row.count("") == len(row) or not any(cell_text(cell).strip() for cell in row)


def row_document(id: int | str, row: Row, columns: Columns) -> Document:
    def text_at(index: int | None) -> str:
        return cell_text(row[index]) if index is not None and index < len(row) else ""

    label = clean_label(text_at(columns.label))
    if label and (whole := WHOLE_NUMBER.fullmatch(label)):
        label = whole[1]
    return Document(
        id,
        "\n\n".join(filter(None, map(text_at, columns.texts))),
        None if label in FORMULA_ERRORS else label,
        {name: text_at(index) for name, index in columns.extras.items()},
    )


def find_headers(sheets: Sequence[Sheet], request: Request) -> None:
    """Fill in each sheet's header and columns, and count the sheets that hold no documents.

    One that is not empty must have the columns.
    """
    errors = []
    ranks = {}
    for sheet in sheets:
        opening = _opening_rows(sheet)
        if not opening:
            continue
        wanted = preferring_usual(request, opening.values())
        sheet.header_number, score, may_be_title = find_header(opening, wanted)
        sheet.header = [cell_text(cell) for cell in opening[sheet.header_number]]
        try:
            # A row that is longer than the header, and not just fuller, has an error of its own.
            if may_be_title and all(is_empty(row[len(sheet.header) :]) for row in opening.values()):
                raise MissingColumnError(
                    f"{sheet.place}: row {sheet.header_number} could be the header or a title, as "
                    "the rows below it are wider. If it is a title, name the text's column with "
                    "--text-column; if not, name every column in it."
                )
            sheet.columns = find_columns(sheet.header, wanted, sheet.place)
            ranks[sheet.name] = text_rank(map(name_key, sheet.header), wanted) or 0
        except MissingColumnError as error:
            errors.append((score, error))
    if errors and not ranks:
        raise max(errors, key=lambda scored: scored[0])[1]
    for sheet in sheets:
        if sheet.columns is None:
            if sheet.header:
                request.skipped[f"sheets without the columns ({sheet.name})"] += 1
        elif ranks[sheet.name] > min(ranks.values()):  # Most likely a cover or a legend.
            sheet.columns = None
            request.skipped[f"sheets with another name for the text ({sheet.name})"] += 1


def _opening_rows(sheet: Sheet) -> dict[int, Row]:
    """Look at the first filled rows and their numbers, and put them back."""
    filled: dict[int, Row] = {}
    seen = 0
    for seen, row in enumerate(sheet.rows, 1):
        if not is_empty(row):
            filled[seen] = row
            if len(filled) == HEADER_SEARCH_ROWS:
                break
    sheet.rows = chain((filled.get(number, ()) for number in range(1, seen + 1)), sheet.rows)
    return filled


def sheet_documents(
    sheet: Sheet, request: Request, prefix: str = ""
) -> Iterator[tuple[Row, Document | str]]:
    """Yield every row with its document, or else with what kind of rows it is among."""
    width = len(sheet.header)
    for number, row in enumerate(sheet.rows, 1):
        if sheet.columns is None or is_empty(row):
            yield row, "empty rows"
        elif number <= sheet.header_number:
            yield row, "title rows" if number < sheet.header_number else ""
        elif len(row) > width and not is_empty(row[width:]):
            raise JpnbError(
                f"{sheet.place}: row {number} has {len(row)} cells but the header has {width}. "
                'Put "quotes" around a text that holds the separator, or name every column.'
            )
        elif width > 1 and row == sheet.header:  # As in files that were joined end to end.
            yield row, "repeated headers"
        else:
            yield row, row_document(f"{prefix}{number}" if prefix else number, row, sheet.columns)


def table_documents(name: str, sheets: Sequence[Sheet], request: Request) -> Iterator[Document]:
    find_headers(sheets, request)
    several_sheets = sum(sheet.columns is not None for sheet in sheets) > 1
    for sheet in sheets:
        if sheet.columns is None:
            continue
        prefix = f"{name}:" * request.several_sources + f"{sheet.name}!" * several_sheets
        for _, found in sheet_documents(sheet, request, prefix):
            if isinstance(found, Document):
                if not request.lacks_label(found.label, "rows"):
                    yield found
            elif found:
                request.skipped[found] += 1
