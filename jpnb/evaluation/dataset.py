"""The labelled documents under study, and which of them the user set aside for testing."""

import unicodedata
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from jpnb._utils.arrays import Ints, Mask
from jpnb._utils.labels import Label, as_label, label_codes, match_label, sorted_labels
from jpnb.errors import JpnbError, LimitError
from jpnb.sources import Corpus, Document, Source, read_documents
from jpnb.text.mail_text import counted_text

PARTS = {
    **dict.fromkeys(("train", "training", "学習", "学習用", "訓練", "訓練用"), "train"),
    **dict.fromkeys(("test", "testing", "テスト", "テスト用", "評価", "評価用"), "test"),
    **dict.fromkeys(("dev", "val", "valid", "validation", "検証", "検証用"), "validation"),
}
EXCERPT_CHARACTERS = 200


@dataclass(frozen=True)
class Dataset:
    ids: list[int | str]
    texts: list[str]
    """For a mail, the fields that count."""
    labels: tuple[Label, ...]
    codes: Ints
    """For each document, the place of its label in `labels`."""
    is_test: Mask
    """All false unless the user gave a test set."""
    groups: Ints | None
    """For each document, the first row of the group that the user put it in."""
    skipped: Counter[str]

    @classmethod
    def read(
        cls,
        sources: Sequence[Source | Corpus],
        test: Source | Corpus | None = None,
        *,
        split_column: str | None = None,
        group_column: str | None = None,
        **columns: Any,
    ) -> Self:
        if test is not None and split_column is not None:
            raise JpnbError("Give either a test source (--test) or a split column, not both.")
        skipped: Counter[str] = Counter()
        further = [name for name in (split_column, group_column) if name is not None]
        train = list(documents_of(sources, further, skipped, columns))
        held_out: list[Document] = []
        if split_column is not None:
            train, held_out = split(train, split_column, skipped)
        elif test is not None:
            known = {as_label(each.label) for each in train}
            held_out = list(documents_of([test], further, skipped, columns))
            spelt = {each: match_label(each, known) for each in {d.label for d in held_out}}
            held_out = [each._replace(label=spelt[each.label]) for each in held_out]
        documents = train + held_out
        given = [as_label(each.label) for each in documents]
        labels = sorted_labels(given)
        return cls(
            [each.id for each in documents],
            list(map(text_of, documents)),
            labels,
            label_codes(given, labels),
            np.arange(len(documents)) >= len(train),
            None if group_column is None else groups_of(documents, group_column),
            skipped,
        )

    def __len__(self) -> int:
        return len(self.texts)

    @property
    def training_rows(self) -> Ints:
        return np.flatnonzero(~self.is_test)

    def labels_of(self, codes: Ints) -> list[Label]:
        return [self.labels[code] for code in codes.tolist()]

    def describe(self, rows: Ints) -> dict[str, list[Any]]:
        """Columns by which a reader can find these documents again."""
        parts = np.where(self.is_test[rows], "test", "train" if self.is_test.any() else "")
        return {
            "id": [self.ids[row] for row in rows],
            "part": parts.tolist(),
            "label": self.labels_of(self.codes[rows]),
            "text": [excerpt(self.texts[row]) for row in rows],
        }


def documents_of(
    sources: Sequence[Any], further: list[str], skipped: Counter[str], columns: dict[str, Any]
) -> Iterator[Document]:
    if not (len(sources) == 1 and isinstance(sources[0], Corpus)):
        return read_documents(*sources, columns=further, labelled=True, skipped=skipped, **columns)
    corpus = sources[0]
    if missing := [name for name in further if name not in corpus.columns]:
        raise JpnbError(f"The corpus has no column {missing[0]!r}. Read it with columns={further}.")
    skipped.update(corpus.skipped)
    return (
        Document(*fields, {name: corpus.columns[name][row] for name in further})
        for row, fields in enumerate(zip(corpus.ids, corpus.texts, corpus.labels, strict=True))
    )


def split(
    documents: list[Document], column: str, skipped: Counter[str]
) -> tuple[list[Document], list[Document]]:
    parts: dict[str, list[Document]] = {part: [] for part in PARTS.values()}
    for document in documents:
        value = document.columns[column]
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


def groups_of(documents: list[Document], column: str) -> Ints:
    """A document whose cell is empty is a group of its own."""
    first_row: dict[object, int] = {}
    names = (folded(each.columns[column]) for each in documents)
    return np.array([first_row.setdefault(name or row, row) for row, name in enumerate(names)])


def text_of(document: Document) -> str:
    try:
        return counted_text(document.content)
    except LimitError as error:
        raise LimitError(f"Document {document.id}: {error}") from error


def folded(text: str) -> str:
    """The text less its differences of width, letter case and spacing."""
    return "".join(unicodedata.normalize("NFKC", text).casefold().split())


def excerpt(text: str) -> str:
    line = " ".join(text[: 5 * EXCERPT_CHARACTERS].split())
    return line if len(line) <= EXCERPT_CHARACTERS else line[:EXCERPT_CHARACTERS] + "…"
