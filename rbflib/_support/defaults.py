"""What a setting left at None becomes. Each rule follows the data's scale, and none is from a lecture."""

import numpy as np
from scipy.spatial import KDTree

from rbflib._numerics.lengths import count_distinct, spread
from rbflib._support.checks import Array, Indices, Seed, as_generator, check_matrix_fits

DEFAULT_TOL = 1e-3
EXACT = 1e-24  # an unexplained share that is 0 but for rounding
MAX_CANDIDATES = 5000
MAX_ACTIVATIONS = 8 * 10**7  # 640 MB


def default_goal(T: Array) -> float:
    """Return the mean squared error that leaves a tenth of the targets' variance unexplained."""
    return 0.1 * spread(T) ** 2 / T.shape[1]


def weight_thresholds(T: Array, stall: float | None, prune: float | None) -> tuple[float, float]:
    """Return GrowPrune's thresholds for a stall and for pruning."""
    return 0.3 * spread(T) if stall is None else stall, 0.02 * spread(T) if prune is None else prune


def ols_tolerance(tol: float | None) -> float:
    """Return ρ."""
    return max(DEFAULT_TOL if tol is None else tol, EXACT)


def ols_width(X: Array) -> float:
    """Return a width that shrinks as rows are added, but more slowly than the gaps between them."""
    n_varying = np.count_nonzero(np.ptp(X, axis=0))
    return float(spread(X) * count_distinct(X) ** (-1 / (n_varying + 4)))


def candidate_rows(X: Array, max_candidates: int | None, random_state: Seed) -> Indices:
    """Return the rows that may become centers, in order: the distinct ones, or a draw from them."""
    distinct = np.sort(np.unique(X, axis=0, return_index=True)[1])
    limit = max_candidates or max(1, min(MAX_CANDIDATES, MAX_ACTIVATIONS // len(X)))
    check_matrix_fits(len(X), min(limit, len(distinct)), "Lower max_candidates, or leave it at None.")
    if len(distinct) <= limit:
        return distinct
    return np.sort(as_generator(random_state).choice(distinct, limit, replace=False))


def interpolation_width(points: Array, radial: str) -> float:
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
