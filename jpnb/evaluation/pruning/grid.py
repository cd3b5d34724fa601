"""Held-out accuracy over a grid of settings, from one pass of the tokenizer."""

from collections.abc import Iterable
from itertools import product
from numbers import Integral
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from jpnb._utils.arrays import Floats, Ints
from jpnb._utils.labels import Label
from jpnb.classifier import Classifier
from jpnb.counting.pipeline import Texts, encode_stream
from jpnb.errors import JpnbError
from jpnb.scoring.calibration import CAUTIOUS, fit_calibration
from jpnb.scoring.defaults import resolve
from jpnb.scoring.features import FEATURE_SETTINGS, FeatureSpec, uses_characters
from jpnb.scoring.prior import log_prior
from jpnb.settings import Settings, check_choice, check_range
from jpnb.training.fit import check_labels, count, make_sample
from jpnb.training.folds import Fold, assign_folds
from jpnb.training.near_duplicates import near_duplicate_groups
from jpnb.training.reservoir import Reservoir
from jpnb.training.search import FOLDS, joined, plan_folds, score_fold
from jpnb.vocabulary.selection import kept_places, select, view_of

if TYPE_CHECKING:
    import pandas as pd

LENGTH_POWER = 0.5
MOST_TO_CALIBRATE = 2000


class Trial(NamedTuple):
    terms: int
    """The size of the vocabulary that the whole corpus gives."""
    accuracy: float
    standard_error: float


class Sweeper:
    """A tokenized corpus in folds. Near-duplicates share a fold."""

    def __init__(
        self, requested: Settings, texts: Texts, labels: Iterable[Label] | None, folds: int
    ) -> None:
        check_range("folds", folds, Integral, 2, 1000)
        self.features, reservoir = FeatureSpec.of(requested), Reservoir(bounded=False)
        analyzer = self.features.analyzer
        pieces = encode_stream(
            texts, analyzer, requested, labels=labels, labelled=True, to_count=True
        )
        counts, _ = count(pieces, reservoir)
        check_labels(requested, counts.labels)
        self.sample = sample = make_sample(
            reservoir, counts, self.features.lists.apply(counts.terms)
        )

        groups = near_duplicate_groups(sample.batch)
        if not groups.any():
            raise JpnbError("The documents are all alike, so none can be held out. Add others.")
        self.plan = plan_folds(sample)
        """How training would tune, or None if the corpus is too small for that."""
        assigned = assign_folds(sample.codes, groups, folds)
        self.folds = [Fold(sample, (assigned == each).nonzero()[0]) for each in np.unique(assigned)]
        rows = np.concatenate([fold.rows for fold in self.folds])
        self.groups, self.codes = groups.take(rows), sample.codes.take(rows)
        self.sizes: dict[tuple[Any, ...], int] = {}

    def reasons(self, settings: Settings) -> Ints:
        return select(self.sample.counts, self.sample.listing, settings)

    def size(self, settings: Settings) -> int:
        view = view_of(settings)
        if view not in self.sizes:
            self.sizes[view] = len(kept_places(self.reasons(settings)))
        return self.sizes[view]

    def trials(self, candidates: list[Settings]) -> list[Trial]:
        """Settings that select the same terms are tried in a row, so each fold selects once."""
        order = sorted(range(len(candidates)), key=lambda at: str(view_of(candidates[at])))
        done = {at: self.trial(candidates[at]) for at in order}
        return [done[at] for at in range(len(candidates))]

    def trial(self, settings: Settings) -> Trial:
        right = self.logits(settings).argmax(axis=0) == self.codes
        # Copies are right or wrong together, so a group is one observation.
        deviations = np.bincount(self.groups, right - right.mean())
        error = np.sqrt(np.square(deviations).sum()) / len(right)
        return Trial(self.size(settings), float(right.mean()), float(error))

    def logits(self, settings: Settings) -> Floats:
        """What the model would answer for each document, had it been trained without its fold."""
        priors = [log_prior(settings, fold.training) for fold in self.folds]
        sizes = [len(fold.rows) for fold in self.folds]
        prior, labels = np.hstack(priors).repeat(sizes, axis=1), self.sample.counts.labels
        if not settings.calibrates:
            pairs = zip((fold.score(settings) for fold in self.folds), priors, strict=True)
            return np.hstack([model.logits(totals, p) for (model, totals), p in pairs])
        statistic, length, _ = joined([score_fold(fold, settings) for fold in self.folds])
        if not (settings.tune and self.plan):
            return CAUTIOUS[settings.model].logits(statistic, length, labels, prior)
        # Calibration moves the border between labels, so the even folds fit it for the odd ones.
        is_odd = np.arange(len(sizes)).repeat(sizes) % 2 == 1
        logits = np.empty_like(statistic)
        for half in (is_odd, ~is_odd):
            other = np.random.default_rng(0).permutation((~half).nonzero()[0])[:MOST_TO_CALIBRATE]
            known = statistic[:, other], length[other], self.codes[other]
            fitted, _ = fit_calibration(*known, labels, LENGTH_POWER)
            logits[:, half] = fitted.logits(statistic, length, labels, prior)[:, half]
        return logits


def sweep(
    texts: Texts,
    labels: Iterable[Label] | None = None,
    *,
    classifier: Classifier | None = None,
    folds: int = FOLDS,
    **grid: Iterable[Any],
) -> "pd.DataFrame":
    """Cross-validate every combination of some settings, such as min_df=[1, 5], alpha=[0.1, 1].

    Each row has the grid's values, `terms`, `accuracy` and `standard_error`. Other settings come
    from `classifier`, and those that it leaves open take their fixed, cautious values.
    """
    import pandas as pd

    requested = (classifier or Classifier()).but()
    for name, values in grid.items():
        check_choice(
            "A grid's setting", name, sorted(requested.as_dict().keys() - FEATURE_SETTINGS)
        )
        if isinstance(values, str) or not isinstance(values, Iterable):
            raise JpnbError(f"The grid's {name} is {values!r}. Give a list of values.")
    rows = [dict(zip(grid, values, strict=True)) for values in product(*grid.values())]
    wanted = [requested.but(**row) for row in rows]
    if not wanted or any(each.model == "auto" for each in wanted):
        raise JpnbError("A sweep needs values to try, and a model other than auto. Name them.")
    if len(set(map(uses_characters, wanted))) > 1:
        raise JpnbError("These models count text differently. Set characters to True or False.")
    sweeper = Sweeper(wanted[0], texts, labels, folds)
    trials = sweeper.trials([resolve(each, {}) for each in wanted])
    return pd.DataFrame([row | trial._asdict() for row, trial in zip(rows, trials, strict=True)])
