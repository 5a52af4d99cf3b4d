"""Find each answer in a submission, however its cells were moved, copied, deleted or stripped."""

import ast
import re
from dataclasses import dataclass, field
from functools import cached_property

from nbformat import NotebookNode

from rbflib.teaching.language import languages, say, speaking
from tools import language_of
from tools.grade import Refusal
from tools.grade.flags import INSIDES, broken_ban, library_names, without_comparisons
from tools.grade.statements import (
    DEFINITIONS,
    IMPORTS,
    Place,
    Statement,
    bound_by,
    dependencies,
    providers,
    split,
)
from tools.grade.submissions import Cell, Submission, from_json
from tools.grade.written import FOUND, Sheet, word_pairs
from tools.homework import masters
from tools.translate.notebooks import in_language

MAX_STATEMENTS = 2000
_CHECK = re.compile(r"""^@homework\.check\(["'](\w+)["']\)""", re.MULTILINE)


@dataclass
class Answer:
    """The answer to one coding part."""

    shown: str = ""  # the cell, as the student typed it
    code: list[str] = field(default_factory=list)  # that cell and what it needs; empty if not attempted
    notes: list[str] = field(default_factory=list)
    flags: list[str] = field(default_factory=list)
    earlier_check: str = ""  # the check in this copy, if an earlier version of the master handed it out
    rival: "Answer | None" = None  # the same function, written again further down. The better one counts


@dataclass
class Work:
    """What a student did, by the label of each part."""

    assignment: "Assignment"  # in the language of this copy
    coded: dict[str, Answer]
    written: dict[str, list[Cell]]
    notes: list[str]


