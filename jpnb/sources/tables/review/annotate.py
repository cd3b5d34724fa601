"""A copy of the user's table, with a model's answers in added columns."""

import io
import pickle
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field
from itertools import count, tee
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO, Any, NamedTuple, TypeGuard

from jpnb._utils.files import StrPath, replacing
from jpnb._utils.labels import NO_TAGS, Label, label_text
from jpnb.errors import JpnbError
from jpnb.sources.document import Document, Request
from jpnb.sources.formats import TABLES, source_format
from jpnb.sources.locations import Source, locate
from jpnb.sources.streams import open_input, reporting_damage
from jpnb.sources.tables.cells import Row
from jpnb.sources.tables.columns import CORRECT
from jpnb.sources.tables.review.layout import REVIEW, WHY, Layout, Values
from jpnb.sources.tables.review.next_rows import ReviewQueue
from jpnb.sources.tables.review.original import Original, read_original
from jpnb.sources.tables.review.sheet_xml import SheetEdit
from jpnb.sources.tables.review.workbook_xml import edit_workbook
from jpnb.sources.tables.row_documents import guess_checksum
from jpnb.sources.tables.sheets import REPEATED_HEADERS, Sheet, find_headers, sheet_rows
from jpnb.sources.tables.workbook_formats.base import Hidden
from jpnb.sources.tables.writing import SEPARATORS, save_sheets, write_workbook


class Answer(NamedTuple):
    """What a model says of one row."""

    summary: Sequence[Any]
    """The cells before the reviewer's columns. The first is the guess."""
    details: Sequence[Any]
    doubtful: Label
    """The label or tag that is nearest to being decided the other way."""
    margin: float
    """How near it is. For each label, the rows with the smallest are marked for review."""


class Annotator(NamedTuple):
    """A model, as far as a table needs it."""

    labels: Sequence[Label]
    summary_names: Sequence[str]
    detail_names: Sequence[str]
    classify: Callable[[Iterator[Document]], Iterable[Answer]]


@dataclass
class _AnsweredSheet:
    """A sheet's rows and answers. They wait on disk, as the last row may change the marks."""

    sheet: Sheet
    layout: Layout
    spool: IO[bytes]
    length: int = 0
    ranks: dict[int, int] = field(default_factory=dict)

    @property
    def inputs(self) -> list[int]:
        """The columns that the model read."""
        assert self.sheet.reader
        return [*self.sheet.reader.columns.texts, *self.sheet.reader.columns.extras.values()]

    def append(self, row: Row, values: Values | None, serial: int | None = None) -> None:
        pickle.dump((row, values, serial), self.spool)
        self.length += 1

    def rows(self) -> Iterator[tuple[Row, Values | None]]:
        rank_place = self.layout.names.index(REVIEW)
        self.spool.seek(0)
        for _ in range(self.length):
            row, values, serial = pickle.load(self.spool)
            if serial in self.ranks:
                values[rank_place] = self.ranks[serial]
            yield row, values


def is_table(source: Source, request: Request) -> bool:
    """Tell whether a source is one table in a file or on standard input. It reads nothing away."""
    place = _file_of(source)
    if place is None:
        return False
    with open_input(place) as file:
        return source_format(file, request) in TABLES


def save_annotated(source: Source, output: StrPath, annotator: Annotator, request: Request) -> None:
    """Copy a table to `output`, and add or refresh the columns for the model's answers."""
    place, suffix = _file_of(source), Path(output).suffix.lower()
    if place is None or not is_table(source, request):
        raise JpnbError(f"{source}: is not a table. Give one CSV, workbook or JSON Lines file.")
    if isinstance(place, Path) and Path(output).exists() and place.samefile(output):
        raise JpnbError(f"{output}: is also the input. Give the output another name.")
    if suffix not in (".xlsx", ".xlsm", *SEPARATORS):
        raise JpnbError(f"{output}: is not a table's name. End it in .csv, .tsv or .xlsx.")
    with ExitStack() as stack:
        original = stack.enter_context(read_original(place, request))
        find_headers(original.chosen, original.request)
        tables = [sheet for sheet in original.chosen if sheet.reader]
        if suffix in SEPARATORS and len(tables) > 1:
            raise JpnbError(
                f"{output}: cannot hold {len(tables)} sheets. "
                "End its name in .xlsx, or choose one with --sheet."
            )
        queue, serials = ReviewQueue(), count()
        answered = []
        for sheet in tables:
            layout = Layout.of(sheet.header, annotator.summary_names, annotator.detail_names)
            answered.append(_AnsweredSheet(sheet, layout, stack.enter_context(TemporaryFile())))
            _answer(answered[-1], annotator, queue, serials, request)
        for each in answered:
            each.ranks = queue.ranks()
        if suffix not in SEPARATORS:
            _save_workbook(original, answered, annotator, output)
        else:
            save_sheets(output, [(each.sheet.name, _csv_rows(each, original)) for each in answered])


