"""Join graded sets and late work into one table, and show who is missing what. See docs/gradebook.md"""

import argparse
import sys
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from tools.grade import FAILURES, stop, tell
from tools.grade.people import folded, words_of
from tools.gradebook.book import Book, open_record
from tools.gradebook.marks import Marked
from tools.gradebook.outputs import set_aside
from tools.gradebook.spreadsheets import Value, in_both_dialects, number_in


@dataclass
class Sighting:
    """A person as one set knows them: by their work, by a line of its worksheet, or by both."""

    set_name: str
    id: str  # within the set
    name: str
    lasting_id: str
    work: tuple[Path, Marked] | None = None
    online: float | None = None  # the worksheet's grade, in the set's points


@dataclass
class Student:
    name: str
    id: str
    work: dict[str, list[tuple[Path, Marked]]] = field(default_factory=lambda: defaultdict(list))
    notes: list[str] = field(default_factory=list)
    online: dict[str, float] = field(default_factory=dict)


def open_books(folders: list[Path]) -> dict[Path, Book]:
    """A worksheet that was given for one folder of a set serves its other folders too."""
    books = {out: Book(open_record(out, copy=True)) for out in folders}
    sheets = {book.set_name: book.sheet for book in books.values() if book.sheet}
    return {out: Book(book.record, sheets.get(book.set_name)) for out, book in books.items()}


def sightings(books: dict[Path, Book]) -> list[Sighting]:
    seen = []
    for out, book in books.items():
        name = book.set_name
        for line in book.lines if book.sheet else []:
            grade = number_in(line.grade)
            online = None if grade is None else round(grade * book.max_total / (book.maximum or 1), 2)
            seen.append(Sighting(name, line.id, line.name or line.id, line.lasting_id, None, online))
        for marked in (marked for marked in book.rows if not marked.is_void):
            row, work = marked.row, (out, marked)
            if book.sheet and (lines := book.owners[marked]):
                seen += [Sighting(name, n.id, n.name or n.id, n.lasting_id, work) for n in lines]
            elif row.platform:
                seen.append(Sighting(name, row.id, row.student, row.id * (row.platform == "canvas"), work))
            elif marked.counts or row.file.lower().endswith(".ipynb"):  # any other file may be nobody's
                seen.append(Sighting(name, "", row.student, "", work))
    return seen


def students_in(seen: list[Sighting]) -> list[Student]:
    """Go by the lasting id, or else by a name that only one person bears. Namesakes are never guessed at."""
    lasting: dict[str, set[str]] = defaultdict(set)
    in_set: dict[tuple[str, str], set[str]] = defaultdict(set)
    for one in seen:
        lasting[words_of(one.name)] |= {one.lasting_id} - {""}
        in_set[words_of(one.name), one.set_name] |= {one.id} - {""}
    files = Counter((words_of(one.name), one.work[0]) for one in seen if one.work and not one.id)
    shared = {name for name, ids in lasting.items() if len(ids) > 1}
    shared |= {name for (name, _), ids in in_set.items() if len(ids) > 1}
    shared |= {name for (name, _), count in files.items() if count > 1}

    students: dict[str, Student] = {}
    for one in seen:
        name = words_of(one.name)
        if name in shared and not one.lasting_id:
            where = f"{one.set_name} {one.id or (one.work[1].row.file if one.work else '')}"
            note = "several bear this name, so this row is not joined with any other"
            student = students.setdefault(where, Student(one.name, where, notes=[note]))
        else:
            known = one.lasting_id or min(lasting[name], default="")
            student = students.setdefault(known or name, Student(one.name, known))
        if one.work:
            student.work[one.set_name].append(one.work)
        if one.online is not None:
            student.online[one.set_name] = one.online
    return sorted(students.values(), key=lambda student: (folded(student.name), student.id))


def outcome(student: Student, set_name: str, first: Path) -> tuple[float | None, list[str]]:
    """Return the total from the last folder that has one, and notes on whatever is not the usual case."""
    work = student.work[set_name]
    if not work and set_name in student.online:  # such as a member of a group in Canvas
        return student.online[set_name], [f"{set_name} is the grade in the worksheet"]
    done = [(out, marked) for out, marked in work if marked.total is not None]
    counted = done[-1] if done else None
    notes = []
    if counted and counted[1].lateness:
        notes.append(f"{set_name} was late")
    elif counted and counted[0] != first and all(out != first for out, _ in done):
        notes.append(f"{set_name} is from {counted[0]}")
    for out, marked in work:
        if marked.total is None and (marked.problems or not counted):
            notes.append(f"{set_name} in {out} is {marked.status}")
        elif counted and marked.total not in (None, counted[1].total):
            notes.append(f"{set_name} is from {counted[0]}, in place of {marked.total:g} in {out}")
    return counted[1].total if counted else None, notes


def term(folders: list[Path], target: Path) -> None:
    gradings = open_books(folders)
    firsts = dict(sorted({gradings[out].set_name: out for out in reversed(gradings)}.items()))
    most = sum(gradings[out].max_total for out in firsts.values())
    table: list[Sequence[Value]] = [["student", "total", "max_total", *firsts, "missing", "notes", "id"]]
    for out, book in gradings.items():
        for fault in {fault for *_, fault in book.unread}:
            tell(f"{out}: {fault}")
    in_groups = {book.set_name for book in gradings.values() if book.has_unlisted_members()}
    for student in students_in(sightings(gradings)):
        outcomes = [outcome(student, name, first) for name, first in firsts.items()]
        totals = [total for total, _ in outcomes]
        earned = [total for total in totals if total is not None]
        absent = [name for name in firsts if not student.work[name] and name not in student.online]
        missing = " ".join(name for name in absent if name not in in_groups)
        notes = student.notes + [note for _, notes in outcomes for note in notes]
        notes += [
            f"{name} may be a group's: finish it with a new gradebook" for name in absent if name in in_groups
        ]
        total = sum(earned) if earned else None
        table.append([student.name, total, most, *totals, missing, " | ".join(notes), student.id])
        if remarks := [f"missing {missing}"] * bool(missing) + notes:
            tell(f"{student.name}{f' ({student.id})' * bool(student.id)}: {' | '.join(remarks)}")
    if not any(book.sheet for book in gradings.values()):
        tell("No set was finished with --worksheet, so someone who never handed anything in has no row.")
    for path, content in in_both_dialects(target, table).items():
        if path.is_file() and path.read_bytes() != content:
            tell(f"The earlier {path.name} is kept as {set_aside(path, path.parent).name}.")
        path.write_bytes(content)
    tell(f"Students: {len(table) - 1}. Sets: {', '.join(firsts)}. The table is in {target}")


def main(arguments: list[str]) -> int:
    parser = argparse.ArgumentParser(prog="python start.py term", description=__doc__)
    meaning = "folders that grade wrote. Name late work after its set: the last total counts"
    parser.add_argument("folders", type=Path, nargs="+", metavar="OUT", help=meaning)
    parser.add_argument("--out", type=Path, default=Path("term.csv"), metavar="FILE", help="(term.csv)")
    options = parser.parse_args(arguments)
    try:
        term(options.folders, options.out)
    except FAILURES as cause:
        stop(cause)
    return 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
