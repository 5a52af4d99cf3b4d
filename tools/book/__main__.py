"""Build the lecturer's own book: the site, with the speaker notes and the whole manual. See docs/book.md."""

import argparse
import sys
from pathlib import Path

from tools import ROOT
from tools.book.site import build
from tools.edition import read_edition


def main(arguments: list[str]) -> int:
    parser = argparse.ArgumentParser(prog="python start.py book", description=__doc__)
    parser.add_argument("--course", type=Path, metavar="course.toml", help="default: the whole course")
    parser.add_argument(
        "--out", type=Path, default=ROOT / "build/book", metavar="DIR", help="default: build/book"
    )
    options = parser.parse_args(arguments)
    print("Building the book ...", flush=True)
    try:
        build(read_edition(options.course), options.out.resolve(), for_lecturer=True)
    except (ValueError, OSError) as cause:
        print(f"The book was not built:\n{cause}", file=sys.stderr)
        return 1
    print(f"Open {options.out.resolve() / 'index.html'} in a browser.")
    print("It holds your notes and the grading manual. For students, use: python start.py publish")
    return 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
