"""What holds for every template: fair tolerances, variants of one difficulty, and the same draw anywhere."""

import ast
import hashlib
import re
from dataclasses import replace
from decimal import ROUND_DOWN, ROUND_HALF_UP, Context, localcontext
from functools import cache
from itertools import islice
from pathlib import Path

import numpy as np
import pytest

from rbflib.teaching import practice
from rbflib.teaching.practice.catalog import TEMPLATES, select
from rbflib.teaching.practice.dice import Dice
from rbflib.teaching.practice.question import Choice, Number
from rbflib.teaching.practice.verdict import RIGHT, judge
from rbflib.teaching.practice.writing import n

# Every operation is rounded: to three decimals below 10, and to four digits above.
HASTY = Context(prec=4, Emin=0, rounding=ROUND_HALF_UP)
each_template = pytest.mark.parametrize("template", TEMPLATES, ids=lambda template: template.name)


class Unfussy(Dice):
    def require(self, *conditions):
        pass


@cache
def drawn(template, count=26):
    """Variants of one exam, each with the dice that made it."""
    used = []

    def write(dice):
        used.append((template.write(dice), dice))
        return used[-1][0]

    questions = list(islice(replace(template, write=write).variants("test"), count))
    return [next(pair for pair in used if pair[0] is question) for question in questions]


def worked_hastily(template, dice):
    with localcontext(HASTY):
        return template.write(Unfussy(*dice.key, shared=Dice(*dice.shared.key)))


def test_every_lesson_has_calculations_and_ideas():
    assert len({template.name for template in TEMPLATES}) == len(TEMPLATES)
    for lesson in range(15):
        kinds = [drawn(template)[0][0].kind for template in select([lesson])]
        assert kinds.count("calculation") >= (3 if lesson in (10, 12, 13, 14) else 1)
        assert kinds.count("ideas") == (lesson > 0)
    # Exams tell the statements of practice by their names, and leave them out.
    assert all(t.name.endswith("-ideas") == (drawn(t)[0][0].kind == "ideas") for t in TEMPLATES)


@each_template
def test_rounding_every_step_to_three_decimals_is_accepted(template):
    for question, dice in drawn(template):
        hasty = worked_hastily(template, dice)
        assert hasty.text == question.text
        for part, rounded in zip(question.parts, hasty.parts):
            assert judge(part, rounded.answer) == RIGHT


@each_template
def test_each_usual_mistake_is_rejected_with_its_own_advice(template):
    for question, _ in drawn(template):
        for part in question.parts:
            if isinstance(part, Choice):
                wrong = {
                    part.options[o]: letter for letter, o in part.lettered.items() if letter != part.answer
                }
            else:
                wrong = {advice: n(value, 2) for advice, value in part.mistakes.items()}
            for advice, answer in wrong.items():
                assert judge(part, answer) == f"Not right. {advice}"


@each_template
def test_variants_differ_in_numbers_and_not_in_work(template):
    questions = [question for question, _ in drawn(template)]

    def outline(question):
        wording = [
            re.sub(r"-?[\d.]+", "#", text) for text in (question.text, *(p.asks for p in question.parts))
        ]
        options = [sorted(part.options) for part in question.parts if isinstance(part, Choice)]
        return wording, options, len(question.steps)

    assert all(outline(question) == outline(questions[0]) for question in questions)
    papers = questions[:4] if questions[0].kind == "ideas" else questions
    assert len({tuple(part.answer for part in question.parts) for question in papers}) == len(papers)


@each_template
def test_the_text_shows_every_given_number_in_full_and_the_working_reaches_every_answer(template):
    for question, _ in drawn(template):
        text = " ".join([question.text, *(part.asks for part in question.parts)])
        for values in question.given.values():
            for value in np.ravel(np.array(values, dtype=object)):
                assert float(n(value, 2)) == float(value)
                assert n(value) in re.findall(r"-?\d+(?:\.\d+)?", text)
        working = re.findall(r"-?\d+(?:\.\d+)?", " ".join(question.steps))
        for part in question.parts:
            assert type(part) is not Number or n(part.value) in working


def test_no_sentence_is_put_together_by_an_f_string():
    """A translator needs each whole, with named places. Formulas have no words, and may be f-strings."""
    for name in {template.write.__module__.rpartition(".")[2] for template in TEMPLATES}:
        tree = ast.parse(Path(practice.__file__).with_name(f"{name}.py").read_text(encoding="utf-8"))
        for node in ast.walk(tree):
            if isinstance(node, ast.JoinedStr):
                text = "".join(piece.value for piece in node.values if isinstance(piece, ast.Constant))
                assert not re.search("[A-Za-z]{2}", re.sub(r"\$.*?\$", "", text)), (name, node.lineno)


def test_dice_are_sha256_of_their_key_and_a_counter():
    dice = Dice("exam", "Łódź", 3)
    for throw in (1, 2):
        digest = hashlib.sha256(rb'["exam", "\u0141\u00f3d\u017a", 3]' + str(throw).encode()).hexdigest()
        assert dice.below(10**9) == int(digest, 16) % 10**9


def test_a_seed_gives_the_same_questions_everywhere():
    """If you meant to change the numbers, renew the digest, and tell lecturers that their seeds changed."""
    with localcontext(Context(prec=3, rounding=ROUND_DOWN)):  # nor may the caller's settings matter
        content = [
            ([n(value) for value in question.given.values()], [part.answer for part in question.parts])
            for template in TEMPLATES
            for question in islice(template.variants("exam", "a seed"), 3)
        ]
    assert hashlib.sha256(ascii(content).encode()).hexdigest()[:16] == "88c1228685c7a86b"
