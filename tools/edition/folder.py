"""A translation's own folder of notebooks, for `python start.py --language`."""

from pathlib import Path

from nbformat import NotebookNode

from rbf_jupyter.updates.folder import update
from rbf_jupyter.updates.release import Release
from rbflib.course import lab_settings
from tools.edition import Edition
from tools.edition.pages import edition_pages
from tools.translate.drawing import with_outputs, without_outputs

SETTINGS = ".lab-settings"


def write_folder(edition: Edition, folder: Path) -> str:
    """Write the notebooks, or update those that are there, keeping all work. Return what was done."""

    def finish(notebook: NotebookNode, name: str) -> NotebookNode:  # to run them all would take minutes
        return (
            with_outputs(notebook, name)
            if name == edition.lesson_paths[0].stem
            else without_outputs(notebook)
        )

    pages = edition_pages(edition, finish=finish)
    files = {name.removeprefix("notebooks/"): pages[name] for name in pages if name.startswith("notebooks/")}
    files[f"{SETTINGS}/overrides.json"] = lab_settings(edition.language)
    return update(folder, Release(files), notebooks_only=True)
