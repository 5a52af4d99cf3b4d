"""The notebooks and pages of an edition. The site, the bundle and the notebooks for Colab all start here."""

import posixpath
import re
from collections.abc import Callable, Collection
from functools import partial
from pathlib import Path

import nbformat
from nbformat import NotebookNode

from rbf_jupyter.updates.cells import with_record
from rbflib.teaching.language import ENGLISH, current_language, later, say, speaking
from tools.edition import Edition
from tools.edition.practice import practice_notebook
from tools.homework import masters
from tools.homework.copies import blank_homework
from tools.translate import unit_of
from tools.translate.drawing import with_outputs
from tools.translate.notebooks import in_language, page_in_language
from tools.translate.units import PAGES

# The manual, by reader. A page reaches students only if it is named under one of the first two.
MANUAL = {
    "For students": ["install", "project"],
    "The library": ["library", "accuracy", "performance"],
    "For lecturers": [
        *["lecturers", "publishing", "book", "hub", "languages", "tested"],
        *["homework", "grading", "gradebook", "copying", "exams", "questions"],
    ],
    "For contributors": ["contributing"],
}
PROJECT_LESSON = 11
TRANSLATED = {*PAGES, "notebooks/formulas.md", "notebooks/glossary.md"}
Finish = Callable[[NotebookNode, str], NotebookNode]  # gives a translated notebook, by name, its outputs
LINK = re.compile(r"(?<!!)\[([^\[\]]+)\]\((?!\w+:|#)([^)#\s]+)(#[^)\s]*)?\)")
LESSON_LINK = re.compile(r"\[[^\[\]]+\]\((\d\d)_\w+\.ipynb[^)]*\)")
# The ways in which a lesson leads to the one before or after it.
SIGNPOST = re.compile(rf"(?:\*\*(?:Before|Next):\*\* |\b[Gg]o on to ){LESSON_LINK.pattern}")
LEAD = re.compile(rf"( *\*\*[^*\n]+:\*\* |){LESSON_LINK.pattern}(?:,[^.\n]*)?\.?")  # in any language
ABOUT_TRANSLATION = later(
    "This edition was translated from English by a language model, and no native speaker has checked it yet. "
    "If a sentence is wrong or unclear, send it to your lecturer with the name of its page, and with a "
    "better one if you can. The translations are in the folder `locales` of the course's repository."
)


def title_of(notebook: NotebookNode) -> str:
    if not notebook.cells or not (heading := re.match("# (.+)", notebook.cells[0].source)):
        raise ValueError("its first cell must start with a title, such as '# 02 · The forward pass'")
    return heading[1]


def as_text(words: str) -> str:
    """Return Markdown that shows `words` as they are."""
    return re.sub(r"[^\w\s,.]|_", lambda sign: f"\\{sign[0]}" if sign[0].isascii() else sign[0], words)


def linked_within(text: str, page: str, present: Collection[str], edition: Edition) -> str:
    """Return a page's text with its links to what was left out as plain text. A misspelt link stays one."""

    def kept(link: re.Match[str]) -> str:
        target = posixpath.normpath(posixpath.join(posixpath.dirname(page), link[2]))
        master = target.replace(masters.COPIES, masters.MASTERS)
        is_in_course = (edition.root / target).exists() or (edition.root / master).exists()
        if is_in_course and target not in present:
            return link[1]
        has_other_headings = target in TRANSLATED and edition.language != ENGLISH
        return f"[{link[1]}]({link[2]})" if has_other_headings else link[0]

    return LINK.sub(kept, text)


def _is_left_out(text: str, chosen: Collection[int]) -> bool:
    numbers = {int(number) for number in LESSON_LINK.findall(text)}
    return bool(numbers) and numbers.isdisjoint(chosen)


def _chosen_rows(text: str, chosen: Collection[int]) -> str:
    """Drop the rows of the map and the glossary: those with a column that only names left-out lessons."""

    def stays(line: str) -> bool:
        columns = [column for column in line.split("|") if not LESSON_LINK.sub("", column).strip(" ,")]
        return not (line.startswith("|") and any(_is_left_out(column, chosen) for column in columns))

    return "\n".join(filter(stays, text.split("\n")))


def _chosen_topics(sheet: str, chosen: Collection[int]) -> str:
    """Drop a topic of the formula sheet, from its "**Name** (lessons)" to the next, and empty headings."""
    topics = re.split(r"(?m)^(?=#|\*\*[^*\n]+\*\* \(\[)", sheet)
    kept = [topic for topic in topics if topic[:1] == "#" or not _is_left_out(topic.split("\n")[0], chosen)]
    return re.sub(r"(?m)^## .*\n\s*(?=^## |\Z)", "", "".join(kept))


def _signposted(text: str, english: str, number: int, links: dict[int, str]) -> str:
    """Lead past the lessons that were left out. `links` has a link to each chosen one."""

    def led_on(source: str, post: re.Match[str]) -> str:
        if (target := int(post[2])) in links or post[2] not in SIGNPOST.findall(source):
            return post[0]
        beyond = [other for other in links if (other > number if target > number else other < number)]
        if beyond:
            link = links[min(beyond, key=lambda other: abs(other - number))]
            return post[1] + link + ("" if "?]" in link else ".")
        return "" if "**" in post[1] else post[0]

    paragraphs = zip(english.split("\n\n"), text.split("\n\n"), strict=True)
    return "\n\n".join(LEAD.sub(partial(led_on, source), theirs) for source, theirs in paragraphs)


