"""The network that given settings imply: the process's mean, on some number of units.

M units reach only a part of the process's variance, and the unreached rest counts as noise. So a network is a
process too, and has Auto's cost. With M × M matrices, that can be found for the whole table, without blocks.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy.linalg import block_diag, cholesky
from scipy.linalg.blas import dsyrk, dtrmm
from scipy.linalg.lapack import dpstrf, dtrtri

from rbflib._support.checks import Array, Indices
from rbflib._support.guards import warn
from rbflib.auto.band import BLOCK
from rbflib.auto.evidence import HANDFUL, UNIT_PRICE, Settings, cost, prior, surprise
from rbflib.auto.prepare import Examples
from rbflib.auto.search import BLOCKS, split
from rbflib.network import RBFNetwork

JUDGES = 2000  # the first examples, which are left out in turn
SPARE_ROWS = 600  # to choose centers from, beyond one per unit
SMALL = 12  # units; fewer are no cheaper
UNFITTED = 0.03  # a share of the variance that is worth a warning


class Units(NamedTuple):
    """Centers and widths, the most useful first, and a triangle B that makes the units independent.

    A priori the output weights v have the penalty vᵀKv, with K the units' kernel matrix, and BᵀKB = I.
    """

    centers: Array
    widths: Array
    B: Array

    def first(self, M: int) -> "Units":
        """Return the first M units."""
        return Units(self.centers[:M], self.widths[:M], np.asfortranarray(self.B[:M, :M]))


def choose_units(settings: Settings, Z: Array, most: int) -> Units:
    """Put each next unit where most of a term's variance is unreached, until the noise would hide the gain.

    A row's variance counts once for each row near it, or the first units would all go to outliers.
    """
    Z = Z[-(most + SPARE_ROWS) :]  # not the first rows: those are the judges, and must stand for new rows
    terms = [_pivots(settings, Z, variance, width, most) for variance, width in settings.terms()]
    gains, rows, roots = zip(*terms, strict=True)
    order = np.argsort(-np.concatenate(gains), kind="stable")[:most]
    term_of = np.repeat(range(len(terms)), list(map(len, rows)))[order]
    B = np.zeros((len(order), len(order)), order="F")
    for term, root in enumerate(roots):  # units of different terms are independent already
        if len(own := np.flatnonzero(term_of == term)):
            B[np.ix_(own, own)] = dtrtri(root[: len(own), : len(own)])[0]
    return Units(Z[np.concatenate(rows)[order]], np.array(settings.terms())[term_of, 1], B)


def _pivots(settings: Settings, Z: Array, variance: float, width: float, most: int) -> tuple[Array, ...]:
    """Return one term's gains, the rows of its centers, and the Cholesky factor of their kernel matrix."""
    K = settings.phi(settings.distances(Z, Z, width))
    # On a grid rows tie, and rounding must not decide.
    favor = np.sqrt(np.vecdot(K, K)) * np.linspace(1.001, 1, len(Z))
    K *= favor
    K *= variance * favor[:, None]
    least = max(min(settings.ridges.min(), variance) / 100, 1e-12 * K.max())
    root, order, rank, _ = dpstrf(K.T, least, overwrite_a=True)  # Cholesky's, largest pivot first
    rows = order[: min(rank, most)] - 1
    root = np.triu(root[: len(rows), : len(rows)])
    return root.diagonal().copy(), rows, root / (variance * favor[rows])


class Sums(NamedTuple):
    """One pass over the features F = (1, z tilts, hB). Fewer units need only the leading columns.

    With the examples' `precisions` in P, `moments` is the upper triangle of FᵀPF, and `products` is FᵀPT.
    `judges` are F's first rows.
    """

    precisions: Array
    moments: Array
    products: Array
    judges: Array


def _sums(settings: Settings, units: Units, examples: Examples) -> Sums:
    Z, T, weights, counts, _ = examples
    tilts = settings.tilts()
    # Uneven weights leave fewer readings' worth of information, by Kish's formula.
    precisions = (weights * weights.sum() / np.sum(weights**2 / counts))[:, None]
    k = 1 + tilts.shape[1] + len(units.B)
    moments, products = np.zeros((k, k), order="F"), np.zeros((k, T.shape[1]))
    judges = np.empty((min(len(Z), JUDGES), k))
    for rows in (slice(start, start + BLOCK) for start in range(0, len(Z), BLOCK)):
        H = settings.phi(settings.distances(Z[rows], units.centers, units.widths))
        HB = dtrmm(1.0, units.B, H.T, trans_a=True, overwrite_b=True).T
        F = np.column_stack([np.ones(len(H)), Z[rows] @ tilts, HB])
        judges[rows] = F[: len(judges[rows])]
        products += F.T @ (precisions[rows] * T[rows])
        F *= np.sqrt(precisions[rows])
        dsyrk(1.0, F.T, 1.0, moments, overwrite_c=True)  # adds FᵀPF
    return Sums(precisions, moments, products, judges)


