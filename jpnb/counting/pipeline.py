"""Whatever a caller hands over, as a stream of tokenized batches."""

import sys
from collections import deque
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from functools import partial
from itertools import repeat
from typing import Any, NamedTuple

from jpnb._utils.labels import Label, as_label
from jpnb._utils.parallel import map_in_order
from jpnb.counting.batch import Batch, encode
from jpnb.errors import JpnbError, LimitError
from jpnb.mail import Mail
from jpnb.settings import Settings
from jpnb.text.analyzer import Analyzer
from jpnb.text.mail_text import Content

Texts = Iterable[Any] | Batch
"""Texts, mails or a source's documents, in any iterable; a corpus; or a tokenized batch."""

# A batch takes about a tenth of a second: long enough to repay its trip to a worker.
BATCH_CHARACTERS = 250_000
DOCUMENT_OVERHEAD = 30
# Most of a raw message is markup and transfer encoding.
BYTES_PER_CHARACTER = 8


class Item(NamedTuple):
    id: Any
    content: Content
    label: Label


class LabelledBatch(NamedTuple):
    """A batch, with the id and the label of each of its rows."""

    batch: Batch
    ids: list[Any]
    labels: list[Label]

    def accepted(self) -> "LabelledBatch":
        for row, reason in self.batch.refusals.items():
            raise LimitError(f"Document {self.ids[row]}: {reason}")
        return self


def is_single(given: object) -> bool:
    message = sys.modules.get("email.message")
    kinds = (str, bytes, bytearray, Mail, *([message.Message] if message else []))
    return isinstance(given, kinds)


def as_item(index: int, given: Any) -> Item:
    if is_single(given):
        return Item(index, given, None)
    if hasattr(given, "content") and hasattr(given, "label"):
        return Item(given.id, given.content, given.label)
    # pandas reads an empty cell as NaN or NA.
    if given is None or str(given) in ("nan", "<NA>"):
        return Item(index, "", None)
    raise JpnbError(
        f"Document {index} is {type(given).__name__}, not a text or a mail. "
        "Convert it with str(), or read a message with jpnb.read_mail."
    )


def column(given: Any, name: str) -> Iterable[Any]:
    """Refuse what would iterate as something else: a string's characters, a table's headings."""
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


def with_labels(items: Iterator[Item], labels: Iterable[Any] | None) -> Iterator[Item]:
    """Without `labels`, the documents must bring their own."""
    missing = object()
    given = iter(() if labels is None else column(labels, "labels"))
    for item in items:
        label = item.label if labels is None else next(given, missing)
        if label is missing:
            raise JpnbError("There are more texts than labels. Give one label for each text.")
        yield Item(item.id, item.content, as_label(label))
    if not isinstance(given, repeat) and next(given, missing) is not missing:
        raise JpnbError("There are more labels than texts. Give one label for each text.")


def encode_stream(
    texts: Texts,
    analyzer: Analyzer,
    settings: Settings,
    *,
    labels: Iterable[Any] | None = None,
    labelled: bool = False,
    to_count: bool = False,
) -> Iterator[LabelledBatch]:
    if hasattr(texts, "texts"):  # A corpus.
        texts = map(Item, *(getattr(texts, name) for name in ("ids", "texts", "labels")))
    contents = [""] * len(texts) if isinstance(texts, Batch) else column(texts, "texts")
    items = (as_item(index, given) for index, given in enumerate(contents))
    stream = with_labels(items, labels) if labelled else items
    if isinstance(texts, Batch):
        check_counted_alike(texts, analyzer, to_count)
        yield piece(texts, list(stream))
        return
    waiting: deque[list[Item]] = deque()

    def jobs() -> Iterator[list[Content]]:
        for chunk in chunks(stream):
            waiting.append(chunk)
            yield [item.content for item in chunk]

    work = partial(encode, analyzer, to_count=to_count)
    # A user's own analyzer may not survive pickling, or may depend on this process's state.
    where = (1, None) if analyzer.function else (settings.workers, settings.client)
    for batch in map_in_order(work, jobs(), *where):
        yield piece(batch, waiting.popleft())


def gather(texts: Texts, analyzer: Analyzer, settings: Settings) -> Batch:
    """All the texts as one batch."""
    batches = [
        each.accepted().batch for each in encode_stream(texts, analyzer, settings, to_count=True)
    ]
    return replace(Batch.concatenate(batches or [encode(analyzer, [])]), analyzer=analyzer)


def check_counted_alike(batch: Batch, analyzer: Analyzer, to_count: bool) -> None:
    # Scoring ignores runs of characters that the model does not have.
    allowed = [None, analyzer] if to_count else [None, analyzer, replace(analyzer, characters=True)]
    if batch.analyzer not in allowed:
        raise JpnbError(
            "This batch was tokenized with other text settings. Encode the texts with this "
            "classifier, or give it the texts themselves."
        )


def piece(batch: Batch, items: list[Item]) -> LabelledBatch:
    return LabelledBatch(batch, [item.id for item in items], [item.label for item in items])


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


def characters_in(content: Content) -> int:
    if isinstance(content, str):
        return len(content)
    if isinstance(content, Mail):
        return len(content.body)
    return len(content) // BYTES_PER_CHARACTER if isinstance(content, bytes) else 2000
