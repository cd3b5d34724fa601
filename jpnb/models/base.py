"""What all models share: a statistic that is a sum over a document's terms, plus a remainder."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from jpnb._utils.arrays import Floats, Ints, Matrix, sum_ranges
from jpnb.counting.counts import Counts
from jpnb.errors import JpnbError
from jpnb.models.lookup import Lookup as Lookup
from jpnb.settings import Settings
from jpnb.vocabulary.measures import unevenness

Summary = dict[str, NDArray[Any]]
Examples = Callable[[], tuple[Matrix, Ints]]
"""Gives the training documents, with a column for each term of the vocabulary, and label codes."""

# Evidence is summed in slices that fit the processor's cache.
MOST_EVIDENCE = 1 << 17


class Totals(NamedTuple):
    """Sums over the terms of each document. Tables have a column for each document."""

    evidence: Floats
    length: Floats
    """How many known terms the document has."""


class Model(ABC):
    """A model gives `weights`, and overrides the other hooks only where it differs.

    Tables have a row for each label. A model may put rows of its own below those, and read their
    sums in `contributions`, `remainder` and `log_scores`.
    """

    tunable: ClassVar[dict[str, Any]] = {}
    """The settings that tuning may choose, each with a cautious value for when it cannot."""
    counts_repeats: ClassVar[bool] = False
    needs_documents: ClassVar[bool] = False
    allows_zero_alpha: ClassVar[bool] = False
    additive: ClassVar[bool] = True
    """Whether `log_scores` is the statistic itself, give or take the prior."""
    uses_prior: ClassVar[bool] = True
    remainder_name: ClassVar[str] = "absent terms"

    def __init__(self, settings: Settings, summary: Summary) -> None:
        self.settings, self.summary = settings, summary
        self.alpha = settings.alpha or 0.0
        self.repeats = self.counts_repeats and not settings.count_once

    @classmethod
    def fit(cls, settings: Settings, vocabulary: Counts, examples: Examples | None = None) -> Self:
        model = cls(settings, {})
        model.check(len(vocabulary.labels))
        model.summary = model.summarise(vocabulary, examples)
        return model

    def check(self, labels: int) -> None:
        name = self.settings.model
        if self.settings.alpha == 0 and "alpha" in self.tunable and not self.allows_zero_alpha:
            raise JpnbError(f"The {name} model needs smoothing. Give an alpha above 0.")
        if self.settings.weighting and ("weighting" not in self.tunable or not self.alpha):
            raise JpnbError(f"This {name} model cannot weight its terms. Leave weighting unset.")

    def summarise(self, vocabulary: Counts, examples: Examples | None) -> Summary:
        """What scoring needs to know of the whole vocabulary. It is saved with the counts."""
        return {}

    @abstractmethod
    def weights(self, terms: Counts) -> Floats:
        """What one occurrence of each term adds."""

    def entries(self, weights: Floats, documents: Matrix) -> Floats:
        """What each entry of the documents adds."""
        evidence = weights.T.take(documents.columns, axis=0).T
        if self.repeats:
            evidence *= documents.values
        return evidence

    def contributions(self, evidence: Floats, totals: Totals) -> Floats:
        """The share of the statistic that `evidence` stands for. Linear in `evidence`."""
        return evidence

    def remainder(self, totals: Totals) -> Floats | float:
        """The part of the statistic that belongs to no term in the document."""
        return 0.0

    def log_scores(self, totals: Totals, log_prior: Floats) -> Floats:
        """The logarithm of the model's own score, before any calibration."""
        return self.statistic(totals) + (log_prior if self.uses_prior else 0.0)

    def rows(self, terms: Counts) -> int:
        """About how many weights each term has."""
        return len(terms.labels)

    def blocks(self, lookup: Lookup) -> Iterator[Lookup]:
        return lookup.blocks(self.rows(lookup.terms))

    def final_weights(self, terms: Counts) -> Floats:
        """Return `weights` with each term's emphasis."""
        weights = self.weights(terms)
        if self.settings.weighting:
            weights *= self.emphasis(terms)
        # With each term's weights side by side, gathering them is up to six times as fast.
        return np.asfortranarray(weights)

    def evidence(self, lookup: Lookup) -> Iterator[tuple[Floats, Ints]]:
        """Some documents at a time: what each entry adds, and the bounds of their entries."""
        weights = self.final_weights(lookup.terms) if lookup.weights is None else lookup.weights
        for documents in lookup.documents.slices(MOST_EVIDENCE // len(weights) + 1):
            yield self.entries(weights, documents), documents.bounds

    def totals(self, lookup: Lookup) -> Totals:
        documents = lookup.documents
        sums = (
            np.concatenate([sum_ranges(*part) for part in self.evidence(block)], axis=1)
            for block in self.blocks(lookup)
        )
        length = sum_ranges(documents.values, documents.bounds) if self.repeats else documents.sizes
        return Totals(sum(sums, next(sums)), length.astype(float))

    def statistic(self, totals: Totals) -> Floats:
        return self.contributions(totals.evidence, totals) + self.remainder(totals)

    def logits(self, totals: Totals, log_prior: Floats) -> Floats:
        """Uncalibrated. Without smoothing, a text that no label can have gets the prior."""
        scores = self.log_scores(totals, log_prior)
        return np.where(np.isneginf(scores.max(axis=0)), log_prior, scores)

    def emphasis(self, terms: Counts) -> Floats:
        """Terms that are general, or too rare to tell, weigh little."""
        power = self.settings.weighting
        return unevenness(terms) ** power if power else np.ones(len(terms))


def log(values: Floats) -> Floats:
    """Without smoothing, a probability of zero is an answer and not an accident."""
    with np.errstate(divide="ignore"):
        return np.log(values)
