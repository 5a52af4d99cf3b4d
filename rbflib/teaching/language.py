"""The one lookup for every sentence that a student reads. docs/languages.md describes the catalogs.

A sentence is written whole, in English, and that English is its key in a catalog.

>>> say("Unit <j> has <count> <count|neighbor|neighbors>.", j=2, count=1)
'Unit 2 has 1 neighbor.'
"""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from decimal import Decimal
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from rbflib.datasets import shipped_folder

if TYPE_CHECKING:
    from babel.messages.catalog import Message

ENGLISH = "en"
LOCALES = shipped_folder("locales")
# The catalogs that a running program needs. A student's copy has only the first two kinds.
FOR_STUDENTS = ("library.po", "practice-*.po")
FOR_PROGRAMS = (*FOR_STUDENTS, "tools.po")
PLACE = re.compile(r"<(\w+)((?:\|[^<>|]*)*)>")  # braces belong to TeX
PLURALS = ("one", "two", "few", "many", "other")  # a place lists those forms that its language has
SCRIPT_PHRASE = re.compile(r'((?<![.\w])(?:phrase|later)\(\s*)("(?:[^"\\]|\\.)*")')  # in JavaScript

_language = ENGLISH


def languages() -> list[str]:
    """Return English, and each language that has a folder of catalogs."""
    return [ENGLISH, *sorted({path.parent.name for path in LOCALES.glob("*/*.po")})]


def current_language() -> str:
    return _language


def use_language(language: str) -> None:
    """Have checks, questions and playgrounds speak this language. What it lacks stays English."""
    global _language
    _language = language


@contextmanager
def speaking(language: str) -> Iterator[None]:
    """Use a language within a block."""
    before = _language
    use_language(language)
    try:
        yield
    finally:
        use_language(before)


def read_messages(path: Path) -> list["Message"]:
    """Return a catalog's entries that have a translation."""
    from babel.messages.pofile import read_po  # English needs no Babel

    with path.open(encoding="utf-8-sig") as file:
        return [entry for entry in read_po(file, abort_invalid=True) if entry.id and entry.string]


def read_catalog(path: Path) -> dict[str, str]:
    """Return a catalog's translations, without those that are marked as in need of review."""
    return {str(entry.id): str(entry.string).strip() for entry in read_messages(path) if not entry.fuzzy}


def places(sentence: str) -> set[str]:
    return {name for name, _ in PLACE.findall(sentence)}


@cache
def _translations(folder: Path) -> dict[str, str]:
    paths = [path for pattern in FOR_PROGRAMS for path in sorted(folder.glob(pattern))]
    pairs = [pair for path in reversed(paths) for pair in read_catalog(path).items()]
    return {english: theirs for english, theirs in pairs if places(english) == places(theirs)}


def translated(text: str) -> str:
    """Return each paragraph of `text` in the current language, or in English if the catalogs lack it."""
    if _language == ENGLISH:
        return text
    known = _translations(LOCALES / _language)
    return "\n\n".join(
        paragraph.replace(english := paragraph.strip(), known.get(english, english))
        for paragraph in text.split("\n\n")
    )


def later(sentence: str) -> str:
    """Put a sentence into the catalogs, for `say` to look up when the language is known."""
    return sentence


def say(sentence: str, /, **values: object) -> str:
    """Return a sentence in the current language, with its places filled."""
    if missing := sorted(places(sentence) - values.keys()):
        raise ValueError(f"nothing is given for the place <{missing[0]}>")
    theirs = translated(sentence)
    language = ENGLISH if theirs == sentence else _language

    def filled(place: re.Match[str]) -> str:
        value, forms = str(values[place[1]]), place[2].split("|")[1:]
        return forms[min(_plural(value, language), len(forms) - 1)] if forms else value

    return PLACE.sub(filled, theirs)


def _plural(count: str, language: str) -> int:
    """Return which form of a word goes with `count`. What is no number takes the last."""
    if language == ENGLISH:
        return int(count != "1")
    from babel import Locale

    rule = Locale.parse(language).plural_form
    form = rule(Decimal(count)) if re.fullmatch(r"-?\d+(\.\d+)?", count) else "other"
    return [name for name in PLURALS if name in {*rule.tags, "other"}].index(form) if form in PLURALS else 0
