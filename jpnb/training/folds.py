"""Cross-validation without retraining: the model of a fold is the total less the fold."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from jpnb._utils.arrays import Ints, Mask, Matrix
from jpnb.counting.batch import Batch
from jpnb.counting.counts import Counts
from jpnb.models import model_class
from jpnb.models.base import Lookup, Model, Totals
from jpnb.models.lookup import look_up
from jpnb.settings import Settings
from jpnb.vocabulary.selection import Listing, Reason, kept_places, select, view_of


def assign_folds(codes: Ints, groups: Ints, count: int) -> Ints:
    """Each document's fold. A group stays whole, and each label is dealt out evenly."""
    _, firsts, members, sizes = np.unique(
        groups, return_index=True, return_inverse=True, return_counts=True
    )
    shuffled = np.random.default_rng(0).permutation(len(firsts))
    order = np.lexsort((shuffled, -sizes, codes.take(firsts)))
    folds = np.empty(len(firsts), dtype=np.intp)
    folds[order] = np.arange(len(firsts)) % count
    return folds.take(members)


@dataclass(frozen=True, eq=False, repr=False)
class Sample:
    """Labelled documents and their counts. All four fields list the same terms and labels."""

    batch: Batch
    codes: Ints
    counts: Counts
    listing: Listing

    def examples(self, reasons: Ints, rows: Ints | None = None) -> tuple[Matrix, Ints]:
        matrix, codes = self.batch.matrix, self.codes
        if rows is not None:
            matrix, codes = matrix.take(rows), codes.take(rows)
        return matrix.keep(reasons == Reason.KEPT.value), codes

    def with_terms(self, chosen: Mask) -> "Sample":
        places = chosen.nonzero()[0]
        counts = self.counts.take(places)
        batch = Batch(counts.terms, self.batch.matrix.keep(chosen), self.batch.fingerprints)
        return Sample(batch, self.codes, counts, self.listing.take(places))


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
        total, held_out = self.sample.counts, self.held_out
        return total - Counts.of_matrix(held_out.terms, held_out.matrix, self.codes, total.labels)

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

        model = model_class(settings.model).fit(settings, vocabulary, examples)
        return model, model.totals(lookup)
