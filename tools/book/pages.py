"""Gather the book's sources in a folder of their own, so that Sphinx sees only what the edition holds."""

import posixpath
import shutil
from pathlib import Path
from typing import get_args

import nbformat
from nbformat import NotebookNode

import rbflib
from rbflib.methods.trainer import Step, Trainer
from tools import LESSON_NAME, ROOT, is_folded, lessons
from tools.book.live import alt_text, has_figure, is_explorer, is_picture, is_playground, live_html
from tools.edition import Edition
from tools.edition.pages import MANUAL, as_text, title_of
from tools.homework import masters

STYLE = Path(__file__).with_name("style")
BUNDLE = "rbf-course.zip"
LESS_THAN = "\N{FULLWIDTH LESS-THAN SIGN}"  # stands for < in the title, which the theme does not escape
SPEAKER_VIEW = """
**S** opens the speaker's notes in a second window. In the notes, "Step:" means that you press a key first.
Work a live picture in the projected window, since the second window has only a copy.
"""


def has_deck(lesson: str, root: Path = ROOT) -> bool:
    return (root / "slides" / f"{lesson}.md").is_file()


def read_notebook(path: Path) -> NotebookNode:
    """Read a lesson, or raise ValueError with its name."""
    try:
        title_of(notebook := masters.parse(path.read_bytes()))
        if any(cell.source and cell.get("execution_count", 0) is None for cell in notebook.cells):
            raise ValueError("it has code with no stored outputs. Run: python start.py refresh")
    except ValueError as cause:
        raise ValueError(f"{path.name}: {cause}") from None
    return notebook


def trainers_page() -> str:
    """Return the reference for every trainer, each followed by the class of its steps."""
    page = (STYLE / "pages/reference/trainers.rst").read_text(encoding="utf-8")
    for name in sorted(rbflib.__all__):
        if isinstance(trainer := getattr(rbflib, name), type) and issubclass(trainer, Trainer):
            (step,) = get_args(vars(trainer)["__orig_bases__"][0])
            page += f"\n{name}\n{'-' * len(name)}\n\n.. autoclass:: rbflib.{name}\n"
            if step is not Step:
                page += f"\n.. autoclass:: {step.__module__}.{step.__name__}\n   :members:\n"
    return page


def _live_figure(lesson_stem: str, cell: NotebookNode, root: str) -> str:
    return f'<div class="live-figure">{live_html(lesson_stem, cell, root)}</div>'


def _contents(names: list[str]) -> str:
    """Return the site's navigation, for the pages that it has."""
    docs = {reader: [f"docs/{page}.md" for page in pages] for reader, pages in MANUAL.items()}
    reference = [f"reference/{page}.rst" for page in ("network", "trainers", "estimators", "datasets")]
    revision = [f"notebooks/{page}" for page in ("formulas.md", "glossary.md", "practice.ipynb")]
    parts = {
        "Lessons": [name for name in names if LESSON_NAME.fullmatch(name.removeprefix("notebooks/"))],
        "Homework": [name for name in names if name.startswith(masters.COPIES)],
        "For revision": [*revision, "slides.md"],
        **docs,
        "For students": ["downloads.md", *docs["For students"]],
        "The library": [*docs["The library"], *reference, "data/README.md"],
    }
    parts["Other pages"] = sorted(set(names).difference(*parts.values()))
    return "".join(
        f"\n```{{toctree}}\n:caption: {caption}\n:maxdepth: 1\n\n{entries}```\n"
        for caption, part in parts.items()
        if (entries := "".join(f"{name}\n" for name in part if name in names))
    )


def front_page(edition: Edition, names: list[str]) -> str:
    """Return the front page, with the course's first playground in place of its mark."""
    figures = (
        _live_figure(path.stem, cell, "")
        for path in lessons(edition.root)
        for cell in read_notebook(path).cells
        if is_playground(cell)
    )
    page = (STYLE / "pages/index.md").read_text(encoding="utf-8")
    page = page.replace("% playground", f"~~~~~~{{raw}} html\n{next(figures, '<br>')}\n~~~~~~")
    return f"# {as_text(edition.title.replace('<', LESS_THAN))}\n\n{page}{_contents(names)}"


