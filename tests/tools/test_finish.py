"""Marks from every place where they can be typed, on the first day and on the second."""

import re
import shutil
import sqlite3
from contextlib import closing

import pytest

from tests.tools.classes import (
    column,
    enter,
    marking_page,
    moodle,
    notebook,
    read_csv,
    returned,
    totals,
    type_into,
    write_csv,
)
from tools.grade import Refusal, batch, scoring
from tools.grade.scoring import Mark

NAMES = ["Jan Nowak", "Jan Nowak", "Łucja Żak", "Ζωή Νικολάου"]
CLASS = {moodle(name, n): notebook(ex2b=f"Answer {n}.") for n, name in enumerate(NAMES, 1)}


def page(out, number):
    return returned(out)[moodle(NAMES[number - 1], number, "hw02-feedback.html")]


def test_marks_from_the_page_and_both_tables_add_up(desk):
    out = desk.grade(CLASS)
    enter(out, *[(n, "2b", "1,5", f"<b>Ωραία {n}") for n in range(4)])
    type_into(out / "grades.csv", ex5b_written=["0", "0.25"], ex2b_written=["1.50"])
    type_into(out / "grades-semicolon.csv", ex5b_written=[None, "0,25", " 1 ", "2"])
    typed = (out / "grades.csv").read_bytes()
    assert desk.finish(out)[0] == 0
    assert [row[:3] for row in read_csv(out / "totals.csv")] == [
        ["student", "total", "max_total"],
        *([name, total, "20"] for name, total in zip(NAMES, ["17.5", "17.75", "18.5", "19.5"])),
    ]
    assert read_csv(out / "totals-semicolon.csv", delimiter=";")[2][1] == "17,75"
    assert column(out / "grades.csv", "ex5b_written") == ["0", "0.25", "1", "2"]
    assert (out / "backups/grades.backup-1.csv").read_bytes() == typed
    pages = returned(out)
    assert list(pages) == [moodle(name, n, "hw02-feedback.html") for n, name in enumerate(NAMES, 1)]
    for words in ("17.75 of 20", "Answer 2.", "1.5 / 2", "0.25 / 2", "&lt;b&gt;Ωραία 1"):
        assert words in page(out, 2)

    (alone := desk.home / "alone").mkdir()  # the record is enough, wherever it is taken
    shutil.copy(out / "marks.sqlite", alone)
    assert (desk.finish(alone)[0], returned(alone)) == (0, pages)
    assert "written anew" not in desk.finish(alone)[1]


def test_every_change_is_kept_with_its_time(desk):
    out = desk.marked(CLASS, [1])
    enter(out, (0, "5b", "2", "Better than I thought."))
    desk.finish(out)
    type_into(out / "grades.csv", ex5b_written=[0.5])
    desk.finish(out)
    with closing(sqlite3.connect(out / "marks.sqlite")) as database:
        entries = database.execute("SELECT mark, source, time FROM entries WHERE label = '5b'").fetchall()
    assert [entry[:2] for entry in entries] == [
        ("1", "grades.csv row 2"),
        ("2", "the marking page"),
        ("0.5", "grades.csv row 2"),
    ]
    assert all(re.match(r"20\d\d-\d\d-\d\dT\d\d:", time) for *_, time in entries)
    assert totals(out)[0] == "18.5" and "Better than I thought." in page(out, 1)


@pytest.mark.parametrize(
    ("typed", "words"),
    [
        ("", "ex5b has no mark"),
        ("2.5", "ex5b is 2.5 in grades.csv row 3, but must be a number from 0 to 2"),
        *[(text, f"ex5b is {text} in") for text in ("-1", "01.maj", "nan", "1e0", "1/2")],
    ],
)
def test_a_missing_or_impossible_mark_is_named_and_holds_back_one_person(desk, typed, words):
    out = desk.marked(CLASS, [1, typed, 1, 1])
    for _ in range(2):
        code, said = desk.finish(out)
        assert code == 1 and f"Jan Nowak (2): {words}" in said
        assert totals(out) == ["19", "", "19", "19"] and len(returned(out)) == 3
    type_into(out / "grades.csv", ex5b_written=[None, 0])
    assert (desk.finish(out)[0], totals(out)[1]) == (0, "18")


