"""Lesson 04: place the units, choose the rate, and play or step gradient descent."""

from collections.abc import Mapping

import numpy as np

from rbflib._support.checks import Array
from rbflib.network import RBFNetwork
from rbflib.teaching.language import say
from rbflib.teaching.playgrounds.playground import Playground


def play(starts: Mapping[int, RBFNetwork], X: Array, T: Array, earlier: Array, alt: str) -> Playground:
    """Let the reader train a network on the scaled motorcycle data, with room for a unit far from them.

    `starts` has a network for each seed. `earlier` holds the errors of a run to compare with.
    """
    seed, network = next(iter(starts.items()))
    run = {"network": network, "first": network, "errors": [], "tracks": [], "earlier": np.round(earlier, 1)}
    choices = {"rate": 0.001, "seed": seed, "seeds": list(starts), "starts": list(starts.values())}
    axes = {"x": (0, 9), "y": (-3, 2), "xlabel": say("time (10 ms)"), "ylabel": say("acceleration (50 g)")}
    return Playground("descent", alt, X=X, T=T, axes=axes, **run, **choices)
