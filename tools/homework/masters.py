"""The format of a homework master, and the notebooks that are made from one. See docs/homework.md."""

import ast
import base64
import copy
import hashlib
import json
import posixpath
import re
from dataclasses import dataclass, field
from enum import Enum
from pathlib import Path

import nbformat
from nbformat import NotebookNode

from rbflib.teaching.language import ENGLISH, later, say, speaking
from rbflib.teaching.session import PLACEHOLDER
from tools import ROOT, language_of

KEY = "rbf_homework"  # our entry in the metadata of a notebook or a cell
FORMAT = 1
MASTERS, SOLUTIONS, COPIES = "instructor/masters", "instructor/solutions", "notebooks/homework"
HANDED_OUT = "instructor/handed-out"
STARTER, WRONG_ANSWER, EXPLANATION = "starter", "wrong-answer", "explanation"  # cell tags
CHECK_SAYS = "# The check says: "
YOUR_CODE = later("YOUR CODE HERE")

INSTRUCTIONS = later("""\
**How to work.** Run the first code cell, then take the exercises in any order. Write each answer in place \
of `...`, `raise NotImplementedError()` or <placeholder> (double-click that text to edit it). \
Run your cell, then run the `@homework.check` cell under it, as often as you like. A check is folded because \
it lists the usual mistakes; you need not read it. If you are stuck, open the hints one at a time.

**Points.** Your code is graded on other inputs than the check's, so solve the general problem. \
An answer that is partly right earns part of its points. \
Put any helper or import that you add in the answer's own cell. You may use `rbflib` to check your work, \
in a new cell, but not in place of what you are asked to write. The lecturer marks the written answers.

**Handing in.** Save, and choose **Kernel ▸ Restart Kernel and Run All Cells**. \
Read the summary at the end, and save again. \
Hand in a copy of this file with your name as its name, such as `Surname_Name.ipynb`.""")


class Ban(Enum):
    """A way to an answer that its task rules out."""

    SOLVERS = "solvers"
    FINITE_DIFFERENCES = "finite differences"


@dataclass
class Part:
    """An exercise, or one lettered part of it. A written part has no check."""

    label: str
    answer: NotebookNode
    language: str = ENGLISH
    check: NotebookNode | None = None
    starter: str | None = None
    wrong_answers: list[tuple[str, str]] = field(default_factory=list)  # the code, and what the check says

    @property
    def points(self) -> float:
        return (self.check or self.answer).metadata.nbgrader.get("points", 0)

    @property
    def forbidden(self) -> list[str]:
        """The names in rbflib that would do this part's work for the student."""
        return self.answer.metadata.get(KEY, {}).get("forbidden", [])

    @property
    def bans(self) -> list[Ban]:
        return [Ban(name) for name in self.answer.metadata.get(KEY, {}).get("bans", [])]

    @property
    def blank(self) -> str:
        """The answer cell as the student gets it."""
        if self.starter is not None:
            return self.starter
        with speaking(self.language):
            code = [f"# {' '.join(say(YOUR_CODE).split())}", "raise NotImplementedError()"]
            lines = code if self.check else [say(PLACEHOLDER)]

        def stub(solution: re.Match[str]) -> str:
            return "".join(f"{solution[1]}{line}\n" for line in lines)

        return _region("SOLUTION").sub(stub, self.answer.source).rstrip()


def master_paths(root: Path = ROOT) -> list[Path]:
    """Return the masters in order. A course that was handed out has none."""
    return sorted((root / MASTERS).glob("hw[0-9][0-9].ipynb"))


def parse(content: bytes) -> NotebookNode:
    """Return the notebook that a file holds, or raise ValueError."""
    try:
        notebook = nbformat.reads(content.decode("utf-8-sig"), as_version=4)
        nbformat.validate(notebook)
    except (ValueError, AttributeError, TypeError, nbformat.ValidationError) as cause:
        raise ValueError(f"it is not a notebook ({str(cause).splitlines()[0]})") from None
    return notebook


def read_master(path: Path) -> NotebookNode:
    """Read a master, and raise ValueError at any slip that could leak a solution or lose an exercise."""
    master = parse(path.read_bytes())
    if master.metadata.get(KEY) != (wanted := {"set": path.stem, "format": FORMAT}):
        raise ValueError(f'its metadata needs "{KEY}": {json.dumps(wanted)}')
    ids = [grade_id(cell) for cell in master.cells]
    for number, (cell, name) in enumerate(zip(master.cells, ids, strict=True), start=1):
        if slip := "its grade id is used twice" if name and ids.count(name) > 1 else _slip(cell):
            raise ValueError(f"cell {number}{f' ({name})' if name else ''}: {slip}")
    for part in parts(master):
        if (part.check is None) != (part.answer.cell_type == "markdown"):
            raise ValueError(f"ex{part.label} must be code with a cell ex{part.label}_check, or markdown")
        if re.search("^raise NotImplementedError", part.blank, re.MULTILINE):
            raise ValueError(f"ex{part.label} has a solution outside a function, so it needs a starter cell")
    return master


