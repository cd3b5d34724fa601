"""`Classifier`, the estimator that ties the stages together."""

import threading
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from itertools import repeat
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from numpy.typing import NDArray

import jpnb
from jpnb._estimator import Estimator, RoutesMetadata, accepting_texts_and_labels, not_fitted
from jpnb._utils.arrays import Floats
from jpnb._utils.files import StrPath, locked
from jpnb._utils.labels import Label, LabelMatcher, as_label
from jpnb.counting.batch import Batch, Record, encode
from jpnb.counting.inputs import Row, Texts, as_items, column, is_single
from jpnb.counting.pipeline import LabelledBatch, encode_stream, gather
from jpnb.errors import JpnbError, LimitError
from jpnb.persistence import model_file
from jpnb.persistence.header import Function
from jpnb.scoring.features import FeatureSpec
from jpnb.scoring.prediction import Prediction, predictions
from jpnb.scoring.state import ModelState, Scored
from jpnb.scoring.word_lists import with_files_read
from jpnb.settings import (
    MODEL_PARAMETERS,
    TERM_PARAMETERS,
    TEXTBOOK,
    Parameters,
    Settings,
    documenting,
    unshared,
)
from jpnb.text.mail_text import Content

if TYPE_CHECKING:
    import pandas as pd

    from jpnb.inspection.explanation import Explanation
    from jpnb.inspection.token_trace import Token
    from jpnb.training.incremental import Action, Forgotten, Learned, PendingUpdates


