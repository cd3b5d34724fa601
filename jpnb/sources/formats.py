"""Telling what kind of file an input is."""

import re
from enum import Enum, auto

from jpnb.mail.message_files import OLE_MARK, looks_like_emlx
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
    BECKY = auto()
    MESSAGE = auto()
    TEXT = auto()
    OTHER = auto()


TABLES = (Format.DELIMITED, Format.JSON_LINES, Format.WORKBOOK, Format.PARQUET, Format.LINES)
MAIL = (Format.MBOX, Format.BECKY, Format.MESSAGE)
DOCUMENTS = (*MAIL, Format.TEXT)
SUFFIXES = {
    **dict.fromkeys((".csv", ".tsv", ".tab"), Format.DELIMITED),
    **dict.fromkeys((".jsonl", ".ndjson", ".json"), Format.JSON_LINES),
    **dict.fromkeys((".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"), Format.WORKBOOK),
    **dict.fromkeys((".parquet", ".pq"), Format.PARQUET),
    **dict.fromkeys((".tar", ".tgz", ".tbz2", ".txz"), Format.TAR),
    **dict.fromkeys((".txt", ".text"), Format.TEXT),
    **dict.fromkeys((".mbox", ".mbx"), Format.MBOX),
    **dict.fromkeys((".eml", ".emlx", ".msg"), Format.MESSAGE),
    ".zip": Format.ZIP,
    ".bmf": Format.BECKY,
}
ZIP_MARKS = (b"PK\x03\x04", b"PK\x05\x06")
OLD_OFFICE_MARK = b"\xd0\xcf\x11\xe0"
BINARY_MARKS = (
    *(*ZIP_MARKS, OLD_OFFICE_MARK, b"%PDF-", b"\x89PNG", b"\xff\xd8\xff", b"GIF8", b"PAR1"),
    *(b"7z\xbc\xaf", b"\xfd7zXZ", b"BZh9", b"Rar!\x1a", b"\x28\xb5\x2f\xfd", b"\x1f\x8b"),
)
OUTLOOK_STREAM = "__substg1.0_".encode("utf-16-le")
# Mail that jpnb knows and cannot read: how the file opens, what it is, and what to do.
_EXPORT = "Export the mail as mbox or .eml"
_DOVEADM = "Copy the mail to a plain Maildir with `doveadm backup`"
UNREADABLE_MAIL = (
    (rb"!BDN", "an Outlook data file (.pst, .ost)", "Convert it to mbox with `readpst`"),
    (rb"\xcf\xad\x12\xfe", "an Outlook Express mailbox (.dbx)", _EXPORT),
    (rb"\x78\x9f\x3e\x22", "an Outlook winmail.dat", _EXPORT),
    (rb"Dovecot-LZ4|\x04\x22\x4d\x18", "compressed with LZ4", "Decompress it first"),
    (rb"CRYPTED\x03\x07", "encrypted by Dovecot", _DOVEADM),
    (rb"\d M[0-9a-f]+ C[0-9a-f]+\n\x01\x02", "a Dovecot dbox file", _DOVEADM),
    (rb"\x01{4}\r?\n", "an MMDF mailbox", _EXPORT),
    (rb"From [^\r\n]{1,300}:\d\d[^\r\n]*\r[\w-]+:", "an mbox with CR line ends", _EXPORT),
    (rb"\xff\xfeF\0r\0o\0m\0 \0[^\n]{1,600}:\0\d\0\d\0:", "an mbox in UTF-16", _EXPORT),
    (rb"BABYL OPTIONS:", "a Babyl mailbox", _EXPORT),
    (rb"// <!-- <mdb:mork", "Thunderbird's index of a mailbox", "Give the file without .msf"),
)
UNREADABLE_MARK = re.compile(b"|".join(b"(%b)" % mark for mark, _, _ in UNREADABLE_MAIL))


def unreadable_mail(file: Input) -> tuple[str, str] | None:
    """Return what the file is and what to do about it, if it is mail that cannot be read."""
    mark = UNREADABLE_MARK.match(file.head)
    return UNREADABLE_MAIL[mark.lastindex - 1][1:] if mark and mark.lastindex else None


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
    if unreadable_mail(file):
        return Format.OTHER
    if named is Format.MESSAGE or (looks_like_emlx(file.head) and b"</plist>" in file.head):
        return message_format(file)
    if file.head.startswith(OLE_MARK) and OUTLOOK_STREAM in file.head:
        return Format.MESSAGE
    if named is Format.BECKY:
        return named if count_headers(file.head) or not file.head else Format.OTHER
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


def message_format(file: Input) -> Format:
    """Judge a file whose name or place says that it is one message."""
    if file.head.startswith((OLE_MARK, *UTF16_MARKS)) or count_headers(file.head):
        return Format.MESSAGE
    is_binary = file.head.startswith(BINARY_MARKS) or re.search(rb"[\0-\x08]", file.head[:200])
    return Format.OTHER if is_binary or unreadable_mail(file) else Format.MESSAGE
