"""Platt's resource-allocating network, which learns from one example at a time (lesson 07).

The first five functions are the lesson's, with the same names. The stop at an error goal is in
`Platt._epochs`. With several outputs, e, v_0 and each v_j are vectors, and e v_j means Σ_i e_i v_ij.
"""

from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from rbflib._numerics.lengths import spread
from rbflib._numerics.scaling import Scaling
from rbflib._support.checks import Array, check_count, check_number
from rbflib._support.guards import warn, warn_overshot
from rbflib.methods.goals import warn_goal_missed
from rbflib.methods.platt_stream import FEWEST_EXAMPLES, Rule, Stream
from rbflib.methods.trainer import Fitted, Step, Trainer
from rbflib.network import RBFNetwork
from rbflib.radial import GAUSSIAN


@dataclass(frozen=True, eq=False)
class ExampleStep(Step):
    """The network after it has seen `row` of X at `time` n, the number of examples before it.

    `prediction` and `residual` (target minus prediction), both (p,), and the `distance` to the nearest center
    (infinite while there is none) are from before the update. `delta` is δ(n). `allocated` tells whether the
    example became a unit.
    """

    time: int
    row: int
    prediction: Array
    residual: Array
    distance: float
    delta: float
    allocated: bool


def learn(network: RBFNetwork, X: Array, T: Array, rule: Rule, start: int) -> Iterator[ExampleStep]:
    """Take the examples in turn, the first at time `start`. Each one adds a unit, or moves the old ones."""
    for time, (x, target) in enumerate(zip(X, T, strict=True), start):
        offsets = x - network.centers
        u = np.einsum("jk,jk->j", offsets, offsets)  # u_j = ‖x - w_j‖²
        h = GAUSSIAN.value(u / network.widths**2)  # h_j = exp(-u_j / (2σ_j²)); `value` has the 2
        output = network.bias + h @ network.weights  # o = v_0 + Σ_j v_j h_j
        e = target - output  # the residual, e = t - o
        r = float(np.sqrt(u.min(initial=np.inf)))  # r = min_j ‖x - w_j‖
        delta = threshold(time, *rule.schedule)
        allocated = is_novel(r, delta, e, rule.epsilon) and network.n_units < rule.max_units
        if allocated:  # the first unit has no neighbor, and uses δ for r
            network = allocate(network, x, e, r if network.n_units else delta, rule.kappa)
        else:
            network = adjust(network, offsets, h, e, *rule.rates(network, offsets, h, e))
        yield ExampleStep(network, time, time - start, output, e, r, delta, allocated)


def threshold(time: int, delta_max: float, delta_min: float, tau: float) -> float:
    """δ(n) = max(δ_max exp(-n/τ), δ_min)"""
    return float(max(delta_max * np.exp(-time / tau), delta_min))


def is_novel(r: float, delta: float, e: Array, epsilon: float) -> bool:
    """Platt's rule is r > δ(n) and |e| > ε_e. With ε_e = 0 it is the lecture's, r > δ(n) alone."""
    return bool(r > delta and (epsilon == 0 or np.linalg.norm(e) > epsilon))


def allocate(network: RBFNetwork, x: Array, e: Array, r: float, kappa: float) -> RBFNetwork:
    """Add a unit with w = x, σ = κr/√2 and v = e. It gives 1 at x, and exp(-1/κ²) at the nearest center."""
    return network.add_units(centers=[x], widths=kappa * r / np.sqrt(2), weights=[e])


def adjust(
    network: RBFNetwork, offsets: Array, h: Array, e: Array, eta: float, eta_w: Array | float
) -> RBFNetwork:
    """Step down one example's error E = e²/2: each parameter θ changes by Δθ = η e ∂o/∂θ.

    `offsets` holds each x - w_j. The centers' rate `eta_w` is η too, unless `learning_rate` is None.
    """
    w, sigma, v, v0 = network.parameters
    # ∂o/∂w_j = v_j ∂h_j/∂w_j, and ∂h_j/∂w_j = h_j (x - w_j) / σ_j²
    pulls = (v @ e * h)[:, None] * offsets / sigma[:, None] ** 2  # e v_j h_j (x - w_j) / σ_j²
    return RBFNetwork(
        bias=v0 + eta * e,  # Δv_0 = η e
        weights=v + eta * np.outer(h, e),  # Δv_j = η e h_j
        centers=w + eta_w * pulls,  # Δw_j = η e v_j h_j (x - w_j) / σ_j²
        widths=sigma,  # they stay as they were born
    )


