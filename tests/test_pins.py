"""The pins install from wheels alone, on every Python and system that the course promises."""

import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from importlib.util import find_spec
from itertools import product

import pytest

import start
from tools import ROOT

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(not find_spec("uv"), reason="this test needs: python start.py install installs"),
    pytest.mark.skipif(not os.environ.get("CI"), reason="resolving needs a network: set CI=true to try it"),
]

SYSTEMS = [
    f"{processor}-{system}"
    for system in ("pc-windows-msvc", "manylinux_2_28", "apple-darwin")
    for processor in ("x86_64", "aarch64")
]
PYTHONS = [f"3.{minor}" for minor in range(start.OLDEST_PYTHON[1], start.NEWEST_PYTHON[1] + 1)]
REFUSED = [("aarch64-pc-windows-msvc", "3.11")]  # by start.py, which names the cause
GROUPS = ("checks", "browser", "grading", "book")
FILES = ["requirements.txt", *(f"requirements/{name}.txt" for name in GROUPS)]


def resolve(pins, system, python):
    """Return the complaint, if any, and the packages that would be installed."""
    command = [sys.executable, "-m", "uv", "pip", "compile", "-", "--no-config", "--only-binary", ":all:"]
    command += [
        "--quiet",
        "--no-header",
        "--no-annotate",
        "--python-platform",
        system,
        "--python-version",
        python,
    ]
    environment = {**os.environ, "MACOSX_DEPLOYMENT_TARGET": "12.3"}
    for network in (["--offline"], []):  # the index is asked only for what an earlier pair did not fetch
        done = subprocess.run(
            [*command, *network], input=pins, env=environment, capture_output=True, text=True
        )
        if done.returncode == 0:
            break
    return done.stderr, done.stdout.split()


def test_every_package_is_pinned_and_has_a_wheel():
    pins = "".join((ROOT / name).read_text(encoding="utf-8") for name in FILES).replace("-e .\n", "")
    pairs = [pair for pair in product(SYSTEMS, PYTHONS) if pair not in REFUSED]
    with ThreadPoolExecutor(6) as pool:  # most of the time goes in waiting for the index
        results = dict(zip(pairs, pool.map(lambda pair: resolve(pins, *pair), pairs)))
    assert {pair: complaint for pair, (complaint, _) in results.items() if complaint} == {}
    for pair, (_, packages) in results.items():
        assert len(packages) > 100 and set(packages) <= set(pins.split()), pair


def test_a_pin_with_no_wheel_is_named():
    complaint, _ = resolve("numpy==2.4.6", "x86_64-apple-darwin", "3.15")
    assert "numpy==2.4.6 has no usable wheels" in " ".join(complaint.split())
