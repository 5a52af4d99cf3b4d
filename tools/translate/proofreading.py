"""Doubts about a translation: a term that is not the glossary's, and words that hunspell does not know."""

import re
import shutil
import subprocess
from collections.abc import Iterable, Iterator
from pathlib import Path

from babel.core import get_global

from rbflib.teaching import language as lookup
from tools import ROOT
from tools.translate import words_only
from tools.translate.glossary import GLOSSARY, column_of, folded, rows_of

WORD = re.compile(r"[^\W\d_]{3,}")
OWN_WORDS = "words.txt"  # beside the catalogs: right words that the dictionary lacks, one on a line


def with_country(language: str) -> str:
    """Return "el_GR" for "el": dictionaries and JupyterLab's language packs are named so."""
    return f"{language}_{get_global('likely_subtags')[language].split('_')[-1]}"


def glossary_terms(language: str, root: Path = ROOT) -> dict[str, list[str]]:
    """Return the terms for each English one, from the glossary's column for this language, if it has one."""
    rows, column = rows_of((root / GLOSSARY).read_text(encoding="utf-8-sig")), column_of(language)
    return {row["English"]: row[column].replace("*", "").split(";") for row in rows if column in row}


def _folded(text: str) -> str:
    return folded(text.casefold().replace("ą", "ę"))  # błąd, but błędu


def _holds(text: str, term: str) -> bool:
    """Whether a text has each word of a term in some form, which is to say its first letters."""
    words = WORD.findall(_folded(re.sub(r"\(.*?\)", "", term)))
    return all(word[: max(2, min(len(word) - 3, 7))] in _folded(text) for word in words)


def missed_terms(english: str, theirs: str, terms: dict[str, list[str]]) -> Iterator[str]:
    """Yield the glossary's terms that the English has and the translation lacks. The longest term counts."""
    rest = words_only(english).casefold()
    for term in sorted(terms, key=len, reverse=True):
        if (name := re.sub(r" *\(.*?\)", "", term).casefold()) in rest:
            rest, found = re.subn(rf"(?<![\w-]){re.escape(name)}(e?s)?(?![\w-])", " ", rest)
            if found and not any(_holds(theirs, option) for option in terms[term]):
                yield f"the glossary has {';'.join(terms[term])} for {term}"


def words_of(text: str) -> set[str]:
    return set(WORD.findall(words_only(lookup.PLACE.sub(lambda place: place[2] or place[0], text))))


def misspelt(words: Iterable[str], language: str) -> set[str] | None:
    """Return the words that are in neither the dictionary nor OWN_WORDS, or None if hunspell cannot say."""
    own = lookup.LOCALES / language / OWN_WORDS
    known = set(own.read_text(encoding="utf-8-sig").casefold().split()) if own.exists() else set()
    if not (hunspell := shutil.which("hunspell")):
        return None
    asked = "\n".join(word for word in words if word.casefold() not in known)
    command = [hunspell, "-l", "-i", "utf-8", "-d", with_country(language)]
    run = subprocess.run(
        command, input=asked, capture_output=True, encoding="utf-8", env={"LC_ALL": "C.UTF-8"}
    )
    return None if run.returncode else set(run.stdout.split())
