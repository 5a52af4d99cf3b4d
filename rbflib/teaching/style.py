"""The course's one look: its colors, the size of its figures, and how a figure is shown."""

import base64
import io
from typing import Any

import matplotlib.pyplot as plt
from cycler import cycler
from IPython.display import display

# Okabe and Ito's palette, with a deeper red. With deuteranopia its pink looks like its green, so where colors
# must tell groups apart, a purple takes the pink's place.
BLUE, ORANGE, GREEN, RED, PINK, SKY = "#0072B2", "#E69F00", "#009E73", "#C44400", "#CC79A7", "#56B4E9"
GRAY, PURPLE = "#666666", "#6A1B6A"
COLORS = (BLUE, ORANGE, GREEN, PURPLE, RED, SKY)
MARKERS = ("o", "^", "s", "D", "v", "P")

STYLE: dict[Any, Any] = {
    "figure.dpi": 100,
    "figure.facecolor": "white",
    "font.size": 11,
    "axes.titlesize": 11,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.prop_cycle": cycler(color=COLORS),
    "image.cmap": "Blues",
    "legend.fontsize": 10,
    "legend.framealpha": 0.9,
    "legend.edgecolor": "none",
    "lines.linewidth": 2,
    "lines.markersize": 5,
}


def panels(columns: int = 1, rows: int = 1, size: tuple[float, float] | None = None, **options: Any) -> Any:
    """Start a figure in the course's style, and return its axes as `plt.subplots` does.

    `size` is in inches. `options`, such as ``sharey=True``, go to `plt.subplots`.
    """
    plt.rcParams.update(STYLE)
    height = (3.6 if columns < 3 else 3.1) if rows == 1 else 2.6 * rows
    size = size or (7.0 if columns == 1 else 9.0, height)
    return plt.subplots(rows, columns, figsize=size, layout="constrained", **options)[1]


def picture_bundle(png: bytes, alt: str) -> tuple[dict[str, Any], dict[str, Any]]:
    """Return the data and the metadata of a notebook output that holds a picture and its description."""
    return {"image/png": base64.b64encode(png).decode(), "text/plain": alt}, {"image/png": {"alt": alt}}


def show(alt: str) -> None:
    """Show the current figure, as `plt.show` does, with `alt` as its description for screen readers."""
    figure, png = plt.gcf(), io.BytesIO()
    figure.savefig(png, format="png", metadata={"Software": None}, pil_kwargs={"optimize": True})
    plt.close(figure)
    data, metadata = picture_bundle(png.getvalue(), alt)
    display(data, metadata=metadata, raw=True)
