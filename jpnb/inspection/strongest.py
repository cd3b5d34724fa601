"""The strongest words for each of many answers: a short explanation that fits in a cell."""

import numpy as np

from jpnb._utils.arrays import Ids, Ints
from jpnb.counting.batch import Batch, Record
from jpnb.counting.pipeline import Contents
from jpnb.inspection.ranking import strongest_terms
from jpnb.scoring.state import ModelState, Scored
from jpnb.text.mail_text import read_content
from jpnb.vocabulary.phrases import phrases_by_document

# Several terms often stand in one phrase.
TERMS_PER_PHRASE = 4
# A finding is named before the words if it multiplies the odds by about 1.6 or more.
LEAST_FINDING = 0.5
TAGS_EXPLAINED = 3


def strongest_words(
    state: ModelState, count: int, batch: Batch, contents: Contents
) -> list[list[str]]:
    """Return for each document what speaks most for its best label, against the runner-up."""
    if len(state.labels) < 2:
        return [[] for _ in contents]
    scored = state.score(batch)
    order = np.argsort(-scored.log_probabilities, axis=1, kind="stable")
    if state.requested.tags:
        ranked = strongest_for_tags(state, batch, scored, order, TERMS_PER_PHRASE * count)
    else:
        labels, rivals = order[:, :2].T
        ranked, _ = strongest_terms(state, batch, labels, rivals, TERMS_PER_PHRASE * count)
    words = list(
        phrases_by_document(
            state.features.analyzer,
            texts_of(contents, batch.refusals),
            list(ranked),
            count,
            state.features.lists.containing,
        )
    )
    for row in () if state.requested.tags else scored.findings:
        leads = scored.leads(row, *order[row, :2])
        strong = sorted((t for t in leads if leads[t] >= LEAST_FINDING), key=lambda t: -leads[t])
        words[row] = [*strong, *words[row]][:count]
    return words


def strongest_for_tags(
    state: ModelState, batch: Batch, scored: Scored, order: Ints, count: int
) -> Ids:
    """Let each document's likeliest tags take turns. One that is not given has no say."""
    without, thresholds = np.full(len(batch), len(state.classes)), [*state.thresholds.values()]
    is_given = np.take_along_axis(scored.probabilities >= thresholds, order, axis=1)
    tags = np.where(is_given, order, order[:, :1])[:, :TAGS_EXPLAINED].T
    tables = [strongest_terms(state, batch, each, without, count)[0] for each in tags]
    return np.stack(tables, axis=-1).reshape(len(batch), -1)


def texts_of(given: Contents, refused: dict[int, str]) -> list[str]:
    contents = (each.content if isinstance(each, Record) else each for each in given)
    return ["" if row in refused else read_content(each).text for row, each in enumerate(contents)]
