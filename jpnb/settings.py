"""Everything that a user can set."""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, fields
from numbers import Integral, Real
from typing import Any

from jpnb._utils.files import StrPath
from jpnb.errors import JpnbError

WordList = StrPath | Iterable[StrPath] | None

MODEL_NAMES = (
    *("multinomial", "bernoulli", "complement", "bayesian"),
    *("weighted", "fisher", "robinson", "nbsvm"),
)
BUILT_IN_LISTS = ("general", "mail")
CLOSING_WORDS = 12
RANKINGS = ("chi2", "mi")
SPAM_LABELS = ("spam", "junk", "スパム", "迷惑メール", "迷惑")

TEXTBOOK: dict[str, Any] = {
    "alpha": 1.0,
    "min_df": 1,
    "weighting": 0.0,
    "count_once": False,
    "pairs": False,
    "closing_words": 0,
    "characters": False,
    "default_stopwords": False,
    "tune": False,
    "calibrate": False,
}

SWITCHES = ("count_once", "default_stopwords", "pairs", "characters", "tune", "calibrate")
# name: (kind, least, most)
RANGES: dict[str, tuple[type, float, float]] = {
    "alpha": (Real, 0, math.inf),
    "weighting": (Real, 0, math.inf),
    "cost": (Real, 1e-6, math.inf),
    "strength": (Real, 1e-6, math.inf),
    "assumed": (Real, 1e-6, 1 - 1e-6),
    "max_evenness": (Real, 0, 1),
    "min_df": (Integral, 0, math.inf),
    "min_tf": (Integral, 0, math.inf),
    "max_terms": (Integral, 1, math.inf),
    "closing_words": (Integral, 0, 1000),
    "workers": (Integral, 1, math.inf),
}


@dataclass(frozen=True, eq=False, repr=False)
class Settings:
    """A setting left at None is chosen on held-out folds. One that you set is never changed."""

    model: str = "multinomial"
    """One of MODEL_NAMES, or "auto" for the one that does best on held-out folds."""
    _: KW_ONLY
    alpha: float | None = None
    """Added to every count."""
    weighting: float | None = None
    """The power of a term's unevenness over the labels that multiplies its evidence."""
    prior: str | Mapping[Any, float] | Sequence[float] = "learned"
    """"learned", "uniform", or a weight for each label."""
    count_once: bool = True
    """Whether a term counts once in a document, however often it occurs."""
    strength: float | None = None
    """For weighted, fisher and robinson: how many documents the assumed probability is worth."""
    assumed: float = 0.5
    """For weighted, fisher and robinson: the probability of a term that was never seen."""
    cost: float | None = None
    """For nbsvm: the SVM's C."""

    min_df: int | None = None
    """Drop terms that are in fewer documents."""
    min_tf: int = 1
    """Drop terms that occur fewer times in all."""
    max_evenness: float = 1.0
    """Drop terms that spread more evenly over the labels than this, from 0 to 1."""
    max_terms: int | None = None
    """Keep at most this many terms. None means no cap."""
    rank_by: str = "chi2"
    """How `max_terms` ranks terms: "chi2", or "mi" for mutual information."""
    stopwords: WordList = None
    """More stopwords: "mail", a file, or a list of such and of words."""
    default_stopwords: bool = True
    """Whether to stop the general list and particles."""
    stop_pos: Sequence[str] | None = None
    """The parts of speech to drop, in place of the default ones."""
    keep: WordList = None
    """Terms that no rule may drop."""
    vocabulary: WordList = None
    """The only terms to use."""

    pairs: bool = True
    """Whether adjacent words also make a term."""
    closing_words: int | None = None
    """How many of a text's last words also count as terms of their own. Tuning tries 12 and 0."""
    characters: bool | None = None
    """Whether runs of one to three characters are terms. By default, only for nbsvm."""
    user_dict: WordList = None
    """Files of words that MeCab should not split."""
    analyzer: Callable[[str], Iterable[str]] | None = None
    """Gives a text's terms, in place of clean-up, MeCab, pairs and the default stopwords."""

    tune: bool = True
    """Whether to hold out folds. If not, fixed and cautious values fill the gaps."""
    calibrate: bool = True
    """Whether to temper the model's overconfident probabilities."""
    thresholds: float | Mapping[Any, float] | None = None
    """The probability that a verdict needs: one for all labels, or one for some of them."""
    spam_label: Any = None
    """The label that needs more proof. By default, one of SPAM_LABELS."""

    text_columns: Sequence[str] = ()
    """The table columns that the texts came from. Commands read them again where they can."""

    workers: int | None = None
    """Processes for large inputs. By default one for each core, up to eight."""
    client: Any = None
    """A Dask client, whose cluster then does the workers' part."""

    def __post_init__(self) -> None:
        check_choice("model", self.model, (*MODEL_NAMES, "auto"))
        check_choice("rank_by", self.rank_by, RANKINGS)
        if isinstance(self.prior, str):
            check_choice("prior", self.prior, ("learned", "uniform"))
        else:
            for weight in values_of(self.prior):
                check_range("each prior", weight, Real, 1e-300, math.inf)
        columns = self.text_columns
        if not isinstance(columns, list | tuple) or not all(isinstance(n, str) for n in columns):
            raise JpnbError(f"text_columns cannot be {columns!r}. Give a list of names.")
        for name in SWITCHES:
            check_choice(name, getattr(self, name), (True, False, getattr(Settings, name)))
        for name, allowed in RANGES.items():
            if getattr(self, name) is not None or getattr(Settings, name) is not None:
                check_range(name, getattr(self, name), *allowed)
        given = {} if self.thresholds is None else self.thresholds
        for threshold in given.values() if isinstance(given, Mapping) else [given]:
            check_range("a threshold", threshold, Real, 0, 1)

    # Maximum likelihood (α = 0) gives infinite scores, which nothing can be fitted to.

    @property
    def tunes(self) -> bool:
        return self.tune and self.alpha != 0

    @property
    def calibrates(self) -> bool:
        return self.calibrate and self.alpha != 0

    def as_dict(self) -> dict[str, Any]:
        return {each.name: getattr(self, each.name) for each in fields(self)}

    def but(self, **changes: Any) -> "Settings":
        return Settings(**self.as_dict() | changes)

    def differences(self, other: "Settings") -> dict[str, Any]:
        """The settings that are not as in `other`."""
        theirs = other.as_dict()
        return {
            name: value
            for name, value in self.as_dict().items()
            if value is not theirs[name]
            and not (isinstance(value, str | Real) and value == theirs[name])
        }

    def __repr__(self) -> str:
        changed = (f"{name}={value!r}" for name, value in self.differences(Settings()).items())
        return f"{type(self).__name__}({', '.join(changed)})"


def values_of(setting: Any) -> Iterable[Any]:
    if isinstance(setting, Mapping):
        return setting.values()
    return setting if isinstance(setting, Iterable) else [setting]


def check_choice(name: str, value: object, choices: Sequence[object]) -> None:
    if value not in choices:
        listed = ", ".join(dict.fromkeys(map(str, choices)))
        raise JpnbError(f"{name} cannot be {value!r}. Choose from {listed}.")


def check_range(name: str, value: Any, kind: type, least: float, most: float) -> None:
    number: Any = value
    if not (isinstance(value, kind) and least <= number <= most and math.isfinite(number)):
        noun = "whole number" if kind is Integral else "number"
        low = "above 0" if 0 < least < 1 else f"of {least:g} or more"
        high = "" if most == math.inf else f", up to {most:.3g}"
        raise JpnbError(f"{name} cannot be {value!r}. Give a {noun} {low}{high}.")
