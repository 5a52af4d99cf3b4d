import copy
import math
import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.differentiate import derivative

from rbflib import RBFNetwork
from rbflib._numerics import distances

XOR = np.array([[0, 0], [0, 1], [1, 0], [1, 1]])


def uneven_case(input_scales=None):
    """N = 7, d = 3, M = 5 and p = 2, with unequal widths other than 1."""
    rng = np.random.default_rng(0)
    parameters = rng.normal(size=(5, 3)), [0.6, 0.8, 1.4, 1.9, 2.5], rng.normal(size=(5, 2)), [0.3, -2]
    return RBFNetwork(*parameters, input_scales), rng.normal(size=(7, 3)), rng.normal(size=(7, 2))


def test_the_lectures_question():
    net = RBFNetwork([[0, 0], [5, 5], [-5, -5]], 1, np.ones((3, 1)), [0])
    H = net.hidden([[0.2, -0.2], [-4.6, -5.2], [5.5, 4.8], [-5, 5]])
    assert_allclose(H, [[0.9608, 0, 0], [0, 0, 0.9048], [0, 0.8650, 0], [0, 0, 0]], atol=5e-5)


def test_two_units_solve_xor():
    weight = 1 / (2 / math.e - 1 - math.e**-2)
    net = RBFNetwork([[0, 0], [1, 1]], 0.5**0.5, [[weight], [weight]], [2.841347])
    assert_allclose(net.predict(XOR).ravel(), [0, 1, 1, 0], atol=1e-6)


def test_error_is_half_the_summed_squares():
    net = RBFNetwork([[0]], 1, [[2, 0]], [1, 5])
    assert net.error([[0], [1e3]], [[0, 5], [1, 1]]) == (9 + 0 + 0 + 16) / 2
    assert net.mean_squared_error([[0], [1e3]], [[0, 5], [1, 1]]) == 25 / 4


def test_input_scales_divide_each_difference():
    net = RBFNetwork([[1, 10]], 2, [[1]], [0], input_scales=[0.5, 10])
    assert_allclose(net.predict([[2, 40]]), math.exp(-(2**2 + 3**2) / 8))


@pytest.mark.parametrize("input_scales", [None, [0.7, 1.5, 3.0]])
@pytest.mark.parametrize("name", ["centers", "widths", "weights", "bias"])
def test_gradient_matches_numerical_derivatives(name, input_scales):
    net, X, T = uneven_case(input_scales)
    values = getattr(net, name)
    for index in np.ndindex(values.shape):

        def error_at(value, index=index):
            changed = values.copy()
            changed[index] = value
            return net.replace(**{name: changed}).error(X, T)

        numerical = derivative(np.vectorize(error_at), values[index], initial_step=0.01).df
        assert getattr(net.gradient(X, T), name)[index] == pytest.approx(numerical, rel=1e-6, abs=1e-9)


def test_blocks_do_not_change_any_result(monkeypatch):
    net, X, T = uneven_case()
    whole = [net.hidden(X), net.predict(X), *net.gradient(X, T)]
    monkeypatch.setattr(distances, "BLOCK_SIZE", 10)
    for found, expected in zip([net.hidden(X), net.predict(X), *net.gradient(X, T)], whole):
        assert_allclose(found, expected, atol=1e-12)


@pytest.mark.parametrize("input_scales", [None, [0.3]])
def test_no_digits_are_lost_far_from_the_origin(input_scales):
    near = RBFNetwork([[0], [3]], [2, 5], [[1], [-2]], [0], input_scales)
    far = near.replace(centers=near.centers + 1e12)
    X, t = np.arange(5000.0).reshape(-1, 1) / 1024, np.ones(5000)
    assert_allclose(far.predict(X + 1e12), near.predict(X), atol=1e-12)
    assert_allclose(far.gradient(X + 1e12, t).centers, near.gradient(X, t).centers, rtol=1e-10)


@pytest.mark.parametrize("n_far", [0, 1, 50], ids=["one cluster", "an outlier", "two clusters"])
@pytest.mark.parametrize("scales", [np.ones(8), np.linspace(0.5, 3, 8)])
def test_a_large_batch_with_many_inputs_is_as_exact_as_subtracting(n_far, scales):
    rng = np.random.default_rng(0)
    centers = 1e6 + rng.normal(size=(100, 8))
    centers[:n_far] += 1e8
    X = np.repeat(centers, 6, axis=0) + rng.normal(size=(600, 8))
    net = RBFNetwork(centers, rng.uniform(1, 3, 100), np.ones((100, 1)), [0], scales)
    squared = (((X[:, None] - centers) / scales) ** 2).sum(axis=2)
    assert_allclose(net.hidden(X), np.exp(-squared / (2 * net.widths**2)), rtol=1e-11)


@pytest.mark.parametrize("dtype", [np.float32, np.uint8, bool, object])
def test_inputs_of_any_numeric_type_give_the_same_outputs(dtype):
    rng = np.random.default_rng(0)
    X = rng.integers(2, size=(600, 8))
    net = RBFNetwork(X[:100] + 0.1, 1.3, np.ones((100, 1)), [0])
    assert np.array_equal(net.predict(X.astype(dtype)), net.predict(X.astype(float)))


