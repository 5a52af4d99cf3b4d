"""Moodle's grading worksheet or Canvas's gradebook: who is in it, and the file that brings grades back."""

import re
from dataclasses import dataclass, field
from datetime import UTC, datetime
from statistics import mode
from typing import NamedTuple

from tools.grade import Refusal
from tools.grade.people import folded
from tools.gradebook.spreadsheets import as_csv, read_rows

IDENTIFIER = re.compile(r"\D+(\d+)")  # Participant 123, in any language
ASSIGNMENT = re.compile(r"(.*) \(\d+\)")  # the heading of a column in Canvas
LATE = re.compile(r"\D*\d{1,3}(\D+\d\d?)?\D*")  # 2 days 3 hours late. An extension has a whole date


class Language(NamedTuple):
    """Moodle's words. Its import finds the three columns by their headings in the user's language."""

    headings: list[str]  # of the identifier, the grade and its time
    participant: str
    decimal_mark: str
    submitted: str
    yes: str


ENGLISH = ["Identifier", "Grade", "Last modified (grade)"]
GREEK = ["Αναγνωριστικό", "Βαθμός", "Τελευταία τροποποίηση (βαθμολόγηση)"]
POLISH = ["identyfikator", "Ocena", "Ostatnia aktualizacja (ocena)"]
LANGUAGES = {
    "english": Language(ENGLISH, "Participant ", ".", "Submitted for grading", "Yes"),
    "greek": Language(GREEK, "Συμμετέχων", ",", "Υποβλήθηκε για βαθμολόγηση", "Ναι"),
    "polish": Language(POLISH, "Uczestnik", ",", "Przesłane do oceny", "Tak"),
}


@dataclass(eq=False)
class Line:
    """One student of the class."""

    id: str
    name: str  # empty under blind marking
    lasting_id: str = ""  # the same in every set: Canvas's id, or the email address in Moodle, if it is shown
    team: str = ""
    grade: str = ""
    lateness: str = ""
    unsubmitted: str = ""  # Moodle's status, if it is not that of work handed in
    is_locked: bool = False
    cells: list[str] = field(default_factory=list)


def read_worksheet(text: str, time: float, set_name: str, column: str) -> "Moodle | Canvas":
    table = read_rows("the worksheet", text, lambda row: _in_canvas(row) or _in_moodle(row))
    if not table:
        raise Refusal("the file is neither Moodle's grading worksheet nor Canvas's gradebook.")
    table = [row + [""] * (max(map(len, table)) - len(row)) for row in table]
    return Canvas(table, set_name, column) if any(map(_in_canvas, table)) else Moodle(table, time)


class Moodle:
    platform = "moodle"

    def __init__(self, table: list[list[str]], time: float) -> None:
        rows = list(filter(_in_moodle, table))
        header, status, grade, handed_in, graded = _moodle_layout(table[: table.index(rows[0])], rows)
        self.heading, self.most = header[grade], rows[0][grade + 1]
        self.time = datetime.fromtimestamp(time, UTC).isoformat(timespec="seconds")
        headings = [header[0], header[grade], header[graded]]
        # In a language that is not listed, the commonest words are taken for the ordinary ones.
        submitted = mode([row[status].split(" - ")[0] for row in rows if row[handed_in] != "-"] or [""])
        yes = mode(row[handed_in - 1] for row in rows)
        usual = Language(headings, rows[0][0].rstrip("0123456789"), ".", submitted, yes)
        known = (
            language for language in LANGUAGES.values() if folded(language.headings[0]) == folded(header[0])
        )
        self.language, self.lines = next(known, usual)._replace(headings=headings), []
        for row in rows:
            state, *more = (words.strip(" -") for words in row[status].split(" - "))
            line = Line(IDENTIFIER.findall(row[0])[0], row[1] if status > 1 else "", grade=row[grade])
            line.lasting_id = next((cell.lower() for cell in row[2:status] if "@" in cell), "")
            line.team = row[grade - 1] if grade - 1 > status else ""
            line.lateness = next(filter(LATE.fullmatch, more), "")
            line.unsubmitted = "" if state == self.language.submitted else state
            line.is_locked = row[handed_in - 1] != self.language.yes
            self.lines.append(line)

    def upload(self, grades: dict[Line, float]) -> dict[str, bytes]:
        """Only these three columns, or Moodle rewrites comments. It reads the time only in ISO form."""
        files = {}
        for end, language in {"": self.language, **{f"-{n}": LANGUAGES[n] for n in LANGUAGES}}.items():
            rows = [
                [
                    language.participant + line.id,
                    f"{grade:.2f}".replace(".", language.decimal_mark),
                    self.time,
                ]
                for line, grade in grades.items()
            ]
            files[f"worksheet{end}.csv"] = as_csv([language.headings, *rows])
        return files


def _moodle_layout(above: list[list[str]], rows: list[list[str]]) -> tuple[list[str], int, int, int, int]:
    """Return the headings, and the places of the status, the grade, and the times of handing in and grading.

    Headings are translated, so the columns are known by their order and by what they hold.
    """

    def places(pattern: str) -> list[int]:
        return [n for n in range(len(rows[0])) if all(re.search(pattern, row[n]) for row in rows)]

    try:
        *_, header = (row for row in above if sum(map(bool, row)) > 4)
        *_, handed_in, graded = places(r"^-$|\d:\d\d")
        *_, maximum = (n for n in places(r"^[\d.,]+$") if n < handed_in)
    except ValueError:
        raise Refusal(
            "the worksheet lacks its headings, the maximum grade or the times. Give it as it was downloaded, "
            "from an assignment that is graded in points and not on a scale."
        ) from None
    return header, min([*places(" - |-$"), maximum - 2]), maximum - 1, handed_in, graded


class Canvas:
    platform = "canvas"

    def __init__(self, table: list[list[str]], set_name: str, column: str) -> None:
        header = next(filter(_in_canvas, table))
        titles = [title for title in header if ASSIGNMENT.fullmatch(title)]
        wanted = rf"(?<!\w)(hw|homework|εργασία|praca domowa)[\W_]*0*{int(set_name[2:])}(?!\w|[.,]\d).*\("
        found = [title for title in titles if re.search(re.escape(column) or wanted, title, re.IGNORECASE)]
        if len(found) != 1:
            choice = "; ".join(titles) or "there is none"
            raise Refusal(f"say with --column which column of the gradebook is {set_name}: {choice}.")
        self.heading, place, number = found[0], header.index(found[0]), header.index("ID")
        self.most = next((row[place] for row in table if row[0].lower() == "points possible"), "")
        self.header = header[: header.index("Section") + 1]
        self.lines = [
            Line(row[number], ", ".join(row[:number]), row[number], grade=row[place], cells=row)
            for row in table
            if row[number].isdigit()
        ]

    def upload(self, grades: dict[Line, float]) -> dict[str, bytes]:
        """Canvas writes every cell that it is given, so it gets no other assignment and no other student."""
        rows = [[*line.cells[: len(self.header)], f"{grade:.2f}"] for line, grade in grades.items()]
        return {"worksheet.csv": as_csv([[*self.header, self.heading], *rows], encoding="utf-8")}


def _in_canvas(row: list[str]) -> bool:
    """Whether this is the header of a gradebook, which Canvas's importer knows in English only."""
    return "Section" in row and (row[:2] == ["Student", "ID"] or row[:3] == ["LastName", "FirstName", "ID"])


def _in_moodle(row: list[str]) -> bool:
    return len(row) > 4 and bool(IDENTIFIER.fullmatch(row[0])) and any(row[1:])
