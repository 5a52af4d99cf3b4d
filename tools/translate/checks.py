"""What a translation must keep. One that fails a check is never shown: its English is."""

import re
import string
from collections import Counter
from collections.abc import Iterator

from rbflib.teaching.language import PLACE
from tools.translate import ADDRESS, CODE_SPAN, FORMULA, FORMULA_WORDS, NAME, TAG, Kind, Piece
from tools.translate.prose import BLOCK

NUMBER = re.compile(r"(?:(?<![\w)])[-−](?=\d))?\d+(?:[.,]\d+)*")
ENGLISH_THOUSANDS = re.compile(r"(?<![\d.])[1-9]\d{0,2}(?:,\d{3})+\b")
LINE_MARK = re.compile(r"(?m)^(?:#+|-) ")
SPACED_THOUSANDS = re.compile(r"(?<![\d.])\d{1,3}(?:[ \xa0\u202f]\d{3})+\b")


def _fixed_parts(text: str) -> tuple[dict[str, set[str]], str]:
    """Return what a text holds besides words and numbers, by kind, and the rest of it."""
    parts = {}
    text = PLACE.sub(lambda place: f" {place[2].replace('|', ' ')} " if place[2] else place[0], text)
    patterns = {"code": CODE_SPAN, "formula": FORMULA, "link": ADDRESS, "place or tag": TAG, "name": NAME}
    for kind, pattern in patterns.items():
        found = [FORMULA_WORDS.sub(_without_words, it) for it in pattern.findall(text)]
        parts[kind] = {" ".join(it.replace("{,}", r"\,").split()) for it in found}
        text = pattern.sub(" ", text)
    return parts, text


def _without_words(words: re.Match[str]) -> str:
    return "".join(re.findall(r"[\d\\$%#&^_]", words[0])) or "…"


def _digits(number: re.Match[str]) -> str:
    return re.sub(r"\D", "", number[0])


def _numbers(text: str) -> set[str]:
    return {number.replace("−", "-") for number in NUMBER.findall(text)}


def _layout(text: str) -> list[str | None]:
    return [
        block.lastgroup if block[0] == block[block.lastgroup or 0] else None for block in BLOCK.finditer(text)
    ]


def faults(piece: Piece, theirs: str) -> Iterator[str]:
    """Yield each way in which a translation changes more than the words."""
    if theirs == piece.english:
        return
    (ours, our_rest), (parts, rest) = _fixed_parts(piece.english), _fixed_parts(theirs)
    ours["number"] = _numbers(ENGLISH_THOUSANDS.sub(_digits, our_rest))
    joined = _numbers(SPACED_THOUSANDS.sub(_digits, rest))
    parts["number"] = joined if joined == ours["number"] else _numbers(rest)
    for kind in ours:
        yield from (f"it lacks the {kind} {part}" for part in sorted(ours[kind] - parts[kind]))
        yield from (f"it adds the {kind} {part}" for part in sorted(parts[kind] - ours[kind]))
    counted = {name for name, forms in PLACE.findall(theirs) if forms}
    if counted and (
        piece.kind is not Kind.SENTENCE or not counted <= set(dict(PLACE.findall(piece.english)))
    ):
        yield "only a place in angle brackets that the English has can take plural forms"
    signs = "{}$`" + {Kind.FORMULA: "\\%#&^_", Kind.PROSE: "|" * piece.english.startswith("|")}.get(
        piece.kind, ""
    )
    yield from (
        f"it must have as many {sign} as the English"
        for sign in signs
        if our_rest.count(sign) != rest.count(sign)
    )
    if rest.count("**") % 2 != our_rest.count("**") % 2:
        yield "a ** lacks its partner"
    if piece.kind is Kind.PROSE and (
        theirs.count("\n") > piece.english.count("\n")
        or (_layout(theirs) != _layout(piece.english) and piece.note not in ("heading", "summary"))
    ):
        yield "it must stay one line, and must not start as a list, a heading or a table does"
    if piece.kind is Kind.SENTENCE and LINE_MARK.findall(theirs) != LINE_MARK.findall(piece.english):
        yield "it must keep the marks of its headings and its list"
    if piece.kind is Kind.COMMENT and re.search(r"(?m)^[#@]|(BEGIN|END) (SOLUTION|HIDDEN)", theirs):
        yield "it would be taken for a directive"
    if piece.kind in (Kind.STRING, Kind.KEY) and piece.note and _fields(theirs) != _fields(piece.english):
        yield "each place in braces must stand in it once"


def _fields(template: str) -> Counter[object] | None:
    try:
        return Counter(
            tuple(field) for _, *field in string.Formatter().parse(template) if field[0] is not None
        )
    except ValueError:
        return None