def _slip(cell: NotebookNode) -> str | None:
    name, role = grade_id(cell), _role(cell)
    is_answer, is_check = re.fullmatch(r"ex\d[a-z]?", name), re.fullmatch(r"ex\d[a-z]?_check", name)
    if bool(is_answer) != cell.metadata.get("nbgrader", {}).get("solution", False):
        return 'answers, and only they, have "solution": true and a grade id such as ex3 or ex3a'
    for marker, belongs, owner in (
        ("SOLUTION", is_answer, "an answer"),
        ("HIDDEN TESTS", is_check, "a check"),
    ):
        rest, found = _region(marker).subn("", cell.source)
        if re.search(f"(BEGIN|END) {marker}", rest) or bool(found) != bool(belongs):
            return f"{owner}, and no other cell, holds a pair of lines BEGIN {marker} and END {marker}"
    if set(cell.metadata.get(KEY, {}).get("bans", [])) - set(bans := [ban.value for ban in Ban]):
        return f"the only bans are {json.dumps(bans)}"
    if role and name:
        return f"a cell tagged {role} has no grade id"
    if (cell.cell_type == "raw") != (role in (STARTER, WRONG_ANSWER)):
        return f"raw cells, and only they, are tagged {STARTER} or {WRONG_ANSWER}"
    if not role and cell.metadata.get("tags"):
        return f"the only tags are {STARTER}, {WRONG_ANSWER} and {EXPLANATION}"
    if role == WRONG_ANSWER and not cell.source.startswith(CHECK_SAYS):
        return f"a wrong answer starts with the line '{CHECK_SAYS}...'"
    if cell.cell_type == "code" and not role and not name:
        return f"a code cell needs a grade id, or the tag {EXPLANATION}"
    return None


def grade_id(cell: NotebookNode) -> str:
    return cell.metadata.get("nbgrader", {}).get("grade_id", "")


def _role(cell: NotebookNode) -> str | None:
    return next(
        (tag for tag in cell.metadata.get("tags", []) if tag in (STARTER, WRONG_ANSWER, EXPLANATION)), None
    )


def _region(marker: str) -> re.Pattern[str]:
    """Match from a BEGIN line to its END line. The groups are the indent and the lines between."""
    return re.compile(rf"^([ \t]*).*BEGIN {marker}.*\n((?:.*\n)*?).*END {marker}.*\n?", re.MULTILINE)


def parts(master: NotebookNode) -> list[Part]:
    """Return the parts in order. A check, a starter or a wrong answer belongs to the answer above it."""
    found: list[Part] = []
    for cell in master.cells:
        name, role = grade_id(cell), _role(cell)
        if cell.metadata.get("nbgrader", {}).get("solution"):
            found.append(Part(name.removeprefix("ex"), cell, language_of(master)))
        elif name.endswith("_check") or role in (STARTER, WRONG_ANSWER):
            if not found or name not in ("", f"ex{found[-1].label}_check"):
                raise ValueError(f"the cell {name or role} must follow its answer")
            if role == STARTER:
                found[-1].starter = cell.source
            elif role == WRONG_ANSWER:
                says, _, code = cell.source.removeprefix(CHECK_SAYS).partition("\n")
                found[-1].wrong_answers.append((code, says.strip()))
            else:
                found[-1].check = cell
    return found


def solution_code(answer: NotebookNode) -> list[str]:
    """Return what stands between each BEGIN SOLUTION and its END."""
    return [lines for _, lines in _region("SOLUTION").findall(answer.source)]


def hidden_tests(check: NotebookNode) -> str:
    """Return the code that awards a part's points, for `rbflib.teaching.cases.run_cases`."""
    return "".join(lines for _, lines in _region("HIDDEN TESTS").findall(check.source))


def visible_check(check: NotebookNode) -> str:
    """Return a check cell as the student gets it: with no hidden tests, and its sealed values encoded."""
    source = visible = _region("HIDDEN TESTS").sub("", check.source).rstrip()
    try:
        for node in ast.walk(ast.parse(source)):
            if isinstance(node, ast.Call) and getattr(node.func, "id", None) == "sealed":
                encoded = base64.b64encode(json.dumps(ast.literal_eval(node.args[0])).encode()).decode()
                visible = visible.replace(str(ast.get_source_segment(source, node)), f'sealed(b"{encoded}")')
    except (SyntaxError, ValueError) as cause:
        raise ValueError(
            f"{grade_id(check)} must be Python, with plain values in sealed() ({cause})"
        ) from None
    return visible


