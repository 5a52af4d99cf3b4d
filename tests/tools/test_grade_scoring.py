"""Marks are fair in every set: what a student's own check calls right keeps its points."""

import ast
import inspect
import itertools
import json
import re

import numpy as np
import pytest

from rbflib import RBFNetwork
from rbflib.teaching import feedback
from rbflib.teaching.cases import run_cases
from tests.tools.homework_copies import SETS, Copy, assignment, functions, solution
from tools import ROOT
from tools.grade import Limits, batch
from tools.grade.scoring import score_all
from tools.gradebook.record import Record
from tools.homework import masters

every_set = pytest.mark.parametrize("name", SETS)
pytestmark = pytest.mark.slow

# Each is applied to every array or number of floats that a right function returns.
HABITS = {
    **{f"rounds to {n}": f"np.round(a, {n})" for n in (1, 2, 3, 4, 6)},
    "single precision": "a.astype(np.float32)",
    "is a little high": "a + 4e-5",
    "returns lists": "a.tolist()",
    "overwrites its arguments": "a.copy()",
}
WITH_HABIT = """
def with_habit(right):
    def changed(result):
        if isinstance(result, tuple | list) and any(isinstance(a, np.ndarray | list | float) for a in result):
            return tuple(map(changed, result))
        a = np.asarray(result)
        return {expression} if a.dtype == float else result

    def answer(*arguments):
        result = changed(right(*arguments))
        for a in arguments if {overwrites} else []:
            if isinstance(a, np.ndarray) and a.dtype == float and a.flags.writeable:
                a += 1
        return result

    return answer

{function} = with_habit({function})"""


@every_set
@pytest.mark.parametrize("released", [False, True])
def test_a_habit_that_the_check_accepts_costs_nothing(name, released):
    accepted = set()
    for habit, expression in HABITS.items():
        copy = Copy(name, released)
        for part, function in functions(name):
            wrapper = WITH_HABIT.format(expression=expression, function=function, overwrites="over" in habit)
            copy.put(part.label, solution(part) + wrapper)
        marks = copy.marks()
        for part, _ in functions(name):
            if (mark := marks[part.label]).verdicts[0].startswith("✓"):
                accepted.add(habit)
                assert mark.points == part.points, (part.label, habit, mark.failures)
    assert {"rounds to 6", "returns lists"} <= accepted


@every_set
def test_a_released_copy_is_graded_whole_and_with_no_remark(name):
    for stripped in (False, True):
        copy = Copy(name, released=True)
        for part in assignment(name).parts:
            copy.put(part.label, solution(part))
        work, marks = copy.stripped(stripped).work(), copy.marks()
        assert {n: (m.points, m.failures, *m.verdicts) for n, m in marks.items()} == {
            part.label: (part.points, [], f"✓ Exercise {part.label}: right.")
            for part in assignment(name).coded
        }
        assert work.notes == [] and [len(cells) for cells in work.written.values()] == [1] * len(work.written)


@every_set
def test_a_mistake_costs_points_and_is_explained_unless_an_earlier_check_passed_it(name):
    for released, part in itertools.product([False, True], assignment(name).coded):
        has_changed = (copy := Copy(name, released)).work().coded[part.label].earlier_check
        for code, words in part.wrong_answers if has_changed or not released else []:
            mark = copy.put(part.label, f"{solution(part)}\n{code}").marks()[part.label]
            assert (mark.points == part.points) == mark.verdicts[0].startswith("✓"), (part.label, words)
            assert mark.failures and (released or mark.points < part.points)
            assert not re.search(r"\d\.\d|\[", "".join(mark.failures)), "a number of a hidden case"


def test_results_typed_in_for_an_earlier_check_earn_nothing():
    mark = Copy("hw02", released=True).put("5a", "def covering_width(*_):\n    return 2.0379").marks()["5a"]
    assert mark.verdicts[0].startswith("✓") and mark.points == 0


def sizes_in_calls(part, function, code):
    """Run a check or the hidden tests, and return the sizes of the arguments in each call of the answer."""
    variables = {"np": np, "RBFNetwork": RBFNetwork, "homework": feedback.Homework([part.label])}
    exec(solution(part), variables)
    right, calls = variables[function], []

    def sizes(name, value):
        if isinstance(value, RBFNetwork | list) and all(
            np.ndim(a) for a in getattr(value, "parameters", value)
        ):
            for index, array in enumerate(getattr(value, "parameters", value)):
                yield from sizes(f"{name}[{index}]", array)
        elif isinstance(value, np.ndarray | list):
            yield from ((f"{name}.shape[{axis}]", size) for axis, size in enumerate(np.shape(value)))
        elif type(value) is int and name not in ("goal", "tol", "delta_min", "tau", "fraction"):
            yield name, value

    def watched(*arguments):
        named = inspect.signature(right).bind(*arguments).arguments
        calls.append(dict(pair for name, value in named.items() for pair in sizes(name, value)))
        return right(*arguments)

    exec(code, variables | {function: watched})
    return calls


