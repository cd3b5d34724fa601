"""The name under which dispatch.py reads sheets, until it calls files.py."""

from collections.abc import Iterator
from typing import Any

from jpnb.sources.document import Document, Request
from jpnb.sources.tables.sheets import choose_sheets, sheet_documents


def table_documents(name: str, read: Any, request: Request) -> Iterator[Document]:
    sheets = read if isinstance(read, list) else choose_sheets(read.sheets, request, name)
    return sheet_documents(name, sheets, request)
