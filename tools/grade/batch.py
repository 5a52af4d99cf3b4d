"""Grade a whole class: first the master's own solution, then each answer that the record has not seen."""

import re
import warnings
from collections import Counter
from collections.abc import Iterable
from contextlib import closing
from pathlib import Path
from statistics import mode

from rbflib.teaching.language import ENGLISH, later, say, speaking
from tools import ROOT
from tools.grade import Limits, Refusal, digest, process, tell
from tools.grade.answers import Assignment
from tools.grade.copying import Author, answers_in, find_copies, flags_of, owner_of
from tools.grade.copying_page import copying_page
from tools.grade.download import take_in
from tools.grade.people import BLIND, Person, folded, people_of, words_of
from tools.grade.report import Result, questions_of, row_of
from tools.grade.scoring import score_all
from tools.grade.submissions import from_json, read_submission
from tools.gradebook import outputs
from tools.gradebook.book import Book, open_record
from tools.gradebook.record import WORK, Record, Row
from tools.homework import masters


def load_assignment(name: str) -> Assignment:
    paths = {path.stem: path for path in masters.master_paths()}
    if not paths:
        raise Refusal(f"this copy of the course has no {masters.MASTERS}. Only the lecturer's can grade.")
    if name not in paths:
        raise Refusal(f"there is no set {name}. The sets are {', '.join(paths)}.")
    try:
        return Assignment(masters.read_master(paths[name]))
    except ValueError as cause:
        raise Refusal(f"the master of {name} is faulty: {cause}") from None


def get_ready(assignment: Assignment, limits: Limits, private: list[Path]) -> None:
    code = "\n".join(cell.source for cell in assignment.master.cells if cell.cell_type == "code")
    process.prepare(sorted(set(re.findall(r"(?m)^ *(?:from|import) ([\w.]+)", code))))
    if limits.confined:
        process.prove_confinement(limits, [ROOT / "instructor", *private])
    tell("Students' code is confined." if limits.confined else "Students' code runs with all your rights.")


def prove_solution(assignment: Assignment, record: Record, limits: Limits, jobs: int | None) -> None:
    """A broken master, installation or limit would look like a class of honest zeros."""
    work = assignment.work_in(from_json(masters.worked_solution(assignment.master)))
    (marks,) = score_all([work], record, limits, jobs)
    if lost := {p.label: marks[p.label][1] for p in assignment.coded if marks[p.label][1].points != p.points}:
        causes = (
            f"{n}: {mark.mishap or mark.error or 'It fails its hidden tests.'}" for n, mark in lost.items()
        )
        raise Refusal(
            f"the master's own solution does not get full marks ({' '.join(causes)}). "
            "Mend the master, or raise --timeout or --memory. No student was graded."
        )


def read(assignment: Assignment, person: Person, out: Path) -> Result:
    result = Result(Person(person.student, person.platform, person.id, person.late, person.files))
    for path, copy in person.files.items():
        try:
            result.works[path] = assignment.work_in(read_submission(out / WORK / copy, Path(path).suffix))
        except Refusal as cause:
            result.refusals[path] = str(cause)
        except Exception as cause:  # no file may stop the batch
            result.refusals[path] = say("the grader failed on it with <error>", error=type(cause).__name__)
    return result


def editions_in(assignment: Assignment, results: Iterable[Result]) -> list[Assignment]:
    """Return the set in English, and in each language in which it was handed in."""
    return list(dict.fromkeys([assignment, *(w.assignment for r in results for w in r.works.values())]))


def supersedes(record: Record, new: Result, old: Row | None) -> bool:
    """Whether to take this work in place of what the record holds. Say so, unless nothing has changed."""
    name = new.person.student
    if not old or _contents(new.person) == _contents(old):
        return True
    if words_of(name) != words_of(old.student) and not any(n.startswith(BLIND) for n in (name, old.student)):
        raise Refusal(f"number {old.id} was {old.student}, and is now {name}. Is this another class's work?")
    if record.get("handed in", _contents(new.person)):
        tell(f"{name}: this is an earlier version, so the later one stays.")
    elif not new.works and not old.refusal:
        tell(f"{name}: the earlier work stays, as the new cannot be graded: {new.refusals[new.best]}.")
    else:
        if all(old.files.values()):  # earlier releases kept no copies
            tell(f"{name}: new work takes the place of the earlier.")
        return True
    return False


