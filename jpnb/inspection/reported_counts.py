"""A model's counts as its vocabulary report reads them: with its columns' values, and by tag."""

import numpy as np

from jpnb._utils.arrays import Ints, locate
from jpnb.counting.counts import Counts
from jpnb.scoring.state import ModelState
from jpnb.text.terms import NO_WORD, Terms
from jpnb.text.words import Word, word_id
from jpnb.vocabulary.selection import Reason

COLUMN_VALUE = "column"
"""What stands for the part of speech of a value such as 業種=小売."""


def with_column_values(state: ModelState) -> tuple[Counts, Ints]:
    """Return the counts and each term's `Reason`, with each feature column's values as words."""
    if "columns" not in state.tables:
        return state.counts, state.reasons
    values = dict(state.group("columns").value_counts())  # type: ignore[attr-defined]
    packed = sorted((Word(name, name, COLUMN_VALUE).pack() for name in values), key=word_id)
    ids, numbers = np.array(list(map(word_id, packed)), dtype=np.uint64), np.arange(len(packed))
    terms = Terms.spelled(ids, numbers, np.full_like(numbers, NO_WORD), 0 * numbers, packed)
    df = np.array([values[word.surface] for word in terms.words], dtype=np.int64).ravel()
    cells, nobody = df.nonzero()[0], np.zeros_like(state.counts.documents)
    counts = state.counts + Counts.of_cells(
        state.labels, nobody, terms, cells, df[cells], df[cells]
    )
    reasons = np.full(len(counts), Reason.KEPT, dtype=state.reasons.dtype)
    reasons[locate(counts.terms.ids, state.counts.terms.ids)[0]] = state.reasons
    return counts, reasons


def by_tag(counts: Counts) -> Counts:
    """Return a tagger's counts with a label for each tag. A document counts under each of its."""
    from jpnb.models.tags import tag_sets

    sets = tag_sets(counts.labels)
    tags, cells = sets.spread(counts.codes)
    return Counts.of_cells(
        sets.tags,
        sets.by_tag(counts.documents).astype(np.int64),
        counts.terms,
        counts.owners.take(cells) * len(sets.tags) + tags,
        counts.df.take(cells),
        counts.tf.take(cells),
    )
