"""Ridge regression for every ridge at once, with leave-one-out residuals in closed form (lesson 10)."""

import numpy as np
from scipy.linalg import eigh

from rbflib._support.checks import Array


class RidgePath:
    """The fits that minimize ``‖T - H weights - bias‖² + ridge ‖weights‖²``, from one eigendecomposition.

    Examples
    --------
    Without its last point, this line is t = h, which misses that point by 2.

    >>> path = RidgePath(H=np.array([[0.0], [1], [2], [3]]), T=np.array([[0.0], [1], [2], [5]]))
    >>> path.leave_one_out(ridge=0)[-1].round(9).tolist()
    [2.0]
    """

    def __init__(self, H: Array, T: Array) -> None:
        H, self.T = H - H.mean(axis=0), T - T.mean(axis=0)  # takes the bias out of the penalty
        # With HᵀH = V diag(μ) Vᵀ, the columns of P = HV are orthogonal, and each is fitted by itself.
        eigenvalues, V = eigh(H.T @ H, driver="evd")
        self.eigenvalues = np.maximum(eigenvalues, 0)
        self.P = H @ V
        self.projections = self.P.T @ self.T

    def leave_one_out(self, ridge: float) -> Array:
        """Return each target minus what a fit to all the other rows predicts for it, (N, p)."""
        # The leverage S_nn is the share that a row's own target has in its prediction; 1/N is the bias's.
        leverages = 1 / len(self.P) + np.einsum("nj,nj,j->n", self.P, self.P, 1 / (self.eigenvalues + ridge))
        fitted = self.P @ (self.projections / (self.eigenvalues + ridge)[:, None])
        return (self.T - fitted) / (1 - leverages)[:, None]  # e_n / (1 - S_nn)
