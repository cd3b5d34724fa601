"""Fitting a calibration: to held-out documents or, for want of those, to the counts alone."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from jpnb._utils.arrays import Floats, Ints, Matrix
from jpnb._utils.labels import Label
from jpnb.counting.counts import Counts
from jpnb.models.base import Model
from jpnb.models.lookup import Lookup
from jpnb.scoring.calibration import Calibration, log_softmax

# The fit says nothing about texts shorter than all but this share of the held-out ones.
SHORTEST_SHARE = 0.02
# A weak pull of each bias towards zero, which matters only for labels with few documents.
BIAS_PENALTY = 0.25
FEWEST_FOR_BIASES, SPARSE_PENALTY = 3, 4.0
# Evidence keeps some say even if the held-out documents show none. A model that learns only from
# its errors holds nothing but hard cases, and still sorts ordinary documents well.
LEAST_SCALE = 0.15
IMAGINED_DOCUMENTS = 200
# Real terms come in clusters, where imagined ones are independent.
REAL_TO_IMAGINED_VARIANCE = 2.0
# Estimating biases takes time in proportion to the square of this.
MOST_LABELS_TO_ESTIMATE = 100


def fit_calibration(
    statistic: Floats, length: Floats, codes: Ints, labels: Sequence[Label], power: float
) -> tuple[Calibration, float]:
    """Return the best calibration with this power for held-out documents, and its log-loss."""
    shortest = max(float(np.sort(length)[int(SHORTEST_SHARE * len(length))]), 1.0)
    features = (statistic - statistic.mean(axis=0)) * Calibration(1, power, shortest).factor(length)
    spread = float(features.std()) or 1.0
    sizes = np.bincount(codes, minlength=len(labels))
    # Platt's targets: n documents cannot show that errors are rarer than about one in n.
    doubt, own = 1 / (sizes.take(codes) + 2), (codes, np.arange(len(codes)))
    targets = np.tile(doubt / (len(labels) - 1), (len(labels), 1))
    targets[own] = 1 - doubt
    # With a document or two for each label, their sizes and biases would be mostly chance.
    is_sparse = len(codes) < FEWEST_FOR_BIASES * len(labels)
    log_prior = np.log(np.maximum(sizes, FEWEST_FOR_BIASES if is_sparse else 0.5))[:, None]
    penalty = np.array([1e-9, *[SPARSE_PENALTY if is_sparse else BIAS_PENALTY] * len(labels)])
    (scale, *bias), log_p = minimise(features / spread, targets, log_prior, penalty)
    biases = tuple(zip(labels, map(float, bias), strict=True))
    return Calibration(float(scale) / spread, power, shortest, biases), -float(log_p[own].mean())


def minimise(
    features: Floats, targets: Floats, log_prior: Floats, penalty: Floats
) -> tuple[Floats, Floats]:
    """Newton's method on the cross-entropy. Return the best scale and biases, and their ln p."""

    def evaluate(point: Floats) -> tuple[float, Floats]:
        log_p = log_softmax(log_prior + point[0] * features + point[1:, None])
        return float(penalty @ point**2 / 2 - np.vdot(targets, log_p)), log_p

    point = np.array([LEAST_SCALE, *[0.0] * len(features)])
    loss, log_p = evaluate(point)
    for _ in range(50):
        p = np.exp(log_p)
        errors = p - targets
        gradient = np.append(np.vdot(errors, features), errors.sum(axis=1)) + penalty * point
        step = conjugate_gradients(*curvature(p, features, penalty), gradient)
        if gradient @ step < 1e-3:
            break
        for shrink in 0.5 ** np.arange(12):
            trial = point - shrink * step
            trial[0] = max(trial[0], LEAST_SCALE)
            trial_loss, trial_log_p = evaluate(trial)
            if trial_loss < loss:
                point, loss, log_p = trial, trial_loss, trial_log_p
                break
        else:
            break
    return point, log_p


