"""Reading users' word lists, however they were saved: as text, CSV or a workbook.

A list may have a header. Then only its column of words is read:

    first row      in            is
    単語,除外理由  any file      a header, as it names the words and another known column
    単語,担当      a table       a header
    対象,理由      a table       a header, and the words are in the first column of another name
    単語           a table       a header
    単語,会議      a text file   two entries
    語,同義語      any file      a header of synonyms
"""

import csv
import re
import unicodedata
from pathlib import Path

from jpnb._utils.patterns import lazy_pattern
from jpnb.errors import JpnbError

WORKBOOK_SUFFIXES = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
TABLE_SUFFIXES = (".csv", ".tsv", *WORKBOOK_SUFFIXES)
COMMENT = lazy_pattern(r"(?:^|\s)[#＃].*")
# Besides comments: the hint that Excel reads, and the fence of a list pasted from Markdown.
NO_ENTRY = "(?:[#＃].*|sep=.?|```[a-z]*)?"

PURPOSE = "(?:除外|登録|対象|代表|見出し|標準|基本|正規|統一|複合|不要)"
# The names of each kind of column, in lower case, without spaces, brackets or a closing number.
COLUMNS = {
    "words": f"{PURPOSE}?(?:する)?(?:単語|用語|語句|言葉|ワード)|{PURPOSE}語"
    "|(?:ng|ストップ|キー)ワード|(?:代表|標準|正規|統一)(?:表記|形)"
    "|表層形|表記|(?:stop|key|head)?(?:word|term|phrase)s?|surface|entry|canonical",
    "synonyms": ".*(?:同義語|類義語|類語|別名|別表記|表記ゆれ|表記揺れ|言い換え)"
    "|synonyms?|variants?|spellings|alias(?:es)?",
    "notes": ".*(?:理由|備考|メモ|コメント|説明|根拠)"
    "|reasons?|why|notes?|comments?|memo|remarks?|description",
    "numbers": r"no\.?|id|番号|項番|連番|件数|頻度|count|documents",
    "cost": "コスト|cost",
}
MOST_TITLE_ROWS = 5

Rows = list[list[str]]


def read_rows(path: Path, with_synonyms: bool = False) -> Rows:
    """Return the cells of each row, less empty rows, `#` comments, a header and its notes."""
    suffix = path.suffix.lower()
    is_workbook = suffix in WORKBOOK_SUFFIXES
    try:
        text = "" if is_workbook else decoded(path)
        # Excel also saves a table as .txt, with tabs.
        is_table = suffix in TABLE_SUFFIXES or "\t" in text
        # A row of synonyms such as 解説,説明 must not pass for a header because of one name.
        one_name_is_enough = is_table and not with_synonyms
        sheets = read_sheets(path) if is_workbook else [text_rows(text, path, one_name_is_enough)]
    except OSError as error:
        raise JpnbError(f"{path}: cannot be read ({error.strerror}). Check the path.") from error
    tables = [(rows, find_header(rows, one_name_is_enough)) for rows in sheets]
    # Beside a sheet that has a header, one that has none holds instructions or the like.
    has_header = any(header is not None for _, header in tables)
    found: Rows = []
    for rows, header in tables:
        if header is not None:
            columns = wanted_columns(rows[header], max(map(len, rows)), with_synonyms)
            found += ([row[n] for n in columns if n < len(row)] for row in rows[header + 1 :])
        elif not has_header:
            found += rows
    return [row for row in found if any(row) and not COMMENT.match(row[0])]


def read_sheets(path: Path) -> list[Rows]:
    from jpnb.sources.streams import open_input
    from jpnb.sources.tables.cells import cell_text
    from jpnb.sources.tables.workbooks import read_workbook

    with open_input(path) as file:
        sheets = [sheet.rows for sheet in read_workbook(file).sheets if sheet.state == "visible"]
        cells = [[[cell_text(cell).strip() for cell in row] for row in rows] for rows in sheets]
    # A list need not start in the first column.
    margins = [
        min((next(n for n, cell in enumerate(row) if cell) for row in rows if any(row)), default=0)
        for rows in cells
    ]
    return [
        [row[margin:] for row in rows if any(row)]
        for rows, margin in zip(cells, margins, strict=True)
    ]


def decoded(path: Path) -> str:
    from jpnb._utils.charsets import decode

    text = decode(path.read_bytes())
    if "\0" in text:
        raise JpnbError(
            f"{path}: is not a text file. Save it as text, with one entry a line, or as .xlsx."
        )
    return text


def text_rows(text: str, path: Path, one_name_is_enough: bool) -> Rows:
    lines = [line for line in text.splitlines() if not re.fullmatch(NO_ENTRY, line.strip())]
    bare = [COMMENT.sub("", line) for line in lines]
    try:
        rows = [split_cells([line.strip()], delimiter_of(line))[0] for line in bare]
        header = find_header(rows, one_name_is_enough)
        if header is not None and len(rows[header]) > 1:
            # A table keeps to one delimiter, and its notes may hold any other, or line breaks.
            rows = split_cells([f"{line}\n" for line in lines[header:]], delimiter_of(bare[header]))
            rows = [[COMMENT.sub("", cell) for cell in row] for row in rows]
    except csv.Error as error:
        raise JpnbError(f"{path}: a line is too long. Write one entry a line.") from error
    return [row for row in rows if any(row)]


def delimiter_of(line: str) -> str:
    return next((each for each in "\t,;" if each in line), ",")


def split_cells(lines: list[str], delimiter: str) -> Rows:
    return [[cell.strip() for cell in row] for row in csv.reader(lines, delimiter=delimiter)]


def find_header(rows: Rows, one_name_is_enough: bool) -> int | None:
    """Return the place of the header, if there is one. Only titles may stand above it."""
    one_name_is_enough &= len(rows) > 1
    for place, row in enumerate(rows[: MOST_TITLE_ROWS + 1]):
        kinds = [column_kind(cell) for cell in row if cell]
        if len(kinds) > 1:
            names_words = "words" in kinds or "synonyms" in kinds
            if "synonyms" in kinds[1:] or (names_words and len(kinds) - kinds.count("other") > 1):
                return place
            # A * is an empty feature in a row of MeCab's format.
            if one_name_is_enough and (names_words or "notes" in kinds[1:]) and "*" not in row:
                return place
            break
    return 0 if one_name_is_enough and column_kind("".join(rows[0])) == "words" else None


def column_kind(name: str) -> str:
    name = re.sub(r"[\s_-]|[0-9]+$|\(.*\)", "", unicodedata.normalize("NFKC", name).lower())
    return next((kind for kind, names in COLUMNS.items() if re.fullmatch(names, name)), "other")


def wanted_columns(header: list[str], width: int, with_synonyms: bool) -> list[int]:
    """Return the column of words, and then those of their synonyms if they are wanted."""
    kinds = [column_kind(name) if name else "unnamed" for name in header]
    kinds += ["unnamed"] * (width - len(kinds))

    def of_kind(*wanted: str) -> list[int]:
        return [column for column, kind in enumerate(kinds) if kind in wanted]

    if "cost" in kinds:  # Rows in MeCab's format.
        return list(range(width))
    first = (of_kind("words") or of_kind("other") or of_kind("unnamed") or [0])[0]
    if not with_synonyms:
        return [first]
    others = of_kind("words", "synonyms", "unnamed", *([] if "synonyms" in kinds else ["other"]))
    return [first, *(column for column in others if column != first)]
