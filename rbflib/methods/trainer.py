"""What every training method shares, and all that an estimator may ask of one."""

from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, ClassVar, Generic, NamedTuple, Protocol, Self, TypeVar

from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, clone

from rbflib._numerics.scaling import Scaling
from rbflib._support.checks import Array, Seed, as_inputs, as_targets, as_weights, check_seed, check_squarable
from rbflib.methods.standard_units import to_raw_units
from rbflib.network import RBFNetwork


@dataclass(frozen=True, eq=False)
class Step:
    """One moment of a training run. Each method adds the fields that it is about."""

    network: RBFNetwork


StepT = TypeVar("StepT", bound=Step)


class HeldOut(NamedTuple):
    """Outputs for rows that the network had not learned, (n, p), their targets, and their weights.

    The weights add up to the number of observations. `gaps` holds each row's distance to the nearest center.
    """

    outputs: Array
    T: Array
    weights: Array
    gaps: Array | None = None


class ErrorBars(Protocol):
    """An estimator stores these, so they hold only networks and plain arrays, and no examples."""

    def deviations(self, X: Array, noise: bool = True) -> Array:
        """Return the standard deviation of a new observation, (N, p), or without `noise` the function's."""


class Fitted(NamedTuple):
    """A network for raw data, and whatever else its trainer can tell. `stream` is for `Trainer.streamed`."""

    network: RBFNetwork
    held_out: HeldOut | None = None
    band: ErrorBars | None = None
    stream: Any = None


class Trainer(BaseEstimator, ABC, Generic[StepT]):
    """A training method. It holds settings only, so one trainer can serve any number of runs."""

    streams: ClassVar[bool] = False  # whether it has `streamed`

    def steps(self, X: ArrayLike, T: ArrayLike, sample_weight: ArrayLike | None = None) -> Iterator[StepT]:
        """Return the run on inputs (N, d) and targets (N, p) or (N,) as a generator of at least one step.

        `sample_weight`, (N,), says how much each row's error matters. `Auto` and `TwoStage` take it.
        """
        X, T = self._checked(X, T)
        weights = as_weights(sample_weight, len(X))
        return self._run(X, T) if weights is None else self._run_weighted(X, T, weights)

    def train(self, X: ArrayLike, T: ArrayLike, sample_weight: ArrayLike | None = None) -> RBFNetwork:
        """Return the network of the run's last step."""
        return deque(self.steps(X, T, sample_weight), maxlen=1)[0].network

    def fitted(self, X: Array, T: Array, weights: Array | None, targets: Scaling | None) -> Fitted:
        """Serve an estimator's `fit`. Train on standardized data, unless `targets` is None."""
        if weights is not None:
            X, T, weights = X[weights > 0], T[weights > 0], weights[weights > 0]
        if targets is None:
            return Fitted(self.train(X, T, weights))
        inputs = Scaling.of(X)
        trainer = self._in_standard_units(inputs, targets)
        network = trainer.train(inputs.standardize(X), targets.standardize(T), weights)
        return Fitted(to_raw_units(network, inputs, targets))

    def streamed(self, stream: Any, X: Array, T: Array, targets: Scaling | None) -> Fitted:
        """Serve an estimator's `partial_fit`. Go on from the last result's `stream`, or from None."""
        raise NotImplementedError

    def _checked(self, X: ArrayLike, T: ArrayLike) -> tuple[Array, Array]:
        self._check_settings()
        check_seed(getattr(self, "random_state", None))
        X = as_inputs(X)
        T = as_targets(T, len(X))
        check_squarable(X, "X")
        check_squarable(T, "T")
        return X, T

    def _in_standard_units(self, inputs: Scaling, targets: Scaling) -> Self:
        """Convert any setting that stays in raw units when an estimator scales the data."""
        return self

    @abstractmethod
    def _check_settings(self) -> None:
        """Refuse a bad setting before any work."""

    @abstractmethod
    def _run(self, X: Array, T: Array) -> Iterator[StepT]:
        """Yield the steps for checked X (N, d) and T (N, p), changing neither."""

    def _run_weighted(self, X: Array, T: Array, weights: Array) -> Iterator[StepT]:
        raise ValueError(
            f"{self!r} takes no sample_weight or class_weight. Use Auto() or TwoStage(output='lstsq'), "
            "or repeat the rows that matter more."
        )


def seeded(trainer: Trainer, random_state: Seed) -> Trainer:
    """Return a copy of `trainer`, given `random_state` if it takes one and has none."""
    copy = clone(trainer)
    if getattr(copy, "random_state", 0) is None:
        copy.random_state = random_state
    return copy
