"""The network that given settings imply: the process's mean, on some number of units."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy.linalg import block_diag, cholesky
from scipy.linalg.blas import dtrmm
from scipy.linalg.lapack import dpstrf, dtrtri

from rbflib._support.checks import Array, Indices
from rbflib._support.guards import warn
from rbflib.auto.band import BLOCK
from rbflib.auto.evidence import UNIT_PRICE, Settings, cost, prior, surprise
from rbflib.auto.prepare import Examples
from rbflib.auto.search import BLOCKS, split
from rbflib.network import RBFNetwork

JUDGES = 2000  # examples that are left out in turn
SMALL = 12  # units; so few are not worth halving
UNFITTED = 0.03  # a share of the variance that is worth a warning


class Units(NamedTuple):
    """Centers and widths, the most useful first, and the triangle B with BᵀKB = I, for the K of vᵀKv."""

    centers: Array
    widths: Array
    B: Array

    def first(self, M: int) -> "Units":
        """Return the first M units."""
        return Units(self.centers[:M], self.widths[:M], np.asfortranarray(self.B[:M, :M]))


def choose_units(settings: Settings, Z: Array, most: int) -> Units:
    """Put each next unit on the row where a term has most variance unreached, until the noise hides that."""
    Z = Z[: most + most // 2 + 300]
    favor = np.linspace(1.001, 1, len(Z))  # on a grid rows tie, and rounding must not decide
    gains, rows, widths, roots = [], [], [], []
    for variance, width in settings.terms():
        K = settings.phi(settings.distances(Z, Z, width))
        K *= favor
        K *= variance * favor[:, None]
        least = max(min(settings.ridges.min(), variance) / 100, 1e-12 * variance)
        root, order, rank, _ = dpstrf(K.T, least, overwrite_a=True)  # Cholesky's, largest pivot first
        chosen = order[: min(rank, most)] - 1
        gains.append(root.diagonal()[: len(chosen)].copy())
        roots.append(np.triu(root[: len(chosen), : len(chosen)]) / (variance * favor[chosen]))
        rows.append(chosen)
        widths.append(np.full(len(chosen), width))
    order = np.argsort(-np.concatenate(gains), kind="stable")[:most]
    root = block_diag(*roots)[np.ix_(order, order)]
    return Units(Z[np.concatenate(rows)[order]], np.concatenate(widths)[order], dtrtri(root)[0])


class Fit(NamedTuple):
    """A network in standard units and its cost, with the first examples' leave-one-out `residuals`.

    `variances` are the function's at those examples, in `sizes`. For output i, the features' weights have
    the covariance RRᵀ, in its size, where R is `roots[root_of[i]]`.
    """

    network: RBFNetwork
    cost: float
    settings: Settings
    units: Units
    slopes: Array
    roots: list[Array]
    root_of: Indices
    sizes: Array
    residuals: Array
    variances: Array

    def features(self) -> RBFNetwork:
        """Return the network whose outputs are the features."""
        mixing, d = block_diag(1, self.slopes, self.units.B), len(self.slopes)
        return self.network.replace(bias=mixing[0], linear=mixing[1 : d + 1], weights=mixing[d + 1 :])


def fit(settings: Settings, units: Units, examples: Examples, exact: bool = False) -> Fit:
    """Do ridge regression on the features 1, z slopes and hB, whose weights u have the penalty ‖u‖².

    Unless the data is exact, the variance that the units leave unreached counts as noise.
    """
    Z, T, weights, counts, classes = examples
    (n, d), M, readings = Z.shape, len(units.B), counts.sum()
    slopes = np.sqrt(settings.linear) * np.eye(d)[:, examples.tame() & bool(settings.linear)]
    k = 1 + slopes.shape[1]
    # Uneven weights leave fewer readings' worth of information, by Kish's formula.
    precisions = (weights * weights.sum() / np.sum(weights**2 / counts))[:, None]
    moments, products = np.zeros((k + M, k + M)), np.zeros((k + M, T.shape[1]))
    judges, unreached, first = np.empty((min(n, JUDGES), k + M)), np.empty((n, 1)), slice(JUDGES)
    for rows in (slice(start, start + BLOCK) for start in range(0, n, BLOCK)):
        H = settings.phi(settings.distances(Z[rows], units.centers, units.widths))
        F = dtrmm(1.0, units.B, H.T, trans_a=True, overwrite_b=True).T
        unreached[rows, 0] = np.maximum(1 + settings.detail - np.vecdot(F, F), 0)
        F = np.column_stack([np.ones(len(F)), Z[rows] @ slopes, F])
        judges[rows] = F[: len(judges[rows])]
        products += F.T @ (precisions[rows] * T[rows])
        F *= np.sqrt(precisions[rows])
        moments += F.T @ F

    ridges = (
        settings.ridges + (not exact) * unreached.mean() + 1e-15 * moments.trace()
    )  # the last is rounding
    distinct, root_of = np.unique(ridges, return_inverse=True)
    roots = [_inverse_root(moments / ridge) for ridge in distinct]
    u = np.column_stack([roots[j] @ (products[:, i] @ roots[j]) for i, j in enumerate(root_of)]) / ridges
    # tᵀC⁻¹t and log det C, from the small matrix
    misfits = np.maximum(np.sum(precisions * T**2, axis=0) - np.sum(u * products, axis=0), 0) / ridges
    log_dets = readings * np.log(ridges) - 2 * np.log([R.diagonal() for R in roots]).sum(axis=1)[root_of]
    costs, sizes = surprise(misfits, log_dets, ridges, readings, classes)
    total = costs.mean() + prior(settings, readings)[0] + UNIT_PRICE * n * np.log(M)

    doubts = np.column_stack([np.sum(dtrmm(1.0, R, judges.T, trans_a=1) ** 2, axis=0) for R in roots])[
        :, root_of
    ]
    leverages = doubts / ridges * precisions[first] / counts[first, None]
    remainders = np.maximum(1 - leverages, 1e-12)
    held_out = (T[first] - judges @ u) / remainders, unreached[first] + doubts / remainders
    layer, linear = (units.B @ u[k:], u[0]), slopes @ u[1:k] if settings.linear else None
    network = RBFNetwork(*units[:2], *layer, settings.scales, radial=settings.radial, linear=linear)
    return Fit(network, float(total), settings, units, slopes, roots, root_of, sizes, *held_out)


def _inverse_root(A: Array) -> Array:
    """Return the triangle R with RRᵀ = (I + A)⁻¹, overwriting A."""
    A.flat[:: len(A) + 1] += 1
    return dtrtri(cholesky(A.T, overwrite_a=True, check_finite=False), overwrite_c=True)[0]


def sized(settings: Settings, examples: Examples, max_units: int, exact: bool) -> Iterator[Fit]:
    """Yield the network with all the units that can help. Halve a Gaussian one until its cost rises."""
    units, least = choose_units(settings, examples.Z, max_units), np.inf
    yield (found := fit(settings, units, examples, exact))
    if len(units.B) == max_units:
        local = split(examples, settings.scales, *BLOCKS[:2], local=BLOCKS[1])
        left, reachable = np.mean(found.residuals**2), np.mean(cost(settings, local).residuals ** 2)
        if left > max(2 * reachable, reachable + UNFITTED):
            warn(
                f"The targets have finer detail than Auto's max_units={max_units} can follow: "
                f"{min(1, left):.0%} of their variance is left, where more units would leave about "
                f"{reachable:.0%}. Raise max_units, or fit each part of the range by itself."
            )
    while settings.radial == "gaussian" and found.cost < least + 3 and len(units.B) > SMALL:
        units, least = units.first(len(units.B) // 2), min(least, found.cost)
        yield (found := fit(settings, units, examples, exact))
