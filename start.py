"""Set up the course's environment in .venv, then run one of its commands.

  python start.py                        open the course in JupyterLab (options go to Jupyter)
  python start.py --language el          open it in Greek, or with pl in Polish, in a folder of its own
  python start.py update NEW.zip         take a later release, and keep your work
  python start.py publish TOML --out DIR write your edition for students: site, bundle and Colab
  python start.py test [--quick]         run every check, or the quick ones
  python start.py refresh [NOTEBOOK...]  run lessons again and store their outputs
  python start.py homework               generate the students' copies and the solutions
  python start.py grade HW DIR --out OUT grade a zip or a folder of submitted notebooks
  python start.py mark OUT               mark the written answers in your browser
  python start.py finish OUT             write totals, feedback and the worksheet
  python start.py term OUT...            join the graded sets into one table
  python start.py exam --out DIR         write exam papers, their keys and a Moodle question bank
  python start.py book                   build your own book, with the speaker notes
  python start.py colab --out DIR        write the notebooks for Google Colab
  python start.py translate [LANGUAGE]   update the catalogs, and list what is missing or stale
  python start.py install [GROUP...]     only set up, with any of: checks browser grading book benchmarks

The commands between the first and the last explain themselves with --help.
"""

import ast
import os
import re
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
    "update": [],
    "publish": ["book"],
    "test": ["checks", "browser", "installs", "grading", "book"],
    "refresh": [],
    "homework": [],
    "grade": ["grading"],
    "finish": ["grading"],
    "mark": ["grading"],
    "term": ["grading"],
    "exam": ["grading"],
    "book": ["book"],
    "colab": [],
    "translate": [],
}
# uv installs several times as fast as pip, but reads none of pip's settings. Each of these is handed on as a
# variable, with the sign that parts its values, or does not matter. Under any other setting, pip installs.
UV_SETTINGS = {
    "index-url": ("UV_INDEX_URL", " "),
    "extra-index-url": ("UV_EXTRA_INDEX_URL", " "),
    "find-links": ("UV_FIND_LINKS", ","),
    "trusted-host": ("UV_INSECURE_HOST", " "),
    "constraint": ("UV_CONSTRAINT", " "),
    "proxy": ("HTTP_PROXY HTTPS_PROXY http_proxy https_proxy", " "),
    "cert": ("SSL_CERT_FILE", " "),
    "client-cert": ("SSL_CLIENT_CERT", " "),
    "timeout": ("UV_HTTP_TIMEOUT", " "),
    "default-timeout": ("UV_HTTP_TIMEOUT", " "),
    "retries": ("UV_HTTP_RETRIES", " "),
    "no-cache-dir": ("UV_NO_CACHE", " "),
    **dict.fromkeys(["cache-dir", "disable-pip-version-check", "progress-bar", "root-user-action"], ("", "")),
    **dict.fromkeys(["break-system-packages", "require-virtualenv"], ("", "")),
}
UNFINISHED = b"An install has begun."


def is_here(command: str) -> bool:
    """A students' copy of the course has none of the lecturer's commands."""
    files = (f"{command}.py", f"{command}/__main__.py")
    return command == "install" or any((ROOT / "tools" / name).is_file() for name in files)


def usage() -> str:
    def kept(line: "re.Match[str]") -> str:
        return line[0] if is_here(line[1]) else ""

    return re.sub(r"  python start.py (\w+) .*\n", kept, __doc__ or "")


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


def pip_settings() -> str:
    return subprocess.run([str(PYTHON), "-m", "pip", "config", "list"], capture_output=True).stdout.decode()


def uv_environment(listed: str) -> "dict[str, str] | None":
    """Return the variables under which uv obeys what `pip config list` has listed, or None if it cannot."""
    environment = {name: value for name, value in os.environ.items() if not re.match("UV_(?!CACHE)", name)}
    for section in ("global", "install", ":env:"):  # as in pip, the later wins
        for name, value in re.findall(rf"(?m)^{section}\.([\w-]+)=(.*\S)", listed):
            if name not in UV_SETTINGS:
                return None
            variables, sign = UV_SETTINGS[name]
            environment.update(dict.fromkeys(variables.split(), sign.join(ast.literal_eval(value).split())))
    return environment


def installed(requirements: Path, with_uv: bool) -> bool:
    """Install a pinned file, unless an install of this very content has run to its end."""
    stamp, pins = VENV / f"installed-{requirements.name}", requirements.read_bytes()
    last = stamp.read_bytes() if stamp.exists() else b""
    if last == pins:
        return True
    environment = uv_environment(pip_settings()) if with_uv else None
    if environment and not installed(ROOT / "requirements/installs.txt", with_uv=False):
        environment = None  # a university's index may have no uv
    print(f"Installing {requirements.name}, once ...", flush=True)
    stamp.write_bytes(UNFINISHED)
    # The pins are complete, compiling takes tools and hours, and a cut-off install may leave half a package.
    options = ["--no-deps", "--only-binary", ":all:", "-r", str(requirements)]
    options += ["--force-reinstall"] if last == UNFINISHED else []
    status = 1
    if environment:
        uv = [str(PYTHON), "-m", "uv", "pip", "install", "--python", str(PYTHON), "--no-config"]
        like_pip = ["--index-strategy", "unsafe-best-match", "--system-certs"]
        if status := subprocess.call([*uv, *like_pip, *options], cwd=ROOT, env=environment):
            print("uv could not install, so pip tries. That takes a few minutes ...", flush=True)
            options.append("--force-reinstall")
    if status and subprocess.call([str(PYTHON), "-m", "pip", "install", *options], cwd=ROOT):
        return False
    stamp.write_bytes(pins)
    return True


def install(requirements: Path) -> None:
    if not installed(requirements, with_uv=requirements.name != "installs.txt"):
        sys.exit(
            "The install failed; pip's reason is above. If it lists versions but not the one that it needs, "
            "this system is too old for that package: see docs/install.md. Otherwise check your internet "
            "connection and free disk space, and run this command again."
        )


def run(command: str, arguments: "list[str]") -> int:
    """Run a module of tools/ inside .venv (but for `update`), from the caller's folder."""
    environment = {
        **os.environ,
        "PATH": os.pathsep.join([str(PYTHON.parent), os.environ.get("PATH", "")]),
        "PYTHONPATH": str(ROOT),
        "PYTHONWARNINGS": "ignore:Proactor event loop",  # pyzmq, on Windows, says that it starts a thread
    }
    python = sys.executable if command == "update" else str(PYTHON)
    tool = subprocess.Popen([python, "-P", "-m", f"tools.{command}", *arguments], env=environment)
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the tool's to answer: Jupyter asks first
    signal.signal(signal.SIGTERM, lambda *_: tool.terminate())
    return tool.wait()


def main(arguments: "list[str]") -> int:
    if arguments[:1] in (["-h"], ["--help"]):
        print(usage())
        return 0
    if not arguments or arguments[0].startswith("-"):
        arguments = ["lab", *arguments]
    command, *options = arguments
    if command != "install" and command not in COMMANDS:
        sys.exit(f"There is no command {command!r}.\n\n{usage()}")
    if not is_here(command):
        sys.exit(f"{command!r} is a command for lecturers, and this is a students' copy.\n\n{usage()}")
    groups = [ROOT / "requirements" / f"{group}.txt" for group in COMMANDS.get(command, options)]
    for group in groups:
        if not group.exists():
            sys.exit(f"There is no group {group.stem!r} in requirements/.\n\n{usage()}")

    if obstacle():
        sys.exit(obstacle())
    if command == "update":  # it needs no package, and the new release may bring other pins
        return run(command, options)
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
