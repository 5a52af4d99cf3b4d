"""Awkward and bad input, for every trainer, alone and inside both estimators."""

import warnings

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from sklearn.base import clone
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils import shuffle

import rbflib
from rbflib import (
    OLS,
    Auto,
    GrowPrune,
    Interpolation,
    JointGradient,
    Platt,
    RBFClassifier,
    RBFNetwork,
    RBFRegressor,
    SizeSearch,
    TwoStage,
)
from rbflib.datasets import load_motorcycle
from rbflib.methods.trainer import Trainer, seeded

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")

TRAINERS = {
    "batch": JointGradient(4, epochs=30),
    "sequential": JointGradient(4, update="sequential", epochs=8),
    "lbfgs": JointGradient(4, update="lbfgs", epochs=15),
    "random-start": JointGradient(4, start="random", epochs=30),
    "kmeans": TwoStage(4),
    "lvq": TwoStage(4, "lvq", "neighbors"),
    "output-descent": TwoStage(4, widths="common", output="gradient", epochs=30),
    "joint": TwoStage(4, output="joint", epochs=15),
    "SizeSearch": SizeSearch(max_units=6),
    "GrowPrune": GrowPrune(max_cycles=8, cycle_epochs=10),
    "Platt": Platt(epochs=8),
    "OLS": OLS(),
    "Auto": Auto(),
    "Interpolation": Interpolation(),
    "normalized": TwoStage(4, radial="exponential", normalized=True),
}
WAYS_IN = {
    "train": TwoStage().train,
    "regressor": lambda X, T: RBFRegressor(TwoStage()).fit(X, T),
    "classifier": lambda X, T: RBFClassifier(TwoStage()).fit(X, T),
    "regressor's stream": lambda X, T: RBFRegressor(Platt()).partial_fit(X, T),
    "classifier's stream": lambda X, T: RBFClassifier(Platt()).partial_fit(X, T, classes=[0, 1]),
}
k = np.random.default_rng(0).permutation(24).reshape(-1, 1).astype(float)
wave = np.sin(k[:, 0] / 3)


@pytest.fixture(params=TRAINERS)
def trainer(request):
    return seeded(TRAINERS[request.param], 0)


@pytest.fixture(params=["train", "regressor", "classifier"])
def fit(request):
    """A function from a trainer and data to a network. The classifier splits the targets at 0."""

    def fitted(trainer, X, T):
        if request.param == "train":
            return trainer.train(X, T)
        if request.param == "regressor":
            return RBFRegressor(trainer).fit(X, T).network_
        return RBFClassifier(trainer).fit(X, np.heaviside(T, 0)).network_

    fitted.way = request.param
    return fitted


# The classifier scales its inputs as the regressor does, whatever the trainer, so it takes only a few.
PAIRS = [(way, name) for way in ("train", "regressor") for name in TRAINERS]
PAIRS += [("classifier", name) for name in ("kmeans", "Platt", "Auto")]
every_pair = pytest.mark.parametrize(("fit", "trainer"), PAIRS, indirect=True)
LEFT_ON_K = {}


def column(*values):
    return np.array(values, dtype=float).reshape(-1, 1)


def unexplained(net, X, t):
    """The share of the variance that is left, of the targets or of the classes that `fit` makes of them."""
    T = np.c_[t] if net.n_outputs == 1 else np.c_[np.less_equal(t, 0), np.greater(t, 0)]
    return net.mean_squared_error(X, T) / T.var(axis=0).mean()


def misplaced(trainer):
    """A random start may leave every unit out of reach of a few points, as lesson 04 shows."""
    return getattr(trainer, "start", None) == "random"


def assert_fits_as_well_as_on_k(fit, trainer, X):
    """Not equally: evenly spaced points tie in k-means, and the last digit decides between the splits."""
    if (key := (fit.way, repr(trainer))) not in LEFT_ON_K:
        LEFT_ON_K[key] = unexplained(fit(trainer, k, wave), k, wave)
    left = unexplained(fit(trainer, X, wave), X, wave)
    assert left <= LEFT_ON_K[key] + 0.03 and left < 0.7


@every_pair
def test_repeated_inputs_fit(fit, trainer):
    net = fit(trainer, np.vstack([k, k]), np.concatenate([wave + 0.1, wave - 0.1]))
    assert unexplained(net, k, wave) < 0.7
    assert len(np.unique(net.centers, axis=0)) == net.n_units


