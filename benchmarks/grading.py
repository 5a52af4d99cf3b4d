"""The time to grade a class, beside another copy of the course: python -m benchmarks.grading PEER."""

import argparse
import json
import subprocess
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil

from benchmarks.copying import INDEPENDENT
from benchmarks.measure import print_table
from tools import ROOT
from tools.homework import masters


def write_class(course: Path, name: str, size: int, folder: Path) -> None:
    """Every answer gets a comment of its own, so that none is run only once for several students."""
    works = list(json.loads(INDEPENDENT.read_bytes())[name].values())
    for number in range(size):
        notebook = json.loads((course / masters.COPIES / f"{name}.ipynb").read_bytes())
        for cell in notebook["cells"]:
            label = cell["metadata"].get("nbgrader", {}).get("grade_id", "").removeprefix("ex")
            if answer := works[number % len(works)].get(label):
                cell["source"] = f"{answer}\n# {number}"
        (folder / f"student {number}.ipynb").write_text(json.dumps(notebook), encoding="utf-8")


def seconds(course: Path, name: str, size: int) -> tuple[float, float]:
    """Return the time on the clock, and the processor time of the grader and all that it starts."""
    with TemporaryDirectory() as folder, TemporaryDirectory() as out:
        write_class(course, name, size, Path(folder))
        command = [course / ".venv/bin/python", "-m", "tools.grade", name, folder, "--out", out]
        began, processor = time.perf_counter(), {}
        grader = psutil.Popen(command, cwd=course, stdout=subprocess.DEVNULL)
        while grader.poll() is None:  # the answers' processes are counted by the server that forks them
            processes = [grader, *grader.children()]
            times = [p.as_dict(["pid", "cpu_times"]) for p in processes if p.is_running()]
            processor |= {t["pid"]: sum(t["cpu_times"][: 2 if t["pid"] == grader.pid else 4]) for t in times}
            time.sleep(0.2)
        assert grader.returncode == 0
        return time.perf_counter() - began, sum(processor.values())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("peer", type=Path, help="a checkout in which `start.py install grading` was run")
    parser.add_argument("--size", type=int, default=30, help="students (30)")
    options = parser.parse_args()
    rows = []
    for name in ("hw02", "hw05", "hw09"):
        ours, theirs = (seconds(course, name, options.size) for course in (ROOT, options.peer.resolve()))
        rows.append([name, *(f"{a:.0f} / {b:.0f} = {a / b:.2f}" for a, b in zip(ours, theirs, strict=True))])
    print_table(["Set", "Clock, ours / the peer's", "Processor"], rows)


if __name__ == "__main__":
    main()
