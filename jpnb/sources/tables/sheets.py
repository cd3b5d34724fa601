"""A sheet or a CSV file: rows of cells under a header, with titles above and notes below."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice

from jpnb.errors import JpnbError
from jpnb.sources.document import Document, Request
from jpnb.sources.tables.cells import Row, cell_text, is_empty
from jpnb.sources.tables.columns import (
    CORRECT,
    MissingColumnError,
    find_columns,
    listing,
    name_key,
    repeats_header,
    text_rank,
)
from jpnb.sources.tables.footer import mark_footer
from jpnb.sources.tables.header_row import HEADER_SEARCH_ROWS, find_header
from jpnb.sources.tables.row_documents import RowReader

# Where a classified copy lists the labels for its dropdown, if they are too many for a formula.
LABELS_SHEET = "jpnb_labels"
REPEATED_HEADERS = "repeated headers"


@dataclass
class Sheet:
    """A table whose rows can be read once, from the very first."""

    name: str
    rows: Iterator[Row]
    """An empty cell is ""."""
    place: str
    """How messages call it."""
    state: str = "visible"
    """Or "hidden" or "veryHidden", as in a workbook."""
    header: Sequence[str] = ()
    header_number: int = 0
    reader: RowReader | None = None
    """None if it holds no documents."""


def choose_sheets(sheets: Sequence[Sheet], request: Request, file_name: str) -> list[Sheet]:
    """Return the sheets of a workbook that the user named, or else the visible ones."""
    if not request.sheets:
        hidden = [sheet.name for sheet in sheets if sheet.state != "visible"]
        request.skipped.update(f"hidden sheets ({name})" for name in hidden if name != LABELS_SHEET)
        return [sheet for sheet in sheets if sheet.state == "visible"]
    names = [sheet.name for sheet in sheets]
    places = {str(place + 1): place for place in range(len(names))}
    places |= {name_key(name): place for place, name in enumerate(names)}
    chosen = set()
    for name in request.sheets:
        place = names.index(name) if name in names else places.get(name_key(name))
        if place is None:
            raise JpnbError(f'{file_name}: has no sheet "{name}". Choose from {listing(names)}.')
        chosen.add(place)
    return [sheets[place] for place in sorted(chosen)]


def find_headers(sheets: Sequence[Sheet], request: Request) -> None:
    """Fill in each sheet's header and reader, and count the sheets that hold no documents.

    If any sheet is filled, one must have the columns. So must each that the user named.
    """
    errors = []
    ranks = {}
    for sheet in sheets:
        opening = _opening_rows(sheet, request.header_row or 1)
        if not opening:
            continue
        sheet.header_number, score, doubt = find_header(opening, request)
        sheet.header = [cell_text(cell) for cell in opening.get(sheet.header_number, ())]
        try:
            if not sheet.header:
                raise MissingColumnError(
                    f"{sheet.place}: row {sheet.header_number} is empty. "
                    "Give --header-row the number of the row that names the columns."
                )
            # A row that is longer than the header, and not just fuller, has an error of its own.
            if doubt and all(is_empty(row[len(sheet.header) :]) for row in opening.values()):
                raise MissingColumnError(f"{sheet.place}: {doubt}")
            columns = find_columns(sheet.header, request, sheet.place)
        except MissingColumnError as error:
            if request.sheets:
                raise
            errors.append((score, error))
            kind = "whose header is in doubt" if doubt else "without the columns"
            request.skipped[f"sheets {kind} ({sheet.name})"] += 1
            continue
        sheet.reader = RowReader(sheet.header, columns, request, sheet.place)
        ranks[sheet.name] = text_rank(map(name_key, sheet.header), request) or 0
    if errors and not ranks:
        raise max(errors, key=lambda scored: scored[0])[1]
    for sheet in sheets:
        if sheet.reader and not request.sheets and ranks[sheet.name] > min(ranks.values()):
            sheet.reader = None  # Most likely a cover or a legend.
            request.skipped[f"sheets with another name for the text ({sheet.name})"] += 1


def _opening_rows(sheet: Sheet, first: int) -> dict[int, Row]:
    """Look at the first filled rows, on to a good way past row `first`, and put them back."""
    filled: dict[int, Row] = {}
    seen = wanted = 0
    for seen, row in enumerate(sheet.rows, 1):
        if not is_empty(row):
            filled[seen] = row
            wanted += seen >= first
            if wanted == HEADER_SEARCH_ROWS:
                break
    sheet.rows = chain((filled.get(number, ()) for number in range(1, seen + 1)), sheet.rows)
    return filled


def sheet_rows(sheet: Sheet, prefix: str = "") -> Iterator[tuple[Row, Document | str]]:
    """Yield every row with its document, or else with what kind of rows it is among.

    The header's kind is "".
    """
    reader, width = sheet.reader, len(sheet.header)
    assert reader
    for row in islice(sheet.rows, sheet.header_number - 1):
        yield row, "empty rows" if is_empty(row) else "title rows"
    yield next(sheet.rows), ""
    body = mark_footer(sheet.rows, sheet.header, reader.columns)
    for number, (row, is_footer) in enumerate(body, sheet.header_number + 1):
        if is_empty(row):
            yield row, "empty rows"
        elif is_footer:
            yield row, "footer rows"
        elif len(row) > width and not is_empty(row[width:]):
            raise JpnbError(
                f"{sheet.place}: row {number} has {len(row)} cells but the header has {width}. "
                'Put "quotes" around a text that holds the separator, or name every column. '
                f"If row {sheet.header_number} is a title, give --header-row."
            )
        elif width > 1 and repeats_header(row, sheet.header):
            yield row, REPEATED_HEADERS
        else:
            yield row, reader.document(number, row, prefix)
    reader.finish()


def sheet_documents(name: str, sheets: Sequence[Sheet], request: Request) -> Iterator[Document]:
    find_headers(sheets, request)
    tables = [sheet for sheet in sheets if sheet.reader]
    for sheet in tables:
        prefix = f"{name}:" * request.several_sources + f"{sheet.name}!" * (len(tables) > 1)
        wanted = f"label and no {CORRECT}" if CORRECT in sheet.header else "label"
        for _, found in sheet_rows(sheet, prefix):
            if isinstance(found, Document):
                if not request.lacks_label(found.label, "rows", wanted):
                    yield found
            elif found:
                request.skipped[found] += 1
