"""The estimators' default trainer, which chooses size, widths and ridge from the data (lesson 10)."""

import sys
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from time import monotonic

import numpy as np

from rbflib._numerics.scaling import Scaling
from rbflib._support.checks import Array, Seed, as_generator, check_choice, check_count, check_matrix_fits
from rbflib.auto.band import Band
from rbflib.auto.noise import error_bars
from rbflib.auto.posterior import SMALL, Fit, choose_units, fit, sized
from rbflib.auto.prepare import Examples, Table, prepare
from rbflib.auto.search import likeliest
from rbflib.methods.trainer import Fitted, HeldOut, Step, Trainer
from rbflib.network import RBFNetwork
from rbflib.radial import FADING

MAX_UNITS = 10_000  # several matrices of 800 MB


@dataclass(frozen=True, eq=False)
class CandidateStep(Step):
    """The `candidate` just tried and its `score`, which is Auto's cost. `network` has the lowest so far.

    `stage` is what the search was choosing: "width", "scales" or "size". `width` is the candidate's least σ,
    and `ridge` the first output's λ. `loo_error` is its mean squared leave-one-out residual.

    `held_out` has the leave-one-out outputs of `network`, their targets and their weights, for up to 2,000
    examples.
    """

    candidate: RBFNetwork
    stage: str
    width: float
    ridge: float
    loo_error: float
    score: float
    held_out: tuple[Array, Array, Array]
    _best: tuple[Fit, Table] | None = field(default=None, repr=False)

    @cached_property
    def band(self) -> Band | None:
        """The error bars of `network`, as ``band.deviations(X)``, unless the targets are classes."""
        return error_bars(*self._best) if self._best and not self._best[1].examples.classes else None


@dataclass(eq=False, repr=False)
class Auto(Trainer[CandidateStep]):
    """Choose the size, the widths, the ridge and one scale per input. One step is a candidate tried.

    Auto takes the targets for a Gaussian process, and looks for its most probable settings. The inputs' units
    and origins do not matter: the network's `input_scales` are in those units, and an input of no use has a
    large scale beside its standard deviation. Far targets that no neighbor bears out are left out, with a
    warning.

    Parameters
    ----------
    random_state : int, Generator or None
    radial : "gaussian", "auto", "exponential", "matern" or "inverse_multiquadric"
        "gaussian" gives the lectures' network, with no more units than help. "auto" also chooses the shape
        and a linear term, and may put a unit on every row.
    max_units : int
        At most 10,000. Where detail is left unfitted for want of units, there is a warning.
    verbose : bool
        Print a line to standard error for each candidate.
    exact : bool
        The targets have no noise, as a simulator's do, so the network passes through them.

    Examples
    --------
    >>> rng = np.random.default_rng(0)
    >>> X = rng.uniform(-3, 3, (200, 2))
    >>> net = Auto(random_state=0).train(X, np.sin(X[:, 0]) + rng.normal(0, 0.1, 200))
    >>> bool(net.input_scales[1] > 2 * net.input_scales[0])
    True
    """

    random_state: Seed = None
    radial: str = "gaussian"
    max_units: int = 3000
    verbose: bool = False
    exact: bool = False

    def fitted(self, X: Array, T: Array, weights: Array | None, targets: Scaling | None) -> Fitted:
        """Serve an estimator's `fit`. The search scales the data itself, and holds rows out as it goes."""
        last = deque(self.steps(X, T, weights), maxlen=1)[0]
        return Fitted(last.network, HeldOut(*last.held_out), last.band)

    def _check_settings(self) -> None:
        check_choice(self.radial, "radial", (*FADING, "auto"))
        check_choice(self.verbose, "verbose", (False, True))
        check_choice(self.exact, "exact", (False, True))
        check_count(self.max_units, "max_units")
        if self.max_units > MAX_UNITS:
            raise ValueError(f"max_units is {self.max_units:,}, and Auto's limit is {MAX_UNITS:,}.")

    def _run(self, X: Array, T: Array) -> Iterator[CandidateStep]:
        return self._run_weighted(X, T, np.ones(len(X)))

    def _run_weighted(self, X: Array, T: Array, weights: Array) -> Iterator[CandidateStep]:
        # Several copies of the data are held at a time.
        check_matrix_fits(len(X), 8 * (X.shape[1] + T.shape[1]), "Train Auto on a sample of the rows.")
        began, best = monotonic(), None
        table = prepare(X, T, weights, self.exact, as_generator(self.random_state))
        if not (table.inputs.varies.any() and table.targets.varies.any()):
            yield _bias_only(X, table)
            return
        for stage, found in self._candidates(table.examples):
            candidate, held_out = table.raw_network(found.network), table.held_out(found.residuals)
            if best is None or found.cost < best[0].cost - 1e-3:  # a tie is not left to rounding
                network, its_held_out, best = candidate, held_out, (found, table)
            error = _mean_squared_error(*held_out)
            if self.verbose:
                tried = f"{stage:6} {candidate.n_units:5} {candidate.radial} units, error {error:.4g}"
                print(f"Auto {monotonic() - began:5.1f} s: {tried}", file=sys.stderr)
            about = float(candidate.widths.min()), float(found.settings.ridges[0]), error, found.cost
            yield CandidateStep(network, candidate, stage, *about, its_held_out, best)

    def _candidates(self, examples: Examples) -> Iterator[tuple[str, Fit]]:
        """Yield a small network for each of the settings on the way, and the sizes for the last."""
        for stage, settings in likeliest(examples, self.radial, self.exact):
            units = choose_units(settings, examples.Z, min(SMALL, self.max_units))
            yield stage, fit(settings, units, examples, self.exact)
        for found in sized(settings, examples, self.max_units, self.exact):
            yield "size", found


def _mean_squared_error(outputs: Array, T: Array, weights: Array) -> float:
    return float(np.average((T - outputs) ** 2, 0, weights).mean())


def _bias_only(X: Array, table: Table) -> CandidateStep:
    """Return the only step for data in which the inputs or the targets never vary."""
    T = table.examples.T
    held_out = table.held_out(T - np.average(T, 0, table.examples.weights))
    network = RBFNetwork(X[:0], 1.0, held_out[0][:0], held_out[0][0], np.ones(X.shape[1]))
    return CandidateStep(network, network, "size", 1.0, 0.0, _mean_squared_error(*held_out), 0.0, held_out)
