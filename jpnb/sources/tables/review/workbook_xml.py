"""Copying an .xlsx package with our columns added. Parts that need no change are not touched."""

import io
import posixpath
import re
from collections.abc import Mapping, Sequence
from itertools import count
from pathlib import Path
from typing import BinaryIO
from xml.sax.saxutils import escape, unescape
from zipfile import ZIP_DEFLATED, ZipFile

from jpnb._utils.files import StrPath
from jpnb.sources.tables.review.sheet_xml import (
    Area,
    SheetEdit,
    SheetEditor,
    Styles,
    cell_xml,
)
from jpnb.sources.tables.review.xml_text import Element, parse, serialize
from jpnb.sources.tables.sheets import LABELS_SHEET
from jpnb.sources.tables.workbook_formats.package import (
    related_parts,
    relationships,
    relationships_part,
    stored_name,
    workbook_part,
)
from jpnb.sources.tables.workbook_formats.xlsx import sheet_parts

CONTENT_TYPES = "[Content_Types].xml"
SPREADSHEET = "application/vnd.openxmlformats-officedocument.spreadsheetml"
WORKBOOK_TYPES = {
    ".xlsx": f"{SPREADSHEET}.sheet.main+xml",
    ".xlsm": "application/vnd.ms-excel.sheet.macroEnabled.main+xml",
}
# Excel's limit for a dropdown whose choices are written into its formula.
LONGEST_INLINE_LIST = 255
TWO_DECIMALS, AS_TEXT = 2, 49
PALE_YELLOW, ORANGE = "FFFFF9DB", "FFFFD8A8"


def edit_workbook(
    data: bytes,
    edits: Mapping[str, SheetEdit],
    choices: Sequence[str],
    file: BinaryIO,
    path: StrPath,
    *,
    several_choices: bool,
) -> None:
    """Write the workbook `data` to `file`, with each named sheet edited and given a dropdown."""
    with ZipFile(io.BytesIO(data)) as archive:
        package = _Package(archive)
        styles, formula = package.add_styles(), package.list_choices(choices)
        for name, edit in edits.items():
            part = package.sheets[name]
            editor = SheetEditor(package.edit(part), edit, styles)
            editor.write_cells()
            editor.size_columns()
            editor.offer_choices(formula, several=several_choices)
            if area := editor.widen_filter():
                package.rename_filter(name, area)
            for table in related_parts(archive, part, "table"):
                editor.widen_table(package.edit(table))
            if editor.replaced_formula:
                package.remove("calcChain")  # Excel calls a stale one damage, and makes a new one.
        package.set_kind(Path(path).suffix.lower())
        package.save(file)


