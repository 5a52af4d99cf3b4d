import pickle

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.base import clone
from sklearn.calibration import CalibratedClassifierCV
from sklearn.impute import SimpleImputer
from sklearn.metrics import log_loss
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVR
from sklearn.utils.estimator_checks import parametrize_with_checks

from rbflib import Auto, JointGradient, RBFClassifier, RBFNetwork, RBFRegressor, SizeSearch, TwoStage
from rbflib.datasets import load_ripley

UNIT = np.random.default_rng(0).uniform(-2, 2, (60, 2))
X = UNIT * [1000, 0.01] + [5000, -3]
y = 50 * np.sin(UNIT[:, 0]) + 10 * UNIT[:, 1] + 300
ESTIMATORS = [(RBFRegressor, y), (RBFClassifier, y > 300)]


def scores(model, X):
    return getattr(model, "decision_function", model.predict)(X)


@pytest.mark.slow
@parametrize_with_checks([RBFRegressor(), RBFClassifier()])
def test_scikit_learn_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize("trainer", [TwoStage(random_state=0), Auto(random_state=0)])
def test_folded_scaling_equals_scaling_by_hand(trainer):
    T = np.column_stack([y, 1e-4 * np.cos(UNIT[:, 0]) + 1e-5 * np.random.default_rng(1).normal(size=60)])
    inputs, targets = StandardScaler().fit(X), StandardScaler().fit(T)
    network = trainer.train(inputs.transform(X), targets.transform(T))
    predicted = RBFRegressor(trainer).fit(X, T).network_.predict(X)
    # y has no noise, so its ridge is tiny, and rounding moves the point where Auto's descent stops.
    tolerance = 1e-3 if isinstance(trainer, Auto) else 1e-5
    assert_allclose(targets.transform(predicted), network.predict(inputs.transform(X)), atol=tolerance)


def test_without_scaling_the_network_is_the_trainers_own():
    trainer = TwoStage(random_state=0)
    network = RBFRegressor(trainer, scale=False).fit(X, y).network_
    assert network.input_scales is None
    assert_array_equal(network.predict(X), trainer.train(X, y).predict(X))


@pytest.mark.parametrize("input_scales", [None, [700, 0.02]])
def test_a_start_network_is_in_raw_units(input_scales):
    start = RBFNetwork(X[:3], 900 if input_scales is None else 1, [[40], [-20], [5]], [290], input_scales)
    untrained = RBFRegressor(JointGradient(start=start, epochs=0)).fit(X, y)
    assert_allclose(untrained.predict(X), start.predict(X)[:, 0])
    trained = RBFRegressor(JointGradient(start=start, epochs=30)).fit(X, y)
    assert trained.network_.error(X, y) < start.error(X, y) / 2
    with pytest.raises(ValueError, match="takes 2 inputs"):
        trained.fit(X[:, :1], y)


@pytest.mark.parametrize("trainer", [None, TwoStage()])
@pytest.mark.parametrize("column", [np.full(60, 0.1), np.resize([0.1 + 0.2, 0.3], 60)])
def test_a_constant_column_changes_nothing(trainer, column):
    model, wider = RBFRegressor(trainer, random_state=0), np.column_stack([X, column])
    assert_allclose(model.fit(wider, y).predict(wider), model.fit(X, y).predict(X), rtol=1e-6)


@pytest.mark.parametrize("offset, step", [(1e9, 1), (38.68147, 1e-5), (0, 1e-100), (0, 1e100)])
def test_origin_and_unit_do_not_matter(offset, step):
    k = np.arange(30.0)[:, None]
    model = RBFRegressor(random_state=0).fit(offset + step * k, np.sin(k[:, 0] / 3))
    assert_allclose(model.predict(offset + step * (k[1:] - 0.5)), np.sin((k[1:, 0] - 0.5) / 3), atol=1e-3)


@pytest.mark.parametrize("estimator, target", ESTIMATORS)
def test_copies_predict_alike(estimator, target, tmp_path):
    model = estimator(random_state=0).fit(X, target)
    for copy in pickle.loads(pickle.dumps(model)), clone(model).fit(X, target):
        assert_array_equal(scores(copy, X), scores(model, X))
    model.network_.save(tmp_path / "network.json")
    assert_array_equal(RBFNetwork.load(tmp_path / "network.json").predict(X), model.network_.predict(X))


def test_the_seed_goes_only_to_a_trainer_that_has_none():
    def centers(own, estimators):
        trainer = JointGradient(start="random", epochs=0, random_state=own)
        return RBFRegressor(trainer, random_state=estimators).fit(X, y).network_.centers

    assert_array_equal(centers(None, 1), centers(1, 2))
    assert not np.allclose(centers(None, 1), centers(None, 2))


