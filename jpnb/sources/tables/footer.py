"""Telling the notes under a table from its last rows.

last rows, under 分類,本文            footer
(empty) / 問い合わせ一覧 / 社外秘     both: they are set apart, and hold no text
合計,120                              yes: it reads as a note
(empty) / ,届きません                 no: a text that has no label yet
配送,                                 no: its label is in use
"""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from itertools import groupby

from jpnb.sources.tables.cells import Row, cell_at, cell_text, filled_columns, is_empty, text_at
from jpnb.sources.tables.columns import Columns, repeats_header

MOST_FOOTER_ROWS = 20
NOTE = re.compile(
    r"""
      (?: 以上。? | [社部]外秘 | confidential | ``` | [-=_*]{3,} ) $
    | (?: [総合小集]計 | (?:合計|総)?件数 | [全計]? (?=\s*\d+件)
        | (?:grand\ )?total | page | ページ )
      (?: [\d\s:,./()件円人名%-] | of )* $
    | (?:作成|出力|印刷|更新|抽出) (?:日時?|者) (?:[:\s]|$)
    | (?: copyright | © | (?:generated|printed|exported)\ (?:by|on|at) ) [:\s]
    """,
    re.IGNORECASE | re.VERBOSE,
)
# A customer's text may open like this too, so it counts only under an empty row or a note.
REMARK = re.compile(r"※|\(?(?:注|出典|出所|備考)\d*[:)\s]")


def mark_footer(rows: Iterable[Row], header: Row, columns: Columns) -> Iterator[tuple[Row, bool]]:
    """Yield each row below the header, and whether it belongs to a footer.

    Where exports were joined end to end, each may have its own, above the next one's header.
    """
    labels: set[str] = set()
    waiting: list[Row] = []
    filled = 0

    def release(end_of_table: bool) -> Iterator[tuple[Row, bool]]:
        nonlocal filled
        start = _footer_start(waiting, columns) if end_of_table else len(waiting)
        for index, row in enumerate(waiting):
            is_subtotal = not _has_text(row, columns) and _opens_with(NOTE, row)
            yield row, index >= start or is_subtotal
        waiting.clear()
        filled = 0

    for row in rows:
        if is_empty(row):
            waiting.append(row)
            continue
        label = cell_text(cell_at(row, columns.label))
        is_data = not labels or (label and label in labels) or text_at(row, columns.correct)
        may_be_footer = not is_data and (
            waiting or not _has_text(row, columns) or _opens_with(NOTE, row)
        )
        if may_be_footer and filled < MOST_FOOTER_ROWS and not repeats_header(row, header):
            waiting.append(row)
            filled += 1
            continue
        if waiting:
            yield from release(end_of_table=repeats_header(row, header))
        labels.add(label)
        yield row, False
    yield from release(end_of_table=True)


def _footer_start(rows: list[Row], columns: Columns) -> int:
    """Return the place in the last rows from which on all are notes."""
    end = len(rows)
    for blank, run in groupby(reversed(rows), is_empty):
        block = list(run)
        is_set_apart = end > len(block)
        if blank or (is_set_apart and _is_block_of_notes(block, columns)):
            end -= len(block)
            continue
        has_note = any(_opens_with(NOTE, row) for row in block)
        for row in block:
            is_remark = has_note and _opens_with(REMARK, row)
            is_lone_cell = len(filled_columns(row)) == 1 and _is_bare_note(row, columns)
            if not (is_lone_cell or is_remark or _opens_with(NOTE, row)):
                return end
            end -= 1
    return end


def _is_block_of_notes(block: list[Row], columns: Columns) -> bool:
    if all(_is_bare_note(row, columns) for row in block):
        return True
    are_notes = [_opens_with(NOTE, row) or _opens_with(REMARK, row) for row in block]
    return 2 * sum(are_notes) >= len(block) and all(
        is_note or len(filled_columns(row)) == 1
        for row, is_note in zip(block, are_notes, strict=True)
    )


def _is_bare_note(row: Row, columns: Columns) -> bool:
    """Tell whether a row has no text, and fills the first column or the label's."""
    return not _has_text(row, columns) and not {0, columns.label}.isdisjoint(filled_columns(row))


def _has_text(row: Row, columns: Columns) -> bool:
    return not is_empty([cell_at(row, index) for index in columns.texts])


def _opens_with(pattern: re.Pattern[str], row: Row) -> bool:
    line = " ".join([cell_text(cell)[:80] for cell in row if cell != ""]).strip()
    return pattern.match(unicodedata.normalize("NFKC", line[:80])) is not None
