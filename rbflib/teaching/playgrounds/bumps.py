"""Lesson 01: shape a sum of bumps by hand, and then ask for the best weights."""

import numpy as np
from matplotlib.axes import Axes
from numpy.typing import ArrayLike

from rbflib.network import RBFNetwork
from rbflib.teaching.playgrounds.playground import Playground, taken_from


def play(ax: Axes, network: RBFNetwork, X: ArrayLike, t: ArrayLike, alt: str) -> Playground:
    """Let the reader drag the units of a network with one input and one output, over the examples.

    Set the limits and labels of `ax` first.
    """
    if (network.n_features, network.n_outputs, network.radial) != (1, 1, "gaussian"):
        raise ValueError("This playground needs Gaussian units, one input and one output.")
    X, T = np.reshape(X, (-1, 1)), np.reshape(t, (-1, 1))
    return Playground("bumps", alt, network=network, X=X, T=T, axes=taken_from(ax), best=False)
