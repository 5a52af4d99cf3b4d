import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.spatial.distance import cdist

from rbflib.auto import posterior
from rbflib.auto.evidence import Settings
from rbflib.auto.prepare import Examples

rng = np.random.default_rng(0)
Z, queries = rng.normal(size=(40, 2)), 3 * rng.normal(size=(9, 2))
T = np.sin(Z) + [0.3, 1] * rng.normal(size=(40, 2))
SETTINGS = Settings("exponential", np.array([1.0, 2]), 0.2, 0.3, 0.4, np.array([0.05, 0.5]))


def covariance(A, B):
    r = cdist(A / [1, 2], B / [1, 2])
    return np.exp(-r) + 0.2 * np.exp(-r / 0.3) + 0.4 * (A * [2, 1 / 2]) @ B.T + 1


def fitted(weights):
    examples = Examples(Z, T, weights, np.ones(40), False)
    return posterior.fit(SETTINGS, posterior.choose_units(SETTINGS, Z, 80), examples)


@pytest.mark.parametrize("block, judges", [(1000, 5000), (10, 25)])
def test_held_out_residuals_equal_weighted_refits(block, judges, monkeypatch):
    monkeypatch.setattr(posterior, "BLOCK", block)
    monkeypatch.setattr(posterior, "JUDGES", judges)
    weights = np.linspace(0.2, 5, 40)
    found, precisions = fitted(weights), weights * weights.sum() / np.sum(weights**2)
    assert len(found.residuals) == min(40, judges)
    for (n, i), residual in np.ndenumerate(found.residuals):
        others = np.arange(40) != n
        C = covariance(Z[others], Z[others]) + np.diag(SETTINGS.ridges[i] / precisions[others])
        refitted = covariance(Z[[n]], Z[others]) @ np.linalg.solve(C, T[others, i])
        assert residual == pytest.approx(T[n, i] - refitted.item(), abs=1e-6)


@pytest.mark.parametrize("i", range(2))
def test_the_network_is_the_processs_mean_and_the_roots_give_its_variance(i):
    found, k = fitted(np.ones(40)), covariance(Z, queries)
    gains = np.linalg.solve(covariance(Z, Z) + SETTINGS.ridges[i] * np.eye(40), k)
    assert_allclose(found.network.predict(queries)[:, i], T[:, i] @ gains, atol=1e-8)
    F = found.features().predict(queries)
    variances = 1.2 - np.sum(F[:, 3:] ** 2, axis=1) + np.sum((F @ found.roots[found.root_of[i]]) ** 2, axis=1)
    assert_allclose(variances, covariance(queries, queries).diagonal() - np.sum(k * gains, axis=0))