def _file_of(source: Source) -> Path | str | None:
    match [location.place for location in locate(source)]:
        case [str() as place]:
            return place
        case [Path() as path] if path.is_file():
            return path
    return None


def _answer(
    answered: _AnsweredSheet,
    annotator: Annotator,
    queue: ReviewQueue,
    serials: Iterator[int],
    request: Request,
) -> None:
    sheet, layout = answered.sheet, answered.layout
    assert sheet.reader
    rows, ahead = tee(sheet_rows(sheet))
    answers = iter(annotator.classify(found for _, found in ahead if _has_text(found)))
    blank = [None if name == CORRECT else "" for name in layout.names]
    for number, (row, found) in enumerate(rows, 1):
        if isinstance(found, str):
            if found:
                request.skipped[found] += 1
            answered.append(
                row, layout.header_values() if found in ("", REPEATED_HEADERS) else None
            )
            continue
        sheet.reader.check_guess(number, row)
        if not _has_text(found):
            request.skipped["rows with no text"] += 1
            answered.append(row, blank)
            continue
        summary, details, doubtful, margin = next(answers)
        values = [*summary, "", None, *details, guess_checksum(summary[0], tags=request.tags)]
        serial = next(serials)
        # In the first round, no tags may just as well be a row that nobody has looked at.
        if found.label is None or (found.label == () and sheet.reader.columns.correct is None):
            queue.offer(serial, str(found.content), doubtful, margin)
        answered.append(row, values + blank[len(values) :], serial)
    # Running it to its end lets `classify` finish its progress bar and release its workers.
    next(answers, None)


def _has_text(found: Document | str) -> TypeGuard[Document]:
    return isinstance(found, Document) and bool(str(found.content).strip())


def _csv_rows(answered: _AnsweredSheet, original: Original) -> Iterator[Row]:
    """Yield the rows for a CSV file, which cannot hide anything and so leaves that out."""
    hidden = original.hidden().get(answered.sheet.name, Hidden())
    width, skipped = len(answered.sheet.header), original.request.skipped
    positions = answered.layout.positions(width)
    columns = hidden.column_set(width) - set(positions)
    if not columns.isdisjoint(answered.inputs):  # Its words would show what those hold.
        columns.add(positions[answered.layout.names.index(WHY)])
    numbers = hidden.row_set(answered.length) - {answered.sheet.header_number - 1}
    for things, left_out in (("columns", columns), ("rows", numbers)):
        if left_out:
            skipped[f"hidden {things}, which only .xlsx can keep hidden"] += len(left_out)
    new_width = max(width - 1, *positions) + 1
    for number, (row, values) in enumerate(answered.rows()):
        if values is not None:
            row = [*row[:width], *[""] * (new_width - min(len(row), width))]
            for position, value in zip(positions, values, strict=True):
                if value is not None:
                    row[position] = value
        if number not in numbers:
            yield [cell for n, cell in enumerate(row) if n not in columns] if columns else row


def _save_workbook(
    original: Original, answered: list[_AnsweredSheet], annotator: Annotator, output: StrPath
) -> None:
    package, names = original.package, {sheet.name: sheet.name for sheet in original.sheets}
    if package is None:
        for each in answered:
            each.sheet.rows = (row for row, _ in each.rows())
        values_only = io.BytesIO()
        titles = write_workbook(
            values_only,
            [(sheet.name, sheet.rows) for sheet in original.sheets],
            output,
            hidden=original.hidden(),
            states={sheet.name: sheet.state for sheet in original.sheets},
        )
        package, names = values_only.getvalue(), dict(zip(names, titles, strict=True))
    edits = {
        names[each.sheet.name]: SheetEdit(
            each.sheet.header,
            each.sheet.header_number,
            each.inputs,
            each.layout,
            {n: values for n, (_, values) in enumerate(each.rows(), 1) if values},
        )
        for each in answered
    }
    tags = original.request.tags
    choices = [*map(label_text, annotator.labels), *[NO_TAGS] * tags]
    with (
        replacing(output) as file,
        reporting_damage(original.name, ValueError, LookupError, SyntaxError),
    ):
        edit_workbook(package, edits, choices, file, output, several_choices=tags)
