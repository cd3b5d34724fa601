"""Excel and OpenDocument workbooks."""

import io
from collections.abc import Iterator
from typing import Any

from jpnb import limits
from jpnb.errors import JpnbError, LimitError
from jpnb.sources.archives import open_zip
from jpnb.sources.streams import Input
from jpnb.sources.tables.columns import Row
from jpnb.sources.tables.rows import Sheet
from jpnb.sources.tables.workbook_size import empty_ods_cells, empty_xlsx_cells

ENCRYPTED = "EncryptedPackage".encode("utf-16-le")


def read_workbook(file: Input) -> list[Sheet]:
    import python_calamine as calamine

    data = file.read(limits.ARCHIVE_ALLOWANCE_BYTES)
    if data.startswith(b"PK"):
        _check_size(file, data)
    try:
        book = calamine.load_workbook(io.BytesIO(data))
        sheets = [
            book.get_sheet_by_name(sheet.name, load_merged_cells=False)
            for sheet in book.sheets_metadata
            if sheet.typ == calamine.SheetTypeEnum.WorkSheet
        ]
    except (KeyboardInterrupt, SystemExit):
        raise
    except BaseException as error:  # A panic in the Rust library is not an Exception.
        if isinstance(error, calamine.PasswordError) or ENCRYPTED in data:
            raise JpnbError(f"{file.name}: is encrypted. Save it without a password.") from None
        if "limit exceeded" in str(error):
            raise _too_many_cells(file) from None
        raise JpnbError(
            f"{file.name}: is damaged or is not a workbook. Open it, and save it as .xlsx or CSV."
        ) from error
    return [Sheet(sheet.name, _rows(sheet), f"{file.name}, sheet {sheet.name}") for sheet in sheets]


def _rows(sheet: Any) -> Iterator[Row]:
    from python_calamine import CellError

    # The library keeps the empty rows above the cells, but not the empty columns before them.
    margin = [""] * (sheet.start[1] if sheet.start else 0)
    for row in sheet.iter_rows(preserve_errors=True):
        if CellError in map(type, row):
            row = [cell.value if isinstance(cell, CellError) else cell for cell in row]
        yield margin + row


def _check_size(file: Input, data: bytes) -> None:
    with open_zip(file, io.BytesIO(data)) as archive:
        cells = 0
        for member in archive.infolist():
            if member.filename.endswith(".xml"):
                count = empty_ods_cells if member.filename == "content.xml" else empty_xlsx_cells
                with archive.open(member) as xml:
                    cells += count(xml)
    if cells > limits.WORKBOOK_EMPTY_CELLS:
        raise _too_many_cells(file)


def _too_many_cells(file: Input) -> LimitError:
    return LimitError(
        f"{file.name}: spans over the limit of {limits.WORKBOOK_EMPTY_CELLS:,} empty cells. "
        "Delete stray cells far from the table (Ctrl+End finds the last), or save it as CSV."
    )
