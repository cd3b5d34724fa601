"""Whatever a caller hands over, as a stream of tokenized batches."""

import json
import sys
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import replace
from functools import partial
from itertools import repeat
from typing import Any, NamedTuple

import numpy as np

from jpnb._utils.arrays import Ints
from jpnb._utils.labels import Label, as_label, label_text, parse_tags
from jpnb._utils.parallel import map_in_order
from jpnb.counting.batch import Batch, Record, encode
from jpnb.errors import JpnbError, LimitError
from jpnb.mail import Mail
from jpnb.settings import Settings
from jpnb.text.analyzer import Analyzer
from jpnb.text.mail_text import Content

Texts = Iterable[Any] | Batch
"""Texts, mails or a source's documents, in any iterable; a corpus; or a tokenized batch."""
Contents = list["Content | Record"]
Describe = Callable[[Batch, Contents], list[Any]]

# A batch takes about a tenth of a second: long enough to repay its trip to a worker.
BATCH_CHARACTERS = 250_000
DOCUMENT_OVERHEAD = 30
# Most of a raw message is markup and transfer encoding.
BYTES_PER_CHARACTER = 8
MOST_WEIGHT = 1_000_000


class Item(NamedTuple):
    id: Any
    content: "Content | Record"
    label: Label
    weight: int = 1


class LabelledBatch(NamedTuple):
    """A batch, with the id, label, weight and content of each of its rows."""

    batch: Batch
    ids: list[Any]
    labels: list[Label]
    weights: Ints
    contents: Contents
    descriptions: list[Any]
    """What `encode_stream`'s `describe` said of each row, if it was given."""

    def accepted(self) -> "LabelledBatch":
        for row, reason in self.batch.refusals.items():
            raise LimitError(f"Document {self.ids[row]}: {reason}")
        return self


def is_single(given: object) -> bool:
    if isinstance(given, (str, bytes, bytearray, Mail)):
        return True
    message = sys.modules.get("email.message")
    return message is not None and isinstance(given, message.Message)


def is_missing(cell: object) -> bool:
    """pandas reads an empty cell as NaN or NA."""
    return cell is None or (not isinstance(cell, str) and str(cell) in ("nan", "<NA>"))


def as_item(index: int, given: Any) -> Item:
    if is_single(given):
        return Item(index, given, None)
    if hasattr(given, "content") and hasattr(given, "label"):
        return Item(given.id, given.content, given.label)
    if is_missing(given):
        return Item(index, "", None)
    raise JpnbError(
        f"Document {index} is {type(given).__name__}, not a text or a mail. "
        "Convert it with str(), or read a message with jpnb.read_mail."
    )


def column(given: Any, name: str) -> Iterable[Any]:
    """Refuse what would iterate as something else: a string's characters, a table's headings."""
    if isinstance(given, list):
        return given
    if hasattr(given, "__array__") and not isinstance(given, Iterable):
        given = np.asarray(given)
    if hasattr(given, "to_pylist"):  # Arrow's arrays iterate as scalars of its own.
        return list(given.to_pylist())
    shape: tuple[int, ...] = getattr(given, "shape", ())
    if len(shape) == 2 and shape[1] == 1:
        return list(getattr(given, "values", given)[:, 0])
    if (
        is_single(given)
        or isinstance(given, Mapping)
        or not isinstance(given, Iterable)
        or shape[1:]
    ):
        raise JpnbError(
            f"Expected a list of {name}, not one {type(given).__name__}. "
            "Put a single one in a list, and pick one column of a table."
        )
    return given


def one_for_each(items: Iterable[Item], values: Any, name: str) -> Iterator[tuple[Item, Any]]:
    missing = object()
    given = iter(column(values, f"{name}s"))
    for item in items:
        if (value := next(given, missing)) is missing:
            raise JpnbError(f"There are more texts than {name}s. Give one {name} for each text.")
        yield item, value
    if not isinstance(given, repeat) and next(given, missing) is not missing:
        raise JpnbError(f"There are more {name}s than texts. Give one {name} for each text.")


def with_labels(
    items: Iterable[Item], labels: Iterable[Any] | None, tags: bool = False
) -> Iterator[Item]:
    """Pair each document with its label. Without `labels`, they must bring their own."""
    pairs = (
        ((i, i.label) for i in items) if labels is None else one_for_each(items, labels, "label")
    )
    if tags:
        return (Item(i.id, i.content, tag_set(given, labels is None)) for i, given in pairs)
    return (Item(item.id, item.content, one_label(label)) for item, label in pairs)


