"""`partial_fit`, which runs Platt's method on one chunk after another."""

import pickle
import warnings

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.base import clone
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils import estimator_checks

from rbflib import OLS, Platt, RBFClassifier, RBFRegressor
from rbflib.datasets import load_motorcycle, load_penguins

X = np.random.default_rng(0).uniform(-2, 2, (200, 2))
t = np.sin(2 * X[:, 0]) + X[:, 1]
EXPLICIT = Platt(0.1, 2, 0.3, 40, learning_rate=0.05)
CUTS = {"whole": [], "uneven": [1, 2, 50, 51, 170], "row by row": range(1, 200)}


def fed(model, X, y, cuts, **options):
    for chunk, targets in zip(np.split(X, cuts), np.split(y, cuts)):
        model.partial_fit(chunk, targets, **options)
    return model


def assert_same(net, other):
    assert net.n_units > 5
    for found, expected in zip(net.parameters, other.parameters):
        assert_array_equal(found, expected)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("cuts", CUTS.values(), ids=CUTS)
def test_with_explicit_settings_any_split_gives_the_network_of_one_run(cuts):
    assert_same(fed(RBFRegressor(EXPLICIT, scale=False), X, t, cuts).network_, EXPLICIT.train(X, t))
    labels = np.array(["low", "mid", "top"])[np.digitize(t, [-1, 1])]
    model = fed(RBFClassifier(EXPLICIT, scale=False), X, labels, cuts, classes=["top", "low", "mid"])
    assert_same(model.network_, EXPLICIT.train(X, labels[:, None] == model.classes_))
    assert model.score(X, labels) > 0.75


def test_the_scaling_and_the_defaults_come_from_the_first_chunk():
    raw, first = X * [1000, 0.01] + 7, slice(60)
    Z, z = ((a - a[first].mean(axis=0)) / a[first].std(axis=0) for a in (raw, t))
    by_hand = Platt(0.2, 1.5 * 2**0.5, tau=30 / np.log(10), learning_rate=0.05).train(Z, z)
    model = fed(RBFRegressor(Platt(learning_rate=0.05)), raw, t, [60, 61, 130])
    assert_allclose(
        model.predict(raw), by_hand.predict(Z)[:, 0] * t[first].std() + t[first].mean(), atol=1e-9
    )


def test_a_stream_goes_on_after_fit_and_after_saving():
    model = pickle.loads(pickle.dumps(RBFRegressor(Platt(epochs=1)).fit(X[:80], t[:80])))
    first = np.random.default_rng(0).permutation(80)  # as fit shuffles them
    streamed = RBFRegressor(Platt(epochs=1)).partial_fit(X[first], t[first]).partial_fit(X[80:], t[80:])
    assert_allclose(model.partial_fit(X[80:], t[80:]).predict(X), streamed.predict(X), atol=1e-9)
    assert_same(model.fit(X, t).network_, clone(model).fit(X, t).network_)  # fit starts afresh


def test_a_column_or_a_target_that_begins_constant_counts_once_it_varies():
    inputs, targets = X.copy(), 2 * X[:, 1]
    inputs[:20, 1] = targets[:20] = 0
    assert fed(RBFRegressor(Platt()), inputs, targets, [20]).score(X, 2 * X[:, 1]) > 0.8


def test_what_is_remembered_does_not_grow_and_the_size_limit_warns_once():
    model, sizes = RBFRegressor(Platt(max_units=5)), []
    with pytest.warns(ConvergenceWarning, match="max_units=5") as caught:
        for _ in range(8):
            sizes.append(len(pickle.dumps(model.partial_fit(X, t))))
    assert len(caught) == 1 and np.ptp(sizes[4:]) < 100  # once 500 held-out outputs are remembered


def test_a_failed_chunk_loses_nothing():
    model = RBFRegressor(clone(EXPLICIT), scale=False).partial_fit(X[:100], t[:100])
    with pytest.raises(ValueError, match="learning rate"):
        model.set_params(trainer__learning_rate=50).partial_fit(X[100:], t[100:])
    with pytest.raises(ValueError, match="2 columns, but the network has 1"):
        model.partial_fit(X, X)
    model.set_params(trainer__learning_rate=0.05).partial_fit(X[100:], t[100:])
    assert_same(model.network_, EXPLICIT.train(X, t))


def test_a_first_chunk_of_one_row_is_refused_as_it_shows_no_scale():
    with pytest.raises(ValueError, match="one row shows no scale"):
        RBFRegressor(EXPLICIT).partial_fit(X[:1], t[:1])


def test_only_platt_has_partial_fit():
    assert not any(hasattr(model, "partial_fit") for model in (RBFRegressor(), RBFClassifier(OLS())))
    with pytest.raises(ValueError, match="fitted by another trainer"):
        RBFRegressor(OLS()).fit(X, t).set_params(trainer=Platt()).partial_fit(X, t)


@pytest.mark.parametrize("trainer", [Platt(epochs=2), Platt(goal=0.1)])
def test_settings_that_need_stored_examples_are_refused(trainer):
    with pytest.raises(ValueError, match="epochs=1 and goal=None"):
        RBFRegressor(trainer).partial_fit(X, t)


def test_the_classes_are_declared_first_and_then_hold():
    model = RBFClassifier(Platt())
    with pytest.raises(ValueError, match="classes must be passed"):
        model.partial_fit(X, t > 0)
    model.partial_fit(X[:5], [3] * 5, classes=[3, 7])
    with pytest.raises(ValueError, match=r"holds 4, which is not among the classes \[3, 7\]"):
        model.partial_fit(X[:2], [3, 4])
    with pytest.raises(ValueError, match=r"but the model has \[3, 7\]"):
        model.partial_fit(X[:2], [3, 4], classes=[3, 4])


@pytest.mark.slow
@pytest.mark.parametrize("estimator", [RBFRegressor, RBFClassifier])
def test_scikit_learns_checks_pass_with_a_stream(estimator):
    with warnings.catch_warnings(action="ignore"):
        results = estimator_checks.check_estimator(estimator(Platt(epochs=1)), on_fail=None)
    failed = [result["check_name"] for result in results if result["status"] == "failed"]
    assert len(results) > 40 and all("_weight" in name for name in failed), failed  # Platt refuses weights


@pytest.mark.parametrize(
    ("estimator", "data", "least"),
    [
        (RBFRegressor, (np.c_[0:10:200j], np.sin(np.r_[0:10:200j])), 0.9),
        (RBFRegressor, load_motorcycle(), 0.6),
        (RBFClassifier, load_penguins(), 0.96),
    ],
)
def test_fit_learns_sorted_rows_as_well_as_shuffled_ones(estimator, data, least):
    score = estimator(Platt()).fit(*data).score(*data)
    assert score > least and estimator(Platt()).fit(*data).score(*data) == score


def test_fit_goes_over_a_small_table_until_it_has_learned_it():
    corners, xor = [[0, 0], [0, 1], [1, 0], [1, 1]], [0, 1, 1, 0]
    assert RBFClassifier(Platt()).fit(corners, xor).predict(corners).tolist() == xor
    assert len(list(Platt().steps(corners, xor))) == 4
