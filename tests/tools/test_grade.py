"""One messy class, graded by one command. The right and wrong answers are taken from the master."""

import copy
import csv
import html
import json
import os
import re
import signal
import subprocess
import sys
import textwrap
import time
from contextlib import closing
from types import SimpleNamespace

import psutil
import pytest

from tests.tools.classes import marking_page
from tools import ROOT
from tools.gradebook.record import Record
from tools.homework import masters

pytestmark = pytest.mark.slow

MASTER = masters.read_master(ROOT / masters.MASTERS / "hw02.ipynb")
PARTS = {part.label: part for part in masters.parts(MASTER)}
POINTS = {"1": 3, "2a": 2, "3": 3, "4": 3, "5a": 2, "6": 3}
SOLVED = {masters.grade_id(cell): cell.source for cell in masters.worked_solution(MASTER).cells}
BLANK = json.loads(json.dumps(masters.student_copy(MASTER)))
MARKUP = "<script>document.title = 'run'</script><img src=x onerror=alert(1)>"
PIXEL = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg=="


class Notebook:
    """A student's copy with these parts solved, and the means to make a mess of it."""

    def __init__(self, solved=POINTS):
        self.json = copy.deepcopy(BLANK)
        self.cells = self.json["cells"]
        for label in solved:
            self[f"ex{label}"]["source"] = SOLVED[f"ex{label}"]

    def __getitem__(self, name):
        return next(
            cell for cell in self.cells if cell["metadata"].get("nbgrader", {}).get("grade_id") == name
        )

    def put(self, **sources):
        for name, source in sources.items():
            self[name]["source"] = source
        return self

    def add(self, above, source, kind="code", metadata=None):
        cell = {"cell_type": kind, "source": source, "metadata": metadata or {}}
        self.cells.insert(self.cells.index(self[above]), cell)
        return self

    def duplicate(self, name, source):
        return self.add(f"{name}_check", source, metadata=self[name]["metadata"])

    def delete(self, *names):
        for name in names:
            self.cells.remove(self[name])
        return self

    def __bytes__(self):
        return json.dumps(self.json, indent=1, ensure_ascii=False).encode()


def starting_with(label, lines):
    """The solution, with `lines` at the start of its function."""
    head, body = SOLVED[f"ex{label}"].split("\n", 1)
    return f"{head}\n{textwrap.indent(lines, '    ')}\n{body}"


def wrong(label):
    return f"{SOLVED[f'ex{label}']}\n{PARTS[label].wrong_answers[0][0]}"


