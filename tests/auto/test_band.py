"""Error bars where the noise or the design is uneven, and for exact data."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

from rbflib import Auto, RBFRegressor
from rbflib.datasets import load_motorcycle

SHAPES = ["gaussian", pytest.param("auto", marks=pytest.mark.slow)]
pytestmark = [pytest.mark.filterwarnings("error"), pytest.mark.parametrize("radial", SHAPES)]


def held(model, X, t, **options):
    mean, std = model.predict(X, return_std=True, **options)
    return np.abs(t - mean) < 1.96 * std


def test_the_motorcycles_band_is_narrow_before_the_impact(radial):
    before, during = RBFRegressor(Auto(0, radial)).fit(*load_motorcycle()).predict([[8], [30]], True)[1]
    assert before < 12 and during > 25


@pytest.mark.parametrize("seed", range(2))
def test_the_band_follows_growing_noise(radial, seed):
    rng = np.random.default_rng(seed)
    x = rng.uniform(0, 1, 3000)
    t = np.sin(6 * x) + (0.03 + 0.6 * x**2) * rng.normal(size=3000)
    inside = held(RBFRegressor(Auto(0, radial)).fit(x[:300, None], t[:300]), x[:, None], t)
    assert inside[x > 0.8].mean() > 0.87 and 0.93 < inside.mean() < 0.98


@pytest.mark.parametrize("seed", range(3))
def test_a_quiet_end_of_the_data_does_not_narrow_the_band_far_past_it(radial, seed):
    rng = np.random.default_rng(seed)
    x = rng.uniform(0, 10, 300)
    t = np.sin(x) + np.where(abs(x - 5) < 2.5, 2, 0.1) * rng.normal(size=300)
    model = RBFRegressor(Auto(0, radial)).fit(x[:, None], t)
    quiet, *far = model.predict([[1], [-1e4], [1e4]], return_std=True)[1]
    assert quiet < 0.5 * t.std() and min(far) > 0.999 * t.std()


@pytest.mark.parametrize("flip", [1, -1])
def test_the_band_widens_between_survey_lines(radial, flip):
    def height(X):
        return np.sin(X[:, 0] / 12) * np.cos(X[:, 1] / 25) + X[:, 1] / 100

    X = np.array([(a, b) for a in np.linspace(0, 100, 6) for b in np.linspace(0, 100, 30)])[:, ::flip]
    model, queries = (
        RBFRegressor(Auto(0, radial)).fit(X, height(X)),
        np.random.default_rng(0).random((500, 2)),
    )
    assert held(model, 100 * queries, height(100 * queries)).mean() > 0.85
    assert model.score(100 * queries, height(100 * queries)) > 0.95


def test_the_functions_own_band_is_narrower_than_the_noise_and_holds_the_truth(radial):
    rng = np.random.default_rng(0)
    x, queries = rng.uniform(0, 6, (300, 1)), np.linspace(0, 6, 100)[:, None]
    model = RBFRegressor(Auto(0, radial)).fit(x, np.sin(x[:, 0]) + rng.normal(0, 0.3, 300))
    whole, own = (model.predict(queries, return_std=True, noise=noise)[1] for noise in (True, False))
    assert np.median(own) < 0.15 and np.median(whole**2 - own**2) == pytest.approx(0.09, rel=0.3)
    assert held(model, queries, np.sin(queries[:, 0]), noise=False).mean() > 0.85


def test_exact_data_is_passed_through_with_no_doubt_left(radial):
    rng = np.random.default_rng(0)
    X = np.vstack([rng.uniform(-1, 1, (40, 2)), rng.normal(0.3, 0.01, (15, 2))])  # as a search closes in
    t = np.abs(X - 0.3).max(axis=1) + 0.2 * np.sin(20 * X[:, 0])
    model = RBFRegressor(Auto(0, radial, exact=True)).fit(X, t)
    mean, std = model.predict(X, return_std=True, noise=False)
    assert_allclose(mean, t, atol=2e-3)
    assert std.max() < 0.01 < np.median(model.predict(X[:40] + 0.1, return_std=True, noise=False)[1])


def test_an_exact_surrogate_tunes_a_damper(radial):
    w, mass = np.linspace(0.5, 1.5, 1500), 0.05

    def peak(tuning, damping):
        """Den Hartog's largest amplitude of a machine that carries a damper."""
        above = (2 * damping * tuning * w) ** 2 + (w**2 - tuning**2) ** 2
        below = (2 * damping * tuning * w * (w**2 * (1 + mass) - 1)) ** 2
        below += (mass * (tuning * w) ** 2 - (w**2 - 1) * (w**2 - tuning**2)) ** 2
        return np.sqrt(above / below).max()

    rng, low, high = np.random.default_rng(0), [0.7, 0.02], [1.2, 0.4]
    X = rng.uniform(low, high, (10, 2))
    for _ in range(20):
        t, queries = np.log([peak(*x) for x in X]), rng.uniform(low, high, (5000, 2))
        mean, std = RBFRegressor(Auto(0, radial, exact=True)).fit(X, t).predict(queries, True, noise=False)
        X = np.vstack([X, queries[np.argmin(mean - std)]])
    assert min(peak(*x) for x in X) < 1.01 * np.sqrt(1 + 2 / mass)  # no damper can do better than this root