def one_label(given: object) -> Label:
    if isinstance(given, list | tuple | set | frozenset):
        raise JpnbError(f"{given!r:.60} cannot be a label. For several tags, use jpnb.Tagger.")
    return as_label(given)


def tag_set(given: object, is_own: bool) -> Label:
    """Return the one label that a tagger counts a document under: its tags as a JSON list."""
    if given is None and is_own:
        raise JpnbError("Give the tags of each text, or documents that were read with tags=True.")
    return json.dumps(parse_tags(given), ensure_ascii=False)


def with_weights(items: Iterable[Item], weights: Any) -> Iterator[Item]:
    """Pair each document with its weight, and leave out those that weigh nothing."""
    for item, weight in one_for_each(items, weights, "sample weight"):
        weight = weight.item() if isinstance(weight, np.generic) else weight
        if not (isinstance(weight, int | float) and 0 <= weight <= MOST_WEIGHT and weight % 1 == 0):
            raise JpnbError(
                f"A sample weight cannot be {weight!r}. A document counts that many times, so "
                f"give whole numbers from 0 to {MOST_WEIGHT:,}: multiply and round yours."
            )
        if weight:
            yield item._replace(weight=int(weight))


def as_items(texts: Texts, settings: Settings, *, with_own_labels: bool = False) -> Iterator[Item]:
    """Return the documents, each with its values of the model's feature columns."""
    if isinstance(texts, Batch):
        return (Item(row, "", None) for row in range(len(texts)))
    given = table_rows(texts, settings, with_own_labels) or column(texts, "texts")
    rows = (
        row_of(at, each, settings) if isinstance(each, dict) else each
        for at, each in enumerate(given)
    )
    if not settings.feature_columns:
        return (as_item(index, each) for index, each in enumerate(rows))
    return (with_columns(as_item(i, each), each, settings) for i, each in enumerate(rows))


def table_rows(table: Any, settings: Settings, with_own_labels: bool) -> Iterator[Any] | None:
    """Return a document for each row of a corpus or a DataFrame, or None for anything else."""
    if isinstance(table, (list, Iterator)):
        return None
    from jpnb.sources import Corpus, Document, is_frame, read_documents

    if isinstance(table, Corpus):
        columns = table.columns.items()
        cells = ({name: each[row] for name, each in columns} for row in range(len(table)))
        return map(Document, table.ids, table.texts, table.labels, cells)
    if not is_frame(table):
        return None
    names = [str(name) for name in getattr(table, "column_names", None) or table.columns]
    others = [name for name in names if name not in settings.feature_columns]
    return read_documents(
        table,
        text_column=others if len(others) == 1 else settings.text_columns or None,
        columns=settings.feature_columns,
        labelled=with_own_labels,
        tags=settings.tags and with_own_labels,
        keep_empty_rows=True,
    )


def row_of(index: int, cells: dict[str, Any], settings: Settings) -> Any:
    """Return the document for one row that is given as a dict."""
    from jpnb.sources import Document

    cells = {name: "" if is_missing(cell) else cell for name, cell in cells.items()}
    names = settings.text_columns or [
        name for name in cells if name not in settings.feature_columns
    ]
    if (
        not names
        or any(n not in cells for n in names)
        or (len(names) > 1 and not settings.text_columns)
    ):
        wanted = list(settings.text_columns) or "one text"
        raise JpnbError(
            f"Document {index} has {list(cells)}. Give {wanted}, and the feature columns."
        )
    return Document(index, "\n\n".join(filter(None, (str(cells[n]) for n in names))), None, cells)


def with_columns(item: Item, document: Any, settings: Settings) -> Item:
    cells = getattr(document, "columns", {})
    if missing := [name for name in settings.feature_columns if name not in cells]:
        raise JpnbError(
            f"The model also reads the column {missing[0]!r}, which document {item.id} lacks. Give "
            "a table that has it."
        )
    assert not isinstance(item.content, Record)
    values = [label_text(cells[name]) for name in settings.feature_columns]
    return item._replace(content=Record(item.content, values))


