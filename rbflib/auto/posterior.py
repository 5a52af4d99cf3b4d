"""Fitting given units: the ridges, the output layer, held-out outputs and error bars (lesson 10)."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.linalg import eigh
from scipy.linalg.blas import dtrmm

from rbflib._numerics.scaling import Scaling
from rbflib._support.checks import Array
from rbflib.auto.examples import Examples, Table, standardize
from rbflib.auto.kernel import Kernel
from rbflib.auto.relevance import LEAST_RIDGE, whitener

RIDGES = np.geomspace(LEAST_RIDGE, 10, 34)  # per row
LEAST_SHARE = 0.1  # of the likeliest ridge, for Gaussian units that predict amounts
JUDGES = 5000  # rows that are left out in turn; the others pass through in blocks, so memory stays bounded
BLOCK = 1000
TIE = 1e-4  # differences under this are not left for rounding to decide


class Basis(NamedTuple):
    """Mixtures of the units and the inputs that are orthogonal on the examples, and independent a priori."""

    kernel: Kernel
    centers: Array
    of_units: Array
    of_inputs: Array
    mean: Array
    eigenvalues: Array

    def variances(self, Z: Array, P: Array, ridges: Array) -> tuple[Array, Array]:
        """Return the variance that the units cannot reach, (n, 1), and that of their fit over λ, (n, p).

        `P` holds the mixtures' centered values. The first is 1 - hᵀK⁻¹h, which is 1 far from every center.
        """
        unreached = 1 + Z**2 @ self.kernel.linear - np.sum((P + self.mean) ** 2, axis=1)
        return np.maximum(unreached, 0)[:, None], P**2 @ (1 / (self.eigenvalues[:, None] + ridges))


class Fit(NamedTuple):
    """An output layer in standard units. `held_out` has the first examples' leave-one-out outputs.

    `errors` are their mean squared residuals, (p,), and `spreads` what the model expects of each.
    """

    basis: Basis
    weights: Array
    slopes: Array
    bias: Array
    ridges: Array
    held_out: Array
    errors: Array
    spreads: Array


def fit(kernel: Kernel, centers: Array, examples: Examples) -> Fit:
    """Minimize the weighted squared error plus λ vᵀKv, with each output's λ chosen by leave-one-out."""
    basis, P, projections = _diagonalize(kernel, centers, examples)
    N, mean_target = len(examples.T), np.average(examples.T, 0, examples.weights)
    Z, T, weights, counts, classes = examples.take(np.arange(len(P)))
    gains = 1 / (basis.eigenvalues + N * RIDGES[:, None])
    # The leverage is the share that one observation has in its own prediction; 1/N is the bias's.
    remainders = np.maximum(1 - (gains @ P.T**2 + 1 / N) * weights / counts, 1e-9)[:, :, None]

    def left_out(k: int) -> Array:
        return (T - mean_target - P @ (gains[k][:, None] * projections)) / remainders[k]

    errors = np.array([np.average(left_out(k) ** 2, 0, weights) for k in range(len(RIDGES))])
    judged = np.broadcast_to(errors.mean(axis=1, keepdims=True), errors.shape) if classes else errors
    # With a tiny ridge, Gaussian units may cancel at the examples, and swing far between them.
    least_share = LEAST_SHARE if kernel.radial == "gaussian" and not classes else 0
    allowed = N * RIDGES[:, None] >= least_share * kernel.ridges
    allowed[-1] = True
    best = np.argmin(np.where(allowed, judged * RIDGES[:, None] ** -TIE, np.inf), axis=0)
    residuals = np.empty_like(T)
    for k in np.unique(best):
        residuals[:, best == k] = left_out(k)[:, best == k]

    ridges, coefficients = N * RIDGES[best], gains[best].T * projections
    unreached, doubt = basis.variances(Z, P, ridges)
    spreads = unreached + ridges * (examples.counts.mean() + (doubt + 1 / N) / remainders[best, :, 0].T)
    layer = (
        basis.of_units @ coefficients,
        basis.of_inputs @ coefficients,
        mean_target - basis.mean @ coefficients,
    )
    return Fit(basis, *layer, ridges, T - residuals, errors[best, np.arange(len(best))], spreads)


