"""The answer for one document."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from jpnb._utils.labels import Label
from jpnb.scoring.state import ModelState, Scored


@dataclass(frozen=True, slots=True)
class Prediction:
    """The answer for one document.

    Attributes
    ----------
    label : label
        The best label, even when unsure. None only if the model knows no label yet.
    probability : float
        That label's probability.
    probabilities : dict
        Every label's probability.
    unsure : bool
        Whether the answer is too weak to act on.
    scores : dict or None
        Fisher's or Robinson's own scores. Other models' scores are just their probabilities.
    id : object
        The document's id in its source, or else its place in the input.
    refusal : str or None
        Why the document was not read, if it is past a limit. It is then unsure.
    why : list of str
        The strongest words for the label, if `classify_all` was asked for them.
    """

    label: Label | None
    probability: float
    probabilities: dict[Label, float]
    unsure: bool
    scores: dict[Label, float] | None = field(default=None, repr=False)
    id: Any = field(default=None, repr=False, compare=False)
    refusal: str | None = field(default=None, repr=False)
    why: Sequence[str] = field(default=(), repr=False, compare=False)

    @property
    def verdict(self) -> Label | None:
        """The label, or None when unsure. Act on this."""
        return None if self.unsure else self.label

    def top(self, k: int = 3) -> list[tuple[Label, float]]:
        """Return the `k` likeliest labels, each with its probability."""
        return sorted(self.probabilities.items(), key=lambda item: -item[1])[:k]


def predictions(
    state: ModelState, scored: Scored, ids: list[Any], refusals: dict[int, str]
) -> Iterator[Prediction]:
    labels, table = state.labels, scored.probabilities
    if not labels:
        yield from (Prediction(None, 0.0, {}, True, id=each) for each in ids)
        return
    scores = None
    if not state.model.additive and len(labels) > 1:
        scores = np.exp(state.model.log_scores(scored.totals, state.log_prior)).T
    best, unsure = table.argmax(axis=1).tolist(), state.unsure(table, scored.has_evidence).tolist()
    for row, probabilities in enumerate(map(np.ndarray.tolist, table)):
        yield Prediction(
            labels[best[row]],
            probabilities[best[row]],
            dict(zip(labels, probabilities, strict=True)),
            unsure[row],
            None if scores is None else dict(zip(labels, scores[row].tolist(), strict=True)),
            ids[row],
            refusals.get(row),
        )
