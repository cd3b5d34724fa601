"""The pruning report: `jpnb.prune`, and its result as a page, tables or a stopword file."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import quote

from jpnb._utils.files import StrPath, replacing
from jpnb._utils.json import jsonable
from jpnb._utils.labels import Label
from jpnb.classifier import Classifier
from jpnb.counting.pipeline import Texts
from jpnb.errors import JpnbError
from jpnb.evaluation.pruning.curves import MODELS, Pruning, study_pruning
from jpnb.reports.export import save_report, sheet_of
from jpnb.reports.html.charts import Axis, LineChart, Point, Series
from jpnb.reports.html.render import render, translate
from jpnb.sources.tables.writing import Rows
from jpnb.training.search import FOLDS

TABLES = ("curves", "funnel", "general_words", "telling_stopwords", "doubtful_words")
ROWS_ON_PAGE = 1000
# A tiny vocabulary scores near chance, which would flatten the part of a chart that matters.
DEEPEST_FALL = 0.15


@dataclass(frozen=True, repr=False)
class PruningReport(Pruning):
    """`curves`, `funnel`, `general_words`, `telling_stopwords` and `doubtful_words` are DataFrames.

    `jpnb.Classifier(**report.settings)` is the recommended model.
    """

    def __repr__(self) -> str:
        summary = "{model}, {terms:,} terms, {accuracy:.1%} held out".format_map(self.recommended)
        return f"<PruningReport: recommends {summary}>"

    def save(self, path: StrPath, *, lang: str = "en", command: str | None = None) -> None:
        """Write .html, .json, .xlsx, or the curves as .csv. `command` trains the recommendation."""
        save_report(
            path,
            page=lambda: self.to_html(lang, command),
            data=lambda: self.to_dict(command),
            sheets=self.sheets,
        )

    def save_stopwords(self, path: StrPath) -> None:
        """Write the general words as a list for `stopwords=` or `--stopwords`."""
        check_stopword_name(path)
        with replacing(path) as file:
            file.write(self.stopword_list().encode())

    def stopword_list(self) -> str:
        entries = dict.fromkeys(filter(None, self.general_words.entry))
        return "\n".join(["# Frequent words that do not separate the labels", *entries, ""])

    def to_dict(self, command: str | None = None) -> dict[str, Any]:
        summary = {
            "documents": sum(self.labels.values()),
            "labels": self.labels,
            "folds": self.folds,
            "reliable": self.is_reliable,
            "best": self.best,
            "recommended": self.recommended,
            "settings": self.settings,
            "command": command,
        }
        return jsonable(summary | {name: getattr(self, name).to_dict("records") for name in TABLES})

    def sheets(self) -> dict[str, Rows]:
        tables = {name: getattr(self, name) for name in TABLES}
        tables["funnel"] = self.funnel.assign(examples=self.funnel.examples.map(" ".join))
        tables["curves"] = self.curves.astype(object).where(self.curves.notna(), None)
        return {name: sheet_of(table) for name, table in tables.items()}

    def to_html(self, lang: str = "en", command: str | None = None) -> str:
        return render(
            "pruning.html",
            lang,
            styles=["pruning.css"],
            report=self,
            command=command,
            deepest_fall=DEEPEST_FALL,
            rows={name: getattr(self, name)[:ROWS_ON_PAGE].to_dict("records") for name in TABLES},
            by_cutoff=self.chart("cutoff", lang),
            by_size=self.chart("size", lang),
            stopword_link="data:text/plain;charset=utf-8," + quote(self.stopword_list()),
        )

    def chart(self, curve: str, lang: str) -> LineChart:
        floor = self.best["accuracy"] - self.best["standard_error"]
        table = self.curves[self.curves.curve == curve]
        table = table[table.recommended | (table.accuracy >= table.accuracy.max() - DEEPEST_FALL)]
        column = "min_df" if curve == "cutoff" else "terms"
        lines = [
            Series(model, [chart_point(row, column, lang) for row in rows.to_dict("records")])
            for model, rows in table.groupby("model", sort=False)
        ]
        ends = [Point(x, floor) for x in (table[column].min(), table[column].max())]
        guide = Series(translate(lang, "best − 1 SE", "最良 − 1標準誤差"), ends, guide=True)
        x = (
            Axis(translate(lang, "Fewest documents (min_df)", "最小文書数（min_df）"), log=True)
            if curve == "cutoff"
            else Axis(translate(lang, "Terms in the vocabulary", "語彙数"), ",d", log=True)
        )
        y = Axis(translate(lang, "Held-out accuracy", "交差検証の正解率"), ".1%")
        return LineChart(x, y, [*lines, guide])


def chart_point(row: dict[str, Any], column: str, lang: str) -> Point:
    accuracy, error = row["accuracy"], row["standard_error"]
    size = translate(lang, f"{row['terms']:,} terms", f"語彙数 {row['terms']:,}")
    note = size if column == "min_df" else f"min_df {row['min_df']}"
    return Point(
        row[column],
        accuracy,
        max(accuracy - error, 0),
        min(accuracy + error, 1),
        note,
        row["recommended"],
    )


def check_stopword_name(path: StrPath) -> None:
    if Path(path).suffix.lower() != ".txt" or not Path(path).resolve().parent.is_dir():
        raise JpnbError(f"{path}: cannot take stopwords. Name a .txt in a folder that exists.")


def prune(
    texts: Texts,
    labels: Iterable[Label] | None = None,
    *,
    classifier: Classifier | None = None,
    models: Iterable[str] = MODELS,
    folds: int = FOLDS,
) -> PruningReport:
    """Find the smallest vocabulary that is as accurate as any, under `classifier`'s settings."""
    names = [models] if isinstance(models, str) else models
    study = study_pruning(texts, labels, (classifier or Classifier()).but(), names, folds)
    return PruningReport(**vars(study))
