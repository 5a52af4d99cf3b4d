"""Copy what was handed in, from a folder or a zip, to where every later run can grade it again."""

import hashlib
import os
import shutil
import zipfile
import zlib
from contextlib import suppress
from pathlib import Path
from typing import Any

from tools.grade import Refusal

MAX_ENTRIES, MAX_MEGABYTES = 10_000, 2000
UNREADABLE = "unreadable"  # in place of a copy's name


def take_in(source: Path, store: Path) -> dict[str, str]:
    """Return the name of each file's copy in `store`, by the file's path within `source`."""
    if source.is_dir():
        return _from_folder(source, store)
    try:
        with zipfile.ZipFile(source, metadata_encoding="utf-8") as archive:
            entries = {entry.filename.replace("\\", "/"): entry for entry in archive.infolist()}
            _check_size(source, [entry.file_size for entry in entries.values()])
            return {n: _keep(archive.open(e), store) for n, e in entries.items() if not n.endswith("/")}
    except (zipfile.BadZipFile, zlib.error, EOFError) as cause:
        raise Refusal(f"{source} is not a folder or a whole zip ({cause}). Download it again.") from None
    except (UnicodeDecodeError, RuntimeError):
        raise Refusal(
            f"{source} has a password, a rare compression, or names that are not UTF-8. "
            "Unpack it, and grade the folder."
        ) from None


def _from_folder(folder: Path, store: Path) -> dict[str, str]:
    """A link is not followed, as it may lead to the solutions. It and a closed folder count as unreadable."""
    found: list[Path] = []
    for place, folders, files in os.walk(folder, onerror=lambda error: found.append(Path(error.filename))):
        links = [name for name in folders if Path(place, name).is_symlink()]
        found.extend(Path(place, name) for name in files + links)
    _check_size(folder, [path.lstat().st_size for path in found])
    copies = {path.relative_to(folder).as_posix(): UNREADABLE for path in found}
    for name, path in zip(copies, found, strict=True):
        with suppress(PermissionError):
            copies[name] = (
                _keep(path.open("rb"), store) if path.is_file() and not path.is_symlink() else UNREADABLE
            )
    return copies


def _check_size(source: Path, sizes: list[int]) -> None:
    if len(sizes) > MAX_ENTRIES:
        raise Refusal(f"{source} has {len(sizes):,} entries, and the limit is {MAX_ENTRIES:,}.")
    if (size := sum(sizes) / 10**6) > MAX_MEGABYTES:
        raise Refusal(f"{source} holds {size:,.0f} MB, and the limit is {MAX_MEGABYTES:,} MB.")


def _keep(file: Any, store: Path) -> str:
    """A copy is named by its content, so no name can be too long, forbidden, or lead out of `store`."""
    store.mkdir(exist_ok=True)
    with file, (partial := store / "partial").open("w+b") as copy:
        shutil.copyfileobj(file, copy)
        copy.seek(0)
        name = hashlib.file_digest(copy, "sha256").hexdigest()[:32]
    return partial.replace(store / name).name
