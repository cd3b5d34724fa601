"""What `evaluate` and `evaluate_saved` return, and the forms that it is saved in."""

from abc import ABC, abstractmethod
from typing import Any

import numpy as np
import pandas as pd

from jpnb._utils.files import StrPath, as_private_as
from jpnb._utils.json import jsonable
from jpnb._utils.labels import Label, require_label
from jpnb.errors import JpnbError
from jpnb.evaluation.evidence import Evidence, evidence_for
from jpnb.evaluation.result import EvaluationResult, Ranking
from jpnb.evaluation.tags import TagEvaluationResult, tag_lists
from jpnb.reports.advice import Step, label_advice, tag_advice
from jpnb.reports.export import check_report_name, save_report, sheet_of
from jpnb.reports.html.evaluation import evaluation_page, tag_page
from jpnb.reports.html.render import notebook_frame
from jpnb.sources.tables.writing import EXCEL_CELL_CHARACTERS, Rows

PER_MODEL = ("labels", "confusions", "reliability", "segments")
OF_THE_CORPUS = ("giveaways", "giveaway_columns", "suspects", "conflicts", "duplicates")


class Report(Ranking, ABC):
    """The ways to show and save an evaluation."""

    @abstractmethod
    def to_dict(self, command: str | None = None) -> dict[str, Any]: ...

    @abstractmethod
    def to_html(self, lang: str = "en", command: str | None = None) -> str: ...

    @abstractmethod
    def advice(self, lang: str = "en", command: str | None = None) -> list[Step]: ...

    @abstractmethod
    def _tables(self) -> dict[str, pd.DataFrame]: ...

    def save(self, path: StrPath, *, lang: str = "en", command: str | None = None) -> None:
        """Write the report. It is as private as the files that it was made from.

        Parameters
        ----------
        path : str or Path
            Its ending chooses a page (.html), the figures (.json), a row for each model (.csv,
            .tsv), or every table and every held-out answer (.xlsx).
        lang : {"en", "ja"}
            The page's language.
        command : str, optional
            The command line to recommend. By default, the page shows Python.
        """
        with as_private_as(self.data.paths):
            save_report(
                path,
                page=lambda: self.to_html(lang, command),
                data=lambda: self.to_dict(command),
                sheets=lambda: self._sheets(whole=check_report_name(path) == ".xlsx"),
            )

    def _model_table(self) -> pd.DataFrame:
        return self.models.reset_index()

    def _sheets(self, *, whole: bool) -> dict[str, Rows]:
        tables = {"models": self._model_table()} | (self._tables() if whole else {})
        return {name: sheet_of(table.map(as_cell)) for name, table in tables.items()}

    def _summary(
        self, per_model: tuple[str, ...], of_the_corpus: tuple[str, ...]
    ) -> dict[str, Any]:
        models = self.models.to_dict("index")
        for name, figures in models.items():
            for table in per_model:
                rows = getattr(self, table)
                figures[table] = rows[rows.model == name].drop(columns="model").to_dict("records")
        tables = {table: getattr(self, table).to_dict("records") for table in of_the_corpus}
        return (
            self.design
            | {"best": self.best, "tied": self.tied, "beats_baseline": self.beats_baseline}
            | {"models": models, "baseline": self.baseline, "health": self.health | tables}
        )

    def _python_command(self) -> str:
        return "" if self.recommended is None else f"jpnb.{self.recommended!r}.fit(texts, labels)"

    def _model_named(self, model: str | None) -> str:
        if model is not None and model not in self.models.index:
            raise JpnbError(f"{model!r} was not evaluated. Choose from {list(self.models.index)}.")
        return self.best if model is None else model

    def _repr_html_(self) -> str:
        return notebook_frame(self.to_html())

    def __repr__(self) -> str:
        score = self.models.columns[0]
        scores = ", ".join(f"{name} {value:.1%}" for name, value in self.models[score].items())
        return f"<{type(self).__name__}: {scores}; baseline {self.baseline[score]:.1%}>"


