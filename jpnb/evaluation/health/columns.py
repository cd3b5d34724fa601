"""Feature columns that give the label away, such as a note that is written after the decision."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from jpnb._utils.arrays import Ints
from jpnb.evaluation.dataset import Dataset, folded

# A column gives a label away if it alone finds this share of the label's documents, and removes
# this share of the false alarms of guessing the label blindly.
LEAST_SHARE = 0.9
FEWEST_DOCUMENTS = 10
BANDS = 40


def giveaway_columns(data: Dataset, columns: Sequence[str]) -> pd.DataFrame:
    """Return the columns that tell some labels by themselves, and each one's accuracy alone."""
    sizes = np.bincount(data.codes)
    rows = []
    for name in columns:
        guesses = guesses_from(categories_of(data, name), data.codes)
        hits = np.bincount(data.codes[guesses == data.codes], minlength=len(sizes))
        guessed = np.bincount(guesses, minlength=len(sizes))
        is_told = (
            (hits >= np.maximum(LEAST_SHARE * sizes, FEWEST_DOCUMENTS))
            & (guessed - hits <= (1 - LEAST_SHARE) * (1 - sizes / len(data)) * guessed)
            & (len(data) - sizes >= FEWEST_DOCUMENTS)
        )
        if is_told.any():
            rows.append((name, data.labels_of(np.flatnonzero(is_told)), hits.sum() / len(data)))
    return pd.DataFrame(rows, columns=["column", "labels", "accuracy_alone"])


def categories_of(data: Dataset, column: str) -> Ints:
    """Return a number for each document's value, or for its band if the values are many numbers."""
    cells = np.array([folded(each.columns[column]) for each in data.documents], dtype=object)
    distinct, categories = np.unique(cells, return_inverse=True)
    digits = [cell.replace(",", "") if cell.isascii() else "" for cell in distinct]
    numbers = np.asarray(pd.to_numeric(digits, errors="coerce"), dtype=float)
    if np.isfinite(numbers).sum() <= BANDS:
        return categories
    values = numbers[categories]
    is_number = np.isfinite(values)
    count = min(BANDS, is_number.sum() // FEWEST_DOCUMENTS)
    edges = np.quantile(values[is_number], np.linspace(0, 1, count + 1)[1:-1])
    return np.where(is_number, len(distinct) + edges.searchsorted(values), categories)


def guesses_from(categories: Ints, codes: Ints) -> Ints:
    """Return each category's commonest label. One document alone says nothing of its category."""
    size = codes.max() + 1
    cells, counts = np.unique(categories * size + codes, return_counts=True)
    order = counts.argsort(kind="stable")
    owners, labels = np.divmod(cells[order][counts[order] > 1], size)
    guesses = np.full(categories.max() + 1, np.bincount(codes).argmax())
    guesses[owners] = labels  # The last of a category's labels is its commonest.
    return guesses[categories]
