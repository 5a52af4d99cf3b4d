"""Run every check: ruff, Biome, mypy, pytest with the docstring examples, and strict nbval."""

import argparse
import os
import shutil
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import nbformat

from rbflib.teaching.claims import STRICT
from tools import LESSON_NAME, ROOT, git, lessons
from tools.refresh import ONE_THREAD

CHECKS = ("ruff", "biome", "mypy", "pytest", "nbval")
# A file's tests share a process. The files start in the order given, so that the slow ones can go first.
PYTEST = ["pytest", "-q", "-n", "auto", "--maxprocesses", "4", "--dist", "loadfile", "--no-loadscope-reorder"]
AFTER_THE_LESSON = """\
from tools.test.explorers import check_explorers
from tools.test.second_run import check_second_run

check_explorers({count})
check_second_run({cells!r}, globals())"""


def passes(*command: str, folder: Path = ROOT) -> bool:
    """Run `python -m COMMAND`, and return whether it succeeded."""
    environment = {**os.environ, **ONE_THREAD, STRICT: "1", "PYTHONPATH": str(ROOT)}
    return subprocess.call([sys.executable, "-m", *command], cwd=folder, env=environment) == 0


def javascript_passes(root: Path) -> bool:
    """Lint the JavaScript. Only CI must have the linter, so that a student needs no Node.js."""
    biome = shutil.which("biome", path=root / "node_modules/.bin")
    if biome is None:
        print("The JavaScript was not linted. That needs Node.js, and: npm install")
        return os.environ.get("CI") != "true"
    return subprocess.call([biome, "lint", "--error-on-warnings"], cwd=root) == 0


def stored_notebooks(root: Path) -> list[Path]:
    """Return the notebooks that are stored with their outputs."""
    others = [*root.glob("notebooks/practice.ipynb"), *root.glob("instructor/solutions/hw[0-9][0-9].ipynb")]
    return [*lessons(root), *sorted(others)]


def changed_notebooks(root: Path) -> list[Path]:
    """Return those that differ from the last commit, or are new. Outside git there are none."""
    edited = git(root, "diff", "HEAD", "--name-only", "-z") or b""
    new = git(root, "ls-files", "--others", "-z", "--", "notebooks", "instructor") or b""
    names = (edited + new).decode().split("\0")
    return [path for path in stored_notebooks(root) if path.relative_to(root).as_posix() in names]


def with_checks(path: Path) -> nbformat.NotebookNode:
    """Return a notebook to run. A lesson gets one more cell, which tests it while its kernel lives."""
    notebook = nbformat.read(path, as_version=4)
    if LESSON_NAME.fullmatch(path.name):
        code = [cell for cell in notebook.cells if cell.cell_type == "code"]
        source = AFTER_THE_LESSON.format(
            count=sum("explorer" in cell.metadata.get("tags", []) for cell in code),
            cells=[
                (cell.source, "".join(output.get("text", "") for output in cell.outputs)) for cell in code
            ],
        )
        # With no execution count, nbval would excuse the cell's failure.
        notebook.cells.append(nbformat.v4.new_code_cell(source, execution_count=len(code) + 1))
    return notebook


def notebooks_pass(paths: list[Path]) -> bool:
    """Run nbval on copies, since a notebook may write files beside itself."""
    if not paths:
        print("No notebook is known to differ from the last commit.")
        return True
    with TemporaryDirectory(ignore_cleanup_errors=True) as copies:
        for path in paths:
            nbformat.write(with_checks(path), Path(copies, path.name))
        return passes(*PYTEST, "--nbval", folder=Path(copies))


def run(check: str, quick: bool) -> bool:
    match check:
        case "ruff":
            return all([passes("ruff", "check"), passes("ruff", "format", "--check")])
        case "biome":
            return javascript_passes(ROOT)
        case "mypy":
            return passes("mypy")
        case "pytest":
            return passes(*PYTEST, *(["-m", "not slow"] if quick else []))
        case _:
            return notebooks_pass(changed_notebooks(ROOT) if quick else stored_notebooks(ROOT))


def main(arguments: list[str]) -> int:
    parser = argparse.ArgumentParser(prog="python start.py test", description=__doc__)
    parser.add_argument("--only", nargs="+", choices=CHECKS, default=CHECKS)
    parser.add_argument(
        "--quick", action="store_true", help="leave out the slow tests, and notebooks that have not changed"
    )
    options = parser.parse_args(arguments)
    failed = []
    for check in options.only:
        print(f"\n== {check}", flush=True)
        if not run(check, options.quick):
            failed.append(check)
    print(f"\nFailed: {', '.join(failed)}" if failed else "\nAll checks passed.")
    return int(bool(failed))


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
