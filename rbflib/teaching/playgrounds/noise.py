"""Lessons 06 and 10: drag one example, or draw fresh noise, and see how much the fit changes."""

import numpy as np

from rbflib.methods.output_layer import fit_output_layer
from rbflib.network import RBFNetwork
from rbflib.teaching.language import later, say
from rbflib.teaching.playgrounds.playground import Playground

NOISE = 0.3
HELD = 10  # the example that can be dragged
ALT = later("Noisy examples of a sine wave, and a fit. Paler fits, made with other noise, lie around it.")


def play(n_units: int, ridge: float = 0) -> Playground:
    """Fit 21 noisy examples of sin x with evenly spaced units, each as wide as their spacing.

    With no ridge the reader changes the number of units. With one, the reader changes the ridge.
    """
    X = np.linspace(0, 10, 21)[:, None]
    samples = np.sin(X) + np.random.default_rng(0).normal(0, NOISE, (5, len(X))).T
    units = RBFNetwork(np.linspace(0, 10, n_units)[:, None], 10 / (n_units - 1), np.zeros((n_units, 1)), [0])
    t = samples[:, :1]
    network = fit_output_layer(units, X, t, ridge=ridge)
    axes = {"x": (-0.2, 10.2), "y": (-2.5, 2.5)}

    data = {"X": X, "t": t[:, 0], "earlier": samples.T[1:], "noise": NOISE, "held": HELD, "axes": axes}
    return Playground(
        "noise", say(ALT), network=network, units=n_units, ridge=ridge, seed=0, moved=False, **data
    )
