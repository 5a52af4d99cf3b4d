"""The students' copies as files: getting them blank, and writing them without losing any work."""

import itertools
from pathlib import Path

import nbformat
from nbformat import NotebookNode

from rbflib.teaching.language import ENGLISH
from tools.homework import masters
from tools.refresh import store
from tools.translate.notebooks import in_language


def blank_homework(root: Path, language: str = ENGLISH) -> dict[str, NotebookNode]:
    """Return each set as a student gets it, by file name."""
    sets = {}
    for path in masters.master_paths(root):
        try:
            sets[path.name] = masters.student_copy(
                in_language(masters.read_master(path), path.stem, language)
            )
        except ValueError as cause:
            raise ValueError(f"{path.name}: {cause}") from None
    if sets:
        return sets
    # A course that was handed out has only the copies, and a student may have worked in them.
    for path in sorted((root / masters.COPIES).glob("hw[0-9][0-9].ipynb")):
        if (notebook := masters.unedited(path.read_bytes())) is None:
            print(f"Left out, because it has been edited: {path.name}")
            text = (
                f"# Homework {path.stem[2:]}\n\nThis set is left out, because `{path.name}` holds your work."
            )
            notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_markdown_cell(text)])
        for cell in notebook.cells:
            if cell.cell_type == "code":
                cell.update(outputs=[], execution_count=None)
        sets[path.name] = notebook
    return sets


def write_copy(fresh: NotebookNode, path: Path, force: bool) -> str:
    """Bring a student's copy up to date without losing any work, and return what was done."""
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        store(fresh, path)
        return "written"
    content = path.read_bytes()
    if present := masters.unedited(content):
        if masters.substance(present) == masters.substance(fresh) and not force:
            return "unchanged"
        return "updated" if store(fresh, path) else "unchanged"
    if not force:
        return "kept, because it has been edited. --force replaces it and keeps a backup"
    names = (path.with_name(f"{path.stem}.backup-{number}.ipynb") for number in itertools.count(1))
    backup = next(name for name in names if not name.exists())
    backup.write_bytes(content)
    store(fresh, path)
    return f"replaced. The edited copy is now {backup.name}"
