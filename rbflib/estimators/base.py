"""What the regressor and the classifier share."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator
from sklearn.utils.validation import check_is_fitted, validate_data

from rbflib._numerics.scaling import Scaling
from rbflib._support.checks import Array, Seed, check_choice, check_trainer_named
from rbflib.auto import Auto
from rbflib.estimators.held_out import cross_validated, tried_on
from rbflib.methods.trainer import Trainer, seeded


def takes_a_stream(estimator: "RBFEstimator") -> bool:
    """Tell scikit-learn whether the estimator has `partial_fit`."""
    if not getattr(estimator.trainer, "streams", False):
        raise AttributeError("partial_fit needs a trainer that learns from a stream, such as Platt().")
    return True


class Doubt:
    """How far to trust the network: a `summary` of held-out rows, or the `reason` why there is none.

    A cross-validation costs four fits, so it waits until the summary is needed or the model is saved. Only
    until then does this object hold examples.
    """

    def __init__(self, summary: Any = None, reason: str = "") -> None:
        self.summary, self.reason = summary, reason

    def get(self) -> Any:
        """Return the summary."""
        if callable(self.summary):
            try:
                self.summary = self.summary()
            except ValueError as cause:
                self.summary, self.reason = None, f"The cross-validation failed. {cause}"
        if self.summary is None:
            raise ValueError(f"This model gives no probabilities or error bars. {self.reason}")
        return self.summary

    def __getstate__(self) -> dict[str, Any]:
        with suppress(ValueError):
            self.get()
        return vars(self)


def refuse_masked(**arrays: ArrayLike | None) -> None:
    """Refuse masked arrays, whose hidden values scikit-learn would take for data."""
    for name, values in arrays.items():
        if isinstance(values, np.ma.MaskedArray) and np.ma.is_masked(values):
            raise ValueError(f"{name} has masked values. Remove them or fill them in.")


@dataclass(eq=False, repr=False)
class RBFEstimator(BaseEstimator):
    """Check the data, train on it, and keep what is needed to say how sure a prediction is."""

    trainer: Trainer | None = None
    scale: bool = True
    random_state: Seed = None
    _summary: ClassVar[Any]  # the class that sums up held-out rows

    def set_params(self, **params: Any) -> Self:
        """Change settings. Those of the trainer are named as in ``trainer__ridge``."""
        check_trainer_named(self, params)
        return super().set_params(**params)

    @contextmanager
    def _all_or_nothing(self) -> Iterator[None]:
        """Leave the old model whole if fitting fails or is interrupted."""
        before = dict(vars(self))
        try:
            yield
        except BaseException:
            self.__dict__ = before
            raise

    def _validate(self, *data: ArrayLike | None, **options: bool) -> Any:
        refuse_masked(**dict(zip("Xy", data, strict=False)))
        try:
            return validate_data(self, *data, **options)
        except np.exceptions.DTypePromotionError:
            raise ValueError("X has a column of dates or durations. Turn it into numbers.") from None

    def _seeded_trainer(self) -> Trainer:
        check_choice(self.scale, "scale", (True, False))
        if not isinstance(self.trainer, Trainer | None):
            raise ValueError(f"trainer must be None or a trainer, such as TwoStage(), not {self.trainer!r}.")
        return seeded(self.trainer or Auto(), self.random_state)

    def _train(self, X: Array, T: Array, targets: Scaling, weights: Array | None) -> None:
        """Set `network_`, and what says how sure it is."""
        trainer, scaling, summary = self._seeded_trainer(), targets if self.scale else None, self._summary
        self.network_, held_out, self._band, self._stream = trainer.fitted(X, T, weights, scaling)
        if held_out:
            self._doubt = Doubt(summary.of(held_out))
        else:
            examples = X.copy(), T.copy(), weights
            self._doubt = Doubt(lambda: summary.of(cross_validated(trainer, *examples, scaling)))

    def _train_on(self, X: Array, T: Array, targets: Scaling) -> None:
        """Do the same for one more chunk of a stream. `targets` counts only in the first."""
        trainer, scaling = self._seeded_trainer(), targets if self.scale else None
        if not hasattr(self, "network_"):
            self._stream = None
            self._doubt = Doubt(reason="They need rows that it has not learned. Pass a second chunk.")
        elif self._stream is None:
            raise ValueError(
                "This model holds no stream for partial_fit to go on with, as when it was fitted by another "
                "trainer. Call fit, or start a new stream with sklearn.base.clone(model)."
            )
        else:  # a chunk is held out until it is learned
            earlier = None if callable(self._doubt.summary) else self._doubt.summary
            self._doubt = Doubt(self._summary.of_stream(tried_on(self.network_, X, T), earlier))
        self.network_, _, self._band, self._stream = trainer.streamed(self._stream, X, T, scaling)

    def _inputs(self, X: ArrayLike) -> Array:
        check_is_fitted(self, "network_")
        return self._validate(X, reset=False)

    def _outputs(self, X: ArrayLike) -> Array:
        X = self._inputs(X)
        return self.network_.predict(X)
