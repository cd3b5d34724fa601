"""Everything that a user can set."""

import math
import re
import unicodedata
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import KW_ONLY, FrozenInstanceError, dataclass, fields
from inspect import cleandoc
from numbers import Integral, Real
from typing import Any, ClassVar

from jpnb._utils.files import StrPath
from jpnb.errors import JpnbError

WordList = StrPath | Iterable[StrPath] | None

MODEL_NAMES = (
    *("multinomial", "bernoulli", "complement", "bayesian"),
    *("weighted", "fisher", "robinson", "nbsvm"),
)
FEW_LABELS_MODEL = "selftrained"
"""What a model becomes if it also learns from keywords or from unlabelled text."""
BUILT_IN_LISTS = ("general", "mail")
CLOSING_WORDS = 12
RANKINGS = ("chi2", "mi")
# What mail programs and providers call the folder, after any "INBOX." or "[Gmail]/".
SPAM_NAME = (
    r"(?:(?:inbox|\[gmail\]|\[google mail\])?[./])?"
    r"(?:(?:spam|junk)(?:[ _-]?(?:e-?)?mail)?|bulk mail|スパム(?:メール)?|迷惑(?:メール)?)"
    r"(?: ?(?:フォルダー?|folder))?"
)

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

SWITCHES = ("count_once", "default_stopwords", "pairs", "characters", "tune", "calibrate", "tags")
LISTS_OF_NAMES = ("text_columns", "feature_columns", "trusted_servers")
# name: (kind, least, most)
RANGES: dict[str, tuple[type, float, float]] = {
    "alpha": (Real, 0, math.inf),
    "weighting": (Real, 0, math.inf),
    "cost": (Real, 1e-6, math.inf),
    "strength": (Real, 1e-6, math.inf),
    "assumed": (Real, 1e-6, 1 - 1e-6),
    "max_evenness": (Real, 0, 1),
    "precision": (Real, 1e-6, 1),
    "min_df": (Integral, 0, math.inf),
    "min_tf": (Integral, 0, math.inf),
    "max_terms": (Integral, 1, math.inf),
    "closing_words": (Integral, 0, 1000),
    "workers": (Integral, 1, math.inf),
}

# Python discards the docstrings of fields, so these are joined to the classes' own.
TERM_PARAMETERS = """
count_once : bool, default True
    Whether a term counts once in a document, however often it occurs.
min_df : int, optional
    Drop terms that are in fewer documents. Tuned, or else 2.
min_tf : int, default 1
    Drop terms that occur fewer times in all.
max_evenness : float, default 1.0
    Drop terms that spread more evenly over the labels than this, from 0 to 1.
max_terms : int, optional
    Keep at most this many terms.
rank_by : {"chi2", "mi"}, default "chi2"
    How `max_terms` ranks terms: by χ², or by mutual information.
stopwords : path or list, optional
    More stopwords: "mail", a file, or a list of such and of words.
stop_containing : path or list, optional
    Drop every term that contains one of these words.
default_stopwords : bool, default True
    Whether to stop the general list and particles.
stop_pos : list of str, optional
    The parts of speech to drop, in place of the default ones.
keep : path or list, optional
    Terms that no rule may drop.
vocabulary : path or list, optional
    The only terms to use.
synonyms : path, list or dict, optional
    Spellings that are one term: files, rows of a word and its other spellings, or a dict from
    a word to its other spellings.
pairs : bool, default True
    Whether adjacent words also make a term.
closing_words : int, optional
    How many of a text's last words also count as terms of their own. Tuning tries 12 and 0.
characters : bool, optional
    Whether runs of one to three characters are terms. By default, only for nbsvm, and with
    keywords or unlabelled text.
user_dict : path or list of paths, optional
    Files of words that MeCab should not split.
analyzer : callable, optional
    Gives a text's terms, in place of clean-up, MeCab, pairs and the default stopwords.
workers : int, optional
    Processes for large inputs. By default one for each core, up to eight.
client : distributed.Client, optional
    A Dask client, whose cluster then does the workers' part.
"""
MODEL_PARAMETERS = """
model : str, default "multinomial"
    "multinomial", "bernoulli", "complement", "bayesian", "weighted", "fisher", "robinson",
    "nbsvm", or "auto" for the one that does best on held-out folds.
alpha : float, optional
    Smoothing, added to every count.
weighting : float, optional
    The power of a term's unevenness over the labels that multiplies its evidence.
prior : {"learned", "uniform"}, dict or list, default "learned"
    What is expected of a document before it is read. A dict or a list weighs each label.
strength : float, optional
    For weighted, fisher and robinson: how many documents the assumed probability is worth.
assumed : float, default 0.5
    For weighted, fisher and robinson: the probability of a term that was never seen.
cost : float, optional
    For nbsvm: the SVM's C.
keywords : dict or path, optional
    For each label, words that point to it; or a table with the columns label and keyword.
tune : bool, default True
    Whether to hold out folds. If not, fixed and cautious values fill the gaps.
calibrate : bool, default True
    Whether to temper the model's overconfident probabilities.
thresholds : float or dict, optional
    The probability that a verdict needs: one for all labels, or one for some of them.
precision : float, optional
    Set the thresholds so that this share of the sure answers is right.
spam_label : label, optional
    The label that needs more proof. By default, one named like a spam folder.
trusted_servers : list of str, default ()
    The mail servers whose Authentication-Results count. By default, found from the training mail.
text_columns : list of str, default ()
    The table columns that the texts come from.
feature_columns : list of str, default ()
    The table columns whose values are evidence too.
"""


