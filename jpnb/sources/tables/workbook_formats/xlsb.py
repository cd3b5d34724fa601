"""Excel's binary workbooks, .xlsb, whose records [MS-XLSB] describes."""

import struct
from collections.abc import Iterator

from jpnb.sources.streams import reporting_damage
from jpnb.sources.tables.workbook_formats.base import Hidden, Size, WorkbookFormat
from jpnb.sources.tables.workbook_formats.package import relationships

WORKBOOK = "xl/workbook.bin"
# BrtRowHdr, BrtCellIsst, BrtSSTItem, BrtColInfo and BrtBundleSh.
ROW, SHARED_STRING_CELL, SHARED_STRING, COLUMNS, SHEET = 0, 7, 19, 60, 156
FILLED_CELLS = range(2, 12)
ROW_IS_HIDDEN, COLUMNS_ARE_HIDDEN = 0x10, 0x01


class Xlsb(WorkbookFormat):
    def size(self) -> Size:
        empty = repeated = 0
        with reporting_damage(self.name, struct.error), self.archive() as archive:
            parts = relationships(archive, WORKBOOK).values()
            lengths = [
                len(body)
                for each in parts
                if each.kind == "sharedStrings"
                for kind, body in _records(archive.read(each.part))
                if kind == SHARED_STRING
            ]
            for part in {each.part for each in parts if each.kind == "worksheet"}:
                height = width = filled = row = 0
                for kind, body in _records(archive.read(part)):
                    if kind == ROW:
                        row = _number(body, 0)
                    elif kind in FILLED_CELLS:
                        height, width = max(height, row + 1), max(width, _number(body, 0) + 1)
                        filled += 1
                        repeated += lengths[_number(body, 8)] if kind == SHARED_STRING_CELL else 0
                empty += height * width - filled
        return Size(empty, repeated)

    def hidden(self) -> dict[str, Hidden]:
        sheets = {}
        with reporting_damage(self.name, struct.error), self.archive() as archive:
            related = relationships(archive, WORKBOOK)
            for kind, body in _records(archive.read(WORKBOOK)):
                if kind == SHEET:
                    id, end = _text(body, 8)
                    if id in related:
                        sheets[_text(body, end)[0]] = _hidden(archive.read(related[id].part))
        return sheets


def _hidden(sheet: bytes) -> Hidden:
    hidden = Hidden()
    for kind, body in _records(sheet):
        if kind == ROW and body[11] & ROW_IS_HIDDEN:
            hidden.rows.append(range(_number(body, 0), _number(body, 0) + 1))
        elif kind == COLUMNS and (body[16] & COLUMNS_ARE_HIDDEN or not _number(body, 8)):
            hidden.columns.append(range(_number(body, 0), _number(body, 4) + 1))
    return hidden


def _records(data: bytes) -> Iterator[tuple[int, bytes]]:
    place = 0
    while place < len(data):
        kind, place = _varint(data, place)
        size, place = _varint(data, place)
        yield kind, data[place : place + size]
        place += size


def _varint(data: bytes, place: int) -> tuple[int, int]:
    """Return a number of up to four bytes, seven bits to each, and the place after it."""
    value = 0
    for shift in (0, 7, 14, 21):
        value |= (data[place] & 0x7F) << shift
        place += 1
        if data[place - 1] < 0x80:
            break
    return value, place


def _number(body: bytes, place: int) -> int:
    return struct.unpack_from("<I", body, place)[0]


def _text(body: bytes, place: int) -> tuple[str, int]:
    end = place + 4 + 2 * _number(body, place)
    return body[place + 4 : end].decode("utf-16-le", "replace"), end
