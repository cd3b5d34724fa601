"""Excel and OpenDocument workbooks."""

import io
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any, NamedTuple

from jpnb import limits
from jpnb.errors import JpnbError, LimitError
from jpnb.sources.streams import Input
from jpnb.sources.tables.cells import Row
from jpnb.sources.tables.sheets import Sheet

if TYPE_CHECKING:
    from jpnb.sources.tables.workbook_formats.base import WorkbookFormat


class Workbook(NamedTuple):
    sheets: list[Sheet]
    format: "WorkbookFormat"


def read_workbook(file: Input) -> Workbook:
    import python_calamine as calamine

    from jpnb.sources.tables.workbook_formats import inspect_workbook

    data = file.read(limits.ARCHIVE_ALLOWANCE_BYTES)
    format = inspect_workbook(file, data)
    size = format.size()
    if size.empty_cells > limits.WORKBOOK_EMPTY_CELLS:
        raise _too_many_cells(file)
    file.expansion.add_unpacked(size.repeated_bytes)
    with _reporting_failure(file):
        book = calamine.load_workbook(io.BytesIO(data))
    sheets = [
        Sheet(
            each.name,
            _rows(file, book, each.name),
            f"{file.name}, sheet {each.name}",
            _state(each.visible),
        )
        for each in book.sheets_metadata
        if each.typ == calamine.SheetTypeEnum.WorkSheet
    ]
    return Workbook(sheets, format)


def _state(visibility: Any) -> str:
    from python_calamine import SheetVisibleEnum

    if visibility == SheetVisibleEnum.Visible:
        return "visible"
    return "hidden" if visibility == SheetVisibleEnum.Hidden else "veryHidden"


def _rows(file: Input, book: Any, name: str) -> Iterator[Row]:
    from python_calamine import CellError

    with _reporting_failure(file):
        sheet = book.get_sheet_by_name(name, load_merged_cells=False)
    # The library keeps the empty rows above the cells, but not the empty columns before them.
    margin = [""] * (sheet.start[1] if sheet.start else 0)
    for row in sheet.iter_rows(preserve_errors=True):
        if CellError in map(type, row):
            row = [cell.value if isinstance(cell, CellError) else cell for cell in row]
        yield margin + row


@contextmanager
def _reporting_failure(file: Input) -> Iterator[None]:
    try:
        yield
    except (KeyboardInterrupt, SystemExit):
        raise
    except BaseException as error:  # A panic in the Rust library is not an Exception.
        if "limit exceeded" in str(error):
            raise _too_many_cells(file) from None
        raise JpnbError(
            f"{file.name}: is damaged or is not a workbook. Open it, and save it as .xlsx or CSV."
        ) from error


def _too_many_cells(file: Input) -> LimitError:
    return LimitError(
        f"{file.name}: spans over the limit of {limits.WORKBOOK_EMPTY_CELLS:,} empty cells. "
        "Delete stray cells far from the table (Ctrl+End finds the last), or save it as CSV."
    )