@pytest.mark.parametrize("order", [[0, 1], [1, 0]])
def test_a_far_first_row_costs_the_gradient_no_digits(order):
    X, h = np.array([[1e17], [1]])[order], math.exp(-0.5)
    assert RBFNetwork([[0]], 1, [[1]], [0]).gradient(X, [0, 0]).centers.item() == pytest.approx(h * h)


def test_a_network_with_no_units_is_its_bias():
    net = RBFNetwork(np.empty((0, 3)), 1, np.empty((0, 2)), [4, 5], input_scales=[1, 2, 3])
    assert net.predict(np.ones((1, 3))).tolist() == [[4, 5]]
    assert net.hidden(np.ones((6, 3))).shape == (6, 0)
    assert net.gradient(np.ones((1, 3)), [[0, 0]]).bias.tolist() == [4, 5]


def test_the_xor_network_has_22_parameters():
    assert RBFNetwork(XOR, 0.1, np.zeros((4, 2)), [0, 0]).n_parameters == 22


@pytest.mark.parametrize(
    "route", [lambda net: net, copy.deepcopy, lambda net: pickle.loads(pickle.dumps(net))]
)
def test_a_network_cannot_be_changed(route):
    centers = np.zeros((1, 1))
    net = route(RBFNetwork(centers, 1, [[1]], [0]))
    centers += 1
    assert net.centers[0, 0] == 0
    with pytest.raises(ValueError, match="read-only"):
        net.weights[0] = 2
    with pytest.raises(AttributeError):
        net.bias = [1]


def test_units_can_be_taken_out_and_put_back():
    net, X, _ = uneven_case([1, 2, 3])
    rest = net.select_units([3, 4])
    joined = net.select_units(np.arange(5) < 3).add_units(rest.centers, rest.widths, rest.weights)
    assert_allclose(joined.predict(X), net.predict(X))
    assert_allclose(net.select_units([]).predict(X[:1])[0], net.bias)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"centers": [0, 1, 2]}, r"centers must have shape \(M, d\)"),
        ({"widths": [1, 2]}, r"widths must have shape \(M=5\)"),
        ({"widths": 0}, "widths must all be positive"),
        ({"widths": np.nan}, "widths holds NaN"),
        ({"weights": np.ones((2, 5))}, r"weights must have shape \(M=5, p\)"),
        ({"bias": [0]}, r"bias must have shape \(p=2\)"),
        ({"linear": np.ones((2, 3))}, r"linear must have shape \(d=3, p=2\)"),
        ({"radial": "gauss"}, "radial must be one of 'gaussian'"),
        ({"normalized": "yes"}, "normalized must be"),
        ({"radial": "cubic", "normalized": True}, "normalized=True needs.*'cubic' grows"),
        ({"input_scales": [1, -1, 1]}, "input_scales must all be positive"),
    ],
)
def test_bad_parameters_are_refused_by_name(change, message):
    with pytest.raises(ValueError, match=message):
        uneven_case()[0].replace(**change)


def test_data_of_the_wrong_shape_is_refused():
    net, X, T = uneven_case()
    with pytest.raises(ValueError, match="2 columns, but the network takes 3"):
        net.predict(X[:, :2])
    for method in (net.error, net.gradient):
        with pytest.raises(ValueError, match="1 columns, but the network has 2"):
            method(X, T[:, 0])


def test_from_groups_builds_the_xor_network():
    net = RBFNetwork.from_groups(XOR, groups=[1, 2, 3, 4], labels=[0, 1, 1, 0])
    assert net.weights.tolist() == [[1, 0], [0, 1], [0, 1], [1, 0]]
    assert net.widths.tolist() == [1, 1, 1, 1]  # one-point groups: the distance to the nearest other center
    assert net.predict(XOR).argmax(axis=1).tolist() == [0, 1, 1, 0]


@pytest.mark.parametrize(
    ("groups", "message"),
    [
        ([0, 0, 1, 1], "Group 0 holds more than one class"),
        ([0, 1], "one entry per row"),
        ([0, 1, 2, None], "missing"),
    ],
)
def test_from_groups_refuses_bad_groups(groups, message):
    with pytest.raises(ValueError, match=message):
        RBFNetwork.from_groups(XOR, groups, [0, 1, 1, 0])


def test_many_rows_that_lie_close_to_centers_keep_their_digits():
    rng = np.random.default_rng(0)
    clumps = 100 * rng.normal(size=(10, 40))
    X, centers = (
        clumps.repeat(count, axis=0) + 1e-6 * rng.normal(size=(10 * count, 40)) for count in (40, 20)
    )
    by_hand = np.sum((X[:, None] - centers) ** 2, axis=2)
    H = RBFNetwork(centers, 1e-5, np.ones((200, 1)), [0]).hidden(X)
    assert_allclose(H, np.exp(-by_hand / 2e-10), rtol=1e-9)
