"""grades.csv, as a view of the record and as a way into it.

A row's `key` names a note of all that the row showed. A cell that differs from it was typed, and replaces
just what it covered. So a table may be old, or someone else's, and still undoes nothing.
"""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from tools.grade import digest
from tools.grade.people import folded
from tools.gradebook.marks import Marked, Marks
from tools.gradebook.record import PENALTY, VOID, Entry, Record
from tools.gradebook.spreadsheets import Value, as_text, in_both_dialects, number_in, read_table

IN_DOUBT = "?"
NO_REASON = "I set these points by hand. Ask me if you would like to know why."
Unread = tuple[str, str]  # the name of a student to hold back, and what is wrong


def note_on(marks: Marks, marked: Marked) -> dict[str, Any]:
    """Return, by column, what a row shows and the entry that typing over it would make."""
    row, cells = marked.row, {}
    for question in marks.questions:
        mark, label = marked.marks[question.label], question.label
        shown: Value = mark.points if mark.typed or label in row.replies else None
        if mark.problem and any(entry.mark or entry.comment for entry in mark.standing):
            shown = mark.typed or IN_DOUBT
        comment = mark.comment * (not mark.earlier)
        cells[question.column] = [shown, label, row.version(label), mark.ids, comment, mark.automatic]
    points = [marked.marks[question.label].points for question in marks.exercises if not question.written]
    score = round(sum(filter(None, points)), 4) if None not in points else None
    return {"key": row.key, "student": row.student, "file": row.file, "score": score, "cells": cells}


def grades(marks: Marks) -> dict[Path, bytes]:
    most = sum(question.points for question in marks.exercises if not question.written)
    columns = [question.column for question in marks.questions]
    table: list[Sequence[Value]] = [
        ["student", "score", "max_score", "status", *columns, "reason", "file", "feedback", "id", "key"]
    ]
    for marked in marks.rows:
        row, note = marked.row, note_on(marks, marked)
        marks.record.put("shown", key := f"k{digest(note)}", note)
        status = " | ".join(filter(None, [row.status, marked.lateness]))
        cells = [cell[0] for cell in note["cells"].values()]
        table.append(
            [row.student, note["score"], most, status, *cells, None, row.file, marked.page, row.id, key]
        )
    return in_both_dialects(marks.record.out / "grades.csv", table)


def take_typed(record: Record) -> list[Unread]:
    """Enter what was typed into the tables, and return what cannot be entered."""
    unread = []
    for path in sorted(record.out.glob("grades*")):
        if path.suffix.lower() in (".xlsx", ".xls", ".ods", ".numbers"):
            unread.append(("", f"{path.name} is not read. Save its marks as CSV, and move it away."))
        elif path.suffix.lower() == ".csv":
            content, faults = path.read_bytes(), list(_take_table(record, path))
            record.put("taken", digest(content), not faults)  # only then may it be written anew
            unread += faults
    return unread


def _take_table(record: Record, path: Path) -> Iterator[Unread]:
    # The first release's tables have no keys, and know a row by its file.
    by = "file" if record.get("keyless") and b"key" not in path.read_bytes().partition(b"\n")[0] else "key"
    for number, cells in read_table(path, by).items():
        place, name, key = f"{path.name} row {number}", cells.get("student", ""), cells.get(by, "")
        marks = {c: text for c, text in cells.items() if re.match(rf"ex\d|({PENALTY}|{VOID}|reason)$", c)}
        if not (note := record.get("shown", digest(key.lstrip("'")) if by == "file" else key.lower())):
            if marks:
                yield name, f"{place} has marks, but its {by} matches no row of this grading"
        elif wrong := [c for c in ("student", "file") if c in cells and not _is_name(cells[c], note[c])]:
            fault = f"{place} has the {wrong[0]} {cells[wrong[0]]}, but the {by} of {note[wrong[0]]}"
            for student in (name, note["student"]):
                yield student, fault
        elif fault := _fault(note, marks, cells.get("score")):
            yield note["student"], f"{place} {fault}"
        else:
            record.add(_entries(note, marks, key, place))


def _fault(note: dict[str, Any], marks: dict[str, str], score: str | None) -> str:
    if unknown := marks.keys() - note["cells"].keys() - {"reason"}:
        return f"has a mark under {min(unknown)}, which is no column of this set"
    coded = [marks.get(c, str(cell[0])) for c, cell in note["cells"].items() if re.fullmatch(r"ex\d\w?", c)]
    total = sum(number_in(text) or 0 for text in coded)
    if score and not _is_same(score, note["score"]) and not _is_same(score, total):
        return f"has the score {score}, but its exercises add up to {total:g}: change those"
    if "reason" in marks and not any(e.comment == marks["reason"] for e in _entries(note, marks, "", "")):
        return "has a reason, but no penalty or changed points"
    return ""


def _entries(note: dict[str, Any], marks: dict[str, str], key: str, place: str) -> list[Entry]:
    """A reason is for the row's changes that are typed with it, or else for those that it shows already."""
    reason, typed, shown_changes = marks.get("reason", "").encode(errors="replace").decode(), [], []
    for column, (shown, label, version, ids, comment, automatic) in note["cells"].items():
        text = marks.get(column, "").encode(errors="replace").decode()
        is_change = automatic is not None and not _is_same(text, automatic)
        if automatic is not None:
            comment = (reason or NO_REASON * (label not in (PENALTY, VOID))) * is_change
        name = digest([key, label, number_in(text) or text, comment])
        entry = Entry(note["key"], label, version, text, comment, place, name, ids)
        if text and not _is_same(text, shown):
            typed.append(entry)
        elif text and is_change and reason:
            shown_changes.append(entry)
    return typed + shown_changes * all(entry.comment != reason for entry in typed)


def _is_same(text: str, shown: Value) -> bool:
    if isinstance(shown, str):
        return text.lstrip("'") == shown
    return (number := number_in(text)) is not None and shown is not None and abs(number - shown) < 1e-4


def _is_name(typed: str, student: str) -> bool:
    """A spreadsheet may drop an apostrophe or zeros, and spoil each letter that its encoding lacks."""
    first, second = (" ".join(folded(name).lstrip("'0 ").split()) for name in (typed, as_text(student)))
    letters = zip(first, second, strict=False)
    return len(first) == len(second) and all(
        a == b or (re.match("[?\udc80-\udcff]", a) and b != " ") for a, b in letters
    )
