"""Scoring folds under many vocabularies. Each is selected from a larger one, not from all terms."""

from typing import NamedTuple

import numpy as np

from jpnb._utils.arrays import Ints
from jpnb.counting.counts import Counts
from jpnb.models.lookup import Lookup
from jpnb.settings import Settings
from jpnb.training.folds import Fold, Sample
from jpnb.vocabulary.selection import Listing, Reason, kept_places, select, view_of


class Selection(NamedTuple):
    settings: Settings
    reasons: Ints
    """For every term of the counts."""
    places: Ints
    """The kept terms."""
    vocabulary: Counts


def largest_first(settings: Settings) -> tuple[object, ...]:
    """Return a sort key that puts each vocabulary soon after one that holds it."""
    return rules_of(settings), settings.min_df or 1, -(settings.max_terms or np.inf)


def rules_of(settings: Settings) -> str:
    """Return what decides a vocabulary, other than its cutoff and its cap."""
    return str(view_of(settings.but(min_df=1, max_terms=None)))


def holds(larger: Settings, smaller: Settings) -> bool:
    """Tell whether selecting from one's vocabulary gives the other's, for the same reasons."""
    cutoff, other_cutoff = larger.min_df or 1, smaller.min_df or 1
    if rules_of(larger) != rules_of(smaller):
        return False
    if cutoff == other_cutoff:
        return (smaller.max_terms or np.inf) <= (larger.max_terms or np.inf)
    # A term that is both too rare and too general is reported as too rare.
    return cutoff < other_cutoff and larger.max_terms is None and larger.max_evenness == 1


class NestedSelector:
    """Selects vocabularies from one set of counts. It is quickest in `largest_first` order."""

    def __init__(self, counts: Counts, listing: Listing) -> None:
        self.counts, self.listing = counts, listing
        self.recent: list[Selection] = []
        """The last selection, and before it the last one that had no cap."""

    def select(self, settings: Settings) -> Selection:
        larger = next((e for e in reversed(self.recent) if holds(e.settings, settings)), None)
        if larger is None:
            reasons = select(self.counts, self.listing, settings)
            places = kept_places(reasons)
            selection = Selection(settings, reasons, places, self.counts.take(places))
        else:
            inner = select(larger.vocabulary, self.listing.take(larger.places), settings)
            reasons, kept = larger.reasons.copy(), kept_places(inner)
            reasons[larger.places] = inner
            vocabulary = larger.vocabulary.take(kept)
            selection = Selection(settings, reasons, larger.places.take(kept), vocabulary)
        self.recent = [*self.recent[:1], selection] if settings.max_terms else [selection]
        return selection


class NestedFold(Fold):
    """A fold that is scored under many vocabularies in turn."""

    def __init__(self, sample: Sample, rows: Ints) -> None:
        super().__init__(sample, rows)
        self.selector = NestedSelector(self.training, sample.listing)
        self.held_places = sample.counts.terms.ids.searchsorted(self.held_out.terms.ids)

    def view(self, settings: Settings) -> tuple[Ints, Counts, Lookup]:
        key = view_of(settings)
        if key not in self.views:
            _, reasons, _, vocabulary = self.selector.select(settings)
            is_kept = reasons.take(self.held_places) == Reason.KEPT.value
            terms = self.training.take(self.held_places[is_kept])
            self.views = {
                key: (reasons, vocabulary, Lookup(terms, self.held_out.matrix.keep(is_kept)))
            }
        return self.views[key]
