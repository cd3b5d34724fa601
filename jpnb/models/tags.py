"""Each tag against the documents without it, all from one table of counts.

A tagger counts each document once, under a label that stands for its whole set of tags. So its
counts are as large as a classifier's, however many tags there are, and add and subtract alike.
"""

import json
from collections.abc import Sequence
from functools import lru_cache
from typing import Any, ClassVar, NamedTuple

import numpy as np

from jpnb._utils.arrays import Floats, Ints, Mask, bounds_of, gather_ranges
from jpnb._utils.labels import Label, label_codes
from jpnb.counting.counts import Counts
from jpnb.errors import JpnbError
from jpnb.models.base import Examples, Model, Summary, Totals
from jpnb.models.nbsvm import fit_binary_problems, log_count_ratios

KINDS = ("multinomial", "nbsvm")
# One telling word is often all that earns a tag, so the strongest terms also count apart, as the
# norm of this order.
PEAK_POWER = 4


class TagSets(NamedTuple):
    """Set s has the tags at the places `members[bounds[s]:bounds[s + 1]]`."""

    tags: tuple[str, ...]
    bounds: Ints
    members: Ints

    def spread(self, codes: Ints) -> tuple[Ints, Ints]:
        """Return a pair for each tag of each of these sets: the tag, and the set's index here."""
        bounds, places = gather_ranges(self.bounds, codes.astype(np.intp))
        return self.members.take(places), np.arange(len(codes)).repeat(np.diff(bounds))

    def targets(self, codes: Ints) -> Mask:
        """Return which of the documents with these sets have each tag."""
        table = np.zeros((len(self.tags), len(codes)), dtype=bool)
        table[self.spread(codes)] = True
        return table

    def by_tag(self, of_sets: Ints | Floats) -> Floats:
        """Sum a value of each set over the sets that hold each tag."""
        return np.bincount(self.members, of_sets.repeat(np.diff(self.bounds)), len(self.tags))

    def df(self, terms: Counts) -> Floats:
        """Return for each tag and term the documents that have both."""
        tags, cells = self.spread(terms.codes)
        places, shape = (
            terms.owners.take(cells) * len(self.tags) + tags,
            (len(terms), len(self.tags)),
        )
        return np.bincount(places, terms.df.take(cells), np.prod(shape)).reshape(shape).T


@lru_cache(maxsize=8)
def tag_sets(labels: tuple[Label, ...]) -> TagSets:
    """Read labels that are JSON lists of tags."""
    sets: list[Sequence[str]] = [json.loads(str(label)) for label in labels]
    tags = tuple(sorted({tag for each in sets for tag in each}))
    sizes = np.array([len(each) for each in sets], dtype=np.intp)
    return TagSets(tags, bounds_of(sizes), label_codes((t for each in sets for t in each), tags))


class Tags(Model):
    """The statistic is each tag's log-odds, above a last row of zeros for "without the tag".

    Evidence has three blocks of rows: the terms' weights, their squared log-count ratios, whose
    sums give a document's length, and their shares of the peak.
    """

    tunable: ClassVar[dict[str, Any]] = {"alpha": 6.0, "cost": 1.0}
    uses_prior = False
    remainder_name = "intercept"

    def check(self, labels: int) -> None:
        if self.settings.model not in KINDS or self.settings.weighting or not self.alpha:
            raise JpnbError(
                "Tags take the models auto, multinomial and nbsvm, with an alpha above 0 and no "
                "weighting. Leave those settings out."
            )

    def summarise(self, vocabulary: Counts, examples: Examples | None) -> Summary:
        sets, mass = tag_sets(vocabulary.labels), vocabulary.by_label(vocabulary.df)
        shares = sets.by_tag(mass)[:, None] / max(mass.sum(), 1)
        summary = {"shares": shares, "shortest": np.ones_like(shares), "intercepts": 0 * shares}
        if self.settings.model == "nbsvm" and sets.tags and len(vocabulary):
            assert examples is not None
            documents, codes = examples()
            summary = fit_binary_problems(
                documents, len(vocabulary), sets.targets(codes), self.settings
            )
            summary["ids"] = vocabulary.terms.ids
        return summary | {"slopes": np.ones(2), "biases": 0 * shares}

    def rows(self, terms: Counts) -> int:
        return 3 * len(self.summary["shares"])

    def tagged_df(self, terms: Counts) -> Floats:
        return tag_sets(terms.labels).df(terms)

    def weights(self, terms: Counts) -> Floats:
        df, total, shares = (
            each.astype(np.float32)
            for each in (self.tagged_df(terms), terms.total_df, self.summary["shares"])
        )
        weights = ratios = log_count_ratios(df, total, shares, self.alpha)
        if "ids" in self.summary:
            places = self.summary["ids"].searchsorted(terms.terms.ids)
            weights = self.summary["weights"].take(places, axis=1)
        squares = ratios**2
        return np.hstack([weights.T, squares.T, (squares ** (PEAK_POWER // 2) * (ratios > 0)).T]).T

    def parts(self, evidence: Floats, totals: Totals) -> tuple[Floats, Floats]:
        """Return the shares of the sum and of the peak that `evidence` stands for."""
        weights, _, peaks = np.split(evidence, 3)
        _, squares, all_peaks = np.split(totals.evidence, 3)
        lengths = np.maximum(np.sqrt(squares), self.summary["shortest"])
        return weights / lengths, peaks / np.maximum(all_peaks, 1e-12) ** (1 - 1 / PEAK_POWER)

    def contributions(self, evidence: Floats, totals: Totals) -> Floats:
        (of_sum, of_peak), (sums, peaks) = self.summary["slopes"], self.parts(evidence, totals)
        return above_zeros(of_sum * sums + of_peak * peaks)

    def remainder(self, totals: Totals) -> Floats:
        summary = self.summary
        return above_zeros(summary["slopes"][0] * summary["intercepts"] + summary["biases"])


class OneTag(Tags):
    """One tag of a tagger, over counts whose two labels are the tag and its absence."""

    def tagged_df(self, terms: Counts) -> Floats:
        return terms.dense(terms.df)[:1]


def above_zeros(table: Floats) -> Floats:
    return np.vstack([table, np.zeros(table.shape[1])])
