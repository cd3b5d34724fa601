"""JSON Lines: a table with one object on each line."""

import json
from collections.abc import Iterator

from jpnb._utils.charsets import decode
from jpnb.errors import JpnbError
from jpnb.sources.streams import Input
from jpnb.sources.tables.records import Record
from jpnb.sources.tables.text_lines import text_lines


def looks_like_json_lines(file: Input) -> bool:
    return decode(file.head).lstrip().replace(" ", "")[:2] == '{"'


def json_records(file: Input) -> Iterator[Record]:
    """Yield an object for every line, an empty one for a blank line."""
    parse = json.JSONDecoder(strict=False).decode
    for number, line in enumerate(text_lines(file), 1):
        try:
            # Files that were joined end to end keep their byte order marks.
            record = {} if line.isspace() else parse(line.removeprefix("\ufeff"))
        except (ValueError, RecursionError):
            record = None
        if not isinstance(record, dict):
            raise JpnbError(
                f"{file.name}: line {number} is not a JSON object. "
                'Write one whole object on each line, as in {"text": "...", "label": "..."}.'
            )
        yield record
