"""What goes back to Moodle and to Canvas."""

import os
from datetime import datetime

import nbformat
import pytest

from tests.tools.classes import (
    ENGLISH,
    IN_GREEK,
    marking_page,
    moodle,
    notebook,
    read_csv,
    returned,
    totals,
    type_into,
    uploaded,
    worksheet,
    write_csv,
)

WORK = notebook()
PEOPLE = [
    (12, "Jan Nowak", "jn2@x.example"),
    (3, "Ζωή Νικολάου", "z@x.example"),
    (1, "Jan Nowak", "jn@x.example"),
]
CLASS = {moodle("Jan Nowak", 1): WORK, moodle("Jan Nowak", 12): WORK}
IN_GERMAN = {"header": list("abcdefghij"), "word": "Teilnehmer/in", "status": "Abgegeben", "yes": "Ja"}
NOON = "2026-05-06T12:00:00+00:00"


@pytest.mark.parametrize(
    ("language", "most", "grades"),
    [
        ({}, "20.00", ["19.00", "18.50"]),
        (IN_GREEK, "100,00", ["95,00", "92,50"]),
        (IN_GERMAN, "10", ["9.50", "9.25"]),
    ],
)
def test_moodle_gets_only_the_new_grades_with_the_time_of_the_download(desk, language, most, grades):
    out = desk.marked(CLASS, [1, 0.5])
    given = worksheet(desk.home / "given.csv", PEOPLE, most, **language)
    os.utime(given, (0, datetime.fromisoformat(NOON).timestamp()))
    code, said = desk.finish(out, "--worksheet", given)
    header, twelve, _, one = read_csv(given)
    rows = [[one[0], grades[0], NOON], [twelve[0], grades[1], NOON]]
    assert read_csv(out / "worksheet.csv") == [[header[0], header[4], header[8]], *rows]
    assert code == 0 and "with no work here (1): Ζωή Νικολάου" in said
    assert f"the column {header[4]}" in said and ("scaled from 20" in said) == (most != "20.00")
    assert read_csv(out / "worksheet-english.csv")[:2] == [
        ["Identifier", "Grade", "Last modified (grade)"],
        ["Participant 1", grades[0].replace(",", "."), NOON],
    ]


def test_a_worksheet_saved_again_with_semicolons_gives_the_same_upload(desk):
    out = desk.marked(CLASS, [1, 0.5])
    rows = read_csv(worksheet(desk.home / "given.csv", PEOPLE, "20", **IN_GREEK))
    desk.finish(out, "--worksheet", write_csv(desk.home / "given.csv", [["My class"], *rows], delimiter=";"))
    assert uploaded(out) == {1: "19,00", 12: "18,50"}


def test_late_work_leaves_the_other_grades_alone_even_where_moodle_rounds_them(desk):
    def finish(first, second, *options):
        people = [(*PEOPLE[2], {"grade": first}), (*PEOPLE[0], {"grade": second}), PEOPLE[1]]
        return desk.finish(out, "--worksheet", worksheet(desk.home / "given.csv", people), *options)

    out = desk.marked(CLASS, [1, 0.45])
    finish("", "")
    desk.grade({"ΝΙΚΟΛΑΟΥ_ΖΩΗ.ipynb": WORK})
    type_into(out / "grades.csv", ex2b_written=[None, None, 0], ex5b_written=[None, None, 0])
    assert (finish("19", "18")[0], uploaded(out)) == (0, {3: "16.00"})
    assert "Ζωή Νικολάου_3_assignsubmission_file_/hw02-feedback.html" in returned(out)

    type_into(out / "grades.csv", ex5b_written=[None, 0.3])
    for _ in range(2):
        code, said = finish("12", "18")
        assert (code, uploaded(out)) == (1, {12: "18.30", 3: "16.00"})
        assert "Jan Nowak (1): the grade was changed to 12 online" in said
    assert "names 2 students" in finish("12", "18", "--anyway", "Jan Nowak")[1]
    assert (finish("12", "18", "--anyway", "Jan Nowak (1)")[0], uploaded(out)[1]) == (0, "19.00")


