"""Summing models that were trained apart."""

from dataclasses import replace

from jpnb._utils.labels import LabelMatcher
from jpnb.counting.counts import Counts
from jpnb.counting.ledger import Ledger
from jpnb.counting.reservoir import Kept, Reservoir
from jpnb.errors import JpnbError
from jpnb.scoring.state import ModelState
from jpnb.training.fit import MOST_UNLABELLED_ENTRIES
from jpnb.training.incremental import require_learning
from jpnb.training.refit import refit
from jpnb.training.schedule import can_tune_as_well


def with_labels_spelt(state: ModelState, match: LabelMatcher) -> ModelState:
    """For summing only: the labels may no longer be in order."""
    counts = replace(state.counts, labels=tuple(map(match, state.labels)))
    ledger = state.require_ledger("be merged")
    return replace(
        state, counts=counts, ledger=replace(ledger, labels=tuple(map(match, ledger.labels)))
    )


def merge(states: list[ModelState]) -> ModelState:
    """Return the first model's settings with the documents of all, tuned again."""
    first, match = states[0], LabelMatcher(states[0].labels)
    states = [first, *(with_labels_spelt(state, match) for state in states[1:])]
    ledgers = [require_learning(state, "be merged") for state in states]
    if any(
        state.features.analyzer != first.features.analyzer
        or state.requested.tags != first.requested.tags
        or list(state.requested.feature_columns) != list(first.requested.feature_columns)
        for state in states
    ):
        raise JpnbError(
            "These models count text differently, so they cannot be merged. Train them with the "
            "same pairs, characters, closing words, stop phrases, synonyms, user dictionaries and "
            "feature columns, and all with tags or all without."
        )
    counts = Counts.sum([state.counts for state in states])
    ledger = Ledger.sum(ledgers)

    def joined(samples: list[Kept | None], most_entries: float | None) -> Kept | None:
        present = list(filter(None, samples))
        if not present:
            return None
        return Reservoir.of(present, ledger, most_entries).collect(counts.terms)

    sample = joined([state.sample for state in states], first.most_sampled)
    unlabelled = joined([state.unlabelled for state in states], MOST_UNLABELLED_ENTRIES)
    history = first.history._replace(
        learned=sum(state.history.learned for state in states),
        changes_since_tuning=first.history.changes_since_tuning + len(ledger) - len(ledgers[0]),
        subject_tags=tuple(sorted({tag for state in states for tag in state.history.subject_tags})),
    )
    merged = replace(first, history=history).with_documents(counts, ledger, sample, unlabelled)
    # An older model has no sample, and its tuning is worth more than that of a small shard's.
    return refit(merged, tune_now=merged.tuning is None or can_tune_as_well(merged))
