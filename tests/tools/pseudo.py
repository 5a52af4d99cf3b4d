"""A made-up translation of any piece: each Latin letter of its words becomes a Cyrillic one."""

import re
import string

from tools.translate import ADDRESS, CODE_SPAN, FORMULA, NAME, TAG
from tools.translate.catalogs import Entry, write_catalog
from tools.translate.units import pieces, units

LANGUAGE = "bg"
CYRILLIC = "абцдефгхийклмнопярстувшжъз"
LETTERS = str.maketrans(string.ascii_letters, CYRILLIC + CYRILLIC.upper())
FIXED = "|".join(pattern.pattern for pattern in (CODE_SPAN, FORMULA, ADDRESS, TAG))


def _respelt(words):
    return re.sub(r"(?<=[1-9]),(?=\d{3}\b)|(?<=\d0),(?=\d{3}\b)", "", words).translate(LETTERS)


def pseudo(piece):
    parts = re.split(rf"(?s)({FIXED}|(?a:{NAME.pattern})|<\w+(?=\|))", piece.english)
    return "".join(part if place % 2 else _respelt(part) for place, part in enumerate(parts))


def write_pseudo_catalogs(*names):
    for unit, paths in units().items():
        if not names or unit.startswith(names):
            write_catalog([Entry(piece, pseudo(piece)) for piece in pieces(paths)], unit, LANGUAGE)
