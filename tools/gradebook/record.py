"""A set's work and marks in one SQLite file. Rows are only ever added, each with its time."""

import json
import re
import sqlite3
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import asdict, astuple, dataclass, field
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from rbflib.teaching.language import ENGLISH
from tools.grade import Refusal, digest
from tools.grade.people import Person

FILE, FORMAT = "marks.sqlite", 1
WORK = "work"  # the folder in OUT with a copy of every file that was handed in
SCHEMA = f"""
CREATE TABLE IF NOT EXISTS entries (key, label, version, mark, comment, source, id UNIQUE, replaces, time);
CREATE TABLE IF NOT EXISTS facts (kind, name, value, time);
CREATE INDEX IF NOT EXISTS facts_by_name ON facts (kind, name);
PRAGMA user_version = {FORMAT};
"""
PENALTY, VOID = "penalty", "void"  # the labels of entries on a student's whole work
LAYOUT = re.compile(r"(?m)^#+ |(?<!\S)\*\*|\*\*(?!\w)|`|\\(?=\$)|\s")  # Markdown's, which changes no answer


@dataclass
class Question:
    label: str
    title: str
    points: float
    written: bool
    task: list[str] = field(default_factory=list)  # Markdown, like the next
    model: list[str] = field(default_factory=list)

    @property
    def name(self) -> str:
        return self.label if self.label in (PENALTY, VOID) else f"ex{self.label}"

    @property
    def column(self) -> str:
        return f"{self.name}{'_written' * self.written}"


@dataclass
class Reply:
    """One student's answer to one question."""

    text: str = ""  # Markdown, or code
    pictures: list[str] = field(default_factory=list)  # names of facts
    files: list[str] = field(default_factory=list)  # digests of other files that the marker may have opened
    points: float | None = None  # the automatic ones
    advice: list[str] = field(default_factory=list)
    mistakes: list[str] = field(default_factory=list)


@dataclass(eq=False)
class Row(Person):
    """What a student or a team handed in, as it was last graded."""

    file: str = ""  # the one whose code counts
    refusal: str = ""
    flags: list[str] = field(default_factory=list)  # for the lecturer alone
    remarks: list[str] = field(default_factory=list)
    replies: dict[str, Reply] = field(default_factory=dict)
    pictures: list[str] = field(default_factory=list)  # those handed in as files
    language: str = ENGLISH  # of the copy, and so of its remarks and feedback

    @property
    def status(self) -> str:
        state = f"not graded: {self.refusal}" if self.refusal else "graded"
        return " | ".join([state, *(f"flagged: {flag}" for flag in self.flags), *self.remarks])

    @property
    def who(self) -> str:
        """The name, and what tells namesakes apart."""
        detail = self.id if self.platform else self.file if "/" in self.file else ""
        return self.student if self.student.endswith(detail) else f"{self.student} ({detail})"

    def version(self, label: str) -> str:
        """Return what a mark holds for: one answer as it stands, or all of them."""
        if not (reply := self.replies.get(label)):
            return digest([self.version(label) for label in sorted(self.replies)])
        text = LAYOUT.sub("", reply.text) if reply.points is None else reply.text
        return digest([text, reply.pictures, reply.files])


@dataclass
class Entry:
    """A mark or a comment, as it was typed. It stands until an entry whose writer saw it replaces it."""

    key: str
    label: str
    version: str
    mark: str
    comment: str
    source: str
    id: str  # the same wherever the entry is copied to, so that reading it twice adds nothing
    replaces: str = ""  # ids, between spaces
    time: str = field(default_factory=lambda: datetime.now(UTC).isoformat(timespec="seconds"))


class Record:
    """Changes are kept by `commit`, all or none. With `copy`, they never reach the file."""

    def __init__(self, out: Path, copy: bool = False) -> None:
        self.out, path = out, out / FILE
        out.mkdir(parents=True, exist_ok=True)
        self.database = sqlite3.connect(":memory:" if copy else path, timeout=60)
        if copy and path.exists():
            (original := sqlite3.connect(path, timeout=60)).backup(self.database)
            original.close()
        if (stored := self.database.execute("PRAGMA user_version").fetchone()[0]) > FORMAT:
            raise Refusal(f"{out} was graded by a newer release of the course. Update your copy.")
        if not stored:
            self.database.executescript(SCHEMA)
        self.commit, self.close = self.database.commit, self.database.close

    def get(self, kind: str, name: str = "") -> Any:
        """Return a fact's latest value, or None."""
        query = "SELECT value FROM facts WHERE kind = ? AND name = ? ORDER BY rowid DESC LIMIT 1"
        return next((json.loads(value) for (value,) in self.database.execute(query, (kind, name))), None)

    def every(self, kind: str) -> dict[str, Any]:
        query = "SELECT name, value FROM facts WHERE kind = ? ORDER BY rowid"
        return {
            name: json.loads(value) for name, value in dict(self.database.execute(query, (kind,))).items()
        }

    def put(self, kind: str, name: str, value: object) -> None:
        if json.loads(text := json.dumps(value, default=asdict)) != self.get(kind, name):
            self.database.execute("INSERT INTO facts VALUES (?, ?, ?, datetime())", (kind, name, text))

    @property
    def set_name(self) -> str:
        return self.get("set") or ""

    def questions(self, language: str = ENGLISH) -> list[Question]:
        stored = self.get("questions", language) or self.get("questions", ENGLISH)
        return [Question(**question) for question in stored]

    def rows(self) -> dict[str, Row]:
        """Return the rows by their keys, in the order in which they first came."""
        return {
            key: Row(**row | {"replies": {label: Reply(**reply) for label, reply in row["replies"].items()}})
            for key, row in self.every("row").items()
        }

    def put_row(self, row: Row) -> None:
        self.put("row", row.key, row)
        for label, reply in row.replies.items():  # for when the work has changed under a mark
            self.put("version", row.version(label), Reply(reply.text, reply.pictures))

    def add(self, entries: Iterable[Entry]) -> int:
        """Return how many of the entries are new."""
        insert = "INSERT OR IGNORE INTO entries VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)"
        return self.database.executemany(insert, map(astuple, entries)).rowcount

    def entries(self) -> dict[tuple[str, str], list[Entry]]:
        """Return every entry by its key and label, the oldest first."""
        found = defaultdict(list)
        for values in self.database.execute("SELECT * FROM entries ORDER BY rowid"):
            found[values[:2]].append(Entry(*values))
        return found
