"""Joint training: gradient descent on centers, widths and output weights at once (lesson 04).

The error E and its four gradients are `error` and `gradient` in rbflib/network.py. This file descends.
L-BFGS, and the steps that `learning_rate=None` sizes, are in rbflib/_numerics/sized_steps.py.
"""

from collections.abc import Iterable, Iterator
from dataclasses import KW_ONLY, dataclass, replace
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from rbflib._numerics.lengths import spread
from rbflib._numerics.scaling import Scaling
from rbflib._numerics.sized_steps import SizedDescent, Update, lbfgs, unit_heights
from rbflib._support.checks import (
    Array,
    Seed,
    as_generator,
    as_inputs,
    as_targets,
    check_choice,
    check_count,
    check_number,
)
from rbflib._support.guards import check_step_finite, supported_units, watch_descent
from rbflib.methods.clustering import kmeans, nearest_center
from rbflib.methods.standard_units import to_standard_units
from rbflib.methods.trainer import Step, Trainer
from rbflib.methods.widths import spread_widths
from rbflib.network import Gradient, RBFNetwork
from rbflib.radial import check_radial


def plain_step(parameters: Iterable[Array], slopes: Gradient, rate: float) -> list[Array]:
    """θ ← θ - η ∂E/∂θ, for the centers, widths, weights and bias."""
    return [values - rate * slope for values, slope in zip(parameters, slopes, strict=True)]


def log_step(widths: Array, slopes: Array, rate: float) -> Array:
    """σ ← σ exp(-η σ ∂E/∂σ), which is the plain step in log σ, since ∂E/∂(log σ) = σ ∂E/∂σ."""
    return widths * np.exp(-rate * widths * slopes)


@np.errstate(over="ignore", invalid="ignore")
def gradient_step(
    network: RBFNetwork, gradient: Gradient, learning_rate: float, log_widths: bool = False
) -> RBFNetwork:
    """Return the network after the plain step, with one of two cures that keep its widths positive."""
    centers, widths, weights, bias = plain_step(network.parameters, gradient, learning_rate)
    if log_widths:
        widths = log_step(network.widths, gradient.widths, learning_rate)
    else:
        widths = np.maximum(widths, network.widths / 2)  # never take away more than half of a width
    check_step_finite([centers, widths, weights, bias], learning_rate)
    return network.replace(centers=centers, widths=widths, weights=weights, bias=bias)


@dataclass(eq=False, repr=False)
class Descent:
    """Gradient descent on one data set. A numeric `learning_rate` is η, and None sizes the steps.

    `shuffle` is the generator that orders sequential updates; without one, updates are batch. `output_only`
    and `ridge` serve lesson 05's second stage.
    """

    X: Array
    T: Array
    learning_rate: float | None
    _: KW_ONLY
    shuffle: np.random.Generator | None = None
    log_widths: bool = False
    output_only: bool = False
    ridge: float = 0.0

    def epoch(self, network: RBFNetwork, update: Update) -> RBFNetwork:
        """Return the network after one pass through the examples."""
        X, T = self.X, self.T
        if self.shuffle is None:  # batch: one step, on the sum of all the examples' gradients
            return update(network, self._gradient(network, X, T))
        for n in self.shuffle.permutation(len(X)):  # sequential: a step after each example
            network = update(network, self._gradient(network, X[n : n + 1], T[n : n + 1]))
        return network

    def descend(self, network: RBFNetwork, rate: float, count: int) -> Iterator[RBFNetwork]:
        """Yield the network after each of `count` epochs of plain steps."""
        for _ in range(count):
            network = self.epoch(
                network, lambda net, slopes: gradient_step(net, slopes, rate, self.log_widths)
            )
            yield network

    def epochs(self, network: RBFNetwork, count: int) -> Iterator[RBFNetwork]:
        """Do as `descend` does, but watch for divergence, or with no rate size the steps."""
        if self.learning_rate is None:
            return self._sized.epochs(network, count, self.epoch, self._objective)
        path = self.descend(network, self.learning_rate, count)
        return watch_descent(path, self._objective, network, self.T, self.learning_rate)

    def __post_init__(self) -> None:
        self._sized = SizedDescent(self.X, self.T, sequential=self.shuffle is not None)

    def _objective(self, network: RBFNetwork) -> float:
        """E + λ/2 Σ v_ij²"""
        return network.error(self.X, self.T) + 0.5 * self.ridge * float(np.sum(network.weights**2))

    def _gradient(self, network: RBFNetwork, X: Array, T: Array) -> Gradient:
        """The slopes of these rows' part of the objective."""
        centers, widths, weights, bias = network.gradient(X, T)
        weights += self.ridge * len(X) / len(self.X) * network.weights
        if self.output_only:
            centers[:], widths[:] = 0, 0
        return Gradient(centers, widths, weights, bias)


def good_start(X: Array, n_units: int, rng: np.random.Generator) -> tuple[Array, Array]:
    """Return centers and widths: split the inputs into groups, and take each one's mean and spread."""
    centers = kmeans(X, n_units, rng)
    return centers, spread_widths(X, centers, nearest_center(X, centers))


