"""Writing our columns into one worksheet's XML, and leaving the rest of it as it is."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple
from xml.sax.saxutils import escape

from jpnb.errors import JpnbError
from jpnb.sources.tables.columns import CHECK, CORRECT
from jpnb.sources.tables.review.layout import REVIEW, WHY, Layout, Values
from jpnb.sources.tables.review.xml_text import Element
from jpnb.sources.tables.workbook_formats.xlsx import column_index, column_letters, is_hidden
from jpnb.sources.tables.writing import EXCEL_COLUMNS, excel_text, excel_value

ROW = re.compile(r"<((?:\w+:)?row)\b([^>]*?)(?:/>|>(.*?)</\1\s*>)", re.DOTALL)
CELL = re.compile(r"<((?:\w+:)?c)\b([^>]*?)(?:/>|>(.*?)</\1\s*>)", re.DOTALL)
ROW_NUMBER = re.compile(r"""\br\s*=\s*["'](\d+)""")
CELL_COLUMN = re.compile(r"""\br\s*=\s*["']([A-Z]+)""")
FORMULA = re.compile(r"<(?:\w+:)?f[\s/>]")
REFERENCE = re.compile(r"([A-Z]+)\$?(\d*)")

BEFORE_COLUMNS = ("sheetPr", "dimension", "sheetViews", "sheetFormatPr")
BEFORE_VALIDATIONS = (
    *("sheetData", "sheetCalcPr", "sheetProtection", "protectedRanges", "scenarios", "autoFilter"),
    *("sortState", "dataConsolidate", "customSheetViews", "mergeCells", "phoneticPr"),
    "conditionalFormatting",
)
WIDTHS = {WHY: 48, "jpnb_tags": 24}
USUAL_WIDTH = 17


class SheetEdit(NamedTuple):
    header: Sequence[str]
    header_number: int
    inputs: Sequence[int]
    """The columns that the model read."""
    layout: Layout
    rows: Mapping[int, Values]
    """By row number, the header too."""


class Styles(NamedTuple):
    """Places among the workbook's cell formats."""

    probability: int = 0
    correction: int = 0
    marked: int = 0


class Area(NamedTuple):
    """A range of cells. Columns count from 0, and rows from 1."""

    left: int
    top: int
    right: int
    bottom: int

    @classmethod
    def of(cls, reference: str) -> "Area":
        corners = REFERENCE.findall(reference) or [("A", "")]
        (left, top), (right, bottom) = corners[0], corners[-1]
        return cls(column_index(left), int(top or 1), column_index(right), int(bottom or 2**20))

    def __str__(self) -> str:
        return f"{column_letters(self.left)}{self.top}:{column_letters(self.right)}{self.bottom}"