@documenting(MODEL_PARAMETERS, TERM_PARAMETERS)
class Classifier(Parameters, Estimator, RoutesMetadata):
    """Sorts Japanese texts and mail, as a scikit-learn estimator.

    A parameter left at None is chosen on held-out folds, and chosen again as the model changes.
    One that you set is never changed. Assigning to a trained classifier's parameter takes effect
    at its next use. One classifier can serve many threads.

    Parameters
    ----------
    {parameters}

    Attributes
    ----------
    classes_ : ndarray
        The labels, sorted.
    path_ : Path or None
        The file that it was loaded from.

    Examples
    --------
    >>> texts = ["当選しました", "賞金が当たりました", "会議の資料です", "明日の会議について"]
    >>> classifier = Classifier.textbook().fit(texts, ["spam", "spam", "ham", "ham"])
    >>> classifier.classify("会議は明日です").label
    'ham'
    """

    path_: Path | None = None
    _state: ModelState | None = None
    _pending: "PendingUpdates | None" = None
    _assigned: frozenset[str] = frozenset()
    """The parameters that were assigned since the state was made."""

    @property
    def _lock(self) -> threading.RLock:
        """Held while this classifier changes."""
        return vars(self).setdefault("_own_lock", threading.RLock())

    def __getstate__(self) -> dict[str, Any]:
        # A copy must not share the waiting updates, nor hold a document that they forget.
        with self._lock:
            self._apply_pending()
            return {name: value for name, value in vars(self).items() if name != "_own_lock"}

    def __setattr__(self, name: str, value: Any) -> None:
        if self._state is None or name not in self.__dataclass_fields__:
            super().__setattr__(name, value)
            return
        with self._lock:
            super().__setattr__(name, value)
            self._assigned |= {name}

    @classmethod
    def textbook(cls, model: str = "multinomial", **settings: Any) -> Self:
        """Return a classifier of single words and raw counts, as in the textbooks.

        It has no stopwords, weighting, tuning or calibration.

        Parameters
        ----------
        model : str
            The kind of model.
        **settings
            Parameters that differ from the preset.
        """
        return cls(model, **TEXTBOOK | {k: v for k, v in settings.items() if v is not None})

    @classmethod
    def from_state(cls, state: ModelState) -> Self:
        """Return a classifier whose `state_` is this."""
        parameters = unshared(state.requested.as_dict())
        del parameters["tags"]
        classifier = cls(**parameters)
        classifier._state = state
        return classifier

    # Training

    @accepting_texts_and_labels
    def fit(
        self,
        X: Texts = (),
        y: Iterable[Label] | None = None,
        sample_weight: Iterable[int] | None = None,
        *,
        unlabelled: Texts | None = None,
        keywords: Any = None,
    ) -> Self:
        """Train afresh.

        Parameters
        ----------
        X : iterable, corpus, DataFrame or batch
            Texts, mails or a source's documents. Also called `texts`.
        y : iterable, optional
            A label for each, unless they bring their own. Also called `labels`.
        sample_weight : iterable of int, optional
            How many times each counts.
        unlabelled : iterable, corpus or DataFrame, optional
            More texts of the same kind, which have no label.
        keywords : dict or path, optional
            In place of the parameter of that name. With keywords, X may be left out.

        Returns
        -------
        self
        """
        from jpnb.training.fit import train

        requested = Settings.of(self)
        requested = with_files_read(requested.but(keywords=keywords) if keywords else requested)
        state = train(requested, X, y, sample_weight, unlabelled)
        with self._lock:
            self._state, self._pending, self._assigned = state, None, frozenset()
        return self

    @accepting_texts_and_labels
    def partial_fit(
        self,
        X: Texts,
        y: Iterable[Label] | None = None,
        classes: object = None,
        sample_weight: Iterable[int] | None = None,
    ) -> Self:
        """Count every row on top of what is known. If it raises, nothing is counted.

        Parameters
        ----------
        X, y, sample_weight
            As for `fit`.
        classes : optional
            Ignored: new labels need no notice.

        Returns
        -------
        self
        """
        self._update("add", X, y, sample_weight)
        return self

    def learn(
        self, texts: "Content | Texts", label: Label | Iterable[Label] | None = None
    ) -> "Learned":
        """Add one document or many. A known one is skipped, or moved if its label is new.

        If it raises, nothing is learned.

        Parameters
        ----------
        texts : document or iterable
            A text or a mail, or several.
        label : label or iterable, optional
            One label for them all, or one for each, unless they bring their own.

        Returns
        -------
        Learned
            How many were `added`, `moved` and `skipped`.
        """
        from jpnb.training.incremental import Learned

        is_one_label = label is not None and (is_single(label) or not isinstance(label, Iterable))
        outcomes = self._update("learn", several(texts), repeat(label) if is_one_label else label)
        return Learned(outcomes["added"], outcomes["moved"], outcomes["same"])

    def forget(self, texts: "Content | Texts") -> "Forgotten":
        """Take one document or many out of the model, with all their copies.

        Parameters
        ----------
        texts : document or iterable
            A text or a mail, or several.

        Returns
        -------
        Forgotten
            How many were `forgotten`, and how many were `unknown`.
        """
        from jpnb.training.incremental import Forgotten

        outcomes = self._update("forget", several(texts))
        return Forgotten(outcomes["removed"], outcomes["same"])

    def _update(
        self, action: "Action", texts: Texts, labels: Any = None, weights: Any = None
    ) -> Counter[str]:
        from jpnb.training.incremental import PendingUpdates

        with self._lock:
            pending = self._pending
            if pending is None or self._assigned:
                pending = PendingUpdates(self.state_)
            outcomes = pending.take(action, texts, labels, weights)
            self._pending = pending
            return outcomes

    def merge(self, *others: "Classifier") -> Self:
        """Add other classifiers' documents to ours, and tune again. Our settings stay.

        Parameters
        ----------
        *others : Classifier
            They must count text as this one does.

        Returns
        -------
        self
        """
        from jpnb.training.merging import merge

        if not all(isinstance(other, Classifier) for other in others):
            raise JpnbError("Give merge classifiers, as in merge(jpnb.load(path), *more).")
        states = [other.state_ for other in others]
        with self._lock:
            self._state = merge([self.state_, *states])
        return self

    @property
    def state_(self) -> ModelState:
        """The fitted state, with every update and every assigned parameter applied."""
        if self._pending or self._assigned or self._state is None:
            with self._lock:
                self._apply_pending()
                if self._state is None:
                    self._state = ModelState.empty(with_files_read(Settings.of(self)))
                elif self._assigned:
                    from jpnb.training.adjust import adjust

                    changes = {name: getattr(self, name) for name in self._assigned}
                    self._state, self._assigned = (
                        adjust(self._state, unshared(changes)),
                        frozenset(),
                    )
        return self._state

    def _apply_pending(self) -> None:
        if self._pending:
            self._state, self._pending = self._pending.apply(), None

    # Answers

    def classify(self, text: Row) -> Prediction:
        """Return the answer for one document.

        Parameters
        ----------
        text : str, Mail, bytes or email.message.Message
            A text or a mail. For a model with feature columns, a dict of one row's cells.

        Returns
        -------
        Prediction
        """
        state = self.state_
        [item] = as_items([text], state.requested)
        batch = encode(state.features.analyzer, [item.content], to_count=False)
        [prediction] = self._answers(state.score(batch), state, [item.id], batch)
        if prediction.refusal:
            raise LimitError(prediction.refusal)
        return prediction

    def classify_all(self, texts: Texts, *, why: int = 0) -> Iterator[Prediction]:
        """Stream an answer for each document. One past a limit is unsure, with a `refusal`.

        Parameters
        ----------
        texts : iterable, corpus, DataFrame or batch
            The documents.
        why : int, default 0
            How many of its strongest words each answer should list as `why`.

        Yields
        ------
        Prediction
        """
        state = self.state_
        analyzer, describe = state.features.analyzer, None
        if why:
            from jpnb.inspection.strongest import strongest_words

            describe = partial(strongest_words, state, why)
        for documents in encode_stream(texts, analyzer, state.requested, describe=describe):
            scored = state.score(documents.batch)
            answers = self._answers(scored, state, documents.ids, documents.batch)
            if why:
                words = documents.descriptions
                answers = (replace(a, why=w) for a, w in zip(answers, words, strict=True))
            yield from answers

    def _answers(
        self, scored: Scored, state: ModelState, ids: list[Any], batch: Batch
    ) -> Iterator[Any]:
        return predictions(state, scored, ids, batch.refusals)

    @accepting_texts_and_labels
    def predict(self, X: Texts) -> NDArray[Any]:
        """Return the best label of each document, sure or not.

        Parameters
        ----------
        X : iterable, corpus, DataFrame or batch
            The documents. Also called `texts`.
        """
        # One state for both, since another thread may add a label meanwhile.
        state = self._fitted()
        return np.array(state.classes).take(self._table(X, state, log_probabilities).argmax(axis=1))

    @accepting_texts_and_labels
    def predict_proba(self, X: Texts) -> Floats:
        """Return probabilities: a row for each document, and a column for each of `classes_`.

        Parameters
        ----------
        X : iterable, corpus, DataFrame or batch
            The documents. Also called `texts`.
        """
        return np.exp(self.predict_log_proba(X))

    @accepting_texts_and_labels
    def predict_log_proba(self, X: Texts) -> Floats:
        """Return the logarithms of `predict_proba`, finite even where it rounds to zero.

        Parameters
        ----------
        X : iterable, corpus, DataFrame or batch
            The documents. Also called `texts`.
        """
        return self._table(X, self._fitted(), log_probabilities)

    def log_scores(self, texts: Texts) -> Floats:
        """Return ln of the model's own score, uncalibrated: the joint probability, or the χ² tail.

        Parameters
        ----------
        texts : iterable, corpus, DataFrame or batch
            The documents.
        """
        return self._table(texts, self._fitted(), ModelState.log_scores)

    def _table(
        self, texts: Texts, state: ModelState, compute: Callable[[ModelState, Batch], Floats]
    ) -> Floats:
        tables = [compute(state, each.batch) for each in self._accepted(texts, state)]
        return np.concatenate(tables or [np.empty((0, len(state.classes)))])

    def _accepted(self, texts: Texts, state: ModelState) -> Iterator[LabelledBatch]:
        batches = encode_stream(texts, state.features.analyzer, state.requested)
        return map(LabelledBatch.accepted, batches)

    @accepting_texts_and_labels
    def score(
        self, X: Texts, y: Iterable[Label], sample_weight: Iterable[float] | None = None
    ) -> float:
        """Return the share of documents whose best label is right.

        Parameters
        ----------
        X : iterable, corpus, DataFrame or batch
            The documents. Also called `texts`.
        y : iterable
            Their labels. 1, 1.0 and "1" are the same label. Also called `labels`.
        sample_weight : iterable of float, optional
            How much each counts.
        """
        predicted, given = self.predict(X).tolist(), list(map(as_label, column(y, "labels")))
        if not 0 < len(predicted) == len(given):
            raise JpnbError("Scoring needs some texts, and one label for each.")
        match = LabelMatcher(self.state_.labels)
        right = [best == match(label) for best, label in zip(predicted, given, strict=True)]
        return float(np.average(right, weights=None if sample_weight is None else [*sample_weight]))

    def explain(self, text: Row, against: Label | None = None) -> "Explanation":
        """Return the evidence for a document's best label, and for a rival.

        Parameters
        ----------
        text : str, Mail, bytes or email.message.Message
            A text or a mail. For a model with feature columns, a dict of one row's cells.
        against : label, optional
            The rival. By default, the runner-up.

        Returns
        -------
        Explanation
        """
        from jpnb.inspection.explanation import explain

        return explain(self._fitted(), self._content(text), against)

    def _content(self, document: Any) -> "Content | Record":
        return next(as_items([document], self.state_.requested)).content

    def tokenize(self, text: Content) -> list["Token"]:
        """Return each term of a text, in order, and why it is kept or dropped.

        Parameters
        ----------
        text : str, Mail, bytes or email.message.Message
            A text or a mail. The classifier need not be trained.
        """
        from jpnb.inspection.token_trace import tokenize

        return tokenize(self.state_, text)

    def encode(self, texts: Texts) -> Batch:
        """Tokenize once, into a batch that stands in for the texts wherever they count alike.

        Parameters
        ----------
        texts : iterable, corpus or DataFrame
            The documents.
        """
        features = self.state_.features if self.__sklearn_is_fitted__() else FeatureSpec.of(self)
        return gather(texts, features.analyzer, Settings.of(self))

    # The model itself

    @property
    def classes_(self) -> NDArray[Any]:
        """The labels, sorted."""
        return np.array(self._fitted().classes)

    def vocabulary_report(
        self, top: int | None = None, *, label: Label | None = None, against: Label | None = None
    ) -> "pd.DataFrame":
        """Return each label's terms, the most telling first, with their log-odds and counts.

        Parameters
        ----------
        top : int, optional
            How many readable terms to list for each label. By default, every kept word and pair.
        label : label, optional
            The only label to list.
        against : label, optional
            The label to compare with, in place of all the rest.
        """
        from jpnb.inspection.log_odds import log_odds_table

        return log_odds_table(self._fitted(), top=top, label=label, against=against)

    def info(self) -> dict[str, Any]:
        """Return the labels, settings, thresholds and versions, and what tuning measured."""
        from jpnb.inspection.info import describe

        return describe(self.state_)

    def save(self, path: StrPath, *, scoring_only: bool = False) -> None:
        """Write the model.

        Parameters
        ----------
        path : str or Path
            The file. It is replaced in one step.
        scoring_only : bool, default False
            Whether to leave out dropped terms, the ledger and the sample, so that it cannot learn.
        """
        state = self.state_
        if state.ledger is None and self.path_ and Path(path).resolve() == self.path_.resolve():
            model_file.refuse_to_lose_documents(path)
        model_file.save(state.for_scoring_only() if scoring_only else state, path)

    def _fitted(self) -> ModelState:
        state = self.state_ if self._state or self._pending else None
        if state is None or not state.labels:
            raise not_fitted("The classifier is not trained yet. Call fit or learn first.")
        return state

    def __sklearn_is_fitted__(self) -> bool:
        pending, state = self._pending, self._state
        return bool(pending.labels_with() if pending else state and state.labels)

    def __sklearn_tags__(self) -> Any:
        from sklearn.utils import ClassifierTags

        tags = super().__sklearn_tags__()
        tags.estimator_type, tags.classifier_tags = "classifier", ClassifierTags()
        tags.target_tags.required = True
        return tags


