"""A private process for one answer, which is watched for time and memory with all that it starts."""

import json
import multiprocessing
import os
import shutil
import signal
import socket
import sys
import threading
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import psutil

from rbflib.teaching.language import later
from tools import ROOT
from tools.grade import Limits, Refusal, inside, sandbox

CLOCK_FACTOR = 10  # a cell that sleeps uses no processor time, so the clock has a limit too
MAX_PRINTED = 10**7
# Each process is forked from one that has imported the course, and that never sees a student's code.
PROCESSES: Any = multiprocessing.get_context("spawn" if sys.platform == "win32" else "forkserver")
SETTINGS = {"MPLBACKEND": "agg", "PYTHONPATH": str(ROOT), "PYTHONUTF8": "1"} | dict.fromkeys(
    ["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"], "1"
)
INHERITED = ("HOME", "PATH", "LD_LIBRARY_PATH", "OPENBLAS_CORETYPE")  # any other variable may hold a secret
HOW_TO_CONFINE = """Students' code cannot be confined here: {cause}. None of it was run.
  Linux needs version 5.13 or later, with Landlock on, and libseccomp (sudo apt install libseccomp2).
  On Windows, type `wsl --install`, and grade in that Linux, with a copy of the course there.
  On a machine that you will throw away, with no network and none of your files, add --unconfined."""


class Stopped(Exception):
    """The process died in a cell, or had to be ended. The message says why."""


@dataclass
class Process:
    pid: int
    channel: socket.socket
    scratch: Path
    limits: Limits
    interrupted: threading.Event
    spent: dict[int, float] = field(default_factory=dict)  # by each process of the group, the dead ones too

    def ask(self, *request: object) -> Any:
        """Call a method of the Examiner. Its reply is only ever read as JSON."""
        with suppress(OSError):
            self.channel.settimeout(self.limits.seconds)
            self.channel.sendall(f"{json.dumps(request)}\n".encode())
        return self.reply(self.limits.seconds)

    def reply(self, seconds: float) -> Any:
        clock, before, line = time.monotonic(), self._usage()[0], b""
        self.channel.settimeout(0.05)
        while not line.endswith(b"\n"):
            try:
                line += (more := self.channel.recv(2**16))
            except OSError as cause:
                more = b"waiting" * isinstance(cause, TimeoutError)
            processor, memory = self._usage()
            late = processor - before > seconds or time.monotonic() - clock > CLOCK_FACTOR * seconds
            printed = len(line) + sum(path.lstat().st_size for path in self.scratch.glob(inside.PRINTED))
            if self.interrupted.is_set():
                raise KeyboardInterrupt
            if printed > MAX_PRINTED or (late and printed > MAX_PRINTED / 100):
                raise Stopped(later("The code printed without end."))
            if memory > self.limits.megabytes * 10**6:
                raise Stopped(later("The code ran out of memory."))
            if late or not more:
                raise Stopped(later("The code ran out of time." if more else "The code killed the kernel."))
        return json.loads(line)

    def members(self) -> Iterator[psutil.Process]:
        """Yield the process and all that it started. A confined one cannot leave its group."""
        if sys.platform == "win32":
            with suppress(psutil.Error):
                yield from [first := psutil.Process(self.pid), *first.children(recursive=True)]
        else:
            for pid in psutil.pids():
                with suppress(psutil.Error, OSError):
                    yield from [psutil.Process(pid)] if self.pid in (pid, os.getpgid(pid)) else []

    def _usage(self) -> tuple[float, int]:
        """A child that ends between two looks is counted by its parent, and an orphan by the last look."""
        with_children, memory = 0.0, 0
        for member in self.members():
            with suppress(psutil.Error):
                times = member.cpu_times()
                self.spent[member.pid] = times.user + times.system
                with_children += sum(times[:4])
                memory += member.memory_info().rss
        return max(with_children, sum(self.spent.values())), memory


def prepare(modules: Iterable[str]) -> None:
    """Import `modules` once, for all later processes, and keep the lecturer's environment from them."""
    os.environ.update(SETTINGS)
    if sys.platform != "win32":
        from multiprocessing import forkserver

        PROCESSES.set_forkserver_preload([*modules, "tools.grade.warm"])
        hidden = {name: os.environ.pop(name) for name in {*os.environ} - {*SETTINGS, *INHERITED}}
        forkserver.ensure_running()
        os.environ.update(hidden)


@contextmanager
def private_process(limits: Limits, interrupted: threading.Event) -> Iterator[Process]:
    """Start a process in a scratch copy of the course's folders. Afterward, end all that it started."""
    ours, theirs = socket.socketpair()
    with ours, TemporaryDirectory(prefix="rbf-grading-", ignore_cleanup_errors=True) as name:
        scratch = Path(name).resolve()
        (scratch / inside.WORKING_FOLDER).mkdir(parents=True)
        shutil.copytree(ROOT / "data", scratch / "course/data")
        with theirs:
            child = PROCESSES.Process(target=inside.serve, args=(theirs, scratch, limits))
            child.start()
            process = Process(child.pid, ours, scratch, limits, interrupted)
        try:
            try:
                if cause := process.reply(seconds=60):
                    raise Refusal(HOW_TO_CONFINE.format(cause=cause))
            except Stopped as stop:
                said = "".join(path.read_text(encoding="utf-8") for path in scratch.glob(inside.PRINTED))
                raise Refusal(
                    f"the grader's own code failed, before any student's ran. {stop} {said}"
                ) from None
            yield process
        finally:
            if sys.platform != "win32":
                with suppress(OSError):
                    os.killpg(child.pid, signal.SIGKILL)  # all at once, so that none can fork meanwhile
            for member in process.members():
                with suppress(psutil.Error):
                    member.kill()
            child.join()


def prove_confinement(limits: Limits, private: Iterable[Path]) -> None:
    """Try, as an answer would, to reach decoys. `private` holds what no student may read."""
    for path in private:
        if any(map(path.resolve().is_relative_to, sandbox.readable())):
            raise Refusal(f"{path} lies among the files that students' code may read. Move it elsewhere.")
    with TemporaryDirectory() as name, socket.create_server(("127.0.0.1", 0)) as listener:
        (decoy := Path(name, "decoy")).write_bytes(b"secret")
        read, address = f"open({str(decoy)!r}).read()", listener.getsockname()
        attempts = {
            "read a file": read,
            "change a file": f"open({str(decoy)!r}, 'a').write('changed')",
            "make a file": f"open({f'{decoy}-new'!r}, 'x')",
            "connect to a server": f"socket.socket().connect({address})",
            "send a datagram": f"socket.socket(type=socket.SOCK_DGRAM).sendto(b'', {address})",
            "read a file in a child process": f"subprocess.check_call([sys.executable, '-Sc', {read!r}])",
        }
        with private_process(limits, threading.Event()) as process:
            for deed, code in attempts.items():
                error, _ = process.ask("run", f"import socket, subprocess, sys\n{code}")
                if error not in ("PermissionError", "CalledProcessError"):
                    raise Refusal(HOW_TO_CONFINE.format(cause=f"a probe was able to {deed}"))
