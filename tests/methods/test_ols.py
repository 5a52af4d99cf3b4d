"""OLS against brute force and the textbook's Gram-Schmidt, and on hard inputs."""

import warnings

import numpy as np
import pytest
from sklearn.exceptions import ConvergenceWarning

from rbflib import OLS, RBFClassifier
from rbflib.datasets import load_motorcycle
from rbflib.methods.interpolation_system import STRIP

pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")


def problem(seed=0, n_samples=40, n_features=2, n_outputs=1):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(n_samples, n_features))
    T = 3 + np.sin(X @ rng.normal(size=(n_features, n_outputs)))
    return X, T + 0.2 * rng.normal(size=T.shape)


def gaussians(X, width):
    return np.exp(-((X[:, None] - X) ** 2).sum(axis=2) / (2 * width**2))


def refit(H, T, rows, ridge=0.0, bias=True):
    """Return the smallest penalized error with these units, and the weights that give it."""
    M = len(rows)
    A = np.block([[H[:, rows], np.full((len(H), 1), bias)], [np.sqrt(ridge) * np.eye(M), np.zeros((M, 1))]])
    targets = np.vstack([T - T.mean(axis=0), np.zeros((M, T.shape[1]))])
    v = np.linalg.lstsq(A, targets)[0]
    return np.sum((targets - A @ v) ** 2), v[:M]


def assert_greedy(steps, X, T, width, candidates, rtol=1e-8, **settings):
    H, energy = gaussians(X, width), np.sum((T - T.mean(axis=0)) ** 2)
    rows, before = [], energy
    for step in steps:
        remaining = [row for row in candidates if row not in rows]
        rows.append(min(remaining, key=lambda row: refit(H, T, [*rows, row], **settings)[0]))
        error, weights = refit(H, T, rows, **settings)
        net = step.network
        assert step.row == rows[-1]
        np.testing.assert_array_equal(net.centers, X[rows])
        np.testing.assert_allclose(net.weights, weights, atol=rtol * np.abs(weights).max())
        penalty = settings.get("ridge", 0) * np.sum(net.weights**2)
        assert 2 * net.error(X, T) + penalty == pytest.approx(error, rel=rtol)
        assert step.unexplained == pytest.approx(error / energy, rel=rtol)
        assert step.share == pytest.approx((before - error) / energy, abs=rtol)
        before = error


@pytest.mark.parametrize("bias", [True, False])
@pytest.mark.parametrize("ridge", [0, 1e-3, 2.0])
@pytest.mark.parametrize("n_outputs", [1, 3])
@pytest.mark.parametrize("seed", range(2))
def test_matches_brute_force(seed, n_outputs, ridge, bias):
    X, T = problem(seed, n_outputs=n_outputs)
    steps = list(OLS(width=0.8, tol=0, max_units=15, ridge=ridge, bias=bias).steps(X, T))
    assert len(steps) == 15
    assert_greedy(steps, X, T, 0.8, range(40), ridge=ridge, bias=bias)


def test_matches_brute_force_across_strips_with_many_inputs():
    X, T = problem(n_samples=2 * STRIP + 60, n_features=10)
    assert_greedy(list(OLS(width=3, tol=0, max_units=4).steps(X, T)), X, T, 3, range(len(X)))


@pytest.mark.parametrize("seed", range(3))
def test_matches_brute_force_after_the_running_norms_lose_their_digits(seed):
    X, T = problem(seed, n_samples=60, n_features=3)
    steps = list(OLS(width=100, tol=0, max_units=8).steps(X, T))
    assert len(steps) == 8
    assert_greedy(steps, X, T, 100, range(60), rtol=1e-4)


@pytest.mark.parametrize("ridge", [0, 0.1])
def test_matches_brute_force_with_repeated_rows(ridge):
    X, T = problem()
    X[25:] = X[:15]
    steps = list(OLS(width=0.8, tol=0, max_units=15, ridge=ridge).steps(X, T))
    assert_greedy(steps, X, T, 0.8, range(25), ridge=ridge)


def test_without_a_bias_it_is_the_textbook_gram_schmidt():
    X, T = problem()
    t, H = T[:, 0] - T.mean(), gaussians(X, 0.8)
    rest, Q, rows, shares = H.copy(), [], [], []
    for _ in range(10):
        share = {j: (q @ t) ** 2 / (q @ q) / (t @ t) for j, q in enumerate(rest.T) if j not in rows}
        rows.append(max(share, key=share.get))
        shares.append(share[rows[-1]])
        Q.append(q := rest[:, rows[-1]].copy())
        rest -= np.outer(q, q @ rest / (q @ q))
    Q = np.array(Q)
    A, b = Q @ H[:, rows] / np.sum(Q**2, axis=1)[:, None], Q @ t / np.sum(Q**2, axis=1)

    steps = list(OLS(width=0.8, tol=0, max_units=10, bias=False).steps(X, T))
    assert [step.row for step in steps] == rows
    np.testing.assert_allclose([step.share for step in steps], shares)
    np.testing.assert_allclose(steps[-1].network.weights[:, 0], np.linalg.solve(A, b))
    np.testing.assert_allclose(steps[-1].network.bias, T.mean())


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("tol", [1, 0.3, 0.1, 0.02])
def test_stops_at_the_first_size_under_tol(tol):
    X, T = problem(n_outputs=2)
    shares = [
        step.network.error(X, T) / (len(T) * T.var(axis=0).sum() / 2) for step in OLS(0.8, tol).steps(X, T)
    ]
    assert shares[-1] < tol <= min(shares[:-1], default=1)


