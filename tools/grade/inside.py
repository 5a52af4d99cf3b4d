"""What runs in an answer's process, beside the student's code."""

import copy
import functools
import json
import multiprocessing
import os
import signal
import socket
import sys
import tempfile
import threading
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from IPython.core.interactiveshell import InteractiveShell
from traitlets.config import Config

from rbflib.teaching.cases import run_cases
from rbflib.teaching.feedback import every_fault
from tools.grade import Limits
from tools.grade.sandbox import confine

PRINTED, WORKING_FOLDER = "printed.txt", "course/notebooks/homework"  # within the scratch folder
MAX_FILE_BYTES = 200 * 10**6


class Examiner:
    """Each public method is a request that the grader can make. All return plain values."""

    def __init__(self, variables: dict[str, Any], execute: Callable[[str], BaseException | None]) -> None:
        self.variables, self.execute = variables, execute
        self.answer: dict[str, Any] = {}

    def run(self, cell: str) -> tuple[str, str]:
        """Return the name and the message of the exception that ends a cell, if one does."""
        return (type(error).__name__, str(error)[:1000]) if (error := self.execute(cell)) else ("", "")

    def check(self, label: str, names: list[str], checks: list[str], on_paper: bool) -> tuple[list, list]:
        """Return whether each check passes, and the last one's findings, each with its mistake's name."""
        self.answer = {name: self.variables[name] for name in names if name in self.variables}
        with suppress(Exception):  # what cannot be copied is tested as the check leaves it
            self.answer = copy.deepcopy(self.answer)
        passed = []
        for check in checks:
            exec(compile(check, "<check>", "exec"), self.variables)
            homework = self.variables["homework"]
            passed.append(homework.passed(label))
        # A function's later cases presume its earlier ones. Numbers stand each by itself.
        verdicts = (on_paper and every_fault(homework.checks[label])) or [homework.verdicts[label]]
        return passed, [(v.about(label)[:2000], v.advice[:2000] * v.is_named) for v in verdicts]

    def test(self, hidden_tests: str, forgive_rounding: bool) -> list[tuple[float, float, str, str]]:
        # Apart from the notebook, where `abs` or `sum` may be a number by now.
        outcomes = run_cases(hidden_tests, self.answer, forgive_rounding)
        return [(o.weight, o.earned, o.sentence, o.detail) for o in outcomes]


def serve(grader: socket.socket, scratch: Path, limits: Limits) -> None:
    """Answer the grader's requests, a line of JSON each. The first reply says why there is no sandbox."""
    os.chdir(scratch / WORKING_FOLDER)
    os.environ.update(dict.fromkeys(("HOME", "USERPROFILE", "TMPDIR", "TEMP", "IPYTHONDIR"), str(scratch)))
    tempfile.tempdir = None
    sys.stdout = sys.stderr = (scratch / PRINTED).open("w", 1, "utf-8", "replace")
    for stream in (1, 2):
        os.dup2(sys.stdout.fileno(), stream)
    parent: Any = multiprocessing.parent_process()
    if sys.platform != "win32":
        import resource

        os.setsid()
        os.dup2(sys.stdin.fileno(), 0)  # multiprocessing has made it empty
        keep = {0, 1, 2, sys.stdin.fileno(), sys.stdout.fileno(), grader.fileno(), parent.sentinel}
        for handle in set(map(int, os.listdir("/dev/fd"))) - keep:  # they lead to unconfined processes
            os.closerange(handle, handle + 1)
        for kind, most in ((resource.RLIMIT_FSIZE, MAX_FILE_BYTES), (resource.RLIMIT_CORE, 0)):
            with suppress(ValueError):  # a lower limit is already in force
                resource.setrlimit(kind, (most, most))
    examiner = in_ipython()
    try:
        if limits.confined:
            confine(scratch)
    except OSError as cause:
        return grader.sendall(f"{json.dumps(str(cause))}\n".encode())
    threading.Thread(target=_end_with, args=[parent], daemon=True).start()
    grader.sendall(b'""\n')
    for line in grader.makefile("rb"):
        request, *arguments = json.loads(line)
        grader.sendall(f"{json.dumps(getattr(examiner, request)(*arguments))}\n".encode())


@functools.cache
def in_ipython() -> Examiner:
    settings = Config(HistoryManager={"enabled": False}, InteractiveShell={"xmode": "Minimal"})
    with tempfile.TemporaryDirectory() as profile:  # not the lecturer's own
        shell: Any = InteractiveShell.instance(config=settings, ipython_dir=profile)
    shell.ask_exit = sys.exit
    # A line such as %pip install or !ls did no harm in the student's notebook, and is passed over here.
    shell.system = lambda command: None
    shell.register_magic_function(lambda line: None, magic_name="matplotlib")

    def execute(cell: str) -> BaseException | None:
        result = shell.run_cell(cell, store_history=True)
        return result.error_before_exec or result.error_in_exec

    return Examiner(shell.user_ns, execute)


def _end_with(parent: Any) -> None:
    parent.join()
    if sys.platform != "win32":
        os.kill(0, signal.SIGKILL)
    os._exit(1)
