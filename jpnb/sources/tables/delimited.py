"""CSV and its relatives with tabs, semicolons or bars."""

import csv
import io
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from jpnb import limits
from jpnb._utils.charsets import decode
from jpnb.errors import JpnbError, LimitError
from jpnb.sources.document import Request
from jpnb.sources.streams import Input, suffix_of
from jpnb.sources.tables.cells import Row, unguarded
from jpnb.sources.tables.columns import CORRECT, name_key, sure_text_keys
from jpnb.sources.tables.header_row import HEADER_SEARCH_ROWS, find_header
from jpnb.sources.tables.sheets import Sheet
from jpnb.sources.tables.text_lines import MixedEncodingError, text_lines

SEPARATORS = ",\t;|"


class Layout(NamedTuple):
    """How a file's opening reads with one separator."""

    score: int
    header: Row
    is_first_row: bool
    separator: str


def read_delimited(file: Input, request: Request) -> list[Sheet]:
    layout = _best_layout(file, request)
    # Someone who types `text, label` also types `1, "a, b"`.
    spaced = len(layout.header) > 1 and all(cell.startswith(" ") for cell in layout.header[1:])
    rows = _rows(file, layout.separator, spaced)
    if CORRECT in map(name_key, layout.header):
        # Our own copy must give the very texts that it was made from.
        rows = ([unguarded(cell) for cell in row] for row in rows)
    return [Sheet("Sheet1", rows, file.name)]


def looks_delimited(file: Input, request: Request) -> bool:
    """Tell a table from a text, where the file's name does not."""
    layout = _best_layout(file, request)
    if layout.score > 2 or (layout.score > 1 and layout.separator == "\t"):
        return True
    if layout.is_first_row and sure_text_keys(request) & set(map(name_key, layout.header)):
        return True
    # A table whose columns have other names deserves an error, not to pass as one text.
    lines = [line for line in decode(file.head).splitlines() if line.strip()][:5]
    tabs = {line.count("\t") for line in lines}
    return len(lines) > 2 and len(tabs) == 1 and tabs != {0} and not lines[0].startswith("\t")


def _best_layout(file: Input, request: Request) -> Layout:
    csv.field_size_limit(max(csv.field_size_limit(), limits.DOCUMENT_CHARACTERS))
    opening = decode(file.head)
    layouts = []
    for separator in "\t" * (suffix_of(file.name) in (".tsv", ".txt", "")) + SEPARATORS:
        reader = csv.reader(io.StringIO(opening, newline=""), delimiter=separator)
        filled = ((number, row) for number, row in enumerate(reader, 1) if any(row))
        rows = dict(islice(filled, HEADER_SEARCH_ROWS)) or {1: []}
        number, score, _ = find_header(rows, request)
        layouts.append(Layout(score, rows.get(number, []), number == min(rows), separator))
    return max(layouts, key=lambda layout: (layout.score, len(layout.header)))


def _rows(file: Input, separator: str, spaced: bool) -> Iterator[Row]:
    row_lines: list[str] = []

    def lines() -> Iterator[str]:
        for line in text_lines(file):
            row_lines.append(line)
            yield line

    # Unless it is strict, the reader lets a stray quote swallow the rows after it.
    reader = csv.reader(lines(), delimiter=separator, skipinitialspace=spaced, strict=True)
    number = 0
    while True:
        number += 1
        row_lines.clear()
        try:
            row = next(reader, None)
        except MixedEncodingError:
            raise MixedEncodingError(file.name, f"row {number}") from None
        except csv.Error as error:
            if "field limit" in str(error):
                raise LimitError(
                    f"{file.name}: a cell in row {number} is over the limit of "
                    f"{limits.DOCUMENT_CHARACTERS:,} characters. Close its quote, or split it."
                ) from None
            if len(row_lines) > 1 or row_lines[0].count('"') % 2:
                raise JpnbError(
                    f"{file.name}: row {number} opens a quote that is not properly closed. "
                    'Close it, and write a quote inside a quoted cell as "".'
                ) from None
            row = _row_with_quotation(row_lines[0], separator)
        if row is None:
            return
        yield row


def _row_with_quotation(line: str, separator: str) -> list[str]:
    """Read a line in which a cell such as `"至急"です` only begins with a quotation."""
    cells = next(csv.reader([line], delimiter=separator))
    typed = line.rstrip("\r\n").split(separator)
    if len(typed) != len(cells):
        return cells
    return [
        cell if raw.rstrip().endswith('"') else raw for raw, cell in zip(typed, cells, strict=True)
    ]
