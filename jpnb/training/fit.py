"""Labelled batches → a trained model."""

from collections.abc import Iterable
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from jpnb._utils.labels import Label, label_codes
from jpnb.counting.counts import Counts, RunningSum
from jpnb.counting.ledger import Ledger
from jpnb.counting.pipeline import LabelledBatch
from jpnb.errors import JpnbError
from jpnb.models import model_class
from jpnb.scoring.defaults import resolve
from jpnb.scoring.features import FeatureSpec
from jpnb.scoring.prior import prior_weights
from jpnb.scoring.state import ModelState
from jpnb.scoring.thresholds import check_named_labels
from jpnb.settings import Settings
from jpnb.text.terms import TOP_BIT
from jpnb.training.folds import Sample
from jpnb.training.model_choice import choose_model, without_characters
from jpnb.training.reservoir import Reservoir
from jpnb.training.search import plan_folds, tune
from jpnb.vocabulary.selection import Listing, kept_places, select


def train(
    requested: Settings, features: FeatureSpec, pieces: Iterable[LabelledBatch]
) -> ModelState:
    needs_documents = requested.model == "auto" or model_class(requested.model).needs_documents
    tunes = requested.tunes
    reservoir = Reservoir(bounded=not needs_documents) if tunes or needs_documents else None
    counts, ledger = count(pieces, reservoir)
    check_labels(requested, counts.labels)
    listing = features.lists.apply(counts.terms)

    chosen: dict[str, Any] = {}
    sample = make_sample(reservoir, counts, listing) if reservoir and reservoir.parts else None
    plan = plan_folds(sample) if sample and tunes else None
    tuning = None
    if sample and requested.model == "auto":
        if plan:
            chosen, tuning, sample = choose_model(requested, sample, plan)
        elif requested.characters is None:
            sample = without_characters(sample)
        counts, listing = sample.counts, sample.listing
        has_characters = bool((counts.terms.ids[-1:] >= TOP_BIT).any())
        features = replace(features, analyzer=replace(features.analyzer, characters=has_characters))
    elif sample and plan:
        chosen, tuning = tune(requested, sample, plan)

    settings = resolve(requested, chosen)
    reasons = select(counts, listing, settings)
    vocabulary = counts.take(kept_places(reasons))
    if not tuning and requested.min_df is None and not vocabulary.by_label(vocabulary.df).all():
        # In a handful of documents, a label may not use any term twice.
        chosen = {"min_df": 1}
        settings = resolve(requested, chosen)
        reasons = select(counts, listing, settings)
        vocabulary = counts.take(kept_places(reasons))
    examples = partial(sample.examples, reasons) if sample else None
    model = model_class(settings.model).fit(settings, vocabulary, examples)
    state = ModelState(requested, chosen, tuning, features, counts, ledger, 0, reasons, model)
    state.require_vocabulary()
    return state


def count(pieces: Iterable[LabelledBatch], reservoir: Reservoir | None) -> tuple[Counts, Ledger]:
    total, fingerprints = RunningSum(), [np.empty(0, dtype=np.uint64)]
    all_labels: list[Label] = []
    distinct: dict[Label, Label] = {}
    for batch, _, labels in map(LabelledBatch.accepted, pieces):
        total.add(Counts.of(batch, labels))
        fingerprints.append(batch.fingerprints)
        all_labels += map(distinct.setdefault, labels, labels)
        if reservoir:
            reservoir.add(batch, labels)
    return total.total(), Ledger.of(np.concatenate(fingerprints), all_labels)


def check_labels(requested: Settings, labels: tuple[Label, ...]) -> None:
    if not labels:
        raise JpnbError("The corpus is empty. Give texts with at least two different labels.")
    if len(labels) == 1:
        raise JpnbError(
            f"Every document has the label {labels[0]!r}. Add documents with a second label, "
            "or check the label column."
        )
    check_named_labels(requested, labels)
    prior_weights(requested, labels)


def make_sample(reservoir: Reservoir, counts: Counts, listing: Listing) -> Sample:
    batch, labels = reservoir.drain(counts.terms)
    codes = label_codes(labels, counts.labels)
    sample = Sample(batch, codes, counts, listing)
    if len(batch) == counts.documents.sum():
        return sample
    sample = sample.with_terms(batch.matrix.used_columns(len(counts)))
    terms, matrix = sample.batch.terms, sample.batch.matrix
    return replace(sample, counts=Counts.of_matrix(terms, matrix, codes, counts.labels))
