"""Read the cells of a submitted file. Stored outputs and the kernel's name are never read."""

import json
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from rbflib.teaching.language import say
from tools.colab import as_on_a_laptop
from tools.grade import Refusal
from tools.homework import masters

MAX_MEGABYTES = 20
MAX_CELLS, MAX_CODE_CHARACTERS = 1000, 300_000


@dataclass(frozen=True)
class Cell:
    kind: str
    source: str
    id: str = ""
    grade_id: str = ""
    pictures: tuple[tuple[str, str], ...] = ()  # the type and the base64 of each attachment


@dataclass(frozen=True)
class Submission:
    cells: list[Cell]
    set_name: str = ""  # what its metadata says


def read_submission(path: Path, suffix: str = "") -> Submission:
    """Read a notebook, whatever its `suffix` was, or raise a Refusal that names the cause."""
    if not path.is_file():
        raise Refusal(say("unreadable: a link, or a file or folder that may not be opened"))
    if (size := path.stat().st_size) > MAX_MEGABYTES * 10**6:
        raise Refusal(
            say(
                "too large: <size> MB, and the limit is <most> MB",
                size=round(size / 10**6, 1),
                most=MAX_MEGABYTES,
            )
        )
    content = path.read_bytes()
    if not content.strip():
        raise Refusal(say("the file is empty"))
    try:
        return from_json(json.loads(content))
    except (ValueError, RecursionError) as cause:
        if not re.search(rb'"(cells|nbformat)"', content[:1000]) or content.startswith(b"PK"):
            foreign = say("not a notebook but a <suffix> file", suffix=suffix)
            raise Refusal(say("not a notebook") if suffix.lower() in ("", ".ipynb") else foreign) from None
        if isinstance(cause, UnicodeDecodeError) and cause.end < len(content):
            raise Refusal(say("damaged: it is not saved as UTF-8")) from None
        if isinstance(cause, json.JSONDecodeError):
            raise Refusal(say("cut short or damaged at line <line>", line=cause.lineno)) from None
        raise Refusal(say("cut short or damaged")) from None


def from_json(notebook: Any) -> Submission:
    """Take what grading needs, and no more: nbformat would reject a notebook for a fault anywhere in it."""
    cells = _entry(notebook, "cells")
    if not isinstance(cells, list):
        raise Refusal(say("not a notebook: it has no list of cells"))
    if len(cells) > MAX_CELLS:
        raise Refusal(say("too large: more than <most> cells", most=MAX_CELLS))
    version = _entry(notebook, "metadata", masters.KEY, "format")
    if isinstance(version, int) and version > masters.FORMAT:
        raise Refusal(say("from a newer release of the course"))
    found = [
        Cell(
            _text(_entry(cell, "cell_type")),
            as_on_a_laptop(_text(_entry(cell, "source")).replace("\r\n", "\n").strip("\n")),
            _text(_entry(cell, "id")),
            _text(_entry(cell, "metadata", "nbgrader", "grade_id")),
            _pictures(_entry(cell, "attachments")),
        )
        for cell in cells
    ]
    if sum(len(cell.source) for cell in found if cell.kind == "code") > MAX_CODE_CHARACTERS:
        raise Refusal(say("too large: more than <most> characters of code", most=MAX_CODE_CHARACTERS))
    return Submission(found, _text(_entry(notebook, "metadata", masters.KEY, "set")))


def _entry(value: Any, *keys: str) -> Any:
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value


def _text(value: Any) -> str:
    lines = value if isinstance(value, list) else [value]
    return "".join(line for line in lines if isinstance(line, str)).encode(errors="replace").decode()


def _pictures(attachments: Any) -> tuple[tuple[str, str], ...]:
    return tuple(
        (kind, data)
        for attachment in (attachments.values() if isinstance(attachments, dict) else ())
        for kind in ("image/png", "image/jpeg", "image/gif", "image/webp")
        if (data := _text(_entry(attachment, kind)))
    )
