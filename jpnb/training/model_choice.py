"""`model="auto"`: tune several candidates on the same folds, and keep the best.

On a large corpus, nbsvm's settings are searched on a part of it, and naive Bayes tries runs of
characters only if it has beaten nbsvm without them.
"""

from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from jpnb._utils.arrays import Floats, Ints
from jpnb.limits import NBSVM_WEIGHTS
from jpnb.scoring.defaults import Tuning
from jpnb.scoring.thresholds import spam_labels
from jpnb.settings import Settings
from jpnb.text.terms import TOP_BIT
from jpnb.training.cross_validation import Plan, cross_validate
from jpnb.training.folds import Fold, Sample
from jpnb.training.search import beyond, search, tune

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

    @property
    def badness(self) -> float:
        """Loss times error rate. The loss is steadier, but at equal loss nbsvm errs less."""
        tuning = self.tuning
        return tuning.loss * (1 - tuning.accuracy + 1 / tuning.documents)


def choose_model(requested: Settings, sample: Sample, plan: Plan) -> Choice:
    """Return the kind of model and the settings that do best on held-out folds."""
    multinomial, nbsvm = requested.but(model="multinomial"), requested.but(model="nbsvm")
    choices, part = {}, None
    if suits_nbsvm(requested, sample):
        part = part_of(sample, plan)
        # A spam threshold rests on the worst of the held-out ham, so it needs all the folds.
        if part and not spam_labels(requested, sample.counts.labels):
            plan = plan._replace(folds=plan.folds[: plan.searched])
        choices["nbsvm"] = (
            tuned_on_part(nbsvm, sample, plan, part) if part else tuned(nbsvm, sample, plan)
        )
    words = without_characters(sample) if requested.characters is None else sample
    choices["multinomial"] = tuned(multinomial, words, plan)
    is_settled = part and choices["nbsvm"].badness < choices["multinomial"].badness
    if len(words.counts) < len(sample.counts) and not is_settled:
        choices["multinomial with characters"] = tuned(multinomial, sample, plan)
    return best_of(choices)


def tuned(requested: Settings, sample: Sample, plan: Plan) -> Choice:
    chosen, tuning = tune(requested, sample, plan)
    return Choice(chosen | {"model": requested.model}, tuning, sample)


def best_of(choices: dict[str, Choice]) -> Choice:
    """Of equals, the first by name wins: naive Bayes, which can go on learning."""
    names = sorted(choices)
    best = min((choices[name] for name in names), key=lambda choice: choice.badness)
    rivals = {name: choices[name].tuning.accuracy for name in names}
    return best._replace(tuning=replace(best.tuning, rivals=rivals))


def part_of(sample: Sample, plan: Plan) -> Fold | None:
    """Return some of the first fold, held out of some of the rest. None for a small corpus."""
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
    return Fold(part, rows.searchsorted(held_out))


def tuned_on_part(requested: Settings, sample: Sample, plan: Plan, part: Fold) -> Choice:
    """Search nbsvm's settings on the part, and calibrate it on the whole."""
    chosen, scores = search(requested, [part])
    df = sample.counts.total_df
    if "cost" in chosen:
        # The grid is coarse, and at full size a cost that is too high does the more harm.
        lower = chosen | {"cost": round(chosen["cost"] / 2, 3)}
        loss = cross_validate([part], requested.but(**lower)).fit_calibration(0.0)[1]
        if loss < scores.fit_calibration(0.0)[1]:
            chosen = lower
    if "alpha" in chosen:
        # More documents bear more smoothing.
        chosen["alpha"] = next(beyond("alpha", chosen["alpha"], 1), chosen["alpha"])
    if "min_df" in chosen:
        chosen["min_df"] = max(chosen["min_df"], min(min_df_for(NBSVM_TERMS, df), HIGHEST_MIN_DF))
    settings = requested.but(**chosen)
    sample = sample.with_terms((df >= (settings.min_df or 1)) | sample.listing.pinned)
    return tuned(settings, sample, plan)._replace(chosen=chosen | {"model": requested.model})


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
