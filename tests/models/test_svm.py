import numpy as np
import pytest
from sklearn.svm import LinearSVC

from jpnb._utils.arrays import Matrix
from jpnb.models import nbsvm
from jpnb.models.svm import solve
from jpnb.settings import Settings


def problems(seed):
    rng = np.random.default_rng(seed)
    features = (rng.random((120, 40)) < 0.2).astype(np.float32) / 3
    scores = rng.normal(size=(3, 40)) @ features.T + rng.normal(size=(3, 120)) / 2
    return features, scores > np.quantile(scores, 0.7, axis=1, keepdims=True)


@pytest.mark.parametrize("cost", [0.03, 1.0, 10.0])
@pytest.mark.parametrize("seed", range(3))
def test_the_optimum_is_liblinears(seed, cost):
    features, targets = problems(seed)
    costs = cost * np.linspace(0.5, 2, len(features), dtype=np.float32)
    found = solve(lambda table: table @ features @ features.T, targets, costs, tolerance=1e-7)
    for row, weights, intercept in zip(
        targets, found.coefficients @ features, found.intercepts, strict=True
    ):
        # A large intercept_scaling leaves the intercept all but free, as ours is.
        peer = LinearSVC(C=1, dual=False, tol=1e-10, intercept_scaling=300)
        peer.fit(features.astype(float), row, sample_weight=costs)
        assert weights == pytest.approx(peer.coef_[0], abs=0.02)
        assert intercept == pytest.approx(peer.intercept_, abs=0.02)


def test_a_problem_with_one_side_gets_only_an_intercept():
    features, targets = problems(0)
    targets[0], targets[1] = True, False
    found = solve(lambda table: table @ features @ features.T, targets, 1.0, tolerance=1e-3)
    assert found.coefficients[:2] == pytest.approx(0, abs=1e-4)
    assert found.intercepts[:2, 0] == pytest.approx([1, -1], abs=1e-3)


def test_threads_cannot_change_the_weights(monkeypatch):
    monkeypatch.setattr(nbsvm, "ENTRIES_IN_BLOCK", 100)
    monkeypatch.setattr(nbsvm, "PROBLEMS_AT_ONCE", 2)
    features, targets = problems(0)
    documents = Matrix.tally(*features.nonzero(), len(features))
    one, three = (
        nbsvm.fit_binary_problems(documents, 40, targets, Settings(alpha=1, cost=1, workers=count))
        for count in (1, 3)
    )
    assert one["weights"].shape == (3, 40)
    assert all(np.array_equal(one[name], three[name]) for name in one)