def test_four_rows_with_a_repeat_are_fitted_no_worse_than_by_their_mean(trainer):
    X, t = column(0, 1, 1, 2), [0, 1, 3, 0]
    net = trainer.train(X, t)
    assert unexplained(net, X, t) < 1.01  # zeros would leave 1.67
    assert len(np.unique(net.centers, axis=0)) == net.n_units


def test_ols_averages_the_targets_of_a_repeated_input():
    X, t = column(0, 1, 1, 2), [0, 1, 3, 0]
    assert OLS(tol=0).train(X, t).predict([[1]]).item() == pytest.approx(2)
    assert RBFRegressor(OLS(tol=0)).fit(X, t).predict([[1]]).item() == pytest.approx(2)


@every_pair
def test_a_one_point_cluster_gets_a_usable_width(fit, trainer):
    if "n_units" in trainer.get_params():
        trainer.set_params(n_units=2)
    net = fit(trainer, column(0, 0.1, 0.2, 10), [0, 0, 1, 5])
    assert (net.widths > 1e-3).all() and np.isfinite(net.predict(np.linspace(-5, 15, 41)[:, None])).all()
    near, far = net.predict([[0], [10]])[:, -1]
    assert near < far or misplaced(trainer)


def test_points_that_differ_by_rounding_are_a_one_point_cluster():
    assert TwoStage(2).train(column(0.3, 0.1 + 0.2, 5, 6), [1, 1, 2, 3]).widths == pytest.approx([5.2, 0.5])


@every_pair
def test_there_are_no_more_units_than_distinct_points(fit, trainer):
    X, t = column(0, 0, 0, 5, 5), [0, 0, 0, 1, 1]
    if "n_units" in trainer.get_params():
        with pytest.warns(UserWarning, match="only 2 distinct points"):
            net = fit(trainer.set_params(n_units=3), X, t)
    else:
        net = fit(trainer, X, t)
    assert net.n_units <= 2 and (unexplained(net, X, t) < 1 or misplaced(trainer))


@pytest.mark.parametrize("constant", [7, 0.1])
@every_pair
def test_a_constant_column_does_no_harm(fit, trainer, constant):
    if misplaced(trainer):  # the column would use up other random numbers
        trainer.set_params(start="good")
    assert_fits_as_well_as_on_k(fit, trainer, np.column_stack([k, np.full(len(k), constant)]))


def test_an_estimator_ignores_later_values_of_a_column_that_was_constant(trainer):
    model = RBFRegressor(trainer).fit(np.column_stack([k, 0 * k + 7]), wave)
    assert_allclose(*(model.predict(np.column_stack([k, 0 * k + value])) for value in (7, 700)), atol=1e-9)


@pytest.mark.parametrize(
    "X", [column(0, 1, 3), column(2, 2, 2), column(5)], ids=["spread", "equal", "one row"]
)
@pytest.mark.parametrize("value", [4, 0.1])
def test_a_constant_target_is_predicted(trainer, X, value):
    t, queries = [value] * len(X), column(0, 2, 100)
    assert_allclose(trainer.train(X, t).predict(queries), value)
    assert_allclose(RBFRegressor(trainer).fit(X, t).predict(queries), value)


def test_one_class_is_refused():
    with pytest.raises(ValueError, match="only one class.*'a'"):
        RBFClassifier().fit(k, ["a"] * len(k))


@pytest.mark.parametrize("moved", [1e9 + k, 38.68147 + 1e-5 * k], ids=["far", "tiny"])
@every_pair
def test_origin_and_range_of_the_inputs_do_not_matter(fit, trainer, moved):
    assert_fits_as_well_as_on_k(fit, trainer, moved)


def test_ols_with_units_far_too_wide_stops_at_the_numerical_rank(fit):
    X = np.linspace(0, 1, 20).reshape(-1, 1)
    with pytest.warns(ConvergenceWarning, match="tol"):
        net = fit(OLS(width=100, tol=1e-6), X, np.sin(20 * X[:, 0]))
    assert net.n_units < 8 and np.abs(net.predict(X)).max() < 2


def test_units_far_too_narrow_give_the_bias_and_default_widths_are_never_so():
    X, t = column(1000, 2000, 3000), [1, 5, 2]
    narrow = OLS(width=1, tol=0).train(X, t)
    assert narrow.predict([[1500]]).item() == narrow.bias.item()
    for default in (OLS(), Auto(random_state=0)):
        net = default.train(X, t)
        assert net.n_units == 0 or net.hidden([[1500]]).max() > 0.01


