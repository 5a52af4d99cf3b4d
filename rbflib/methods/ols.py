"""Orthogonal least squares: choose the centers among the examples, one at a time (lesson 08).

`forward_selection` is the lesson's loop. Beside this file, ols_candidates.py keeps the candidates up to date,
and ols_defaults.py has what a setting of None means.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np
from scipy.linalg import solve_triangular

from rbflib._numerics.lengths import column_means
from rbflib._numerics.matrices import times
from rbflib._support.checks import Array, Seed, check_choice, check_count, check_number
from rbflib.methods import ols_defaults as defaults
from rbflib.methods.ols_candidates import Candidates, Choice, first_largest
from rbflib.methods.trainer import Step, Trainer
from rbflib.network import RBFNetwork
from rbflib.radial import check_radial


def forward_selection(candidates: Candidates, tol: float) -> Iterator[Choice]:
    """Solve t = Hv + e for centered targets, taking H's columns in the order that lowers eᵀe fastest."""
    Q, A, b, e = candidates.start()  # Q has a q per row, and row 0 is the bias's. At first e = t.
    energy, unexplained, j = np.sum(e**2), 1.0, 1  # tᵀt
    chosen: list[int] = []
    while unexplained >= tol and j < len(Q):  # Step 4: stop when 1 - Σ_j ε_j < ρ.
        shares = error_shares(candidates.products, candidates.norms, energy)  # Step 1
        if not shares.any():
            return
        winner = first_largest(shares)  # Step 2
        Q[j], A[: j + 1, j] = gram_schmidt(candidates.take(winner, j), Q[:j])
        b[j] = Q[j] @ e  # b_j = q_jᵀt, since t - e is orthogonal to q_j
        v = back_substitute(A[: j + 1, : j + 1], b[: j + 1])
        if candidates.lost_in_rounding([*chosen, winner], v[1:], b[j], e):
            continue
        chosen, e = [*chosen, winner], e - np.outer(Q[j], b[j])  # e = t - Σ_j b_j q_j
        unexplained = float(np.sum(e**2) / energy)  # 1 - Σ_j ε_j = eᵀe / tᵀt
        yield Choice(chosen, float(b[j] @ b[j] / energy), unexplained, weights=v[1:], bias=v[0])
        candidates.subtract_projections(Q[: j + 1], b[j], e)  # Step 3: every r ← r - (q_jᵀr) q_j
        j += 1


def error_shares(products: Array, norms: Array, energy: float) -> Array:
    """ε = Σ_i (rᵀt_i)² / (rᵀr tᵀt) for each candidate, where r is its new part and i counts the outputs."""
    return np.sum(products**2, axis=0) / (norms * energy)


def gram_schmidt(h: Array, Q: Array) -> tuple[Array, Array]:
    """Return q, which is h's new part scaled to length 1, and h's column of A in H = QA."""
    q, a = h, np.zeros(len(Q))
    for _ in range(2):  # the second pass removes the rounding errors of the first
        along = times(Q, q)  # Q @ q: every a_l = q_lᵀh
        q = q - times(Q.T, along)  # q = h - Σ_l a_l q_l
        a += along
    length = np.linalg.norm(q)
    return q / length, np.append(a, length)


def back_substitute(A: Array, b: Array) -> Array:
    """Solve Av = b from the last row upward: v_j = (b_j - Σ_{l>j} a_jl v_l) / a_jj."""
    return solve_triangular(A, b, check_finite=False)


@dataclass(frozen=True, eq=False)
class UnitStep(Step):
    """The least-squares network on the units so far, of which the newest is centered on `row` of X.

    `share` is the part of the centered targets' energy that this unit explains, and `unexplained` is 1 minus
    all the shares so far. With a ridge, the penalty counts as unexplained. A run that takes no unit has one
    step, whose `row` is None.
    """

    row: int | None
    share: float
    unexplained: float


@dataclass(eq=False, repr=False)
class OLS(Trainer[UnitStep]):
    """Take the example whose unit lowers the error most, then the next best, and so on. One step is a unit.

    Each choice is the one that refitting the output layer for every remaining candidate would make. Ties go
    to the first row. The run warns if it ends short of `tol`: at `max_units`, or at the numerical rank, where
    rounding would swamp what any other unit adds.

    Parameters
    ----------
    width : float or None
        σ, common to all units. None starts at the inputs' spread times ``N^(-1/(d + 4))``, as in Scott's
        rule, and is halved for as long as that helps and neighboring rows share their residuals.
    tol : float or None
        ρ. The run ends at the first size that leaves less than this share of the centered targets' energy
        unexplained. None is 0.001, but also ends the run where the next five units would explain no more
        than they could of noise.
    max_units : int
    ridge : float
        λ in the penalty ``λ/2 Σ v_ij²`` that is added to E, both to choose units and to fit them. The bias is
        not penalized.
    max_candidates : int or None
        If X has more distinct rows than this, so many are drawn at random as candidates. The fit still uses
        every row. None is 5,000, and fewer past 16,000 rows, to keep their activations within 640 MB.
    bias : bool
        True takes a constant column first. False is the lecture's form: the bias is the targets' mean.
    random_state : int, Generator or None
        Matters only if candidates are drawn.
    radial : str
        The units' shape, as in `RBFNetwork`. They cannot be normalized: a new unit would change the others.

    Examples
    --------
    >>> run = OLS(width=1, tol=0.01).steps([[0], [1], [2], [3], [4]], [0, 1, 3, 1, 0])
    >>> [(step.row, round(step.share, 2)) for step in run][0]
    (2, 0.93)
    """

    width: float | None = None
    tol: float | None = None
    max_units: int = 500
    ridge: float = 0.0
    max_candidates: int | None = None
    bias: bool = True
    random_state: Seed = None
    radial: str = "gaussian"

    def _run(self, X: Array, T: Array) -> Iterator[UnitStep]:
        mean, rows = column_means(T), defaults.candidate_rows(X, self.max_candidates, self.random_state)
        units = RBFNetwork(X[rows], self.width or defaults.first_width(X), T[rows], mean, radial=self.radial)
        stop = defaults.Stop(X, T, self.tol, int(self.max_units))

        def select(units: RBFNetwork) -> Iterator[Choice]:
            candidates = Candidates(units, X, T - mean, stop.most_tried, self.ridge, self.bias)
            return stop.beyond_noise(forward_selection(candidates, stop.rho), len(rows))

        if not stop.start.unexplained:
            choices: Iterable[Choice] = []
        elif self.width is None:
            units, choices = stop.narrowed(units, select)
        else:
            choices = select(units)
        for choice in stop.watched(choices, units):
            row = int(rows[choice.columns[-1]]) if choice.columns else None
            yield UnitStep(choice.network(units), row, choice.share, choice.unexplained)

    def _check_settings(self) -> None:
        check_number(self.width, "width", optional=True)
        check_number(self.tol, "tol", zero=True, optional=True)
        if self.tol is not None and self.tol > 1:
            raise ValueError(f"tol is a share of the targets' energy, so at most 1, not {self.tol!r}.")
        check_count(self.max_units, "max_units")
        check_number(self.ridge, "ridge", zero=True)
        if self.max_candidates is not None:
            check_count(self.max_candidates, "max_candidates")
        check_choice(self.bias, "bias", (True, False))
        check_radial(self.radial)
