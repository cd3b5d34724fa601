"""What is expected of a document before it is read."""

from collections.abc import Mapping, Sequence

import numpy as np

from jpnb._utils.arrays import Floats
from jpnb._utils.labels import Label
from jpnb.counting.counts import Counts
from jpnb.errors import JpnbError
from jpnb.scoring.thresholds import by_known_label
from jpnb.settings import Settings


def log_prior(settings: Settings, counts: Counts) -> Floats:
    """A column with a row for each label."""
    weights = prior_weights(settings, counts.labels)
    if weights is None:
        weights = np.maximum(counts.documents, 0.5)
    return np.log(weights / weights.sum())[:, None]


def prior_weights(settings: Settings, labels: Sequence[Label]) -> Floats | None:
    """None if the prior is to be learned."""
    prior = settings.prior
    if isinstance(prior, str) or not labels:
        return None if isinstance(prior, str) and prior == "learned" else np.ones(len(labels))
    if isinstance(prior, Mapping):
        known = by_known_label(prior, labels)
        if len(known) < len(labels) and are_class_numbers(labels):
            known = dict(enumerate(weight for _, weight in sorted(prior.items(), key=in_order)))
        prior = [known[label] for label in labels if label in known]
    if len(prior) != len(labels):
        raise JpnbError(
            f"The prior does not fit the labels. Give a weight for each of {list(labels)!r:.200}. "
            "A prior that names its labels may also name some that come and go."
        )
    return np.array(prior, dtype=float)


def are_class_numbers(labels: Sequence[Label]) -> bool:
    """Tell whether labels may be scikit-learn's numbers for the sorted labels that we were given.

    `cross_val_predict` renumbers the labels, but not the keys of a `prior` or of `thresholds`.
    """
    return all(type(label) is int for label in labels) and list(labels) == list(range(len(labels)))


def in_order(item: tuple[Label, float]) -> tuple[bool, Label]:
    return isinstance(item[0], str), item[0]
