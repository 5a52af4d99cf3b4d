"""Lesson 02: move the input, and watch the three steps of the forward pass."""

import numpy as np
from numpy.typing import ArrayLike

from rbflib.network import RBFNetwork
from rbflib.teaching.playgrounds.playground import Playground


def play(network: RBFNetwork, x: ArrayLike, places: dict[str, ArrayLike], alt: str) -> Playground:
    """Let the reader drag the input `x` of a small network with two inputs. `places` are points to visit."""
    if (network.n_features, network.radial) != (2, "gaussian") or network.linear is not None:
        raise ValueError("This playground needs Gaussian units, two inputs and no linear term.")
    x, points = np.asarray(x, dtype=float), {name: np.asarray(point) for name, point in places.items()}
    reach = 1.4 * np.abs([*network.centers, x, *points.values()]).max(initial=network.widths.max())
    return Playground("forward_pass", alt, network=network, x=x, places=points, reach=reach)
