"""A lecturer's edition of the course, as their course.toml describes it. See docs/publishing.md."""

import difflib
import tomllib
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from rbflib.teaching.language import ENGLISH, languages, later, say, speaking
from tools import ROOT, git, lessons
from tools.homework import masters
from tools.translate.catalogs import check_sentences

KEYS = ("title", "language", "lessons", "homework", "solutions", "questions")
TITLE = later("Radial basis function networks")
LONGEST_TITLE, LARGEST_FILE = 120, 100_000  # characters, bytes
# What each lesson takes for granted, beside what those lessons need in their turn.
NEEDS = {
    2: [1], 3: [2], 4: [3], 5: [4], 6: [5], 7: [6], 8: [6], 9: [5],
    10: [5], 11: [5], 12: [10], 13: [10], 14: [13],
}  # fmt: skip


@dataclass(frozen=True)
class Edition:
    """The chosen part of the course in `root`. Lessons and sets are given by their numbers, in order."""

    root: Path
    title: str
    language: str
    lesson_paths: tuple[Path, ...]
    homework: tuple[int, ...]
    solutions: tuple[int, ...]
    questions: Path | None  # the folder of the lecturer's own questions, which only `exam` reads

    def __post_init__(self) -> None:
        check_sentences(self.language)

    @property
    def lessons(self) -> tuple[int, ...]:
        return tuple(map(_number, self.lesson_paths))

    @property
    def shown_title(self) -> str:
        """The lecturer's title, or else the course's own in the edition's language."""
        with speaking(self.language):
            return say(TITLE) if self.title == TITLE else self.title

    def summary(self) -> list[str]:
        chosen = {"Lessons": self.lessons, "Homework": self.homework, "Solutions": self.solutions}
        return [f"{kind}: {_listed(list(numbers))}" for kind, numbers in chosen.items()]

    def gaps(self) -> list[str]:
        """Return a sentence for each lesson or set that was chosen without a lesson that it needs."""
        wants = {f"Lesson {n:02}": _needed_by(n) for n in self.lessons}
        wants |= {f"Homework {n:02}": {n} for n in self.homework}
        return [
            f"{name} needs what this edition leaves out: lesson {_listed(missing)}."
            for name, needed in wants.items()
            if (missing := sorted(needed - set(self.lessons)))
        ]


def _needed_by(lesson: int) -> set[int]:
    return {found for earlier in NEEDS.get(lesson, []) for found in (earlier, *_needed_by(earlier))}


def _number(path: Path) -> int:
    return int(path.name.removeprefix("hw")[:2])


def _listed(numbers: list[int]) -> str:
    return ", ".join(f"{number:02}" for number in numbers) or "none"


def _course_lessons(root: Path) -> list[Path]:
    """Return the lessons, without a draft or somebody's answers that lie among them in a git checkout."""
    untracked = (git(root, "ls-files", "--others", "-z", "--", "notebooks") or b"").decode().split("\0")
    strays = [path for path in lessons(root) if f"notebooks/{path.name}" in untracked]
    for path in strays:
        print(f"Left out, because git does not track it: notebooks/{path.name}")
    return [path for path in lessons(root) if path not in strays]


def _chosen(settings: dict[str, Any], key: str, known: list[int], default: list[int]) -> tuple[int, ...]:
    numbers = settings.get(key, default)
    if not isinstance(numbers, list) or any(type(number) is not int for number in numbers):
        raise ValueError(f"{key} must be a list of whole numbers, as in {key} = [1, 2], and not {numbers!r}")
    if unknown := sorted(set(numbers) - set(known)):
        raise ValueError(f"{key} has {_listed(unknown)}, but the course has only {_listed(known)}")
    return tuple(sorted(set(numbers)))


def _text(settings: dict[str, Any], key: str, default: str) -> str:
    text = settings.get(key, default)
    if not isinstance(text, str) or not text.strip():
        raise ValueError(f"{key} must be some text in quotes, and not {text!r}")
    return " ".join(text.split()) if key == "title" else text


def _edition(settings: dict[str, Any], root: Path, folder: Path) -> Edition:
    for key in sorted(settings.keys() - set(KEYS)):
        guess = "".join(f" Did you mean {near}?" for near in difflib.get_close_matches(key.lower(), KEYS, 1))
        raise ValueError(f"there is no key {key!r}.{guess} The keys are {', '.join(KEYS)}")
    if len(title := _text(settings, "title", TITLE)) > LONGEST_TITLE or min(title) < " ":
        raise ValueError(f"title must have at most {LONGEST_TITLE} characters, and no control character")
    if (language := _text(settings, "language", ENGLISH)) not in languages():
        raise ValueError(f"the course has no translation into {language!r}. It has: {', '.join(languages())}")

    paths = _course_lessons(root)
    known = sorted(set(map(_number, paths)))
    if not (chosen := _chosen(settings, "lessons", known, known)):
        raise ValueError("lessons must name at least one lesson")
    set_paths = masters.master_paths(root) or sorted((root / masters.COPIES).glob("hw[0-9][0-9].ipynb"))
    sets = list(map(_number, set_paths))
    homework = _chosen(settings, "homework", sets, [number for number in sets if number in chosen])
    solutions = _chosen(settings, "solutions", sets, [])
    if early := sorted(set(solutions) - set(homework)):
        raise ValueError(f"solutions has {_listed(early)}, which homework has not released")

    questions = folder / _text(settings, "questions", "") if "questions" in settings else None
    chosen_paths = tuple(path for path in paths if _number(path) in chosen)
    return Edition(root, title, language, chosen_paths, homework, solutions, questions)


def read_edition(path: Path | None = None, root: Path = ROOT) -> Edition:
    """Return the edition in a course.toml, or with no file the whole course. A fault raises ValueError."""
    if path is None:
        return _edition({}, root, root)
    try:
        if path.stat().st_size > LARGEST_FILE:
            raise ValueError(f"it is over {LARGEST_FILE:,} bytes, which no description of a course is")
        return _edition(tomllib.loads(path.read_text(encoding="utf-8-sig")), root, path.resolve().parent)
    except OSError as cause:
        raise ValueError(f"{path} cannot be read: {cause.strerror}.") from None
    except UnicodeDecodeError:
        raise ValueError(f"{path} is not TOML: it must be plain text, saved as UTF-8.") from None
    except tomllib.TOMLDecodeError as cause:
        advice = 'Write text in straight quotes and numbers with no leading zero: "A title", [1, 2].'
        raise ValueError(f"{path} is not TOML: {cause}. {advice}") from None
    except ValueError as cause:
        raise ValueError(f"{path}: {cause}.") from None
