"""The glossary, which has a column of terms for each language that has fixed them."""

import re
import unicodedata

from babel import Locale

from rbflib.teaching.language import current_language, say
from tools.translate import Translate
from tools.translate.prose import translate_prose

GLOSSARY = "notebooks/glossary.md"
TABLE = re.compile(r"(?m)((?:^\|.*\n?)+)")


def folded(text: str) -> str:
    """Return a text in lower case, and without its accents."""
    letters = unicodedata.normalize("NFD", text.casefold())
    return "".join(letter for letter in letters if not unicodedata.combining(letter))


def rows_of(glossary: str) -> list[dict[str, str]]:
    """Return the table's rows, each by the names of the columns."""
    lines = [line.strip()[1:-1] for line in glossary.splitlines() if line.startswith("|")]
    heading, _, *rows = (
        [cell.strip() for cell in line.split(" | " if " " in line else "|")] for line in lines
    )
    return [dict(zip(heading, row, strict=True)) for row in rows]


def column_of(language: str) -> str:
    return str(Locale.parse(language).get_language_name("en"))


def translate_glossary(glossary: str, translate: Translate) -> str:
    """Return the glossary for the current language: its own terms first, in their order."""
    before, table, after = TABLE.split(glossary, maxsplit=1)
    before, column = translate_prose(before, translate), column_of(current_language())
    rows = [
        [
            row.get(column, row["English"]),
            row["English"],
            translate_prose(row["Meaning"], translate),
            row["Lesson"],
        ]
        for row in rows_of(table)
    ]
    rows.sort(key=lambda row: folded(row[0].strip("*")))
    heading = [say("Term"), say("In English"), say("Meaning"), say("Lesson")]
    lines = "".join(f"| {' | '.join(row)} |\n" for row in [heading, [":--"] * 4, *rows])
    return before + lines + translate_prose(after, translate)
