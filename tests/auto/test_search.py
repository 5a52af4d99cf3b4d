import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.datasets import make_friedman1
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import RBF, ConstantKernel, WhiteKernel
from sklearn.metrics import r2_score

from rbflib import Auto, RBFRegressor
from rbflib.auto import posterior
from rbflib.datasets import load_motorcycle


def predict(X, T, queries):
    return Auto(random_state=0).train(X, T).predict(queries)[:, 0]


def test_steps_keep_the_best_candidate():
    steps = list(Auto(random_state=0).steps(*load_motorcycle()))
    for count, step in enumerate(steps, start=1):
        (best,) = [earlier for earlier in steps[:count] if earlier.candidate is step.network]
        assert best.score == pytest.approx(min(earlier.score for earlier in steps[:count]), abs=0.01)
    assert steps[-1].network.n_units <= 50  # of 94 times


def test_a_steps_error_is_that_of_its_held_out_outputs():
    X, t = load_motorcycle()
    step = next(Auto(random_state=0).steps(X, t))
    outputs, targets, weights = step.held_out
    assert_allclose(np.sort(targets[:, 0].repeat(weights.round().astype(int))), np.sort(t), atol=1e-9)
    assert step.loo_error == pytest.approx(np.average((targets - outputs)[:, 0] ** 2, weights=weights))
    assert step.loo_error > step.network.mean_squared_error(X, t)


@pytest.mark.parametrize("seed", range(3))
def test_irrelevant_inputs_get_large_scales(seed):
    X, t = make_friedman1(300, noise=1, random_state=seed)  # only the first five inputs count
    network = Auto(random_state=seed).train(X, t)
    assert network.input_scales[5:].min() > 2 * network.input_scales[:3].max()
    queries, truth = make_friedman1(500, random_state=99)
    assert r2_score(truth, network.predict(queries)) > 0.97


@pytest.mark.parametrize("target", [lambda x: 3 * x + 1, np.sin, lambda x: np.sin(12 * x)])
def test_noiseless_targets_are_met_closely(target):
    x, queries = np.linspace(0, 6, 150)[:, None], np.linspace(0.1, 5.9, 77)[:, None]
    assert_allclose(predict(x, target(x), queries), target(queries[:, 0]), atol=2e-3)


def test_pure_noise_is_not_learned():
    rng = np.random.default_rng(0)
    assert predict(rng.normal(size=(150, 5)), rng.normal(size=150), rng.normal(size=(300, 5))).std() < 0.3


def test_inputs_on_a_grid_may_be_shifted_and_rescaled():
    X = np.indices((20, 20)).reshape(2, -1).T
    t = np.sin(X[:, 0] / 3) + X[:, 1] / 10 + np.random.default_rng(0).normal(0, 0.2, 400)
    moved = X * [3.7, 1e-3] + [11, -0.3]
    assert_allclose(predict(moved, t, moved), predict(X, t, X), atol=1e-5)


def test_rounding_in_a_column_of_two_values_is_no_input():
    rng = np.random.default_rng(0)
    x, chosen = rng.normal(size=100), rng.integers(3, size=100)
    t = x * (chosen > 0) + rng.normal(0, 0.1, 100)
    clean, dusty = (np.c_[x, np.array([0, 0.3, last])[chosen]] for last in (0.3, 0.1 + 0.2))
    assert_allclose(predict(dusty, t, clean), predict(clean, t, clean), atol=0.03)


def test_an_input_that_never_varied_is_ignored():
    X, t = load_motorcycle()
    with_7, with_8 = (np.column_stack([X, np.full(len(X), value)]) for value in (7, 8))
    assert_allclose(predict(with_7, t, with_8), predict(X, t, X), atol=1e-6)


@pytest.mark.parametrize("X, t", [([[0], [1], [3]], [4, 4, 4]), ([[2], [2]], [3, 5]), ([[1]], [4])])
def test_with_nothing_to_learn_the_mean_is_predicted(X, t):
    assert predict(X, t, [[0], [9]]).tolist() == [4, 4]


