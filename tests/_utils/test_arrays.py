import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from jpnb._utils.arrays import Matrix, factorize, group, narrow, sum_ranges

tables = arrays(int, st.tuples(st.integers(0, 6), st.integers(1, 6)), elements=st.integers(0, 3))


def sparse(table):
    rows, columns = (each.repeat(table[table > 0]) for each in table.nonzero())
    return Matrix.tally(rows, columns, len(table))


def dense(matrix, width):
    table = np.zeros((len(matrix), width), dtype=int)
    table[matrix.rows, matrix.columns] = matrix.values
    return table


@given(st.lists(st.integers(0, 5) | st.integers(2**64 - 6, 2**64 - 1) | st.integers(0, 2**64 - 1)))
def test_group_is_a_stable_sort_even_when_keys_differ_only_in_low_bits(values):
    keys = np.array(values, dtype=np.uint64)
    order, starts = group(keys)
    assert order.tolist() == np.argsort(keys, kind="stable").tolist()
    assert keys[order[starts]].tolist() == sorted(set(values))


@given(tables, st.data())
def test_matrix_agrees_with_dense_indexing(table, data):
    matrix, (height, width) = sparse(table), table.shape
    columns = data.draw(arrays(bool, width))
    rows = np.array(data.draw(st.permutations(range(height))), dtype=int)[:3]
    assert (dense(matrix.keep(columns), columns.sum()) == table[:, columns]).all()
    assert (dense(matrix.take(rows), width) == table[rows]).all()
    assert (dense(Matrix.stack(list(matrix.slices(2))), width) == table).all()
    assert (sum_ranges(matrix.values, matrix.bounds) == table.sum(axis=1)).all()


@given(st.sampled_from([0, 127, 128, 32767, 32768, 2**31 - 1, 2**31]))
def test_narrow_loses_nothing(value):
    assert narrow(np.array([value])).tolist() == [value]


@pytest.mark.parametrize("size", [0, 1, 100, 5000])
def test_factorize_agrees_with_numpy(size):
    keys = np.random.default_rng(size).integers(0, 2**64, size // 3 + 1, dtype=np.uint64)
    keys = np.random.default_rng(0).choice(keys, size)
    for ours, theirs in zip(factorize(keys), np.unique(keys, return_inverse=True), strict=True):
        np.testing.assert_array_equal(ours, theirs)
