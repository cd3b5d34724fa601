"""Learning and forgetting. Changes wait here, so that a loop of them merges the counts once."""

from collections import Counter
from collections.abc import Callable, Iterable
from typing import NamedTuple

import numpy as np

from jpnb._utils.labels import Label, sorted_labels
from jpnb.counting.counts import Counts, RunningSum
from jpnb.counting.ledger import Ledger
from jpnb.counting.pipeline import LabelledBatch
from jpnb.errors import JpnbError
from jpnb.scoring.prior import prior_weights
from jpnb.scoring.state import ModelState

Rule = Callable[[list[Label], Label], list[Label]]
"""From the labels of a document's copies, and the label given now, to its copies' new labels."""


def learning(copies: list[Label], label: Label) -> list[Label]:
    return [label] * max(len(copies), 1)


def forgetting(copies: list[Label], label: Label) -> list[Label]:
    return []


def adding(copies: list[Label], label: Label) -> list[Label]:
    return [*copies, label]


class Learned(NamedTuple):
    added: int
    moved: int
    """Documents that were known under another label."""
    skipped: int
    """Documents that were already known under this label."""


class Forgotten(NamedTuple):
    forgotten: int
    unknown: int


def require_counts_only(state: ModelState, purpose: str) -> Ledger:
    if state.model.needs_documents:
        raise JpnbError(
            f"The {state.settings.model} model cannot {purpose}: its weights are fitted to all "
            "the documents at once. Train it again, or use a count-based model such as multinomial."
        )
    return state.require_whole(purpose)


class Lessons:
    def __init__(self, state: ModelState) -> None:
        self.state_ = state
        self.ledger = require_counts_only(state, "learn or forget")
        self.labels = state.labels
        self.added, self.removed = RunningSum(), RunningSum()
        self.copies: dict[int, list[Label]] = {}
        self.changes = 0

    def take(self, pieces: Iterable[LabelledBatch], rule: Rule) -> Counter[str]:
        """Count how many documents were "added", "moved", "removed" or left the "same"."""
        outcomes: Counter[str] = Counter()
        for batch, _, labels in map(LabelledBatch.accepted, pieces):
            if rule is not forgetting:
                self.admit(labels)
            gains: list[tuple[int, Label]] = []
            losses: list[tuple[int, Label]] = []
            for row, fingerprint in enumerate(batch.fingerprints.tolist()):
                if fingerprint not in self.copies:
                    self.copies[fingerprint] = self.ledger.copies(fingerprint)
                before = self.copies[fingerprint]
                after = self.copies[fingerprint] = rule(before, labels[row])
                gained, lost = Counter(after) - Counter(before), Counter(before) - Counter(after)
                gains += [(row, label) for label in gained.elements()]
                losses += [(row, label) for label in lost.elements()]
                outcomes[("same", "removed", "added", "moved")[2 * bool(gained) + bool(lost)]] += 1
                self.changes += bool(gained or lost)
            for running, entries in ((self.added, gains), (self.removed, losses)):
                if entries:
                    rows, their_labels = zip(*entries, strict=True)
                    running.add(Counts.of(batch.take(np.array(rows)), their_labels))
        return outcomes

    def admit(self, labels: list[Label]) -> None:
        """Refuse labels that the model cannot take, before anything is counted."""
        together = sorted_labels([*self.labels, *labels])
        self.state_.model.check(len(together))
        prior_weights(self.state_.settings, together)
        self.labels = together

    def settle(self) -> ModelState:
        if not self.changes:
            return self.state_
        counts, removed = self.state_.counts + self.added.total(), self.removed.total()
        return self.state_.refreshed(
            counts=(counts - removed).compact() if removed.labels else counts,
            ledger=self.ledger.updated(self.copies),
            learned=self.state_.learned + self.changes,
        )


def merge(models: list[ModelState]) -> ModelState:
    """The first model's settings, with the counts and ledgers of all."""
    ledgers = [require_counts_only(model, "be merged") for model in models]
    if any(model.features.analyzer != models[0].features.analyzer for model in models):
        raise JpnbError(
            "These models count text differently, so they cannot be merged. Train them with the "
            "same pairs, characters, closing words, stop phrases and user dictionaries."
        )
    return models[0].refreshed(
        counts=Counts.sum([model.counts for model in models]),
        ledger=Ledger.sum(ledgers),
        learned=sum(model.learned for model in models),
    )
