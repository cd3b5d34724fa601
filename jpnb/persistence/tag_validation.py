"""Whether a loaded tagger hangs together, beyond what `validation` checks of any model."""

import json
from collections.abc import Iterator
from typing import Any

import numpy as np

from jpnb.models.tag_network import Network
from jpnb.models.tags import KINDS, WORD_SCORES
from jpnb.scoring.state import ModelState
from jpnb.vocabulary.selection import kept_places


def tag_checks(state: ModelState) -> Iterator[Any]:
    settings, summary, tags = state.settings, state.model.summary, len(state.classes)
    yield all(is_set_of_tags(json.loads(str(label))) for label in state.labels)
    yield settings.tags and settings.model in KINDS and settings.alpha
    yield state.ledger is None or state.sample is not None
    if not tags:
        return
    network = Network.of(summary)
    scores = WORD_SCORES + (network is not None)
    shapes = {"shares": (tags, 1), "slopes": (tags, scores), "biases": (tags, 1)}
    ids = {}
    if settings.model == "nbsvm" and len(kept := kept_places(state.reasons)):
        shapes["weights"], ids["ids"] = (tags, len(kept)), summary["ids"]
        yield np.array_equal(summary["ids"], state.counts.terms.ids.take(kept))
    if network:
        terms, units = network.term_weights.shape
        shapes |= {
            "term_weights": (terms, units),
            "unit_biases": (units,),
            "unit_weights": (tags, units),
        }
        ids["term_ids"] = network.term_ids
        yield network.term_ids.shape == (terms,)
    yield summary.keys() == shapes.keys() | ids.keys()
    yield all(summary[k].shape == shapes[k] and summary[k].dtype.kind == "f" for k in shapes)
    yield all(each.dtype == np.uint64 and (each[1:] > each[:-1]).all() for each in ids.values())
    yield are_shares(summary["shares"]) and (summary["slopes"] >= 0).all()
    if state.tuning:
        weights = state.tuning.weights
        yield np.array_equal(weights["slopes"], summary["slopes"])
        yield np.array_equal(weights["biases"], summary["biases"][:, 0])
        for by_tag in (weights["thresholds"], weights["f1"]):
            yield tuple(by_tag) == state.classes and are_shares(np.array([*by_tag.values()]))


def is_set_of_tags(tags: Any) -> bool:
    return all(isinstance(tag, str) and tag for tag in tags) and tags == sorted(set(tags))


def are_shares(values: Any) -> bool:
    return bool(((values >= 0) & (values <= 1)).all())