def encode_stream(
    texts: Texts,
    analyzer: Analyzer,
    settings: Settings,
    *,
    labels: Iterable[Any] | None = None,
    weights: Iterable[Any] | None = None,
    labelled: bool = False,
    to_count: bool = False,
    to_score: bool | None = None,
    prepare: Callable[[Iterator[Item]], Iterator[Item]] = iter,
    describe: Describe | None = None,
) -> Iterator[LabelledBatch]:
    """Tokenize documents in batches, on workers if there are many.

    Parameters
    ----------
    labelled
        Whether each document needs a label: its own, or one of `labels`.
    to_count, to_score
        What the batches are for. By default, just one of the two.
    prepare
        May replace documents before they are tokenized.
    describe
        Says something of each document, in the process that has just tokenized it, and so
        remembers its sentences.
    """
    items = as_items(texts, settings, with_own_labels=labelled and labels is None)
    if labelled:
        items = with_labels(items, labels, settings.tags)
    if weights is not None:
        items = with_weights(items, weights)
    if isinstance(texts, Batch):
        check_counted_alike(texts, analyzer, to_count)
        rows = list(items)
        if len(rows) < len(texts):
            texts = texts.take(np.array([item.id for item in rows], dtype=np.intp))
        yield labelled_batch(texts, rows, describe(texts, [""] * len(rows)) if describe else [])
        return
    waiting: deque[list[Item]] = deque()

    def jobs() -> Iterator[Contents]:
        for chunk in chunks(prepare(items)):
            waiting.append(chunk)
            yield [item.content for item in chunk]

    to_score = not to_count if to_score is None else to_score
    work = partial(encode_and_describe, analyzer, to_count, to_score, describe)
    # A user's own analyzer may not survive pickling, or may depend on this process's state.
    # `describe` may hold a whole model, which a cluster would be sent again with every batch.
    stays_here = analyzer.function or (describe and settings.client is not None)
    where = (1, None) if stays_here else (settings.workers, settings.client)
    for batch, descriptions in map_in_order(work, jobs(), *where):
        yield labelled_batch(batch, waiting.popleft(), descriptions)


def encode_and_describe(
    analyzer: Analyzer, to_count: bool, to_score: bool, describe: Describe | None, given: Contents
) -> tuple[Batch, list[Any]]:
    batch = encode(analyzer, given, to_count, to_score)
    return batch, describe(batch, given) if describe else []


def gather(texts: Texts, analyzer: Analyzer, settings: Settings) -> Batch:
    """Return all the texts as one batch, fit both for counting and for scoring."""
    stream = encode_stream(texts, analyzer, settings, to_count=True, to_score=True)
    batches = [each.accepted().batch for each in stream]
    return replace(Batch.concatenate(batches or [encode(analyzer, [])]), analyzer=analyzer)


def check_counted_alike(batch: Batch, analyzer: Analyzer, to_count: bool) -> None:
    # Scoring ignores runs of characters that the model does not have.
    allowed = [None, analyzer] if to_count else [None, analyzer, replace(analyzer, characters=True)]
    if batch.analyzer not in allowed:
        raise JpnbError(
            "This batch was tokenized with other text settings. Encode the texts with this "
            "classifier, or give it the texts themselves."
        )


def labelled_batch(batch: Batch, items: list[Item], descriptions: list[Any]) -> LabelledBatch:
    weights = np.array([item.weight for item in items], dtype=np.int64)
    return LabelledBatch(
        batch,
        [item.id for item in items],
        [i.label for i in items],
        weights,
        [i.content for i in items],
        descriptions,
    )


def chunks(items: Iterator[Item]) -> Iterator[list[Item]]:
    """The cuts depend on the input alone, so the number of workers cannot change a result."""
    chunk, size = [], 0
    for item in items:
        chunk.append(item)
        size += characters_in(item.content) + DOCUMENT_OVERHEAD
        if size >= BATCH_CHARACTERS:
            yield chunk
            chunk, size = [], 0
    if chunk:
        yield chunk


def characters_in(content: "Content | Record") -> int:
    if isinstance(content, Record):
        content = content.content
    if isinstance(content, str):
        return len(content)
    if isinstance(content, Mail):
        return len(content.body)
    return len(content) // BYTES_PER_CHARACTER if isinstance(content, bytes) else 2000
