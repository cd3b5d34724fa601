"""`model="auto"`: tune several candidates on the same folds, and keep the best."""

from dataclasses import replace
from typing import Any, NamedTuple

from jpnb.limits import NBSVM_WEIGHTS
from jpnb.scoring.defaults import Tuning
from jpnb.settings import Settings
from jpnb.text.terms import TOP_BIT
from jpnb.training.folds import Sample
from jpnb.training.search import Plan, tune

# nbsvm passes over the corpus many times for each label. Past this it would take many minutes.
NBSVM_ENTRIES_TIMES_LABELS = 400_000_000


class Choice(NamedTuple):
    chosen: dict[str, Any]
    tuning: Tuning
    sample: Sample
    """The sample, with just the kinds of terms that the choice uses."""


def choose_model(requested: Settings, sample: Sample, plan: Plan) -> Choice:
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


def without_characters(sample: Sample) -> Sample:
    return sample.with_terms(sample.counts.terms.ids < TOP_BIT)


def suits_nbsvm(requested: Settings, sample: Sample) -> bool:
    labels = len(sample.counts.labels)
    return (
        not requested.weighting
        and labels * len(sample.counts) <= NBSVM_WEIGHTS
        and labels * len(sample.batch.matrix.columns) <= NBSVM_ENTRIES_TIMES_LABELS
    )
