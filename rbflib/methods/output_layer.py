"""The best output layer for given units, in closed form (lesson 05)."""

import numpy as np
from scipy.linalg import svd

from rbflib._numerics.matrices import linear_columns
from rbflib._support.checks import Array, check_matrix_fits
from rbflib.network import RBFNetwork


def fit_output_layer(
    network: RBFNetwork, X: Array, T: Array, ridge: float = 0.0, sample_weight: Array | None = None
) -> RBFNetwork:
    """Return `network` with the weights and bias that minimize ``‖T - outputs‖² + ridge ‖weights‖²``.

    If the network has a linear term, that is fitted too. Like the bias, it carries no penalty.
    `sample_weight` multiplies each row's squared error.
    """
    check_matrix_fits(len(X), network.n_units, "Use fewer units or fewer rows.")
    H, root = network.hidden(X), 1 if sample_weight is None else np.sqrt(sample_weight)[:, None]
    noise = np.finfo(float).eps * max(H.shape) * np.linalg.norm(root * H)
    mean_activation, mean_target = np.average(H, 0, sample_weight), np.average(T, 0, sample_weight)
    H -= mean_activation  # centering takes the bias out of the problem, and so out of the penalty
    H *= root
    T = root * (T - mean_target)
    if network.linear is None:
        weights = least_squares(H, T, ridge, noise)
        return network.replace(weights=weights, bias=mean_target - mean_activation @ weights)

    P, to_slopes = linear_columns(X, network.input_scales)
    mean_input = np.average(X, 0, sample_weight)
    if sample_weight is not None:  # with weights, other mixtures of the inputs are orthonormal
        P, R = np.linalg.qr(root * (P - np.average(P, 0, sample_weight)))
        to_slopes = to_slopes @ np.linalg.pinv(R)
    H_along, T_along = P.T @ H, P.T @ T  # subtracting these projections takes the linear term out too
    weights = least_squares(H - P @ H_along, T - P @ T_along, ridge, noise)
    linear = to_slopes @ (T_along - H_along @ weights)
    bias = mean_target - mean_activation @ weights - mean_input @ linear
    return network.replace(weights=weights, bias=bias, linear=linear)


def least_squares(H: Array, T: Array, ridge: float, noise: float) -> Array:
    """Solve the normal equations (HᵀH + λI) V = HᵀT, overwriting H. Singular values under `noise` are 0."""
    U, singular, Vt = svd(H, full_matrices=False, overwrite_a=True, check_finite=False)
    gains = np.divide(singular, singular**2 + ridge, out=np.zeros_like(singular), where=singular > noise)
    return Vt.T @ (gains[:, None] * (U.T @ T))
