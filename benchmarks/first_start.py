"""Time a first start, from a clone to lesson 00 run: the last commit beside a release that used pip.

    python -m benchmarks.first_start

Each starts with empty caches, so every package is downloaded twice.
"""

import os
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

ROOT = Path(__file__).resolve().parent.parent
PYTHON = ".venv/Scripts/python.exe" if os.name == "nt" else ".venv/bin/python"
COMMITS = {"release": "a20fb6a", "now": "HEAD"}
LESSON = [PYTHON, "-m", "jupyter", "execute", "notebooks/00_start_here.ipynb"]


def first_start(commit: str) -> tuple[float, float]:
    """Return the seconds on the clock, and of the processors."""
    with TemporaryDirectory() as name:
        clone, caches = Path(name, "clone"), ("PIP_CACHE_DIR", "UV_CACHE_DIR", "MPLCONFIGDIR")
        environment = {key: value for key, value in os.environ.items() if not key.startswith("PYTHON")}
        environment |= {cache: str(Path(name, cache)) for cache in caches}
        environment["PATH"] = os.pathsep.join([str((clone / PYTHON).parent), environment["PATH"]])
        clock, processor = time.perf_counter(), sum(os.times()[2:4])
        subprocess.run(["git", "clone", "--quiet", ROOT, clone], check=True)
        subprocess.run(["git", "checkout", "--quiet", commit], cwd=clone, check=True)
        for program, *arguments in [[sys.executable, "start.py", "install"], LESSON]:
            command = [clone / program, *arguments]
            subprocess.run(command, cwd=clone, env=environment, check=True, capture_output=True)
        return time.perf_counter() - clock, sum(os.times()[2:4]) - processor


if __name__ == "__main__":
    times = {way: first_start(commit) for way, commit in COMMITS.items()}
    for way, (clock, processor) in times.items():
        print(f"{way:10}{clock:6.1f} s on the clock{processor:7.1f} s of the processors")
    clock, processor = (ours / pips for pips, ours in zip(*times.values(), strict=True))
    print(f"{'ratio':10}{clock:6.2f}{processor:22.2f}")
