"""Probabilities and error bars."""

import io
import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.metrics import log_loss

from rbflib import OLS, Auto, Interpolation, Platt, RBFClassifier, RBFRegressor, TwoStage
from rbflib.datasets import load_ripley
from rbflib.estimators.held_out import Temperature
from rbflib.methods.trainer import HeldOut

rng = np.random.default_rng(0)
X = rng.uniform(-2, 2, (2300, 2))
t = 100 * (np.sin(2 * X[:, 0]) + X[:, 1] / 2 + rng.normal(0, 0.2, 2300))
TRAINERS = [None, Auto(radial="auto"), TwoStage(20, widths="neighbors"), OLS(), Interpolation(), Platt()]


@pytest.mark.parametrize("trainer", TRAINERS, ids=repr)
def test_bands_hold_new_observations_and_widen_away_from_the_data(trainer):
    model = RBFRegressor(trainer, random_state=0).fit(X[:300], t[:300])
    mean, std = model.predict(X[300:], return_std=True)
    assert_array_equal(mean, model.predict(X[300:]))
    assert 0.92 < np.mean(np.abs(t[300:] - mean) < 1.96 * std) < 0.985
    inside, near, far = model.predict([[0, 0], [3.5, 0], [50, 0]], return_std=True)[1]
    assert inside < near <= 1.01 * far and far > 0.8 * t.std()


def test_each_output_has_its_own_band():
    T = np.column_stack([t, np.full(len(t), 4), rng.normal(0, 1e-3, len(t))])
    std = RBFRegressor(random_state=0).fit(X[:200], T[:200]).predict([[0, 0]], return_std=True)[1]
    assert_allclose(std, [[20, 0, 1e-3]], rtol=0.25)


def test_with_constant_inputs_the_band_is_the_targets_deviation():
    assert RBFRegressor().fit([[1], [1]], [3, 5]).predict([[1]], return_std=True) == ([4], [1])


@pytest.mark.parametrize("trainer", TRAINERS[:4], ids=repr)
def test_probabilities_are_good_and_agree_with_predict(trainer):
    model = RBFClassifier(trainer, random_state=0).fit(*load_ripley())
    inputs, labels = load_ripley("test")
    assert log_loss(labels, model.predict_proba(inputs)) < 0.29  # guessing gives 0.69
    inputs = np.vstack([inputs, 100 * inputs])
    probabilities = pickle.loads(pickle.dumps(model)).predict_proba(inputs)
    assert_allclose(probabilities.sum(axis=1), 1)
    assert_array_equal(model.classes_[probabilities.argmax(axis=1)], model.predict(inputs))


def test_scores_that_differ_by_rounding_still_agree_with_predict():
    model = RBFClassifier().fit([[0], [0]], ["a", "b"])
    model.network_ = model.network_.replace(bias=[0.5, np.nextafter(0.5, 1)])
    assert model.predict([[0]]) == ["b"] and model.predict_proba([[0]]).argmax() == 1


def test_the_temperature_gives_the_share_that_was_right():
    outputs, T = np.tile([1.0, 0], (1000, 1)), np.eye(2)[[0] * 800 + [1] * 200]
    assert 1 / Temperature.of(HeldOut(outputs, T, np.ones(1000))).value == pytest.approx(np.log(4), rel=0.01)


def test_a_stream_is_judged_on_each_chunk_before_it_is_learned():
    model = RBFRegressor(Platt(max_units=1000)).partial_fit(X[:300], t[:300])
    with pytest.raises(ValueError, match="second chunk"):
        model.predict(X, return_std=True)
    residuals = t[300:500] - model.predict(X[300:500])
    std = model.partial_fit(X[300:500], t[300:500]).predict(X[:50], return_std=True)[1]
    assert np.median(std) == pytest.approx(np.sqrt(np.mean(residuals**2)))


def stored_arrays(model):
    found = []

    class Collector(pickle.Pickler):
        def persistent_id(self, value):
            if isinstance(value, np.ndarray):
                found.append(value)

    Collector(io.BytesIO()).dump(model)
    return found


@pytest.mark.parametrize("trainer", [None, TwoStage(5), OLS(), Platt(), "stream"], ids=repr)
@pytest.mark.parametrize(("estimator", "y"), [(RBFRegressor, t[:211]), (RBFClassifier, t[:211] > 0)])
def test_a_saved_model_holds_neither_the_rows_nor_their_targets(estimator, y, trainer):
    model = estimator(Platt() if trainer == "stream" else trainer, random_state=0).fit(X[:211], y)
    if trainer == "stream":
        model.partial_fit(X[:211], y)
    arrays = stored_arrays(model)
    numbers = np.concatenate([array.ravel() for array in arrays]).astype(float)
    kept = np.isclose(numbers[:, None], t[:211], rtol=1e-12, atol=0).any(axis=0)
    assert kept.sum() <= 3 and np.isin(X[:211, 0], numbers).sum() <= model.network_.n_units
    assert not any(array.size >= 211 and np.isin(array, (0, 1)).all() for array in arrays)


def test_cross_validation_waits_for_its_first_use_and_runs_once(monkeypatch):
    runs, run = [], TwoStage._run
    monkeypatch.setattr(TwoStage, "_run", lambda *arguments: runs.append(1) or run(*arguments))
    inputs = X[:50].copy()
    model = RBFRegressor(TwoStage(4), random_state=0).fit(inputs, t[:50])
    assert len(runs) == 1
    inputs[:] = 0  # the caller may use its array again
    saved = pickle.loads(pickle.dumps(model))
    assert_array_equal(saved.predict(X, return_std=True), model.predict(X, return_std=True))
    assert len(runs) == 6


def test_a_model_whose_cross_validation_fails_can_still_be_saved():
    model = pickle.loads(pickle.dumps(RBFRegressor(OLS()).fit([[1], [1]], [3, 5])))
    assert model.predict([[1]]) == [4]
    with pytest.raises(ValueError, match="All rows of X were the same"):
        model.predict([[1]], return_std=True)


def test_a_streams_band_far_away_follows_the_recent_targets():
    model = RBFRegressor(Platt(max_units=1000))
    for rows in np.array_split(np.arange(500), [100, 101, 300]):
        model.partial_fit(X[rows], t[rows])
    (_, far), (std_near, std_far) = model.predict([model.network_.centers[0], [1e3, 1e3]], return_std=True)
    assert std_far**2 - std_near**2 == pytest.approx(np.mean((t[100:500] - far) ** 2))


def test_only_auto_tells_the_function_from_the_noise():
    model = RBFRegressor(random_state=0).fit(X[:200], t[:200])
    assert model.predict([[0, 0]], True, noise=False)[1] < model.predict([[0, 0]], True)[1] / 2
    with pytest.raises(ValueError, match="needs Auto"):
        RBFRegressor(OLS()).fit(X[:50], t[:50]).predict(X, return_std=True, noise=False)
