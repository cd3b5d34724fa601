"""Fitting the model itself: with tuned settings or, for want of those, with safe ones."""

from dataclasses import replace
from functools import partial

import numpy as np

from jpnb._utils.arrays import Mask
from jpnb._utils.labels import Label
from jpnb.errors import JpnbError
from jpnb.models import class_for, model_class
from jpnb.scoring.calibration import CAUTIOUS, Calibration
from jpnb.scoring.defaults import Fallback, Tuning, resolve
from jpnb.scoring.prior import log_prior
from jpnb.scoring.state import ModelState
from jpnb.scoring.thresholds import (
    CEILING,
    cautious_spam_threshold,
    spam_mask,
    spam_odds,
    with_odds_times,
)
from jpnb.training.calibration import estimate_calibration
from jpnb.training.folds import Sample, is_fair
from jpnb.vocabulary.selection import Listing, kept_places, select


def sample_of(state: ModelState, listing: Listing) -> Sample:
    assert state.sample and state.ledger is not None
    return Sample.of(state.sample, state.ledger, state.counts, listing)


def with_model(state: ModelState, listing: Listing) -> ModelState:
    """Select the vocabulary and fit the model, with the settings as they stand."""
    settings = resolve(state.requested, state.chosen)
    reasons = select(state.counts, listing, settings)
    kind, examples = class_for(settings), None
    if model_class(settings.model).needs_documents:
        sample = sample_of(state, listing) if state.sample else None
        if sample is None or not sample.is_whole:
            raise JpnbError(
                f"The {settings.model} model is fitted to all the documents, and the file holds "
                "only a sample of them. Train it again on the corpus."
            )
        examples = partial(sample.examples, reasons)
    model = kind.fit(settings, state.counts.take(kept_places(reasons)), examples)
    return replace(state, reasons=reasons, model=model)


def with_fallback(state: ModelState, listing: Listing) -> ModelState:
    """Fit a model that cannot be tuned, with values that are safe at any imbalance."""
    assert state.ledger is not None
    # If only the sample or the permission is missing, the last tuning is still the best guess.
    is_too_small = state.requested.tunes and state.sample and is_fair(state.sample, state.ledger)
    earlier = None if is_too_small else state.tuning or state.fallback
    chosen = {k: v for k, v in state.chosen.items() if earlier or k == "model"}
    state = with_model(replace(state, chosen=chosen, tuning=None), listing)
    vocabulary = state.counts.take(kept_places(state.reasons))
    if state.requested.min_df is None and not vocabulary.by_label(vocabulary.df).all():
        # In a handful of documents, a label may not use any term twice.
        state = with_model(replace(state, chosen=chosen | {"min_df": 1}), listing)
        vocabulary = state.counts.take(kept_places(state.reasons))
    if not state.settings.calibrates or len(state.labels) < 2:
        return replace(state, fallback=None)
    calibration = earlier.calibration if earlier else CAUTIOUS[state.settings.model]
    if not state.model.needs_documents:
        calibration = estimate_calibration(calibration, state.model, vocabulary)
    is_spam = spam_mask(state.settings, state.labels)
    threshold = cautious_spam_threshold(spam_odds(state.log_prior, is_spam))
    if earlier and (state.history.learned or isinstance(earlier, Tuning)):
        # An estimate may make a filter in use more careful, but never less.
        threshold = max(threshold, carried_over(earlier.spam_threshold, state))
        calibration = no_bolder(calibration, earlier.calibration, state.labels, is_spam)
    return replace(state, fallback=Fallback(calibration, threshold))


def carried_over(threshold: float, state: ModelState) -> float:
    """Return the spam threshold that asks as much of a message as this one did when it was set."""
    sizes, is_spam = dict(state.history.sizes_at_tuning), spam_mask(state.requested, state.labels)
    earlier = replace(state.counts, documents=np.array([sizes.get(k, 0) for k in state.labels]))
    then, now = (spam_odds(log_prior(state.requested, c), is_spam) for c in (earlier, state.counts))
    # Rounding it as a new one is would undo every small step.
    return round(with_odds_times(now, min(with_odds_times(1 / then, threshold), CEILING)), 9)


def no_bolder(
    calibration: Calibration, limit: Calibration, labels: tuple[Label, ...], is_spam: Mask
) -> Calibration:
    """Return the calibration with a bias towards spam that is no more than the limit's."""
    if is_spam.all() or not is_spam.any():
        return calibration
    own, most = (np.array([dict(c.bias).get(k, 0.0) for k in labels]) for c in (calibration, limit))
    excess = max((own - most)[is_spam].mean() - (own - most)[~is_spam].mean(), 0)
    return replace(
        calibration, bias=tuple(zip(labels, (own - excess * is_spam).tolist(), strict=True))
    )
