"""Drive a playground in a browser as a reader does, and read what it draws. For tests and the benchmark."""

import re
from pathlib import Path
from typing import Any

import nbformat
import numpy as np
from playwright.sync_api import Locator, Page

from rbflib import RBFNetwork
from rbflib._support.checks import Array
from rbflib.teaching.playgrounds import static_html
from rbflib.teaching.playgrounds.playground import as_network
from tools import lessons
from tools.browser import swipe
from tools.stills import playground_outputs

PAGE = """<!doctype html><html lang="en"><meta charset="utf-8"><title>Playground</title>
<meta name="viewport" content="width=device-width, initial-scale=1"><body>{}</body></html>"""
NUMBER = re.compile(r"-?\d+\.?\d*(?:e[-+]?\d+)?")
# The corner and the size of a plot's axes on the screen, its size before any scaling, and its limits.
FRAME = """node => {
    const marks = node.closest(".rbf-plot").querySelector(".rbf-marks");
    const {a, d, e, f} = marks.getScreenCTM(), size = [marks.width.baseVal.value, marks.height.baseVal.value];
    return [[e, f], [a, d], size, ...["x", "y"].map(axis => marks.dataset[axis].split(" ").map(Number))];
}"""
# A timer that ticks only when told to, so that a whole run takes no waiting and one painted frame.
HELD_TIMER = """() => {
    window.clearInterval = () => { window.tick = null; };
    window.setInterval = tick => { window.tick = tick; return 1; };
}"""


def stored_playgrounds() -> dict[str, dict[str, Any]]:
    """Return the name and the state of each playground in the lessons, under a key such as "01-bumps"."""
    return {
        f"{lesson.name[:2]}-{output.metadata.playground.name}": output.metadata.playground
        for lesson in lessons()
        for output in playground_outputs(nbformat.read(lesson, as_version=nbformat.NO_CONVERT))
    }


class Player:
    """The first playground on a page. Points are in the data's coordinates."""

    def __init__(self, page: Page) -> None:
        self.page, self.root = page, page.locator(".rbf-playground").first

    @classmethod
    def open(cls, page: Page, folder: Path, name: str, state: dict[str, Any]) -> "Player":
        """Write a page with one playground into `folder`, and open it from the disk."""
        (path := folder / f"{name}.html").write_text(PAGE.format(static_html(name, state)), encoding="utf-8")
        page.goto(path.as_uri())
        return cls(page)

    @property
    def state(self) -> dict[str, Any]:
        """What Python would have been told. Only on a page with no kernel."""
        return self.root.evaluate("root => root.parentElement.state")

    @property
    def network(self) -> RBFNetwork:
        return as_network(self.state)

    @property
    def status(self) -> str:
        return self.root.locator(".rbf-status").inner_text().replace("\xa0", " ")

    def handle(self, name: str) -> Locator:
        return self.root.locator(f".rbf-handle[aria-label='{name}']")

    def first_handle(self) -> Locator:
        """Return the first handle that can be dragged, or else the first that can be clicked."""
        movable = self.root.locator(".rbf-handle[role=slider]")
        return (movable if movable.count() else self.root.locator(".rbf-handle")).first

    def click(self, button: str, times: int = 1) -> None:
        self.root.get_by_role("button", name=button, exact=True).click(click_count=times)

    def play_to_the_end(self) -> None:
        """Press Play, and wait until it stops by itself."""
        self.page.evaluate(HELD_TIMER)
        self.click("Play")
        self.page.evaluate("() => { while (window.tick) window.tick(); }")

    def slide(self, label: str, part: float) -> None:
        """Click a slider at `part` of its length, from 0 to 1."""
        slider = self.root.get_by_role("slider", name=label, exact=True)
        width, height = slider.evaluate("node => [node.offsetWidth, node.offsetHeight]")
        slider.click(position={"x": 1 + part * (width - 2), "y": height / 2})

    def drag(self, name: str, to: Any, touch: bool = False) -> None:
        """Drag a handle to a point, with the mouse or a finger."""
        handle = self.handle(name)
        handle.evaluate("node => node.closest('.rbf-plot').scrollIntoView({block: 'center'})")
        box = handle.evaluate("node => node.getBoundingClientRect().toJSON()")
        start = [box["x"] + box["width"] / 2, box["y"] + box["height"] / 2]
        path = np.linspace(start, self._on_screen(handle, to), 4).tolist()
        if touch:
            swipe(self.page, path)
        else:
            self.page.mouse.move(*path[0])
            self.page.mouse.down()
            self.page.mouse.move(*path[-1], steps=3)
            self.page.mouse.up()
        self.page.evaluate("new Promise(requestAnimationFrame)")

    def tap(self, point: Any, plot: int = 0) -> None:
        """Click at a point of a plot."""
        self.page.mouse.click(*self._on_screen(self.root.locator(".rbf-plot").nth(plot), point))

    def drawn(self, name: str) -> Array:
        """Return the points of the lines or markers with this name, as they are on the screen."""
        marks = self.root.locator(f"[data-name='{name}']")
        places = marks.evaluate_all("all => all.map(m => m.getAttribute('transform') ?? m.getAttribute('d'))")
        pixels = np.array(NUMBER.findall(" ".join(place.split("scale")[0] for place in places)), dtype=float)
        _, _, size, x, y = marks.first.evaluate(FRAME)
        return [x[0], y[1]] + pixels.reshape(-1, 2) / size * [x[1] - x[0], y[0] - y[1]]

    def written(self, name: str) -> list[float]:
        """Return the last number in each of the texts with this name."""
        texts = self.root.locator(f"text[data-name='{name}']").all_text_contents()
        return [numbers(text)[-1] for text in texts]

    def titles(self) -> list[str]:
        return self.root.locator(".rbf-title").all_text_contents()

    def _on_screen(self, within: Locator, point: Any) -> list[float]:
        corner, scale, size, x, y = map(np.array, within.evaluate(FRAME))
        parts = (np.array(point) - [x[0], y[1]]) / [x[1] - x[0], y[0] - y[1]]
        return (corner + scale * size * parts).tolist()


def numbers(text: str) -> list[float]:
    """Return the numbers in a text. Subscripts are not numbers."""
    return [float(number) for number in NUMBER.findall(text.replace("−", "-"))]
