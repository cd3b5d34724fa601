"""Telling what kind of file an input is."""

from enum import Enum, auto

from jpnb.sources.document import Request
from jpnb.sources.locations import STDIN
from jpnb.sources.mbox import count_headers, looks_like_mbox
from jpnb.sources.streams import UTF16_MARKS, Input, suffix_of
from jpnb.sources.tables.delimited import looks_delimited
from jpnb.sources.tables.json_lines import looks_like_json_lines
from jpnb.sources.tables.lines import looks_like_fasttext
from jpnb.sources.tables.parquet import looks_like_parquet


class Format(Enum):
    DELIMITED = auto()
    JSON_LINES = auto()
    WORKBOOK = auto()
    PARQUET = auto()
    LINES = auto()
    ZIP = auto()
    TAR = auto()
    MBOX = auto()
    MESSAGE = auto()
    TEXT = auto()
    OTHER = auto()


TABLES = (Format.DELIMITED, Format.JSON_LINES, Format.WORKBOOK, Format.PARQUET, Format.LINES)
SUFFIXES = {
    **dict.fromkeys((".csv", ".tsv", ".tab"), Format.DELIMITED),
    **dict.fromkeys((".jsonl", ".ndjson", ".json"), Format.JSON_LINES),
    **dict.fromkeys((".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"), Format.WORKBOOK),
    **dict.fromkeys((".parquet", ".pq"), Format.PARQUET),
    **dict.fromkeys((".tar", ".tgz"), Format.TAR),
    **dict.fromkeys((".txt", ".text"), Format.TEXT),
    **dict.fromkeys((".mbox", ".mbx"), Format.MBOX),
    ".zip": Format.ZIP,
    ".eml": Format.MESSAGE,
}
ZIP_MARKS = (b"PK\x03\x04", b"PK\x05\x06")
OLD_OFFICE_MARK = b"\xd0\xcf\x11\xe0"
BINARY_MARKS = (
    *(*ZIP_MARKS, OLD_OFFICE_MARK, b"%PDF-", b"\x89PNG", b"\xff\xd8\xff", b"GIF8", b"PAR1"),
    *(b"7z\xbc\xaf", b"\xfd7zXZ", b"BZh9", b"Rar!\x1a", b"\x28\xb5\x2f\xfd"),
)


def source_format(file: Input, request: Request) -> Format:
    """Judge a file that the user named, which may be anything."""
    named = SUFFIXES.get(suffix_of(file.name))
    if file.head.startswith(ZIP_MARKS):
        is_office = b"[Content_Types].xml" in file.head or b"xl/" in file.head[30:33]
        is_workbook = named is Format.WORKBOOK or (named is not Format.ZIP and is_office)
        return Format.WORKBOOK if is_workbook else Format.ZIP
    if file.head.startswith(OLD_OFFICE_MARK) and named in TABLES:
        return Format.WORKBOOK
    if file.head[257:262] == b"ustar" and b"\0" in file.head[:257]:
        return Format.TAR
    if looks_like_parquet(file):
        return Format.PARQUET
    # Many systems export delimited text under the name .xls.
    if named is Format.WORKBOOK and looks_delimited(file, request):
        return Format.DELIMITED
    if named is Format.DELIMITED and looks_like_fasttext(file, request):
        return Format.LINES
    if named in (*TABLES, Format.ZIP, Format.TAR):
        return named
    found = document_format(file)
    if found is not Format.TEXT:
        return found
    if looks_like_json_lines(file):
        return Format.JSON_LINES
    if request.lines or looks_like_fasttext(file, request):
        return Format.LINES
    return Format.DELIMITED if looks_delimited(file, request) else Format.TEXT


def document_format(file: Input) -> Format:
    """Judge a file that is not a table or an archive."""
    named = SUFFIXES.get(suffix_of(file.name))
    if named is Format.MESSAGE:
        return named
    if looks_like_mbox(file.head):
        return Format.MBOX
    # A note may well open with "Subject:" or "Date:".
    if count_headers(file.head) > (named is Format.TEXT):
        return Format.MESSAGE
    # Mail programs keep an empty mailbox as an empty file with no suffix.
    if named is Format.MBOX or (named is None and not file.head):
        return Format.MBOX
    has_nul = b"\0" in file.head and not file.head.startswith(UTF16_MARKS)
    if file.head.startswith(BINARY_MARKS) or (has_nul and named is None and file.name != STDIN):
        return Format.OTHER
    return Format.TEXT