@pytest.mark.filterwarnings("error")
def test_tol_zero_interpolates_without_a_warning():
    X, T = problem(n_samples=15)
    net = OLS(width=0.5, tol=0).train(X, T)
    assert net.n_units == 14
    np.testing.assert_allclose(net.predict(X), T)


@pytest.mark.parametrize("x", [[0, 1, 2, 3, 4, 5], [5, 4, 3, 2, 1, 0]])
def test_a_tie_goes_to_the_first_row(x):
    assert next(OLS(width=0.7, tol=0).steps(np.c_[x], [0, 1, 0, 0, 1, 0])).row == 1


@pytest.mark.parametrize("ridge", [0, 1e-9])
def test_repeated_inputs_give_their_mean_and_no_center_twice(ridge):
    with pytest.warns(ConvergenceWarning, match="tolerance"):
        net = OLS(tol=0, ridge=ridge).train([[0], [1], [1], [2]], [0, 1, 3, 0])
    assert net.predict([[1]]).item() == pytest.approx(2)
    assert len(np.unique(net.centers)) == net.n_units


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("targets", [[4, 4, 4], [0.1, 0.1, 0.1], [7]])
def test_a_constant_target_has_one_step_and_no_unit(targets):
    (step,) = OLS().steps(np.c_[: len(targets)], targets)
    assert (step.network.n_units, step.row, step.share, step.unexplained) == (0, None, 0, 0)
    assert step.network.predict([[9]]).item() == targets[0]


def test_equal_inputs_give_the_mean():
    (step,) = OLS().steps([[5], [5], [5]], [1, 2, 6])
    assert step.unexplained == 1
    assert step.network.predict([[0]]).item() == 3


@pytest.mark.parametrize(
    "change",
    [lambda x: 1e9 + x, lambda x: 38.68147 + 1e-5 * x, lambda x: np.c_[x, np.full(len(x), 7)]],
    ids=["far", "tiny", "constant column"],
)
def test_the_default_fit_ignores_origin_scale_and_constant_columns(change):
    x = np.c_[:30.0]
    t = np.sin(x / 3)
    np.testing.assert_allclose(
        OLS().train(change(x), t).predict(change(x)), OLS().train(x, t).predict(x), atol=1e-6
    )


def assert_errors_fall_as_reported(steps, X, t):
    errors = [step.network.mean_squared_error(X, t) / t.var() for step in steps]
    assert (np.diff(errors) < 0).all()
    # Near the rank the last digits depend on the processor. OLS allows rounding a hundredth of a unit's gain.
    for error, step in zip(errors, steps, strict=True):
        assert abs(error - step.unexplained) <= 0.01 * step.share + 1e-15


@pytest.mark.parametrize("width", [0.3, 1, 10, 100, 1e9])
@pytest.mark.parametrize("seed", range(5))
def test_wide_units_stop_at_the_rank_with_an_error_that_is_true_and_never_rises(width, seed):
    X = np.linspace(0, 1, 20)[:, None]
    t = np.sin(6 * X[:, 0]) + np.random.default_rng(seed).normal(0, 0.1, 20)
    with pytest.warns(ConvergenceWarning, match="numerical rank.*tolerance"):
        steps = list(OLS(width=width, tol=1e-9).steps(X, t))
    assert_errors_fall_as_reported(steps, X, t)


@pytest.mark.parametrize("seed", range(3))
def test_takes_no_unit_whose_cancelling_weights_would_raise_the_error(seed):
    rng = np.random.default_rng(seed)
    X = rng.uniform(size=(100, 1))
    t = np.sin(6 * X) + rng.normal(0, 0.1, X.shape)
    steps = list(OLS(width=0.05, tol=0).steps(X, t))
    assert_errors_fall_as_reported(steps, X, t)


def test_narrow_units_leave_the_bias_between_them_and_the_default_width_does_not():
    X, t = [[1000], [2000], [3000]], [1, 2, 3]
    narrow = OLS(width=1).train(X, t)
    assert narrow.predict([[1500]]).item() == narrow.bias.item()
    assert OLS().train(X, t).predict([[1500]]).item() == pytest.approx(1.5, abs=0.25)


