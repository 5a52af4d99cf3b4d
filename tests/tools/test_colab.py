"""The edition for Colab: what it holds, how it is graded, and that it runs with Colab's own versions."""

import base64
import io
import json
import os
import re
import shutil
import subprocess
import sys
import zipfile
from importlib.util import find_spec
from pathlib import Path

import nbformat
import pytest
from nbclient import NotebookClient
from nbformat.v4 import new_code_cell

from tools import ROOT, colab, lessons
from tools.homework import masters

needs_masters = pytest.mark.skipif(not masters.master_paths(), reason="this course has no instructor/")

EXPLORER = """
from rbflib.teaching import explore, panels, slider
ax = panels()
ax.set(xlim=(-1, 3))
explore(lambda ax, x: ax.plot(x, 0, "o"), ax, "A dot.", x=slider("x", range(3)))
"""


@pytest.fixture(scope="module")
def out(tmp_path_factory):
    folder = tmp_path_factory.mktemp("μάθημα z łąki")
    assert colab.main(["--out", str(folder)]) == 0
    return folder


def read(path):
    return masters.parse(path.read_bytes())


def solved(path):
    """A set of the edition with the master's answers typed in."""
    notebook = read(path)
    worked = masters.worked_solution(masters.read_master(ROOT / masters.MASTERS / path.name))
    answers = {
        cell.id: cell.source for cell in worked.cells if cell.metadata.get("nbgrader", {}).get("solution")
    }
    for cell in notebook.cells:
        cell.source = answers.get(cell.id, cell.source)
    return notebook


def test_each_notebook_stands_alone_and_installs_nothing(out):
    names = {path.relative_to(out).as_posix() for path in out.rglob("*.ipynb")}
    assert names >= {"formulas.ipynb", "homework/hw04.ipynb", *(lesson.name for lesson in lessons())}
    for name in names:
        cells = read(out / name).cells
        code = [cell.source for cell in cells if cell.cell_type == "code"]
        assert not code or code[0].startswith(f"# @title {colab.SET_UP_TITLE}")
        assert not any(re.search(r"(?m)^\s*[!%]pip", source) for source in code)
        prose = "\n".join(cell.source for cell in cells if cell.cell_type == "markdown")
        assert re.findall(r"\]\((?!https?:|#)\S+\.\w+[)#]", prose) == []


def test_the_archive_holds_the_library_and_its_data_and_no_more():
    names = zipfile.ZipFile(io.BytesIO(base64.b64decode(colab.packed_library()))).namelist()
    library = {path.relative_to(ROOT).as_posix() for path in ROOT.glob("rbflib/**/*.py")}
    assert library | {"data/motorcycle.csv", "data/README.md"} <= set(names)
    assert {name.split("/")[0] for name in names} == {"rbflib", "data", "locales"}


def test_checks_are_folded_and_no_solution_is_there(out):
    for path in out.glob("homework/*.ipynb"):
        cells = read(path).cells
        checks = [cell for cell in cells if cell.cell_type == "code" and "@homework.check" in cell.source]
        assert checks and all(cell.metadata.cellView == "form" and "@title" in cell.source for cell in checks)
        assert not any("SOLUTION" in cell.source or "hidden_tests" in cell.source for cell in cells[1:])


def test_a_second_run_keeps_work_and_changes_nothing_else(out, tmp_path, capsys):
    shutil.copytree(out, tmp_path, dirs_exist_ok=True)
    work = read(path := tmp_path / lessons()[4].name)
    work.cells.append(new_code_cell("mine = 1"))
    nbformat.write(work, path)
    colab.main(["--out", str(tmp_path)])
    (changed,) = (line for line in capsys.readouterr().out.splitlines() if not line.endswith(": unchanged"))
    assert changed.startswith(f"{path.name}: kept") and read(path) == work


def test_it_is_not_written_over_the_edition_for_laptops(capsys):
    with pytest.raises(SystemExit):
        colab.main(["--out", str(ROOT / "notebooks")])
    assert "outside notebooks/" in capsys.readouterr().err


