import numpy as np
import pytest
from numpy.testing import assert_allclose

from rbflib import RBFNetwork
from rbflib.methods.output_layer import fit_output_layer


@pytest.mark.parametrize("ridge", [0, 2.0])
@pytest.mark.parametrize("origin", [0, 1e7])
def test_a_linear_term_is_fitted_with_no_penalty(ridge, origin):
    rng = np.random.default_rng(0)
    X, T = rng.normal(size=(30, 3)), rng.normal(size=(30, 2))
    units = RBFNetwork(
        X[:5], 1.5, np.zeros((5, 2)), [0, 0], [1, 2, 3], radial="cubic", linear=np.zeros((3, 2))
    )
    design = np.c_[units.hidden(X), X, np.ones(30)]
    expected = np.linalg.solve(design.T @ design + np.diag([ridge] * 5 + [0] * 4), design.T @ T)

    net = fit_output_layer(units.replace(centers=X[:5] + origin), X + origin, T, ridge)
    assert_allclose(np.vstack([net.weights, net.linear]), expected[:-1], atol=1e-6)
    assert_allclose(net.predict(X + origin), design @ expected, atol=1e-6)


@pytest.mark.parametrize("linear", [None, np.zeros((2, 1))])
def test_a_whole_weight_is_that_many_copies_of_the_row(linear):
    rng = np.random.default_rng(0)
    X, T, counts = rng.normal(size=(30, 2)), rng.normal(size=(30, 1)), rng.integers(0, 4, 30)
    units = RBFNetwork(X[:4], 1, T[:4], [0], linear=linear)
    copies = fit_output_layer(units, X.repeat(counts, 0), T.repeat(counts, 0), 0.1)
    np.testing.assert_allclose(fit_output_layer(units, X, T, 0.1, counts).predict(X), copies.predict(X))
