"""The estimators' default trainer, which chooses size, widths and ridge from the data (lesson 10)."""

import sys
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass
from time import monotonic

import numpy as np

from rbflib._numerics.scaling import Scaling
from rbflib._support.checks import (
    Array,
    Seed,
    as_generator,
    check_choice,
    check_count,
    check_matrix_fits,
)
from rbflib.auto.examples import Table, prepare, warn_of_heavy_tails
from rbflib.auto.posterior import TIE, Band, Fit
from rbflib.auto.search import Search
from rbflib.methods.trainer import Fitted, HeldOut, Step, Trainer
from rbflib.network import RBFNetwork
from rbflib.radial import FADING

MAX_UNITS = 10_000  # several matrices of 800 MB


@dataclass(frozen=True, eq=False)
class CandidateStep(Step):
    """The `candidate` just tried and its `score`. `network` is the one with the lowest score so far.

    `stage` is what the search was choosing: "width", "scales" or "size". `width` is the candidate's least σ,
    and `ridge` its λ in the penalty ``λ vᵀKv``, where K holds the units' activations at their own centers;
    with several outputs, the first's. `loo_error` is the mean squared leave-one-out residual. `score` is that
    error times the prices of the candidate's size and shape.

    The last two belong to `network`. `held_out` has leave-one-out outputs, their targets and their weights,
    for up to 5,000 examples. ``band.deviations(X)`` gives error bars, unless the targets are classes.
    """

    candidate: RBFNetwork
    stage: str
    width: float
    ridge: float
    loo_error: float
    score: float
    held_out: tuple[Array, Array, Array] | None = None
    band: Band | None = None


@dataclass(eq=False, repr=False)
class Auto(Trainer[CandidateStep]):
    """Choose the size, the width, the ridge and one scale per input. One step is a candidate tried.

    The search tries common widths from wide to narrow, learns the inputs' scales by marginal likelihood, and
    then tries sizes, with one width and with two. Each candidate is judged by its leave-one-out error. The
    inputs' units and origins do not matter: the network's `input_scales` are in those units, and an input of
    no use has a large scale beside its standard deviation. Up to five targets far from all others are left
    out, with a warning.

    Parameters
    ----------
    random_state : int, Generator or None
    radial : "gaussian", "auto", "exponential", "matern" or "inverse_multiquadric"
        "gaussian" gives the lectures' network, with no more units than help. "auto" also chooses the shape
        and a linear term, and may put a unit on every row. It is usually more accurate, and slower.
    max_units : int
        At most 10,000. Where detail is left unfitted for want of units, there is a warning.
    verbose : bool
        Print a line to standard error for each candidate.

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

    def fitted(self, X: Array, T: Array, weights: Array | None, targets: Scaling | None) -> Fitted:
        """Serve an estimator's `fit`. The search scales the data itself, and holds rows out as it goes."""
        last = deque(self.steps(X, T, weights), maxlen=1)[0]
        assert last.held_out
        return Fitted(last.network, HeldOut(*last.held_out), last.band)

    def _run_weighted(self, X: Array, T: Array, weights: Array) -> Iterator[CandidateStep]:
        """A weight of k is the same as k copies of the row."""
        return self._run(X, T, weights)

    def _check_settings(self) -> None:
        check_choice(self.radial, "radial", (*FADING, "auto"))
        check_choice(self.verbose, "verbose", (False, True))
        check_count(self.max_units, "max_units")
        if self.max_units > MAX_UNITS:
            raise ValueError(f"max_units is {self.max_units:,}, and Auto's limit is {MAX_UNITS:,}.")

    def _run(self, X: Array, T: Array, weights: Array | None = None) -> Iterator[CandidateStep]:
        # Several copies of the data are held at a time.
        check_matrix_fits(len(X), 8 * (X.shape[1] + T.shape[1]), "Train Auto on a sample of the rows.")
        rng, began = as_generator(self.random_state), monotonic()
        table = prepare(X, T, np.ones(len(X)) if weights is None else weights, rng)
        if not (table.inputs.varies.any() and table.targets.varies.any()):
            yield _bias_only(X, T, table)
            return
        variances, best_score = table.targets.scale[table.targets.varies] ** 2, np.inf
        for stage, found, _, score in Search(table.examples, self.radial, int(self.max_units), rng).trials():
            candidate = _raw_network(found, table)
            if score <= (1 - TIE) * best_score:
                best, best_score, held_out = candidate, score, _held_out(found, table)
                band = None if table.examples.classes else Band.of(found, table)
            error = float(np.sum((found.errors + table.scatter) * variances)) / T.shape[1]
            if self.verbose:
                tried = f"{stage:6} {candidate.n_units:5} {candidate.radial} units"
                print(f"Auto {monotonic() - began:5.1f} s: {tried}, error {error:.4g}", file=sys.stderr)
            settings = float(candidate.widths.min()), float(found.ridges[0])
            yield CandidateStep(
                best, candidate, stage, *settings, error, score * variances.mean(), held_out, band
            )
        if not table.examples.classes:
            warn_of_heavy_tails(T, table.kept, *held_out[:2])


def _raw_network(found: Fit, table: Table) -> RBFNetwork:
    """Return the fit's network for raw data. A width of one scale becomes the scales' geometric mean."""
    kernel, inputs, used = found.basis.kernel, table.inputs, table.inputs.varies
    to_targets = np.diag(table.targets.scale)[table.targets.varies]
    width = np.exp(np.log(kernel.scales).mean())
    centers = np.tile(inputs.mean, (len(found.weights), 1))
    centers[:, used] += found.basis.centers * inputs.scale[used]
    scales = inputs.scale.copy()
    scales[used] *= kernel.scales / width
    bias, linear = found.bias @ to_targets + table.targets.mean, None
    if kernel.linear.any():
        linear = np.zeros((len(used), len(bias)))
        linear[used] = found.slopes @ to_targets / inputs.scale[used, None]
        bias -= inputs.mean @ linear
    weights, scales = found.weights @ to_targets, inputs.ignoring_constants(scales)
    widths = width * kernel.widths(len(centers))
    return RBFNetwork(centers, widths, weights, bias, scales, radial=kernel.radial, linear=linear)


def _held_out(found: Fit, table: Table) -> tuple[Array, Array, Array]:
    """Return the judges' leave-one-out outputs and targets in raw units, and weights that sum to N."""
    judges, targets = table.examples.take(np.arange(len(found.held_out))), table.targets
    to_targets = np.diag(targets.scale)[targets.varies]
    weights = judges.weights * judges.counts.sum() / judges.weights.sum()
    return found.held_out @ to_targets + targets.mean, judges.T @ to_targets + targets.mean, weights


def _bias_only(X: Array, T: Array, table: Table) -> CandidateStep:
    """Return the only step for data in which the inputs or the targets never vary."""
    T, weights = T[table.kept > 0], table.kept[table.kept > 0]
    mean = T[0] + np.average(T - T[0], 0, weights)
    network = RBFNetwork(X[:0], 1.0, T[:0], mean, np.ones(X.shape[1]))
    error = float(np.average((T - mean) ** 2, 0, weights).mean())
    held_out = np.tile(mean, (len(T), 1)), T, weights / weights.mean()
    return CandidateStep(network, network, "size", 1.0, 0.0, error, error, held_out)
