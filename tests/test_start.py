import shutil
import signal
import subprocess
import sys
import sysconfig
from pathlib import Path

import pytest

import start


class Machine:
    """Stands in for venv, pip and uv: records the calls, and fails the ones that it is told to."""

    def __init__(self):
        self.calls, self.outcome, self.python = [], {}, b"3.11"

    def __call__(self, command, cwd=None, env=None):
        module = command[2]
        self.calls.append(module)
        if isinstance(self.outcome.get(module), BaseException):
            raise self.outcome[module]
        if module in ("pip", "uv"):
            assert "--only-binary" in command
            self.command = command
        elif "--clear" in command or not start.PYTHON.exists():  # venv leaves a Python that is there
            shutil.rmtree(start.VENV, ignore_errors=True)
            start.PYTHON.parent.mkdir(parents=True)
            start.PYTHON.write_bytes(self.python)
        return self.outcome.get(module, 0)

    def identity(self, python):
        return self.python if python == sys.executable else python.exists() and python.read_bytes()

    def set_up(self, *groups):
        self.calls.clear()
        start.main(["install", *groups])
        return self.calls


def settle_in(root, monkeypatch):
    monkeypatch.setattr(start, "ROOT", root)
    monkeypatch.setattr(start, "VENV", root / ".venv")
    monkeypatch.setattr(start, "PYTHON", root / ".venv" / "bin" / "python")


@pytest.fixture
def machine(tmp_path, monkeypatch):
    root = tmp_path / "μάθημα z łąki"
    (root / "requirements").mkdir(parents=True)
    (root / "requirements.txt").write_text("numpy==1\n")
    (root / "requirements" / "grading.txt").write_text("nbgrader==1\n")
    (root / "requirements" / "installs.txt").write_text("uv==1\n")
    settle_in(root, monkeypatch)
    monkeypatch.setattr(start, "pip_settings", lambda: "")
    machine = Machine()
    monkeypatch.setattr(subprocess, "call", machine)
    monkeypatch.setattr(start, "identity", machine.identity)
    monkeypatch.setattr(start, "path_limit", lambda: float("inf"))
    return machine


def test_it_installs_once_and_again_only_for_a_change(machine):
    assert machine.set_up() == ["venv", "pip", "uv"]
    assert machine.set_up() == []
    (start.ROOT / "requirements.txt").write_text("numpy==2\n")
    assert machine.set_up() == ["uv"]
    assert machine.set_up("grading") == ["uv"]
    assert machine.set_up("grading") == []


def test_an_interrupted_install_is_finished_even_if_the_change_is_undone(machine):
    machine.set_up()
    (start.ROOT / "requirements.txt").write_text("numpy==2\n")
    machine.outcome["uv"] = KeyboardInterrupt()
    with pytest.raises(KeyboardInterrupt):
        machine.set_up()
    machine.outcome.clear()
    (start.ROOT / "requirements.txt").write_text("numpy==1\n")
    assert machine.set_up() == ["uv"] and "--force-reinstall" in machine.command


def test_pip_installs_where_uv_fails_or_cannot_obey(machine, monkeypatch):
    machine.outcome["uv"] = 1
    assert machine.set_up() == ["venv", "pip", "uv", "pip"]
    monkeypatch.setattr(start, "pip_settings", lambda: "global.no-index='true'")
    assert machine.set_up("grading") == ["pip"]


def test_uv_gets_the_index_and_the_proxy_that_are_set_for_pip(monkeypatch):
    monkeypatch.setenv("UV_DEFAULT_INDEX", "https://elsewhere.example.org")
    given = start.uv_environment(
        ":env:.index-url='https://env.example.org'\r\n"
        "download.no-index='true'\r\n"
        "global.index-url='https://file.example.org'\r\n"
        "global.proxy='http://proxy.example.org:3128'\r\n"
        "install.find-links='\\nC:\\\\one\\nC:\\\\two'\r\n"
    )
    assert given["UV_INDEX_URL"] == "https://env.example.org" and "UV_DEFAULT_INDEX" not in given
    assert given["HTTPS_PROXY"] == given["http_proxy"] == "http://proxy.example.org:3128"
    assert given["UV_FIND_LINKS"] == r"C:\one,C:\two"


