"""From a download to one row for each person."""

import base64
import io
import re
import unicodedata
import zipfile

import pytest
from PIL import Image

from tests.tools.classes import column, marking_page, moodle, notebook, zipped
from tools.grade import Refusal, download
from tools.grade.download import take_in
from tools.grade.people import people_of


def people(*names):
    return people_of(dict.fromkeys(names, ""))


@pytest.mark.parametrize(
    ("path", "name", "number", "returned"),
    [
        ("Ζωή Νικολάου_71_assignsubmission_file/hw02.ipynb", "Ζωή Νικολάου", "71", "file"),
        ("Ζωή Νικολάου_71_assignsubmission_file_/a/b_2_c.ipynb", "Ζωή Νικολάου", "71", "file_"),
        ("Ζωή Νικολάου_71_assignsubmission_file_my_hw_2.ipynb", "Ζωή Νικολάου", "71", "file_"),
        ("RBF_2026-hw02/Ζωή Νικολάου_71_assignsubmission_file/x.ipynb", "Ζωή Νικολάου", "71", "file"),
        ("Ζωή Νικολάου_71_assignsubmission_onlinetext/onlinetext.html", "Ζωή Νικολάου", "71", "file_"),
        ("Zespół 3_12_assignsubmission_file/hw02.ipynb", "Zespół 3", "12", "file"),
    ],
)
def test_moodles_layouts(path, name, number, returned):
    (person,) = people(unicodedata.normalize("NFD", path))  # as macOS unpacks it
    assert (person.student, person.platform, person.id) == (name, "moodle", number)
    back = unicodedata.normalize("NFC", person.return_as(*person.files, "hw02"))
    assert back == f"{name}_{number}_assignsubmission_{returned}/hw02-feedback.html"


@pytest.mark.parametrize(
    ("path", "name", "number", "late"),
    [
        ("żakłucja_512_9001_hw02.ipynb", "żakłucja", "512", False),
        ("νικολάουζωή_LATE_512_9001_1_2_hw02-1.ipynb", "νικολάουζωή", "512", True),
        ("nowak_jan_late_512_9001_hw02.ipynb", "nowak_jan", "512", True),
        ("team3_512_text.html", "team3", "512", False),
        ("team_1_512_9001_hw02.ipynb", "team_1", "512", False),
        ("team_1_LATE_512_9001_hw02.ipynb", "team_1", "512", True),
        ("group_b_12_512_link.html", "group_b_12", "512", False),
        ("nowakjan_51_9001_2_hw02.ipynb", "nowakjan", "51", False),
        ("nowakjan_512_9001_123456_hw02.ipynb", "nowakjan", "512", False),
        ("anon_a7Kq2_9001_hw02.ipynb", "anon_a7Kq2", "anon_a7Kq2", False),
        ("anon_a7kq2_9001_2_hw02.ipynb", "anon_a7kq2", "anon_a7kq2", False),
        ("LATE_anon_12345_9001_hw02.ipynb", "anon_12345", "anon_12345", True),
    ],
)
def test_canvass_layouts(path, name, number, late):
    (person,) = people(path)
    assert (person.student, person.platform, person.id, person.late) == (name, "canvas", number, late)


def test_blind_marking_and_the_default_team():
    blind = people(moodle("Uczestnik", 10), moodle("Uczestnik", 9))
    assert [person.student for person in blind] == ["Uczestnik 10", "Uczestnik 9"]
    assert people("Default group_assignsubmission_file/a.ipynb")[0].student == "Default group"
    assert people(moodle("Alpha", 1))[0].student == "Alpha"


def test_a_plain_folder_has_a_row_for_each_file_and_litter_has_none():
    litter = [".DS_Store", "a/.ipynb_checkpoints/Żak-checkpoint.ipynb", "__MACOSX/a/._Żak.ipynb", "Thumbs.db"]
    found = people("nowak_1234_2_final.ipynb", "a/Żak.ipynb", "a/Żak.png", *litter)
    assert [(p.student, p.platform) for p in found] == [("nowak_1234_2_final", ""), ("Żak", ""), ("Żak", "")]
    assert people("Jan Nowak_1_assignsubmission_file_.DS_Store") == []


