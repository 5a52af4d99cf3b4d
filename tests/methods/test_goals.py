"""The default goal of SizeSearch and GrowPrune never lies under the noise."""

from itertools import product

import numpy as np
import pytest
from sklearn.exceptions import ConvergenceWarning

from rbflib import GrowPrune, SizeSearch

GRID = np.linspace(0, 2 * np.pi, 200)[:, None]


def noisy_sine(seed):
    rng = np.random.default_rng(seed)
    X = rng.uniform(0, 2 * np.pi, (100, 1))
    return X, np.sin(X) + rng.normal(0, 0.5, X.shape)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("copies", [1, 2])
@pytest.mark.parametrize("sizer", [SizeSearch, GrowPrune])
def test_the_default_goal_leaves_the_noise_unfitted(sizer, copies):
    data = [[values.repeat(copies, 0) for values in noisy_sine(seed)] for seed in range(3)]
    networks = [sizer(random_state=0).train(X, T) for X, T in data]
    assert np.mean([net.mean_squared_error(GRID, np.sin(GRID)) for net in networks]) < 0.2**2
    assert max(net.n_units for net in networks) <= 8


@pytest.mark.parametrize("sizer", [SizeSearch, GrowPrune])
def test_a_given_goal_under_the_noise_is_still_pursued(sizer):
    with pytest.warns(ConvergenceWarning, match="the goal is 0.01"):
        sizer(goal=0.01, max_units=6, random_state=0).train(*noisy_sine(0))


@pytest.mark.parametrize("bits", [2, 5])
def test_parity_is_not_taken_for_noise(bits):
    X = np.array(list(product([0, 1], repeat=bits)))
    t = X.sum(axis=1) % 2
    assert SizeSearch(n_units=2**bits - 2, random_state=0).train(X, t).mean_squared_error(X, t) <= 0.025
