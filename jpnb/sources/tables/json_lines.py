"""JSON Lines: a table with one object on each line."""

import json
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain, islice
from typing import Any

from jpnb._utils.charsets import decode
from jpnb.errors import JpnbError
from jpnb.sources.document import Document, Request
from jpnb.sources.streams import Input
from jpnb.sources.tables.columns import (
    HEADER_SEARCH_ROWS,
    find_columns,
    keys_of,
    label_keys,
    name_key,
    preferring_usual,
    text_keys,
)
from jpnb.sources.tables.rows import is_empty, row_document

Record = dict[str, Any]


def looks_like_json_lines(file: Input) -> bool:
    return decode(file.head).lstrip().replace(" ", "")[:2] == '{"'


def read_records(file: Input) -> Iterator[Record]:
    """Yield an object for every line, an empty one for a blank line."""
    parse = json.JSONDecoder(strict=False).decode
    for number, line in enumerate(file.lines(), 1):
        try:
            # Files that were joined end to end keep their byte order marks.
            record = {} if line.isspace() else parse(line.removeprefix("\ufeff"))
        except (ValueError, RecursionError):
            record = None
        if not isinstance(record, dict):
            raise JpnbError(
                f"{file.name}: line {number} is not a JSON object. "
                'Write one whole object on each line, as in {"text": "...", "label": "..."}.'
            )
        yield record


def json_documents(file: Input, request: Request) -> Iterator[Document]:
    records = _filled_records(file, request)
    opening = list(islice(records, HEADER_SEARCH_ROWS))
    if not opening:
        return
    header = list(dict.fromkeys(key for _, record in opening for key in record))
    request = preferring_usual(request, [header])
    # Writers leave out nulls, so the first label may come on any line.
    lenient = replace(request, labels="not needed")
    wanted = text_keys(request) | label_keys(request) | keys_of([request.columns])
    known = set(header)
    columns = find_columns(header, lenient, file.name)
    prefix = f"{file.name}:" * request.several_sources
    for number, record in chain(opening, records):
        if not known.issuperset(record):
            for key in record:
                if key not in known and name_key(key) in wanted:
                    header.append(key)
                    known.add(key)
                    columns = find_columns(header, lenient, file.name)
        row = [record.get(key) for key in header]
        if columns.label is not None and isinstance(row[columns.label], list | dict):
            if request.labels != "not needed":
                raise JpnbError(
                    f"{file.name}: the label on line {number} is a list or an object. "
                    "Give each document one label."
                )
            row[columns.label] = None
        document = row_document(f"{prefix}{number}" if prefix else number, row, columns)
        if not request.lacks_label(document.label, "rows"):
            yield document
    find_columns(header, request, file.name)


def _filled_records(file: Input, request: Request) -> Iterator[tuple[int, Record]]:
    for number, record in enumerate(read_records(file), 1):
        if is_empty([*record.values()]):
            request.skipped["empty rows"] += 1
        else:
            yield number, record