class _Package:
    def __init__(self, archive: ZipFile) -> None:
        self.archive = archive
        self.workbook = workbook_part(archive)
        self.sheets = sheet_parts(archive)
        self.edited: dict[str, Element] = {}
        self.removed: set[str] = set()

    def edit(self, part: str) -> Element:
        part = stored_name(self.archive, part) or part
        if part not in self.edited:
            self.edited[part] = parse(self.archive.read(part))
        return self.edited[part]

    def add_styles(self) -> Styles:
        parts = related_parts(self.archive, self.workbook, "styles")
        root = self.edit(parts[0]) if parts else None
        formats, fills = (root and root.find(name) for name in ("cellXfs", "fills"))
        if not (formats and formats.children and fills and fills.children):
            return Styles()
        # Excel takes the first two fills to be its own, whatever they say.
        while len(fills.children) < 2:
            fills.add("fill").add("patternFill", patternType="gray125")

        def fill(colour: str) -> int:
            element = fills.new("fill")
            element.add("patternFill", patternType="solid").add("fgColor", rgb=colour)
            return _place_in(fills, element)

        def cell_format(number_format: int, fill_id: int) -> Element:
            plain = formats.new("xf", numFmtId=number_format, fontId=0, fillId=fill_id, borderId=0)
            return plain.set(applyNumberFormat=1, applyFill=1)

        # As text, so that Excel makes no date of a label such as 1-2. Open on a protected sheet.
        correction = cell_format(AS_TEXT, fill(PALE_YELLOW)).set(applyProtection=1)
        correction.add("protection", locked=0)
        wanted = cell_format(TWO_DECIMALS, 0), correction, cell_format(0, fill(ORANGE))
        return Styles(*(_place_in(formats, each) for each in wanted))

    def list_choices(self, choices: Sequence[str]) -> str:
        """Return a dropdown's formula: the choices themselves, or the name of a hidden list."""
        inline = ",".join(choices)
        is_plain = all(each.isprintable() and not re.search('[,"]|^=', each) for each in choices)
        if is_plain and len(inline.encode("utf-16-le")) <= 2 * LONGEST_INLINE_LIST:
            return f'"{inline}"'
        root = self.edit(self.workbook)
        namespace = root.get(f"xmlns:{root.prefix[:-1]}" if root.prefix else "xmlns")
        sheet = Element("", "worksheet").set(xmlns=namespace)
        data = sheet.add("sheetData")
        for number, choice in enumerate(choices, 1):
            data.add("row", cell_xml("", f"A{number}", choice), r=number)
        self.edited[self.sheets.get(LABELS_SHEET) or self._add_labels_sheet()] = sheet
        names = root.require(
            "definedNames", after=("sheets", "functionGroups", "externalReferences")
        )
        names.replace_children(each for each in names.children if each.get("name") != LABELS_SHEET)
        names.add("definedName", f"{LABELS_SHEET}!$A$1:$A${len(choices)}", name=LABELS_SHEET)
        return LABELS_SHEET

    def _add_labels_sheet(self) -> str:
        folder = posixpath.dirname(self.workbook)
        targets = (f"worksheets/sheet{number}.xml" for number in count(1))
        target = next(
            t for t in targets if not stored_name(self.archive, posixpath.join(folder, t))
        )
        part, id = posixpath.join(folder, target), f"r_{LABELS_SHEET}"
        listing = self.edit(relationships_part(self.workbook))
        kind = next(
            t for each in listing.children if (t := each.get("Type")).endswith("/worksheet")
        )
        listing.add("Relationship", Id=id, Type=kind, Target=target)
        self.edit(CONTENT_TYPES).add(
            "Override", PartName=f"/{part}", ContentType=f"{SPREADSHEET}.worksheet+xml"
        )
        sheets = self.edit(self.workbook).require("sheets", after=())
        sheet = sheets.children[-1].copy()
        id_name = next(name for name in sheet.attributes if name.endswith(":id"))
        number = max(int(each.get("sheetId")) for each in sheets.children) + 1
        sheet.set(name=LABELS_SHEET, sheetId=number, state="veryHidden", **{id_name: id})
        sheets.children.append(sheet)
        return part

    def rename_filter(self, sheet: str, area: Area) -> None:
        """Update the hidden name under which the workbook keeps a sheet's filter range."""
        names = self.edit(self.workbook).find("definedNames")
        place = str(list(self.sheets).index(sheet))
        for name in names.children if names else ():
            if (name.get("name"), name.get("localSheetId")) == ("_xlnm._FilterDatabase", place):
                corners = re.sub(r"([A-Z]+|\d+)", r"$\1", str(area))
                name.content = escape(f"{unescape(name.content).rpartition('!')[0]}!{corners}")

    def remove(self, kind: str) -> None:
        """Remove the workbook's parts of one kind, with the parts that they refer to."""
        parts = set(related_parts(self.archive, self.workbook, kind))
        if not parts:
            return
        for part in list(parts):
            parts |= {each.part for each in relationships(self.archive, part).values()}
            parts.add(relationships_part(part))
        self.removed |= parts
        listing, types = self.edit(relationships_part(self.workbook)), self.edit(CONTENT_TYPES)
        listing.replace_children(
            each for each in listing.children if not each.get("Type").endswith(f"/{kind}")
        )
        types.replace_children(
            each for each in types.children if each.get("PartName").lstrip("/") not in parts
        )

    def set_kind(self, suffix: str) -> None:
        """Make the package what its name says, as Excel opens it only then."""
        if suffix == ".xlsx":
            self.remove("vbaProject")
        if WORKBOOK_TYPES[suffix].encode() not in self.archive.read(CONTENT_TYPES):
            for each in self.edit(CONTENT_TYPES).children:
                if each.get("ContentType").endswith(".main+xml"):
                    each.set(ContentType=WORKBOOK_TYPES[suffix])

    def save(self, file: BinaryIO) -> None:
        with ZipFile(file, "w", ZIP_DEFLATED) as copy:
            for name in dict.fromkeys([*self.archive.namelist(), *self.edited]):
                if name in self.edited:
                    copy.writestr(name, serialize(self.edited[name]))
                elif name not in self.removed:
                    copy.writestr(name, self.archive.read(name))


def _place_in(parent: Element, child: Element) -> int:
    """Return the place of a child, which is added unless an earlier round left it there."""
    written = list(map(str, parent.children))
    if str(child) not in written:
        parent.children.append(child)
        parent.set(count=len(parent.children))
        return len(written)
    return written.index(str(child))
