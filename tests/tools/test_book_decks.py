"""The decks: their sources, and their pages in Chromium, opened from a disk. Sphinx is not run."""

import re
import shutil
import subprocess
import unicodedata
from pathlib import Path

import pytest

from tools import ROOT, lessons

pytest.importorskip("myst_nb", reason="the book's tests need: python start.py install book")

from tools.book import decks
from tools.book.live import is_explorer, is_playground
from tools.book.pages import STYLE, read_notebook, title_of

SOURCES = sorted(ROOT.glob("slides/*.md"))
every_deck = pytest.mark.parametrize("source", SOURCES, ids=lambda path: path.stem)
OUT_OF_THE_PICTURE = "!document.activeElement.closest('.picture')"
MODEL = "04_joint_gradient_training"
MEASURE = Path(__file__).with_name("measure_slides.js").read_text(encoding="utf-8")
# An explorer's frames take long to draw, and test_book.py tries them. Here each explorer gets one slider.
CONTROLS = (
    'document.currentScript.parentElement.start([{label: "x", slider: true, options: ["0", "1"], start: 0}])'
)


def test_every_lecture_has_a_deck():
    assert [path.stem for path in SOURCES] == [p.stem for p in lessons() if p.name[:2] not in ("00", "11")]


@every_deck
def test_a_deck_is_short_and_follows_its_lesson(source):
    slides, lesson = decks.read_slides(source), read_notebook(ROOT / f"notebooks/{source.stem}.ipynb")
    assert slides[0].headline == title_of(lesson)
    assert 15 <= len(slides) <= 25
    assert len({slide.headline for slide in slides if slide.headline and slide.body}) == len(slides)
    assert [slide.headline for slide in slides if len(slide.notes.split()) < 15] == []

    code = "\n".join(cell.source for cell in lesson.cells if cell.cell_type == "code")
    shown = "".join(re.findall(r"(?s)```python\n(.*?)```", "".join(slide.body for slide in slides)))
    assert [line for line in shown.splitlines() if line.partition("#")[0].strip() not in code] == []

    for cell in lesson.cells:
        if is_explorer(cell) or is_playground(cell):
            places = [place for place, slide in enumerate(slides) if f"@figure {cell.id}" in slide.body]
            assert places, f"the live picture {cell.id} is on no slide"
            before = f"{slides[places[0] - 1].body}\n{slides[places[0]].body.partition('@figure')[0]}"
            assert re.search(r"(?m)^> ", before), f"no question comes before {cell.id}"


def write_toy(root, text, site):
    """Build a deck for lesson 04, and return its page."""
    for folder in ("slides", "notebooks"):
        (root / folder).mkdir()
    shutil.copy(ROOT / f"notebooks/{MODEL}.ipynb", root / "notebooks/04_toy.ipynb")
    (root / "slides/04_toy.md").write_text(text, encoding="utf-8-sig", newline="\r\n")
    decks.write_decks(root, site)
    return site / "slides/04_toy.html"


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("# T\n@figure gone", "lesson 04_toy has no figure in a cell with the id gone"),
        ("# T\n@figure 927b60f9", "no figure in a cell with the id 927b60f9"),  # the imports
        ("# T\n@figure 99/a1810014", "lesson 99 has no figure"),
        ("# T\n@figure", "@figure must be followed by one cell id"),
        ("# T\n@figure a1810014 big", "@figure must be followed by one cell id"),
        ("# T\n@figure d6e77432 {rate: 1}", "what follows @figure d6e77432 is not JSON"),
        ('# T\n@figure d6e77432 {"network": {"centres": []}}', "has no 'centres', only .*centers"),
        ('# T\n@figure a1810014 {"rate": 1}', "a1810014 is no playground"),
        ("## No title", "must start with a title"),
    ],
)
def test_a_faulty_deck_fails_the_build(tmp_path, text, complaint):
    with pytest.raises(ValueError, match=f"slides/04_toy.md: .*{complaint}"):
        write_toy(tmp_path, text, tmp_path / "site")


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    site = tmp_path_factory.mktemp("μάθημα z łąki")
    shutil.copytree(STYLE / "static", site / "_static")
    decks.write_decks(ROOT, site)
    for path in site.glob("slides/*.html"):
        for name in re.findall(r'src="\.\./(frames/[^"]*)"', path.read_text(encoding="utf-8")):
            (site / name).parent.mkdir(parents=True, exist_ok=True)
            (site / name).write_text(CONTROLS, encoding="utf-8")
    return site


