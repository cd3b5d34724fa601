"""Tables whose every row names its own cells, as in JSON Lines."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain, islice
from typing import Any

from jpnb.sources.document import Document, Request
from jpnb.sources.tables.cells import is_empty
from jpnb.sources.tables.columns import (
    CHECK,
    GUESS,
    GUESSED_TAGS,
    find_columns,
    keys_of,
    label_keys,
    name_key,
    text_names,
)
from jpnb.sources.tables.header_row import HEADER_SEARCH_ROWS
from jpnb.sources.tables.row_documents import RowReader

Record = dict[str, Any]


def record_documents(name: str, records: Iterable[Record], request: Request) -> Iterator[Document]:
    numbered = _filled_records(records, request)
    opening = list(islice(numbered, HEADER_SEARCH_ROWS))
    if not opening:
        return
    ours = [GUESS, GUESSED_TAGS, CHECK]
    wanted = label_keys(request) | keys_of([*text_names(request), request.columns, ours])
    # Writers leave out nulls, so the first label may come on any line.
    lenient = replace(request, labels="not needed")
    seen = dict.fromkeys(key for _, record in opening for key in record)
    find_columns(list(seen), lenient, name)  # An error lists all the keys.
    header = [key for key in seen if name_key(key) in wanted]
    reader = RowReader(header, find_columns(header, lenient, name), request, name)
    # Until a key for tags turns up, a row that leaves it out is taken to have none.
    missing_tags = () if request.tags and reader.columns.correct is None else None
    prefix = f"{name}:" * request.several_sources
    for number, record in chain(opening, numbered):
        if not record.keys() <= seen.keys():
            for key in record:
                if key not in seen and name_key(key) in wanted:
                    seen[key] = None
                    header.append(key)
                    reader.columns = find_columns(header, lenient, name)
        row = ["" if (value := record.get(key)) is None else value for key in header]
        document = reader.document(number, row, prefix)
        if reader.columns.label is None and document.label is None and request.labels == "required":
            document = document._replace(label=missing_tags)
        if not request.lacks_label(document.label, "rows"):
            yield document
    find_columns(list(seen), request, name)
    reader.finish()


def _filled_records(records: Iterable[Record], request: Request) -> Iterator[tuple[int, Record]]:
    for number, record in enumerate(records, 1):
        if is_empty([*record.values()]):
            request.skipped["empty rows"] += 1
        else:
            yield number, record
