"""A whole corpus in memory."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from jpnb.mail import Mail, read_mail
from jpnb.sources.dispatch import read_locations
from jpnb.sources.document import Column, Request
from jpnb.sources.locations import Source, locate

if TYPE_CHECKING:
    import pandas as pd


@dataclass(repr=False)
class Corpus:
    """Documents as parallel lists."""

    texts: list[str | Mail]
    labels: list[Any]
    """All None if the sources have no labels."""
    ids: list[int | str]
    columns: dict[str, list[str]]
    skipped: Counter[str]
    """How much was left out, by phrases such as "rows with no label"."""

    def __len__(self) -> int:
        return len(self.texts)

    def __repr__(self) -> str:
        labels = len(set(self.labels) - {None})
        skipped = "".join(f"; skipped {count:,} {things}" for things, count in self.skipped.items())
        return f"<Corpus: {len(self):,} documents, {labels:,} labels{skipped}>"

    def to_frame(self) -> "pd.DataFrame":
        """Give a row for each document, with `id`, `text`, `label` and the further columns."""
        import pandas as pd

        own = {"id": self.ids, "text": self.texts, "label": self.labels}
        further = {
            f"{name}_" if name in own else name: cells for name, cells in self.columns.items()
        }
        return pd.DataFrame(own | further)


def read_corpus(
    *sources: Source,
    text_column: Column | Sequence[Column] | None = None,
    label_column: Column | None = None,
    columns: Sequence[str] = (),
) -> Corpus:
    """Read tables, folders, archives, mailboxes or DataFrames; also a dict from label to path.

    If any document has a label, those without one are skipped and counted.
    """
    request = Request(text_column, label_column, columns, labels="if present")
    documents = list(read_locations(list(locate(sources)), request))
    if labelled := [document for document in documents if document.label is not None]:
        request.skipped.update(
            "rows with no label" if isinstance(document.id, int) else "documents with no label"
            for document in documents
            if document.label is None
        )
        documents = labelled
    contents = (document.content for document in documents)
    return Corpus(
        texts=[
            read_mail(content) if isinstance(content, bytes) else content for content in contents
        ],
        labels=[document.label for document in documents],
        ids=[document.id for document in documents],
        columns={name: [document.columns[name] for document in documents] for name in columns},
        skipped=request.skipped,
    )
