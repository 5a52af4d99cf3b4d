"""Lesson 12: drag the points of a spline, and change its shape and its smoothing."""

import numpy as np

from rbflib.methods.interpolation import Interpolation
from rbflib.teaching.language import later, say
from rbflib.teaching.playgrounds.playground import Playground

ALT = later(
    "A cubic spline through seven points. Its second derivative is a broken line, and 0 outside the points."
)


def play() -> Playground:
    """Start from the natural cubic spline through seven points."""
    X = np.array([1, 2.2, 3.5, 5, 6.2, 7.8, 9])[:, None]
    T = np.array([-0.5, 0.8, 0.3, 1.8, -0.6, -1, 0.2])[:, None]
    network = Interpolation("cubic").train(X, T)
    axes = {"x": (0, 10), "y": (-3, 3)}
    return Playground(
        "spline", say(ALT), network=network, X=X, T=T, axes=axes, shape="cubic", smoothing=0, width=1
    )
