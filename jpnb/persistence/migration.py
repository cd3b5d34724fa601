"""Files of earlier formats, as the parts that today's format would have."""

from typing import Any

import numpy as np

from jpnb.counting.ledger import Flag
from jpnb.counting.reservoir import NO_CUTOFF
from jpnb.persistence.container import Part
from jpnb.persistence.header import Json, calibration_as_json
from jpnb.scoring.calibration import CAUTIOUS
from jpnb.scoring.thresholds import cautious_spam_threshold, spam_mask, spam_odds
from jpnb.scoring.word_lists import as_words
from jpnb.settings import BUILT_IN_LISTS, Parameters
from jpnb.text.stopwords import is_word
from jpnb.text.words import BETWEEN_FIELDS, BETWEEN_WORDS, NUMBER

NEW_SETTINGS: Json = {
    "tags": False,
    **dict.fromkeys(("stop_containing", "synonyms", "keywords", "precision")),
    **{name: [] for name in ("trusted_servers", "feature_columns")},
}
ADJUSTED_WITHOUT_TUNING = (
    *("min_df", "min_tf", "max_evenness", "max_terms", "closing_words", "prior", "calibrate"),
    *("stopwords", "default_stopwords", "stop_pos", "keep", "vocabulary"),
)
# Past this, a threshold that was not set for the labels' present sizes would junk good mail.
MOST_SPAM_ODDS = 2.0


def from_format_1(header: Json, arrays: dict[str, Any]) -> list[Part]:
    """Keep every count and setting. There is no sample yet: learning fills it."""
    tuning, learned = header["tuning"], header["learned"]
    new = {
        **header,
        "requested": NEW_SETTINGS | without_paths(header),
        "tuning": tuning and tuning | {"weights": {}, "rates": {}, "coverage": None},
        "fallback": None,
        "analyzer": header["analyzer"] | {"synonyms": []},
        "lists": header["lists"] | {"containing": []},
        "history": {
            "learned": learned,
            # Nothing recorded what `adjust` changed, and thresholds were its commonest use.
            "adjusted": ["thresholds"] if header["requested"]["thresholds"] is not None else [],
            "changes_since_tuning": learned or int(may_be_adjusted(header["requested"])),
            "sizes_at_tuning": list(
                zip(header["labels"], arrays["documents"].tolist(), strict=True)
            ),
            "subject_tags": [],
        },
        "tables": {},
    }
    if learned or not tuning:
        new |= with_safe_threshold(new, arrays["documents"])
    arrays = arrays | {"packed_words": without_digits(arrays["packed_words"])}
    parts = [Part(new, arrays)]
    if "ledger.codes" in arrays:
        parts.append(documents_part(arrays.pop("ledger.fingerprints"), arrays.pop("ledger.codes")))
    return parts


def may_be_adjusted(requested: Json) -> bool:
    """Format 1 kept its held-out figures through `adjust`, so they may be another model's."""
    return any(requested[name] != getattr(Parameters, name) for name in ADJUSTED_WITHOUT_TUNING)


def without_paths(header: Json) -> Json:
    """Return the settings with the words that the model holds in place of their files' names."""
    requested, lists = dict(header["requested"]), header["lists"]
    entries = {
        "stopwords": [*lists["stopwords"], *header["analyzer"]["phrases"]],
        "keep": [name[0] for name in lists["pinned"] if len(name) == 1],
        "vocabulary": [name[0] for name in lists["fixed"] or () if len(name) == 1],
    }
    for name, words in entries.items():
        given = requested[name]
        if given is None or (name == "stopwords" and given in BUILT_IN_LISTS):
            continue
        is_own = isinstance(given, list) and all(
            is_word(each) or (name == "stopwords" and each in BUILT_IN_LISTS) for each in given
        )
        if not is_own:
            requested[name] = [w if type(w) is str else {"word": w} for w in as_words(words)]
    return requested


def with_safe_threshold(header: Json, documents: Any) -> Json:
    requested = header["requested"]
    is_spam = spam_mask(Parameters(spam_label=requested["spam_label"]), header["labels"])
    odds = spam_odds(np.log(np.maximum(documents.astype(float), 0.5)), is_spam)
    if odds <= MOST_SPAM_ODDS or requested["prior"] != "learned":
        return {}
    threshold = cautious_spam_threshold(odds)
    if tuning := header["tuning"]:
        return {"tuning": tuning | {"spam_threshold": max(threshold, tuning["spam_threshold"])}}
    calibration = CAUTIOUS[header["chosen"].get("model", requested["model"])]
    return {
        "fallback": {"calibration": calibration_as_json(calibration), "spam_threshold": threshold}
    }


def without_digits(packed: Any) -> Any:
    """Format 1 spelled `<num>` as one document had it, which could be a card's number."""
    number = NUMBER.encode()
    lemma = BETWEEN_FIELDS + number + BETWEEN_FIELDS
    *before, rest = packed.tobytes().split(lemma)
    pieces = (each[: each.rfind(BETWEEN_WORDS) + 1] + number for each in before)
    return np.frombuffer(lemma.join([*pieces, rest]), dtype=np.uint8)


def documents_part(fingerprints: Any, codes: Any) -> Part:
    nothing = np.empty(0, dtype=np.int8)
    arrays = {
        "ledger.fingerprints": fingerprints,
        "ledger.codes": codes,
        "ledger.weights": np.ones(len(codes), dtype=np.int8),
        "ledger.flags": np.full(len(codes), Flag.EARLIER_RULES, dtype=np.int8),
        "sample.fingerprints": nothing.astype(np.uint64),
        "sample.bounds": np.zeros(1, dtype=np.int8),
        "sample.columns": nothing,
        "sample.values": nothing,
    }
    return Part({"facts": None, "cutoffs": {"sample": NO_CUTOFF}}, arrays)
