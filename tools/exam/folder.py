"""Questions that stay with the lecturer: a folder of TOML and Python files, outside the package."""

import runpy
import traceback
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from itertools import islice
from pathlib import Path

from rbflib.teaching.language import current_language
from rbflib.teaching.practice.catalog import TEMPLATES
from rbflib.teaching.practice.dice import Dice, Redraw
from rbflib.teaching.practice.question import Choice, Count, Number, Question, Template, Written
from tools import ROOT
from tools.exam.pages import faulty_formulas
from tools.exam.simple import read_simple
from tools.translate import Translate
from tools.translate.catalogs import translator

COURSE_FOLDER = ROOT / "instructor/questions"
MAX_LESSON, MAX_MINUTES, MAX_PARTS = 99, 180, 26
TRIED_VARIANTS = 5


class Faulty(ValueError):
    """A question that cannot be asked, with its file and the cause."""


def exam_templates() -> list[Template]:
    """Return the course's topics for exams: the calculations of practice, but none of its statements."""
    calculations = [template for template in TEMPLATES if not template.name.endswith("-ideas")]
    translate = translator("exams", current_language())
    return in_order([*calculations, *(template for _, template in _read(COURSE_FOLDER, translate))])


def in_order(templates: Sequence[Template]) -> list[Template]:
    return sorted(templates, key=lambda template: template.lesson)


def own_templates(folder: Path, others: Sequence[Template]) -> list[Template]:
    """Return a lecturer's questions, each of them tried. Their names must not be those of the `others`."""
    if (ROOT / "rbflib") in (folder.resolve(), *folder.resolve().parents):
        raise ValueError(f"Students get all of rbflib. Move {folder} out of it.")
    found = _read(folder)
    names = {template.name for template in others}
    tried = {}
    for path, template in found:
        with _blamed(path):
            if template.name in names:
                raise ValueError(f"another topic has the name {template.name} already")
            names.add(template.name)
            tried[path, template] = list(islice(template.variants("trial"), TRIED_VARIANTS))
    for (path, _), formula in faulty_formulas(tried):
        raise Faulty(f"{path}: MathJax cannot typeset {formula}")
    return [template for _, template in found]


def _read(folder: Path, translate: Translate | None = None) -> list[tuple[Path, Template]]:
    paths = sorted(
        path
        for path in folder.glob("[!._~]*")  # not what editors and macOS leave behind
        if path.suffix.lower() in (".toml", ".py")
    )
    if not paths:
        raise ValueError(f"{folder} is not a folder with .toml or .py files in it.")
    found = []
    for path in paths:
        with _blamed(path):
            templates = _read_python(path) if path.suffix.lower() == ".py" else [read_simple(path, translate)]
            found += [(path, _guarded(template, path)) for template in templates]
    return found


def _read_python(path: Path) -> list[Template]:
    names = runpy.run_path(str(path))
    templates = [value for value in names.values() if isinstance(value, Template) and value not in TEMPLATES]
    if not templates:
        raise ValueError("it has no function that is marked with @template(lesson, title, minutes)")
    return templates


@contextmanager
def _blamed(path: Path) -> Iterator[None]:
    """Turn whatever goes wrong into one line that names the file. It may be a lecturer's own code."""
    try:
        yield
    except (Faulty, Redraw):
        raise
    except UnicodeDecodeError:
        raise Faulty(f"{path}: save it as UTF-8.") from None
    except Exception as fault:
        lines = [
            frame.lineno for frame in traceback.extract_tb(fault.__traceback__) if frame.filename == str(path)
        ]
        place = f"{path}, line {lines[-1]}" if lines else str(path)
        cause = str(fault) if type(fault) is ValueError else f"{type(fault).__name__}: {fault}"
        raise Faulty(f"{place}: {cause}") from None


def _guarded(template: Template, path: Path) -> Template:
    if template.lesson not in range(MAX_LESSON + 1) or template.minutes not in range(1, MAX_MINUTES + 1):
        raise ValueError(
            f"its lesson must be from 0 to {MAX_LESSON}, and its minutes from 1 to {MAX_MINUTES}"
        )

    def write(dice: Dice) -> Question:
        with _blamed(path):
            question = template.write(dice)
            _check(question)
        return question

    return replace(template, write=write)


def _check(question: Question) -> None:
    if not (isinstance(question, Question) and 1 <= len(question.parts) <= MAX_PARTS):
        raise ValueError(f"a template must give a Question with 1 to {MAX_PARTS} parts")
    for part in question.parts:
        if isinstance(part, Choice):
            if not 2 <= len(part.options) <= MAX_PARTS or list(part.options.values()).count(None) != 1:
                raise ValueError("a choice needs one right option, and 1 to 25 wrong ones")
        elif isinstance(part, Written):
            if not part.scheme or any(points < 1 for points, _ in part.scheme):
                raise ValueError("a scheme needs at least one step, and each step at least one point")
        elif isinstance(part, Number):
            if not all(abs(value) < 10**12 for value in (part.value, *part.mistakes.values())):
                raise ValueError("an answer or a mistake is not a number of at most 12 digits")
            if isinstance(part, Count) and any(value % 1 for value in (part.value, *part.mistakes.values())):
                raise ValueError("a count and its mistakes must be whole numbers")
            part.is_fair()  # it fails on a mixture of floats and decimals
