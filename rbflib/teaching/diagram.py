"""The network drawn as a diagram of nodes and links."""

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.patches import FancyArrowPatch
from numpy.typing import ArrayLike

from rbflib._support.checks import Array
from rbflib.network import RBFNetwork
from rbflib.teaching.language import say
from rbflib.teaching.style import BLUE, RED

SUBSCRIPTS = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")
LIGHT = "#BBBBBB"


def plot_network(ax: Axes, network: RBFNetwork, x: ArrayLike | None = None) -> None:
    """Draw a small network. Given one input `x`, write each node's value in it and light the units up.

    Links into the outputs are blue and solid for a positive weight, red and dashed for a negative one, and
    absent for 0. Their thickness shows the weight's size or, given `x`, the size of what they carry.
    A linear term's links arc from the inputs to the outputs.
    """
    inputs, outputs = _column(0, network.n_features, 0.7), _column(2, network.n_outputs, 0.7)
    sources = _column(1, network.n_units + 1, 1.0)  # the units, and under them the 1 that the bias multiplies
    units, weights = sources[:-1], np.vstack([network.weights, network.bias])
    if x is None:
        h, carried = np.zeros(network.n_units), weights
        texts = [*_names("x", len(inputs)), *_names("h", len(units)), *_names("o", len(outputs))]
    else:
        row = np.reshape(x, (1, -1))
        h = network.hidden(row)[0]
        carried = weights * np.append(h, 1)[:, None]
        texts = [f"{value:z.1f}" for value in row[0]] + [f"{v:z.2f}" for v in (*h, *network.predict(row)[0])]

    ax.add_collection(LineCollection([[a, b] for a in inputs for b in units], color=LIGHT, lw=1, zorder=1))
    brightest = max(1, np.abs(h).max(initial=0))  # a unit that grows with distance can answer more than 1
    thickness = 0.5 + 3 * np.abs(carried) / (brightest * np.abs(weights).max() or 1)
    for sign, color, dashes in ((1, BLUE, "solid"), (-1, RED, "dashed")):
        j, i = np.nonzero(sign * weights > 0)
        links = list(np.stack([sources[j], outputs[i]], axis=1))
        ax.add_collection(LineCollection(links, color=color, ls=dashes, lw=thickness[j, i], zorder=1))
        for k, m in np.argwhere(sign * network.linear > 0) if network.linear is not None else ():
            arc = FancyArrowPatch(inputs[k], outputs[m], arrowstyle="-", connectionstyle="arc3,rad=-0.3")
            arc.set(color=color, ls=dashes, lw=1.5, zorder=1)
            ax.add_patch(arc)

    nodes = np.vstack([inputs, units, outputs])
    glow = np.concatenate([np.zeros(len(inputs)), np.abs(h) / brightest, np.zeros(len(outputs))])
    ax.scatter(
        nodes[:, 0], nodes[:, 1], s=1100, c=colormaps["Greens"](0.85 * glow), edgecolors="black", zorder=2
    )
    ax.scatter(1, sources[-1, 1], s=450, marker="s", color="white", edgecolors="black", zorder=2)
    for (left, up), text, lit in zip([*nodes, sources[-1]], [*texts, "1"], [*glow, 0], strict=True):
        ax.text(left, up, text, ha="center", va="center", size=10, color="white" if lit > 0.7 else "black")
    for left, layer in enumerate((say("inputs"), say("hidden units"), say("outputs"))):
        ax.text(left, 1.06, layer, ha="center", va="center")
    ax.set(xlim=(-0.3, 2.3), ylim=(0, 1.12))
    ax.set_axis_off()


def _column(left: float, count: int, height: float) -> Array:
    """Return the places of `count` nodes, from the top down."""
    ups = 0.5 + height * (0.5 - (np.arange(count) + 0.5) / count)
    return np.column_stack([np.full(count, left), ups])


def _names(letter: str, count: int) -> list[str]:
    return [f"{letter}{k + 1}".translate(SUBSCRIPTS) for k in range(count)]