@pytest.mark.parametrize(
    ("language", "draft", "no", "late"),
    [
        ({}, "Draft (not submitted)", "No", "Submitted for grading - 2 days 3 hours late"),
        ({}, "Reopened", "No", "Submitted for grading - 2 days 3 hours late - Graded"),
        (IN_GREEK, "Προσχέδιο", "Όχι", "Υποβλήθηκε για βαθμολόγηση - 2 ημέρες 3 ώρες αργότερα"),
        (IN_GERMAN, "Entwurf", "Nein", "Abgegeben - 2 Tage 3 Stunden zu spät"),
    ],
)
def test_a_draft_and_a_locked_grade_are_held_back_and_lateness_is_shown(desk, language, draft, no, late):
    extension = f"{late.split(' - ')[0]} - Extension granted until: 7 May 2026, 9:00 AM"
    unusual = [{"status": draft}, {"yes": no}, {"status": late}, {"status": extension}]
    people = [(n, f"Student {'ABCD'[n]}", "", own) for n, own in enumerate(unusual)]
    out = desk.marked({moodle(name, n): WORK for n, name, *_ in people}, [1] * 4)
    code, said = desk.finish(out, "--worksheet", worksheet(desk.home / "given.csv", people, **language))
    assert (code, list(uploaded(out)), len(returned(out))) == (1, [2, 3], 2)
    assert f"A (0): Moodle's status is {draft}" in said and "B (1): Moodle will not change" in said
    assert said.count("was late") == 1 and f"C (2) was late ({late.split(' - ')[1]})" in said
    assert late.split(" - ")[1] in marking_page(out, "penalty")
    desk.finish(out, "--anyway", "Student A")
    desk.finish(out)
    assert list(uploaded(out)) == [0, 2, 3]


def sheet(path, header, rows):
    times = ["Yes", "5 May 2026, 9:00 AM", "-"]
    return write_csv(path, [header + ENGLISH[4:9], *([*row, "", "20.00", *times] for row in rows)])


def test_blind_marking_and_the_names_revealed(desk):
    out = desk.marked({moodle("Participant", 4): WORK}, [1])
    rows = [[f"Participant {n}", "Submitted for grading -  - "] for n in (44, 4)]
    desk.finish(out, "--worksheet", sheet(desk.home / "given.csv", ["Identifier", "Status"], rows))
    assert uploaded(out) == {4: "19.00"}
    desk.grade({moodle("Jan Nowak", 4): WORK})
    desk.finish(out, "--worksheet", worksheet(desk.home / "given.csv", [(4, "Jan Nowak", "")]))
    assert uploaded(out) == {4: "19.00"}


@pytest.mark.parametrize(
    ("folders", "grades"),
    [({"Team A": 2, "Team B 1": 1}, {1: "19.00", 3: "19.00", 4: "20.00"}), ({"Alpha": 1}, {2: "19.00"})],
)
def test_a_teams_grade_goes_to_its_members_and_not_to_whoever_has_its_number(desk, folders, grades):
    out = desk.marked({moodle(name, n): WORK for name, n in folders.items()}, [1, 2])
    teams = enumerate(["Team A", "Alpha", "Team A", "Team: B_1"], 1)
    rows = [[f"Participant {n}", f"P {n}", "Submitted for grading -  - ", team] for n, team in teams]
    given = sheet(desk.home / "given.csv", ["Identifier", "Full name", "Status", "Group"], rows)
    assert (desk.finish(out, "--worksheet", given)[0], uploaded(out)) == (0, grades)


def test_the_same_number_under_another_name_gets_nothing(desk):
    out = desk.marked(CLASS, [1, 1])
    given = worksheet(desk.home / "given.csv", [(1, "Nowak Jan", ""), (12, "Ewa Lis", "")])
    code, said = desk.finish(out, "--worksheet", given)
    assert (code, uploaded(out), len(returned(out))) == (1, {1: "19.00"}, 1)
    assert "Jan Nowak (12) matches no one row of the worksheet: enter 19 by hand" in said


@pytest.mark.parametrize("options", [[], ["--worksheet"]])
def test_an_emailed_notebook_takes_the_place_of_a_file_that_was_not_graded(desk, options):
    folder = moodle("Ζωή Νικολάου", 3)
    out = desk.grade(CLASS | {folder: b"", "Nikolaou/ΝΙΚΟΛΑΟΥ_ΖΩΗ.ipynb": WORK, "Nowak_Jan.ipynb": WORK})
    type_into(out / "grades.csv", ex2b_written=[2, 2, 2, None, 2], ex5b_written=[1, 1, 1, None, 0])
    options = options and [*options, worksheet(desk.home / "given.csv", PEOPLE)]
    code, said = desk.finish(out, *options)
    assert "18 of 20" in returned(out)[moodle("Ζωή Νικολάου", 3, "hw02-feedback.html")]
    assert not any("not graded" in page for page in returned(out).values())
    assert (
        ("Nowak_Jan matches no one row" in said) == bool(code) == bool(options)
    )  # there are two of that name

    desk.grade({folder: WORK})
    type_into(out / "grades.csv", ex2b_written=[None, None, None, 2], ex5b_written=[None, None, None, 2])
    assert "is the same student's" in desk.finish(out)[1] and totals(out)[3:] == ["", ""]
    type_into(out / "grades.csv", void=[None, None, 1, None, 1])
    assert (desk.finish(out)[0], totals(out)) == (0, ["19", "19", "", "20", ""])


