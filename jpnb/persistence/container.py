"""The model file's bytes: JSON, plain arrays and a checksum. Nothing in it can run."""

import json
import math
import os
import struct
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple

import numpy as np
from numpy.typing import NDArray
from xxhash import xxh3_64

from jpnb._utils.files import StrPath
from jpnb.errors import JpnbError

MAGIC = b"\x89JPNB\r\n\x1a"
FORMAT_VERSION = 2
PREFIX = struct.Struct("<8sII")
"""The magic, the format version, and the size of the JSON."""
CHECKSUM = struct.Struct("<Q")
ALIGNMENT = 8
DTYPES = ("|i1", "|u1", "<i2", "<i4", "<i8", "<u8", "<f2", "<f4", "<f8")

Arrays = dict[str, NDArray[Any]]


class Part(NamedTuple):
    """A file is one or more of these. Each ends in a checksum of all that came before it."""

    header: dict[str, Any]
    arrays: Arrays


def write(file: BinaryIO, parts: Sequence[Part]) -> None:
    checksum = xxh3_64()
    for number, (header, arrays) in enumerate(parts, 1):
        for block in blocks(header | {"continued": number < len(parts)}, arrays):
            checksum.update(block)
            file.write(block)
        file.write(CHECKSUM.pack(checksum.intdigest()))


def blocks(header: dict[str, Any], arrays: Arrays) -> Iterator[Any]:
    arrays = {
        name: np.ascontiguousarray(array, dtype=array.dtype.newbyteorder("<"))
        for name, array in arrays.items()
    }
    layout = [[name, array.dtype.str, array.shape] for name, array in arrays.items()]
    text = json.dumps(header | {"arrays": layout}, default=lambda number: number.item()).encode()
    text += b" " * (-len(text) % ALIGNMENT)
    yield PREFIX.pack(MAGIC, FORMAT_VERSION, len(text)) + text
    for array in arrays.values():
        yield array.reshape(-1).view(np.uint8)
        yield bytes(-array.nbytes % ALIGNMENT)


def read(path: StrPath, *, first_only: bool = False) -> tuple[int, list[Part]]:
    """Return the format version and the parts.

    Read, not mapped: a long-lived process must survive a `cp` over its model.
    """
    try:
        with Path(path).open("rb") as file:
            version = check_prefix(path, file.read(PREFIX.size))
            file.seek(0)
            checksum = xxh3_64()
            parts = [read_part(path, file, checksum)]
            while parts[-1].header.pop("continued", False):
                if first_only:
                    return version, parts
                parts.append(read_part(path, file, checksum))
            if file.read(1):
                raise damaged(path)
    except OSError as error:
        is_barred = isinstance(error, PermissionError)
        remedy = "A new model is private: set its group and mode" if is_barred else "Check the path"
        raise JpnbError(f"{path}: cannot be read ({error.strerror}). {remedy}.") from error
    return version, parts


def read_part(path: StrPath, file: BinaryIO, checksum: xxh3_64) -> Part:
    def take(size: int) -> NDArray[np.uint8]:
        if not 0 <= size <= os.fstat(file.fileno()).st_size - file.tell():
            raise damaged(path)
        data = np.empty(size, dtype=np.uint8)
        file.readinto(data.data)  # type: ignore[attr-defined]
        checksum.update(data.data)
        return data

    _, _, size = PREFIX.unpack(take(PREFIX.size).data)
    header = json.loads(take(size).tobytes())
    layout, starts = header.pop("arrays"), [0]
    for _, dtype, shape in layout:
        if dtype not in DTYPES or not all(type(n) is int and n >= 0 for n in shape):
            raise damaged(path)
        size = math.prod(shape) * np.dtype(dtype).itemsize
        starts.append(starts[-1] + size + -size % ALIGNMENT)
    # One large block gets huge pages, and so fills twice as fast as a block for each array.
    data = take(starts.pop())
    arrays = {
        name: np.ndarray(shape, dtype, data, start)
        for (name, dtype, shape), start in zip(layout, starts, strict=True)
    }
    if file.read(CHECKSUM.size) != CHECKSUM.pack(checksum.intdigest()):
        raise damaged(path)
    return Part(header, arrays)


def check_prefix(path: StrPath, prefix: bytes) -> int:
    """Return the format version."""
    if not prefix.startswith(MAGIC):
        raise JpnbError(f"{path}: is not a jpnb model. Give a model that `jpnb train` made.")
    if len(prefix) < PREFIX.size:
        raise damaged(path)
    _, version, _ = PREFIX.unpack(prefix)
    if version > FORMAT_VERSION:
        raise JpnbError(
            f"{path}: has format version {version}, which is newer than this jpnb reads "
            f"({FORMAT_VERSION}). Upgrade jpnb."
        )
    return int(version)


def is_model(path: StrPath) -> bool:
    if not Path(path).is_file():
        return False
    with Path(path).open("rb") as file:
        return file.read(len(MAGIC)) == MAGIC


def damaged(path: StrPath) -> JpnbError:
    return JpnbError(
        f"{path}: the model is damaged or truncated. Restore a copy, or train it again."
    )
