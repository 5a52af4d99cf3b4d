"""Copies that were handed out in each language of locales/."""

import json
import re
import subprocess
import sys

import pytest

from rbflib.teaching.language import languages, say, speaking
from tests.tools.classes import column, moodle, zipped
from tests.tools.homework_copies import SETS, Copy, assignment, solution
from tools import ROOT
from tools.grade.copying import Author, answers_in, find_copies
from tools.grade.report import questions_of
from tools.homework import masters

every_language = pytest.mark.parametrize("language", languages()[1:])


def edition(name, language):
    return next(it for it in assignment(name).editions if it.language == language)


def copy_in(language, name):
    copy = Copy(name)
    copy.json = json.loads(json.dumps(masters.student_copy(edition(name, language).master)))
    copy.cells = copy.json["cells"]
    return copy


@pytest.mark.slow
@every_language
@pytest.mark.parametrize("name", SETS)
def test_a_blank_copy_is_blank_and_its_questions_are_those_of_the_english(name, language):
    for strip in (False, True):
        work = copy_in(language, name).stripped(strip).work()
        assert (work.assignment.language, work.notes) == (language, [])
        assert not any(answers_in(work).values())
    theirs, english = questions_of(edition(name, language)), questions_of(assignment(name))
    assert [(q.label, q.points, len(q.task)) for q in theirs] == [
        (q.label, q.points, len(q.task)) for q in english
    ]
    assert all(re.match(rf"\S.* {question.label} · \S", question.title) for question in theirs)


@every_language
def test_an_english_copy_stays_english_whatever_language_its_answers_are_in(language):
    prose = "\n".join(part.answer.source for part in edition("hw04", language).written)
    assert Copy("hw04").put(assignment("hw04").written[0].label, prose).work().assignment.language == "en"


@every_language
def test_quoting_the_task_is_no_copying_but_quoting_the_solutions_is(language):
    translated = edition("hw04", language)
    task = max((cell.source for cell in translated.copy[2:] if cell.kind == "markdown"), key=len)
    quoters = [Author(name, name, {translated.written[0].label: task}) for name in "ab"]
    copier = Author("c", "c", {part.label: solution(part) for part in translated.written})
    (pair,) = find_copies(assignment("hw04"), [*quoters, copier], [translated])
    assert pair.first.is_published and pair.second is copier


@pytest.mark.slow
@pytest.mark.skipif(sys.platform == "win32", reason="there is no sandbox")
def test_each_student_gets_the_same_points_and_feedback_in_their_own_language(tmp_path):
    files, parts = {}, assignment("hw02").coded
    for number, language in enumerate(languages()):
        copy = copy_in(language, "hw02")
        for part in parts:
            copy.put(part.label, solution(part))
        copy.put("3", copy.cells[copy.place("ex3")]["source"].replace("weights + bias", "weights"))
        peek = f"open({str(ROOT / 'locales' / languages()[-1] / 'hw02.po')!r})"
        files[moodle(language, number)] = json.dumps(copy.put("1", peek).stripped(False).json)
    command = ["-m", "tools.grade", "hw02", zipped(tmp_path / "class.zip", files), "--out", tmp_path / "out"]
    subprocess.run([sys.executable, *command], cwd=ROOT, check=True, capture_output=True)
    for part in parts:
        (points,) = set(column(tmp_path / "out/grades.csv", f"ex{part.label}"))
        assert (float(points) == part.points) == (part.label not in ("1", "3"))
    for language in languages():
        page = (tmp_path / f"out/feedback/{language}.html").read_text(encoding="utf-8")
        check = next(part for part in edition("hw02", language).coded if part.label == "3").check.source
        advice = re.search(r'"(.*)": \[\[0.9734\]', check)[1]
        with speaking(language):
            wanted = [f'lang="{language}"', say("The code reached outside its folder."), say("Your answer")]
        assert all(text in page for text in [*wanted, advice])
        assert questions_of(edition("hw02", language))[0].title in page
