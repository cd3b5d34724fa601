"""Opening files and pipes, compressed or not, as streams that can be looked into first."""

import codecs
import io
import re
import stat
import sys
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path, PurePath
from typing import IO, Any

from jpnb import limits
from jpnb.errors import JpnbError, LimitError
from jpnb.sources.locations import STDIN, readable_name

HEAD_BYTES = 1 << 16
BLOCK_BYTES = 1 << 20
GZIP_MARK = b"\x1f\x8b"
COMPRESSION_MARK = re.compile(
    rb"(?P<gzip>\x1f\x8b)|(?P<bzip2>BZh[1-9](?:1AY&SY|\x17rE8P))|(?P<xz>\xfd7zXZ\0)"
    rb"|(?P<zstd>\x28\xb5\x2f\xfd)"
)
COMPRESSION_SUFFIX = re.compile(r"\.(?:gz|bz2|xz|zst)\Z")
UTF16_MARKS = (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)


@dataclass
class Expansion:
    """How far one file has expanded, all its layers of compression together."""

    name: str
    packed: int = 0
    unpacked: int = 0

    @property
    def most(self) -> int:
        return max(limits.ARCHIVE_ALLOWANCE_BYTES, limits.ARCHIVE_EXPANSION * self.packed)

    def add_packed(self, size: int) -> None:
        self.packed += size

    def add_unpacked(self, size: int) -> None:
        self.unpacked += size
        if self.unpacked > self.most:
            raise LimitError(
                f"{self.name}: expands to over {limits.ARCHIVE_ALLOWANCE_BYTES // 10**6} MB and "
                f"over {limits.ARCHIVE_EXPANSION} times its size, which is the limit. "
                "If you trust it, give its contents uncompressed."
            )


@dataclass
class Input:
    """An open file, already decompressed."""

    name: str
    stream: io.BufferedReader
    head: bytes
    """The first bytes, which `stream` still holds too."""
    expansion: Expansion
    path: Path | None = None
    """Where it is, if it can be opened again."""

    def read(self, limit: int) -> bytes:
        data = bytearray()
        while block := self.stream.read(HEAD_BYTES):
            data += block
            if len(data) > limit:
                raise too_large(f"{self.name}: the file", limit)
        return bytes(data)


def longest_text() -> int:
    """The most bytes that a document within the limit takes, even as JSON's \\uXXXX."""
    return 6 * limits.DOCUMENT_CHARACTERS


def too_large(what: str, limit: int) -> LimitError:
    return LimitError(f"{what} is over the limit of {limit:,} bytes. Split it or leave it out.")


def suffix_of(name: str) -> str:
    return PurePath(COMPRESSION_SUFFIX.sub("", name.lower())).suffix


@contextmanager
def open_input(place: Path | str) -> Iterator[Input]:
    """Open a path or `STDIN`."""
    if not isinstance(place, Path):
        with reporting_damage(STDIN):
            yield _standard_input(sys.stdin.buffer)
        return
    name = readable_name(str(place))
    with reporting_damage(name), io.BufferedReader(io.FileIO(place), HEAD_BYTES) as file:
        status = place.stat()
        if stat.S_ISREG(status.st_mode):
            _check_expansion(file, Expansion(name, status.st_size))
            opened = unwrap(name, file, Expansion(name, status.st_size))
            opened.path = place
            yield opened
        else:
            yield _open_pipe(name, file)


def _check_expansion(file: "io.BufferedReader[Any]", trial: Expansion) -> None:
    """Refuse a file that expands too far now, rather than after hours of work on it."""
    if not COMPRESSION_MARK.match(file.peek()):
        return
    is_declared_large = False
    if file.peek().startswith(GZIP_MARK):
        # The size in the last bytes is only a hint: in a file that was cut short they are anything.
        file.seek(max(0, trial.packed - 4))
        is_declared_large = int.from_bytes(file.read(), "little") > trial.most
        file.seek(0)
        if not is_declared_large:
            return
    # The other formats declare no size, so they are read for as long as they expand suspiciously.
    stream = unwrap(trial.name, file, trial).stream
    while stream.read(BLOCK_BYTES) and (
        is_declared_large or trial.unpacked > file.tell() * limits.ARCHIVE_EXPANSION // 10
    ):
        pass
    file.seek(0)


@lru_cache(maxsize=1)
def _standard_input(buffer: IO[bytes]) -> Input:
    # Shared, so that one caller can look at the head and the next still read all.
    return _open_pipe(STDIN, buffer)


def _open_pipe(name: str, pipe: IO[bytes]) -> Input:
    expansion = Expansion(name)
    return unwrap(name, metered(pipe, expansion.add_packed), expansion)


def unwrap(name: str, stream: "io.BufferedReader[Any]", expansion: Expansion) -> Input:
    """Look into a stream, and decompress it if it is compressed, whatever its name."""
    if mark := COMPRESSION_MARK.match(stream.peek()):
        decompressed, error = _decompressor(stream, mark.lastgroup)
        stream = metered(decompressed, expansion.add_unpacked, error)
    return Input(name, stream, stream.peek(), expansion)


def _decompressor(stream: IO[bytes], kind: str | None) -> tuple[Any, type[Exception]]:
    """Return the decompressed file, and what it raises if the data is damaged."""
    if kind == "gzip":
        import gzip

        return gzip.GzipFile(fileobj=stream), zlib.error
    if kind == "bzip2":
        import bz2

        return bz2.BZ2File(stream), EOFError
    if kind == "xz":
        import lzma

        return lzma.LZMAFile(stream), lzma.LZMAError
    if sys.version_info >= (3, 14):
        from compression import zstd
    else:
        from backports import zstd
    return zstd.ZstdFile(stream), zstd.ZstdError


def metered(
    file: Any,
    count: Callable[[int], None] = lambda size: None,
    damage: type[Exception] = zlib.error,
) -> io.BufferedReader:
    """Wrap `file` so that `peek` gives a whole head, and `count` hears of all that is read.

    Its `damage` errors become `OSError`s.
    """
    return io.BufferedReader(_Meter(file, count, damage), HEAD_BYTES)


class _Meter(io.RawIOBase):
    def __init__(
        self, file: IO[bytes], count: Callable[[int], None], damage: type[Exception]
    ) -> None:
        self._file = file
        self._damage = damage
        self._count = count

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        try:
            data = self._file.read(min(len(buffer), BLOCK_BYTES))
        except self._damage as error:
            raise OSError(str(error)) from error
        self._count(len(data))
        buffer[: len(data)] = data
        return len(data)


@contextmanager
def reporting_damage(name: str, *errors: type[Exception]) -> Iterator[None]:
    """Turn the system's and the decompressors' errors, and also `errors`, into ours."""
    expected: tuple[type[Exception], ...] = (OSError, EOFError, zlib.error, *errors)
    try:
        yield
    except JpnbError:
        raise
    except expected as error:
        if isinstance(error, OSError) and error.strerror:
            raise JpnbError(
                f"{name}: cannot be read ({error.strerror}). Check the file and its permissions."
            ) from error
        cause = " ".join(str(error).split())[:100]
        raise JpnbError(
            f"{name}: is damaged or cut short ({cause}). Save or download it again."
        ) from error
