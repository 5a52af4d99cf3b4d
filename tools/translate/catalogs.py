"""The gettext catalogs: locales/LANGUAGE/UNIT.po."""

import io
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from pathlib import Path

from babel.messages.catalog import Catalog
from babel.messages.pofile import PoFileError, write_po

from rbflib.teaching import language as lookup
from tools.translate import Kind, Piece, Translate
from tools.translate.checks import faults

# With no dates in it, a catalog changes only when a piece does.
HEADER = """\
# Model-translated, and not yet checked by a native speaker. See docs/languages.md.
msgid ""
msgstr ""
"Language: {language}\\n"
"MIME-Version: 1.0\\n"
"Content-Type: text/plain; charset=UTF-8\\n"
"Content-Transfer-Encoding: 8bit\\n"

"""


@dataclass
class Entry:
    """A piece's translation. If it is stale, `was` has the English that it was made for."""

    piece: Piece
    theirs: str = ""
    was: str = ""

    @property
    def is_done(self) -> bool:
        return bool(self.theirs) and not self.was


def catalog_path(unit: str, language: str) -> Path:
    return lookup.LOCALES / language / f"{unit}.po"


def _stored(path: Path) -> dict[str, tuple[str, str]]:
    """Return each translation in a file by its English, with the earlier English if it is marked as fuzzy."""
    if not path.exists():
        return {}
    try:
        messages = lookup.read_messages(path)
    except (PoFileError, UnicodeDecodeError) as cause:
        raise ValueError(f"{path} is not a gettext catalog in UTF-8: {cause}") from None
    return {
        str(it.id): (str(it.string).strip(), (" ".join(it.user_comments) or str(it.id)) if it.fuzzy else "")
        for it in messages
    }


def translator(unit: str, language: str) -> Translate:
    """Return the lookup of a unit. What is missing, stale or faulty stays English."""
    known = {
        english: theirs for english, (theirs, was) in _stored(catalog_path(unit, language)).items() if not was
    }
    keys: dict[str, str] = {}

    def translate(piece: Piece) -> str:
        theirs = known.get(piece.english, piece.english)
        is_taken = piece.kind is Kind.KEY and keys.setdefault(theirs, piece.english) != piece.english
        return piece.english if is_taken or any(faults(piece, theirs)) else theirs

    return translate


def check_sentences(language: str) -> None:
    """Raise ValueError if a program's sentence has a faulty translation. `say` checks only places."""
    for path in (
        path for name in lookup.FOR_PROGRAMS for path in sorted((lookup.LOCALES / language).glob(name))
    ):
        for english, (theirs, was) in _stored(path).items():
            if not was and (fault := next(faults(Piece(english, Kind.SENTENCE), theirs), None)):
                raise ValueError(
                    f"locales/{language}/{path.name} has a faulty translation of {english!r}: {fault}"
                )


def entries(pieces: Iterable[Piece], unit: str, language: str) -> list[Entry]:
    """Return a unit's entries. A piece whose English has changed keeps its old translation, as stale."""
    stored = _stored(catalog_path(unit, language))
    found = [Entry(piece, *stored.get(piece.english, ("", ""))) for piece in pieces]
    unused = {_words(old): old for old in sorted(stored.keys() - {entry.piece.english for entry in found})}
    for entry in found:
        if not entry.theirs and (near := get_close_matches(_words(entry.piece.english), unused, 1, 0.5)):
            old = unused[near[0]]
            entry.theirs, entry.was = stored[old][0], stored[old][1] or old
    return found


def _words(text: str) -> Sequence[str]:
    """In a text of 200 letters, difflib would pass over every common one, and miss a near copy."""
    return tuple(re.findall(r"\w+", text.lower()))


def unit_faults(found: list[Entry]) -> Mapping[str, list[str]]:
    """Return the faults of a unit's translations, by their English."""
    done = [entry for entry in found if entry.is_done]
    keys = {entry.theirs: entry.piece.english for entry in done if entry.piece.kind is Kind.KEY}
    result = {entry.piece.english: list(faults(entry.piece, entry.theirs)) for entry in done}
    for entry in done:
        if entry.piece.kind is Kind.KEY and (twin := keys[entry.theirs]) != entry.piece.english:
            result[entry.piece.english].append(f"the program must be able to tell it from that of {twin!r}")
    return {english: reasons for english, reasons in result.items() if reasons}


def write_catalog(found: list[Entry], unit: str, language: str) -> None:
    catalog, content = Catalog(), io.BytesIO()
    for entry in found:
        piece = entry.piece
        note = ", ".join(filter(None, [piece.kind.value * (piece.kind is not Kind.PROSE), piece.note]))
        message = catalog.add(
            piece.english,
            entry.theirs,
            auto_comments=[note] if note else [],
            user_comments=[" ".join(entry.was.split())] if entry.was else [],
        )
        message.flags = {"fuzzy"} if entry.was else set()  # Babel would take any % for a format
    write_po(content, catalog, width=0, omit_header=True)
    path = catalog_path(unit, language)
    draft = path.with_name(f".{path.name}.tmp")
    draft.write_bytes(HEADER.format(language=language).encode() + content.getvalue().rstrip() + b"\n")
    draft.replace(path)