def _read(name: str, edition: Edition) -> NotebookNode:
    try:
        title_of(notebook := masters.parse((edition.root / name).read_bytes()))
    except ValueError as cause:
        raise ValueError(f"{posixpath.basename(name)}: {cause}") from None
    return notebook


def _solution(name: str, edition: Edition, finish: Finish) -> NotebookNode:
    """Return a set's stored solutions, with links that hold from beside the set."""
    stored = f"{masters.SOLUTIONS}/{name}.ipynb"
    master = masters.read_master(edition.root / masters.MASTERS / f"{name}.ipynb")
    notebook = _read(stored, edition) if (edition.root / stored).exists() else None
    if notebook is None or masters.substance(notebook) != masters.substance(masters.worked_solution(master)):
        raise ValueError(f"{stored} is older than its master. Run: python start.py homework {name}")
    if edition.language != ENGLISH:
        notebook = finish(masters.worked_solution(in_language(master, name, edition.language)), name)
    for cell in notebook.cells:
        cell.source = cell.source.replace("](../../notebooks/", "](../")
    return notebook


def _translated(english: NotebookNode, name: str, finish: Finish) -> NotebookNode:
    try:
        return finish(in_language(english, unit_of(name), current_language()), Path(name).stem)
    except ValueError as cause:
        raise ValueError(f"{posixpath.basename(name)}: {cause}") from None


def _notebooks(edition: Edition, finish: Finish) -> dict[str, NotebookNode]:
    names = [f"notebooks/{path.name}" for path in edition.lesson_paths]
    sources = {name: _read(name, edition) for name in names}
    notebooks = {name: _translated(english, name, finish) for name, english in sources.items()}
    links = {
        number: f"[{title_of(notebooks[name])}]({posixpath.basename(name)})"
        for number, name in zip(map(_lesson_number, names), names, strict=True)
    }
    for name, notebook in notebooks.items():
        for cell, english in zip(notebook.cells, sources[name].cells, strict=True):
            if cell.cell_type == "markdown":
                text = _signposted(cell.source, english.source, _lesson_number(name), links)
                cell.source = _chosen_rows(text, links)
    if edition.language != ENGLISH:
        notebooks[names[0]].cells[0].source += f"\n\n*{say(ABOUT_TRANSLATION)}*"
    if (edition.root / (name := "notebooks/practice.ipynb")).exists():
        notebooks[name] = _translated(practice_notebook(_read(name, edition), edition.lessons), name, finish)
    sets = blank_homework(edition.root, edition.language)
    for number in edition.homework:
        name = f"hw{number:02}"
        notebooks[f"{masters.COPIES}/{name}.ipynb"] = sets[f"{name}.ipynb"]
        if number in edition.solutions:
            notebooks[f"{masters.COPIES}/{name}_solutions.ipynb"] = _solution(name, edition, finish)
    return notebooks


def _lesson_number(name: str) -> int:
    return int(posixpath.basename(name)[:2])


def _texts(edition: Edition, for_lecturer: bool) -> dict[str, str]:
    public = [*MANUAL["For students"], *MANUAL["The library"]]
    if PROJECT_LESSON not in edition.lessons:
        public.remove("project")
    patterns = ["docs/*.md"] if for_lecturer else [f"docs/{page}.md" for page in public]
    patterns += ["data/README.md", "notebooks/formulas.md", "notebooks/glossary.md"]
    texts = {
        path.relative_to(edition.root).as_posix(): path.read_text(encoding="utf-8-sig")
        for pattern in patterns
        for path in sorted(edition.root.glob(pattern))
    }
    for name in texts.keys() & TRANSLATED:
        texts[name] = page_in_language(texts[name], name)
    for name, cut in [("notebooks/formulas.md", _chosen_topics), ("notebooks/glossary.md", _chosen_rows)]:
        if name in texts:
            texts[name] = cut(texts[name], edition.lessons)
    return texts


def edition_pages(
    edition: Edition, for_lecturer: bool = False, finish: Finish = with_outputs
) -> dict[str, bytes]:
    """Return each notebook and Markdown page, by its path in the course. A fault raises ValueError."""
    with speaking(edition.language):
        notebooks, texts = _notebooks(edition, finish), _texts(edition, for_lecturer)
    present = {*notebooks, *texts}
    pages = {name: linked_within(text, name, present, edition).encode() for name, text in texts.items()}
    for name, notebook in notebooks.items():
        for cell in notebook.cells:
            if cell.cell_type == "markdown":
                cell.source = linked_within(cell.source, name, present, edition)
        if "fingerprint" in notebook.metadata.get(masters.KEY, {}):
            notebook.metadata[masters.KEY].fingerprint = masters.fingerprint(notebook)
        pages[name] = with_record(nbformat.writes(notebook).encode())
    return pages


def record_homework(edition: Edition, pages: dict[str, bytes]) -> None:
    """Tell the grader of cells that students are about to get, so that it never takes one for an answer."""
    for name in (f"hw{number:02}" for number in edition.homework if masters.master_paths(edition.root)):
        copy = masters.parse(pages[f"{masters.COPIES}/{name}.ipynb"])
        cells = {masters.cell_fingerprint(cell.source) for cell in copy.cells}
        if not cells <= masters.handed_out(name, edition.root):
            masters.record_handed_out(name, copy, edition.root)
            print(f"{masters.HANDED_OUT}/{name}.txt now knows this version of the set. Commit it.")
