"""A playground in a notebook: the live widget, its still picture, and the way back to Python."""

import base64
import json
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.axes import Axes

from rbflib.network import RBFNetwork
from rbflib.teaching.playgrounds.page import widget_module
from rbflib.teaching.still import Still, captioned


class Playground:
    """Show NAME.js, starting from `state`, which `alt` describes.

    `state` may hold arrays and networks. They become plain JSON. The browser draws the still picture, at the
    start and after each change. Until it has, the still holds only `alt`.
    """

    def __init__(self, name: str, alt: str, **state: Any) -> None:
        self.name, self.alt, undrawn = name, alt, captioned(None, alt)
        self.start: dict[str, Any] = json.loads(json.dumps(state, default=_plain, allow_nan=False))
        # Twelve digits, so that another processor stores the same.
        start = json.loads(json.dumps(self.start), parse_float=lambda text: float(f"{float(text):.12g}"))
        self.widget = _widget(name, alt=alt, start=self.start, state=self.start)
        _, for_colab = self.widget._repr_mimebundle_()
        self._still = Still(self.widget, for_colab, undrawn, alt, playground={"name": name, "state": start})
        self.widget.on_msg(self._keep_picture)

    def _keep_picture(self, _widget: Any, picture: dict[str, str], _buffers: Any) -> None:
        moved = self.state != self.start
        self._still.update(captioned(base64.b64decode(picture["png"])), picture["words"] if moved else None)

    @property
    def state(self) -> dict[str, Any]:
        """All that the playground holds, as the reader last left it."""
        return self.widget.state

    @property
    def network(self) -> RBFNetwork:
        """The network on show, as the reader last left it."""
        return as_network(self.state)

    def _ipython_display_(self) -> None:
        """It is on show already, so a cell that ends with `play(...)` prints nothing more."""


def taken_from(ax: Axes) -> dict[str, Any]:
    """Return the limits and the labels of `ax`, and close its figure, since the browser does the drawing."""
    plt.close(ax.figure.figure)
    return {"x": ax.get_xlim(), "y": ax.get_ylim(), "xlabel": ax.get_xlabel(), "ylabel": ax.get_ylabel()}


def as_network(state: dict[str, Any]) -> RBFNetwork:
    """Return the network that a playground's state holds."""
    parts = dict(state["network"])
    if not parts["centers"]:  # an empty list has lost its shape
        parts.update(centers=np.empty((0, len(state["X"][0]))), weights=np.empty((0, len(parts["bias"]))))
    return RBFNetwork(**parts)


def _plain(value: Any) -> Any:
    if not isinstance(value, RBFNetwork):
        return value.tolist()
    if value.normalized or value.input_scales is not None:
        raise ValueError("A playground cannot show a network that is normalized or has input scales.")
    parts = ("centers", "widths", "weights", "bias", "radial", "linear")
    return {part: getattr(value, part) for part in parts if getattr(value, part) is not None}


def _widget(name: str, **values: Any) -> Any:
    # Imported here, so that a page can be built without them.
    import anywidget
    import traitlets

    class PlaygroundWidget(anywidget.AnyWidget):
        _esm = widget_module(name)
        alt = traitlets.Unicode().tag(sync=True)
        start = traitlets.Dict().tag(sync=True)
        state = traitlets.Dict().tag(sync=True)

    return PlaygroundWidget(**values)
