"""Papers and keys, as pages to print on A4."""

import html
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from string import ascii_uppercase
from typing import TypeVar

from markupsafe import Markup

from rbflib.teaching.language import current_language, say, translated
from rbflib.teaching.practice.question import NOTATION, ROUNDING, TOLERANCE, Choice, Number, Question, Written
from rbflib.teaching.practice.writing import n
from tools import mathjax
from tools.exam.exam import Exam
from tools.markup import latex_of, render, templates_beside

Key = TypeVar("Key")
FORMULA = re.compile(r'<code class="tex">([^<]*)</code>([.,:?]?)')
GLYPH = re.compile(r'<path id="[^"]+" d="[^"]*"></path>')

JINJA = templates_beside(__file__)
JINJA.filters |= {
    "blocks": lambda text: Markup(render(text)),
    "inline": lambda text: Markup(render(text, inline=True)),
    "translated": translated,
    "number": lambda value: n(value, 3).replace("-", "−"),
}
JINJA.tests |= {
    "a_number": lambda part: isinstance(part, Number),
    "a_choice": lambda part: isinstance(part, Choice),
    "written": lambda part: isinstance(part, Written),
}
JINJA.globals |= {"NOTATION": NOTATION, "ROUNDING": ROUNDING, "TOLERANCE": TOLERANCE}
JINJA.globals |= {"say": say, "language": current_language}


def pages(exam: Exam, count: int) -> dict[str, str]:
    """Return the paper and the key of each variant, by file name."""
    written = {
        f"{kind}-{letter}.html": JINJA.get_template(f"{kind}.html").render(
            exam=exam,
            letter=letter,
            questions=list(zip(exam.templates, questions, strict=True)),
            points=sum(question.points for question in questions),
        )
        for letter, questions in zip(ascii_uppercase, exam.variants(count), strict=False)
        for kind in ("paper", "key")
    }
    return dict(zip(written, typeset(list(written.values())), strict=True))


def _formulas(page: str) -> list[str]:
    return [html.unescape(found[1]) for found in FORMULA.finditer(page)]


def _drawn(formulas: Iterable[str]) -> dict[str, str | None]:
    different = sorted(set(formulas))
    return dict(zip(different, mathjax.draw(list(map(latex_of, different)), mathml=True), strict=True))


def faulty_formulas(questions: Mapping[Key, Sequence[Question]]) -> Iterator[tuple[Key, str]]:
    """Yield each formula of the questions that cannot be drawn, beside their key."""
    solution = JINJA.get_template("solution.html")
    found = [
        (key, formula)
        for key, variants in questions.items()
        for question in variants
        for formula in _formulas(solution.render(question=question))
    ]
    pictures = _drawn(formula for _, formula in found)
    return ((key, formula) for key, formula in found if pictures[formula] is None)


def typeset(written: Sequence[str]) -> list[str]:
    """Return the pages with every formula drawn, so that they need no script, font or network."""
    pictures = _drawn(formula for page in written for formula in _formulas(page))

    def drawn(found: re.Match[str]) -> str:
        formula = html.unescape(found[1])
        if (picture := pictures[formula]) is None:
            raise ValueError(f"MathJax cannot typeset {formula}")
        # MathJax numbers its glyphs by formula. Without the number, a page can hold each glyph once.
        picture = re.sub(r"MJX-\d+-", "MJX-", picture)
        kind = "displayed" if latex_of(formula)[1] else "inline"
        return f'<span class="formula {kind}">{picture}{found[2]}</span>'  # a full stop stays on its line

    return [
        GLYPH.sub("", page).replace("<!-- glyphs -->", "".join(sorted(set(GLYPH.findall(page)))))
        for page in (FORMULA.sub(drawn, page) for page in written)
    ]