def student_copy(master: NotebookNode) -> NotebookNode:
    """Return the notebook that students fill in."""
    notebook = _derived(master, COPIES, keep=[None])
    blanks = {grade_id(part.answer): part.blank for part in parts(master)}
    for cell in notebook.cells:
        if name := grade_id(cell):
            cell.source = blanks.get(name, cell.source)
            cell.metadata.update(deletable=False, editable=name in blanks)
        if name.endswith("_check"):
            cell.metadata.jupyter = {"source_hidden": True}
    with speaking(language_of(master)):
        instructions = say(INSTRUCTIONS, placeholder=say(PLACEHOLDER))
    notebook.cells.insert(1, nbformat.v4.new_markdown_cell(instructions, id="instructions"))
    notebook.metadata[KEY]["fingerprint"] = fingerprint(notebook)
    return notebook


def worked_solution(master: NotebookNode) -> NotebookNode:
    """Return the answered and explained notebook, not yet run. It has no hidden tests, so it can be shown."""
    notebook = _derived(master, SOLUTIONS, keep=[None, EXPLANATION])
    for cell in notebook.cells:
        cell.source = _region("SOLUTION").sub(r"\2", cell.source).rstrip()
    with speaking(language_of(master)):
        first = notebook.cells[0]
        first.source = re.sub("^# .*", lambda it: say("<title> (solutions)", title=it[0]), first.source)
    return notebook


def _derived(master: NotebookNode, folder: str, keep: list[str | None]) -> NotebookNode:
    """Return the cells with a role in `keep`, for a notebook in `folder`. Only known metadata is carried."""

    def moved(link: re.Match[str]) -> str:
        return posixpath.relpath(f"/{MASTERS}/{link[0]}", f"/{folder}")

    names = ("kernelspec", "language_info", KEY)
    metadata = {name: copy.deepcopy(master.metadata[name]) for name in names if name in master.metadata}
    if "language_info" in metadata:  # JupyterLab adds the version of whoever saved the master last
        metadata["language_info"] = {"name": "python", "pygments_lexer": "ipython3"}
    notebook = nbformat.v4.new_notebook(metadata=metadata)
    for cell in copy.deepcopy([cell for cell in master.cells if _role(cell) in keep]):
        cell.metadata = NotebookNode({"nbgrader": cell.metadata.nbgrader} if grade_id(cell) else {})
        if cell.cell_type == "code":
            cell.update(outputs=[], execution_count=None)
        else:
            cell.source = re.sub(r"(?<=\]\()[\w./-]+\.\w+(?=[)#])", moved, cell.source)
        if grade_id(cell).endswith("_check"):
            cell.source = visible_check(cell)
        notebook.cells.append(cell)
    return notebook


def substance(notebook: NotebookNode) -> list[tuple[str, str, object]]:
    """Return what running and saving leave alone. Running the last cell can add an empty one."""
    cells = [cell for cell in notebook.cells if cell.source.strip()]
    return [(cell.cell_type, cell.source.strip(), cell.metadata.get("nbgrader")) for cell in cells]


def fingerprint(notebook: NotebookNode) -> str:
    return hashlib.sha256(json.dumps([cell[:2] for cell in substance(notebook)]).encode()).hexdigest()[:16]


def cell_fingerprint(source: str) -> str:
    lines = "\n".join(line.rstrip() for line in source.strip().splitlines())
    return hashlib.sha256(lines.encode()).hexdigest()[:16]


def handed_out(name: str, root: Path = ROOT) -> set[str]:
    """Return the fingerprints of the cells in every copy of a set that has ever been generated."""
    path = root / HANDED_OUT / f"{name}.txt"
    return set(path.read_text(encoding="utf-8").split()) if path.exists() else set()


def record_handed_out(name: str, notebook: NotebookNode, root: Path) -> None:
    """Add a copy's cells to the record, so that the grader knows them after the master has changed."""
    known = handed_out(name, root) | {cell_fingerprint(cell.source) for cell in notebook.cells}
    (root / HANDED_OUT).mkdir(exist_ok=True)
    (root / HANDED_OUT / f"{name}.txt").write_bytes("".join(f"{line}\n" for line in sorted(known)).encode())


def unedited(content: bytes) -> NotebookNode | None:
    """Return the copy in a file if its cells are as they were generated, from any version of the master."""
    try:
        notebook = parse(content)
    except ValueError:  # a damaged file may still hold work
        return None
    return notebook if notebook.metadata.get(KEY, {}).get("fingerprint") == fingerprint(notebook) else None
