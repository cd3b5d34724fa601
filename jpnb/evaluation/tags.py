"""Evaluating taggers. A dataset's labels are then sets of tags, each written as one text."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from time import perf_counter
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd

from jpnb._utils.arrays import Floats, Ints, Mask
from jpnb._utils.labels import Label, format_tags, label_codes, parse_tags
from jpnb.classifier import Classifier
from jpnb.counting.batch import Batch
from jpnb.evaluation.batches import Batches
from jpnb.evaluation.candidates import untrained_copy
from jpnb.evaluation.cross_validation import Job, cross_validate
from jpnb.evaluation.dataset import tags_in
from jpnb.evaluation.evidence import Explainable
from jpnb.evaluation.health.summary import check_copies
from jpnb.evaluation.intervals import linearised, paired_p_value, ratio
from jpnb.evaluation.metrics import precision_recall_f1
from jpnb.evaluation.predictions import TERMS_RANKED, RankedTerms, concatenated, in_turns, take_rows
from jpnb.evaluation.result import Ranking
from jpnb.evaluation.saved import SavedModel, learned_by_any
from jpnb.evaluation.study import Study, for_each_model
from jpnb.inspection.ranking import strongest_terms
from jpnb.scoring.features import FeatureSpec
from jpnb.scoring.state import ModelState
from jpnb.scoring.tag_state import tag_predictions

MOST_ERRORS_EXPLAINED = 3000


class TagPredictions(NamedTuple):
    """Tables with a row for each held-out document, and a column for each tag."""

    truth: Mask
    predicted: Mask
    was_trained: Mask
    """Whether the model that answered knows the tag."""

    def take(self, places: Ints) -> Self:
        return take_rows(self, places)

    @property
    def f1_counts(self) -> tuple[Ints, Ints]:
        """Each document's share of micro-F1's numerator, and of its denominator."""
        right = (self.truth & self.predicted).sum(axis=1)
        return 2 * right, self.truth.sum(axis=1) + self.predicted.sum(axis=1)


class TagFoldResult(NamedTuple):
    """How one tagger did on one split."""

    predictions: TagPredictions
    errors: RankedTerms
    """Tags that were missed or wrongly added, with the terms for and against them."""
    error_probabilities: Floats
    train_seconds: float
    predict_seconds: float


@dataclass(frozen=True, eq=False, repr=False)
class TagAnswers(Explainable):
    """All that one tagger said of the held-out documents."""

    rows: Ints
    predictions: TagPredictions
    error_probabilities: Floats


@dataclass(frozen=True, eq=False, repr=False)
class TagEvaluationResult(Ranking):
    """The figures for models that give each document any number of tags."""

    answers: dict[str, TagAnswers]


def indicators(sets: Sequence[Sequence[str]], tags: list[str]) -> Mask:
    """Return a table with a row for each set, and a column for each of `tags`."""
    table = np.zeros((len(sets), len(tags)), dtype=bool)
    rows = np.arange(len(sets)).repeat(list(map(len, sets)))
    table[rows, label_codes((tag for each in sets for tag in each), tags)] = True
    return table


def truth_of(labels: Sequence[Label], codes: Ints) -> Mask:
    return indicators(list(map(parse_tags, labels)), tags_in(labels))[codes]


def predict_tags(
    state: ModelState, batch: Batch, rows: Ints, codes: Ints, labels: Sequence[Label]
) -> TagFoldResult:
    """Score a batch, whose documents have these `rows` and whose `codes` are places in `labels`."""
    tags, started = tags_in(labels), perf_counter()
    scored = state.score(batch)
    answers = [each.tags for each in tag_predictions(state, scored, rows.tolist(), {})]
    seconds = perf_counter() - started
    known = label_codes(state.classes, tags)
    truth, predicted = truth_of(labels, codes), indicators(answers, tags)
    was_trained = np.broadcast_to(np.isin(np.arange(len(tags)), known), truth.shape)

    places, own = np.nonzero((truth != predicted)[:, known])
    chosen = in_turns(2 * own + truth[places, known[own]])[:MOST_ERRORS_EXPLAINED]
    places, own = places[chosen], own[chosen]
    without = np.full(len(own), len(known))
    terms = strongest_terms(state, batch.take(places), own, without, TERMS_RANKED)
    no_findings = np.empty(len(own), dtype=object)
    no_findings.fill(())
    errors = RankedTerms(rows[places], known[own], *terms, no_findings)
    predictions = TagPredictions(truth, predicted, was_trained)
    return TagFoldResult(predictions, errors, scored.probabilities[places, own], 0.0, seconds)


def fit_and_predict_tags(job: Job) -> list[TagFoldResult]:
    rows = job.split.test
    [state], seconds = job.trained()
    test = job.candidates[0].batch.take(rows)
    result = predict_tags(state, test, rows, job.codes[rows], job.labels)
    return [result._replace(train_seconds=seconds)]


def compare_taggers(
    study: Study, batches: Batches, taggers: Mapping[str, Classifier]
) -> dict[str, Any]:
    """Return the fields of a `TagEvaluationResult`, training each tagger on every split."""
    candidates = list(map(batches.candidate, taggers.values()))
    done = cross_validate(study.data, candidates, study.splits, fit_and_predict_tags)
    scored = {
        name: Scoring(results, batches.features(tagger), tagger.workers, batches.seconds(tagger))
        for (name, tagger), results in zip(taggers.items(), done, strict=True)
    }
    fields = score_taggers(study, scored)
    return fields | {"recommended": untrained_copy(taggers[fields["models"].index[0]])}


def score_saved_taggers(study: Study, models: Mapping[str, SavedModel]) -> dict[str, Any]:
    """Return the fields of a `TagEvaluationResult` for trained taggers."""
    data, scored = study.data, {}
    for name, (tagger, batch, seconds) in models.items():
        result = predict_tags(tagger.state_, batch, study.held_out, data.codes, data.labels)
        scored[name] = Scoring([result], tagger.state_.features, tagger.workers, seconds)
    fields = score_taggers(study, scored, learned_by_any(models))
    fields["design"]["tested"] = list(models)
    return fields | {"recommended": None}


class Scoring(NamedTuple):
    """One tagger's results on all the splits."""

    results: Sequence[TagFoldResult]
    features: FeatureSpec
    workers: int | None
    tokenize_seconds: float

    def answers(self, rows: Ints) -> TagAnswers:
        predictions, errors, probabilities, *_ = zip(*self.results, strict=True)
        pooled = concatenated(predictions)
        ranked = concatenated(errors)
        return TagAnswers(
            ranked, self.features, self.workers, rows, pooled, np.hstack(probabilities)
        )

    def seconds(self) -> dict[str, float]:
        return {
            "tokenize_seconds": self.tokenize_seconds,
            "train_seconds": float(np.mean([each.train_seconds for each in self.results])),
            "predict_seconds": sum(each.predict_seconds for each in self.results),
        }


