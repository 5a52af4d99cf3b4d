"""The classifier, with its probabilities."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import softmax
from sklearn.base import ClassifierMixin
from sklearn.utils.metaestimators import available_if
from sklearn.utils.multiclass import check_classification_targets

from rbflib._numerics.scaling import Scaling
from rbflib._support.checks import Array, as_inputs, as_labels, as_weights, check_matrix_fits, check_number
from rbflib.estimators.base import RBFEstimator, refuse_masked, takes_a_stream
from rbflib.estimators.held_out import Temperature


def _gives_probabilities(model: "RBFClassifier") -> bool:
    """Tell scikit-learn, whose ensembles count votes where there are no probabilities."""
    if hasattr(model, "network_") and model._doubt.summary is None:
        raise AttributeError(f"This model gives no probabilities. {model._doubt.reason}")
    return True


@dataclass(eq=False, repr=False)
class RBFClassifier(ClassifierMixin, RBFEstimator):
    """An RBF network with one output per class, trained toward 1 for its own class and 0 for the others.

    The outputs are scores. `predict_proba` turns them into probabilities.

    Parameters
    ----------
    trainer : trainer or None
        None is ``Auto()``. It is copied, and never changed.
    scale : bool
        Standardize each input before training. The trainer's widths and distances are then in standard
        deviations. A `start` network stays in raw units, like `network_`, and is converted.
    random_state : int, Generator or None
        Handed to a trainer that has none.
    class_weight : dict, "balanced" or None
        A factor on the weight of each row, by its label; 1 for a label that is not named. "balanced" makes
        all classes weigh the same. The probabilities are then those of a world with the classes so weighted.

    Attributes
    ----------
    classes_ : array of shape (p,)
        The sorted labels.
    network_ : RBFNetwork
        It takes raw inputs, and output i is the score of ``classes_[i]``.

    Examples
    --------
    >>> X = [[0], [1], [2], [3], [10], [11], [12], [13]]
    >>> model = RBFClassifier(random_state=0).fit(X, ["low"] * 4 + ["high"] * 4)
    >>> model.predict([[1.5], [10.5]]).tolist()
    ['low', 'high']
    >>> (model.predict_proba([[1.5]]) > 0.8).tolist()
    [[False, True]]
    """

    class_weight: Mapping[Any, float] | str | None = None
    _summary = Temperature

    def fit(self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        """Train on inputs of shape (N, d) and labels of shape (N,).

        `sample_weight`, (N,), says how much each row's error matters. `Auto` and `TwoStage` take it.
        """
        with self._all_or_nothing():
            X, y = self._examples(X, y, reset=True)
            self.classes_ = _classes(y, "y")
            T = _one_hot(y, self.classes_)
            self._train(X, T, Scaling.identity(T.shape[1]), self._weights(T, sample_weight))
        return self

    @available_if(takes_a_stream)
    def partial_fit(self, X: ArrayLike, y: ArrayLike, classes: ArrayLike | None = None) -> Self:
        """Learn from the next chunk of a stream, as `RBFRegressor.partial_fit` does.

        `classes` lists every label that the stream can hold. The first call needs it.
        """
        first = not hasattr(self, "network_")
        if first and classes is None:
            raise ValueError("classes must be passed on the first call to partial_fit: list every label.")
        known = self.classes_ if classes is None else _classes(as_labels(classes), "classes")
        if not (first or np.array_equal(known, self.classes_)):
            raise ValueError(f"classes is {known.tolist()}, but the model has {self.classes_.tolist()}.")
        if self.class_weight is not None:
            raise ValueError("partial_fit takes no class_weight. Leave it at None.")
        with self._all_or_nothing():
            X, y = self._examples(X, y, reset=first)
            self._train_on(X, _one_hot(y, known), Scaling.identity(len(known)))
            self.classes_ = known
        return self

    def _examples(self, X: ArrayLike, y: ArrayLike, reset: bool) -> tuple[Array, np.ndarray]:
        refuse_masked(y=y)
        X, labels = self._validate(X, None if y is None else as_labels(y), reset=reset)
        return as_inputs(X), labels

    def _weights(self, T: Array, sample_weight: ArrayLike | None) -> Array | None:
        """Return each row's weight times its class's, or None if there are neither."""
        weights = as_weights(sample_weight, len(T))
        if weights is None and self.class_weight is None:
            return None
        weights = np.ones(len(T)) if weights is None else weights
        weights = weights * (T @ _class_factors(self.class_weight, self.classes_.tolist(), weights @ T))
        if np.count_nonzero(weights @ T) < 2:
            raise ValueError("Fewer than two classes have a weight above zero. Give weight to two or more.")
        return weights

    def decision_function(self, X: ArrayLike) -> Array:
        """Return the scores, (N, p). With two classes, return the second's lead over the first, (N,)."""
        outputs = self._outputs(X)
        return outputs[:, 1] - outputs[:, 0] if len(self.classes_) == 2 else outputs

    def predict(self, X: ArrayLike) -> np.ndarray:
        """Return the label with the highest score for each row, (N,)."""
        winners = self._outputs(X).argmax(axis=1)
        return self.classes_[winners]

    @available_if(_gives_probabilities)
    def predict_proba(self, X: ArrayLike) -> Array:
        """Return each class's probability, (N, p). The likeliest class is always the one that is predicted.

        They are softmax(scores / τ), with the temperature τ that suits held-out scores best. With a trainer
        other than `Auto`, the first call runs a 5-fold cross-validation to get those.
        """
        outputs = self._outputs(X)
        probabilities = softmax(outputs / self._doubt.get().value, axis=1)
        # Scores that differ in their last digit may round to one probability.
        winners = outputs.argmax(axis=1)
        tied = np.flatnonzero(probabilities.argmax(axis=1) != winners)
        probabilities[tied, winners[tied]] = np.nextafter(probabilities[tied].max(axis=1), 1)
        return probabilities


