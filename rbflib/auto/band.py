"""Auto's error bars. Estimators store them, so they hold only networks and plain arrays."""

from dataclasses import dataclass

import numpy as np

from rbflib._support.checks import Array, Indices
from rbflib.network import RBFNetwork

BLOCK = 1000  # rows at a time, so that memory stays bounded


@dataclass(frozen=True, eq=False)
class Band:
    """The Gaussian process's deviations, for raw inputs and in the targets' units.

    The outputs f of `features` have weights that are independent a priori. Those from `first_unit` on mix the
    units, and together reach ‖f‖² of the variance `prior`. For output i, the function's variance is
    `sizes[i]` times the unreached rest plus ‖f roots[root_of[i]]‖², and the noise's is `noises[i]`.
    Out of the units' reach, `lacking` brings their sum up to the targets' whole variance. The
    fourth power, a choice and no law, keeps it out of the band among the data.

    `unevenness` gives the log of a factor on both. As no residual has measured a gap, it narrows no variance
    past the `usual` one of a held-out row, and out of the units' reach it narrows nothing.
    """

    features: RBFNetwork
    first_unit: int
    prior: float
    roots: list[Array]
    root_of: Indices
    sizes: Array
    noises: Array
    lacking: Array
    usual: Array
    unevenness: RBFNetwork

    def deviations(self, X: Array, noise: bool = True) -> Array:
        """Return the standard deviation of a new observation, (N, p), or without `noise` the function's."""
        parts = []
        for block in (X[start : start + BLOCK] for start in range(0, len(X), BLOCK)):
            F, logs = self.features.predict(block), self.unevenness.predict(block)
            unreached = np.maximum(self.prior - np.sum(F[:, self.first_unit :] ** 2, axis=1)[:, None], 0)
            doubts = np.column_stack([np.sum((F @ R) ** 2, axis=1) for R in self.roots])[:, self.root_of]
            away = (unreached / self.prior) ** 4
            variances = self.sizes * (unreached + doubts) + self.lacking * away
            factors = np.exp(np.maximum(logs, logs * (1 - away)))
            past = np.maximum(variances - self.usual, 0)
            parts.append(factors * (variances - past + noise * self.noises) + np.maximum(factors, 1) * past)
        return np.sqrt(np.vstack(parts))
