"""The commands of start.py. Each is a module or a folder, and runs inside .venv."""

import re
import shutil
import subprocess
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent
LESSON_NAME = re.compile(r"\d\d_[a-z0-9_]+\.ipynb")


def lessons(root: Path = ROOT) -> list[Path]:
    """Return the lesson notebooks in order, without copies such as Jupyter's 11_your_own_data-Copy1.ipynb."""
    return sorted(path for path in (root / "notebooks").iterdir() if LESSON_NAME.fullmatch(path.name))


def is_folded(cell: dict[str, Any]) -> bool:
    """Whether JupyterLab hides a cell's code: a homework's check, or the drawing of a lesson's figure."""
    return cell["cell_type"] == "code" and cell["metadata"].get("jupyter", {}).get("source_hidden", False)


def language_of(notebook: dict[str, Any]) -> str:
    """Return the language that a notebook's code switches to. A translated one does so in its first cell."""
    code = "\n".join("".join(cell["source"]) for cell in notebook["cells"] if cell["cell_type"] == "code")
    return switch[1] if (switch := re.search(r"""(?m)^use_language\(["'](\w+)["']\)""", code)) else "en"


def git(root: Path, *arguments: str) -> bytes | None:
    """Return git's output, or None if the course is not a git checkout or git has no answer."""
    if not (root / ".git").exists() or not shutil.which("git"):
        return None
    result = subprocess.run(["git", *arguments], cwd=root, capture_output=True)
    return None if result.returncode else result.stdout
