"""Kinds of ordinary data on which a careless search returns a flat or a shifted line, and says nothing."""

from itertools import product

import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.datasets import load_diabetes
from sklearn.exceptions import ConvergenceWarning
from sklearn.metrics import r2_score, roc_auc_score, root_mean_squared_error

from rbflib import Auto, RBFClassifier, RBFRegressor

pytestmark = pytest.mark.filterwarnings("error")
slow = pytest.mark.slow


@pytest.fixture(params=["gaussian", pytest.param("auto", marks=slow)])
def model(request):
    return RBFRegressor(Auto(radial=request.param), random_state=0)


def wave():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(900, 2))
    t = np.sin(2 * X[:, 0]) + X[:, 1] / 2
    return X[:400], t[:400] + rng.normal(0, 0.1, 400), X[400:], t[400:]


@pytest.mark.parametrize("n", [300, pytest.param(1100, marks=slow)])
def test_fine_detail(model, n):
    x = np.arange(n)[:, None]
    assert model.fit(x, np.sin(x[:, 0])).score(x[1:] - 0.5, np.sin(x[1:, 0] - 0.5)) > 0.99


def test_detail_past_the_size_limit_brings_a_warning_whose_remedy_works(model):
    rng = np.random.default_rng(0)
    x = rng.uniform(0, 200, (600, 1))
    t = np.sin(x[:, 0]) + rng.normal(0, 0.1, 600)
    with pytest.warns(ConvergenceWarning, match="finer detail.*Raise max_units"):
        model.set_params(trainer__max_units=30).fit(x, t)
    assert model.set_params(trainer__max_units=200).fit(x, t).score(x, t) > 0.95


@slow
@pytest.mark.parametrize("seed", [0, 1, 5])  # at 5, the first scan sees pure noise
def test_rare_large_targets_get_their_conditional_mean(seed):
    rng = np.random.default_rng(seed)
    x = rng.uniform(-3, 3, (1500, 1))
    t = (x[:, 0] > 0) * (rng.random(1500) < 0.1) * rng.normal(100, 5, 1500)
    model, right = RBFRegressor(random_state=0).fit(x, t), np.linspace(1, 3, 20)[:, None]
    assert abs(model.predict(-right).mean()) < 1 and abs(model.predict(right).mean() - 10) < 2


@pytest.mark.parametrize("rows, value", [([7], 999), (slice(20), -9999), ([3, 4], [1e30, 500])])
def test_wild_inputs(model, rows, value):
    X, t, queries, truth = wave()
    X[rows, 0] = value
    assert model.fit(X, t).score(queries, truth) > 0.97


@pytest.mark.parametrize("seed", range(2))
def test_a_code_for_missing_in_a_column_of_two_values(model, seed):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(700, 8))
    X[:, 0] = X[:, 0] > 0
    truth = 2 * X[:, 0] * X[:, 1] + X[:, 2] / 2
    X[:15, 0] = -999
    assert model.fit(X[:200], truth[:200] + rng.normal(0, 0.3, 200)).score(X[200:], truth[200:]) > 0.9


@pytest.mark.parametrize(
    "rows, value, named", [([7], 100, "row 7 "), ([2, 5, 9], [99, -1e9, 99], "rows 2, 5, 9 ")]
)
def test_wild_targets_are_named_and_left_out(model, rows, value, named):
    X, t, queries, truth = wave()
    t[rows] = value
    with pytest.warns(UserWarning, match=f"left out {named}"):
        assert model.fit(X, t).score(queries, truth) > 0.99


@pytest.mark.parametrize("count", [5, 6, 12, 30, 100])
def test_a_code_for_missing_is_left_out_however_often_it_stands(count):
    X, t, queries, truth = wave()
    t[10 : 10 + count] = -999
    with pytest.warns(UserWarning, match="left out rows 10, 11, "):
        assert RBFRegressor(random_state=0).fit(X, t).score(queries, truth) > 0.98


def test_a_run_of_codes_does_not_vouch_for_itself():
    x = np.linspace(0, 6, 100)[:, None]
    t = np.where(abs(x[:, 0] - 3) < 0.3, -999, np.sin(x[:, 0]))
    with pytest.warns(UserWarning, match="left out rows 45, "):
        assert RBFRegressor(random_state=0).fit(x, t).score(x, np.sin(x)) > 0.999


@pytest.mark.parametrize("count", [3, 6, 9])
def test_scattered_typos_are_left_out(count):
    X, t, queries, truth = wave()
    t[:count] += np.linspace(100, 250, count)
    with pytest.warns(UserWarning, match="left out rows 0, 1, 2"):
        assert RBFRegressor(random_state=0).fit(X, t).score(queries, truth) > 0.99