def test_units_reach_between_distant_points():
    for step in Auto(random_state=0).steps([[1000], [2000], [3000]], [1, 3, 2]):
        assert step.candidate.hidden([[1500]]).max() > 0.5


def test_too_many_rows_are_refused():
    X = np.broadcast_to(0.0, (600_000, 120))
    with pytest.raises(ValueError, match="sample of the rows"):
        Auto().train(X, X[:, 0])


def test_the_default_is_the_lectures_network_and_auto_chooses_a_shape():
    rng = np.random.default_rng(0)
    X, queries = rng.uniform(-1, 1, (2, 150, 2))
    rough = 5 * X[:, 1] + (X[:, 0] > 0) + np.abs(X.sum(axis=1))
    plain, chosen = (Auto(0, radial).train(X, rough) for radial in ("gaussian", "auto"))
    assert (plain.radial, plain.linear) == ("gaussian", None)
    assert chosen.radial != "gaussian"
    smooth = Auto(0, "auto").train(X, np.sin(3 * X[:, 0]) * X[:, 1])
    assert smooth.radial == "gaussian"
    assert r2_score(np.sin(3 * queries[:, 0]) * queries[:, 1], smooth.predict(queries)) > 0.9999


def test_a_linear_term_follows_a_trend_beyond_the_data():
    rng = np.random.default_rng(0)
    x = rng.uniform(1000, 1010, (200, 1))
    network = Auto(0, "auto").train(x, 3 * x + np.abs(x % 2 - 1) + rng.normal(0, 0.2, x.shape))
    assert network.predict([[1030]]).item() == pytest.approx(3090, abs=5)


@pytest.mark.parametrize("radial", ["exponential", "matern", "inverse_multiquadric"])
def test_a_named_shape_is_kept(radial):
    X, t = load_motorcycle()
    network = Auto(0, radial).train(X, t)
    assert network.radial == radial and r2_score(t, network.predict(X)) > 0.75


def test_progress_is_a_line_per_candidate(capsys):
    steps = list(Auto(0, verbose=True).steps(*load_motorcycle()))
    lines = capsys.readouterr().err.splitlines()
    assert len(lines) == len(steps) and f"{steps[-1].candidate.n_units} gaussian units" in lines[-1]
    Auto(0).train(*load_motorcycle())
    assert capsys.readouterr().err == ""


@pytest.mark.parametrize("seed", range(3))
def test_two_widths_follow_a_trend_with_a_bump_on_it(seed):
    def truth(X):
        return X.sum(axis=1) + 3 * np.exp(-2 * np.sum(X[:, :2] ** 2, axis=1))

    rng = np.random.default_rng(seed)
    X, queries = rng.normal(size=(2, 200, 3))
    t = truth(X) + rng.normal(0, 0.3, 200)
    two = Auto(seed).train(X, t)
    assert len(set(two.widths)) == 2 and (two.radial, two.linear) == ("gaussian", None)
    one = GaussianProcessRegressor(ConstantKernel() * RBF([1.0] * 3) + WhiteKernel(), normalize_y=True).fit(
        X, t
    )
    assert r2_score(truth(queries), two.predict(queries)) > one.score(queries, truth(queries))


@pytest.mark.filterwarnings("ignore:The targets have finer detail")
def test_with_more_rows_than_units_the_band_is_sized_on_rows_that_are_no_centers(monkeypatch):
    monkeypatch.setattr(posterior, "JUDGES", 200)  # a large table, at a tenth of the size
    monkeypatch.setattr(posterior, "SPARE_ROWS", 20)
    X, t = make_friedman1(2000, noise=0.1, random_state=0)
    model = RBFRegressor(Auto(0, "exponential", max_units=300)).fit(X[:600], t[:600])
    mean, std = model.predict(X[600:], return_std=True)
    assert 0.92 < np.mean(abs(t[600:] - mean) < 1.96 * std) < 0.985