@pytest.fixture(scope="module")
def chromium():
    browser = pytest.importorskip("tools.browser", reason="this test needs: python start.py install browser")
    if not browser.CHROMIUM:
        pytest.skip(browser.NO_CHROMIUM)
    with browser.browser_page(1280, 720) as page:
        page.emulate_media(color_scheme="dark")  # which must change nothing
        yield page


@pytest.fixture
def open_deck(chromium, site):
    """A function that opens a deck. A script's error fails the test."""

    def opened(name):
        chromium.goto((site / f"slides/{name}.html").as_uri())
        chromium.locator(".reveal.ready").wait_for()
        return chromium

    def failed(error):
        errors.append(str(error))

    errors = []
    chromium.on("pageerror", failed)
    yield opened
    chromium.remove_listener("pageerror", failed)
    assert errors == []


def go_to(page, selector):
    """Show the first slide that holds `selector`, and return its place."""
    place = page.evaluate("s => Reveal.getSlides().findIndex(slide => slide.querySelector(s))", selector)
    assert place >= 0
    page.evaluate("place => Reveal.slide(place)", place)
    return place


def place_of(page):
    return page.evaluate("Reveal.getIndices().h")


@pytest.mark.slow
@every_deck
def test_every_slide_fits_is_legible_and_has_few_words(open_deck, source):
    slides = open_deck(source.stem).evaluate(MEASURE)
    assert len(slides) == len(decks.read_slides(source))
    assert [slide for slide in slides if slide["faults"] or slide["words"] > 45] == []
    assert sum(slide["words"] > 30 for slide in slides) <= len(slides) / 5


@pytest.mark.slow
def test_the_measurements_find_faulty_slides(open_deck, site, tmp_path):
    faults = {
        "line\n\n" * 12: ["overflows"],
        f"$${'x + ' * 40}x$$": ["overflows"],
        f"```python\n{'x' * 90}\n```": ["overflows"],
        "@figure 04/de193b7a\n|||\nbeside": ["has a small picture"],
        r"$\nosuch$": ["has a faulty formula"],
        "$x": ["has raw markup"],
        '<p style="font-size: 20px">a</p>': ["has small text"],
        "a\n. . .\nb\nNotes:\nStep: b. Step: c.": ["has notes for a step that it lacks"],
    }
    write_toy(tmp_path, "# Three\nwords $x$ count here" + "".join(f"\n## H\n{f}" for f in faults), site)
    title, *slides = open_deck("04_toy").evaluate(MEASURE)
    assert (title["faults"], title["words"]) == ([], 3)
    assert [slide["faults"] for slide in slides] == list(faults.values())


@pytest.mark.slow
def test_a_derivation_comes_a_row_at_a_time_and_the_speaker_view_works(open_deck):
    page = open_deck(MODEL)
    place = go_to(page, ".steps")
    parts = page.locator(".present :is(svg [data-mml-node=mtr], .step > p)").all()  # four rows and a sentence
    for shown in range(1, 6):
        visible = [part.evaluate("part => getComputedStyle(part).visibility") == "visible" for part in parts]
        assert (place_of(page), visible) == (place, [index < shown for index in range(5)])
        page.keyboard.press("Space")
    assert place_of(page) == place + 1

    with page.expect_popup() as popup:
        page.keyboard.press("s")
    notes = popup.value.locator(".speaker-controls-notes")
    notes.get_by_text("The target is a constant").wait_for()
    assert notes.locator("mjx-container svg").first.bounding_box()["height"] > 5
    popup.value.frame_locator("#current-slide iframe").locator(
        ".present h2", has_text="A weight's"
    ).wait_for()
    assert not page.locator(".present .notes").is_visible()
    popup.value.keyboard.press("ArrowLeft")
    page.locator(".present h2", has_text="a chain").wait_for()
    popup.value.close()


