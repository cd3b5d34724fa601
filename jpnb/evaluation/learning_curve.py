"""The learning curve: would more documents help?"""

from contextlib import suppress

import numpy as np
import pandas as pd

from jpnb._utils.arrays import Ints
from jpnb.classifier import Classifier
from jpnb.counting.batch import Batch
from jpnb.errors import JpnbError
from jpnb.evaluation.cross_validation import Outcome, pooled, try_out
from jpnb.evaluation.dataset import Dataset
from jpnb.evaluation.metrics import accuracy
from jpnb.evaluation.splits import Round
from jpnb.training.folds import assign_folds

SHARES = 32
STEPS = (1, 2, 4, 8, 16)
FEWEST_TO_TRAIN = 8
# Rounds are added until they hold out this many documents.
ENOUGH_HELD_OUT = 1000


def learning_curve(
    data: Dataset,
    entrant: tuple[Classifier, Batch],
    rounds: list[Round],
    outcomes: list[Outcome],
    groups: Ints,
) -> pd.DataFrame:
    """Accuracy on the same held-out documents, as the training side doubles."""
    used = int(np.cumsum([len(each.test) for each in rounds]).searchsorted(ENOUGH_HELD_OUT)) + 1
    rounds = rounds[:used]
    shares = [dealt(data.codes[train], groups[train]) for train, _ in rounds]

    def point(rounds: list[Round], outcomes: list[Outcome]) -> dict[str, float]:
        answers = pooled(outcomes)
        documents = round(np.mean([len(each.train) for each in rounds]))
        sizes = {"documents": documents, "held_out": len(answers.rows)}
        return sizes | accuracy(answers.correct, groups[answers.rows])

    points = []
    for step in STEPS:
        smaller = [
            Round(train[share < step], test)
            for (train, test), share in zip(rounds, shares, strict=True)
        ]
        if min(len(each.train) for each in smaller) >= FEWEST_TO_TRAIN:
            # The user's cutoff may leave so few documents without a vocabulary.
            with suppress(JpnbError):
                points.append(point(smaller, *try_out(data, [entrant], smaller)))
    points.append(point(rounds, outcomes[:used]))
    return pd.DataFrame(points).drop_duplicates("documents", keep="last", ignore_index=True)


def dealt(codes: Ints, groups: Ints) -> Ints:
    """Each document's share. Any first few shares hold the labels in proportion."""
    bits = SHARES.bit_length() - 1
    spread = np.array([int(f"{number:0{bits}b}"[::-1], 2) for number in range(SHARES)])
    return spread[assign_folds(codes, groups, SHARES)]