def log_probabilities(state: ModelState, batch: Batch) -> Floats:
    return state.score(batch).log_probabilities


def several(texts: Any) -> Any:
    return [texts] if is_single(texts) or isinstance(texts, dict) or is_document(texts) else texts


def is_document(given: object) -> bool:
    return isinstance(given, tuple) and hasattr(given, "content")


def load(
    path: StrPath, *, analyzer: Function | None = None, scoring_only: bool = False
) -> Classifier:
    """Open a saved model.

    Parameters
    ----------
    path : str or Path
        The file, of this release's format or any earlier one.
    analyzer : callable, optional
        The function that the model was made with, if any: a file holds no code.
    scoring_only : bool, default False
        Whether to skip the ledger and the sample. That is quicker, but the model cannot learn.

    Returns
    -------
    Classifier or Tagger
    """
    state, kind = model_file.load(path, analyzer, scoring_only=scoring_only), Classifier
    if state.requested.tags:
        kind = jpnb.Tagger
    classifier = kind.from_state(state)
    classifier.path_ = Path(path).absolute()
    return classifier


@contextmanager
def edit(
    path: StrPath, *, create: Classifier | None = None, analyzer: Function | None = None
) -> Iterator[Classifier]:
    """Load a model and save it afterwards, while other writers wait. An error saves nothing.

    Parameters
    ----------
    path : str or Path
        The file.
    create : Classifier, optional
        What to start from if there is no such file.
    analyzer : callable, optional
        As for `load`.

    Yields
    ------
    Classifier
    """
    if create is None and not Path(path).exists():
        raise JpnbError(
            f"{path}: there is no such model. Check the path, or start one with `jpnb learn` or "
            "jpnb.edit(path, create=jpnb.Classifier())."
        )
    with locked(path):
        is_new = create is not None and not Path(path).exists()
        classifier = create if create is not None and is_new else load(path, analyzer=analyzer)
        before = classifier.state_
        yield classifier
        if is_new or classifier.state_ is not before:
            classifier.save(path)
