"""One student's server on the hub. It runs as the student: it updates their course, and limits their memory.

With --check, it only reads all that a student must be able to read.
"""

import os
import resource
import subprocess
import sys
import threading
import time
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil

MOST_TASKS = 512  # processes and threads of one student. A kernel has about a dozen
SECONDS_BETWEEN_LOOKS = 2


def copy_course(folder: Path) -> int:
    """Run `rbf-course` apart, so that the server does not hold scikit-learn all day."""
    return subprocess.call([Path(sys.executable).with_name("rbf-course"), "--no-launch", folder])


def lower_limit(kind: int, most: int) -> None:
    hard = resource.getrlimit(kind)[1]
    resource.setrlimit(kind, (most if hard == resource.RLIM_INFINITY else min(most, hard),) * 2)


def end_the_largest_if_over(limit: int) -> None:
    """Hold the kernels and their children to the limit together. Jupyter says that a kernel has died."""
    used = {}
    for process in psutil.Process().children(recursive=True):
        with suppress(psutil.Error):  # it has just ended
            memory = process.memory_info()
            used[process] = memory.rss - getattr(memory, "shared", 0)
    if sum(used.values()) > limit:
        print(f"{Path.home()} is over its memory limit, so its largest process is ended.", file=sys.stderr)
        with suppress(psutil.Error):
            max(used, key=used.__getitem__).kill()


def limit_memory(limit: int) -> None:
    """A cell that asks for too much gets a MemoryError at once. Several kernels are watched as a whole."""

    def watch() -> None:
        while True:
            time.sleep(SECONDS_BETWEEN_LOOKS)
            end_the_largest_if_over(limit)

    lower_limit(resource.RLIMIT_DATA, limit)
    threading.Thread(target=watch, daemon=True).start()


def main() -> int:
    from jupyterhub.singleuser import main as serve

    # A socket's path may have 107 bytes. In a home, where Jupyter would put it, that leaves the name 22.
    with TemporaryDirectory(prefix="rbf-", dir="/tmp") as private:
        if sys.argv[1:] == ["--check"]:
            return copy_course(Path(private))
        os.environ["JUPYTER_RUNTIME_DIR"] = private
        os.umask(0o077)
        Path.home().chmod(0o700)
        (Path.home() / "rbf-course").mkdir(exist_ok=True)
        copy_course(Path.home() / "rbf-course")  # if it fails, as on a full disk, the student still gets in
        os.nice(5)  # the hub itself stays quick when every core is busy
        lower_limit(resource.RLIMIT_NPROC, MOST_TASKS)
        if "MEM_LIMIT" in os.environ:  # the hub passes c.Spawner.mem_limit on, but does not enforce it
            limit_memory(int(os.environ["MEM_LIMIT"]))
        return serve()


if __name__ == "__main__":
    sys.exit(main())
