"""Practice in the book: a Sphinx extension, which follows whatever lessons the book's sources hold.

It ends each lesson's page with a round, and shows the Practice page in place of the practice notebook.
"""

import re
from pathlib import Path
from typing import Any

import nbformat

from rbflib.teaching.language import later, say
from rbflib.teaching.practice.catalog import TEMPLATES
from rbflib.teaching.practice.question import NOTATION
from tools.book.practice.questions import write_questions

LESSON_PAGE = re.compile(r"notebooks/(\d\d)_\w+")
PRACTICE_PAGE = later("""# Practice

Here are questions like those of an exam. Work each one on paper, with a calculator, and type your answers.
If you make one of the usual mistakes, the page tells you which. Every question has a worked solution.

<widget>

## How it works

- Each part is worth one point, and your first answer to it counts. After that you can try again.
- A number is right if it is within 0.01 of the answer, and a count must be exact. Write a decimal point or a
  decimal comma.
- A topic that you missed comes first in your next round, with new numbers, until you get all its parts right.
- Your progress stays in this browser, and is sent nowhere.

<notation> The [formula sheet](formulas.md) will help at the start, but try to do without it.

The notebook `practice.ipynb` has the same topics, with new numbers without end.
""")
ROUND = later("""## Test yourself

This round shows whether you are ready to go on. Work on paper, with a calculator. Your first answer to each
part counts, and after that you can try again. The [Practice page](practice.ipynb) keeps your progress.

<widget>
""")
NO_SCRIPT = later("The questions need JavaScript.")


def _widget(lesson: int | str = "") -> str:
    """Return the element that practice.js fills. The Practice page's has no lesson."""
    return (
        '~~~{raw} html\n<link rel="stylesheet" href="../practice/practice.css">'
        '<script defer src="../practice/topics.js"></script>'
        '<script defer src="../practice/progress.js"></script>'
        '<script defer src="../practice/practice.js"></script>'
        f'<div id="rbf-practice" data-lesson="{lesson}"><noscript>{say(NO_SCRIPT)}</noscript></div>\n~~~'
    )


def _add_to_page(app: Any, docname: str, source: list[str]) -> None:
    lesson = LESSON_PAGE.fullmatch(docname)
    if docname == "notebooks/practice":
        notebook = nbformat.reads(source[0], as_version=4)
        notebook.cells, text = [], say(PRACTICE_PAGE, widget=_widget(), notation=say(NOTATION))
    elif lesson and any(template.lesson == int(lesson[1]) for template in TEMPLATES):
        notebook = nbformat.reads(source[0], as_version=4)
        text = say(ROUND, widget=_widget(int(lesson[1])))
    else:
        return
    notebook.cells.append(nbformat.v4.new_markdown_cell(text, id="practice"))
    source[0] = nbformat.writes(notebook)


def _add_to_site(app: Any, failure: Exception | None) -> None:
    if failure is None:
        lessons = {
            int(found[1]): (app.env.titles[name].astext(), f"{Path(name).name}.html")
            for name in sorted(app.env.found_docs)
            if (found := LESSON_PAGE.fullmatch(name))
        }
        write_questions(lessons, Path(app.outdir, "practice"))


def setup(app: Any) -> dict[str, bool]:
    app.connect("source-read", _add_to_page, priority=900)  # after the book has prepared the notebook
    app.connect("build-finished", _add_to_site)
    return {"parallel_read_safe": True}
