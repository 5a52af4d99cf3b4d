"""Draw every picture that a lesson's explorers can show, so that the book needs no Python.

`python -m tools.book.frames LESSON FOLDER LANGUAGE` runs one lesson, as far as its last explorer.
"""

import io
import itertools
import json
import math
import os
import shutil
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

from IPython.core.interactiveshell import InteractiveShell
from ipywidgets import SelectionSlider
from nbformat import NotebookNode
from PIL import Image

from rbflib.teaching import Explorer
from rbflib.teaching.language import current_language, use_language
from tools import ROOT
from tools.book.live import frames_folder, is_explorer
from tools.book.pages import read_notebook
from tools.refresh import ONE_THREAD
from tools.translate.drawing import fingerprint

CACHE = ROOT / "build/frames"
MOST_FRAMES = 500  # of one explorer: about a minute to draw, and 12 MB


def save_frames(explorer: Explorer, folder: Path) -> None:
    """Write a picture for each setting, such as 12-0.webp, and controls.js, which describes them."""
    controls = list(explorer.controls.values())
    sizes = [len(control.options) for control in controls]
    if math.prod(sizes) > MOST_FRAMES:
        counts = " by ".join(f"{len(c.options)} of '{c.description}'" for c in controls)
        raise ValueError(
            f"its explorer has {math.prod(sizes):,} combinations ({counts}), and the book draws at most "
            f"{MOST_FRAMES}. Give its controls fewer values."
        )
    described = [
        {
            "label": control.description,
            "slider": isinstance(control, SelectionSlider),
            "options": [str(o[0] if isinstance(o, tuple) else o) for o in control.options],
            "start": control.index,
        }
        for control in controls
    ]
    folder.mkdir(parents=True)
    titles = {}
    # Each move of a control draws a frame, so the longest control moves most often and the others seldom.
    for setting in sorted(
        itertools.product(*map(range, sizes)), key=lambda s: sorted(zip(sizes, s, strict=True))
    ):
        for control, index in zip(controls, setting, strict=True):
            control.index = index
        name = "-".join(map(str, setting))
        picture = Image.open(io.BytesIO(explorer.image.value)).quantize(method=Image.Quantize.MAXCOVERAGE)
        picture.save(folder / f"{name}.webp", lossless=True, method=1, quality=0)  # 256 colors halve it
        titles[name] = [ax.get_title() for ax in explorer.axes if ax.get_title()]
    script = f"document.currentScript.parentElement.start({json.dumps(described)}, {json.dumps(titles)});\n"
    (folder / "controls.js").write_text(script, encoding="utf-8")


def needed_cells(lesson: Path) -> list[NotebookNode]:
    """Return a lesson's code cells, as far as its last explorer."""
    cells = [cell for cell in read_notebook(lesson).cells if cell.cell_type == "code"]
    while cells and not is_explorer(cells[-1]):
        cells.pop()
    return cells


def run_lesson(lesson: Path, folder: Path) -> None:
    """Run a lesson in this process, and save the frames of each explorer as soon as its cell has made it."""
    shell = InteractiveShell.instance()
    for cell in needed_cells(lesson):
        # Nobody sees the other figures, so they are not rendered.
        with patch("rbflib.teaching.explorer.display") as display, patch("matplotlib.figure.Figure.savefig"):
            try:
                shell.run_cell(cell.source).raise_error()
                if is_explorer(cell):
                    if display.call_count != 1:
                        raise ValueError("a cell with the tag 'explorer' must call explore once.")
                    save_frames(display.call_args.args[0], folder / cell.id)
            except Exception as cause:  # whatever the lesson's own code may raise
                sys.exit(f"{lesson.name}, cell {cell.id}: {type(cause).__name__}: {cause}")


def drawn(lesson: Path, cache: Path) -> Path:
    """Return the folder in `cache` with a lesson's frames. Draw them, in place of older ones, if need be."""
    language = current_language()
    folder = cache / language / lesson.stem / fingerprint(needed_cells(lesson), language)
    if not folder.is_dir():
        print(f"Drawing the frames of {lesson.name} ...", flush=True)
        cache.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(dir=cache) as scratch:  # a lesson may write files beside itself
            settings = {"PYTHONPATH": str(ROOT), "MPLBACKEND": "agg", "IPYTHONDIR": scratch, **ONE_THREAD}
            run = subprocess.run(
                [
                    sys.executable,
                    "-X",
                    "utf8",
                    "-m",
                    "tools.book.frames",
                    str(lesson.resolve()),
                    "frames",
                    language,
                ],
                cwd=scratch,
                env={**os.environ, **settings},
                capture_output=True,
                encoding="utf-8",
            )
            if run.returncode:
                raise ValueError(run.stderr.strip() or f"{lesson.name} stopped with status {run.returncode}")
            shutil.rmtree(folder.parent, ignore_errors=True)
            folder.parent.mkdir(parents=True)
            Path(scratch, "frames").rename(folder)
    return folder


def write_frames(lessons: list[Path], site: Path, cache: Path = CACHE) -> None:
    """Put the frames of these lessons' explorers into the site."""
    for lesson in lessons:
        if needed_cells(lesson):
            shutil.copytree(drawn(lesson, cache), site / frames_folder(lesson.stem))


if __name__ == "__main__":
    use_language(sys.argv[3])
    run_lesson(Path(sys.argv[1]), Path(sys.argv[2]).resolve())
