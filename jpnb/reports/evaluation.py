"""`evaluate`: how good are the models really, and can the corpus be trusted?"""

from collections.abc import Callable, Sequence
from numbers import Integral, Real
from typing import Any

import pandas as pd

from jpnb import limits
from jpnb._utils.files import StrPath
from jpnb._utils.json import jsonable
from jpnb._utils.labels import Label
from jpnb.errors import JpnbError
from jpnb.evaluation.candidates import Models, classifiers_for, suitable
from jpnb.evaluation.compare import Findings, Study
from jpnb.evaluation.dataset import Dataset
from jpnb.reports.export import save_report, sheet_of
from jpnb.reports.html.evaluation import evaluation_page
from jpnb.settings import check_range
from jpnb.sources import Corpus, Source
from jpnb.sources.tables.writing import Rows
from jpnb.training.fit import check_labels

PER_MODEL = ("labels", "confusions", "reliability")
OF_THE_CORPUS = ("giveaways", "suspects", "conflicts", "duplicates")


class Evaluation(Findings):
    """The result of `evaluate`. Its tables are DataFrames."""

    def confusion_matrix(self, model: str | None = None) -> pd.DataFrame:
        """A row for each given label and a column for each prediction; by default, the best's."""
        if model is not None and model not in self.models.index:
            raise JpnbError(f"{model!r} was not evaluated. Choose from {list(self.models.index)}.")
        cells = self.confusions[self.confusions.model == (model or self.best)]
        matrix = cells.pivot(index="label", columns="predicted", values="documents")
        labels = self.design["labels"]
        return matrix.reindex(index=labels, columns=labels).fillna(0).astype(int)

    def to_dict(self) -> dict[str, Any]:
        """All but `predictions` and `trade_off`, in the types that strict JSON has."""
        models = self.models.to_dict("index")
        for table in PER_MODEL:
            for name, rows in getattr(self, table).groupby("model"):
                models[name][table] = rows.drop(columns="model").to_dict("records")
        for name, point in self.thresholds.to_dict("index").items():
            models[name]["threshold"] = point
        tables = {table: getattr(self, table).to_dict("records") for table in OF_THE_CORPUS}
        return jsonable(
            self.design
            | {"best": self.best, "tied": self.tied, "beats_baseline": self.beats_baseline}
            | {"models": models, "baseline": self.baseline}
            | {"learning_curve": self.learning_curve.to_dict("records")}
            | {"health": self.health | tables}
        )

    def to_html(self, lang: str = "en") -> str:
        return evaluation_page(self, lang)

    def save(self, path: StrPath, *, lang: str = "en") -> None:
        """Write a page (.html), the figures (.json), the models (.csv) or every table (.xlsx)."""
        save_report(path, page=lambda: self.to_html(lang), data=self.to_dict, sheets=self._sheets)

    def _sheets(self) -> dict[str, Rows]:
        tables = {"models": self.models.join(self.thresholds).reset_index()} | {
            name: getattr(self, name) for name in (*PER_MODEL, "learning_curve", *OF_THE_CORPUS)
        }
        return {name: sheet_of(table.map(as_cell)) for name, table in tables.items()}

    def __repr__(self) -> str:
        scores = ", ".join(f"{name} {value:.1%}" for name, value in self.models.accuracy.items())
        return f"<Evaluation: {scores}; baseline {self.baseline['accuracy']:.1%}>"


def as_cell(value: Any) -> Any:
    return " / ".join(value) if isinstance(value, list) else value


def evaluate(
    *sources: Source | Corpus,
    test: Source | Corpus | None = None,
    split_column: str | None = None,
    group_column: str | None = None,
    folds: int = 5,
    models: Models = None,
    textbook: bool = False,
    false_alarm_rate: float = 0.01,
    positive_label: Label | None = None,
    text_column: str | Sequence[str] | None = None,
    label_column: str | None = None,
    progress: Callable[[str], object] = lambda _: None,
    **settings: Any,
) -> Evaluation:
    """Compare models on the same held-out documents, and check the corpus's health.

    `test` or `split_column` gives a test set. Otherwise each of `folds` is held out in turn, and
    copies stay together, as do the rows that share a value in `group_column`.

    `models` names the models, which share `settings` and `textbook`; or it maps names of your own
    to classifiers. With two labels, each model gets the threshold on `positive_label` that keeps
    false alarms within `false_alarm_rate`. `progress` is told of each step.
    """
    check_range("folds", folds, Integral, 2, limits.FOLDS)
    # A rate of 1 was surely meant as 1%.
    check_range("false_alarm_rate", false_alarm_rate, Real, 0, 0.5)
    classifiers = classifiers_for(models, textbook, settings)
    data = Dataset.read(
        sources,
        test,
        split_column=split_column,
        group_column=group_column,
        text_column=text_column,
        label_column=label_column,
    )
    trained_labels = tuple(sorted(set(data.labels_of(data.codes[data.training_rows]))))
    for classifier in classifiers.values():
        check_labels(classifier, trained_labels)
    classifiers = suitable(classifiers, len(trained_labels), asked_for=models is not None)
    study = Study(data, classifiers, folds, progress)
    return Evaluation(**study.findings(positive_label, false_alarm_rate))
