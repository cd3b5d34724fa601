"""Why a document got its label: the very numbers that made its score, term by term."""

from dataclasses import dataclass
from itertools import pairwise
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from jpnb._utils.arrays import Floats, run_starts
from jpnb._utils.labels import Label, require_label
from jpnb.counting.batch import encode
from jpnb.counting.pipeline import LabelledBatch
from jpnb.errors import JpnbError
from jpnb.models.lookup import look_up
from jpnb.scoring.prediction import Prediction, predictions
from jpnb.scoring.state import ModelState
from jpnb.text.mail_text import Content, counted_text
from jpnb.text.offsets import Places, Span
from jpnb.text.terms import KINDS

if TYPE_CHECKING:
    import pandas as pd

SHADES = 3


class Evidence(NamedTuple):
    term: str
    """As this document spells it, after clean-up."""
    kind: str
    """"word", "pair", "closing" (a word or pair near the end) or "characters"."""
    contribution: float
    """Positive for the label, negative for its rival."""
    count: int  # type: ignore[assignment]
    documents: dict[Label, int]
    """How many training documents of the label and of its rival hold the term."""
    spans: list[Span]
    """Where it stands in the explanation's `text`."""


@dataclass(frozen=True, repr=False)
class Explanation:
    """The contributions and the remainder add up to `score`."""

    prediction: Prediction
    rival: Label
    """The label that the best one is compared with."""
    text: str
    """The text as given. For a mail, the fields that count."""
    terms: list[Evidence]
    """From the strongest for the label to the strongest against it."""
    remainder: dict[str, float]
    """What belongs to no term in the text: the prior, the bias, and absent terms."""

    @property
    def label(self) -> Label:
        return self.prediction.label

    @property
    def score(self) -> float:
        """ln of the label's probability over its rival's.

        For fisher and robinson without calibration, the difference of their Σ ln p.
        """
        total = sum(each.contribution for each in self.terms) + sum(self.remainder.values())
        # Without smoothing, a text can rule out both labels, which leaves only the prior.
        return self.remainder["prior"] if np.isnan(total) else total

    def supporting(self, top: int | None = None) -> list[Evidence]:
        return [each for each in self.terms if each.contribution > 0][:top]

    def opposing(self, top: int | None = None) -> list[Evidence]:
        return [each for each in reversed(self.terms) if each.contribution < 0][:top]

    def highlights(self) -> list[tuple[str, int]]:
        """The text in pieces, each with a shade from -SHADES (against) to SHADES (for)."""
        spans = np.array([span for each in self.terms for span in each.spans], dtype=int)
        counts = np.array([each.count for each in self.terms], dtype=int)
        shares = np.clip([each.contribution for each in self.terms], -1e6, 1e6) / counts
        rises, falls = (
            np.bincount(edges, shares.repeat(counts), len(self.text) + 1)
            for edges in spans.reshape(-1, 2).T
        )
        heat = (rises - falls).cumsum()[:-1]
        shades = np.rint(heat / max(np.abs(heat).max(initial=0), 1e-6) * SHADES).astype(int)
        edges = pairwise([*run_starts(shades).tolist(), len(shades)])
        return [(self.text[start:end], int(shades[start])) for start, end in edges]

    def to_frame(self) -> "pd.DataFrame":
        import pandas as pd

        return pd.DataFrame(self.terms, columns=Evidence._fields)

    def __repr__(self) -> str:
        def listed(terms: list[Evidence]) -> str:
            return ", ".join(f"{each.term!r} {each.contribution:+.2f}" for each in terms) or "none"

        unsure = ", unsure" if self.prediction.unsure else ""
        return (
            f"{self.label!r} ({self.prediction.probability:.3f}{unsure}) over {self.rival!r}\n"
            f"  for: {listed(self.supporting(8))}\n  against: {listed(self.opposing(8))}"
        )

    def _repr_html_(self) -> str:
        from jpnb.inspection.explanation_html import explanation_html

        return explanation_html(self)


def explain(state: ModelState, content: Content, against: Label | None = None) -> Explanation:
    labels, model = state.labels, state.model
    if len(labels) < 2:
        raise JpnbError("The model knows fewer than two labels, so it has nothing to compare yet.")
    text = counted_text(content)
    batch = encode(state.features.analyzer, [text], to_count=False)
    prediction = next(predictions(state, LabelledBatch(batch, [0], [None])))
    rival = prediction.label if against is None else require_label(against, labels)
    if rival == prediction.label:
        rival = prediction.top(2)[1][0]
    ours, theirs = labels.index(prediction.label), labels.index(rival)

    def lead(table: Floats | float) -> Floats:
        """The label's row less its rival's. What rules out both speaks for neither."""
        rows = np.broadcast_to(table, (len(labels), np.shape(table)[-1] if np.ndim(table) else 1))
        return np.subtract(
            rows[ours], rows[theirs], where=rows[ours] != rows[theirs], out=np.zeros(rows.shape[1])
        )

    lookup = look_up(batch, state.counts, state.reasons)
    totals, calibration = model.totals(lookup), state.calibration
    factor = calibration.factor(totals.length)[0] if calibration else 1.0
    uses_prior = calibration or model.uses_prior
    remainder = {
        "prior": lead(state.log_prior if uses_prior else 0.0),
        "bias": lead(calibration.offsets(labels, totals.length) if calibration else 0.0),
        model.remainder_name: lead(model.remainder(totals)) * factor,
    }
    places = Places(state.features.analyzer, text)
    terms = []
    for block in lookup.blocks():
        [(evidence, _)] = model.evidence(block)
        contributions = lead(model.contributions(evidence, totals)) * factor
        df = block.terms.dense(block.terms.df)[[ours, theirs]].astype(int).T.tolist()
        for term_id, kind, contribution, documents in zip(
            block.terms.terms.ids.tolist(),
            block.terms.terms.kinds,
            contributions.tolist(),
            df,
            strict=True,
        ):
            found = places.of(term_id)
            terms.append(
                Evidence(
                    places.spelling(found[0]),
                    KINDS[kind],
                    contribution,
                    len(found),
                    dict(zip((prediction.label, rival), documents, strict=True)),
                    list(zip(*places.spans[found.start : found.stop].T.tolist(), strict=True)),
                )
            )
    terms.sort(key=lambda each: -each.contribution)
    named = {name: float(value[0]) for name, value in remainder.items()}
    return Explanation(prediction, rival, text, terms, named)
