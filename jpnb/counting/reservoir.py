"""The tokenized documents that a model keeps, so that it can tune itself again."""

from collections import Counter
from dataclasses import replace
from typing import NamedTuple, Self

import numpy as np

from jpnb._utils.arrays import Ids, Ints, Matrix, narrow
from jpnb.counting.batch import Batch
from jpnb.counting.ledger import Ledger
from jpnb.text.terms import Terms

MOST_ENTRIES = 8_000_000
# Even an empty document takes room, for its signature.
ENTRIES_PER_DOCUMENT = 10
NO_CUTOFF = (1 << 64) - 1
# A document with this many copies is kept whatever its fingerprint, so that tuning can set its
# copies aside.
MANY_COPIES, MOST_FLOODS = 20, 100
# Once forgetting has left a sample less than this share of its room, it takes any document again.
DEPLETED_SHARE = 0.125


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

    def without(self, fingerprints: Ids) -> "Kept":
        rest = self.take((~np.isin(self.batch.fingerprints, fingerprints)).nonzero()[0])
        is_depleted = rest is not self and entries_in(rest.batch) < DEPLETED_SHARE * MOST_ENTRIES
        return rest._replace(cutoff=NO_CUTOFF) if is_depleted else rest


def entries_in(batch: Batch) -> int:
    return len(batch.matrix.columns) + ENTRIES_PER_DOCUMENT * len(batch)


class Reservoir:
    """Keeps the documents with the lowest fingerprints: the same fair sample in any order."""

    def __init__(self, most_entries: float | None = None, cutoff: int = NO_CUTOFF) -> None:
        self.most_entries = MOST_ENTRIES if most_entries is None else most_entries
        self.cutoff = cutoff
        self.parts: list[Batch] = []
        self.fingerprints: set[int] = set()
        self.floods: set[int] = set()
        self.repeats: Counter[int] = Counter()
        """The copies of just those documents that some batch held twice, to save memory."""
        self.entries = 0

    @classmethod
    def of(cls, samples: list[Kept], ledger: Ledger, most_entries: float | None = None) -> Self:
        """Return the samples joined. The ledger tells which documents have many copies."""
        reservoir = cls(most_entries, min(each.cutoff for each in samples))
        distinct, copies = np.unique(ledger.fingerprints, return_counts=True)
        repeated = (copies >= MANY_COPIES).nonzero()[0]
        commonest = repeated[np.argsort(-copies[repeated], kind="stable")[:MOST_FLOODS]]
        reservoir.floods.update(distinct[commonest].tolist())
        for each in samples:
            reservoir.add(each.batch)
        return reservoir

    def note_copies(self, fingerprint: int, copies: int) -> None:
        if copies >= MANY_COPIES and len(self.floods) < MOST_FLOODS:
            self.floods.add(fingerprint)

    def add(self, batch: Batch) -> None:
        for fingerprint, copies in Counter(batch.fingerprints.tolist()).items():
            if copies > 1 or fingerprint in self.repeats:
                self.repeats[fingerprint] += copies
                self.note_copies(fingerprint, self.repeats[fingerprint])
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
        self.entries += entries_in(batch)

    def collect(self, terms: Terms) -> Kept:
        """Return the sample, with a column for each of `terms`."""
        parts = [part.over(terms) for part in self.parts or [Batch.empty()]]
        fingerprints = np.concatenate([part.fingerprints for part in parts])
        order = fingerprints.argsort()
        matrix = Matrix.stack([part.matrix for part in parts]).take(order)
        return Kept(Batch(terms, matrix, fingerprints.take(order)), self.cutoff)
