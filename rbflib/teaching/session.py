"""What a homework check can learn of the notebook that runs it: the cells that were run, and the text."""

import ast
import dis
import json
import os
import re
import sys
import warnings
from collections.abc import Callable
from enum import Enum
from pathlib import Path
from types import CodeType
from typing import Any

from rbflib.teaching.language import later, say

PLACEHOLDER = later("YOUR ANSWER HERE")


class Written(Enum):
    FILLED = later("written answer: filled in, for the lecturer to mark")
    BLANK = later("written answer: its cell is blank")
    UNKNOWN = later("written answer: cannot tell whether it is filled in")


def cell_that_sets(name: str, check: Callable[..., None]) -> CodeType | SyntaxError | None:
    """Return the latest cell that was run to set `name`: compiled, or else as the error that stopped it."""
    history = check.__globals__.get("In")  # IPython keeps every cell that was run, even one that failed
    for source in reversed(history if isinstance(history, list) else []):
        if not isinstance(source, str) or name not in source:
            continue
        try:
            with warnings.catch_warnings(action="ignore"):
                code = compile(source, "<cell>", "exec", ast.PyCF_ALLOW_TOP_LEVEL_AWAIT)
        except SyntaxError as error:
            if re.search(rf"^(def +{name}\b|{name} *=)", source, re.MULTILINE):
                return error
        else:  # the body of a cell magic, such as %%time, is only a string
            if name in _names(code, "STORE_NAME") or "run_cell_magic" in code.co_names:
                return code
    return None


def unparsed_answer(check: Callable[..., None]) -> SyntaxError | None:
    """Return the syntax error, if any, in the latest version of an answer that `check` looks at."""
    cells = (cell_that_sets(name, check) for name in _names(check.__code__, "LOAD_GLOBAL", nested=True))
    return next((cell for cell in cells if isinstance(cell, SyntaxError)), None)


def _names(code: CodeType, operation: str, nested: bool = False) -> list[str]:
    names = [step.argval for step in dis.get_instructions(code) if step.opname == operation]
    inner = [constant for constant in code.co_consts if nested and isinstance(constant, CodeType)]
    return names + [name for function in inner for name in _names(function, operation, nested)]


def written_answers(labels: list[str]) -> tuple[dict[str, Written], str]:
    """Return how each written answer stands, and a sentence on where that was read.

    A kernel is never sent a Markdown cell, so it has to ask Colab for the notebook, or read the saved file.
    """
    if not labels:
        return {}, ""
    try:
        notebook, source = _notebook()
        cells = [(_grade_id(cell), "".join(cell["source"])) for cell in notebook["cells"]]
    except Exception:  # whatever the cause, the rest of the summary is still true
        return dict.fromkeys(labels, Written.UNKNOWN), say(
            "This kernel cannot read the notebook, so look over your written answers yourself.\n"
            "If you have just renamed it, save it and restart the kernel."
        )
    states, blank = {}, say(PLACEHOLDER)
    for label in labels:
        if texts := [text.replace(blank, "").strip() for name, text in cells if name == f"ex{label}"]:
            states[label] = Written.FILLED if any(texts) else Written.BLANK
    # Cells that have lost their metadata cannot be told apart, unless none of them has been touched.
    untouched = sum(not name and text.strip() == blank for name, text in cells)
    rest = Written.BLANK if untouched == len(labels) - len(states) else Written.UNKNOWN
    return {label: states.get(label, rest) for label in labels}, source


def _notebook() -> tuple[Any, str]:
    if "google.colab" in sys.modules:
        reply = sys.modules["google.colab"]._message.blocking_request("get_ipynb", timeout_sec=20)
        return reply["ipynb"], ""
    # VS Code and Jupyter name the file when the kernel starts. Another file in the folder may be an old copy.
    path = Path(vars(sys.modules["__main__"]).get("__vsc_ipynb_file__") or os.environ["JPY_SESSION_NAME"])
    return json.loads(path.read_bytes()), say(
        "The written answers were read from <file>, as last saved. If you have typed since, save and\n"
        "run this cell again. If this notebook now has another name, save it and restart the kernel.",
        file=path.name,
    )


def _grade_id(cell: dict[str, Any]) -> str:
    return cell.get("metadata", {}).get("nbgrader", {}).get("grade_id", "")
