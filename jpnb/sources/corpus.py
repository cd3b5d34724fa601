"""Reading sources, as a stream or as a whole corpus in memory."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

from jpnb._utils.labels import LabelMatcher, parse_tags
from jpnb.mail import Mail, read_mail
from jpnb.sources.dispatch import read_locations
from jpnb.sources.document import Column, Document, Request
from jpnb.sources.locations import Location, Source, locate
from jpnb.sources.tables.tags import join_tag_rows

if TYPE_CHECKING:
    import pandas as pd


@dataclass(repr=False)
class Corpus:
    """Documents as parallel lists.

    Attributes
    ----------
    texts : list of str or Mail
    labels : list
        All None if the sources have no labels. With `tags=True`, a tuple for each document.
    ids : list of int or str
        A row's number or a file's path.
    columns : dict
        The cells of each further column that was asked for. Mail and text files have none.
    skipped : Counter
        How much was left out, by phrases such as "rows with no label".
    paths : list of Path
        The files and folders that were read.
    """

    texts: list[str | Mail]
    labels: list[Any]
    ids: list[int | str]
    columns: dict[str, list[str]]
    skipped: Counter[str]
    paths: list[Path] = field(default_factory=list)

    def __len__(self) -> int:
        return len(self.texts)

    def __repr__(self) -> str:
        labels = set(self.labels) - {None}
        noun = "labels"
        if any(isinstance(label, tuple) for label in labels):
            labels, noun = set().union(*labels), "tags"
        skipped = "".join(f"; skipped {count:,} {things}" for things, count in self.skipped.items())
        return f"<Corpus: {len(self):,} documents, {len(labels):,} {noun}{skipped}>"

    def to_frame(self) -> "pd.DataFrame":
        """Return a row for each document, with `id`, `text`, `label` and the further columns."""
        import pandas as pd

        own = {"id": self.ids, "text": self.texts, "label": self.labels}
        further = {
            f"{name}_" if name in own else name: cells for name, cells in self.columns.items()
        }
        return pd.DataFrame(own | further)


def read_documents(
    *sources: Source,
    text_column: Column | Sequence[Column] | None = None,
    label_column: Column | None = None,
    columns: Sequence[str] = (),
    sheet: str | Sequence[str] | None = None,
    header_row: int | None = None,
    lines: bool = False,
    tags: bool = False,
    labelled: bool = False,
    unlabelled: bool = False,
    usual_columns: Sequence[str] = (),
    keep_empty_rows: bool = False,
    skipped: Counter[str] | None = None,
    notify: Callable[[str], None] = lambda line: None,
) -> Iterator[Document]:
    """Stream the documents of tables, folders, archives, mailboxes or DataFrames, in order.

    Parameters
    ----------
    *sources
        Paths, DataFrames, "LABEL=PATH", or lists or dicts of them.
    text_column, label_column, columns, sheet, header_row, lines, tags
        As for `read_corpus`.
    labelled : bool
        Skip the documents that have no label. To find none with a label is then an error.
    unlabelled : bool
        Give only the documents that have no label.
    usual_columns : list of str
        A model's text columns. Without `text_column`, each table must have them.
    keep_empty_rows : bool
        Give a document for every row of a DataFrame, so that answers line up with its rows.
    skipped : Counter
        Counts what is left out, under phrases such as "rows with no label".
    notify : callable
        Hears which sheets and columns were read, a sentence at a time.

    Returns
    -------
    iterator of Document
        Each has an `id`, a `content`, a `label` and its further `columns`.
    """
    request = Request(
        text_column,
        label_column,
        columns,
        labels="required" if labelled else "if present" if unlabelled else "not needed",
        skipped=Counter() if skipped is None else skipped,
        usual_columns=usual_columns,
        sheet=sheet,
        header_row=header_row,
        lines=lines,
        tags=tags,
        keep_empty_rows=keep_empty_rows,
        notify=notify,
    )
    documents = _read(list(locate(sources)), request)
    return (each for each in documents if each.label is None) if unlabelled else documents


def read_corpus(
    *sources: Source,
    text_column: Column | Sequence[Column] | None = None,
    label_column: Column | None = None,
    columns: Sequence[str] = (),
    sheet: str | Sequence[str] | None = None,
    header_row: int | None = None,
    lines: bool = False,
    tags: bool = False,
    unlabelled: bool = False,
) -> Corpus:
    """Read tables, folders, archives, mailboxes or DataFrames into memory.

    If any document has a label, those without one are skipped and counted.

    Parameters
    ----------
    *sources
        Paths, DataFrames, "LABEL=PATH", or lists or dicts of them, such as {"spam": "Junk.mbox"}.
    text_column : str or list of str, optional
        A table's text column, if it has no usual name. Several are joined.
    label_column : str, optional
        A table's label column, if it has no usual name.
    columns : list of str
        Further columns to keep. A table that lacks one is an error.
    sheet : str or list of str, optional
        A workbook's sheets, by name or by number from 1. By default, the visible ones.
    header_row : int, optional
        The row that names the columns, counted from 1. By default it is found by the names.
    lines : bool
        Read each line of a text file as a document.
    tags : bool
        Read each label as a tuple of tags, which may be empty.
    unlabelled : bool
        Keep only the documents that have no label.

    Returns
    -------
    Corpus
    """
    request = Request(
        text_column,
        label_column,
        columns,
        labels="if present",
        sheet=sheet,
        header_row=header_row,
        lines=lines,
        tags=tags,
    )
    locations = list(locate(sources))
    documents = list(_read(locations, request))
    without_label = [each for each in documents if each.label is None]
    if unlabelled:
        documents = without_label
    elif len(without_label) < len(documents):
        request.skipped.update(
            f"{'rows' if isinstance(each.id, int) else 'documents'} with no label"
            for each in without_label
        )
        documents = [each for each in documents if each.label is not None]
    contents = (document.content for document in documents)
    return Corpus(
        texts=[
            read_mail(content) if isinstance(content, bytes) else content for content in contents
        ],
        labels=[document.label for document in documents],
        ids=[document.id for document in documents],
        columns={
            name: [each.columns.get(name, "") for each in documents]
            for name in columns
            if not documents or any(name in each.columns for each in documents)
        },
        skipped=request.skipped,
        paths=[place for place, _ in locations if isinstance(place, Path)],
    )


def _read(locations: Sequence[Location], request: Request) -> Iterator[Document]:
    """Yield the documents with each label in one spelling, or with their tags."""
    documents = read_locations(locations, request)
    if request.tags:
        yield from _with_tags(documents, request)
        return
    match = LabelMatcher()
    for document in documents:
        label = match(document.label)
        yield document if label is document.label else document._replace(label=label)


def _with_tags(documents: Iterable[Document], request: Request) -> Iterator[Document]:
    # A table gives tuples. A folder's name or LABEL=PATH gives a single value.
    documents = (
        each
        if each.label is None or isinstance(each.label, tuple)
        else each._replace(label=parse_tags(each.label))
        for each in documents
    )
    if request.labels != "not needed":
        documents = join_tag_rows(documents)
        if untagged := sum(each.label == () for each in documents):
            request.notify(f"Documents with no tag, as examples of having none: {untagged:,}")
    for each in documents:
        yield each if each.label is None else each._replace(label=tuple(each.label))
