"""When a model that has changed tunes itself again."""

from dataclasses import replace

from jpnb._utils.labels import Label
from jpnb.scoring.state import ModelState
from jpnb.training.folds import is_fair

# A model tunes again once this share of its documents has changed, or this share of one label's.
SHARE_OF_ALL, SHARE_OF_LABEL = 0.05, 0.1
# It does so sooner where that costs only some hundredths of a second for each changed document.
FEWEST_CHANGES, ENTRIES_PER_CHANGE = 4, 80_000
# A model with too little sample, as an older one has, keeps its tuning until this share changes.
DRIFT = 0.2


def is_tuning_due(state: ModelState) -> bool:
    before, sizes = dict(state.history.sizes_at_tuning), label_sizes(state)
    if before.keys() != sizes.keys():
        return True
    if state.tuning and not can_tune_as_well(state):
        changed = state.history.changes_since_tuning / sum(before.values())
        return max(changed, *(abs(sizes[k] / max(n, 1) - 1) for k, n in before.items())) > DRIFT
    if has_changed_enough(state):
        return True
    return any(abs(sizes[each] - n) > max(SHARE_OF_LABEL * n, 1) for each, n in before.items())


def can_tune_as_well(state: ModelState) -> bool:
    """Tell whether tuning again would rest on about as much as the last tuning did."""
    if not (state.requested.tunes and state.sample and state.tuning and state.ledger):
        return False
    return 2 * len(state.sample.batch) >= state.tuning.documents or is_fair(
        state.sample, state.ledger
    )


def has_changed_enough(state: ModelState) -> bool:
    entries = len(state.sample.batch.matrix.columns) if state.sample else len(state.counts.df)
    affordable = FEWEST_CHANGES + entries // ENTRIES_PER_CHANGE
    needed = SHARE_OF_ALL * state.counts.documents.sum()
    return bool(state.history.changes_since_tuning >= min(affordable, needed))


def label_sizes(state: ModelState) -> dict[Label, int]:
    return dict(zip(state.labels, state.counts.documents.tolist(), strict=True))


def just_tuned(state: ModelState) -> ModelState:
    sizes = tuple(label_sizes(state).items())
    history = state.history._replace(changes_since_tuning=0, sizes_at_tuning=sizes)
    return replace(state, history=history)
