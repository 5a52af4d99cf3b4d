"""Generated classes as Moodle and Canvas hand them over, and a grader that runs no code."""

import csv
import io
import json
import uuid
import zipfile
from contextlib import closing

from tools import ROOT, mathjax
from tools import finish as finish_command
from tools.grade import Limits, batch, scoring
from tools.gradebook import earlier, pages
from tools.gradebook.book import Book, open_record
from tools.gradebook.record import Entry
from tools.homework import masters

ENGLISH = [
    "Identifier",
    "Full name",
    "Email address",
    "Status",
    "Grade",
    "Maximum grade",
    "Grade can be changed",
    "Last modified (submission)",
    "Last modified (grade)",
    "Feedback comments",
]


def notebook(set_name="hw02", solved=True, **written):
    """A student's copy, with all the code right or none, and these written answers."""
    copy = json.loads((ROOT / masters.COPIES / f"{set_name}.ipynb").read_bytes())
    solution = json.loads((ROOT / masters.SOLUTIONS / f"{set_name}.ipynb").read_bytes())
    right = {cell["id"]: cell["source"] for cell in solution["cells"] if cell["cell_type"] == "code"}
    for cell in copy["cells"]:
        name = cell["metadata"].get("nbgrader", {}).get("grade_id")
        cell["source"] = written.get(
            name, right.get(cell["id"], cell["source"]) if solved else cell["source"]
        )
    return json.dumps(copy).encode()


def moodle(name, number, file="hw.ipynb"):
    return f"{name}_{number}_assignsubmission_file/{file}"


def zipped(path, files):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return path


def write_csv(path, rows, encoding="utf-8-sig", **dialect):
    text = io.StringIO()
    csv.writer(text, **dialect).writerows(rows)
    path.write_bytes(text.getvalue().encode(encoding, errors="replace"))
    return path


def read_csv(path, **dialect):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.reader(file, **dialect))


def column(path, name):
    header, *rows = read_csv(path)
    return [row[header.index(name)] for row in rows]


GREEK = ["Αναγνωριστικό", "Πλήρες όνομα", "Email", "Κατάσταση", "Βαθμός", "Μέγιστος Βαθμός", "Αλλάζει"]
GREEK += ["Τελευταία τροποποιημένη (υποβολή)", "Τελευταία τροποποίηση (βαθμολόγηση)", "Σχόλια"]
IN_GREEK = {"header": GREEK, "word": "Συμμετέχων", "status": "Υποβλήθηκε για βαθμολόγηση", "yes": "Ναι"}


def worksheet(path, people, most="20.00", header=ENGLISH, word="Participant ", **usual):
    """Each person is a number, a name and an email address, and perhaps a dict of what is unusual."""
    rows = []
    for number, name, email, *unusual in people:
        own = {"status": "Submitted for grading", "yes": "Yes", "grade": ""} | usual | dict(*unusual)
        status, times = f"{own['status']} -  - ", ["5 May 2026, 9:00 AM", "-"]
        rows.append([f"{word}{number}", name, email, status, own["grade"], most, own["yes"], *times, ""])
    return write_csv(path, [header, *rows])


def uploaded(out, name="worksheet.csv"):
    """The grades that go to Moodle, by the participants' numbers."""
    return {int("".join(filter(str.isdigit, row[0]))): row[1] for row in read_csv(out / name)[1:]}


def totals(out):
    return column(out / "totals.csv", "total")


def returned(out):
    with zipfile.ZipFile(out / "feedback.zip") as archive:
        return {name: archive.read(name).decode() for name in archive.namelist()}


def enter(out, *typed):
    """Enter what a marking page, opened just now, would. Each is (row from 0, label, mark, comment)."""
    with closing(open_record(out)) as record:
        rows = Book(record).rows
        for place, label, mark, comment in typed:
            row, seen = rows[place].row, rows[place].marks[label].ids
            page = "the marking page", uuid.uuid4().hex, seen
            record.add([Entry(row.key, label, row.version(label), mark, comment, *page)])
        record.commit()


def type_into(path, **columns):
    """Type each list into its column, from the top. None leaves a cell alone."""
    delimiter = ";" if "semicolon" in path.name else ","
    header, *rows = read_csv(path, delimiter=delimiter)
    for name, values in columns.items():
        for row, value in zip(rows, values):
            row[header.index(name)] = row[header.index(name)] if value is None else value
    write_csv(path, [header, *rows], delimiter=delimiter)


def marking_page(out, name):
    with closing(open_record(out)) as record:
        book = Book(record)
        (question,) = (question for question in book.questions if question.name == name)
        return pages.draw_formulas([pages.page("marking.html", book=book, question=question, nonce="n")])[0]


class Desk:
    """The commands, run in this process. An attempted exercise gets all its points: 16 in a whole set."""

    def __init__(self, home, monkeypatch, capsys, formulas=False):
        def score(job, *_):
            self.jobs.append(job)
            return scoring.Mark(job.points)

        self.home, self.capsys, self.downloads, self.jobs = home, capsys, home / "Downloads", []
        self.downloads.mkdir()
        monkeypatch.setattr(scoring, "score", score)
        monkeypatch.setattr(batch, "get_ready", lambda *_: None)
        monkeypatch.setattr(earlier, "user_downloads_path", lambda: self.downloads)
        if not formulas:
            monkeypatch.setattr(mathjax, "draw", lambda formulas: [None] * len(formulas))

    def grade(self, files, out="out", set_name="hw02"):
        batch.grade_folder(set_name, zipped(self.home / f"{out}.zip", files), self.home / out, Limits(), 1)
        return self.home / out

    def run(self, main, *arguments):
        """Return the exit code, and all that was printed."""
        self.capsys.readouterr()
        try:
            code = main(list(map(str, arguments)))
        except SystemExit as stop:
            code = stop.code
        return code, "".join(self.capsys.readouterr())

    def finish(self, *arguments):
        return self.run(finish_command.main, *arguments)

    def marked(self, files, marks, out="out", set_name="hw02"):
        """Grade, and give each row 2 for the first written answer and its mark for the second."""
        out = self.grade(files, out, set_name)
        first, second = (name for name in read_csv(out / "grades.csv")[0] if name.endswith("_written"))
        type_into(out / "grades.csv", **{first: [2] * len(marks), second: marks})
        return out
