"""What must hold for every homework set. `-k hw04` selects one. Cells run in this process, with no kernel."""

import ast
import contextlib
import functools
import io
import re
import symtable

import nbformat
import pytest

from rbflib.teaching import style
from rbflib.teaching.cases import run_cases
from tools import ROOT, lessons
from tools.homework import masters
from tools.homework.__main__ import drift
from tools.homework.bundle import course_files

PATHS = {path.stem: path for path in masters.master_paths()}
if not PATHS:
    pytest.skip("this copy of the course has no instructor/ folder", allow_module_level=True)

pytestmark = pytest.mark.parametrize("name", PATHS)


@pytest.fixture(autouse=True)
def as_in_jupyter(monkeypatch):
    monkeypatch.setattr(style, "display", lambda *_, **__: None)
    monkeypatch.delenv("JPY_SESSION_NAME", raising=False)
    monkeypatch.chdir(ROOT / masters.COPIES)


@functools.cache
def master(name):
    return masters.read_master(PATHS[name])


def coded(name):
    return [part for part in masters.parts(master(name)) if part.check]


def prose(notebook):
    return "\n".join(cell.source for cell in notebook.cells if cell.cell_type == "markdown")


def run(variables, *cells):
    """Run each source as a cell with a file name of its own, and return what they print."""
    with contextlib.redirect_stdout(io.StringIO()) as printed:
        for source in cells:
            exec(compile(source, f"<cell {hash(source)}>", "exec"), variables)
    return printed.getvalue()


def answered_with(name, part, *answer):
    """Return the variables after `answer`, in a copy with no earlier exercise solved and no check run."""
    variables = {"__name__": "__main__"}
    for cell in masters.student_copy(master(name)).cells:
        if masters.grade_id(cell) == f"ex{part.label}":
            break
        if cell.cell_type == "code" and not masters.grade_id(cell).endswith("_check"):
            run(variables, cell.source)
    run(variables, *answer)
    return variables


def share_earned(part, variables):
    outcomes = run_cases(masters.hidden_tests(part.check), dict(variables))
    return sum(o.weight * o.earned for o in outcomes) / sum(o.weight for o in outcomes)


def bound_by(source):
    """The names that a cell defines at its top level."""
    symbols = symtable.symtable(source, "<cell>", "exec").get_symbols()
    return {symbol.get_name() for symbol in symbols if symbol.is_assigned()}


def test_generated_files_have_not_drifted(name):
    assert drift(PATHS[name], ROOT) == [], f"run: python start.py homework {name}"


def test_the_grader_will_know_this_version_of_the_copy(name):
    cells = masters.student_copy(master(name)).cells
    assert {masters.cell_fingerprint(cell.source) for cell in cells} <= masters.handed_out(name)


def test_master_is_stored_without_outputs(name):
    assert not any(cell.get("outputs") or cell.get("execution_count") for cell in master(name).cells)


def test_five_to_seven_exercises_state_their_points(name):
    text, parts = prose(master(name)), masters.parts(master(name))
    stated = re.findall(r"^## Exercise (\d) · .* \((\d+) points?\)$", text, re.MULTILINE)
    assert 5 <= len(stated) <= 7
    assert [number for number, _ in stated] == list("1234567"[: len(stated)])
    assert all(part.points > 0 for part in parts)
    for number, points in stated:
        assert sum(part.points for part in parts if part.label[0] == number) == int(points), number
    assert f"**Points:** {sum(part.points for part in parts)}." in text


def test_every_exercise_has_hints_and_an_explanation(name):
    sections = {}
    for cell in master(name).cells:
        if cell.source.startswith("#") and cell.cell_type == "markdown":
            section = sections[cell.source.splitlines()[0]] = []
        section.append(cell)
    for heading, cells in sections.items():
        if heading.startswith("## Exercise"):
            assert any("<details>" in cell.source for cell in cells), heading
            assert any(masters.EXPLANATION in cell.metadata.get("tags", []) for cell in cells), heading
        for cell in cells:
            assert "<details>" not in cell.source.partition("</details>")[2], f"nest the hints of {heading}"


def test_unsolved_copy_runs_and_says_that_nothing_is_attempted(name):
    code = [cell.source for cell in masters.student_copy(master(name)).cells if cell.cell_type == "code"]
    variables = {"__name__": "__main__"}
    run(variables, *code[:-1])
    summary = re.findall(r"Exercise (\w+) +(.*)", run(variables, code[-1]))
    assert summary == [
        (part.label, "not attempted" if part.check else "written answer: cannot tell whether it is filled in")
        for part in masters.parts(master(name))
    ]