@pytest.mark.parametrize("n", [10, 19, 20])
def test_one_failed_run_among_a_few(n):
    x = np.linspace(0, 3, n)[:, None]
    with pytest.warns(UserWarning, match="left out row 4 "):
        model = RBFRegressor(random_state=0).fit(x, np.where(np.arange(n) == 4, -999, np.sin(x[:, 0])))
    assert model.score(x, np.sin(x)) > 0.999


def test_many_far_targets_that_differ_are_named_and_count_in_the_mean():
    X, t, queries, truth = wave()
    t[:40] += np.linspace(90, 110, 40)
    with pytest.warns(UserWarning, match="kept rows 0, 1, .* and 32 more"):
        assert RBFRegressor(random_state=0).fit(X, t).predict(queries).mean() == pytest.approx(10, abs=1)


@pytest.mark.parametrize("seed", [2, 4, 5])  # each has a row near the top
def test_a_real_narrow_peak_is_kept_beside_a_code(model, seed):
    rng = np.random.default_rng(seed)
    x = rng.uniform(0, 10, 100)
    t = 1 + 10 * np.exp(-(((x - 5) / 0.12) ** 2)) + rng.normal(0, 0.05, 100)
    assert model.fit(x[:, None], t).predict([[5]]) > 10
    with pytest.warns(UserWarning, match="left out row 100 "):
        assert model.fit(np.c_[[*x, 2]], [*t, 9999]).predict([[5]]) > 10


def test_far_targets_that_the_inputs_explain_bring_no_warning():
    X, t, *_ = wave()
    RBFRegressor(random_state=0).fit(X, t + 500 * (X[:, 0] > 1))


@pytest.mark.parametrize("seed", range(4))
def test_a_gap_in_the_inputs_is_crossed_calmly(seed):
    rng = np.random.default_rng(seed)
    x, gap = np.r_[rng.uniform(0, 4, 100), rng.uniform(6, 10, 100)], np.linspace(4, 6, 21)
    model = RBFRegressor(random_state=0).fit(x[:, None], abs(x - 2) + rng.normal(0, 0.02, 200))
    assert abs(model.predict(gap[:, None]) - (gap - 2)).max() < 1.5


@pytest.mark.parametrize("seed, d, trend", [(1, 20, 0), pytest.param(2, 50, 1, marks=slow)])
def test_idle_inputs(model, seed, d, trend):
    rng = np.random.default_rng(seed)
    X = rng.uniform(-1, 1, (1500, d))
    t = np.sin(3 * X[:, 0]) * np.cos(3 * X[:, 1]) + trend * X[:, 2] + rng.normal(0, 0.05, 1500)
    assert model.fit(X[:500], t[:500]).score(X[500:], t[500:]) > 0.9


def test_fine_detail_among_idle_inputs(model):
    X = np.random.default_rng(0).uniform(-1, 1, (800, 8))
    t = np.sin(40 * X[:, 4])
    assert model.fit(X[:400], t[:400]).score(X[400:], t[400:]) > 0.9


def test_fine_detail_along_two_inputs(model):
    X = np.random.default_rng(0).uniform(-1, 1, (1000, 8))
    t = np.sin(15 * X[:, 0]) + np.sin(15 * X[:, 1])
    assert model.fit(X[:500], t[:500]).score(X[500:], t[500:]) > 0.9


def test_a_noisy_second_output(model):
    rng = np.random.default_rng(0)
    X = rng.uniform(-1, 1, (800, 2))
    T = np.column_stack([np.sin(9 * X[:, 0]) * np.cos(5 * X[:, 1]), rng.normal(size=800)])
    predicted = model.fit(X[:300], T[:300]).predict(X[300:])
    assert r2_score(T[300:, 0], predicted[:, 0]) > 0.99 and predicted[:, 1].std() < 0.3


@slow
def test_repeated_rare_rows():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(8000, 2))
    y = rng.random(8000) < 1 / (1 + np.exp(5 - 2 * X[:, 0]))
    rows = np.repeat(np.arange(2000), np.where(y[:2000], 30, 1))
    scores = RBFClassifier(random_state=0).fit(X[rows], y[rows]).decision_function(X[2000:])
    assert roc_auc_score(y[2000:], scores) > roc_auc_score(y[2000:], X[2000:, 0]) - 0.02


def test_copies_of_noise_do_not_vouch_for_each_other(model):
    noise = np.random.default_rng(0).normal(size=(100, 4))
    copied = np.tile(noise, (3, 1))
    assert model.fit(copied[:, :3], copied[:, 3]).score(noise[:, :3], noise[:, 3]) < 0.3


def test_repeats_do_count_where_the_inputs_take_few_values(model):
    corners = np.array([[0, 0], [0, 1], [1, 0], [1, 1]])
    assert_allclose(
        model.fit(np.tile(corners, (20, 1)), [0, 1, 1, 0] * 20).predict(corners), [0, 1, 1, 0], atol=0.01
    )
    rng = np.random.default_rng(0)
    chances, codes = rng.random(15), rng.integers(15, size=3000)
    model.fit(codes[:, None], rng.random(3000) < chances[codes])
    assert r2_score(chances, model.predict(np.arange(15)[:, None])) > 0.95


