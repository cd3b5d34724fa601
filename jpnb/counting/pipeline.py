"""Documents as a stream of tokenized batches."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from jpnb._utils.arrays import Ints
from jpnb._utils.labels import Label
from jpnb._utils.parallel import map_in_order
from jpnb.counting.batch import Batch, Record, encode
from jpnb.counting.inputs import Item, Texts, as_items, with_labels, with_weights
from jpnb.errors import JpnbError, LimitError
from jpnb.mail import Mail
from jpnb.settings import Settings
from jpnb.text.analyzer import Analyzer
from jpnb.text.mail_text import Content

Contents = list["Content | Record"]
Describe = Callable[[Batch, Contents], list[Any]]

# A batch takes about a tenth of a second: long enough to repay its trip to a worker.
BATCH_CHARACTERS = 250_000
DOCUMENT_OVERHEAD = 30
# Most of a raw message is markup and transfer encoding.
BYTES_PER_CHARACTER = 8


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