@needs_masters
@pytest.mark.parametrize("done", [False, True], ids=["blank", "solved"])
@pytest.mark.parametrize("master", masters.master_paths(), ids=lambda path: path.stem)
def test_a_download_with_no_ids_or_metadata_is_read_like_any_copy(out, master, done):
    answers = pytest.importorskip("tools.grade.answers")
    from tools.grade.submissions import from_json

    path = out / "homework" / master.name
    cells = (solved if done else read)(path).cells
    download = {"cells": [{"cell_type": cell.cell_type, "source": cell.source} for cell in cells]}
    assignment = answers.Assignment(masters.read_master(master))
    work = assignment.work_in(from_json(download))

    assert work.notes == [] and not any(answer.notes or answer.flags for answer in work.coded.values())
    typed = {masters.grade_id(cell).removeprefix("ex"): [cell.source] * done for cell in cells}
    assert {label: answer.code for label, answer in work.coded.items()} == {k: typed[k] for k in work.coded}
    for label, found in work.written.items():
        assert [cell.source for cell in found] == typed[label]


@pytest.fixture(scope="module")
def run_alone(tmp_path_factory):
    """Run a notebook in an empty folder, on a kernel that has Colab's versions and no rbflib."""
    if not (os.environ.get("CI") and find_spec("uv")):
        pytest.skip("this downloads packages: run `python start.py install installs`, and set CI=true")
    home = tmp_path_factory.mktemp("colab")
    python = home / "env" / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
    uv, versions = [sys.executable, "-m", "uv", "--no-config"], Path(__file__).with_name("colab-versions.txt")
    subprocess.run([*uv, "venv", "--python", "3.13", home / "env"], check=True)
    subprocess.run([*uv, "pip", "install", "--python", python, "-r", versions], check=True)
    kernel = {
        "argv": [str(python), "-m", "ipykernel_launcher", "-f", "{connection_file}"],
        "language": "python",
    }
    (home / "kernels/colab").mkdir(parents=True)
    (home / "kernels/colab/kernel.json").write_text(json.dumps({**kernel, "display_name": "Colab"}))

    def run(notebook):
        folder = {"metadata": {"path": str(tmp_path_factory.mktemp("content"))}}
        NotebookClient(notebook, kernel_name="colab", resources=folder, coalesce_streams=True).execute()
        return [output for cell in notebook.cells for output in cell.get("outputs", [])]

    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("JUPYTER_PATH", str(home))
        for name in ("PYTHONPATH", "PYTHONDONTWRITEBYTECODE"):
            patch.delenv(name, raising=False)
        yield run


def printed(outputs):
    return [output.text for output in outputs if output.output_type == "stream"]


@pytest.mark.slow
def test_a_lesson_prints_the_same_and_an_explorer_responds_with_colabs_versions(out, run_alone):
    notebook = read(out / "04_joint_gradient_training.ipynb")
    stored = printed(output for cell in notebook.cells for output in cell.get("outputs", []))
    move_the_controls = (ROOT / "tools/test/explorers.py").read_text(encoding="utf-8") + "check_explorers(1)"
    versions = "import ipywidgets; assert (ipywidgets.__version__, np.__version__) == ('7.7.1', '2.1.3')"
    notebook.cells += map(new_code_cell, [notebook.cells[0].source, EXPLORER, move_the_controls, versions])
    outputs = run_alone(notebook)
    assert printed(outputs) == stored
    views = [o.data[kind] for o in outputs for kind in o.get("data", ()) if "widget-view" in kind]
    (widgets,) = notebook.metadata.widgets.values()
    models = [widgets["state"][view["model_id"]]["model_name"] for view in views]
    assert models == ["AnyModel", "BoxModel", "VBoxModel", "BoxModel"]  # each live one, and a still's cover


@pytest.mark.slow
@needs_masters
def test_a_solved_set_passes_its_checks_with_colabs_versions(out, run_alone):
    summary = printed(run_alone(solved(out / "homework/hw04.ipynb")))[-1]
    assert re.search(r"Checks passed: (\d+) of \1\.", summary)
