"""A lesson's main line comes first and whole, and what only draws is folded."""

import re
import subprocess
import sys

import nbformat
import pytest

from tools import is_folded, lessons

LESSONS = {path.stem: nbformat.read(path, as_version=4) for path in lessons()}
WITH_A_MAIN_LINE = [name for name in LESSONS if name[:2] != "00"]


def main_line(name):
    cells = LESSONS[name].cells
    (border,) = (n for n, cell in enumerate(cells) if "beyond" in cell.metadata.get("tags", []))
    return cells[:border]


@pytest.mark.parametrize("name", WITH_A_MAIN_LINE)
def test_the_main_line_has_its_summary_and_no_part_marked_as_extra(name):
    prose = "\n".join(cell.source for cell in main_line(name)[1:] if cell.cell_type == "markdown")
    assert re.findall(r"(?m)^## (.*)", prose)[-3:] == [
        "Summary",
        "Check yourself",
        "Homework and further reading",
    ]
    assert not re.search(r"\(beyond the lecture\)|\*Beyond the lecture", prose)


@pytest.mark.parametrize("name", WITH_A_MAIN_LINE)
def test_the_main_line_defines_every_name_that_it_uses(name):
    """nbval runs these cells before the rest exists. That leaves the names in code that it never calls."""
    notebook = nbformat.writes(nbformat.v4.new_notebook(cells=main_line(name)))
    ruff = [sys.executable, "-m", "ruff", "check", "--select", "F821", "--stdin-filename", "main.ipynb"]
    done = subprocess.run(ruff, input=notebook, capture_output=True, encoding="utf-8")
    assert done.returncode == 0, done.stdout + done.stderr


@pytest.mark.parametrize("name", LESSONS)
def test_what_draws_is_folded_under_a_title_and_hides_no_result(name):
    for cell in LESSONS[name].cells:
        if is_folded(cell):
            assert cell.source.startswith("# ")
            assert not any(output.output_type == "stream" for output in cell.outputs), cell.source
        elif name[:2] != "00":  # its first figure shows how the drawing helpers are used
            assert not any("image/png" in out.get("data", {}) for out in cell.get("outputs", [])), cell.source
