import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import jpnb
from jpnb.evaluation.pruning.grid import Sweeper
from jpnb.evaluation.pruning.nested import NestedSelector
from jpnb.scoring.defaults import resolve
from jpnb.settings import MODEL_NAMES
from jpnb.training.folds import Fold
from jpnb.vocabulary.selection import select

choices = st.fixed_dictionaries({
    "min_df": st.sampled_from([1, 2, 6]),
    "max_terms": st.sampled_from([None, 3, 20, 500]),
    "max_evenness": st.sampled_from([1, 0.9]),
    "rank_by": st.sampled_from(["chi2", "mi"]),
})  # fmt: skip


@pytest.fixture(scope="module")
def state(random_corpus):
    classifier = jpnb.Classifier.textbook(analyzer=str.split, stopwords=["w1"], keep=["w2"])
    return classifier.fit(*random_corpus(3, words=150)).state_


@given(st.lists(choices, max_size=12))
def test_any_order_selects_as_from_all_the_terms(state, sequence):
    listing = state.features.lists.apply(state.counts.terms)
    selector = NestedSelector(state.counts, listing)
    for settings in (state.settings.but(**each) for each in sequence):
        expected, found = select(state.counts, listing, settings), selector.select(settings)
        np.testing.assert_array_equal(found.reasons, expected)
        np.testing.assert_array_equal(
            found.vocabulary.terms.ids, state.counts.terms.ids[expected == 0]
        )


@pytest.mark.parametrize("model", MODEL_NAMES)
def test_a_nested_fold_scores_as_a_plain_one(random_corpus, model):
    settings = jpnb.Settings(model=model, analyzer=str.split, count_once=False, characters=False)
    sweeper = Sweeper(settings, *random_corpus(4, sizes=(40, 30)), 3)
    nested = sweeper.folds[0]
    for changes in ({"min_df": 1}, {"min_df": 3}, {"min_df": 3, "max_terms": 20}):
        each = resolve(settings.but(**changes), {})
        (_, ours), (_, plain) = nested.score(each), Fold(sweeper.sample, nested.rows).score(each)
        np.testing.assert_allclose(ours.evidence, plain.evidence, atol=1e-9)
        np.testing.assert_array_equal(ours.length, plain.length)
