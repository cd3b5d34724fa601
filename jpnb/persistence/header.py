"""The model file's JSON, field by field, so that renaming an attribute cannot change the format."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any

import jpnb
from jpnb._utils.labels import as_label
from jpnb.scoring.calibration import Calibration
from jpnb.scoring.defaults import Fallback, Tuning
from jpnb.scoring.features import FeatureSpec
from jpnb.scoring.state import History, ModelState
from jpnb.scoring.thresholds import Coverage
from jpnb.scoring.word_lists import Verbatim
from jpnb.settings import Settings
from jpnb.text import RULES_VERSION
from jpnb.text.analyzer import Analyzer
from jpnb.text.dictionary import SYSTEM_DICTIONARY, UserDictionary
from jpnb.vocabulary.selection import WordLists

Function = Callable[[str], Iterable[str]]
Json = dict[str, Any]

# The user dictionary is saved with the analyzer. Code, workers and clients belong to a process.
SAVED_SETTINGS = (
    *("tags", "model", "alpha", "weighting", "prior", "count_once", "strength", "assumed", "cost"),
    *("min_df", "min_tf", "max_evenness", "max_terms", "rank_by"),
    *("stopwords", "stop_containing", "default_stopwords", "stop_pos", "keep", "vocabulary"),
    *("synonyms", "pairs", "closing_words", "characters", "keywords", "tune", "calibrate"),
    *(
        "thresholds",
        "precision",
        "spam_label",
        "trusted_servers",
        "text_columns",
        "feature_columns",
    ),
)


def header_of(state: ModelState) -> Json:
    # Cautious values are written out too, so that a later release scores the model alike.
    open_settings = state.settings.differences(state.requested)
    return {
        "jpnb": jpnb.__version__,
        "dictionary": SYSTEM_DICTIONARY,
        "text_rules": RULES_VERSION,
        "labels": state.labels,
        "requested": settings_as_json(state.requested),
        "chosen": state.chosen | open_settings,
        "tuning": state.tuning and tuning_as_json(state.tuning),
        "fallback": state.fallback and fallback_as_json(state.fallback),
        "history": history_as_json(state.history),
        "analyzer": analyzer_as_json(state.features.analyzer),
        "lists": lists_as_json(state.features.lists),
        "tables": state.tables,
    }


def name_of(function: Function) -> str:
    return getattr(function, "__qualname__", type(function).__name__)


def settings_as_json(settings: Settings) -> Json:
    return {name: setting_as_json(getattr(settings, name)) for name in SAVED_SETTINGS}


def setting_as_json(value: Any) -> Any:
    """A mapping becomes pairs, since its keys may be numbers."""
    if isinstance(value, Mapping):
        return {"pairs": [[key, setting_as_json(each)] for key, each in value.items()]}
    if isinstance(value, Verbatim):
        return {"word": str(value)}
    if isinstance(value, Iterable) and not isinstance(value, str):
        items = list(map(setting_as_json, value))
        return sorted(items) if isinstance(value, set | frozenset) else items
    return value


def settings_from_json(saved: Json, analyzer: Analyzer) -> Settings:
    user_dict = None if analyzer.dictionary == UserDictionary() else analyzer.dictionary
    given = {name: setting_from_json(saved[name]) for name in SAVED_SETTINGS}
    return Settings(**given, user_dict=user_dict, analyzer=analyzer.function)


def setting_from_json(saved: Any) -> Any:
    if isinstance(saved, dict) and "word" in saved:
        return Verbatim(saved["word"])
    if isinstance(saved, dict):
        return {key: setting_from_json(each) for key, each in saved["pairs"]}
    return list(map(setting_from_json, saved)) if isinstance(saved, list) else saved


def calibration_as_json(calibration: Calibration) -> Json:
    return {
        "scale": calibration.scale,
        "power": calibration.power,
        "shortest": calibration.shortest,
        "bias": calibration.bias,
    }


def calibration_from_json(saved: Json) -> Calibration:
    return Calibration(
        scale=float(saved["scale"]),
        power=float(saved["power"]),
        shortest=float(saved["shortest"]),
        bias=tuple((as_label(label), float(bias)) for label, bias in saved["bias"]),
    )


def tuning_as_json(tuning: Tuning) -> Json:
    coverage = tuning.coverage
    return {
        "calibration": calibration_as_json(tuning.calibration),
        "spam_threshold": tuning.spam_threshold,
        "accuracy": tuning.accuracy,
        "loss": tuning.loss,
        "documents": tuning.documents,
        "rivals": tuning.rivals,
        "weights": tuning.weights,
        "rates": tuning.rates,
        "coverage": coverage and [coverage.threshold, coverage.automatic, coverage.precision],
    }


def tuning_from_json(saved: Json) -> Tuning:
    return Tuning(
        calibration=calibration_from_json(saved["calibration"]),
        spam_threshold=float(saved["spam_threshold"]),
        accuracy=float(saved["accuracy"]),
        loss=float(saved["loss"]),
        documents=int(saved["documents"]),
        rivals={name: float(accuracy) for name, accuracy in saved["rivals"].items()},
        weights={**saved["weights"]},
        rates={name: float(rate) for name, rate in saved["rates"].items()},
        coverage=None if saved["coverage"] is None else Coverage(*map(float, saved["coverage"])),
    )


def fallback_as_json(fallback: Fallback) -> Json:
    return {
        "calibration": calibration_as_json(fallback.calibration),
        "spam_threshold": fallback.spam_threshold,
    }


def fallback_from_json(saved: Json) -> Fallback:
    return Fallback(calibration_from_json(saved["calibration"]), float(saved["spam_threshold"]))


def history_as_json(history: History) -> Json:
    return {
        "learned": history.learned,
        "adjusted": history.adjusted,
        "changes_since_tuning": history.changes_since_tuning,
        "sizes_at_tuning": history.sizes_at_tuning,
        "subject_tags": history.subject_tags,
    }


def history_from_json(saved: Json) -> History:
    return History(
        learned=int(saved["learned"]),
        adjusted=texts(saved["adjusted"]),
        changes_since_tuning=int(saved["changes_since_tuning"]),
        sizes_at_tuning=tuple((as_label(label), int(n)) for label, n in saved["sizes_at_tuning"]),
        subject_tags=texts(saved["subject_tags"]),
    )


def analyzer_as_json(analyzer: Analyzer) -> Json:
    dictionary = analyzer.dictionary
    return {
        "pairs": analyzer.pairs,
        "closing_words": analyzer.closing_words,
        "characters": analyzer.characters,
        "phrases": analyzer.phrases,
        "synonyms": analyzer.synonyms,
        "dictionary": {"entries": dictionary.entries, "compiled": dictionary.compiled},
        "function": analyzer.function and name_of(analyzer.function),
    }


def lists_as_json(lists: WordLists) -> Json:
    return {
        "stopwords": sorted(lists.stopwords),
        "stop_pos": sorted(lists.stop_pos),
        "containing": sorted(lists.containing),
        "pinned": sorted(lists.pinned),
        "fixed": None if lists.fixed is None else sorted(lists.fixed),
    }


def features_from_json(analyzer: Json, lists: Json, function: Function | None) -> FeatureSpec:
    dictionary = UserDictionary(
        entries=tuple(
            (str(surface), int(left), int(right), int(cost), str(lemma))
            for surface, left, right, cost, lemma in analyzer["dictionary"]["entries"]
        ),
        compiled=tuple((str(path), str(sum)) for path, sum in analyzer["dictionary"]["compiled"]),
    )
    return FeatureSpec(
        Analyzer(
            pairs=bool(analyzer["pairs"]),
            closing_words=int(analyzer["closing_words"]),
            characters=bool(analyzer["characters"]),
            phrases=texts(analyzer["phrases"]),
            dictionary=dictionary,
            function=function,
            synonyms=tuple(map(texts, analyzer["synonyms"])),
        ),
        WordLists(
            stopwords=frozenset(texts(lists["stopwords"])),
            stop_pos=frozenset(texts(lists["stop_pos"])),
            containing=frozenset(texts(lists["containing"])),
            pinned=frozenset(map(texts, lists["pinned"])),
            fixed=None if lists["fixed"] is None else frozenset(map(texts, lists["fixed"])),
        ),
    )


def texts(saved: Any) -> tuple[str, ...]:
    if not isinstance(saved, list) or not all(isinstance(each, str) for each in saved):
        raise TypeError("not a list of texts")
    return tuple(saved)
