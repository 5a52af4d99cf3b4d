"""Build an edition as a static site, and put it in place of the last one."""

import shutil
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import nbformat

from rbflib.teaching.language import current_language, speaking
from rbflib.teaching.playgrounds.page import translated_script
from tools import ROOT, colab, lessons
from tools.book.decks import write_decks
from tools.book.frames import write_frames
from tools.book.links import broken_links
from tools.book.live import frames_folder
from tools.book.pages import BUNDLE, LESS_THAN, STYLE, write_files, write_sources
from tools.edition import Edition
from tools.edition.pages import edition_pages, record_homework
from tools.homework.bundle import bundle

# What the last build wrote, and so all that the next one may remove.
BOOK_FILES, EDITION_FILES = ".book-files.txt", ".edition-files.txt"


def run_sphinx(sources: Path, site: Path, title: str) -> None:
    """Make the site's pages, or raise ValueError with every warning."""
    options = ["--quiet", "--no-color", "--fail-on-warning", "--keep-going", "--conf-dir", str(STYLE)]
    options += ["--doctree-dir", str(site.with_name("doctrees"))]
    title = title.replace("<", LESS_THAN)
    options += ["--define", f"project={title}", "--define", f"html_title={title}"]
    options += ["--define", f"language={current_language()}"]
    sphinx = subprocess.run(
        [sys.executable, "-X", "utf8", "-m", "sphinx", *options, str(sources), str(site)],
        cwd=ROOT,
        stderr=subprocess.PIPE,
        encoding="utf-8",
    )
    if sphinx.returncode:
        raise ValueError(sphinx.stderr.replace(str(sources / "_")[:-1], "").strip())
    for script in (site / "_static" / path.name for path in STYLE.glob("static/*.js")):
        script.write_text(translated_script(script.read_text(encoding="utf-8")), encoding="utf-8")
    for page in site.rglob("*.html") if LESS_THAN in title else []:
        page.write_bytes(page.read_bytes().replace(LESS_THAN.encode(), b"&lt;"))


def files_in(folder: Path) -> set[str]:
    return {path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file()}


def files_of_last_build(out: Path, manifest: str) -> set[str]:
    """Return what an earlier build left in `out`, and refuse a folder that holds anything but no site."""
    if manifest == BOOK_FILES and (out / EDITION_FILES).exists():
        raise ValueError(
            f"{out} is an edition for students, and the book holds your notes. Name another --out."
        )
    if lists := [out / name for name in (BOOK_FILES, EDITION_FILES) if (out / name).is_file()]:
        return {
            name for path in lists for name in [path.name, *path.read_text(encoding="utf-8").splitlines()]
        }
    if out.exists() and (not out.is_dir() or any(out.glob("[!.]*"))):  # it may be a new clone, with .git
        raise ValueError(f"{out} exists and is not a book or an edition. Give --out a new or empty folder.")
    return set()


def replace_site(site: Path, out: Path, manifest: str) -> None:
    """Copy a finished site over the last one. Files that someone else added stay."""
    old, new = files_of_last_build(out, manifest), {manifest, *files_in(site)}
    out.mkdir(parents=True, exist_ok=True)
    (out / manifest).write_text("\n".join(sorted(old | new)), encoding="utf-8")  # in case the copy is cut off
    for name in (old - new) & files_in(out):
        (out / name).unlink()
    shutil.copytree(site, out, dirs_exist_ok=True)
    (out / manifest).write_text("\n".join(sorted(new)), encoding="utf-8")


def _shown_lessons(edition: Edition, site: Path) -> list[Path]:
    """Return the chosen lessons, and any other from which a deck has borrowed an explorer."""
    decks = "".join(path.read_text(encoding="utf-8") for path in site.glob("slides/*.html"))
    return [p for p in lessons(edition.root) if p in edition.lesson_paths or frames_folder(p.stem) in decks]


def build(edition: Edition, out: Path, for_lecturer: bool = False) -> None:
    """Build into `out`. On a warning or a broken link, raise and leave `out` alone.

    The lecturer's book is the students' site, with the speaker notes and the whole manual added.
    """
    manifest = BOOK_FILES if for_lecturer else EDITION_FILES
    files_of_last_build(out, manifest)
    pages = edition_pages(edition)
    with TemporaryDirectory() as name, speaking(edition.language):
        sources, site = Path(name).resolve() / "sources", Path(name).resolve() / "site"
        write_sources(edition, edition_pages(edition, True) if for_lecturer else pages, sources, for_lecturer)
        downloads = {
            f"colab/{name}": nbformat.writes(it).encode()
            for name, it in colab.notebooks(pages, edition.language).items()
        }
        write_files(site, {**downloads, BUNDLE: bundle(edition, pages), ".nojekyll": b""})
        write_decks(edition.root, site, *(path.stem for path in edition.lesson_paths), notes=for_lecturer)
        write_frames(_shown_lessons(edition, site), site)
        run_sphinx(sources, site, edition.shown_title)
        if broken := broken_links(site):
            raise ValueError("\n".join(broken))
        record_homework(edition, pages)
        replace_site(site, out, manifest)
