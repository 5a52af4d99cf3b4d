"""Open a set's folder, and settle whose each grade is. Where that is in doubt, the student is held back."""

import argparse
import functools
import re
from collections import defaultdict
from pathlib import Path

from tools.grade import Refusal, digest
from tools.grade.people import BLIND, folded, words_of
from tools.gradebook import earlier, tables
from tools.gradebook.marks import Marked, Marks
from tools.gradebook.record import FILE, Record, Row
from tools.gradebook.spreadsheets import number_in
from tools.gradebook.worksheet import Canvas, Line, Moodle, read_worksheet


def open_record(out: Path, copy: bool = False) -> Record:
    """Return the record of a folder that any release has graded into."""
    if not (out / FILE).exists() and not earlier.is_earlier(out):
        raise Refusal(f"{out} has no {FILE}. Give a folder that `grade --out` wrote.")
    record = Record(out, copy)
    if not record.set_name and earlier.is_earlier(out):
        earlier.migrate(record)
    earlier.take_saved(record)
    record.commit()
    return record


def add_folder_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("out", type=Path, metavar="OUT", help="a folder that grade wrote")
    meaning = "Moodle's grading worksheet or Canvas's gradebook, as downloaded"
    parser.add_argument("--worksheet", type=Path, metavar="FILE", help=meaning)
    parser.add_argument("--column", metavar="TITLE", help="a part of the assignment's title in Canvas")


def with_worksheet(record: Record, path: Path | None, column: str | None) -> "Book":
    """Note a worksheet, and when it was downloaded: Moodle keeps any grade that is newer than that."""
    record.put("column", "", column or record.get("column"))
    try:
        if path:
            record.put("worksheet", "", [path.read_text(encoding="utf-8-sig"), path.stat().st_mtime])
    except UnicodeDecodeError:
        raise Refusal(f"{path} is not CSV in UTF-8. Give the file as it was downloaded.") from None
    if (book := Book(record)).sheet and not any(book.owners.values()):
        raise Refusal("nobody who was graded is in the worksheet. Is it another assignment's or class's?")
    return book


class Book(Marks):
    """The marks with all that was typed into the tables, and with the class that they belong to."""

    def __init__(self, record: Record, sheet: Moodle | Canvas | None = None) -> None:
        if not record.set_name:
            raise Refusal(f"the grading into {record.out} did not finish. Run `grade` again.")
        self.unread = tables.take_typed(record)
        super().__init__(record)
        if kept := record.get("worksheet"):
            sheet = read_worksheet(kept[0], kept[1], self.set_name, record.get("column") or "")
        self.maximum = number_in(sheet.most) if sheet else self.max_total
        if sheet and not self.maximum:
            raise Refusal(
                f"{sheet.heading} is out of {sheet.most or 'nothing'}, which is no number above zero."
            )
        # With no worksheet, the class is those whom the platform has named.
        named = {m: [Line(m.row.id, m.row.student)] for m in self.rows if m.row.platform and not sheet}
        self.sheet, self.lines = sheet, sheet.lines if sheet else [line for (line,) in named.values()]
        self.owners = {marked: named.get(marked) or self._lines_of(marked.row) for marked in self.rows}
        self.work: dict[Line, list[Marked]] = defaultdict(list)
        for marked in (marked for marked in self.rows if not marked.is_void):
            marked.problems += [fault for name, fault in self.unread if name == marked.row.student]
            for line in self.owners[marked]:
                self.work[line].append(marked)
                marked.lateness = marked.lateness or line.lateness
        self.doubts = {marked: self._doubts(marked) for marked in self.rows if marked.counts}
        for marked, doubts in self.doubts.items():
            if record.get("anyway", marked.row.key) != digest(doubts):
                marked.problems += [f"{doubt}. If the grade is right, give --anyway" for doubt in doubts]
            for rival in (other.row.file for other in self.rivals(marked) if other.counts):
                marked.problems.append(f"{rival} is the same student's. Type 1 under void for one of them")

    def rivals(self, marked: Marked) -> list[Marked]:
        """Return the other rows of the same people."""
        others = (other for line in self.owners[marked] for other in self.work[line] if other is not marked)
        return list(dict.fromkeys(others))

    def has_unlisted_members(self) -> bool:
        """Canvas names a group and one member. The others show only once it has given them the grade."""
        groups = [(m, line) for m in self.rows for line in self.owners[m] if m.row.platform == "canvas"]
        return any(not _is_named(line, marked.row.student) and not line.grade for marked, line in groups)

    def _lines_of(self, row: Row) -> list[Line]:
        """Return one line for a person, several for a team, and none if in doubt."""
        named = [line for line in self.lines if _is_named(line, row.student)]
        team = [line for line in self.lines if _as_in_folder(line.team) == _as_in_folder(row.student) != ""]
        if not self.sheet or row.platform != self.sheet.platform:
            return team if not named else named if len(named) == 1 else []
        numbered = [line for line in self.lines if line.id == row.id]
        # In team_1_512_9001_hw.ipynb the student is 512, unless student 1 is called Team.
        if row.platform == "canvas" and (first := re.match(r"(.*?)_(\d+)_", Path(row.file).name)):
            return [n for n in self.lines if n.id == first[2] and _is_named(n, first[1])] or numbered
        # A team's folder carries the group's id, which may also be some stranger's id as a participant.
        is_blind = row.student.startswith(BLIND) or not any(line.name or line.team for line in self.lines)
        return [line for line in numbered if is_blind or line in named] or team

    def grade_of(self, marked: Marked) -> float:
        return round((marked.total or 0) * (self.maximum or 0) / self.max_total, 2)

    def _doubts(self, marked: Marked) -> list[str]:
        """What the worksheet holds against uploading a grade. Only the lecturer can overrule it."""
        doubts = []
        for line in self.owners[marked]:
            # Our own earlier grades may be replaced, and the one that stood there before them.
            known = self.record.get("sent", line.id) or [line.grade]
            if line.unsubmitted and marked.row.platform:
                doubts.append(f"Moodle's status is {line.unsubmitted}, so this may not be the work to grade")
            if line.is_locked and not shows(line.grade, str(self.grade_of(marked))):
                doubts.append("Moodle will not change this grade until you unlock it and download again")
            if line.grade and not any(shows(line.grade, g) for g in [*known, str(self.grade_of(marked))]):
                doubts.append(f"the grade was changed to {line.grade} online, after your upload")
        return sorted(set(doubts))


def shows(shown: str, grade: str) -> bool:
    """Whether a worksheet, which rounds, would show this grade so."""
    rounded, exact = number_in(shown), number_in(grade)
    if rounded is None or exact is None:
        return shown == grade
    return abs(rounded - exact) < 0.501 / 10 ** len("".join(re.findall(r"[.,](\d*)", shown)))


def _is_named(line: Line, name: str) -> bool:
    return bool(line.name and _spellings(line.name) & _spellings(name))


@functools.cache
def _spellings(name: str) -> set[str]:
    """Moodle drops some of a name's punctuation, and Canvas runs its words together."""
    return {words_of(_as_in_folder(name)), re.sub(r"\W", "", folded(_as_in_folder(name)))}


@functools.cache
def _as_in_folder(name: str) -> str:
    return " ".join(re.sub(r"""&?amp;|[&<>"`|':\\/]""", "", name.replace("_", " ")).split())