def score_taggers(
    study: Study, scored: Mapping[str, Scoring], learned: Mask | None = None
) -> dict[str, Any]:
    tags, groups = tags_in(study.data.labels), study.groups[study.held_out]
    answers = {name: each.answers(study.held_out) for name, each in scored.items()}
    rows = {
        n: overall(each.predictions, groups) | scored[n].seconds() for n, each in answers.items()
    }
    ranking = sorted(rows, key=lambda name: (-rows[name]["micro_f1"], -rows[name]["macro_f1"]))
    predictions = {name: answers[name].predictions for name in ranking}
    best = predictions[ranking[0]]
    models = pd.DataFrame(map(rows.get, ranking), index=pd.Index(ranking, name="model"))
    models["p_value"] = [np.nan, *(lead(best, predictions[name], groups) for name in ranking[1:])]

    def of_part(whole: TagPredictions, places: Ints) -> dict[str, float]:
        return f1_scores(whole.take(places), groups[places])

    untrained = np.flatnonzero((best.truth & ~best.was_trained).any(axis=0))
    design = {"labels": tags, "tags": True, "untrained_labels": [tags[code] for code in untrained]}
    given = {"label": tag_lists(best.truth, tags), "predicted": tag_lists(best.predicted, tags)}
    return check_copies(study, partial(of_part, best), learned) | {
        "design": study.design() | design,
        "models": models,
        "baseline": baseline(study, best, tags),
        "labels": for_each_model({n: by_tag(each, tags) for n, each in predictions.items()}),
        "segments": for_each_model(
            {name: study.by_segment(partial(of_part, each)) for name, each in predictions.items()}
        ),
        "predictions": study.table_of(given),
        "data": study.data,
        "answers": {name: answers[name] for name in ranking},
    }


