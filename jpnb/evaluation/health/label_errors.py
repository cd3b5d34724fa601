"""Documents whose label is probably wrong, each with the evidence against it."""

import re
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from jpnb.evaluation.cross_validation import Outcome, pooled
from jpnb.evaluation.dataset import Dataset
from jpnb.inspection.explanation import Evidence

LEAST_CONFIDENCE = 0.9
MOST_LISTED = 100
TERMS_SHOWN = 6
EDGE_PUNCTUATION = re.compile(r"^[^\w<]+|[^\w>]+$")
EVIDENCE = ["suggested", "probability", "for_suggested", "for_label"]


def suspect_table(data: Dataset, outcomes: Sequence[Outcome]) -> tuple[pd.DataFrame, int]:
    """The documents that a model, trained without them, surely puts elsewhere; and their number.

    A model that never saw the given label has no say.
    """
    answers = pooled(outcomes)
    judges = [each.judge for each in outcomes for _ in each.answers.rows]
    doubted = np.flatnonzero(~answers.correct & (answers.confidence >= LEAST_CONFIDENCE))
    ranked = [
        place
        for place in doubted[np.argsort(answers.of_truth[doubted], kind="stable")]
        if data.labels[answers.truth[place]] in judges[place].state_.labels
    ]
    listed = np.array(ranked[:MOST_LISTED], dtype=int)

    def evidence(place: int) -> list[Any]:
        given = data.labels[answers.truth[place]]
        why = judges[place].explain(data.texts[answers.rows[place]], against=given)
        sides = map(distinct_terms, (why.supporting(), why.opposing()))
        return [why.label, why.prediction.probability, *sides]

    documents = pd.DataFrame(data.describe(answers.rows[listed]))
    return documents.join(pd.DataFrame(map(evidence, listed), columns=EVIDENCE)), len(ranked)


def distinct_terms(evidence: list[Evidence]) -> list[str]:
    """The strongest terms, less those that overlap a stronger one in the text."""
    terms: list[str] = []
    taken: set[int] = set()
    # Runs of characters are hard to read, so they come last.
    for each in sorted(evidence, key=lambda each: each.kind == "characters"):
        places = {place for span in each.spans for place in range(*span)}
        term = EDGE_PUNCTUATION.sub("", each.term) or each.term
        if taken.isdisjoint(places) and term not in terms:
            terms.append(term)
            taken |= places
        if len(terms) == TERMS_SHOWN:
            break
    return terms
