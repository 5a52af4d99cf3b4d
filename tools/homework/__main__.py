"""Generate the students' copies and the worked solutions from the masters in instructor/masters."""

import argparse
import sys
from pathlib import Path

from nbclient.exceptions import CellExecutionError, CellTimeoutError, DeadKernelError

from tools import ROOT, git
from tools.edition import read_edition
from tools.edition.pages import edition_pages, record_homework
from tools.homework import masters
from tools.homework.bundle import bundle
from tools.homework.copies import write_copy
from tools.refresh import executed, store


def generate(path: Path, root: Path, force: bool) -> None:
    """Write both notebooks of one master, or neither if its solution does not run."""
    master = masters.read_master(path)
    fresh, solutions = masters.student_copy(master), root / masters.SOLUTIONS
    solutions.mkdir(exist_ok=True)
    changed = store(executed(masters.worked_solution(master), solutions), solutions / path.name)
    print(f"{masters.SOLUTIONS}/{path.name}: {'updated' if changed else 'unchanged'}")
    masters.record_handed_out(path.stem, fresh, root)
    outcome = write_copy(fresh, root / masters.COPIES / path.name, force)
    print(f"{masters.COPIES}/{path.name}: {outcome}", flush=True)


def drift(path: Path, root: Path) -> list[str]:
    """Return how the generated files differ from their master. Uncommitted work in a copy is no drift."""
    master, faults = masters.read_master(path), []
    solution, copy = (f"{folder}/{path.name}" for folder in (masters.SOLUTIONS, masters.COPIES))
    worked = masters.substance(masters.worked_solution(master))
    if (
        not (root / solution).exists()
        or masters.substance(masters.parse((root / solution).read_bytes())) != worked
    ):
        faults.append(f"{solution} differs from its master")

    committed = None
    if content := git(root, "show", f"HEAD:{copy}"):
        committed = masters.unedited(content)
        if not committed or any(cell.get("outputs") for cell in committed.cells):
            faults.append(f"{copy} was committed with edits or outputs")
    exists = (root / copy).exists()
    # A copy that a student has edited or renamed is judged by the committed one, if there is one.
    judged = (exists and masters.unedited((root / copy).read_bytes())) or committed
    if judged and masters.substance(judged) != masters.substance(masters.student_copy(master)):
        faults.append(f"{copy} differs from its master")
    if not exists and not content:
        faults.append(f"{copy} is missing")
    return faults


def main(arguments: list[str], root: Path = ROOT) -> int:
    parser = argparse.ArgumentParser(prog="python start.py homework", description=__doc__)
    parser.add_argument("sets", nargs="*", metavar="hwNN", help="default: every set")
    parser.add_argument("--force", action="store_true", help="replace edited copies too, keeping a backup")
    parser.add_argument("--bundle", type=Path, metavar="FILE.zip", help="only write the course to hand out")
    options = parser.parse_args(arguments)
    paths = {path.stem: path for path in masters.master_paths(root)}
    if not paths:
        parser.exit(
            1,
            f"This copy of the course has no {masters.MASTERS}, from which the homework is generated: only "
            f"the lecturer's has. Your homework is ready in {masters.COPIES}.\n",
        )
    if unknown := [name for name in options.sets if name not in paths]:
        parser.error(f"there is no set {', '.join(unknown)}. The sets are {', '.join(paths)}")

    if options.bundle:
        if options.sets or options.force or options.bundle.suffix.lower() != ".zip":
            parser.error("--bundle takes a file name that ends in .zip, and no sets or --force")
        try:
            pages = edition_pages(edition := read_edition(root=root))
            record_homework(edition, pages)
            options.bundle.write_bytes(bundle(edition, pages))
            print(f"{options.bundle} holds the whole course. `publish` releases it week by week.")
        except (OSError, ValueError) as cause:
            parser.exit(1, f"{options.bundle} was not written: {cause}\n")
        return 0

    failed = False
    for name in options.sets or paths:
        try:
            generate(paths[name], root, options.force)
        except (CellExecutionError, CellTimeoutError, DeadKernelError, OSError, ValueError) as cause:
            print(f"{name} was not generated: {cause}", file=sys.stderr)
            failed = True
    return int(failed)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
