"""Examine each answer alone, in a process of its own, so that none can cost another its points."""

import functools
import os
import re
from collections.abc import Generator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from threading import Event

import psutil

from rbflib.teaching.language import later
from tools import ROOT
from tools.grade import Limits, digest
from tools.grade.answers import Answer, Assignment, Work
from tools.grade.process import Process, Stopped, private_process
from tools.grade.statements import split
from tools.gradebook.record import Record
from tools.homework import masters

MISHAPS = {
    "EOFError": later("The code waited for input()."),
    "SystemExit": later("The code called exit()."),
    "MemoryError": later("The code ran out of memory."),
    "ModuleNotFoundError": later("The code imports a missing module."),
    "PermissionError": later("The code reached outside its folder."),
    **dict.fromkeys(["SyntaxError", "IndentationError", "TabError"], later("The code has a syntax error.")),
}


@dataclass
class Job:
    """All that decides an answer's mark. One that the record has seen before is not run again."""

    label: str
    points: float
    given: list[str]
    code: list[str]
    names: list[str]
    checks: list[str]  # the present one, then any earlier one in this copy
    on_paper: bool
    hidden_tests: str
    library: str


@dataclass
class Mark:
    points: float = 0  # any share of the part's points, to two decimals
    verdicts: list[str] = field(default_factory=list)  # of the visible check
    mistakes: list[str] = field(default_factory=list)  # those that the check knows by name
    failures: list[str] = field(default_factory=list)  # a sentence for the student on each case that failed
    error: str = ""  # raised by the answer's cell itself
    mishap: str = ""
    forgiven: bool = False  # it is faulty, but the check in this copy called it right
    stopped_at: list[int] = field(default_factory=list)  # the limits in force, if its process was lost


def job_for(assignment: Assignment, part: masters.Part, answer: Answer) -> Job:
    assert part.check
    checks = [masters.visible_check(part.check), *filter(None, [answer.earlier_check])]
    above = assignment.copy[: [cell.grade_id for cell in assignment.copy].index(f"ex{part.label}")]
    # An experiment takes longer than all the tests, so given code is run only if a later cell uses it.
    given: list[str] = []
    read = {name for code in answer.code + checks for statement in split(code) for name in statement.reads}
    for cell in reversed(above):
        is_given = cell.kind == "code" and not re.fullmatch(r"ex\d\w?(_check)?", cell.grade_id)
        if is_given and any((s.binds | s.changes) & (read | {"*"}) for s in split(cell.source)):
            given.insert(0, cell.source)
            read.update(*(statement.reads for statement in split(cell.source)))
    names, on_paper = sorted(assignment.asked[part.label]), "def " not in part.answer.source
    tests = masters.hidden_tests(part.check)
    return Job(part.label, part.points, given, answer.code, names, checks, on_paper, tests, _library())


def score_all(
    works: list[Work], record: Record, limits: Limits, at_once: int | None
) -> Generator[dict[str, tuple[Answer, Mark]], None, None]:
    """Yield each work's marks. A result is in the record at once, so that an interrupted run can go on."""
    attempts = [
        [
            (part.label, answer, job_for(work.assignment, part, answer) if answer.code else None)
            for part in work.assignment.coded
            for answer in filter(None, [work.coded[part.label], work.coded[part.label].rival])
        ]
        for work in works
    ]
    jobs = {digest(job): job for each in attempts for *_, job in each if job}
    known = {name: Mark(**found) for name in jobs if (found := record.get("result", name))}
    known = {
        n: mark for n, mark in known.items() if mark.stopped_at in ([], [limits.seconds, limits.megabytes])
    }
    fitting = psutil.virtual_memory().total // (limits.megabytes * 10**6)
    interrupted = Event()
    pool = ThreadPoolExecutor(at_once or max(1, min(os.cpu_count() or 1, fitting)))
    try:
        running = {
            name: pool.submit(score, job, limits, interrupted)
            for name, job in jobs.items()
            if name not in known
        }
        for each in attempts:
            marks: dict[str, tuple[Answer, Mark]] = {}
            for label, answer, job in each:
                if (name := digest(job)) in running:
                    record.commit()  # so that no marker is kept waiting meanwhile
                    known[name] = running.pop(name).result()
                    record.put("result", name, known[name])
                    record.commit()
                if label not in marks or known[name].points > marks[label][1].points:
                    marks[label] = answer, known.get(name, Mark())
            yield marks
    finally:
        interrupted.set()
        pool.shutdown(cancel_futures=True)


def score(job: Job, limits: Limits, interrupted: Event) -> Mark:
    mark = Mark()
    with private_process(limits, interrupted) as process:
        try:
            examine(job, process, mark)
        except Stopped as cause:
            mark.mishap, mark.stopped_at = str(cause), [limits.seconds, limits.megabytes]
        except (ValueError, TypeError, ArithmeticError, RecursionError):  # a reply of the answer's own making
            mark = Mark(mishap=later("The code interfered with the grader."))
    return mark


def examine(job: Job, process: Process, mark: Mark) -> None:
    """Fill in `mark`. The hidden tests come last, so that none of their inputs can be echoed."""
    for cell in job.given:
        process.ask("run", cell)
    for cell in job.code:
        error, message = process.ask("run", cell)
        if error:
            message = re.sub(r"\(<ipython-input-.*?>, ", "(", message)  # IPython's name for the cell
            mark.error, mark.mishap = f"{error}: {message}", mark.mishap or MISHAPS.get(error, "")
    passed, findings = process.ask("check", job.label, job.names, job.checks, job.on_paper)
    mark.verdicts = [str(verdict) for verdict, _ in findings]
    mark.mistakes = [str(name) for _, name in findings if name]
    weights, earned, sentences, details = zip(
        *process.ask("test", job.hidden_tests, any(passed)), strict=True
    )
    share = sum(weight * part for weight, part in zip(weights, earned, strict=True)) / sum(weights)
    mark.failures = [str(sentence) for sentence in sentences if sentence]
    # Only the present check finds this fault. A case that passes shows that no result was just typed in.
    mark.forgiven = passed == [False, True] and bool(mark.failures) and 1 in earned
    mark.points = job.points if mark.forgiven else round(min(1, max(0, share)) * job.points, 2)
    mishaps = [mark.mishap, *(MISHAPS.get(detail, "") for detail in details)]
    mark.mishap = next(filter(None, mishaps), "") if mark.points < job.points else ""


@functools.cache
def _library() -> str:
    patterns = ["rbflib/**/*.py", "data/*.csv", "tools/grade/*.py", "locales/*/library.po"]
    files = sorted(path for pattern in patterns for path in ROOT.glob(pattern))
    return digest(b"".join(path.read_bytes() for path in files))
