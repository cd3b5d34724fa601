"""Documents that repeat: within a part, across the parts, and under different labels."""

import numpy as np
import pandas as pd

from jpnb._utils.arrays import Ints, Mask
from jpnb.evaluation.dataset import Dataset, folded


def duplicate_table(data: Dataset, copies: Ints) -> pd.DataFrame:
    """Each document that has a copy or a near copy, the largest sets first.

    Documents of one `set` are alike. Those that also share a `wording` differ at most in width,
    letter case and spacing.
    """
    sizes = np.bincount(copies)[copies]
    rows = np.lexsort((copies, -sizes))[: np.count_nonzero(sizes > 1)]
    # Not with pandas, which before version 3 confuses texts that UTF-8 cannot encode.
    seen: dict[str, int] = {}
    wordings = [seen.setdefault(folded(data.texts[row]), len(seen) + 1) for row in rows]
    numbers = {"set": pd.factorize(copies[rows])[0] + 1, "wording": np.array(wordings, dtype=int)}
    return pd.DataFrame(numbers | data.describe(rows))


def conflict_table(duplicates: pd.DataFrame) -> pd.DataFrame:
    """The documents whose very text also has another label."""
    labels = duplicates.groupby("wording").label.transform("nunique")
    conflicts = duplicates[labels > 1].drop(columns="set")
    return conflicts.sort_values("wording", kind="stable", ignore_index=True)


def seen_in_training(data: Dataset, groups: Ints) -> Mask:
    """For each test document, whether its group has a member in the training part."""
    return np.isin(groups[data.is_test], groups[~data.is_test])
