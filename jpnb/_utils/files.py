"""Writing a file so that a reader, or a crash, finds the old content or the new, never a part."""

import glob
import os
import stat
import time
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from contextvars import ContextVar
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO

from jpnb.errors import JpnbError

if TYPE_CHECKING:
    from filelock import BaseFileLock

StrPath = str | os.PathLike[str]

LOCK_RETRIES, LOCK_RETRY_SECONDS = 100, 0.05
SOURCES: ContextVar[tuple[os.stat_result, ...]] = ContextVar("sources", default=())
"""The files and folders that the files now being written are made from."""


@contextmanager
def as_private_as(paths: Iterable[StrPath | int | None]) -> Iterator[None]:
    """Let nobody read what is written in this block unless they may read all of these files."""
    sources = list(SOURCES.get())
    for path in (each for each in paths if each is not None):
        with suppress(OSError, ValueError):
            status = os.stat(path)  # noqa: PTH116 (it may be a descriptor)
            if stat.S_ISREG(status.st_mode) or stat.S_ISDIR(status.st_mode):
                sources.append(status)
    token = SOURCES.set(tuple(sources))
    try:
        yield
    finally:
        SOURCES.reset(token)


def withheld_bits(group: int) -> int:
    """Return the permissions that a file of this group must lack, to be as private as `SOURCES`."""
    withheld = 0
    for source in SOURCES.get():
        is_public = source.st_mode & stat.S_IROTH
        admits_group = source.st_mode & stat.S_IRGRP if source.st_gid == group else is_public
        withheld |= (0 if admits_group else stat.S_IRWXG) | (0 if is_public else stat.S_IRWXO)
    return withheld


def new_files_group(folder: Path) -> int:
    with suppress(OSError):
        if (status := folder.stat()).st_mode & stat.S_ISGID:
            return status.st_gid
    return os.getegid() if hasattr(os, "getegid") else 0


@contextmanager
def replacing(path: StrPath, *, private: bool = False) -> Iterator[BinaryIO]:
    """Yield a file beside `path` that takes its place once it is complete.

    A replaced file keeps its owner, group and mode. A new one is the owner's alone if `private`.
    Any other file is also subject to `as_private_as`.
    """
    target = Path(path).resolve()
    exists = target.exists()
    if exists and not target.is_file():
        raise JpnbError(f"{path}: is not a regular file. Give the name of a file to write.")
    # Renaming over a file ignores its mode, and so does root.
    if exists and not target.stat().st_mode & 0o222:
        raise JpnbError(f"{path}: is read-only, so it was not replaced. Make it writable first.")
    draft = target.with_name(f"{draft_prefix(target)}{os.urandom(6).hex()}.tmp")
    mode = 0o600 if private or exists else 0o666 & ~withheld_bits(new_files_group(target.parent))
    try:
        with open(draft, "xb", opener=lambda name, flags: os.open(name, flags, mode)) as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        if exists:
            copy_ownership(target, draft)
        if exists and not private:
            status = draft.stat()
            draft.chmod(stat.S_IMODE(status.st_mode) & ~withheld_bits(status.st_gid))
        draft.replace(target)
    except OSError as error:
        if error.filename not in (None, draft, str(draft)):
            raise
        raise JpnbError(
            f"{path}: cannot be written ({error.strerror}), so nothing was changed. "
            "Check that its folder exists, is writable and has room."
        ) from error
    finally:
        with suppress(OSError):
            draft.unlink()


@contextmanager
def locked(path: StrPath) -> Iterator[None]:
    """Wait for other writers of `path`. A thread that holds the lock may take it again."""
    target = Path(path).resolve()
    if target.is_dir() or not target.parent.is_dir():
        raise JpnbError(f"{path}: cannot be written. Name a file in a folder that exists.")
    lock_file = target.with_name(f".{target.name}.lock")
    if not os.access(target.parent, os.W_OK):
        raise JpnbError(f"{path}: cannot be written, as its folder is read-only to this user.")
    with acquire(lock_file) as lock:
        if target.exists():
            with suppress(OSError):
                share_lock(target, lock_file)
        # Only a writer that was killed leaves a draft behind.
        for draft in target.parent.glob(f"{glob.escape(draft_prefix(target))}{'?' * 12}.tmp"):
            draft.unlink(missing_ok=True)
        try:
            yield
        finally:
            # A writer that waits on the removed file notices, and takes a new one.
            if lock.lock_counter == 1:
                with suppress(OSError):
                    lock_file.unlink()


def acquire(lock_file: Path) -> AbstractContextManager["BaseFileLock"]:
    """Take the lock. Another user's new lock file is closed to us until they have shared it."""
    from filelock import FileLock

    lock, refusals = FileLock(lock_file, is_singleton=True), 0
    while True:
        try:
            return lock.acquire()
        except PermissionError as error:
            refusals += 1
            if refusals > LOCK_RETRIES:
                raise JpnbError(
                    f"{lock_file}: is another user's lock. Give the model a group that you share, "
                    "and remove this file if nothing is writing the model."
                ) from error
            time.sleep(LOCK_RETRY_SECONDS)


def share_lock(target: Path, lock_file: Path) -> None:
    """Let the owner of `target` take its lock, and its group and others if they may read it."""
    copy_ownership(target, lock_file)
    # Locking needs write access, though replacing `target` needs it only to the folder.
    readers = target.stat().st_mode & 0o444
    lock_file.chmod(readers | readers >> 1)


def draft_prefix(target: Path) -> str:
    return f".{target.name}."


def copy_ownership(source: Path, target: Path) -> None:
    """Give `target` the group, owner and mode of `source`, as far as this user may."""
    status = source.stat()
    if hasattr(os, "chown"):
        # Only root may give a file away, but any member of a group may keep the group.
        for owner, group in ((-1, status.st_gid), (status.st_uid, -1)):
            with suppress(PermissionError):
                os.chown(target, owner, group)
    target.chmod(stat.S_IMODE(status.st_mode))
