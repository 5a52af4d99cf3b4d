"""The frames of a toy lesson's explorers. test_book.py moves the real ones in a browser."""

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_output
from PIL import Image

from rbflib.teaching import Explorer, panels, slider
from tools.book import frames
from tools.book.live import live_html

PIXEL = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg=="
SQUARE = """
from rbflib.teaching import choice, explore, panels, slider

def draw(ax, red, blue):
    ax.fill([0, 1, 1, 0], [0, 0, 1, 1], color=(red / 255, 0, blue / 255))

explore(draw, panels(size=(2, 2)), "Red.", red=slider("r", [0, 100, 200], 100), blue=choice("b", [70, 90]))
"""


def figure(source, *tags, alt=""):
    picture = new_output("display_data", {"image/png": PIXEL}, metadata={"image/png": {"alt": alt}})
    return new_code_cell(
        source, id="square", execution_count=1, outputs=[picture], metadata={"tags": [*tags]}
    )


def lesson(folder, source, after="raise SystemExit('this cell is not needed')"):
    cells = [new_markdown_cell("# Toy"), figure(source, "explorer"), new_code_cell(after, execution_count=2)]
    nbformat.write(new_notebook(cells=cells), path := folder / "01_toy.ipynb")
    return path


@pytest.mark.slow
def test_each_setting_has_its_own_frame_which_is_kept_until_its_code_changes(tmp_path, capsys):
    folder = frames.drawn(lesson(tmp_path, SQUARE), tmp_path / "cache")
    colors = {path.stem: Image.open(path).getpixel((110, 90)) for path in folder.glob("square/*.webp")}
    assert colors == {
        f"{i}-{j}": pytest.approx((100 * i, 0, 70 + 20 * j), abs=5) for i in range(3) for j in range(2)
    }
    assert frames.drawn(lesson(tmp_path, SQUARE, after="changed = True"), tmp_path / "cache") == folder
    assert capsys.readouterr().out.count("Drawing") == 1

    with pytest.raises(ValueError, match="01_toy.ipynb, cell square: ZeroDivisionError"):
        frames.drawn(lesson(tmp_path, SQUARE.replace("blue / 255", "0 / (blue - 90)")), tmp_path / "cache")
    assert list(tmp_path.glob("cache/en/*/*")) == [folder]


def test_too_many_combinations_are_refused_before_any_is_drawn(tmp_path):
    controls = {"a": slider("width", range(30)), "b": slider("ridge", range(40))}
    explorer = Explorer(lambda ax, a, b: None, panels(size=(2, 2)), "", controls)
    with pytest.raises(ValueError, match=r"1,200 combinations \(30 of 'width' by 40 of 'ridge'\)"):
        frames.save_frames(explorer, tmp_path / "frames")
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize(("source", "tags"), [("play()", ["explorer"]), ("# not explore(...)", [])])
def test_the_tag_alone_gives_a_picture_controls_and_alt_text_stays_text(source, tags):
    html = live_html("00_toy", figure(source, *tags, alt='A "dip" <here>.'), "../")
    assert ('src="../frames/00_toy/square/controls.js"' in html) == bool(tags)
    assert 'alt="A &quot;dip&quot; &lt;here&gt;."' in html
