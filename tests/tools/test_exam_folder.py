"""A lecturer's own questions, starting from the examples in the manual."""

import re
from importlib.util import find_spec
from itertools import islice

import pytest
from PIL import Image

from rbflib.teaching.practice import topics
from tools import ROOT
from tools.exam import folder, pages
from tools.exam.__main__ import main

MANUAL = (ROOT / "docs/questions.md").read_text(encoding="utf-8")
SIMPLE, VARIED, WRITTEN, IDEAS = re.findall(r"```toml\n(.*?)```", MANUAL, re.DOTALL)
(PYTHON,) = re.findall(r"```python\n(.*?)```", MANUAL, re.DOTALL)
EXAMPLES = {"a.toml": SIMPLE, "b.toml": VARIED, "c.toml": WRITTEN, "d.toml": IDEAS, "e.py": PYTHON}


@pytest.fixture
def own(tmp_path):
    def write(files):
        (tmp_path / "my questions").mkdir(exist_ok=True)
        for name, text in files.items():
            (tmp_path / "my questions" / name).write_bytes(text if isinstance(text, bytes) else text.encode())
        return tmp_path / "my questions"

    return write


@pytest.fixture
def undrawn(monkeypatch):
    monkeypatch.setattr("rbflib.teaching.practice.question.MAX_ATTEMPTS", 2000)
    monkeypatch.setattr(pages, "typeset", list)
    monkeypatch.setattr(folder, "faulty_formulas", lambda _: [])


def test_a_course_gives_its_lessons_title_and_questions_and_practice_gets_none(
    own, undrawn, tmp_path, capsys
):
    own(EXAMPLES)
    course = tmp_path / "course.toml"
    course.write_text('title = "Spring"\nlessons = [0, 1, 2, 3, 4, 5]\nquestions = "my questions"')
    assert main(["--course", str(course), "--bank", "3", "--out", str(tmp_path / "exam")]) == 0
    said = capsys.readouterr().out
    rows = [line.split() for line in said.splitlines() if line[:2].isdigit()]
    assert {row[0] for row in rows} == {"01", "02", "03", "04", "05"} and "90 minutes" in said
    assert {row[1] for row in rows} > {"a", "b", "c", "d", "half-height"}
    assert "<h1>Spring</h1>" in (tmp_path / "exam/paper-A.html").read_text(encoding="utf-8")
    assert "half-height" not in topics().markdown
    assert main(["--course", str(course), "--quiz", "--list"]) == 0
    assert "half-height" not in capsys.readouterr().out


def test_an_own_question_that_is_left_out_is_named(own, undrawn, tmp_path, capsys):
    options = ["--questions", str(own({"mine.toml": SIMPLE})), "--topics", "xor", "--bank", "1"]
    assert main([*options, "--out", str(tmp_path / "exam")]) == 0
    assert "name them with --topics: mine." in capsys.readouterr().out


def test_variants_take_turns_with_the_sets_of_numbers(own, undrawn):
    (template,) = folder.own_templates(own({"b.toml": VARIED}), [])
    questions = list(islice(template.variants("seed"), 4))
    found = {(re.search(r"x = (\d)", q.parts[0].asks)[1], q.parts[0].answer) for q in questions[:3]}
    assert found == {("1", "0.882"), ("2", "0.607"), ("3", "0.325")}
    assert questions[3].wording == questions[0].wording


@pytest.mark.parametrize(
    "text",
    ["\ufeff" + SIMPLE.replace("\n", "\r\n"), SIMPLE.replace("answer = 0.607", "answer = '0,607'")],
    ids=["from Notepad", "a decimal comma"],
)
def test_a_file_gives_the_same_question_however_it_was_saved(own, undrawn, text):
    files = {"a.toml": SIMPLE, "b.TOML": text, "._a.toml": b"\xff", "notes.txt": ""}
    plain, other = (next(template.variants()) for template in folder.own_templates(own(files), []))
    assert plain.text == other.text and plain.parts[0] == other.parts[0] and plain.steps == other.steps


