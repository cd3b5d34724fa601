"""Which documents a model has counted, and under which labels."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from jpnb._utils.arrays import Ids, Ints
from jpnb._utils.labels import Label, label_codes, sorted_labels


@dataclass(frozen=True, eq=False, repr=False)
class Ledger:
    """A multiset of (fingerprint, label), sorted. Its labels are those of the counts."""

    labels: tuple[Label, ...]
    fingerprints: Ids
    codes: Ints

    @classmethod
    def of(cls, fingerprints: Ids | Sequence[int], labels: Sequence[Label]) -> Self:
        classes = sorted_labels(labels)
        codes = label_codes(labels, classes)
        return cls(classes, np.asarray(fingerprints, dtype=np.uint64), codes).in_order()

    @classmethod
    def sum(cls, parts: Sequence[Self]) -> Self:
        labels = [part.labels[code] for part in parts for code in part.codes.tolist()]
        return cls.of(np.concatenate([part.fingerprints for part in parts]), labels)

    def in_order(self) -> Self:
        order = np.lexsort((self.codes, self.fingerprints))
        return type(self)(self.labels, self.fingerprints.take(order), self.codes.take(order))

    def copies(self, fingerprint: int) -> list[Label]:
        """The label of each copy of a document."""
        key = np.uint64(fingerprint)
        start, end = (self.fingerprints.searchsorted(key, side) for side in ("left", "right"))
        return [self.labels[code] for code in self.codes[start:end]]

    def updated(self, copies: Mapping[int, list[Label]]) -> Self:
        """The ledger in which these documents have just these copies."""
        same = ~np.isin(self.fingerprints, np.array(list(copies), dtype=np.uint64))
        changed = self.of(
            [fingerprint for fingerprint, labels in copies.items() for _ in labels],
            [label for labels in copies.values() for label in labels],
        )
        return self.sum(
            [type(self)(self.labels, self.fingerprints[same], self.codes[same]), changed]
        )
