"""A table of keywords for each label."""

import re

from jpnb.errors import JpnbError
from jpnb.sources.dispatch import read_locations
from jpnb.sources.document import Request
from jpnb.sources.locations import Source, is_frame, locate
from jpnb.sources.tables.columns import MissingColumnError

KEYWORD_NAMES = ("keyword", "keywords", "word", "words", "キーワード", "単語", "語句")
SEPARATOR = re.compile(r"[,、，;；\r\n]")


def read_keywords(source: Source) -> dict[str, list[str]]:
    """Read a table with the columns `label` and `keyword`.

    Parameters
    ----------
    source
        A CSV file, workbook or other table. A cell may hold several keywords, apart by commas.

    Returns
    -------
    dict
        Each label's keywords, in the table's order.
    """
    locations = list(locate(source))
    name = "DataFrame" if is_frame(source) else source
    remedy = "Give a table with the columns label and keyword, and fill both in each row."
    keywords: dict[str, dict[str, None]] = {}
    try:
        rows = list(read_locations(locations, Request(text_names=KEYWORD_NAMES)))
    except MissingColumnError:
        raise JpnbError(f"{name}: has no keyword column. {remedy}") from None
    for row in rows:
        if row.label is None or not isinstance(row.content, str):
            raise JpnbError(f"{name}: row {row.id} has no label. {remedy}")
        words = filter(None, map(str.strip, SEPARATOR.split(row.content)))
        keywords.setdefault(row.label, {}).update(dict.fromkeys(words))
    if not any(keywords.values()):
        raise JpnbError(f"{name}: holds no keyword. {remedy}")
    return {label: list(words) for label, words in keywords.items() if words}
