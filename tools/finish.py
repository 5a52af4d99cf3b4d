"""Write a graded set's totals, and what goes back to the class. See docs/gradebook.md"""

import argparse
import sys
from contextlib import closing
from dataclasses import replace
from pathlib import Path

from tools.grade import FAILURES, Refusal, digest, stop, tell
from tools.gradebook import outputs
from tools.gradebook.book import Book, add_folder_arguments, open_record, shows, with_worksheet
from tools.gradebook.record import Record
from tools.gradebook.worksheet import Line


def take_marks(record: Record, folder: Path) -> list[str]:
    """Enter another folder's entries as they are. Return a line on each student who has no row here."""
    with closing(open_record(folder, copy=True)) as other:
        if other.set_name != record.set_name:
            raise Refusal(f"--marks-from names a grading of another set, and this is {record.set_name}.")
        theirs, keys = Book(other), record.every("row").keys()
        for kind in ("version", "picture"):
            for name, value in other.every(kind).items():
                record.put(kind, name, record.get(kind, name) or value)
        entries = [entry for history in other.entries().values() for entry in history]
    count = record.add(replace(e, source=f"{e.source} of {folder.resolve().name}") for e in entries)
    tell(f"New entries from {folder}: {count}.")
    lost = [m.row for m in theirs.rows if m.row.key not in keys and any(s.history for s in m.marks.values())]
    return [f"{folder}: {fault}" for *_, fault in theirs.unread] + [
        f"{row.who} has marks in {folder}, but matches no row here" for row in lost
    ]


def upload(book: Book) -> dict[Line, float]:
    """Return the grades that the worksheet does not hold yet, and note that they were written."""
    grades = {}
    for marked in (marked for marked in book.rows if marked.total is not None):
        for line in book.owners[marked]:
            grade = book.grade_of(marked)
            known = book.record.get("sent", line.id) or [line.grade] * bool(line.grade)
            if known != [str(grade)] or not shows(line.grade, str(grade)):
                grades[line] = grade
                book.record.put("sent", line.id, sorted({*known, str(grade)}))
            if line.grade and not shows(line.grade, str(grade)):
                tell(f"{marked.row.who} had {line.grade} in the worksheet, and now has {grade:g}.")
    return grades


def finish(book: Book, problems: list[str]) -> bool:
    """Write everything for those whose marks are complete, and return whether everybody's are."""
    out, files = book.record.out, outputs.views(book) | outputs.totals(book)
    files[out / "feedback.zip"] = outputs.feedback_zip(book, files)
    problems += [fault for *_, fault in book.unread]
    for marked in book.rows:
        who, strays = marked.row.who, marked.total is not None and book.sheet and not book.owners[marked]
        problems += [f"{who}: {problem}" for problem in marked.problems if problem not in problems]
        if strays:
            problems.append(f"{who} matches no one row of the worksheet: enter {marked.total:g} by hand")
        if not marked.counts:
            tell(f"{who}: {marked.row.file} is {marked.status}.")
        elif marked.lateness and not marked.marks["penalty"].typed:
            tell(f"{who} was late ({marked.lateness}), and has no penalty.")
        for question in book.questions[:-1]:
            if (mark := marked.marks[question.label]).is_changed:
                change = f"{question.name} from {mark.automatic:g} to {mark.points:g}"
                tell(f"{who}: you changed {change}, and the student reads: {mark.comment}")
    if book.sheet:
        grades = upload(book)
        files |= {out / name: content for name, content in book.sheet.upload(grades).items()}
        scaled = f", scaled from {book.max_total:g}" * (book.maximum != book.max_total)
        tell(f"Grades for the column {book.sheet.heading}, out of {book.maximum:g}{scaled}: {len(grades)}.")
        if absent := [line.name or line.id for line in book.lines if not book.work[line]]:
            tell(f"Left as they are, with no work here ({len(absent)}): {'; '.join(absent)}.")
    outputs.write(book, files)

    if problems:
        tell("To put right, and then run this command again:")
    for line in dict.fromkeys(problems):
        tell(f"  {line}")
    finished = sum(marked.total is not None for marked in book.rows)
    unfinished = sum(bool(marked.problems) for marked in book.rows)
    tell(
        f"Finished: {finished}. Unfinished: {unfinished}. No grade: {len(book.rows) - finished - unfinished}."
    )
    tell(f"The totals are in {out / 'totals.csv'}, and what the class got wrong in {out / 'class.html'}")
    tell(f"Upload {'worksheet.csv first, and then ' * bool(book.sheet)}feedback.zip.")
    return not problems


def main(arguments: list[str]) -> int:
    parser = argparse.ArgumentParser(prog="python start.py finish", description=__doc__)
    add_folder_arguments(parser)
    meaning = "a colleague's copy of OUT, or an earlier grading of the set"
    parser.add_argument("--marks-from", type=Path, metavar="OTHER", help=meaning)
    meaning = "upload this student's grade, though the worksheet casts doubt on it. It may be repeated"
    parser.add_argument("--anyway", action="append", default=[], metavar="NAME", help=meaning)
    options = parser.parse_args(arguments)
    try:
        with closing(open_record(options.out)) as record:
            problems = take_marks(record, options.marks_from) if options.marks_from else []
            book = with_worksheet(record, options.worksheet, options.column)
            if book.sheet and not options.worksheet:
                tell(
                    "The last worksheet is used. If you have uploaded or graded online since, give a new one."
                )
            for name in options.anyway:
                found = [marked for marked in book.doubts if name in (marked.row.who, marked.row.student)]
                if len(found) != 1:
                    raise Refusal(
                        f"--anyway {name} names {len(found)} students. Copy the name from the list."
                    )
                record.put("anyway", found[0].row.key, digest(book.doubts[found[0]]))
            return 0 if finish(Book(record) if options.anyway else book, problems) else 1
    except FAILURES as cause:
        stop(cause)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
