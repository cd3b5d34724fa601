"""Labelled batches → a new model."""

import math
import warnings
from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from jpnb._utils.arrays import Ints
from jpnb._utils.labels import Label, LabelMatcher, lookalike_warnings, sorted_labels
from jpnb.counting.context import Facts
from jpnb.counting.counts import Counts, RunningSum
from jpnb.counting.inputs import Texts
from jpnb.counting.ledger import Ledger
from jpnb.counting.pipeline import LabelledBatch
from jpnb.counting.reservoir import Kept, Reservoir
from jpnb.errors import JpnbError, JpnbWarning
from jpnb.models import model_class
from jpnb.scoring.features import FeatureSpec
from jpnb.scoring.prior import are_class_numbers, prior_weights
from jpnb.scoring.state import History, ModelState, keeps_sample
from jpnb.scoring.thresholds import check_named_labels
from jpnb.settings import FEW_LABELS_MODEL, Settings
from jpnb.text.terms import TOP_BIT
from jpnb.training.intake import Intake
from jpnb.training.refit import keyword_labels, refit
from jpnb.training.verdicts import examples_by_group
from jpnb.vocabulary.selection import Reason

# A model that cannot learn keeps its documents only to be adjusted, and only if they are few.
MOST_ENTRIES_TO_REFIT = 2_000_000
MOST_UNLABELLED_ENTRIES = 12_000_000


def train(
    requested: Settings,
    texts: Texts,
    labels: Iterable[Label] | None,
    weights: Iterable[int] | None = None,
    unlabelled: Texts | None = None,
) -> ModelState:
    """Count the documents, tune on them, and fit the model."""
    state = counted(requested, texts, labels, weights, unlabelled)
    state = refit(state, tune_now=True, choose_kind=True)
    state.require_vocabulary()
    if "columns" in state.tables:
        warn_of_giveaways(state, state.require_ledger("check its columns"))
    is_plain = not (state.has_few_labels or requested.tags)
    return with_bounded_sample(state) if is_plain and is_fitted_to_documents(requested) else state


def is_fitted_to_documents(requested: Settings) -> bool:
    return requested.model == "auto" or model_class(requested.model).needs_documents


def counted(
    requested: Settings,
    texts: Texts,
    labels: Iterable[Label] | None,
    weights: Iterable[int] | None = None,
    unlabelled: Texts | None = None,
) -> ModelState:
    """Return a state that has counted the documents, and is yet to be fitted."""
    has_few_labels = unlabelled is not None or bool(requested.keywords)
    if requested.model == FEW_LABELS_MODEL and not has_few_labels:
        raise JpnbError(
            f"The {FEW_LABELS_MODEL} model needs keywords or unlabelled text. Give either, or "
            "choose another model."
        )
    needs_documents = is_fitted_to_documents(requested)
    counts_characters = has_few_labels and requested.characters is None
    features = FeatureSpec.of(requested.but(characters=True) if counts_characters else requested)
    intake, reservoir = Intake(requested, features.analyzer), None
    if needs_documents or has_few_labels or keeps_sample(requested):
        is_bounded = (
            requested.model != "nbsvm"
            if requested.tags
            else not (needs_documents or has_few_labels)
        )
        reservoir = Reservoir(None if is_bounded else math.inf)
    counts, ledger = count(intake.labelled(texts, labels, weights), reservoir)
    named = keyword_labels(requested, counts.labels)
    if requested.tags:
        check_tags(requested, counts.labels)
    else:
        check_labels(requested, sorted_labels([*counts.labels, *named]))
    for message in lookalike_warnings(counts.labels):
        warnings.warn(message, JpnbWarning, stacklevel=3)
    others = None
    if unlabelled is not None:
        counts, others = with_unlabelled(counts, intake.words_only(unlabelled))
    sample = reservoir.collect(counts.terms) if reservoir else None
    del reservoir
    return replace(
        ModelState.empty(requested, features),
        counts=counts,
        ledger=ledger,
        sample=sample,
        unlabelled=others,
        history=History(subject_tags=intake.spam.subject_tags),
    )