def _class_factors(class_weight: object, labels: list[Any], totals: Array) -> Array:
    """Return the factor for each class, given the total weight of its rows."""
    if isinstance(class_weight, str) and class_weight == "balanced":
        return np.divide(totals[totals > 0].mean(), totals, out=np.zeros_like(totals), where=totals > 0)
    if not isinstance(class_weight, Mapping | None):
        raise ValueError(f"class_weight must be None, 'balanced' or a dict by label, not {class_weight!r}.")
    factors = class_weight or {}
    for label, factor in factors.items():
        check_number(factor, f"class_weight[{label!r}]", zero=True)
        # A fold may lack a rare class. But if a class is left unnamed too, the label is likely misspelt.
        if label not in labels and not set(labels) <= set(factors):
            raise ValueError(f"class_weight names {label!r}, which is not among the classes {labels}.")
    return np.array([factors.get(label, 1) for label in labels], dtype=float)


def _classes(labels: np.ndarray, name: str) -> np.ndarray:
    """Return the sorted labels, of which there must be two or more."""
    check_classification_targets(labels)
    classes = np.unique(labels)
    if len(classes) < 2:
        raise ValueError(f"{name} holds only one class, {classes.tolist()}. Give examples of two or more.")
    return classes


def _one_hot(labels: np.ndarray, classes: np.ndarray) -> Array:
    """Return targets that are 1 in the column of each row's class, and 0 in the others."""
    remedy = f"y has {len(classes):,} different labels. If they are amounts, use RBFRegressor."
    check_matrix_fits(len(labels), len(classes), remedy)
    T = labels[:, None] == classes
    if unknown := labels[~T.any(axis=1)].tolist():
        raise ValueError(f"y holds {unknown[0]!r}, which is not among the classes {classes.tolist()}.")
    return T.astype(float)
