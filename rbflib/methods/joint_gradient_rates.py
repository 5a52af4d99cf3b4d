"""The learning rate: a watch on one that is given, and steps that size themselves when none is.

Those steps, and L-BFGS, measure a center's move in widths, a width's in log σ, and the error in the targets'
variance. So neither the inputs' units nor the targets' matter.
"""

from collections.abc import Callable, Iterator
from typing import TypeAlias

import numpy as np
from scipy.optimize import minimize

from rbflib._numerics.distances import blocks
from rbflib._numerics.lengths import spread
from rbflib._support.checks import Array
from rbflib._support.guards import DIVERGED, divergence, warn_overshot
from rbflib.network import Gradient, RBFNetwork

Update: TypeAlias = Callable[[RBFNetwork, Gradient], RBFNetwork]
Epoch: TypeAlias = Callable[[RBFNetwork, Array, Array, Update], RBFNetwork]

MAX_HALVINGS = 30


def _objective(network: RBFNetwork, X: Array, T: Array, ridge: float) -> float:
    """E + λ/2 Σ v_ij²"""
    return network.error(X, T) + 0.5 * ridge * float(np.sum(network.weights**2))


def check_step_finite(parameters: list[Array], rate: float) -> None:
    """Refuse centers, widths, weights and bias that the next forward pass could not square."""
    if not all(np.isfinite(values**2).all() for values in parameters) or 0 in parameters[1] ** 3:
        raise divergence(rate)


def watched(
    path: Iterator[RBFNetwork], start: RBFNetwork, X: Array, T: Array, rate: float, ridge: float = 0.0
) -> Iterator[RBFNetwork]:
    """Pass on each epoch's network. Stop a run that diverges, and warn of one that wrecks the network."""
    first = worst = error = _objective(start, X, T, ridge)
    error_of_mean = len(T) * spread(T) ** 2 / 2
    while True:
        with np.errstate(over="ignore", invalid="ignore"):
            if (network := next(path, None)) is None:
                break
            error = _objective(network, X, T, ridge)
        if not error < DIVERGED * (first + 2 * error_of_mean):
            raise divergence(rate)
        worst = max(worst, error)
        yield network
    # Steps that throw the units far from the data leave just the bias, so the error need not stay high.
    if worst > 1.1 * first and error > 0.98 * error_of_mean:
        warn_overshot(rate)


def _reach(network: RBFNetwork) -> Array:
    """Return each unit's width along each input, (M, d), in the inputs' own units."""
    scales = np.ones(network.n_features) if network.input_scales is None else network.input_scales
    return np.outer(network.widths, scales)


def unit_heights(network: RBFNetwork, X: Array) -> Array:
    """Return each unit's largest answer on X, (M, 1), but at least 1. That is 1 for a shape that fades."""
    heights = np.ones(network.n_units)
    for _, block in blocks(X, network.n_units):
        heights = np.maximum(heights, network.hidden(block).max(axis=0))
    return heights[:, None]


class SizedDescent:
    """Steps with one common factor, which grows after every epoch and is halved until the error falls."""

    def __init__(self, X: Array, T: Array, sequential: bool = False, ridge: float = 0.0) -> None:
        self.X, self.T, self.sequential, self.ridge = X, T, sequential, ridge
        self.target_variance = spread(T) ** 2
        # A batch gradient is a sum over N examples. One example's step on the bias overshoots past 1.
        self.factor, self.largest_factor = (0.05, 0.1) if sequential else (1 / len(X), 100 / len(X))

    def descend(self, network: RBFNetwork, epochs: int, epoch: Epoch) -> Iterator[RBFNetwork]:
        """Yield the network after each epoch. None of them raises the objective."""
        X, T = self.X, self.T
        error, self.heights = _objective(network, X, T, self.ridge), unit_heights(network, X)
        for _ in range(epochs):
            first_factor = self.factor
            for _ in range(MAX_HALVINGS):
                trial = epoch(network, X, T, self._update)
                if (trial_error := _objective(trial, X, T, self.ridge)) <= error:
                    network, error = trial, trial_error
                    self.factor = min(1.1 * self.factor, self.largest_factor)
                    break
                self.factor /= 2
            else:
                self.factor = first_factor  # a minimum, as far as rounding lets us see
            yield network

    def _update(self, network: RBFNetwork, gradient: Gradient) -> RBFNetwork:
        # A unit moves by a width at most: its gradient says nothing about places farther away.
        reach = _reach(network)
        moves = np.clip(self.factor * reach * gradient.centers / self.target_variance, -1, 1)
        log_moves = np.clip(self.factor * network.widths * gradient.widths / self.target_variance, -1, 1)
        rate = self.factor / (max(1, self.factor * (network.n_units + 1)) if self.sequential else 1)
        return network.replace(
            centers=network.centers - reach * moves,
            widths=network.widths * np.exp(-log_moves),
            weights=network.weights - rate * gradient.weights / self.heights**2,
            bias=network.bias - rate * gradient.bias,
        )


def lbfgs(start: RBFNetwork, X: Array, T: Array, iterations: int) -> list[RBFNetwork]:
    """Return the network after each L-BFGS iteration, until it converges; `[start]` if it cannot improve."""
    reach, target_spread = _reach(start), spread(T)
    weight_unit, error_unit = target_spread / unit_heights(start, X), len(X) * target_spread**2
    cuts = np.cumsum([value.size for value in start.parameters])

    # The search runs on changes from the start that have no unit.
    def network_at(changes: Array) -> RBFNetwork:
        centers, log_widths, weights, bias = np.split(changes, cuts[:-1])
        return start.replace(
            centers=start.centers + reach * centers.reshape(reach.shape),
            widths=start.widths * np.exp(log_widths),
            weights=start.weights + weight_unit * weights.reshape(start.weights.shape),
            bias=start.bias + target_spread * bias,
        )

    def error_and_slopes(changes: Array) -> tuple[float, Array]:
        network = network_at(changes)
        units: tuple[Array | float, ...] = (reach, network.widths, weight_unit, target_spread)
        slopes = [np.ravel(unit * slope) for unit, slope in zip(units, network.gradient(X, T), strict=True)]
        return network.error(X, T) / error_unit, np.concatenate(slopes) / error_unit

    bounds = np.tile([-np.inf, np.inf], (cuts[-1], 1))
    bounds[cuts[0] : cuts[1]] = -20, 20  # a trial step in log σ must not overflow
    path: list[RBFNetwork] = []
    minimize(
        error_and_slopes,
        np.zeros(cuts[-1]),
        jac=True,
        method="L-BFGS-B",
        bounds=bounds,
        callback=lambda changes: path.append(network_at(changes)),
        options={"maxiter": iterations, "maxfun": 20 * iterations, "ftol": 1e-12, "gtol": 1e-9},
    )
    return path or [start]
