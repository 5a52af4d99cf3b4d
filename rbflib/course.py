"""Copy the lessons and the homework into a folder of your own, and open them in JupyterLab."""

import argparse
import json
import os
import platform
import sys
from importlib.metadata import entry_points
from importlib.util import find_spec
from pathlib import Path

from rbf_jupyter.updates.cells import with_record
from rbf_jupyter.updates.folder import update
from rbf_jupyter.updates.release import MANIFEST, Release, parse_manifest
from rbflib.datasets import shipped_folder

LESSONS = "[0-9][0-9]_*.ipynb"
# Lesson 00, or the first that an edition has.
FIRST_LESSON = min((path.name for path in shipped_folder("notebooks").glob(LESSONS)), default="")
COURSE_FILES = (
    LESSONS,
    "formulas.md",
    "glossary.md",
    "practice.ipynb",
    "homework/hw[0-9][0-9].ipynb",
    "homework/hw[0-9][0-9]_solutions.ipynb",
)
# No prompts about news or updates, and the formula sheet and the glossary open typeset.
LAB_SETTINGS = Path(__file__).resolve().parent / "lab_settings"


def lab_settings(language: str) -> bytes:
    """Return those settings, with JupyterLab's menus in a language whose pack is installed."""
    settings = json.loads((LAB_SETTINGS / "overrides.json").read_bytes())
    for pack in entry_points(group="jupyterlab.languagepack"):
        if pack.name.partition("_")[0] == language:
            settings["@jupyterlab/translation-extension:plugin"] = {"locale": pack.name}
    return json.dumps(settings, indent=2).encode()


def installed_release() -> Release:
    """Return the notebooks that came with this package."""
    source, files = shipped_folder("notebooks"), {}
    for path in (path for pattern in COURSE_FILES for path in sorted(source.glob(pattern))):
        content = path.read_bytes()
        files[path.relative_to(source).as_posix()] = content if path.suffix == ".md" else with_record(content)
    manifest = source.parent / MANIFEST  # a bundle has one
    return Release(files, "", parse_manifest(manifest.read_bytes())["published"] if manifest.exists() else "")


def copy_course(folder: Path) -> str:
    """Copy the course into `folder`, or bring the copy that is there up to date. Return what was done."""
    if folder.resolve() == shipped_folder("notebooks").resolve():
        return "This is the installed course itself."
    return update(folder, installed_release(), notebooks_only=True)


def open_jupyterlab(folder: Path, lesson: str, options: list[str], overrides: Path = LAB_SETTINGS) -> None:
    """Serve `folder` until the user stops it, with the browser at `lesson`. `options` go to Jupyter."""
    from jupyterlab.labapp import LabApp  # part of the "course" extra, which copying does not need

    os.chdir(folder)
    settings = [f"--LabApp.default_url=/lab/tree/{lesson}", f"--LabApp.app_settings_dir={overrides}"]
    if hasattr(os, "geteuid") and os.geteuid() == 0:  # as in a container, where Jupyter would refuse to start
        settings.append("--allow-root")
    if sys.platform == "win32" or "microsoft" in platform.release().lower():
        # Jupyter opens the browser through a file, which it cannot see under Microsoft Store Python or WSL.
        settings.append("--ServerApp.use_redirect_file=False")
    LabApp.launch_instance([*settings, *options])


def main(arguments: list[str] | None = None) -> None:
    """The `rbf-course` command."""
    parser = argparse.ArgumentParser(prog="rbf-course", description=__doc__)
    parser.add_argument(
        "folder", type=Path, metavar="DIR", help="an earlier copy is updated; your work stays"
    )
    parser.add_argument("--no-launch", action="store_true", help="only copy")
    options = parser.parse_args(arguments)
    try:
        print(copy_course(options.folder), flush=True)
    except OSError as cause:
        sys.exit(
            f"Cannot copy the course into {options.folder}: {cause}. Name a folder that you can write in."
        )
    except ValueError as cause:
        sys.exit(f"The installed course was refused, and nothing has changed: {cause}.")
    if options.no_launch:
        return
    if not all(map(find_spec, ("jupyterlab", "ipywidgets", "anywidget", "matplotlib", "pandas"))):
        sys.exit('Opening the lessons needs the "course" extra. Install again, as "rbflib[course] @ ...".')
    open_jupyterlab(options.folder, FIRST_LESSON, [])
