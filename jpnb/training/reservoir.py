"""The documents that training keeps for tuning, after their counts are taken."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from jpnb._utils.arrays import Matrix
from jpnb._utils.labels import Label
from jpnb.counting.batch import Batch
from jpnb.text.terms import Terms

MOST_ENTRIES = 8_000_000
# Even an empty document takes room, for its signature.
ENTRIES_PER_DOCUMENT = 10


class Reservoir:
    """Keeps the documents with the lowest fingerprints: a fair sample in any input order."""

    def __init__(self, bounded: bool) -> None:
        self.bounded = bounded
        self.highest = (1 << 64) - 1
        self.parts: list[tuple[Batch, Sequence[Label]]] = []
        self.entries = 0

    def add(self, batch: Batch, labels: Sequence[Label]) -> None:
        self.admit(replace(batch, terms=Terms.unnamed(batch.terms.ids)), labels)
        while self.bounded and self.entries > MOST_ENTRIES:
            self.highest = self.highest // 4 * 3 - 1
            parts, self.parts, self.entries = self.parts, [], 0
            for part in parts:
                self.admit(*part)

    def admit(self, batch: Batch, labels: Sequence[Label]) -> None:
        rows = (batch.fingerprints <= self.highest).nonzero()[0]
        if len(rows) < len(batch):
            batch, labels = batch.take(rows), [labels[row] for row in rows.tolist()]
        if len(batch):
            self.parts.append((batch, labels))
            self.entries += len(batch.matrix.columns) + ENTRIES_PER_DOCUMENT * len(batch)

    def drain(self, terms: Terms) -> tuple[Batch, list[Label]]:
        """The sample as one batch, with a column for each of the corpus's `terms`."""
        parts, self.parts = self.parts, []
        matrices = [
            batch.matrix.renumber(terms.ids.searchsorted(batch.terms.ids)) for batch, _ in parts
        ]
        fingerprints = np.concatenate([batch.fingerprints for batch, _ in parts])
        labels = [label for _, part in parts for label in part]
        return Batch(terms, Matrix.stack(matrices), fingerprints), labels