@every_set
def test_sizes_that_differ_in_a_hidden_case_differ_in_the_check(name):
    def told_apart(calls):
        return {(a, b) for call in calls for a, b in itertools.combinations(call, 2) if call[a] != call[b]}

    for part, function in functions(name):
        visible = sizes_in_calls(part, function, masters.visible_check(part.check))
        hidden = sizes_in_calls(part, function, masters.hidden_tests(part.check))
        shared = {pair for pair in told_apart(hidden) if set(pair) <= set().union(*visible)}
        assert shared - told_apart(visible) == set(), part.label


@every_set
def test_the_check_tries_another_size_and_a_size_of_1_wherever_the_hidden_cases_do(name):
    """Or an answer that is written for one size, say two inputs, passes the check and loses points."""

    def values(calls):
        return {size: {call[size] for call in calls if size in call} for size in set().union(*calls)}

    for part, function in functions(name):
        visible = values(sizes_in_calls(part, function, masters.visible_check(part.check)))
        hidden = values(sizes_in_calls(part, function, masters.hidden_tests(part.check)))
        for size in visible.keys() & hidden.keys():
            assert len(visible[size]) > 1 or hidden[size] == visible[size], (part.label, size)
            assert 1 in visible[size] or 1 not in hidden[size] or "shape" not in size, (part.label, size)


@pytest.mark.parametrize(
    ("name", "label", "right", "for_two_inputs"),
    [
        ("hw13", "2", "X.shape[1] * np.log(widths)", "np.log(2 * np.pi * widths**2)"),
        ("hw12", "3", "np.linalg.norm(X[:, None, :] - X, axis=2)", "np.hypot(*(X[:, None, :] - X).T)"),
    ],
)
def test_an_answer_for_two_inputs_alone_is_not_called_right(name, label, right, for_two_inputs):
    (source,) = (solution(part) for part in assignment(name).coded if part.label == label)
    assert Copy(name).put(label, source.replace(right, for_two_inputs)).marks()[label].verdicts[0][0] == "✗"


def loops_of_another_size(source, function):
    """Yield the source again and again, each time with one loop running over another axis."""
    arguments = re.findall(r"\w+", re.search(rf"def {function}\((.*)\)", source)[1])
    for loop in re.finditer(r"(?<=in range\()(len\(\w+\)|\w+\.shape\[\d\])", source):
        for name, axis in itertools.product(arguments, (0, 1)):
            yield f"{source[: loop.start()]}np.shape({name})[{axis}]{source[loop.end() :]}"


@every_set
def test_a_loop_over_the_wrong_axis_that_the_check_accepts_costs_nothing(name):
    """Sizes that differ are not enough: the steps that such a loop leaves out must matter in the check."""
    others = json.loads((ROOT / "instructor/copying/independent.json").read_bytes()).get(name, {})
    given = {}
    exec(next(cell.source for cell in assignment(name).copy if cell.kind == "code"), given)
    for part, function in functions(name):
        for right in [solution(part), *(answers[part.label] for answers in others.values())]:
            for source in loops_of_another_size(right, function):
                variables = dict(given)
                exec(f"{source}\n{masters.visible_check(part.check)}", variables)
                if variables["homework"].passed(part.label):
                    outcomes = run_cases(masters.hidden_tests(part.check), variables, forgive_rounding=True)
                    assert not any(outcome.fault for outcome in outcomes), source


@every_set
def test_each_number_on_paper_earns_its_share(name):
    for part in assignment(name).coded:
        if part.answer.source.startswith("def "):
            continue
        values = {line.targets[0].id: ast.literal_eval(line.value) for line in ast.parse(solution(part)).body}
        slips = []
        for variable, value in values.items():
            for index in range(len(value)) if isinstance(value, list) else [None]:
                slips.append(f"{variable}{'' if index is None else [index]} = ...")
        lost = []
        for slip in slips:
            variables = {}
            exec(f"{solution(part)}\n{slip}", variables)
            outcomes = run_cases(masters.hidden_tests(part.check), variables)
            lost.append(sum(o.weight * (1 - o.earned) for o in outcomes) / sum(o.weight for o in outcomes))
        assert min(lost) > 0 and sum(lost) == pytest.approx(1), part.label


