"""The regressor, with its error bars."""

from typing import Any, Literal, Self, overload

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import MultiOutputMixin, RegressorMixin
from sklearn.utils.metaestimators import available_if

from rbflib._numerics.scaling import Scaling
from rbflib._support.checks import Array, as_inputs, as_targets, as_weights
from rbflib.estimators.base import RBFEstimator, takes_a_stream
from rbflib.estimators.held_out import Misses


class RBFRegressor(MultiOutputMixin, RegressorMixin, RBFEstimator):
    """An RBF network for regression, with one output or several.

    Parameters
    ----------
    trainer : trainer or None
        None is ``Auto()``. It is copied, and never changed.
    scale : bool
        Standardize each input and each target before training. The trainer's widths, distances and goals are
        then in standard deviations. A `start` network stays in raw units, like `network_`, and is converted.
    random_state : int, Generator or None
        Handed to a trainer that has none.

    Attributes
    ----------
    network_ : RBFNetwork
        It takes raw inputs and answers in the targets' units: the scaling is folded into it.

    Examples
    --------
    >>> X = np.linspace(0, 6, 40).reshape(-1, 1)
    >>> model = RBFRegressor(random_state=0).fit(X, 100 * np.sin(X[:, 0]))
    >>> model.predict([[np.pi / 6]]).round().tolist()
    [50.0]
    >>> mean, std = model.predict([[3], [30]], return_std=True)
    >>> bool(std[0] < 1 and std[1] > 50)
    True
    """

    _summary = Misses

    def fit(self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        """Train on inputs of shape (N, d) and targets of shape (N,) or (N, p).

        `sample_weight`, (N,), says how much each row's error matters. `Auto` and `TwoStage` take it.
        """
        with self._all_or_nothing():
            X, y = self._validate(X, y, multi_output=True)
            X = as_inputs(X)
            T, weights = as_targets(y, len(X)), as_weights(sample_weight, len(X))
            self._train(X, T, Scaling.of(T if weights is None else T[weights > 0]), weights)
            self._flat_targets = np.ndim(y) == 1
        return self

    @available_if(takes_a_stream)
    def partial_fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Learn from the next chunk of a stream, once and in order. The trainer must be `Platt`.

        The scaling and the trainer's defaults come from the first chunk, or from an earlier `fit`. With
        ``scale=False`` and no default in use, any split into chunks gives the network of one `train`.
        """
        with self._all_or_nothing():
            first = not hasattr(self, "network_")
            X, y = self._validate(X, y, multi_output=True, reset=first)
            X = as_inputs(X)
            T = as_targets(y, len(X), None if first else self.network_.n_outputs)
            self._train_on(X, T, Scaling.of(T))
            if first:
                self._flat_targets = np.ndim(y) == 1
        return self

    @overload
    def predict(self, X: ArrayLike, return_std: Literal[False] = False) -> Array: ...
    @overload
    def predict(self, X: ArrayLike, return_std: Literal[True], noise: bool = True) -> tuple[Array, Array]: ...
    def predict(self, X: ArrayLike, return_std: bool = False, noise: bool = True) -> Any:
        """Return predictions of shape (N,) or (N, p), as the targets were.

        With `return_std`, also return the standard deviation of a new observation at each row, in the same
        shape. It grows away from the training data. With a trainer other than `Auto`, the first such call
        runs a 5-fold cross-validation. With `Auto`, ``noise=False`` gives the function's own deviation.
        """
        X = self._inputs(X)
        outputs, columns = self.network_.predict(X), 0 if self._flat_targets else slice(None)
        if not return_std:
            return outputs[:, columns]
        if self._band:
            std = self._band.deviations(X, noise)
        elif noise:
            std = self._doubt.get().deviations(self.network_, X, outputs)
        else:
            raise ValueError("This model cannot tell the noise from its own error. noise=False needs Auto().")
        return outputs[:, columns], std[:, columns]
