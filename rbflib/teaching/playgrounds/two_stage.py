"""Lesson 05: drag the first centers, add points, and step through assign, move, widths and weights."""

import numpy as np
from matplotlib.axes import Axes
from numpy.typing import ArrayLike

from rbflib.network import RBFNetwork
from rbflib.teaching.playgrounds.playground import Playground, taken_from


def play(ax: Axes, centers: ArrayLike, X: ArrayLike, labels: ArrayLike, alt: str) -> Playground:
    """Let the reader take both stages from the first `centers`. Set the limits of `ax` first.

    Until the reader has taken those steps, the network's widths are 1 and its weights are 0.
    """
    centers, X, labels = np.asarray(centers), np.asarray(X), np.asarray(labels)
    if X.shape[1:] != (2,) or not np.isin(labels, (0, 1)).all():
        raise ValueError("This playground needs two inputs, and the classes 0 and 1.")
    network = RBFNetwork(centers, 1, np.zeros((len(centers), 2)), [0, 0])
    data = {"X": X, "labels": labels.astype(int), "added": [], "label": 1}
    run = {"network": network, "done": "place", "clusterOf": [], "tracks": [], "rule": "spread"}
    return Playground("two_stage", alt, axes=taken_from(ax), **data, **run)
