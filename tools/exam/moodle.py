"""The question bank, in Moodle's XML format. Each topic is a category, for a quiz to draw from at random."""

import html
import re
from collections.abc import Iterator
from decimal import Decimal
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from markupsafe import Markup

from rbflib.teaching.language import say
from rbflib.teaching.practice.question import TOLERANCE, Choice, Count, Number, Question
from rbflib.teaching.practice.verdict import RIGHT
from rbflib.teaching.practice.writing import n
from tools.exam.exam import Exam
from tools.exam.pages import JINJA
from tools.mathjax import to_typeset

TABLE = '<table class="table table-sm table-bordered w-auto"'  # the classes that Moodle's themes know
REACH = round(1000 * TOLERANCE)  # in thousandths
# The papers' templates, with formulas left for Moodle to typeset.
FOR_MOODLE = JINJA.overlay()
FOR_MOODLE.filters = JINJA.filters | {
    "blocks": lambda text: Markup(to_typeset(text)),
    "inline": lambda text: Markup(to_typeset(text, inline=True)),
}


def bank(exam: Exam, size: int) -> str:
    """Return up to `size` different questions for each topic. Moodle itself shuffles a question's options."""
    quiz = Element("quiz")
    folder = f"{exam.title} {exam.code}".replace("/", "-")  # a slash would start a subcategory
    for template in exam.templates:
        name = f"{template.lesson:02} {template.name}"
        category = SubElement(quiz, "question", type="category")
        _text(category, "category", f"$course$/top/{folder}/{name}")
        different = {question.wording: question for question in exam.questions(template, size)}
        for number, question in enumerate(different.values(), start=1):
            _add(quiz, f"{name} {number:03}", question)
    indent(quiz)
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{tostring(quiz, encoding="unicode")}\n'


def _text(parent: Element, tag: str, text: str, **attributes: str) -> Element:
    element = SubElement(parent, tag, attributes)
    SubElement(element, "text").text = text
    return element


def _html(name: str, **values: object) -> str:
    return re.sub("<table[^>]*", TABLE, FOR_MOODLE.get_template(name).render(**values)).strip()


def _add(quiz: Element, name: str, question: Question) -> None:
    only = question.parts[0] if len(question.parts) == 1 else None
    kind = "essay" if question.kind == "written" else "multichoice" if isinstance(only, Choice) else "cloze"
    element = SubElement(quiz, "question", type=kind)
    _text(element, "name", name)
    text = _html("moodle.html", question=question, kind=kind, field=lambda part: Markup(_field(part)))
    _text(element, "questiontext", text, format="html")
    settings = {"defaultgrade": str(question.points)}
    if kind == "essay":
        # Only markers see this. A sketch or a derivation can be handed in as a photograph, with no text.
        _text(element, "graderinfo", _html("solution.html", question=question), format="html")
        settings |= {"responseformat": "editor", "responserequired": "0", "responsefieldlines": "15"}
        settings |= {"attachments": "3", "attachmentsrequired": "0"}
    else:
        _text(element, "generalfeedback", _html("steps.html", question=question), format="html")
    if isinstance(only, Choice):
        settings |= {"single": "true", "shuffleanswers": "true", "answernumbering": "ABCD"}
        for option, advice in only.options.items():
            mark = "100" if advice is None else "0"
            answer = _text(element, "answer", to_typeset(option, inline=True), fraction=mark, format="html")
            _text(
                answer,
                "feedback",
                to_typeset(say(RIGHT) if advice is None else advice, inline=True),
                format="html",
            )
    for tag, value in settings.items():
        SubElement(element, tag).text = value


def _field(part: Number | Choice) -> str:
    """Return a part as an embedded answer worth one point: {1:TYPE:=right~%0%wrong#feedback}.

    Moodle's own numerical field reads one decimal mark, that of the student's language, and refuses or
    misreads the other. So it serves for counts alone, and a decimal is matched as text, with both marks.
    """
    answers: list[tuple[str, str | None]]
    if isinstance(part, Choice):
        kind = "MULTICHOICE_V"  # radio buttons: a drop-down list cannot hold a formula
        answers = [(_escaped(option), advice) for option, advice in part.options.items()]
    elif isinstance(part, Count):
        kind = "NUMERICAL"
        answers = [(f"{part.answer}:0", None), *((f"{n(v)}:0", why) for why, v in part.mistakes.items())]
    else:
        kind, key = "SHORTANSWER", _thousandths(part.value)
        # Moodle shows the first as the right answer.
        answers = [
            (text, None) for text in dict.fromkeys([part.answer, *spellings(key - REACH, key + REACH)])
        ]
        for advice, value in part.mistakes.items():
            # Whole hundredths take few patterns, and these two hold the mistake however it was rounded.
            low = (_thousandths(value) - 5) // 10 * 10
            answers += [(text, advice) for text in spellings(low, low + 20) if not re.match(r"-?\.", text)]
    alternatives = (
        f"={answer}" if advice is None else f"%0%{answer}#{_escaped(advice)}" for answer, advice in answers
    )
    return f"{{1:{kind}:{'~'.join(alternatives)}}}"


def _thousandths(value: object) -> int:
    return int(1000 * Decimal(n(value, 3)))


def spellings(low: int, high: int) -> Iterator[str]:
    """Yield patterns for all numbers from `low` to `high` thousandths. A star stands for further digits.

    >>> [text for text in spellings(1498, 1511) if "," not in text]
    ['1.498*', '1.499*', '1.50*', '1.5', '1.510*', '1.51', '1.511', '1.5110']
    """
    for sign, least, most in (("", max(low, 0), high), ("-", max(-high, 0), -low)):
        for size in range(least, most + 1):
            text, hundredth = f"{size // 1000}.{size % 1000:03}", size // 10 * 10
            if least <= hundredth <= most - 10:
                patterns = [f"{text[:-1]}*"] if size == hundredth else []
            else:
                patterns = [f"{text}*"] if size < most else [text, f"{text}0"]
                patterns += [text[:-1]] * (size == hundredth)
            patterns += [text[:-2]] * (size % 100 == 0) + [text[:-3], text[:-4]] * (size % 1000 == 0)
            for pattern in patterns:
                forms = [pattern, pattern.replace(".", ","), re.sub(r"^0(?=\.\d)", "", pattern)]
                yield from (sign + form for form in dict.fromkeys(forms))


def _escaped(text: str) -> str:
    """Hide what would end an embedded answer. The importer takes one layer of HTML escapes off it."""
    hidden = to_typeset(text, inline=True).replace("~", "&#126;")
    return html.escape(hidden, quote=False).replace("}", r"\}").replace("#", r"\#")