def test_whole_master_passes_every_check_and_hidden_test(name):
    code = [cell.source for cell in master(name).cells if cell.cell_type == "code" and masters.grade_id(cell)]
    count = len(coded(name))
    assert run({"__name__": "__main__"}, *code).endswith(f"Checks passed: {count} of {count}.\n")


def test_each_solution_earns_full_marks_alone(name, subtests):
    for part in coded(name):
        with subtests.test(part.label):
            variables = answered_with(name, part, part.answer.source)
            # The hidden tests get the answer and nothing else: no imports, no data, no other exercise.
            answer = {key: variables[key] for key in bound_by(part.answer.source) & set(variables)}
            given = set(answer)
            run(answer, masters.hidden_tests(part.check))
            assert set(answer) - given == {"hidden_tests", "__builtins__"}
            assert run(variables, masters.visible_check(part.check)).endswith(f"{part.label}: right.\n")


def test_each_blank_earns_nothing(name):
    assert [p.label for p in coded(name) if share_earned(p, answered_with(name, p, p.blank))] == []


def test_each_wrong_answer_is_caught_and_named(name, subtests):
    for part in coded(name):
        assert part.wrong_answers, f"exercise {part.label} has no wrong answer"
        variables = answered_with(name, part)
        for code, words in part.wrong_answers:
            with subtests.test(f"{part.label}: {words}"):
                run(variables, part.answer.source, code)
                assert share_earned(part, variables) < 1
                said = run(variables, masters.visible_check(part.check))
                assert words and words in said and f"Exercise {part.label}: wrong." in said


def test_forbidden_names_are_in_the_library_and_not_in_the_solution(name):
    library = "\n".join(path.read_text(encoding="utf-8") for path in ROOT.glob("rbflib/**/*.py"))
    for part in coded(name):
        assert "forbidden" in part.answer.metadata.get(masters.KEY, {}), part.label
        used = {
            getattr(node, "id", getattr(node, "attr", "")) for node in ast.walk(ast.parse(part.answer.source))
        }
        for forbidden in part.forbidden:
            assert re.search(rf"(def|class) {forbidden}\b", library), forbidden
            assert forbidden not in used


def test_nothing_that_students_get_holds_a_secret(name):
    def squeezed(text):
        return re.sub(r"\s", "", text)

    copy = masters.student_copy(master(name))
    assert all(set(cell.metadata) <= {"nbgrader", "editable", "deletable", "jupyter"} for cell in copy.cells)
    assert not any(re.search(r"BEGIN |hidden_tests|sealed\((?!b\")", cell.source) for cell in copy.cells)
    secrets = [
        cell.source for cell in master(name).cells if masters.EXPLANATION in cell.metadata.get("tags", [])
    ]
    for part in masters.parts(master(name)):
        secrets += masters.solution_code(part.answer)
        secrets += [code for code, _ in part.wrong_answers]
    handed_out = {"the copy": squeezed("".join(cell.source for cell in copy.cells))}
    pages = [
        *lessons(),
        *ROOT.glob("notebooks/*.md"),
        ROOT / "notebooks/practice.ipynb",
        *ROOT.glob("docs/*.md"),
    ]
    for file in [*course_files(ROOT), *map(str, pages)]:
        if file.endswith(".ipynb"):
            handed_out[file] = squeezed("".join(c.source for c in nbformat.read(ROOT / file, 4).cells))
        elif file.endswith((".py", ".md")):
            handed_out[file] = squeezed((ROOT / file).read_text(encoding="utf-8"))
    for secret in map(squeezed, secrets):
        if len(secret) > 60:  # a shorter one may occur by chance
            assert [file for file, text in handed_out.items() if secret in text] == [], secret


def test_solution_is_stored_whole(name):
    solution = nbformat.read(ROOT / masters.SOLUTIONS / f"{name}.ipynb", as_version=4)
    code = [cell for cell in solution.cells if cell.cell_type == "code"]
    assert [cell.execution_count for cell in code] == list(range(1, len(code) + 1))
    assert not any(output.get("name") == "stderr" for cell in code for output in cell.outputs)


def test_links_lead_to_the_lesson_and_back(name):
    (lesson,) = [path for path in lessons() if path.name[:2] == name[2:]]
    assert f"](homework/{name}.ipynb)" in prose(nbformat.read(lesson, as_version=4))
    for folder, notebook in [
        (masters.MASTERS, master(name)),
        (masters.COPIES, masters.student_copy(master(name))),
        (masters.SOLUTIONS, masters.worked_solution(master(name))),
    ]:
        links = re.findall(r"\]\((?!https?:)([\w./-]+\.\w+)[)#]", prose(notebook))
        targets = [(ROOT / folder / link).resolve() for link in links]
        assert lesson in targets
        assert [target for target in targets if not target.exists()] == []
