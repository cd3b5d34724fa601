"""Finding the parts of an Office Open XML package: a ZIP file whose parts name each other."""

import posixpath
from typing import NamedTuple
from urllib.parse import unquote
from xml.etree import ElementTree
from zipfile import ZipFile


class Relationship(NamedTuple):
    kind: str
    """The last word of its type, such as "worksheet"."""
    part: str
    """The name of the part that it leads to, as the ZIP file spells it."""


def relationships_part(part: str) -> str:
    folder, name = posixpath.split(part)
    return posixpath.join(folder, "_rels", f"{name}.rels")


def stored_name(archive: ZipFile, part: str) -> str | None:
    """Find a part in any letter case and with either slash, as Office does."""
    if part in archive.NameToInfo:
        return part
    wanted = unquote(part).lower()
    names = archive.namelist()
    return next((n for n in names if unquote(n).replace("\\", "/").lower() == wanted), None)


def relationships(archive: ZipFile, part: str) -> dict[str, Relationship]:
    """Return the parts that a part refers to, by id. The package itself is the part ""."""
    part = part.replace("\\", "/")
    listing = stored_name(archive, relationships_part(part))
    found = {}
    for element in ElementTree.fromstring(archive.read(listing)) if listing else ():
        target = posixpath.join("/", posixpath.dirname(part), element.get("Target", ""))
        if name := stored_name(archive, posixpath.normpath(target).lstrip("/")):
            kind = element.get("Type", "").rpartition("/")[2]
            found[element.get("Id", "")] = Relationship(kind, name)
    return found


def related_parts(archive: ZipFile, part: str, kind: str) -> list[str]:
    return [each.part for each in relationships(archive, part).values() if each.kind == kind]


def workbook_part(archive: ZipFile) -> str:
    return next(iter(related_parts(archive, "", "officeDocument")), "xl/workbook.xml")
