"""The still picture that a saved notebook keeps of a live one.

A widget dies with its kernel. So a live picture is two outputs: the widget, and a still that follows it,
hidden behind an empty widget. When the notebook is saved, rbf_jupyter takes out both widgets.
"""

import io
import textwrap
from typing import Any

import ipywidgets as widgets
from IPython.display import display, update_display
from matplotlib.font_manager import findfont
from PIL import Image, ImageDraw, ImageFont

from rbflib.teaching.language import later, say
from rbflib.teaching.style import picture_bundle

WIDGET_VIEW = "application/vnd.jupyter.widget-view+json"
HOW_TO_WAKE = later(
    "This is a still picture. To wake it, run the notebook down to this cell. It will start afresh."
)
AS_LEFT = later("At the start: <start> As you left it: <now>")
LINE_PIXELS, LETTER_PIXELS = 20, 7


def captioned(png: bytes | None, *sentences: str) -> bytes:
    """Return a picture, or with None only its caption: `sentences`, and how to wake it."""
    picture = Image.open(io.BytesIO(png)) if png else Image.new("RGB", (700, 0))
    width, height = picture.size
    lines = [
        line
        for text in (*sentences, say(HOW_TO_WAKE))
        for line in textwrap.wrap(text, width // LETTER_PIXELS)
    ]
    whole = Image.new("RGB", (width, height + LINE_PIXELS * len(lines) + 8), "#f3f5f7")
    whole.paste(picture)
    pen, font = ImageDraw.Draw(whole), ImageFont.truetype(findfont("DejaVu Sans"), 13)
    for row, line in enumerate(lines):
        pen.text((width / 2, height + 6 + LINE_PIXELS * row), line, "#111111", font, anchor="ma")
    whole.save(result := io.BytesIO(), "png")
    return result.getvalue()


def _view(widget: Any) -> dict[str, Any]:
    # Written out, as ipywidgets 7 has no method for it.
    return {WIDGET_VIEW: {"version_major": 2, "version_minor": 0, "model_id": widget.model_id}}


class Still:
    """Show `widget`, with `png` as its still. `for_widget` and `stored` are the two outputs' metadata."""

    def __init__(self, widget: Any, for_widget: dict[str, Any], png: bytes, alt: str, **stored: Any) -> None:
        self._cover, self._alt, self._stored = widgets.Box(layout={"display": "none"}), alt, stored
        display(_view(widget), metadata={**for_widget, "has_still": True}, raw=True)
        data, metadata = self._output(png, alt)
        display(data, metadata=metadata, raw=True, display_id=self._cover.model_id)

    def update(self, png: bytes, now: str | None, **stored: Any) -> None:
        """Replace the picture. `now` describes it, unless it shows the start."""
        self._stored |= stored
        data, metadata = self._output(png, say(AS_LEFT, start=self._alt, now=now) if now else self._alt)
        update_display(data, metadata=metadata, raw=True, display_id=self._cover.model_id)

    def _output(self, png: bytes, alt: str) -> tuple[dict[str, Any], dict[str, Any]]:
        data, metadata = picture_bundle(png, alt)
        return {**_view(self._cover), **data}, {**metadata, **self._stored}
