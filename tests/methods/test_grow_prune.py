from itertools import pairwise

import numpy as np
import pytest
from numpy.testing import assert_allclose

from rbflib import GrowPrune
from rbflib.methods.grow_prune import extreme_error_rows

X = np.linspace(0, 30, 90).reshape(-1, 1)
t = np.where(X[:, 0] < 15, np.sin(1.5 * X[:, 0]), 0)  # the flat half needs no unit
STALL, PRUNE, GOAL = 0.15, 0.1, 0.005


@pytest.mark.parametrize("seed", range(3))
def test_every_cycle_follows_the_lectures_rule(seed):
    trainer = GrowPrune(GOAL, n_units=4, stall_threshold=STALL, prune_threshold=PRUNE, random_state=seed)
    steps = list(trainer.steps(X, t))
    assert any(step.added.size for step in steps) and any(step.removed.size for step in steps)
    assert [step.mse <= GOAL for step in steps] == [False] * (len(steps) - 1) + [True]

    for before, step in pairwise(steps):
        assert step.trained.n_units == before.network.n_units
        change = np.abs(step.trained.weights - before.network.weights).sum()
        small = np.abs(step.trained.weights[:, 0]) < PRUNE
        assert step.removed.tolist() == np.flatnonzero(small).tolist()
        errors = t - step.trained.select_units(~small).predict(X)[:, 0]
        grows = change < STALL and step is not steps[-1]
        assert step.added.tolist() == ([errors.argmax(), errors.argmin()] if grows else [])
        assert_allclose(step.network.centers, np.vstack([step.trained.centers[~small], X[step.added]]))
        assert step.mse == pytest.approx(np.mean((t - step.network.predict(X)[:, 0]) ** 2))


def test_a_newborn_is_judged_only_after_a_cycle_of_learning():
    run = GrowPrune(0, stall_threshold=1e9, prune_threshold=1e9, random_state=0).steps(X, t)
    first, second = next(run), next(run)
    assert first.network.n_units == 2 and not first.network.weights.any()
    assert second.trained.weights.all() and second.removed.tolist() == [0, 1]


def test_a_unit_that_matters_to_any_output_stays():
    T = np.column_stack([np.zeros(len(X)), t])
    net = GrowPrune(GOAL / 2, stall_threshold=STALL, prune_threshold=PRUNE, random_state=0).train(X, T)
    assert net.mean_squared_error(X, T) <= GOAL / 2


def test_two_newborns_never_share_a_point():
    errors = np.array([[0.9, -0.9], [-0.8, 0.8], [0.1, -0.1], [-0.3, 0.3]])
    assert extreme_error_rows(np.array([[1.0], [1], [2], [3]]), errors).tolist() == [0, 3]
