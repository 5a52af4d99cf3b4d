"""A release of the course: its files, and the manifest that says which course it is and when it was made."""

import json
import re
import zipfile
import zlib
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Any

from rbf_jupyter.updates.cells import fingerprint

FOLDER, MANIFEST, BACKUPS = "rbf-course", ".rbf-course.json", "updates"
FORMAT = 1
MOST_BYTES, MOST_FILES = 200_000_000, 5_000  # the whole course has about 10 MB, in under 200 files


@dataclass(frozen=True)
class Release:
    files: dict[str, bytes]
    title: str = ""  # the lecturer's own. With none, the release passes for any course
    published: str = ""  # in ISO 8601 and UTC, so that later is greater

    def manifest(self) -> bytes:
        files = {name: fingerprint(content) for name, content in self.files.items()}
        facts = {"format": FORMAT, "title": self.title, "published": self.published, "files": files}
        return json.dumps(facts, indent=1, sort_keys=True).encode()


def parse_manifest(content: bytes) -> dict[str, Any]:
    """Return a manifest's facts, or raise ValueError."""
    try:
        facts = json.loads(content)
        if facts["format"] == FORMAT:
            facts["published"] and datetime.fromisoformat(facts["published"])
            return {
                "title": str(facts["title"]),
                "published": facts["published"],
                "files": {**facts["files"]},
            }
    except (ValueError, LookupError, TypeError):
        raise ValueError("its list of files is damaged") from None
    raise ValueError("it is in a later format. Unpack it, and run its own start.py update, with --folder")


def _leads_out(name: str) -> bool:
    """Also on Windows, where a backslash parts folders, C: names a drive, and a last dot or space is lost."""
    return any(re.search(r"[\\:\x00-\x1f]|[. ]$|^$", part) for part in name.split("/"))


def _read(top: Path | zipfile.Path) -> Release:
    if not (top / MANIFEST).is_file():
        is_course = (top / "rbflib/network.py").is_file()
        raise ValueError(
            "it is older than any release that can update a folder"
            if is_course
            else "it is not a release of this course. Take rbf-course.zip from your lecturer's site"
        )
    facts = parse_manifest((top / MANIFEST).read_bytes())
    files = {}
    for name, mark in facts["files"].items():
        if _leads_out(name) or name.lower().split("/")[0] in (".venv", ".git", BACKUPS, MANIFEST):
            raise ValueError(f"it has a path that leads out of the course's files: {name!r}")
        if not (top / name).is_file() or fingerprint(content := (top / name).read_bytes()) != mark:
            raise ValueError(f"its {name} is missing, or is not as it was published. Download it again")
        files[name] = content
    if "start.py" not in files:
        raise ValueError("it is not a release of this course: it has no start.py")
    return Release(files, facts["title"], facts["published"])


def read_release(path: Path) -> Release:
    """Read a bundle, or the folder into which a browser has unpacked it. Raise ValueError if it is unfit."""
    if path.is_dir():
        return _read(path)
    too_large = ValueError(f"it is too large: over {MOST_BYTES // 10**6} MB or {MOST_FILES:,} files")
    if path.stat().st_size > MOST_BYTES:
        raise too_large
    try:
        with zipfile.ZipFile(path) as archive:
            members = archive.infolist()
            if len(members) > MOST_FILES or sum(member.file_size for member in members) > MOST_BYTES:
                raise too_large
            for name in archive.namelist():
                if _leads_out(name.removesuffix("/")):
                    raise ValueError(f"it has a path that leads out of the course's folder: {name!r}")
            return _read(zipfile.Path(archive, f"{FOLDER}/"))
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError):
        raise ValueError("it is not a zip file, or is damaged. Download it again") from None
