"""Sending each source to its reader."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from jpnb._utils.charsets import decode
from jpnb.errors import EmptyCorpusError, JpnbError
from jpnb.sources.archives import tar_members, zip_members
from jpnb.sources.document import Document, Request
from jpnb.sources.folders import NOT_DOCUMENTS, Member, Role, Tree, folder_members
from jpnb.sources.formats import (
    MAIL,
    SUFFIXES,
    TABLES,
    Format,
    document_format,
    message_format,
    source_format,
    unreadable_mail,
)
from jpnb.sources.locations import Location
from jpnb.sources.mailbox_names import DELETED
from jpnb.sources.mailboxes import INTERNAL, mail_documents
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
            documents = _path_documents(place, own, label)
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
    # A mailbox that has been emptied may still hold its deleted messages, and its index.
    remains = {DELETED, INTERNAL} & skipped.keys()
    is_empty = not counts or (remains and skipped.keys() <= {*remains, NOT_DOCUMENTS})
    return (EmptyCorpusError if is_empty else JpnbError)(
        f"{where}: holds no {'document' if labels_given else 'labelled document'}"
        f"{f' ({counts})' if counts else ', as it is empty'}. {remedy}."
    )


def _path_documents(place: Path | str, request: Request, given_label: object) -> Iterator[Document]:
    read_tree = partial(_tree_documents, request=request, given_label=given_label)
    if isinstance(place, Path) and place.is_dir():
        yield from read_tree(partial(folder_members, place), is_archive=False)
        return
    with open_input(place) as file:
        if unreadable := unreadable_mail(file):
            kind, remedy = unreadable
            raise JpnbError(f"{file.name}: is {kind}, which jpnb cannot read. {remedy}.")
        format = source_format(file, request)
        if format is Format.ZIP:
            with zip_members(file) as members:
                yield from read_tree(lambda: members, is_archive=True)
        elif format is Format.TAR:
            yield from read_tree(partial(tar_members, file), is_archive=True)
        elif format is Format.OTHER and suffix_of(file.name) == ".jpnb":
            raise JpnbError(
                f"{file.name}: is a model, where documents are wanted. Leave it out or, to score "
                "it on labelled documents, use `jpnb test`."
            )
        elif format is Format.OTHER:
            raise JpnbError(
                f"{file.name}: is not a kind of file that jpnb reads. "
                "Give a table (CSV, xlsx, JSON Lines, Parquet), mail, text, "
                "or a folder, .zip or .tar.gz."
            )
        elif format in MAIL:
            yield from mail_documents(file, format, request, given_label=given_label)
        else:
            yield from _file_documents(file, format, None, request)


def _tree_documents(
    members: Callable[[], Iterable[Member]],
    *,
    request: Request,
    given_label: object,
    is_archive: bool,
) -> Iterator[Document]:
    """Go through the files twice: their names decide what the labels are."""
    tree = Tree(
        members(),
        is_archive=is_archive,
        wants_labels=request.labels != "not needed",
        given_label=given_label,
    )
    request = replace(request, several_sources=True)
    unreadable_phrases: dict[str, str] = {}
    for member in members():
        if member.is_litter:
            continue
        role = tree.role(member)
        if role.skip or member.open is None:
            request.skipped[role.skip or NOT_DOCUMENTS] += 1
            continue
        with member.open() as file:
            format = _member_format(file, member, role, tree, request)
            if format in MAIL:
                yield from mail_documents(
                    file,
                    format,
                    request,
                    given_label=given_label,
                    label=role.label,
                    is_sorted=tree.has_several_labels and given_label is None,
                )
            elif format is Format.OTHER and (kind := _unreadable_kind(file, role)):
                phrase = f"files that cannot be read, such as {file.name}, which is {kind}"
                request.skipped[unreadable_phrases.setdefault(kind, phrase)] += 1
            else:
                yield from _file_documents(file, format, role.label, request)


def _member_format(file: Input, member: Member, role: Role, tree: Tree, request: Request) -> Format:
    if role.in_maildir:
        return message_format(file)
    if not tree.has_documents and SUFFIXES.get(suffix_of(file.name)) in TABLES:
        # Beside documents, a table is more likely their index or earlier results.
        return source_format(file, request)
    format = document_format(file)
    if format is Format.TEXT and (role.in_mailbox or not member.may_be_text_or_mail):
        return Format.OTHER
    return format


def _unreadable_kind(file: Input, role: Role) -> str | None:
    """Say what a file is, if its user would expect it to be read as mail."""
    if suffix_of(file.name) == ".msf":
        return None
    if unreadable := unreadable_mail(file):
        return unreadable[0]
    is_expected = role.in_maildir or SUFFIXES.get(suffix_of(file.name)) in MAIL
    return "not mail" if is_expected else None


def _file_documents(
    file: Input, format: Format, label: str | None, request: Request
) -> Iterator[Document]:
    if format is Format.TEXT and request.lines:
        format = Format.LINES
    if format in TABLES:
        yield from table_documents(file, format, label, request)
    elif format is not Format.TEXT:
        request.skipped[NOT_DOCUMENTS] += 1
    elif not request.lacks_label(label, "documents"):
        text = decode(file.read(longest_text()))
        opening = ARTICLE_OPENING.match(text)
        text = text[opening.end() :] if opening else text
        yield Document(file.name, text, label, {})
