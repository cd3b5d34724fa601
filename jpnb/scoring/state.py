"""A trained model: counts, a view of them, and how that view scores a batch. It never changes."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np

from jpnb._utils.arrays import Floats, Ints, Mask
from jpnb._utils.labels import Label
from jpnb.counting.batch import Batch
from jpnb.counting.counts import Counts
from jpnb.counting.ledger import Ledger
from jpnb.errors import JpnbError
from jpnb.models import model_class
from jpnb.models.base import Model, Totals
from jpnb.models.lookup import look_up
from jpnb.scoring.calibration import CAUTIOUS, Calibration, log_softmax
from jpnb.scoring.defaults import Tuning, resolve
from jpnb.scoring.features import FEATURE_SETTINGS, FeatureSpec
from jpnb.scoring.prior import log_prior, prior_weights
from jpnb.scoring.thresholds import (
    CAUTIOUS_SPAM_THRESHOLD,
    check_named_labels,
    spam_labels,
    thresholds_for,
)
from jpnb.settings import Settings
from jpnb.vocabulary.selection import Reason, kept_places, select

# Until two labels have this many documents, every answer is unsure.
FEWEST_TO_BE_SURE = 5
# These change a verdict or the way work is done, but no term's evidence.
SURFACE_SETTINGS = {
    "prior",
    "thresholds",
    "spam_label",
    "tune",
    "text_columns",
    "workers",
    "client",
}
# These change the size of the evidence, which voids the calibration.
SCALE_SETTINGS = frozenset(("model", "alpha", "weighting", "count_once", "strength", "assumed"))


class Scored(NamedTuple):
    totals: Totals
    probabilities: Floats
    """A row for each document."""
    has_known_word: Mask


@dataclass(frozen=True, eq=False, repr=False)
class ModelState:
    requested: Settings
    chosen: dict[str, Any]
    """Values for the settings that the user left open."""
    tuning: Tuning | None
    features: FeatureSpec
    counts: Counts
    ledger: Ledger | None
    """None in a model that was exported for scoring only."""
    learned: int
    """How many documents were added, moved or forgotten since training."""
    reasons: Ints
    model: Model

    @classmethod
    def empty(cls, requested: Settings) -> Self:
        settings = resolve(requested, {})
        model = model_class(settings.model)(settings, {})
        ledger, reasons = Ledger.of([], []), np.empty(0, dtype=np.int8)
        return cls(
            requested, {}, None, FeatureSpec.of(settings), Counts.empty(), ledger, 0, reasons, model
        )

    def refreshed(self, **changes: Any) -> Self:
        """The model with these fields changed, and its vocabulary selected again."""
        new = replace(self, **changes)
        settings = resolve(new.requested, new.chosen)
        reasons = select(new.counts, new.features.lists.apply(new.counts.terms), settings)
        model = model_class(settings.model).fit(settings, new.counts.take(kept_places(reasons)))
        prior_weights(settings, new.labels)
        return replace(new, reasons=reasons, model=model)

    def adjusted(self, requested: Settings) -> Self:
        """The same counts under other settings."""
        changed = requested.differences(self.requested).keys()
        if not self.labels and not changed <= SURFACE_SETTINGS:
            return self.empty(requested)
        if self.labels and changed & {"thresholds", "spam_label"}:
            check_named_labels(requested, self.labels)
        if changed <= SURFACE_SETTINGS:
            prior_weights(requested, self.labels)
            model = type(self.model)(resolve(requested, self.chosen), self.model.summary)
            return replace(self, requested=requested, model=model)
        self.require_whole("change its vocabulary or its model")
        features, chosen, tuning = self.features, self.chosen, self.tuning
        if changed & FEATURE_SETTINGS:
            dictionary = None if "user_dict" in changed else features.analyzer.dictionary
            # Terms that are counted but switched off are a view, so the analyzer stays as it is.
            same: dict[str, Any] = {}
            if "characters" not in changed:
                same["characters"] = features.analyzer.characters
            if not requested.closing_words:
                same["closing_words"] = features.analyzer.closing_words
            features = FeatureSpec.of(requested.but(**same), dictionary)
        if features.analyzer != self.features.analyzer:
            raise JpnbError(
                f"Changing {', '.join(sorted(changed & FEATURE_SETTINGS))} like this changes how "
                "text is counted, as stop phrases do. Train the model again on the corpus."
            )
        if changed & SCALE_SETTINGS:
            chosen, tuning = {}, None
        adjusted = self.refreshed(
            requested=requested, features=features, chosen=chosen, tuning=tuning
        )
        if len(self.labels) > 1:
            adjusted.require_vocabulary()
        return adjusted

    def exported(self) -> Self:
        """Only what scoring needs: no dropped terms, and no ledger."""
        kept = kept_places(self.reasons)
        counts = self.counts.take(kept)
        return replace(self, counts=counts, reasons=self.reasons.take(kept), ledger=None, learned=0)

    def require_whole(self, purpose: str) -> Ledger:
        if self.ledger is None:
            raise JpnbError(
                f"This model was exported for scoring only, so it cannot {purpose}. "
                "Use the model that it was exported from."
            )
        return self.ledger

    def require_vocabulary(self) -> None:
        dropped = {reason: count for reason, count in self.funnel().items() if count}
        if Reason.KEPT not in dropped:
            causes = ", ".join(f"{count:,} {reason!s}" for reason, count in dropped.items())
            raise JpnbError(
                f"The vocabulary is empty after pruning ({causes}). Lower min_df (--min-df) or "
                "relax the other rules, or add documents."
                if dropped
                else "The vocabulary is empty, as no document has a word. Check the text column."
            )

    def funnel(self) -> dict[Reason, int]:
        """How many terms met each fate."""
        return dict(
            zip(Reason, np.bincount(self.reasons, minlength=len(Reason)).tolist(), strict=True)
        )

    @property
    def settings(self) -> Settings:
        """The settings in force: what was requested, and what was chosen."""
        return self.model.settings

    @property
    def labels(self) -> tuple[Label, ...]:
        return self.counts.labels

    @cached_property
    def calibration(self) -> Calibration | None:
        if not self.settings.calibrates:
            return None
        return self.tuning.calibration if self.tuning else CAUTIOUS[self.settings.model]

    @cached_property
    def thresholds(self) -> dict[Label, float]:
        for_spam = self.tuning.spam_threshold if self.tuning else CAUTIOUS_SPAM_THRESHOLD
        return thresholds_for(self.settings, self.labels, for_spam)

    @property
    def spam_labels(self) -> list[Label]:
        return spam_labels(self.settings, self.labels)

    @cached_property
    def log_prior(self) -> Floats:
        return log_prior(self.settings, self.counts)

    @cached_property
    def needed(self) -> Floats:
        """For each label, the probability that a verdict needs."""
        fewest = FEWEST_TO_BE_SURE if self.settings.calibrate else 1
        is_ready = np.count_nonzero(self.counts.documents >= fewest) >= 2
        return np.array([each if is_ready else np.inf for each in self.thresholds.values()])

    def score(self, batch: Batch) -> Scored:
        if len(self.labels) < 2:
            nothing = Totals(np.zeros((len(self.labels), len(batch))), np.zeros(len(batch)))
            return Scored(nothing, np.ones((len(batch), len(self.labels))), nothing.length > 0)
        lookup = look_up(batch, self.counts, self.reasons)
        totals = self.model.totals(lookup)
        if self.calibration is None:
            logits = self.model.logits(totals, self.log_prior)
        else:
            statistic = self.model.statistic(totals)
            logits = self.calibration.logits(statistic, totals.length, self.labels, self.log_prior)
        return Scored(totals, np.exp(log_softmax(logits)).T, lookup.has_word())

    def log_scores(self, batch: Batch) -> Floats:
        totals = self.model.totals(look_up(batch, self.counts, self.reasons))
        return self.model.log_scores(totals, self.log_prior).T

    def unsure(self, scored: Scored) -> Mask:
        best = scored.probabilities.argmax(axis=1)
        too_low = scored.probabilities.max(axis=1) < self.needed.take(best)
        return too_low | ~scored.has_known_word
