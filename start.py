"""Set up the course's environment in .venv, then run one of its commands.

  python start.py                        open the course in JupyterLab (options go to Jupyter)
  python start.py test [--quick]         run every check, or the quick ones
  python start.py refresh [NOTEBOOK...]  run lessons again and store their outputs
  python start.py homework               generate the students' copies and the solutions
  python start.py grade HW DIR --out OUT grade a zip or a folder of submitted notebooks
  python start.py finish OUT             add your marks; write totals, feedback and the worksheet
  python start.py term OUT...            join the graded sets into one table
  python start.py exam --out DIR         write exam papers, their keys and a Moodle question bank
  python start.py book                   build the static site and the slides
  python start.py colab --out DIR        write the notebooks for Google Colab
  python start.py install [GROUP...]     only set up, with any of: browser installs grading book benchmarks

The commands between the first and the last explain themselves with --help.
"""

import os
import signal
import subprocess
import sys
import sysconfig
from contextlib import suppress
from pathlib import Path

ROOT = Path(__file__).resolve().parent
VENV = ROOT / ".venv"
PYTHON = VENV / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
OLDEST_PYTHON, NEWEST_PYTHON = (3, 11), (3, 15)
LONGEST_INSTALLED_PATH = 162  # characters that the deepest file in .venv adds to the folder's path

# Each command is a module in tools/, and needs these files of requirements/ beside requirements.txt.
COMMANDS = {
    "lab": [],
    "test": ["browser", "installs", "grading", "book"],
    "refresh": [],
    "homework": [],
    "grade": ["grading"],
    "finish": ["grading"],
    "term": [],
    "exam": ["grading"],
    "book": ["book"],
    "colab": [],
}


def obstacle() -> str:
    """Return why this Python cannot install the course, or nothing if it can."""
    version, platform = sys.version_info[:2], sysconfig.get_platform()
    oldest = (3, 12) if platform == "win-arm64" else OLDEST_PYTHON  # PyYAML has no wheel for 3.11 there
    if version < oldest:
        cause = "The course needs Python {}.{} or newer, and this is {}.{}.".format(*oldest, *version)
    elif version > NEWEST_PYTHON:
        cause = "Python {}.{} is too new for the course's packages.".format(*version)
    elif sys.maxsize < 2**32:
        cause = "This is a 32-bit Python, and the course's packages need 64 bits."
    elif sys.implementation.name != "cpython" or sysconfig.get_config_var("Py_GIL_DISABLED"):
        cause = "The course's packages need the standard Python, and this is a free-threaded or other kind."
    else:
        return ""
    newest = "{}.{}".format(*NEWEST_PYTHON)
    program = f"py -{newest}" if os.name == "nt" else f"python{newest}"
    return f"{cause} Install Python {newest} from python.org, beside this one. Then type: {program} start.py"


def path_limit() -> float:
    """Return how many characters a file's path may have."""
    if sys.platform == "win32":
        import winreg

        settings = r"SYSTEM\CurrentControlSet\Control\FileSystem"
        with suppress(OSError), winreg.OpenKey(winreg.HKEY_LOCAL_MACHINE, settings) as key:
            if winreg.QueryValueEx(key, "LongPathsEnabled")[0]:
                return float("inf")
        return 259
    return float("inf")


def identity(python: "Path | str") -> bytes:
    """Return what decides the wheels that a Python takes, or nothing if it does not run."""
    question = "import sys, sysconfig; print(sys.version_info[:2], sysconfig.get_platform())"
    try:
        return subprocess.run([str(python), "-c", question], capture_output=True).stdout
    except OSError:
        return b""


def make_environment() -> None:
    """Create .venv, unless a finished one is there that was made for this folder and this Python."""
    stamp, place = VENV / "made-for.txt", os.fsencode(ROOT)
    fits = identity(PYTHON) == identity(sys.executable)
    if fits and stamp.exists() and stamp.read_bytes() == place:
        return
    if VENV.exists() and not fits:
        print("The environment in .venv was made by another Python, so it is replaced.")
    print("Creating the course's environment in .venv ...", flush=True)
    if subprocess.call([sys.executable, "-m", "venv", str(VENV), *([] if fits else ["--clear"])]) != 0:
        sys.exit(
            "Python could not create .venv. If its venv module is missing, install it (on Debian or Ubuntu: "
            "sudo apt install python3-venv); otherwise delete .venv. Then run this command again."
        )
    for installed in VENV.glob("installed-*"):  # they describe the folder before it was moved
        installed.unlink()
    stamp.write_bytes(place)


def install(requirements: Path) -> None:
    """Install a pinned file, unless an install of this very content has run to its end."""
    stamp, pins = VENV / f"installed-{requirements.name}", requirements.read_bytes()
    if stamp.exists() and stamp.read_bytes() == pins:
        return
    stamp.unlink(missing_ok=True)
    print(f"Installing {requirements.name}. This takes a few minutes, once ...", flush=True)
    pip = [str(PYTHON), "-m", "pip", "install", "--only-binary", ":all:"]  # compiling needs tools, and hours
    if subprocess.call([*pip, "-r", str(requirements)], cwd=ROOT) != 0:
        sys.exit(
            "The install failed; pip's reason is above. If it lists versions but not the one that it needs, "
            "this system is too old for that package: see docs/install.md. Otherwise check your internet "
            "connection and free disk space, and run this command again."
        )
    stamp.write_bytes(pins)


def run(command: str, arguments: "list[str]") -> int:
    """Run a module of tools/ inside .venv, from the caller's folder."""
    environment = {
        **os.environ,
        "PATH": os.pathsep.join([str(PYTHON.parent), os.environ.get("PATH", "")]),
        "PYTHONPATH": str(ROOT),
        "PYTHONWARNINGS": "ignore:Proactor event loop",  # pyzmq, on Windows, says that it starts a thread
    }
    tool = subprocess.Popen([str(PYTHON), "-P", "-m", f"tools.{command}", *arguments], env=environment)
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the tool's to answer: Jupyter asks first
    signal.signal(signal.SIGTERM, lambda *_: tool.terminate())
    return tool.wait()


def main(arguments: "list[str]") -> int:
    if arguments[:1] in (["-h"], ["--help"]):
        print(__doc__)
        return 0
    if not arguments or arguments[0].startswith("-"):
        arguments = ["lab", *arguments]
    command, *options = arguments
    if command != "install" and command not in COMMANDS:
        sys.exit(f"There is no command {command!r}.\n\n{__doc__}")
    groups = [ROOT / "requirements" / f"{group}.txt" for group in COMMANDS.get(command, options)]
    for group in groups:
        if not group.exists():
            sys.exit(f"There is no group {group.stem!r} in requirements/.\n\n{__doc__}")

    if obstacle():
        sys.exit(obstacle())
    room = path_limit() - LONGEST_INSTALLED_PATH
    if len(str(ROOT)) > room:
        sys.exit(
            f"The course's folder has too long a path for Windows: {len(str(ROOT))} characters, where "
            f"there is room for {room}. Move the folder, say to C:\\rbf-course, and run this command there."
        )
    make_environment()
    for requirements in [ROOT / "requirements.txt", *groups]:
        install(requirements)
    return 0 if command == "install" else run(command, options)


if __name__ == "__main__":
    os.environ["PYTHONUTF8"] = "1"  # for pip and the tools: Windows would fail to print a Greek folder name
    try:
        sys.exit(main(sys.argv[1:]))
    except KeyboardInterrupt:
        sys.exit("\nInterrupted. Run the same command again to finish setting up.")
