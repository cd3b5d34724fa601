"""Why a document got its label: the very numbers that made its score, term by term."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from jpnb._utils.arrays import Floats, run_starts
from jpnb._utils.labels import Label, require_label
from jpnb.counting.batch import Record, encode
from jpnb.errors import JpnbError, LimitError
from jpnb.models.lookup import look_up
from jpnb.scoring.features import FeatureSpec
from jpnb.scoring.prediction import Prediction, predictions
from jpnb.scoring.state import ModelState
from jpnb.text.mail_text import Content, read_content
from jpnb.text.offsets import Places, Span
from jpnb.text.terms import KINDS, Terms
from jpnb.vocabulary.phrases import Phrases

if TYPE_CHECKING:
    import pandas as pd

SHADES = 3


class Evidence(NamedTuple):
    """One term of a document, or one finding of a group of evidence.

    Attributes
    ----------
    term : str
        A term as this document spells it, after clean-up; or what a group found.
    kind : str
        "word", "pair", "closing" (a word or pair near the end) or "characters"; or the group:
        "quoted", "columns" or "sender".
    contribution : float
        Positive for the label, negative for its rival.
    count : int
        How often the document has the term.
    documents : dict
        How many training documents of the label and of its rival hold the term.
    spans : list of (int, int)
        Where it stands in the explanation's `text`.
    phrase : str
        The whole word or phrase that the term stands in.
    """

    term: str
    kind: str
    contribution: float
    count: int  # type: ignore[assignment]
    documents: dict[Label, int]
    spans: list[Span]
    phrase: str

    @property
    def group(self) -> str:
        """The group of evidence: "words", "quoted", "columns" or "sender"."""
        return "words" if self.kind in KINDS else self.kind


@dataclass(frozen=True, repr=False)
class Explanation:
    """Why a document got its label. The contributions and the remainder add up to `score`.

    Attributes
    ----------
    prediction : Prediction
        The answer that is explained.
    rival : label
        The label that the best one is compared with.
    text : str
        The text as given. For a mail, the fields that count. Quoted text comes last.
    terms : list of Evidence
        From the strongest for the label to the strongest against it.
    remainder : dict
        What belongs to no term in the text: the prior, the bias, and absent terms.
    """

    prediction: Prediction
    rival: Label
    text: str
    terms: list[Evidence]
    remainder: dict[str, float]

    @property
    def label(self) -> Label:
        """The best label."""
        assert self.prediction.label is not None
        return self.prediction.label

    @property
    def score(self) -> float:
        """ln of the label's probability over its rival's.

        For fisher and robinson without calibration, the difference of their Σ ln p.
        """
        total = sum(each.contribution for each in self.terms) + sum(self.remainder.values())
        # Without smoothing, a text can rule out both labels, which leaves only the prior.
        return self.remainder["prior"] if np.isnan(total) else total

    @property
    def groups(self) -> dict[str, float]:
        """The sum of each group's contributions."""
        sums = {"words": 0.0}
        for each in self.terms:
            sums[each.group] = sums.get(each.group, 0.0) + each.contribution
        return sums

    def supporting(self, top: int | None = None) -> list[Evidence]:
        """Return the `top` strongest terms for the label, or all of them."""
        return [each for each in self.terms if each.contribution > 0][:top]

    def opposing(self, top: int | None = None) -> list[Evidence]:
        """Return the `top` strongest terms for the rival, or all of them."""
        return [each for each in reversed(self.terms) if each.contribution < 0][:top]

    def by_phrase(self) -> "Explanation":
        """Return the same explanation, with the terms of each whole word or phrase summed.

        Each sum keeps the `term`, and the counts, of the term that is the phrase or is strongest.
        """
        phrases: dict[tuple[str, str], list[Evidence]] = {}
        for each in self.terms:
            phrases.setdefault((each.group, each.phrase), []).append(each)
        summed = [
            max(terms, key=lambda each: (each.term == phrase, abs(each.contribution)))._replace(
                contribution=sum(each.contribution for each in terms)
            )
            for (_, phrase), terms in phrases.items()
        ]
        return replace(self, terms=strongest_first(summed))

    def highlights(self) -> list[tuple[str, int]]:
        """Return the text in pieces, each with a shade from -3 (against) to 3 (for)."""
        terms = [each for each in self.terms if each.spans]
        spans = np.array([span for each in terms for span in each.spans], dtype=int)
        counts = np.array([len(each.spans) for each in terms], dtype=int)
        shares = np.clip([each.contribution for each in terms], -1e6, 1e6) / counts
        rises, falls = (
            np.bincount(edges, shares.repeat(counts), len(self.text) + 1)
            for edges in spans.reshape(-1, 2).T
        )
        heat = (rises - falls).cumsum()[:-1]
        shades = np.rint(heat / max(np.abs(heat).max(initial=0), 1e-6) * SHADES).astype(int)
        edges = pairwise([*run_starts(shades).tolist(), len(shades)])
        return [(self.text[start:end], int(shades[start])) for start, end in edges]

    def to_frame(self) -> "pd.DataFrame":
        """Return `terms` as a DataFrame."""
        import pandas as pd

        return pd.DataFrame(self.terms, columns=Evidence._fields)

    def __repr__(self) -> str:
        def listed(terms: list[Evidence]) -> str:
            return (
                ", ".join(f"{each.phrase!r} {each.contribution:+.2f}" for each in terms) or "none"
            )

        whole = self.by_phrase()
        unsure = ", unsure" if self.prediction.unsure else ""
        return (
            f"{self.label!r} ({self.prediction.probability:.3f}{unsure}) over {self.rival!r}\n"
            f"  for: {listed(whole.supporting(8))}\n  against: {listed(whole.opposing(8))}"
        )

    def _repr_html_(self) -> str:
        from jpnb.inspection.explanation_html import explanation_html

        return explanation_html(self)