def _diagonalize(kernel: Kernel, centers: Array, examples: Examples) -> tuple[Basis, Array, Array]:
    """Return the basis, its values on the judges, and its weighted products with the targets."""
    B, sloped = np.asfortranarray(whitener(kernel.penalty(centers))), kernel.linear > 0
    to_slopes = np.diag(np.sqrt(kernel.linear))[:, sloped]
    N, size = len(examples.Z), len(centers) + sloped.sum()
    judges, moments = np.empty((min(N, JUDGES), size)), np.zeros((size, size))
    T = examples.T - np.average(examples.T, 0, examples.weights)
    total, products = np.zeros(size), np.zeros((size, T.shape[1]))
    for start in range(0, N, BLOCK):
        rows = slice(start, start + BLOCK)
        Z, root = examples.Z[rows], np.sqrt(examples.weights[rows])[:, None]
        # With the weights v = Bu, the penalty vᵀKv is the plain ‖u‖².
        F = np.hstack([dtrmm(1.0, B, kernel.activations(Z, centers).T, trans_a=True).T, Z @ to_slopes])
        if start == 0:
            origin = np.average(F, 0, root[:, 0] ** 2)  # near the mean, so that no digits cancel below
        F -= origin
        if start < JUDGES:
            judges[rows] = F
        F *= root
        moments += F.T @ F
        total += root[:, 0] @ F
        products += F.T @ (root * T[rows])
    moments -= np.outer(total, total / N)  # centering takes the bias out of the penalty
    eigenvalues, V = eigh(moments, driver="evd", overwrite_a=True, check_finite=False)
    of_units, of_inputs = dtrmm(1.0, B, V[: len(B)]), to_slopes @ V[len(B) :]
    basis = Basis(kernel, centers, of_units, of_inputs, (origin + total / N) @ V, np.maximum(eigenvalues, 0))
    judges -= total / N
    return basis, judges @ V, V.T @ products


def optimism(examples: Examples) -> float:
    """Return about how many times the true error exceeds that on the rows that the kernel was tuned on."""
    n = examples.counts.sum()
    settings = min(examples.Z.shape[1], np.sqrt(n)) + 3  # the prior holds most of very many scales in place
    return float(1 + 4 * settings / n)


@dataclass(frozen=True, eq=False)
class Band:
    """The standard deviation of a new observation: the Gaussian process's, sized on held-out residuals."""

    basis: Basis
    inputs: Scaling
    ridges: Array
    noise: Array
    sizes: Array
    scatter: Array
    to_targets: Array

    @classmethod
    def of(cls, found: Fit, table: Table) -> "Band":
        """Return the band around a fit to this table."""
        examples, targets = table.examples, table.targets
        judges = examples.take(np.arange(len(found.held_out)))
        sizes = np.average((judges.T - found.held_out) ** 2 / found.spreads, 0, judges.weights)
        sizes *= optimism(examples)
        noise = found.ridges * (examples.counts.mean() + 1 / len(examples.T))
        to_targets = np.diag(targets.scale)[targets.varies]
        return cls(found.basis, table.inputs, found.ridges, noise, sizes, table.scatter, to_targets)

    def deviations(self, X: Array, noise: bool = True) -> Array:
        """Return the deviations, (N, p), in the targets' units, for raw inputs."""
        basis, parts = self.basis, []
        for start in range(0, len(X), BLOCK):
            Z = standardize(X[start : start + BLOCK], self.inputs)
            P = basis.kernel.activations(Z, basis.centers) @ basis.of_units + Z @ basis.of_inputs - basis.mean
            unreached, doubt = basis.variances(Z, P, self.ridges)
            variances = self.sizes * (unreached + self.ridges * doubt)
            variances += noise * (self.sizes * self.noise + self.scatter)
            # However close the fit, out of the units' reach the targets' whole variance is in doubt.
            lacking = np.maximum(1 - self.sizes * (self.noise + 1) - self.scatter, 0)
            parts.append(np.sqrt(variances + lacking * unreached**4))
        return np.vstack(parts) @ self.to_targets