@pytest.mark.slow
def test_a_row_is_a_person_whatever_they_handed_in(desk):
    photograph = io.BytesIO()
    turned = Image.Exif()
    turned[0x0112] = 6  # the phone was held upright
    Image.effect_noise((2000, 1000), 60).save(photograph, "JPEG", exif=turned)
    out = desk.grade(
        {
            moodle("Jan Nowak", 7): notebook(),
            moodle("Jan Nowak", 7, "IMG 1.JPG"): photograph.getvalue(),
            moodle("Jan Nowak", 7, "broken.png"): b"no picture",
            moodle("Jan Nowak", 7, ".ipynb_checkpoints/hw-checkpoint.ipynb"): notebook(),
            moodle("Jan Nowak", 8): notebook(solved=False),
            moodle("Ζωή Νικολάου", 9, "a.ipynb"): notebook(solved=False),
            moodle("Ζωή Νικολάου", 9, "b.ipynb"): notebook(),
            moodle("Ζωή Νικολάου", 9, "c.ipynb"): notebook(ex2b="The last version."),
            moodle("Łucja Żak", 10, "a.pdf"): b"%PDF",
            moodle("Łucja Żak", 10, "b.ipynb"): notebook("hw03"),
        }
    )
    table = out / "grades.csv"
    assert column(table, "student") == ["Jan Nowak", "Jan Nowak", "Łucja Żak", "Ζωή Νικολάου"]
    assert column(table, "score") == ["16", "0", "", "16"]
    statuses = column(table, "status")
    assert "also handed in: IMG 1.JPG, broken.png | 2 people have this name" in statuses[0]
    assert statuses[2] == "not graded: wrong homework: this is hw03, not hw02 | also handed in: a.pdf"
    assert "3 notebooks: the code of c.ipynb counts" in statuses[3]

    def sizes(html):
        found = re.findall(r'src="data:image/jpeg;base64,(.*?)"', html)
        return [Image.open(io.BytesIO(base64.b64decode(data))).size for data in found]

    for name in ("ex2b", "ex5b"):
        sections = marking_page(out, name).split("<section")[1:]
        assert list(map(sizes, sections)) == [[(800, 1600)], [], [], []]
        assert "broken.png cannot be shown" in sections[0]
    assert sizes((out / "feedback/Jan Nowak.html").read_text(encoding="utf-8")) == [(350, 700)]


def test_no_name_in_a_zip_decides_where_a_file_is_written(tmp_path):
    names = ["../up.ipynb", "folder\\b.ipynb", "long" * 100 + ".ipynb", "empty/"]
    files = take_in(zipped(tmp_path / "in.zip", dict.fromkeys(names, b"work")), tmp_path / "work")
    assert list(files) == ["../up.ipynb", "folder/b.ipynb", names[2]]
    assert [(tmp_path / "work" / copy).read_bytes() for copy in files.values()] == [b"work"] * 3
    assert len(list(tmp_path.rglob("*"))) == 3


def test_a_link_to_the_solutions_is_not_followed(tmp_path):
    (tmp_path / "solutions.ipynb").write_bytes(b"right")
    (tmp_path / "in").mkdir()
    (tmp_path / "in/mine.ipynb").symlink_to(tmp_path / "solutions.ipynb")
    assert take_in(tmp_path / "in", tmp_path / "work") == {"mine.ipynb": "unreadable"}


def test_of_two_notebooks_with_equal_code_the_marker_reads_both(desk):
    files = {
        "hw02.ipynb": notebook(ex2b="A draft.", ex5b="Same."),
        "hw02_final.ipynb": notebook(ex2b="Final.", ex5b="Same."),
    }
    out = desk.grade({moodle("Jan Nowak", 1, name): content for name, content in files.items()})
    text = re.sub("<[^>]*>|\n", "", marking_page(out, "ex2b"))
    assert "hw02.ipynb:A draft.hw02_final.ipynb:Final." in text
    assert marking_page(out, "ex5b").count("Same.") == 1


def test_a_zip_past_a_limit_or_damaged_is_refused(tmp_path, monkeypatch):
    def refusal(content):
        (tmp_path / "given.zip").write_bytes(content)
        with pytest.raises(Refusal) as caught:
            take_in(tmp_path / "given.zip", tmp_path / "work")
        return str(caught.value)

    whole = zipped(tmp_path / "in.zip", {"aa": b"0" * 10**6, "b": b"0" * 10**6}).read_bytes()
    assert "Download it again" in refusal(whole[:-50])
    assert "Download it again" in refusal(whole[:100] + b"damage" + whole[106:])
    assert "names that are not UTF-8" in refusal(whole.replace(b"aa", "Ζω".encode("cp737")))
    monkeypatch.setattr(zipfile.ZipFile, "open", None)  # limits are met before anything is unpacked
    monkeypatch.setattr(download, "MAX_MEGABYTES", 1)
    assert "holds 2 MB, and the limit is 1 MB" in refusal(whole)
    monkeypatch.setattr(download, "MAX_ENTRIES", 1)
    assert "has 2 entries, and the limit is 1" in refusal(whole)
