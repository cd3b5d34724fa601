"""Tables in memory: pandas DataFrames, and through narwhals those of Polars and Arrow."""

from collections.abc import Iterator
from typing import Any

from jpnb.sources.document import Document, Request
from jpnb.sources.locations import is_pandas_frame
from jpnb.sources.tables.cells import Row, is_empty
from jpnb.sources.tables.columns import find_columns
from jpnb.sources.tables.row_documents import RowReader

IndexedRows = Iterator[tuple[int | str, Row]]


def frame_documents(frame: Any, name: str, request: Request) -> Iterator[Document]:
    header, rows = _pandas_rows(frame) if is_pandas_frame(frame) else _narwhals_rows(frame)
    reader = RowReader(header, find_columns(header, request, name), request, name, keep_types=True)
    prefix = f"{name}:" * request.several_sources
    for index, row in rows:
        if is_empty(row) and not request.keep_empty_rows:
            request.skipped["empty rows"] += 1
            continue
        document = reader.document(index, row, prefix)
        if not request.lacks_label(document.label, "rows"):
            yield document
    reader.finish()


def _pandas_rows(frame: Any) -> tuple[list[str], IndexedRows]:
    # pandas is read directly, as narwhals drops the index and refuses repeated column names.
    cells = frame.astype(object).where(frame.notna(), "")
    rows = (
        (index if isinstance(index, int) else str(index), list(map(_plain, row)))
        for index, *row in cells.itertuples(name=None)
    )
    return [str(column) for column in frame.columns], rows


def _narwhals_rows(frame: Any) -> tuple[list[str], IndexedRows]:
    import narwhals

    table = narwhals.from_native(frame).lazy().collect()
    return table.columns, enumerate(list(map(_plain, row)) for row in table.iter_rows())


def _plain(cell: Any) -> Any:
    """Turn NumPy's arrays and scalars into Python's, and a missing value into ""."""
    if hasattr(cell, "tolist"):
        cell = cell.tolist()
    return "" if cell is None or (isinstance(cell, float) and cell != cell) else cell
