"""Counting a workbook's empty cells before it is loaded.

calamine holds a sheet as a full rectangle, which one far-away cell makes enormous.
"""

import re
from contextlib import suppress
from typing import IO

from jpnb.sources.streams import BLOCK_BYTES

# A cell that is only formatted has no content, and takes no memory.
FILLED_CELL = re.compile(rb'[<:]c\s[^<>]{0,80}?\br="([A-Z]{1,3})(\d{1,9})"[^<>]{0,80}(?<!/)>(?!</)')


def empty_xlsx_cells(xml: IO[bytes]) -> int:
    height = width = filled = 0
    block = b""
    while more := xml.read(BLOCK_BYTES):
        # A tag that the last block cut in two is found in this one.
        block = block[-200:] + more
        if cells := FILLED_CELL.findall(block):
            filled += len(cells)
            columns, rows = map(set, zip(*cells, strict=True))
            height = max(height, *map(int, rows))
            width = max(width, *map(_column_number, columns))
    return height * width - filled


def _column_number(letters: bytes) -> int:
    return sum((letter - 64) * 26**place for place, letter in enumerate(reversed(letters)))


def empty_ods_cells(xml: IO[bytes]) -> int:
    from xml.parsers import expat

    earlier_sheets = height = width = filled = row = column = 0

    def start(tag: str, attributes: dict[str, str]) -> None:
        nonlocal earlier_sheets, height, width, filled, row, column
        if tag == "table:table":
            earlier_sheets += height * width
            height = width = row = 0
        elif tag == "table:table-row":
            row += int(attributes.get("table:number-rows-repeated", 1))
            column = 0
        elif tag in ("table:table-cell", "table:covered-table-cell"):
            column += int(attributes.get("table:number-columns-repeated", 1))
            if "office:value-type" in attributes:
                height, width, filled = row, max(width, column), filled + 1

    parser = expat.ParserCreate()
    parser.StartElementHandler = start
    with suppress(expat.ExpatError):  # Whether it can be read is for calamine to say.
        parser.ParseFile(xml)
    return earlier_sheets + height * width - filled
