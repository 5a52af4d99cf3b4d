"""Reading course.toml."""

import pytest

from tools import ROOT, lessons
from tools.edition import NEEDS, read_edition


@pytest.fixture
def read(tmp_path):
    def read(text, encoding="utf-8"):
        (tmp_path / "course.toml").write_bytes(text.encode(encoding))
        return read_edition(tmp_path / "course.toml")

    return read


def test_an_empty_file_is_the_whole_course_with_no_solutions(read):
    edition = read("")
    assert edition == read_edition() and list(edition.lesson_paths) == lessons()
    assert {1, 10} <= set(edition.homework) and edition.solutions == () and edition.gaps() == []


def test_the_keys_are_read_also_as_notepad_saves_them(read, tmp_path):
    text = 'title = "Δίκτυα"\r\nlanguage = "en"\r\nlessons = [2, 0, 1]\r\nsolutions = [1]\r\nquestions = "q"'
    edition = read(text, "utf-8-sig")
    assert (edition.title, edition.lessons, edition.solutions) == ("Δίκτυα", (0, 1, 2), (1,))
    assert edition.homework == (1, 2) and edition.questions == tmp_path.resolve() / "q"


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("lesons = [1]", "no key 'lesons'. Did you mean lessons?"),
        ("[course]\nlessons = [1]", "no key 'course'"),
        ("lessons = [1, 41]", "lessons has 41, but the course has only 00, 01"),
        ("lessons = []", "at least one lesson"),
        ("lessons = [01]", "not TOML.*line 1.*leading zero"),
        ("lessons: 1", "not TOML"),
        ('homework = ["hw01"]', "homework must be a list of whole numbers"),
        ("homework = [true]", "homework must be a list of whole numbers"),
        ("homework = [11]", "homework has 11"),
        ("homework = [1]\nsolutions = [1, 2]", "solutions has 02, which homework has not released"),
        ('language = "fr"', "no translation into 'fr'"),
        ("title = 2027", "title must be some text"),
        (f'title = "{"x" * 121}"', "at most 120"),
        ('title = "a\\u0000"', "no control character"),
    ],
)
def test_a_fault_is_refused_with_its_cause(read, text, cause):
    with pytest.raises(ValueError, match=f"course.toml.*{cause}"):
        read(text)


def test_a_title_may_have_a_soft_hyphen_or_a_joined_emoji(read):
    title = "Neuro\N{SOFT HYPHEN}nowe \N{WOMAN}\N{ZERO WIDTH JOINER}\N{SCHOOL}"
    assert read(f'title = "{title}"').title == title


def test_a_file_that_is_missing_or_not_utf8_is_named(read, tmp_path):
    with pytest.raises(ValueError, match="gone.toml cannot be read"):
        read_edition(tmp_path / "gone.toml")
    with pytest.raises(ValueError, match="saved as UTF-8"):
        read('title = "Δίκτυα"', "cp1253")


def test_what_is_chosen_without_a_lesson_that_it_needs_is_named(read):
    assert read("lessons = [1, 4]\nhomework = [1, 2]").gaps() == [
        "Lesson 04 needs what this edition leaves out: lesson 02, 03.",
        "Homework 02 needs what this edition leaves out: lesson 02.",
    ]
    assert set(read_edition().lessons) - set(NEEDS) == {0, 1}, "say in NEEDS what a new lesson builds on"


@pytest.mark.parametrize("path", sorted(ROOT.glob("editions/*.toml")), ids=lambda path: path.stem)
def test_an_example_has_all_that_it_needs(path):
    assert read_edition(path).gaps() == []
