"""Feature columns that give the label away, such as a note that is written after the decision."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from jpnb.evaluation.dataset import Dataset
from jpnb.evidence.base import Examples
from jpnb.evidence.columns import Giveaway, giveaways


def giveaway_columns(data: Dataset, columns: Sequence[str]) -> pd.DataFrame:
    """Return the columns that tell some labels by themselves, and each one's accuracy alone."""
    cells = [[each.columns[name] for name in columns] for each in data.documents]
    examples = Examples(data.labels, np.zeros(len(data.labels), dtype=bool), data.codes, cells)
    return pd.DataFrame(giveaways(examples, columns), columns=list(Giveaway._fields))