def _notebook_links(name: str, root: str) -> list[str]:
    """Return the links to a notebook's two files. `root` leads from the page to the top of the site."""
    files = {"for Jupyter": f"_sources/{name}", "for Colab": name.replace("notebooks/", "colab/", 1)}
    return [f'<a href="{root}{file}" download>{words}</a>' for words, file in files.items()]


def write_files(folder: Path, files: dict[str, bytes]) -> None:
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)


def write_sources(edition: Edition, pages: dict[str, bytes], sources: Path, notes: bool) -> None:
    """Lay out an edition's `pages` as in the repository, so that their links hold, and add the site's own."""
    shutil.copytree(STYLE / "pages", sources)
    titles = {path.stem: title_of(read_notebook(path)) for path in edition.lesson_paths}
    own = {name: (sources / name).read_text(encoding="utf-8") for name in ("slides.md", "downloads.md")}
    own["slides.md"] += SPEAKER_VIEW * notes + "".join(
        f'\n- <a href="slides/{stem}.html">{title}</a>'
        for stem, title in titles.items()
        if has_deck(stem, edition.root)
    )
    own["downloads.md"] += "".join(
        f"| {title_of(masters.parse(content))} | {' | '.join(_notebook_links(name, ''))} |\n"
        for name, content in pages.items()
        if name.endswith(".ipynb")
    )
    own["reference/trainers.rst"] = trainers_page()
    write_files(sources, {**pages, **{name: text.encode() for name, text in own.items()}})
    names = [path.relative_to(sources).as_posix() for path in sorted(sources.rglob("*.*"))]
    names.remove("index.md")
    (sources / "index.md").write_text(front_page(edition, names), encoding="utf-8")
    for path in edition.root.glob("docs/*.png"):
        if any(f"]({path.name})".encode() in page for page in pages.values()):
            shutil.copy(path, sources / "docs")


def _described_pictures(cell: NotebookNode) -> list[NotebookNode]:
    """Return a cell for each picture, since myst-nb reads alt text only from a cell's own metadata."""
    cells = [cell]
    if has_figure(cell):
        outputs, cell.outputs = cell.outputs, []
        for output in outputs:
            if is_picture(output):
                if has_figure(cells[-1]):
                    cells.append(nbformat.v4.new_code_cell(metadata={"tags": ["remove-input"]}))
                cells[-1].metadata.setdefault("mystnb", {})["image"] = {"alt": alt_text(output)}
            cells[-1].outputs.append(output)
    return cells


def for_reading(docname: str, text: str) -> str:
    """Return a notebook as its page shows it. The file that the page offers for download stays as it was."""
    notebook, name = nbformat.reads(text, as_version=4), posixpath.basename(docname)
    cells = []
    for cell in notebook.cells:
        if is_folded(cell):
            what = "the check" if masters.grade_id(cell) else "the figure's code"
            unprinted = ["check"] if masters.grade_id(cell) else []  # book.js looks for this tag
            cell.metadata.tags = [*cell.metadata.get("tags", []), "hide-input", *unprinted]
            cell.metadata.mystnb = {"code_prompt_show": f"Show {what}", "code_prompt_hide": f"Hide {what}"}
        if is_explorer(cell) or is_playground(cell):
            live = nbformat.v4.new_output("display_data", {"text/html": _live_figure(name, cell, "../")})
            cell.outputs = [*(output for output in cell.outputs if not is_picture(output)), live]
        cells += _described_pictures(cell)
    links = " or ".join(_notebook_links(f"{docname}.ipynb", "../" * docname.count("/")))
    cells[0].source += f"\n\n**Notebook:** download it {links}."
    if has_deck(name):
        cells[0].source += f' **Slides:** <a href="../slides/{name}.html">project this lesson</a>.'
    notebook.cells = cells
    return nbformat.writes(notebook)
