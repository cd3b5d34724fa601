"""Which documents a model has counted, and under which labels."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from enum import IntFlag
from typing import NamedTuple, Self

import numpy as np

from jpnb._utils.arrays import Ids, Ints, Mask
from jpnb._utils.labels import Label, label_codes, sorted_labels
from jpnb.counting.context import Facts


class Flag(IntFlag):
    """How a document was counted. Files hold these numbers."""

    SET_ASIDE = 1
    """It is one of a flood of copies, and is left out of the counts."""
    EARLIER_RULES = 2
    """It was counted under earlier text rules, so its terms may differ today."""


class Entry(NamedTuple):
    """One copy of a document."""

    label: Label
    weight: int
    flags: int
    facts: Facts


@dataclass(frozen=True, eq=False, repr=False)
class Ledger:
    """An entry for each copy of each document, sorted by fingerprint and then by label."""

    labels: tuple[Label, ...]
    fingerprints: Ids
    codes: Ints
    weights: Ints
    flags: Ints
    facts: list[Facts]

    @classmethod
    def of(
        cls, fingerprints: Ids, labels: Sequence[Label], weights: Ints, facts: list[Facts]
    ) -> Self:
        """Return the ledger of documents that have just been counted."""
        classes, flags = sorted_labels(labels), np.zeros(len(labels), dtype=np.int8)
        codes = label_codes(labels, classes)
        return cls(classes, fingerprints, codes, weights, flags, facts).in_order()

    @classmethod
    def of_entries(cls, copies: Mapping[int, list[Entry]]) -> Self:
        entries = [entry for each in copies.values() for entry in each]
        fingerprints = [fingerprint for fingerprint, each in copies.items() for _ in each]
        classes = sorted_labels(entry.label for entry in entries)
        return cls(
            classes,
            np.array(fingerprints, dtype=np.uint64),
            label_codes((entry.label for entry in entries), classes),
            np.array([entry.weight for entry in entries], dtype=np.int64),
            np.array([entry.flags for entry in entries], dtype=np.int8),
            [entry.facts for entry in entries],
        ).in_order()

    @classmethod
    def sum(cls, parts: Sequence[Self]) -> Self:
        """Return all the entries, with just the labels that they have."""
        labels = sorted_labels(p.labels[code] for p in parts for code in set(p.codes.tolist()))
        return cls(
            labels,
            np.concatenate([part.fingerprints for part in parts]),
            np.concatenate([part.codes_in(labels) for part in parts]),
            np.concatenate([part.weights for part in parts]),
            np.concatenate([part.flags for part in parts]),
            [facts for part in parts for facts in part.facts],
        ).in_order()

    def __len__(self) -> int:
        return len(self.codes)

    def codes_in(self, labels: Sequence[Label]) -> Ints:
        """Return the place of each entry's label in `labels`."""
        code_of = {label: code for code, label in enumerate(labels)}
        return np.array([code_of.get(each, -1) for each in self.labels], np.intp).take(self.codes)

    def flagged(self, flag: Flag) -> Mask:
        return (self.flags & flag.value) > 0

    def take(self, places: Ints) -> Self:
        arrays = self.fingerprints, self.codes, self.weights, self.flags
        facts = [self.facts[place] for place in places.tolist()]
        return type(self)(self.labels, *(array.take(places) for array in arrays), facts)  # type: ignore[call-arg,arg-type]

    def in_order(self) -> Self:
        return self.take(np.lexsort((self.weights, self.codes, self.fingerprints)))

    def copies(self, fingerprint: int) -> list[Entry]:
        key = np.uint64(fingerprint)
        start, end = (self.fingerprints.searchsorted(key, side) for side in ("left", "right"))
        return [
            Entry(self.labels[self.codes[at]], int(self.weights[at]), int(self.flags[at]), facts)
            for at, facts in enumerate(self.facts[start:end], int(start))
        ]

    def updated(self, copies: Mapping[int, list[Entry]]) -> Self:
        """Return the ledger in which these documents have just these copies."""
        same = ~np.isin(self.fingerprints, np.array(list(copies), dtype=np.uint64))
        return self.sum([self.take(same.nonzero()[0]), self.of_entries(copies)])

    def documents(self) -> dict[Label, int]:
        """Return how many documents each label has, those that are set aside included."""
        sizes = np.bincount(self.codes, self.weights, len(self.labels)).astype(int)
        return dict(zip(self.labels, sizes.tolist(), strict=True))
