"""Trees of files, on disk or in an archive: which files are documents, and under which label."""

import os
import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager
from functools import partial
from itertools import count
from pathlib import Path
from typing import NamedTuple

from jpnb.sources.document import clean_label
from jpnb.sources.formats import DOCUMENTS, SUFFIXES
from jpnb.sources.locations import readable_name
from jpnb.sources.mail_stores import MAILDIR_PARTS, Mailbox, MailStores, Parts
from jpnb.sources.mailbox_names import (
    DELETED,
    INBOX,
    decode_mailbox_name,
    mailbox_label,
    reason_to_skip,
)
from jpnb.sources.streams import Input, open_input, reporting_damage, suffix_of

LITTER = re.compile(r"(\.|~\$).*|__macosx|thumbs\.db|desktop\.ini|icon\r|@eadir|.*~", re.I | re.S)
NOTICES = re.compile(
    r"(read_?me|licen[cs]e|copying|changes|changelog|お読みください|ライセンス)"
    r"([._-](ja|jp|en))?(\.(txt|md|rst))?",
    re.I,
)
MAIL_INDEXES = re.compile(
    r"dovecot[.-].*|courier[a-z]+|maildirfolder|maildirsize|subscriptions|table_of_contents", re.I
)
# MH renames a message that it deletes. Maildir's flag follows ":", or ";" or "!" on Windows.
DELETED_IN_MH = re.compile(r"[,#]\d+")
DELETED_IN_MAILDIR = re.compile(r".*[:;!\uf022\uf03a]2,[A-Z]*T[A-Za-z]*(?:\.[a-z0-9]+)?")
NOT_DOCUMENTS = "files that are not documents"


class Member(NamedTuple):
    """A file in a tree."""

    parts: Parts
    open: Callable[[], AbstractContextManager[Input]] | None
    """None for what has no content of its own, such as a broken link."""

    @property
    def is_litter(self) -> bool:
        parts = self.parts[:-3] + self.parts[-1:] if self.in_maildir_subfolder else self.parts
        return any(map(LITTER.fullmatch, parts))

    @property
    def in_maildir_subfolder(self) -> bool:
        """Maildir++ keeps other mailboxes, such as .Junk, hidden inside the inbox."""
        parts = self.parts
        return len(parts) > 2 and parts[-3].startswith(".") and parts[-2] in ("cur", "new")

    @property
    def may_be_document(self) -> bool:
        name = self.parts[-1]
        return not (self.is_litter or NOTICES.fullmatch(name) or MAIL_INDEXES.fullmatch(name))

    @property
    def may_be_text_or_mail(self) -> bool:
        suffix = suffix_of(self.parts[-1])
        if suffix in SUFFIXES:
            return SUFFIXES[suffix] in DOCUMENTS
        # Mail is often named by a number and a hash, and the dot between starts no real suffix.
        return not re.fullmatch(r"\.[a-z][a-z0-9]{0,4}", suffix)


def folder_members(folder: Path, parts: Parts = (), above: Parts = ()) -> Iterator[Member]:
    """Yield the files below a folder, sorted by name."""
    with reporting_damage(str(folder)):
        real = str(folder.resolve())
        if real in above:  # A link leads back up.
            return
        with os.scandir(folder) as entries:
            named = [(unicodedata.normalize("NFC", readable_name(e.name)), e) for e in entries]
    for name, entry in sorted(named, key=lambda pair: pair[0]):
        path = folder / entry.name
        if not os.path.isdir(entry):  # noqa: PTH112
            is_file = os.path.isfile(entry)  # noqa: PTH113
            yield Member((*parts, name), partial(open_input, path) if is_file else None)
        elif not LITTER.fullmatch(name) or _is_maildir(path):
            yield from folder_members(path, (*parts, name), (*above, real))


def _is_maildir(folder: Path) -> bool:
    return any(os.path.isdir(folder / name) for name in ("cur", "new"))  # noqa: PTH112


class Role(NamedTuple):
    """What a file is to its tree."""

    label: str | None
    in_maildir: bool
    in_mailbox: bool
    skip: str | None = None
    """Why it is left out: a phrase for the count of what was skipped."""


