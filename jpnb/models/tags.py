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
from jpnb.models.tag_network import Network

KINDS = ("multinomial", "nbsvm")
# One telling word is often all that earns a tag, so the strongest terms also count apart, as the
# norm of this order.
PEAK_POWER = 4
# The scores that every tagger has: the sum and the two peaks.
WORD_SCORES = 3
# The tables of a summary that have a row for each tag.
BY_TAG = ("shares", "weights", "unit_weights", "slopes", "biases")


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
        sums = np.bincount(self.members, of_sets.repeat(np.diff(self.bounds)), len(self.tags))
        return sums.astype(float, copy=False)

    def df(self, terms: Counts) -> Floats:
        """Return for each tag and term the documents that have both."""
        tags, cells = self.spread(terms.codes)
        shape = len(terms), len(self.tags)
        places = terms.owners.take(cells) * len(self.tags) + tags
        sums = np.bincount(places, terms.df.take(cells), np.prod(shape))
        return sums.astype(float, copy=False).reshape(shape).T


@lru_cache(maxsize=8)
def tag_sets(labels: tuple[Label, ...]) -> TagSets:
    """Read labels that are JSON lists of tags."""
    sets: list[Sequence[str]] = [json.loads(str(label)) for label in labels]
    tags = tuple(sorted({tag for each in sets for tag in each}))
    sizes = np.array([len(each) for each in sets], dtype=np.intp)
    return TagSets(tags, bounds_of(sizes), label_codes((t for each in sets for t in each), tags))


class Tags(Model):
    """The statistic is each tag's log-odds, above a last row of zeros for "without the tag".

    It is a bias plus some scores, each times the tag's own slope: the sum of the terms' weights,
    the peak of their log-count ratios for the tag, the peak against it, and the network's output if
    there is one. Evidence has a block of rows for each score: a row for each tag, or for each unit.
    """

    tunable: ClassVar[dict[str, Any]] = {"alpha": 6.0, "cost": 0.3}
    uses_prior = False
    remainder_name = "intercept"

    def check(self, labels: int) -> None:
        if self.settings.model not in KINDS or self.settings.weighting or not self.alpha:
            raise JpnbError(
                "Tags take the models auto, multinomial and nbsvm, with an alpha above 0 and no "
                "weighting. Leave those settings out."
            )

    def summarise(self, vocabulary: Counts, examples: Examples | None) -> Summary:
        """Training adds `slopes`, `biases` and the network."""
        sets, mass = tag_sets(vocabulary.labels), vocabulary.by_label(vocabulary.df)
        summary = {"shares": sets.by_tag(mass)[:, None] / max(mass.sum(), 1)}
        if self.settings.model == "nbsvm" and sets.tags and len(vocabulary):
            assert examples is not None
            documents, codes = examples()
            svm = fit_binary_problems(
                documents, len(vocabulary), sets.targets(codes), self.settings
            )
            summary |= {"ids": vocabulary.terms.ids, "weights": svm["weights"]}
        return summary

    def extended(self, summary: Summary) -> "Tags":
        return Tags(self.settings, self.summary | summary)

    def summary_of(self, tag: int) -> Summary:
        """Return the summary of a model that has only this tag."""
        own = {name: self.summary[name][tag : tag + 1] for name in BY_TAG if name in self.summary}
        return self.summary | own

    @property
    def network(self) -> Network | None:
        return Network.of(self.summary)

    def rows(self, terms: Counts) -> int:
        units = len(self.network.unit_biases) if self.network else 0
        return WORD_SCORES * len(self.summary["shares"]) + units

    def tagged_df(self, terms: Counts) -> Floats:
        return tag_sets(terms.labels).df(terms)

    def weights(self, terms: Counts) -> Floats:
        df, total, shares = (
            each.astype(np.float32)
            for each in (self.tagged_df(terms), terms.total_df, self.summary["shares"])
        )
        weights = ratios = log_count_ratios(df, total, shares, self.alpha).T
        if "ids" in self.summary:
            places = self.summary["ids"].searchsorted(terms.terms.ids)
            weights = self.summary["weights"].take(places, axis=1).T
        powers = np.square(ratios) ** (PEAK_POWER // 2)
        units = [self.network.weights(terms.terms.ids)] if self.network else []
        return np.hstack([weights, powers * (ratios > 0), powers * (ratios < 0), *units]).T

    def blocks_of(self, evidence: Floats) -> list[Floats]:
        return np.split(evidence, len(self.summary["shares"]) * np.arange(1, WORD_SCORES + 1))

    def scores(self, evidence: Floats, totals: Totals) -> list[Floats]:
        """Return the share of each score that `evidence` stands for."""
        weights, powers_for, powers_against, inputs = self.blocks_of(evidence)
        _, all_for, all_against, all_inputs = self.blocks_of(totals.evidence)
        return [
            weights / np.maximum(all_for + all_against, 1) ** (1 / PEAK_POWER),
            share_of_peak(powers_for, all_for),
            -share_of_peak(powers_against, all_against),
            *([self.network.output(inputs, all_inputs)] if self.network else []),
        ]

    def network_remainder(self, totals: Totals) -> Floats:
        """Return the part of the network's output that its units' biases give."""
        network = self.network
        assert network is not None
        return network.output(network.unit_biases[:, None], self.blocks_of(totals.evidence)[-1])

    def whole_scores(self, totals: Totals) -> Floats:
        """Return a table for each score, with a row for each tag."""
        scores = np.array(self.scores(totals.evidence, totals))
        if self.network:
            scores[-1] += self.network_remainder(totals)
        return scores

    def contributions(self, evidence: Floats, totals: Totals) -> Floats:
        pairs = zip(self.summary["slopes"].T, self.scores(evidence, totals), strict=True)
        return above_zeros(np.add.reduce([slopes[:, None] * score for slopes, score in pairs]))

    def remainder(self, totals: Totals) -> Floats:
        biases = self.summary["biases"]
        if self.network:
            biases = biases + self.summary["slopes"][:, -1:] * self.network_remainder(totals)
        return above_zeros(biases)


class OneTag(Tags):
    """One tag of a tagger, over counts whose two labels are the tag and its absence."""

    def tagged_df(self, terms: Counts) -> Floats:
        return terms.dense(terms.df)[:1]


def share_of_peak(powers: Floats, total: Floats) -> Floats:
    """Share a norm among its terms, in proportion to their powers."""
    return powers / np.maximum(total, 1e-12) ** (1 - 1 / PEAK_POWER)


def above_zeros(table: Floats) -> Floats:
    return np.vstack([table, np.zeros(table.shape[1])])
