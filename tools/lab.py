"""Open the course in JupyterLab: in place, or with --language in a folder of its own."""

import argparse
import sys
from dataclasses import replace

from rbflib.course import FIRST_LESSON, open_jupyterlab
from rbflib.teaching.language import languages
from tools import ROOT


def open_translation(language: str, for_jupyter: list[str]) -> None:
    from tools.edition import read_edition
    from tools.edition.folder import SETTINGS, write_folder

    folder = ROOT / f"notebooks-{language}"
    try:
        print(write_folder(replace(read_edition(), language=language), folder), flush=True)
    except (ValueError, OSError) as cause:
        sys.exit(f"{folder.name} was not written: {cause}")
    open_jupyterlab(ROOT, f"{folder.name}/{FIRST_LESSON}", for_jupyter, folder / SETTINGS)


def main(arguments: list[str]) -> None:
    parser = argparse.ArgumentParser(prog="python start.py", allow_abbrev=False, add_help=False)
    # A students' copy cannot translate. It has one language, and the catalogs of no other.
    offered = languages() if (ROOT / "tools/translate").is_dir() else languages()[-1:]
    parser.add_argument("--language", choices=offered, default=offered[0])
    options, for_jupyter = parser.parse_known_args(arguments)
    if options.language == offered[0]:
        open_jupyterlab(ROOT, f"notebooks/{FIRST_LESSON}", for_jupyter)
    else:
        open_translation(options.language, for_jupyter)


if __name__ == "__main__":
    main(sys.argv[1:])
