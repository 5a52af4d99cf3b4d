"""What the entries come to. None overrules another that its writer did not see."""

import itertools
import re
from dataclasses import dataclass, field

from tools.grade.people import in_order
from tools.gradebook.record import PENALTY, VOID, Entry, Question, Record, Row
from tools.gradebook.spreadsheets import number_in


@dataclass
class Standing:
    """One student's mark for one question. With a problem, it has no points."""

    history: list[Entry]
    standing: list[Entry]  # those that nothing has replaced
    automatic: float | None
    points: float | None = None
    typed: str = ""
    comment: str = ""
    problem: str = ""
    earlier: str = ""  # the version that was marked, if the work has changed since

    @property
    def ids(self) -> str:
        return " ".join(entry.id for entry in self.standing)

    @property
    def is_changed(self) -> bool:
        return None not in (self.points, self.automatic) and self.points != self.automatic


def standing_of(question: Question, row: Row, history: list[Entry]) -> Standing:
    replaced = {name for entry in history for name in entry.replaces.split()}
    reply, version = row.replies.get(question.label), row.version(question.label)
    mark = Standing(history, [e for e in history if e.id not in replaced], reply.points if reply else 0)
    said = [entry for entry in mark.standing if entry.mark or entry.comment]
    counted = [entry for entry in said if entry.version == version] or said
    marks = [entry for entry in counted if entry.mark]
    numbers = {number_in(entry.mark) for entry in marks}
    found = " and ".join(f"{entry.mark} in {entry.source}" for entry in marks)
    mark.comment = "\n\n".join(dict.fromkeys(entry.comment for entry in counted if entry.comment))
    if counted and counted[-1].version != version:
        mark.earlier = counted[-1].version
        mark.problem = f"{question.name} had {found or 'a comment'}, but the work has changed since"
    elif len(numbers) > 1:
        mark.problem = f"{question.name} is {found}: type the right mark once more"
    else:
        mark.typed, points = (marks[-1].mark, numbers.pop()) if marks else ("", mark.automatic)
        if points is None and not marks:
            mark.problem = f"{question.name} has no mark"
        elif points is None or points > question.points:
            mark.problem = f"{question.name} is {found}, but must be a number from 0 to {question.points:g}"
        elif mark.automatic not in (None, points) and question.label != VOID and not mark.comment:
            mark.problem = f"{question.name} is {found}, and needs a reason for the student to read"
        else:
            mark.points = points
    return mark


@dataclass(eq=False)
class Marked:
    """One row with its marks. Any problem holds it back from the totals, the worksheet and the zip."""

    row: Row
    marks: dict[str, Standing]
    page: str  # the feedback page, within OUT
    problems: list[str] = field(default_factory=list)
    lateness: str = ""

    @property
    def is_void(self) -> bool:
        return bool(self.marks[VOID].points)

    @property
    def counts(self) -> bool:
        """Whether this is work to give a grade for. A file that was not graded can be marked by hand."""
        by_hand = any(entry.mark for label in self.row.replies for entry in self.marks[label].standing)
        return not self.is_void and (not self.row.refusal or by_hand)

    @property
    def total(self) -> float | None:
        if self.problems or not self.counts:
            return None
        earned = sum(self.marks[label].points or 0 for label in self.row.replies)
        return max(0, round(earned - (self.marks[PENALTY].points or 0), 4))

    @property
    def status(self) -> str:
        if self.problems:
            return f"unfinished: {'; '.join(self.problems)}"
        return (
            "finished" if self.counts else "left out" if self.is_void else f"not graded: {self.row.refusal}"
        )


class Marks:
    """All the rows of a record, in the order of their names."""

    def __init__(self, record: Record) -> None:
        self.record, self.set_name, self.exercises = record, record.set_name, record.questions()
        self.max_total = sum(question.points for question in self.exercises)
        whole = [Question(PENALTY, "Penalty", self.max_total, False), Question(VOID, "Left out", 1, False)]
        self.questions, self.rows, entries = self.exercises + whole, [], record.entries()
        pages = _pages(record.rows())
        for row in sorted(pages, key=in_order):
            marks = {q.label: standing_of(q, row, entries[row.key, q.label]) for q in self.questions}
            marked = Marked(row, marks, pages[row], lateness="late" * row.late)
            marked.problems = [mark.problem for mark in marks.values() if mark.problem and marked.counts]
            self.rows.append(marked)


def _pages(rows: dict[str, Row]) -> dict[Row, str]:
    """Return a path for each row, which any system allows and tells from the others."""
    pages, taken = {}, set()
    for row in rows.values():
        stem = re.sub(r'[<>:"/\\|?*\x00-\x1f\ud800-\udfff]|^\.', "_", row.student)
        stem = stem.encode()[:200].decode(errors="ignore")
        names = (f"feedback/{stem}{f' ({number})' * (number > 1)}.html" for number in itertools.count(1))
        pages[row] = next(name for name in names if name.casefold() not in taken)
        taken.add(pages[row].casefold())
    return pages
