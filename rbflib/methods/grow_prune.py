"""A network that grows where its error is worst and drops units of small weight (lesson 06)."""

from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy.spatial.distance import cdist

from rbflib._numerics.lengths import count_distinct, spread
from rbflib._support.checks import Array, Indices, Seed, check_count, check_number, check_size_range
from rbflib.methods.goals import goal_for, warn_goal_missed
from rbflib.methods.joint_gradient import JointGradient, batch_epoch, descend
from rbflib.methods.joint_gradient_rates import SizedDescent, watched
from rbflib.methods.trainer import Step, Trainer
from rbflib.network import RBFNetwork


@dataclass(frozen=True, eq=False)
class CycleStep(Step):
    """One cycle. `trained` is the network after its epochs, and `network` the same after pruning and growth.

    `weight_change` is Σ|Δv| over the epochs. `removed` holds indices of units in `trained`. `added` holds the
    rows of X that became centers; those units come last in `network`. `mse` is the error of `network`.
    """

    cycle: int
    trained: RBFNetwork
    weight_change: float
    removed: Indices
    added: Indices
    mse: float


@dataclass(eq=False, repr=False)
class GrowPrune(Trainer[CycleStep]):
    """Train by joint batch descent, and after each cycle prune by weight and grow if the weights stalled.

    Growth adds two units, on the examples with the most positive and the most negative error. A newborn unit
    has weight 0, and as its width half the distance to the nearest other center. It trains for a whole cycle
    before it can be pruned. One step is a cycle.

    Parameters
    ----------
    goal : float or None
        The run ends when the mean squared error is at most this. None is as in `SizeSearch`.
    n_units : int
        The first size, started as ``JointGradient(start="good")`` does.
    max_units : int
        A stall with no room for two more units ends the run with a warning. So does one that would leave more
        units than X has distinct points.
    cycle_epochs : int
        Epochs in a cycle.
    stall_threshold : float or None
        The weights have stalled when Σ|Δv_ij| over a cycle is under this. None is 0.3 of the targets' spread.
    prune_threshold : float or None
        A unit is removed when all its |v_ij| are under this. None is 0.02 of the targets' spread.
    max_cycles : int
        The run ends here with a warning.
    learning_rate : float or None
        As in `JointGradient`.
    random_state : int, Generator or None

    Examples
    --------
    >>> X = np.linspace(0, 20, 100).reshape(-1, 1)
    >>> net = GrowPrune(goal=0.01, random_state=0).train(X, np.sin(X))
    >>> net.n_units > 2 and net.mean_squared_error(X, np.sin(X)) <= 0.01
    True
    """

    goal: float | None = None
    n_units: int = 2
    max_units: int = 50
    cycle_epochs: int = 30
    stall_threshold: float | None = None
    prune_threshold: float | None = None
    max_cycles: int = 100
    learning_rate: float | None = None
    random_state: Seed = None

    def _run(self, X: Array, T: Array) -> Iterator[CycleStep]:
        """Train, prune, and grow if the weights have stalled."""
        stall_threshold = 0.3 * spread(T) if self.stall_threshold is None else self.stall_threshold
        prune_threshold = 0.02 * spread(T) if self.prune_threshold is None else self.prune_threshold
        largest, sized = min(self.max_units, count_distinct(X)), SizedDescent(X, T)
        network = JointGradient(self.n_units, random_state=self.random_state).initial_network(X, T)

        for cycle in range(1, self.max_cycles + 1):
            trained = deque(self._epochs(network, X, T, sized), maxlen=1)[0]
            weight_change = float(np.abs(trained.weights - network.weights).sum())  # Σ|Δv|
            # Pruning comes before growth, so every unit that it judges has had a cycle to learn.
            small = np.abs(trained.weights).max(axis=1) < prune_threshold
            network = trained.select_units(~small)
            mse, goal = network.mean_squared_error(X, T), goal_for(network, X, T, self.goal)

            stalled = mse > goal and weight_change < stall_threshold
            full = network.n_units + 2 > largest
            added = np.arange(0)
            if stalled and not full and cycle < self.max_cycles:
                added = extreme_error_rows(X, T - network.predict(X))
                network = _with_newborns(network, X[added], spread(X))
            yield CycleStep(network, cycle, trained, weight_change, np.flatnonzero(small), added, mse)
            if mse <= goal:
                return
            if stalled and full:
                limit = "max_units" if largest == self.max_units else "the number of distinct points"
                warn_goal_missed(self, goal, mse, f"{network.n_units} units (two more would pass {limit})")
                return
        cycles = f"max_cycles={self.max_cycles}"
        warn_goal_missed(self, goal, mse, cycles, "Raise it or cycle_epochs, which gives new units more time")

    def _epochs(self, start: RBFNetwork, X: Array, T: Array, sized: SizedDescent) -> Iterator[RBFNetwork]:
        if (rate := self.learning_rate) is None:
            return sized.descend(start, self.cycle_epochs, batch_epoch)
        return watched(descend(start, X, T, rate, self.cycle_epochs, batch_epoch), start, X, T, rate)

    def _check_settings(self) -> None:
        for name in ("goal", "stall_threshold", "prune_threshold"):
            check_number(getattr(self, name), name, zero=True, optional=True)
        for name in ("cycle_epochs", "max_cycles"):
            check_count(getattr(self, name), name)
        check_size_range(self.n_units, self.max_units)
        check_number(self.learning_rate, "learning_rate", optional=True)


def extreme_error_rows(X: Array, errors: Array) -> Indices:
    """Return the rows with the most positive and the most negative of the (N, p) errors.

    Repeated inputs or several outputs can put both extremes on one point, where two units would stay twins
    for ever. So the second row is sought among the other points.
    """
    highest = errors.max(axis=1).argmax()
    elsewhere = (X != X[highest]).any(axis=1)
    return np.array([highest, np.where(elsewhere, errors.min(axis=1), np.inf).argmin()])


def _with_newborns(network: RBFNetwork, centers: Array, widest: float) -> RBFNetwork:
    distances = cdist(centers, np.vstack([network.centers, centers]))
    widths = np.min(distances / 2, axis=1, where=distances > 0, initial=widest)
    return network.add_units(centers, widths, np.zeros((len(centers), network.n_outputs)))
