import numpy as np
import pytest

from rbflib.teaching.practice import ask, topics
from rbflib.teaching.practice.catalog import TEMPLATES, select


def test_a_number_keeps_its_question_and_the_next_brings_another():
    assert repr(ask(5, "k-means")) == repr(ask(np.int64(5), ["k-means"]))
    assert len({ask(number, "k-means").question.text for number in range(1, 21)}) == 20


@pytest.mark.parametrize("about", [4, "04", [4], np.int64(4), range(4, 5)])
def test_numbers_go_through_a_lessons_topics(about):
    wanted = select([4])
    assert [ask(number + 1, about).template for number in range(2 * len(wanted))] == 2 * wanted


def test_every_topic_is_listed_and_comes_up():
    assert [ask(number + 1).template for number in range(len(TEMPLATES))] == TEMPLATES
    assert all(f"`{template.name}`" in topics().markdown for template in TEMPLATES)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [((0,), "number first"), (("xor",), "number first"), ((1, 15), "0 to 14"), ((1, "kmeans"), "k-means")],
)
def test_a_bad_request_says_what_to_write(arguments, message):
    with pytest.raises(ValueError, match=message):
        ask(*arguments)


def test_a_check_judges_part_by_part_and_keeps_the_answers_to_itself():
    practice = ask(1, "mlp-unit")
    a, b, c = practice.question.parts
    assert "0 of 3" in practice.check(a=..., b=..., c=..., d=...).markdown
    assert (
        "3 of 3"
        in practice.check(a=float(a.value), b=b.answer.replace(".", ","), c=c.answer.lower()).markdown
    )
    report = practice.check(a=1 - float(a.value), b=float(b.value) + 0.015, c=0.5, d=1).markdown
    for words in ("0 of 3", "−a, not a", "Close", "A, B, C and D", "no part (d)"):
        assert words in report
    assert a.answer not in report and b.answer not in report
    assert "letter of its part" in practice.check(0, 607).markdown


@pytest.mark.parametrize("answer", [float("nan"), float("inf"), "about one", [1, 2], (0, 607), True])
def test_what_is_not_a_number_is_not_judged(answer):
    assert "one number" in ask(1, "xor").check(a=answer).markdown


@pytest.mark.parametrize(
    "layout",
    ["a={} b={} c={}", "a={}, b={}, c={}", "\na = {}\nb = {}\nc = {}\nd =\n", "(a) = {}; (B) = {}; c = '{}'"],
)
def test_typed_answers_may_have_either_decimal_mark_and_bare_letters(layout):
    practice = ask(1, "mlp-unit")
    a, b, c = (part.answer for part in practice.question.parts)
    report = practice.check(layout.format(a.replace(".", ","), b, c)).markdown
    assert "3 of 3" in report and "no part" not in report


def test_a_count_must_be_exact():
    practice = ask(1, "parameter-count")
    count = int(practice.question.parts[0].value)
    assert "1 of 2" in practice.check(a=float(count)).markdown
    assert "0 of 2" in practice.check(a=count + 0.005).markdown


def test_the_solution_is_folded_and_has_the_answers():
    practice = ask(1, "forward-pass")
    solution = practice.solution()._repr_markdown_()
    assert solution.startswith("<details>") and solution.endswith("</details>")
    assert all(part.answer in solution for part in practice.question.parts)
