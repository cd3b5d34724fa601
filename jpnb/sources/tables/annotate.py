"""A copy of the user's table, with results in new columns."""

import json
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, count, tee
from pathlib import Path
from typing import Any

from jpnb._utils.files import StrPath
from jpnb.errors import JpnbError
from jpnb.sources import Document, Source
from jpnb.sources.document import Request
from jpnb.sources.formats import TABLES, Format, source_format
from jpnb.sources.locations import locate
from jpnb.sources.streams import Input, open_input
from jpnb.sources.tables.cells import Row
from jpnb.sources.tables.columns import LABEL_NAMES, TEXT_NAMES, keys_of, name_key
from jpnb.sources.tables.delimited import read_delimited
from jpnb.sources.tables.json_lines import json_records
from jpnb.sources.tables.sheets import Sheet, find_headers, sheet_rows
from jpnb.sources.tables.workbooks import read_workbook
from jpnb.sources.tables.writing import save_sheets

Classify = Callable[[Iterator[Document]], Iterable[Sequence[Any]]]


def is_table(source: Source, *, text_column: str | Sequence[str] | None = None) -> bool:
    """Tell whether a source is one table in a file or on standard input. It reads nothing away."""
    place = _file_of(source)
    if place is None:
        return False
    with open_input(place) as file:
        return source_format(file, Request(text_column)) in TABLES


def save_annotated(
    source: Source,
    output: StrPath,
    header: Sequence[str],
    classify: Classify,
    *,
    text_column: str | Sequence[str] | None = None,
    skipped: Counter[str] | None = None,
    usual_columns: Sequence[str] = (),
) -> None:
    """Copy a table to `output`, with the cells that `classify` gives each document appended.

    What is not classified is counted in `skipped`, as by `read_documents`.
    """
    place = _file_of(source)
    if place is None or not is_table(source, text_column=text_column):
        raise JpnbError(f"{source}: is not a table. Give one CSV, workbook or JSON Lines file.")
    if isinstance(place, Path) and Path(output).exists() and place.samefile(output):
        raise JpnbError(f"{output}: is also the input. Give the output another name.")
    skipped = Counter() if skipped is None else skipped
    request = Request(text_column, skipped=skipped, usual_columns=usual_columns)
    with open_input(place) as file:
        sheets = _read_sheets(file, request)
        find_headers(sheets, request)
        names = _free_names(header, [name for sheet in sheets for name in sheet.header])
        if Path(output).suffix.lower() != ".xlsx":
            sheets = [sheet for sheet in sheets if sheet.header]
        save_sheets(
            output, [(sheet.name, _annotate(sheet, request, names, classify)) for sheet in sheets]
        )


def _file_of(source: Source) -> Path | str | None:
    match [location.place for location in locate(source)]:
        case [str() as place]:
            return place
        case [Path() as path] if path.is_file():
            return path
    return None


def _read_sheets(file: Input, request: Request) -> list[Sheet]:
    format = source_format(file, request)
    if format is Format.DELIMITED:
        return read_delimited(file, request)
    if format is Format.JSON_LINES:
        return [Sheet("Sheet1", _json_rows(file), file.name)]
    return read_workbook(file).sheets


def _json_rows(file: Input) -> Iterator[Row]:
    # Any line may bring a new key, so the header takes a pass of its own.
    records: Iterable[dict[str, Any]] = json_records(file)
    if file.path is None:
        records = list(records)
        keys = {key: None for record in records for key in record}
    else:
        with open_input(file.path) as again:
            keys = {key: None for record in json_records(again) for key in record}
    yield list(keys)
    for record in records:
        yield [_json_cell(record.get(key)) for key in keys]


def _json_cell(value: Any) -> Any:
    if isinstance(value, list | dict):
        return json.dumps(value, ensure_ascii=False)
    return "" if value is None else value


def _free_names(names: Sequence[str], existing: Sequence[str]) -> list[str]:
    """Prefix the names if one is taken, or would later be read as the text or the true label."""
    taken = keys_of([existing, *TEXT_NAMES, *LABEL_NAMES])
    prefixes = chain(["", "jpnb_"], (f"jpnb{number}_" for number in count(2)))
    prefix = next(p for p in prefixes if taken.isdisjoint(name_key(p + name) for name in names))
    return [prefix + name for name in names]


def _annotate(
    sheet: Sheet, request: Request, names: Sequence[str], classify: Classify
) -> Iterator[Row]:
    if sheet.reader is None:
        yield from sheet.rows
        return
    rows, ahead = tee(sheet_rows(sheet))
    results = iter(classify(found for _, found in ahead if isinstance(found, Document)))
    width = len(sheet.header)
    for number, (row, found) in enumerate(rows, 1):
        if found and isinstance(found, str):
            request.skipped[found] += 1
        if isinstance(found, Document):
            yield [*row[:width], *[""] * (width - len(row)), *next(results)]
        elif number == sheet.header_number or found == "repeated headers":
            yield [*row, *names]
        else:
            yield row
    # Running it to its end lets `classify` finish its progress bar and release its workers.
    next(results, None)
