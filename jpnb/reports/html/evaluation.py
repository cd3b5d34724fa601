"""The charts and tables of the evaluation page."""

from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from jpnb.evaluation.metrics import weakest_first
from jpnb.evaluation.result import EvaluationResult, Ranking
from jpnb.evaluation.roc import LOWEST_THRESHOLD
from jpnb.evaluation.tags import TagEvaluationResult
from jpnb.reports.advice import Step
from jpnb.reports.html.charts import Axis, LineChart, Point, Scale, Series
from jpnb.reports.html.held_out import confusion_texts, place_names, tag_error_texts
from jpnb.reports.html.render import render, translate

# More labels make a matrix that nobody can read.
LARGEST_MATRIX = 16
# Past this many characters in all, the matrix's columns go by number.
WIDEST_HEADINGS = 30
MOST_ROWS = 200
MOST_LABEL_ROWS = 1000
MOST_CURVE_POINTS = 150
FALSE_ALARM_TICKS = (0, 0.002, 0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 1)


def evaluation_page(found: EvaluationResult, steps: list[Step], lang: str) -> str:
    ends = [*found.models.accuracy_low, *found.models.accuracy_high]
    places = place_names(found.data, lang)
    return render(
        "evaluation.html",
        lang,
        styles=["evaluation.css"],
        scripts=["evaluation.js"],
        data=confusion_texts(found, places),
        accuracy_scale=Scale(Axis("", ".1%"), ends),
        panels=[panel(found, name, lang) for name in found.models.index],
        learning=learning_chart(found, lang) if len(found.learning_curve) else None,
        trade_off=trade_off_chart(found, lang) if len(found.thresholds) else None,
        **common_values(found, steps, places),
    )


def tag_page(found: TagEvaluationResult, steps: list[Step], lang: str) -> str:
    places = place_names(found.data, lang)
    code_of = {tag: code for code, tag in enumerate(found.design["labels"])}
    tags = found.labels.assign(code=found.labels.label.map(code_of))
    return render(
        "evaluation_tags.html",
        lang,
        styles=["evaluation.css"],
        scripts=["evaluation.js"],
        data=tag_error_texts(found, places),
        panels=[
            tags[tags.model == name].nlargest(MOST_LABEL_ROWS, "documents").to_dict("records")
            for name in found.models.index
        ],
        **common_values(found, steps, places),
    )


def common_values(found: Ranking, steps: list[Step], places: dict[Any, str]) -> dict[str, Any]:
    """Return what the macros of evaluation_parts.html need."""
    by_model = found.segments.groupby("model", sort=False)
    return {
        "found": found,
        "steps": steps,
        "places": places,
        "models": found.models.reset_index().to_dict("records"),
        "segments": [segment_tables(rows) for _, rows in by_model],
        "duplicates": sets_of(found.duplicates, "set"),
        "conflicts": sets_of(found.conflicts, "wording"),
    }


def segment_tables(segments: pd.DataFrame) -> dict[str, list[dict[str, Any]]]:
    """Return the rows of each column's table. Of too many, the worse and the largest stay."""
    return {
        str(column): rows.nlargest(MOST_LABEL_ROWS, ["worse", "documents"])
        .sort_index()
        .to_dict("records")
        for column, rows in segments.groupby("column", sort=False)
    }


def panel(found: EvaluationResult, name: str, lang: str) -> dict[str, Any]:
    """Return what the page shows when this model is picked."""
    labels, cells, bins = (
        table[table.model == name] for table in (found.labels, found.confusions, found.reliability)
    )
    code_of = {label: code for code, label in enumerate(found.data.labels)}
    errors = cells[cells.label != cells.predicted].nlargest(MOST_ROWS, "documents")
    shown = list(found.data.labels if found.data.is_ordered else labels.label)
    return {
        "name": name,
        "labels": weakest_first(labels)[:MOST_LABEL_ROWS].to_dict("records"),
        "errors": [
            row | {"cell": f"{code_of[row['label']]}:{code_of[row['predicted']]}"}
            for row in errors.to_dict("records")
        ],
        "matrix": matrix(shown, cells, code_of) if len(shown) <= LARGEST_MATRIX else None,
        "reliability": reliability_chart(name, bins, lang),
    }


