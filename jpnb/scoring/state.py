"""A model's fitted state: counts, a view of them, and how that view scores a batch."""

import math
from dataclasses import dataclass, field, fields, replace
from functools import cache, cached_property, partial
from typing import Any, NamedTuple, Self

import numpy as np

from jpnb._utils.arrays import Floats, Ints, Mask
from jpnb._utils.deferred import DeferredDict
from jpnb._utils.labels import Label
from jpnb.counting.batch import Batch
from jpnb.counting.counts import Counts
from jpnb.counting.ledger import Ledger
from jpnb.counting.reservoir import Kept, Reservoir
from jpnb.errors import JpnbError
from jpnb.evidence import GROUP_NAMES, group_class
from jpnb.evidence.base import Finding, Group, Json
from jpnb.models import class_for
from jpnb.models.base import Model, Totals
from jpnb.scoring.calibration import CAUTIOUS, Calibration, log_softmax
from jpnb.scoring.defaults import Fallback, Tuning, resolve
from jpnb.scoring.features import FeatureSpec
from jpnb.scoring.prior import are_class_numbers, log_prior, prior_weights
from jpnb.scoring.thresholds import (
    CAUTIOUS_SPAM_THRESHOLD,
    NEVER,
    check_named_labels,
    spam_labels,
    spam_mask,
    thresholds_for,
)
from jpnb.scoring.weight_cache import WeightCache
from jpnb.settings import Settings
from jpnb.vocabulary.selection import Reason, kept_places

# Until two labels have this many documents, every answer is unsure.
FEWEST_TO_BE_SURE = 5


class History(NamedTuple):
    """What has happened to a model, as far as it decides what happens next."""

    learned: int = 0
    """How many documents were added, moved or forgotten since training."""
    adjusted: tuple[str, ...] = ()
    """The settings that were changed since training."""
    changes_since_tuning: int = 0
    sizes_at_tuning: tuple[tuple[Label, int], ...] = ()
    subject_tags: tuple[str, ...] = ()
    """Prefixes that an earlier filter put on most of the spam, and that are not counted."""


class Scored(NamedTuple):
    totals: Totals
    log_probabilities: Floats
    """A row for each document."""
    has_evidence: Mask
    findings: dict[int, list[tuple[str, Finding]]]
    """For the rows that any group speaks of: the group's name, and what it says."""

    @property
    def probabilities(self) -> Floats:
        return np.exp(self.log_probabilities)

    def leads(self, row: int, code: int, rival: int) -> dict[str, float]:
        """Return how far each of a row's findings speaks for one label against another."""
        reasons = (each for _, each in self.findings.get(row, ()) if not each.is_discount)
        return {each.text: float(each.logits[code] - each.logits[rival]) for each in reasons}