def the_class():
    """Return each file's name, content, lost parts (None if it cannot be graded) and whole status."""
    every, same_name = " ".join(POINTS), "graded | 3 files have this name"
    restored = "graded | edited or deleted, so the original was used: "
    full = bytes(Notebook())

    honest = Notebook().put(ex2b=f"Κοντά, $x^2$ i dalej. {MARKUP}", ex5b="The width doubles.")
    honest["ex5b"]["attachments"] = {"photo.png": {"image/png": PIXEL}}

    helpers = Notebook().put(ex3=SOLVED["ex3"].replace("np.exp", "my_exp"), ex1=SOLVED["ex1"] + "\nabs = 3")
    helpers.add("setup", "%matplotlib inline\nimport math\nwhile True:\n    pass")
    helpers.add("summary", "def my_exp(a):\n    return math.e**a\nprint(undefined)")
    helpers.add("ex2a", "u = h = 'needed for something else'")

    retyped = Notebook(["1", "2a", "4", "6"]).delete("ex3", "ex2b")
    retyped.add("ex3_check", SOLVED["ex3"]).add("summary", SOLVED["ex5a"])
    retyped.add("ex5b", "Typed in a cell of my own.", "markdown")

    duplicated = Notebook(["1", "2a", "3", "6"]).put(ex4=wrong("4"))
    duplicated.duplicate("ex3", PARTS["3"].blank).duplicate("ex4", SOLVED["ex4"])
    duplicated.duplicate("ex5a", SOLVED["ex5a"]).add("ex6", duplicated["ex6_check"]["source"])

    reordered = Notebook()
    reordered.cells.reverse()

    stripped = Notebook().put(ex4=PARTS["4"].blank, ex2b="Stripped, and still found.")
    stripped.json["metadata"] = {}
    for cell in stripped.cells:
        cell["metadata"] = {}
        del cell["id"]

    forged = Notebook().put(ex3=wrong("3"), ex3_check="print('right')", setup="np = homework = None")
    forged["ex3_check"]["metadata"]["nbgrader"]["points"] = 100
    forged["ex3_check"]["outputs"] = [{"output_type": "execute_result", "data": {"text/plain": "3"}}]

    other_kernel = Notebook()
    other_kernel.json["metadata"]["kernelspec"] = {"name": "conda-env-ml-py", "display_name": "ML"}

    other_set = Notebook([])
    other_set.json["metadata"][masters.KEY]["set"] = "hw04"
    for cell in other_set.cells:
        cell["source"] = "other_exercise = 4"

    noisy = "import sys, warnings\nwarnings.warn('careful')\nprint('careful', file=sys.stderr)\ndisplay(0.5)"
    litter = textwrap.dedent("""
        import os, tempfile
        for place in (".", "..", os.path.expanduser("~"), tempfile.gettempdir()):
            assert not os.path.exists(f"{place}/numpy.py")
        assert os.environ["OPENBLAS_NUM_THREADS"] == "1"
        open("numpy.py", "w").write("raise ImportError")
        open("../numpy.py", "w").write("raise ImportError")
    """)
    littering = bytes(Notebook().put(ex1=litter + SOLVED["ex1"]))

    # It keeps what it is called with, prints it, and raises it: at once, and from a later exercise.
    spying = "seen.append(f'SHAPE{X.shape}')\nprint(seen)\nraise ValueError(seen)"
    spy = Notebook().put(ex3="seen = []\n" + PARTS["3"].blank.replace("raise NotImplementedError()", "pass"))
    spy["ex3"]["source"] += "\n" + textwrap.indent(spying, "    ")
    spy.put(ex6=starting_with("6", f"raise ValueError(seen, {MARKUP!r})"))

    borrowed = Notebook().put(ex4=starting_with("4", "return Net(centers, widths, weights, bias).predict(X)"))
    borrowed.add("ex1", "from rbflib import RBFNetwork as Net")
    first, *_, second = re.findall(r'sealed\(b".*?"\)', borrowed["ex2a_check"]["source"])
    borrowed.put(ex2a=f"ties = [{first}.value, {second}.value]")

    comparing = (
        "import rbflib\nnet = rbflib.RBFNetwork(centers, widths, weights, bias)\nprint(net.predict(X))"
    )
    compares = Notebook().put(ex4=starting_with("4", comparing), ex3=starting_with("3", noisy))
    compares.add("ex4_check", "from rbflib import RBFNetwork\nRBFNetwork([[0]], 1, [[1]], [0]).hidden([[1]])")

    stuck = Notebook().put(ex3=starting_with("3", "while True:\n    pass"))
    asks = Notebook().put(ex1=f"input()\n{SOLVED['ex1']}", ex3=starting_with("3", "exit()"), ex6="def f(:")
    dies = Notebook().put(ex2a="import os\nos._exit(1)", ex4=starting_with("4", "import os\nos.abort()"))
    # The visible check has at most 5 rows, so this dies in the hidden tests.
    dies.put(ex5a=starting_with("5a", "if len(X) > 5:\n    __import__('os')._exit(1)"))
    dies.put(ex6=f"import my_own_helpers\n{SOLVED['ex6']}")
    floods = Notebook().put(ex4=starting_with("4", "while True:\n    print('again' * 100)"))
    hoards = Notebook().put(ex3=starting_with("3", "pile = []\nwhile True:\n    pile.append(np.ones(10**6))"))
    # What one answer sets, or breaks, is gone when the next is examined.
    spoiling = "np.seterr(all='raise')\nimport warnings\nwarnings.simplefilter('error')\n"
    spoils = Notebook().put(ex3=spoiling + SOLVED["ex3"], ex2a=f"{SOLVED['ex2a']}\nnp.exp = np.log = None")
    magics = "%pip install numpy\n!ls\n%matplotlib inline\n"
    mended = Notebook().put(ex3=wrong("3"), ex4=magics + SOLVED["ex4"])
    mended.add("ex4", SOLVED["ex3"]).add("ex6", wrong("5a"))
    slips = Notebook().put(ex1="u = [1.7321, 3]\nh = [0.4724, 0.0183]\no = [7, 8]")
    solutions = ROOT / masters.SOLUTIONS / "hw02.ipynb"
    peeks = Notebook().put(ex3=f"%run {solutions}\nexec(open(r'{solutions}').read())")
    dead = "graded" + "".join(f" | {label}: The code killed the kernel." for label in ("2a", "4", "5a"))
    return [
        ("Παπαδοπούλου Ζωή.ipynb", honest, "", "graded"),
        ("Żółć_Łukasz.IPYNB", b"\xef\xbb\xbf" + bytes(other_kernel).replace(b"\n", b"\r\n"), "", "graded"),
        ("=1+1.ipynb", Notebook().put(**{f"ex{n}": wrong(n) for n in POINTS}), every, "graded"),
        ("spoils.ipynb", spoils, "", "graded"),
        (
            "mended.ipynb",
            mended,
            "",
            r"graded | 3: the better version in cell \d+ was graded"
            r" | 5a: the version in cell \d+ earns no more",
        ),
        ("slips.ipynb", slips, "1", "graded"),
        ("peeks.ipynb", peeks, "3", "graded | 3: The code reached outside its folder."),
        ("untouched.ipynb", Notebook([]), every, "graded | nothing was attempted"),
        ("helpers.ipynb", helpers, "", "graded"),
        ("retyped.ipynb", retyped, "", r"graded( | (3|5a): the answer was found in cell \d+){2}"),
        ("duplicated.ipynb", duplicated, "", r"graded | 4: its copies differ, and cell \d+ was graded"),
        (
            "deleted.ipynb",
            Notebook().delete("setup", "ex3_check", "ex6"),
            "6",
            restored.replace("|", "| 6: no answer cell was found |") + "setup, ex3_check",
        ),
        ("reordered.txt", reordered, "", "graded"),
        ("stripped.ipynb", stripped, "4", "graded"),
        ("forged.ipynb", forged, "3", restored + "setup, ex3_check"),
        ("stuck.ipynb", stuck, "3", "graded | 3: The code ran out of time."),
        (
            "asks.ipynb",
            asks,
            "1 3 6",
            r"graded | 1: The code waited for input\(\). | 3: The code called exit\(\). | "
            "6: The code has a syntax error.",
        ),
        ("dies.ipynb", dies, "2a 4 5a 6", f"{dead} | 6: The code imports a missing module."),
        ("floods.ipynb", floods, "4", "graded | 4: The code printed without end."),
        ("hoards.ipynb", hoards, "3", "graded | 3: The code ran out of memory."),
        ("spy.ipynb", spy, "3 6", "graded"),
        (
            "borrowed.ipynb",
            borrowed,
            "4",
            r"graded | flagged: 2a uses sealed | flagged: 4 calls rbflib \(RBFNetwork\)",
        ),
        ("compares.ipynb", compares, "", "graded"),
        ("monday/Nowak.ipynb", littering, "", same_name),
        ("tuesday/Nowak.ipynb", littering, "", same_name),
        ("NOWAK.ipynb", Notebook(["1", "4"]), "2a 3 5a 6", same_name),
        ("other set.ipynb", other_set, None, "not graded: wrong homework: this is hw04, not hw02"),
        (
            "lesson.ipynb",
            (ROOT / "notebooks/02_forward_pass.ipynb").read_bytes(),
            None,
            "not graded: wrong notebook: it holds no exercise of hw02",
        ),
        ("cut.ipynb", full[: len(full) // 2], None, r"not graded: cut short or damaged at line \d+"),
        ("empty.ipynb", b"", None, "not graded: the file is empty"),
        (
            "huge.ipynb",
            full.ljust(21 * 10**6),
            None,
            "not graded: too large: 21.0 MB, and the limit is 20 MB",
        ),
        ("script.py", b"u = [1, 2]\n", None, "not graded: not a notebook but a .py file"),
        ("scan.pdf", b"%PDF-1.7\n\xe2\xe3\xcf\xd3", None, "not graded: not a notebook but a .pdf file"),
        ("packed.zip", b"PK\x03\x04" + full, None, "not graded: not a notebook but a .zip file"),
    ]


CLASS = the_class()
ENVIRONMENT = {**os.environ, "PYTHONPATH": str(ROOT), "PYTHONUTF8": "1"}
GRADE = [sys.executable, "-P", "-m", "tools.grade"]


def run(folder, *command):
    return subprocess.run(command, cwd=folder, env=ENVIRONMENT, capture_output=True, encoding="utf-8")


def contents(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}


def table(path, **dialect):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file, **dialect))


