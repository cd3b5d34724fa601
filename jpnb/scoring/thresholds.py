"""How sure a verdict must be."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from jpnb._utils.arrays import Floats, Mask
from jpnb._utils.labels import Label, LabelMatcher, match_label, require_label
from jpnb.settings import Parameters, is_spam_name

ORDINARY_THRESHOLD = 0.6
CAUTIOUS_SPAM_THRESHOLD = 0.95
NEVER = 1.0
"""The threshold where too little is known to reach the precision that was asked for."""

# Spam must have this many times the odds of the most spam-like held-out ham.
SAFETY_FACTOR = 4.0
# However low that ham scored, a little ham proves less than much.
FLOOR_BY_HAM = {100: 0.9, 1000: 0.7}
CEILING = 0.99
# Real ham folders hold the odd spam, which must not set the bar for all the rest.
MISFILED_SHARE = 0.002
# A precision must be met with this many standard errors to spare, since the threshold is picked
# on the very documents that measure it.
PRECISION_MARGIN = 1.3


class Coverage(NamedTuple):
    threshold: float
    automatic: float
    """The share of held-out documents that reach the threshold."""
    precision: float
    """The share of those that are right."""


def spam_labels(settings: Parameters, labels: Sequence[Label]) -> list[Label]:
    if settings.spam_label is not None:
        return [label for label in labels if match_label(settings.spam_label, [label]) == label]
    return list(filter(is_spam_name, labels))


def spam_mask(settings: Parameters, labels: Sequence[Label]) -> Mask:
    spam = spam_labels(settings, labels)
    return np.array([label in spam for label in labels], dtype=bool)


def named_labels(settings: Parameters) -> list[Label]:
    named = list(settings.thresholds) if isinstance(settings.thresholds, Mapping) else []
    return named if settings.spam_label is None else [*named, settings.spam_label]


def check_named_labels(settings: Parameters, labels: Sequence[Label]) -> None:
    """Refuse a misspelt label, which would silently leave the real one without its threshold."""
    for name in named_labels(settings):
        require_label(name, labels)


def spam_odds(log_prior: Floats, is_spam: Mask) -> float:
    """Return the odds that a message is spam before it is read, or 1 if they are lower."""
    prior = np.exp(log_prior).ravel()
    return max(float(prior[is_spam].sum() / max(prior[~is_spam].sum(), 1e-12)), 1.0)


def with_odds_times(factor: float, probability: float) -> float:
    return factor * probability / (factor * probability + 1 - probability)


def cautious_spam_threshold(prior_odds: float) -> float:
    """However much spam there is, the message itself must supply the proof."""
    return rounded(with_odds_times(prior_odds, CAUTIOUS_SPAM_THRESHOLD))


def spam_threshold(ham: Floats, spam: Floats, prior_odds: float = 1.0) -> float:
    """Return a threshold that clears the ham, from held-out documents' spam probabilities."""
    if not len(ham) or not len(spam):
        return cautious_spam_threshold(prior_odds)
    misfiled = min(int((ham > np.median(spam)).sum()), int(MISFILED_SHARE * len(ham)))
    above_worst = with_odds_times(SAFETY_FACTOR, np.sort(ham)[-1 - misfiled])
    least = float(np.interp(len(ham), list(FLOOR_BY_HAM), list(FLOOR_BY_HAM.values())))
    floor, ceiling = (with_odds_times(prior_odds, each) for each in (least, CEILING))
    return rounded(float(np.clip(above_worst, floor, ceiling)))


def rounded(threshold: float) -> float:
    """Round to three digits, or to more where a threshold is very near 1."""
    return round(threshold, max(3, 1 - int(np.log10(max(1 - threshold, 1e-12)) + 1e-9)))


def coverage_at(precision: float, confidence: Floats, correct: Mask) -> Coverage | None:
    """Return the lowest threshold above which that share of held-out answers is surely right."""
    order = np.argsort(-confidence, kind="stable")
    confidence, sure = confidence.take(order), np.arange(1, len(order) + 1)
    right = correct.take(order).cumsum() / sure
    # The lower end of Wilson's interval reaches the precision just when this holds.
    is_enough = right - precision >= PRECISION_MARGIN * np.sqrt(precision * (1 - precision) / sure)
    # A threshold cannot part equal answers.
    is_enough[:-1] &= confidence[:-1] > confidence[1:]
    # No number of right answers shows that all will be right.
    if precision == 1 or not is_enough.any():
        return None
    last = is_enough.nonzero()[0][-1]
    digits = 10 ** max(3, 2 - int(np.log10(max(1 - confidence[last], 1e-12))))
    threshold = float(np.floor(confidence[last] * digits) / digits)
    return Coverage(threshold, float(sure[last] / len(sure)), float(right[last]))


def thresholds_for(
    settings: Parameters, labels: Sequence[Label], for_spam: float, coverage: Coverage | None
) -> dict[Label, float]:
    given = settings.thresholds
    if given is not None and not isinstance(given, Mapping):
        return dict.fromkeys(labels, float(given))
    ordinary = ORDINARY_THRESHOLD
    if settings.precision is not None:
        ordinary = coverage.threshold if coverage else NEVER
        for_spam = max(for_spam, ordinary)
    return (
        dict.fromkeys(labels, ordinary)
        | dict.fromkeys(spam_labels(settings, labels), for_spam)
        | by_known_label(given or {}, labels)
    )


def by_known_label(given: Mapping[Label, float], labels: Sequence[Label]) -> dict[Label, float]:
    match = LabelMatcher(labels)
    matched = {match(name): float(value) for name, value in given.items()}
    return {label: value for label, value in matched.items() if label in labels}