def test_three_right_numbers_of_four_earn_three_quarters():
    part = assignment("hw01").coded[0]
    mark = Copy("hw01").put("1", f"{solution(part)}\nreach = 1").marks()["1"]
    assert (mark.points, mark.failures) == (2.25, ["`reach`: your answer is wrong."])


@every_set
def test_an_answer_with_no_work_in_it_earns_nothing(name):
    for result in ("None", "0", "[]", "arguments[0]"):
        copy = Copy(name)
        for part, function in functions(name):
            copy.put(part.label, f"def {function}(*arguments):\n    return {result}")
        assert [label for label, mark in copy.marks().items() if mark.points] == []


@every_set
def test_a_syntax_error_is_called_one(name):
    copy = Copy(name)
    for part in assignment(name).coded:
        copy.put(part.label, f"{solution(part)}\nprint 'done'")
    for mark in copy.marks().values():
        assert (
            "wrong. Your cell has a syntax error" in mark.verdicts[0] and "print 'done'" in mark.verdicts[0]
        )
        assert (mark.points, mark.mishap) == (0, "The code has a syntax error.")


@every_set
def test_no_result_calls_for_two_pieces_of_advice(name):
    def expect(name, answer, wanted, mistakes=None, *, unchanged=None, tol=1e-4):
        results = [*(mistakes or {}).values(), *([] if unchanged is None else [unchanged])]
        for first, second in itertools.combinations(results, 2):
            assert not feedback._matches(getattr(first, "value", first), second, tol), (name, mistakes)

    for part in assignment(name).coded:
        check = masters.visible_check(part.check).partition("\n")[2]
        if not re.search(r"mistakes \||len\(left\)", check):  # those build their advice from the answer
            variables = {"np": np, "RBFNetwork": RBFNetwork, "sealed": feedback.sealed}
            exec(f"{solution(part)}\n{check}", variables)
            variables["_"](expect)


@every_set
def test_every_ban_that_a_task_states_is_flagged(name):
    stated = {
        masters.Ban.SOLVERS: r"only paper|(?i:work|find both) on paper|no ready-made|no refitting",
        masters.Ban.FINITE_DIFFERENCES: "finite differences only",
    }
    cheats = {
        masters.Ban.SOLVERS: ("np.linalg.solve([[1]], [1])", "a ready-made solver (solve)"),
        masters.Ban.FINITE_DIFFERENCES: ("(np.exp(1e-6) - 1) / 1e-6", "finite differences"),
    }
    cells = assignment(name).master.cells
    for part in assignment(name).coded:
        task = next(
            c.source for c in cells[cells.index(part.answer) - 1 :: -1] if "<details>" not in c.source
        )
        assert {ban for ban, words in stated.items() if re.search(words, task)} <= set(part.bans), part.label
        for ban in part.bans:
            expression, words = cheats[ban]
            source = "\n".join(f"{asked} = {expression}" for asked in assignment(name).asked[part.label])
            assert Copy(name).put(part.label, source).work().coded[part.label].flags == [
                f"{part.label} uses {words}"
            ]


def test_in_its_own_process_a_failure_names_its_case_and_how_it_failed(tmp_path):
    parts = {part.label: solution(part) for part in assignment("hw08").coded}
    copy = Copy("hw08").put("1", "b = [2.5, -2 3]").put("2", "r_left = sqrt(2)")
    copy.put(
        "3", parts["3"] + "\nright = weight_history\nweight_history = lambda A, b: right(A, b).squeeze()"
    )
    copy.put("4", parts["4"] + "\nexact = next_shares\nnext_shares = lambda *a: exact(*a) + 0.005")
    copy.put("6", parts["6"].replace("    small_H,", "    b[2]\n    small_H,"))
    batch.get_ready(assignment("hw08"), Limits(), [])
    (found,) = score_all([copy.work()], Record(tmp_path), Limits(), 1)
    marks = {label: mark for label, (_, mark) in found.items()}
    assert (
        "syntax error in line 1" in marks["1"].verdicts[0]
        and marks["1"].mishap == "The code has a syntax error."
    )
    assert marks["1"].error.endswith(" (line 1)")
    assert "Your cell stopped before it set `r_left`" in marks["2"].verdicts[0]
    assert marks["3"].failures == ["One or two units: your answer has the wrong shape."]
    assert all(sentence.endswith("close, but not precise enough.") for sentence in marks["4"].failures)
    assert marks["6"].failures == ["Two units: your answer stops with an exception (IndexError)."]
    assert [mark.points for mark in marks.values()] == [0, 0, 2, 0, 0, 2]