def test_a_moved_folder_is_set_up_again(machine, monkeypatch):
    machine.set_up()
    settle_in(start.ROOT.rename(start.ROOT.with_name("elsewhere")), monkeypatch)
    assert machine.set_up() == ["venv", "pip", "uv"]


@pytest.mark.parametrize(("module", "advice"), [("venv", "python3-venv"), ("pip", "internet connection")])
def test_a_failure_says_what_to_do_and_is_tried_again(machine, module, advice):
    machine.outcome[module] = 1
    with pytest.raises(SystemExit, match=advice):
        machine.set_up()
    machine.outcome.clear()
    assert module in machine.set_up()


def test_an_environment_made_by_another_python_is_replaced(machine):
    machine.set_up("grading")
    machine.python = b"3.15"
    assert machine.set_up("grading") == ["venv", "pip", "uv", "uv"]
    assert start.PYTHON.read_bytes() == b"3.15"


def test_an_environment_that_the_user_made_with_this_python_keeps_its_packages(machine):
    machine.set_up()
    (start.VENV / "made-for.txt").rename(own := start.VENV / "own-package.py")
    machine.set_up()
    assert own.exists()


def test_a_python_that_does_not_run_is_no_match_for_this_one(tmp_path):
    (tmp_path / "python").write_text("a program for another system")
    assert start.identity(tmp_path / "python") == start.identity(tmp_path / "gone") == b""
    assert sysconfig.get_platform().encode() in start.identity(sys.executable)


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"sys.version_info": (3, 10, 13)}, "3.11 or newer, and this is 3.10"),
        ({"sys.version_info": (3, 16, 0)}, "3.16 is too new.*Install Python 3.15"),
        ({"sys.version_info": (3, 11, 9), "sysconfig.get_platform": lambda: "win-arm64"}, "3.12 or newer"),
        ({"sys.maxsize": 2**31 - 1}, "32-bit"),
        ({"sysconfig.get_config_var": {"Py_GIL_DISABLED": 1}.get}, "free-threaded"),
        ({"start.path_limit": lambda: len(str(start.ROOT)) + 161}, "too long a path.*Move the folder"),
    ],
)
def test_what_cannot_work_is_named_before_any_set_up(machine, monkeypatch, changes, cause):
    with monkeypatch.context() as patch, pytest.raises(SystemExit, match=cause):
        for name, value in changes.items():
            patch.setattr(name, value)
        machine.set_up()
    assert machine.calls == []


@pytest.mark.skipif(Path(sys.prefix) != start.VENV, reason="this is not the course's own environment")
def test_no_installed_file_lies_deeper_than_start_allows_for():
    packages = Path(sysconfig.get_path("purelib"))
    deepest = max((str(path.relative_to(packages)) for path in packages.rglob("*")), key=len)
    assert len(f"/.venv/Lib/site-packages/{deepest}") <= start.LONGEST_INSTALLED_PATH, deepest


@pytest.mark.parametrize("arguments", [["tset"], ["install", "gradng"]])
def test_a_misspelt_word_is_refused_before_any_set_up(machine, arguments):
    with pytest.raises(SystemExit, match=f"no .* '{arguments[-1]}'"):
        start.main(arguments)
    assert machine.calls == []


@pytest.mark.slow
def test_a_command_gets_its_arguments_and_returns_its_status(tmp_path, monkeypatch, capfd):
    monkeypatch.setattr(start, "PYTHON", start.Path(sys.executable))
    monkeypatch.setattr(signal, "signal", lambda *_: None)
    monkeypatch.chdir(tmp_path)
    assert start.run("refresh", ["μάθημα 1.ipynb"]) == 2
    assert "no such notebook: μάθημα 1.ipynb" in capfd.readouterr().err
