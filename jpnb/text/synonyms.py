"""Synonyms: spellings that count as one term, shown by the first of them."""

import re
from pathlib import Path

from jpnb._utils.files import StrPath
from jpnb.errors import JpnbError
from jpnb.text.clean import clean
from jpnb.text.list_files import read_rows

Synonyms = tuple[tuple[str, ...], ...]
"""Rows of spellings, as the user wrote them."""

# One cell may list several spellings. A comma inside a number is part of it.
BETWEEN_SPELLINGS = r"[、，;；\n]|(?<![0-9]),|,(?![0-9])"


def read_synonyms(path: StrPath) -> list[list[str]]:
    """Return the rows of a file: each is a word, then the other ways to write it.

    Rows that start with the same word are joined, so a table may have a row for each spelling.
    """
    rows: dict[str, list[str]] = {}
    row_of: dict[str, list[str]] = {}
    for cells in read_rows(Path(path), with_synonyms=True):
        parts = (part.strip() for cell in cells for part in re.split(BETWEEN_SPELLINGS, cell))
        spellings = {part: key for part in parts if (key := clean(part).strip())}
        for spelling, key in spellings.items():
            row = rows.setdefault(next(iter(spellings.values())), [])
            if key not in row_of:
                row.append(spelling)
            if row_of.setdefault(key, row) is not row:
                raise JpnbError(
                    f"{path}: {spelling} is on the line of {row_of[key][0]} and on that of "
                    f"{next(iter(spellings))}. Join the two lines, or take it off one."
                )
    if rows and all(len(row) == 1 and " " in clean(row[0]) for row in rows.values()):
        raise JpnbError(
            f"{path}: has one entry on each line. Put commas or tabs, not spaces, between the "
            "spellings of a word."
        )
    return list(rows.values())