def matrix(labels: list[Any], cells: pd.DataFrame, code_of: dict[Any, int]) -> dict[str, Any]:
    table = cells.pivot(index="label", columns="predicted", values="documents")
    counts = table.reindex(index=labels, columns=labels).fillna(0).to_numpy(int)
    shares = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)
    return {
        "labels": labels,
        "codes": [code_of[label] for label in labels],
        "numbered": sum(len(str(label)) for label in labels) > WIDEST_HEADINGS,
        "counts": counts.tolist(),
        "shares": shares.tolist(),
        # The square root keeps a few per cent of errors visible beside a full diagonal.
        "heat": np.ceil(9 * np.sqrt(shares)).astype(int).tolist(),
    }


def learning_chart(found: EvaluationResult, lang: str) -> LineChart:
    t = partial(translate, lang)
    points = [
        Point(row.documents, row.accuracy, row.accuracy_low, row.accuracy_high)
        for row in found.learning_curve.itertuples()
    ]
    return LineChart(
        Axis(t("Training documents", "学習に使った文書数"), ",d", log=True),
        Axis(t("Accuracy", "正解率"), ".1%"),
        [Series(found.best, points)],
    )


def reliability_chart(name: str, bins: pd.DataFrame, lang: str) -> LineChart:
    t = partial(translate, lang)
    points = [
        Point(
            *(row.confidence, row.accuracy, row.accuracy_low, row.accuracy_high),
            note=t(f"Documents: {row.documents:,}", f"文書数: {row.documents:,}"),
        )
        for row in bins.itertuples()
    ]
    start = bins["from"].min()
    lowest = min(start, bins.accuracy_low.min())
    ideal = Series(t("ideal", "理想"), [Point(start, start), Point(1, 1)], guide=True)
    return LineChart(
        Axis(
            t("Probability that the model stated", "モデルが示した確率"), ".1%", limits=(start, 1)
        ),
        Axis(t("Share that was right", "実際の正解率"), ".1%", limits=(lowest, 1)),
        [Series(name, points), ideal],
    )


def trade_off_chart(found: EvaluationResult, lang: str) -> LineChart:
    """Return the corner of few false alarms, where thresholds are chosen."""
    t = partial(translate, lang)
    widest = min(max(0.1, 3 * found.design["false_alarm_rate"]), 1)

    def point(row: Any, *, marked: bool = False) -> Point:
        note = ""
        if row.threshold >= LOWEST_THRESHOLD:
            shown = float(row.threshold) if marked else f"{row.threshold:.6g}"
            note = f"{t('Threshold', 'しきい値')}: {shown}"
        elif row.threshold < LOWEST_THRESHOLD:
            note = t("No threshold goes this low", "しきい値では届かない範囲です")
        return Point(row.false_alarm_rate, row.miss_rate, note=note, marked=marked)

    series = []
    for chosen in found.thresholds.itertuples():
        curve = found.trade_off[found.trade_off.model == chosen.Index]
        corners = curve[curve.false_alarm_rate <= widest]
        places = np.unique(np.linspace(0, len(corners) - 1, MOST_CURVE_POINTS).astype(int))
        points = [*map(point, corners.take(places).itertuples()), point(chosen, marked=True)]
        points.sort(key=lambda each: (each.x, -each.y))
        # The next corner may be far to the right, and would squeeze all these.
        series.append(Series(chosen.Index, [*points, points[-1]._replace(x=widest, marked=False)]))
    ticks = [each for each in FALSE_ALARM_TICKS if each == 0 or each >= widest / 100]
    return LineChart(
        Axis(
            t("False alarms", "誤検知率"), ".2%", limits=(0, widest), ticks=ticks, square_root=True
        ),
        Axis(t("Misses", "見逃し率"), ".1%"),
        series,
    )


def sets_of(documents: pd.DataFrame, key: str) -> list[dict[str, Any]]:
    """Return a row for each of the first sets of documents, with a few of its members."""
    first = documents[documents[key].isin(documents[key].unique()[:MOST_ROWS])]
    return [
        {
            "number": number,
            "text": members.text.iloc[0],
            "documents": len(members),
            "wordings": members.wording.nunique(),
            "labels": list(members.label.value_counts().items())[:6],
            "members": members[:4].to_dict("records"),
        }
        for number, members in first.groupby(key, sort=False)
    ]
