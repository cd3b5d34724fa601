"""Excel's old workbooks, .xls. An encrypted .xlsx comes in the same container."""

import io
from functools import cached_property
from typing import Any

from jpnb.errors import JpnbError
from jpnb.sources.tables.workbook_formats.base import Hidden, Size, WorkbookFormat

ENCRYPTED_PACKAGE = "EncryptedPackage".encode("utf-16-le")


class Xls(WorkbookFormat):
    @cached_property
    def _book(self) -> Any:
        """The workbook as xlrd reads it, which shares repeated texts; or the error that it gave."""
        import xlrd

        try:
            return xlrd.open_workbook(
                file_contents=self.data,
                logfile=io.StringIO(),
                formatting_info=True,
                ragged_rows=True,
                ignore_workbook_corruption=True,
            )
        except Exception as error:  # Damage raises errors of every kind.
            return error

    def is_encrypted(self) -> bool:
        failed = isinstance(self._book, Exception)
        return failed and (ENCRYPTED_PACKAGE in self.data or "encrypted" in str(self._book))

    def size(self) -> Size:
        if isinstance(self._book, Exception):
            return Size()  # Whether it can be read is for calamine to say.
        empty = repeated = 0
        for sheet in self._book.sheets():
            height = width = filled = 0
            for number in range(sheet.nrows):
                for index, cell in enumerate(sheet.row_values(number)):
                    if cell != "":
                        height, width, filled = number + 1, max(width, index + 1), filled + 1
                        repeated += 2 * len(cell) if isinstance(cell, str) else 0
            empty += height * width - filled
        return Size(empty, repeated)

    def hidden(self) -> dict[str, Hidden]:
        if isinstance(self._book, Exception):
            raise JpnbError(
                f"{self.name}: does not show which columns it hides. Open it, and save it as .xlsx."
            )
        return {
            sheet.name: Hidden(
                [range(n, n + 1) for n, row in sheet.rowinfo_map.items() if row.hidden],
                [range(n, n + 1) for n, c in sheet.colinfo_map.items() if c.hidden or not c.width],
            )
            for sheet in self._book.sheets()
        }