@pytest.mark.parametrize("name", ["batch", "sequential", "output-descent", "joint", "GrowPrune", "Platt"])
@pytest.mark.parametrize("rate", [1e6, 1e300])
def test_divergence_names_the_learning_rate(fit, name, rate):
    with pytest.raises(ValueError, match="learning rate"):
        fit(seeded(TRAINERS[name], 0).set_params(learning_rate=rate), k, wave)


@pytest.mark.parametrize(
    ("trainer", "rate"),
    [(JointGradient(), 0.015), (TwoStage(output="joint"), 0.01), (Platt(), 2)],
    ids=["JointGradient", "TwoStage", "Platt"],
)
def test_a_rate_that_wrecks_the_network_without_diverging_is_named(trainer, rate):
    X, t = shuffle(*load_motorcycle(), random_state=0)
    with pytest.warns(ConvergenceWarning, match=f"learning_rate={rate}"):
        seeded(trainer, 0).set_params(learning_rate=rate).train(X, t)
    with warnings.catch_warnings(action="error"):
        seeded(trainer, 0).set_params(learning_rate=rate / 1000).train(X, t)


@pytest.mark.parametrize(
    "trainer",
    [
        SizeSearch(goal=0, max_units=5),
        GrowPrune(goal=0, max_units=5, stall_threshold=1e9),
        GrowPrune(goal=0, max_units=5, max_cycles=2),
        Platt(goal=0, epochs=2, delta_min=6),
        OLS(tol=0, max_units=5),
    ],
    ids=repr,
)
def test_a_goal_out_of_reach_ends_at_a_limit_with_a_warning(fit, trainer):
    with pytest.warns(ConvergenceWarning, match="max_units|max_cycles|epochs"):
        net = fit(seeded(trainer, 0), k, np.random.default_rng(1).normal(size=len(k)))
    assert net.n_units <= 5


def test_a_warning_points_at_the_callers_line():
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        SizeSearch(goal=0, max_units=3).train(k, wave)
    assert [warning.filename for warning in caught] == [__file__]


@pytest.mark.parametrize("pair", [(3, 7), ("γάτα", "żółw"), (False, True)], ids=str)
def test_the_callers_labels_come_back(trainer, pair):
    labels = np.where(k[:, 0] < 12, *pair)
    predicted = RBFClassifier(trainer).fit(k, labels).predict(k)
    assert predicted.dtype == labels.dtype and np.mean(predicted == labels) > 0.7


def test_numpy_integers_serve_as_counts(trainer):
    counts = {name: np.int64(value) for name, value in trainer.get_params().items() if type(value) is int}
    assert_allclose(clone(trainer).set_params(**counts).train(k, wave).bias, trainer.train(k, wave).bias)


@pytest.mark.parametrize("trainer", ["kmeans", "Platt"], indirect=True)
def test_a_vector_and_a_column_of_targets_give_one_result(fit, trainer):
    assert np.array_equal(fit(trainer, k, wave).predict(k), fit(trainer, k, wave[:, None]).predict(k))


@pytest.mark.parametrize(
    ("X", "T", "message"),
    [
        ([0, 1, 2], [0, 1, 0], r"reshape\(-1, 1\)"),
        ([[0], [np.nan], [2]], [0, 1, 0], "NaN"),
        ([[0], [np.inf], [2]], [0, 1, 0], "infinity"),
        ([[0], [1], [2]], [0, np.nan, 0], "NaN"),
        ([["a"], ["b"], ["c"]], [0, 1, 0], "text|string"),
        (pd.DataFrame({"x": ["1,5", "2,5", "3"]}), [0, 1, 0], "text|string"),
        (pd.DataFrame({"x": [1, None, 3]}, dtype="Int64"), [0, 1, 0], "NaN"),
        (pd.DataFrame({"x": [1, None, 3], "z": 1}, dtype="Int64"), [0, 1, 0], "NaN|missing"),
        (pd.DataFrame({"x": 1.5, "day": pd.date_range("2020", periods=3)}), [0, 1, 0], "Timestamp|dates"),
        (np.empty((0, 1)), [], "empty|0 sample"),
        ([[0], [1], [2]], [0, 1], "3 rows but T has 2|inconsistent numbers"),
    ],
    ids=[
        "1-D",
        "NaN",
        "infinity",
        "NaN target",
        "text",
        "text column",
        "NA",
        "NA in a table",
        "dates",
        "no rows",
        "unequal",
    ],
)
@pytest.mark.parametrize("way_in", WAYS_IN)
def test_bad_data_is_refused_before_any_work(way_in, X, T, message, monkeypatch):
    for trainer, first_work in [(TwoStage, "_run"), (Platt, "_one_pass")]:
        monkeypatch.setattr(trainer, first_work, lambda *_: pytest.fail("training began"))
    with pytest.raises(ValueError, match=message):
        WAYS_IN[way_in](X, T)


