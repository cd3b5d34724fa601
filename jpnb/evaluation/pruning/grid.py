"""Held-out accuracy over a grid of settings, from one pass of the tokenizer."""

import math
from collections.abc import Iterable
from concurrent.futures import Executor, ThreadPoolExecutor
from dataclasses import replace
from functools import partial
from itertools import product
from numbers import Integral
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from jpnb._utils.arrays import Ints, Mask
from jpnb._utils.labels import Label
from jpnb._utils.parallel import usable_cores
from jpnb.classifier import Classifier
from jpnb.counting.inputs import Texts
from jpnb.counting.reservoir import Reservoir
from jpnb.errors import JpnbError
from jpnb.evaluation.intervals import standard_error
from jpnb.evaluation.pruning.nested import NestedFold, NestedSelector, largest_first
from jpnb.scoring.calibration import CAUTIOUS
from jpnb.scoring.defaults import resolve
from jpnb.scoring.features import FEATURE_SETTINGS, FeatureSpec, uses_characters
from jpnb.scoring.prior import log_prior
from jpnb.scoring.state import ModelState
from jpnb.settings import Settings, check_choice, check_range
from jpnb.training.cross_validation import (
    HeldOutScores,
    cross_validate,
    held_together,
    plan_folds,
    split,
)
from jpnb.training.fit import check_labels, count
from jpnb.training.folds import FOLDS, Sample
from jpnb.training.intake import Intake
from jpnb.training.refit import without_floods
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
    """A tokenized corpus in folds, as training counts it. Near-duplicates share a fold."""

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
        listing, kept = self.features.lists.apply(counts.terms), reservoir.collect(counts.terms)
        if requested.tunes:
            empty = ModelState.empty(requested, self.features)
            state = replace(empty, counts=counts, ledger=ledger, sample=kept)
            _, sample = without_floods(state, kept, listing)
        else:
            sample = Sample.of(kept, ledger, counts, listing)
        self.sample = sample

        groups = held_together(sample, requested)
        if not groups.any():
            raise JpnbError("The documents are all alike, so none can be held out. Add others.")
        self.plan = plan_folds(sample, requested)
        """How training would tune, or None if the corpus is too small for that."""
        # Most of the work is NumPy's, which lets threads run side by side.
        self.threads = min(requested.workers or usable_cores(), folds)
        with ThreadPoolExecutor(self.threads) as pool:
            self.folds = list(pool.map(partial(NestedFold, sample), split(sample, groups, folds)))
        self.groups = groups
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
        keys = [repr(each.as_dict()) for each in candidates]
        distinct = dict(zip(keys, candidates, strict=True))
        order = sorted(distinct, key=lambda key: largest_first(distinct[key]))
        with ThreadPoolExecutor(self.threads) as pool:
            done = {key: self.trial(distinct[key], pool) for key in order}
        return [done[key] for key in keys]

    def trial(self, settings: Settings, pool: Executor) -> Trial:
        by_fold = list(pool.map(lambda fold: cross_validate([fold], settings), self.folds))
        # Calibration moves the border between labels, so the even folds fit it for the odd ones.
        halves = [HeldOutScores.concatenate(by_fold[start::2]) for start in (0, 1)]
        right = np.concatenate(
            list(pool.map(partial(self.is_right, settings), halves, halves[::-1]))
        )
        groups = self.groups.take(np.concatenate([half.rows for half in halves]))
        return Trial(self.size(settings), float(right.mean()), float(standard_error(right, groups)))

    def is_right(self, settings: Settings, scores: HeldOutScores, others: HeldOutScores) -> Mask:
        """Tell which documents get their own label, with a calibration fitted to the others."""
        calibration = CAUTIOUS[settings.model]
        if settings.calibrates and settings.tune and self.plan:
            chosen = np.random.default_rng(0).permutation(len(others.rows))[:MOST_TO_CALIBRATE]
            calibration, _ = others.fit_calibration(LENGTH_POWER, chosen)
        logits = scores.logits(calibration, log_prior(settings, self.sample.counts))
        return np.equal(logits.argmax(axis=0), scores.codes)


def check_folds(folds: int) -> None:
    check_range("folds", folds, Integral, 2, 1000)


def check_sweepable(requested: Settings) -> None:
    """Refuse settings that would train another kind of model than the one that is measured."""
    remedy = "To try a smaller vocabulary, give `jpnb evaluate` --min-df or --max-terms."
    if requested.tags:
        raise JpnbError(
            "Pruning measures the accuracy of one label for each document, so it cannot apply to "
            f"tags. {remedy} `jpnb vocab --tags` lists each tag's words."
        )
    if requested.keywords:
        raise JpnbError(
            "Pruning measures models of counts, and keywords train another kind. Leave out "
            f"--keywords. {remedy}"
        )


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
    check_sweepable(requested)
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
