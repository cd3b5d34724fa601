"""Sending each source to its reader."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from jpnb import limits
from jpnb._utils.charsets import decode
from jpnb.errors import EmptyCorpusError, JpnbError
from jpnb.sources.archives import tar_members, zip_members
from jpnb.sources.document import Document, Request
from jpnb.sources.folders import MAILDIR_PARTS, Member, Tree, folder_members
from jpnb.sources.formats import SUFFIXES, TABLES, Format, document_format, source_format
from jpnb.sources.locations import Location
from jpnb.sources.mbox import mbox_messages
from jpnb.sources.streams import Input, longest_text, open_input, suffix_of
from jpnb.sources.tables.dataframes import frame_documents
from jpnb.sources.tables.files import table_documents

# A saved article opens with where and when it was found, which can give its label away.
ARTICLE_OPENING = re.compile(
    r"(?:[ \t]*(?:https?://[!-~]+|\d{4}[-/]\d\d?[-/]\d\d?[T ]\d\d?:\d\d[\d:.]*(?:Z| ?[-+][\d:]+)?)"
    r"[ \t]*(?:\r\n|\r|\n))++(?=\s*\S)"
)


def read_locations(locations: Sequence[Location], request: Request) -> Iterator[Document]:
    request = replace(request, several_sources=len(locations) > 1)
    names = []
    found = False
    empty = []
    for number, (place, label) in enumerate(locations, 1):
        own = request if label is None else replace(request, labels="not needed")
        if isinstance(place, Path | str):
            names.append(str(place))
            documents = _path_documents(place, own)
        else:
            names.append(f"DataFrame {number}" if request.several_sources else "DataFrame")
            documents = frame_documents(place, names[-1], own)
        is_empty = True
        for document in documents:
            found, is_empty = True, False
            yield document if label is None else document._replace(label=label)
        if is_empty and label is not None:
            empty.append(f"{label}={names[-1]}")
    if request.labels == "required" and not found:
        raise _nothing_labelled(names, request.skipped, labels_given=0 < len(empty) == len(names))
    request.skipped.update(f"sources with no document ({source})" for source in empty)


def _nothing_labelled(
    names: Sequence[str], skipped: Counter[str], *, labels_given: bool
) -> JpnbError:
    where = ", ".join([*names[:3], *["…"] * (len(names) > 3)]) or "No source"
    counts = "; ".join(f"{things}: {count:,}" for things, count in skipped.items())
    remedy = (
        "Check that the path is the one with the texts or mail"
        if labels_given
        else "Give a table with a text and a label in each row, a folder per label, or LABEL=PATH"
    )
    return (JpnbError if counts else EmptyCorpusError)(
        f"{where}: holds no {'document' if labels_given else 'labelled document'}"
        f"{f' ({counts})' if counts else ', as it is empty'}. {remedy}."
    )


def _path_documents(place: Path | str, request: Request) -> Iterator[Document]:
    if isinstance(place, Path) and place.is_dir():
        yield from _tree_documents(partial(folder_members, place), request, is_archive=False)
        return
    with open_input(place) as file:
        format = source_format(file, request)
        if format is Format.ZIP:
            with zip_members(file) as members:
                yield from _tree_documents(lambda: members, request, is_archive=True)
        elif format is Format.TAR:
            yield from _tree_documents(partial(tar_members, file), request, is_archive=True)
        elif format is Format.OTHER:
            raise JpnbError(
                f"{file.name}: is not a kind of file that jpnb reads. "
                "Give a table (CSV, xlsx, JSON Lines, Parquet), mail, text, "
                "or a folder, .zip or .tar.gz."
            )
        else:
            yield from _file_documents(file, format, None, request)


def _tree_documents(
    members: Callable[[], Iterable[Member]], request: Request, *, is_archive: bool
) -> Iterator[Document]:
    """Go through the files twice: their names decide what the labels are."""
    folders = {
        member.parts[:-1]
        for member in members()
        if member.may_be_document
        and (_may_be_text_or_mail(member.parts[-1]) or MAILDIR_PARTS & {*member.parts[-2:-1]})
    }
    tree = Tree(folders, is_archive=is_archive)
    request = replace(request, several_sources=True)
    for member in members():
        folder, name = member.parts[:-1], member.parts[-1]
        if member.is_litter:
            if member.in_maildir_subfolder:
                request.skipped["messages in hidden Maildir subfolders"] += 1
        elif tree.in_maildir(folder) and folder[-1] == "tmp":
            request.skipped["undelivered messages"] += 1
        elif member.open is None or not member.may_be_document:
            request.skipped["files that are not documents"] += 1
        else:
            with member.open() as file:
                if tree.in_maildir(folder):
                    format = Format.MESSAGE
                elif not folders and SUFFIXES.get(suffix_of(name)) in TABLES:
                    # Beside documents, a table is more likely their index or earlier results.
                    format = source_format(file, request)
                else:
                    format = document_format(file)
                    if format is Format.TEXT and not _may_be_text_or_mail(name):
                        format = Format.OTHER
                yield from _file_documents(file, format, tree.label(folder), request)


def _may_be_text_or_mail(name: str) -> bool:
    suffix = suffix_of(name)
    if suffix in SUFFIXES:
        return SUFFIXES[suffix] in (Format.TEXT, Format.MESSAGE, Format.MBOX)
    # Mail is often named by a number and a hash, and the dot between starts no real suffix.
    return not re.fullmatch(r"\.[a-z][a-z0-9]{0,4}", suffix)


def _file_documents(
    file: Input, format: Format, label: str | None, request: Request
) -> Iterator[Document]:
    if format is Format.TEXT and request.lines:
        format = Format.LINES
    if format in TABLES:
        yield from table_documents(file, format, label, request)
    elif format not in (Format.MBOX, Format.MESSAGE, Format.TEXT):
        request.skipped["files that are not documents"] += 1
    else:
        for id, content in _contents(file, format):
            if not request.lacks_label(label, "documents"):
                yield Document(id, content, label, dict.fromkeys(request.columns, ""))


def _contents(file: Input, format: Format) -> Iterator[tuple[str, str | bytes]]:
    if format is Format.MBOX:
        for number, message in enumerate(mbox_messages(file), 1):
            yield f"{file.name}:{number}", message
    elif format is Format.MESSAGE:
        yield file.name, file.read(limits.MESSAGE_BYTES)
    else:
        text = decode(file.read(longest_text()))
        opening = ARTICLE_OPENING.match(text)
        yield file.name, text[opening.end() :] if opening else text
