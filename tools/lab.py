"""Open the course in JupyterLab: in place, or with --language in a folder of its own."""

import argparse
import sys
from dataclasses import replace
from pathlib import Path

from nbformat import NotebookNode

from rbf_jupyter.updates.folder import update
from rbf_jupyter.updates.release import Release
from rbflib.course import FIRST_LESSON, LAB_SETTINGS, lab_settings, open_jupyterlab
from rbflib.teaching.language import ENGLISH, languages
from tools import ROOT

SETTINGS = ".lab-settings"


def write_translation(language: str, root: Path = ROOT) -> str:
    """Write the course into notebooks-LANGUAGE, or update the copy that is there. All work stays."""
    # A students' copy has none of these.
    from tools.edition import read_edition
    from tools.edition.pages import edition_pages
    from tools.translate.drawing import with_outputs, without_outputs

    edition = replace(read_edition(None, root), language=language)

    def finish(notebook: NotebookNode, name: str) -> NotebookNode:  # to run them all would take minutes
        return (
            with_outputs(notebook, name)
            if name == edition.lesson_paths[0].stem
            else without_outputs(notebook)
        )

    pages = edition_pages(edition, finish=finish)
    files = {
        name.removeprefix("notebooks/"): it for name, it in pages.items() if name.startswith("notebooks/")
    }
    files[f"{SETTINGS}/overrides.json"] = lab_settings(language)
    return update(root / f"notebooks-{language}", Release(files), notebooks_only=True)


def main(arguments: list[str]) -> None:
    parser = argparse.ArgumentParser(prog="python start.py", allow_abbrev=False, add_help=False)
    parser.add_argument("--language", default=ENGLISH, choices=languages())
    options, for_jupyter = parser.parse_known_args(arguments)
    folder, settings = "notebooks", LAB_SETTINGS
    if options.language != ENGLISH and (ROOT / "tools/translate").is_dir():  # an edition has one language
        folder = f"notebooks-{options.language}"
        settings = ROOT / folder / SETTINGS
        try:
            print(write_translation(options.language), flush=True)
        except (ValueError, OSError) as cause:
            sys.exit(f"{folder} was not written: {cause}")
    open_jupyterlab(ROOT, f"{folder}/{FIRST_LESSON}", for_jupyter, settings)


if __name__ == "__main__":
    main(sys.argv[1:])
