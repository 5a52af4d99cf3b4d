"""A linear term's columns, and a quick product."""

import numpy as np
from scipy.linalg import svd
from scipy.linalg.blas import dgemv

from rbflib._numerics.lengths import column_means
from rbflib._support.checks import Array


def linear_columns(X: Array, scales: Array | None = None) -> tuple[Array, Array]:
    """Return orthonormal columns P, (N, r), that span the centered inputs, and B with P = (X - mean) B.

    The raw columns would be nearly parallel to the bias's if the points lay far from the origin. Points on a
    line or a plane give r < d, and a linear term ``B @ c`` then has no slope across it.
    """
    scales = np.ones(X.shape[1]) if scales is None else scales
    P, singular, Vt = svd((X - column_means(X)) / scales, full_matrices=False, check_finite=False)
    # A direction counts if the points spread along it by more than the rounding of their coordinates.
    rounding = np.sqrt(len(X)) * np.abs(Vt) @ (np.abs(X).max(axis=0) / scales) + singular[0]
    kept = singular > 10 * np.finfo(float).eps * rounding
    return P[:, kept], Vt[kept].T / singular[kept] / scales[:, None]


def times(matrix: Array, vector: Array) -> Array:
    """Return ``matrix @ vector`` by SciPy's BLAS. NumPy has its own, and in turns their threads stall."""
    if matrix.flags.c_contiguous:
        return dgemv(1.0, matrix.T, vector, trans=True)
    return dgemv(1.0, matrix, vector)
