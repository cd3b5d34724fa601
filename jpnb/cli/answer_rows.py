"""How `classify` writes an answer, for a model of labels and for a model of tags."""

from abc import ABC, abstractmethod
from functools import cached_property
from typing import TYPE_CHECKING, Any

from jpnb._utils.labels import format_tags
from jpnb.cli.output import json_line

if TYPE_CHECKING:
    from jpnb import Classifier


class AnswerRows(ABC):
    """Turns predictions into JSON records and rows of cells."""

    guess_names: tuple[str, ...]
    """The prediction's attributes that say what the answer is."""

    def __init__(self, classifier: "Classifier", top: int | None) -> None:
        self.state, self.top = classifier.state_, top

    @abstractmethod
    def guess_cells(self, prediction: Any) -> list[Any]:
        """Return a cell for each of `guess_names`."""

    @abstractmethod
    def others(self, prediction: Any) -> list[tuple[Any, float]]:
        """Return those of the `top` likeliest classes that are not in the answer."""

    @abstractmethod
    def closest_call(self, prediction: Any) -> tuple[Any, float]:
        """Return the class that is most in doubt, and by how much it won or lost."""

    @cached_property
    def names(self) -> list[str]:
        return ["id", *self.guess_names, "unsure", "probabilities"]

    def record(self, prediction: Any) -> dict[str, Any]:
        record = {name: getattr(prediction, name) for name in self.names}
        if self.top:
            record["probabilities"] = dict(prediction.top(self.top))
        return record

    def csv_row(self, prediction: Any) -> list[Any]:
        record = self.record(prediction)
        as_json = (json_line(record[name]) for name in ("unsure", "probabilities"))
        return [prediction.id, *self.guess_cells(prediction), *as_json]

    def runners_up(self, prediction: Any) -> list[str]:
        """Return the cell for --top, or no cell without it."""
        if not self.top:
            return []
        return [", ".join(f"{name} {p:.3f}" for name, p in self.others(prediction))]


class LabelRows(AnswerRows):
    guess_names = ("label", "probability")

    def guess_cells(self, prediction: Any) -> list[Any]:
        return [prediction.label, prediction.probability]

    def others(self, prediction: Any) -> list[tuple[Any, float]]:
        return prediction.top(self.top)[1:]

    def closest_call(self, prediction: Any) -> tuple[Any, float]:
        runner_up = sum(p for _, p in prediction.top(2)[1:])
        return prediction.label, prediction.probability - runner_up

    def record(self, prediction: Any) -> dict[str, Any]:
        record = super().record(prediction)
        return record | {"scores": prediction.scores} if prediction.scores else record


class TagRows(AnswerRows):
    guess_names = ("tags",)

    def guess_cells(self, prediction: Any) -> list[Any]:
        return [format_tags(prediction.tags)]

    def others(self, prediction: Any) -> list[tuple[Any, float]]:
        return [each for each in prediction.top(self.top) if each[0] not in prediction.tags]

    def closest_call(self, prediction: Any) -> tuple[Any, float]:
        thresholds = self.state.thresholds
        margins = ((tag, abs(p - thresholds[tag])) for tag, p in prediction.probabilities.items())
        return min(margins, key=lambda each: each[1], default=(None, 0.0))
