"""The one cross-validation of counts, for tuning and for the pruning sweep."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from jpnb._utils.arrays import Floats, Ints
from jpnb._utils.labels import Label
from jpnb.scoring.calibration import Calibration
from jpnb.scoring.prior import log_prior
from jpnb.scoring.thresholds import spam_labels
from jpnb.settings import Settings
from jpnb.training.calibration import fit_calibration
from jpnb.training.folds import FOLDS, Fold, Sample, assign_folds, join_senders

# Tuning needs two labels with this many documents that are not copies of each other.
FEWEST_PER_LABEL = 15
# With hundreds of labels, even one fold in five is too much to score again and again.
MOST_CELLS_IN_FOLD = 30_000_000


class Enough(NamedTuple):
    """Folds are added until they hold this much, so large corpora use only some of theirs."""

    documents: int
    cells: int
    """Matrix entries times labels, which is what scoring costs."""

    def documents_for(self, labels: int) -> int:
        """With thousands of labels, fewer documents keep the time from growing faster than they."""
        return max(self.documents * min(labels, MANY_LABELS) // labels, self.documents // 4)


TO_SEARCH, TO_CALIBRATE = Enough(1000, 2_000_000), Enough(2500, 8_000_000)
MANY_LABELS = 500


class Plan(NamedTuple):
    """The rows of each fold that tuning uses. The search uses the first few."""

    folds: list[Ints]
    searched: int


def held_together(sample: Sample, settings: Settings) -> Ints:
    """Return each row's group: its near-duplicates and, for a spam filter, its sender's mail."""
    groups = sample.duplicates.groups
    if not spam_labels(settings, sample.counts.labels):
        return groups
    facts = [sample.ledger.facts[place] for place in sample.places.tolist()]
    return join_senders(groups, sample.codes, facts)


def split(sample: Sample, groups: Ints, count: int) -> list[Ints]:
    """Return the rows of each fold that has any."""
    assigned = assign_folds(sample.codes, groups, count, sample.batch.fingerprints)
    return [(assigned == fold).nonzero()[0] for fold in np.unique(assigned)]


def plan_folds(sample: Sample, settings: Settings) -> Plan | None:
    """Return None if the sample is too small to tune on."""
    labels, documents = len(sample.counts.labels), len(sample.codes)
    if np.count_nonzero(np.bincount(sample.codes) >= FEWEST_PER_LABEL) < 2:
        return None
    originals = np.bincount(sample.codes[sample.duplicates.groups == np.arange(documents)])
    if np.count_nonzero(originals >= FEWEST_PER_LABEL) < 2:
        return None
    cells = max(len(sample.batch.matrix.columns) * labels, 1)
    count = max(
        FOLDS, min(cells // MOST_CELLS_IN_FOLD, documents // TO_SEARCH.documents_for(labels))
    )

    def folds_for(enough: Enough) -> int:
        share = max(enough.documents_for(labels) / documents, enough.cells / cells)
        return min(int(np.ceil(share * count)), count)

    folds = split(sample, held_together(sample, settings), count)
    return Plan(folds[: folds_for(TO_CALIBRATE)], folds_for(TO_SEARCH))


@dataclass(frozen=True, eq=False, repr=False)
class HeldOutScores:
    """How models scored documents that they never saw. Tables have a column for each."""

    labels: tuple[Label, ...]
    rows: Ints
    codes: Ints
    statistic: Floats
    length: Floats
    uncalibrated: Floats
    """The models' own logits. Empty if the settings calibrate."""

    @classmethod
    def concatenate(cls, parts: list["HeldOutScores"]) -> "HeldOutScores":
        names = "rows", "codes", "statistic", "length", "uncalibrated"
        joined = (np.hstack([getattr(part, name) for part in parts]) for name in names)
        return cls(parts[0].labels, *joined)

    def fit_calibration(
        self, power: float, chosen: Ints | slice = slice(None)
    ) -> tuple[Calibration, float]:
        """Return the best calibration with this power for some of the documents, and its loss."""
        scores = self.statistic[:, chosen], self.length[chosen], self.codes[chosen]
        return fit_calibration(*scores, self.labels, power)

    def logits(self, calibration: Calibration, prior: Floats) -> Floats:
        if self.uncalibrated.size:
            return self.uncalibrated
        return calibration.logits(self.statistic, self.length, self.labels, prior)


def cross_validate(folds: list[Fold], settings: Settings) -> HeldOutScores:
    """Score each fold with the model that these settings give without it."""
    parts = []
    for fold in folds:
        model, totals = fold.score(settings)
        statistic, own = model.statistic(totals), np.empty(0)
        if not settings.calibrates:
            own = model.logits(totals, log_prior(settings, fold.training))
        labels = fold.sample.counts.labels
        parts.append(HeldOutScores(labels, fold.rows, fold.codes, statistic, totals.length, own))
    return HeldOutScores.concatenate(parts)