def tag_lists(table: Mask, tags: list[str]) -> list[list[str]]:
    return [[tags[code] for code in row.nonzero()[0]] for row in table]


def tag_counts(predictions: TagPredictions) -> list[Ints]:
    """Count each tag's right answers, documents and predictions."""
    truth, predicted, _ = predictions
    return [each.sum(axis=0) for each in (truth & predicted, truth, predicted)]


def f1_scores(predictions: TagPredictions, groups: Ints) -> dict[str, float]:
    """Return micro-F1 with its interval, and the mean F1 of the tags given or predicted."""
    names = "micro_f1", "micro_f1_low", "micro_f1_high"
    each_f1 = precision_recall_f1(*tag_counts(predictions))["f1"]
    macro = float(np.nanmean(each_f1)) if np.isfinite(each_f1).any() else np.nan
    return dict(zip(names, ratio(*predictions.f1_counts, groups), strict=True)) | {
        "macro_f1": macro
    }


def overall(predictions: TagPredictions, groups: Ints) -> dict[str, float]:
    micro = precision_recall_f1(*(each.sum(keepdims=True) for each in tag_counts(predictions)))
    return f1_scores(predictions, groups) | {
        "precision": float(micro["precision"][0]),
        "recall": float(micro["recall"][0]),
        "accuracy": float((predictions.truth == predictions.predicted).all(axis=1).mean()),
    }


def by_tag(predictions: TagPredictions, tags: list[str]) -> pd.DataFrame:
    """Return a row of scores for each tag that was given or predicted."""
    hits, given, predicted = tag_counts(predictions)
    errors = {"missed": given - hits, "added": predicted - hits}
    scores = precision_recall_f1(hits, given, predicted)
    table = pd.DataFrame({"label": tags, "documents": given} | scores | errors)
    return table[given + predicted > 0]


def lead(best: TagPredictions, other: TagPredictions, groups: Ints) -> float:
    """Return the p-value of the difference between two micro-F1s."""
    return paired_p_value(linearised(*best.f1_counts), linearised(*other.f1_counts), groups)


def baseline(study: Study, best: TagPredictions, tags: list[str]) -> dict[str, Any]:
    """Return how the best set of common tags does, if it is given to every document."""
    data, groups = study.data, study.groups[study.held_out]
    known = truth_of(data.labels, data.codes if data.is_test.all() else data.codes[~data.is_test])
    sizes = known.sum(axis=0)
    order = np.argsort(-sizes, kind="stable")
    f1 = sizes[order].cumsum() / (sizes.sum() + len(known) * np.arange(1, len(tags) + 1))
    always = np.isin(np.arange(len(tags)), order[: f1.argmax() + 1])
    blind = best._replace(predicted=np.broadcast_to(always, best.truth.shape))
    [names] = tag_lists(always[None], tags)
    return (
        {"label": format_tags(names)}
        | f1_scores(blind, groups)
        | {"p_value": lead(best, blind, groups)}
    )
