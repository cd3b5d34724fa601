"""Rows and summaries as aligned tables, JSON or CSV."""

import codecs
import json
import re
import sys
from collections.abc import Iterable, Sequence
from functools import cache
from itertools import chain, islice
from typing import Any

from jpnb.cli.terminal import ACTIVE, inert

# A table streams, so its columns are as wide as these first rows need.
ROWS_MEASURED = 500


def print_table(header: Sequence[str], rows: Iterable[Sequence[Any]], indent: int = 0) -> None:
    """Numbers align to the right. An empty header prints no line."""
    from rich.cells import cell_len

    rows = iter(rows)
    first = list(islice(rows, ROWS_MEASURED))
    top = [header] if header else []
    columns = zip(*top, *first, strict=True)
    widths = [max(cell_len(cell_text(cell)) for cell in column) for column in columns]
    to_right = [
        all(is_number(row[index]) or row[index] is None for row in first)
        for index in range(len(widths))
    ]
    for row in chain(top, first, rows):
        cells = []
        for text, width, right in zip(map(cell_text, row), widths, to_right, strict=True):
            padding = " " * (width - cell_len(text))
            cells.append(padding + text if right else text + padding)
        sys.stdout.write(" " * indent + "  ".join(cells).rstrip() + "\n")


def is_number(cell: Any) -> bool:
    return isinstance(cell, int | float) and not isinstance(cell, bool)


def cell_text(cell: Any) -> str:
    if is_number(cell):
        return f"{cell:.3f}" if isinstance(cell, float) else f"{cell:,}"
    return "" if cell is None else inert(cell)


def json_line(value: Any, *, ascii_only: bool = False) -> str:
    text = json_encoder(ascii_only).encode(value)
    return text if text.isprintable() else re.sub(ACTIVE, lambda m: f"\\u{ord(m[0]):04x}", text)


@cache
def json_encoder(ascii_only: bool) -> json.JSONEncoder:
    return json.JSONEncoder(ensure_ascii=ascii_only, default=lambda number: number.item())


def print_json(value: Any) -> None:
    """One line. Where stdout is not UTF-8, JSON's own escapes keep every character."""
    is_utf8 = codecs.lookup(sys.stdout.encoding or "utf-8").name == "utf-8"
    sys.stdout.write(json_line(value, ascii_only=not is_utf8) + "\n")


def print_csv(header: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    from jpnb.sources.tables.writing import write_csv

    if sys.stdout.isatty():
        header = list(map(inert, header))
        rows = ([inert(cell) if isinstance(cell, str) else cell for cell in row] for row in rows)
    write_csv(sys.stdout, header, rows)


def print_rows(header: Sequence[str], rows: Iterable[Sequence[Any]], form: str) -> None:
    """`form` is "table", "jsonl" or "csv"."""
    if form == "jsonl":
        for row in rows:
            print_json(dict(zip(header, row, strict=True)))
    else:
        (print_csv if form == "csv" else print_table)(header, rows)


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
