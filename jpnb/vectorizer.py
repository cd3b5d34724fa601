"""jpnb's terms as features for any other estimator."""

from collections.abc import Iterable
from itertools import repeat
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_matrix, vstack
from sklearn import get_config

from jpnb._estimator import Estimator, accepting_texts_and_labels, not_fitted
from jpnb._utils.arrays import locate
from jpnb._utils.labels import Label
from jpnb.counting.inputs import Texts
from jpnb.counting.pipeline import LabelledBatch, encode_stream, gather
from jpnb.errors import JpnbError
from jpnb.scoring.defaults import resolve
from jpnb.scoring.features import FeatureSpec
from jpnb.settings import TERM_PARAMETERS, Settings, check_choice, documenting
from jpnb.text.terms import KINDS, told_apart
from jpnb.training.fit import count
from jpnb.vocabulary.selection import kept_places, select


@documenting(TERM_PARAMETERS)
class Vectorizer(Estimator):
    """Turns Japanese texts into a sparse matrix of jpnb's terms, as a scikit-learn transformer.

    Its values are 1, or the number of occurrences with `count_once=False`. Nothing is tuned.

    Parameters
    ----------
    {parameters}
    """

    @accepting_texts_and_labels
    def fit(self, X: Texts, y: Iterable[Label] | None = None) -> Self:
        """Choose the vocabulary.

        Parameters
        ----------
        X : iterable, corpus or batch
            The documents. Also called `texts`.
        y : iterable, optional
            Their labels, which only `max_evenness` and `max_terms` need. Also called `labels`.

        Returns
        -------
        self
        """
        settings, features = Settings.of(self), FeatureSpec.of(self)
        needs_labels = settings.max_evenness < 1 or settings.max_terms
        if y is None and needs_labels:
            raise JpnbError("max_evenness and max_terms compare the labels. Give them to fit.")
        given = y if needs_labels else repeat(0)
        counts, _ = count(
            encode_stream(
                X, features.analyzer, settings, labels=given, labelled=True, to_count=True
            ),
            None,
        )
        kept = kept_places(
            select(counts, features.lists.apply(counts.terms), resolve(settings, {}))
        )
        if not len(kept):
            raise JpnbError("The vocabulary is empty. Lower min_df, or add documents.")
        self.analyzer_, self.terms_ = features.analyzer, counts.terms.take(kept)
        return self

    @accepting_texts_and_labels
    def transform(self, X: Texts) -> Any:
        """Return a row for each document, and a column for each term.

        Parameters
        ----------
        X : iterable, corpus or batch
            The documents. Also called `texts`.

        Returns
        -------
        scipy.sparse.csr_matrix, or the DataFrame that `set_output` asked for
        """
        return self._as_output(self._matrix(X), X)

    @accepting_texts_and_labels
    def fit_transform(self, X: Texts, y: Iterable[Label] | None = None) -> Any:
        """Call `fit` and then `transform`, tokenizing only once."""
        batch = gather(X, FeatureSpec.of(self).analyzer, Settings.of(self))
        return self._as_output(self.fit(batch, y)._matrix(batch), X)

    def set_output(self, *, transform: str | None = None) -> Self:
        """Choose what `transform` returns.

        Parameters
        ----------
        transform : {"default", "pandas", "polars"}, optional
            A sparse matrix, a pandas DataFrame of sparse columns, or a dense polars one.

        Returns
        -------
        self
        """
        if transform is not None:
            check_choice("transform", transform, ("default", "pandas", "polars"))
            self._sklearn_output_config = {"transform": transform}
        return self

    def get_feature_names_out(self, input_features: object = None) -> NDArray[Any]:
        """Return each column's spelling. Closing terms and runs of characters say which they are.

        Parameters
        ----------
        input_features : optional
            Ignored.
        """
        self._require_fitted()
        names = [
            self.terms_.spelling(place) + ("" if kind < 2 else f" ({KINDS[kind]})")
            for place, kind in enumerate(self.terms_.kinds)
        ]
        words = map(self.terms_.words_of, range(len(names)))
        details = ("|".join(f"{word.lemma} {word.pos}" for word in each) for each in words)
        return np.array(list(told_apart(names, details)), dtype=object)

    def _matrix(self, texts: Texts) -> csr_matrix:
        self._require_fitted()
        parts = [csr_matrix((0, len(self.terms_)))]
        batches = encode_stream(texts, self.analyzer_, Settings.of(self))
        for batch, *_ in map(LabelledBatch.accepted, batches):
            places, known = locate(self.terms_.ids, batch.terms.ids)
            matrix = batch.matrix.keep(known).renumber(places[known])
            values = np.ones(len(matrix.values)) if self.count_once else matrix.values
            shape = len(matrix), len(self.terms_)
            parts.append(csr_matrix((values, matrix.columns, matrix.bounds), shape, dtype=float))
        return vstack(parts, format="csr")

    def _as_output(self, matrix: csr_matrix, texts: Texts) -> Any:
        chosen = vars(self).get("_sklearn_output_config", {})
        kind = chosen.get("transform", get_config()["transform_output"])
        if kind == "polars":
            import polars

            names = self.get_feature_names_out().tolist()
            return polars.DataFrame(matrix.toarray(), schema=names, orient="row")
        if kind == "pandas":
            import pandas as pd

            index = texts.index if isinstance(texts, pd.Series | pd.DataFrame) else None
            # Of floats, pandas 3 would make the empty cells NaN.
            counts = matrix.astype(np.int64)
            return pd.DataFrame.sparse.from_spmatrix(counts, index, self.get_feature_names_out())
        return matrix

    def _require_fitted(self) -> None:
        if not hasattr(self, "terms_"):
            raise not_fitted("The vectorizer has no vocabulary yet. Call fit first.")

    def __sklearn_tags__(self) -> Any:
        from sklearn.utils import TransformerTags

        tags = super().__sklearn_tags__()
        tags.transformer_tags = TransformerTags(preserves_dtype=[])
        return tags
