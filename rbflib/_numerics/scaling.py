"""Standardizing a table's columns."""

from typing import NamedTuple

import numpy as np

from rbflib._support.checks import Array, check_squarable


class Scaling(NamedTuple):
    """Each column's mean and standard deviation. A constant column has the scale 1 and `varies` 0."""

    mean: Array
    scale: Array
    varies: np.ndarray

    @classmethod
    def of(cls, values: Array) -> "Scaling":
        """Measure the columns of an (N, d) array."""
        offsets = values - values[0]  # first, so that 1e9 + k keeps its digits
        reach = np.abs(offsets).max(axis=0)
        # A column that differs only in its last bits, as 0.1 + 0.2 does from 0.3, is constant.
        varies = reach > 4 * np.finfo(float).eps * np.abs(values[0])
        reach = np.where(varies, reach, 1.0)
        for extreme in (reach.min(), reach.max()):  # the network will square each input's scale
            check_squarable(np.array([[-extreme], [extreme]]), "A column")
        deviation = reach * (offsets / reach).std(axis=0)  # no square can overflow or underflow
        return cls(values[0] + offsets.mean(axis=0), np.where(varies, deviation, 1.0), varies)

    @classmethod
    def identity(cls, n_columns: int) -> "Scaling":
        """Return the scaling that changes nothing."""
        return cls(np.zeros(n_columns), np.ones(n_columns), np.ones(n_columns, dtype=bool))

    def having_seen(self, values: Array) -> "Scaling":
        """Return the same means and scales, but count a column as varying if it does in these rows."""
        return self._replace(varies=self.varies | Scaling.of(np.vstack([self.mean, values])).varies)

    def standardize(self, values: Array) -> Array:
        """Return the measured columns with mean 0 and standard deviation 1, or all 0 if constant."""
        return (values - self.mean) / self.scale * self.varies

    def ignoring_constants(self, input_scales: Array) -> Array:
        """Return `input_scales`, made so large for a constant column that no later value of it counts."""
        return np.where(self.varies, input_scales, 1e12 * (1 + np.abs(self.mean)))
