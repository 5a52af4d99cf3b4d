"""Run notebooks again and store their outputs, in a form that is the same from run to run."""

import argparse
import copy
import os
import sys
from pathlib import Path

import nbformat
from nbclient import NotebookClient
from nbclient.exceptions import CellExecutionError, CellTimeoutError, DeadKernelError
from nbformat import NotebookNode
from traitlets.config import Config

from rbf_jupyter import keep_pictures
from rbflib.teaching.claims import STRICT
from tools import lessons
from tools.stills import draw_stills

KERNEL = {"display_name": "Python 3 (ipykernel)", "language": "python", "name": "python3"}
CELL_TIMEOUT_SECONDS = 300
# The last digits of a sum depend on how many threads share it, and pictures can show them.
ONE_THREAD = dict.fromkeys(["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"], "1")


def executed(notebook: NotebookNode, folder: Path) -> NotebookNode:
    """Return a copy of `notebook` that has been run in `folder`, less all that belongs to that one run."""
    before, notebook = notebook, copy.deepcopy(notebook)
    client = NotebookClient(
        notebook,
        kernel_name="python3",
        timeout=CELL_TIMEOUT_SECONDS,
        record_timing=False,
        store_widget_state=False,
        coalesce_streams=True,
        config=Config(KernelManager={"transport_encryption": "auto"}),
        resources={"metadata": {"path": str(folder)}},
    )
    client.execute(env={**os.environ, **ONE_THREAD, STRICT: "1"})
    notebook.metadata.pop("widgets", None)
    notebook.metadata.kernelspec = KERNEL
    notebook.metadata.language_info = {"name": "python", "pygments_lexer": "ipython3"}
    keep_pictures(notebook)
    draw_stills(notebook, before)
    return notebook


def store(notebook: NotebookNode, path: Path) -> bool:
    """Write `notebook` to `path`, whole or not at all. Return whether the file changed."""
    content = (nbformat.writes(notebook) + "\n").encode()
    if path.exists() and path.read_bytes() == content:
        return False
    draft = path.with_name(f".{path.name}.tmp")
    draft.write_bytes(content)
    draft.replace(path)
    return True


def refresh(path: Path) -> bool:
    """Run one notebook and store it. Return whether it changed; on any failure it is left as it was."""
    before = path.read_bytes()
    try:
        notebook = nbformat.reads(before.decode("utf-8-sig"), as_version=4)
    except (ValueError, AttributeError, nbformat.ValidationError) as cause:
        raise ValueError(f"it is not a notebook ({cause})") from None
    notebook = executed(notebook, path.parent)
    if path.read_bytes() != before:
        raise ValueError("it was saved while it ran. Refresh it again")
    return store(notebook, path)


def main(arguments: list[str]) -> int:
    parser = argparse.ArgumentParser(prog="python start.py refresh", description=__doc__)
    parser.add_argument("notebooks", nargs="*", type=Path, metavar="NOTEBOOK", help="default: every lesson")
    paths = parser.parse_args(arguments).notebooks or lessons()
    if missing := [str(path) for path in paths if not path.is_file()]:
        parser.error(f"no such notebook: {', '.join(missing)}")
    failed = False
    for path in paths:
        try:
            print(f"{path.name}: {'updated' if refresh(path) else 'unchanged'}", flush=True)
        except (CellExecutionError, CellTimeoutError, DeadKernelError, ValueError) as cause:
            print(f"{path.name} was left as it was: {cause}", file=sys.stderr)
            failed = True
    return int(failed)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
