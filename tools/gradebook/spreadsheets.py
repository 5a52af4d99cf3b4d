"""Write tables that spreadsheets open rightly, and read what they save."""

import csv
import io
import re
import unicodedata
from collections.abc import Callable, Sequence
from pathlib import Path

from tools.grade import Refusal

Value = str | float | None


def in_both_dialects(path: Path, table: Sequence[Sequence[Value]]) -> dict[Path, bytes]:
    """Return two files: where the decimal mark is a comma, Excel splits a CSV file at semicolons."""
    dialects = ((path, ",", "."), (path.with_stem(f"{path.stem}-semicolon"), ";", ","))
    return {
        name: as_csv([[_cell(value, mark) for value in row] for row in table], delimiter)
        for name, delimiter, mark in dialects
    }


def as_csv(rows: list[list[str]], delimiter: str = ",", encoding: str = "utf-8-sig") -> bytes:
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter).writerows(rows)
    return text.getvalue().encode(encoding, errors="replace")


def _cell(value: Value, decimal_mark: str) -> str:
    if value is None or isinstance(value, str):
        return as_text(value or "")
    return f"{value:g}".replace(".", decimal_mark)


def as_text(text: str) -> str:
    """Put an apostrophe before what would be a formula, also where the wrong delimiter would start a cell."""
    return re.sub(r"""(^|[;,\t\r\n])(?=[\s"]*[=+@-])""", r"\1'", text)


def read_rows(name: object, text: str, is_typical: Callable[[list[str]], bool]) -> list[list[str]]:
    """Return a file's rows, split at the delimiter with which most are typical. If none is, no rows."""
    if "\0" in text:
        raise Refusal(f"{name} is not plain CSV. Save it as CSV UTF-8.")
    text = unicodedata.normalize("NFC", text).replace("\xa0", " ")
    try:
        readers = (csv.reader(io.StringIO(text, newline=""), delimiter=mark) for mark in ",;\t")
        tables = [[[cell.strip() for cell in row] for row in reader] for reader in readers]
    except csv.Error as cause:
        raise Refusal(f"{name} cannot be read as CSV: {cause}.") from None
    rows = max(tables, key=lambda table: sum(map(is_typical, table)))
    return rows if any(map(is_typical, rows)) else []


def read_table(path: Path, key: str) -> dict[int, dict[str, str]]:
    """Return each row's filled cells by their column's name, under the row's number."""
    # Keys and marks are ASCII, so it does no harm if a spreadsheet has spoiled the names.
    text = path.read_bytes().decode("utf-8-sig", errors="surrogateescape")
    lines = read_rows(path, text, lambda cells: key in map(str.lower, cells))
    start = next((n for n, cells in enumerate(lines) if key in map(str.lower, cells)), None)
    if start is None:
        raise Refusal(f"{path} has no column named {key}, which says whose each row is. Put it back.")
    header = [name.lower() for name in lines[start]]
    if twice := {name for name in header if name and header.count(name) > 1}:
        raise Refusal(f"{path} has two columns named {min(twice)}. Rename one.")
    return {
        number: {name: cell for name, cell in zip(header, line, strict=False) if cell}
        for number, line in enumerate(lines[start:], start + 1)
        if key not in map(str.lower, line)
    }


def number_in(text: str) -> float | None:
    """Read 1.5 or 1,5. Marks are small, so neither sign ever groups thousands."""
    is_number = re.fullmatch(r"[0-9]+[.,]?[0-9]*|[.,][0-9]+", text.strip())
    return float(text.replace(",", ".")) if is_number else None
