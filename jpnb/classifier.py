"""`Classifier`, which ties the stages together."""

import operator
import threading
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from itertools import repeat
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from numpy.typing import NDArray

from jpnb._estimator import Estimator
from jpnb._utils.arrays import Floats
from jpnb._utils.files import StrPath, locked
from jpnb._utils.labels import Label
from jpnb.counting.batch import Batch
from jpnb.counting.pipeline import LabelledBatch, Texts, as_item, encode_stream, gather, is_single
from jpnb.errors import JpnbError, LimitError, NotTrainedError
from jpnb.models.base import log
from jpnb.persistence import model_file as store
from jpnb.scoring.features import FeatureSpec
from jpnb.scoring.prediction import Prediction, predictions
from jpnb.scoring.state import ModelState
from jpnb.settings import TEXTBOOK
from jpnb.text.mail_text import Content
from jpnb.training.incremental import (
    Forgotten,
    Learned,
    Lessons,
    Rule,
    adding,
    forgetting,
    learning,
    merge,
)

if TYPE_CHECKING:
    import pandas as pd

    from jpnb.inspection.explanation import Explanation
    from jpnb.inspection.token_trace import Token

# Held while a classifier changes. It is not an attribute, since a lock cannot be pickled.
CHANGING = threading.RLock()


