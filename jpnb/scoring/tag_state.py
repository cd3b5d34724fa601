"""A tagger's fitted state, and its answers."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from jpnb._utils.arrays import Floats, Mask
from jpnb._utils.labels import Label, require_label
from jpnb.counting.batch import Batch
from jpnb.counting.counts import Counts
from jpnb.models.tags import OneTag, Tags, TagSets, tag_sets
from jpnb.scoring.state import ModelState, Scored
from jpnb.scoring.thresholds import by_known_label

# An answer is unsure if a tag's probability is this near its threshold.
DOUBT = 0.1
# Half of a usual F1.
UNTUNED_THRESHOLD = 0.35


@dataclass(frozen=True, slots=True)
class TagPrediction:
    """The tags of one document.

    Attributes
    ----------
    tags : list of str
        The tags that reach their thresholds, the likeliest first. There may be none.
    probabilities : dict
        Every tag's own probability. They need not add up to 1.
    unsure : bool
        Whether a tag's probability is within 0.1 of its threshold, or the document has no known
        word. For a threshold above 0.5, the doubtful range runs from 0.4 up to the threshold, and
        at least to 0.6.
    id : object
        The document's id in its source, or else its place in the input.
    refusal : str or None
        Why the document was not read, if it is past a limit.
    why : list of str
        The strongest words for the tags, if `classify_all` was asked for them.
    """

    tags: list[str]
    probabilities: dict[str, float] = field(repr=False)
    unsure: bool
    id: Any = field(default=None, repr=False, compare=False)
    refusal: str | None = field(default=None, repr=False)
    why: Sequence[str] = field(default=(), repr=False, compare=False)

    def top(self, k: int = 3) -> list[tuple[str, float]]:
        """Return the `k` likeliest tags, each with its probability."""
        return sorted(self.probabilities.items(), key=lambda item: -item[1])[:k]


class TagState(ModelState):
    """Its `labels` stand for sets of tags, and its `classes` are the tags."""

    @property
    def sets(self) -> TagSets:
        return tag_sets(self.labels)

    @property
    def classes(self) -> tuple[Label, ...]:
        return self.sets.tags

    @cached_property
    def calibration(self) -> None:
        """The model's own summary holds its slopes and biases."""
        return None

    @cached_property
    def thresholds(self) -> dict[Label, float]:
        given, tags = self.settings.thresholds, self.classes
        if isinstance(given, int | float):
            return dict.fromkeys(tags, float(given))
        tuned = self.tuning.weights["thresholds"] if self.tuning else {}
        own = {tag: float(tuned.get(tag, UNTUNED_THRESHOLD)) for tag in tags}
        return own | by_known_label(given or {}, tags)

    def unsure(self, probabilities: Floats, has_evidence: Mask) -> Mask:
        is_promise_unmet = self.settings.precision is not None and not (
            self.tuning and self.tuning.coverage
        )
        thresholds = np.array(list(self.thresholds.values()))
        return has_doubtful_tag(probabilities, thresholds) | ~has_evidence | is_promise_unmet

    def documents_by_class(self, of_labels: dict[Label, int]) -> dict[Label, int]:
        sizes = self.sets.by_tag(np.array([of_labels[label] for label in self.labels]))
        return dict(zip(self.classes, sizes.astype(int).tolist(), strict=True))

    def score(self, batch: Batch) -> Scored:
        if not self.classes:
            return super().score(batch)._replace(log_probabilities=np.empty((len(batch), 0)))
        lookup = self.weight_cache.look_up(batch)
        totals = self.model.totals(lookup)
        log_odds = self.model.statistic(totals)[:-1]
        return Scored(totals, -np.logaddexp(0, -log_odds).T, lookup.has_word(), {})

    def for_tag(self, name: Label) -> ModelState:
        """Return a model of two labels, the tag and "not" the tag, that gives the same log-odds."""
        tag = require_label(name, self.classes)
        code, counts, labels = self.classes.index(tag), self.counts, (tag, f"not {tag}")
        sides = 1 - self.sets.targets(np.arange(len(self.labels)))[code]
        documents = np.bincount(sides, counts.documents, 2).astype(np.int64)
        cells = 2 * counts.owners + sides.take(counts.codes)
        assert isinstance(self.model, Tags)
        settings = self.settings.but(calibrate=False, thresholds=None, precision=None, tags=False)
        return ModelState(
            settings,
            self.features,
            Counts.of_cells(labels, documents, counts.terms, cells, counts.df, counts.tf),
            self.reasons,
            OneTag(settings, self.model.summary_of(code)),
        )


def has_doubtful_tag(probabilities: Floats, thresholds: Floats) -> Mask:
    """Tell which rows have a tag near its threshold, or a likely one that is held back."""
    centres = np.minimum(thresholds, 0.5)
    is_withheld = (probabilities >= centres) & (probabilities < thresholds)
    return np.any((np.abs(probabilities - centres) < DOUBT) | is_withheld, axis=1)


def tag_predictions(
    state: ModelState, scored: Scored, ids: list[Any], refusals: dict[int, str]
) -> Iterator[TagPrediction]:
    tags, thresholds = list(map(str, state.classes)), np.array(list(state.thresholds.values()))
    table: Floats = scored.probabilities
    chosen = (table >= thresholds) & scored.has_evidence[:, None]
    unsure = state.unsure(table, scored.has_evidence)
    for row, probabilities in enumerate(map(np.ndarray.tolist, table)):
        codes = sorted(chosen[row].nonzero()[0].tolist(), key=lambda code: -probabilities[code])
        yield TagPrediction(
            [tags[code] for code in codes],
            dict(zip(tags, probabilities, strict=True)),
            bool(unsure[row]),
            ids[row],
            refusals.get(row),
        )
