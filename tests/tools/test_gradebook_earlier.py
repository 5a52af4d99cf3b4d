"""Folders that the two earlier releases graded into, and marks that were typed there, open whole."""

import json
import zipfile

import pytest

from tests.tools.classes import column, marking_page, moodle, read_csv, returned, totals, uploaded
from tools import ROOT, term

# What each release's own `finish`, or for the first its table, came to. Łucja's ex3 was typed over with 1.
TOTALS = {"0.1": ["19.5", "", "13", "18"], "0.2": ["19.5", "", "13", "18"]}


def unpacked(desk, release):
    """Return the folder, and the files that were graded into it."""
    with zipfile.ZipFile(ROOT / f"instructor/fixtures/graded-{release}.zip") as archive:
        archive.extractall(desk.home, [name for name in archive.namelist() if not name.startswith("in/")])
        return desk.home / "old", {n[3:]: archive.read(n) for n in archive.namelist() if n.startswith("in/")}


@pytest.mark.parametrize("release", TOTALS)
def test_a_folder_is_finished_marked_and_counted_as_it_stands(desk, release):
    old, _ = unpacked(desk, release)
    assert desk.run(term.main, old, "--out", desk.home / "term.csv")[0] == 0
    assert column(desk.home / "term.csv", "hw02") == TOTALS[release] and not (old / "marks.sqlite").exists()
    for _ in range(2):
        assert (desk.finish(old)[0], totals(old)) == (0, TOTALS[release])
    first = next(iter(returned(old).values()))
    assert (
        "<strong>Both</strong> units" in first and "def elliptical_outputs" in first and "image/png" in first
    )
    assert "Nie wiem." in marking_page(old, "ex2b")
    if release == "0.2":
        assert "Σχεδόν" in first and uploaded(old) == {1: "19.50", 2: "13.00", 3: "18.00"}
        assert "like the published solutions" in column(old / "grades.csv", "status")[0]


@pytest.mark.parametrize("release", TOTALS)
@pytest.mark.parametrize("folder", ["old", "new"])
def test_its_marks_stay_when_the_same_work_is_graded_again(desk, release, folder):
    old, files = unpacked(desk, release)
    out = desk.grade(files, folder)
    assert desk.finish(out, "--marks-from", old)[0] == 0
    assert totals(out) == ["19.5", "", "16", "18"]  # this grader runs nothing, and gives Łucja's ex4 its 3


def test_saved_marks_of_one_marker_follow_each_other_and_those_of_two_disagree(desk):
    old, _ = unpacked(desk, "0.2")
    (path,) = desk.downloads.iterdir()
    saved = json.loads(path.read_bytes())
    place, entry = next(iter(saved["entries"].items()))
    saved["entries"][place] = later = entry | {"mark": "0", "time": entry["time"] + 1}
    path.with_stem(f"{path.stem} (1)").write_text(json.dumps(saved))
    assert (desk.finish(old)[0], totals(old)[0]) == (0, "18")

    saved["entries"] = {place: later | {"mark": "2", "time": entry["time"] + 2}}
    (old / "marks-colleague.json").write_text(json.dumps(saved))
    code, said = desk.finish(old)
    assert (code, totals(old)[0]) == (1, "") and "and 2 in marks-colleague.json" in said
    assert moodle("Jan Nowak", 1, "hw02-feedback.html") not in returned(old)
    assert read_csv(old / "grades.csv")[1][6] == "?"
    (old / "marks.json").write_text('{"run": "another", "entries": {}}')
    assert "belongs to another grading" in desk.finish(old)[1]
    (old / "marks.json").write_text('{"run": ')
    assert "marks.json is damaged" in desk.finish(old)[1]
