"""The bank, read back and graded by the rules of Moodle's cloze, short-answer and numerical questions."""

import html
import re
from decimal import Decimal
from xml.etree import ElementTree

import pytest

from rbflib.teaching.practice.catalog import select
from rbflib.teaching.practice.question import Choice, Count, Number
from rbflib.teaching.practice.verdict import RIGHT, judge
from rbflib.teaching.practice.writing import n
from tools.exam import moodle
from tools.exam.__main__ import MAX_BANK
from tools.exam.exam import Exam
from tools.exam.folder import exam_templates
from tools.mathjax import to_typeset

EXAM = Exam("Δίκτυα RBF 1/2 & <b>", "a seed", exam_templates())


def embedded_answers(text):
    """Only a backslash hides } or #, and nothing hides ~."""

    def plain(piece):
        return html.unescape(piece).replace(r"\}", "}").replace(r"\#", "#")

    for kind, body in re.findall(r"\{1:([A-Z_]+):(.*?)(?<!\\)\}", text, re.DOTALL):
        found = [re.fullmatch(r"(=|%0%)(.+?)(?:(?<!\\)#(.*))?", o).groups("") for o in body.split("~")]
        yield kind, [(mark == "=", plain(answer), plain(feedback)) for mark, answer, feedback in found]


def graded(kind, alternatives, response):
    """The first alternative that matches counts. In a short answer, a star matches any text."""
    for right, answer, feedback in alternatives:
        if kind == "NUMERICAL":
            assert re.fullmatch(r"-?\d+", response), "only a whole number is read alike in every language"
            matches = answer == f"{response}:0"
        else:
            matches = re.fullmatch(".*".join(map(re.escape, answer.split("*"))), response)
        if matches:
            return right, html.unescape(feedback)
    return False, ""


def shown(markdown):
    return to_typeset(markdown, inline=True)


@pytest.mark.parametrize(
    "key", ["0.607", "0.6", "0.61", "0", "0.004", "-0.01", "-1.995", "3", "9.99", "120.5"]
)
def test_a_decimal_gets_the_notebooks_verdict_with_either_mark_and_any_number_of_digits(key):
    part = Number("", Decimal(key))
    ((kind, alternatives),) = embedded_answers(moodle._field(part))
    assert (kind, alternatives[0]) == ("SHORTANSWER", (True, key, ""))
    near = [Decimal(key) + Decimal(step) / 10_000 for step in range(-130, 131, 2)]
    typed = {f"{value:.{decimals}f}" for value in near for decimals in range(5)} - {"-0", "-0.0"}
    typed |= {re.sub(r"^(-?)0\.", r"\1.", text) for text in typed} | {
        text.replace(".", ",") for text in typed
    }
    typed |= {n(1000 * Decimal(key)), n(10 * Decimal(key)), n(-Decimal(key)), f"1{key}"}
    for text in typed:
        assert graded(kind, alternatives, text)[0] == (judge(part, text) == RIGHT), text


@pytest.fixture(scope="module")
def categories():
    text = moodle.bank(EXAM, 2)
    assert text.startswith('<?xml version="1.0" encoding="UTF-8"?>\n<quiz>')
    found = {}
    for element in ElementTree.fromstring(text.encode()):
        if element.get("type") == "category":
            members = found[element.findtext("category/text")] = []
        else:
            members.append(element)
    return found


def test_each_topic_is_a_category_with_formulas_that_moodle_typesets(categories):
    for (path, members), template in zip(categories.items(), EXAM.templates, strict=True):
        context, top, _, topic = path.split("/")
        assert (context, top, topic) == ("$course$", "top", f"{template.lesson:02} {template.name}")
        assert len(members) == (2 if next(template.variants()).kind == "calculation" else 1)
        for text in (field.text for element in members for field in element.iter("text")):
            assert "$" not in text and 'class="tex"' not in text and text.count(r"\(") == text.count(r"\)")


def test_the_bank_grades_as_the_key_does(categories):
    for members, template in zip(categories.values(), EXAM.templates, strict=True):
        for element, question in zip(members, EXAM.questions(template, 2)):
            text = element.findtext("questiontext/text")
            assert element.findtext("defaultgrade") == str(question.points)
            if question.kind == "written":
                assert element.get("type") == "essay" and element.findtext("attachments") == "3"
                for step in (shown(step) for part in question.parts for _, step in part.scheme):
                    assert step in element.findtext("graderinfo/text") and step not in text
            elif question.kind == "ideas":
                (part,) = question.parts
                marks = {answer.findtext("text"): answer.get("fraction") for answer in element.iter("answer")}
                assert marks == {
                    shown(o): "100" if k == part.answer else "0" for k, o in part.lettered.items()
                }
            else:
                for field, part in zip(embedded_answers(text), question.parts, strict=True):
                    assert_field_grades(field, part)


def assert_field_grades(field, part):
    kind, alternatives = field
    if isinstance(part, Choice):
        assert kind == "MULTICHOICE_V"
        assert [answer for right, answer, _ in alternatives if right] == [part.lettered[part.answer]]
        return
    assert kind == ("NUMERICAL" if isinstance(part, Count) else "SHORTANSWER")
    for decimals, mark in ((2, "."), (3, ","), (5, ",")):
        assert graded(*field, n(part.value, decimals).replace(".", mark)) == (True, "")
        for advice, value in part.mistakes.items():
            assert graded(*field, n(value, decimals).replace(".", mark)) == (False, advice)


def test_a_cloze_field_survives_its_own_punctuation():
    awkward = r"$\frac{a}{b} \lt 1$ # ~ & <b>"
    ((_, alternatives),) = embedded_answers(moodle._field(Choice("", {awkward: None, "=1": awkward})))
    texts = [[html.unescape(text) for text in texts] for _, *texts in alternatives]
    in_moodle = r"\(\frac{a}{b} \lt 1\) # ~ & <b>"
    assert texts == [[in_moodle, ""], ["=1", in_moodle]]
    assert "<b>" not in str(alternatives)


@pytest.mark.slow
def test_the_largest_bank_has_different_questions():
    exam = Exam("", "a seed", select(["xor", "platt-stream", "size-search", "mlp-unit"]))
    assert moodle.bank(exam, MAX_BANK).count('type="cloze"') == 4 * MAX_BANK
