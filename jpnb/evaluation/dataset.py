"""The labelled documents under study, and what their further columns say of them."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import numpy as np

from jpnb._utils.arrays import Floats, Ints, Mask
from jpnb._utils.folding import folded
from jpnb._utils.labels import Label, LabelMatcher, as_label, label_codes, parse_tags, sorted_labels
from jpnb.errors import JpnbError, LimitError
from jpnb.evaluation.dates import sort_keys
from jpnb.mail import Mail
from jpnb.sources import Document
from jpnb.text.mail_text import counted_text

PARTS = {
    **dict.fromkeys(("train", "training", "学習", "学習用", "訓練", "訓練用"), "train"),
    **dict.fromkeys(("test", "testing", "テスト", "テスト用", "評価", "評価用"), "test"),
    **dict.fromkeys(("dev", "val", "valid", "validation", "検証", "検証用"), "validation"),
}
EXCERPT_CHARACTERS = 200


@dataclass(frozen=True, eq=False, repr=False)
class Dataset:
    """Labelled documents. Every array has a row for each."""

    documents: list[Document]
    labels: tuple[Label, ...]
    codes: Ints
    """The place of the document's label in `labels`."""
    is_test: Mask
    """All false unless the user gave a test set."""
    groups: Ints | None = None
    """The first row of the group that the user put the document in."""
    times: Floats | None = None
    """A number that grows with the document's time."""
    is_ordered: bool = False
    """Whether `labels` are the steps of a scale."""
    skipped: Counter[str] = field(default_factory=Counter)
    paths: Sequence[Path] = ()
    """The files that the documents came from."""

    @classmethod
    def of(
        cls,
        train: list[Document],
        test: list[Document],
        *,
        known_labels: Sequence[Label] = (),
        **fields: Any,
    ) -> Self:
        """Join the parts. Labels are spelled as in `known_labels`, or else as they first came."""
        documents = train + test
        matcher = LabelMatcher(known_labels)
        given = [matcher(as_label(each.label)) for each in documents]
        labels = sorted_labels([*given, *map(matcher, known_labels)])
        is_test = np.arange(len(documents)) >= len(train)
        return cls(documents, labels, label_codes(given, labels), is_test, **fields)

    def grouped_by(self, column: str | None) -> Self:
        """Return the dataset with groups. A document whose cell is empty is a group of its own."""
        if column is None:
            return self
        if not any(column in each.columns for each in self.documents):
            raise JpnbError(f"Mail and text files have no column {column!r}. Give a table.")
        first_row: dict[object, int] = {}
        names = (folded(each.columns.get(column, "")) for each in self.documents)
        groups = [first_row.setdefault(name or row, row) for row, name in enumerate(names)]
        return replace(self, groups=np.array(groups))

    def in_order(self, order: Sequence[Label] | None) -> Self:
        """Return the dataset with its labels as the steps of a scale. A step may be unused."""
        if order is None:
            return self
        if isinstance(order, str):
            raise JpnbError("Give the order as a list of labels, from one end of the scale.")
        scale = tuple(map(LabelMatcher(self.labels), map(as_label, order)))
        if missing := [label for label in self.labels if label not in scale]:
            raise JpnbError(
                f"The order lacks {missing[0]!r}. Name each of {list(self.labels)!r:.200}."
            )
        if repeated := [label for label, count in Counter(scale).items() if count > 1]:
            raise JpnbError(f"The order has {repeated[0]!r} twice. Name each label once.")
        codes = label_codes(self.labels, scale)[self.codes]
        return replace(self, labels=scale, codes=codes, is_ordered=True)

    def __len__(self) -> int:
        return len(self.documents)

    @cached_property
    def texts(self) -> list[str]:
        """Each document as text. For a mail, the fields that count."""
        return list(map(text_of, self.documents))

    @property
    def training_rows(self) -> Ints:
        return np.flatnonzero(~self.is_test)

    def ids_of(self, rows: Ints) -> list[int | str]:
        return [self.documents[row].id for row in rows.tolist()]

    def labels_of(self, codes: Ints) -> list[Label]:
        return [self.labels[code] for code in codes.tolist()]

    def describe(self, rows: Ints) -> dict[str, list[Any]]:
        """Return the columns by which a reader can find these documents again."""
        has_parts = self.is_test.any() and not self.is_test.all()
        parts = np.where(self.is_test[rows], "test", "train") if has_parts else [""] * len(rows)
        return {
            "id": self.ids_of(rows),
            "part": list(map(str, parts)),
            "label": self.labels_of(self.codes[rows]),
            "text": [excerpt(self.texts[row]) for row in rows],
        }


def tags_in(labels: Sequence[Label]) -> list[str]:
    """Return the tags of labels that are sets of tags."""
    return sorted({tag for label in labels for tag in parse_tags(label)})


def split_by_column(
    documents: list[Document], column: str, skipped: Counter[str]
) -> tuple[list[Document], list[Document]]:
    """Return the documents that are marked for training, and those marked for testing."""
    parts: dict[str, list[Document]] = {part: [] for part in PARTS.values()}
    for document in documents:
        value = document.columns.get(column, "")
        if folded(value) not in PARTS:
            raise JpnbError(
                f"Document {document.id}: its {column} is {value!r:.60}. Write train or test "
                "there, or use --group-column to hold out whole groups in turn."
            )
        parts[PARTS[folded(value)]].append(document)
    for part in ("train", "test"):
        if not parts[part]:
            raise JpnbError(f"No row's {column} is {part}. Mark some rows train and others test.")
    if parts["validation"]:
        skipped["rows marked for validation"] += len(parts["validation"])
    return parts["train"], parts["test"]


def time_of(document: Document, column: str) -> str:
    """Return a row's cell, or a mail's own date. It is empty if there is none."""
    if isinstance(document.content, Mail) and not document.columns.get(column):
        return date.isoformat(" ") if (date := document.content.date) else ""
    return document.columns.get(column, "").strip()


def dated(
    documents: list[Document], column: str, skipped: Counter[str]
) -> tuple[list[Document], Floats]:
    """Return the documents that have a time, and numbers that put them in its order."""
    cells = [time_of(each, column) for each in documents]
    keys = sort_keys(set(cells) - {""})
    if not keys:
        raise JpnbError(f"No document has a {column}. Name a column of dates, or give mail.")
    for document, cell in zip(documents, cells, strict=True):
        if cell and keys[cell] is None:
            raise JpnbError(
                f"Document {document.id}: its {column} is {cell!r:.60}, which is not a date that "
                "can be read in only one way. Write the year first, as in 2025-03-09."
            )
    if undated := cells.count(""):
        skipped[f"documents with no {column}"] += undated
    kept = [each for each, cell in zip(documents, cells, strict=True) if cell]
    return kept, np.array([keys[cell] for cell in cells if cell])


def text_of(document: Document) -> str:
    try:
        return counted_text(document.content)
    except LimitError as error:
        raise LimitError(f"Document {document.id}: {error}") from error


def excerpt(text: str) -> str:
    line = " ".join(text[: 5 * EXCERPT_CHARACTERS].split())
    return line if len(line) <= EXCERPT_CHARACTERS else line[:EXCERPT_CHARACTERS] + "…"