@dataclass(eq=False, repr=False)
class Platt(Trainer[ExampleStep]):
    """Add a unit for each novel example, and take a gradient step for each other one.

    An example is novel if its nearest center is farther than ``δ(n) = max(δ_max exp(-n/τ), δ_min)`` and the
    norm of its residual is over ε_e. The new unit's weight is that residual, and its width is κr/√2, with r
    the distance to the nearest center, or δ(n) for the first unit. A gradient step moves weights, bias and
    centers, but no widths. The run starts with no units, and with the first target as its bias. One step is
    an example, in the order given. An estimator's `fit` shuffles the rows first, the same way each time.

    For examples that arrive in chunks, give this trainer to an estimator and call its `partial_fit`. The
    defaults then come from the first chunk.

    Parameters
    ----------
    error_threshold : float or None
        ε_e. 0 gives the distance-only rule. None is 0.2 of the targets' spread.
    delta_max : float or None
        None is 1.5 times the inputs' spread, or `delta_min` if that is larger.
    delta_min : float or None
        None is a tenth of `delta_max`.
    tau : float or None
        In examples. With None, δ falls to `delta_min` halfway through the run.
    kappa : float
        How far a new unit overlaps its nearest neighbor.
    learning_rate : float or None
        A number is the plain step on one example's error. None measures a center's move in widths and the
        residual in the targets' spread, takes 0.05 in those units, and shortens a step that would overshoot.
    epochs : int or None
        Passes over the data. Time runs on from one pass to the next. None is one, but an estimator's `fit`
        goes over a small table until it has seen 300 examples.
    goal : float or None
        If given, the run ends after the first pass that leaves a mean squared error of at most this on all of
        X, and warns if none does.
    max_units : int
        Past this size the run warns once, and goes on with gradient steps alone.

    Examples
    --------
    >>> net = Platt(error_threshold=0, delta_max=1, delta_min=1).train([[0], [5], [5.5]], [1, 3, 3])
    >>> net.n_units
    2
    """

    error_threshold: float | None = None
    delta_max: float | None = None
    delta_min: float | None = None
    tau: float | None = None
    kappa: float = 0.87
    learning_rate: float | None = None
    epochs: int | None = None
    goal: float | None = None
    max_units: int = 1000

    streams = True

    def _run(self, X: Array, T: Array) -> Iterator[ExampleStep]:
        return self._epochs(Stream.begin(X, T, self.epochs or 1), X, T)

    def _epochs(self, stream: Stream, X: Array, T: Array) -> Iterator[ExampleStep]:
        """Present the examples again and again, until the error goal is met."""
        epochs = self.epochs or 1
        for _ in range(epochs):
            yield from self._one_pass(stream, X, T)
            if self.goal is not None and stream.network.mean_squared_error(X, T) <= self.goal:
                return
        # Twice the mean's error: a short or drifting stream can end a little above it at any rate.
        if self.learning_rate and stream.network.error(X, T) > len(X) * spread(T) ** 2:
            warn_overshot(self.learning_rate)
        elif self.goal is not None:
            warn_goal_missed(self, self.goal, stream.network.mean_squared_error(X, T), f"epochs={epochs}")

    def _one_pass(self, stream: Stream, X: Array, T: Array) -> Iterator[ExampleStep]:
        """Yield the steps of `learn`, and move the stream on with them."""
        seen = np.vstack([stream.extremes, T])
        stream.extremes = np.array([seen.min(axis=0), seen.max(axis=0)])
        rule = self._rule(stream)
        for step in learn(stream.network, X, T, rule, stream.time):
            stream.network, stream.time = step.network, step.time + 1
            if not (step.allocated or stream.warned_full) and step.network.n_units >= self.max_units:
                stream.warned_full = self._warn_if_turned_away(step, rule)
            yield step

    def fitted(self, X: Array, T: Array, weights: Array | None, targets: Scaling | None) -> Fitted:
        """Serve an estimator's `fit`. A table's order means nothing, and sorted rows would be forgotten."""
        if weights is not None:
            return super().fitted(X, T, weights, targets)
        order = np.random.default_rng(0).permutation(len(X))
        if self.epochs is None:
            order = np.resize(order, max(len(X), FEWEST_EXAMPLES))
        X, T = self._checked(X[order], T[order])
        stream = Stream.begin(X, T, self.epochs or 1, targets)
        deque(self._epochs(stream, *stream.standardized(X, T)), maxlen=0)
        return Fitted(stream.raw_network, stream=stream)

    def streamed(self, stream: Stream | None, X: Array, T: Array, targets: Scaling | None) -> Fitted:
        """Learn from one more chunk, in order. `stream` stays as it is, so a failure loses nothing."""
        X, T = self._checked(X, T)
        if self.epochs not in (None, 1) or self.goal is not None:
            raise ValueError(
                "partial_fit sees each example once, but epochs and goal need stored examples. "
                "Set epochs=1 and goal=None, or call fit."
            )
        settings = (self.error_threshold, self.delta_max, self.tau, self.learning_rate)
        if stream is None and len(X) == 1 and (targets is not None or None in settings):
            raise ValueError(
                "The scaling and Platt's defaults come from the first chunk, and one row shows no scale. "
                "Start with a larger chunk, or pass scale=False and give error_threshold, delta_max, tau and "
                "learning_rate."
            )
        stream = replace(stream) if stream else Stream.begin(X, T, 1, targets)
        deque(self._one_pass(stream, *stream.standardized(X, T)), maxlen=0)
        return Fitted(stream.raw_network, stream=stream)

    def _rule(self, stream: Stream) -> Rule:
        return Rule(
            stream.scales.epsilon(self.error_threshold),
            stream.scales.schedule(self.delta_max, self.delta_min, self.tau),
            self.kappa,
            self.learning_rate,
            self.max_units,
            stream.scales.target_spread,
            target_range=float(np.linalg.norm(np.ptp(stream.extremes, axis=0))),
        )

    def _warn_if_turned_away(self, step: ExampleStep, rule: Rule) -> bool:
        if novel := is_novel(step.distance, step.delta, step.residual, rule.epsilon):
            warn(f"Platt reached max_units={self.max_units} and adds no more. Raise it, or delta_min.")
        return novel

    def _check_settings(self) -> None:
        for name in ("error_threshold", "delta_min", "goal"):
            check_number(getattr(self, name), name, zero=True, optional=True)
        for name in ("delta_max", "tau", "learning_rate"):
            check_number(getattr(self, name), name, optional=True)
        check_number(self.kappa, "kappa")
        if self.epochs is not None:
            check_count(self.epochs, "epochs")
        check_count(self.max_units, "max_units")
        if self.delta_min and self.delta_max and self.delta_min > self.delta_max:
            raise ValueError(f"delta_min={self.delta_min} must not exceed delta_max={self.delta_max}.")
