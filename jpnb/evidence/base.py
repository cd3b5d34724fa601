"""What all groups of evidence share.

A thousand correlated words would drown three facts about a sender. So the words are summed and
calibrated first, and then each group adds its own findings to the logits.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from jpnb._utils.arrays import Floats, Ints, Mask
from jpnb._utils.labels import Label
from jpnb.settings import Settings

Json = Any
"""Whatever `json` can write and read back unchanged, so that the model file can hold it."""


class Finding(NamedTuple):
    """One line of an explanation."""

    text: str
    logits: Floats
    """What it adds to each label's logit."""
    is_discount: bool = False
    """Whether it only takes back some of the words' say, and so is no reason by itself."""


class Examples(NamedTuple):
    """Every document that the model has counted."""

    labels: tuple[Label, ...]
    is_spam: Mask
    """For each label."""
    codes: Ints
    """For each document, the place of its label in `labels`."""
    facts: list[Json]
    """For each document, what this group noted about it, or None."""


class HeldOut(NamedTuple):
    """Some of the examples, scored by models that never saw them."""

    places: Ints
    """Their places among the examples."""
    folds: Ints
    """For each, its fold. Its model was trained on all the examples outside that fold."""
    logits: Floats
    """A row for each label: the calibrated words, the prior, and the groups before this one."""
    score_without: Callable[[Ints], Floats]
    """Give some of `places`, to get their words' logits from a model trained without them all."""
    log_prior: Floats
    """For each label. Both kinds of logits above include it."""


class Tuned(NamedTuple):
    weights: Json
    """They outlive `forget`, so they must hold no name or text from any document."""
    logits: Floats
    """The held-out logits, with this group's findings added."""
    spam_threshold: float | None = None
    """A threshold to use in place of the one that the logits would give."""
    rates: Mapping[str, float] = {}
    """What to expect on new documents, such as {"spam caught": 0.93}. `train` prints them."""


class Group(ABC):
    """A kind of evidence other than the document's own words.

    `tables` is what the documents have taught it, and is made again after every change.
    `weights` is what tuning chose. Either is None if there was nothing to make it from.
    """

    def __init__(
        self,
        settings: Settings,
        labels: tuple[Label, ...],
        is_spam: Mask,
        tables: Json,
        weights: Json,
        log_prior: Floats,
    ) -> None:
        self.settings, self.labels, self.is_spam = settings, labels, is_spam
        self.tables, self.weights, self.log_prior = tables, weights, log_prior

    @classmethod
    def tabulate(cls, examples: Examples, settings: Settings) -> Json:
        """Return all that scoring needs to know of the examples."""
        return None

    @classmethod
    def tune(cls, examples: Examples, held_out: HeldOut, settings: Settings) -> Tuned:
        """Fit the group's weights on documents that the words' model never saw."""
        return Tuned(None, held_out.logits)

    @staticmethod
    def fold_key(facts: Json) -> str | None:
        """Return what makes documents share a fold, such as their sender."""
        return None

    def is_sound(self) -> bool:
        """Tell whether tables and weights that came from a file can be used. It may also raise."""
        return True

    def accepts(self, facts: Json) -> bool:
        """Tell whether one document's facts, from a file's ledger, can be used. It may raise."""
        return True

    @abstractmethod
    def findings(
        self, facts: Json, logits: Floats, passages: Mapping[str, Floats]
    ) -> list[Finding]:
        """Return what this group says of one document.

        Parameters
        ----------
        facts
            What was noted about the document under this group's name.
        logits
            Each label's logit so far, less its log prior.
        passages
            For each of the document's passages, the logits of its words alone, less the prior.
            They are worked out when first read, so read them only where they matter.
        """
