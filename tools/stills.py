"""Draw the playgrounds' still pictures for a notebook that was run with no browser open on it."""

import base64
import sys
from importlib import import_module
from importlib.util import find_spec

from nbformat import NotebookNode

from rbflib.teaching.playgrounds.page import script
from rbflib.teaching.still import captioned

UNDRAWN = (
    "The playground '{name}' has a new start, and its still picture holds only words. To draw it, put "
    "chromium on PATH, run `python start.py install browser`, and run this command again."
)


def playground_outputs(notebook: NotebookNode) -> list[NotebookNode]:
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    return [output for output in outputs if "playground" in output.get("metadata", {})]


def has_browser() -> bool:
    return bool(find_spec("playwright") and import_module("tools.browser").CHROMIUM)


def drawn(name: str, state: NotebookNode) -> str | None:
    """Return a playground's still in base 64, or None if there is no browser to draw it."""
    if not has_browser():
        return None
    from tools.browser import browser_page

    draw = f"state => {{ {script(name, 'notebook')} return modules.notebook.still(playground, css, state); }}"
    with browser_page() as page:
        page.set_content("<!doctype html>")
        png = base64.b64decode(page.evaluate(draw, state)["png"])
    return base64.b64encode(captioned(png)).decode()


def draw_stills(notebook: NotebookNode, before: NotebookNode) -> None:
    """Give each playground its picture. With no browser, one that starts as it did `before` keeps its own."""
    for output in playground_outputs(notebook):
        stored = output.metadata.playground
        same = [old for old in playground_outputs(before) if old.metadata.playground == stored]
        if png := drawn(stored.name, stored.state) or (same and same[0].data["image/png"]):
            output.data["image/png"] = png
        else:
            print(UNDRAWN.format(name=stored.name), file=sys.stderr)
