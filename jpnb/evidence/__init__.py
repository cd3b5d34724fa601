"""Evidence beside the words, each group summed apart: quoted text, columns and the sender."""

from importlib import import_module

from jpnb.evidence.base import Group

GROUP_NAMES = ("quoted", "columns", "sender")
"""In the order in which they speak. Each sees the logits that the ones before it have left."""


def group_class(name: str) -> type[Group]:
    """Each name is a module here, with a class of the same name. It is imported when needed."""
    found: type[Group] = getattr(import_module(f"{__name__}.{name}"), name.capitalize())
    return found