@pytest.mark.slow
def test_a_slide_can_give_a_playground_its_own_start(open_deck):
    holders = open_deck(MODEL).locator(".rbf-playground-holder")
    stored, changed = holders.evaluate_all("holders => holders.map(holder => holder.state.network)")
    assert stored != changed == {**stored, "centers": [[1.5], [8]]}


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "control"),
    [(MODEL, "button"), (MODEL, "input"), (MODEL, ".rbf-handle"), ("09_mlp_comparison", "input")],
)
def test_space_turns_the_slide_after_a_click_in_a_live_picture(open_deck, name, control):
    page = open_deck(name)
    place = go_to(page, f".picture {control}")
    page.locator(f".present .picture {control}").first.click()
    page.wait_for_function(OUT_OF_THE_PICTURE)
    page.keyboard.press("Space")
    assert place_of(page) == place + 1


@pytest.mark.slow
def test_a_focused_picture_keeps_its_keys_and_swipes_but_not_the_clickers(open_deck):
    page = open_deck("01_architecture")
    page.locator(".rbf-handle").first.wait_for(state="attached")
    place = go_to(page, ".rbf-handle")
    handle = page.locator(".present .rbf-handle").first
    handle.hover()
    before = handle.bounding_box()
    page.mouse.down()
    page.mouse.move(before["x"] + before["width"] / 2 - 100, before["y"] + before["height"] / 2, steps=2)
    page.mouse.up()
    page.evaluate("new Promise(drawn => requestAnimationFrame(() => requestAnimationFrame(drawn)))")
    assert handle.bounding_box()["x"] == pytest.approx(before["x"] - 100, abs=8)  # though it is scaled
    page.wait_for_function(OUT_OF_THE_PICTURE)
    handle.focus()  # as Tab does
    for key in ("ArrowRight", "ArrowDown"):
        page.keyboard.press(key)
        assert place_of(page) == place

    def swipe(target):
        for event, x in (("pointerdown", 900), ("pointermove", 300), ("pointerup", 300)):
            target.dispatch_event(event, {"pointerType": "touch", "clientX": x, "clientY": 300})

    swipe(page.locator(".present .picture"))
    assert place_of(page) == place
    page.keyboard.press("PageDown")
    assert place_of(page) == place + 1
    page.keyboard.press("ArrowLeft")
    assert place_of(page) == place
    swipe(page.locator(".present .sheet > h2"))
    assert place_of(page) == place + 1


@pytest.mark.slow
@pytest.mark.parametrize("name", ["01_architecture", "09_mlp_comparison"])
def test_tab_returns_to_the_picture_after_escape(open_deck, name):
    page = open_deck(name)
    place = go_to(page, ".picture input")
    controls = page.locator(".present .picture :is(button, input, .rbf-handle)")
    controls.last.focus()
    page.keyboard.press("Escape")
    assert page.evaluate(OUT_OF_THE_PICTURE) and not page.evaluate("Reveal.isOverview()")
    page.keyboard.press("Tab")
    assert controls.first.evaluate("control => control === document.activeElement")
    page.keyboard.press("Escape")
    page.keyboard.press("ArrowLeft")
    assert place_of(page) == place - 1


def words_of(text):
    return set(re.findall(r"[A-Za-z]{2,}", unicodedata.normalize("NFKC", text)))


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("pdftotext"), reason="this test needs Poppler's pdftotext")
def test_the_handout_has_a_page_for_each_slide_with_every_step_and_no_notes(open_deck, tmp_path):
    page = open_deck(MODEL)
    go_to(page, ".steps")  # printing must not depend on where the lecturer stopped
    page.pdf(path=tmp_path / "deck.pdf", prefer_css_page_size=True)
    command = ["pdftotext", "-enc", "UTF-8", "deck.pdf", "-"]
    printed = subprocess.run(command, cwd=tmp_path, capture_output=True, encoding="utf-8", check=True).stdout
    slides = decks.read_slides(ROOT / f"slides/{MODEL}.md")
    for slide, text in zip(slides, printed.split("\f")[:-1], strict=True):
        prose = re.sub(r"\$\$[^$]*\$\$|\$[^$]*\$|@figure.*|```python", " ", f"{slide.headline}\n{slide.body}")
        reasons = " ".join(re.findall(r"\\text\{(.*?)\}", slide.body))
        assert words_of(f"{prose} {reasons}") <= words_of(text)
        assert not words_of(slide.notes) <= words_of(text)
