"""The checks of a corpus that need no further training."""

from collections.abc import Callable
from typing import Any

import numpy as np

from jpnb._utils.arrays import Ints, Mask
from jpnb.evaluation.health.duplicates import confirmed_copies, conflict_table, duplicate_table
from jpnb.evaluation.splits import seen_in_training
from jpnb.evaluation.study import Study


def check_copies(
    study: Study, score: Callable[[Ints], dict[str, float]], learned: Mask | None = None
) -> dict[str, Any]:
    """Return the `duplicates`, the `conflicts`, and their totals as `health`.

    `score` gives the best model's figures for some places among the held-out documents.
    `learned` marks those that a saved model was trained on.
    """
    data = study.data
    copies = confirmed_copies(data, study.candidate_copies)
    duplicates = duplicate_table(data, copies)
    conflicts = conflict_table(duplicates)
    seen = seen_in_training(study.splits, copies) if learned is None else learned
    shared = 0 if data.groups is None else seen_in_training(study.splits, data.groups).sum()
    is_mixed = seen.any() and not seen.all()
    health = {
        "exact_duplicates": len(duplicates) - duplicates.wording.nunique(),
        "near_duplicates": duplicates.wording.nunique() - duplicates.set.nunique(),
        "conflicting_texts": conflicts.wording.nunique(),
        "test_copies": int(seen.sum()),
        "test_in_training_groups": int(shared),
        "without_test_copies": score(np.flatnonzero(~seen)) if is_mixed else None,
    }
    return {"duplicates": duplicates, "conflicts": conflicts, "health": health}
