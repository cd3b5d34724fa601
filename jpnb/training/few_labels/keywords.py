"""Keywords as weak examples: each keyword itself, and the unlabelled texts that hold it."""

from collections.abc import Iterator
from typing import NamedTuple, Self

import numpy as np

from jpnb._utils.arrays import Floats, Ints, Mask, Matrix
from jpnb._utils.labels import match_label
from jpnb.counting.batch import Batch, encode
from jpnb.errors import JpnbError
from jpnb.models.nbsvm import presence
from jpnb.scoring.state import ModelState
from jpnb.text.terms import CLOSING_BIT, TOP_BIT, characters_of
from jpnb.training.few_labels.self_training import Seeds

# All of a label's matches together weigh as much as this many labelled documents.
MATCHES_WEIGHT = 15.0
# A keyword is also a document of its own, of this weight.
KEYWORD_WEIGHT = 2.0
MOST_MATCHES = 200
# What the numbers of matches say of the labels' shares, in imagined documents for each label.
BELIEF = 16.0


class Matches(NamedTuple):
    seeds: Seeds
    """Their rows count the documents, and then the keywords."""
    sizes: Ints
    """For each label, the documents in which it has more keywords than any other."""
    belief: Floats
    holders: Ints
    """For each keyword, the documents that hold it."""


class Keywords(NamedTuple):
    batch: Batch
    """A row for each keyword, and a column for each term of the counts."""
    codes: Ints
    words: list[str]

    @classmethod
    def of(cls, state: ModelState) -> Self:
        given = dict(state.requested.keywords or {})
        words = [word for each in given.values() for word in each]
        batch = encode(state.features.analyzer, words).over(state.counts.terms)
        for row in (batch.matrix.sizes == 0).nonzero()[0]:
            raise JpnbError(f"The keyword {words[row]!r} has no word in it. Remove it.")
        codes = [state.labels.index(match_label(name, state.labels)) for name in given]
        sizes = [len(each) for each in given.values()]
        return cls(batch, np.array(codes, np.intp).repeat(sizes), words)

    def match(self, documents: Matrix, labels: int, labelled: int = 0) -> Matches:
        """The first `labelled` documents are counted, but need no guess."""
        votes = np.zeros((len(documents), labels), dtype=np.intp)
        holders = np.zeros(len(self.codes), dtype=np.intp)
        for place, is_held in enumerate(self.find(documents)):
            votes[:, self.codes[place]] += is_held
            holders[place] = is_held.sum()
        rows = ((votes == votes.max(axis=1, keepdims=True)).sum(axis=1) == 1).nonzero()[0]
        codes = votes[rows].argmax(axis=1)
        sizes = np.bincount(codes, minlength=labels)
        rows, codes = rows[rows >= labelled], codes[rows >= labelled]
        weights = MATCHES_WEIGHT / np.clip(sizes.take(codes), MATCHES_WEIGHT, MOST_MATCHES)
        # Documents are in the order of their fingerprints, so the first are a fair sample.
        firsts = np.concatenate([(codes == c).nonzero()[0][:MOST_MATCHES] for c in range(labels)])
        own_rows = len(documents) + np.arange(len(self.codes))
        own = Seeds(own_rows, self.codes, np.full(len(own_rows), KEYWORD_WEIGHT))
        # The numbers say as much about the choice of keywords as about the corpus, hence the root.
        roots = np.sqrt(sizes + 1)
        belief = BELIEF * roots / roots.mean() if sizes.all() else np.zeros(labels)
        return Matches(Seeds(rows, codes, weights).take(firsts).joined(own), sizes, belief, holders)

    def find(self, documents: Matrix) -> Iterator[Mask]:
        """Yield, for each keyword, which documents hold it.

        A keyword matches by its lemmas, so in any inflection, or by its characters, since MeCab
        may split it differently inside a sentence. Latin letters match whole words only.
        """
        if not len(self.codes):
            return
        ids, keywords = self.batch.terms.ids, self.batch.matrix
        used = keywords.used_columns(len(ids))
        holders, ids = presence(documents.keep(used), int(used.sum())).tocsc(), ids[used]
        runs = [characters_of(each) if each >= TOP_BIT else "" for each in ids.tolist()]
        is_inner_run = np.array([bool(run) and "⏎" not in run for run in runs])
        is_latin = np.array([run.isascii() for run in runs])
        own_terms = np.split(keywords.keep(used).columns, keywords.bounds[1:-1])
        for terms in own_terms:
            words, characters = terms[ids[terms] < CLOSING_BIT], terms[is_inner_run[terms]]
            ways = [words] if is_latin[characters].all() else [words, characters]
            found = [holders[:, way].sum(axis=1) == len(way) for way in ways if len(way)]
            yield np.any(found, axis=0)