def test_a_picture_goes_into_the_paper(own, undrawn, tmp_path):
    place = own({"c.toml": WRITTEN.replace("A network", "![Two bumps](plot.png) A network", 1)})
    Image.new("L", (4, 4)).save(place / "plot.png")
    assert main(["--questions", str(place), "--topics", "c", "--out", str(tmp_path / "exam")]) == 0
    for name in ("paper-A.html", "moodle.xml"):
        assert 'alt="Two bumps" src="data:image/png' in (tmp_path / "exam" / name).read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("q.toml", SIMPLE.replace("minutes", "minuts"), "'minuts' is not one of the keys"),
        ("q.toml", SIMPLE.replace("minutes = 3\n", ""), "'minutes' is missing"),
        ("q.toml", SIMPLE.replace("minutes = 3", "minutes = 0"), "minutes from 1"),
        ("q.toml", SIMPLE.replace("lesson = 1", "lesson = '1'"), "'lesson' must be a whole number"),
        ("q.toml", SIMPLE.replace("answer = 0.607", "answer = 0,607"), "not TOML"),
        ("q.toml", SIMPLE.replace("answer = 0.607", "answer = nan"), "'NaN' is not a number"),
        ("q.toml", SIMPLE.replace("answer = 0.607\n", ""), "in part 1, one of the keys"),
        ("q.toml", SIMPLE.replace("answer = 0.607", "count = 0.607"), "whole numbers"),
        ("q.toml", SIMPLE.replace("0.368", "0.61"), "0.025 apart"),
        ("q.toml", SIMPLE.replace("'One unit on a line'", r'"$\frac12$"'), "single quotes"),
        ("q.toml", SIMPLE.replace("'One unit on a line'", r'"$\nu$"'), "single quotes"),
        ("q.toml", SIMPLE.replace("A unit", "![A plot](none.png)"), "none.png must be a PNG"),
        ("q.toml", SIMPLE.replace("A unit", "Μονάδα").encode("cp1253"), "UTF-8"),
        ("q.toml", VARIED.replace("x = [1, 2, 3]", "x = [1, 2]"), "equally long"),
        ("q.toml", VARIED.replace("<x>", "<y>"), "the place <y>"),
        ("q.toml", WRITTEN.replace("[1, ", "[0.5, "), "whole points"),
        ("q.toml", IDEAS.rsplit("\n", 2)[0], "three others"),
        ("q.toml", "", "'lesson' is missing"),
        ("xor.toml", SIMPLE, "the name xor already"),
        ("q.py", PYTHON.replace(", dict(sigma=sigma)", ""), "the place <sigma>"),
        ("q.py", PYTHON.replace("dice.between", "dice.betwen"), "q.py, line 8: AttributeError"),
        ("q.py", PYTHON.replace("    return Q", "    Q"), "must give a Question"),
        ("q.py", PYTHON.replace("def half", "deff half"), "SyntaxError"),
        ("q.py", PYTHON.replace("@template", "# "), "no function that is marked"),
        ("q.py", PYTHON.replace("    return Q", "    dice.require(False)\n    return Q"), "no draw"),
    ],
    ids=lambda value: value if len(value) < 40 else "",
)
def test_a_faulty_question_is_refused_with_its_file_and_its_cause(own, undrawn, name, text, cause):
    with pytest.raises(ValueError) as refusal:
        folder.own_templates(own({name: text}), folder.TEMPLATES)
    assert name in str(refusal.value) and cause in str(refusal.value)


def test_a_template_with_no_places_needs_no_given(own, undrawn, tmp_path):
    text = PYTHON.replace(", dict(sigma=sigma)", "").replace("<sigma>", "2")
    options = ["--questions", str(own({"q.py": text})), "--topics", "half-height"]
    assert main([*options, "--out", str(tmp_path / "exam")]) == 0
    assert 'type="cloze"' in (tmp_path / "exam/moodle.xml").read_text(encoding="utf-8")


def test_a_folder_that_is_empty_missing_or_in_the_package_is_refused(tmp_path, capsys):
    for place, cause in (
        (tmp_path, ".toml or .py"),
        (tmp_path / "none", "none"),
        (ROOT / "rbflib/q", "Students"),
    ):
        assert main(["--questions", str(place), "--out", str(tmp_path / "exam")]) == 1
        assert cause in capsys.readouterr().err
    assert not list(tmp_path.iterdir())


@pytest.mark.slow
@pytest.mark.skipif(not find_spec("sphinx-mathjax-offline"), reason="needs: python start.py install grading")
def test_a_formula_that_cannot_be_drawn_is_refused_with_its_file(own):
    with pytest.raises(ValueError, match=r"q\.toml: MathJax cannot typeset \$\\sigmma"):
        folder.own_templates(own(EXAMPLES | {"q.toml": SIMPLE.replace(r"\sigma", r"\sigmma")}), [])
