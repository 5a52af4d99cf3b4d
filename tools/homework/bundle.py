"""Pack the course for handing out to students."""

import io
import re
import zipfile
from pathlib import Path

import nbformat

from tools import git
from tools.homework import masters

FOLDER = "rbf-course"
# A file goes in only if it is named here, so that grades and submissions left in the course stay out.
CONTENTS = [
    *["README.md", "CHANGELOG.md", "LICENSE", ".gitignore", ".gitattributes"],
    *["package.json", "biome.json", ".npmrc"],
    *["start.py", "pyproject.toml", "requirements.txt", "requirements/*.txt", "requirements/pin.sh"],
    *["rbflib/**/*.py", "rbflib/py.typed", "tools/**/*.py", "tests/**/*.py", "benchmarks/*.py"],
    *["rbflib/lab_settings/*.json", "rbflib/teaching/playgrounds/*.js", "rbflib/teaching/playgrounds/*.css"],
    *[f"tests/released/**/*.{kind}" for kind in ("txt", "json", "joblib")],
    *["rbf_jupyter/*.py", "rbf_jupyter/*.json", "hub/jupyterhub_config.py", "tests/tools/colab-versions.txt"],
    "editions/*.toml",
    *["tools/grade/marking.css", "tools/grade/marking.js"],
    *[f"tools/book/style/**/*.{kind}" for kind in ("css", "js", "md", "rst")],
    *["notebooks/formulas.md", "notebooks/glossary.md", "notebooks/practice.ipynb"],
    *["slides/*.md", "tests/tools/measure_slides.js"],
    *["notebooks/[0-9][0-9]_*.ipynb", "data/README.md", "docs/**/*.md", "docs/**/*.png"],
]
PLAIN_NAME = re.compile(r"(?!.*(-Copy\d|-checkpoint))[\w.-]+")  # not a copy made by Jupyter or a file manager


def course_files(root: Path) -> list[str]:
    """Return the files that are handed out as they stand."""
    tables = re.findall(r"[\w-]+\.csv", (root / "data/README.md").read_text(encoding="utf-8"))
    found = [
        path for pattern in [*CONTENTS, *(f"data/{name}" for name in tables)] for path in root.glob(pattern)
    ]
    return sorted({path.relative_to(root).as_posix() for path in found if PLAIN_NAME.fullmatch(path.name)})


def write_bundle(root: Path, target: Path) -> int:
    """Write the zip file, with homework fresh from the masters, and return how many files it holds."""
    untracked = (
        git(root, "ls-files", "--others", "-z", "--", *(names := course_files(root))) or b""
    ).decode()
    files = {}
    for name in names:
        if name in untracked.split("\0"):
            print(f"Left out, because git does not track it: {name}")
        else:
            files[name] = (root / name).read_bytes()
    for path in masters.master_paths(root):
        try:
            fresh = masters.student_copy(masters.read_master(path))
        except ValueError as cause:
            raise ValueError(f"{path.name}: {cause}") from None
        files[f"{masters.COPIES}/{path.name}"] = (nbformat.writes(fresh) + "\n").encode()

    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(f"{FOLDER}/{name}", content)
    target.write_bytes(packed.getvalue())
    return len(files)
