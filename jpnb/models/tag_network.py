"""One small hidden layer that all tags share, over the commonest words and pairs.

It finds what no sum of weights can: a tag that needs two kinds of word together, or that one word
rules out. Its units are rectified, so for any one document it is still a sum over the terms.
"""

from typing import Any, NamedTuple

import numpy as np

from jpnb._utils.arrays import Floats, Ids, Mask, Matrix, locate
from jpnb.models.base import Summary
from jpnb.models.nbsvm import presence
from jpnb.text.terms import TOP_BIT

UNITS, MOST_TERMS = 64, 2000
BATCH_SIZE, EPOCHS, MOST_STEPS = 128, 16, 2000
LEARNING_RATE, DROPOUT = 0.15, 0.5
# Every unit starts active and alike for all terms. Random output weights then part them.
FIRST_TERM_WEIGHT, OUTPUT_SPREAD, FIRST_SQUARED_GRADIENT = 0.01, 0.1, 1e-3


class Network(NamedTuple):
    """A tag's score is `unit_weights @ max(0, unit_biases + its terms' term_weights)`."""

    term_ids: Ids
    term_weights: Floats
    """A row for each term, and a column for each unit."""
    unit_biases: Floats
    unit_weights: Floats
    """A row for each tag, and a column for each unit."""

    @classmethod
    def of(cls, summary: Summary) -> "Network | None":
        return cls(*(summary[name] for name in cls._fields)) if "term_ids" in summary else None

    def weights(self, ids: Ids) -> Any:
        """Return a row for each of these terms, with zeros for those that it does not read."""
        places, known = locate(self.term_ids, ids)
        table = np.zeros((len(ids), len(self.unit_biases)), dtype=np.float32)
        table[known] = self.term_weights.take(places[known], axis=0)
        return table

    def output(self, inputs: Floats, totals: Floats) -> Floats:
        """Return each tag's share of these inputs, through the units that `totals` switch on."""
        return self.unit_weights @ (inputs * (totals + self.unit_biases[:, None] > 0))


def fit_network(documents: Matrix, ids: Ids, targets: Mask) -> Network:
    """Fit it by Adagrad with dropout, to documents that have a column for each of `ids`.

    They are taken in the sample's order, that of their fingerprints, which is as good as shuffled.
    """
    df = np.bincount(documents.columns, minlength=len(ids)) * (ids < TOP_BIT)
    is_read = np.zeros(len(ids), dtype=bool)
    is_read[np.argsort(-df, kind="stable")[:MOST_TERMS]] = True
    is_read &= df > 0
    inputs = presence(documents.keep(is_read), int(is_read.sum()))
    scale = np.float32(max(inputs.nnz / len(documents), 1) ** -0.5)
    layers = descend(inputs * scale, targets.T)
    term_weights, unit_biases, unit_weights = layers[0] * scale, layers[1], layers[2].T
    return Network(ids[is_read], term_weights.astype(np.float16), unit_biases, unit_weights.copy())


def descend(inputs: Any, targets: Mask) -> list[Any]:
    """Return the weights and the biases of the hidden layer, then those of the output layer."""
    from scipy.special import expit, logit

    chance, (documents, tags) = np.random.default_rng(0), targets.shape
    term_weights, unit_biases, unit_weights, tag_biases = layers = [
        np.full((inputs.shape[1], UNITS), FIRST_TERM_WEIGHT, dtype=np.float32),
        np.zeros(UNITS, dtype=np.float32),
        OUTPUT_SPREAD * chance.standard_normal((UNITS, tags), dtype=np.float32),
        logit((targets.sum(axis=0) + 0.5) / (documents + 1)).astype(np.float32),
    ]
    squared_gradients = [np.full_like(layer, FIRST_SQUARED_GRADIENT) for layer in layers]
    batches = [
        (inputs[start : start + BATCH_SIZE], targets[start : start + BATCH_SIZE])
        for start in range(0, documents, BATCH_SIZE)
    ]
    for batch, wanted in (batches * EPOCHS)[:MOST_STEPS]:
        units = batch @ term_weights + unit_biases
        is_on = (units > 0) & (chance.random(units.shape, dtype=np.float32) > DROPOUT)
        gains = is_on / np.float32(1 - DROPOUT)
        units *= gains
        errors = expit(units @ unit_weights + tag_biases) - wanted
        unit_errors = errors @ unit_weights.T * gains
        gradients = batch.T @ unit_errors, unit_errors.sum(0), units.T @ errors, errors.sum(0)
        for layer, gradient, squares in zip(layers, gradients, squared_gradients, strict=True):
            squares += gradient**2
            layer -= LEARNING_RATE * gradient / np.sqrt(squares)
    return layers
