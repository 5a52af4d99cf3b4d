"""Copies of the real sets, present and released, to fill in and mark without a kernel."""

import contextlib
import functools
import io
import json
import zipfile

import pytest

from tools import ROOT
from tools.grade.answers import Assignment
from tools.grade.inside import Examiner
from tools.grade.scoring import Mark, examine, job_for
from tools.grade.submissions import from_json
from tools.homework import masters

SETS = [path.stem for path in masters.master_paths()]


@functools.cache
def assignment(name):
    return Assignment(masters.read_master(ROOT / masters.MASTERS / f"{name}.ipynb"))


@functools.cache
def present_copy(name):
    return json.dumps(masters.student_copy(assignment(name).master))


def solution(part):
    return "\n".join(line for line in part.answer.source.splitlines() if " SOLUTION" not in line)


def functions(name):
    """The parts that ask for a function, each with that function's name."""
    parts = [part for part in assignment(name).coded if part.answer.source.startswith("def ")]
    return [(part, *assignment(name).asked[part.label]) for part in parts]


class Copy:
    def __init__(self, name, released=False):
        self.name = name
        if released:
            with zipfile.ZipFile(ROOT / "instructor/fixtures/copies-0.1.0.zip") as copies:
                if f"{name}.ipynb" not in copies.namelist():
                    pytest.skip("this set is newer than the release")
                self.json = json.loads(copies.read(f"{name}.ipynb"))
        else:
            self.json = json.loads(present_copy(name))
        self.cells = self.json["cells"]
        for cell in self.cells:
            cell["source"] = "".join(cell["source"])

    def place(self, grade_id):
        ids = [cell["metadata"].get("nbgrader", {}).get("grade_id") for cell in self.cells]
        return ids.index(grade_id)

    def put(self, label, source):
        self.cells[self.place(f"ex{label}")]["source"] = source
        return self

    def insert(self, place, source, kind="markdown"):
        self.cells.insert(place, {"cell_type": kind, "source": source, "metadata": {}})
        return self

    def stripped(self, strip=True):
        """As a download from Colab may be: with no ids and no metadata."""
        for holder in [self.json, *self.cells] if strip else []:
            holder["metadata"] = {}
            holder.pop("id", None)
        return self

    def work(self):
        return assignment(self.name).work_in(from_json(self.json))

    def marks(self):
        answers, marks = self.work().coded, {part.label: Mark() for part in assignment(self.name).coded}
        for part in assignment(self.name).coded:
            if answers[part.label].code:
                job = job_for(assignment(self.name), part, answers[part.label])
                examine(job, ThisProcess(), marks[part.label])
        return marks


class ThisProcess:
    """Stands in for an answer's own process, and keeps the cells that it has run as IPython does."""

    def __init__(self):
        self.variables = {"__name__": "__main__", "In": []}
        self.examiner = Examiner(self.variables, self.execute)

    def execute(self, code):
        self.variables["In"].append(code)
        try:
            exec(compile(code, f"<cell {hash(code)}>", "exec"), self.variables)
        except Exception as error:
            return error

    def ask(self, request, *arguments):
        with contextlib.redirect_stdout(io.StringIO()):
            return json.loads(json.dumps(getattr(self.examiner, request)(*arguments)))
