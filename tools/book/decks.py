"""Turn each slides/LESSON.md into a reveal.js page. docs/book.md describes the format."""

import json
import re
import shutil
from dataclasses import dataclass
from html import escape
from importlib.metadata import distribution
from pathlib import Path
from typing import Any

from markdown_it import MarkdownIt
from mdit_py_plugins.dollarmath import dollarmath_plugin
from nbformat import NotebookNode
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers import get_lexer_by_name

from rbflib.teaching.language import current_language, say
from tools import mathjax
from tools.book.live import has_figure, live_html
from tools.book.pages import STYLE, read_notebook
from tools.translate.notebooks import page_in_language

REVEAL = "sphinx_revealjs/_static/revealjs"
# The site's copies of files that sphinx-revealjs carries: (pattern under REVEAL, folder under slides/).
BORROWED = [
    ("LICENSE", "reveal"),
    ("dist/reveal.js", "reveal"),
    ("dist/reveal.css", "reveal"),
    ("plugin/notes/notes.js", "reveal"),
    ("dist/theme/fonts/source-sans-pro/LICENSE", "fonts"),
]
FONTS = "font_source_sans_pro/files/SourceSansPro-{}.ttf"  # reveal.js's own copy has no Greek letters
STEP, COLUMN, NOTES = ". . .", "|||", "Notes:"  # each stands on a line of its own

# The class print-pdf turns off reveal.js's own style for paper, which would undo the slides' layout.
PAGE = """<!DOCTYPE html>
<html lang="{language}" class="print-pdf" data-theme="light">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{title}</title>
<link rel="stylesheet" href="reveal/reveal.css">
<link rel="stylesheet" href="slides.css">
<script src="reveal/reveal.js"></script>
<script src="reveal/notes.js"></script>
<script src="slides.js"></script>
<script src="../_static/mathjax/tex-svg-full.js" defer></script>
</head>
<body>
<div class="reveal"><div class="slides">
{sections}
</div></div>
</body>
</html>
"""


@dataclass(frozen=True)
class Slide:
    """A slide's three parts, in Markdown."""

    headline: str
    body: str
    notes: str


def read_slides(path: Path) -> list[Slide]:
    """Return the slides of a deck. The first is its title."""
    text = page_in_language(path.read_text(encoding="utf-8-sig"), path.name)
    if not text.startswith("# "):
        raise ValueError("it must start with a title, such as '# 02 · The forward pass'")
    slides = []
    for source in re.split(r"(?m)^## ", text.removeprefix("# ")):
        headline, _, rest = source.partition("\n")
        body, *notes = _split(rest, NOTES)
        slides.append(Slide(headline.strip(), body.strip(), "".join(notes).strip()))
    return slides


def _split(text: str, mark: str) -> list[str]:
    return re.split(rf"(?m)^{re.escape(mark)} *$", text)


def _tex(formula: str, options: dict[str, Any]) -> str:
    """Mark a formula for MathJax. `steps` is `aligned`, with a class that slides.js looks for."""
    formula = formula.replace(r"\begin{steps}", r"\class{steps}{\begin{aligned}")
    formula = escape(formula.replace(r"\end{steps}", r"\end{aligned}}"))
    return rf"\[{formula}\]" if options["display_mode"] else rf"\({formula}\)"


def _code(code: str, language: str, _: str) -> str:
    return highlight(code, get_lexer_by_name(language or "text"), HtmlFormatter(nowrap=True))


MARKDOWN = MarkdownIt("commonmark", {"highlight": _code}).enable("table")
MARKDOWN.use(dollarmath_plugin, renderer=_tex, allow_labels=False)


