"""Merge a corrected notebook into the one that a student has worked in, cell by cell.

A notebook carries a record of the cells that it was handed out with. The record is saved with the cells, so
it stays true of a file that was restored from a backup, or saved from a window that was open all the while.
"""

import hashlib
import json
import uuid
from dataclasses import dataclass
from typing import Any

RECORD = "rbf_cells"  # our entry in a notebook's metadata

Cell = dict[str, Any]
Notebook = dict[str, Any]
Record = list[str]  # a line for each cell, in order: its fingerprint, a space and its name


@dataclass(frozen=True)
class Merged:
    notebook: Notebook
    taken: int  # cells that were corrected, added or removed
    refused: list[str]  # a sentence for each correction that was not made


def fingerprint(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:12]


def as_bytes(notebook: Notebook) -> bytes:
    """Return the file as Jupyter would write it."""
    text = json.dumps(notebook, indent=1, sort_keys=True, ensure_ascii=False) + "\n"
    return text.encode(errors="backslashreplace")


def _text(cell: Cell) -> str:
    return "\n".join(line.rstrip() for line in "".join(cell["source"]).strip("\r\n").splitlines())


def _fingerprint(cell: Cell) -> str:
    return fingerprint(json.dumps([cell["cell_type"], _text(cell)]).encode())


def _name(cell: Cell) -> str:
    """An answer or a check is known by its grade id, which outlives its cell's id."""
    return cell.get("metadata", {}).get("nbgrader", {}).get("grade_id") or cell.get("id", "")


def record_of(notebook: Notebook) -> Record:
    return [f"{_fingerprint(cell)} {_name(cell)}" for cell in notebook["cells"]]


def _by_name(record: Record) -> dict[str, str]:
    return {name: mark for mark, name in (line.split(" ", 1) for line in record)}


def with_record(content: bytes) -> bytes:
    """Return a notebook's file, ready to be handed out."""
    notebook = json.loads(content)
    notebook["metadata"].setdefault(RECORD, record_of(notebook))
    return as_bytes(notebook)


def _named(cells: list[Cell], old: dict[str, str], new: list[Cell]) -> dict[str, Cell]:
    """Return the student's cells in order, each under the name that it was handed out with, or a new one."""
    by_id = {cell.get("id"): _name(cell) for cell in new}
    names = [_name(cell) if _name(cell) in old else by_id.get(cell.get("id"), _name(cell)) for cell in cells]
    moved = {mark: name for name, mark in old.items() if name not in names}  # pasting gives a cell a new id
    named: dict[str, Cell] = {}
    for name, cell in zip(names, cells, strict=True):
        if name not in old and name not in by_id.values():
            name = moved.pop(_fingerprint(cell), name)
        named[name if name and name not in named else uuid.uuid4().hex] = cell
    return named


def _woven(first: list[str], second: list[str]) -> list[str]:
    """Return `first`, with each name that only `second` has placed after the one that it follows there."""
    woven, place = list(first), 0
    for name in second:
        if name not in woven:
            woven.insert(place, name)
        place = woven.index(name) + 1
    return woven


def _order(mine: list[str], old: list[str], new: list[str]) -> list[str]:
    """Keep the student's order, unless the lecturer has moved cells. A student's cell keeps the one above."""
    if [name for name in old if name in new] == [name for name in new if name in old]:
        return _woven(mine[::-1], new[::-1])[::-1]
    return _woven(new, mine)


def _quoted(cell: Cell) -> str:
    words = " ".join(_text(cell).split())
    return f'"{words[:50]}{"..." if len(words) > 50 else ""}"'


def merge(mine: Notebook, new: Notebook, earlier: list[Record]) -> Merged:
    """Return the student's notebook with the corrections in every cell that they have left alone.

    `earlier` has this notebook's records in the releases that stored none. Raises ValueError if the two
    notebooks have no cell in common.
    """
    own = record_of(mine)
    likeliest = max(earlier, key=lambda record: len(set(record) & set(own)), default=[])
    if (record := mine["metadata"].get(RECORD, likeliest)) == new["metadata"][RECORD]:
        return Merged(mine, 0, [])
    old, latest = _by_name(record), _by_name(new["metadata"][RECORD])
    if not _by_name(own).keys() & (old | latest):
        raise ValueError("it has no cell of the course's notebook")

    held, offered = _named(mine["cells"], old, new["cells"]), {_name(cell): cell for cell in new["cells"]}
    cells: list[Cell] = []
    taken, refused = 0, []
    for name in _order(list(held), list(old), list(offered)):
        cell, fresh = held.get(name), offered.get(name)
        found, wanted = cell and _fingerprint(cell), latest.get(name)
        if wanted not in (found, old.get(name)):  # the lecturer has changed, added or removed this cell
            if found == old.get(name):
                cell = fresh and {**fresh, "id": (cell or fresh).get("id")}
                taken += 1
            elif cell:
                refused.append(f"Cell {len(cells) + 1}, {_quoted(cell)}, stays as you changed it.")
            elif fresh:
                refused.append(f"The cell {_quoted(fresh)} stays deleted.")
        if cell:
            metadata = {**cell.get("metadata", {}), **(fresh["metadata"] if fresh else {})}
            cells.append({**cell, "id": cell.get("id") or uuid.uuid4().hex, "metadata": metadata})
    kernel = {key: value for key, value in mine["metadata"].items() if key == "kernelspec"}
    metadata = {**mine["metadata"], **new["metadata"], **kernel}
    return Merged({**new, "cells": cells, "metadata": metadata}, taken, refused)
