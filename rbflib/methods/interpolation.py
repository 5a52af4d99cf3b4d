"""Interpolation: a unit on every point, and weights that take the surface through all the targets."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from rbflib._numerics.matrices import linear_columns
from rbflib._support.checks import Array, check_number
from rbflib.methods import interpolation_system as system
from rbflib.methods.trainer import Step, Trainer
from rbflib.network import RBFNetwork
from rbflib.radial import check_radial

NEED_A_LINEAR_TERM = ("thin_plate", "cubic")  # without it, some sets of points have no solution


@dataclass(eq=False, repr=False)
class Interpolation(Trainer[Step]):
    """Put a unit on every distinct row, and solve for the weights. The run has one step.

    With H the units' activations at the points, and P a column of ones, the weights v and the bias c solve::

        (H + λI) v + P c = t
                    Pᵀ v = 0

    The second line holds the side conditions. For "thin_plate" and "cubic", P also has the inputs as columns,
    and c the network's linear term. Points on one line leave that term level across the line.

    Rows with the same inputs share a unit, which aims at their mean target. Past 10,000 distinct rows, or
    where rounding would keep the surface from its points, the run is refused.

    Parameters
    ----------
    radial : str
        The units' shape, as in `RBFNetwork`.
    width : float or None
        σ, common to all units. For "thin_plate" and "cubic" it only rescales `smoothing`, and None is 1. For
        "exponential" and "matern" None is the inputs' spread, and for the others 0.7 of their spacing.
    smoothing : float
        λ. With 0 the surface passes through every point. As λ grows, it tends to the least-squares P c.

    Examples
    --------
    >>> net = Interpolation("cubic").train([[0], [1], [2]], [0, 1, 0])
    >>> net.predict([[0.5], [1]]).round(4).tolist()
    [[0.6875], [1.0]]
    """

    radial: str = "thin_plate"
    width: float | None = None
    smoothing: float = 0

    def _run(self, X: Array, T: Array) -> Iterator[Step]:
        points, targets, counts = system.merge_repeats(X, T, exact=self.smoothing == 0)
        width = self.width or system.default_width(points, self.radial)
        units = RBFNetwork(points, width, np.zeros_like(targets), np.zeros(T.shape[1]), radial=self.radial)

        H = system.activations_at_centers(units)
        sign = -1 if self.radial == "multiquadric" else 1  # its vᵀHv is negative, so λ must be too
        H[np.diag_indices_from(H)] += sign * self.smoothing / counts  # a repeated point pulls harder
        P = np.ones((len(points), 1))
        if self.radial in NEED_A_LINEAR_TERM:
            inputs, to_slopes = linear_columns(points)
            P = np.column_stack([P, inputs])

        v, c = system.solve_with_side_conditions(H, P, targets)
        system.check_solved(H @ v + P @ c - targets, targets, self.radial, width)

        network = units.replace(weights=v, bias=c[0])
        if self.radial in NEED_A_LINEAR_TERM:
            linear = to_slopes @ c[1:]
            network = network.replace(linear=linear, bias=c[0] - points.mean(axis=0) @ linear)
        yield Step(network)

    def _check_settings(self) -> None:
        check_radial(self.radial)
        check_number(self.width, "width", optional=True)
        check_number(self.smoothing, "smoothing", zero=True)
