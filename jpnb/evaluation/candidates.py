"""The classifiers to compare, checked before any work is done."""

from collections.abc import Iterable, Mapping
from typing import Any, TypeAlias

from jpnb.classifier import Classifier
from jpnb.errors import JpnbError
from jpnb.models import model_class
from jpnb.scoring.defaults import resolve

# The count-based models that are worth a try on any corpus.
DEFAULT_MODELS = ("multinomial", "bernoulli", "complement", "robinson")

Models: TypeAlias = str | Iterable[str] | Mapping[str, Classifier] | None


def classifiers_for(
    models: Models, textbook: bool, settings: dict[str, Any]
) -> dict[str, Classifier]:
    if "model" in settings:
        raise JpnbError("Name the models to compare with models=[...], not with model=.")
    if isinstance(models, Mapping):
        if textbook or settings or not all(isinstance(c, Classifier) for c in models.values()):
            raise JpnbError("Give each name in `models` a Classifier that has all its settings.")
        classifiers = {str(name): each for name, each in models.items()}
    else:
        Classifier().set_params(**settings)  # Refuses an unknown setting by name.
        names = (
            DEFAULT_MODELS if models is None else [models] if isinstance(models, str) else models
        )
        make = Classifier.textbook if textbook else Classifier
        classifiers = {name: make(name, **settings) for name in names}
    if not classifiers:
        raise JpnbError("There is no model to evaluate. Name one, or leave `models` out.")
    # Fresh ones, since a trained classifier would tokenize as it did when it was trained.
    return {name: Classifier(**each.as_dict()) for name, each in classifiers.items()}


def suitable(
    classifiers: dict[str, Classifier], labels: int, *, asked_for: bool
) -> dict[str, Classifier]:
    """Refuse a model that cannot take the labels or the settings; leave out a default one."""
    fit, refusals = {}, []
    for name, classifier in classifiers.items():
        settings = resolve(classifier, {})
        # With two labels, each is the other's complement, and that model is multinomial again.
        if name == "complement" and labels == 2 and not asked_for:
            continue
        try:
            model_class(settings.model)(settings, {}).check(labels)
            fit[name] = classifier
        except JpnbError as refusal:
            refusals.append(refusal)
    if refusals and (asked_for or not fit):
        raise refusals[0]
    return fit