@pytest.mark.parametrize("t", [[0, 1, 1, 0], [0, 0, 0, 1], [0, 1, 1, 1]], ids=["XOR", "AND", "OR"])
def test_truth_tables(model, t):
    corners = [[0, 0], [0, 1], [1, 0], [1, 1]]
    assert_allclose(model.fit(corners, t).predict(corners), t, atol=0.05)
    assert (
        RBFClassifier(model.trainer, random_state=0).fit(corners, t).predict_proba(corners)[range(4), t].min()
        > 0.6
    )


@slow
def test_every_truth_table_of_three_inputs(model):
    corners = list(product([0, 1], repeat=3))
    for t in list(product([0, 1], repeat=8))[1:128]:  # the others are their negations
        assert_allclose(model.fit(corners, t).predict(corners), t, atol=0.1)
        assert RBFClassifier(model.trainer, random_state=0).fit(corners, t).score(corners, t) == 1


def test_a_design_that_is_run_again_and_again_is_believed(model):
    corners = np.array(list(product([0, 1], repeat=5)))
    parity = corners.sum(axis=1) % 2  # run once, it cannot be told from noise
    classifier = RBFClassifier(model.trainer, random_state=0).fit(corners.repeat(10, 0), parity.repeat(10))
    assert classifier.predict_proba(corners)[range(32), parity].min() > 0.9


@pytest.mark.parametrize("d", [0, 1, 2, 5])
def test_thirty_rows_of_noise_give_nearly_the_mean(model, d):
    spreads = []
    for rng in map(np.random.default_rng, range(5)):
        X = rng.normal(size=(30, d)) if d else np.c_[:30]
        spreads.append(model.fit(X, rng.normal(size=30)).predict(X).std())
    assert np.mean(spreads) < 0.25


@pytest.mark.parametrize("n, limit", [(5, 0.5), (7, 0.2)])
def test_a_few_exact_points(model, n, limit):
    x, queries = (np.linspace(0, 9.5, count)[:, None] for count in (n, 200))
    assert root_mean_squared_error(np.sin(queries), model.fit(x, np.sin(x)).predict(queries)) < limit


def test_one_row_per_class(model):
    X = 3 * np.random.default_rng(0).normal(size=(6, 16))
    assert (
        RBFClassifier(model.trainer, random_state=0).fit(X, range(6)).predict_proba(X).diagonal().min() > 0.5
    )


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize("jitter", [0, 0.001, 0.05])
def test_specimens_read_three_times_count_once(jitter, seed):
    def truth(X):
        return np.sin(2 * X[:, 0]) + X[:, 2] / 2

    rng = np.random.default_rng(seed)
    X, noise, queries = rng.uniform(-2, 2, (60, 3)), rng.normal(0, 0.3, 60), rng.uniform(-2, 2, (500, 3))
    t = (truth(X) + noise).repeat(3) + rng.normal(0, 0.01, 180)
    model = RBFRegressor(random_state=0).fit(X.repeat(3, axis=0) + rng.normal(0, jitter, (180, 3)), t)
    assert root_mean_squared_error(truth(queries), model.predict(queries)) < (0.25 if jitter else 0.2)


@slow
@pytest.mark.parametrize("jitter", [0.01, 0.05])
def test_a_table_augmented_with_jitter_loses_little(model, jitter):
    X, t = load_diabetes(return_X_y=True)
    copies = X[:200].repeat(3, axis=0) + jitter * X.std(axis=0) * np.random.default_rng(0).normal(
        size=(600, 10)
    )
    plain = model.fit(X[:200], t[:200]).score(X[200:], t[200:])
    assert model.fit(copies, t[:200].repeat(3)).score(X[200:], t[200:]) > plain - 0.05


def test_precise_repeats_of_unrelated_categories_are_learned(model):
    rng = np.random.default_rng(0)
    means, codes = rng.normal(size=40), np.arange(40).repeat(4)
    for X in np.eye(40), np.c_[:40]:
        assert model.fit(X[codes], means[codes] + rng.normal(0, 0.05, 160)).score(X, means) > 0.99


@slow
def test_an_input_that_names_the_subject_is_found_in_a_long_table(model):
    rng = np.random.default_rng(0)
    subjects = np.arange(400).repeat(4)
    X = np.column_stack([rng.normal(size=400)[subjects], rng.normal(size=(1600, 4))])
    t = X[:, 0] + rng.normal(size=400)[subjects] + X[:, 1] / 4 + rng.normal(0, 0.2, 1600)
    known = np.arange(1600) % 4 > 0
    assert model.fit(X[known], t[known]).score(X[~known], t[~known]) > 0.85  # the trend alone gives 0.5