def documenting(*sections: str) -> Callable[[Any], Any]:
    """Put these descriptions of parameters in place of a docstring's `{parameters}`."""

    def decorate(documented: Any) -> Any:
        described = "\n".join(map(str.strip, sections))
        documented.__doc__ = cleandoc(documented.__doc__ or "").replace("{parameters}", described)
        return documented

    return decorate


@dataclass(eq=False, repr=False, kw_only=True)
class TermParameters:
    """The parameters that decide a text's terms, as plain and unchecked attributes."""

    count_once: bool = True
    min_df: int | None = None
    min_tf: int = 1
    max_evenness: float = 1.0
    max_terms: int | None = None
    rank_by: str = "chi2"
    stopwords: WordList = None
    stop_containing: WordList = None
    default_stopwords: bool = True
    stop_pos: Sequence[str] | None = None
    keep: WordList = None
    vocabulary: WordList = None
    synonyms: StrPath | Iterable[Any] | None = None
    pairs: bool = True
    closing_words: int | None = None
    characters: bool | None = None
    user_dict: Any = None
    analyzer: Callable[[str], Iterable[str]] | None = None
    workers: int | None = None
    client: Any = None
    gives_tags: ClassVar[bool] = False

    def as_dict(self) -> dict[str, Any]:
        """Return the parameters by name."""
        return {each.name: getattr(self, each.name) for each in fields(self)}

    def __repr__(self) -> str:
        changed = (
            f"{each.name}={getattr(self, each.name)!r}"
            for each in sorted(fields(self), key=lambda each: each.kw_only is True)
            if comparable(getattr(self, each.name)) != comparable(each.default)
        )
        return f"{type(self).__name__}({', '.join(changed)})"


@dataclass(eq=False, repr=False)
class Parameters(TermParameters):
    """All the parameters of a model, as plain and unchecked attributes."""

    model: str = "multinomial"
    _: KW_ONLY
    alpha: float | None = None
    weighting: float | None = None
    prior: str | Mapping[Any, float] | Sequence[float] = "learned"
    strength: float | None = None
    assumed: float = 0.5
    cost: float | None = None
    keywords: Any = None
    tune: bool = True
    calibrate: bool = True
    thresholds: float | Mapping[Any, float] | None = None
    precision: float | None = None
    spam_label: Any = None
    trusted_servers: Sequence[str] = ()
    text_columns: Sequence[str] = ()
    feature_columns: Sequence[str] = ()


