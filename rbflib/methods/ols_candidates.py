"""The candidates of forward selection, kept up to date with one pass over H per unit (lesson 08, "Faster").

The textbook orthogonalizes every candidate at every step. But a candidate's share needs only two running
values of its remainder r: the squared norm rᵀr, and the products rᵀt. One product qᵀH updates them all.
"""

from typing import NamedTuple

import numpy as np
from scipy.linalg.blas import dgemv, dsymv

from rbflib._support.checks import Array
from rbflib.methods.interpolation_system import activations_at_centers
from rbflib.network import RBFNetwork

EPSILON = np.finfo(float).eps
NOISE = 1e-22  # a column with only this share of its squared norm left is a combination of the chosen ones
STALE = 1e-6  # a running value that has shrunk by this factor has lost six digits
TIE = 1e-9  # shares this close, relatively, are equal
MARGIN = 100  # a gain must be this many times what rounding could take back
BLOCK_SIZE = 2**22  # entries of H orthogonalized at a time


class Choice(NamedTuple):
    """The `columns` taken so far, the last one's `share`, what is left `unexplained`, and their fit."""

    columns: list[int]
    share: float
    unexplained: float
    weights: Array
    bias: Array

    def network(self, units: RBFNetwork) -> RBFNetwork:
        """Return this fit as a network. `units` has every candidate, and the targets' mean as its bias."""
        return units.select_units(self.columns).replace(weights=self.weights, bias=units.bias + self.bias)


class Candidates:
    """What remains of H's columns: `norms` holds each rᵀr, and `products` each rᵀt, in a row per output.

    A column that is used up has an infinite norm, and so a share of 0. A ridge is plain least squares with
    one more example for each chosen column, which holds √ridge there and 0 in T. So a column has `length`
    entries: N, and with a ridge `size` more.
    """

    def __init__(self, units: RBFNetwork, X: Array, T: Array, most: int, ridge: float, bias: bool) -> None:
        """Offer these units, of which `most` may be taken, for centered targets T."""
        self.symmetric = units.n_units == len(X)  # a unit on every row
        self.H = H = activations_at_centers(units) if self.symmetric else units.hidden(X)
        self.T, self.size, self.ridge, self.bias = T, min(most, units.n_units) + 1, ridge, bias
        self.length = len(H) + (self.size if ridge else 0)
        self.full_norms = np.einsum("nj,nj->j", H, H)
        self.norms, self.products = self.full_norms + ridge, T.T @ H
        self.when_fresh = self.norms * np.sum(T**2)

    def start(self) -> tuple[Array, Array, Array, Array]:
        """Return room for Q, A and b, and the residual. Row 0 is the constant column, or zeros."""
        (N, p), size, e = self.T.shape, self.size, self.padded(self.T)
        Q, A, b = np.zeros((size, self.length)), np.zeros((size, size)), np.zeros((size, p))
        Q[0, :N], A[0, 0] = self.bias / np.sqrt(N), np.sqrt(N)
        self.subtract_projections(Q[:1], b[0], e)
        return Q, A, b, e

    def padded(self, values: Array) -> Array:
        """Return an array with a row per example, with zeros added for the ridge's examples."""
        longer = np.zeros((self.length, *values.shape[1:]))
        longer[: len(values)] = values
        return longer

    def take(self, column: int, place: int) -> Array:
        """Return a candidate's whole column h, to be the chosen one at `place`, and offer it no more."""
        self.norms[column] = np.inf
        h = self.padded(self.H[:, column])
        if self.ridge:
            h[len(self.H) + place] = np.sqrt(self.ridge)
        return h

    def subtract_projections(self, Q: Array, b: Array, residual: Array) -> None:
        """Turn every remainder r into r - aq, where q is Q's last row and has length 1, and b = qᵀt."""
        # Nearly all the time goes into reading H here. Of a symmetric H, one triangle is enough.
        a = (dsymv if self.symmetric else dgemv)(1.0, self.H.T, Q[-1, : len(self.H)])  # a = qᵀh
        self.norms -= a**2  # rᵀr ← rᵀr - a²
        self.products -= np.outer(b, a)  # rᵀt ← rᵀt - a qᵀt
        self._refresh(Q, residual)
        self.norms[self.norms <= NOISE * self.full_norms] = np.inf

    def _refresh(self, Q: Array, residual: Array) -> None:
        """Compute afresh the running values that have lost too many digits."""
        error = float(np.sum(residual**2))
        live = np.flatnonzero(np.isfinite(self.norms))
        stale = live[self.norms[live] * error < STALE * self.when_fresh[live]]
        if not stale.size:
            return
        for block in np.array_split(stale, 1 + len(stale) * len(self.H) // BLOCK_SIZE):
            rest = np.zeros((len(block), self.length))
            rest[:, : len(self.H)] = self.H[:, block].T
            rest -= (rest @ Q.T) @ Q
            self.norms[block] = np.vecdot(rest, rest) + self.ridge
            self.products[:, block] = (rest @ residual).T
        self.when_fresh[stale] = self.norms[stale] * error

    def lost_in_rounding(self, columns: list[int], weights: Array, b: Array, residual: Array) -> bool:
        """Tell whether the last column's gain, b², is not real. Huge weights that cancel add rounding."""
        rounding = EPSILON * np.sqrt(self.full_norms[columns] @ np.sum(weights**2, axis=1))
        left = max(float(np.sum(residual**2) - b @ b), 0)
        return not b @ b > MARGIN * rounding * (rounding + 2 * np.sqrt(left))


def first_largest(shares: Array) -> int:
    """Return the place of the largest share. Of two that differ only by rounding, the first wins."""
    return int(np.argmax(shares >= (1 - TIE) * shares.max()))
