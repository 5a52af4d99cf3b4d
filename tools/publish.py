"""Write your edition of the course for any web server: the site, the bundle and the notebooks for Colab."""

import argparse
import sys
from pathlib import Path

from tools import ROOT
from tools.book.site import build
from tools.edition import read_edition


def main(arguments: list[str], root: Path = ROOT) -> int:
    parser = argparse.ArgumentParser(prog="python start.py publish", description=__doc__)
    parser.add_argument("course", type=Path, metavar="course.toml", help="editions/ has two examples")
    parser.add_argument(
        "--out", type=Path, required=True, metavar="DIR", help="new, empty, or the last edition"
    )
    options = parser.parse_args(arguments)
    try:
        edition = read_edition(options.course, root)
        print(f"Publishing {edition.title} ...", flush=True)
        build(edition, options.out.resolve())
    except (ValueError, OSError) as cause:
        print(f"The edition was not published:\n{cause}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        print("\nInterrupted. Run the same command again.", file=sys.stderr)
        return 130
    print(*edition.summary(), *edition.gaps(), sep="\n")
    print(f"Put {options.out} on your web server. To look at it first, open its index.html in a browser.")
    return 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
