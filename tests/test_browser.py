"""The course as a student meets it: JupyterLab in Chromium."""

import base64
import io
import re
import shutil
import time
import urllib.error
import urllib.request
from pathlib import Path

import nbformat
import numpy as np
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook
from PIL import Image

from tools import lessons
from tools.refresh import KERNEL

browser = pytest.importorskip(
    "tools.browser", reason="the browser tests need: python start.py install browser"
)
pytestmark = [pytest.mark.slow, pytest.mark.skipif(not browser.CHROMIUM, reason=browser.NO_CHROMIUM)]

ERRORS = "[data-mime-type$='.stderr'], [data-mime-type$='.error'], .jupyter-widgets-error-widget, mjx-merror"

TWO_CONTROLS = """
from rbflib.teaching import choice, explore, panels, slider
ax = panels()
ax.set(xlim=(-1, 11))
explore(lambda ax, x, mark: ax.plot(x, 0, mark), ax, "A mark.",
        x=slider("x", range(11)), mark=choice("mark", ["o", "s"]))
"""

SLOW_EXPLORER = """
import time
from rbflib.teaching import explore, panels, slider
def draw(ax, x):
    time.sleep(0.3)
    ax.plot(x, 0, "o")
    with open("frames.txt", "a") as frames:
        print(x, file=frames)
ax = panels()
ax.set(xlim=(0, 200))
explore(draw, ax, "A dot.", x=slider("x", range(201)))
"""

PLAYGROUND = """
from rbflib import RBFNetwork
from rbflib.teaching import panels
from rbflib.teaching.playgrounds import bumps
ax = panels()
ax.set(xlim=(0, 10), ylim=(-3, 3))
yours = bumps.play(ax, RBFNetwork([[4]], 1, [[2]], [0]), [1, 5], [0, 1], "One bump.")
"""


@pytest.fixture(scope="module")
def course():
    with browser.running_course() as folder_and_address:
        yield folder_and_address


@pytest.fixture
def page():
    with browser.browser_page() as page:
        yield page


def wait_for(condition, failure):
    deadline = time.monotonic() + 60
    while not (result := condition()):
        assert time.monotonic() < deadline, failure
        time.sleep(0.05)
    return result


def drag(page, slider, to, steps=1):
    """Drag a slider's handle to just past its left end (0) or its right end (1)."""
    slider.locator(".noUi-handle").hover()
    track = slider.locator(".noUi-base").bounding_box()
    page.mouse.down()
    page.mouse.move(track["x"] - 5 + to * (track["width"] + 10), track["y"], steps=steps)
    page.mouse.up()


def moves(page, explorer):
    """Make one move after another, each of which takes a control to a new position."""
    for slider in explorer.locator(".widget-slider").all():
        handle = slider.locator(".noUi-handle")
        at_left = float(handle.get_attribute("aria-valuenow")) == 0
        yield drag(page, slider, to=int(at_left))
        yield drag(page, slider, to=int(not at_left))
        yield slider.locator(".noUi-base").click()  # the middle, where the other controls have an effect
    for buttons in explorer.locator(".widget-toggle-buttons").all():
        others = buttons.locator("button:not(.mod-active)").element_handles()
        for button in [*others, buttons.locator("button.mod-active").element_handle()]:
            yield button.click()


def test_the_course_opens_at_lesson_00_and_only_with_its_token(course, page):
    _, address = course
    page.goto(address)
    browser.expect(page.locator(".jp-Notebook h1").first).to_contain_text("00")
    browser.expect(page.locator("#jp-main-statusbar")).to_contain_text("Idle")
    assert page.get_by_text("Jupyter news").count() == 0
    without_proxies = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    with pytest.raises(urllib.error.HTTPError, match="403"):
        without_proxies.open(address.split("/lab/")[0] + "/api/contents")


def test_the_formula_sheet_opens_typeset(course, page):
    browser.open_notebook(page, course[1], "formulas.md")
    browser.expect(page.locator(".jp-MarkdownViewer mjx-container").first).to_be_visible()
    assert page.locator(ERRORS).count() == 0


def stored_pictures(notebook):
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    return [output for output in outputs if "image/png" in output.get("data", {})]


