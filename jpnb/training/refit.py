"""After any change of counts or settings: tune again if it is time, and fit the model.

Training, learning, merging and adjusting all end here, so the route to a model does not matter.
"""

from collections.abc import Iterable, Iterator
from dataclasses import replace

import numpy as np

from jpnb._utils.labels import Label, LabelMatcher, sorted_labels
from jpnb.counting.batch import encode
from jpnb.counting.counts import Counts
from jpnb.counting.ledger import Ledger
from jpnb.counting.reservoir import Kept
from jpnb.scoring.defaults import Tuning, resolve
from jpnb.scoring.prior import prior_weights
from jpnb.scoring.state import ModelState
from jpnb.settings import Settings
from jpnb.text.terms import TOP_BIT
from jpnb.training.cross_validation import TO_SEARCH, Plan, plan_folds
from jpnb.training.final_model import carried_over, sample_of, with_fallback, with_model
from jpnb.training.floods import set_floods_aside
from jpnb.training.folds import Fold, Sample, is_fair
from jpnb.training.model_choice import choose_model, without_characters
from jpnb.training.near_duplicates import NearDuplicates
from jpnb.training.schedule import is_tuning_due, just_tuned
from jpnb.training.search import tune
from jpnb.training.verdicts import tabulate
from jpnb.vocabulary.selection import Listing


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
    state = without_idle_labels(state, ledger)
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
        tuning = no_less_careful(tuning, state, sample)
        state = replace(state, chosen=chosen | kind, tuning=tuning, fallback=None)
    return just_tuned(with_model(state, listing) if plan else with_fallback(state, listing))


def no_less_careful(tuning: Tuning, state: ModelState, sample: Sample) -> Tuning:
    """An older model's sample is a few recent documents, which may not lower its threshold."""
    earlier, documents = state.tuning or state.fallback, len(sample.codes)
    if earlier is None or documents >= min(len(sample.ledger) / 2, TO_SEARCH.documents):
        return tuning
    assert state.sample
    threshold = carried_over(earlier.spam_threshold, state)
    if is_fair(state.sample, sample.ledger) or threshold <= tuning.spam_threshold:
        return tuning
    return replace(tuning, spam_threshold=threshold, rates={})


def keyword_labels(requested: Settings, labels: tuple[Label, ...]) -> list[Label]:
    return list(map(LabelMatcher(labels), requested.keywords or ()))


def labels_in_use(requested: Settings, counts: Counts, ledger: Ledger) -> tuple[Label, ...]:
    """Return those of the counts' labels that have a document or a keyword."""
    in_use = {label for label, size in ledger.documents().items() if size}
    in_use.update(keyword_labels(requested, counts.labels))
    return tuple(filter(in_use.__contains__, counts.labels))


def without_idle_labels(state: ModelState, ledger: Ledger) -> ModelState:
    """A label that had only keywords goes with them."""
    labels = labels_in_use(state.requested, state.counts, ledger)
    if labels == state.labels:
        return state
    counts = state.counts.compact(labels, np.ones(len(state.counts), dtype=bool))
    return state.with_documents(counts, Ledger.sum([ledger]), state.sample, state.unlabelled)


def with_keywords(state: ModelState) -> ModelState:
    """List the keywords' labels and terms in the counts, even if no document has them."""
    words = [word for each in state.requested.keywords.values() for word in each]
    labels = sorted_labels(keyword_labels(state.requested, state.labels))
    counts = state.counts + Counts.empty(encode(state.features.analyzer, words).terms, labels)
    return state.with_documents(counts, state.ledger, state.sample, state.unlabelled)


def without_floods(state: ModelState, kept: Kept, listing: Listing) -> tuple[ModelState, Sample]:
    duplicates = NearDuplicates(kept.batch)
    counts, ledger = set_floods_aside(state.counts, state.require_ledger("tune"), kept, duplicates)
    if ledger is not state.ledger:
        tables = tabulate(state.requested, state.labels, ledger)
        kept = kept.over(counts.terms)
        state = replace(state, counts=counts, ledger=ledger, sample=kept, tables=tables)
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
