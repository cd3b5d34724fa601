"""How far chance could move a figure. Documents of one group tend to be right or wrong together."""

from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from jpnb._utils.arrays import Floats, Ints, Mask

ERROR_RATE = 0.05


class Share(NamedTuple):
    """A proportion and its 95% interval."""

    value: float
    low: float
    high: float


def share(hits: Mask, groups: Ints) -> Share:
    """Return Wilson's interval, on as many independent documents as the groups are worth.

    >>> [round(each, 3) for each in share(np.arange(100) < 90, np.arange(100))]
    [0.9, 0.826, 0.945]
    """
    p = float(hits.mean())
    return wilson(p, effective_size(p, clustered_variance(hits, groups), groups, len(hits)))


def ratio(parts: Ints, wholes: Ints, groups: Ints) -> Share:
    """Return the sum of `parts` over that of `wholes`, such as micro-F1, with its interval."""
    p = float(parts.sum() / max(wholes.sum(), 1))
    variance = clustered_variance(linearised(parts, wholes), groups)
    return wilson(p, effective_size(p, variance, groups, max(int(wholes.sum()), len(groups))))


def linearised(parts: Ints, wholes: Ints) -> Floats:
    """Return values whose mean is the ratio of the sums, and varies alike: the delta method."""
    total = max(wholes.sum(), 1)
    p = parts.sum() / total
    values: Floats = p + (parts - p * wholes) * len(wholes) / total
    return values


def critical_z(error_rate: float) -> float:
    """Return the standard errors that chance exceeds this often, in either direction."""
    return -NormalDist().inv_cdf(error_rate / 2)


def wilson(p: float, size: float) -> Share:
    pull = critical_z(ERROR_RATE) ** 2 / size
    centre, reach = p + pull / 2, np.sqrt(pull * p * (1 - p) + pull * pull / 4)
    low, high = (centre - reach) / (1 + pull), (centre + reach) / (1 + pull)
    return Share(p, float(np.clip(low, 0, p)), float(np.clip(high, p, 1)))


def clustered_variance(values: Mask | Floats, groups: Ints) -> float:
    """Return the variance of the mean of `values`, when only whole groups are independent.

    It has no correction for a small number of groups.

    >>> clustered_variance(np.array([1.0, 1.0, 0.0, 0.0]), np.array([0, 0, 1, 1]))
    0.125
    """
    residuals = np.bincount(groups, values - values.mean())
    return float(residuals @ residuals) / len(values) ** 2


def standard_error(values: Mask | Floats, groups: Ints) -> float:
    """Return the standard error of the mean of `values`, clustered by `groups`."""
    return float(np.sqrt(clustered_variance(values, groups)))


def effective_size(p: float, variance: float, groups: Ints, most: int) -> float:
    """Return Korn and Graubard's size: from the variance, and less for having few groups."""
    from scipy import special

    sizes = np.unique(groups, return_counts=True)[1]
    count = len(groups)
    if len(sizes) == 1:
        return 1.0
    # Where the groups show no spread at all, assume that their members always agree.
    size = min(p * (1 - p) / variance, most) if variance > 1e-18 else count**2 / (sizes @ sizes)
    t_documents, t_groups = special.stdtrit([count - 1, len(sizes) - 1], 1 - ERROR_RATE / 2)
    return max(float(size * (t_documents / t_groups) ** 2), 1.0)


def p_value(first: Mask, second: Mask, groups: Ints) -> float:
    """Return how often equally good models would differ this much, in either direction.

    Each group's difference is as likely to have either sign. With one document in each group,
    this is McNemar's exact test.
    """
    differences = np.bincount(groups, first.astype(int) - second).astype(int)
    sizes, counts = np.unique(np.abs(differences[differences != 0]), return_counts=True)
    # The characteristic function of a sum of ±size is a product of cosines.
    total = int(sizes @ counts)
    angles = 2 * np.pi * np.arange(2 * total + 1) / (2 * total + 1)
    spectrum = np.ones(len(angles))
    for size, count in zip(sizes, counts, strict=True):
        spectrum *= np.cos(size * angles) ** count
    chances = np.fft.fftshift(np.fft.ifft(spectrum).real)
    as_far = np.abs(np.arange(-total, total + 1)) >= abs(differences.sum())
    return float(np.clip(chances[as_far].sum(), 0, 1))


def paired_p_value(first: Floats, second: Floats, groups: Ints) -> float:
    """Return the same for the means of any values, by a t-test that is clustered by group."""
    from scipy import special

    count = len(np.unique(groups))
    difference = abs(float(np.mean(first - second)))
    if count < 2 or difference < 1e-12:
        return 1.0
    error = standard_error(first - second, groups) * np.sqrt(count / (count - 1))
    # With no spread at all, every group agrees, which is as strong as a sign test can be.
    return float(2 * special.stdtr(count - 1, -difference / error) if error else 0.5 ** (count - 1))
