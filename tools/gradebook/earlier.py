"""Open the folders that earlier releases graded into, and the marks that their pages saved."""

import json
import re
from collections.abc import Iterator
from dataclasses import replace
from datetime import UTC, datetime
from html import unescape
from pathlib import Path
from typing import Any
from unicodedata import normalize

from platformdirs import user_downloads_path

from rbflib.teaching.language import ENGLISH
from tools.grade import Refusal, digest
from tools.grade.answers import Assignment
from tools.grade.people import Person, people_of
from tools.grade.report import questions_of
from tools.gradebook.marks import Marks
from tools.gradebook.pictures import keep_picture
from tools.gradebook.record import Entry, Question, Record, Reply, Row
from tools.gradebook.spreadsheets import read_table
from tools.gradebook.tables import note_on
from tools.homework import masters

RESULTS = "record/results.json"
SECTION = r'(?s)<section class="\w*"><h2>(Exercise (\w+).*?) <span>(\S+) / (\S+)</span></h2>(.*?)</section>'


def is_earlier(out: Path) -> bool:
    return (out / RESULTS).exists() or ((out / "written").is_dir() and any(out.glob("grades*.csv")))


def migrate(record: Record) -> None:
    out = record.out
    try:
        stored = json.loads((out / RESULTS).read_bytes()) if (out / RESULTS).exists() else _from_pages(out)
        questions = [Question(**question) for question in stored["questions"]]
        # Names are read as they are today. The first release had a row for each of a person's files.
        olds = {normalize("NFC", old["file"]): old for old in stored["rows"]}
        people = people_of(dict.fromkeys(olds, ""))
        owners = {min(person.files, key=lambda file: olds[file]["refusal"]): person for person in people}
        rows = [_row(record, old, questions, owners.get(file), "run" in stored) for file, old in olds.items()]
    except (ValueError, KeyError, TypeError):
        raise Refusal(f"{out} is damaged: its {RESULTS} or its feedback/ is not as it was written.") from None
    for path in (path for path in masters.master_paths() if path.stem == stored["set_name"]):
        asked = {question.label: question for question in questions_of(Assignment(masters.read_master(path)))}
        questions = [replace(asked.get(old.label, old), points=old.points) for old in questions]
    record.put("set", "", stored["set_name"])
    record.put("questions", ENGLISH, questions)
    record.put("run" if "run" in stored else "keyless", "", stored.get("run", True))
    for row in rows:
        record.put_row(row)
    marks = Marks(record)
    notes = {marked.row.key: note_on(marks, marked) for marked in marks.rows}
    for row, old in zip(rows, olds.values(), strict=True):
        record.put("shown", old["key"], notes[row.key] | {"student": old["student"]})
    if (sheet := out / "record/download.csv").exists():
        record.put("worksheet", "", [sheet.read_text(encoding="utf-8-sig"), sheet.stat().st_mtime])
        record.put("column", "", sheet.with_name("column.txt").read_text(encoding="utf-8"))


def _from_pages(out: Path) -> dict[str, Any]:
    """The first release kept only tables and pages. The pages have the points that were not typed over."""
    rows: dict[str, Any] = {}
    questions = {}
    for cells in (cells for path in out.glob("grades*.csv") for cells in read_table(path, "file").values()):
        if (out / cells.get("feedback", "")).is_file():
            page, file = (out / cells["feedback"]).read_text(encoding="utf-8"), cells["file"].lstrip("'")
            sections = re.findall(SECTION, page)
            for title, label, earned, most, _ in sections:
                questions[label] = dict(label=label, title=unescape(title), points=float(most))
                questions[label]["written"] = earned == "–"
            refusal = "" if sections else cells["status"].removeprefix("not graded: ").split(" | ")[0]
            rows[file] = dict(key=digest(file), student=Path(file).stem, file=file, refusal=refusal)
            rows[file] |= dict(status=cells["status"], pictures="")
            rows[file]["points"] = {s[1]: float(s[2]) for s in sections if s[2] != "–"}
            rows[file]["shown"] = {s[1]: s[4] for s in sections}
    pages = "".join(page.read_text(encoding="utf-8") for page in out.glob("written/*.html") if questions)
    (name,) = set(re.findall(r"<title>(hw\d\d)", pages))
    return {"set_name": name, "questions": list(questions.values()), "rows": list(rows.values())}


