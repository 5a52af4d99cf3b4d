"""When a network is good enough, for the methods that train toward a goal (lessons 06 to 08)."""

import numpy as np
from scipy.spatial import KDTree

from rbflib._numerics.lengths import spread
from rbflib._support.checks import Array
from rbflib._support.guards import warn
from rbflib.network import RBFNetwork

FEWEST_ROWS = 25  # fewer cannot tell noise from detail, and are taken to be exact


def goal_for(network: RBFNetwork, X: Array, T: Array, goal: float | None) -> float:
    """Return the mean squared error that is acceptable for this network. A given `goal` is just that.

    None is a tenth of the targets' variance, or the noise if that is more. The noise is the part of the
    error that neighboring rows do not share.
    """
    if goal is not None:
        return goal
    tenth, mse = 0.1 * spread(T) ** 2 / T.shape[1], network.mean_squared_error(X, T)
    products = shared_residuals(X, T, network)
    shared = float(products.mean()) / T.shape[1]
    # Neighbors that err in opposite directions, as on a checkerboard, show detail too.
    return tenth if len(products) < FEWEST_ROWS or shared < -mse / 2 else max(tenth, mse - shared)


def shared_residuals(X: Array, T: Array, network: RBFNetwork) -> Array:
    """Return the products of up to 1,000 rows' residuals with their three nearest neighbors', (n, 3).

    Noise is not shared, so its products average 0.
    """
    rows = np.unique(np.hstack([X, T]), axis=0, return_index=True)[1]  # a copy would share its noise too
    X, residuals = X[rows], T[rows] - network.predict(X[rows])
    sample = np.arange(0, len(X), 1 + len(X) // 1000)
    nearest = KDTree(X).query(X[sample], k=range(1, 5))[1] % len(X)  # with under four rows, some are missing
    # Among equal inputs, a row need not be its own first neighbor.
    others = np.where(nearest[:, 1:] == sample[:, None], nearest[:, :1], nearest[:, 1:])
    return np.vecdot(residuals[sample, None], residuals[others])


def warn_goal_missed(
    trainer: object, goal: float, mse: float, limit: str, remedy: str = "Raise the limit"
) -> None:
    """Warn that a run ended at `limit` with its error still above the goal."""
    warn(
        f"{type(trainer).__name__} stopped at {limit} without reaching the goal: the mean squared error is "
        f"{mse:.3g} and the goal is {goal:.3g}. {remedy}. A goal under the noise cannot be met."
    )
