"""Held-out accuracy over a grid of settings, from one pass of the tokenizer."""

import math
from collections.abc import Iterable
from itertools import product
from numbers import Integral
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from jpnb._utils.arrays import Floats, Ints
from jpnb._utils.labels import Label
from jpnb.classifier import Classifier
from jpnb.counting.pipeline import Texts
from jpnb.counting.reservoir import Reservoir
from jpnb.errors import JpnbError
from jpnb.evaluation.intervals import standard_error
from jpnb.evaluation.pruning.nested import NestedFold, NestedSelector, largest_first
from jpnb.scoring.calibration import CAUTIOUS
from jpnb.scoring.defaults import resolve
from jpnb.scoring.features import FEATURE_SETTINGS, FeatureSpec, uses_characters
from jpnb.scoring.prior import log_prior
from jpnb.settings import Settings, check_choice, check_range
from jpnb.training.cross_validation import cross_validate, held_together, plan_folds, split
from jpnb.training.fit import check_labels, count
from jpnb.training.folds import FOLDS, Fold, Sample
from jpnb.training.intake import Intake
from jpnb.vocabulary.selection import Reason, view_of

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
        self,
        requested: Settings,
        texts: Texts,
        labels: Iterable[Label] | None,
        folds: int,
        features: FeatureSpec | None = None,
    ) -> None:
        check_folds(folds)
        requested, reservoir = Settings.of(requested), Reservoir(math.inf)
        self.features = features or FeatureSpec.of(requested)
        batches = Intake(requested, self.features.analyzer).labelled(texts, labels, None)
        counts, ledger = count(batches, reservoir)
        check_labels(requested, counts.labels)
        listing = self.features.lists.apply(counts.terms)
        self.sample = sample = Sample.of(reservoir.collect(counts.terms), ledger, counts, listing)

        groups = held_together(sample, requested)
        if not groups.any():
            raise JpnbError("The documents are all alike, so none can be held out. Add others.")
        self.plan = plan_folds(sample, requested)
        """How training would tune, or None if the corpus is too small for that."""
        self.folds: list[Fold] = [NestedFold(sample, rows) for rows in split(sample, groups, folds)]
        rows = np.concatenate([fold.rows for fold in self.folds])
        self.groups, self.codes = groups.take(rows), sample.codes.take(rows)
        self.selector = NestedSelector(sample.counts, sample.listing)
        self.selected: dict[tuple[Any, ...], Ints] = {}

    def reasons(self, settings: Settings) -> Ints:
        """Return what becomes of each term of the whole corpus. Equal views share the array."""
        view = view_of(settings)
        if view not in self.selected:
            self.selected[view] = self.selector.select(settings).reasons
        return self.selected[view]

    def size(self, settings: Settings) -> int:
        return int(np.count_nonzero(self.reasons(settings) == Reason.KEPT.value))

    def trials(self, candidates: list[Settings]) -> list[Trial]:
        """Cross-validate each of the settings, in the order that makes selecting terms cheap."""
        order = sorted(range(len(candidates)), key=lambda at: largest_first(candidates[at]))
        done = {at: self.trial(candidates[at]) for at in order}
        return [done[at] for at in range(len(candidates))]

    def trial(self, settings: Settings) -> Trial:
        right = self.logits(settings).argmax(axis=0) == self.codes
        error = standard_error(right, self.groups)
        return Trial(self.size(settings), float(right.mean()), float(error))

    def logits(self, settings: Settings) -> Floats:
        """Return each document's logits, from the model that was trained without its fold."""
        scores = cross_validate(self.folds, settings)
        prior = log_prior(settings, self.sample.counts)
        if not (settings.calibrates and settings.tune and self.plan):
            return scores.logits(CAUTIOUS[settings.model], prior)
        # Calibration moves the border between labels, so the even folds fit it for the odd ones.
        sizes = [len(fold.rows) for fold in self.folds]
        is_odd = np.arange(len(sizes)).repeat(sizes) % 2 == 1
        logits = np.empty_like(scores.statistic)
        for half in (is_odd, ~is_odd):
            other = np.random.default_rng(0).permutation((~half).nonzero()[0])[:MOST_TO_CALIBRATE]
            fitted, _ = scores.fit_calibration(LENGTH_POWER, other)
            logits[:, half] = scores.logits(fitted, prior)[:, half]
        return logits


def check_folds(folds: int) -> None:
    check_range("folds", folds, Integral, 2, 1000)


def sweep(
    texts: Texts,
    labels: Iterable[Label] | None = None,
    *,
    classifier: Classifier | None = None,
    folds: int = FOLDS,
    **grid: Iterable[Any],
) -> "pd.DataFrame":
    """Cross-validate every combination of some settings, such as min_df=[1, 5], alpha=[0.1, 1].

    The texts are tokenized once, and each fold's model is the total less the fold.

    Parameters
    ----------
    texts : iterable of texts, mails or documents, a Corpus, or a batch from `encode`
    labels : iterable, optional
        One for each text. Documents and a corpus bring their own.
    classifier : Classifier, optional
        Gives the other settings. Those that it leaves open take their fixed, cautious values.
    folds : int, default 5
    **grid : iterable
        The values to try for a setting. It cannot be one that decides how text becomes terms.

    Returns
    -------
    DataFrame
        A row for each combination: its values, `terms`, `accuracy` and `standard_error`.
    """
    import pandas as pd

    requested = Settings.of(classifier or Classifier())
    if requested.tags:
        raise JpnbError(
            "A sweep cannot apply to tags. Call jpnb.evaluate with each setting instead."
        )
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
