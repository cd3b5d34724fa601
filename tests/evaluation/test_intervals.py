from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import binomtest, ttest_rel

from jpnb.evaluation.intervals import p_value, paired_p_value, ratio, share

HITS = st.lists(st.booleans(), min_size=1, max_size=200).map(np.array)


@given(HITS)
def test_independent_documents_get_wilsons_interval(hits):
    expected = binomtest(int(hits.sum()), len(hits)).proportion_ci(method="wilson")
    assert share(hits, np.arange(len(hits))) == pytest.approx((hits.mean(), *expected), abs=1e-9)


@pytest.mark.parametrize("right", [0, 80, 100])
def test_copies_do_not_narrow_the_interval(right):
    hits, groups = np.arange(100) < right, np.arange(100)
    assert share(hits.repeat(5), groups.repeat(5)) == pytest.approx(share(hits, groups), abs=0.002)


def test_the_interval_covers_the_truth_when_groups_err_together():
    chance, covered, covered_if_ignored = np.random.default_rng(0), [], []
    for _ in range(500):
        groups = np.arange(40).repeat(chance.integers(1, 30, 40))
        hits = chance.random(len(groups)) < chance.beta(2, 0.5, 40)[groups]
        for results, by in ((covered, groups), (covered_if_ignored, np.arange(len(hits)))):
            results.append(share(hits, by).low <= 0.8 <= share(hits, by).high)
    assert 0.92 < np.mean(covered) < 0.98
    assert np.mean(covered_if_ignored) < 0.7


@given(st.integers(0, 300), st.integers(0, 300), st.integers(1, 20))
def test_independent_documents_get_mcnemars_exact_test(wins, losses, ties):
    first = np.repeat([True, False, True], [wins, losses, ties])
    second = np.repeat([False, True, True], [wins, losses, ties])
    expected = binomtest(wins, wins + losses).pvalue if wins + losses else 1
    assert p_value(first, second, np.arange(len(first))) == pytest.approx(expected, abs=1e-9)


@given(st.lists(st.tuples(st.booleans(), st.booleans(), st.integers(0, 6)), min_size=1))
def test_groups_get_the_test_that_tries_every_sign(rows):
    first, second, groups = map(np.array, zip(*rows, strict=True))
    leads = [int(first[groups == g].sum()) - int(second[groups == g].sum()) for g in range(7)]
    sums = np.array(list(product([1, -1], repeat=7))) @ leads
    assert p_value(first, second, groups) == pytest.approx((abs(sums) >= abs(sum(leads))).mean())


def test_a_ratios_interval_is_as_wide_as_the_bootstraps():
    rng = np.random.default_rng(0)
    wholes = rng.integers(0, 6, 600)
    parts = rng.binomial(wholes, np.repeat(rng.uniform(0.3, 1, 200), 3))
    _, low, high = ratio(parts, wholes, np.arange(600) // 3)
    draws = rng.integers(200, size=(4000, 200))
    sums = [each.reshape(200, 3).sum(axis=1)[draws].sum(axis=1) for each in (parts, wholes)]
    assert (low, high) == pytest.approx(np.quantile(sums[0] / sums[1], [0.025, 0.975]), abs=0.004)


def test_with_no_groups_the_paired_test_is_students():
    first, second = np.random.default_rng(0).normal([[0], [0.4]], size=(2, 30))
    expected = ttest_rel(first, second).pvalue
    assert paired_p_value(first, second, np.arange(30)) == pytest.approx(expected)
