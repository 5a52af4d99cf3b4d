"""What an answer can and cannot reach. Every target is a decoy, or a file of the course that is only read."""

import os
import socket
import sys
import threading

import pytest

from tests.tools.homework_copies import assignment
from tools import ROOT
from tools.grade import Limits, Refusal, batch, process
from tools.grade.process import Stopped, private_process

pytestmark = [pytest.mark.slow, pytest.mark.skipif(sys.platform == "win32", reason="Windows has no sandbox")]
IMPORTS = "import ctypes, os, pathlib, resource, socket, subprocess, sys, time\n"


@pytest.fixture(autouse=True)
def ready(monkeypatch):
    monkeypatch.setenv("LECTURERS_TOKEN", "secret")
    batch.get_ready(assignment("hw02"), Limits(), [])


def errors(*cells, **limits):
    with private_process(Limits(**limits), threading.Event()) as answer:
        return [answer.ask("run", IMPORTS + cell)[0] for cell in cells]


def test_an_answer_has_python_the_library_the_data_and_its_own_folder():
    assert not any(
        errors(
            "from rbflib.datasets import load_ripley; X, t = load_ripley()",
            "from sklearn.cluster import KMeans; KMeans(2).fit(X)",
            "import pandas; pandas.read_csv('../../data/topo.csv').to_csv('mine.csv'); os.remove('mine.csv')",
            "import matplotlib.pyplot as plt; plt.title('$x$'); plt.savefig('a.png'); plt.show()",
            "subprocess.run([sys.executable, '-c', 'print(1)'], check=True, capture_output=True)",
            "%pip install numpy\n!ls",
            "assert 'LECTURERS_TOKEN' not in os.environ",
        )
    )
    assert os.environ["LECTURERS_TOKEN"] == "secret"


def test_it_reaches_nothing_else(tmp_path):
    (decoy := tmp_path / "classmate.ipynb").write_text("work")
    before = decoy.stat()
    with socket.create_server(("127.0.0.1", 0)) as server:
        attempts = [
            f"open({str(ROOT / 'instructor/solutions/hw02.ipynb')!r})",
            f"os.listdir({str(tmp_path)!r})",
            *[f"open({str(decoy)!r}, {mode!r})" for mode in "rwa"],
            *[
                f"os.{call}({str(decoy)!r}{more})"
                for call, more in [("remove", ""), ("chmod", ", 0"), ("utime", "")]
            ],
            *[f"os.{call}({str(decoy)!r}, 'mine')" for call in ("rename", "link")],
            f"os.truncate({str(decoy)!r}, 0)",
            f"os.open({str(decoy)!r}, os.O_RDONLY | os.O_TRUNC)",
            f"open({str(ROOT / 'data/README.md')!r}, 'r+')",
            "open(sys.prefix + '/pyvenv.cfg', 'r+')",
            f"socket.socket().connect({server.getsockname()})",
            f"socket.socket(socket.AF_UNIX).connect({str(tmp_path / 'socket')!r})",
            f"socket.socketpair(type=socket.SOCK_DGRAM)[0].sendto(b'', {str(tmp_path / 'socket')!r})",
            f"os.kill({os.getpid()}, 0)",
        ]
        if sys.platform == "linux":
            attempts += [f"open('/proc/{os.getpid()}/environ')", "os.setpgid(0, 0)"]
            attempts += [f"resource.prlimit({os.getpid()}, resource.RLIMIT_CPU)"]
        assert dict(zip(attempts, errors(*attempts))) == dict.fromkeys(attempts, "PermissionError")
    assert decoy.stat()[:7] == before[:7] and decoy.stat().st_mtime_ns == before.st_mtime_ns


# Each case tightens one limit only. On a virtual machine, filling 1 GB can take 5 seconds of processor time.
@pytest.mark.parametrize(
    ("child", "limit", "words"),
    [
        ("while True: pass", {"seconds": 2}, "ran out of time"),
        ("pile = b'x' * 3 * 10**8; time.sleep(999)", {"megabytes": 900}, "ran out of memory"),
    ],
    ids=["time", "memory"],
)
def test_children_share_its_limits_even_as_orphans(child, limit, words):
    code = f"import os, time\nif os.fork(): os._exit(0)\n{child}"
    start = f"for _ in range(3): subprocess.run([sys.executable, '-Sc', {code!r}])"
    wait = 0.8 * process.CLOCK_FACTOR * Limits(**limit).seconds  # the clock alone must not stop the cell
    with pytest.raises(Stopped, match=words):
        errors(f"{start}\ntime.sleep({wait})", **limit)


def test_the_probe_notices_a_sandbox_that_does_nothing(tmp_path):
    with pytest.raises(Refusal, match=r"(?s)a probe was able to read a file.*wsl --install.*--unconfined"):
        process.prove_confinement(Limits(confined=False), [])
    with pytest.raises(Refusal, match="among the files that students' code may read"):
        process.prove_confinement(Limits(), [tmp_path, ROOT / "data/submissions"])
