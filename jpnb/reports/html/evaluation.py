"""The charts and tables of the evaluation page."""

from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from jpnb.evaluation.compare import Findings
from jpnb.evaluation.metrics import weakest_first
from jpnb.reports.html.charts import Axis, LineChart, Point, Scale, Series
from jpnb.reports.html.render import render, translate

# More labels make a matrix that nobody can read.
LARGEST_MATRIX = 16
# Past this many characters in all, the matrix's columns go by number.
WIDEST_HEADINGS = 30
MOST_ROWS = 200
MOST_LABEL_ROWS = 1000
MOST_CURVE_POINTS = 150


def evaluation_page(found: Findings, lang: str) -> str:
    ends = [*found.models.accuracy_low, *found.models.accuracy_high]
    return render(
        "evaluation.html",
        lang,
        styles=["evaluation.css"],
        scripts=["evaluation.js"],
        found=found,
        models=found.models.reset_index().to_dict("records"),
        accuracy_scale=Scale(Axis("", ".1%"), ends),
        panels=[panel(found, name, lang) for name in found.models.index],
        learning=learning_chart(found, lang),
        trade_off=trade_off_chart(found, lang) if len(found.thresholds) else None,
        duplicates=sets_of(found.duplicates, "set"),
        conflicts=sets_of(found.conflicts, "wording"),
    )


def panel(found: Findings, name: str, lang: str) -> dict[str, Any]:
    """What the page shows when this model is picked."""
    labels, cells, bins = (
        table[table.model == name] for table in (found.labels, found.confusions, found.reliability)
    )
    errors = cells[cells.label != cells.predicted]
    return {
        "labels": weakest_first(labels)[:MOST_LABEL_ROWS].to_dict("records"),
        "errors": errors.nlargest(MOST_ROWS, "documents").to_dict("records"),
        "matrix": matrix(list(labels.label), cells) if len(labels) <= LARGEST_MATRIX else None,
        "reliability": reliability_chart(name, bins, lang),
    }


def matrix(labels: list[Any], cells: pd.DataFrame) -> dict[str, Any]:
    table = cells.pivot(index="label", columns="predicted", values="documents")
    counts = table.reindex(index=labels, columns=labels).fillna(0).to_numpy(int)
    shares = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)
    return {
        "labels": labels,
        "numbered": sum(len(str(label)) for label in labels) > WIDEST_HEADINGS,
        "counts": counts.tolist(),
        "shares": shares.tolist(),
        # The square root keeps a few per cent of errors visible beside a full diagonal.
        "heat": np.ceil(9 * np.sqrt(shares)).astype(int).tolist(),
    }


def learning_chart(found: Findings, lang: str) -> LineChart:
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


def trade_off_chart(found: Findings, lang: str) -> LineChart:
    """Just the corner of few false alarms, where thresholds are chosen."""
    t = partial(translate, lang)
    widest = min(max(0.2, 3 * found.design["false_alarm_rate"]), 1)

    def point(row: Any, *, marked: bool = False) -> Point:
        note = (
            "" if np.isnan(row.threshold) else f"{t('Threshold', 'しきい値')}: {row.threshold:.6g}"
        )
        return Point(row.false_alarm_rate, row.miss_rate, note=note, marked=marked)

    series = []
    for chosen in found.thresholds.itertuples():
        curve = found.trade_off[found.trade_off.model == chosen.Index]
        curve = curve[: int(curve.false_alarm_rate.searchsorted(widest, side="right")) + 1]
        places = np.unique(np.linspace(0, len(curve) - 1, MOST_CURVE_POINTS).astype(int))
        points = [*map(point, curve.take(places).itertuples()), point(chosen, marked=True)]
        series.append(Series(chosen.Index, sorted(points, key=lambda each: (each.x, -each.y))))
    widest = max(each.points[-1].x for each in series) or widest
    return LineChart(
        Axis(t("False alarms", "誤検知率"), ".2%", limits=(0, widest)),
        Axis(t("Misses", "見逃し率"), ".1%"),
        series,
    )


def sets_of(documents: pd.DataFrame, key: str) -> list[dict[str, Any]]:
    """A row for each of the first sets of documents, with a few of its members."""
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
