"""The models. Each turns selected counts and a batch into scores and the evidence for them."""

from importlib import import_module

from jpnb.models.base import Model
from jpnb.settings import Settings


def model_class(name: str) -> type[Model]:
    """Each of `settings.MODEL_NAMES` is a module here, with a class of the same name."""
    found: type[Model] = getattr(import_module(f"{__name__}.{name}"), name.capitalize())
    return found


def class_for(settings: Settings) -> type[Model]:
    """Return the class that scores under these settings. One class serves all kinds of tagger."""
    return model_class("tags" if settings.tags else settings.model)
