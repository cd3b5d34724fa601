"""Which terms a model keeps, and how they are shown."""

from jpnb.vocabulary.selection import Reason

__all__ = ["Reason"]