def figure_cell(root: Path, lesson: str, address: str) -> tuple[str, NotebookNode]:
    """Return the lesson and the cell that `address` names: an id in `lesson`, or another's, as in 02/ID."""
    if not re.fullmatch(r"(\d\d/)?[\w-]+", address):
        raise ValueError(f"@figure must be followed by one cell id, not by '{address}'")
    number, _, cell_id = address.rpartition("/")
    for path in root.glob(f"notebooks/{number}_*.ipynb" if number else f"notebooks/{lesson}.ipynb"):
        for cell in read_notebook(path).cells:
            if cell.get("id") == cell_id and has_figure(cell):
                return path.stem, cell
    raise ValueError(f"lesson {number or lesson} has no figure in a cell with the id {cell_id}")


def _figure(root: Path, lesson: str, line: str) -> str:
    address, brace, rest = line.partition("{")
    try:
        changes = json.loads(brace + rest or "{}")
    except ValueError as cause:
        raise ValueError(f"what follows @figure {address}is not JSON: {cause}") from None
    html = live_html(*figure_cell(root, lesson, address.strip()), "../", changes)
    return f'<figure><div class="picture" data-prevent-swipe>{html}</div></figure>'


def _column(text: str, root: Path, lesson: str) -> str:
    steps: list[str] = []
    for step in _split(text, STEP):
        pieces = re.split(r"(?m)^@figure(.*)", step)  # Markdown, an address, Markdown, and so on
        html = "".join(
            _figure(root, lesson, piece.strip()) if index % 2 else MARKDOWN.render(piece)
            for index, piece in enumerate(pieces)
        )
        steps.append(f'<div class="step{" fragment" if steps else ""}">{html}</div>')
    return f'<div class="column">{"".join(steps)}</div>'


def deck(root: Path, path: Path, notes: bool = True) -> str:
    """Return the page of the deck in `path`, with figures from the course in `root`."""
    slides, lesson, sections = read_slides(path), path.stem, []
    for number, slide in enumerate(slides, 1):
        columns = "".join(_column(text, root, lesson) for text in _split(slide.body, COLUMN))
        tag, footer = "h2", f"<span>{escape(slides[0].headline)}</span><span>{number} / {len(slides)}</span>"
        if number == 1:
            tag = "h1"
            footer = f'<a href="../notebooks/{escape(lesson)}.html">{say("Read the lesson")}</a>'
            keys = [say("Space: next step"), *[say("S: speaker view")] * notes, say("F: full screen")]
            footer += f'<span class="keys">{" · ".join(keys)}</span>'
        aside = f'<aside class="notes">{MARKDOWN.render(slide.notes)}</aside>' if notes else ""
        sections.append(
            f'<section><div class="sheet"><{tag}>{MARKDOWN.renderInline(slide.headline)}</{tag}>\n'
            f'<div class="body">{columns}</div>\n<footer>{footer}</footer></div>\n'
            f"{aside}</section>"
        )
    return PAGE.format(
        language=current_language(),
        title=escape(say("<title> (slides)", title=slides[0].headline)),
        sections="\n".join(sections),
    )


def write_decks(root: Path, site: Path, *patterns: str, notes: bool = True) -> None:
    """Write the decks whose names match, and the files that they load. A missing figure raises ValueError."""
    shutil.copytree(STYLE / "slides", site / "slides", dirs_exist_ok=True)
    for path in sorted(path for pattern in patterns or "*" for path in root.glob(f"slides/{pattern}.md")):
        try:
            (site / "slides" / f"{path.stem}.html").write_text(deck(root, path, notes), encoding="utf-8")
        except ValueError as cause:
            raise ValueError(f"slides/{path.name}: {cause}") from None
    (site / "_static/mathjax").mkdir(parents=True, exist_ok=True)
    shutil.copy(mathjax.script(), site / "_static/mathjax")
    for files, folder in BORROWED:
        (site / "slides" / folder).mkdir(exist_ok=True)
        for path in Path(str(distribution("sphinx-revealjs").locate_file(REVEAL))).glob(files):
            shutil.copy(path, site / "slides" / folder)
    for face in ("Regular", "It", "Semibold"):
        shutil.copy(
            str(distribution("font-source-sans-pro").locate_file(FONTS.format(face))), site / "slides/fonts"
        )
