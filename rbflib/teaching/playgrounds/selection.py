"""Lesson 08: choose the centers yourself, beside orthogonal least squares."""

import numpy as np

from rbflib.datasets import load_motorcycle
from rbflib.network import RBFNetwork
from rbflib.teaching.language import later, say
from rbflib.teaching.playgrounds.playground import Playground

WIDTH = 4
ALT = later(
    "Before the first unit: the flat fit, its residuals, the candidates' bumps, and each one's error "
    "reduction ratio. The ratios are largest in the dip, at 21 ms."
)


def play() -> Playground:
    """Let the reader add units to a fit of the motorcycle data, with the mean target as the bias."""
    X, targets = load_motorcycle()
    t = targets - targets.mean()
    candidates = RBFNetwork(X, WIDTH, np.zeros((len(X), 1)), [targets.mean()])
    H = candidates.hidden(X)
    best = int(np.argmax((t @ H) ** 2 / (H**2).sum(axis=0)))
    axes = {"x": (0, 60), "y": (-160, 110), "xlabel": say("time (ms)"), "ylabel": say("acceleration (g)")}
    network = candidates.select_units(np.zeros(len(X), dtype=bool))
    state = {"X": X, "T": targets[:, None], "axes": axes, "width": WIDTH, "chosen": [], "candidate": best}
    return Playground("selection", say(ALT), network=network, **state)
