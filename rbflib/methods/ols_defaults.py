"""What OLS does when `width`, `tol` or `max_candidates` is None, and its warnings."""

from collections.abc import Callable, Iterable, Iterator

import numpy as np

from rbflib._numerics.lengths import column_means, count_distinct, spread
from rbflib._support.checks import Array, Indices, Seed, as_generator, check_matrix_fits
from rbflib._support.guards import warn
from rbflib.methods.goals import shared_residuals
from rbflib.methods.ols_candidates import Choice
from rbflib.network import RBFNetwork

DEFAULT_TOL = 1e-3
EXACT = 1e-24  # an unexplained share that is 0 but for rounding
MAX_CANDIDATES = 5000
MAX_ACTIVATIONS = 8 * 10**7  # 640 MB
PATIENCE = 5  # units that may fail the test against noise in a row
HALVINGS = 6  # of the width


def candidate_rows(X: Array, max_candidates: int | None, random_state: Seed) -> Indices:
    """Return the rows that may become centers, in order: the distinct ones, or a draw from them."""
    distinct = np.sort(np.unique(X, axis=0, return_index=True)[1])
    limit = max_candidates or max(1, min(MAX_CANDIDATES, MAX_ACTIVATIONS // len(X)))
    check_matrix_fits(len(X), min(limit, len(distinct)), "Lower max_candidates, or leave it at None.")
    if len(distinct) <= limit:
        return distinct
    return np.sort(as_generator(random_state).choice(distinct, limit, replace=False))


def first_width(X: Array) -> float:
    """Return a width that shrinks as rows are added, but more slowly than the gaps between them."""
    n_varying = np.count_nonzero(np.ptp(X, axis=0))
    return float(spread(X) * count_distinct(X) ** (-1 / (n_varying + 4)))


class Stop:
    """Where a run on this data ends. `start` is the choice of no unit."""

    def __init__(self, X: Array, T: Array, tol: float | None, max_units: int) -> None:
        self.X, self.T, self.tol, self.max_units = X, T, tol, max_units
        self.rho = max(DEFAULT_TOL if tol is None else tol, EXACT)
        # With no tol, look a few units past max_units, to learn whether a larger limit would have kept any.
        self.most_tried = max_units + PATIENCE * (tol is None)
        self.start = Choice([], 0.0, float(np.any((T - column_means(T)) ** 2)), T[:0], 0 * T[0])

    def beyond_noise(self, choices: Iterable[Choice], n_candidates: int) -> Iterator[Choice]:
        """With no tol, hold choices back until together they explain more than they could of pure noise."""
        if self.tol is not None:
            yield from choices
            return
        # Outputs that rise and fall together, as two classes' do, count as one.
        covariances = np.atleast_2d(np.cov(self.T / spread(self.T), rowvar=False))
        p, log_c = max(1.0, np.trace(covariances) ** 2 / np.sum(covariances**2)), np.log(n_candidates)
        # Of pure noise with n degrees of freedom, the best of C candidates explains about 2 ln C / n. With p
        # outputs it explains less, since no candidate is lucky in all: the largest of C chi-squares, over np.
        luck = min((2 * log_c + 2 * np.sqrt((p - 1) * log_c) + p - 1) / p, 2 * log_c)
        on_trial, by_chance = [], 1.0
        for choice in choices:
            by_chance *= np.exp(-luck / max(1, len(self.T) - len(choice.columns)))
            on_trial.append(choice)
            if choice.unexplained < by_chance:
                yield from on_trial if len(choice.columns) <= self.max_units else [choice]
                on_trial, by_chance = [], choice.unexplained
            elif len(on_trial) == PATIENCE:
                return

    def narrowed(
        self, units: RBFNetwork, select: Callable[[RBFNetwork], Iterable[Choice]]
    ) -> tuple[RBFNetwork, list[Choice]]:
        """Halve the width while detail is left. Return the units that left the least, and their choices."""
        # Half the width takes twice the units or more, which a mere draw of candidates may not offer.
        drawn = units.n_units < count_distinct(self.X)
        most, runs = min(self.max_units, units.n_units / 2) if drawn else self.max_units, []
        for _ in range(1 + HALVINGS):
            choices = list(select(units))
            last = choices[-1] if choices else self.start
            runs.append((last.unexplained, units, choices))
            done = last.unexplained < self.rho or len(last.columns) >= most
            if done or not self._detail_is_left(last.network(units), 0.01):
                break
            units = units.replace(widths=units.widths / 2)
        return min(runs, key=lambda run: run[0])[1:]

    def watched(self, choices: Iterable[Choice], units: RBFNetwork) -> Iterator[Choice]:
        """Pass on up to `max_units` choices, or else `start`. Warn if they end short."""
        last, n_units = self.start, 0
        for choice in choices:
            if (n_units := len(choice.columns)) > self.max_units:
                break
            yield (last := choice)
        if last.unexplained >= self.rho and (cause := self._cause(last.network(units), units, n_units)):
            warn(
                f"OLS stopped at {cause[0]} without reaching the tolerance: the unexplained share is "
                f"{last.unexplained:.3g} and tol is {DEFAULT_TOL if self.tol is None else self.tol:.3g}. "
                f"{cause[1]}, or raise tol if it lies under the noise."
            )
        if not last.columns:
            yield last

    def _cause(self, network: RBFNetwork, units: RBFNetwork, n_units: int) -> tuple[str, str] | None:
        """Return the limit that ended the run, and its remedy, unless only noise is left."""
        if n_units >= self.max_units + (self.tol is None):
            return f"max_units={self.max_units}", "Raise max_units"
        if self.tol is None:
            remedy = "Neighboring rows have similar residuals: use a smaller width"
            return (f"{n_units} units", remedy) if self._detail_is_left(network, 0.1) else None
        if n_units == units.n_units:
            return f"the last of its {n_units} candidates", "Lower ridge, or offer more"
        return f"the numerical rank, {n_units} units,", "Use a smaller width"

    def _detail_is_left(self, network: RBFNetwork, share: float) -> bool:
        """Tell whether rows share this much of T's variance with their third neighbors."""
        shared = shared_residuals(self.X, self.T, network)[:, -1]  # a nearer one may be nearly a copy
        # Five standard errors, since many pairs are counted twice.
        return shared.mean() > max(share * spread(self.T) ** 2, 5 * shared.std() / np.sqrt(len(shared)))
