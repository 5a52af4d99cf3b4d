"""Every set's questions, as the marker and the student see them."""

import re

import pytest

from tests.tools.homework_copies import SETS, assignment
from tools.grade.report import questions_of
from tools.gradebook.pages import draw_formulas
from tools.markup import render


@pytest.mark.parametrize("name", SETS)
def test_each_question_is_whole_and_holds_no_hint_or_solution(name):
    questions = questions_of(assignment(name))
    for question in questions:
        task = "\n".join(question.task)
        assert len(task) > 100 and "Hint 1" not in task and "SOLUTION" not in task and "<details" not in task
        assert (f"({question.label[1]})" in task) if question.label[1:] else question.title[10:13] == " · "
        assert bool(question.model) == question.written
    assert not re.search(r"\|-|-\|", "".join(render(text) for q in questions for text in q.task + q.model))


@pytest.mark.slow
def test_every_formula_is_drawn_and_faulty_latex_is_shown_as_typed():
    questions = [question for name in SETS for question in questions_of(assignment(name))]
    texts = [text for q in questions for text in q.task + q.model if not text.startswith("```")]
    faulty, *drawn = draw_formulas(list(map(render, [r"**So** $\nosuch{<b>}$", *texts])))
    assert faulty == '<p><strong>So</strong> <code class="tex">$\\nosuch{&lt;b&gt;}$</code></p>\n'
    assert [page for page in drawn if re.search(r"\$|\\[a-z]", re.sub("<img[^>]*>", "", page))] == []