class Tree:
    """A tree's labels and mailboxes, found from the names of its files.

    `given_label` is the label that the user gave to the whole tree. Unless `wants_labels`, a
    Maildir is its inbox alone.
    """

    def __init__(
        self,
        members: Iterable[Member],
        *,
        is_archive: bool,
        wants_labels: bool,
        given_label: object = None,
    ) -> None:
        self._wants_labels, self._given_label = wants_labels, given_label
        # Files of one folder and kind share their mailbox, so one of them stands for all.
        examples: dict[tuple[Parts, str], Parts] = {}
        landmarks = []
        for member in filter(lambda member: member.may_be_document, members):
            folder = member.parts[:-1]
            in_maildir = not MAILDIR_PARTS.isdisjoint(folder[-1:])
            if not in_maildir and MailStores.is_landmark(member.parts):
                landmarks.append(member.parts)
            if in_maildir or member.may_be_text_or_mail:
                kind = "" if in_maildir else suffix_of(member.parts[-1])[:5]
                examples.setdefault((folder, kind), member.parts)
        self.has_documents = bool(examples)
        self._stores = MailStores({folder for folder, _ in examples}, landmarks)
        files = [*examples.values(), *(p for p in landmarks if not p[-1].endswith(".msf"))]
        mailboxes = set(filter(None, map(self._stores.mailbox, files)))
        self._store_folders = {mailbox.store for mailbox in mailboxes}
        # Accounts spell it INBOX or Inbox, and it is one label.
        self._inbox = min((m.name for m in mailboxes if m.name.upper() == INBOX), default=INBOX)
        paths = {self._path(parts) for parts in files if not self._is_support_file(parts)}
        self._depth = _label_depth(paths, is_archive)
        self.has_several_labels = len({path[self._depth :][:1] for path in paths} - {()}) > 1

    def role(self, member: Member) -> Role:
        parts = member.parts
        path, mailbox = self._path(parts), self._mailbox(parts)
        label = clean_label(path[self._depth]) if len(path) > self._depth else None
        in_maildir = self._stores.in_maildir(parts[:-1])
        skip = None
        if in_maildir and parts[-2] == "tmp":
            skip = "undelivered messages"
        elif member.open is None or not member.may_be_document or self._is_support_file(parts):
            skip = NOT_DOCUMENTS
        elif (DELETED_IN_MAILDIR if in_maildir else DELETED_IN_MH).fullmatch(parts[-1]):
            skip = DELETED
        elif mailbox:
            is_label = len(mailbox.store) <= self._depth
            if member.in_maildir_subfolder and not (is_label and self._wants_labels):
                skip = "messages in hidden Maildir subfolders"
            elif self._given_label is not None or self._wants_labels:
                skip = reason_to_skip(mailbox.name, self._given_label if is_label else label)
        return Role(label, in_maildir, mailbox is not None, skip)

    def _mailbox(self, parts: Parts) -> Mailbox | None:
        mailbox = self._stores.mailbox(parts)
        is_store = self._stores.in_maildir(parts[:-1]) and parts[:-2] in self._store_folders
        if mailbox is None and is_store:
            return Mailbox(parts[:-2], self._inbox)
        if mailbox and mailbox.name.upper() == INBOX:
            return mailbox._replace(name=self._inbox)
        return mailbox

    def _is_support_file(self, parts: Parts) -> bool:
        return self._stores.mailbox(parts) is None and self._stores.is_support_file(parts)

    def _path(self, parts: Parts) -> Parts:
        """Return the names from the top down to a file's folder or mailbox."""
        if mailbox := self._mailbox(parts):
            return (*mailbox.store, mailbox_label(mailbox.name))
        if self._stores.in_maildir(parts[:-1]):
            return tuple(map(decode_mailbox_name, parts[:-2]))
        return parts[:-1]


def _label_depth(folders: set[Parts], is_archive: bool) -> int:
    """Count the folders that only wrap the label folders."""
    leaves = folders - {folder[:end] for folder in folders for end in range(len(folder))}
    if len(leaves) > 1:
        return next(depth for depth in count() if len({leaf[depth] for leaf in leaves}) > 1)
    # An archive's only folder stands for the folder that was packed, whose name is no label.
    return max(min(map(len, filter(None, folders)), default=0) - 1, int(is_archive))
