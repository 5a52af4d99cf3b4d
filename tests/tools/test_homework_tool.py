"""The homework command, tried on a toy set, so that these tests give away no real solution."""

import os
import shutil
import subprocess

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_output, new_raw_cell

from tools.homework import __main__ as homework
from tools.homework import masters

MASTER, SOLUTION, COPY = (
    f"{folder}/hw01.ipynb" for folder in (masters.MASTERS, masters.SOLUTIONS, masters.COPIES)
)
ANSWER = "def square(x):\n    ### BEGIN SOLUTION\n    return x * x  # secret\n    ### END SOLUTION"
CHECK = """\
@homework.check("1")
def _(expect):
    expect("square(3)", square(3), sealed(9))
### BEGIN HIDDEN TESTS
assert square(5) == 25, "secret"
### END HIDDEN TESTS"""
SETUP = "from rbflib.teaching.feedback import Homework, sealed\nhomework = Homework(['1'], ['2'])"
WRITTEN = "<!-- BEGIN SOLUTION -->\nA secret.\n<!-- END SOLUTION -->"


def graded(name, solution=False, **points):
    flags = {"grade": bool(points), "solution": solution, "locked": not solution}
    return {"nbgrader": {"grade_id": name, "schema_version": 3, **flags, **points}}


def toy_master():
    cells = [
        new_markdown_cell(
            "# Toy\n[lesson](../../notebooks/01_toy.ipynb#top) [web](https://example.org/a.html)"
        ),
        new_code_cell(SETUP, metadata=graded("setup")),
        new_code_cell(ANSWER, metadata=graded("ex1", True) | {masters.KEY: {"forbidden": ["secret"]}}),
        new_code_cell(
            CHECK, metadata=graded("ex1_check", points=2), outputs=[new_output("stream", text="secret")]
        ),
        new_raw_cell("# The check says: secret\nsquare = abs", metadata={"tags": ["wrong-answer"]}),
        new_markdown_cell("The secret, explained.", metadata={"tags": ["explanation"]}),
        new_markdown_cell(WRITTEN, metadata=graded("ex2", True, points=1)),
    ]
    return new_notebook(cells=cells, metadata={masters.KEY: {"set": "hw01", "format": 1}, "note": "secret"})


def change(path, edit):
    notebook = nbformat.read(path, as_version=4)
    edit(notebook)
    nbformat.write(notebook, path)


def answer(notebook):
    notebook.cells[3].source = "my own work"


def reword(master):
    master.cells[0].source += " Reworded."


def run_and_save(notebook):
    notebook.cells[2].update(execution_count=1, outputs=[new_output("stream", text="ran")])
    notebook.cells[2].metadata.trusted = True
    notebook.cells.append(new_code_cell(""))
    notebook.metadata.language_info = {"name": "python", "version": "3.13"}


def commit(course):
    for command in (
        ["init"],
        ["add", "."],
        ["-c", "user.name=T", "-c", "user.email=t@example.org", "commit", "-mx"],
    ):
        subprocess.run(["git", *command], cwd=course, check=True, capture_output=True)


needs_git = pytest.mark.skipif(not shutil.which("git"), reason="git is not installed")


@pytest.fixture
def course(tmp_path, monkeypatch):
    """A course with one generated set. Its solution is not run, to save starting a kernel."""
    root = tmp_path / "μάθημα łódź"
    for folder in (masters.MASTERS, "data"):
        (root / folder).mkdir(parents=True)
    (root / "data/README.md").write_text("`toy.csv`")
    nbformat.write(toy_master(), root / MASTER)
    monkeypatch.setattr(homework, "executed", lambda notebook, folder: notebook)
    assert homework.main([], root) == 0
    return root


def test_copy_keeps_the_frame_and_no_secret(course):
    assert "secret" not in (course / COPY).read_text(encoding="utf-8")
    title, instructions, _, code, check, written = nbformat.read(course / COPY, as_version=4).cells
    assert title.source.endswith("[lesson](../01_toy.ipynb#top) [web](https://example.org/a.html)")
    assert "Handing in" in instructions.source
    assert code.source == "def square(x):\n    # YOUR CODE HERE\n    raise NotImplementedError()"
    assert check.source.endswith('sealed(b"OQ=="))') and check.metadata.nbgrader.points == 2
    assert written.source == "YOUR ANSWER HERE"
    assert code.metadata.editable and not check.metadata.editable and check.metadata.jupyter.source_hidden


@pytest.mark.slow
def test_solution_is_run_and_explained(course, monkeypatch):
    monkeypatch.undo()
    assert homework.main(["hw01"], course) == 0
    title, _, code, check, explanation, written = nbformat.read(course / SOLUTION, as_version=4).cells
    assert "(../../notebooks/01_toy.ipynb#top)" in title.source
    assert code.source == "def square(x):\n    return x * x  # secret"
    assert check.outputs[0].text == "✓ Exercise 1: right.\n" and "25" not in check.source
    assert (explanation.source, written.source) == ("The secret, explained.", "A secret.")


