"""The held-out texts that a page holds, so that a count on it can open its documents."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from jpnb.evaluation.dataset import Dataset
from jpnb.evaluation.evidence import Explainable, evidence_for
from jpnb.evaluation.predictions import in_turns
from jpnb.evaluation.result import EvaluationResult
from jpnb.evaluation.source_names import short_names
from jpnb.evaluation.tags import TagEvaluationResult
from jpnb.reports.html.render import printable, translate

# The page stays a few megabytes, whatever the corpus. The workbook holds every answer.
CHARACTERS_OF_ERRORS, CHARACTERS_OF_RIGHT_ANSWERS = 1_000_000, 200_000
CHARACTERS_OF_EVIDENCE = 100


class Answer(NamedTuple):
    """One model's answer for one document."""

    model: str
    cell: str
    """What opens it."""
    row: int
    probability: float
    rival: str
    place: int
    """Its place among the model's ranked terms."""


def place_names(data: Dataset, lang: str) -> dict[int | str, str]:
    """Return, for each document's id, the words by which a reader finds it."""
    names = short_names(each.id for each in data.documents)
    return {
        key: translate(lang, f"row {name}", f"{name} 行目") if isinstance(key, int) else name
        for key, name in names.items()
    }


def within_budget(data: Dataset, answers: list[Answer], characters: int) -> list[Answer]:
    """Return the answers that fit, taking from each cell in turn. A text is paid for once."""
    cells = {cell: n for n, cell in enumerate(dict.fromkeys((a.model, a.cell) for a in answers))}
    kept, rows = [], set[int]()
    for place in in_turns(np.array([cells[each.model, each.cell] for each in answers])).tolist():
        row = answers[place].row
        cost = CHARACTERS_OF_EVIDENCE + (0 if row in rows else len(data.texts[row]))
        if cost <= characters:
            characters -= cost
            rows.add(row)
            kept.append(answers[place])
    return kept


def page_data(
    data: Dataset,
    models: Mapping[str, Explainable],
    answers: list[Answer],
    places: Mapping[int | str, str],
) -> dict[str, Any]:
    """Return the script's DATA.

    `texts` maps a row to its place and its text. `cells` has an object for each model, in which
    a cell lists [row, probability, rival, phrases for, phrases against].
    """
    evidence = evidence_for(data, models, [(each.model, each.place) for each in answers])
    cells: dict[str, dict[str, list[Any]]] = {name: {} for name in models}
    for model, cell, row, probability, rival, place in answers:
        phrases = [list(map(printable, side)) for side in evidence[model, place]]
        entry = [row, round(probability, 4), printable(rival), *phrases]
        cells[model].setdefault(cell, []).append(entry)
    texts = {
        row: [printable(places[data.documents[row].id]), printable(data.texts[row])]
        for row in sorted({each.row for each in answers})
    }
    return {"texts": texts, "cells": list(cells.values())}


def confusion_texts(result: EvaluationResult, places: Mapping[int | str, str]) -> dict[str, Any]:
    """Return the documents of each cell of each model's matrix, the surest first."""
    data = result.data
    errors: list[Answer] = []
    right: list[Answer] = []
    for name, answers in result.answers.items():
        rivals = data.labels_of(answers.ranked_terms.rivals)
        each = answers.predictions
        each = each.take(np.isin(each.rows, answers.ranked_terms.rows))
        each = each.take(np.argsort(-each.confidence, kind="stable"))
        columns = each.rows, each.truth, each.predicted, each.confidence
        for row, truth, predicted, confidence in zip(*(c.tolist() for c in columns), strict=True):
            at = answers.explained[row]
            answer = Answer(name, f"{truth}:{predicted}", row, confidence, str(rivals[at]), at)
            (right if truth == predicted else errors).append(answer)
    kept = within_budget(data, errors, CHARACTERS_OF_ERRORS)
    kept += within_budget(data, right, CHARACTERS_OF_RIGHT_ANSWERS)
    return page_data(data, result.answers, kept, places)


def tag_error_texts(result: TagEvaluationResult, places: Mapping[int | str, str]) -> dict[str, Any]:
    """Return the documents in which each tag was missed or wrongly added, the surest first."""
    errors = []
    for name, answers in result.answers.items():
        rows, codes = answers.ranked_terms.rows, answers.ranked_terms.rivals
        order, probabilities = answers.rows.argsort(), answers.error_probabilities
        is_missed = answers.predictions.truth[order[answers.rows[order].searchsorted(rows)], codes]
        for at in np.argsort(-np.abs(probabilities - is_missed), kind="stable").tolist():
            cell = f"{codes[at]}:{'missed' if is_missed[at] else 'added'}"
            errors.append(Answer(name, cell, int(rows[at]), float(probabilities[at]), "", at))
    kept = within_budget(result.data, errors, CHARACTERS_OF_ERRORS)
    return page_data(result.data, result.answers, kept, places)