def test_marks_that_disagree_are_named_until_one_is_typed_over_both(desk):
    out = desk.grade(CLASS)
    enter(out, (3, "5b", "2", ""))
    type_into(out / "grades.csv", ex2b_written=[2] * 4, ex5b_written=[1] * 4)
    type_into(out / "grades-semicolon.csv", ex5b_written=["0,5"])
    for _ in range(2):
        code, said = desk.finish(out)
        assert (code, totals(out)) == (1, ["", "19", "19", ""])
        assert "ex5b is 0,5 in grades-semicolon.csv row 2 and 1 in grades.csv row 2" in said
        assert "Ζωή Νικολάου (4): ex5b is 2 in the marking page and 1 in grades.csv row 5" in said
    assert column(out / "grades.csv", "ex5b_written") == ["?", "1", "1", "?"]
    type_into(out / "grades.csv", ex5b_written=[0.5])
    enter(out, (3, "5b", "2", ""))
    assert (desk.finish(out)[0], totals(out)) == (0, ["18.5", "19", "19", "20"])


def test_an_old_table_undoes_nothing(desk):
    out = desk.marked(CLASS, [1] * 4)
    old = (out / "grades.csv").read_bytes()
    enter(out, (0, "5b", "2", ""), (1, "3", "0", "It is the lesson's code."))
    desk.finish(out)
    (out / "grades.csv").write_bytes(old)
    assert (desk.finish(out)[0], totals(out)) == (0, ["20", "16", "19", "19"])


def test_two_markers_copies_are_joined_and_neither_wins(desk):
    mine = desk.marked(CLASS, [1])
    desk.finish(mine)
    theirs = shutil.copytree(mine, desk.home / "theirs")
    enter(theirs, (0, "5b", "2", ""), (1, "5b", "2", ""), (2, "5b", "0", ""), (3, "5b", "1", ""))
    enter(mine, (1, "5b", "2,0", ""), (2, "5b", "1", ""), *[(n, "2b", "2", "") for n in (1, 2, 3)])
    before = (theirs / "marks.sqlite").read_bytes()
    code, said = desk.finish(mine, "--marks-from", theirs)
    assert (code, totals(mine)) == (1, ["20", "20", "", "19"])
    assert "ex5b is 1 in the marking page and 0 in the marking page of theirs" in said
    enter(mine, (2, "5b", "0.5", ""))
    code, said = desk.finish(mine, "--marks-from", theirs)
    assert (code, totals(mine)[2]) == (0, "18.5") and "theirs: 0." in said
    assert (theirs / "marks.sqlite").read_bytes() == before


@pytest.mark.parametrize(("encoding", "delimiter"), [("cp1253", ";"), ("cp1250", ";"), ("utf-8", "\t")])
def test_a_table_that_a_spreadsheet_has_sorted_and_saved(desk, encoding, delimiter):
    out = desk.marked(CLASS, ["0", "0,5", "1", "1,5"])
    header, *rows = read_csv(out / "grades.csv")
    table = [["My class"], [], *(row[::-1] + ["mine"] for row in (header, *rows[::-1])), [""] * len(header)]
    write_csv(out / "grades.csv", table, encoding, delimiter=delimiter)
    assert (desk.finish(out)[0], totals(out)) == (0, ["18", "18.5", "19", "19.5"])
    assert column(out / "totals.csv", "student") == NAMES


@pytest.mark.parametrize("encoding", ["utf-8", "cp1253"])
def test_a_sort_that_left_the_keys_behind_moves_no_mark(desk, encoding):
    out = desk.marked(CLASS, [0, 0.5, 1, 2])
    header, *rows = read_csv(out / "grades.csv")
    for first, second in ((0, 1), (2, 3)):
        rows[first][-1], rows[second][-1] = rows[second][-1], rows[first][-1]
    spoiled = write_csv(out / "grades.csv", [header, *rows], encoding).read_bytes()
    for _ in range(2):
        code, said = desk.finish(out)
        assert (code, totals(out)) == (1, [""] * 4) and "but the key of Łucja Żak" in said
    assert (out / "grades.csv").read_bytes() == spoiled


def test_marks_that_cannot_be_read_are_never_passed_over(desk):
    out, other = desk.marked(CLASS, [1] * 4), desk.marked({moodle("Łucja Żak", 9): notebook()}, [2], "other")
    (out / "grades.xlsx").touch()
    (other / "grades.csv").rename(out / "grades (1).csv")
    code, said = desk.finish(out)
    assert code == 1 and "grades.xlsx is not read" in said and totals(out) == ["19", "19", "", "19"]
    assert "grades (1).csv row 2 has marks, but its key matches no row" in said
    write_csv(out / "grades (1).csv", [["student", "ex2b_written"], ["Jan Nowak", "2"]])
    assert "no column named key" in desk.finish(out)[1]
    write_csv(out / "grades (1).csv", read_csv(out / "grades.csv"), "utf-16")
    assert "Save it as CSV UTF-8" in desk.finish(out)[1]
    assert "Give a folder that `grade --out` wrote" in desk.finish(desk.home)[1]
    (other / "marks.sqlite").write_bytes(b"cut short" * 100)
    assert "marks.sqlite cannot be used" in desk.finish(other)[1]


