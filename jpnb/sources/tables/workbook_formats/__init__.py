"""What calamine does not tell of a workbook: its size in memory, and what it hides."""

import io

from jpnb.errors import JpnbError
from jpnb.sources.archives import open_zip
from jpnb.sources.streams import Input
from jpnb.sources.tables.workbook_formats.base import WorkbookFormat
from jpnb.sources.tables.workbook_formats.ods import Ods
from jpnb.sources.tables.workbook_formats.xls import Xls
from jpnb.sources.tables.workbook_formats.xlsb import Xlsb
from jpnb.sources.tables.workbook_formats.xlsx import Xlsx


def inspect_workbook(file: Input, data: bytes) -> WorkbookFormat:
    """Tell a workbook's format by its content, and refuse it if it is encrypted."""
    kind: type[WorkbookFormat] = Xls
    if data.startswith(b"PK"):
        with open_zip(file, io.BytesIO(data)) as archive:
            names = {name.lower() for name in archive.namelist()}
        kind = Ods if "mimetype" in names or "content.xml" in names else Xlsx
        if "xl/workbook.bin" in names:
            kind = Xlsb
    workbook = kind(file.name, data)
    if workbook.is_encrypted():
        raise JpnbError(f"{file.name}: is encrypted. Save it without a password.")
    return workbook