def curvature(
    p: Floats, features: Floats, penalty: Floats
) -> tuple[Callable[[Floats], Floats], Floats]:
    """Return a function that multiplies by the Hessian, and roughly its diagonal.

    The matrix itself would take time in proportion to the square of the number of labels.
    """
    centred = features - np.einsum("ij,ij->j", p, features)
    weighted = p * centred
    mixed = weighted.sum(axis=1)
    diagonal = np.append(np.vdot(weighted, centred), p.sum(axis=1)) + penalty

    def times_hessian(vector: Floats) -> Floats:
        scale, biases = vector[0], vector[1:]
        return diagonal * vector + np.append(mixed @ biases, mixed * scale - p @ (biases @ p))

    return times_hessian, diagonal


def conjugate_gradients(
    multiply: Callable[[Floats], Floats], diagonal: Floats, wanted: Floats
) -> Floats:
    """Solve a positive definite system. Importing SciPy for it would double a small training."""
    solution, residual = np.zeros(len(wanted)), wanted.copy()
    direction = residual / diagonal
    error = first_error = residual @ direction
    for _ in range(30):
        if error <= 1e-6 * first_error:
            break
        product = multiply(direction)
        step = error / (direction @ product)
        solution += step * direction
        residual -= step * product
        error, last_error = residual @ (residual / diagonal), error
        direction = residual / diagonal + error / last_error * direction
    return solution


def estimate_calibration(calibration: Calibration, model: Model, vocabulary: Counts) -> Calibration:
    """Return a calibration with each border midway between two labels, and no surer than is safe.

    As labels' sizes drift apart, smoothing favours one of them, and the evidence grows noisy.
    Both are estimated on imagined documents of each label, scored as if they had been held out.
    """
    unbiased, labels = replace(calibration, bias=()), vocabulary.labels
    known = (vocabulary.documents >= 2).nonzero()[0]
    if not 2 <= len(known) <= len(labels) <= MOST_LABELS_TO_ESTIMATE:
        return unbiased
    # For documents of each label, how far its evidence leads each other label's.
    leads, variances = np.empty((2, len(known), len(known)))
    for row, code in enumerate(known.tolist()):
        totals = model.totals(imagined(vocabulary, code, model.settings.min_df or 1))
        evidence = model.statistic(totals) * unbiased.factor(totals.length)
        lead = evidence[code] - evidence[known]
        leads[row], variances[row] = lead.mean(axis=1), lead.var(axis=1)
    # Two normal curves are calibrated when their means lie one variance apart.
    noise = max(REAL_TO_IMAGINED_VARIANCE * variances.mean(), 1e-12)
    doubt = 2 * np.sqrt(noise * (1 / vocabulary.documents[known]).mean())
    shrink = float(
        min(max(2 * (leads.mean() - doubt) / noise, 2 * LEAST_SCALE / np.sqrt(noise)), 1)
    )
    biases = shrink * (leads.T - leads).mean(axis=1) / 2
    bias = tuple(zip((labels[code] for code in known), biases.tolist(), strict=True))
    return replace(unbiased, scale=shrink * unbiased.scale, bias=bias)


def imagined(vocabulary: Counts, code: int, min_df: int) -> Lookup:
    """Draw documents from a label's rates, and take one document out of each of their terms."""
    chance = np.random.default_rng(0)
    cells = (vocabulary.codes == code).nonzero()[0]
    cells = cells[vocabulary.total_df.take(vocabulary.owners.take(cells)) > min_df]
    draws = chance.binomial(
        IMAGINED_DOCUMENTS, vocabulary.df.take(cells) / vocabulary.documents[code]
    )
    terms = vocabulary.take(vocabulary.owners.take(cells[draws > 0]))
    own = terms.codes == code
    columns = np.arange(len(terms)).repeat(draws[draws > 0])
    rows = chance.integers(IMAGINED_DOCUMENTS, size=len(columns))
    documents = Matrix.tally(rows, columns, IMAGINED_DOCUMENTS)
    return Lookup(replace(terms, df=terms.df - own, tf=terms.tf - own), documents)
