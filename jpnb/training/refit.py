"""After any change of counts or settings: tune again if it is time, and fit the model.

Training, learning, merging and adjusting all end here, so the route to a model does not matter.
"""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import partial

import numpy as np

from jpnb._utils.arrays import Mask
from jpnb._utils.labels import Label, LabelMatcher, sorted_labels
from jpnb.counting.batch import encode
from jpnb.counting.counts import Counts
from jpnb.counting.reservoir import Kept
from jpnb.errors import JpnbError
from jpnb.models import class_for, model_class
from jpnb.scoring.calibration import CAUTIOUS, Calibration
from jpnb.scoring.defaults import Fallback, resolve
from jpnb.scoring.prior import prior_weights
from jpnb.scoring.state import ModelState
from jpnb.scoring.thresholds import CEILING, cautious_spam_threshold, spam_mask, spam_odds
from jpnb.settings import Settings
from jpnb.text.terms import TOP_BIT
from jpnb.training.calibration import estimate_calibration
from jpnb.training.cross_validation import Plan, plan_folds
from jpnb.training.floods import set_floods_aside
from jpnb.training.folds import Fold, Sample, is_fair
from jpnb.training.model_choice import choose_model, without_characters
from jpnb.training.near_duplicates import NearDuplicates
from jpnb.training.search import tune
from jpnb.training.verdicts import tabulate
from jpnb.vocabulary.selection import Listing, kept_places, select

# A model tunes again once this share of its documents has changed, or this share of one label's.
SHARE_OF_ALL, SHARE_OF_LABEL = 0.05, 0.1
# It does so sooner where that costs only some hundredths of a second for each changed document.
FEWEST_CHANGES, ENTRIES_PER_CHANGE = 4, 80_000
# A model with too little sample, as an older one has, keeps its tuning until this share changes.
DRIFT = 0.2


def refit(state: ModelState, *, tune_now: bool = False, choose_kind: bool = False) -> ModelState:
    """Return the state with its vocabulary, model and tuning fit for its counts and settings.

    Parameters
    ----------
    tune_now
        Whether to tune, however little has changed.
    choose_kind
        Whether "auto" may pick a kind of model. Only training afresh has all that it needs.
    """
    ledger = state.require_ledger("change its vocabulary or its model")
    if state.requested.tags:
        from jpnb.training import tags

        return tags.fit(state, tune_now=tune_now)
    if state.requested.keywords:
        state = with_keywords(state)
    prior_weights(state.requested, state.labels)
    state = replace(state, tables=tabulate(state.requested, state.labels, ledger))
    if state.has_few_labels:
        from jpnb.training import few_labels

        return just_tuned(few_labels.fit(state))
    return fit_labelled(state, tune_now=tune_now, choose_kind=choose_kind)


def fit_labelled(state: ModelState, *, tune_now: bool, choose_kind: bool = False) -> ModelState:
    """Like `refit`, from the labelled documents alone."""
    listing = state.features.lists.apply(state.counts.terms)
    if not (tune_now or is_tuning_due(state)):
        return with_model(state, listing)

    return tuned(*with_folds(state, listing), choose_kind=choose_kind)


def refit_kinds(state: ModelState, kinds: Iterable[str]) -> Iterator[ModelState]:
    """Yield the state tuned and fitted as each kind of count-based model, on shared folds."""
    tables = tabulate(state.requested, state.labels, state.require_ledger("tune"))
    listing = state.features.lists.apply(state.counts.terms)
    state, _, sample, plan, folds = with_folds(replace(state, tables=tables), listing)
    for kind in kinds:
        as_kind = replace(state, requested=state.requested.but(model=kind))
        yield tuned(as_kind, listing, sample, plan, folds)


def with_folds(
    state: ModelState, listing: Listing
) -> tuple[ModelState, Listing, Sample | None, Plan | None, list[Fold]]:
    """Return all that tuning needs and that does not depend on the kind of model."""
    if not (state.sample and state.requested.tunes):
        return state, listing, None, None, []
    state, sample = without_floods(state, state.sample, listing)
    plan = plan_folds(sample, state.requested)
    return state, listing, sample, plan, [Fold(sample, rows) for rows in plan.folds] if plan else []


def tuned(
    state: ModelState,
    listing: Listing,
    sample: Sample | None,
    plan: Plan | None,
    folds: list[Fold],
    *,
    choose_kind: bool = False,
) -> ModelState:
    if choose_kind and state.requested.model == "auto":
        state, listing = with_chosen_kind(state, sample or sample_of(state, listing), plan)
    elif sample and plan:
        kind = {"model": state.chosen["model"]} if "model" in state.chosen else {}
        model = resolve(state.requested, kind).model
        chosen, tuning = tune(state.requested.but(model=model), sample, plan, folds)
        state = replace(state, chosen=chosen | kind, tuning=tuning, fallback=None)
    return just_tuned(with_model(state, listing) if plan else with_fallback(state, listing))