def random_start(X: Array, n_units: int, rng: np.random.Generator) -> tuple[Array, Array]:
    """Return centers anywhere in the inputs' range, and widths of 0.02 to 1 spreads, even on a log scale."""
    centers = rng.uniform(X.min(axis=0), X.max(axis=0), (n_units, X.shape[1]))
    return centers, spread(X) * np.exp(rng.uniform(np.log(0.02), 0, n_units))


STARTS = {"good": good_start, "random": random_start}


@dataclass(frozen=True, eq=False)
class EpochStep(Step):
    """The network after `epoch` epochs, and its error E on the training data."""

    epoch: int
    error: float


@dataclass(eq=False, repr=False)
class JointGradient(Trainer[EpochStep]):
    """Train every parameter by gradient descent on E. One step is an epoch.

    Parameters
    ----------
    n_units : int
        M. Ignored if `start` is a network.
    start : "good", "random" or RBFNetwork
        "good" takes k-means centers and their clusters' spreads. "random" draws centers uniformly from the
        inputs' bounding box, and widths from 0.02 to 1 times the inputs' spread, uniformly in log σ. Either
        way the bias starts at the targets' mean, and the weights uniform in (-1, 1), or in (-r, r) if the
        targets' range r is under 1. A network keeps its own shape, input scales and linear term.
    update : "batch", "sequential" or "lbfgs"
        One step per epoch; one per example, in a new random order each epoch; or L-BFGS, which sizes its own
        steps, counts an iteration as an epoch, and ends early once it has converged.
    learning_rate : float or None
        A number is the plain step η on E, a sum over examples; it takes at most half of a width at a time.
        None sizes each group's step from the data, and shortens any step that would raise the error.
    epochs : int
        With 0, the run's only step is the start.
    random_state : int, Generator or None
    log_widths : bool
        Take a numeric `learning_rate`'s step in log σ. None and L-BFGS always do.
    radial : str
        The units' shape, as in `RBFNetwork`. If it grows, a unit's first weights are divided by its largest
        answer.
    normalized : bool
        Divide the activations by their sum.

    Examples
    --------
    >>> X = np.linspace(0, 6, 40).reshape(-1, 1)
    >>> net = JointGradient(n_units=4, random_state=0).train(X, np.sin(X))
    >>> net.mean_squared_error(X, np.sin(X)) < 0.001
    True
    """

    n_units: int = 10
    start: RBFNetwork | str = "good"
    update: str = "batch"
    learning_rate: float | None = None
    epochs: int = 500
    random_state: Seed = None
    log_widths: bool = False
    radial: str = "gaussian"
    normalized: bool = False

    def _run(self, X: Array, T: Array) -> Iterator[EpochStep]:
        rng = as_generator(self.random_state)
        start = self._start(X, T, rng)
        if self.epochs == 0:
            yield EpochStep(start, 0, start.error(X, T))
            return
        shuffle = rng if self.update == "sequential" else None
        descent = Descent(X, T, self.learning_rate, shuffle=shuffle, log_widths=self.log_widths)
        path = (
            lbfgs(start, X, T, self.epochs) if self.update == "lbfgs" else descent.epochs(start, self.epochs)
        )
        for epoch, network in enumerate(path, start=1):
            yield EpochStep(network, epoch, network.error(X, T))

    def _start(self, X: Array, T: Array, rng: np.random.Generator) -> RBFNetwork:
        if isinstance(self.start, RBFNetwork):
            return self.start
        centers, widths = STARTS[self.start](X, supported_units(X, self.n_units), rng)
        weights = rng.uniform(-1, 1, (len(centers), T.shape[1])) * np.minimum(1, np.ptp(T, axis=0))
        network = RBFNetwork(
            centers, widths, weights, T.mean(axis=0), radial=self.radial, normalized=self.normalized
        )
        return network.replace(weights=weights / unit_heights(network, X))

    def _in_standard_units(self, inputs: Scaling, targets: Scaling) -> Self:
        if not isinstance(self.start, RBFNetwork):
            return self
        self.start.error([inputs.mean], [targets.mean])  # refuses other numbers of inputs or outputs
        return replace(self, start=to_standard_units(self.start, inputs, targets))

    def initial_network(self, X: ArrayLike, T: ArrayLike) -> RBFNetwork:
        """Return the network before the first epoch: with a whole-number `random_state`, that of any run."""
        self._check_settings()
        X = as_inputs(X)
        return self._start(X, as_targets(T, len(X)), as_generator(self.random_state))

    def _check_settings(self) -> None:
        check_choice(self.update, "update", ("batch", "sequential", "lbfgs"))
        check_number(self.learning_rate, "learning_rate", optional=True)
        check_count(self.epochs, "epochs", least=0)
        check_choice(self.log_widths, "log_widths", (False, True))
        check_radial(self.radial, self.normalized)
        if not isinstance(self.start, RBFNetwork):
            check_choice(self.start, "start, if not an RBFNetwork,", tuple(STARTS))
            check_count(self.n_units, "n_units")
        elif self.radial not in ("gaussian", self.start.radial) or self.normalized > self.start.normalized:
            raise ValueError(
                f"radial={self.radial!r} and normalized={self.normalized} do not describe start, which is "
                f"{self.start!r}. Leave them out, or pass start.replace(radial=..., normalized=...)."
            )
