"""The sockets that the server listens on. By default, neither is open to strangers."""

import os
import shutil
import socket
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from jpnb.errors import JpnbError

LOOPBACK = "127.0.0.1"
PRIVATE = 0o600


@contextmanager
def listen_on_port(port: int, host: str = LOOPBACK) -> Iterator[socket.socket]:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family, backlog=socket.SOMAXCONN)
    except OSError as error:
        raise JpnbError(
            f"Cannot listen on port {port} of {host}: {error.strerror}. Use an address of this "
            "machine and a free port. Ports below 1024 are for root."
        ) from error
    with listener:
        yield listener


@contextmanager
def listen_on_path(
    path: Path, mode: int = PRIVATE, group: str | None = None
) -> Iterator[socket.socket]:
    """Yield a listening Unix socket, and remove its file afterwards."""
    with socket.socket(socket.AF_UNIX) as listener:
        try:
            remove_stale_socket(path)
            listener.bind(os.fspath(path))
        except OSError as error:
            raise JpnbError(
                f"{path}: cannot listen there ({error.strerror or error}). Give a path of at "
                "most 100 bytes, in a folder that this user can write."
            ) from error
        try:
            # Nobody can connect before `listen`, so the socket is never more open than this.
            path.chmod(mode)
            if group is not None:
                give_to_group(path, group)
            listener.listen(socket.SOMAXCONN)
            yield listener
        finally:
            # A successor may have taken the path while we finished our last requests.
            listener.close()
            with suppress(OSError, JpnbError):
                remove_stale_socket(path)


def give_to_group(path: Path, group: str) -> None:
    try:
        shutil.chown(path, group=group)
    except (LookupError, PermissionError) as error:
        raise JpnbError(
            f"{path}: cannot be given to the group {group}. Name a group that this user is in."
        ) from error


def remove_stale_socket(path: Path) -> None:
    """Remove a socket on which nothing listens. Refuse to touch anything else."""
    if not os.path.lexists(path):
        return
    if not path.is_socket():
        raise JpnbError(f"{path}: exists and is not a socket. Give another path.")
    with socket.socket(socket.AF_UNIX) as probe:
        probe.setblocking(False)
        try:
            probe.connect(os.fspath(path))
        except ConnectionRefusedError:
            path.unlink()
            return
    raise JpnbError(f"{path}: another server is listening there. Stop it, or give another path.")
