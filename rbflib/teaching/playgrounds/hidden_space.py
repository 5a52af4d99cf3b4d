"""Lesson 03: move two centers, and follow the examples from the input space into the hidden space."""

import numpy as np
from numpy.typing import ArrayLike

from rbflib.methods.output_layer import fit_output_layer
from rbflib.network import RBFNetwork
from rbflib.teaching.playgrounds.playground import Playground

SPACES = {"input": (-0.6, 1.6), "hidden": (-0.15, 1.15)}


def play(network: RBFNetwork, X: ArrayLike, t: ArrayLike, names: list[str], alt: str) -> Playground:
    """Let the reader move two units among points of the unit square, whose classes `t` are 0 and 1.

    The weights and bias are always those of least squares. `names` are the two classes' names.
    """
    if (network.n_features, network.n_units, network.radial) != (2, 2, "gaussian"):
        raise ValueError("This playground needs two Gaussian units and two inputs.")
    X, T = np.asarray(X, dtype=float), np.reshape(t, (-1, 1))
    fitted = fit_output_layer(network, X, T)
    return Playground("hidden_space", alt, network=fitted, X=X, T=T, names=names, spaces=SPACES, way=1)
