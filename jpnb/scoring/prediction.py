"""The answer for one document."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from jpnb._utils.labels import Label
from jpnb.counting.pipeline import LabelledBatch
from jpnb.scoring.state import ModelState


@dataclass(frozen=True, slots=True)
class Prediction:
    label: Label
    """The best label, even when unsure. None only if the model knows no label yet."""
    probability: float
    probabilities: dict[Label, float]
    unsure: bool
    scores: dict[Label, float] | None = field(default=None, repr=False)
    """Fisher's or Robinson's own scores. Other models' scores are just their probabilities."""
    id: Any = field(default=None, repr=False, compare=False)
    """The document's id in its source, or else its place in the input."""
    refusal: str | None = field(default=None, repr=False)
    """Why the document was not read, if it is past a limit. It is then unsure."""

    @property
    def verdict(self) -> Label | None:
        """The label, or None when unsure. Act on this."""
        return None if self.unsure else self.label

    def top(self, k: int = 3) -> list[tuple[Label, float]]:
        """The k likeliest labels, with their probabilities."""
        return sorted(self.probabilities.items(), key=lambda item: -item[1])[:k]


def predictions(state: ModelState, piece: LabelledBatch) -> Iterator[Prediction]:
    labels, refusals = state.labels, piece.batch.refusals
    if not labels:
        yield from (Prediction(None, 0.0, {}, True, id=each) for each in piece.ids)
        return
    scored = state.score(piece.batch)
    scores = None
    if not state.model.additive and len(labels) > 1:
        scores = np.exp(state.model.log_scores(scored.totals, state.log_prior)).T
    best, unsure = scored.probabilities.argmax(axis=1).tolist(), state.unsure(scored).tolist()
    for row, probabilities in enumerate(map(np.ndarray.tolist, scored.probabilities)):
        yield Prediction(
            labels[best[row]],
            probabilities[best[row]],
            dict(zip(labels, probabilities, strict=True)),
            unsure[row],
            None if scores is None else dict(zip(labels, scores[row].tolist(), strict=True)),
            piece.ids[row],
            refusals.get(row),
        )
