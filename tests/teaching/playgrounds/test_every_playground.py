"""What all playgrounds share: a phone's screen, touch, the keyboard, Reset, the dark theme and paper."""

import io
import shutil
import subprocess

import numpy as np
import pytest
from numpy.testing import assert_allclose
from PIL import Image

pytestmark = pytest.mark.slow
# With the results, since moving an example that is no support vector rightly changes no mark.
DRAWING = "root => [...root.querySelectorAll('.rbf-marks, .rbf-status')].map(part => part.innerHTML).join()"


@pytest.fixture(scope="module", autouse=True)
def phone(chromium):
    chromium.set_viewport_size({"width": 360, "height": 640})
    chromium.context.new_cdp_session(chromium).send("Emulation.setTouchEmulationEnabled", {"enabled": True})


def test_each_fits_a_phone_answers_the_keyboard_and_resets(play, stored):
    assert len(stored) >= 3
    for key in stored:
        player = play(key)
        assert player.page.evaluate("document.documentElement.scrollWidth") <= 360, key
        assert player.root.bounding_box()["height"] <= 640, key
        first = player.root.evaluate(DRAWING)
        player.page.evaluate("addEventListener('keydown', () => document.title = 'the slide would turn')")
        handle = player.first_handle()
        handle.press("ArrowRight" if handle.get_attribute("role") == "slider" else "Enter")
        handle.press("ArrowUp")
        assert player.root.evaluate(DRAWING) != first, key
        assert player.page.title() == "Playground"
        assert player.root.bounding_box()["height"] <= 640, key
        player.root.get_by_text("Reset", exact=True).press("Enter")
        assert player.root.evaluate(DRAWING) == first, key
        assert "NaN" not in first, key


def test_a_finger_drags_on_a_scaled_slide_and_does_not_scroll(play):
    player = play("01-bumps")
    player.page.evaluate("document.body.style.cssText = 'transform: scale(0.8); padding-bottom: 900px'")
    player.drag("peak of unit 1", (21, 30), touch=True)
    net = player.network
    assert_allclose([net.centers[0, 0], net.weights[0, 0]], [21, 30], atol=0.5)


def test_a_finger_takes_the_nearest_of_two_handles_that_overlap(play):
    player = play("01-bumps")
    player.drag("peak of unit 1", (57, 0), touch=True)  # now under the bias's handle
    player.drag("peak of unit 1", (21, -100), touch=True)
    net = player.network
    assert_allclose([net.centers[0, 0], net.weights[0, 0], net.bias[0]], [21, -100, 0], atol=0.5)


def test_only_the_keys_that_a_control_uses_are_kept_from_the_page(play):
    player = play("01-bumps")
    player.page.evaluate(
        "heard = []; addEventListener('keydown', it => it.defaultPrevented || heard.push(it.key))"
    )
    start = player.state
    for control, passed, kept in [
        (
            player.handle("bias"),
            ["Control+s", "Shift+Enter", "Control+ArrowUp", "Enter", "b"],
            "Shift+ArrowUp",
        ),
        (player.root.locator("input"), ["Control+s", "Shift+Enter", "Escape"], "End"),
        (player.root.locator("button").first, ["Control+s", "ArrowDown", "Tab"], "Enter"),
    ]:
        for key in passed:
            control.press(key)
            assert player.page.evaluate("heard.splice(0).at(-1)") == key.split("+")[-1]
        assert player.state == start
        control.press(kept)
        assert set(player.page.evaluate("heard.splice(0)")) <= {"Shift"}
        assert start != (start := player.state)


def test_a_scroll_that_starts_on_a_slider_leaves_it_and_the_run_alone(play):
    from tools.browser import swipe

    player = play("05-two_stage")
    player.page.evaluate("document.body.style.padding = '200px 0 900px'")
    player.click("Assign")
    run, slider = player.state, player.root.locator("input")

    def touch(*steps):
        box = slider.bounding_box()
        swipe(player.page, [(box["x"] + part * box["width"], box["y"] + 18 - up) for part, up in steps])
        player.page.evaluate("new Promise(requestAnimationFrame)")

    touch((0.95, 0))  # a tap
    assert player.network.n_units == 8
    touch((0.95, 0), (0.7, 2), (0.4, 3), (0, 3))  # a drag
    assert player.network.n_units == 2
    player.click("Reset")
    player.click("Assign")
    touch((0.95, 0), (0.94, 5), (0.92, 40), (0.9, 90))
    player.page.wait_for_function("scrollY > 0")
    assert (player.state, slider.input_value()) == (run, "4")


@pytest.mark.skipif(not shutil.which("pdftoppm"), reason="reading a PDF needs Poppler")
def test_on_paper_no_handle_erases_a_mark_and_the_settings_are_written(play, stored, tmp_path):
    def printed(player, **options):
        player.page.pdf(path=tmp_path / "page.pdf", width="360px", height="700px", **options)
        png = subprocess.check_output(["pdftoppm", "-png", "-gray", "-r", "96", tmp_path / "page.pdf"])
        return np.asarray(Image.open(io.BytesIO(png)), dtype=int)

    for key in stored:
        player = play(key)
        # By default a browser prints a background as white.
        assert np.abs(printed(player) - printed(player, print_background=True)).max() < 10, key
    player = play("14-margin")
    player.first_handle().press("ArrowUp")
    with_focus = printed(player)
    player.first_handle().blur()
    assert np.array_equal(with_focus, printed(player))
    player = play("12-spline")
    player.click("Gaussian")
    player.slide("λ", 1)
    printed(player)
    text = subprocess.check_output(["pdftotext", "-enc", "UTF-8", tmp_path / "page.pdf", "-"]).decode()
    assert all(words in text for words in ("shape: Gaussian", "λ: 10000", "width σ: 1.00"))
    assert "Reset" not in text


def test_dark_on_a_dark_screen_and_light_on_paper(play):
    player = play("01-bumps")
    player.page.evaluate("document.documentElement.dataset.theme = 'dark'")
    ink = "root => getComputedStyle(root.querySelector('text')).fill"
    assert player.root.evaluate(ink) == "rgb(232, 234, 237)"
    player.page.emulate_media(media="print")
    assert player.root.evaluate(ink) == "rgb(17, 17, 17)"
    player.page.emulate_media(media="screen")


def test_a_label_stays_text(play, stored):
    label = "</script><b>a & b</b>"
    player = play("01-bumps", axes={**stored["01-bumps"]["state"]["axes"], "xlabel": label})
    assert label in player.root.locator("text").all_text_contents()


def test_a_run_pauses_when_its_slide_is_left(play):
    player = play("04-descent")
    player.root.evaluate(
        """root => {
            [...root.querySelectorAll("button")].find(button => button.textContent === "Play").click();
            document.body.style.visibility = "hidden";
        }"""
    )
    player.page.wait_for_function(
        "![...document.querySelectorAll('button')].some(b => b.textContent === 'Pause')"
    )
    assert player.state["errors"] == []
