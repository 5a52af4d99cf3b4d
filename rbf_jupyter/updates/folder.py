"""Carry an update out: back up, write every new file beside its place, and only then move them in."""

import shutil
import signal
import tempfile
from collections import Counter
from contextlib import ExitStack, suppress
from datetime import datetime
from pathlib import Path

from rbf_jupyter.updates.plan import Plan, make_plan
from rbf_jupyter.updates.release import BACKUPS, MANIFEST, Release, parse_manifest

NOTEBOOKS_MANIFEST = ".rbf-notebooks.json"  # in a folder that has the notebooks alone


def update(folder: Path, release: Release, *, notebooks_only: bool = False, renamed: bool = False) -> str:
    """Bring `folder` up to `release`, and return what to tell the student. A refusal raises ValueError."""
    manifest = NOTEBOOKS_MANIFEST if notebooks_only else MANIFEST
    last = None
    if (folder / manifest).exists():
        with suppress(ValueError):  # with no list of files, all that differs counts as the student's
            last = parse_manifest((folder / manifest).read_bytes())
    if last and last["title"] not in ("", release.title) and not renamed:
        theirs = f'the course "{release.title}"' if release.title else "a course with no title of its own"
        raise ValueError(
            f'it is {theirs}, and this folder holds "{last["title"]}". If your lecturer has only changed the '
            "title, add --renamed"
        )
    if last and "" < release.published < last["published"]:
        days = (f"{time[:10]} {time[11:19]}" for time in (release.published, last["published"]))
        raise ValueError("it is older: it was published at {} UTC, and this folder's at {} UTC".format(*days))

    plan = make_plan(folder, release.files, last and last["files"], "notebooks/" if notebooks_only else "")
    report = _report(plan) if plan.after or plan.refused else "Everything is up to date."
    if plan.before or plan.refused:
        report = _back_up(plan, folder, report)
    _write(folder, {**plan.after, manifest: release.manifest()})
    return report


def _report(plan: Plan) -> str:
    """Name each page, and count the files of the program, which a student seldom opens."""
    pages = [name for name in plan.done if name.endswith((".ipynb", "glossary.md", "formulas.md"))]
    lines = [f"{plan.done[name]} {name}" for name in pages]
    others = Counter(said for name, said in plan.done.items() if name not in pages)
    lines += [f"{said} {count} of the course's other files" for said, count in sorted(others.items())]
    for name, reasons in plan.refused.items():
        lines += [f"Could not take every correction of {name}:", *(f"  {reason}" for reason in reasons)]
    return "\n".join(lines)


def _back_up(plan: Plan, folder: Path, report: str) -> str:
    (folder / BACKUPS).mkdir(exist_ok=True)
    place = Path(tempfile.mkdtemp(prefix=f"{datetime.now():%Y-%m-%d_%H%M%S}_", dir=folder / BACKUPS))
    for part, files, sentence in [
        ("before", plan.before, "Your files as they were are in {}"),
        ("new", plan.offered, "To compare, the lecturer's new versions are in {}"),
    ]:
        for name, content in files.items():
            (place / part / name).parent.mkdir(parents=True, exist_ok=True)
            (place / part / name).write_bytes(content)
        if files:
            report += "\n" + sentence.format(Path(BACKUPS, place.name, part))
    (place / "what-changed.txt").write_text(f"{report}\n", encoding="utf-8", errors="backslashreplace")
    return report


def _write(folder: Path, files: dict[str, bytes | None]) -> None:
    """A full disk or Ctrl-C stops this before a file has changed. After a crash, the same update ends it."""
    with ExitStack() as at_the_end:
        drafts = {}
        for name, content in files.items():
            if content is not None:
                path = (folder / name).resolve()  # a student may keep a notebook elsewhere, behind a link
                path.parent.mkdir(parents=True, exist_ok=True)
                drafts[path] = path.with_name(f".{path.name}.tmp")
                at_the_end.callback(drafts[path].unlink, missing_ok=True)
                drafts[path].write_bytes(content)
        at_the_end.callback(signal.signal, signal.SIGINT, signal.signal(signal.SIGINT, signal.SIG_IGN))
        for path in (folder / name for name, content in files.items() if content is None):
            path.unlink()
            _remove_if_empty(path.parent)
        for path, draft in drafts.items():  # the manifest is the last
            draft.replace(path)


def _remove_if_empty(folder: Path) -> None:
    while not folder.is_symlink() and {path.name for path in folder.iterdir()} <= {"__pycache__"}:
        shutil.rmtree(folder)
        folder = folder.parent
