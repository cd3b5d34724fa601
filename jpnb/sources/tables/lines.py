"""Files with one text on each line, which fastText's `__label__` words may label."""

import re
from collections.abc import Iterator

from jpnb._utils.charsets import decode
from jpnb._utils.labels import FASTTEXT_PREFIX, label_text
from jpnb.errors import JpnbError
from jpnb.sources.document import Document, Request
from jpnb.sources.streams import Input
from jpnb.sources.tables.delimited import looks_delimited
from jpnb.sources.tables.records import Record
from jpnb.sources.tables.tags import TAGS_REMEDY
from jpnb.sources.tables.text_lines import text_lines

# fastText's own example scripts write "__label__1 , text".
LABEL_WORD = re.compile(rf"(?<!\S){FASTTEXT_PREFIX}(\S+?),?(?:\s+,)?(?:\s+|$)")


def looks_like_fasttext(file: Input, request: Request) -> bool:
    """Tell whether the first line has a label word, or many lines have and none is a header."""
    if FASTTEXT_PREFIX not in (opening := decode(file.head)):
        return False
    labelled = [
        line.startswith(FASTTEXT_PREFIX) or line.rsplit(None, 1)[-1].startswith(FASTTEXT_PREFIX)
        for line in map(str.strip, opening.splitlines())
        if line
    ]
    return labelled[0] or (
        10 * sum(labelled) > len(labelled) and not looks_delimited(file, request)
    )


def line_records(file: Input, request: Request) -> Iterator[Record]:
    """Yield each line's `text`, and for fastText its `label` words; a blank line gives nothing."""
    has_labels = looks_like_fasttext(file, request)
    for line in text_lines(file):
        # Files that were joined end to end keep their byte order marks.
        line = line.removeprefix("\ufeff").strip()
        if line and has_labels:
            labels = list(dict.fromkeys(map(label_text, LABEL_WORD.findall(line))))
            yield {"text": LABEL_WORD.sub("", line).strip(), "label": labels}
        else:
            yield {"text": line} if line else {}


def line_documents(file: Input, label: str | None, request: Request) -> Iterator[Document]:
    """Yield a document for each filled line. `label` is for those that have none of their own."""
    if request.columns:
        raise JpnbError(f'{file.name}: has no column "{request.columns[0]}". Give a table.')
    for number, record in enumerate(line_records(file, request), 1):
        if not record:
            request.skipped["empty lines"] += 1
            continue
        own = record.get("label")
        if request.tags and own is not None:
            own = tuple(sorted(own))
        elif own and len(own) > 1 and request.labels != "not needed":
            raise JpnbError(f"{file.name}: line {number} has several labels. {TAGS_REMEDY}.")
        else:
            own = own[0] if own else label
        if not request.lacks_label(own, "lines"):
            id = f"{file.name}:{number}" if request.several_sources else number
            yield Document(id, record["text"], own, {})