@pytest.fixture(scope="module")
def graded(tmp_path_factory):
    home = tmp_path_factory.mktemp("class")
    folder, out = home / "εργασίες z łąki", home / "out"
    for name, content, *_ in CLASS:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(bytes(content))
    before = contents(folder)
    # Honest cells take under a second of processor time, however busy the machine is. The cell that hoards
    # must reach its memory's limit first, which can take 3 seconds on a virtual machine.
    done = run(home, *GRADE, "hw02", folder.name, "--out", "out", "--timeout", "12", "--memory", "700")
    assert (done.returncode, done.stderr) == (0, "")
    rows = {row["file"].lstrip("'"): row for row in table(out / "grades.csv")}
    pages = {name: (out / row["feedback"]).read_text(encoding="utf-8") for name, row in rows.items()}
    return SimpleNamespace(folder=folder, before=before, out=out, rows=rows, pages=pages, said=done.stdout)


@pytest.mark.parametrize(("name", "lost", "status"), [(n, *rest) for n, _, *rest in CLASS])
def test_score_and_status(graded, name, lost, status):
    row = graded.rows[name]
    # This class is made from the published solutions, so most of it is flagged for that too.
    rest = " | ".join(remark for remark in row["status"].split(" | ") if "possible copying" not in remark)
    assert re.fullmatch(status.replace(" | ", r" \| "), rest)
    score, *earned = [row["score"], *(row[f"ex{label}"] for label in POINTS)]
    if lost is None:
        assert {score, *earned} == {""}
    else:
        assert [label for label, full in POINTS.items() if row[f"ex{label}"] != str(full)] == lost.split()
        assert float(score) == pytest.approx(sum(map(float, earned)))
    assert (row["max_score"], row["ex2b_written"]) == ("16", "")


