"""The pictures that recur through the course. Each draws on the axes that it is given.

Curves and maps span the axes' present limits, so draw the data, or set the limits, first.
Further keyword arguments go to matplotlib.
"""

from collections.abc import Callable, Sequence
from itertools import cycle
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.colors import to_rgba_array
from matplotlib.image import AxesImage
from numpy.typing import ArrayLike

from rbflib._support.checks import Array
from rbflib.network import RBFNetwork
from rbflib.radial import FADING
from rbflib.teaching.language import say
from rbflib.teaching.style import BLUE, COLORS, GRAY, GREEN, MARKERS

Function = Callable[[Array], ArrayLike]
CURVE_POINTS = 400
MAP_POINTS = 120  # along each side
CENTER_STYLE: dict[str, Any] = {
    "marker": "X",
    "ms": 9,
    "color": "black",
    "mec": "white",
    "ls": "",
    "zorder": 4,
}


def plot_data(ax: Axes, X: ArrayLike, t: ArrayLike, **style: Any) -> None:
    """Draw targets against a single input, as gray dots."""
    ax.plot(
        np.ravel(X), np.ravel(t), **{"marker": "o", "ms": 3.5, "ls": "", "color": GRAY, "alpha": 0.7, **style}
    )


def plot_fit(ax: Axes, predict: Function, **style: Any) -> None:
    """Draw a function of one input, such as `net.predict`, as a blue curve."""
    line = _line(ax)
    ax.plot(line, predict(line), scalex=False, **{"color": BLUE, "zorder": 3, **style})


def plot_bumps(ax: Axes, network: RBFNetwork, **style: Any) -> None:
    """Draw each unit's part v_j h_j(x) of a network with one input and one output, as thin green curves.

    A linear term is drawn as one more part. With the bias, the parts add up to the output.
    """
    line = _line(ax)
    parts = [*network.hidden(line).T * network.weights[:, :1]]
    if network.linear is not None:
        parts.append(line @ network.linear[:, 0])
    bumps = [np.column_stack([line, part]) for part in parts]
    ax.add_collection(LineCollection(bumps, **{"color": GREEN, "lw": 1, "alpha": 0.8, **style}))
    ax.autoscale_view(scalex=False)


def plot_classes(
    ax: Axes, X: ArrayLike, labels: ArrayLike, names: Sequence[str] | None = None, **style: Any
) -> None:
    """Draw points in the plane, with a color and a marker per class. `names` follow the sorted labels."""
    X, labels = np.asarray(X), np.asarray(labels)
    for k, (label, color, marker) in enumerate(zip(np.unique(labels), cycle(COLORS), cycle(MARKERS))):
        name = names[k] if names else label if isinstance(label, str) else say("class <label>", label=label)
        look = {"color": color, "marker": marker, "ls": "", "mec": "white", "mew": 0.4, "label": name}
        size = style.get("ms", 5) * (1.3 if marker in "^v" else 1)  # a triangle of equal size looks smaller
        ax.plot(*X[labels == label].T, **{**look, **style, "ms": size})


def plot_units(ax: Axes, network: RBFNetwork, **style: Any) -> None:
    """Mark the centers with black crosses: on the axis for one input, in circles of radius σ for two.

    Units that grow with distance have no edge, and get no circles.
    """
    look = {**CENTER_STYLE, **style}
    if network.n_features == 1:
        left, right = ax.get_xlim()
        in_view = network.centers[(left <= network.centers) & (network.centers <= right)]
        on_axis: dict[str, Any] = {
            "transform": ax.get_xaxis_transform(),
            "clip_on": False,
            "in_layout": False,
        }
        ax.plot(in_view, np.zeros_like(in_view), scalex=False, scaley=False, **on_axis, **look)
        return
    angles = np.linspace(0, 2 * np.pi, 65)
    ring = np.column_stack([np.cos(angles), np.sin(angles)])
    if network.input_scales is not None:
        ring *= network.input_scales
    rings = network.centers[:, None] + network.widths[:, None, None] * ring
    if network.radial in FADING:
        circles = LineCollection(list(rings), color=look["color"], lw=0.9, ls="--", zorder=3)
        ax.add_collection(circles, autolim=False)
    ax.plot(*network.centers.T, **look)


def plot_field(ax: Axes, function: Function, **style: Any) -> AxesImage:
    """Shade the plane by a function that maps points (N, 2) to one value each. Returns the image."""
    return _shade(ax, _over_plane(ax, function)[:, :, 0], **style)


def plot_regions(ax: Axes, scores: Function) -> None:
    """Tint the plane by predicted class, and draw the borders.

    `scores` maps points (N, 2) to one column per class, where the largest wins, or to a single column that is
    positive for the second of two classes.
    """
    values = _over_plane(ax, scores)
    if values.shape[2] == 1:
        values = np.dstack([np.zeros_like(values), values])
    n_classes = values.shape[2]
    _shade(ax, to_rgba_array(COLORS, alpha=0.16)[values.argmax(axis=2) % len(COLORS)])
    for k in range(1, n_classes):
        lead = values[:, :, k] - np.delete(values, k, axis=2).max(axis=2)
        if lead.min() < 0 < lead.max():
            ax.contour(*_grid(ax), lead, levels=[0], colors="black", linewidths=1.3)


def plot_table(ax: Axes, table: ArrayLike, decimals: int = 2) -> None:
    """Draw a small matrix with its entries written in, shaded by size. Rows and columns count from 1."""
    table = np.atleast_2d(table)
    n_rows, n_columns = table.shape
    edges = (0.5, n_columns + 0.5, n_rows + 0.5, 0.5)
    darkest = 2 * np.abs(table).max() or 1  # half the color map, so that black text stays legible
    ax.imshow(np.abs(table), vmin=0, vmax=darkest, extent=edges, aspect="auto")
    for (row, column), entry in np.ndenumerate(table):
        ax.text(column + 1, row + 1, f"{entry:z.{decimals}f}", ha="center", va="center", size=10)
    ax.set(xticks=range(1, n_columns + 1), yticks=range(1, n_rows + 1))


def _line(ax: Axes) -> Array:
    return np.linspace(*ax.get_xlim(), CURVE_POINTS).reshape(-1, 1)


def _grid(ax: Axes) -> tuple[Array, ...]:
    return tuple(
        np.meshgrid(np.linspace(*ax.get_xlim(), MAP_POINTS), np.linspace(*ax.get_ylim(), MAP_POINTS))
    )


def _over_plane(ax: Axes, function: Function) -> Array:
    points = np.stack(_grid(ax), axis=-1).reshape(-1, 2)
    return np.reshape(function(points), (MAP_POINTS, MAP_POINTS, -1))


def _shade(ax: Axes, values: Array, **style: Any) -> AxesImage:
    ax.set(xlim=ax.get_xlim(), ylim=ax.get_ylim())  # the map ends here, so the limits must not grow later
    look = {"origin": "lower", "aspect": ax.get_aspect(), "interpolation": "nearest", "zorder": 0, **style}
    return ax.imshow(values, extent=(*ax.get_xlim(), *ax.get_ylim()), **look)
