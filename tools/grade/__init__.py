"""The parts of `python start.py grade`, in the order of their work.

download copies the files, people says whose they are, and submissions reads them. answers finds each
exercise's code, with the help of statements, and flags looks at that code. written finds the answers in
prose. scoring examines each answer in a process, which process watches from outside, warm prepares, inside
runs, and sandbox confines. copying compares the answers by their runs. report puts it all into rows for
tools.gradebook, and batch holds the steps together.
"""

import hashlib
import json
import sqlite3
import sys
from dataclasses import asdict, dataclass
from typing import NoReturn


class Refusal(Exception):
    """Why a file, or the whole class, cannot be graded, in words for the lecturer."""


FAILURES = (Refusal, OSError, sqlite3.Error)


@dataclass(frozen=True)
class Limits:
    seconds: int = 30  # of processor time for one cell, so that a busy machine fails nobody
    megabytes: int = 2000
    confined: bool = True


def tell(line: str) -> None:
    """Print a line. A student's name may hold characters that would steer the terminal."""
    print("".join(letter if letter.isprintable() else "?" for letter in line), flush=True)


def stop(cause: Exception) -> NoReturn:
    advice = ". If a spreadsheet has the file open, close it." * isinstance(cause, PermissionError)
    place = "marks.sqlite cannot be used: " * isinstance(cause, sqlite3.Error)
    print(f"Stopped: {place}{cause}{advice}", file=sys.stderr)
    sys.exit(1)


def digest(value: object) -> str:
    """Return a short name for bytes, or for plain values and dataclasses, that is the same in every run."""
    content = value if isinstance(value, bytes) else json.dumps(value, default=asdict).encode()
    return hashlib.sha256(content).hexdigest()[:16]
