import base64
import io

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_notebook
from PIL import Image

from tools import stills
from tools.refresh import main

EXPLORER = """
from rbflib.teaching import explore, panels, slider
ax = panels()
ax.set(xlim=(0, 3), ylim=(0, 3))
print("before", flush=True)
print("after")
explore(lambda ax, x: ax.plot(x, x, "o"), ax, "A dot.", x=slider("x", [1, 2]))
"""


def notebook_of(source, folder):
    path = folder / "μάθημα 1.ipynb"
    nbformat.write(new_notebook(cells=[new_code_cell(source)]), path)
    return path


@pytest.mark.slow
def test_it_stores_a_picture_for_an_explorer_and_changes_nothing_the_second_time(tmp_path):
    path = notebook_of(EXPLORER, tmp_path)
    assert main([str(path)]) == 0
    stored = path.read_bytes()
    text, picture = nbformat.read(path, as_version=4).cells[0].outputs
    assert text.text == "before\nafter\n"
    assert set(picture.data) == {"image/png", "text/plain"} and picture.data["text/plain"] == "A dot."
    assert main([str(path)]) == 0 and path.read_bytes() == stored


@pytest.mark.slow
def test_a_browser_draws_a_playground_and_with_none_the_old_picture_stays(tmp_path, monkeypatch, capsys):
    browser = pytest.importorskip("tools.browser", reason="this needs: python start.py install browser")
    if not browser.CHROMIUM:
        pytest.skip(browser.NO_CHROMIUM)
    path = notebook_of("from rbflib.teaching.playgrounds import noise\nnoise.play(7)", tmp_path)
    assert main([str(path)]) == 0
    stored = nbformat.read(path, as_version=4)
    (output,) = stored.cells[0].outputs
    picture = Image.open(io.BytesIO(base64.b64decode(output.data["image/png"])))
    assert sum(count for count, color in picture.getcolors(10**6) if color == (0, 114, 178)) > 1000  # the fit

    monkeypatch.setattr(browser, "CHROMIUM", None)
    output.data["image/png"], old = "", nbformat.read(path, as_version=4)
    stills.draw_stills(stored, before=old)
    assert stored == old and capsys.readouterr().err == ""
    output.data["image/png"], output.metadata.playground.state.units = "", 8
    stills.draw_stills(stored, before=old)
    assert output.data["image/png"] == "" and "install browser" in capsys.readouterr().err


@pytest.mark.slow
def test_a_notebook_that_fails_is_left_as_it_was(tmp_path, capsys):
    path = notebook_of("1 / 0", tmp_path)
    before = path.read_bytes()
    assert main([str(path)]) == 1 and path.read_bytes() == before
    assert "ZeroDivisionError" in capsys.readouterr().err


@pytest.mark.slow
def test_work_saved_during_the_run_is_kept(tmp_path, capsys):
    path = notebook_of("import pathlib; next(pathlib.Path().glob('*.ipynb')).write_text('newer')", tmp_path)
    assert main([str(path)]) == 1 and path.read_text() == "newer"
    assert "saved while it ran" in capsys.readouterr().err


@pytest.mark.parametrize("content", ['{"cells": [', "[1]", "{}"])
def test_a_file_that_is_no_notebook_is_named(tmp_path, capsys, content):
    (tmp_path / "notes.ipynb").write_text(content)
    assert main([str(tmp_path / "notes.ipynb")]) == 1
    assert "notes.ipynb was left as it was: it is not a notebook" in capsys.readouterr().err