def test_automatic_points_can_be_changed_but_not_their_sum_alone(desk):
    out = desk.marked(CLASS, [2] * 4)
    type_into(out / "grades.csv", ex1=["0.5", "0.5", None, "99"], score=[None, "13.5", "10"])
    said = desk.finish(out)[1]
    assert totals(out) == ["17.5", "17.5", "", ""]
    assert "Jan Nowak (1): you changed ex1 from 3 to 0.5" in said and "row 4 has the score 10" in said


def test_a_penalty_or_a_change_of_points_has_a_reason_that_the_student_reads(desk, monkeypatch):
    monkeypatch.setattr(
        scoring, "score", lambda job, *_: Mark(job.points, [f"✓ Exercise {job.label}: right."])
    )
    out = desk.marked(CLASS, [2] * 4)
    type_into(
        out / "grades.csv", ex3=[1], penalty=[None, 2, 30], reason=["It calls rbflib.", "Two days late."]
    )
    enter(out, (3, "3", "1", ""))
    code, said = desk.finish(out)
    assert (code, totals(out)) == (1, ["18", "18", "", ""])
    assert "penalty is 30" in said and "ex3 is 1 in the marking page, and needs a reason" in said
    assert "changed your points from 3 to 1" in page(out, 1) and "It calls rbflib." in page(out, 1)
    assert "Exercise 3: right" not in page(out, 1) and "Exercise 4: right" in page(out, 1)
    assert "taken off the total: 2." in page(out, 2) and "Two days late." in page(out, 2)
    type_into(out / "grades.csv", penalty=[None, 0, 20], reason=[None, None, "A month late.", "Copied."])
    assert (desk.finish(out)[0], totals(out)) == (0, ["18", "20", "0", "18"]) and "Copied." in page(out, 4)
    type_into(out / "grades.csv", reason=[None, "For what?"])
    assert "row 3 has a reason, but no penalty or changed points" in desk.finish(out)[1]


def test_a_file_that_was_not_graded_gets_no_grade_unless_it_is_marked_by_hand(desk):
    out = desk.grade({"a.ipynb": b"", "b.pdf": b"%PDF", "c.pdf": b"%PDF"})
    exercises = [name for name in read_csv(out / "grades.csv")[0] if name.startswith("ex")]
    type_into(out / "grades.csv", **{name: [None, 1] for name in exercises})
    type_into(out / "grades.csv", ex1=[None, None, 1])
    said = desk.finish(out)[1]
    assert totals(out) == ["", "8", ""] and "c: ex2b has no mark" in said
    assert "This is not a zero" in returned(out)["a.html"] and "8 of 20" in returned(out)["b.html"]
    desk.grade({"b.pdf": b"%PDF, and better"})
    assert "b: ex1 had 1 in grades.csv row 3, but the work has changed" in desk.finish(out)[1]


def test_an_edited_output_is_kept(desk):
    out = desk.marked(CLASS, [1] * 4)
    desk.finish(out)
    type_into(out / "totals.csv", total=[3])
    assert "totals.backup-1.csv" in desk.finish(out)[1]
    assert (column(out / "backups/totals.backup-1.csv", "total")[0], totals(out)[0]) == ("3", "19")


@pytest.mark.parametrize("folder", ["out", "new"])
def test_a_mark_stays_on_unchanged_work_and_waits_on_changed_work(desk, folder):
    old = desk.grade(CLASS)
    enter(old, *[(n, "2b", f"0.{n}", "Why?") for n in range(4)])
    type_into(old / "grades.csv", ex5b_written=[2] * 4, ex3=[None, None, 0, 0])
    code = "def elliptical_outputs(*arguments):\n    return 1"
    again = {**CLASS, moodle("Jan Nowak", 2): notebook(ex2b="Better."), moodle("Adam Late", 9): notebook()}
    new = desk.grade(again | {moodle(NAMES[3], 4): notebook(ex2b="**Answer 4.**", ex3=code)}, folder)
    for options in (["--marks-from", old], []):
        code, said = desk.finish(new, *options)
        assert (code, totals(new)) == (1, ["", "18", "", "15.2", ""])
        assert re.search(r"Jan Nowak \(2\): ex2b had 0.1 in .*, but the work has changed", said)
        assert "(4): ex3 had 0 in grades.csv" in said and "(4): ex2b" not in said
    assert "Why?" in page(new, 1)
    assert re.search(r"(?s)was marked:.*Answer 2\..*new version:.*Better\.", marking_page(new, "ex2b"))
    enter(new, (2, "2b", "2", ""), (4, "3", "3", ""))
    desk.finish(new)
    assert totals(new) == ["", "18", "20", "15.2", "18.3"]