def test_every_lesson_is_typeset_and_shows_its_stored_pictures(course, page):
    """All in one notebook, since JupyterLab is slow to start. Two cells a lesson, as cells are costly."""
    folder, address = course
    notebook = new_notebook(metadata={"kernelspec": KERNEL})
    for lesson in lessons():
        cells = nbformat.read(lesson, as_version=4).cells
        prose = "\n\n".join(cell.source for cell in cells if cell.cell_type == "markdown")
        outputs = [output for cell in cells for output in cell.get("outputs", [])]
        notebook.cells += [new_markdown_cell(prose), new_code_cell(outputs=outputs)]
    nbformat.write(notebook, folder / "all.ipynb")
    browser.open_notebook(page, address, "all.ipynb")
    browser.expect(page.locator(".jp-OutputArea img")).to_have_count(len(stored_pictures(notebook)))
    with_formulas = sum("$" in cell.source for cell in notebook.cells)
    browser.expect(page.locator(".jp-MarkdownCell:has(mjx-container)")).to_have_count(with_formulas)
    assert page.locator(ERRORS).all_text_contents() == []
    shown = " ".join(page.locator(".jp-MarkdownCell .jp-RenderedMarkdown").all_text_contents())
    assert re.findall(r".{0,30}\$.{0,30}", shown) == []  # a formula that was left as it is typed


def test_a_saved_lesson_keeps_its_pictures_under_plain_jupyter_lab(page, tmp_path):
    lesson = Path(shutil.copy(lessons()[0], tmp_path))
    n_pictures = len(stored_pictures(nbformat.read(lesson, as_version=4)))
    plain = ["jupyterlab", "--allow-root"]
    with browser.running_server(plain, tmp_path, tmp_path) as address:
        browser.open_notebook(page, address, lesson.name)
        browser.run_all(page)
        browser.expect(page.locator(".rbf-explorer img")).to_be_visible()
        save(page)
        browser.expect(page.locator(".rbf-explorer .widget-slider")).to_be_visible()  # saving leaves it alive
        page.goto("about:blank")
    assert "version" in nbformat.read(lesson, as_version=4).metadata.language_info  # as JupyterLab saves it

    with browser.running_server(plain, tmp_path, tmp_path) as address:
        browser.open_notebook(page, address, lesson.name)
        browser.expect(page.locator("#jp-main-statusbar")).to_contain_text("Idle")
        assert page.get_by_text(re.compile("Error displaying widget|Loading widget")).count() == 0
        browser.expect(page.locator(".jp-OutputArea img")).to_have_count(n_pictures)


def test_a_lesson_runs_and_both_kinds_of_control_respond(course, page):
    """Lesson 05, and an explorer after it. `start.py test` moves the lessons' own explorers under nbval."""
    folder, address = course
    notebook = nbformat.read(lessons()[5], as_version=4)
    notebook.cells.append(new_code_cell(TWO_CONTROLS))
    nbformat.write(notebook, folder / "controls.ipynb")
    browser.open_notebook(page, address, "controls.ipynb")
    browser.run_all(page)
    assert page.locator(ERRORS).all_text_contents() == []
    page.get_by_role("button", name="Assign", exact=True).click()
    browser.expect(page.locator(".rbf-status")).to_contain_text("cluster: 250")
    # The live playground has one picture fewer, and the explorer one more.
    browser.expect(page.locator(".jp-OutputArea img")).to_have_count(len(stored_pictures(notebook)))
    explorers = page.locator(".rbf-explorer")
    assert explorers.locator(".widget-slider").count() and explorers.locator(".widget-toggle-buttons").count()

    for explorer in explorers.all():
        explorer.scroll_into_view_if_needed()
        image = explorer.locator("img")
        shown = wait_for(lambda image=image: browser.picture_digest(image), "the explorer has no picture")
        for number, _ in enumerate(moves(page, explorer)):
            shown = wait_for(
                lambda image=image, old=shown: (new := browser.picture_digest(image)) != old and new,
                f"move {number} left the picture unchanged",
            )
            assert "could not be drawn" not in explorer.inner_text()
    assert page.locator(ERRORS).all_text_contents() == []
    browser.choose(page, "Kernel", "kernelmenu:shutdown")


def test_dragging_fast_queues_no_stale_frames(course, page):
    folder, address = course
    notebook = new_notebook(cells=[new_code_cell(SLOW_EXPLORER)], metadata={"kernelspec": KERNEL})
    nbformat.write(notebook, folder / "slow.ipynb")
    browser.open_notebook(page, address, "slow.ipynb")
    browser.run_all(page)

    def frames():
        return (folder / "frames.txt").read_text().split()

    drag(page, page.locator(".widget-slider"), to=1, steps=100)
    drawn_at_release = len(frames())
    wait_for(lambda: frames()[-1] == "200", "the last position was never drawn")
    assert len(frames()) - drawn_at_release <= 3  # the frame under way, and the last position


