"""Excel's XML workbooks: .xlsx and .xlsm."""

import re
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from typing import IO
from xml.etree import ElementTree
from xml.parsers import expat
from zipfile import ZipFile

from jpnb.sources.streams import BLOCK_BYTES
from jpnb.sources.tables.workbook_formats.base import Hidden, Size, WorkbookFormat
from jpnb.sources.tables.workbook_formats.package import relationships, workbook_part

# A cell that is only formatted has no content, and takes no memory.
FILLED_CELL = re.compile(
    rb"""[<:]c\s[^<>]{0,80}?\br=["']([A-Z]{1,3})(\d{1,9})["'][^<>]{0,80}(?<!/)>(?!</)"""
)
SHARED_STRING_CELL = re.compile(
    rb"""t\s*=\s*["']s["'][^<>]{0,200}>\s*<[\w:]*v[^<>]*>\s*(\d{1,9})"""
)
CELL_OPENING = re.compile(rb"<(?:\w+:)?c\s|<[\w:]*\Z")
SHARED_STRING = re.compile(rb"<(?:\w+:)?si[\s/>]")
TRUE = ("1", "true")


class Xlsx(WorkbookFormat):
    def size(self) -> Size:
        empty = repeated = 0
        with self.archive() as archive:
            names = [name for name in archive.namelist() if name.lower().endswith(".xml")]
            lengths: list[int] = []
            for name in [name for name in names if "sharedstrings" in name.lower()]:
                lengths += map(len, SHARED_STRING.split(archive.read(name))[1:])
                names.remove(name)
            for name in names:
                with archive.open(name) as xml:
                    size = _sheet_size(xml, lengths)
                empty, repeated = empty + size.empty_cells, repeated + size.repeated_bytes
        return Size(empty, repeated)

    def hidden(self) -> dict[str, Hidden]:
        with self.archive() as archive:
            return {name: _hidden(archive, part) for name, part in sheet_parts(archive).items()}


def sheet_parts(archive: ZipFile) -> dict[str, str]:
    """Return the part that holds each sheet, by the sheet's name."""
    workbook = workbook_part(archive)
    related = relationships(archive, workbook)
    return {
        sheet.attrib["name"]: related[value].part
        for sheet in ElementTree.fromstring(archive.read(workbook)).iterfind("{*}sheets/{*}sheet")
        for key, value in sheet.items()
        if key.endswith("}id") and value in related
    }


@cache
def column_letters(index: int) -> str:
    """Return A for 0, and AA for 26."""
    before, last = divmod(index, 26)
    return (column_letters(before - 1) if before else "") + chr(65 + last)


@cache
def column_index(letters: str) -> int:
    """Return 0 for A, and 26 for AA."""
    return sum((ord(each) - 64) * 26**place for place, each in enumerate(reversed(letters))) - 1


def is_hidden(attributes: dict[str, str]) -> bool:
    """Tell whether a <row> or <col> is hidden, or shrunk to nothing."""
    with suppress(ValueError):
        if float(attributes.get("width", attributes.get("ht", "1"))) == 0:
            return True
    return attributes.get("hidden") in TRUE


def _sheet_size(xml: IO[bytes], string_lengths: list[int]) -> Size:
    height = width = filled = repeated = 0
    for block in _whole_cells(xml):
        if cells := FILLED_CELL.findall(block):
            filled += len(cells)
            columns, rows = map(set, zip(*cells, strict=True))
            height = max(height, *map(int, rows))
            width = max(width, *(column_index(letters.decode()) + 1 for letters in columns))
        places = map(int, SHARED_STRING_CELL.findall(block))
        repeated += sum(string_lengths[place] for place in places if place < len(string_lengths))
    return Size(max(height * width - filled, 0), repeated)


def _whole_cells(xml: IO[bytes]) -> Iterator[bytes]:
    """Yield the XML in blocks that are not cut inside a cell's opening."""
    rest = b""
    while more := xml.read(BLOCK_BYTES):
        block = rest + more
        last = CELL_OPENING.search(block, max(len(block) - 1000, 0))
        end = last.start() if last else len(block)
        yield block[:end]
        rest = block[end:]
    yield rest


def _hidden(archive: ZipFile, part: str) -> Hidden:
    hidden, row = Hidden(), 0

    def start(tag: str, attributes: dict[str, str]) -> None:
        nonlocal row
        name = tag.rpartition(":")[2]
        if name == "row":
            row = int(attributes.get("r", row + 1))
            if is_hidden(attributes):
                hidden.rows.append(range(row - 1, row))
        elif name == "col" and is_hidden(attributes):
            hidden.columns.append(range(int(attributes["min"]) - 1, int(attributes["max"])))

    parser = expat.ParserCreate()
    parser.StartElementHandler = start
    with archive.open(part) as xml:
        parser.ParseFile(xml)
    return hidden