def test_marks_that_match_no_row_are_named(desk):
    old, new = (
        desk.marked({"Nowak.ipynb": notebook()}, [1], "old"),
        desk.grade({"late/Nowak.ipynb": notebook()}),
    )
    code, said = desk.finish(new, "--marks-from", old)
    assert code == 1 and f"Nowak has marks in {old}, but matches no row here" in said
    other = desk.grade({"Nowak.ipynb": notebook("hw01")}, "other", "hw01")
    assert "another set" in desk.finish(other, "--marks-from", old)[1]


def test_a_corrected_master_grades_everybody_again_but_runs_only_what_changed(desk, monkeypatch):
    own = {name: notebook(ex3=f"def elliptical_outputs(*a):\n    return {n}") for n, name in enumerate(CLASS)}
    out = desk.marked(own, [1] * 4)
    late = {moodle("Adam Late", 9): notebook(ex4="def guarded_outputs(*a):\n    return 0")}
    desk.jobs.clear()
    desk.grade(late)
    assert [job.label for job in desk.jobs] == ["4"]

    corrected = batch.load_assignment("hw02")
    corrected.coded[2].check.source = corrected.coded[2].check.source.replace(
        "def hidden_tests():", "def hidden_tests():  # new"
    )
    monkeypatch.setattr(batch, "load_assignment", lambda name: corrected)
    monkeypatch.setattr(
        scoring, "score", lambda job, *_: desk.jobs.append(job) or Mark(job.points - ("*a" in job.code[-1]))
    )
    desk.jobs.clear()
    desk.grade(late)
    assert [job.label for job in desk.jobs] == ["3"] * 5  # the solution, and four students
    assert "Łucja Żak (3): the tests gave ex3 3, and now give 2." in desk.capsys.readouterr().out
    desk.finish(out)
    assert totals(out) == ["", "18", "18", "18", "18"]


def test_no_download_brings_back_or_spoils_newer_work(desk):
    out = desk.marked(CLASS, [1] * 4)
    desk.grade({moodle(NAMES[2], 3): notebook(ex2b="Second try.")})
    enter(out, (2, "2b", "1", ""))
    desk.grade(CLASS | {moodle(NAMES[3], 4): b""})
    said = desk.capsys.readouterr().out
    assert "Łucja Żak: this is an earlier version" in said and "Νικολάου: the earlier work stays" in said
    for files, name, words in [
        ({moodle("Ewa Lis", 1): notebook()}, "hw02", "number 1 was Jan Nowak, and is now Ewa Lis"),
        ({moodle("Jan Nowak", 7): notebook("hw03")}, "hw02", "holds no work for hw02. wrong homework"),
        ({moodle("Jan Nowak", 7): notebook("hw03")}, "hw03", "holds the marks of hw02"),
    ]:
        with pytest.raises(Refusal, match=words):
            desk.grade(files, set_name=name)
    assert (desk.finish(out)[0], totals(out)) == (0, ["19", "19", "18", "19"])


def test_feedback_repeats_the_question_and_the_class_page_counts_the_mistakes(desk, monkeypatch):
    def score(job, *_):
        if "mistake" not in job.code[-1]:
            return Mark(job.points)
        return Mark(1.25, ["✗ `H[0]` is 1."], job.code[-1].split("# ")[1:], ["With N < M, `H` is wrong."])

    monkeypatch.setattr(scoring, "score", score)
    kinds = ["A rare mistake.", "A common mistake.", "A common mistake."]
    out = desk.marked(
        {f"{n}.ipynb": notebook(ex3=f"def elliptical_outputs(): 1  # {k}") for n, k in enumerate(kinds)},
        [2] * 3,
    )
    assert desk.finish(out)[0] == 0
    for words in (
        "18.25 of 20",
        "1.25 / 3",
        "With N &lt; M, <code>H</code> is wrong",
        "✗ <code>H[0]</code> is 1.",
    ):
        assert words in returned(out)["0.html"]
    assert re.search(
        r'(?s)Exercise 3 ·[^\n]*\s*<div class="task">\s*<p>.*?elliptical_outputs', returned(out)["0.html"]
    )
    overview = (out / "class.html").read_text(encoding="utf-8")
    assert re.findall(r"<tr><td>(\d)<td>3<td><p>(.*?)</p>", overview) == [("2", kinds[1]), ("1", kinds[0])]
    assert "1.2 / 3" in overview
