"""Publishing an edition: what is in it, and what must not be. One small edition is really built."""

import base64
import io
import re
import shutil
import subprocess
import sys
import tomllib
import zipfile
from dataclasses import replace

import nbformat
import pytest

from rbflib.teaching.practice.catalog import select
from tools import ROOT, git
from tools.edition import read_edition
from tools.edition.pages import MANUAL, edition_pages
from tools.homework import __main__ as homework
from tools.homework import masters
from tools.homework.bundle import course_files

pytestmark = pytest.mark.skipif(not masters.master_paths(), reason="this course has no instructor/")

SECRET = "zanzibar"  # a word that the search index keeps whole
COURSE = 'title = "Δίκτυα <i>RBF</i> & *co*"\nlessons = [1, 2, 9]\nhomework = [1, 2]\nsolutions = [1]\n'


def copy_of_course(root):
    own = shutil.ignore_patterns(".*", "build", "node_modules", "tests", "__pycache__", "*.egg-info")
    return shutil.copytree(ROOT, root, ignore=own, dirs_exist_ok=True)


def edit(path, change):
    notebook = nbformat.read(path, as_version=4)
    for cell in notebook.cells:
        change(cell)
    nbformat.write(notebook, path)


def plant_secrets(root):
    """Put SECRET into all that the edition must leave out."""

    def everywhere(cell):
        cell.source += f"\n# {SECRET}"

    def after(marks):
        def plant(cell):
            cell.source = re.sub(rf"(?m)^( *).*BEGIN ({marks}).*\n", rf"\g<0>\1# {SECRET}\n", cell.source)
            if cell.metadata.get("tags") and ("SOLUTION" in marks or cell.cell_type == "raw"):
                cell.source += f"\n# {SECRET}" * (cell.metadata.tags != [masters.STARTER])

        return plant

    released = {"hw01": after("HIDDEN TESTS"), "hw02": after("HIDDEN TESTS|SOLUTION")}
    for path in masters.master_paths(root):
        edit(path, released.get(path.stem, everywhere))
    others = [*root.glob("notebooks/homework/*.ipynb"), *root.glob("instructor/solutions/*.ipynb")]
    others.remove(root / masters.SOLUTIONS / "hw01.ipynb")
    for path in [*others, *root.glob("notebooks/0[3-8]_*.ipynb"), *root.glob("notebooks/1*.ipynb")]:
        edit(path, everywhere)
    for path in root.glob("slides/*.md"):
        path.write_text(path.read_text("utf-8").replace("\nNotes:\n", f"\nNotes:\n{SECRET}\n"), "utf-8")
    for path in root.glob("instructor/questions/*.toml"):  # into each sentence, so that it outlasts parsing
        path.write_text(re.sub(r"(?m)\.(?='|$)", f" {SECRET}.", path.read_text("utf-8")), "utf-8")
    (root / "my-questions").mkdir()
    private = [root / f"docs/{page}.md" for page in [*MANUAL["For lecturers"], "contributing", "my-notes"]]
    private += [root / name for name in ("README.md", "grades.csv", "data/grades.csv", "my-questions/a.toml")]
    private += root.glob("tools/*/*.py")
    for path in private:
        with path.open("a", encoding="utf-8") as file:
            file.write(f"\n# {SECRET}\n")


@pytest.fixture(scope="module")
def publish():
    pytest.importorskip("myst_nb", reason="this test needs: python start.py install book")
    from tools.publish import main

    def publish(root, text):
        (root / "course.toml").write_text(text, encoding="utf-8")
        return main([str(root / "course.toml"), "--out", str(root / "site")], root)

    return publish


@pytest.fixture(scope="module")
def site(tmp_path_factory, publish):
    plant_secrets(root := copy_of_course(tmp_path_factory.mktemp("μάθημα z łąki")))
    assert publish(root, f'{COURSE}questions = "my-questions"') == 0
    return root / "site"


def unpacked(content):
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def everything_in(site):
    """Each published file, also those inside the bundle and inside a notebook for Colab."""
    files = {
        path.relative_to(site).as_posix(): path.read_bytes() for path in site.rglob("*") if path.is_file()
    }
    library = re.search(rb'unpack_rbflib\(\\"([^\\]+)', files["colab/01_architecture.ipynb"])[1]
    return files | unpacked(files["rbf-course.zip"]) | unpacked(base64.b64decode(library))


@pytest.mark.slow
def test_nothing_that_is_meant_for_the_lecturer_is_published(site):
    files = everything_in(site)
    assert {"searchindex.js", "slides/01_architecture.html", "rbflib/network.py"} <= set(files)
    assert SECRET in (site.parent / "slides/01_architecture.md").read_text("utf-8")
    assert [name for name, content in files.items() if SECRET.encode() in content] == []
    private = r"hw(?!01\.|01_solutions|02\.)|/(0[03-8]|1\d)_|\bgrad(e|ing)|copying|tests/|instructor"
    assert [name for name in files if re.search(private, name)] == []


@pytest.mark.slow
def test_practice_keeps_to_the_chosen_lessons(site):
    chosen = {template.name for template in select(tomllib.loads(COURSE)["lessons"])}
    scripts = {path.stem for path in site.glob("practice/*.js")}
    assert scripts == chosen | {"practice", "progress", "topics"}


