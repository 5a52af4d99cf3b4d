"""Warnings and refusals that several methods share."""

import sys
import warnings
from pathlib import Path

from sklearn.exceptions import ConvergenceWarning

from rbflib._numerics.lengths import count_distinct
from rbflib._support.checks import Array, check_matrix_fits

PACKAGE = Path(__file__).parents[1]
DIVERGED = 1e6  # an error this many times that of a useless network will not come back
RATE_REMEDY = "Lower it, or pass learning_rate=None to size the steps from the data."


def warn(message: str, category: type[Warning] = ConvergenceWarning) -> None:
    """Issue a warning that points at the caller's line, however deep in rbflib it arose."""
    frame, level = sys._getframe(), 1
    while frame.f_back and Path(frame.f_code.co_filename).is_relative_to(PACKAGE):
        frame, level = frame.f_back, level + 1
    warnings.warn(message, category, stacklevel=level)


def supported_units(X: Array, n_units: int) -> int:
    """Return `n_units`, or with a warning the number of distinct rows if that is smaller."""
    n_distinct = count_distinct(X)
    if n_units > n_distinct:
        warn(
            f"n_units is {n_units}, but X has only {n_distinct} distinct points. Using {n_distinct} units.",
            UserWarning,
        )
    n_units = min(int(n_units), n_distinct)
    check_matrix_fits(len(X), n_units, "Use fewer units or fewer rows.")
    return n_units


def divergence(learning_rate: float | None) -> ValueError:
    """Return the error that ends a run whose steps have grown without bound."""
    return ValueError(
        f"Training diverged: the learning rate is too large (learning_rate={learning_rate}). {RATE_REMEDY}"
    )


def warn_overshot(learning_rate: float) -> None:
    """Warn that a run's steps stayed finite, but left a useless network."""
    warn(
        "Training ended no better than the targets' mean. The learning rate may be too large "
        f"(learning_rate={learning_rate}). {RATE_REMEDY}"
    )