class Evaluation(Report, EvaluationResult):
    """The result of `evaluate` or `evaluate_saved`. Its tables are DataFrames.

    Attributes
    ----------
    best, tied : str, list of str
        The most accurate model, and the others that it does not beat by more than noise.
    models : DataFrame
        A row of scores for each model, indexed by its name, the best first.
    recommended : Classifier or None
        The best model's settings with its threshold, ready to `fit`. None for saved models.
    design : dict
        What was held out, and how.
    baseline, beats_baseline : dict, bool
        How always answering the commonest label does, and whether the best model beats that.
    labels, confusions, reliability : DataFrame
        For each model: precision and recall, the filled cells of the confusion matrix, and how
        often each band of probability is right.
    segments : DataFrame
        Each model's scores for each value of the `by` columns, or for each period of time.
    learning_curve : DataFrame
        The best model's accuracy as its training documents double.
    trade_off, thresholds : DataFrame
        With two labels: each model's curve of false alarms against misses, and its threshold.
    predictions : DataFrame
        The best model's answer for each held-out document. `documents` adds texts and evidence.
    health : dict
        The totals of the tables below, and the best model's accuracy without the leaks.
    duplicates, conflicts, suspects : DataFrame
        Copies, texts that have two labels, and labels that are probably wrong.
    giveaways, giveaway_columns : DataFrame
        Phrases and feature columns that give a label away.
    """

    def confusion_matrix(self, model: str | None = None) -> pd.DataFrame:
        """Count the held-out documents by their label and their prediction.

        Parameters
        ----------
        model : str, optional
            By default, the best.

        Returns
        -------
        DataFrame
            A row for each given label, and a column for each predicted one.
        """
        cells = self.confusions[self.confusions.model == self._model_named(model)]
        matrix = cells.pivot(index="label", columns="predicted", values="documents")
        labels = self.design["labels"]
        return matrix.reindex(index=labels, columns=labels).fillna(0).astype(int)

    def documents(
        self,
        label: Label | None = None,
        predicted: Label | None = None,
        *,
        model: str | None = None,
    ) -> pd.DataFrame:
        """Return held-out documents, such as those in one cell of the confusion matrix.

        Parameters
        ----------
        label, predicted : label, optional
            Keep only the documents with this given label, and with this prediction.
        model : str, optional
            By default, the best.

        Returns
        -------
        DataFrame
            `id`, `label`, `predicted`, `probability`, `unsure` and the whole `text`. Every error,
            and the first right answers, also have the phrases `for_predicted` and `for_rival`.
            The `rival` is the given label or, if that was predicted, the runner-up.
        """
        name, data = self._model_named(model), self.data
        chosen = self.answers[name].predictions
        chosen = chosen.take(chosen.rows.argsort())
        for wanted, field in ((label, "truth"), (predicted, "predicted")):
            if wanted is not None:
                code = data.labels.index(require_label(wanted, data.labels))
                chosen = chosen.take(getattr(chosen, field) == code)
        places = list(map(self.answers[name].explained.get, chosen.rows.tolist()))
        found = evidence_for(data, self.answers, [(name, at) for at in places if at is not None])
        evidence = [Evidence([], []) if at is None else found[name, at] for at in places]
        rivals = data.labels_of(self.answers[name].ranked_terms.rivals)
        columns = {
            "id": data.ids_of(chosen.rows),
            "label": data.labels_of(chosen.truth),
            "predicted": data.labels_of(chosen.predicted),
            "probability": chosen.confidence,
            "unsure": ~chosen.is_sure,
            "for_predicted": [each.for_predicted for each in evidence],
            "rival": pd.Series([None if at is None else rivals[at] for at in places], dtype=object),
            "for_rival": [each.for_rival for each in evidence],
            "text": [data.texts[row] for row in chosen.rows],
        }
        return pd.DataFrame(columns)

    def to_dict(self, command: str | None = None) -> dict[str, Any]:
        """Return all but `predictions` and `trade_off`, in the types that strict JSON has.

        Parameters
        ----------
        command : str, optional
            The command line to recommend.
        """
        summary = self._summary(PER_MODEL, OF_THE_CORPUS)
        for name, point in self.thresholds.to_dict("index").items():
            summary["models"][name]["threshold"] = point
        curve = self.learning_curve.to_dict("records")
        result: dict[str, Any] = jsonable(summary | {"learning_curve": curve, "command": command})
        return result

    def to_html(self, lang: str = "en", command: str | None = None) -> str:
        """Return one page that works offline. The parameters are those of `save`."""
        return evaluation_page(self, self.advice(lang, command), lang)

    def advice(self, lang: str = "en", command: str | None = None) -> list[Step]:
        """Return the steps that the page begins with. Each has a `text` and a `command`."""
        return label_advice(self, lang, command or self._python_command())

    def _model_table(self) -> pd.DataFrame:
        return self.models.join(self.thresholds).reset_index()

    def _tables(self) -> dict[str, pd.DataFrame]:
        answers = self.documents()
        answers.insert(1, "fold", self.predictions.fold)
        for name, each in list(self.answers.items())[1:]:
            other = each.predictions.take(np.argsort(each.predictions.rows))
            answers[f"{name}: predicted"] = self.data.labels_of(other.predicted)
            answers[f"{name}: probability"] = other.confidence
        names = (*PER_MODEL, "learning_curve", *OF_THE_CORPUS)
        return {name: getattr(self, name) for name in names} | {"predictions": answers}