@pytest.mark.slow
def test_the_site_has_the_title_and_each_page_offers_its_notebook(site):
    front = (site / "index.html").read_text("utf-8")
    assert "<h1>Δίκτυα &lt;i&gt;RBF&lt;/i&gt; &amp; *co*<" in front and 'href="rbf-course.zip"' in front
    assert not any("<i>RBF" in path.read_text("utf-8") for path in site.rglob("*.html"))
    files = everything_in(site)
    for name in ("09_mlp_comparison", "homework/hw02", "homework/hw01_solutions"):
        page = site / f"notebooks/{name}.html"
        offered = re.findall(r'<a href="([^"]+)" download>for (?:Jupyter|Colab)', page.read_text("utf-8"))
        jupyter, colab = ((page.parent / address).read_bytes() for address in offered)
        assert jupyter == files[f"rbf-course/notebooks/{name}.ipynb"] and b"unpack_rbflib" in colab


@pytest.mark.slow
def test_the_bundle_is_whole_and_speaks_to_a_student(site, tmp_path):
    shutil.unpack_archive(site / "rbf-course.zip", tmp_path)
    course = tmp_path / "rbf-course"
    pages = [*course.rglob("*.md"), *course.rglob("*.ipynb")]
    link = r"\]\((?!https?:)([\w./-]+\.\w+)[)#]"
    targets = [page.parent / name for page in pages for name in re.findall(link, page.read_text("utf-8"))]
    assert len(targets) > 30 and [target for target in targets if not target.exists()] == []
    assert "](notebooks/homework/hw01_solutions.ipynb)" in (course / "README.md").read_text("utf-8")
    start = subprocess.run([sys.executable, course / "start.py", "grade"], capture_output=True, text=True)
    assert "for lecturers" in start.stderr
    assert re.findall(r"start\.py (\w+)", start.stderr) == ["update", "install"]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        ("lesons = [1]", "Did you mean lessons?"),
        ("lessons = [77]", "lessons has 77"),
        ("<html>", "not TOML"),
        ("lessons = [2]\nsolutions = [2]", "older than its master"),  # the planting has changed its solutions
    ],
)
def test_a_fault_leaves_the_last_edition_whole(site, publish, capsys, fault, cause):
    before = everything_in(site)
    assert publish(site.parent, fault) == 1
    assert cause in capsys.readouterr().err and everything_in(site) == before


@pytest.mark.slow
def test_the_book_with_its_notes_is_never_written_over_an_edition(site, capsys):
    from tools.book.__main__ import main

    assert main(["--out", str(site)]) == 1 and "an edition for students" in capsys.readouterr().err


@pytest.fixture(scope="module")
def first_lecture():
    pages = edition_pages(read_edition(ROOT / "editions/first-lecture.toml"))
    return {name.removeprefix("notebooks/"): content.decode() for name, content in pages.items()}


def test_the_lessons_lead_past_those_that_are_left_out(first_lecture):
    five, nine = first_lecture["05_two_stage_training.ipynb"], first_lecture["09_mlp_comparison.ipynb"]
    assert re.findall(r"(?:Next:\*\*|go on to) (\S+)", five) == ["[09", "[09"]
    assert "**Before:** [05" in nine and "**Next:**" not in nine
    assert "homework 05" in five and "hw05" not in five
    assert "(homework/hw01.ipynb)" in first_lecture["01_architecture.ipynb"]


def test_the_map_the_glossary_and_the_formulas_follow_the_choice(first_lecture):
    rows = re.findall(r'"\| \[?(\d\d) · ', first_lecture["00_start_here.ipynb"])
    assert rows == ["01", "02", "03", "04", "05", "09"]
    assert "| epoch |" in first_lecture["glossary.md"] and "| energy |" not in first_lecture["glossary.md"]
    sheet = first_lecture["formulas.md"]
    assert "**Gradient descent**" in sheet and "**Platt**" not in sheet and r"\delta_{\max}" not in sheet


def test_a_copy_with_links_undone_still_counts_as_unedited():
    edition = read_edition()
    pages = edition_pages(replace(edition, lesson_paths=edition.lesson_paths[:1], homework=(4,)))
    copy = masters.unedited(pages["notebooks/homework/hw04.ipynb"])
    assert copy and "](" not in copy.cells[0].source


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("git"), reason="git is not installed")
def test_the_bundle_has_fresh_copies_and_no_stray_files(tmp_path, capsys):
    root = copy_of_course(tmp_path / "course")
    subprocess.run("git init -q && git add .", shell=True, cwd=root, check=True)
    strays = ["data/grades.csv", "notebooks/02_my_answers.ipynb", "notebooks/homework/Nowak.ipynb"]
    for name in [*strays, "rbflib/network-Copy1.py", "rbflib/draft.py", "notebooks/homework/hw01.ipynb"]:
        (root / name).write_text(SECRET)
    edit(
        root / masters.MASTERS / "hw01.ipynb",
        lambda cell: cell.update(source=cell.source.replace("Hint", "Tip")),
    )
    assert homework.main(["--bundle", str(tmp_path / "course.zip")], root) == 0
    files = unpacked((tmp_path / "course.zip").read_bytes())
    assert [name for name, content in files.items() if SECRET.encode() in content] == []
    assert "does not track it: notebooks/02_my_answers.ipynb" in capsys.readouterr().out
    copy = masters.parse(files["rbf-course/notebooks/homework/hw01.ipynb"])
    assert "Tip 1" in str(copy)
    assert {masters.cell_fingerprint(cell.source) for cell in copy.cells} <= masters.handed_out("hw01", root)


def test_every_file_of_the_library_is_in_the_bundle():
    if (tracked := git(ROOT, "ls-files", "-z", "rbflib", "rbf_jupyter", "hub", "data/*.csv")) is None:
        pytest.skip("not a git checkout")
    assert set(tracked.decode().split("\0")[:-1]) - set(course_files(ROOT)) == set(), "add to bundle.CONTENTS"
