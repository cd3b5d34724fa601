"""The words behind held-out predictions, as each document writes them."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np

from jpnb._utils.arrays import Ids, Ints
from jpnb.evaluation.dataset import Dataset
from jpnb.evaluation.predictions import FoldResult, HeldOutPredictions, RankedTerms, pooled
from jpnb.text.analyzer import Analyzer
from jpnb.vocabulary.phrases import DocumentPhrases

PHRASES_SHOWN = 6
# A finding that moves the logit by less is not worth a place.
LEAST_FINDING = 0.05
# Texts are tokenized again in batches of about this many characters.
BATCH_CHARACTERS = 250_000


class Evidence(NamedTuple):
    """The strongest phrases of one document."""

    rival: int
    """The code of the given label or, if that is the prediction, of the runner-up."""
    for_predicted: list[str]
    for_rival: list[str]


class DocumentTerms(NamedTuple):
    """One row of `RankedTerms`."""

    rival: int
    for_predicted: Ids
    for_rival: Ids
    findings: list[tuple[str, float]]


@dataclass(frozen=True, eq=False, repr=False)
class ModelAnswers:
    """All that one model said of the held-out documents."""

    predictions: HeldOutPredictions
    ranked_terms: RankedTerms
    analyzer: Analyzer

    @classmethod
    def of(cls, results: Sequence[FoldResult], analyzer: Analyzer) -> Self:
        fields = zip(*(each.ranked_terms for each in results), strict=True)
        return cls(pooled(results), RankedTerms(*map(np.concatenate, fields)), analyzer)

    @cached_property
    def explained(self) -> dict[int, int]:
        """For each row that has evidence, its place in `ranked_terms`."""
        return {row: place for place, row in enumerate(self.ranked_terms.rows.tolist())}

    def terms_of(self, row: int) -> DocumentTerms:
        _, *columns = self.ranked_terms
        return DocumentTerms(*(each[self.explained[row]] for each in columns))


def evidence_for(
    data: Dataset, answers: Mapping[str, ModelAnswers], wanted: Iterable[tuple[str, int]]
) -> dict[tuple[str, int], Evidence]:
    """Return the evidence for those pairs of a model's name and a row that have any.

    A text is tokenized once for all the models that count it alike.
    """
    models_of: dict[Analyzer, dict[int, list[str]]] = defaultdict(lambda: defaultdict(list))
    for name, row in wanted:
        if row in answers[name].explained:
            models_of[answers[name].analyzer][row].append(name)
    found: dict[tuple[str, int], Evidence] = {}
    for analyzer, models in models_of.items():
        for rows in in_batches(data, np.array(list(models))):
            terms = {
                (name, row): answers[name].terms_of(row)
                for row in rows.tolist()
                for name in models[row]
            }
            ids = np.array([(each.for_predicted, each.for_rival) for each in terms.values()])
            phrases = DocumentPhrases(analyzer, [data.texts[row] for row in rows], ids)
            place_of = {row: place for place, row in enumerate(rows.tolist())}
            found |= {key: named(each, phrases, place_of[key[1]]) for key, each in terms.items()}
    return found


def named(terms: DocumentTerms, phrases: DocumentPhrases, place: int) -> Evidence:
    """Return the evidence of one document. What the sender and the columns say comes first."""
    findings = sorted(terms.findings, key=lambda each: -abs(each[1]))
    ours = [text for text, lead in findings if lead >= LEAST_FINDING]
    theirs = [text for text, lead in findings if lead <= -LEAST_FINDING]
    ours += phrases.of(place, terms.for_predicted, PHRASES_SHOWN)
    # A phrase whose terms pull both ways is shown on one side only.
    against = phrases.of(place, terms.for_rival, 2 * PHRASES_SHOWN)
    theirs += [each for each in against if each not in ours][:PHRASES_SHOWN]
    return Evidence(int(terms.rival), ours, theirs)


def in_batches(data: Dataset, rows: Ints) -> list[Ints]:
    numbers = np.cumsum([len(data.texts[row]) for row in rows]) // BATCH_CHARACTERS
    return np.split(rows, np.flatnonzero(np.diff(numbers)) + 1)