class Classifier(Estimator):
    """Sorts Japanese texts and mail. `jpnb.Settings` describes the keyword arguments.

    >>> texts = ["当選しました", "賞金が当たりました", "会議の資料です", "明日の会議について"]
    >>> classifier = Classifier.textbook().fit(texts, ["spam", "spam", "ham", "ham"])
    >>> classifier.classify("会議は明日です").label
    'ham'
    """

    _state: ModelState | None = None
    _lessons: Lessons | None = None
    _has_new_settings = False

    @classmethod
    def textbook(cls, model: str = "multinomial", **settings: Any) -> Self:
        """Single words and raw counts, with no stopwords, weighting, tuning or calibration."""
        return cls(model, **TEXTBOOK | {k: v for k, v in settings.items() if v is not None})

    @classmethod
    def from_state(cls, state: ModelState) -> Self:
        classifier = cls(**state.requested.as_dict())
        classifier._state = state
        return classifier

    # Training

    def fit(self, texts: Texts, labels: Iterable[Label] | None = None) -> Self:
        """Start afresh, and count every row. A source's documents bring their own labels."""
        from jpnb.training.fit import train

        features = FeatureSpec.of(self)
        pieces = encode_stream(
            texts, features.analyzer, self, labels=labels, labelled=True, to_count=True
        )
        state = train(self.but(), features, pieces)
        with CHANGING:
            self._state, self._lessons, self._has_new_settings = state, None, False
        return self

    def partial_fit(
        self, texts: Texts, labels: Iterable[Label] | None = None, classes: object = None
    ) -> Self:
        """Count every row on top of what is known. New labels need no notice in `classes`."""
        self._teach(texts, labels, adding)
        return self

    def learn(self, texts: "Content | Texts", label: Label | Iterable[Label] = None) -> Learned:
        """Add one document or many. A known one is skipped, or moved if its label is new."""
        is_one_label = label is not None and (is_single(label) or not isinstance(label, Iterable))
        outcomes = self._teach(several(texts), repeat(label) if is_one_label else label, learning)
        return Learned(outcomes["added"], outcomes["moved"], outcomes["same"])

    def forget(self, texts: "Content | Texts") -> Forgotten:
        """Take one document or many out of the counts, exactly."""
        outcomes = self._teach(several(texts), None, forgetting)
        return Forgotten(outcomes["removed"], outcomes["same"])

    def _teach(self, texts: Texts, labels: Iterable[Label] | None, rule: Rule) -> Counter[str]:
        with CHANGING:
            if self._lessons is None or self._has_new_settings:
                self._lessons = Lessons(self.state_)
            analyzer, labelled = self._lessons.state_.features.analyzer, rule is not forgetting
            pieces = encode_stream(
                texts, analyzer, self, labels=labels, labelled=labelled, to_count=True
            )
            return self._lessons.take(pieces, rule)

    def merge(self, *others: "Classifier") -> Self:
        """Add other classifiers' counts to ours. Our settings stay."""
        with CHANGING:
            self._state = merge([self.state_, *(other.state_ for other in others)])
        return self

    def set_params(self, **changes: Any) -> Self:
        """Change settings. A trained model follows at once, unless the change needs `fit`."""
        with CHANGING:
            self._has_new_settings = True
            return super().set_params(**changes)

    @property
    def state_(self) -> ModelState:
        """The model as it stands, with every lesson and setting applied."""
        if self._lessons or self._has_new_settings or self._state is None:
            with CHANGING:
                if self._lessons:
                    self._state, self._lessons = self._lessons.settle(), None
                if self._state is None:
                    self._state = ModelState.empty(self.but())
                elif self._has_new_settings:
                    self._state = self._state.adjusted(self.but())
                self._has_new_settings = False
        return self._state

    # Answers

    def classify(self, text: Content) -> Prediction:
        """The answer for one text or mail."""
        [prediction] = self.classify_all([text])
        if prediction.refusal:
            raise LimitError(prediction.refusal)
        return prediction

    def classify_all(self, texts: Texts) -> Iterator[Prediction]:
        """Stream an answer for each document. One past a limit is unsure, with a `refusal`."""
        state = self.state_
        for piece in encode_stream(texts, state.features.analyzer, self):
            yield from predictions(state, piece)

    def predict(self, texts: Texts) -> NDArray[Any]:
        """The best label of each text, sure or not."""
        return self.classes_.take(self.predict_proba(texts).argmax(axis=1))

    def predict_proba(self, texts: Texts) -> Floats:
        """A row for each text, and a column for each of `classes_`."""
        return self._table(texts, lambda state, batch: state.score(batch).probabilities)

    def predict_log_proba(self, texts: Texts) -> Floats:
        return log(self.predict_proba(texts))

    def log_scores(self, texts: Texts) -> Floats:
        """ln of the model's own score, uncalibrated: the joint probability, or the χ² tail."""
        return self._table(texts, ModelState.log_scores)

    def _table(self, texts: Texts, compute: Callable[[ModelState, Batch], Floats]) -> Floats:
        state = self._ready()
        pieces = map(LabelledBatch.accepted, encode_stream(texts, state.features.analyzer, self))
        tables = [compute(state, piece.batch) for piece in pieces]
        return np.concatenate([np.empty((0, len(state.labels))), *tables])

    def score(self, texts: Texts, labels: Iterable[Label]) -> float:
        """The share of texts whose best label is right."""
        predicted, given = self.predict(texts).tolist(), list(labels)
        if not 0 < len(predicted) == len(given):
            raise JpnbError("Scoring needs some texts, and one label for each.")
        return float(sum(map(operator.eq, predicted, given)) / len(given))

    def explain(self, text: Content, against: Label | None = None) -> "Explanation":
        """The terms for the best label and for its rival, by default the runner-up."""
        from jpnb.inspection.explanation import explain

        return explain(self._ready(), as_item(0, text).content, against)

    def tokenize(self, text: Content) -> list["Token"]:
        """Each term of a text, in order, and why it is kept or dropped. Needs no training."""
        from jpnb.inspection.token_trace import tokenize

        return tokenize(self.state_, text)

    def encode(self, texts: Texts) -> Batch:
        """Tokenize once. The batch stands in for the texts wherever they are counted alike."""
        features = self.state_.features if self.__sklearn_is_fitted__() else FeatureSpec.of(self)
        return gather(texts, features.analyzer, self)

    # The model itself

    @property
    def classes_(self) -> NDArray[Any]:
        """The labels, sorted."""
        return np.array(self._ready().labels)

    def vocabulary_report(
        self, top: int | None = None, *, label: Label = None, against: Label = None
    ) -> "pd.DataFrame":
        """Each label's terms, the most telling first, with their log-odds and counts."""
        from jpnb.inspection.log_odds import log_odds_table

        return log_odds_table(self._ready(), top=top, label=label, against=against)

    def info(self) -> dict[str, Any]:
        """Labels, settings, thresholds, versions, and what tuning found."""
        from jpnb.inspection.info import describe

        return describe(self.state_)

    def save(self, path: StrPath, *, scoring_only: bool = False) -> None:
        """Write the model. For `scoring_only`, leave out dropped terms and the ledger."""
        store.save(self.state_.exported() if scoring_only else self.state_, path)

    def _ready(self) -> ModelState:
        state = self.state_
        if not state.labels:
            raise NotTrainedError("The classifier is not trained yet. Call fit or learn first.")
        return state

    def __sklearn_is_fitted__(self) -> bool:
        return bool(self._lessons or (self._state and self._state.labels))

    def __sklearn_tags__(self) -> Any:
        from sklearn.utils import ClassifierTags

        tags = super().__sklearn_tags__()
        tags.estimator_type, tags.classifier_tags = "classifier", ClassifierTags()
        tags.target_tags.required = True
        return tags


def several(texts: Any) -> Any:
    return [texts] if is_single(texts) or hasattr(texts, "content") else texts


def load(path: StrPath, *, analyzer: store.Function | None = None) -> Classifier:
    """Open a saved model. One that was made with your own `analyzer` needs it again."""
    return Classifier.from_state(store.load(path, analyzer))


@contextmanager
def edit(
    path: StrPath, *, create: Classifier | None = None, analyzer: store.Function | None = None
) -> Iterator[Classifier]:
    """Load a model and save it afterwards, while other writers wait. An error saves nothing.

    If there is no model at `path`, start from the classifier `create`.
    """
    if create is None and not Path(path).exists():
        raise JpnbError(
            f"{path}: there is no such model. Check the path, or start one with `jpnb learn` or "
            "jpnb.edit(path, create=jpnb.Classifier())."
        )
    with locked(path):
        is_new = create is not None and not Path(path).exists()
        classifier = create if create and is_new else load(path, analyzer=analyzer)
        before = classifier.state_
        yield classifier
        if is_new or classifier.state_ is not before:
            classifier.save(path)
