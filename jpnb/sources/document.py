"""What every reader is asked for, and what it yields."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

from jpnb._utils.labels import trim_label
from jpnb.errors import JpnbError
from jpnb.mail import Mail

# A DataFrame's columns may be named by numbers.
Column = str | int


class Document(NamedTuple):
    """One text or message."""

    id: int | str
    """A table's row number or a file's path, with as much before it as makes it unambiguous."""
    content: str | bytes | Mail
    """Bytes are a message that is not yet parsed, so that a worker process can do that."""
    label: Any
    """None if there is none. A str from files; from a DataFrame, whatever it holds.

    With `tags=True`, a sorted tuple of tags.
    """
    columns: dict[str, str]
    """The further columns that were asked for. Mail and text files have none."""


@dataclass(frozen=True)
class Request:
    """What the caller wants from a source. `read_documents` describes the fields."""

    text_column: Column | Sequence[Column] | None = None
    label_column: Column | None = None
    columns: Sequence[str] = ()
    labels: Literal["required", "if present", "not needed"] = "not needed"
    several_sources: bool = False
    skipped: Counter[str] = field(default_factory=Counter)
    usual_columns: Sequence[str] = ()
    sheet: str | Sequence[str] | None = None
    header_row: int | None = None
    lines: bool = False
    tags: bool = False
    keep_empty_rows: bool = False
    notify: Callable[[str], None] = lambda line: None
    text_names: Sequence[str] = ()
    """Names to look for in place of the text column's usual ones."""

    def __post_init__(self) -> None:
        if self.header_row is not None and self.header_row < 1:
            raise JpnbError(f"The header's row cannot be {self.header_row}. Rows count from 1.")

    @property
    def text_columns(self) -> Sequence[str]:
        """The text columns that the caller named, or else those that a model remembers."""
        return _names(self.text_column) or self.usual_columns

    @property
    def sheets(self) -> Sequence[str]:
        return _names(self.sheet)

    @property
    def label_name(self) -> str:
        return "" if self.label_column is None else str(self.label_column)

    def lacks_label(self, label: object, things: str, wanted: str = "label") -> bool:
        """Tell whether a document has to be skipped for want of a label, and count it if so."""
        if label is None and self.labels == "required":
            self.skipped[f"{things} with no {wanted}"] += 1
            return True
        return False


def _names(given: object) -> list[str]:
    if isinstance(given, Iterable) and not isinstance(given, str):
        return [str(name) for name in given]
    return [] if given is None else [str(given)]


def clean_label(text: str) -> str | None:
    """Return the label that a cell or a folder's name gives, or None if it is blank."""
    return trim_label(text) or None
