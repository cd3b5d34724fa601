"""Saving a report in the form that the file's name asks for."""

import json
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

from jpnb._utils.files import StrPath, replacing
from jpnb._utils.json import jsonable
from jpnb.errors import JpnbError
from jpnb.sources.tables.writing import Rows, save_sheets

if TYPE_CHECKING:
    import pandas as pd

SUFFIXES = (".html", ".json", ".csv", ".tsv", ".xlsx")


def check_report_name(path: StrPath) -> str:
    """The name's suffix, if a report can be written there."""
    target = Path(path)
    if target.suffix.lower() not in SUFFIXES:
        raise JpnbError(f"{path}: is not a report's name. End it in {', '.join(SUFFIXES)}.")
    if target.is_dir() or not target.resolve().parent.is_dir():
        raise JpnbError(f"{path}: cannot be written. Name a file in a folder that exists.")
    return target.suffix.lower()


def save_report(
    path: StrPath,
    *,
    page: Callable[[], str],
    data: Callable[[], Any],
    sheets: Callable[[], dict[str, Rows]],
) -> None:
    """Make just the form that is needed. A CSV file holds the first sheet, a workbook all."""
    suffix = check_report_name(path)
    if suffix in (".html", ".json"):
        text = (
            page() if suffix == ".html" else json.dumps(jsonable(data()), ensure_ascii=False) + "\n"
        )
        with replacing(path) as file:
            file.write(text.encode("utf-8", "backslashreplace"))
    else:
        save_sheets(path, list(sheets().items())[: None if suffix == ".xlsx" else 1])


def sheet_of(frame: "pd.DataFrame") -> Iterator[list[Any]]:
    """A DataFrame's heading and rows. A missing value is None."""
    yield list(frame.columns)
    yield from map(jsonable, frame.itertuples(index=False))
