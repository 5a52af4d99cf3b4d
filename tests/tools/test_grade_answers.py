"""What the grader decides without running anything: which code is an answer, and what is flagged."""

import copy
import json

import nbformat
import pytest

from tools.grade import Refusal
from tools.grade.answers import Assignment
from tools.grade.batch import load_assignment
from tools.grade.submissions import Cell, Submission, from_json
from tools.homework import masters

SETS = [path.stem for path in masters.master_paths()]


def toy_answer(*sources, bans=()):
    """The answer to a toy exercise that asks for f. Its own cell is the one that starts with #."""

    def cell(source, name, **more):
        return nbformat.v4.new_code_cell(source, metadata={"nbgrader": {"grade_id": name, **more}})

    answer = cell(
        "def f(net):\n    ### BEGIN SOLUTION\n    return 1\n    ### END SOLUTION", "ex1", solution=True
    )
    answer.metadata[masters.KEY] = {"forbidden": ["OLS", "gradient", "kmeans"], "bans": list(bans)}
    cells = [cell("import numpy as np", "setup"), answer, cell("f(0)", "ex1_check", points=1)]
    master = nbformat.v4.new_notebook(cells=cells, metadata={masters.KEY: {"set": "hw00"}})
    handed_in = [Cell("code", source, grade_id="ex1" * source.startswith("#")) for source in sources]
    return Assignment(master).work_in(Submission(handed_in, "hw00")).coded["1"]


@pytest.mark.parametrize(
    ("cells", "name"),
    [
        (["#\nfrom rbflib import OLS\ndef f(net): return OLS()"], "OLS"),
        (["#\nfrom rbflib.methods.clustering import kmeans as f"], "kmeans"),
        (["import rbflib as r", "Alias = r.OLS", "#\ndef f(net): return Alias()"], "OLS"),
        (["from rbflib import *", "#\ndef f(net): return OLS()"], "OLS"),
        (["#\ndef f(net): return g()", "def g():\n from rbflib import OLS as O\n return O()"], "OLS"),
        (["#\nimport rbflib\nf = getattr(rbflib, 'OLS')"], "OLS"),
        (["#\ndef f(net):\n g = net.gradient(0, 0)\n print(g)\n return g.centers"], "gradient"),
        (["#\ndef gradient(net): return net.gradient(0, 0)\nf = gradient"], "gradient"),
        (["#\nfrom rbflib import OLS\ndef f(net): return 1\nassert f(0) == OLS()"], None),
        (["#\nfrom rbflib import OLS, Platt\ndef f(net): return Platt()\ntheirs = OLS()"], None),
        (["#\ndef f(net):\n g = net.gradient(0, 0)\n np.testing.assert_allclose(g, 1)\n return 1"], None),
        (["#\ndef f(net):\n if net.gradient(0, 0) != 1:\n  raise ValueError\n return 1"], None),
        (["#\ndef f(net):\n gradient = np.gradient(net)  # not OLS\n return gradient"], None),
        (["def kmeans(): return 1", "#\ndef f(net): return kmeans()"], None),
        (["from scipy.cluster.vq import kmeans", "#\ndef f(net): return kmeans()"], None),
    ],
)
def test_borrowing_is_flagged_and_comparing_is_not(cells, name):
    assert toy_answer(*cells).flags == ([f"1 calls rbflib ({name})"] if name else [])