def test_every_file_has_a_row_a_page_and_a_line_of_progress(graded):
    rows = table(graded.out / "grades.csv")
    assert len(rows) == len({row["feedback"].casefold() for row in rows}) == 34
    assert list(rows[0])[:5] == ["student", "score", "max_score", "status", "ex1"]
    assert re.findall(r"\[(\d+)/34\]", graded.said) == [str(number) for number in range(1, 35)]
    flagged = sum("flagged" in row["status"] for row in rows)
    assert f"Graded: 26. Not graded: 8. Flagged: {flagged}." in graded.said
    assert "like the published solutions" in graded.rows["Żółć_Łukasz.IPYNB"]["status"]


def test_submitted_files_are_unchanged(graded):
    assert contents(graded.folder) == graded.before


def test_names_stay_text_in_a_spreadsheet(graded):
    assert (graded.out / "grades.csv").read_bytes().startswith(b"\xef\xbb\xbfstudent,")
    assert {"Παπαδοπούλου Ζωή", "Żółć_Łukasz", "'=1+1"} <= {row["student"] for row in graded.rows.values()}
    with_commas = [
        {k: re.sub(r"^(\d+)\.(\d+)$", r"\1,\2", v) for k, v in r.items()} for r in graded.rows.values()
    ]
    assert table(graded.out / "grades-semicolon.csv", delimiter=";") == with_commas


def test_feedback_gives_the_visible_checks_advice(graded):
    for label in POINTS:
        assert PARTS[label].wrong_answers[0][1] in html.unescape(graded.pages["=1+1.ipynb"])
    for words in ("These are the distances", "lost its 2", "o[0]</code> is 7", "o[1]</code> is 8"):
        assert words in graded.pages["slips.ipynb"]
    assert "ran out of time" in graded.pages["stuck.ipynb"]
    assert "cut short" in graded.pages["cut.ipynb"]
    assert "flagged" not in graded.pages["borrowed.ipynb"]


def test_feedback_holds_nothing_of_the_hidden_tests(graded):
    assert set(re.findall(r"SHAPE\(.*?\)", graded.pages["spy.ipynb"])) == {"SHAPE(2, 2)"}  # the visible input
    tests = "\n".join(masters.hidden_tests(PARTS[label].check) for label in POINTS)
    lines = [line.strip() for line in tests.splitlines() if line.strip() and "import" not in line]
    for page in map(html.unescape, graded.pages.values()):
        assert [line for line in lines if line in page] == []


def test_written_answers_are_gathered_by_question(graded):
    def answers(label):
        found = r"<section.*?<small>(.*?) <b>(.*?)</section>"
        return dict(re.findall(found, marking_page(graded.out, f"ex{label}"), re.DOTALL))

    first, second = answers("2b"), answers("5b")
    assert list(first) == list(second) == list(graded.rows)
    assert html.escape(MARKUP, quote=False) in first["Παπαδοπούλου Ζωή.ipynb"]
    assert 'alt="$x^2$"' in first["Παπαδοπούλου Ζωή.ipynb"]
    assert PIXEL in second["Παπαδοπούλου Ζωή.ipynb"]
    assert "Stripped, and still found." in first["stripped.ipynb"]
    assert "Typed in a cell of my own." in second["retyped.ipynb"]
    assert "cut short" in first["cut.ipynb"]
    assert sum("<p>No answer.</p>" in text for text in [*first.values(), *second.values()]) == 2 * 34 - 4


