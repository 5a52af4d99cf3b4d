"""Drive the course in a real browser, for the browser tests and the explorers' benchmark."""

import os
import re
import shutil
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from playwright.sync_api import Locator, Page, expect, sync_playwright

from tools import ROOT

CHROMIUM = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
NO_CHROMIUM = "no browser was found: put chromium on PATH (on Debian: sudo apt install chromium)"
PATIENCE_SECONDS = 120

expect.set_options(timeout=1000 * PATIENCE_SECONDS)


@contextmanager
def browser_page(width: int = 1280, height: int = 900) -> Iterator[Page]:
    """Open a page in headless Chromium that can reach this machine and no other."""
    with sync_playwright() as playwright:
        offline = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE localhost, EXCLUDE 127.0.0.1"
        browser = playwright.chromium.launch(executable_path=CHROMIUM, args=[offline, "--disable-gpu"])
        page = browser.new_page(viewport={"width": width, "height": height})
        page.set_default_timeout(1000 * PATIENCE_SECONDS)
        yield page
        browser.close()


@contextmanager
def running_course() -> Iterator[tuple[Path, str]]:
    """Start a copy of the course as start.py does. Yield its notebooks' folder and the address it announces.

    A copy, because JupyterLab saves the notebooks that it runs.
    """
    with TemporaryDirectory(prefix="μάθημα z łąki ", ignore_cleanup_errors=True) as name:
        course = Path(name, "course")
        shutil.copytree(ROOT / "tools", course / "tools")
        shutil.copytree(ROOT / "notebooks", course / "notebooks")
        with running_server(["tools.lab"], course, Path(name)) as address:
            yield course / "notebooks", address


@contextmanager
def running_server(module: list[str], folder: Path, home: Path) -> Iterator[str]:
    """Run `python -m MODULE` in `folder`, with Jupyter's settings in `home`. Yield its address."""
    private = {f"JUPYTER_{part}_DIR": str(home / part) for part in ("CONFIG", "DATA", "RUNTIME")}
    with (log := home / "jupyter.log").open("wb") as output:
        server = subprocess.Popen(
            [sys.executable, "-m", *module, "--no-browser"],
            cwd=folder,
            env={**os.environ, **private},
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
        )
    try:
        yield _announced_address(server, log)
    finally:
        server.terminate()
        # Stopped during a request, Jupyter ends its kernels and then waits for ever on a worker thread.
        with suppress(subprocess.TimeoutExpired):
            server.wait(20)
        server.kill()
        server.wait()


def _announced_address(server: "subprocess.Popen[bytes]", log: Path) -> str:
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not (found := re.search(rb"http://127\.0\.0\.1:\d+/\S*token=[0-9a-f]+\s", log.read_bytes())):
        if server.poll() is not None or time.monotonic() > deadline:
            raise RuntimeError(f"JupyterLab did not start:\n{log.read_text(errors='replace')}")
        time.sleep(0.2)
    return found[0].decode().strip()


def open_notebook(page: Page, address: str, name: str) -> None:
    """Open one of the course's notebooks alone, in place of any lesson that `address` leads to."""
    page.goto(
        re.sub(
            r"/lab(/tree(?:/notebooks)?)?[^?]*\?", lambda m: f"/lab{m[1] or '/tree'}/{name}?reset&", address
        )
    )
    expect(page.locator(".lm-TabBar-tab.jp-mod-current")).to_contain_text(name)


def choose(page: Page, menu: str, command: str) -> None:
    """Click a command in one of JupyterLab's menus."""
    page.get_by_role("menuitem", name=menu, exact=True).click()
    page.locator(f".lm-Menu-item[data-command='{command}']").click()


def run_all(page: Page) -> None:
    """Run the open notebook from a page with no outputs, as Run All Cells does, and wait until it ends."""
    idle = page.locator("#jp-main-statusbar").get_by_text(
        "(ipykernel) | Idle"
    )  # the toolbar says so too early
    expect(idle).to_be_visible()
    choose(page, "Edit", "editmenu:clear-all")
    choose(page, "Run", "runmenu:run-all")
    expect(page.locator(".jp-InputPrompt").get_by_text("[1]:")).to_have_count(1)
    expect(page.locator(".jp-InputPrompt").get_by_text("[*]:")).to_have_count(0)
    expect(idle).to_be_visible()


def swipe(page: Page, path: list[Any]) -> None:
    """Put a finger on the first point of `path`, move it through the others, and lift it."""
    session = page.context.new_cdp_session(page)
    for step, (x, y) in enumerate(path):
        kind = "touchMove" if step else "touchStart"
        session.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": [{"x": x, "y": y}]})
    session.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})


def picture_digest(image: Locator) -> str:
    """Return a hash of the pixels that an image shows now."""
    return image.evaluate(
        """async image => {
            const canvas = new OffscreenCanvas(image.naturalWidth || 1, image.naturalHeight || 1);
            const context = canvas.getContext("2d");
            context.drawImage(image, 0, 0);
            const pixels = context.getImageData(0, 0, canvas.width, canvas.height).data;
            const digest = new Uint8Array(await crypto.subtle.digest("SHA-1", pixels));
            return image.complete ? digest.join() : "";
        }"""
    )
