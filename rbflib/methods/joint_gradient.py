"""Joint training: gradient descent on centers, widths and output weights at once (lesson 04).

The error E and its four gradients are `error` and `gradient` in rbflib/network.py. This file descends.
L-BFGS, and the steps that `learning_rate=None` sizes, are beside it in joint_gradient_rates.py.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from rbflib._numerics.lengths import spread
from rbflib._numerics.scaling import Scaling
from rbflib._support.checks import Array, Seed, as_generator, check_choice, check_count, check_number
from rbflib._support.guards import supported_units
from rbflib.methods import joint_gradient_rates as rates
from rbflib.methods.clustering import kmeans, nearest_center
from rbflib.methods.joint_gradient_rates import Epoch, Update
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
    rates.check_step_finite([centers, widths, weights, bias], learning_rate)
    return network.replace(centers=centers, widths=widths, weights=weights, bias=bias)


def batch_epoch(network: RBFNetwork, X: Array, T: Array, step: Update) -> RBFNetwork:
    """Take one step, on the sum of all the examples' gradients."""
    return step(network, network.gradient(X, T))


def sequential_epoch(
    network: RBFNetwork, X: Array, T: Array, step: Update, rng: np.random.Generator
) -> RBFNetwork:
    """Take a step after each example, in a new random order."""
    for n in rng.permutation(len(X)):
        network = step(network, network.gradient(X[n : n + 1], T[n : n + 1]))
    return network


def descend(
    network: RBFNetwork, X: Array, T: Array, rate: float, epochs: int, epoch: Epoch, log_widths: bool = False
) -> Iterator[RBFNetwork]:
    """Yield the network after each epoch of steps at the learning rate η."""
    step = partial(gradient_step, learning_rate=rate, log_widths=log_widths)
    for _ in range(epochs):
        network = epoch(network, X, T, step)
        yield network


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
        for epoch, network in enumerate(self._path(start, X, T, rng), start=1):
            yield EpochStep(network, epoch, network.error(X, T))

    def _path(self, start: RBFNetwork, X: Array, T: Array, rng: np.random.Generator) -> Iterable[RBFNetwork]:
        if self.update == "lbfgs":
            return rates.lbfgs(start, X, T, self.epochs)
        sequential, rate = self.update == "sequential", self.learning_rate
        epoch: Epoch = partial(sequential_epoch, rng=rng) if sequential else batch_epoch
        if rate is None:
            return rates.SizedDescent(X, T, sequential).descend(start, self.epochs, epoch)
        path = descend(start, X, T, rate, self.epochs, epoch, self.log_widths)
        return rates.watched(path, start, X, T, rate)

    def _start(self, X: Array, T: Array, rng: np.random.Generator) -> RBFNetwork:
        if isinstance(self.start, RBFNetwork):
            return self.start
        centers, widths = STARTS[self.start](X, supported_units(X, self.n_units), rng)
        weights = rng.uniform(-1, 1, (len(centers), T.shape[1])) * np.minimum(1, np.ptp(T, axis=0))
        network = RBFNetwork(
            centers, widths, weights, T.mean(axis=0), radial=self.radial, normalized=self.normalized
        )
        return network.replace(weights=weights / rates.unit_heights(network, X))

    def _in_standard_units(self, inputs: Scaling, targets: Scaling) -> Self:
        if not isinstance(self.start, RBFNetwork):
            return self
        self.start.error([inputs.mean], [targets.mean])  # refuses other numbers of inputs or outputs
        return replace(self, start=to_standard_units(self.start, inputs, targets))

    def initial_network(self, X: ArrayLike, T: ArrayLike) -> RBFNetwork:
        """Return the network before the first epoch: with a whole-number `random_state`, that of any run."""
        return self._start(*self._checked(X, T), as_generator(self.random_state))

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
