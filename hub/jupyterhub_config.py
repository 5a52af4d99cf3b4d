"""One server for a class. Students sign in with their accounts on this machine. See docs/hub.md."""

import grp
import os
import pwd
import subprocess
import sys
from pathlib import Path

from rbflib.course import FIRST_LESSON, LAB_SETTINGS

GROUP = "rbf-students"
START = [sys.executable, str(Path(__file__).resolve().with_name("student.py"))]

c = get_config()  # noqa: F821 (JupyterHub provides it)

c.JupyterHub.bind_url = "http://127.0.0.1:8000"  # students reach it through a web server with HTTPS
c.PAMAuthenticator.allowed_groups = {GROUP}

c.Spawner.cmd = START
c.Spawner.mem_limit = "2G"  # for each student's kernels together
c.Spawner.environment = {"PATH": f"{Path(sys.executable).parent}:{os.defpath}", "OMP_NUM_THREADS": "1"}
c.Spawner.notebook_dir = "~/rbf-course"
c.Spawner.default_url = f"/lab/tree/{FIRST_LESSON}"
c.Spawner.http_timeout = 180  # seconds to start, when a whole class signs in at once
c.Spawner.args = [
    f"--LabApp.app_settings_dir={LAB_SETTINGS}",
    "--KernelManager.transport=ipc",  # any account could listen to a kernel's port, and read its cells
    # A kernel ends after an hour of silence, also with its tab open or in an endless loop. Then the server.
    "--MappingKernelManager.cull_idle_timeout=3600",
    "--MappingKernelManager.cull_connected=True",
    "--MappingKernelManager.cull_busy=True",
    "--ServerApp.shutdown_no_activity_timeout=3600",
]


def obstacle() -> str:
    """Return why a student's server would not start, or nothing. A student would only see "Spawn failed"."""
    try:
        group = grp.getgrnam(GROUP)
    except KeyError:
        return f"There is no group {GROUP}. Make it with: groupadd {GROUP}"
    stranger = pwd.getpwnam("nobody")
    as_a_student = {"user": stranger.pw_uid, "group": stranger.pw_gid, "extra_groups": [group.gr_gid]}
    try:
        trial = subprocess.run([*START, "--check"], cwd="/", env={}, capture_output=True, **as_a_student)
        if trial.returncode == 0:
            return ""
        cause = trial.stderr.decode(errors="replace").strip().rpartition("\n")[2]
    except OSError as error:
        cause = str(error)
    return (
        f"Students cannot run the hub's Python, or read the course: {cause}\n"
        f"Everyone must be able to read {Path(sys.executable).resolve()}, {sys.prefix} and "
        f"{Path(START[1]).parent.parent}, and each folder above them. A Python under /root will not do."
    )


if os.geteuid() == 0 and (fault := obstacle()):  # only root can try another account
    sys.exit(f"The hub was not started. {fault}")