class Assignment:
    """One set: what was handed out, and the names by which each answer can be recognized."""

    def __init__(self, master: NotebookNode) -> None:
        self.master, self.language = master, language_of(master)
        self.name: str = master.metadata[masters.KEY]["set"]
        self.parts = masters.parts(master)
        self.coded = [part for part in self.parts if part.check]
        self.written = [part for part in self.parts if not part.check]
        self.copy = from_json(masters.student_copy(master)).cells
        self.handed_out = masters.handed_out(self.name)  # fingerprints, of earlier versions too
        self.handed_out |= {masters.cell_fingerprint(cell.source) for cell in self.copy}
        self.asked: dict[str, set[str]] = {}  # the names that a part's tests take from its answer
        self.given: dict[str, set[str]] = {}  # the names that given code has defined by then
        given: set[str] = set()
        by_id = {masters.grade_id(part.answer): part for part in self.coded}
        for cell in self.copy:
            if (part := by_id.get(cell.grade_id)) and part.check:
                defined = bound_by(s for s in split(part.answer.source) if not isinstance(s.node, IMPORTS))
                tested = {name for statement in split(part.check.source) for name in statement.reads}
                self.asked[part.label] = defined & tested
                self.given[part.label] = given - defined
            elif cell.kind == "code":
                given |= bound_by(split(cell.source))
        self.sheet = Sheet(self.copy, self.handed_out, self.asked)

    @cached_property
    def editions(self) -> list["Assignment"]:
        others = (language for language in languages() if language != self.language)
        return [self, *(Assignment(in_language(self.master, self.name, other)) for other in others)]

    def work_in(self, submission: Submission) -> Work:
        """Return the answers, or raise a Refusal if the notebook is not this homework."""
        cells = submission.cells
        code = [split(cell.source, n) if cell.kind == "code" else [] for n, cell in enumerate(cells)]
        if sum(map(len, code)) > MAX_STATEMENTS:
            raise Refusal(
                say("too large: more than <most> statements outside functions", most=MAX_STATEMENTS)
            )
        # The words tell in which language a copy was handed out, when its ids and metadata are gone.
        pairs = word_pairs("\n".join(cell.source for cell in cells))
        edition = max(self.editions, key=lambda it: sum(len(pairs & theirs) for theirs in it.sheet.pairs))
        edition._confirm(submission, [statement for cell in code for statement in cell])
        with speaking(edition.language):
            return edition._work(cells, code)

    def _work(self, cells: list[Cell], code: list[list[Statement]]) -> Work:
        coded = {part.label: self._coded_answer(part, cells, code) for part in self.coded}
        written, notes = self.sheet.written_answers(cells)

        present = {masters.cell_fingerprint(cell.source) for cell in cells}
        untouched = [cell for cell in cells if masters.cell_fingerprint(cell.source) in self.handed_out]
        checks = {found[1]: cell.source for cell in untouched if (found := _CHECK.search(cell.source))}
        earlier = {cell.grade_id for cell in untouched} | {f"ex{label}_check" for label in checks}
        answers = {f"ex{part.label}" for part in self.parts}
        locked = [cell for cell in self.copy if cell.grade_id and cell.grade_id not in answers]
        differing = [cell.grade_id for cell in locked if masters.cell_fingerprint(cell.source) not in present]
        latest = {masters.cell_fingerprint(cell.source) for cell in self.copy}
        if any(
            not c.grade_id and c.kind == "code" and masters.cell_fingerprint(c.source) not in latest
            for c in untouched
        ):
            # An earlier copy that has lost its ids does not say which of its given cells is which.
            earlier |= {name for name in differing if not name.endswith("_check")}
        for label, answer in coded.items():
            for each in filter(None, [answer, answer.rival]):
                each.earlier_check = checks.get(label, "") if f"ex{label}_check" in differing else ""
        if changed := ", ".join(name for name in differing if name not in earlier):
            notes.append(say("edited or deleted, so the original was used: <cells>", cells=changed))
        return Work(self, coded, written, notes)

    def _confirm(self, submission: Submission, statements: list[Statement]) -> None:
        """Sets share their grade ids, so go by the set's name, and by its checks and functions."""
        prose = "\n".join(cell.source for cell in submission.cells if cell.kind == "markdown")
        named = re.findall(r"\Ahw(\d\d)\Z", submission.set_name) or re.findall(
            r"(?m)^# [^\W\d][^\d\n]* (\d\d) ·", prose
        )
        if named and f"hw{named[0]}" == self.name:
            return
        sources = {cell.source.strip() for cell in submission.cells}
        functions = bound_by(s for s in statements if isinstance(s.node, ast.FunctionDef | ast.ClassDef))
        checks = {cell.grade_id: cell.source.strip() for cell in self.copy}
        recognized = sum(
            checks[f"ex{label}_check"] in sources or bool(names & functions)
            for label, names in self.asked.items()
        )
        if named and 2 * recognized <= len(self.coded):
            raise Refusal(
                say("wrong homework: this is <other>, not <name>", other=f"hw{named[0]}", name=self.name)
            )
        if not recognized:
            raise Refusal(say("wrong notebook: it holds no exercise of <name>", name=self.name))

    def _coded_answer(self, part: masters.Part, cells: list[Cell], code: list[list[Statement]]) -> Answer:
        label, asked = part.label, self.asked[part.label]
        blank = {statement.code for statement in split(part.blank)}
        marked = [n for n, cell in enumerate(cells) if _is_copy_of(cell, part.answer)]
        code = list(code)
        for n in marked:  # one key press turns a code cell into Markdown
            code[n] = code[n] or split(cells[n].source[:10_000], n)
        blank |= {s.code for lines in code for s in lines if s.binds & asked and _is_stub(s)}
        checks = {n: found[1] for n, cell in enumerate(cells) if (found := _CHECK.search(cell.source))}
        shares_names = any(asked & names for other, names in self.asked.items() if other != label)

        def worked_on(n: int) -> set[str]:
            return asked & set().union(*(s.binds | s.changes for s in code[n] if s.code not in blank))

        def check_below(n: int) -> int | None:
            """The place of the next check, if that is this part's."""
            below = next((place for place in checks if place > n), -1)
            return below if checks.get(below) == label else None

        def may_answer(n: int) -> bool:
            if n in marked or check_below(n):
                return bool(worked_on(n))
            # Elsewhere, one of several short names may be set for quite another purpose.
            functions = bound_by(s for s in code[n] if isinstance(s.node, DEFINITIONS))
            return not shares_names and (worked_on(n) == asked or bool(worked_on(n) & functions))

        edited = [n for n in marked if any(s.code not in blank for s in code[n])]
        if not (candidates := list(filter(may_answer, range(len(cells)))) or edited):
            is_there = marked or any(asked & bound_by(lines) for lines in code)
            return Answer(notes=[] if is_there else [say("<part>: no answer cell was found", part=label)])
        # As with Run All, the last definition above the check counts.
        chosen = max(candidates, key=lambda n: (n in marked, bool(check_below(n)), len(worked_on(n)), n))
        notebook = [s for lines in code for s in lines if not (s.code in blank and s.binds & asked)]
        end = (check_below(chosen) or chosen + 1, 0)
        answer = self._with_needs(part, cells[chosen].source, code[chosen], notebook, end)
        if len({tuple(s.code for s in code[n]) for n in edited}) > 1:
            answer.notes.append(
                say("<part>: its copies differ, and cell <n> was graded", part=label, n=chosen + 1)
            )
        elif chosen not in marked and any(cell.grade_id for cell in cells):
            answer.notes.append(say(FOUND, part=label, n=chosen + 1))
        last = candidates[-1]
        if last >= end[0] and worked_on(last) & bound_by(
            s for s in code[last] if isinstance(s.node, DEFINITIONS)
        ):
            answer.rival = self._with_needs(part, cells[last].source, code[last], notebook, (last + 1, 0))
            answer.rival.notes.append(
                say("<part>: the better version in cell <n> was graded", part=label, n=last + 1)
            )
            answer.notes.append(say("<part>: the version in cell <n> earns no more", part=label, n=last + 1))
        return answer

    def _with_needs(
        self, part: masters.Part, source: str, cell: list[Statement], notebook: list[Statement], end: Place
    ) -> Answer:
        """Surround an answer's cell with the statements that it needs from other cells, and flag it."""
        asked, given, here = self.asked[part.label], self.given[part.label], cell[0].cell
        results = [s for name in sorted(asked) for s in providers(notebook, name, end)]
        needed = dependencies(notebook, cell + results, end, lambda s: s.reads - given)
        early = {s.place for s in dependencies(notebook, cell, (here + 1, 0), lambda s: s.reads - given)}
        # A blank that is left in the cell must not undo the answer to it from another.
        again = {s.place for s in results if (s.binds | s.changes) & bound_by(cell)}
        before, after = [], []
        for statement in sorted(needed, key=lambda s: not isinstance(s.node, IMPORTS)):
            goes_first = statement.cell < here or statement.place in early
            if statement.cell != here and goes_first:
                before.append(statement.code)
            if statement.cell != here and (not goes_first or statement.place in again):
                after.append(statement.code)
        code = [*before, source, *after]
        answer = Answer("\n\n".join(code), code)

        given = given - bound_by(cell)
        sources = dependencies(notebook, results, end, lambda s: without_comparisons(s).reads - given)
        sources = list(map(without_comparisons, sources))
        if used := library_names(sources, part.forbidden, asked):
            answer.flags.append(f"{part.label} calls rbflib ({', '.join(used)})")
        for ban in part.bans:
            if way := broken_ban(ban, sources, asked):
                answer.flags.append(f"{part.label} uses {way}")
        own = [statement for statement in needed if not _CHECK.search(statement.code)]
        if used := library_names(own, INSIDES, (), any_package=True):
            answer.flags.append(f"{part.label} uses {', '.join(used)}")
        return answer


def _is_copy_of(cell: Cell, original: NotebookNode) -> bool:
    return cell.grade_id == masters.grade_id(original) or (
        not cell.grade_id and cell.id == original.get("id")
    )


def _is_stub(statement: Statement) -> bool:
    """A function with no work in it, whatever became of its docstring."""
    node = statement.node
    if not isinstance(node, ast.FunctionDef):
        return False
    body = node.body[1:] if ast.get_docstring(node) is not None else node.body
    return set(map(ast.unparse, body)) <= {"raise NotImplementedError()", "pass", "..."}
