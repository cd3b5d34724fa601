"""One cell's value as text."""

import datetime
import re
from collections.abc import Sequence
from typing import Any

Row = Sequence[Any]

# What Excel, Japanese Excel, Google Sheets or LibreOffice shows where a formula failed.
FORMULA_ERROR = re.compile(
    r"#(?:N/A|GETTING_DATA|NAME\?|DIV/0!|(?:REF|VALUE|NUM|NULL|SPILL|CALC|BLOCKED|CONNECT|FIELD"
    r"|UNKNOWN|BUSY|PYTHON|EXTERNAL|TIMEOUT|ERROR|スピル|計算|ブロック|接続|フィールド|不明|ビジー)!)"
    r"|(?:Err|エラー):5\d\d"
)
# Japanese Excel starts a formula at the full-width signs too.
FORMULA = re.compile(r"[\t\r]|[\s\0]*[-+=@－＋＝＠].", re.DOTALL)
NUMBER = re.compile(r"\s*[-+](\d[\d,]*(\.\d*)?|\.\d+)([eE][-+]?\d+)?%?\s*", re.ASCII)


def cell_text(value: Any) -> str:
    """Write a cell as a spreadsheet would save it, so that a workbook and its CSV agree."""
    if isinstance(value, str):
        return value
    if isinstance(value, bool):
        return str(value).upper()
    if value is None or (not isinstance(value, list) and value != value):
        return ""
    if isinstance(value, float) and value.is_integer() and abs(value) < 1e21:
        return str(int(value))
    if isinstance(value, datetime.datetime):
        return str(value).removesuffix(" 00:00:00")
    return str(value)


def cell_at(row: Row, index: int | None) -> Any:
    """Return a cell's value, or "" if the row or the table has no such cell."""
    return row[index] if index is not None and index < len(row) else ""


def is_formula_error(value: Any) -> bool:
    return (
        isinstance(value, str) and len(value) < 20 and bool(FORMULA_ERROR.fullmatch(value.strip()))
    )


def text_at(row: Row, index: int | None) -> str:
    """Return a cell's text. A failed formula has none."""
    if index is None or index >= len(row):
        return ""
    text = cell_text(row[index])
    return "" if is_formula_error(text) else text


def is_empty(row: Row) -> bool:
    return row.count("") == len(row) or not any(map(str.strip, map(cell_text, row)))


def filled_columns(row: Row) -> list[int]:
    return [index for index, cell in enumerate(row) if cell != "" and cell_text(cell).strip()]


def guarded(value: Any) -> str:
    """Return a cell's text for CSV, with ' before it if it would open as a formula."""
    text = cell_text(value)
    may_be_formula = text and not text[0].isalnum()
    return f"'{text}" if may_be_formula and _opens_as_formula(text.lstrip("'")) else text


def unguarded(text: str) -> str:
    """Undo `guarded`."""
    return text[1:] if text.startswith("'") and _opens_as_formula(text.lstrip("'")) else text


def _opens_as_formula(text: str) -> bool:
    return FORMULA.match(text) is not None and not NUMBER.fullmatch(text)