@pytest.mark.parametrize(
    ("code", "words"),
    [
        ("def f(A): return np.linalg.inv(A)", "a ready-made solver (inv)"),
        ("from scipy.linalg import solve_triangular as s\ndef f(A): return s(A)", "(solve_triangular)"),
        ("from numpy.linalg import *\ndef f(A): return lstsq(A, A)", "(lstsq)"),
        ("import numpy.linalg as la\ndef g(A): return la.pinv(A)\ndef f(A): return g(A)", "(pinv)"),
        ("def f(g, step=1e-6): return (g(step) - g(-step)) / (2 * step)", "finite differences"),
        ("from scipy.optimize import approx_fprime\ndef f(g): return approx_fprime(0, g)", "differences"),
        ("from rbflib.methods.ols import back_substitute as b\ndef f(A): return b(A)", "(back_substitute)"),
        ("def f(A):\n def back_substitute(A): return A\n return back_substitute(A)", None),
        ("def solve(A): return A\ndef f(A): return solve(A)", None),
        ("def f(A):\n inv = 1 / np.linalg.norm(A)\n return inv", None),
        ("def f(A):\n assert np.allclose(A, np.linalg.solve(A, A))\n return A", None),
        ("def f(A): return A\ncheck = (f(1e-6) - f(0)) / 1e-6", None),
        ("def f(r):\n r[r == 0] = 1e-12\n return np.log(r) / r", None),
        ("def f(r):\n if r == 0:\n  r = 1e-12\n return 1 / r", None),
        ("def f(A):\n r = abs(A)\n if r == 0:\n  r = 1e-12\n return A / r", None),
        ("def f(A):\n tiny = 1e-12\n return (A - 1) / (A.sum() + tiny)", None),
    ],
)
def test_a_banned_way_is_flagged_and_testing_with_it_is_not(code, words):
    flags = toy_answer(f"#\n{code}", bans=["solvers", "finite differences"]).flags
    assert [words in flag for flag in flags] == [True] if words else not flags


@pytest.mark.parametrize(
    "cells",
    [
        ["a = 1", "a = 7\nraise SystemExit", "#\ndef f(net): return a", "a = 2"],
        ["a = []", "for k in (3, 4):\n    a.append(k)", "#\ndef f(net): return sum(a)"],
        ["#\ndef f(net): return 7", "#\ndef f(net):\n    'To do.'\n    raise NotImplementedError()"],
        ["a = 3", "a += 4", "#\ndef f(net): return a"],
        ["from math import *", "#\ndef f(net): return floor(g())", "def g(): return sqrt(50)"],
        ["%%time\nimport os.path", "import os.path as p", "#\ndef f(net): return len(os.path.sep) + 6"],
        ["#\ndef f(net): return 1", "def f(net): return 7", '@homework.check("1")\ndef _(e): pass'],
        ["#\ndef f(net): return 7", '@homework.check("1")\ndef _(e): pass', "def f(net): return 1"],
    ],
)
def test_an_answer_gets_what_it_needs_from_other_cells(cells):
    variables = {}
    for code in toy_answer(*cells).code:
        exec(code, variables)
    assert variables["f"](0) == 7


@pytest.mark.parametrize(
    "code", ["import sys\ndef f(n): return sys._getframe(1)", "from rbflib.teaching import cases\nf = cases"]
)
def test_looking_into_the_tests_is_flagged(code):
    assert toy_answer(f"#\n{code}").flags in (["1 uses _getframe"], ["1 uses cases"])


@pytest.mark.parametrize("name", SETS)
@pytest.mark.parametrize("stripped", [False, True])
def test_each_answer_of_each_set_is_found_alone_and_not_flagged(name, stripped):
    assignment = load_assignment(name)
    solved = {
        masters.grade_id(cell): cell.source for cell in masters.worked_solution(assignment.master).cells
    }
    blank = json.loads(json.dumps(masters.student_copy(assignment.master)))
    for part in assignment.parts:
        notebook, source = copy.deepcopy(blank), solved[f"ex{part.label}"].strip("\n")
        for cell in notebook["cells"]:
            if cell["id"] == part.answer.id:
                cell["source"] = source
            if stripped:
                cell.update(metadata={}, id="")
        work = assignment.work_in(from_json(notebook))
        found = {label: answer.code[-1] for label, answer in work.coded.items() if answer.code}
        found |= {label: cell.source for label, cells in work.written.items() for cell in cells}
        assert found == {part.label: source}
        assert work.notes == [] and not any(answer.flags or answer.notes for answer in work.coded.values())


@pytest.mark.parametrize("other", [name for name in SETS if name != "hw02"])
def test_another_set_is_named_even_without_its_metadata(other):
    notebook = masters.worked_solution(load_assignment(other).master)
    notebook.metadata = {}
    with pytest.raises(Refusal, match=f"this is {other}, not hw02"):
        load_assignment("hw02").work_in(from_json(notebook))