@dataclass(frozen=True, eq=False, repr=False)
class ModelState:
    """All that a model knows. It never changes: `jpnb.training` makes new ones."""

    requested: Settings
    """The user's settings, with their files read."""
    features: FeatureSpec
    counts: Counts
    reasons: Ints
    model: Model
    chosen: dict[str, Any] = field(default_factory=dict)
    """Values for the settings that the user left open."""
    tuning: Tuning | None = None
    fallback: Fallback | None = None
    tables: dict[str, Json] = field(default_factory=dict)
    """For each group of evidence, what the documents have taught it."""
    history: History = History()  # noqa: RUF009 (a named tuple cannot change)
    # Scoring needs none of the rest, and a model for scoring only lacks it.
    ledger: Ledger | None = None
    sample: Kept | None = None
    """None also if the model neither tunes nor calibrates."""
    unlabelled: Kept | None = None

    def __deepcopy__(self, memo: object) -> Self:
        return self

    def __getstate__(self) -> dict[str, Any]:
        """Leave out the caches, which are large, and which other threads may be filling."""
        return {each.name: getattr(self, each.name) for each in fields(self)}

    @classmethod
    def empty(cls, requested: Settings, features: FeatureSpec | None = None) -> "ModelState":
        settings, counts = resolve(requested, {}), Counts.empty()
        features = features or FeatureSpec.of(settings)
        return state_class(requested)(
            requested,
            features,
            counts,
            np.empty(0, dtype=np.int8),
            class_for(settings)(settings, {}),
            ledger=Ledger.of_entries({}),
            sample=Reservoir().collect(counts.terms) if keeps_sample(requested) else None,
        )

    def with_documents(
        self, counts: Counts, ledger: Ledger | None, sample: Kept | None, unlabelled: Kept | None
    ) -> Self:
        """Return the state with these parts, the samples given a column for each term."""
        sample, unlabelled = (kept and kept.over(counts.terms) for kept in (sample, unlabelled))
        return replace(self, counts=counts, ledger=ledger, sample=sample, unlabelled=unlabelled)

    def for_scoring_only(self) -> Self:
        """Return just what scoring needs: no dropped terms, no ledger and no sample."""
        kept = kept_places(self.reasons)
        return replace(
            self,
            counts=self.counts.take(kept),
            reasons=self.reasons.take(kept),
            history=self.history._replace(learned=0, adjusted=()),
            ledger=None,
            sample=None,
            unlabelled=None,
        )

    def require_ledger(self, purpose: str) -> Ledger:
        if self.ledger is None:
            raise JpnbError(
                f"This model is for scoring only, so it cannot {purpose}. "
                "Use the whole model that it was made from."
            )
        return self.ledger

    def require_vocabulary(self) -> None:
        dropped = {reason: count for reason, count in self.funnel().items() if count}
        if Reason.KEPT not in dropped and not self.tables.get("columns"):
            causes = ", ".join(f"{count:,} {reason!s}" for reason, count in dropped.items())
            raise JpnbError(
                f"The vocabulary is empty after pruning ({causes}). Lower min_df (--min-df) or "
                "relax the other rules, or add documents."
                if dropped
                else "The vocabulary is empty, as no document has a word. Check the text column."
            )

    def funnel(self) -> dict[Reason, int]:
        """Return how many terms each rule drops, and how many are kept."""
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

    @property
    def classes(self) -> tuple[Label, ...]:
        """What gets a probability: the labels or, for a tagger, the tags."""
        return self.labels

    def documents_by_class(self, of_labels: dict[Label, int]) -> dict[Label, int]:
        return of_labels

    @property
    def has_few_labels(self) -> bool:
        """Whether it also learns from keywords or from text that has no label."""
        return self.unlabelled is not None or bool(self.requested.keywords)

    @property
    def most_sampled(self) -> float | None:
        """The bound on the sample's entries. A model that is refitted to them has none."""
        is_refitted = self.has_few_labels or (
            self.requested.tags and self.requested.model == "nbsvm"
        )
        return math.inf if is_refitted else None

    @property
    def can_learn(self) -> bool:
        return self.ledger is not None and (self.has_few_labels or not self.model.needs_documents)

    @cached_property
    def calibration(self) -> Calibration | None:
        if not self.settings.calibrates:
            return None
        fitted = self.tuning or self.fallback
        return fitted.calibration if fitted else CAUTIOUS[self.settings.model]

    @property
    def spam_threshold(self) -> float:
        """What spam needs unless the user says otherwise."""
        fitted = self.tuning or self.fallback
        return fitted.spam_threshold if fitted else CAUTIOUS_SPAM_THRESHOLD

    @cached_property
    def thresholds(self) -> dict[Label, float]:
        coverage = self.tuning.coverage if self.tuning else None
        return thresholds_for(self.settings, self.labels, self.spam_threshold, coverage)

    @cached_property
    def spam_labels(self) -> list[Label]:
        return spam_labels(self.settings, self.labels)

    @cached_property
    def log_prior(self) -> Floats:
        # With few labels, the unlabelled text shows the proportions better than the labels do.
        proportions = self.model.summary.get("proportions")
        if proportions is not None and prior_weights(self.settings, self.labels) is None:
            return np.log(proportions)[:, None]
        return log_prior(self.settings, self.counts)

    @cached_property
    def needed(self) -> Floats:
        """For each label, the probability that a verdict needs."""
        if self.history.learned == 0 and are_class_numbers(self.labels):
            check_named_labels(self.settings, self.labels)
        fewest = FEWEST_TO_BE_SURE if self.settings.calibrate else 1
        is_ready = np.count_nonzero(self.counts.documents >= fewest) >= 2 or self.requested.keywords
        needed = np.array(list(self.thresholds.values()))
        if self.settings.precision is not None:
            needed[needed == NEVER] = np.inf
        return needed if is_ready else np.full(len(needed), np.inf)

    @cached_property
    def loaded_groups(self) -> dict[str, Group]:
        return {}

    def group(self, name: str) -> Group:
        if name not in self.loaded_groups:
            self.loaded_groups[name] = group_class(name)(
                self.settings,
                self.labels,
                spam_mask(self.settings, self.labels),
                self.tables.get(name),
                self.tuning.weights.get(name) if self.tuning else None,
                self.log_prior[:, 0],
            )
        return self.loaded_groups[name]

    @cached_property
    def weight_cache(self) -> WeightCache:
        return WeightCache(self.model, self.counts, self.reasons)

    def score(self, batch: Batch) -> Scored:
        if len(self.labels) < 2:
            certain, none = np.zeros((len(batch), len(self.labels))), np.zeros(len(batch))
            return Scored(Totals(certain.T, none), certain, none > 0, {})
        lookup = self.weight_cache.look_up(batch)
        totals = self.model.totals(lookup)
        logits, has_evidence = self.word_logits(totals), lookup.has_word()
        findings = self.add_findings(batch, logits) if batch.contexts else {}
        for row, found in findings.items():
            has_evidence[row] |= any(finding.logits.any() for _, finding in found)
        return Scored(totals, log_softmax(logits).T, has_evidence, findings)

    def word_logits(self, totals: Totals) -> Floats:
        if self.calibration is None:
            return self.model.logits(totals, self.log_prior)
        statistic = self.model.statistic(totals)
        return self.calibration.logits(statistic, totals.length, self.labels, self.log_prior)

    def add_findings(self, batch: Batch, logits: Floats) -> dict[int, list[tuple[str, Finding]]]:
        """Add what the groups of evidence say to each document's logits, and return it."""
        prior, names = self.log_prior[:, 0], active_groups(self.settings)
        passage_logits = cache(partial(self.passage_logits, batch))

        def passages_in(row: int) -> dict[str, Floats]:
            return passage_logits()[row]

        findings: dict[int, list[tuple[str, Finding]]] = {}
        for row, context in enumerate(batch.contexts):
            own = DeferredDict(partial(passages_in, row))
            for name in filter(context.facts.__contains__, names):
                so_far = logits[:, row] - prior
                for finding in self.group(name).findings(context.facts[name], so_far, own):
                    logits[:, row] += finding.logits
                    findings.setdefault(row, []).append((name, finding))
        return findings

    def passage_logits(self, batch: Batch) -> list[dict[str, Floats]]:
        """Return for each document its passages' logits, less the prior."""
        passages = [each for context in batch.contexts for each in context.passages.values()]
        if not passages:
            return [{}] * len(batch)
        lookup = self.weight_cache.look_up(Batch.of_passages(passages))
        logits = iter((self.word_logits(self.model.totals(lookup)) - self.log_prior).T)
        return [{name: next(logits) for name in context.passages} for context in batch.contexts]

    def log_scores(self, batch: Batch) -> Floats:
        totals = self.model.totals(self.weight_cache.look_up(batch))
        return self.model.log_scores(totals, self.log_prior).T

    def unsure(self, probabilities: Floats, has_evidence: Mask) -> Mask:
        too_low = probabilities.max(axis=1) < self.needed.take(probabilities.argmax(axis=1))
        return too_low | ~has_evidence


def state_class(requested: Settings) -> type[ModelState]:
    if not requested.tags:
        return ModelState
    from jpnb.scoring.tag_state import TagState

    return TagState


def keeps_sample(requested: Settings) -> bool:
    return requested.tunes or requested.calibrates or requested.tags


def active_groups(settings: Settings) -> tuple[str, ...]:
    """Raw scores share no scale with other evidence. Only columns, which are asked for, count."""
    return GROUP_NAMES if settings.calibrates else ("columns",)