class Fit(NamedTuple):
    """A network in standard units and its cost, with the first examples' leave-one-out `residuals`.

    `variances` are the function's at those examples, in `sizes`. For output i, the features' weights have
    the covariance RRᵀ, in its size, where R is `roots[root_of[i]]`.
    """

    network: RBFNetwork
    cost: float
    settings: Settings
    units: Units
    roots: list[Array]
    root_of: Indices
    sizes: Array
    residuals: Array
    variances: Array

    def features(self) -> RBFNetwork:
        """Return the network whose outputs are the features."""
        mixing, d = block_diag(1, self.settings.tilts(), self.units.B), len(self.settings.scales)
        return self.network.replace(bias=mixing[0], linear=mixing[1 : d + 1], weights=mixing[d + 1 :])


def fit(
    settings: Settings, units: Units, examples: Examples, exact: bool = False, sums: Sums | None = None
) -> Fit:
    """Do ridge regression on the features, whose weights u have the penalty ‖u‖², which is vᵀKv for v = Bu.

    For exact data, the unreached variance is not added to the ridge.
    """
    precisions, moments, products, judges = sums or _sums(settings, units, examples)
    tilts = settings.tilts()
    _, T, _, counts, classes = examples
    n, k, M = counts.sum(), 1 + tilts.shape[1], len(units.B)  # the units' features start at column k
    moments, products, judges = moments[: k + M, : k + M], products[: k + M], judges[:, : k + M]
    unreached = np.maximum(1 + settings.detail - np.vecdot(judges[:, k:], judges[:, k:]), 0)[:, None]
    rounding = 1e-15 * moments.trace()
    ridges = settings.ridges + (0 if exact else unreached.mean()) + rounding

    distinct, root_of = np.unique(ridges, return_inverse=True)
    roots = [_inverse_root(moments / ridge) for ridge in distinct]
    u = np.column_stack([roots[j] @ (products[:, i] @ roots[j]) for i, j in enumerate(root_of)]) / ridges
    layer, linear = (units.B @ u[k:], u[0]), tilts @ u[1:k] if settings.linear else None
    network = RBFNetwork(*units[:2], *layer, settings.scales, radial=settings.radial, linear=linear)

    # tᵀC⁻¹t and log det C, from the small matrix
    misfits = np.maximum(np.sum(precisions * T**2, axis=0) - np.sum(u * products, axis=0), 0) / ridges
    log_dets = n * np.log(ridges) - 2 * np.log([R.diagonal() for R in roots]).sum(axis=1)[root_of]
    costs, sizes = surprise(misfits, log_dets, ridges, n, classes)
    total = costs.mean() + prior(settings, n)[0]
    if settings.radial == "gaussian":
        total += UNIT_PRICE * len(T) * np.log(max(M / SMALL, 1))

    # The function's variance at each judge, from the doubt in u, gives that row's leverage.
    doubts = np.column_stack([np.sum(dtrmm(1.0, R, judges.T, trans_a=True) ** 2, axis=0) for R in roots])
    doubts, first = doubts[:, root_of], slice(JUDGES)
    leverages = doubts / ridges * precisions[first] / counts[first, None]
    remainders = np.maximum(1 - leverages, 1e-12)
    residuals, variances = (T[first] - judges @ u) / remainders, unreached + doubts / remainders
    return Fit(network, float(total), settings, units, roots, root_of, sizes, residuals, variances)


def _inverse_root(A: Array) -> Array:
    """Return the triangle R with RRᵀ = (I + A)⁻¹, overwriting A."""
    A.flat[:: len(A) + 1] += 1
    return dtrtri(cholesky(A, overwrite_a=True, check_finite=False), overwrite_c=True)[0]


def sized(settings: Settings, examples: Examples, max_units: int, exact: bool) -> Iterator[Fit]:
    """Yield the network with all the units that can help. Halve a Gaussian one until its cost rises."""
    # Two terms could put two units on each row, which only exact data needs.
    most = max_units if exact else min(max_units, max(len(examples.Z), HANDFUL))
    units, before = choose_units(settings, examples.Z, most), np.inf
    sums = _sums(settings, units, examples)
    yield (found := fit(settings, units, examples, exact, sums))
    if len(units.B) == max_units:
        _warn_of_unfitted_detail(found, examples)
    while settings.radial == "gaussian" and found.cost < before and len(units.B) > SMALL:
        units, before = units.first(max(len(units.B) // 2, SMALL)), found.cost
        yield (found := fit(settings, units, examples, exact, sums))


def _warn_of_unfitted_detail(found: Fit, examples: Examples) -> None:
    """Compare with a unit on every row, in a few blocks of neighbors."""
    local = split(examples, found.settings.scales, BLOCKS._replace(local=BLOCKS.number))
    left, reachable = np.mean(found.residuals**2), np.mean(cost(found.settings, local).residuals ** 2)
    if left > max(2 * reachable, reachable + UNFITTED):
        warn(
            f"The targets have finer detail than Auto's max_units={found.network.n_units} can follow: "
            f"{min(1, left):.0%} of their variance is left, where more units would leave about "
            f"{reachable:.0%}. Raise max_units, or fit each part of the range by itself."
        )
