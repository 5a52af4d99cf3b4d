"""The hub, without a hub: what it does for a student who signs in, and what it checks when it starts."""

import os
import runpy
import subprocess
import sys
from types import SimpleNamespace

import pytest
from traitlets.config import Config

from tools import ROOT, lessons

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="the hub is for a Linux server")

# Stands in for the student's server. It starts real kernels, as the server would.
SERVER = """
import time
from jupyter_client import KernelManager
from jupyter_core.paths import jupyter_runtime_dir

def kernel(name):
    manager = KernelManager(transport="ipc", connection_file=f"{jupyter_runtime_dir()}/kernel-{name:36}.json")
    manager.start_kernel()
    client = manager.client()
    client.wait_for_ready()
    return manager, lambda code: client.execute_interactive(code, output_hook=id)["content"].get("ename")

def main():
    (first, run_first), (second, run_second) = kernel("first"), kernel("second")
    print(run_first("bytearray(10**9)"), run_first("held = b'1' * 350_000_000"))
    print(run_second("held = b'1' * 250_000_000"))
    deadline = time.monotonic() + 60
    while first.is_alive() and time.monotonic() < deadline:
        time.sleep(0.1)
    print(first.is_alive(), second.is_alive(), jupyter_runtime_dir())
    for manager in (first, second):
        manager.shutdown_kernel(now=True)
"""


def configuration(monkeypatch, user):
    monkeypatch.setattr(os, "geteuid", lambda: user)
    return runpy.run_path(ROOT / "hub/jupyterhub_config.py", {"get_config": Config})["c"]


@pytest.mark.slow
def test_a_student_with_a_long_name_gets_the_course_and_kernels_of_limited_memory(tmp_path, monkeypatch):
    spawner = configuration(monkeypatch, user=1000).Spawner
    (home := tmp_path / ("aleksandra.konstantynopolitanczykowianeczka" * 2)).mkdir(mode=0o755)
    (tmp_path / "jupyterhub").mkdir()
    (tmp_path / "jupyterhub/singleuser.py").write_text(SERVER)
    environment = {"HOME": home, "PYTHONPATH": tmp_path, "MEM_LIMIT": "600000000", **spawner.environment}

    *said, sockets = subprocess.check_output(spawner.cmd, env=environment, text=True).split()
    assert said[-5:] == ["MemoryError", "None", "None", "False", "True"] and not os.path.exists(sockets)
    folder = home / spawner.notebook_dir.removeprefix("~/")
    assert folder / spawner.default_url.removeprefix("/lab/tree/") == folder / lessons()[0].name
    assert all((folder / lesson.name).exists() for lesson in lessons())
    # IPython copies a README into its profile with the mode that it was installed with.
    own = [path for path in [home, *home.rglob("*")] if not path.match("startup/README")]
    assert [path for path in own if path.stat().st_mode & 0o077] == []


def test_the_hub_does_not_start_if_students_cannot_run_its_python(monkeypatch):
    def denied(command, user, **_):
        assert user != 0
        raise PermissionError(13, "Permission denied", command[0])

    monkeypatch.setattr("grp.getgrnam", lambda _: SimpleNamespace(gr_gid=5000))
    monkeypatch.setattr(subprocess, "run", denied)
    with pytest.raises(SystemExit, match="Students cannot run the hub's Python.*Permission denied"):
        configuration(monkeypatch, user=0)
