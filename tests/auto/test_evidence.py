import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.spatial.distance import cdist
from scipy.stats import multivariate_normal

from rbflib.auto.evidence import Settings, cost, prior, surprises
from rbflib.auto.prepare import Examples
from rbflib.auto.search import Blocking, split
from rbflib.radial import FADING

rng = np.random.default_rng(0)
Z, counts = rng.normal(size=(30, 2)), rng.integers(1, 4, 30)
T = np.sin(Z[:, [0, 1, 0]]) + 0.1 * rng.normal(size=(30, 3))
EXAMPLES = Examples(Z, T, counts * 1.0, counts * 1.0, False)
SETTINGS = Settings("gaussian", np.array([0.7, 1.9]), 0.1, 0.3, 0.2, np.array([0.05, 0.3, 0.01]))


@pytest.mark.parametrize("size", [1, 1e-5], ids=["plain", "at the noise's floor"])
@pytest.mark.parametrize("radial", FADING)
def test_slopes_equal_finite_differences(radial, size):
    settings, examples = SETTINGS._replace(radial=radial), EXAMPLES._replace(T=size * T)
    blocks = [examples.take(slice(12)), examples.take(slice(12, 30))]
    ahead, behind = (
        np.array([cost(settings.moved(step), blocks).cost for step in h * np.eye(8)]) for h in (1e-5, -1e-5)
    )
    assert_allclose(cost(settings, blocks).slopes, (ahead - behind) / 2e-5, rtol=1e-5)


def test_the_cost_is_the_gaussian_density_of_the_repeated_rows_plus_the_prior():
    rows, n = np.repeat(Z, counts, axis=0), counts.sum()
    S = cdist(rows / [0.7, 1.9], rows / [0.7, 1.9], "sqeuclidean")
    Y = rows * np.sqrt(0.7 * 1.9) / [0.7, 1.9]
    K = np.exp(-S / 2) + 0.1 * np.exp(-S / 2 / 0.3**2) + 0.2 * Y @ Y.T + 1
    densities = []
    for t, ridge in zip(np.repeat(T, counts, axis=0).T, SETTINGS.ridges):
        C = K + ridge * np.eye(n)
        densities.append(multivariate_normal(cov=C * (t @ np.linalg.solve(C, t)) / n).logpdf(t))
    expected = -np.array(densities) - n / 2 * np.log(2 * np.pi * np.e)
    assert_allclose(surprises(SETTINGS, [EXAMPLES], SETTINGS.ridges).diagonal(), expected)
    assert cost(SETTINGS, [EXAMPLES]).cost == pytest.approx(expected.mean() + prior(SETTINGS, n)[0])


def test_blocks_hold_every_row_once():
    blocks = split(EXAMPLES, np.ones(2), Blocking(8, 4, 2))
    assert max(len(block.Z) for block in blocks) == 8
    assert sorted(np.concatenate([block.Z[:, 0] for block in blocks])) == sorted(Z[:, 0])


@pytest.mark.parametrize("local", [0, 2, 4])
def test_only_local_blocks_keep_to_a_small_region(local):
    x = rng.permutation(1000)[:, None] * 1.0
    blocks = split(Examples(x, x, x, x, False), np.ones(1), Blocking(125, 4, local))
    spans = [np.ptp(block.Z) for block in blocks]
    assert len(spans) == 4 and spans.count(124) == local
    assert local == 4 or sum(spans[: 4 - local]) > 950  # together, the others cover the range
