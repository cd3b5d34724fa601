"""Linear SVMs with the squared hinge loss, many at once.

The weights are kept as a combination of the documents, so a step costs one pass over the corpus
for all the problems together, and all else is arithmetic on one number for each document.
"""

from collections import deque
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from jpnb._utils.arrays import Mask

Table = NDArray[np.float32]
"""A row for each problem, and a column for each document."""
Kernel = Callable[[Table], Table]
"""Multiplies each row by the inner products of the documents, as that row's problem sees them."""

MOST_STEPS = 100
REMEMBERED_STEPS = 5
LINE_SEARCH_STEPS = 3
# The kernel's eigenvalue for the intercept. It changes how fast the optimum is found, not where.
INTERCEPT_EIGENVALUE = 30


class Solution(NamedTuple):
    coefficients: Table
    """A problem's weights are the sum of the documents, each times its coefficient."""
    intercepts: Table


def solve(kernel: Kernel, targets: Mask, cost: float | Table, tolerance: float) -> Solution:
    """Minimise ½‖w‖² + Σ cost · max(0, 1 − y · (w · x + b))² for each row of `targets`, by L-BFGS.

    It stops once a step lowers the objective by less than the share `tolerance`.
    Each vector below is a pair of tables: its coefficients, and the scores that they give.
    """

    def with_scores(coefficients: Table) -> Table:
        # All texts share their commonest terms. Centring them cuts the steps to a third.
        intercepts = INTERCEPT_EIGENVALUE * coefficients.mean(axis=1, keepdims=True)
        return np.stack([coefficients, centred(kernel(centred(coefficients))) + intercepts])

    signs = np.where(targets, np.float32(1), np.float32(-1))
    point = np.zeros((2, *signs.shape), dtype=np.float32)
    history: deque[tuple[Table, Table]] = deque(maxlen=REMEMBERED_STEPS)
    objective, last = np.inf, None
    for _ in range(MOST_STEPS):
        weights, scores = centred(point[0]), point[1]
        slack = np.maximum(1 - signs * scores, 0)
        previous, objective = objective, (dot(weights, scores) / 2 + dot(cost * slack, slack)).sum()
        if previous - objective <= tolerance * objective:
            break
        gradient = with_scores(weights - 2 * cost * signs * slack)
        if last:
            history.append((last[0], gradient - last[1]))
        direction = descent_direction(gradient, history)
        step = direction * step_length(point, direction, signs, cost)
        point += step
        last = step, gradient
    weights = centred(point[0])
    return Solution(weights, (point[1] - kernel(weights)).mean(axis=1, keepdims=True))


def descent_direction(gradient: Table, history: deque[tuple[Table, Table]]) -> Table:
    """The two-loop recursion, from past steps and the change in the gradient over each."""
    direction = -gradient
    if not history:
        return direction
    curvatures = [inner(step, change) for step, change in history]
    shares: list[Table] = []
    for (step, change), curvature in zip(reversed(history), reversed(curvatures), strict=True):
        shares.insert(0, quotient(inner(step, direction), curvature))
        direction -= shares[0] * change
    _, latest = history[-1]
    direction *= quotient(curvatures[-1], inner(latest, latest))
    for (step, change), curvature, share in zip(history, curvatures, shares, strict=True):
        direction += (share - quotient(inner(change, direction), curvature)) * step
    return direction


def step_length(point: Table, direction: Table, signs: Table, cost: float | Table) -> Table:
    """Newton's method along the direction, where the objective is piecewise quadratic."""
    slope, curvature = (dot(centred(each[0]), direction[1]) for each in (point, direction))
    shortfall, gain = 1 - signs * point[1], signs * direction[1]
    weighted_gain = 2 * cost * gain
    length = np.zeros_like(slope)
    for _ in range(LINE_SEARCH_STEPS):
        slack = np.maximum(shortfall - length * gain, 0)
        length -= quotient(
            slope + length * curvature - dot(weighted_gain, slack),
            curvature + dot(weighted_gain, gain * (slack > 0)),
        )
    return length


def inner(first: Table, second: Table) -> Table:
    """The inner product of the weights that two vectors stand for."""
    return dot(first[0], second[1])


def dot(first: Table, second: Table) -> Table:
    return np.einsum("ij,ij->i", first, second)[:, None]


def centred(table: Table) -> Table:
    return table - table.mean(axis=1, keepdims=True)


def quotient(above: Table, below: Table) -> Table:
    """Zero for a problem that is already solved, and so has no curvature left to measure."""
    return np.divide(above, below, out=np.zeros_like(above), where=below > 1e-12)