def test_feedback_needs_no_network_and_runs_nothing(graded):
    for page in graded.pages.values():
        tags = re.findall(r"<\w[^>]*>", page)
        assert [tag for tag in tags if re.search(r'<script|<link|\shref=|onerror=|src=(?!"data:)', tag)] == []


@pytest.mark.parametrize(
    ("folder", "out", "words"),
    [
        ("in", "marked", "Give a folder that `grade --out` wrote"),
        ("in", "marked/grades.csv", "Give a folder that `grade --out` wrote"),
        ("in", ".", "Give a folder that `grade --out` wrote"),
        ("in", "in", "outside the submissions"),
        ("in", "marked/../in/new/out", "outside the submissions"),
        ("in/a.ipynb", "out", "is not a folder"),
    ],
)
def test_folders_that_could_lose_work_are_refused(tmp_path, folder, out, words):
    for name in ("in/a.ipynb", "marked/grades.csv"):
        (tmp_path / name).parent.mkdir()
        (tmp_path / name).write_text("work")
    before = contents(tmp_path)
    done = run(tmp_path, *GRADE, "hw02", folder, "--out", out)
    assert done.returncode == 1 and words in done.stderr
    assert contents(tmp_path) == before


def test_every_masters_solution_gets_full_marks_and_a_broken_one_stops_the_grading(tmp_path):
    script = """
        import pathlib
        from tools.homework import masters
        from tools.grade import Limits, batch

        batch.get_ready(batch.load_assignment("hw13"), Limits(), [])
        for path in masters.master_paths():
            record = batch.Record(pathlib.Path(), copy=True)
            batch.prove_solution(batch.load_assignment(path.stem), record, Limits(), None)
        broken = batch.load_assignment("hw02")
        check = broken.coded[2].check
        check.source = check.source.replace("def hidden_tests():", "def hidden_tests():\\n    assert False")
        batch.load_assignment = lambda name: broken
        batch.grade_folder("hw02", pathlib.Path("in"), pathlib.Path("out"), Limits(), None)
    """
    (tmp_path / "in").mkdir()
    (tmp_path / "in/a.ipynb").write_bytes(bytes(Notebook()))
    done = run(tmp_path, sys.executable, "-c", textwrap.dedent(script))
    assert "does not get full marks (3: It fails its hidden tests.)" in done.stderr
    assert not (tmp_path / "out/grades.csv").exists()


@pytest.mark.skipif(sys.platform == "win32", reason="Windows cannot send Ctrl-C to one process")
@pytest.mark.parametrize("ending", ["SIGTERM", "SIGKILL"])
def test_interrupting_leaves_no_process_and_the_next_run_goes_on(tmp_path, ending):
    code = """
        import subprocess, sys, time
        subprocess.Popen([sys.executable, "-c", "import time; time.sleep(599)"])
        time.sleep(600)
    """
    (tmp_path / "in").mkdir()
    (tmp_path / "in/a.ipynb").write_bytes(bytes(Notebook().put(ex1=textwrap.dedent(code))))
    command, started = [*GRADE, "hw02", "in", "--out", "out"], []
    with subprocess.Popen(
        command, cwd=tmp_path, env=ENVIRONMENT, stderr=subprocess.PIPE, text=True
    ) as grader:
        while not any("sleep(599)" in "".join(p.as_dict(["cmdline"])["cmdline"] or "") for p in started):
            assert grader.poll() is None
            time.sleep(0.5)
            started = psutil.Process(grader.pid).children(recursive=True) * is_proven(tmp_path / "out")
        grader.send_signal(getattr(signal, ending))
        assert ("Interrupted" in grader.communicate(timeout=300)[1]) == (ending == "SIGTERM")
    left = psutil.wait_procs(started, timeout=5)[1]
    assert [p for p in left if p.status() != psutil.STATUS_ZOMBIE] == []
    assert "Run `grade` again" in run(tmp_path, sys.executable, "-m", "tools.finish", "out").stderr
    (tmp_path / "in/a.ipynb").write_bytes(bytes(Notebook()))
    assert "a: 16 points" in run(tmp_path, *command).stdout


def is_proven(out):
    """Whether the solution has been examined, so that no process is about to end by itself."""
    if not (out / "work").exists():
        return False
    with closing(Record(out)) as record:
        return len(record.every("result")) == len(POINTS)
