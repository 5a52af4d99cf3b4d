"""Grade a zip or a folder of notebooks. Run it again for late work or a new master. See docs/grading.md"""

import argparse
import signal
import sys
from pathlib import Path

from tools.grade import FAILURES, Limits, Refusal, stop


def positive(text: str) -> int:
    if (number := int(text)) < 1:
        raise ValueError(text)
    return number


def check_folders(folder: Path, out: Path) -> None:
    """Refuse any pair of folders with which grading could touch a submission."""
    if not folder.is_dir() and not (folder.is_file() and folder.suffix.lower() == ".zip"):
        raise Refusal(f"{folder} is not a folder or a zip. Put the submitted files in one.")
    if any(place.exists() and place.samefile(folder) for place in (out.resolve(), *out.resolve().parents)):
        raise Refusal(f"--out must lie outside the submissions in {folder}.")


def main(arguments: list[str]) -> int:
    parser = argparse.ArgumentParser(prog="python start.py grade", description=__doc__)
    parser.add_argument("homework", metavar="hwNN", help="the set that was handed in")
    parser.add_argument("folder", type=Path, metavar="DIR", help="a folder or a zip, which is only read")
    parser.add_argument("--out", type=Path, required=True, help="a new folder, or this set's from before")
    parser.add_argument("--jobs", type=positive, metavar="N", help="answers at once (default: one per core)")
    for name, unit, default, meaning in (
        ("--timeout", "SECONDS", Limits.seconds, "processor time for one cell"),
        ("--memory", "MB", Limits.megabytes, "memory for one answer"),
    ):
        parser.add_argument(name, type=positive, metavar=unit, default=default, help=f"{meaning} ({default})")
    parser.add_argument("--unconfined", action="store_true", help="only on a machine to throw away")
    options = parser.parse_args(arguments)
    signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job starts with it ignored
    signal.signal(signal.SIGTERM, lambda *_: signal.raise_signal(signal.SIGINT))
    try:
        check_folders(options.folder, options.out)
        from tools.grade.batch import grade_folder  # late, so that --help is quick

        limits = Limits(options.timeout, options.memory, not options.unconfined)
        grade_folder(options.homework, options.folder, options.out, limits, options.jobs)
    except FAILURES as cause:
        stop(cause)
    except KeyboardInterrupt:
        parser.exit(130, "\nInterrupted. No mark has changed. Run the command again, and it goes on.\n")
    return 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
