"""Folds of a sample. No fold is trained again: its model is the total less the fold."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from jpnb._utils.arrays import Ids, Ints, Mask, Matrix, locate
from jpnb.counting.batch import Batch
from jpnb.counting.context import Facts
from jpnb.counting.counts import Counts
from jpnb.counting.ledger import Flag, Ledger
from jpnb.counting.reservoir import Kept
from jpnb.evidence import group_class
from jpnb.models import class_for
from jpnb.models.base import Model, Totals
from jpnb.models.lookup import Lookup, look_up
from jpnb.settings import Settings
from jpnb.training.near_duplicates import NearDuplicates, components
from jpnb.vocabulary.selection import Listing, Reason, kept_places, select, view_of

FOLDS = 5
SMALL_GROUP, GROUPS_PER_FOLD = 3, 20


def assign_folds(codes: Ints, groups: Ints, count: int, fingerprints: Ids | None = None) -> Ints:
    """Return each document's fold. A group stays whole, and each label is spread evenly.

    With `fingerprints`, most documents keep their fold as others come and go, so that tuning
    again does not reshuffle its luck.
    """
    _, firsts, members, sizes = np.unique(
        groups, return_index=True, return_inverse=True, return_counts=True
    )
    shuffled = np.random.default_rng(0).permutation(len(firsts))
    order = np.lexsort((shuffled, -sizes, codes.take(firsts)))
    folds = np.empty(len(firsts), dtype=np.intp)
    folds[order] = np.arange(len(firsts)) % count
    if fingerprints is not None:
        # Chance alone spreads many small groups evenly enough.
        is_small = sizes <= SMALL_GROUP
        many = np.bincount(codes.take(firsts), is_small) >= GROUPS_PER_FOLD * count
        by_chance = is_small & many.take(codes.take(firsts))
        folds[by_chance] = fingerprints.take(firsts[by_chance]) % count
    return folds.take(members)


def join_senders(groups: Ints, codes: Ints, facts: list[Facts]) -> Ints:
    """Join the groups that share a sender, so that folds measure first contact.

    A label that would be left with too few groups, or with one that is most of it, is not joined.
    """
    rows = np.arange(len(groups))
    leaders, first_rows = rows.copy(), dict[tuple[int, str], int]()
    for row, (code, each) in enumerate(zip(codes.tolist(), facts, strict=True)):
        if "sender" in each and (key := group_class("sender").fold_key(each["sender"])):
            leaders[row] = first_rows.setdefault((code, key), row)
    if not first_rows:
        return groups
    joined = components(len(rows), np.tile(rows, 2), np.concatenate([groups, leaders]))
    for code in np.unique(codes):
        inside = codes == code
        sizes = np.unique(joined[inside], return_counts=True)[1]
        if len(sizes) < FOLDS or 2 * sizes.max() > sizes.sum():
            leaders[inside] = rows[inside]
    return components(len(rows), np.tile(rows, 2), np.concatenate([groups, leaders]))


@dataclass(frozen=True, eq=False, repr=False)
class Sample:
    """Labelled documents, and counts that include them. All list the same terms and labels."""

    batch: Batch
    codes: Ints
    counts: Counts
    listing: Listing
    ledger: Ledger
    places: Ints
    """For each row, its entry in the ledger."""

    @classmethod
    def of(cls, kept: Kept, ledger: Ledger, counts: Counts, listing: Listing) -> "Sample":
        """Return a row for each counted copy of the kept documents."""
        rows, is_kept = locate(kept.batch.fingerprints, ledger.fingerprints)
        places = (is_kept & ~ledger.flagged(Flag.SET_ASIDE)).nonzero()[0]
        matrix, rows = kept.batch.matrix, rows.take(places)
        if not np.array_equal(rows, np.arange(len(matrix))):
            matrix = matrix.take(rows)
        batch = Batch(counts.terms, matrix, ledger.fingerprints.take(places))
        sample = cls(
            batch, ledger.codes_in(counts.labels).take(places), counts, listing, ledger, places
        )
        if is_kept.all() or not is_fair(kept, ledger):
            return sample
        # Near copies outside the sample would flatter the folds, so it stands for the corpus.
        sample = sample.with_terms(matrix.used_columns(len(counts)))
        return replace(sample, counts=sample.counts_of(sample.batch, slice(None)))

    @property
    def is_whole(self) -> bool:
        """Whether it holds every document that the model counts."""
        return len(self.places) == np.count_nonzero(~self.ledger.flagged(Flag.SET_ASIDE))

    @cached_property
    def weights(self) -> Ints:
        return self.ledger.weights.take(self.places)

    @cached_property
    def duplicates(self) -> NearDuplicates:
        return NearDuplicates(self.batch)

    def counts_of(self, batch: Batch, rows: Ints | slice) -> Counts:
        """Count a batch that holds these rows."""
        codes, labels = self.codes[rows], self.counts.labels
        return Counts.of_matrix(batch.terms, batch.matrix, codes, labels, self.weights[rows])

    def examples(self, reasons: Ints, rows: Ints | None = None) -> tuple[Matrix, Ints]:
        """Return the documents' kept terms and their label codes, each as often as it weighs."""
        matrix, codes = self.batch.matrix, self.codes
        if rows is not None or (self.weights > 1).any():
            rows = np.arange(len(codes)) if rows is None else rows
            rows = rows.repeat(self.weights.take(rows))
            matrix, codes = matrix.take(rows), codes.take(rows)
        return matrix.keep(reasons == Reason.KEPT.value), codes

    def with_terms(self, chosen: Mask) -> "Sample":
        places = chosen.nonzero()[0]
        counts = self.counts.take(places)
        batch = Batch(counts.terms, self.batch.matrix.keep(chosen), self.batch.fingerprints)
        return replace(self, batch=batch, counts=counts, listing=self.listing.take(places))


def is_fair(kept: Kept, ledger: Ledger) -> bool:
    """Tell whether every document that was drawn is there. Older models kept none."""
    drawn = ledger.fingerprints[ledger.fingerprints <= kept.cutoff]
    return bool(locate(kept.batch.fingerprints, drawn)[1].all())


class Fold:
    """Scores some rows of a sample with models that never saw them."""

    def __init__(self, sample: Sample, rows: Ints) -> None:
        self.sample, self.rows = sample, rows
        self.codes = sample.codes.take(rows)
        self.views: dict[tuple[object, ...], tuple[Ints, Counts, Lookup]] = {}

    @cached_property
    def held_out(self) -> Batch:
        return self.sample.batch.take(self.rows)

    @cached_property
    def training(self) -> Counts:
        return self.sample.counts - self.sample.counts_of(self.held_out, self.rows)

    def view(self, settings: Settings) -> tuple[Ints, Counts, Lookup]:
        """Selection sees the training side only. The last two views are kept for reuse."""
        key = view_of(settings)
        if key not in self.views:
            reasons = select(self.training, self.sample.listing, settings)
            vocabulary = self.training.take(kept_places(reasons))
            self.views = dict(list(self.views.items())[-1:])
            self.views[key] = reasons, vocabulary, look_up(self.held_out, self.training, reasons)
        return self.views[key]

    def score(self, settings: Settings) -> tuple[Model, Totals]:
        reasons, vocabulary, lookup = self.view(settings)

        def examples() -> tuple[Matrix, Ints]:
            return self.sample.examples(
                reasons, np.delete(np.arange(len(self.sample.batch)), self.rows)
            )

        model = class_for(settings).fit(settings, vocabulary, examples)
        return model, model.totals(lookup)
