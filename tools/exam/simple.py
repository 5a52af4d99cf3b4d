"""A question that needs no Python: a TOML file. docs/questions.md describes it."""

import base64
import mimetypes
import re
import tomllib
from collections.abc import Callable
from decimal import Decimal
from functools import partial
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from rbflib.teaching.practice.concepts import concept
from rbflib.teaching.practice.dice import Dice
from rbflib.teaching.practice.question import Choice, Count, Number, Part, Question, Template, Written
from rbflib.teaching.practice.verdict import read_number
from rbflib.teaching.practice.writing import say
from tools.translate import Translate
from tools.translate.units import translate_question

MAX_PICTURE_BYTES = 500_000  # a picture is repeated in every paper, and in the bank
PICTURE = re.compile(r"(!\[[^\]]*\])\(([^)]+)\)")
TEXT, WHOLE, NUMBER = (str,), (int,), (int, Decimal, str)
KINDS: dict[tuple[type, ...], str] = {
    TEXT: "text in quotes",
    WHOLE: "a whole number",
    NUMBER: "a number",
    (list,): "a list in square brackets",
    (dict,): "a table",
}
HEADING = {"lesson": WHOLE, "title": TEXT}
# The keys that each kind of part needs, and then those that it may have. Its first key tells it apart.
PARTS: dict[str, tuple[dict[str, Any], dict[str, Any]]] = {
    "answer": ({"answer": NUMBER}, {"mistakes": (dict,)}),
    "count": ({"count": NUMBER}, {"mistakes": (dict,)}),
    "right": ({"right": TEXT, "wrong": (list,)}, {}),
    "model": ({"model": TEXT, "scheme": (list,)}, {}),
}


def read_simple(path: Path, translate: Translate | None = None) -> Template:
    """Return the file's question, under the file's name. Raise ValueError with the cause if it is faulty."""
    content = _parsed(path.read_text(encoding="utf-8-sig"))
    content = translate_question(content, translate) if translate else content
    name = re.sub(r"^\d\d-", "", path.stem)
    if "true" in content or "false" in content:
        _check(content, HEADING | {"text": TEXT, "true": (dict,), "false": (dict,)}, {})
        true, false = content["true"], content["false"]
        for statements in (true, false):
            _check(statements, dict.fromkeys(statements, TEXT), {})
        if not true or len(false) < 3 or true.keys() & false.keys():
            raise ValueError("it needs a statement under [true], and three others under [false]")
        return concept(name, content["lesson"], content["title"], content["text"], true, false)
    optional = {"text": TEXT, "solution": TEXT, "numbers": (dict,)}
    _check(content, HEADING | {"minutes": WHOLE, "part": (list,)}, optional)
    writers = [partial(_question, content, path.parent, numbers) for numbers in _sets(content)]
    for writer in writers:  # a fault in any set of numbers shows now, and not by the luck of a draw
        writer(Dice())
    return Template(
        name,
        content["lesson"],
        content["title"],
        content["minutes"],
        lambda dice: writers[dice.below(len(writers))](dice),
    )


def _parsed(source: str) -> dict[str, Any]:
    # Between double quotes, TOML would silently read \frac as a form feed and "rac". No escape starts with
    # \?, so this trial fails on the line where a TeX command stands between them.
    trial = re.sub(r"\\\\|(\\)(?=[A-Za-z])", lambda found: r"\?" if found[1] else found[0], source)
    try:
        tomllib.loads(trial)
    except tomllib.TOMLDecodeError as fault:
        advice = "put text that has a backslash between single quotes, and not double ones"
        cause = advice if "'\\'" in str(fault) else "it is not TOML"
        raise ValueError(f"{cause}: {fault}") from None
    return tomllib.loads(source, parse_float=Decimal)


def _check(table: dict[str, Any], needed: dict[str, Any], optional: dict[str, Any]) -> None:
    known = needed | optional
    for key, value in table.items():
        if key not in known:
            raise ValueError(f"'{key}' is not one of the keys {', '.join(known)}")
        if type(value) not in known[key]:
            raise ValueError(f"'{key}' must be {KINDS[known[key]]}")
    if missing := [key for key in needed if key not in table]:
        raise ValueError(f"'{missing[0]}' is missing")


def _sets(content: dict[str, Any]) -> list[dict[str, str]]:
    """Return the sets of numbers that variants choose from. Each number is shown as it was typed."""
    columns = content.get("numbers", {})
    _check(columns, dict.fromkeys(columns, (list,)), {})
    if len(set(map(len, columns.values()))) > 1 or [] in columns.values():
        raise ValueError("the lists under [numbers] must be equally long, and not empty")
    return [
        dict(zip(columns, map(str, row), strict=True)) for row in zip(*columns.values(), strict=True)
    ] or [{}]


def _question(content: dict[str, Any], folder: Path, numbers: dict[str, str], dice: Dice) -> Question:
    def filled(text: object) -> str:
        return PICTURE.sub(partial(_embedded, folder), say(str(text), **numbers)).strip()

    parts = []
    for place, part in enumerate(content["part"], start=1):
        try:
            parts.append(_part(part, filled, dice))
        except ValueError as cause:
            raise ValueError(f"in part {place}, {cause}") from None
    steps = [filled(content["solution"])] if "solution" in content else []
    return Question(filled(content.get("text", "")), parts, steps)


def _part(part: Any, filled: Callable[[object], str], dice: Dice) -> Part:
    kind = next((kind for kind in PARTS if isinstance(part, dict) and kind in part), None)
    if kind is None:
        raise ValueError(f"one of the keys {', '.join(PARTS)} is needed")
    _check(part, {"asks": TEXT} | PARTS[kind][0], PARTS[kind][1])
    asks = filled(part["asks"])
    if kind == "model":
        if not all(type(step) is list and list(map(type, step)) == [int, str] for step in part["scheme"]):
            raise ValueError("each step of 'scheme' must have whole points and a text, as in [2, 'A graph.']")
        return Written(asks, filled(part["model"]), [(points, filled(why)) for points, why in part["scheme"]])
    if kind == "right":
        right, wrong = filled(part["right"]), list(map(filled, part["wrong"]))
        if right in wrong:
            raise ValueError("the right option is among the wrong ones too")
        return Choice(asks, {o: None if o == right else "" for o in dice.shuffled([right, *wrong])})

    def number(value: object) -> Decimal:
        if (read := read_number(filled(value))) is None:
            raise ValueError(f"'{filled(value)}' is not a number")
        return read

    mistakes = {filled(advice): number(value) for advice, value in part.get("mistakes", {}).items()}
    found = (Number if kind == "answer" else Count)(asks, number(part[kind]), mistakes)
    if not found.is_fair():
        raise ValueError("the answer and the mistakes must lie at least 0.025 apart")
    return found


def _embedded(folder: Path, picture: re.Match[str]) -> str:
    path = folder / unquote(picture[2])
    kind, _ = mimetypes.guess_type(path)
    if not (
        kind in ("image/png", "image/jpeg") and path.is_file() and path.stat().st_size <= MAX_PICTURE_BYTES
    ):
        raise ValueError(f"{picture[2]} must be a PNG or JPEG file of at most 500 kB, beside this one")
    return f"{picture[1]}(data:{kind};base64,{base64.b64encode(path.read_bytes()).decode()})"
