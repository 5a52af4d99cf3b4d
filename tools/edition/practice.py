"""The practice notebook of an edition that has only some of the lessons."""

from collections.abc import Collection
from copy import deepcopy

from nbformat import NotebookNode

from rbflib.teaching.practice import ask, topics
from rbflib.teaching.practice.catalog import TEMPLATES
from rbflib.teaching.practice.question import Number
from rbflib.teaching.practice.writing import n


def practice_notebook(notebook: NotebookNode, lessons: Collection[int]) -> NotebookNode:
    """Return the notebook with its example, its question and its table kept to the lessons, outputs too."""
    templates = [template for template in TEMPLATES if template.lesson in lessons]
    if templates in ([], TEMPLATES):
        return notebook
    chosen = sorted({template.lesson for template in templates})
    taught = [template for template in templates if template.lesson > 0] or templates
    about = sorted({template.lesson for template in taught})
    example, question = ask(1, taught[0].name), ask(1, about)
    first, second = example.question.parts[:2]
    assert isinstance(second, Number)
    typed = f"a = {first.answer} b = {n(next(iter(second.mistakes.values())), 3)}"
    # Each cell that changes has a tag. Its new code, or None to keep it, stands beside what the code gives.
    changes = {
        "example": (f'example = ask(1, about="{taught[0].name}")\nexample', example),
        "example-check": (f'example.check("{typed}")', example.check(typed)),
        "example-solution": (None, example.solution()),
        "question": (f"question = ask(1, about={about})\nquestion", question),
        "question-check": (None, question.check()),
        "question-solution": (None, question.solution()),
        "topics": (f"topics({chosen})", topics(chosen)),
    }
    notebook = deepcopy(notebook)
    for cell in notebook.cells:
        for tag in changes.keys() & set(cell.metadata.get("tags", [])):
            source, shown = changes[tag]
            cell.source = source or cell.source
            cell.outputs[0].data.update({"text/markdown": repr(shown), "text/plain": repr(shown)})
    return notebook
