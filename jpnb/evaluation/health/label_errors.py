"""Documents whose label is probably wrong, each with the evidence against it."""

import numpy as np
import pandas as pd

from jpnb.evaluation.dataset import Dataset
from jpnb.evaluation.evidence import ModelAnswers, evidence_for

LEAST_CONFIDENCE = 0.9
MOST_LISTED = 100


def suspect_table(data: Dataset, answers: ModelAnswers) -> tuple[pd.DataFrame, int]:
    """Return the documents that a model is sure belong elsewhere, and how many there are in all.

    A model that never saw the given label has no say. On a scale, neighbours are a matter of taste.
    """
    predictions = answers.predictions
    steps = np.abs(predictions.truth - predictions.predicted)
    doubted = predictions.take(
        (steps > (1 if data.is_ordered else 0))
        & (predictions.confidence >= LEAST_CONFIDENCE)
        & predictions.truth_was_trained
    )
    listed = doubted.take(doubted.of_truth.argsort(kind="stable")[:MOST_LISTED])
    keys = [("", answers.explained[row]) for row in listed.rows.tolist()]
    evidence = evidence_for(data, {"": answers}, keys)
    columns = {
        "suggested": data.labels_of(listed.predicted),
        "probability": listed.confidence,
        "for_suggested": [evidence[key].for_predicted for key in keys],
        "for_label": [evidence[key].for_rival for key in keys],
    }
    return pd.DataFrame(data.describe(listed.rows) | columns), len(doubted.rows)
