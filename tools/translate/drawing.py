"""A translated notebook's outputs. It is run once in its language, and again when its program changes."""

import hashlib
import json
import shutil
from importlib.metadata import version
from pathlib import Path
from tempfile import TemporaryDirectory

import nbformat
from nbclient.exceptions import CellExecutionError, CellTimeoutError, DeadKernelError
from nbformat import NotebookNode

from rbflib.teaching import language as lookup
from tools import ROOT, language_of
from tools.refresh import executed, store
from tools.stills import has_browser

CACHE = ROOT / "build/translated"


def fingerprint(cells: list[NotebookNode], language: str) -> str:
    """Return a name that changes with anything that the pictures of these code cells depend on."""
    patterns = ["rbflib/**/*.py", "rbflib/**/*.js", "rbflib/**/*.css", "data/*.csv", "tools/book/frames.py"]
    files = [path for pattern in patterns for path in sorted(ROOT.glob(pattern))]
    files += [
        path for pattern in lookup.FOR_STUDENTS for path in sorted((lookup.LOCALES / language).glob(pattern))
    ]
    parts = [(cell.id, cell.source, cell.metadata.get("tags")) for cell in cells]
    packages = [version(name) for name in ("matplotlib", "numpy", "scipy", "scikit-learn")]
    content = json.dumps([parts, packages]).encode() + b"".join(path.read_bytes() for path in files)
    return hashlib.sha256(content).hexdigest()[:16]


def code_cells(notebook: NotebookNode) -> list[NotebookNode]:
    return [cell for cell in notebook.cells if cell.cell_type == "code"]


def without_outputs(notebook: NotebookNode) -> NotebookNode:
    for cell in code_cells(notebook):
        cell.update(outputs=[], execution_count=None)
    return notebook


def with_outputs(notebook: NotebookNode, name: str) -> NotebookNode:
    """Give a translated notebook its own outputs. A claim that fails raises ValueError, as any error does."""
    if (language := language_of(notebook)) == lookup.ENGLISH:
        return notebook
    stills = "drawn" if has_browser() else "undrawn"
    path = CACHE / language / name / f"{fingerprint(code_cells(notebook), language)}-{stills}.ipynb"
    if not path.exists():
        print(f"Running {name} in the language {language} ...", flush=True)
        with TemporaryDirectory() as scratch, lookup.speaking(language):  # a lesson may write files
            try:
                ran = executed(without_outputs(notebook), Path(scratch))  # or an English still might stay
            except (CellExecutionError, CellTimeoutError, DeadKernelError) as cause:
                raise ValueError(f"it does not run in the language {language}: {cause}") from None
        shutil.rmtree(path.parent, ignore_errors=True)
        path.parent.mkdir(parents=True)
        store(ran, path)
    for cell, ran_cell in zip(code_cells(notebook), code_cells(nbformat.read(path, 4)), strict=True):
        cell.update(outputs=ran_cell.outputs, execution_count=ran_cell.execution_count)
    return notebook
