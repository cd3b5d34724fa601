"""Saving and loading a trained model. `docs/model-file.md` describes the format."""

import os
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np

import jpnb
from jpnb._utils.arrays import narrow
from jpnb._utils.files import StrPath, locked, replacing
from jpnb._utils.labels import as_label
from jpnb.counting.counts import Counts
from jpnb.counting.ledger import Ledger
from jpnb.errors import JpnbError
from jpnb.models import model_class
from jpnb.persistence import container
from jpnb.persistence.validation import is_sound
from jpnb.scoring.calibration import Calibration
from jpnb.scoring.defaults import Tuning, resolve
from jpnb.scoring.features import FeatureSpec
from jpnb.scoring.state import ModelState
from jpnb.settings import Settings
from jpnb.text import RULES_VERSION
from jpnb.text.analyzer import Analyzer
from jpnb.text.dictionary import SYSTEM_DICTIONARY, UserDictionary
from jpnb.text.terms import Terms
from jpnb.vocabulary.selection import WordLists

Function = Callable[[str], Iterable[str]]

# These belong to the process that uses a model, not to the model.
UNSAVED_SETTINGS = ("analyzer", "workers", "client")
TERM_ARRAYS = ("ids", "first", "second", "merit", "packed_words")
COUNT_ARRAYS = ("documents", "bounds", "codes", "df", "tf")
SUMMARY = "model."


def save(state: ModelState, path: StrPath) -> None:
    with locked(path), replacing(path, private=True) as file:
        container.write(file, header_of(state), arrays_of(state))


def header_of(state: ModelState) -> dict[str, Any]:
    analyzer, lists = state.features.analyzer, state.features.lists
    requested = state.requested.as_dict()
    # Cautious values are written out too, so that a later release scores the model alike.
    open_settings = state.settings.differences(state.requested)
    return {
        "jpnb": jpnb.__version__,
        "dictionary": SYSTEM_DICTIONARY,
        "text_rules": RULES_VERSION,
        "labels": state.labels,
        "requested": {k: plain(v) for k, v in requested.items() if k not in UNSAVED_SETTINGS},
        "chosen": state.chosen | {name: getattr(state.settings, name) for name in open_settings},
        "tuning": state.tuning and asdict(state.tuning),
        "learned": state.learned,
        "analyzer": vars(analyzer)
        | {
            "dictionary": asdict(analyzer.dictionary),
            "function": analyzer.function and name_of(analyzer.function),
        },
        "lists": {k: None if v is None else sorted(v) for k, v in vars(lists).items()},
    }


def plain(setting: Any) -> Any:
    """A setting as JSON. A mapping becomes pairs, since its keys may be numbers."""
    if isinstance(setting, Mapping):
        return {"pairs": list(setting.items())}
    if isinstance(setting, os.PathLike):
        return str(Path(setting).resolve())
    if isinstance(setting, Iterable) and not isinstance(setting, str):
        items = list(map(plain, setting))
        return sorted(items) if isinstance(setting, set | frozenset) else items
    return setting


def name_of(function: Function) -> str:
    return getattr(function, "__qualname__", type(function).__name__)


def arrays_of(state: ModelState) -> container.Arrays:
    counts, ledger = state.counts, state.ledger
    terms = counts.terms.compact()
    arrays = {name: getattr(terms, name) for name in TERM_ARRAYS}
    arrays |= {name: narrow(getattr(counts, name)) for name in COUNT_ARRAYS}
    arrays |= {"reasons": state.reasons}
    if ledger:
        arrays |= {"ledger.fingerprints": ledger.fingerprints, "ledger.codes": narrow(ledger.codes)}
    return arrays | {SUMMARY + name: array for name, array in state.model.summary.items()}


