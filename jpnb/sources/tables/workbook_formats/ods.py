"""OpenDocument spreadsheets, .ods."""

from functools import cached_property
from xml.parsers import expat

from jpnb.sources.tables.workbook_formats.base import Hidden, Size, WorkbookFormat

MANIFEST = "META-INF/manifest.xml"
CELLS = ("table:table-cell", "table:covered-table-cell")


class Ods(WorkbookFormat):
    def is_encrypted(self) -> bool:
        with self.archive() as archive:
            return MANIFEST in archive.namelist() and b"encryption-data" in archive.read(MANIFEST)

    def size(self) -> Size:
        scan = self._scan
        return Size(scan.earlier_cells + scan.height * scan.width - scan.filled, scan.repeated)

    def hidden(self) -> dict[str, Hidden]:
        return self._scan.sheets

    @cached_property
    def _scan(self) -> "_Scan":
        scan = _Scan()
        parser = expat.ParserCreate()
        parser.StartElementHandler, parser.CharacterDataHandler = scan.start, scan.text
        with self.archive() as archive, archive.open("content.xml") as xml:
            parser.ParseFile(xml)
        return scan


class _Scan:
    """Follows content.xml, in which one element may stand for a run of equal rows or cells."""

    def __init__(self) -> None:
        self.sheets: dict[str, Hidden] = {}
        self.hidden = Hidden()
        self.earlier_cells = self.height = self.width = self.filled = self.repeated = 0
        self.row = self.column = 0
        self.row_copies = self.copies = 1

    def start(self, tag: str, attributes: dict[str, str]) -> None:
        is_hidden = attributes.get("table:visibility", "visible") != "visible"
        if tag == "table:table":
            self.earlier_cells += self.height * self.width
            self.height = self.width = self.row = self.column = 0
            self.hidden = self.sheets[attributes.get("table:name", "")] = Hidden()
        elif tag == "table:table-row":
            self.row_copies = int(attributes.get("table:number-rows-repeated", 1))
            if is_hidden:
                self.hidden.rows.append(range(self.row, self.row + self.row_copies))
            self.row, self.column = self.row + self.row_copies, 0
        elif tag == "table:table-column" or tag in CELLS:
            columns = int(attributes.get("table:number-columns-repeated", 1))
            if is_hidden:
                self.hidden.columns.append(range(self.column, self.column + columns))
            self.column += columns
            self.copies = columns * self.row_copies
            if "office:value-type" in attributes:
                self.height, self.width = self.row, max(self.width, self.column)
                self.filled += 1
                self.text(attributes.get("office:string-value", ""))
        elif tag == "text:s":  # A run of spaces.
            self.repeated += self.copies * int(attributes.get("text:c", 1))

    def text(self, text: str) -> None:
        self.repeated += (self.copies - 1) * len(text.encode())
