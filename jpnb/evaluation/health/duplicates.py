"""Documents that repeat: within a part, across the parts, and under different labels."""

from collections import defaultdict, deque

import numpy as np
import pandas as pd

from jpnb._utils.arrays import Ints
from jpnb._utils.folding import folded
from jpnb.evaluation.dataset import Dataset

SHINGLE_CHARACTERS = 3
# The share of their runs of characters that near copies have in common.
LEAST_SIMILARITY = 0.6
# Short sentences share a stock ending by chance, so they get this many more unshared runs.
HANDICAP = 4
ORIGINALS_COMPARED = 20


def confirmed_copies(data: Dataset, candidates: Ints) -> Ints:
    """Return, for each document, the first row that it really is a copy or near copy of.

    `candidates` are the groups that folds keep together. They come from an estimate that errs on
    the safe side, and would put 来客数が減っている with 受注量が減少している.
    """
    copies = np.arange(len(data))
    by_wording: dict[tuple[int, str], int] = {}
    originals: dict[int, deque[tuple[int, set[str]]]] = defaultdict(
        lambda: deque(maxlen=ORIGINALS_COMPARED)
    )
    rows = np.flatnonzero(np.bincount(candidates)[candidates] > 1)
    for row in rows[candidates[rows].argsort(kind="stable")].tolist():
        group, text = int(candidates[row]), folded(data.texts[row])
        if group not in originals:
            originals.clear()
        if (group, text) not in by_wording:
            own = shingles(text)
            alike = (first for first, other in originals[group] if are_alike(own, other))
            by_wording[group, text] = next(alike, row)
            if by_wording[group, text] == row:
                originals[group].append((row, own))
        copies[row] = by_wording[group, text]
    return copies


def shingles(text: str) -> set[str]:
    starts = range(len(text) - SHINGLE_CHARACTERS + 1)
    return {text[start : start + SHINGLE_CHARACTERS] for start in starts}


def are_alike(first: set[str], second: set[str]) -> bool:
    shared = len(first & second)
    return shared >= LEAST_SIMILARITY * (len(first) + len(second) - shared + HANDICAP)


def duplicate_table(data: Dataset, copies: Ints) -> pd.DataFrame:
    """Return each document that has a copy or a near copy, the largest sets first.

    Documents of one `set` are alike. Those that also share a `wording` differ at most in width,
    letter case and spacing.
    """
    sizes = np.bincount(copies)[copies]
    rows = np.lexsort((copies, -sizes))[: np.count_nonzero(sizes > 1)]
    seen: dict[str, int] = {}
    wordings = [seen.setdefault(folded(data.texts[row]), len(seen) + 1) for row in rows]
    numbers = {"set": pd.factorize(copies[rows])[0] + 1, "wording": np.array(wordings, dtype=int)}
    return pd.DataFrame(numbers | data.describe(rows))


def conflict_table(duplicates: pd.DataFrame) -> pd.DataFrame:
    """Return the documents whose very text also has another label."""
    labels = duplicates.groupby("wording").label.transform("nunique")
    conflicts = duplicates[labels > 1].drop(columns="set")
    return conflicts.sort_values("wording", kind="stable", ignore_index=True)
