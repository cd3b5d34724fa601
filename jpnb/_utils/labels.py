"""Labels come back as they were given: a string, an integer, a float or a boolean."""

import json
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, Any, TypeAlias

from jpnb._utils.folding import folded
from jpnb._utils.patterns import lazy_pattern
from jpnb.errors import JpnbError

if TYPE_CHECKING:
    from jpnb._utils.arrays import Ints

Label: TypeAlias = str | int | float | bool
Tags: TypeAlias = tuple[str, ...]

# pandas writes 1 as 1.0 in a column that has a blank.
WHOLE_NUMBER = lazy_pattern(r"(-?(?:0|[1-9][0-9]*))\.0")
TAG_SEPARATOR = lazy_pattern(r"[,、;/|，､；／｜\r\n]")
FASTTEXT_PREFIX = "__label__"
# What a reviewer writes for "none of the tags", since an empty cell means "not reviewed".
NO_TAGS = "(none)"


def _from_numpy(value: Any) -> Any:
    # Reading sources needs no NumPy, so its scalars are known by their shape.
    return value.item() if getattr(value, "shape", None) == () else value


def is_missing(cell: object) -> bool:
    """pandas reads an empty cell as NaN or NA."""
    return cell is None or (not isinstance(cell, str) and str(cell) in ("nan", "<NA>"))


def as_label(value: object) -> Label:
    label = _from_numpy(value)
    if not isinstance(label, str | int | float) or label != label or label == "":
        raise JpnbError(
            f"{label!r:.60} cannot be a label. Give the labels, one string or number for each "
            "text, and leave out the texts that have none."
        )
    return label


def sorted_labels(labels: Iterable[Label]) -> tuple[Label, ...]:
    try:
        return tuple(sorted(set(labels)))
    except TypeError as error:
        raise JpnbError("The labels mix strings and numbers. Make them all one kind.") from error


def label_codes(labels: Iterable[Label], classes: Sequence[Label]) -> "Ints":
    """Return the place of each label in `classes`."""
    import numpy as np

    code_of = {label: code for code, label in enumerate(classes)}
    return np.fromiter(map(code_of.__getitem__, labels), dtype=np.intp)


def trim_label(text: str) -> str:
    """Drop the differences that nobody sees: spaces around a label, and a Mac's split dakuten."""
    return unicodedata.normalize("NFC", text).strip().strip("\u200b\ufeff")


def label_text(label: Label) -> str:
    """Spell a label in the one way that a table's cell gives it.

    >>> [label_text(label) for label in (1, 1.0, "1.0", " 1", "01", True)]
    ['1', '1', '1', '1', '01', 'TRUE']
    """
    if isinstance(_from_numpy(label), bool):
        return str(label).upper()
    text = trim_label(str(label))
    whole = WHOLE_NUMBER.fullmatch(text)
    return whole[1] if whole else text


class LabelMatcher:
    """Maps each spelling of a label, such as 1, 1.0 or "1", to the one that came first.

    A new label takes the known labels' type where it can, and is known from then on.

    >>> list(map(LabelMatcher([1, 2]), ["1", 2.0, "3", 3.0]))
    [1, 2, 3, 3]
    """

    def __init__(self, classes: Iterable[Label] = ()) -> None:
        self._by_text: dict[str, Label] = {}
        # Keyed by type too, as True == 1.
        self._matches: dict[tuple[type, Label], Label] = {}
        for label in classes:
            self._by_text.setdefault(label_text(label), label)
            self._matches[type(label), label] = label

    def __call__(self, name: Label) -> Label:
        name = _from_numpy(name)
        if not isinstance(name, str | int | float) or name != name:
            return name
        key = type(name), name
        if key not in self._matches:
            label = self._by_text.get(label_text(name))
            if label is None:
                label = self._as_known_type(name)
                label = self._by_text.setdefault(label_text(label), label)
            self._matches[key] = label
        return self._matches[key]

    def _as_known_type(self, name: Label) -> Label:
        example, text = next(iter(self._by_text.values()), name), label_text(name)
        if isinstance(example, str):
            return name if isinstance(name, str) else text
        if isinstance(example, bool):
            return {"TRUE": True, "FALSE": False}.get(text.upper(), name)
        for number_type in (type(example), float):
            with suppress(ValueError):
                if text[-1:].isdigit() and label_text(number := number_type(text)) == text:
                    return number
        return name


def match_label(name: Label, classes: Iterable[Label]) -> Label:
    """Return the label of `classes` that `name` spells. For many names, use a `LabelMatcher`."""
    return LabelMatcher(classes)(name)


def require_label(name: Label, classes: Sequence[Label]) -> Label:
    label = match_label(name, classes)
    if label not in classes:
        raise JpnbError(f"{name!r} is not a label. Choose from {list(classes)!r:.200}.")
    return label


def lookalike_warnings(labels: Iterable[Label]) -> list[str]:
    """Return a sentence for each group of labels that differ only in width, case or spacing."""
    groups = defaultdict(list)
    for label in dict.fromkeys(labels):
        groups[folded(label_text(label))].append(label)
    return [
        f"The labels {' and '.join(map(repr, group))} differ only in width, case or spacing, and "
        "count as different labels. If they mean the same, spell them alike."
        for group in groups.values()
        if len(group) > 1
    ]


def parse_tags(value: object) -> Tags:
    """Return the sorted tags of a cell, or of a list or other collection.

    >>> parse_tags("返品、配送"), parse_tags('["UI/UX", 1]'), parse_tags(None)
    (('返品', '配送'), ('1', 'UI/UX'), ())
    """
    items: Iterable[object]
    if isinstance(value, str):
        items = _split_tags(trim_label(value))
    else:
        items = value if isinstance(value, Iterable) else [value]
    tags = set()
    for item in items:
        if is_missing(item):
            continue
        tags.add(label_text(item if isinstance(item, str) else as_label(item)))
    return tuple(sorted(tags - {"", NO_TAGS}))


def _split_tags(text: str) -> list[Any]:
    if (items := written_list(text)) is not None:
        return items
    if text.startswith(FASTTEXT_PREFIX):
        text = text.replace(FASTTEXT_PREFIX, ",")
    return TAG_SEPARATOR.split(text)


def written_list(text: str) -> list[Any] | None:
    """Return the items of a list as JSON, Python or NumPy prints it, or None for other text."""
    if not (text.startswith("[") and text.endswith("]")):
        return None
    with suppress(ValueError, RecursionError):
        return list(json.loads(text))
    return re.findall(r"'([^']*)'", text) if text.startswith("['") else None


def format_tags(tags: Iterable[Label]) -> str:
    """Write tags in one cell, so that `parse_tags` gives them back."""
    names = list(map(label_text, tags))
    if any(TAG_SEPARATOR.search(name) or name.startswith("[") for name in names):
        return json.dumps(names, ensure_ascii=False)
    return ", ".join(names)