def _contents(person: Person) -> str:
    return digest([person.key, sorted(person.files.values())])


def grade_folder(set_name: str, folder: Path, out: Path, limits: Limits, jobs: int | None) -> None:
    warnings.filterwarnings("ignore", module="<unknown>|<cell>")  # about the students' code, as it is parsed
    assignment = load_assignment(set_name)
    is_new = not out.exists() or (out.is_dir() and not any(out.iterdir()))
    with closing(Record(out) if is_new else open_record(out)) as record:
        if record.set_name not in ("", set_name):
            raise Refusal(f"{out} holds the marks of {record.set_name}. Give each set a folder of its own.")
        get_ready(assignment, limits, [folder, out])
        before = record.rows()
        new = [read(assignment, person, out) for person in people_of(take_in(folder, out / WORK))]
        causes = [cause for result in new for cause in result.refusals.values() if "wrong homework" in cause]
        if not new or (before and causes and not any(result.works for result in new)):
            raise Refusal(f"{folder} holds no work for {set_name}. {''.join(causes[:1])}")
        results = {r.person.key: r for r in new if supersedes(record, r, before.get(r.person.key))}
        for key in [key for key, row in before.items() if key not in results and all(row.files.values())]:
            results[key] = read(assignment, before[key], out)
        for edition in editions_in(assignment, results.values()):
            prove_solution(edition, record, limits, jobs)
        rows, page = grade_people(assignment, list(results.values()), record, limits, jobs)
        for row in rows:  # kept all at once, so that an interrupted run has changed nobody's mark
            for label, was in before[row.key].replies.items() if row.key in before else []:
                if label in row.replies and (points := row.replies[label].points) != was.points:
                    tell(f"{row.who}: the tests gave ex{label} {was.points}, and now give {points}.")
            record.put("handed in", _contents(row), True)
            record.put_row(row)
        record.put("set", "", set_name)
        for edition in editions_in(assignment, results.values()):
            record.put("questions", edition.language, questions_of(edition))
        record.commit()
        book = Book(record)
        outputs.write(book, outputs.views(book) | {out / "copying.html": page.encode(errors="replace")})
    refused, flagged = sum(bool(row.refusal) for row in rows), sum(bool(row.flags) for row in rows)
    tell(f"Graded: {len(rows) - refused}. Not graded: {refused}. Flagged: {flagged}.")
    tell(f'The grades are in {out / "grades.csv"}. Now run: python start.py mark "{out}"')


def grade_people(
    assignment: Assignment, results: list[Result], record: Record, limits: Limits, jobs: int | None
) -> tuple[list[Row], str]:
    """Return everybody's row, and the page on copying."""
    marks = score_all([w for r in results for w in r.works.values()], record, limits, jobs)
    usual = mode([w.assignment.language for r in results for w in r.works.values()] or [ENGLISH])
    rows, authors, namesakes = [], {}, Counter(folded(result.person.student) for result in results)
    with closing(marks):
        for number, result in enumerate(results, 1):
            result.marks = dict(zip(result.works, marks, strict=False))
            with speaking(result.works[result.best].assignment.language if result.works else usual):
                # A file that cannot be read is tried once more, to get the cause in the class's language.
                result = result if result.works else read(assignment, result.person, record.out)
                rows.append(row := row_of(assignment, result, record))
                if (count := namesakes[folded(row.student)]) > 1:
                    many = later("<n> people have this name" if row.platform else "<n> files have this name")
                    row.remarks.append(say(many, n=count))
            if result.works:
                name = row.student + f" ({row.id or row.file})" * (count > 1)
                owner = row.key if row.platform else owner_of(Path(row.file))
                authors[Author(name, owner, answers_in(result.works[row.file]))] = row
            points = f"{sum(reply.points or 0 for reply in row.replies.values()):g} points, "
            tell(f"[{number}/{len(results)}] {row.who}: {points * bool(result.works)}{row.status}")
    flags = flags_of(pairs := find_copies(assignment, list(authors), editions_in(assignment, results)[1:]))
    for author, row in authors.items():
        row.flags += flags.get(author, [])
    return rows, copying_page(assignment.name, pairs)
