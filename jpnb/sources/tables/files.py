"""Sending each kind of table file to its reader."""

from collections.abc import Iterator

from jpnb.sources.document import Document, Request
from jpnb.sources.formats import Format
from jpnb.sources.streams import Input
from jpnb.sources.tables.delimited import read_delimited
from jpnb.sources.tables.json_lines import json_records
from jpnb.sources.tables.lines import line_documents
from jpnb.sources.tables.parquet import parquet_records
from jpnb.sources.tables.records import record_documents
from jpnb.sources.tables.sheets import choose_sheets, sheet_documents
from jpnb.sources.tables.workbooks import read_workbook


def table_documents(
    file: Input, format: Format, folder_label: str | None, request: Request
) -> Iterator[Document]:
    """Yield the documents of a file whose format is one of `TABLES`."""
    if format is Format.DELIMITED:
        return sheet_documents(file.name, read_delimited(file, request), request)
    if format is Format.WORKBOOK:
        sheets = choose_sheets(read_workbook(file).sheets, request, file.name)
        return sheet_documents(file.name, sheets, request)
    if format is Format.JSON_LINES:
        return record_documents(file.name, json_records(file), request)
    if format is Format.PARQUET:
        return record_documents(file.name, parquet_records(file), request)
    return line_documents(file, folder_label, request)
