"""How sure a verdict must be."""

from collections.abc import Mapping, Sequence

import numpy as np

from jpnb._utils.arrays import Floats
from jpnb._utils.labels import Label, match_label, require_label
from jpnb.settings import SPAM_LABELS, Settings

ORDINARY_THRESHOLD = 0.6
CAUTIOUS_SPAM_THRESHOLD = 0.95

# Spam must have this many times the odds of the most spam-like held-out ham.
SAFETY_FACTOR = 4.0
# However low that ham scored, a little ham proves less than much.
FLOOR_BY_HAM = {100: 0.9, 1000: 0.7}
CEILING = 0.99
# Real ham folders hold the odd spam, which must not set the bar for all the rest.
MISFILED_SHARE = 0.002


def spam_labels(settings: Settings, labels: Sequence[Label]) -> list[Label]:
    if settings.spam_label is not None:
        return [label for label in labels if str(label) == str(settings.spam_label)]
    return [label for label in labels if str(label).casefold() in SPAM_LABELS]


def check_named_labels(settings: Settings, labels: Sequence[Label]) -> None:
    """A misspelt label would silently leave the real one without its threshold."""
    named = list(settings.thresholds) if isinstance(settings.thresholds, Mapping) else []
    for name in named if settings.spam_label is None else [*named, settings.spam_label]:
        require_label(name, labels)


def spam_threshold(ham: Floats, spam: Floats) -> float:
    """From the spam probabilities of held-out documents."""
    if not len(ham) or not len(spam):
        return CAUTIOUS_SPAM_THRESHOLD
    misfiled = min(int((ham > np.median(spam)).sum()), int(MISFILED_SHARE * len(ham)))
    worst = np.sort(ham)[-1 - misfiled]
    above_worst = SAFETY_FACTOR * worst / (SAFETY_FACTOR * worst + 1 - worst)
    floor = np.interp(len(ham), list(FLOOR_BY_HAM), list(FLOOR_BY_HAM.values()))
    return round(float(np.clip(above_worst, floor, CEILING)), 3)


def thresholds_for(
    settings: Settings, labels: Sequence[Label], for_spam: float
) -> dict[Label, float]:
    given = settings.thresholds
    if given is not None and not isinstance(given, Mapping):
        return dict.fromkeys(labels, float(given))
    return (
        dict.fromkeys(labels, ORDINARY_THRESHOLD)
        | dict.fromkeys(spam_labels(settings, labels), for_spam)
        | by_known_label(given or {}, labels)
    )


def by_known_label(given: Mapping[Label, float], labels: Sequence[Label]) -> dict[Label, float]:
    matched = {match_label(name, labels): float(value) for name, value in given.items()}
    return {label: value for label, value in matched.items() if label in labels}
