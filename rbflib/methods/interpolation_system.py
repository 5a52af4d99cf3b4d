"""An interpolation's points, default width and symmetric system, and the guards on them."""

import numpy as np
from scipy.linalg.blas import dsyr2k
from scipy.linalg.lapack import dposv, dsysv, dsysv_lwork
from scipy.spatial import KDTree

from rbflib._numerics.lengths import column_means, spread
from rbflib._support.checks import Array, Indices
from rbflib._support.guards import warn
from rbflib.network import RBFNetwork

STRIP = 128  # columns of a symmetric H computed at a time
MAX_POINTS = 10_000  # two matrices of 800 MB
MAX_MISS = 1e-5  # as a share of the targets' range


def merge_repeats(X: Array, T: Array, exact: bool) -> tuple[Array, Array, Indices]:
    """Return the distinct rows of X in their order, each one's mean target, and how often it occurs."""
    _, first, point_of, counts = np.unique(X, True, True, True, axis=0)
    if len(first) > MAX_POINTS:
        raise ValueError(
            f"X has {len(first):,} distinct rows, and Interpolation's limit is {MAX_POINTS:,}, since it puts "
            "a unit on each. Pass a sample of the rows, or let OLS(radial=...) choose among them."
        )
    differences, sums = T - T[first[point_of]], np.zeros_like(T[first])
    np.add.at(sums, point_of, differences)
    if exact and differences.any():
        row = differences.any(axis=1).argmax()
        warn(
            f"Rows {first[point_of[row]]} and {row} have the same inputs but different targets, so no "
            "surface passes through both. It takes each such point's mean. For noisy data, give a smoothing.",
            UserWarning,
        )
    order = np.argsort(first)
    return X[first][order], (T[first] + sums / counts[:, None])[order], counts[order]


def check_solved(misses: Array, T: Array, radial: str, width: float) -> None:
    """Refuse weights that rounding has spoiled."""
    allowed = MAX_MISS * np.ptp(T, axis=0) + 4 * np.finfo(float).eps * np.abs(T).max(axis=0)
    if not (np.abs(misses) <= allowed).all():
        narrower = "" if radial in ("thin_plate", "cubic") else f"take a width under {width:.3g}, "
        raise ValueError(
            f"Some points lie too close together for {radial!r} units to tell apart: rounding would leave "
            f"the surface off by {np.abs(misses).max():.3g}. Raise smoothing, {narrower}or merge them."
        )


def default_width(points: Array, radial: str) -> float:
    """Return a width for a unit on each of these distinct points."""
    if radial in ("thin_plate", "cubic") or len(points) == 1:
        return 1.0  # with a linear term, these shapes give one surface at every width
    if radial in ("exponential", "matern"):
        return spread(points)  # these can overlap widely, and their columns still differ
    # The others swing between rough points unless they are a little narrower than the points' spacing.
    # That is the distance to the 2d-th neighbor, as on a grid.
    n_neighbors = min(2 * int(np.count_nonzero(np.ptp(points, axis=0))), len(points) - 1)
    sample = points[:: 1 + len(points) // 500]
    return 0.7 * float(KDTree(points).query(sample, k=[n_neighbors + 1])[0].mean())


def activations_at_centers(units: RBFNetwork) -> Array:
    """Return ``units.hidden(units.centers)`` for units of one width: compute a triangle, copy the other."""
    H = np.empty((units.n_units, units.n_units))
    for start in range(0, len(H), STRIP):
        columns = slice(start, start + STRIP)
        strip = units.select_units(np.arange(len(H))[columns]).hidden(units.centers[start:])
        H[start:, columns], H[columns, start:] = strip, strip.T
    return H


def solve_with_side_conditions(H: Array, P: Array, T: Array) -> tuple[Array, Array]:
    """Return v and c with Hv + Pc = T and Pᵀv = 0. H is symmetric; P has orthogonal columns, the first ones.

    A system that is singular to rounding gives v and c that miss T, so the caller must check them.
    """
    mean, lengths = column_means(T), np.linalg.norm(P, axis=0)
    T, Q = T - mean, P / lengths  # the ones take the mean exactly, however large it is
    # With Π = I - QQᵀ, v solves Π H Π v = Π T. Adding a multiple of QQᵀ makes that matrix definite, with
    # the sign that H has on any v. It is H - QWᵀ - WQᵀ.
    HQ, probe = H @ Q, _outside(Q, np.eye(len(H), 1, -int(np.sum(Q**2, axis=1).argmin())))
    level = (probe.T @ H @ probe).item() or 1.0
    W = HQ - Q @ (Q.T @ HQ + level * np.eye(Q.shape[1])) / 2
    sign = np.sign(level)

    def system() -> Array:
        return dsyr2k(-sign, Q, W, beta=sign, c=H.T, lower=True)

    # Cholesky's method takes a quarter of a general solver's arithmetic, unless rounding spoils the sign.
    _, v, failed = dposv(system(), sign * _outside(Q, T), lower=True, overwrite_a=True)
    if failed:
        work = int(dsysv_lwork(len(H), lower=True)[0])
        v = dsysv(system(), sign * _outside(Q, T), lwork=work, lower=True, overwrite_a=True)[2]
    v = _outside(Q, v)
    c = (Q.T @ T - HQ.T @ v) / lengths[:, None]
    c[0] += mean
    return v, c


def _outside(Q: Array, values: Array) -> Array:
    return values - Q @ (Q.T @ values)
