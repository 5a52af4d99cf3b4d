"""Gather the book's sources in a folder of their own, so that Sphinx sees only what the edition holds."""

import posixpath
import shutil
from copy import deepcopy
from functools import lru_cache
from pathlib import Path
from typing import get_args

import nbformat
from nbformat import NotebookNode

import rbflib
from rbflib.methods.trainer import Step, Trainer
from rbflib.teaching.language import ENGLISH, current_language, later, say
from tools import LESSON_NAME, ROOT, is_folded, lessons
from tools.book.live import alt_text, has_figure, is_explorer, is_picture, is_playground, live_html
from tools.edition import Edition
from tools.edition.pages import MANUAL, as_text, title_of
from tools.homework import masters
from tools.translate import unit_of
from tools.translate.drawing import with_outputs
from tools.translate.notebooks import in_language, page_in_language

STYLE = Path(__file__).with_name("style")
BUNDLE = "rbf-course.zip"
LESS_THAN = "\N{FULLWIDTH LESS-THAN SIGN}"  # stands for < in the title, which the theme does not escape
SPEAKER_VIEW = later("""
**S** opens the speaker's notes in a second window. In the notes, "Step:" means that you press a key first.
Work a live picture in the projected window, since the second window has only a copy.
""")


def has_deck(lesson: str, root: Path = ROOT) -> bool:
    return (root / "slides" / f"{lesson}.md").is_file()


def read_notebook(path: Path) -> NotebookNode:
    """Read a lesson in the current language, or raise ValueError with its name."""
    return deepcopy(_lesson(path, path.read_bytes(), current_language()))


@lru_cache(maxsize=32)  # a deck asks for its lesson at each figure
def _lesson(path: Path, content: bytes, language: str) -> NotebookNode:
    try:
        title_of(notebook := masters.parse(content))
        if any(cell.source and cell.get("execution_count", 0) is None for cell in notebook.cells):
            raise ValueError("it has code with no stored outputs. Run: python start.py refresh")
        return with_outputs(in_language(notebook, unit_of(path.name), language), path.stem)
    except ValueError as cause:
        raise ValueError(f"{path.name}: {cause}") from None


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
        later("Lessons"): [name for name in names if LESSON_NAME.fullmatch(name.removeprefix("notebooks/"))],
        later("Homework"): [name for name in names if name.startswith(masters.COPIES)],
        later("For revision"): [*revision, "slides.md"],
        **docs,
        later("For students"): ["downloads.md", *docs["For students"]],
        later("The library"): [*docs["The library"], *reference, "data/README.md"],
    }
    parts["Other pages"] = sorted(set(names).difference(*parts.values()))
    return "".join(
        f"\n```{{toctree}}\n:caption: {say(caption)}\n:maxdepth: 1\n\n{entries}```\n"
        for caption, part in parts.items()
        if (entries := "".join(f"{name}\n" for name in part if name in names))
    )


def _own_page(name: str) -> str:
    return page_in_language((STYLE / "pages" / name).read_text(encoding="utf-8"), name)


def front_page(edition: Edition, names: list[str]) -> str:
    """Return the front page, with the course's first playground in place of its mark."""
    figures = (
        _live_figure(path.stem, cell, "")
        for path in lessons(edition.root)
        if any(map(is_playground, _lesson(path, path.read_bytes(), ENGLISH).cells))  # or it would be run
        for cell in read_notebook(path).cells
        if is_playground(cell)
    )
    page = _own_page("index.md")
    page = page.replace("% playground", f"~~~~~~{{raw}} html\n{next(figures, '<br>')}\n~~~~~~")
    return f"# {as_text(edition.shown_title.replace('<', LESS_THAN))}\n\n{page}{_contents(names)}"


def _notebook_links(name: str, root: str) -> list[str]:
    """Return the links to a notebook's two files. `root` leads from the page to the top of the site."""
    files = {
        say("for Jupyter"): f"_sources/{name}",
        say("for Colab"): name.replace("notebooks/", "colab/", 1),
    }
    return [f'<a href="{root}{file}" download>{words}</a>' for words, file in files.items()]


def write_files(folder: Path, files: dict[str, bytes]) -> None:
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)


def write_sources(edition: Edition, pages: dict[str, bytes], sources: Path, notes: bool) -> None:
    """Lay out an edition's `pages` as in the repository, so that their links hold, and add the site's own."""
    shutil.copytree(STYLE / "pages", sources)
    titles = {path.stem: title_of(read_notebook(path)) for path in edition.lesson_paths}
    own = {name: _own_page(name) for name in ("slides.md", "downloads.md")}
    own["slides.md"] += say(SPEAKER_VIEW) * notes + "".join(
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
            show, hide = say("Show the figure's code"), say("Hide the figure's code")
            if masters.grade_id(cell):
                show, hide = say("Show the check"), say("Hide the check")
            unprinted = ["check"] if masters.grade_id(cell) else []  # book.js looks for this tag
            cell.metadata.tags = [*cell.metadata.get("tags", []), "hide-input", *unprinted]
            cell.metadata.mystnb = {"code_prompt_show": show, "code_prompt_hide": hide}
        if is_explorer(cell) or is_playground(cell):
            live = nbformat.v4.new_output("display_data", {"text/html": _live_figure(name, cell, "../")})
            cell.outputs = [*(output for output in cell.outputs if not is_picture(output)), live]
        cells += _described_pictures(cell)
    jupyter, colab = _notebook_links(f"{docname}.ipynb", "../" * docname.count("/"))
    cells[0].source += say(
        "\n\n**Notebook:** download it <jupyter> or <colab>.", jupyter=jupyter, colab=colab
    )
    if has_deck(name):
        link = f'<a href="../slides/{name}.html">{say("project this lesson")}</a>'
        cells[0].source += say(" **Slides:** <link>.", link=link)
    notebook.cells = cells
    return nbformat.writes(notebook)
