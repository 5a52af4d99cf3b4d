"""The rbf-course command, here and installed away from the checkout."""

import os
import re
import shutil
import subprocess
import sys
import venv
from types import SimpleNamespace

import nbformat
import pytest

from rbflib import course
from tools import ROOT, lessons

# With a host, which the pip that comes with Python 3.11 requires after "name @".
REPOSITORY = ROOT.as_uri().replace("file://", "git+file://localhost", 1)

installs = pytest.mark.skipif(
    not (os.environ.get("CI") and (ROOT / ".git").exists()),
    reason="installing the last commit downloads packages: set CI=true, in a git clone, to try it",
)


def test_it_copies_what_is_missing_and_keeps_what_is_there(tmp_path, capsys):
    folder = tmp_path / "μάθημα z łąki"
    (folder / "homework").mkdir(parents=True)
    (folder / "homework" / "hw02.ipynb").write_text("my work")
    course.main([str(folder), "--no-launch"])
    assert (folder / "homework" / "hw02.ipynb").read_text() == "my work"
    assert re.findall("Could not take every correction of (.*):", capsys.readouterr().out) == [
        "homework/hw02.ipynb"
    ]
    assert all(
        nbformat.read(folder / path.name, 4).cells == nbformat.read(path, 4).cells for path in lessons()
    )


def test_a_later_install_corrects_the_copy_and_keeps_the_work_in_it(tmp_path, monkeypatch):
    def change(path, number, text):
        notebook = nbformat.read(path, 4)
        notebook.cells[number].source = text
        nbformat.write(notebook, path)

    (installed := tmp_path / "installed").mkdir()
    lesson, copy = shutil.copy(lessons()[0], installed), tmp_path / "mine" / lessons()[0].name
    monkeypatch.setattr(course, "shipped_folder", lambda _: installed)
    course.copy_course(copy.parent)
    change(copy, 1, "mine = 1")
    change(lesson, 0, "# Corrected")
    course.copy_course(copy.parent)
    assert [cell.source for cell in nbformat.read(copy, 4).cells[:2]] == ["# Corrected", "mine = 1"]


def test_every_link_in_the_copy_stays_inside_it(tmp_path):
    course.copy_course(tmp_path)
    copied = [path.relative_to(tmp_path) for path in tmp_path.rglob("[!.]*.*")]
    links = [
        (name, target)
        for name in copied
        for target in re.findall(r"\]\((?!https?:)([\w./-]+\.\w+)[)#]", (tmp_path / name).read_text("utf-8"))
    ]
    assert len(links) > len(copied)
    assert [(name, target) for name, target in links if not (tmp_path / name.parent / target).exists()] == []


def test_it_opens_the_first_lesson_in_the_copy(tmp_path, monkeypatch):
    opened = []
    monkeypatch.setattr(course, "open_jupyterlab", lambda folder, lesson, _: opened.append(folder / lesson))
    course.main([str(tmp_path)])
    assert opened == [tmp_path / "00_start_here.ipynb"] and opened[0].exists()


@pytest.mark.parametrize(
    ("system", "release", "through_a_file"),
    [
        ("win32", "11", False),
        ("linux", "5.15.167.4-microsoft-standard-WSL2", False),
        ("linux", "6.1.0", True),
    ],
)
def test_windows_and_wsl_get_the_address_itself(tmp_path, monkeypatch, system, release, through_a_file):
    from jupyterlab.labapp import LabApp

    settings = []
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(LabApp, "launch_instance", settings.extend)
    monkeypatch.setattr(course, "sys", SimpleNamespace(platform=system))
    monkeypatch.setattr(course.platform, "release", lambda: release)
    course.open_jupyterlab(tmp_path, "00.ipynb", [])
    assert ("--ServerApp.use_redirect_file=False" not in settings) == through_a_file


def test_a_file_in_place_of_the_folder_is_named(tmp_path):
    (tmp_path / "notes.txt").write_text("mine")
    with pytest.raises(SystemExit, match="Cannot copy the course into .*notes.txt"):
        course.main([str(tmp_path / "notes.txt")])


@pytest.fixture
def run(tmp_path):
    """Run a program of a new, empty environment, in a folder away from the checkout."""
    venv.create(tmp_path / "env", with_pip=True)
    programs = tmp_path / "env" / ("Scripts" if os.name == "nt" else "bin")
    environment = {name: value for name, value in os.environ.items() if not name.startswith("PYTHON")}
    environment["PATH"] = os.pathsep.join([str(programs), environment["PATH"]])

    def run(program, *arguments, status=0):
        done = subprocess.run(
            [programs / program, *arguments], cwd=tmp_path, env=environment, capture_output=True, text=True
        )
        assert done.returncode == status, done.stdout + done.stderr
        return done.stdout + done.stderr

    return run


@pytest.mark.slow
@installs
def test_the_wheel_works_with_numpy_scipy_and_scikit_learn_alone(run, tmp_path):
    subprocess.run(
        [sys.executable, "-m", "pip", "wheel", "-q", "--no-deps", "-w", tmp_path, REPOSITORY], check=True
    )
    run("pip", "install", "--no-compile", *tmp_path.glob("rbflib-*.whl"))
    assert not re.search("matplotlib|pandas|jupyter", run("pip", "list"))
    fit = "from rbflib import RBFRegressor, datasets; data = datasets.load_motorcycle(); "
    assert float(run("python", "-c", fit + "print(RBFRegressor().fit(*data).score(*data))")) > 0.7
    assert 'needs the "course" extra' in run("rbf-course", "mine", status=1)
    notebooks = [*lessons(), *ROOT.glob("notebooks/homework/hw??.ipynb"), ROOT / "notebooks/practice.ipynb"]
    assert {path.name for path in tmp_path.glob("mine/**/*.ipynb")} == {path.name for path in notebooks}


@pytest.mark.slow
@installs
def test_a_lesson_and_its_homework_run_from_an_install_of_the_repository(run):
    run("pip", "install", "--no-compile", f"rbflib[course] @ {REPOSITORY}")
    run("rbf-course", "mine", "--no-launch")
    run("jupyter", "execute", "mine/05_two_stage_training.ipynb", "mine/homework/hw05.ipynb")
