"""Write the files that are made from the record. One that someone has edited is set aside first."""

import io
import itertools
import json
import zipfile
from collections.abc import Sequence
from pathlib import Path

from rbflib.teaching.language import say, speaking
from tools.grade import digest, tell
from tools.gradebook import pages, tables
from tools.gradebook.book import Book
from tools.gradebook.marks import Marked
from tools.gradebook.spreadsheets import Value, in_both_dialects


def views(book: Book) -> dict[Path, bytes]:
    """Return the grades, the class's page and everybody's feedback."""
    html = {marked.page: pages.feedback(book, marked) for marked in book.rows}
    html["class.html"] = pages.overview(book)
    drawn = zip(html, pages.draw_formulas(list(html.values())), strict=True)
    return tables.grades(book) | {book.record.out / n: page.encode(errors="replace") for n, page in drawn}


def totals(book: Book) -> dict[Path, bytes]:
    questions = book.questions[:-1]
    table: list[Sequence[Value]] = [
        [
            "student",
            "total",
            "max_total",
            "status",
            *(question.column for question in questions),
            "id",
            "file",
        ]
    ]
    for marked in book.rows:
        row, points = marked.row, [marked.marks[question.label].points for question in questions]
        table.append([row.student, marked.total, book.max_total, marked.status, *points, row.id, row.file])
    return in_both_dialects(book.record.out / "totals.csv", table)


def feedback_zip(book: Book, files: dict[Path, bytes]) -> bytes:
    """Return the pages of those whose marks are not in doubt, each under the name that leads to its owner."""
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        for marked in book.rows:
            if name := _returned_as(book, marked).encode(errors="replace").decode():
                html = files[book.record.out / marked.page].decode()
                with speaking(marked.row.language):
                    archive.writestr(name, _as_notebook(html) if name.lower().endswith(".ipynb") else html)
    return packed.getvalue()


def _returned_as(book: Book, marked: Marked) -> str:
    """Work that came by email takes the place of the same student's file that could not be graded."""
    lines, row, others = book.owners[marked], marked.row, book.rivals(marked)
    if marked.problems or marked.is_void or (not marked.counts and any(m.counts for m in others)):
        return ""
    if row.platform:  # a folder with another's number would reach a stranger
        return row.return_as(row.file, book.set_name) * bool(lines)
    names = [other.row.return_as(other.row.file, book.set_name) for other in others]
    if len(lines) == 1 and book.sheet and book.sheet.platform == "moodle":
        name = "".join(letter for letter in lines[0].name if letter.isalpha() or letter == " ")
        names.append(f"{name}_{lines[0].id}_assignsubmission_file_/{book.set_name}-feedback.html")
    return next(filter(None, names * marked.counts), Path(marked.page).name)


def _as_notebook(html: str) -> str:
    """Canvas hands a file back under the name of the one handed in, so the page must open in Jupyter."""
    output = {
        "output_type": "display_data",
        "metadata": {},
        "data": {"text/html": html[html.index("<h1>") :]},
    }
    source = "# " + say("Your feedback is below. Do not run this cell: that would clear it.")
    cell: dict[str, object] = {
        "cell_type": "code",
        "execution_count": None,
        "metadata": {},
        "source": source,
        "outputs": [output],
    }
    metadata = {"kernelspec": {"name": "python3", "display_name": "Python 3"}}
    return json.dumps({"cells": [cell], "metadata": metadata, "nbformat": 4, "nbformat_minor": 4})


def write(book: Book, files: dict[Path, bytes]) -> None:
    """The record is kept first, so that a file never shows what the record lacks."""
    record = book.record
    for content in files.values():
        record.put("written", digest(content), True)
    record.commit()
    for path, content in files.items():
        if (
            path.suffix == ".csv"
            and path.exists()
            and not record.get("written", now := digest(path.read_bytes()))
        ):
            if path.name.startswith("grades") and not record.get("taken", now):
                continue  # it has a fault to mend, or was saved a moment ago
            backup = set_aside(path, record.out / "backups")
            tell(f"{path.name} is written anew, so open it again. Your copy is kept as {backup}.")
        path.parent.mkdir(exist_ok=True)
        (partial := path.with_name(".partial")).write_bytes(content)
        partial.replace(path)


def set_aside(path: Path, folder: Path) -> Path:
    folder.mkdir(exist_ok=True)
    names = (folder / f"{path.stem}.backup-{number}{path.suffix}" for number in itertools.count(1))
    return path.rename(next(name for name in names if not name.exists()))
