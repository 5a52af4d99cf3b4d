"""Put a set's questions, and each student's results, into words for the record."""

import itertools
import re
from dataclasses import dataclass, field

from rbflib.teaching.language import current_language, say
from tools.grade.answers import Answer, Assignment, Work
from tools.grade.people import Person
from tools.grade.scoring import Mark
from tools.gradebook.pictures import SUFFIXES, keep_picture
from tools.gradebook.record import WORK, Question, Record, Reply, Row
from tools.homework import masters

HINT = r"<details><summary>\w+( \d)?<"  # in any language


@dataclass
class Result:
    """One person's files, by their paths: the notebooks with their work, and any other with its refusal."""

    person: Person
    works: dict[str, Work] = field(default_factory=dict)
    refusals: dict[str, str] = field(default_factory=dict)
    marks: dict[str, dict[str, tuple[Answer, Mark]]] = field(default_factory=dict)  # by path, then by label

    @property
    def best(self) -> str:
        """Of several notebooks, the code of that with most points counts."""

        def merit(path: str) -> tuple[float, int, bool, bool]:
            points = sum(mark.points for _, mark in self.marks[path].values()) if path in self.marks else -1
            written = sum(map(bool, self.works[path].written.values())) if path in self.works else 0
            return points, written, path.lower().endswith(".ipynb"), "-checkpoint" not in path

        return max(self.person.files, key=merit)


def questions_of(assignment: Assignment) -> list[Question]:
    """A part's task is all that stands between it and the part or the heading before it, but for hints."""
    parts, cells = {f"ex{part.label}": part for part in assignment.parts}, assignment.master.cells
    questions, word, title, task = [], "", "", list[str]()
    for cell in assignment.copy:
        text = re.sub("<details><summary>(.*)</summary>", r"**\1**", cell.source).replace("</details>", "")
        if part := parts.get(cell.grade_id):
            question = Question(part.label, f"{word} {part.label}{title}", part.points, not part.check, task)
            if question.written:
                below = cells[cells.index(part.answer) + 1 :]
                notes = itertools.takewhile(lambda cell: cell.metadata.get("tags"), below)
                question.model = masters.solution_code(part.answer)
                question.model += [note.source for note in notes if note.cell_type == "markdown"]
            questions.append(question)
            task = []
        elif heading := re.search(r"(?m)^## (.*?) \d( · .*) \(.*", text):
            word, title, task = heading[1], heading[2], [text[heading.end() :].strip()]
        elif not re.match(HINT, cell.source) and not cell.grade_id.endswith("_check"):
            task.append(f"```\n{cell.source}\n```" if cell.kind == "code" else text)
    return questions


def row_of(assignment: Assignment, result: Result, record: Record) -> Row:
    """Return the row in the current language, with the remarks that need no other student's work."""
    person, works, best = result.person, result.works, result.best
    row = Row(**vars(person), file=best, refusal=result.refusals.get(best, ""), language=current_language())
    others = []
    for path in result.refusals:
        if person.platform and path.lower().endswith(SUFFIXES):  # elsewhere a picture has no known owner
            row.pictures.append(
                keep_picture(record, person.own_name(path), record.out / WORK / row.files[path])
            )
        elif not (works and path.lower().endswith(".ipynb")):
            others.append(person.files[path])
    for part in assignment.written:
        # Nothing says which notebook's prose the student meant, so the marker sees every version.
        found = {
            person.own_name(path): cells
            for path, work in works.items()
            if (cells := work.written[part.label])
        }
        texts = {"\n\n".join(cell.source for cell in cells): name for name, cells in found.items()}
        text = "\n\n".join(f"**`{name}`:**\n\n" * (len(texts) > 1) + own for own, name in texts.items())
        attached = dict.fromkeys(data for cells in found.values() for c in cells for _, data in c.pictures)
        pictures = [keep_picture(record, say("A picture attached to the answer"), data) for data in attached]
        row.replies[part.label] = Reply(text, pictures + row.pictures, others)
    row.replies |= {part.label: Reply(files=others) for part in assignment.coded}
    for part in assignment.coded if works else []:
        answer, mark = result.marks[best][part.label]
        row.replies[part.label] = _coded(answer, mark, part.points)
        row.flags += answer.flags
        row.remarks += [f"{part.label}: {say(mark.mishap)}"] * bool(mark.mishap) + answer.notes
        row.remarks += [
            say("<part>: faulty, but an earlier check called it right", part=part.label)
        ] * mark.forgiven
    if works:
        row.remarks += [say("nothing was attempted")] * (
            not any(reply.text for reply in row.replies.values())
        )
        row.remarks += works[best].notes
    if len(works) > 1:
        row.remarks.append(
            say(
                "<n> <n|notebook|notebooks>: the code of <file> counts",
                n=len(works),
                file=person.own_name(best),
            )
        )
    if rest := [person.own_name(path) for path in person.files if path != best]:
        row.remarks.append(say("also handed in: <files>", files=", ".join(rest)))
    return row


def _coded(answer: Answer, mark: Mark, most: float) -> Reply:
    is_full, passed_check = mark.points == most, "".join(mark.verdicts).startswith("✓")
    lines = []
    if mark.error:
        lines.append(say("Your cell stopped with <error>", error=mark.error))
    elif mark.mishap:
        lines.append(say(mark.mishap))
    lines += [say("The notebook's check says: <verdict>", verdict=verdict) for verdict in mark.verdicts]
    if passed_check and not is_full and not mark.mishap:
        lines.append(say("But points are given for other inputs than the check's, and you failed on some."))
    elif is_full and not passed_check:
        lines.append(say("Your answer still passed the tests that give the points."))
    lines += (
        mark.failures + [say("The check in your copy did not try this, so it costs nothing.")] * mark.forgiven
    )
    mistakes = mark.mistakes or mark.failures or [say(mark.mishap or "The exercise was not attempted.")]
    return Reply(answer.shown, points=mark.points, advice=lines, mistakes=mistakes)
