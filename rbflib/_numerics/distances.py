"""Distances between rows and centers: quickly, in little memory, and with no digits lost far from 0."""

from collections.abc import Iterator

import numpy as np
from scipy.spatial.distance import cdist

from rbflib._support.checks import Array

BLOCK_SIZE = 2**17  # activations computed at a time: few enough to stay in the processor's cache
SMALL_PRODUCT = 2**18  # multiplications that BLAS does in one thread; on a busy machine, more threads stall
MAX_CANCELLATION = 8  # how many times smaller than ‖w‖² a ‖x - w‖² found by expanding it may be
HALF_THE_DIGITS = 1e-8


def blocks(X: Array, n_units: int) -> Iterator[tuple[slice, Array]]:
    """Yield the rows of X a few at a time, as a slice and as floats."""
    length = max(1, BLOCK_SIZE // max(n_units, X.shape[1]))
    for start in range(0, len(X), length):
        rows = slice(start, start + length)
        yield rows, X[rows].astype(float, copy=False)


def squared_distances(X: Array, centers: Array, widths: Array, scales: Array | None) -> Array:
    """Return ‖(x - w_j) / scales‖² / σ_j² for every row and unit."""
    stretch = None if scales is None else scales**-2
    # The matrix product repays its preparation only on a large block with many inputs.
    if X.shape[1] >= 8 and len(X) >= 64 and X.size * len(centers) >= 300_000:
        return _by_product(X, centers, widths, stretch)
    return _by_differences(X, centers, widths, stretch)


def _by_differences(X: Array, centers: Array, widths: Array, stretch: Array | None) -> Array:
    S = cdist(X, centers, "sqeuclidean", w=stretch)
    S /= widths**2
    return S


@np.errstate(over="ignore", invalid="ignore")
def _by_product(X: Array, centers: Array, widths: Array, stretch: Array | None) -> Array:
    """Expand ‖x - w‖² = -2 x·w + ‖x‖² + ‖w‖², and redo the entries in which those terms cancel."""
    weighting = np.ones(X.shape[1]) if stretch is None else stretch
    factors, origin = 1 / widths**2, centers.mean(axis=0)
    x, w = X - origin, centers - origin
    xx, ww = x**2 @ weighting, w**2 @ weighting
    left = np.column_stack([x, xx, np.ones_like(xx)])
    right = np.column_stack([-2 * weighting * w, np.ones_like(ww), ww]) * factors[:, None]
    S = np.empty((len(X), len(centers)))
    length = max(4, SMALL_PRODUCT // right.size)
    for start in range(0, len(X), length):
        np.matmul(left[start : start + length], right.T, out=S[start : start + length])

    doubtful = np.flatnonzero(~(S > factors * ww / MAX_CANCELLATION))  # NaN is doubtful too
    if len(doubtful) > S.size / 8:
        return _by_differences(X, centers, widths, stretch)
    length = max(1, BLOCK_SIZE // X.shape[1])  # all the offsets at once could take d / 4 times S's memory
    for start in range(0, len(doubtful), length):
        rows, units = np.divmod(doubtful[start : start + length], len(centers))
        offsets = X.take(rows, axis=0)
        offsets -= centers.take(units, axis=0)
        S[rows, units] = factors[units] * (np.square(offsets, out=offsets) @ weighting)
    return S


def summed_offsets(factors: Array, X: Array, centers: Array) -> Array:
    """Return Σ_n factors[n, j] (x_n - w_j) for every unit, (M, d), without an array of shape (N, M, d)."""
    x, w = X - X[0], centers - X[0]  # measured from a point nearby
    sums = factors.T @ x - factors.sum(axis=0)[:, None] * w
    if len(X) > 1:  # the first row may not be nearby after all, and then the two terms cancel
        terms = (np.ones(len(X)) @ np.abs(factors))[:, None] * np.abs(w)
        for j in np.flatnonzero((np.abs(sums) < HALF_THE_DIGITS * terms).any(axis=1)):
            sums[j] = factors[:, j] @ (X - centers[j])
    return sums
