"""Saving and loading a model. `docs/model-file.md` describes the format."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from jpnb._utils.arrays import Matrix, narrow
from jpnb._utils.files import StrPath, locked, replacing
from jpnb._utils.labels import as_label
from jpnb.counting.batch import Batch
from jpnb.counting.counts import Counts
from jpnb.counting.ledger import Flag, Ledger
from jpnb.counting.reservoir import Kept
from jpnb.errors import JpnbError
from jpnb.models import class_for
from jpnb.persistence import container
from jpnb.persistence.container import Part
from jpnb.persistence.header import (
    Function,
    Json,
    fallback_from_json,
    features_from_json,
    header_of,
    history_from_json,
    name_of,
    settings_from_json,
    tuning_from_json,
)
from jpnb.persistence.validation import is_sound
from jpnb.scoring.defaults import resolve
from jpnb.scoring.state import History, ModelState, state_class
from jpnb.text import RULES_VERSION
from jpnb.text.dictionary import SYSTEM_DICTIONARY
from jpnb.text.terms import Terms

SUMMARY = "model."


def save(state: ModelState, path: StrPath) -> None:
    parts = [scoring_part(state)]
    if state.ledger is not None:
        parts.append(documents_part(state, state.ledger))
    with locked(path), replacing(path, private=True) as file:
        container.write(file, parts)


def scoring_part(state: ModelState) -> Part:
    counts, terms = state.counts, state.counts.terms.compact()
    arrays = {
        "ids": terms.ids,
        "first": narrow(terms.first),
        "second": narrow(terms.second),
        "merit": terms.merit,
        "packed_words": terms.packed_words,
        "documents": narrow(counts.documents),
        "bounds": narrow(counts.bounds),
        "codes": narrow(counts.codes),
        "df": narrow(counts.df),
        "tf": narrow(counts.tf),
        "reasons": state.reasons,
    }
    arrays |= {SUMMARY + name: array for name, array in state.model.summary.items()}
    return Part(header_of(state), arrays)


def documents_part(state: ModelState, ledger: Ledger) -> Part:
    arrays = {
        "ledger.fingerprints": ledger.fingerprints,
        "ledger.codes": narrow(ledger.codes_in(state.labels)),
        "ledger.weights": narrow(ledger.weights),
        "ledger.flags": narrow(ledger.flags),
    }
    cutoffs = {}
    for name, kept in (("sample", state.sample), ("unlabelled", state.unlabelled)):
        if kept is not None:
            cutoffs[name] = kept.cutoff
            arrays[f"{name}.fingerprints"] = kept.batch.fingerprints
            arrays[f"{name}.bounds"] = narrow(kept.batch.matrix.bounds)
            arrays[f"{name}.columns"] = narrow(kept.batch.matrix.columns)
            arrays[f"{name}.values"] = narrow(kept.batch.matrix.values)
    return Part({"facts": ledger.facts if any(ledger.facts) else None, "cutoffs": cutoffs}, arrays)


def load(
    path: StrPath, analyzer: Function | None = None, *, scoring_only: bool = False
) -> ModelState:
    with refusing_nonsense(path):
        scoring, *rest = read_parts(path, first_only=scoring_only)
        function = check_compatible(path, scoring.header, analyzer)
        try:
            state = state_from(scoring, function)
            if rest and not scoring_only:
                state = with_documents(state, rest[0], scoring.header["text_rules"])
            if not is_sound(state):
                raise container.damaged(path)
        except JpnbError as error:
            raise container.damaged(path) from error
    state.features.analyzer.dictionary.check_unchanged()
    return state


def read_parts(path: StrPath, *, first_only: bool) -> list[Part]:
    version, parts = container.read(path, first_only=first_only)
    if version == 1:
        from jpnb.persistence.migration import from_format_1

        return from_format_1(*parts[0])
    return parts


@contextmanager
def refusing_nonsense(path: StrPath) -> Iterator[None]:
    try:
        with np.errstate(all="ignore"):
            yield
    except JpnbError:
        raise
    except (LookupError, TypeError, ValueError, AttributeError, ArithmeticError, RecursionError):
        raise container.damaged(path) from None


def check_compatible(path: StrPath, header: Json, given: Function | None) -> Any:
    """Refuse a model whose terms we would not reproduce. Return its analyzer function, if any.

    Earlier text rules are no bar: the few terms that they read differently just stop matching.
    """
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
    if header["dictionary"] != SYSTEM_DICTIONARY:
        raise JpnbError(
            f"{path}: was made with the dictionary {header['dictionary']}, not "
            f"{SYSTEM_DICTIONARY}. "
            f"Install jpnb {header['jpnb']} with that dictionary, or train the model again."
        )
    return None


def state_from(part: Part, function: Function | None) -> ModelState:
    header, arrays = part
    features = features_from_json(header["analyzer"], header["lists"], function)
    requested = settings_from_json(header["requested"], features.analyzer)
    settings = resolve(requested, header["chosen"])
    terms = Terms(
        ids=arrays["ids"],
        first=arrays["first"],
        second=arrays["second"],
        merit=arrays["merit"],
        packed_words=arrays["packed_words"],
    )
    counts = Counts(
        labels=tuple(map(as_label, header["labels"])),
        documents=arrays["documents"].astype(np.int64, casting="safe"),
        terms=terms,
        bounds=arrays["bounds"],
        codes=arrays["codes"],
        df=arrays["df"],
        tf=arrays["tf"],
    )
    summary = {k.removeprefix(SUMMARY): v for k, v in arrays.items() if k.startswith(SUMMARY)}
    return state_class(requested)(
        requested=requested,
        features=features,
        counts=counts,
        reasons=arrays["reasons"],
        model=class_for(settings)(settings, summary),
        chosen=header["chosen"],
        tuning=None if header["tuning"] is None else tuning_from_json(header["tuning"]),
        fallback=None if header["fallback"] is None else fallback_from_json(header["fallback"]),
        tables={**header["tables"]},
        history=history_from_json(header["history"]),
    )


def with_documents(state: ModelState, part: Part, text_rules: int) -> ModelState:
    header, arrays = part
    codes, flags = arrays["ledger.codes"], arrays["ledger.flags"].astype(np.int8, casting="safe")
    if state.features.analyzer.function:
        flags &= ~Flag.EARLIER_RULES.value
    elif text_rules != RULES_VERSION:
        flags |= Flag.EARLIER_RULES.value
    ledger = Ledger(
        labels=state.labels,
        fingerprints=arrays["ledger.fingerprints"],
        codes=codes,
        weights=arrays["ledger.weights"].astype(np.int64, casting="safe"),
        flags=flags,
        facts=[{}] * len(codes) if header["facts"] is None else header["facts"],
    )

    def kept(name: str) -> Kept | None:
        if name not in header["cutoffs"]:
            return None
        matrix = Matrix(
            bounds=arrays[f"{name}.bounds"].astype(np.intp, casting="safe"),
            columns=arrays[f"{name}.columns"].astype(np.int32, casting="safe", copy=False),
            values=arrays[f"{name}.values"],
        )
        batch = Batch(state.counts.terms, matrix, arrays[f"{name}.fingerprints"])
        return Kept(batch, header["cutoffs"][name])

    return replace(state, ledger=ledger, sample=kept("sample"), unlabelled=kept("unlabelled"))


def read_history(path: StrPath) -> History:
    """Return what replacing this model would lose. It answers even for another dictionary's."""
    with refusing_nonsense(path):
        return history_from_json(read_parts(path, first_only=True)[0].header["history"])


def refuse_to_lose_documents(path: StrPath) -> None:
    """Call this before a model that was opened for scoring only is saved over its own file."""
    if Path(path).is_file() and len(read_parts(path, first_only=False)) > 1:
        raise JpnbError(
            f"{path}: was opened for scoring only, so saving over it would lose its ledger. "
            "Open it whole, or save to another file."
        )
