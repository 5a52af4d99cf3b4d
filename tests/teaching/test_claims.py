"""A student's edit may overtake a claim, which then says so and costs nothing. For us it is a failure."""

import ast
from unittest.mock import patch

import nbformat
import numpy as np
import pytest
from matplotlib.figure import Figure

from rbflib.teaching import claim
from rbflib.teaching.claims import STRICT
from tools import lessons

CODE = {
    path.name[:2]: [cell for cell in nbformat.read(path, as_version=4).cells if cell.cell_type == "code"]
    for path in lessons()
}


@pytest.fixture
def student(monkeypatch):
    monkeypatch.delenv(STRICT)


def test_a_true_claim_is_silent(student, capsys):
    with claim("Two is even."):
        assert 2 % 2 == 0
    assert capsys.readouterr() == ("", "")


def test_a_false_claim_tells_a_student_so(student, capsys):
    with claim("Three is even."):
        assert 3 % 2 == 0
    assert capsys.readouterr().err.startswith("This is not true of your run: Three is even.\n")


def test_a_check_that_cannot_run_is_not_called_false(student, capsys):
    with claim("The centers agree."):
        assert np.allclose(np.ones(3), np.ones(4))
    said = capsys.readouterr().err
    assert said.startswith("This could not be checked in your run: The centers agree.") and "shapes" in said


def test_a_false_claim_fails_our_own_runs():
    with pytest.raises(AssertionError, match="The lesson claims: Three is even."), claim("Three is even."):
        assert 3 % 2 == 0


def nodes(tree, kind):
    return [node for node in ast.walk(tree) if isinstance(node, kind)]


@pytest.mark.parametrize("lesson", [n for n in CODE if any("claim(" in cell.source for cell in CODE[n])])
def test_every_assert_is_in_a_claim_and_every_claim_has_one(lesson):
    tree = ast.parse("\n".join(cell.source for cell in CODE[lesson]))
    blocks = [block for block in nodes(tree, ast.With) if ast.unparse(block.items[0]).startswith("claim(")]
    held = [nodes(block, ast.Assert) for block in blocks]
    assert all(held)
    assert [ast.unparse(line) for line in nodes(tree, ast.Assert) if line not in sum(held, [])] == []


@pytest.mark.slow
@pytest.mark.parametrize(("lesson", "old", "new"), [("05", "n_units = 4", "n_units = 3")])
def test_an_edited_lesson_runs_to_its_end(student, capsys, lesson, old, new):
    sources, variables = [cell.source for cell in CODE[lesson]], {}
    assert "".join(sources).count(old) == 1
    with patch.object(Figure, "savefig") as drawn, np.printoptions():
        for source in sources:
            exec(source.replace(old, new), variables)
    figures = [cell for cell in CODE[lesson] if "playground" not in cell.metadata.get("tags", [])]
    stored = [out for cell in figures for out in cell.outputs if "image/png" in out.get("data", {})]
    assert drawn.call_count >= len(stored)
    assert "could not be checked" not in capsys.readouterr().err
