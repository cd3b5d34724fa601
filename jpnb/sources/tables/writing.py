"""Writing rows for spreadsheets, so that text stays text."""

import csv
import datetime
import io
import math
import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Any, BinaryIO, TextIO

from jpnb._utils.files import StrPath, replacing
from jpnb.errors import JpnbError
from jpnb.sources.tables.cells import guarded

if TYPE_CHECKING:
    from jpnb.sources.tables.workbook_formats.base import Hidden

Rows = Iterable[Iterable[Any]]

SEPARATORS = {".csv": ",", ".tsv": "\t"}
EXCEL_CELL_CHARACTERS = 32_767
EXCEL_ROWS = 1_048_576
EXCEL_COLUMNS = 16_384
EXCEL_DIGITS = 15

# A workbook writes as _xHHHH_ what XML cannot hold, and so also a "_" that would read as that.
NEEDS_ESCAPE = re.compile(r"[\0-\x08\x0b-\x1f]|_(?=x[0-9A-Fa-f]{4})")
NOT_CHARACTERS = re.compile("[\ud800-\udfff\ufffe\uffff]")


def write_csv(file: TextIO, header: Iterable[str], rows: Rows) -> None:
    """Write CSV in which no cell opens as a formula."""
    _write_delimited(file, chain([header], rows), ",", "\n")


def save_table(path: StrPath, header: Iterable[str], rows: Rows) -> None:
    """Save one table as .csv, .tsv or .xlsx."""
    save_sheets(path, [("Sheet1", chain([header], rows))])


def save_sheets(path: StrPath, sheets: Iterable[tuple[str, Rows]]) -> None:
    """Save named sheets as .xlsx, or a single one as .csv or .tsv."""
    suffix = Path(path).suffix.lower()
    sheets = list(sheets)
    if suffix != ".xlsx" and suffix not in SEPARATORS:
        raise JpnbError(f"{path}: is not a table's name. End it in .csv, .tsv or .xlsx.")
    if suffix != ".xlsx" and len(sheets) > 1:
        raise JpnbError(f"{path}: cannot hold {len(sheets)} sheets. End its name in .xlsx.")
    with replacing(path) as file:
        if suffix == ".xlsx":
            write_workbook(file, sheets, path)
        else:
            # Without the byte order mark, Japanese Excel reads the file as CP932.
            text = io.TextIOWrapper(file, encoding="utf-8-sig", newline="")
            for _, rows in sheets:
                _write_delimited(text, rows, SEPARATORS[suffix], "\r\n")
            text.detach()


def _write_delimited(file: TextIO, rows: Rows, separator: str, line_end: str) -> None:
    # The csv module quotes only the line breaks that its own rows end in, so those are CRLF.
    line = io.StringIO(newline="")
    writer = csv.writer(line, delimiter=separator)
    for row in rows:
        writer.writerow(map(guarded, row))
        file.write(NOT_CHARACTERS.sub("\ufffd", line.getvalue()[:-2]) + line_end)
        line.seek(0)
        line.truncate()


def write_workbook(
    file: BinaryIO,
    sheets: list[tuple[str, Rows]],
    path: StrPath,
    *,
    hidden: Mapping[str, "Hidden"] = {},
    states: Mapping[str, str] = {},
) -> list[str]:
    """Write sheets of values, hiding what `hidden` and `states` say. Return the sheets' titles."""
    from openpyxl import Workbook
    from openpyxl.cell import WriteOnlyCell
    from openpyxl.utils import get_column_letter

    def cell(value: Any, number: int) -> Any:
        value = excel_value(value)
        # openpyxl's `value` setter would make formulas of some texts and cut others short,
        # and its writer would round a float's last digit.
        if isinstance(value, float):
            made = WriteOnlyCell(sheet, value)
            made._value = repr(value)
        elif isinstance(value, str):
            if len(value.encode("utf-16-le", "surrogatepass")) > 2 * EXCEL_CELL_CHARACTERS:
                raise _too_big(path, f"{EXCEL_CELL_CHARACTERS:,} characters in a cell", number)
            made = WriteOnlyCell(sheet, "")
            made._value = excel_text(value)
        else:
            return value
        return made

    book = Workbook(write_only=True)
    try:
        for name, rows in sheets:
            sheet = book.create_sheet(re.sub(r"[\\/*?:\[\]\0-\x1f]", "_", name))
            sheet.sheet_format.defaultColWidth = 19  # Any narrower, a date shows as ####.
            sheet.sheet_state = states.get(name, "visible")
            hidden_rows = hidden[name].row_set(EXCEL_ROWS) if name in hidden else ()
            for index in hidden[name].column_set(EXCEL_COLUMNS) if name in hidden else ():
                sheet.column_dimensions[get_column_letter(index + 1)].hidden = True
            for number, row in enumerate(rows, 1):
                if number - 1 in hidden_rows:
                    sheet.row_dimensions[number].hidden = True
                cells = [cell(value, number) for value in row]
                if number > EXCEL_ROWS or len(cells) > EXCEL_COLUMNS:
                    raise _too_big(path, f"{EXCEL_ROWS:,} rows, {EXCEL_COLUMNS:,} columns", number)
                sheet.append(cells)
    except BaseException:
        # Only saving makes openpyxl close and delete the temporary files that hold the rows.
        with suppress(Exception):
            book.save(file)
        raise
    book.active = next((n for n, each in enumerate(book) if each.sheet_state == "visible"), 0)
    book.save(file)
    return book.sheetnames


def excel_text(text: str) -> str:
    """Escape what a workbook's XML cannot hold."""
    text = NOT_CHARACTERS.sub("\ufffd", text)
    return NEEDS_ESCAPE.sub(lambda match: f"_x{ord(match[0]):04X}_", text)


def excel_value(value: Any) -> Any:
    """Keep the type of what Excel can hold exactly, and make text of the rest."""
    if hasattr(value, "item"):  # A NumPy scalar.
        value = value.item()
    if value is None or value == "" or value != value:
        return None
    if isinstance(value, int):
        return value if abs(value) < 10**EXCEL_DIGITS else str(value)
    if isinstance(value, float) and math.isfinite(value):
        return value
    is_time = isinstance(value, datetime.date | datetime.time | datetime.timedelta)
    return value if is_time and getattr(value, "tzinfo", None) is None else str(value)


def _too_big(path: StrPath, most: str, number: int) -> JpnbError:
    return JpnbError(
        f"{path}: row {number} does not fit, as Excel holds at most {most}. Save as .csv instead."
    )