def test_a_wrong_worksheet_is_refused_and_not_kept(desk):
    out, given = desk.marked(CLASS, [1, 1]), desk.home / "given.csv"
    for make, words in [
        (lambda: worksheet(given, [(90, "Jan Nowak", "")]), "Is it another assignment's"),
        (lambda: worksheet(given, [(1, "Ewa Lis", ""), (12, "Ola Lis", "")]), "Is it another assignment's"),
        (lambda: worksheet(given, PEOPLE, "Fail\nPass"), "not on a scale"),
        (lambda: write_csv(given, read_csv(worksheet(given, PEOPLE)), "cp1253"), "not CSV in UTF-8"),
        (lambda: out / "grades.csv", "neither Moodle's"),
    ]:
        code, said = desk.finish(out, "--worksheet", make())
        assert code == 1 and words in said and not (out / "worksheet.csv").exists()
    assert desk.finish(out)[0] == 0


def gradebook(path, *titles):
    return write_csv(
        path,
        [
            ["Student", "ID", "SIS User ID", "SIS Login ID", "Section", *titles, "Current Score"],
            ["", "", "", "", "", "Manual Posting", "", ""],
            ["    Points Possible", "", "", "", "", "10.00", "20.00", "(read only)"],
            ["Nowak, Jan", "51", "007", "jn", "A", "4.00", "", "40"],
            ["Żak, Łucja", "512", "008", "lz", "A", "EX", "3.00", ""],
        ],
        "utf-8",
    )


@pytest.mark.parametrize(
    ("titles", "options"),
    [
        (["Quiz 2 (11)", "Homework 02 (12)"], []),
        (["Εργασία 12 (2)", "Εργασία 2 (12)"], []),
        (["Quiz 2 (11)", "Forward pass (12)"], ["--column", "forward"]),
    ],
)
def test_canvas_gets_one_column_and_feedback_as_a_notebook(desk, titles, options):
    name = "żakłucja_LATE_512_9001_my hw.ipynb"
    out = desk.marked({name: WORK, "żakłucja_LATE_512_9000_a.txt": b"Sorry."}, [1])
    code, said = desk.finish(out, "--worksheet", gradebook(desk.home / "given.csv", *titles), *options)
    assert code == desk.finish(out)[0] == 0 and "had 3.00 in the worksheet, and now has 19" in said
    assert "was late" in said and read_csv(out / "worksheet.csv") == [
        ["Student", "ID", "SIS User ID", "SIS Login ID", "Section", titles[1]],
        ["Żak, Łucja", "512", "008", "lz", "A", "19.00"],
    ]
    assert list(returned(out)) == [name]
    nbformat.validate(feedback := nbformat.reads(returned(out)[name], as_version=4))
    assert "19 of 20" in feedback.cells[0].outputs[0].data["text/html"]


@pytest.mark.parametrize(
    "titles",
    [
        ["Total", "Homework 1 (5)"],
        ["Lab (4)", "Quiz 2 (5)"],
        ["hw 2 (4)", "Homework 2, again (5)"],
        ["x", "Homework 2.5 (5)"],
    ],
)
def test_canvass_column_is_never_guessed(desk, titles):
    out = desk.marked({"żakłucja_512_9001_hw.ipynb": WORK}, [1])
    code, said = desk.finish(out, "--worksheet", gradebook(desk.home / "given.csv", *titles))
    assert code == 1 and "say with --column" in said and not (out / "worksheet.csv").exists()


def test_canvass_points_possible_scale_the_grade_or_stop_it(desk):
    out = desk.marked({"nowakjan_51_9001_2026_hw.ipynb": WORK}, [1])  # it reads like a group, nowakjan_51
    given = gradebook(desk.home / "given.csv", "hw02 (11)", "hw03 (12)")
    desk.finish(out, "--worksheet", given)
    assert read_csv(out / "worksheet.csv")[1:] == [["Nowak, Jan", "51", "007", "jn", "A", "9.50"]]
    given.write_bytes(given.read_bytes().replace(b"10.00", b"ten"))
    assert "hw02 (11) is out of ten, which is no number" in desk.finish(out, "--worksheet", given)[1]


def test_a_gradebook_is_read_however_it_spells_a_space_and_never_scaled_by_a_guess(desk):
    out = desk.marked({"nowakjan_51_9001_hw.ipynb": WORK}, [1])
    given = gradebook(desk.home / "given.csv", "hw02 (11)", "hw03 (12)")
    whole = given.read_bytes()
    given.write_bytes(whole.replace(b"Points Possible", b""))
    code, said = desk.finish(out, "--worksheet", given)
    assert code == 1 and "is out of nothing" in said and not (out / "worksheet.csv").exists()
    given.write_bytes(whole.replace(b" ", "\xa0".encode()))
    assert desk.finish(out, "--worksheet", given)[0] == 0
    assert read_csv(out / "worksheet.csv")[1][-1] == "9.50"