def strongest_first(terms: list[Evidence]) -> list[Evidence]:
    return sorted(terms, key=lambda each: -each.contribution)


def explain(
    state: ModelState,
    content: "Content | Record",
    against: Label | None = None,
    label: Label | None = None,
) -> Explanation:
    """Compare `label`, by default the best one, with a rival."""
    labels, model = state.labels, state.model
    if len(labels) < 2:
        raise JpnbError("The model knows fewer than two labels, so it has nothing to compare yet.")
    reading = read_content(content.content if isinstance(content, Record) else content)
    batch = encode(state.features.analyzer, [content], to_count=False)
    for refusal in batch.refusals.values():
        raise LimitError(refusal)
    scored = state.score(batch)
    prediction = next(predictions(state, scored, [0], {}))
    if label is not None:
        prediction = replace(prediction, label=label, probability=prediction.probabilities[label])
    best = prediction.label
    assert best is not None
    rival = best if against is None else require_label(against, labels)
    if rival == best:
        rival = next(each for each, _ in prediction.top(2) if each != best)
    ours, theirs = labels.index(best), labels.index(rival)

    def lead(table: Floats | float) -> Floats:
        """Return the label's row less its rival's. What rules out both speaks for neither."""
        rows = np.broadcast_to(table, (len(labels), np.shape(table)[-1] if np.ndim(table) else 1))
        return np.subtract(
            rows[ours], rows[theirs], where=rows[ours] != rows[theirs], out=np.zeros(rows.shape[1])
        )

    totals, calibration = scored.totals, state.calibration
    factor = calibration.factor(totals.length)[0] if calibration else 1.0
    remainder = {
        "prior": lead(state.log_prior if calibration or model.uses_prior else 0.0),
        "bias": lead(calibration.offsets(labels, totals.length) if calibration else 0.0),
        model.remainder_name: lead(model.remainder(totals)) * factor,
    }
    named = NamedTerms(state.features, reading.text)
    terms = [
        Evidence(
            finding.text, group, float(lead(finding.logits[:, None])[0]), 1, {}, [], finding.text
        )
        for group, finding in scored.findings.get(0, [])
    ]
    for block in model.blocks(look_up(batch, state.counts, state.reasons)):
        [(evidence, _)] = model.evidence(block)
        contributions = lead(model.contributions(evidence, totals)) * factor
        df = block.terms.dense(block.terms.df)[[ours, theirs]]
        terms += named.evidence(block.terms.terms, contributions, (best, rival), df)
    text = "\n\n".join(filter(None, (reading.text, reading.quoted)))
    rest = {name: float(value[0]) for name, value in remainder.items()}
    return Explanation(prediction, rival, text, strongest_first(terms), rest)


class NamedTerms:
    """Finds and names terms in one text."""

    def __init__(self, features: FeatureSpec, text: str) -> None:
        self.places = Places(features.analyzer, text)
        self.phrases = Phrases(self.places, text, features.lists.containing)

    def evidence(
        self, terms: Terms, contributions: Floats, sides: tuple[Label, Label], df: Floats
    ) -> Iterator[Evidence]:
        """Yield each term's evidence. `df` has a row for each of the two sides."""
        columns = terms.ids.tolist(), terms.kinds, contributions.tolist(), df.astype(int).T.tolist()
        for term_id, kind, contribution, documents in zip(*columns, strict=True):
            found = self.places.of(term_id)
            yield Evidence(
                self.places.spelling(found[0]),
                KINDS[kind],
                contribution,
                len(found),
                dict(zip(sides, documents, strict=True)),
                list(zip(*self.places.spans[found.start : found.stop].T.tolist(), strict=True)),
                self.phrases.of(term_id),
            )
