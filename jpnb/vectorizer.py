"""jpnb's terms as features for any other estimator."""

from collections.abc import Iterable
from itertools import repeat
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_matrix, vstack

from jpnb._estimator import Estimator
from jpnb._utils.arrays import locate
from jpnb._utils.labels import Label
from jpnb.counting.pipeline import LabelledBatch, Texts, encode_stream, gather
from jpnb.errors import JpnbError, NotTrainedError
from jpnb.scoring.defaults import resolve
from jpnb.scoring.features import FeatureSpec
from jpnb.text.terms import KINDS, told_apart
from jpnb.training.fit import count
from jpnb.vocabulary.selection import kept_places, select


class Vectorizer(Estimator):
    """Takes the text and vocabulary settings of `jpnb.Settings`, and gives a sparse matrix.

    Its values are 1, or the number of occurrences with `count_once=False`.
    """

    def fit(self, texts: Texts, labels: Iterable[Label] | None = None) -> Self:
        """Only `max_evenness` and `max_terms` need the labels."""
        if labels is None and (self.max_evenness < 1 or self.max_terms):
            raise JpnbError("max_evenness and max_terms compare the labels. Give them to fit.")
        features = FeatureSpec.of(self)
        given = repeat(0) if labels is None else labels
        pieces = encode_stream(
            texts, features.analyzer, self, labels=given, labelled=True, to_count=True
        )
        counts, _ = count(pieces, None)
        kept = kept_places(select(counts, features.lists.apply(counts.terms), resolve(self, {})))
        if not len(kept):
            raise JpnbError("The vocabulary is empty. Lower min_df, or add documents.")
        self.analyzer_, self.terms_ = features.analyzer, counts.terms.take(kept)
        return self

    def transform(self, texts: Texts) -> csr_matrix:
        if not hasattr(self, "terms_"):
            raise NotTrainedError("The vectorizer has no vocabulary yet. Call fit first.")
        parts = [csr_matrix((0, len(self.terms_)))]
        for batch, _, _ in map(LabelledBatch.accepted, encode_stream(texts, self.analyzer_, self)):
            places, known = locate(self.terms_.ids, batch.terms.ids)
            matrix = batch.matrix.keep(known).renumber(places[known])
            values = np.ones(len(matrix.values)) if self.count_once else matrix.values
            shape = len(matrix), len(self.terms_)
            parts.append(csr_matrix((values, matrix.columns, matrix.bounds), shape, dtype=float))
        return vstack(parts, format="csr")

    def fit_transform(self, texts: Texts, labels: Iterable[Label] | None = None) -> csr_matrix:
        batch = gather(texts, FeatureSpec.of(self).analyzer, self)
        return self.fit(batch, labels).transform(batch)

    def get_feature_names_out(self, input_features: object = None) -> NDArray[Any]:
        """Each column's spelling. Closing terms and runs of characters say which they are."""
        names = [
            self.terms_.spelling(place) + ("" if kind < 2 else f" ({KINDS[kind]})")
            for place, kind in enumerate(self.terms_.kinds)
        ]
        words = map(self.terms_.words_of, range(len(names)))
        details = ("|".join(f"{word.lemma} {word.pos}" for word in each) for each in words)
        return np.array(list(told_apart(names, details)), dtype=object)

    def __sklearn_tags__(self) -> Any:
        from sklearn.utils import TransformerTags

        tags = super().__sklearn_tags__()
        tags.transformer_tags = TransformerTags(preserves_dtype=[])
        return tags
