"""Take a later release of the course: its new lessons and sets, and its corrections. Your work stays."""

import argparse
import sys
from pathlib import Path

from rbf_jupyter.updates.folder import update
from rbf_jupyter.updates.release import read_release
from tools import ROOT


def main(arguments: list[str]) -> int:
    parser = argparse.ArgumentParser(prog="python start.py update", description=__doc__)
    parser.add_argument("new", type=Path, metavar="NEW.zip", help="your lecturer's latest rbf-course.zip")
    parser.add_argument("--folder", type=Path, default=ROOT, metavar="DIR", help="default: that of start.py")
    parser.add_argument("--renamed", action="store_true", help="accept a release under another title")
    options = parser.parse_args(arguments)
    folder = options.folder.resolve()
    if (folder / "instructor").exists():
        parser.exit(1, f"{folder} is a lecturer's copy of the course, which git keeps up to date.\n")
    if not (folder / "start.py").is_file() or not (folder / "rbflib").is_dir():
        parser.exit(1, f"{folder} is not the course's folder, which holds start.py and rbflib.\n")
    try:
        report = update(folder, read_release(options.new), renamed=options.renamed)
    except ValueError as cause:
        parser.exit(1, f"{options.new} was refused, and nothing has changed: {cause}.\n")
    except OSError as cause:
        parser.exit(1, f"The update stopped, and none of your work is lost: {cause}\n")
    except KeyboardInterrupt:
        parser.exit(130, "\nInterrupted. None of your work is lost. Run the same command again.\n")
    print(f"{report}\nIf JupyterLab is open, stop it, and start again with: python start.py")
    return 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
