"""Labels come back as they were given: a string, an integer, a float or a boolean."""

from collections.abc import Iterable, Sequence
from typing import Any, TypeAlias

import numpy as np

from jpnb._utils.arrays import Ints
from jpnb.errors import JpnbError

Label: TypeAlias = Any


def as_label(value: object) -> Label:
    label = value.item() if isinstance(value, np.generic) else value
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


def label_codes(labels: Iterable[Label], classes: Sequence[Label]) -> Ints:
    """The place of each label in `classes`."""
    code_of = {label: code for code, label in enumerate(classes)}
    return np.fromiter(map(code_of.__getitem__, labels), dtype=np.intp)


def match_label(name: Label, classes: Iterable[Label]) -> Label:
    """The known label that `name` spells, else `name`: a file can only say "1" for the label 1."""
    return next((label for label in classes if str(label) == str(name)), name)


def require_label(name: Label, classes: Sequence[Label]) -> Label:
    label = match_label(name, classes)
    if label not in classes:
        raise JpnbError(f"{name!r} is not a label. Choose from {list(classes)!r:.200}.")
    return label