def warn_of_giveaways(state: ModelState, ledger: Ledger) -> None:
    from jpnb.evidence.columns import giveaways

    examples = dict(examples_by_group(state.requested, state.labels, ledger))["columns"]
    for name, labels, _ in giveaways(examples, state.requested.feature_columns):
        warnings.warn(
            f"The column {name} gives the label away ({', '.join(map(str, labels)):.200}). If it "
            "is filled in only once the label is known, leave it out: new documents will lack it.",
            JpnbWarning,
            stacklevel=4,
        )


def with_bounded_sample(state: ModelState) -> ModelState:
    """Let go of what only fitting to the whole corpus needed."""
    assert state.sample and state.ledger
    if state.can_learn:
        bounded = Reservoir.of([state.sample], state.ledger)
        return replace(state, sample=bounded.collect(state.counts.terms))
    if len(state.sample.batch.matrix.columns) <= MOST_ENTRIES_TO_REFIT:
        return state
    # It can neither learn nor be refitted, so rare runs of characters can never matter again.
    is_spent = (state.reasons == Reason.TOO_RARE.value) & (state.counts.terms.ids >= TOP_BIT)
    places = (~is_spent).nonzero()[0]
    counts, reasons = state.counts.take(places), state.reasons.take(places)
    return replace(state, counts=counts, reasons=reasons, sample=Reservoir().collect(counts.terms))


def count(batches: Iterable[LabelledBatch], reservoir: Reservoir | None) -> tuple[Counts, Ledger]:
    total = RunningSum()
    fingerprints = [np.empty(0, dtype=np.uint64)]
    all_weights: list[Ints] = [np.empty(0, dtype=np.int64)]
    all_labels: list[Label] = []
    facts: list[Facts] = []
    match = LabelMatcher()
    for batch, _, given, weights, *_ in map(LabelledBatch.accepted, batches):
        labels = list(map(match, given))
        total.add(Counts.of(batch, labels, weights))
        fingerprints.append(batch.fingerprints)
        all_weights.append(weights)
        all_labels += labels
        facts += batch.facts
        if reservoir:
            reservoir.add(batch)
    ledger = Ledger.of(np.concatenate(fingerprints), all_labels, np.concatenate(all_weights), facts)
    return total.total(), ledger


def with_unlabelled(counts: Counts, batches: Iterable[LabelledBatch]) -> tuple[Counts, Kept]:
    """Return the counts with the unlabelled text's terms added, and a sample of that text."""
    reservoir, terms = Reservoir(MOST_UNLABELLED_ENTRIES), RunningSum()
    for batch, *_ in map(LabelledBatch.accepted, batches):
        reservoir.add(batch)
        drawn = batch.take((batch.fingerprints <= reservoir.cutoff).nonzero()[0])
        terms.add(Counts.empty(drawn.terms if not reservoir.floods else batch.terms))
    counts += terms.total()
    kept = reservoir.collect(counts.terms)
    counts = counts.compact(counts.labels, kept.batch.matrix.used_columns(len(counts)))
    return counts, kept.over(counts.terms)


def check_tags(requested: Settings, labels: tuple[Label, ...]) -> None:
    from jpnb.models.tags import tag_sets

    if len(labels) < 2:
        raise JpnbError(
            "No two documents differ in their tags, so there is nothing to learn. Add documents, "
            "or check the label column."
        )
    check_named_labels(requested, tag_sets(labels).tags)


def check_labels(requested: Settings, labels: tuple[Label, ...]) -> None:
    if not labels:
        raise JpnbError("The corpus is empty. Give texts with at least two different labels.")
    if len(labels) == 1:
        raise JpnbError(
            f"Every document has the label {labels[0]!r}: there is only one class. Add documents "
            "with a second label, or check the label column."
        )
    # Such a model checks its thresholds' names when it is first asked for a verdict.
    check_named_labels(
        requested.but(thresholds=None) if are_class_numbers(labels) else requested, labels
    )
    prior_weights(requested, labels)
