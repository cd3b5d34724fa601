"""Where mail programs keep their mailboxes: Maildir, Thunderbird, Apple Mail and Becky!."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from jpnb.settings import is_spam_name
from jpnb.sources.mailbox_names import decode_mailbox_name, is_inbox
from jpnb.sources.streams import COMPRESSION_SUFFIX

Parts = tuple[str, ...]

MAILDIR_PARTS = frozenset({"cur", "new", "tmp"})
# Thunderbird names an account's folder after its server.
_ACCOUNT = re.compile(r"(?:Local Folders|localhost)(?:-\d+)?|[\w-]+(?:\.[\w-]+)+")
_ACCOUNTS = ("Mail", "ImapMail")
_SUPPORT_FOLDER = re.compile(r".*\.mozmsgs|Crash Reports|Pending Pings|.*\.mb|#Attach")
_APPLE_ACCOUNT = re.compile(r"V\d+|[0-9A-F]{8}(?:-[0-9A-F]{4}){3}-[0-9A-F]{12}")
_SUFFIX = re.compile(r"\.[a-z][a-z0-9]{0,6}\Z")
_MBOX_SUFFIX = re.compile(rf"(?:\.mbo?x)?(?:{COMPRESSION_SUFFIX.pattern}|\Z)")


class Mailbox(NamedTuple):
    """A mailbox that a mail program has named."""

    store: Parts
    """The folder that holds it and its fellows, such as a profile."""
    name: str
    """Decoded, and with the names of its parents."""


class MailStores:
    """Tells which mailbox a file belongs to, from the names of all the files in a tree.

    Parameters
    ----------
    folders
        The folders that hold documents, and those of hidden Maildirs.
    landmarks
        The files for which `is_landmark` holds.
    """

    def __init__(self, folders: set[Parts], landmarks: Iterable[Parts]) -> None:
        children: dict[Parts, set[str]] = {}
        for folder in filter(None, folders):
            children.setdefault(folder[:-1], set()).add(folder[-1])
        # Beside a folder such as "used", "new" is an ordinary label.
        self._maildirs = {
            parent
            for parent, names in children.items()
            if "cur" in names or ("new" in names and names <= MAILDIR_PARTS)
        }
        landmarks = set(landmarks)
        self._indexed = {
            (*parts[:-1], parts[-1].removesuffix(".msf"))
            for parts in landmarks
            if parts[-1].endswith(".msf")
        }
        self._accounts = _thunderbird_accounts(folders, self._indexed)
        self._profiles = {_profile(each) for each in self._accounts if _is_in_profile(each)}
        # A folder of nothing but mailboxes, one of them Inbox or Junk, as Dovecot's ~/mail is.
        mailboxes = [parts for parts in landmarks if parts[:-1] in folders]
        if (
            len(folders) == 1
            and len(mailboxes) > 1
            and any(_is_well_known(p[-1]) for p in mailboxes)
        ):
            self._accounts |= folders

    @staticmethod
    def is_landmark(parts: Parts) -> bool:
        """Whether a file is Thunderbird's index, or is named as an mbox may be."""
        name = _MBOX_SUFFIX.sub("", parts[-1], 1)
        is_numbered = name[:1].isdigit() and name == parts[-1]
        return name.endswith(".msf") or not (_SUFFIX.search(name) or is_numbered)

    def in_maildir(self, folder: Parts) -> bool:
        return bool(folder) and folder[-1] in MAILDIR_PARTS and folder[:-1] in self._maildirs

    def mailbox(self, parts: Parts) -> Mailbox | None:
        """Return the mailbox that a file is, or is in. None if it is in an ordinary folder."""
        folder, name = parts[:-1], parts[-1]
        if self.in_maildir(folder):
            return self._maildir(folder[:-1])
        if name.lower().endswith(".bmf"):
            return _becky(folder)
        if name.endswith(".emlx") or name == "mbox":
            return _apple(folder)
        stem = _MBOX_SUFFIX.sub("", name, 1)
        if parts in self._indexed or not _SUFFIX.search(stem):
            return self._thunderbird((*folder, stem))
        return None

    def is_support_file(self, parts: Parts) -> bool:
        """Whether a file that is in no mailbox is a mail program's own, however like a text."""
        folder = parts[:-1]
        return (
            any(folder[: len(profile)] == profile for profile in self._profiles)
            or any(map(_SUPPORT_FOLDER.fullmatch, folder))
            or ("Attachments" in folder and _apple(folder) is not None)
        )

    def _maildir(self, folder: Parts) -> Mailbox | None:
        if found := self._thunderbird(folder):
            return found
        if folder and folder[-1].startswith("."):
            return Mailbox(folder[:-1], decode_mailbox_name(folder[-1][1:]))
        # Dovecot can also keep subfolders as plain folders inside the inbox.
        for end in range(len(folder)):
            if folder[:end] in self._maildirs:
                return Mailbox(folder[:end], decode_mailbox_name("/".join(folder[end:])))
        return None

    def _thunderbird(self, path: Parts) -> Mailbox | None:
        account = _above_subfolders(path[:-1])
        if not path or account not in self._accounts:
            return None
        name = "/".join(part.removesuffix(".sbd") for part in path[len(account) :])
        return Mailbox(_profile(account), decode_mailbox_name(name))


def _above_subfolders(folder: Parts) -> Parts:
    return next((folder[:n] for n, name in enumerate(folder) if name.endswith(".sbd")), folder)


def _thunderbird_accounts(folders: set[Parts], indexed: set[Parts]) -> set[Parts]:
    """Return the folders that hold an account's mailboxes."""
    tops = set(map(_above_subfolders, folders))
    accounts = {_above_subfolders(parts[:-1]) for parts in indexed}
    accounts |= {top for folder in folders if (top := _above_subfolders(folder)) != folder}
    accounts |= {top for top in tops if top[-1:] == ("Local Folders",) or "ImapMail" in top[-2:-1]}
    # Other programs have a folder named Mail too, so that name counts only beside a sure account.
    profiles = {_profile(account) for account in accounts if _is_in_profile(account)}
    return accounts | {top for top in tops if _is_in_profile(top) and top[:-2] in profiles}


def _is_in_profile(account: Parts) -> bool:
    return len(account) > 1 and account[-2] in _ACCOUNTS and bool(_ACCOUNT.fullmatch(account[-1]))


def _profile(account: Parts) -> Parts:
    """Return the folder that all accounts share, so that their mailboxes are labels together."""
    if _is_in_profile(account):
        return account[:-2]
    return account[:-1] if account and _ACCOUNT.fullmatch(account[-1]) else account


def _is_well_known(file_name: str) -> bool:
    name = decode_mailbox_name(_MBOX_SUFFIX.sub("", file_name, 1))
    return is_inbox(name) or is_spam_name(name)


def _apple(folder: Parts) -> Mailbox | None:
    names = [name.removesuffix(".mbox") for name in folder if name.endswith(".mbox")]
    if not names:
        return None
    above = folder[: folder.index(f"{names[0]}.mbox")]
    store = tuple(name for name in above if not _APPLE_ACCOUNT.fullmatch(name))
    return Mailbox(store, "/".join(names))


def _becky(folder: Parts) -> Mailbox | None:
    """Becky! keeps an account in NAME.mb, and puts "!" before its own folders to order them."""
    for place, name in enumerate(folder):
        if name.endswith(".mb") or name.startswith("!"):
            names = [each.lstrip("!") for each in folder[place + name.endswith(".mb") :]]
            return Mailbox(folder[:place], "/".join(names)) if names else None
    return None
