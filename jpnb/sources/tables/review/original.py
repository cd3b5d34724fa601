"""Any table file as sheets of rows, to be copied."""

import json
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from jpnb import limits
from jpnb._utils.labels import format_tags
from jpnb.errors import LimitError
from jpnb.sources.document import Request
from jpnb.sources.formats import Format, source_format
from jpnb.sources.streams import Input, open_input
from jpnb.sources.tables.cells import Row
from jpnb.sources.tables.delimited import read_delimited
from jpnb.sources.tables.json_lines import json_records
from jpnb.sources.tables.lines import line_records
from jpnb.sources.tables.parquet import parquet_records
from jpnb.sources.tables.records import Record
from jpnb.sources.tables.sheets import Sheet, choose_sheets
from jpnb.sources.tables.workbook_formats.base import Hidden
from jpnb.sources.tables.workbook_formats.xlsx import Xlsx
from jpnb.sources.tables.workbooks import read_workbook


class Original(NamedTuple):
    name: str
    sheets: list[Sheet]
    chosen: list[Sheet]
    """The sheets to classify."""
    request: Request
    """How to find their columns."""
    hidden: Callable[[], dict[str, Hidden]] = dict
    package: bytes | None = None
    """The file, if it is one that can be edited in place of being written anew."""


@contextmanager
def read_original(place: Path | str, request: Request) -> Iterator[Original]:
    with open_input(place) as file:
        format = source_format(file, request)
        if format is Format.WORKBOOK:
            sheets, workbook = read_workbook(file)
            chosen = choose_sheets(sheets, request, file.name)
            package = workbook.data if isinstance(workbook, Xlsx) else None
            yield Original(file.name, sheets, chosen, request, workbook.hidden, package)
            return
        if format is Format.DELIMITED:
            sheets = read_delimited(file, request)
        else:
            sheets = [Sheet("Sheet1", _record_rows(file, format, request), file.name)]
            request = replace(request, header_row=1)
        if format is Format.LINES:
            # A line is a whole text, whatever columns a model was trained on.
            sheets[0].rows = _with_text_named(sheets[0].rows, request.text_columns)
        yield Original(file.name, sheets, sheets, request)


def _records(file: Input, format: Format, request: Request) -> Iterator[Record]:
    if format is Format.JSON_LINES:
        return json_records(file)
    if format is Format.PARQUET:
        return parquet_records(file)
    return (
        record | {"label": format_tags(record["label"])} if "label" in record else record
        for record in line_records(file, request)
    )


def _record_rows(file: Input, format: Format, request: Request) -> Iterator[Row]:
    # Any record may bring a new key, so the header takes a pass of its own.
    records: Iterable[Record] = _records(file, format, request)
    if file.path is None:
        records = list(records)
        keys = _all_keys(records, file.name)
    else:
        with open_input(file.path) as again:
            keys = _all_keys(_records(again, format, request), file.name)
    yield keys
    for record in records:
        yield [_cell(record[key]) if key in record else "" for key in keys]


def _all_keys(records: Iterable[Record], name: str) -> list[str]:
    """List the keys, unless a column for each would make a table that is nearly all empty."""
    keys: Counter[str] = Counter()
    rows = filled = 0
    for record in records:
        keys.update(record.keys())
        rows, filled = rows + bool(record), filled + len(record)
        empty = rows * len(keys) - filled
        if empty > max(limits.WORKBOOK_EMPTY_CELLS, limits.EMPTY_CELLS_PER_FILLED * filled):
            raise LimitError(
                f"{name}: with a column for each of its keys, the table would be over the limit of "
                f"{limits.WORKBOOK_EMPTY_CELLS:,} empty cells. Save the answers as .jsonl instead."
            )
    return list(keys)


def _cell(value: Any) -> Any:
    if isinstance(value, list | dict):
        return json.dumps(value, ensure_ascii=False, default=str)
    return "" if value is None else value


def _with_text_named(rows: Iterator[Row], names: Sequence[str]) -> Iterator[Row]:
    """Head the texts with the last of a model's columns, and add its others, empty."""
    header = next(rows)
    if header and names:
        header = [names[-1], *header[1:], *names[:-1]]
    yield header
    yield from rows
