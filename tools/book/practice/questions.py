"""The practice questions as scripts, since a page that is opened from a disk can load nothing else."""

import hashlib
import json
import re
from functools import partial
from pathlib import Path
from typing import Any

from rbflib.teaching.language import say, translated
from rbflib.teaching.playgrounds.page import linked, translated_script
from rbflib.teaching.practice import ask, verdict
from rbflib.teaching.practice.catalog import TEMPLATES
from rbflib.teaching.practice.question import ROUNDING, Choice, Number, Part, Question, Template
from tools.mathjax import to_typeset

DRAWS = 20
STATIC = ("practice.css", "practice.js", "progress.js")
SHORT_FORMULA = 24  # characters of TeX

inline = partial(to_typeset, inline=True)


def draws(template: Template) -> dict[int, Question]:
    """Return the first different questions that the notebook gives for a topic, by their numbers there."""
    found: dict[tuple[str, ...], tuple[int, Question]] = {}
    for number in range(1, 10 * DRAWS):
        question = ask(number, template.name).question
        found.setdefault(question.wording, (number, question))
        if len(found) == DRAWS:
            break
    return dict(found.values())


def _breakable(page: str) -> str:
    r"""Cut long formulas before their signs. MathJax breaks no line, and a phone would hide the result.

    >>> print(_breakable(r"\(e = 1\), so \(o = \sqrt{1.25 + 2.75} - 1.5\)"))
    \(e = 1\), so \(o\)\({} = \sqrt{1.25 + 2.75}\)\({} - 1.5\)
    """

    def cut(formula: re.Match[str]) -> str:
        if len(formula[1]) <= SHORT_FORMULA:
            return formula[0]
        pieces = [""]
        for term in re.split(r"(?= [=+-] )", formula[1]):
            is_open = pieces[-1].count("{") > pieces[-1].count("}")
            pieces += [pieces.pop() + term] if is_open or not pieces[-1] else ["{}" + term]
        return "".join(rf"\({piece}\)" for piece in pieces)

    return re.sub(r"\\\((.*?)\\\)", cut, page)


def _part(part: Part) -> dict[str, Any]:
    shown = {"asks": inline(part.asks), "answer": part.answer}
    if isinstance(part, Choice):
        options = [(inline(option), inline(verdict.for_advice(why))) for option, why in part.options.items()]
        return shown | {"options": options}
    assert isinstance(part, Number)
    return shown | {"bands": [(low, high, inline(said)) for low, high, said in verdict.bands(part)]}


def _question(question: Question) -> dict[str, Any]:
    return {
        "text": to_typeset(question.text),
        "parts": [_part(part) for part in question.parts],
        "steps": [_breakable(to_typeset(step)) for step in question.steps],
        "note": inline(say(ROUNDING)) if question.has_decimals else "",
    }


def write_questions(lessons: dict[int, tuple[str, str]], folder: Path) -> None:
    """Write a script for each topic of the lessons, which are given with their titles and pages."""
    folder.mkdir(parents=True, exist_ok=True)
    topics = []
    for template in TEMPLATES:
        if template.lesson in lessons:
            questions = [_question(question) for question in draws(template).values()]
            script = f"rbfPractice.questions[{json.dumps(template.name)}] = {json.dumps(questions)};\n"
            (folder / f"{template.name}.js").write_text(script, encoding="utf-8")
            about = {key: getattr(template, key) for key in ("name", "lesson", "minutes")}
            about["title"] = translated(template.title)
            # A round that was begun before its questions were corrected must not be resumed.
            version = hashlib.sha256(script.encode()).hexdigest()[:8]
            topics.append(about | {"version": version, "count": len(questions)})
    index = {
        "lessons": {number: {"title": title, "page": page} for number, (title, page) in lessons.items()},
        "topics": topics,
        "questions": {},
        "number": verdict.NUMBER,
        "verdicts": {
            "right": inline(say(verdict.RIGHT)),
            "unusual": inline(say(verdict.UNUSUAL)),
            "noNumber": inline(say(verdict.NO_NUMBER)),
        },
    }
    language = f"rbfPractice.language = (() => {{ {linked('language')} return modules.language; }})();"
    (folder / "topics.js").write_text(
        f"window.rbfPractice = {json.dumps(index)};\n{language}\n", encoding="utf-8"
    )
    for name in STATIC:
        source = Path(__file__).with_name(name).read_text(encoding="utf-8")
        (folder / name).write_text(translated_script(source), encoding="utf-8")
