"""`model="auto"`: tune several candidates on the same folds, and keep the best.

On a large corpus they first compete on a part of it. A small part favours naive Bayes, so if nbsvm
wins even there, it alone is fitted at full size, with the settings that the part suggests.
"""

from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from jpnb._utils.arrays import Floats, Ints
from jpnb.limits import NBSVM_WEIGHTS
from jpnb.scoring.defaults import CAUTIOUS_MIN_DF, Tuning
from jpnb.scoring.thresholds import spam_labels
from jpnb.settings import Settings
from jpnb.text.terms import TOP_BIT
from jpnb.training.cross_validation import Plan
from jpnb.training.folds import Sample
from jpnb.training.search import beyond, tune

# nbsvm passes over the corpus many times for each label. Past this it would take many minutes.
NBSVM_ENTRIES_TIMES_LABELS = 400_000_000
# The part trains on this many entries, or more if that would leave its labels too few documents.
PART_ENTRIES, PART_DOCUMENTS_PER_LABEL, PART_DOCUMENTS = 1_000_000, 40, 400
# It must be at most this share of the corpus to save any time.
LARGEST_PART = 0.25
# A large corpus's nbsvm drops rare terms until this many are left, up to this `min_df`. They are
# most of its file, and made no difference to held-out accuracy.
NBSVM_TERMS, HIGHEST_MIN_DF = 150_000, 5


class Choice(NamedTuple):
    chosen: dict[str, Any]
    tuning: Tuning
    sample: Sample
    """The sample, with just the terms that the choice can use."""


def choose_model(requested: Settings, sample: Sample, plan: Plan) -> Choice:
    """Return the kind of model and the settings with the lowest held-out loss."""
    if suits_nbsvm(requested, sample) and (part := part_of(sample, plan)):
        min_df = CAUTIOUS_MIN_DF if requested.min_df is None else requested.min_df
        trial = compare(requested.but(min_df=min_df), *part)
        if trial.chosen["model"] == "nbsvm":
            return at_full_size(requested, sample, plan, trial)
    return compare(requested, sample, plan)


def compare(requested: Settings, sample: Sample, plan: Plan) -> Choice:
    words = without_characters(sample) if requested.characters is None else sample
    candidates = {"multinomial": words}
    if len(words.counts) < len(sample.counts):
        candidates["multinomial with characters"] = sample
    if suits_nbsvm(requested, sample):
        candidates["nbsvm"] = sample
    choices = {}
    for name, terms in candidates.items():
        model = name.split()[0]
        chosen, tuning = tune(requested.but(model=model), terms, plan)
        choices[name] = Choice(chosen | {"model": model}, tuning, terms)
    best = min(choices.values(), key=lambda choice: choice.tuning.loss)
    rivals = {name: choice.tuning.accuracy for name, choice in choices.items()}
    return best._replace(tuning=replace(best.tuning, rivals=rivals))


def part_of(sample: Sample, plan: Plan) -> tuple[Sample, Plan] | None:
    """Return some of the first fold and some of the rest, or None if the corpus is small."""
    documents, labels = len(sample.codes), len(sample.counts.labels)
    size = max(
        PART_ENTRIES * documents // max(len(sample.batch.matrix.columns), 1),
        PART_DOCUMENTS_PER_LABEL * labels,
        PART_DOCUMENTS,
    )
    if size > LARGEST_PART * documents:
        return None
    # Rows are in the order of their fingerprints, so the first are a fair sample.
    held_out = plan.folds[0][:size]
    rows = np.union1d(held_out, np.delete(np.arange(documents), plan.folds[0])[:size])
    batch = sample.batch.take(rows)
    listing = sample.listing.take(sample.counts.terms.ids.searchsorted(batch.terms.ids))
    counts, codes, places = sample.counts_of(batch, rows), sample.codes[rows], sample.places[rows]
    part = Sample(batch, codes, counts, listing, sample.ledger, places)
    # No fold can keep a term that only one document has.
    part = part.with_terms((counts.total_df > 1) | listing.pinned)
    return part, Plan([rows.searchsorted(held_out)], 1)


def at_full_size(requested: Settings, sample: Sample, plan: Plan, trial: Choice) -> Choice:
    """Calibrate nbsvm on the whole corpus, with the settings that did best on a part."""
    chosen, df = dict(trial.chosen), sample.counts.total_df
    if "alpha" in chosen:
        # More documents bear more smoothing.
        chosen["alpha"] = next(beyond("alpha", chosen["alpha"], 1), chosen["alpha"])
    if requested.min_df is None:
        chosen["min_df"] = int(
            np.clip(min_df_for(NBSVM_TERMS, df), CAUTIOUS_MIN_DF, HIGHEST_MIN_DF)
        )
    settings = requested.but(**chosen)
    sample = sample.with_terms((df >= (settings.min_df or 1)) | sample.listing.pinned)
    # A spam threshold rests on the worst of the held-out ham, so it needs all the folds.
    if not spam_labels(requested, sample.counts.labels):
        plan = plan._replace(folds=plan.folds[: plan.searched])
    _, tuning = tune(settings, sample, plan)
    return Choice(chosen, replace(tuning, rivals=trial.tuning.rivals), sample)


def min_df_for(most_terms: int, df: Ints | Floats) -> int:
    """Return the lowest `min_df` that leaves no more than this many terms."""
    return (
        int(np.partition(df, -most_terms - 1)[-most_terms - 1]) + 1 if len(df) > most_terms else 1
    )


def without_characters(sample: Sample) -> Sample:
    return sample.with_terms(sample.counts.terms.ids < TOP_BIT)


def suits_nbsvm(requested: Settings, sample: Sample) -> bool:
    labels = len(sample.counts.labels)
    return (
        not requested.weighting
        and labels * len(sample.counts) <= NBSVM_WEIGHTS
        and labels * len(sample.batch.matrix.columns) <= NBSVM_ENTRIES_TIMES_LABELS
    )
