"""What the sorter remembers about an account, in SQLite. It holds no text of the mail."""

import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import astuple, dataclass
from enum import StrEnum
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from jpnb.errors import JpnbError
from jpnb.services.imap.identity import Identity
from jpnb.services.imap.mailbox import Folder

VERSION = 1
SCHEMA = f"""
BEGIN;
CREATE TABLE folders (name TEXT PRIMARY KEY, validity INTEGER NOT NULL, uid_next INTEGER NOT NULL);
CREATE TABLE messages (
    id INTEGER PRIMARY KEY, key BLOB NOT NULL, delivered INTEGER NOT NULL,
    folder TEXT NOT NULL, uid INTEGER, status TEXT NOT NULL, target TEXT
);
CREATE INDEX by_key ON messages (key, uid, delivered);
CREATE INDEX by_place ON messages (folder, uid);
CREATE INDEX by_status ON messages (status);
PRAGMA user_version = {VERSION};
COMMIT;
"""


class Status(StrEnum):
    NEW = "new"
    """Unread in the inbox, and not yet classified."""
    SETTLED = "settled"
    """Left where it is, for good."""
    MOVING = "moving"
    """We were about to move it to `target`, and may have."""
    COPIED = "copied"
    """Its copy is in `target`, and the original is still to be removed."""
    GUESSED = "guessed"
    """In this folder by our own guess."""
    TO_LEARN = "to learn"
    """Moved here by the owner."""
    SECOND_COPY = "second copy"
    """Also in another folder. If it leaves that one, this was a move."""


@dataclass
class Record:
    """One copy of a message, and where it was last seen."""

    id: int | None
    key: bytes
    delivered: int
    folder: str
    uid: int | None
    """None once it has left `folder`. The record stays, to know the message if it comes back."""
    status: Status
    target: str | None = None

    @property
    def identity(self) -> Identity:
        return Identity(self.key, self.delivered)


class State:
    """Changes are saved together by `commit`, or not at all."""

    def __init__(self, database: sqlite3.Connection) -> None:
        self._database = database
        self.commit, self.rollback = database.commit, database.rollback

    def folders(self) -> dict[str, tuple[int, int]]:
        """Each folder's UIDVALIDITY and UIDNEXT when it was last listed."""
        rows = self._database.execute("SELECT name, validity, uid_next FROM folders")
        return {name: (validity, uid_next) for name, validity, uid_next in rows}

    def set_folders(self, folders: Iterable[Folder]) -> None:
        self._database.execute("DELETE FROM folders")
        rows = ((each.name, each.validity, each.uid_next) for each in folders)
        self._database.executemany("INSERT INTO folders VALUES (?, ?, ?)", rows)

    def uids(self, folder: str) -> set[int]:
        query = "SELECT uid FROM messages WHERE folder = ? AND uid IS NOT NULL"
        return {uid for (uid,) in self._database.execute(query, [folder])}

    def at(self, folder: str, uid: int) -> Record:
        [record] = self._select("folder = ? AND uid = ?", folder, uid)
        return record

    def present_copies(self, identity: Identity) -> list[Record]:
        return self._select("key = ? AND delivered = ? AND uid IS NOT NULL", *identity)

    def absent_copies(self, key: bytes) -> list[Record]:
        return self._select("key = ? AND uid IS NULL", key)

    def present(self, status: Status) -> list[Record]:
        """The records of this status whose messages are still in their folders."""
        return self._select("status = ? AND uid IS NOT NULL", status)

    def _select(self, condition: str, *values: Any) -> list[Record]:
        rows = self._database.execute(f"SELECT * FROM messages WHERE {condition}", values)
        return [
            Record(row_id, key, delivered, folder, uid, Status(status), target)
            for row_id, key, delivered, folder, uid, status, target in rows
        ]

    def save(self, record: Record) -> None:
        query = "INSERT OR REPLACE INTO messages VALUES (?, ?, ?, ?, ?, ?, ?)"
        record.id = self._database.execute(query, astuple(record)).lastrowid

    def delete(self, record: Record) -> None:
        self._database.execute("DELETE FROM messages WHERE id = ?", [record.id])

    def set_status(self, records: Iterable[Record], status: Status) -> None:
        """Change and commit."""
        for record in records:
            record.status = status
            self.save(record)
        self.commit()


@contextmanager
def open_state(path: Path, *, dry_run: bool) -> Iterator[State]:
    """Yield the state at `path`, for one sorter at a time. A dry run gets a copy in memory."""
    try:
        with ExitStack() as stack:
            if dry_run:
                database = stack.enter_context(closing(sqlite3.connect(":memory:")))
                if path.exists():
                    with closing(sqlite3.connect(path)) as saved:
                        saved.backup(database)
            else:
                if not path.parent.is_dir():
                    raise JpnbError(f"{path.parent}: there is no such folder. Check the path.")
                lock = FileLock(path.with_name(f".{path.name}.lock"), timeout=0, mode=0o600)
                stack.enter_context(lock)
                path.touch(0o600)
                database = stack.enter_context(closing(sqlite3.connect(path)))
            [(version,)] = database.execute("PRAGMA user_version")
            if version > VERSION:
                raise JpnbError(f"{path}: was written by a newer jpnb. Upgrade jpnb.")
            if not version:
                database.executescript(SCHEMA)
            yield State(database)
    except Timeout as error:
        raise JpnbError(
            f"{path}: another `jpnb imap` is sorting this account. Stop it, or let it finish."
        ) from error
    except sqlite3.DatabaseError as error:
        raise JpnbError(
            f"{path}: cannot be used ({error}). Check the disk. If the file is damaged, restore "
            "or remove it: without it, all unread mail in the inbox counts as new."
        ) from error
