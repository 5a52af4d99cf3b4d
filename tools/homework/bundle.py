"""Pack an edition for handing out to students."""

import io
import re
import zipfile
from datetime import UTC, datetime
from pathlib import Path

from rbf_jupyter.updates.release import FOLDER, MANIFEST, Release
from rbflib.course import lab_settings
from rbflib.teaching.language import ENGLISH, FOR_STUDENTS, say, speaking
from tools import ROOT, git
from tools.edition import TITLE, Edition
from tools.edition.pages import ABOUT_TRANSLATION, as_text, title_of
from tools.homework import masters
from tools.translate.notebooks import page_in_language

# A file goes in only if it is named here, so that grades and submissions left in the course stay out.
CONTENTS = [
    *["LICENSE", ".gitignore", "start.py", "pyproject.toml", "requirements.txt", "requirements/installs.txt"],
    *["tools/__init__.py", "tools/lab.py", "tools/update.py", "hub/*.py", "rbflib/py.typed"],
    "locales/README.md",
    *[
        f"{package}/**/*.{kind}"
        for package in ("rbflib", "rbf_jupyter")
        for kind in ("py", "js", "css", "json")
    ],
]
PLAIN_NAME = re.compile(r"(?!.*(-Copy\d|-checkpoint))[\w.-]+")  # not a copy made by Jupyter or a file manager
README = ROOT / "tools/edition/README-for-students.md"


def course_files(root: Path, language: str = ENGLISH) -> list[str]:
    """Return the program and the data, which are handed out as they stand."""
    tables = re.findall(r"[\w-]+\.csv", (root / "data/README.md").read_text(encoding="utf-8"))
    catalogs = [f"locales/{language}/{name}" for name in FOR_STUDENTS]
    patterns = [*CONTENTS, *catalogs, *(f"data/{name}" for name in tables)]
    found = [path for pattern in patterns for path in root.glob(pattern) if PLAIN_NAME.fullmatch(path.name)]
    return sorted({path.relative_to(root).as_posix() for path in found})


def _readme(edition: Edition, pages: dict[str, bytes]) -> bytes:
    def title(name: str) -> str:
        is_notebook = name.endswith(".ipynb")
        return (
            title_of(masters.parse(pages[name])) if is_notebook else pages[name].decode().split("\n")[0][2:]
        )

    names = sorted((name for name in pages if name.startswith("notebooks/")), key=_in_reading_order)
    contents = "\n".join(f"- [{title(name)}]({name})" for name in names)
    with speaking(edition.language):
        text = page_in_language(README.read_text(encoding="utf-8"), README.name)
        note = "" if edition.language == ENGLISH else f"\n*{say(ABOUT_TRANSLATION)}*\n"
    return (text.format(title=as_text(edition.shown_title), contents=contents) + note).encode()


def _in_reading_order(name: str) -> tuple[bool, str]:
    return not re.search(r"\d\d", name), name  # lessons, sets, and then the pages for revision


def bundle(edition: Edition, pages: dict[str, bytes]) -> bytes:
    """Return the zip file, with the edition's `pages`."""
    names = course_files(edition.root, edition.language)
    untracked = (git(edition.root, "ls-files", "--others", "-z", "--", *names) or b"").decode().split("\0")
    files = {"README.md": _readme(edition, pages), **pages}
    for name in names:
        if name in untracked:
            print(f"Left out, because git does not track it: {name}")
        else:
            files[name] = (edition.root / name).read_bytes()
    if edition.language != ENGLISH:
        files["rbflib/lab_settings/overrides.json"] = lab_settings(edition.language)

    now = datetime.now(UTC)
    own_title = "" if edition.title == TITLE else edition.title
    files[MANIFEST] = Release(files, own_title, now.isoformat(timespec="microseconds")).manifest()
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for name, content in files.items():
            member = zipfile.ZipInfo(f"{FOLDER}/{name}", now.timetuple()[:6])
            member.external_attr = 0o100644 << 16  # on a hub, every student reads what root has unpacked
            archive.writestr(member, content, zipfile.ZIP_DEFLATED)
    return packed.getvalue()
