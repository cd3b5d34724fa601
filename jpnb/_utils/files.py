"""Writing a file so that a reader, or a crash, finds the old content or the new, never a part."""

import glob
import os
import stat
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from jpnb.errors import JpnbError

StrPath = str | os.PathLike[str]


@contextmanager
def replacing(path: StrPath, *, private: bool = False) -> Iterator[BinaryIO]:
    """Yield a file beside `path` that takes its place once it is complete.

    A replaced file keeps its owner, group and mode. A new one is the owner's alone if `private`.
    """
    target = Path(path).resolve()
    exists = target.exists()
    if exists and not target.is_file():
        raise JpnbError(f"{path}: is not a regular file. Give the name of a file to write.")
    draft = target.with_name(f"{draft_prefix(target)}{os.urandom(6).hex()}.tmp")
    mode = 0o600 if private or exists else 0o666
    try:
        with open(draft, "xb", opener=lambda name, flags: os.open(name, flags, mode)) as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        if exists:
            copy_ownership(target, draft)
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
    from filelock import FileLock

    target = Path(path).resolve()
    if target.is_dir() or not target.parent.is_dir():
        raise JpnbError(f"{path}: cannot be written. Name a file in a folder that exists.")
    lock_file = target.with_name(f".{target.name}.lock")
    if not os.access(target.parent, os.W_OK):
        raise JpnbError(f"{path}: cannot be written, as its folder is read-only to this user.")
    with FileLock(lock_file, is_singleton=True) as lock:
        if target.exists():
            # Otherwise a run as root would lock the model's owner out.
            with suppress(OSError):
                copy_ownership(target, lock_file)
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
