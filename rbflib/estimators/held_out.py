"""Probabilities and error bars, sized on outputs for rows that the network had not learned.

What is kept of those rows tells neither their inputs nor their targets, so a saved model gives none away.
"""

import warnings
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.optimize import brentq
from scipy.special import softmax

from rbflib._numerics.distances import blocks, squared_distances
from rbflib._numerics.scaling import Scaling
from rbflib._support.checks import Array
from rbflib.methods.trainer import HeldOut, Trainer
from rbflib.network import RBFNetwork

FOLDS = 5
REMEMBERED = 500  # rows of a stream, whose network outgrows its earlier errors
COLDEST, HOTTEST = 1e-3, 1e3
HEAT_DOUBT = 0.5  # the prior's standard deviation for log τ


def tried_on(network: RBFNetwork, X: Array, T: Array, weights: Array | None = None) -> HeldOut:
    """Try a network on rows that are new to it."""
    return HeldOut(network.predict(X), T, np.ones(len(X)) if weights is None else weights, _gaps(network, X))


def cross_validated(
    trainer: Trainer, X: Array, T: Array, weights: Array | None, targets: Scaling | None
) -> HeldOut:
    """Return each row's outputs from a network that was trained without it, and without its copies."""
    used = np.arange(len(X)) if weights is None else np.flatnonzero(weights)
    points, point_of = np.unique(X[used], axis=0, return_inverse=True)
    if len(points) < 2:
        raise ValueError("All rows of X were the same, so none can be held out. Fit on more data.")

    def take(rows: np.ndarray) -> tuple[Array, Array, Array | None]:
        return X[rows], T[rows], None if weights is None else weights[rows]

    fold_of, parts = np.random.default_rng(0).permutation(len(points))[point_of.ravel()] % FOLDS, []
    for fold in np.unique(fold_of):
        with warnings.catch_warnings(action="ignore"):  # fit has given them for the whole data
            network = trainer.fitted(*take(used[fold_of != fold]), targets).network
        parts.append(tried_on(network, *take(used[fold_of == fold])))
    whole = HeldOut(*map(np.concatenate, zip(*parts, strict=True)))
    return whole._replace(weights=whole.weights / whole.weights.mean())


@dataclass(frozen=True, eq=False)
class Temperature:
    """The τ for which softmax(outputs / τ) has the least log loss on held-out rows.

    In a stream, `recent` holds the last rows' margins: each score less that of the true class, sorted.
    """

    value: float
    recent: Array | None = None

    @classmethod
    def of(cls, held: HeldOut) -> Self:
        return cls(_least_loss(_margins(held), held.weights))

    @classmethod
    def of_stream(cls, held: HeldOut, earlier: Self | None) -> Self:
        recent = _latest(earlier.recent if earlier else None, _margins(held))
        return cls(_least_loss(recent, np.ones(len(recent))), recent)


def _margins(held: HeldOut) -> Array:
    return np.sort(held.outputs - np.sum(held.outputs * held.T, axis=1, keepdims=True))


def _least_loss(margins: Array, weights: Array) -> float:
    # One row of doubt is added, or a run without mistakes would make every answer certain.
    doubt = margins.mean(axis=1) / (weights.sum() + 1)
    # Outputs that are probabilities already suit τ = 1/p. A prior holds τ back past twice that, since of a
    # handful of rows, such as XOR's, each one held out is missed.

    def slope(log_temperature: float) -> float:  # of the loss along 1/τ, in which it is convex
        temperature = np.exp(log_temperature)
        pull = temperature * max(np.log(temperature * margins.shape[1] / 2), 0) / HEAT_DOUBT**2
        return weights @ (np.vecdot(softmax(margins / temperature, axis=1), margins) - doubt) - pull

    low, high = np.log([COLDEST, HOTTEST])
    return COLDEST if slope(low) <= 0 else float(np.exp(brentq(slope, low, high)))


@dataclass(frozen=True, eq=False)
class Misses:
    """The mean squared held-out residual, and the targets' mean and variance, all (p,).

    `usual_gap` is the distance to a center that 95% of the rows were within. In a stream, `recent` holds the
    last rows' squared residuals, and in one more column their gaps.
    """

    squared: Array
    mean: Array
    variance: Array
    usual_gap: float
    recent: Array | None = None

    @classmethod
    def of(cls, held: HeldOut) -> Self:
        mean = np.average(held.T, 0, held.weights)
        squared, variance = (np.average((held.T - o) ** 2, 0, held.weights) for o in (held.outputs, mean))
        return cls(squared, mean, variance, np.inf if held.gaps is None else _usual(held.gaps))

    @classmethod
    def of_stream(cls, held: HeldOut, earlier: Self | None) -> Self:
        assert held.gaps is not None
        new = cls.of(held)
        old = earlier or new
        rows = np.column_stack([(held.T - held.outputs) ** 2, held.gaps])
        recent = _latest(old.recent, rows)
        share, shift = min(1, len(rows) / len(recent)), new.mean - old.mean  # older targets fade
        variance = share * new.variance + (1 - share) * (old.variance + share * shift**2)
        mean = old.mean + share * shift
        return cls(recent[:, :-1].mean(axis=0), mean, variance, _usual(recent[:, -1]), recent)

    def deviations(self, network: RBFNetwork, X: Array, outputs: Array) -> Array:
        """Return the root mean squared residual, (N, p), widened where X lies beyond the held-out rows."""
        # With no data near, the targets' whole variance is in doubt, and so is any trend that was followed.
        unknown = self.variance + (outputs - self.mean) ** 2
        beyond = np.clip(_gaps(network, X) / self.usual_gap - 1, 0, 10)
        return np.sqrt(self.squared - np.expm1(-(beyond[:, None] ** 2)) * unknown)


def _latest(earlier: Array | None, rows: Array) -> Array:
    return (rows if earlier is None else np.vstack([earlier, rows]))[-REMEMBERED:].copy()


def _usual(gaps: Array) -> float:
    return float(np.quantile(gaps, 0.95) or np.finfo(float).eps)


def _gaps(network: RBFNetwork, X: Array) -> Array:
    """Return each row's distance to the nearest center."""
    squares, ones = np.zeros(len(X)), np.ones(network.n_units)
    for rows, block in blocks(X, network.n_units) if network.n_units else ():
        squares[rows] = squared_distances(block, network.centers, ones, network.input_scales).min(axis=1)
    return np.sqrt(squares)
