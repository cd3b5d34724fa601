"""The model file's bytes: JSON, plain arrays and a checksum. Nothing in it can run."""

import json
import struct
from collections.abc import Iterator
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
from numpy.typing import NDArray
from xxhash import xxh3_64, xxh3_64_intdigest

from jpnb._utils.files import StrPath
from jpnb.errors import JpnbError

MAGIC = b"\x89JPNB\r\n\x1a"
FORMAT_VERSION = 1
PREFIX = struct.Struct("<8sII")
"""The magic, the format version, and the size of the JSON."""
CHECKSUM = struct.Struct("<Q")
ALIGNMENT = 8
DTYPES = ("|i1", "|u1", "<i2", "<i4", "<i8", "<u8", "<f4", "<f8")

Arrays = dict[str, NDArray[Any]]


def write(file: BinaryIO, header: dict[str, Any], arrays: Arrays) -> None:
    checksum = xxh3_64()
    for block in blocks(header, arrays):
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


def read(path: StrPath) -> tuple[dict[str, Any], Arrays]:
    """Read, not mapped: a long-lived process must survive a `cp` over its model."""
    try:
        with Path(path).open("rb") as file:
            size = check_prefix(path, file.read(PREFIX.size))
            file.seek(0)
            data = np.fromfile(file, dtype=np.uint8)
    except OSError as error:
        is_barred = isinstance(error, PermissionError)
        remedy = "A new model is private: set its group and mode" if is_barred else "Check the path"
        raise JpnbError(f"{path}: cannot be read ({error.strerror}). {remedy}.") from error
    body, checksum = data[: -CHECKSUM.size], data[-CHECKSUM.size :]
    if checksum.tobytes() != CHECKSUM.pack(xxh3_64_intdigest(body.data)):
        raise damaged(path)
    start = PREFIX.size + size
    header = json.loads(body[PREFIX.size : start].tobytes())
    arrays = {}
    for name, dtype, shape in header.pop("arrays"):
        if dtype not in DTYPES or min(shape) < 0:
            raise damaged(path)
        arrays[name] = np.ndarray(shape, dtype, body, start)
        start += arrays[name].nbytes + -arrays[name].nbytes % ALIGNMENT
    return header, arrays


def check_prefix(path: StrPath, prefix: bytes) -> int:
    """The size of the JSON."""
    if not prefix.startswith(MAGIC):
        raise JpnbError(f"{path}: is not a jpnb model. Give a model that `jpnb train` made.")
    if len(prefix) < PREFIX.size:
        raise damaged(path)
    _, version, size = PREFIX.unpack(prefix)
    if version > FORMAT_VERSION:
        raise JpnbError(
            f"{path}: has format version {version}, which is newer than this jpnb reads "
            f"({FORMAT_VERSION}). Upgrade jpnb."
        )
    return int(size)


def is_model(path: StrPath) -> bool:
    if not Path(path).is_file():
        return False
    with Path(path).open("rb") as file:
        return file.read(len(MAGIC)) == MAGIC


def damaged(path: StrPath) -> JpnbError:
    return JpnbError(
        f"{path}: the model is damaged or truncated. Restore a copy, or train it again."
    )