class SheetEditor:
    """Adds or refreshes our columns in a <worksheet>."""

    def __init__(self, root: Element, edit: SheetEdit, styles: Styles) -> None:
        self.root, self.edit, self.styles = root, edit, styles
        self.data = root.require("sheetData", after=(*BEFORE_COLUMNS, "cols"))
        columns = root.find("cols")
        self.hidden = [
            range(int(run.get("min")) - 1, int(run.get("max")))
            for run in (columns.children if columns else ())
            if is_hidden(run.attributes)
        ]
        self.first_free = self._last_used_column() + 1
        self.positions = dict(
            zip(edit.layout.names, edit.layout.positions(self.first_free), strict=True)
        )
        self.added = {name: at for name, at in self.positions.items() if at >= self.first_free}
        self.replaced_formula = False
        if max(self.positions.values()) >= EXCEL_COLUMNS:
            raise JpnbError(
                f"The answers do not fit, as Excel holds at most {EXCEL_COLUMNS:,} columns. "
                "Give --top 3, or save as .csv."
            )

    def write_cells(self) -> None:
        self.data.content = "".join(
            self._edited_row(number, row) if number in self.edit.rows else row[0]
            for number, row in self._rows()
        )
        if dimension := self.root.find("dimension"):
            area = Area.of(dimension.get("ref"))
            dimension.set(ref=area._replace(right=max(area.right, *self.positions.values())))

    def size_columns(self) -> None:
        """Give the new columns widths, cutting them out of any run of columns that covers them."""
        if not self.added:
            return
        columns = self.root.require("cols", after=BEFORE_COLUMNS)
        first, last = self.first_free + 1, self.first_free + len(self.added)
        runs = [(int(run.get("min")), int(run.get("max")), run) for run in columns.children]
        before = [run.copy().set(max=min(b, first - 1)) for a, b, run in runs if a < first]
        after = [run.copy().set(min=max(a, last + 1)) for a, b, run in runs if b > last]
        # The strongest words would show what a hidden column holds.
        to_hide = (CHECK, WHY) if any(map(self._is_hidden, self.edit.inputs)) else (CHECK,)
        ours = [
            columns.new("col", min=at + 1, max=at + 1, width=WIDTHS.get(name, USUAL_WIDTH)).set(
                customWidth=1, hidden=1 if name in to_hide else None
            )
            for name, at in self.added.items()
        ]
        columns.replace_children([*before, *ours, *after])

    def offer_choices(self, formula: str, *, several: bool) -> None:
        """Put a dropdown on the corrections, in place of an earlier round's."""
        column = self.positions[CORRECT]
        validations = self.root.require("dataValidations", after=BEFORE_VALIDATIONS)
        validations.replace_children(
            each
            for each in validations.children
            if not all(
                area.left == area.right == column
                for area in map(Area.of, each.get("sqref").split())
            )
        )
        top = self.edit.header_number + 1
        validation = validations.add(
            "dataValidation",
            type="list",
            # A warning catches a slip of the hand, and still lets a new label in.
            errorStyle="warning",
            allowBlank=1,
            showErrorMessage=int(not several),
            sqref=Area(column, top, column, max(top, *self.edit.rows)),
        )
        validation.add("formula1", escape(formula))
        validations.set(count=len(validations.children))

    def widen_filter(self) -> Area | None:
        """Take the new columns into the sheet's filter, or sorting would leave them behind."""
        if not self.added or (autofilter := self.root.find("autoFilter")) is None:
            return None
        area = Area.of(autofilter.get("ref"))
        between = self.edit.header[area.right + 1 : self.first_free]
        is_one_table = sum(map(bool, between)) == self.first_free - area.right - 1
        if area.top > self.edit.header_number or not is_one_table:
            return None
        area = area._replace(right=max(self.added.values()))
        autofilter.set(ref=area)
        return area

    def widen_table(self, table: Element) -> None:
        """Take the new columns into an Excel table that ends beside them, for the same reason."""
        area, columns = Area.of(table.get("ref")), table.find("tableColumns")
        # A query owns the columns of its table.
        is_plain = table.get("tableType", "worksheet") == "worksheet"
        is_ours = (area.top, area.right + 1) == (self.edit.header_number, self.first_free)
        names_differ = len({name.casefold() for name in self.added}) == len(self.added)
        if not (columns and self.added and is_plain and is_ours and names_differ):
            return
        last_id = max(int(column.get("id")) for column in columns.children)
        for id, name in enumerate(self.added, last_id + 1):
            columns.add("tableColumn", id=id, name=excel_text(name).replace("\n", "_x000a_"))
        columns.set(count=len(columns.children))
        for element in filter(None, (table, table.find("autoFilter"))):
            element.set(ref=Area.of(element.get("ref"))._replace(right=max(self.added.values())))

    def _is_hidden(self, column: int) -> bool:
        return any(column in run for run in self.hidden)

    def _rows(self) -> Iterator[tuple[int, re.Match[str]]]:
        number = 0
        for row in ROW.finditer(self.data.content):
            given = ROW_NUMBER.search(row[2])
            number = int(given[1]) if given else number + 1
            yield number, row

    def _last_used_column(self) -> int:
        """Find the last column that the table fills. A title may reach over ours, unless hidden."""
        top = self.edit.header_number
        last = max(index for index, name in enumerate(self.edit.header) if name)
        for number, row in self._rows():
            for column, cell in _cells(row):
                if column > last and cell[3] and (number >= top or self._is_hidden(column)):
                    last = column
        merged = self.root.find("mergeCells")
        areas = [Area.of(each.get("ref")) for each in (merged.children if merged else ())]
        return max([last, *(area.right for area in areas if area.bottom >= top)])

    def _edited_row(self, number: int, row: re.Match[str]) -> str:
        cells = {}
        header_style = "0"
        for column, cell in _cells(row):
            cells[column] = cell[0]
            if not CELL_COLUMN.search(cell[2]):
                # Its place follows from its neighbours, which may go.
                cells[column] = cell[0].replace(
                    cell[1], f'{cell[1]} r="{column_letters(column)}{number}"', 1
                )
            if number == self.edit.header_number and column < self.first_free and cell[3]:
                header_style = Element("", "c", cell[2]).get("s", "0")
        for (name, column), value in zip(
            self.positions.items(), self.edit.rows[number], strict=True
        ):
            if value is None and (number == self.edit.header_number or column < self.first_free):
                continue
            self.replaced_formula |= column in cells and bool(FORMULA.search(cells[column]))
            style = header_style if number == self.edit.header_number else self._style(name, value)
            cells[column] = cell_xml(
                self.data.prefix, f"{column_letters(column)}{number}", value, style
            )
        # The spans are only a hint of which columns the row fills.
        attributes = re.sub(r"""\sspans\s*=\s*["'][^"']*["']""", "", row[2])
        return f"<{row[1]}{attributes}>{''.join(map(cells.__getitem__, sorted(cells)))}</{row[1]}>"

    def _style(self, name: str, value: Any) -> int:
        if name == CORRECT:
            return self.styles.correction
        if name == REVIEW:
            return self.styles.marked if value else 0
        is_probability = name == "jpnb_probability" or name.startswith("jpnb_p(")
        return self.styles.probability if is_probability else 0


def _cells(row: re.Match[str]) -> Iterator[tuple[int, re.Match[str]]]:
    column = -1
    for cell in CELL.finditer(row[3] or ""):
        given = CELL_COLUMN.search(cell[2])
        column = column_index(given[1]) if given else column + 1
        yield column, cell


def cell_xml(prefix: str, reference: str, value: Any, style: object = 0) -> str:
    """Write a cell. A text is always a text, and never a formula."""
    value, opening = excel_value(value), f'<{prefix}c r="{reference}" s="{style}"'
    if value is None:
        return f"{opening}/>"
    if isinstance(value, str):
        text = f'<{prefix}t xml:space="preserve">{escape(excel_text(value))}</{prefix}t>'
        return f'{opening} t="inlineStr"><{prefix}is>{text}</{prefix}is></{prefix}c>'
    if isinstance(value, bool):
        return f'{opening} t="b"><{prefix}v>{value:d}</{prefix}v></{prefix}c>'
    return f"{opening}><{prefix}v>{value!r}</{prefix}v></{prefix}c>"