@pytest.mark.parametrize(
    "work",
    [
        lambda path: change(path, answer),
        lambda path: change(path, lambda notebook: notebook.cells.append(new_markdown_cell("a note"))),
        lambda path: change(path, lambda notebook: (answer(notebook), notebook.metadata.clear())),
        lambda path: path.write_bytes(path.read_bytes()[:500]),
        lambda path: path.write_text("[]"),
    ],
    ids=["answered", "annotated", "without metadata", "cut short", "other JSON"],
)
def test_work_is_kept_unless_forced_and_even_then_backed_up(course, capsys, work):
    fresh = (course / COPY).read_bytes()
    for number in (1, 2):
        work(course / COPY)
        edited = (course / COPY).read_bytes()
        assert homework.main([], course) == 0 and "kept" in capsys.readouterr().out
        assert (course / COPY).read_bytes() == edited
        assert homework.main(["--force"], course) == 0
        assert (course / COPY).read_bytes() == fresh
        assert (course / masters.COPIES / f"hw01.backup-{number}.ipynb").read_bytes() == edited


def test_running_and_saving_is_not_editing(course):
    change(course / COPY, run_and_save)
    saved = b"\xef\xbb\xbf" + (course / COPY).read_bytes().replace(b"\r", b"").replace(b"\n", b"\r\n")
    (course / COPY).write_bytes(saved)
    homework.main([], course)
    assert (course / COPY).read_bytes() == saved and homework.drift(course / MASTER, course) == []

    change(course / MASTER, reword)
    homework.main([], course)
    assert "Reworded." in (course / COPY).read_text(encoding="utf-8")
    assert os.listdir(course / masters.COPIES) == ["hw01.ipynb"]


@pytest.mark.parametrize(
    "edit",
    [reword, lambda master: master.cells[3].metadata.nbgrader.update(points=5)],
    ids=["text", "points"],
)
def test_changed_master_is_drift_until_generated(course, edit):
    change(course / MASTER, edit)
    assert homework.drift(course / MASTER, course) == [
        f"{name} differs from its master" for name in (SOLUTION, COPY)
    ]
    homework.main([], course)
    assert homework.drift(course / MASTER, course) == []


def test_the_cells_of_every_version_stay_on_record(course):
    first = nbformat.read(course / COPY, as_version=4).cells
    change(course / MASTER, reword)
    homework.main([], course)
    cells = first + nbformat.read(course / COPY, as_version=4).cells
    assert masters.handed_out("hw01", course) == {masters.cell_fingerprint(cell.source) for cell in cells}


@needs_git
def test_work_in_a_copy_is_drift_only_once_committed(course):
    commit(course)
    change(course / COPY, answer)
    assert homework.drift(course / MASTER, course) == []
    commit(course)
    assert homework.drift(course / MASTER, course) == [f"{COPY} was committed with edits or outputs"]


@needs_git
def test_work_in_a_copy_does_not_hide_a_stale_committed_one(course):
    commit(course)
    change(course / COPY, answer)
    change(course / MASTER, reword)
    homework.main([], course)
    assert homework.drift(course / MASTER, course) == [f"{COPY} differs from its master"]


@pytest.mark.parametrize(
    "index, changes, words",
    [
        (2, {"source": ANSWER.replace("END", "ENDE")}, "cell 3 (ex1): an answer, and no other cell"),
        (3, {"source": CHECK.replace("BEGIN HIDDEN", "BEGIN HIDEN")}, "BEGIN HIDDEN TESTS"),
        (1, {"source": ANSWER}, "an answer, and no other cell"),
        (1, {"metadata": {}}, "needs a grade id"),
        (1, {"metadata": graded("ex1_check")}, "used twice"),
        (4, {"metadata": {}}, "raw cells"),
        (4, {"source": "square = abs"}, "starts with the line"),
        (5, {"metadata": {"tags": ["explanations"]}}, "the only tags"),
        (2, {"source": "### BEGIN SOLUTION\na = 1\n### END SOLUTION"}, "needs a starter"),
        (2, {"metadata": graded("ex1", True) | {masters.KEY: {"bans": ["loops"]}}}, "the only bans"),
        (3, {"source": CHECK.replace("sealed(9)", "sealed(a)")}, "plain values"),
    ],
)
def test_slip_in_a_master_is_named_and_nothing_is_written(course, capsys, index, changes, words):
    before = (course / COPY).read_bytes()
    change(course / MASTER, lambda master: master.cells[index].update(changes))
    assert homework.main(["--force"], course) == 1
    assert words in capsys.readouterr().err and (course / COPY).read_bytes() == before


def test_master_under_another_name_is_refused(course, capsys):
    shutil.copy(course / MASTER, course / masters.MASTERS / "hw02.ipynb")
    assert homework.main(["hw02"], course) == 1
    assert '"set": "hw02"' in capsys.readouterr().err


@pytest.mark.parametrize(
    "arguments, words",
    [
        (["hw77"], "The sets are hw01"),
        (["--bundle", "start.py"], ".zip"),
        (["--bundle", "no/x.zip"], "not written"),
    ],
)
def test_bad_arguments_are_explained(course, capsys, monkeypatch, arguments, words):
    monkeypatch.chdir(course)
    with pytest.raises(SystemExit) as stop:
        homework.main(arguments, course)
    assert stop.value.code and words in capsys.readouterr().err
