"""The columns that a classified copy has beside the user's own."""

import re
from collections.abc import Sequence
from typing import Any, NamedTuple

from jpnb.sources.tables.columns import CHECK, CORRECT, name_key

PREFIX = "jpnb_"
WHY, REVIEW = "jpnb_why", "jpnb_review"
# What any round may have written. Other names that start alike are the user's.
RESULT_NAME = re.compile(r"jpnb_(?:label|tags|probability|unsure|why|review|next|check|p\(.*\))")

Values = Sequence[Any]
"""A row's cell for each of a `Layout`'s names. None leaves the cell as it is."""


class Layout(NamedTuple):
    """Which columns one sheet gets, and which of them it has from an earlier round."""

    names: list[str]
    existing: dict[str, int]

    @classmethod
    def of(cls, header: Sequence[str], summary: Sequence[str], details: Sequence[str]) -> "Layout":
        """Lay out this round's columns, and after them an earlier round's, which are emptied."""
        names = [*(PREFIX + name for name in summary), REVIEW, CORRECT]
        names += [*(PREFIX + name for name in details), CHECK]
        existing = {}
        for index, name in enumerate(header):
            if name_key(name) == CORRECT:
                existing[CORRECT] = index
            elif RESULT_NAME.fullmatch(name.strip()):
                existing[name.strip()] = index
        return cls(list(dict.fromkeys([*names, *existing])), existing)

    def positions(self, first_free: int) -> list[int]:
        """Return each name's column, where new ones start at `first_free`."""
        free = iter(range(first_free, first_free + len(self.names)))
        return [self.existing[name] if name in self.existing else next(free) for name in self.names]

    def header_values(self) -> Values:
        return [None if name in self.existing else name for name in self.names]