def _row(
    record: Record, old: dict[str, Any], questions: list[Question], person: Person | None, is_reduced: bool
) -> Row:
    def pictures(html: str) -> list[str]:
        found = re.findall(r'<img [^>]*?alt="([^"]*)"[^>]*src="data:image/(?!svg)\w+;base64,([^"]*)"', html)
        return [keep_picture(record, unescape(name), data, is_reduced) for name, data in found]

    replies, files = {}, pictures(old["pictures"])
    for question in questions:
        html, points = old["shown"].get(question.label, ""), old["points"].get(question.label)
        texts = re.findall(r'(?s)<p class="text">(.*?)</p>|<li>(.*?)</li>', html)
        lines = [_as_markdown(paragraph or item) for paragraph, item in texts]
        if question.written:
            replies[question.label] = Reply("\n\n".join(lines), pictures(html) + files)
        else:
            code = unescape("".join(re.findall("(?s)<pre>(.*)</pre>", html)))
            replies[question.label] = Reply(code, points=points, advice=lines)
    person = person or Person(old["student"], files={old["file"]: ""})
    remarks = old["status"].split(" | ")[1:]
    row = Row(**vars(person), file=old["file"], refusal=old["refusal"], replies=replies, pictures=files)
    row.flags = [remark.removeprefix("flagged: ") for remark in remarks if remark.startswith("flagged: ")]
    row.remarks = [remark for remark in remarks if not remark.startswith("flagged: ") and remark != "late"]
    return row


def _as_markdown(html: str) -> str:
    html = re.sub(r'<code class="tex">(.*?)</code>|<img alt="(\$[^"]*)"[^>]*>', r"\1\2", html)
    for tag, sign in (("b", "**"), ("i", "*"), ("code", "`"), ("br", "\n")):
        html = re.sub(f"</?{tag}>", sign, html)
    return unescape(html)


def take_saved(record: Record) -> None:
    """Enter the marks that the last release's pages saved as files, in OUT or in Downloads."""
    if run := record.get("run"):
        paths = {*user_downloads_path().glob(f"marks-*{run}*.json"), *record.out.glob("**/marks*.json")}
        saves = [list(_saved(record, path, run)) for path in sorted(paths)]
        for save in saves:
            # A save that shares an entry with another was made from it. Any other is a second marker's.
            ids = {entry.id for entry in save}
            seen = [e for other in saves for e in other if e.time < "1971" or ids & {o.id for o in other}]
            for entry in save:
                older = (e for e in seen if (e.key, e.label) == (entry.key, entry.label))
                record.add([replace(entry, replaces=" ".join({e.id for e in older if e.time < entry.time}))])


def _saved(record: Record, path: Path, run: str) -> Iterator[Entry]:
    try:
        if (saved := json.loads(path.read_bytes()))["run"] != run:
            raise Refusal(f"{path} belongs to another grading. Move it to that one, and see --marks-from.")
        for place, typed in saved["entries"].items():
            key, label = place.split()
            note, time = record.get("shown", key), datetime.fromtimestamp(typed["time"] / 1000, UTC)
            (version,) = (cell[2] for cell in note["cells"].values() if cell[1] == label)
            texts = typed["mark"].strip(), typed["comment"].strip()
            when = time.isoformat(timespec="milliseconds")
            yield Entry(note["key"], label, version, *texts, path.name, digest([place, typed]), time=when)
    except (ValueError, KeyError, TypeError, AttributeError):
        raise Refusal(f"{path} is damaged. Move it away, and type its marks again.") from None
