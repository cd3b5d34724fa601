"""What every format of workbook can be asked."""

import io
from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import NamedTuple
from xml.parsers.expat import ExpatError
from zipfile import BadZipFile, ZipFile

from jpnb.sources.streams import reporting_damage


class Size(NamedTuple):
    """What the cells would take in memory beyond what the file shows."""

    empty_cells: int = 0
    """calamine holds a sheet as a full rectangle, which one far-away cell makes enormous."""
    repeated_bytes: int = 0
    """A text is stored once, and copied into every cell that refers to it."""


@dataclass
class Hidden:
    """The rows and columns of one sheet that are out of sight, counted from 0."""

    rows: list[range] = field(default_factory=list)
    columns: list[range] = field(default_factory=list)

    def row_set(self, height: int) -> set[int]:
        return {row for run in self.rows for row in range(run.start, min(run.stop, height))}

    def column_set(self, width: int) -> set[int]:
        return {index for run in self.columns for index in range(run.start, min(run.stop, width))}


@dataclass
class WorkbookFormat(ABC):
    name: str
    data: bytes

    @abstractmethod
    def size(self) -> Size:
        """Measure the workbook before it is loaded."""

    @abstractmethod
    def hidden(self) -> dict[str, Hidden]:
        """Return what each sheet hides, by the sheet's name."""

    def is_encrypted(self) -> bool:
        return False

    @contextmanager
    def archive(self) -> Iterator[ZipFile]:
        errors = BadZipFile, ExpatError, SyntaxError, LookupError, NotImplementedError, ValueError
        with reporting_damage(self.name, *errors), ZipFile(io.BytesIO(self.data)) as archive:
            yield archive