def save(page):
    """Press Ctrl+S, and wait for the checkpoint that ends a save. Until then JupyterLab ignores another."""
    with page.expect_response(lambda got: got.request.method == "POST" and "/checkpoints" in got.url) as end:
        page.keyboard.press("ControlOrMeta+s")
    end.value.finished()


def pixels_of(png):
    return np.asarray(Image.open(io.BytesIO(base64.b64decode(png))))


def test_python_reads_what_was_dragged_and_the_reopened_notebook_shows_it(course, page):
    from tools.playgrounds import Player

    folder, address = course
    sources = [PLAYGROUND, "print(yours.network.centers.round(1))", TWO_CONTROLS]
    notebook = new_notebook(cells=list(map(new_code_cell, sources)), metadata={"kernelspec": KERNEL})
    nbformat.write(notebook, folder / "play.ipynb")
    browser.open_notebook(page, address, "play.ipynb")
    browser.run_all(page)
    page.locator(".widget-toggle-buttons").get_by_text("s", exact=True).click()
    player = Player(page)
    peak = player.handle("peak of unit 1")
    player.drag("peak of unit 1", (7, 1))
    peak.press("Shift+ArrowRight")  # a twentieth of the axis
    peak.press("ArrowDown")  # JupyterLab would go to the next cell
    page.locator(".jp-Cell .cm-content").nth(1).press("ControlOrMeta+Enter")
    browser.expect(page.locator(".jp-OutputArea").nth(1)).to_contain_text("[[7.5]]")
    player.click("Add a unit")
    peak.focus()

    def saved_as_left():
        save(page)  # with the focus in the playground
        pictures = stored_pictures(nbformat.read(folder / "play.ipynb", as_version=4))
        bumps, mark = (picture.metadata["image/png"]["alt"] for picture in pictures)
        return "v₂" in bumps and mark.endswith("x: 0, mark: s") and pictures

    pictures = wait_for(saved_as_left, "the saved pictures are still those of the start")
    browser.expect(peak).to_be_focused()  # a new still does not draw the live picture again
    browser.expect(page.locator(".jp-OutputArea img")).to_have_count(1)  # the explorer's own
    assert all(set(picture.data) == {"image/png", "text/plain"} for picture in pictures)
    assert pictures[0].metadata.playground.state.network.centers == [[4]]  # the book starts from this
    assert pictures[1].metadata.explorer.frame == "0-1"
    green = (pixels_of(pictures[0].data["image/png"]) == (0, 158, 115)).all(axis=2).sum(axis=0)
    peaks = np.flatnonzero(green >= 10) / len(green)  # the columns that cross a peak's dot
    assert (abs(peaks - 0.75) < 0.02).any() and not (abs(peaks - 0.42) < 0.05).any()

    player.root.get_by_role("button", name="Add a unit").press("Shift+Enter")  # runs the cell
    browser.expect(page.locator(".jp-InputPrompt").first).to_have_text("[5]:")
    browser.expect(player.root.locator(".rbf-handle[aria-label^=peak]")).to_have_count(1)
    assert page.locator(ERRORS).all_text_contents() == []
    browser.choose(page, "Kernel", "kernelmenu:shutdown")

    shutil.copy(folder / "play.ipynb", folder / "reopened.ipynb")
    browser.open_notebook(page, address, "reopened.ipynb")
    images = page.locator(".jp-OutputArea img")
    browser.expect(images).to_have_count(2)
    shown = [image.get_attribute("src").partition(",")[2] for image in images.all()]
    assert shown == [picture.data["image/png"] for picture in pictures]
    assert page.get_by_text(re.compile("Error displaying widget|Loading widget")).count() == 0


def test_a_finger_on_the_track_of_an_explorers_slider_leaves_it_alone(course, page):
    folder, address = course
    notebook = new_notebook(cells=[new_code_cell(TWO_CONTROLS)], metadata={"kernelspec": KERNEL})
    nbformat.write(notebook, folder / "finger.ipynb")
    browser.open_notebook(page, address, "finger.ipynb")
    browser.run_all(page)
    page.context.new_cdp_session(page).send("Emulation.setTouchEmulationEnabled", {"enabled": True})
    handle = page.locator(".noUi-handle")

    def swipe(*offsets):
        handle.hover()  # which waits until the page has stopped scrolling
        box = handle.bounding_box()
        x, y = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
        browser.swipe(page, [(x + right, y - up) for right, up in offsets])

    swipe((120, 0), (120, 30), (120, 60))
    assert float(handle.get_attribute("aria-valuenow")) == 0
    swipe((0, 0), (100, 0), (400, 0))
    browser.expect(page.locator(".widget-readout")).to_have_text("10")
    browser.choose(page, "Kernel", "kernelmenu:shutdown")
