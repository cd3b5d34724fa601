"""The tokenized documents that a model keeps, so that it can tune itself again."""

from dataclasses import replace
from typing import NamedTuple, Self

import numpy as np

from jpnb._utils.arrays import Ints, Matrix, narrow
from jpnb.counting.batch import Batch
from jpnb.text.terms import Terms

MOST_ENTRIES = 8_000_000
# Even an empty document takes room, for its signature.
ENTRIES_PER_DOCUMENT = 10
NO_CUTOFF = (1 << 64) - 1
# A document that one batch holds this often is kept whatever its fingerprint, so that tuning can
# set its copies aside.
FLOOD_IN_BATCH, MOST_FLOODS = 20, 100


class Kept(NamedTuple):
    """Distinct documents in order of fingerprint, with a column for each term of the counts."""

    batch: Batch
    cutoff: int
    """Documents with a higher fingerprint are left out."""

    def take(self, rows: Ints) -> "Kept":
        batch = self.batch
        if len(rows) == len(batch):
            return self
        chosen = Batch(batch.terms, batch.matrix.take(rows), batch.fingerprints.take(rows))
        return Kept(chosen, self.cutoff)

    def over(self, terms: Terms) -> "Kept":
        return Kept(self.batch.over(terms), self.cutoff)


class Reservoir:
    """Keeps the documents with the lowest fingerprints: the same fair sample in any order."""

    def __init__(self, most_entries: float | None = None, cutoff: int = NO_CUTOFF) -> None:
        self.most_entries = MOST_ENTRIES if most_entries is None else most_entries
        self.cutoff = cutoff
        self.parts: list[Batch] = []
        self.fingerprints: set[int] = set()
        self.floods: set[int] = set()
        self.entries = 0

    @classmethod
    def of(cls, samples: list[Kept], most_entries: float | None = None) -> Self:
        reservoir = cls(most_entries, min((each.cutoff for each in samples), default=NO_CUTOFF))
        for batch, cutoff in samples:
            reservoir.floods.update(batch.fingerprints[batch.fingerprints > cutoff].tolist())
            reservoir.add(batch)
        return reservoir

    def add(self, batch: Batch) -> None:
        distinct, copies = np.unique(batch.fingerprints, return_counts=True)
        if len(self.floods) < MOST_FLOODS:
            self.floods.update(distinct[copies >= FLOOD_IN_BATCH].tolist()[:MOST_FLOODS])
        self.admit(Batch(Terms.unnamed(batch.terms.ids), batch.matrix, batch.fingerprints))
        self.shrink()

    def extend(self, other: "Reservoir") -> None:
        self.floods |= other.floods
        if other.cutoff < self.cutoff:
            self.lower_cutoff(other.cutoff)
        for part in other.parts:
            self.admit(part)
        self.shrink()

    def shrink(self) -> None:
        while self.entries > self.most_entries and self.cutoff:
            self.lower_cutoff(self.cutoff * 3 // 4)

    def lower_cutoff(self, cutoff: int) -> None:
        parts, self.cutoff = self.parts, cutoff
        self.parts, self.fingerprints, self.entries = [], set(), 0
        for part in parts:
            self.admit(part)

    def admit(self, batch: Batch) -> None:
        first_rows = {}
        for row, fingerprint in enumerate(batch.fingerprints.tolist()):
            is_drawn = fingerprint <= self.cutoff or fingerprint in self.floods
            if is_drawn and fingerprint not in self.fingerprints:
                first_rows[fingerprint] = row
                self.fingerprints.add(fingerprint)
        if not first_rows:
            return
        if len(first_rows) < len(batch):
            batch = batch.take(np.array(list(first_rows.values())))
        matrix = replace(batch.matrix, values=narrow(batch.matrix.values))
        self.parts.append(replace(batch, matrix=matrix))
        self.entries += len(matrix.columns) + ENTRIES_PER_DOCUMENT * len(batch)

    def collect(self, terms: Terms) -> Kept:
        """Return the sample, with a column for each of `terms`."""
        parts = [part.over(terms) for part in self.parts or [Batch.empty()]]
        fingerprints = np.concatenate([part.fingerprints for part in parts])
        order = fingerprints.argsort()
        matrix = Matrix.stack([part.matrix for part in parts]).take(order)
        return Kept(Batch(terms, matrix, fingerprints.take(order)), self.cutoff)