def test_every_trainer_takes_its_data_through_those_checks():
    trainers = [
        value for value in vars(rbflib).values() if isinstance(value, type) and issubclass(value, Trainer)
    ]
    assert set(trainers) == {type(trainer) for trainer in TRAINERS.values()}
    assert all((trainer.steps, trainer.train) == (Trainer.steps, Trainer.train) for trainer in trainers)


def test_masked_values_are_not_taken_for_data():
    with pytest.raises(ValueError, match="masked"):
        TwoStage().train(np.ma.masked_greater(k, 20), wave)


@pytest.mark.parametrize("sizer", [SizeSearch, GrowPrune])
def test_a_first_size_past_the_largest_names_both(sizer):
    with pytest.raises(ValueError, match="n_units=60 exceeds max_units=50"):
        sizer(n_units=60).train(k, wave)


@pytest.mark.parametrize("bad", ["kmaens", -1, np.nan])
def test_every_bad_setting_is_refused_by_name_before_any_work(trainer, bad):
    for name in trainer.get_params(deep=False):
        with pytest.raises(ValueError, match=name):
            clone(trainer).set_params(**{name: bad}).steps(k, wave)


def test_a_misspelt_option_is_refused_by_the_estimators_too(fit):
    with pytest.raises(ValueError, match="clustering must be one of 'kmeans', 'lvq'"):
        fit(TwoStage(clustering="kmaens"), k, wave)


@pytest.mark.parametrize(
    "trainer", [OLS(max_candidates=200_000), TwoStage(50_000), JointGradient(50_000)], ids=repr
)
def test_a_request_past_the_memory_limit_is_refused_before_allocating(trainer):
    X = np.arange(200_000.0).reshape(-1, 1)
    with pytest.raises(ValueError, match="limit"):
        RBFRegressor(trainer).fit(X, np.sin(X[:, 0]))


def test_activations_past_the_memory_limit_are_refused_before_allocating():
    with pytest.raises(ValueError, match="8.0 GB.*limit is 4 GB"):
        RBFNetwork(np.c_[:10_000], 1, np.ones((10_000, 1)), [0]).hidden(np.c_[:100_000])


@pytest.mark.parametrize("unit", [1e-170, 1e170])
def test_a_spread_that_cannot_be_squared_is_refused(unit):
    with pytest.raises(ValueError, match="X has a spread.*Change its units"):
        OLS().train(unit * k, wave)
    with pytest.raises(ValueError, match="T has a spread"):
        OLS().train(k, unit * wave)
    with pytest.raises(ValueError, match="has a spread"):
        RBFRegressor(Platt(), scale=False).partial_fit(unit * k, wave)
    with pytest.raises(ValueError, match="has a spread"):
        RBFRegressor().fit(np.column_stack([k, unit * k]), wave)


def test_one_row_alone_gives_what_it_gives_among_many():
    rng = np.random.default_rng(0)
    net = RBFNetwork(rng.normal(size=(100, 8)), rng.uniform(1, 3, 100), rng.normal(size=(100, 2)), [1, 2])
    X = rng.normal(size=(20_000, 8))
    assert_allclose(net.predict(X)[::999], [net.predict([row])[0] for row in X[::999]], atol=1e-11)


def test_a_run_is_repeatable_and_leaves_its_trainer_and_data_alone(trainer):
    X, T = k.copy(), np.column_stack([wave, k[:, 0] / 20])
    X.flags.writeable = T.flags.writeable = False
    settings = dict(vars(trainer))
    last, net = list(trainer.steps(X, T))[-1].network, trainer.train(X, T)
    assert all(np.array_equal(a, b) for a, b in zip(last.parameters, net.parameters))
    assert vars(trainer) == settings
    assert net.mean_squared_error(X, T) < 0.5 * T.var(axis=0).mean()
