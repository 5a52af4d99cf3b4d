"""What a run of Platt's method remembers between examples, and its defaults and guards."""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from rbflib._numerics.lengths import spread
from rbflib._numerics.scaling import Scaling
from rbflib._support.checks import Array
from rbflib._support.guards import DIVERGED, divergence
from rbflib.methods.standard_units import to_raw_units
from rbflib.network import RBFNetwork

FEWEST_EXAMPLES = 300  # in a default `fit`: after fewer, the gradient steps have hardly begun


class Rule(NamedTuple):
    """`Platt`'s settings, with the defaults filled in. `schedule` is δ_max, δ_min and τ."""

    epsilon: float
    schedule: tuple[float, float, float]
    kappa: float
    eta: float | None
    max_units: int
    target_spread: float
    target_range: float

    def rates(self, network: RBFNetwork, offsets: Array, h: Array, e: Array) -> tuple[float, Array | float]:
        """Return the learning rates of the output layer and of the centers."""
        if self.eta is not None:
            if self.eta * np.linalg.norm(e) > np.sqrt(DIVERGED) * self.target_range:
                raise divergence(self.eta)  # the step would throw the bias far off the data
            return self.eta, self.eta
        widths = network.widths[:, None]
        slopes = h[:, None] * offsets / widths / self.target_spread
        # How far a step of rate 1 would move the output, as a share of the error: keep that under 1.
        gain = 1 + h @ h + np.sum(slopes**2, axis=1) @ np.sum(network.weights**2, axis=1)
        rate = min(0.05, 1 / float(gain))
        return rate, rate * (widths / self.target_spread) ** 2


class StreamScales(NamedTuple):
    """What Platt's defaults need to know about the data."""

    input_spread: float
    target_spread: float
    n_examples: int

    @classmethod
    def of(cls, X: Array, T: Array, epochs: int) -> Self:
        return cls(spread(X), spread(T), int(epochs) * len(X))

    def epsilon(self, error_threshold: float | None) -> float:
        """Return ε_e."""
        return 0.2 * self.target_spread if error_threshold is None else error_threshold

    def schedule(
        self, delta_max: float | None, delta_min: float | None, tau: float | None
    ) -> tuple[float, float, float]:
        """Return δ_max, δ_min and τ. By default δ falls to a tenth in half of the examples."""
        delta_max = delta_max or max(1.5 * self.input_spread, delta_min or 0)
        delta_min = delta_max / 10 if delta_min is None else delta_min
        fall = delta_max / delta_min if 0 < delta_min < delta_max else 10
        return delta_max, delta_min, tau or self.n_examples / 2 / np.log(fall)


@dataclass
class Stream:
    """The network, the time, and a few numbers for the defaults and the guards. It keeps no examples."""

    network: RBFNetwork
    time: int
    scales: StreamScales
    extremes: Array  # the lowest and the highest targets so far, (2, p)
    warned_full: bool = False
    scalings: tuple[Scaling, Scaling] | None = None  # of the inputs and the targets, in an estimator

    @classmethod
    def begin(cls, X: Array, T: Array, epochs: int, targets: Scaling | None = None) -> Self:
        """Start at time 0 with no units, and with the first target as the bias."""
        scalings = None if targets is None else (Scaling.of(X), targets)
        if scalings:
            X, T = scalings[0].standardize(X), scalings[1].standardize(T)
        network = RBFNetwork(X[:0], [], T[:0], bias=T[0])
        return cls(network, 0, StreamScales.of(X, T, epochs), T[[0, 0]], scalings=scalings)

    def standardized(self, X: Array, T: Array) -> tuple[Array, Array]:
        """Return the next examples in the network's units. A constant column counts once it varies."""
        if not self.scalings:
            return X, T
        inputs, targets = self.scalings = self.scalings[0].having_seen(X), self.scalings[1].having_seen(T)
        return inputs.standardize(X), targets.standardize(T)

    @property
    def raw_network(self) -> RBFNetwork:
        """The network so far, for raw inputs and targets."""
        return to_raw_units(self.network, *self.scalings) if self.scalings else self.network
