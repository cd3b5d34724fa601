"""Whatever a caller hands over, as documents with their labels and weights."""

import json
import sys
from collections.abc import Iterable, Iterator, Mapping
from itertools import repeat
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol, TypeAlias

import numpy as np

from jpnb._utils.labels import Label, as_label, is_missing, label_text, parse_tags
from jpnb.counting.batch import Batch, Record
from jpnb.errors import JpnbError
from jpnb.mail import Mail
from jpnb.settings import Settings
from jpnb.text.mail_text import Content

if TYPE_CHECKING:
    from jpnb.sources import Document

MOST_WEIGHT = 1_000_000


class Table(Protocol):
    """A corpus, or a table of pandas, Polars or Arrow."""

    @property
    def columns(self) -> object: ...


Row: TypeAlias = "Content | Document | Item | dict[str, Any] | None"
"""A text, a mail, a source's document, or a row's cells by column. None is an empty cell."""
Texts: TypeAlias = Iterable[Row] | Table | Batch


class Item(NamedTuple):
    id: Any
    content: "Content | Record"
    label: Any
    """As the document brought it, until `with_labels` makes it a `Label`."""
    weight: int = 1


def is_single(given: object) -> bool:
    if isinstance(given, (str, bytes, bytearray, Mail)):
        return True
    message = sys.modules.get("email.message")
    return message is not None and isinstance(given, message.Message)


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
