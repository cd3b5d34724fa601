"""The ways to name a source: a path, `-`, `LABEL=PATH`, a DataFrame, or a list or dict of them."""

import os
import sys
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias

from jpnb._utils.charsets import decode
from jpnb._utils.files import StrPath
from jpnb.errors import JpnbError
from jpnb.sources.document import clean_label

STDIN = "-"

# A DataFrame is an Iterable too, so pandas need not be imported to name it.
Source: TypeAlias = StrPath | Mapping[Any, Any] | Iterable[Any]


class Location(NamedTuple):
    place: Any
    """A Path that exists, `STDIN` or a DataFrame."""
    label: Any
    """The label of all that is there, or None."""


def source_paths(*sources: Source) -> list[Path]:
    """List the files and folders that the sources name."""
    return [place for place, _ in locate(sources) if isinstance(place, Path)]


def is_frame(source: object) -> bool:
    """Tell whether this is a table in memory: of pandas, Polars, Arrow, or another of narwhals."""
    if is_pandas_frame(source):
        return True
    # A frame's library is loaded already, and asking narwhals costs an import.
    is_loaded = any(library in sys.modules for library in ("polars", "pyarrow", "narwhals"))
    if not is_loaded or isinstance(source, list | tuple | dict | Iterator):
        return False
    import narwhals

    wrapped = narwhals.from_native(source, pass_through=True)
    return isinstance(wrapped, narwhals.DataFrame | narwhals.LazyFrame)


def is_pandas_frame(source: object) -> bool:
    return hasattr(source, "itertuples") and hasattr(source, "columns")


def locate(source: Source, label: object = None) -> Iterator[Location]:
    if isinstance(source, str | os.PathLike):
        yield _locate_path(source, label)
    elif is_frame(source):
        yield Location(source, label)
    elif isinstance(source, Mapping):
        for key, member in source.items():
            yield from locate(member, key)
    elif (
        isinstance(source, Iterable)
        and not isinstance(source, bytes)
        and not hasattr(source, "read")
    ):
        for member in source:
            yield from locate(member, label)
    else:
        raise JpnbError(
            f"A source cannot be of type {type(source).__name__}. Give a path or a DataFrame."
        )


def _locate_path(source: StrPath, label: object) -> Location:
    name = os.fspath(source)
    if isinstance(source, str) and label is None and "=" in name and not _exists(name):
        prefix, _, name = name.partition("=")
        label = clean_label(readable_name(prefix))
        if label is None or not name:
            raise JpnbError(f"{source}: lacks a label or a path. Write it as LABEL=PATH.")
    if name == STDIN:
        return Location(STDIN, label)
    # Shells leave the ~ in LABEL=~/mail as it is.
    for candidate in (name, os.path.expanduser(name)):  # noqa: PTH111
        if _exists(candidate):
            return Location(Path(candidate), label)
    raise JpnbError(f"{name}: there is no such file or folder. Check the path.")


def _exists(name: str) -> bool:
    # Unlike Path.exists, this is False for "" and for a name that is too long.
    return os.path.exists(name)  # noqa: PTH110


def readable_name(name: str) -> str:
    """Decode a file name whose bytes the system could not, such as CP932 on Linux."""
    try:
        name.encode()
    except UnicodeEncodeError:
        return "/".join(map(decode, name.encode(errors="surrogateescape").split(b"/")))
    return name
