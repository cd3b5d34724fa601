"""The classifiers to compare, checked before any work is done."""

from collections.abc import Iterable, Mapping
from os import PathLike
from typing import Any, TypeAlias

import numpy as np

from jpnb._utils.labels import Label, LabelMatcher, sorted_labels
from jpnb.classifier import Classifier
from jpnb.errors import JpnbError
from jpnb.evaluation.dataset import Dataset, tags_in
from jpnb.models import model_class
from jpnb.scoring.defaults import resolve
from jpnb.scoring.thresholds import check_named_labels
from jpnb.scoring.word_lists import with_files_read
from jpnb.settings import Settings
from jpnb.tagger import Tagger
from jpnb.training.fit import check_labels

# The count-based models that are worth a try on any corpus.
DEFAULT_MODELS = ("multinomial", "bernoulli", "complement", "robinson")
DEFAULT_TAGGERS = ("auto", "multinomial")

Models: TypeAlias = str | Iterable[str] | Mapping[str, Classifier] | None


def classifiers_for(
    models: Models, textbook: bool, tags: bool, settings: dict[str, Any]
) -> dict[str, Classifier]:
    """Return an untrained classifier for each name."""
    if "model" in settings:
        raise JpnbError("Name the models to compare with models=[...], not with model=.")
    if isinstance(models, Mapping):
        refuse_trained(models.values())
        if textbook or settings or not all(isinstance(c, Classifier) for c in models.values()):
            raise JpnbError("Give each name in `models` a Classifier that has all its settings.")
        if any(each.gives_tags != tags for each in models.values()):
            raise JpnbError("With tags=True give only Taggers, and without it only Classifiers.")
        classifiers = {str(name): each for name, each in models.items()}
    else:
        Classifier().set_params(**settings)  # Refuses an unknown setting by name.
        given = (DEFAULT_TAGGERS if tags else DEFAULT_MODELS) if models is None else models
        names = [given] if isinstance(given, str) or not isinstance(given, Iterable) else [*given]
        refuse_trained(names)
        if not all(isinstance(name, str) for name in names):
            raise JpnbError('Give each classifier a name, as in models={"mine": classifier}.')
        kind = Tagger if tags else Classifier
        make = kind.textbook if textbook else kind
        classifiers = {name: make(name, **settings) for name in names}
    if not classifiers:
        raise JpnbError("There is no model to evaluate. Name one, or leave `models` out.")
    for classifier in classifiers.values():
        Settings.of(classifier)
    return classifiers


def refuse_trained(models: Iterable[object]) -> None:
    """Training them afresh would report figures of quite other models under their names."""
    for model in models:
        is_file = isinstance(model, PathLike) or (isinstance(model, str) and "." in model)
        if is_file or getattr(model, "__sklearn_is_fitted__", bool)():
            raise JpnbError(
                "evaluate trains each model afresh, so it would not score what this one has "
                "learned. To score it as it is, use jpnb.evaluate_saved (jpnb test). To compare "
                "its settings alone, give sklearn.base.clone(model)."
            )


def untrained_copy(classifier: Classifier, **changes: Any) -> Classifier:
    """Return a classifier of the same settings, less those that only say where it works."""
    return changed(classifier, workers=None, client=None, **changes)


def changed(classifier: Classifier, **changes: Any) -> Classifier:
    """Return an untrained classifier that differs from this one in some settings."""
    return type(classifier)(**classifier.get_params() | changes)


def shared_text_columns(classifiers: Mapping[str, Classifier]) -> tuple[str, ...]:
    """Return the `text_columns` setting. The documents are read once, so all must agree on it."""
    columns, *others = {tuple(Settings.of(each).text_columns) for each in classifiers.values()}
    if others:
        raise JpnbError(
            "The models have different text_columns, but all are given the same texts. Evaluate "
            "each choice of columns on its own."
        )
    return columns


def keyword_labels(classifier: Classifier) -> list[Label]:
    """Return the labels that keywords name. They may have no labelled document."""
    return list(with_files_read(Settings.of(classifier)).keywords) if classifier.keywords else []


def suitable(
    classifiers: dict[str, Classifier], data: Dataset, named: list[Label], *, asked_for: bool
) -> dict[str, Classifier]:
    """Refuse a model that cannot take the labels or the settings; leave out a default one.

    `named` are the labels that keywords add to those of the training documents.
    """
    given = data.labels_of(np.unique(data.codes[data.training_rows]))
    labels = sorted_labels([*given, *map(LabelMatcher(data.labels), named)])
    for classifier in classifiers.values():
        check_named_labels(classifier, tags_in(labels) if classifier.gives_tags else labels)
        if not classifier.gives_tags:
            check_labels(Settings.of(classifier), labels)
    if any(each.gives_tags for each in classifiers.values()):
        return classifiers
    usable, refusals = {}, []
    for name, classifier in classifiers.items():
        settings = resolve(Settings.of(classifier), {})
        # With two labels, each is the other's complement, and that model is multinomial again.
        if name == "complement" and len(labels) == 2 and not asked_for:
            continue
        try:
            model_class(settings.model)(settings, {}).check(len(labels))
            usable[name] = classifier
        except JpnbError as refusal:
            refusals.append(refusal)
    if refusals and (asked_for or not usable):
        raise refusals[0]
    return usable
