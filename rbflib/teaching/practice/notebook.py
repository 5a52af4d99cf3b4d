"""Practice in a notebook's plain cells: a question, a check, and the worked solution."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from numbers import Integral
from typing import TypeAlias

from rbflib.teaching.language import translated
from rbflib.teaching.practice.catalog import TEMPLATES, select
from rbflib.teaching.practice.question import ROUNDING, Choice, Question, Template, Written
from rbflib.teaching.practice.verdict import RIGHT, judge
from rbflib.teaching.practice.writing import listed, say

About: TypeAlias = int | str | Iterable[int | str] | None
LABEL = re.compile(r"\(?\b([a-zA-Z])\)?[ \t]*=")
UNANSWERED = ("", "...", str(...), str(None))


@dataclass(frozen=True, repr=False)
class Shown:
    """Markdown that a notebook typesets when it is a cell's last value."""

    markdown: str

    def __repr__(self) -> str:
        return self.markdown

    _repr_markdown_ = __repr__


@dataclass(frozen=True, repr=False)
class Practice:
    """One question. It keeps no record of attempts, so cells can run again in any order."""

    number: int
    template: Template
    question: Question

    def __repr__(self) -> str:
        heading = say(
            "**Question <number> · <title>** (lesson <lesson>)",
            number=self.number,
            title=translated(self.template.title),
            lesson=f"{self.template.lesson:02}",
        )
        lines = [heading, self.question.text.strip()]
        for label, part in self.question.lettered.items():
            lines.append(f"**({label})** {part.asks}")
            if isinstance(part, Choice):
                lines.append(
                    "\n".join(f"- **{letter}.** {option}" for letter, option in part.lettered.items())
                )
        if self.question.has_decimals:
            lines.append(f"*{say(ROUNDING)}*")
        return "\n\n".join(lines)

    _repr_markdown_ = __repr__

    def check(self, *typed: object, **answers: object) -> Shown:
        """Judge answers that are typed as text, such as ``"a = 0,607 b = C"``, or given as ``a=0.607``.

        Python cannot read a decimal comma or a bare letter, but in the text both are welcome. A part that is
        left out or empty, or is ``...``, is not judged.
        """
        before, *pieces = LABEL.split("\n".join(map(str, typed)))
        if before.strip():
            return Shown(
                say('Give each answer with the letter of its part, as in `check("a = 0.607 b = C")`.')
            )
        for label, text in zip(pieces[::2], pieces[1::2], strict=True):
            answers[label.lower()] = text.strip(" \t\n,;\"'")
        answers = {label: answer for label, answer in answers.items() if str(answer) not in UNANSWERED}
        parts = self.question.lettered
        verdicts = {
            label: judge(part, answers[label]) if label in answers else say("Not answered yet.")
            for label, part in parts.items()
            if not isinstance(part, Written)
        }
        heading = say(
            "**Question <number>: <score> of <points> right.**",
            number=self.number,
            score=list(verdicts.values()).count(say(RIGHT)),
            points=len(parts),
        )
        lines = [f"**({label})** {verdict}" for label, verdict in verdicts.items()]
        lines += [say("This question has no part (<label>).", label=a) for a in answers if a not in parts]
        return Shown(heading + "\n" + "".join(f"\n- {line}" for line in lines))

    def solution(self) -> Shown:
        """Return the worked solution, folded so that Run All gives nothing away."""
        answers = listed(f"({label}) {part.answer}" for label, part in self.question.lettered.items())
        heading = say("Worked solution of question <number>", number=self.number)
        steps = [*map(str.strip, self.question.steps), say("**Answers:** <answers>.", answers=answers)]
        return Shown("\n\n".join([f"<details><summary>{heading}</summary>", *steps, "</details>"]))


def _templates(about: About) -> list[Template]:
    wanted = [about] if isinstance(about, str) or not isinstance(about, Iterable) else about
    return select(entry for entry in wanted if entry is not None) or TEMPLATES


def ask(number: int, about: About = None) -> Practice:
    """Return practice question `number`. The same arguments always give the same question.

    `about` is a lesson, a topic's name, or a list of those. The numbers go through their topics in turn.
    """
    if not isinstance(number, Integral) or number < 1:
        raise ValueError(f"Give the question's number first, as in ask(1, about=4). It cannot be {number!r}.")
    templates = _templates(about)
    template = templates[(number - 1) % len(templates)]
    # Exams have keys that start otherwise, so no number here leads to an exam's dice.
    return Practice(number, template, next(template.variants("practice", int(number))))


def topics(about: About = None) -> Shown:
    """Return a table of the topics of each lesson, or of the lessons named."""
    rows = [
        f"| {lesson:02} | {', '.join(f'`{template.name}`' for template in select([lesson]))} |"
        for lesson in sorted({template.lesson for template in _templates(about)})
    ]
    return Shown("\n".join([f"| {say('Lesson')} | {say('Topics')} |", "|:--|:--|", *rows]))