@pytest.mark.parametrize("scale", [True, False])
@pytest.mark.parametrize("estimator, target", ESTIMATORS)
def test_fitting_changes_nothing_passed_in(estimator, target, scale):
    trainer, inputs, targets = TwoStage(), X.copy(), target.copy()
    estimator(trainer, scale, random_state=0).fit(inputs, targets)
    assert vars(trainer) == vars(TwoStage())
    assert_array_equal(inputs, X)
    assert_array_equal(targets, target)


@pytest.mark.slow
def test_grid_search_over_a_pipelines_trainer_in_parallel():
    pipeline = make_pipeline(SimpleImputer(), RBFRegressor(TwoStage(widths="neighbors"), random_state=0))
    search = GridSearchCV(pipeline, {"rbfregressor__trainer__n_units": [2, 12]}, cv=3, n_jobs=2).fit(X, y)
    assert search.best_estimator_[-1].network_.n_units == 12


def test_a_trainers_setting_needs_a_trainer():
    with pytest.raises(ValueError, match="trainer__n_units.*trainer is None"):
        GridSearchCV(RBFRegressor(), {"trainer__n_units": [2, 3]}).fit(X, y)
    with pytest.raises(ValueError, match=r"SizeSearch\(TwoStage"):
        RBFRegressor(SizeSearch()).set_params(trainer__trainer__ridge=1)
    assert RBFRegressor().set_params(trainer=TwoStage(), trainer__n_units=3).trainer.n_units == 3


def test_data_frames_keep_their_columns():
    frame = pd.DataFrame(X, columns=["mass", "depth"])
    model = RBFRegressor(random_state=0).fit(frame, pd.Series(y))
    assert model.score(frame, y) > 0.999
    with pytest.raises(ValueError, match="same order"):
        model.predict(frame[["depth", "mass"]])


def test_predictions_have_the_targets_shape():
    model = RBFRegressor(random_state=0)
    assert_array_equal(model.fit(X, y[:, None]).predict(X), model.fit(X, y).predict(X)[:, None], strict=True)


@pytest.mark.parametrize("labels", [[7, 7, 3, 3], ["b", "b", "a", "a"], [True, True, False, False]])
def test_the_callers_labels_come_back(labels):
    inputs = [[0], [1], [5], [6]]
    model = RBFClassifier(random_state=0).fit(inputs, labels)
    assert_array_equal(model.predict(inputs), np.array(labels), strict=True)
    assert (model.decision_function(inputs) > 0).tolist() == [True, True, False, False]


@pytest.mark.parametrize(
    "labels, dtype",
    [([7, 3], "Int64"), ([7, 3], object), ([True, False], "boolean"), ([True, False], object)],
)
def test_labels_in_a_pandas_column_keep_their_type(labels, dtype):
    model = RBFClassifier(TwoStage(2)).fit([[0], [5]], pd.Series(labels, dtype=dtype))
    assert_array_equal(model.predict([[0], [5]]), np.array(labels), strict=True)


@pytest.mark.parametrize("missing", [None, np.nan, pd.NA], ids=repr)
def test_a_missing_label_is_not_a_class(missing):
    with pytest.raises(ValueError, match="label is missing"):
        RBFClassifier().fit([[0], [1], [2]], ["a", missing, "b"])


def test_calibration_gives_probabilities():
    model = CalibratedClassifierCV(RBFClassifier(random_state=0), cv=3).fit(*load_ripley())
    inputs, labels = load_ripley("test")
    assert log_loss(labels, model.predict_proba(inputs)) < 0.3  # guessing gives 0.69


@pytest.mark.parametrize(
    "model, inputs, target, cause",
    [
        (RBFRegressor(SVR()), X, y, "trainer must be"),
        (RBFRegressor(TwoStage), X, y, "trainer must be"),
        (RBFRegressor(scale="yes"), X, y, "scale must be"),
        (RBFRegressor(random_state=-1), X, y, "random_state"),
        (RBFRegressor(), X[:, 0], y, "reshape"),
        (RBFRegressor(), X, ["a"] * 60, "text"),
        (RBFRegressor(), X, y[1:], "inconsistent numbers"),
        (RBFClassifier(), X, [4] * 60, "one class"),
        (RBFClassifier(), X, y, "continuous"),
    ],
)
def test_refusals_name_the_cause(model, inputs, target, cause):
    with pytest.raises(ValueError, match=cause):
        model.fit(inputs, target)
