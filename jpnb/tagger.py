"""`Tagger`, the classifier for documents that have any number of tags."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

import numpy as np

from jpnb._estimator import accepting_texts_and_labels
from jpnb._utils.labels import Label, parse_tags
from jpnb.classifier import Classifier, several
from jpnb.counting.batch import Batch
from jpnb.counting.inputs import Texts, column
from jpnb.errors import JpnbError
from jpnb.scoring.state import ModelState, Scored
from jpnb.scoring.tag_state import TagPrediction, TagState, tag_predictions
from jpnb.settings import MODEL_PARAMETERS, TERM_PARAMETERS, documenting
from jpnb.text.mail_text import Content

if TYPE_CHECKING:
    from jpnb.inspection.explanation import Explanation
    from jpnb.training.incremental import Learned


@documenting(MODEL_PARAMETERS.replace('default "multinomial"', 'default "auto"'), TERM_PARAMETERS)
@dataclass(eq=False, repr=False)
class Tagger(Classifier):
    """Gives each document any number of tags, with one tokenization and one model file.

    It has the methods of `Classifier`. Wherever they take a label, give a document's tags: a list,
    or a text such as "配送,返品". Answers are `TagPrediction`s. The model is "auto", "multinomial"
    or "nbsvm", and each of them can learn. "auto" adds a small hidden layer to the better of the
    other two. A prior, keywords, feature columns and the textbook's settings do not apply.

    Parameters
    ----------
    {parameters}

    Examples
    --------
    >>> texts = ["荷物が届かない", "返品したい", "届いた荷物を返品したい", "こんにちは"] * 2
    >>> tagger = Tagger().fit(texts, [["配送"], ["返品"], "配送,返品", []] * 2)
    >>> tagger.classify("返品します").top(1)[0][0]
    '返品'
    """

    model: str = "auto"
    gives_tags = True

    def learn(self, texts: "Content | Texts", label: Any = None) -> "Learned":
        """Add one document or many. A known one is skipped, or gets these tags in place of its old.

        Parameters
        ----------
        texts : document or iterable
            A text or a mail, or several.
        label : tags or iterable, optional
            For one document, its tags. For several, the tags of each, or one text for them all.

        Returns
        -------
        Learned
            How many were `added`, `moved` and `skipped`.
        """
        is_one = several(texts) is not texts and label is not None
        return super().learn(texts, [label] if is_one else label)

    def _answers(
        self, scored: Scored, state: ModelState, ids: list[Any], batch: Batch
    ) -> Iterator[TagPrediction]:
        return tag_predictions(state, scored, ids, batch.refusals)

    @accepting_texts_and_labels
    def predict(self, X: Texts) -> list[list[str]]:  # type: ignore[override]
        """Return each document's tags, the likeliest first.

        Parameters
        ----------
        X : iterable, corpus, DataFrame or batch
            The documents. Also called `texts`.
        """
        state = self._fitted()
        return [
            answer.tags
            for batch, ids, *_ in self._accepted(X, state)
            for answer in self._answers(state.score(batch), state, ids, batch)
        ]

    @accepting_texts_and_labels
    def score(
        self, X: Texts, y: Iterable[Any], sample_weight: Iterable[float] | None = None
    ) -> float:
        """Return micro-F1.

        Parameters
        ----------
        X : iterable, corpus, DataFrame or batch
            The documents. Also called `texts`.
        y : iterable
            The tags of each. Also called `labels`.
        sample_weight : iterable of float, optional
            How much each counts.
        """
        predicted, given = self.predict(X), list(map(parse_tags, column(y, "tags")))
        if not 0 < len(predicted) == len(given):
            raise JpnbError("Scoring needs some texts, and the tags of each.")
        pairs = zip(predicted, given, strict=True)
        counts = [(2 * len({*ours} & {*theirs}), len(ours) + len(theirs)) for ours, theirs in pairs]
        weights = None if sample_weight is None else [*sample_weight]
        right, either = np.average(counts, axis=0, weights=weights)
        return float(right / either) if either else 1.0

    def explain(self, text: Any, tag: Label | None = None) -> "Explanation":
        """Return the evidence for and against one tag of a document.

        Parameters
        ----------
        text : str, Mail, bytes or email.message.Message
            A text or a mail.
        tag : str, optional
            By default, the likeliest.

        Returns
        -------
        Explanation
            Its score is the tag's log-odds. Its prediction is unsure if the tag is not given.
        """
        from jpnb.inspection.explanation import explain

        answer: Any = self.classify(text)
        state = self._fitted_tags()
        one_tag = state.for_tag(answer.top(1)[0][0] if tag is None else tag)
        tag = one_tag.labels[0]
        explanation = explain(one_tag, self._content(text), label=tag)
        return replace(
            explanation, prediction=replace(explanation.prediction, unsure=tag not in answer.tags)
        )

    def for_tag(self, tag: Label) -> Classifier:
        """Return a classifier of one tag against "not" that tag, for reports. It cannot learn.

        Parameters
        ----------
        tag : str
            One of `classes_`.
        """
        classifier = Classifier.from_state(self._fitted_tags().for_tag(tag))
        classifier.path_ = self.path_
        return classifier

    def _fitted_tags(self) -> TagState:
        state = self._fitted()
        assert isinstance(state, TagState)
        return state

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        # scikit-learn would try to stratify a classifier's folds by label, which tags are not.
        tags.estimator_type = tags.classifier_tags = None
        return tags
