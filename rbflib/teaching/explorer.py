"""Explorers: a figure that follows a few controls.

The costly parts of a figure (layout, ticks, axis labels) are drawn once and kept as pixels. A frame restores
those pixels and draws only what lies inside the axes.
"""

import io
import threading
from collections.abc import Callable, Iterable
from html import escape
from typing import Any, TypeAlias

import ipywidgets as widgets
import matplotlib.pyplot as plt
import numpy as np
from IPython.display import display
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from PIL import Image

from rbflib.teaching.language import say
from rbflib.teaching.still import Still, captioned

REST_SECONDS = 0.2  # the still waits for a pause in a drag, which it would slow down
# A finger moves a slider only by its handle, so that a scroll can start on the track.
FOR_FINGERS = """<style>@media (pointer: coarse) {
.rbf-explorer .noUi-target { pointer-events: none; } .rbf-explorer .noUi-handle { pointer-events: auto; }
}</style>"""
Control: TypeAlias = widgets.SelectionSlider | widgets.ToggleButtons


def slider(label: str, values: Iterable[Any], start: Any = None) -> widgets.SelectionSlider:
    """Return a slider over numbers, which starts at the one nearest to `start`, or else at the first."""
    numbers = np.asarray(list(values))
    index = 0 if start is None else int(np.abs(numbers - start).argmin())
    # Three digits, but 1000.0 is written "1000" and not "1e+03".
    options = [(str(n) if isinstance(n, int) else f"{float(f'{n:.3g}'):zg}", n) for n in numbers.tolist()]
    return widgets.SelectionSlider(
        description=label,
        options=options,
        index=index,
        style={"description_width": "initial"},
        layout={"width": "340px"},
    )


def choice(label: str, options: Iterable[Any], start: Any = None) -> widgets.ToggleButtons:
    """Return a row of buttons, one for each option, which starts at `start` or else at the first."""
    options = list(options)
    return widgets.ToggleButtons(
        description=label,
        options=options,
        index=0 if start is None else options.index(start),
        style={"description_width": "initial", "button_width": "auto"},
    )


class Explorer:
    """A figure, its controls, and the function that draws on it. `explore` makes and shows one."""

    def __init__(
        self, draw: Callable[..., object], axes: Any, alt: str, controls: dict[str, Control]
    ) -> None:
        self.draw, self.alt, self.controls = draw, alt, controls
        self.axes: list[Axes] = list(np.ravel(axes))
        self._figure: Any = np.ravel(axes)[0].figure
        plt.close(self._figure)  # or the notebook would show it a second time
        self._canvas = FigureCanvasAgg(self._figure)
        self._fixed = {artist for ax in self.axes for artist in ax.get_children()}
        self._keep_background()
        self._still: Still | None = None
        self._rest: threading.Timer | None = None

        self.image = widgets.Image(value=self.frame(), layout={"align_self": "flex-start"})
        self.failure = widgets.HTML()
        rows = widgets.HBox(list(controls.values()), layout={"flex_flow": "row wrap", "grid_gap": "0 24px"})
        style = widgets.HTML(FOR_FINGERS, layout={"display": "none"})
        self.widget = widgets.VBox([rows, self.image, self.failure, style])
        self.widget.add_class("rbf-explorer")
        for control in controls.values():
            control.observe(self._follow, names="value")

    def frame(self) -> bytes:
        """Return the picture for the controls' present values, as PNG."""
        self._redraw()
        self._canvas.restore_region(self._background)
        for ax, limits in zip(self.axes, self._limits, strict=True):
            if ax.axis() != limits:
                raise ValueError("draw changed the limits of its axes. Set them once, before explore.")
            for artist in sorted(_contents(ax), key=Artist.get_zorder):
                ax.draw_artist(artist)
        png = io.BytesIO()
        Image.fromarray(np.asarray(self._canvas.buffer_rgba())).convert("RGB").save(
            png, "png", compress_level=1
        )
        return png.getvalue()

    def _redraw(self) -> None:
        """Take away what `draw` added last time, and call it again."""
        for ax in self.axes:
            for artist in set(ax.get_children()) - self._fixed:
                artist.remove()
            ax.containers.clear()
            ax.set_prop_cycle(None)
        self.draw(*self.axes, **{name: control.value for name, control in self.controls.items()})

    def _keep_background(self) -> None:
        """Lay the figure out around a first frame, fix that layout, and keep the pixels that never change."""
        self._redraw()
        self._canvas.draw()
        self._figure.set_layout_engine("none")
        self._limits = [ax.axis() for ax in self.axes]
        for ax in self.axes:
            ax.set_autoscale_on(False)
        contents = [artist for ax in self.axes for artist in _contents(ax) if artist.get_visible()]
        places = {ax.title: ax.title.get_position() for ax in self.axes}
        plt.setp(contents, visible=False)
        self._canvas.draw()
        self._background = self._canvas.copy_from_bbox(self._figure.bbox)
        plt.setp(contents, visible=True)
        for title, place in places.items():  # matplotlib misplaces a title while it is hidden
            title.set_position(place)

    def _follow(self, _change: object) -> None:
        try:
            self.image.value = self.frame()
            self.failure.value = ""
        except Exception as error:  # Jupyter would hide it in a log, and leave a stale picture with no word
            words = escape(say("The picture could not be drawn."))
            self.failure.value = f"<b>{words}</b> {escape(repr(error))}"
            raise
        if self._rest:
            self._rest.cancel()
        if self._still:
            self._rest = threading.Timer(REST_SECONDS, self._leave, (self._still, *self._on_show()))
            self._rest.start()

    def _on_show(self) -> tuple[bytes, str, dict[str, Any]]:
        """Return the frame, its settings in words, and what the book needs to know of it."""
        controls = self.controls.values()
        settings = ", ".join(f"{control.description}: {control.label}" for control in controls)
        name = "-".join(str(control.index) for control in controls)
        return bytes(self.image.value), settings, {"frame": name, "height": int(self._figure.bbox.height)}

    @staticmethod
    def _leave(still: Still, frame: bytes, settings: str, stored: dict[str, Any]) -> None:
        still.update(captioned(frame, settings), settings, explorer=stored)

    def _ipython_display_(self) -> None:
        frame, settings, stored = self._on_show()
        self._still = Still(self.widget, {}, captioned(frame, settings), self.alt, explorer=stored)


def _contents(ax: Axes) -> list[Artist]:
    """Return all that a frame draws anew: the title, the legend and whatever was plotted."""
    legend = ax.get_legend()
    plotted = [*ax.images, *ax.collections, *ax.patches, *ax.lines, *ax.texts, *ax.artists]
    return [*plotted, ax.title, *([legend] if legend else [])]


def explore(draw: Callable[..., object], axes: Any, alt: str, **controls: Control) -> None:
    """Show `controls` above a figure, and call ``draw(*axes, **values)`` whenever one of them moves.

    What is on the axes beforehand stays. What `draw` plots is taken away before the next frame. It may set a
    title, but the limits, ticks and axis labels remain those of the first frame. `alt` describes that frame.
    """
    display(Explorer(draw, axes, alt, controls))