@documenting(MODEL_PARAMETERS, TERM_PARAMETERS)
@dataclass(eq=False, repr=False)
class Settings(Parameters):
    """A model's parameters, checked and frozen.

    A setting left at None is chosen on held-out folds. One that you set is never changed.

    Parameters
    ----------
    {parameters}
    tags : bool, default False
        Whether a document has any number of tags in place of one label, as for a `Tagger`.
    """

    _: KW_ONLY
    tags: bool = False

    @classmethod
    def of(cls, estimator: TermParameters) -> "Settings":
        """Return the settings that an estimator has now."""
        given = estimator.as_dict()
        if not isinstance(estimator, Settings):
            given = unshared(given) | {"tags": estimator.gives_tags}
        return cls(**given)

    def __post_init__(self) -> None:
        check_choice("model", self.model, (*MODEL_NAMES, "auto", FEW_LABELS_MODEL))
        for name in ("prior", "thresholds"):
            vars(self)[name] = by_label_if_indexed(getattr(self, name))
        check_choice("rank_by", self.rank_by, RANKINGS)
        if isinstance(self.prior, str):
            check_choice("prior", self.prior, ("learned", "uniform"))
        else:
            for weight in values_of(self.prior):
                check_range("each prior", weight, Real, 1e-300, math.inf)
        for name in LISTS_OF_NAMES:
            names = getattr(self, name)
            if not isinstance(names, list | tuple) or not all(isinstance(n, str) for n in names):
                raise JpnbError(f"{name} cannot be {names!r}. Give a list of names.")
        for name in SWITCHES:
            check_choice(name, getattr(self, name), (True, False, getattr(Settings, name)))
        for name, allowed in RANGES.items():
            if getattr(self, name) is not None or getattr(Settings, name) is not None:
                check_range(name, getattr(self, name), *allowed)
        given = {} if self.thresholds is None else self.thresholds
        for threshold in given.values() if isinstance(given, Mapping) else [given]:
            check_range("a threshold", threshold, Real, 0, 1)

    def __setattr__(self, name: str, value: Any) -> None:
        if name in vars(self):
            raise FrozenInstanceError(f"Settings never change. Use settings.but({name}=...).")
        vars(self)[name] = value

    # Maximum likelihood (α = 0) gives infinite scores, which nothing can be fitted to.

    @property
    def tunes(self) -> bool:
        """Whether open settings are chosen on held-out folds."""
        return self.tune and self.alpha != 0

    @property
    def calibrates(self) -> bool:
        """Whether probabilities are calibrated."""
        return self.calibrate and self.alpha != 0

    def but(self, **changes: Any) -> "Settings":
        """Return a copy with these changes."""
        return Settings(**self.as_dict() | changes)

    def differences(self, other: "Settings") -> dict[str, Any]:
        """Return the settings that are not as in `other`."""
        theirs = other.as_dict()
        return {
            name: value
            for name, value in self.as_dict().items()
            if value is not theirs[name] and comparable(value) != comparable(theirs[name])
        }


def unshared(setting: Any) -> Any:
    """Copy the lists, sets and dicts, so that `stopwords += [...]` cannot reach a fitted state."""
    if isinstance(setting, dict):
        return {key: unshared(value) for key, value in setting.items()}
    if isinstance(setting, list):
        return list(map(unshared, setting))
    return set(setting) if isinstance(setting, set) else setting


def comparable(setting: Any) -> Any:
    """Return a setting in a form in which a list, a tuple and an array can be equal."""
    if isinstance(setting, Mapping):
        return {key: comparable(value) for key, value in setting.items()}
    if isinstance(setting, list | tuple) or getattr(setting, "ndim", 0) > 0:
        return list(map(comparable, setting))
    return setting


def is_spam_name(label: object) -> bool:
    """Tell whether a label is named like a spam folder.

    >>> [is_spam_name(name) for name in ("INBOX.Junk", "Junk E-mail", "not spam", "非スパム")]
    [True, True, False, False]
    """
    name = unicodedata.normalize("NFKC", str(label)).casefold().strip()
    return re.fullmatch(SPAM_NAME, name) is not None


def by_label_if_indexed(setting: Any) -> Any:
    """A Series such as `y.value_counts()` names its labels, and not in their sorted order."""
    if hasattr(setting, "to_dict") and list(setting.keys()) != list(range(len(setting))):
        return setting.to_dict()
    return setting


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
