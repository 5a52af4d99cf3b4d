"""Fill the templates. Each page is one file that needs no network, and runs nothing that a student wrote."""

import re
from collections import Counter
from html import unescape
from urllib.parse import quote

from markupsafe import Markup, escape

from rbflib.teaching.language import current_language, say, speaking
from tools import markup, mathjax
from tools.gradebook.book import Book
from tools.gradebook.marks import Marked


def _plain(value: object) -> object:
    return f"{value:g}" if isinstance(value, float) else value


UNDRAWN = re.compile(r'<code class="tex">([^<]*)</code>')
TEMPLATES = markup.templates_beside(__file__)
TEMPLATES.finalize = _plain
TEMPLATES.globals["say"] = lambda text, **values: say(text, **{n: _plain(v) for n, v in values.items()})
TEMPLATES.filters["markdown"] = lambda text: Markup(markup.render(text))
TEMPLATES.filters["advice"] = lambda text: Markup(re.sub("`([^`]+)`", r"<code>\1</code>", str(escape(text))))
_drawn: dict[str, str] = {}


def page(template: str, **values: object) -> str:
    return TEMPLATES.get_template(template).render({"nonce": "", "language": current_language()} | values)


def feedback(book: Book, marked: Marked) -> str:
    with speaking(marked.row.language):
        questions = book.record.questions(marked.row.language)
        return page("feedback.html", book=book, questions=questions, marked=marked, row=marked.row)


def overview(book: Book, links: bool = False) -> str:
    """Points by exercise, and each mistake with the number of students who made it."""
    exercises, mistakes, rows = [], Counter[tuple[str, str]](), [m for m in book.rows if m.counts]
    for question in book.exercises:
        marks = [marked.marks[question.label] for marked in rows]
        exercises.append((question, [mark.points for mark in marks if mark.points is not None]))
        for marked, mark in zip(rows, marks, strict=True):
            if mark.points is not None and mark.points < question.points:
                named = [mark.comment] if mark.comment else marked.row.replies[question.label].mistakes
                mistakes.update((question.label, words) for words in dict.fromkeys(named))
    return page("class.html", book=book, exercises=exercises, mistakes=mistakes.most_common(), links=links)


def draw_formulas(pages: list[str]) -> list[str]:
    """Draw the new formulas of all pages in one run of MathJax. One that it refuses stays as typed."""
    typed = sorted({formula for page in pages for formula in UNDRAWN.findall(page)} - _drawn.keys())
    try:
        drawn = mathjax.draw([markup.latex_of(unescape(formula)) for formula in typed])
    except OSError as cause:  # the class has been graded by now, and its pages matter more than their look
        print(f"Formulas stay as they were typed. {cause}")
        return pages
    _drawn.update({formula: _image(formula, svg) for formula, svg in zip(typed, drawn, strict=True) if svg})
    return [UNDRAWN.sub(lambda found: _drawn.get(found[1], found[0]), page) for page in pages]


def _image(formula: str, svg: str) -> str:
    """As an image, a formula can neither style the page nor link from it. Its size follows the text's."""
    sizes = dict(re.findall(r'(width|height|vertical-align)[=:][" ]([-\d.]+(?:ex|%))', svg[: svg.index(">")]))
    if sizes.get("width") == "100%":  # a numbered formula fills the line, and would be stretched upward alone
        sizes = {"width": "100%"}
    style = "; ".join(f"{name}: {size}" for name, size in sizes.items())
    kind = "displayed" if markup.latex_of(formula)[1] else "inline"
    source = "data:image/svg+xml," + quote(svg, safe=" /=:,()")
    return f'<img class="{kind}" alt="{formula}" title="{formula}" style="{style}" src="{source}">'
