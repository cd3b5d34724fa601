"""Reading users' word lists, however they were saved."""

import csv
import re
from pathlib import Path

from jpnb.errors import JpnbError

COMMENT = re.compile(r"(?:^|\s)[#＃].*")


def read_rows(path: Path) -> list[list[str]]:
    """The cells of each line. Empty lines and `#` comments are left out."""
    from jpnb._utils.charsets import decode

    try:
        data = path.read_bytes()
    except OSError as error:
        raise JpnbError(f"{path}: cannot be read ({error.strerror}). Check the path.") from error
    text = decode(data)
    if "\0" in text:
        raise JpnbError(f"{path}: is not a text file. Save it as text, with one entry a line.")
    lines = [COMMENT.sub("", line).strip() for line in text.splitlines()]
    rows = [split_cells(line, path) for line in lines]
    return [row for row in rows if any(row)]


def split_cells(line: str, path: Path) -> list[str]:
    delimiter = next((each for each in "\t,;" if each in line), ",")
    try:
        return [cell.strip() for cell in next(csv.reader([line], delimiter=delimiter))]
    except csv.Error as error:
        raise JpnbError(f"{path}: a line is too long. Write one entry a line.") from error
