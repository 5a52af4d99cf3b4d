"""A lesson's figure as HTML that needs no Python, for the book's pages and for the slides."""

import base64
import io
from html import escape
from typing import Any

from nbformat import NotebookNode
from PIL import Image

from rbflib.teaching.playgrounds import static_html
from rbflib.teaching.playgrounds.page import linked


def is_picture(output: NotebookNode) -> bool:
    return "image/png" in output.get("data", {})


def has_figure(cell: NotebookNode) -> bool:
    return any(map(is_picture, cell.get("outputs", [])))


def is_explorer(cell: NotebookNode) -> bool:
    return has_figure(cell) and "explorer" in cell.metadata.get("tags", [])


def is_playground(cell: NotebookNode) -> bool:
    return has_figure(cell) and "playground" in cell.metadata.get("tags", [])


def alt_text(picture: NotebookNode) -> str:
    return str(picture.metadata.get("image/png", {}).get("alt", ""))


def frames_folder(lesson_stem: str) -> str:
    """Return the site's folder for a lesson's frames. In it, each explorer has one named by its cell's id."""
    return f"frames/{lesson_stem}"


def _image(picture: NotebookNode) -> str:
    png = base64.b64decode(picture.data["image/png"])
    image: Image.Image = Image.open(io.BytesIO(png))
    if explorer := picture.metadata.get("explorer"):  # its caption calls it a still, and here it is live
        image = image.crop((0, 0, image.width, explorer["height"]))
        image.save(cropped := io.BytesIO(), "png")
        png = cropped.getvalue()
    width, height = image.size
    address = f"data:image/png;base64,{base64.b64encode(png).decode()}"
    return f'<img alt="{escape(alt_text(picture))}" width="{width}" height="{height}" src="{address}">'


def _changed(state: Any, changes: Any) -> Any:
    """Return a playground's `state` with `changes` made, at any depth."""
    if not (isinstance(state, dict) and isinstance(changes, dict)):
        return changes
    if unknown := changes.keys() - state.keys():
        raise ValueError(f"the playground has no '{min(unknown)}', only {', '.join(state)}")
    return {**state, **{key: _changed(state[key], value) for key, value in changes.items()}}


def live_html(lesson_stem: str, cell: NotebookNode, root: str, changes: dict[str, Any] | None = None) -> str:
    """Return a stored cell's playground, explorer or plain pictures.

    `root` leads from the page to the top of the site, as "../" does. `changes` gives a playground another
    start than the stored one.
    """
    pictures = list(filter(is_picture, cell.get("outputs", [])))
    if not pictures:
        raise ValueError(f"{lesson_stem}, cell {cell.id}: it has no figure")
    if is_playground(cell):
        stored = pictures[-1].metadata["playground"]
        return static_html(stored["name"], _changed(stored["state"], changes or {}), alt_text(pictures[-1]))
    if changes:
        raise ValueError(f"cell {cell.id} is no playground, so its start cannot be changed")
    images = "".join(map(_image, pictures))
    if not is_explorer(cell):
        return images
    frame = escape(pictures[-1].metadata.get("explorer", {}).get("frame", ""))
    touch = f"{linked('touch')} modules.touch.letScrollPast(document.currentScript.parentElement);"
    return (
        f'<link rel="stylesheet" href="{root}_static/explorer.css">'
        f'<script src="{root}_static/explorer.js"></script>'
        f'<rbf-explorer data-prevent-swipe data-frame="{frame}">{images}'
        f"<script>(() => {{ {touch} }})();</script>"
        f'<script src="{root}{frames_folder(lesson_stem)}/{cell.id}/controls.js"></script></rbf-explorer>'
    )
