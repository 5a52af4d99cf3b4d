"""Write the course for Google Colab: each notebook carries the library, and runs when uploaded alone."""

import argparse
import base64
import io
import re
import sys
import zipfile
from pathlib import Path

from nbformat import NotebookNode
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from rbf_jupyter.updates.cells import RECORD
from rbflib.teaching.language import ENGLISH, later, say, speaking
from tools import ROOT, is_folded
from tools.edition import read_edition
from tools.edition.pages import LINK, edition_pages, record_homework
from tools.homework import masters
from tools.homework.bundle import course_files
from tools.homework.copies import write_copy
from tools.refresh import KERNEL

SET_UP_TITLE = later("Set-up for Colab: run this cell first")
SET_UP_NOTES = later(
    "It unpacks the course's library, `rbflib`, and its data. It installs nothing.\n\n"
    "Where the text says **Run All Cells**, choose **Runtime ▸ Run all**. To restart the kernel, choose "
    "**Runtime ▸ Restart session**. To hand in, choose **File ▸ Download ▸ Download .ipynb**."
)
SET_UP = """\
def unpack_rbflib(archive):
    import base64, io, sys, tempfile, zipfile

    if "rbflib" not in sys.modules:
        folder = tempfile.mkdtemp(prefix="rbflib-")
        zipfile.ZipFile(io.BytesIO(base64.b64decode(archive))).extractall(folder)
        sys.path.insert(0, folder)


unpack_rbflib("{archive}")"""


def packed_library(language: str = ENGLISH) -> str:
    """Return rbflib and the course's data as a zip file in base64, the same from run to run."""
    files = [*course_files(ROOT, language), "data/README.md"]
    names = [name for name in files if name.startswith(("rbflib/", "data/", "locales/"))]
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for name in names:
            archive.writestr(zipfile.ZipInfo(name), (ROOT / name).read_bytes(), zipfile.ZIP_DEFLATED)
    return base64.b64encode(packed.getvalue()).decode()


def _set_up(archive: str) -> str:
    """Return the first cell. Colab shows the title and the @markdown lines of a folded cell."""
    notes = [f"# @markdown {line}" for line in say(SET_UP_NOTES).splitlines() if line]
    return "\n".join(
        [f"# @title {' '.join(say(SET_UP_TITLE).split())}", *notes, SET_UP.format(archive=archive)]
    )


def for_colab(notebook: NotebookNode, archive: str) -> NotebookNode:
    """Change a notebook in place: add the set-up, fold what is folded, and undo links to other files."""
    for cell in notebook.cells:
        if cell.cell_type == "markdown":
            cell.source = LINK.sub(r"\1", cell.source)
        elif is_folded(cell):  # Colab shows a title in its place. A figure's is its first comment.
            label = masters.grade_id(cell).removeprefix("ex").removesuffix("_check")
            title = " ".join(say("Check of exercise <label>", label=label).split())
            titled = f"{title}\n{cell.source}" if label else cell.source.removeprefix("# ")
            cell.source = f"# @title {titled}" if label or cell.source.startswith("# ") else cell.source
            cell.metadata.cellView = "form"
    if any(cell.cell_type == "code" for cell in notebook.cells):
        folded = {"cellView": "form", "jupyter": {"source_hidden": True}}
        notebook.cells.insert(0, new_code_cell(_set_up(archive), id="colab", metadata=folded))
    notebook.metadata.setdefault(masters.KEY, NotebookNode())["fingerprint"] = masters.fingerprint(notebook)
    return notebook


def as_on_a_laptop(source: str) -> str:
    """Return a cell's text without what this edition added, so that the grader reads both editions alike."""
    is_set_up = re.match(r"# @title .*\n(#.*\n)*def unpack_rbflib\(", source)
    return "" if is_set_up else re.sub(r"\A# ?@title .*\n", "", source)


def notebooks(pages: dict[str, bytes], language: str = ENGLISH) -> dict[str, NotebookNode]:
    """Return an edition's notebooks for Colab, by their files' names."""
    found, archive = {}, packed_library(language)
    for name, content in pages.items():
        if name.endswith(".ipynb"):
            notebook = masters.parse(content)
            del notebook.metadata[RECORD]  # `update` does not reach Colab
        elif name.startswith("notebooks/"):  # Colab typesets only notebooks
            page = new_markdown_cell(content.decode(), id=Path(name).stem)
            notebook = new_notebook(cells=[page], metadata={"kernelspec": KERNEL})
        else:
            continue
        with speaking(language):
            found[name.removeprefix("notebooks/").replace(".md", ".ipynb")] = for_colab(notebook, archive)
    return found


def main(arguments: list[str], root: Path = ROOT) -> int:
    parser = argparse.ArgumentParser(prog="python start.py colab", description=__doc__)
    parser.add_argument("--out", type=Path, required=True, metavar="DIR", help="an edited file there is kept")
    parser.add_argument("--force", action="store_true", help="replace edited files too, keeping a backup")
    parser.add_argument("--course", type=Path, metavar="course.toml", help="default: the whole course")
    options = parser.parse_args(arguments)
    if options.out.resolve().is_relative_to((root / "notebooks").resolve()):
        parser.error("--out must lie outside notebooks/, which holds the edition for laptops")
    try:
        pages = edition_pages(edition := read_edition(options.course, root))
        record_homework(edition, pages)
        for name, notebook in notebooks(pages, edition.language).items():
            print(f"{name}: {write_copy(notebook, options.out / name, options.force)}")
    except (OSError, ValueError) as cause:
        parser.exit(1, f"The edition for Colab was not written whole: {cause}\n")
    return 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
