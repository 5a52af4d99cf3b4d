from tests.tools.classes import moodle, notebook, read_csv, worksheet, write_csv
from tools import term

SECOND, THIRD = notebook("hw02"), notebook("hw03")


def table(desk, *folders):
    code, said = desk.run(term.main, *folders, "--out", desk.home / "term.csv")
    assert code == 0
    rows = read_csv(desk.home / "term.csv")
    return [[cell.replace(str(desk.home / "_")[:-1], "") for cell in row] for row in rows], said


def test_people_are_followed_through_sets_in_which_their_numbers_differ(desk):
    def sheet(*numbers):
        people = [("Jan Nowak", "a@x"), ("Jan Nowak", "b@x"), ("Ewa Żak", "c@x"), ("Ζωή Νικολάου", "d@x")]
        return worksheet(desk.home / "given.csv", [(n, *person) for n, person in zip(numbers, people)])

    second = desk.marked({moodle("Jan Nowak", 1): SECOND, moodle("Jan Nowak", 2): SECOND}, [0, 1], "2")
    desk.finish(second, "--worksheet", sheet(1, 2, 3, 4))
    third = desk.marked({moodle("Ewa Żak", 7): THIRD, moodle("Jan Nowak", 5): THIRD}, ["", 2], "3", "hw03")
    desk.finish(third, "--worksheet", sheet(6, 5, 7, 8))
    late = desk.marked({moodle("Jan Nowak", 1): SECOND, "Zak_Ewa.ipynb": SECOND}, [2, 0.5], "2-late")
    rows, said = table(desk, second, third, late)
    unmarked = "hw02 is from 2-late | hw03 in 3 is unfinished: ex5b has no mark"
    assert rows == [
        ["student", "total", "max_total", "hw02", "hw03", "missing", "notes", "id"],
        ["Ewa Żak", "18.5", "40", "18.5", "", "", unmarked, "c@x"],
        ["Jan Nowak", "20", "40", "20", "", "hw03", "hw02 is from 2-late, in place of 18 in 2", "a@x"],
        ["Jan Nowak", "39", "40", "19", "20", "", "", "b@x"],
        ["Ζωή Νικολάου", "", "40", "", "", "hw02 hw03", "", "d@x"],
    ]
    assert "Ζωή Νικολάου (d@x): missing hw02 hw03" in said
    assert "kept as" not in table(desk, second, third, late)[1]
    assert "kept as term.backup-1.csv" in table(desk, second)[1]


def test_without_worksheets_names_are_joined_but_namesakes_are_not(desk):
    twins = {moodle("Jan Nowak", 1): SECOND, moodle("Jan Nowak", 2): SECOND}
    second = desk.marked({moodle("Ewa Żak", 3): SECOND, **twins}, [0, 1, 2], "2")
    third = desk.marked({moodle("Ewa Żak", 5): THIRD, moodle("Jan Nowak", 4): THIRD}, [0, 0], "3", "hw03")
    rows, said = table(desk, third, second)
    assert [(*row[:2], row[-1]) for row in rows[1:]] == [
        ("Ewa Żak", "36", ""),
        ("Jan Nowak", "19", "hw02 1"),
        ("Jan Nowak", "20", "hw02 2"),
        ("Jan Nowak", "18", "hw03 4"),
    ]
    assert said.count("several bear this name") == 3 and "never handed anything in has no row" in said


def test_canvas_keeps_its_ids_and_says_what_was_late(desk):
    second = desk.marked({"nowakjan_5_90_a.ipynb": SECOND, "nowakjan_6_91_a.ipynb": SECOND}, [0, 1], "2")
    third = desk.marked({"nowakjan_LATE_6_92_a.ipynb": THIRD}, [0], "3", "hw03")
    assert table(desk, second, third)[0][1:] == [
        ["nowakjan", "18", "40", "18", "", "hw03", "", "5"],
        ["nowakjan", "37", "40", "19", "18", "", "hw03 was late", "6"],
    ]


def test_the_other_members_of_a_group_in_canvas_are_not_missing(desk):
    def gradebook(grade):
        people = [
            ["Nowak, Jan", "1", "A", ""],
            ["Żak, Ewa", "512", "A", grade],
            ["Lis, Ola", "513", "A", grade],
        ]
        top = [["Student", "ID", "Section", "hw02 (7)"], ["Points Possible", "", "", "10"]]
        return write_csv(desk.home / "given.csv", [*top, *people])

    out = desk.marked({"team_1_512_9001_a.ipynb": SECOND}, [1], "2")
    desk.finish(out, "--worksheet", gradebook(""))
    assert read_csv(out / "worksheet.csv")[1:] == [["Żak, Ewa", "512", "A", "9.50"]]
    ola, jan, _ = table(desk, out)[0][1:]
    assert ola[3:6] == jan[3:6] == ["", "", "hw02 may be a group's: finish it with a new gradebook"]
    desk.finish(out, "--worksheet", gradebook("9.50"))
    assert [row[3:5] for row in table(desk, out)[0][1:]] == [["19", ""], ["", "hw02"], ["19", ""]]