def load(path: StrPath, analyzer: Function | None = None) -> ModelState:
    with refusing_nonsense(path):
        header, arrays = container.read(path)
        function = check_compatible(path, header, analyzer)
        try:
            state = assemble(header, arrays, function)
        except JpnbError as error:
            raise container.damaged(path) from error
        if not is_sound(state):
            raise container.damaged(path)
    state.features.analyzer.dictionary.check_unchanged()
    return state


@contextmanager
def refusing_nonsense(path: StrPath) -> Iterator[None]:
    try:
        yield
    except JpnbError:
        raise
    except (LookupError, TypeError, ValueError, AttributeError, ArithmeticError, RecursionError):
        raise container.damaged(path) from None


def check_compatible(path: StrPath, header: dict[str, Any], given: Function | None) -> Any:
    """Refuse a model whose terms we would not reproduce. Returns its analyzer function, if any."""
    name = header["analyzer"]["function"]
    if name is not None:
        if given is None and name != name_of(str.split):
            raise JpnbError(
                f"{path}: was made with the analyzer {name}, and a model holds no code. "
                "Open it with jpnb.load(path, analyzer=...)."
            )
        return given or str.split
    if given is not None:
        raise JpnbError(f"{path}: was made with MeCab. Open it without an analyzer.")
    if (header["dictionary"], header["text_rules"]) != (SYSTEM_DICTIONARY, RULES_VERSION):
        raise JpnbError(
            f"{path}: was made with the dictionary {header['dictionary']} and text rules "
            f"{header['text_rules']}, not {SYSTEM_DICTIONARY} and {RULES_VERSION}. "
            f"Install jpnb {header['jpnb']} with that dictionary, or train the model again."
        )
    return None


def assemble(
    header: dict[str, Any], arrays: container.Arrays, function: Function | None
) -> ModelState:
    labels = tuple(map(as_label, header["labels"]))
    saved = header["requested"].items()
    given: dict[str, Any] = {k: dict(v["pairs"]) if isinstance(v, dict) else v for k, v in saved}
    requested = Settings(**given, analyzer=function)
    settings = resolve(requested, header["chosen"])
    terms = Terms(*(arrays[name] for name in TERM_ARRAYS))
    cells = {name: arrays[name] for name in COUNT_ARRAYS}
    cells["documents"] = cells["documents"].astype(np.int64, casting="safe")
    summary = {k.removeprefix(SUMMARY): v for k, v in arrays.items() if k.startswith(SUMMARY)}
    ledger = None
    if "ledger.codes" in arrays:
        ledger = Ledger(labels, arrays["ledger.fingerprints"], arrays["ledger.codes"])
    return ModelState(
        requested,
        {**header["chosen"]},
        None if header["tuning"] is None else tuning_from(header["tuning"]),
        recipe_from(header, function),
        Counts(labels=labels, terms=terms, **cells),
        ledger,
        int(header["learned"]),
        arrays["reasons"],
        model_class(settings.model)(settings, summary),
    )


def frozen(value: Any) -> Any:
    """JSON's lists as the tuples that they were."""
    if isinstance(value, dict):
        return {key: frozen(each) for key, each in value.items()}
    return tuple(map(frozen, value)) if isinstance(value, list) else value


def tuning_from(saved: dict[str, Any]) -> Tuning:
    return Tuning(calibration=Calibration(**frozen(saved.pop("calibration"))), **saved)


def recipe_from(header: dict[str, Any], function: Function | None) -> FeatureSpec:
    analyzer = frozen(header["analyzer"])
    analyzer |= {"dictionary": UserDictionary(**analyzer["dictionary"]), "function": function}
    lists: Any = {
        k: None if v is None else frozenset(v) for k, v in frozen(header["lists"]).items()
    }
    return FeatureSpec(Analyzer(**analyzer), WordLists(**lists))


def changes_since_training(path: StrPath) -> int:
    """What replacing this model would lose. It answers even for another dictionary's model."""
    with refusing_nonsense(path):
        return int(container.read(path)[0]["learned"])
