"""Reading sources as a dataset, just as `train` would read them."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from jpnb._utils.labels import NO_TAGS, Label, format_tags, lookalike_warnings, parse_tags
from jpnb.errors import JpnbError
from jpnb.evaluation.dataset import Dataset, dated, split_by_column, tags_in
from jpnb.mail import read_mail
from jpnb.mail.spam_folder import SpamIntake
from jpnb.sources import Corpus, Document, Source, read_documents, source_paths

Sources = Sequence[Source | Corpus]

SURROGATE = re.compile("[\ud800-\udfff]")


@dataclass(frozen=True)
class Reader:
    """Reads labelled documents, and notes what it skipped and which files it opened."""

    options: dict[str, Any]
    """Keywords for `read_documents`."""
    columns: Sequence[str]
    """The further columns that each document needs."""
    intake: SpamIntake
    notify: Callable[[str], None]
    skipped: Counter[str] = field(default_factory=Counter)
    paths: list[Path] = field(default_factory=list)

    def read(self, sources: Sources, usual_columns: Sequence[str] = ()) -> list[Document]:
        """Return the documents. Mail is parsed, since several steps need it."""
        columns = list(dict.fromkeys(self.columns))
        if len(sources) == 1 and isinstance(sources[0], Corpus):
            documents = self.documents_of(sources[0], columns)
        else:
            self.paths.extend(source_paths(sources))
            documents = read_documents(
                sources,
                columns=columns,
                usual_columns=usual_columns,
                labelled=True,
                skipped=self.skipped,
                notify=self.notify,
                **self.options,
            )
        if self.options["tags"]:
            return [prepared(each._replace(label=tags_as_label(each.label))) for each in documents]
        return list(map(prepared, self.intake.prepare(documents)))

    def read_for_each(
        self, sources: Sources, text_columns: Mapping[str, tuple[str, ...]]
    ) -> dict[str, list[Document]]:
        """Return the same rows for each model, with the text of the columns that it remembers."""
        first, *others = dict.fromkeys(text_columns.values())
        read = {first: self.read(sources, first)}
        for columns in others:
            read[columns] = replace(self, skipped=Counter()).read(sources, columns)
            if [each.id for each in read[columns]] != [each.id for each in read[first]]:
                raise JpnbError(
                    "The models remember different text columns, which give different rows. "
                    "Name the columns for all of them with --text-column."
                )
        return {name: read[columns] for name, columns in text_columns.items()}

    def documents_of(self, corpus: Corpus, columns: list[str]) -> Iterator[Document]:
        is_mail = not any(isinstance(text, str) for text in corpus.texts)
        if not is_mail and (missing := [name for name in columns if name not in corpus.columns]):
            raise JpnbError(
                f"The corpus has no column {missing[0]!r}. Read it with columns={columns}."
            )
        self.skipped.update(corpus.skipped)
        self.paths.extend(corpus.paths)
        cells = {name: corpus.columns[name] for name in columns if name in corpus.columns}
        for row, fields in enumerate(zip(corpus.ids, corpus.texts, corpus.labels, strict=True)):
            yield Document(*fields, {name: each[row] for name, each in cells.items()})

    def dataset(
        self,
        train: list[Document],
        test: list[Document],
        known_labels: Sequence[Label] = (),
        **fields: Any,
    ) -> Dataset:
        """Return the dataset, and say what was noticed in it."""
        notes = {"skipped": self.skipped, "paths": self.paths}
        data = Dataset.of(train, test, known_labels=known_labels, **notes, **fields)
        names = tags_in(data.labels) if self.options["tags"] else data.labels
        for notice in (*self.intake.notices(), *lookalike_warnings(names)):
            self.notify(notice)
        return data


def tags_as_label(tags: Any) -> str:
    """Write a set of tags as one label, by which folds are stratified and copies are compared."""
    return format_tags(parse_tags(tags)) or NO_TAGS


def prepared(document: Document) -> Document:
    """Return a document with its mail parsed, and with only characters that a DataFrame takes."""
    id, content, label, columns = document
    content = read_mail(content) if isinstance(content, bytes) else encodable(content)
    return Document(id, content, encodable(label), {k: encodable(v) for k, v in columns.items()})


def encodable(value: Any) -> Any:
    """JSON can spell half of a surrogate pair, which UTF-8 cannot."""
    return SURROGATE.sub("\ufffd", value) if isinstance(value, str) else value


def read_dataset(
    reader: Reader,
    sources: Sources,
    test: Source | Corpus | None = None,
    split_column: str | None = None,
    time_column: str | None = None,
    known_labels: Sequence[Label] = (),
    usual_columns: Sequence[str] = (),
) -> Dataset:
    """Read the sources, with one way at most to tell which documents test the models."""
    ways = {"--test": test, "--split-column": split_column, "--time-column": time_column}
    if len(given := [name for name, value in ways.items() if value is not None]) > 1:
        raise JpnbError(f"Give either {given[0]} or {given[1]}, not both: each says what to test.")
    documents = reader.read(sources, usual_columns)
    if split_column is not None:
        return reader.dataset(
            *split_by_column(documents, split_column, reader.skipped), known_labels
        )
    if time_column is not None:
        documents, times = dated(documents, time_column, reader.skipped)
        return reader.dataset(documents, [], known_labels, times=times)
    test_documents = [] if test is None else reader.read([test], usual_columns)
    return reader.dataset(documents, test_documents, known_labels)
