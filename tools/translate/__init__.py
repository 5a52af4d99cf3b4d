"""Translation: English is the only source, and an edition is built from it and the catalogs in locales/.

prose and code cut a text into pieces, and put it together again from their translations. units says which
sources make up each catalog, and catalogs reads and writes them. checks holds what a translation must keep,
and proofreading looks at its terms and its spelling. See docs/languages.md.
"""

import re
from collections.abc import Callable
from dataclasses import dataclass
from enum import Enum
from pathlib import PurePosixPath
from typing import TypeAlias


class Kind(Enum):
    PROSE = "text"
    FORMULA = "words in a formula"
    COMMENT = "comment"
    STRING = "string"
    KEY = "string that must differ from the others"
    SENTENCE = "sentence of a program"


@dataclass(frozen=True)
class Piece:
    """What is translated as one. `note` tells the translator where it stands, or what its places hold."""

    english: str
    kind: Kind
    note: str = ""


# One walk over a source serves both to collect its pieces and to replace them.
Translate: TypeAlias = Callable[[Piece], str]

CODE_SPAN = re.compile(r"``.+?``|`[^`]+`")
FORMULA = re.compile(r"\$\$.+?\$\$|(?<!\\)\$[^$]+\$", re.DOTALL)
FORMULA_WORDS = re.compile(r"(?<=\\text\{)[^{}]*(?=\})")
ADDRESS = re.compile(r"(?<=\]\()[^)\s]+(?=\))|https?://[^\s)>]+")
TAG = re.compile(r"</?\w+(?: [^<>]*)?>|\{\w*\}")  # HTML, or a place
NAME = re.compile(r"[\w./]*[A-Za-z]_\w[\w/]*(?:\.\w+)*|[\w/]+\.(?:py|csv|ipynb|zip|toml)\b", re.ASCII)
WORD = re.compile(r"\b(?:[A-Za-z][a-z]{2,}|HERE|(?i:an|as|at|by|if|in|is|no|of|on|or|so|to|up))\b", re.ASCII)
FUNCTIONS = {"exp", "log", "max", "min", "sin", "cos", "tanh", "sqrt", "rbflib"}


def unit_of(source: str) -> str:
    """Return the unit of a notebook, a deck or a page, which is given by its path."""
    path = PurePosixPath(source)
    if re.match(r"\d\d_", path.name):
        return f"{'deck' if path.suffix == '.md' else 'lesson'}-{path.name[:2]}"
    return found[0] if (found := re.match(r"hw\d\d|formulas|glossary", path.name)) else "pages"


def words_only(text: str) -> str:
    """Return a text without its code, formulas, addresses and places. Words within a formula stay."""
    text = FORMULA.sub(
        lambda found: f" {' '.join(FORMULA_WORDS.findall(found[0]))} ", CODE_SPAN.sub(" ", text)
    )
    return NAME.sub(" ", TAG.sub(" ", ADDRESS.sub(" ", text)))


def has_words(text: str) -> bool:
    return not FUNCTIONS.issuperset(WORD.findall(words_only(text)))


def swap(text: str, kind: Kind, translate: Translate, note: str = "") -> str:
    """Return `text` translated, if it has words, with the spaces around it as they were."""
    english = text.strip()
    return text.replace(english, translate(Piece(english, kind, note))) if has_words(english) else text
