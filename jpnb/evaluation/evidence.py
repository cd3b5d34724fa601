"""The words behind held-out predictions, as each document writes them."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby
from operator import itemgetter
from typing import NamedTuple, Self

import numpy as np

from jpnb._utils.arrays import Ints
from jpnb._utils.parallel import map_in_order
from jpnb.evaluation.dataset import Dataset
from jpnb.evaluation.predictions import (
    FoldResult,
    HeldOutPredictions,
    RankedTerms,
    concatenated,
    pooled,
    take_rows,
)
from jpnb.scoring.features import FeatureSpec
from jpnb.text.analyzer import Analyzer
from jpnb.vocabulary.phrases import DocumentPhrases

PHRASES_SHOWN = 6
# A finding that moves the logit by less is not worth a place.
LEAST_FINDING = 0.05
# Texts are tokenized again in batches of about this many characters.
BATCH_CHARACTERS = 150_000

Key = tuple[str, int]
"""A model's name, and a place among its ranked terms."""


class Evidence(NamedTuple):
    """The strongest phrases of one document."""

    for_predicted: list[str]
    for_rival: list[str]


@dataclass(frozen=True, eq=False, repr=False)
class Explainable:
    """The terms behind some of a model's answers, and what it takes to name them."""

    ranked_terms: RankedTerms
    features: FeatureSpec
    workers: int | None


@dataclass(frozen=True, eq=False, repr=False)
class ModelAnswers(Explainable):
    """All that one model said of the held-out documents."""

    predictions: HeldOutPredictions

    @classmethod
    def of(cls, results: Sequence[FoldResult], features: FeatureSpec, workers: int | None) -> Self:
        ranked = concatenated([each.ranked_terms for each in results])
        return cls(ranked, features, workers, pooled(results))

    @cached_property
    def explained(self) -> dict[int, int]:
        """For each row that has evidence, its place in `ranked_terms`."""
        return {row: place for place, row in enumerate(self.ranked_terms.rows.tolist())}


class Naming(NamedTuple):
    """Some texts, and the terms to name in them. `terms.rows` are places in `texts`."""

    analyzer: Analyzer
    stopped: frozenset[str]
    texts: list[str]
    terms: RankedTerms


def evidence_for(
    data: Dataset, answers: Mapping[str, Explainable], wanted: Iterable[Key]
) -> dict[Key, Evidence]:
    """Return the evidence for each key. A text is tokenized once for all models that are alike."""
    alike: dict[tuple[Analyzer, frozenset[str]], dict[int, list[Key]]] = {}
    for name, place in wanted:
        features, row = answers[name].features, int(answers[name].ranked_terms.rows[place])
        by_row = alike.setdefault((features.analyzer, features.lists.containing), defaultdict(list))
        by_row[row].append((name, place))
    keys: list[Key] = []
    jobs = []
    for (analyzer, stopped), by_row in alike.items():
        for rows in in_batches(data, np.array(sorted(by_row))):
            some = sorted(key for row in rows.tolist() for key in by_row[row])
            parts = [
                take_rows(answers[name].ranked_terms, [place for _, place in of_model])
                for name, of_model in groupby(some, itemgetter(0))
            ]
            terms = concatenated(parts)
            terms = terms._replace(rows=rows.searchsorted(terms.rows))
            jobs.append(Naming(analyzer, stopped, [data.texts[row] for row in rows], terms))
            keys += some
    # A user's own analyzer may not survive pickling.
    stays_here = any(job.analyzer.function for job in jobs)
    workers = 1 if stays_here else next(iter(answers.values())).workers
    named = (each for part in map_in_order(name_all, jobs, workers) for each in part)
    return dict(zip(keys, named, strict=True))


def in_batches(data: Dataset, rows: Ints) -> list[Ints]:
    numbers = np.cumsum([len(data.texts[row]) for row in rows]) // BATCH_CHARACTERS
    return np.split(rows, np.flatnonzero(np.diff(numbers)) + 1)


def name_all(job: Naming) -> list[Evidence]:
    terms = job.terms
    ids = np.concatenate([terms.for_predicted, terms.for_rival])
    phrases = DocumentPhrases(job.analyzer, job.texts, ids, job.stopped)
    ours = phrases.of_each(terms.rows, list(terms.for_predicted), PHRASES_SHOWN)
    theirs = phrases.of_each(terms.rows, list(terms.for_rival), PHRASES_SHOWN + 2)
    return list(map(with_findings, ours, theirs, terms.findings))


def with_findings(ours: list[str], theirs: list[str], found: list[tuple[str, float]]) -> Evidence:
    """Put what the sender and the columns say before the words."""

    def strongest(sign: int) -> Iterator[str]:
        ranked = sorted(found, key=lambda each: -sign * each[1])
        return (text for text, lead in ranked if sign * lead >= LEAST_FINDING)

    # A phrase whose terms pull both ways is shown on one side only.
    theirs = [each for each in theirs if each not in ours][:PHRASES_SHOWN]
    return Evidence([*strongest(1), *ours], [*strongest(-1), *theirs])
