"""One row, from any kind of table, as a document."""

import zlib
from collections.abc import Sequence
from typing import Any

from jpnb._utils.labels import Label, format_tags, label_text, parse_tags, trim_label
from jpnb.errors import JpnbError
from jpnb.sources.document import Document, Request
from jpnb.sources.tables.cells import Row, cell_at, cell_text, is_formula_error, text_at
from jpnb.sources.tables.columns import CHECK, CORRECT, Columns
from jpnb.sources.tables.tags import (
    TAGS_REMEDY,
    CorrectedTags,
    check_single_labels,
    check_tagging_is_finished,
)


def guess_checksum(guess: Any, *, tags: bool) -> str:
    """Return a code for a guess, by which a later reading can tell that it was typed over."""
    text = format_tags(parse_tags(guess)) if tags else label_text(cell_text(guess))
    # Excel saves true as TRUE and 01 as 1. The letter keeps the code itself from being a number.
    return f"c{zlib.crc32(text.upper().lstrip('0').encode(errors='replace')):08x}"


class RowReader:
    """Makes documents of one table's rows.

    A row's label is its correction, else its own label, and never a model's guess.
    """

    def __init__(
        self,
        header: Sequence[str],
        columns: Columns,
        request: Request,
        place: str,
        *,
        keep_types: bool = False,
    ) -> None:
        self.header, self.columns, self.request, self.place = header, columns, request, place
        self.keep_types = keep_types
        self.needs_labels = request.labels != "not needed"
        self.first_rows: dict[str, object] = {}
        """For each label that is text, the first row that has it."""
        self.rows_to_last_tag = self.empty_tags_since = 0

    def document(self, number: int | str, row: Row, prefix: str = "") -> Document:
        columns = self.columns
        label = self._tags(row) if self.request.tags else self._label(number, row)
        if self.needs_labels:
            self.check_guess(number, row)
        return Document(
            f"{prefix}{number}" if prefix else number,
            "\n\n".join(filter(None, [text_at(row, index) for index in columns.texts])),
            label,
            {name: text_at(row, index) for name, index in columns.extras.items()},
        )

    def finish(self) -> None:
        """Say which columns were read, and refuse labels or tags that would be misread."""
        self.request.notify(
            f"Read {self.place}: {self.columns.describe(self.header, self.request)}"
        )
        if self.needs_labels:
            check_single_labels(self.first_rows, self.request, self.place)
            check_tagging_is_finished(self.rows_to_last_tag, self.empty_tags_since, self.place)

    def check_guess(self, number: int | str, row: Row) -> None:
        """Refuse a row whose guess was typed over, as that edit would be lost."""
        columns = self.columns
        if columns.guess is None or columns.check is None or text_at(row, columns.correct).strip():
            return
        guess, tags = text_at(row, columns.guess).strip(), self.request.tags
        expected = (
            text_at(row, columns.check),
            guess_checksum(text_at(row, columns.label), tags=tags),
        )
        if guess and guess_checksum(guess, tags=tags) not in expected:
            raise JpnbError(
                f"{self.place}: in row {number}, {self.header[columns.guess]} was changed to "
                f"{guess!r:.60}, but that column is never learned from. Put each such answer in "
                f"{CORRECT}. To discard the changes, delete the column {CHECK}."
            )

    def _label(self, number: int | str, row: Row) -> Label | None:
        for index in (self.columns.correct, self.columns.label):
            if (value := cell_at(row, index)) == "":
                continue
            if isinstance(value, str) and value in self.first_rows:
                return value
            if isinstance(value, list | tuple | set | dict):
                if not self.needs_labels:
                    return None
                raise JpnbError(
                    f"{self.place}: the label of row {number} is a list or an object. "
                    f"Give each document one label. {TAGS_REMEDY}."
                )
            if self.keep_types and not isinstance(value, str):
                return value
            if is_formula_error(value):
                continue
            text = cell_text(value)
            if label := trim_label(text) if self.keep_types else label_text(text):
                self.first_rows.setdefault(label, number)
                return label
        return None

    def _tags(self, row: Row) -> tuple[str, ...] | None:
        columns = self.columns
        if text_at(row, columns.correct).strip():
            return CorrectedTags(self._parse(cell_at(row, columns.correct)))
        value = cell_at(row, columns.label)
        if columns.label is None or is_formula_error(value):
            return None
        if cell_text(value).strip():
            self.rows_to_last_tag += self.empty_tags_since + 1
            self.empty_tags_since = 0
        elif columns.correct is None:
            self.empty_tags_since += 1
        else:
            return None  # In a copy under review, nobody has looked at this row yet.
        return self._parse(value)

    def _parse(self, value: Any) -> tuple[str, ...]:
        if isinstance(value, dict):
            raise JpnbError(f"{self.place}: {value!r:.60} is an object. Give the tags as a list.")
        return parse_tags(value if isinstance(value, list | tuple | set) else cell_text(value))