class TagEvaluation(Report, TagEvaluationResult):
    """The result of `evaluate(tags=True)`, or of `evaluate_saved` for taggers.

    Attributes
    ----------
    models : DataFrame
        For each model, the best first: `micro_f1` with its interval, `macro_f1`, `precision`,
        `recall`, and `accuracy`, which is the share of documents with exactly the right tags.
    labels : DataFrame
        For each model and tag: `precision`, `recall`, `f1`, and how often it was `missed` and
        wrongly `added`.
    predictions : DataFrame
        Each held-out document's tags as given (`label`), and as the best model `predicted`.
    baseline : dict
        How giving the commonest tags to every document does.
    best, tied, beats_baseline, recommended, design, segments, health, duplicates, conflicts
        As in `Evaluation`, with micro-F1 in place of accuracy.
    """

    def to_dict(self, command: str | None = None) -> dict[str, Any]:
        """Return all but `predictions`, in the types that strict JSON has."""
        summary = self._summary(("labels", "segments"), ("conflicts", "duplicates"))
        result: dict[str, Any] = jsonable(summary | {"command": command})
        return result

    def to_html(self, lang: str = "en", command: str | None = None) -> str:
        """Return one page that works offline. The parameters are those of `save`."""
        return tag_page(self, self.advice(lang, command), lang)

    def advice(self, lang: str = "en", command: str | None = None) -> list[Step]:
        """Return the steps that the page begins with. Each has a `text` and a `command`."""
        return tag_advice(self, lang, command or self._python_command())

    def _tables(self) -> dict[str, pd.DataFrame]:
        rows = self.answers[self.best].rows
        order, answers = rows.argsort(), self.predictions.copy()
        answers["text"] = [self.data.texts[row] for row in rows[order]]
        for name, each in list(self.answers.items())[1:]:
            given = tag_lists(each.predictions.predicted[order], self.design["labels"])
            answers[f"{name}: predicted"] = given
        names = "labels", "segments", "conflicts", "duplicates"
        return {name: getattr(self, name) for name in names} | {"predictions": answers}


def as_cell(value: Any) -> Any:
    """Return a list as one text, and cut a text that Excel could not hold."""
    if isinstance(value, list | tuple):
        return " / ".join(map(str, value))
    if isinstance(value, str) and len(value) > EXCEL_CELL_CHARACTERS // 2:
        # Excel counts in UTF-16, where an emoji is two characters.
        units = value.encode("utf-16-le", "replace")
        if len(units) > 2 * EXCEL_CELL_CHARACTERS:
            return units[: 2 * EXCEL_CELL_CHARACTERS - 2].decode("utf-16-le", "ignore") + "…"
    return value
