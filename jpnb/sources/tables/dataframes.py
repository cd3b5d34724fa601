"""pandas DataFrames, read through their own methods so that pandas is never imported here."""

from collections.abc import Iterator
from typing import Any

from jpnb.sources.document import Document, Request, clean_label
from jpnb.sources.tables.columns import find_columns
from jpnb.sources.tables.rows import is_empty, row_document


def frame_documents(frame: Any, name: str, request: Request) -> Iterator[Document]:
    columns = find_columns([str(column) for column in frame.columns], request, name)
    cells = frame.astype(object).where(frame.notna(), "")
    for index, *row in cells.itertuples(name=None):
        if is_empty(row):
            request.skipped["empty rows"] += 1
            continue
        id = index if isinstance(index, int) else str(index)
        document = row_document(f"{name}:{id}" if request.several_sources else id, row, columns)
        label = None if columns.label is None else row[columns.label]
        if isinstance(label, str):
            label = clean_label(label)
        if not request.lacks_label(label, "rows"):
            yield document._replace(label=label)