def test_warns_at_max_units():
    with pytest.warns(ConvergenceWarning, match="max_units=3"):
        assert OLS(tol=0, max_units=np.int64(3)).train(*problem()).n_units == 3


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("seed", range(5))
def test_the_defaults_fit_the_signal_and_not_the_noise(seed):
    rng = np.random.default_rng(seed)
    X = rng.uniform(size=(200, 1))
    net = OLS().train(X, np.sin(6 * X) + rng.normal(0, 0.3, X.shape))
    assert net.mean_squared_error(X, np.sin(6 * X)) < 0.3**2 / 5
    assert np.abs(net.weights).max() < 10


@pytest.mark.filterwarnings("error")
def test_the_defaults_on_real_and_on_tiny_data():
    X, t = load_motorcycle()
    net = OLS().train(X, t)
    assert net.mean_squared_error(X, t) < 0.25 * t.var()
    assert np.abs(net.weights).max() < 10 * t.std()
    corners = [[0, 0], [0, 1], [1, 0], [1, 1]]
    assert OLS().train(corners, [0, 1, 1, 0]).error(corners, [0, 1, 1, 0]) < 1e-20


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("noise", [0, 0.3])
@pytest.mark.parametrize("length", [50, 100])
def test_the_default_width_follows_fine_detail(length, noise):
    X = np.linspace(0, length, 400)[:, None]
    net = OLS().train(X, np.sin(X) + np.random.default_rng(0).normal(0, noise, X.shape))
    assert net.mean_squared_error(X, np.sin(X)) < 0.04


def test_a_width_too_large_for_the_detail_is_named_but_noise_is_not():
    X = np.linspace(0, 50, 200)[:, None]
    with pytest.warns(ConvergenceWarning, match="smaller width"):
        OLS(width=5).train(X, np.sin(X))
    with warnings.catch_warnings(action="error"):
        for seed in range(5):
            OLS().train(X, np.random.default_rng(seed).normal(size=200))


@pytest.mark.parametrize("seed", range(3))
def test_the_test_against_noise_counts_the_outputs(seed):
    rng, labels = np.random.default_rng(seed), np.repeat(np.arange(30), 10)
    X = rng.uniform(0, 100, (30, 3))[labels] + rng.normal(size=(300, 3))
    assert RBFClassifier(OLS()).fit(X, labels).score(X, labels) > 0.9
    for noise in (rng.normal(size=(300, 30)), np.tile(rng.normal(size=(300, 1)), 30), np.eye(30)[labels]):
        assert OLS().train(rng.normal(size=(300, 3)), noise).n_units <= 2


def test_raising_max_units_is_advised_only_where_it_adds_units():
    X, t = load_motorcycle()
    with warnings.catch_warnings(action="error"):
        assert OLS(max_units=6).train(X, t).n_units == OLS().train(X, t).n_units == 3
    with pytest.warns(ConvergenceWarning, match="max_units=2.*Raise max_units"):
        assert OLS(max_units=2).train(X, t).n_units == 2


def test_drawn_candidates_are_seeded_and_fitted_to_every_row():
    X, T = problem()

    def run(seed):
        return list(OLS(width=0.8, tol=0, max_candidates=8, random_state=seed).steps(X, T))

    rows = [step.row for step in run(0)]
    assert len(rows) == 8
    assert rows == [step.row for step in run(0)] != [step.row for step in run(1)]
    assert_greedy(run(0), X, T, 0.8, rows)


def test_every_one_of_5000_rows_is_a_candidate():
    rng = np.random.default_rng(0)
    state = rng.bit_generator.state
    t = np.arange(5000) == 4999
    assert OLS(width=200, tol=1, random_state=rng).train(np.c_[:5000], t).centers.item() == 4999
    assert rng.bit_generator.state == state  # nothing was drawn


def test_too_many_candidates_are_refused_before_allocating():
    X = np.c_[:200_000]
    with pytest.raises(ValueError, match="Lower max_candidates"):
        OLS(max_candidates=200_000).train(X, X)


def test_a_vector_target_is_one_output_and_the_data_is_not_changed():
    X, T = problem()
    X.flags.writeable = T.flags.writeable = False
    np.testing.assert_array_equal(OLS().train(X, T[:, 0]).weights, OLS().train(X, T).weights)


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("width", 0),
        ("width", "wide"),
        ("tol", -1),
        ("tol", 5),
        ("max_units", 2.5),
        ("ridge", np.nan),
        ("max_candidates", 0),
        ("bias", "no"),
        ("random_state", "seed"),
    ],
)
def test_a_bad_setting_is_refused_by_name_before_any_work(name, value):
    with pytest.raises(ValueError, match=name):
        OLS(**{name: value}).steps(*problem())