def keyword_labels(requested: Settings, labels: tuple[Label, ...]) -> list[Label]:
    return list(map(LabelMatcher(labels), requested.keywords or ()))


def with_keywords(state: ModelState) -> ModelState:
    """List the keywords' labels and terms in the counts, even if no document has them."""
    words = [word for each in state.requested.keywords.values() for word in each]
    labels = sorted_labels(keyword_labels(state.requested, state.labels))
    counts = state.counts + Counts.empty(encode(state.features.analyzer, words).terms, labels)
    return state.with_documents(counts, state.ledger, state.sample, state.unlabelled)


def is_tuning_due(state: ModelState) -> bool:
    before, sizes = dict(state.history.sizes_at_tuning), label_sizes(state)
    if before.keys() != sizes.keys():
        return True
    if state.tuning and not can_tune_as_well(state):
        changed = state.history.changes_since_tuning / sum(before.values())
        return max(changed, *(abs(sizes[k] / max(n, 1) - 1) for k, n in before.items())) > DRIFT
    if has_changed_enough(state):
        return True
    return any(abs(sizes[each] - n) > max(SHARE_OF_LABEL * n, 1) for each, n in before.items())


def can_tune_as_well(state: ModelState) -> bool:
    """Tell whether tuning again would rest on about as much as the last tuning did."""
    if not (state.requested.tunes and state.sample and state.tuning and state.ledger):
        return False
    return 2 * len(state.sample.batch) >= state.tuning.documents or is_fair(
        state.sample, state.ledger
    )


def has_changed_enough(state: ModelState) -> bool:
    entries = len(state.sample.batch.matrix.columns) if state.sample else len(state.counts.df)
    affordable = FEWEST_CHANGES + entries // ENTRIES_PER_CHANGE
    needed = SHARE_OF_ALL * state.counts.documents.sum()
    return bool(state.history.changes_since_tuning >= min(affordable, needed))


def label_sizes(state: ModelState) -> dict[Label, int]:
    return dict(zip(state.labels, state.counts.documents.tolist(), strict=True))


def just_tuned(state: ModelState) -> ModelState:
    sizes = tuple(label_sizes(state).items())
    history = state.history._replace(changes_since_tuning=0, sizes_at_tuning=sizes)
    return replace(state, history=history)


def sample_of(state: ModelState, listing: Listing) -> Sample:
    assert state.sample and state.ledger is not None
    return Sample.of(state.sample, state.ledger, state.counts, listing)


def without_floods(state: ModelState, kept: Kept, listing: Listing) -> tuple[ModelState, Sample]:
    duplicates = NearDuplicates(kept.batch)
    counts, ledger = set_floods_aside(state.counts, state.require_ledger("tune"), kept, duplicates)
    state = replace(state, counts=counts, ledger=ledger, sample=kept.over(counts.terms))
    sample = sample_of(state, listing)
    if sample.batch.matrix is kept.batch.matrix:
        vars(sample)["duplicates"] = duplicates
    return state, sample


def with_chosen_kind(
    state: ModelState, sample: Sample, plan: Plan | None
) -> tuple[ModelState, Listing]:
    """Let "auto" choose, and drop the runs of characters if its choice has no use for them."""
    if plan:
        chosen, tuning, sample = choose_model(state.requested, sample, plan)
        state = replace(state, chosen=chosen, tuning=tuning)
    elif state.requested.characters is None:
        sample = without_characters(sample)
    assert state.sample
    has_characters = bool((sample.counts.terms.ids[-1:] >= TOP_BIT).any())
    analyzer = replace(state.features.analyzer, characters=has_characters)
    batch = state.sample.batch
    is_used = np.isin(batch.terms.ids, sample.counts.terms.ids, assume_unique=True)
    batch = replace(batch, terms=sample.counts.terms, matrix=batch.matrix.keep(is_used))
    state = replace(
        state,
        features=replace(state.features, analyzer=analyzer),
        counts=sample.counts,
        sample=state.sample._replace(batch=batch),
    )
    return state, sample.listing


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
    if earlier and state.history.learned:
        # An estimate may make a filter in use more careful, but never less.
        threshold = max(threshold, min(earlier.spam_threshold, CEILING))
        calibration = no_bolder(calibration, earlier.calibration, state.labels, is_spam)
    return replace(state, fallback=Fallback(calibration, threshold))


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
