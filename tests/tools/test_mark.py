"""A small class is marked in a real browser, by keyboard."""

import subprocess
import sys
import urllib.error
import urllib.request
from contextlib import contextmanager

import pytest
from playwright.sync_api import expect

from tests.tools.classes import Desk, moodle, notebook, returned, totals, type_into, uploaded, worksheet
from tools import ROOT, browser

pytestmark = [pytest.mark.slow, pytest.mark.skipif(not browser.CHROMIUM, reason=browser.NO_CHROMIUM)]

MARKUP = "<script>document.title = 'run'</script><img src=x onerror=\"document.title = 'run'\">"
ANSWER = rf"$\frac12\Big(x\Big)$, $\text{{ζωή <b>}}$ $$\begin{{aligned}}a&=b\\c&<d\end{{aligned}}$$ {MARKUP}"
DRAWN = "images => images.map(image => image.naturalWidth > 0 && image.width > 10)"
PEOPLE = [(1, "Jan Nowak", ""), (2, "Łucja Żak", ""), (3, "Ζωή Νικολάου", "")]
FILES = {moodle(name, number): notebook(ex2b=ANSWER) for number, name, _ in PEOPLE}


@contextmanager
def serving(out):
    """Yield the server and its address. It is ended as by kill -9."""
    command = [sys.executable, "-X", "utf8", "-m", "tools.mark", out, "--no-browser"]
    with subprocess.Popen(command, cwd=ROOT, stdout=subprocess.PIPE, encoding="utf-8") as server:
        try:
            yield server, server.stdout.readline().split()[-1]
        finally:
            server.kill()


def values(page):
    return page.locator("main input, main textarea").evaluate_all("all => all.map(field => field.value)")


def test_from_moodles_zip_to_its_worksheet(tmp_path, monkeypatch, capsys):
    desk = Desk(tmp_path, monkeypatch, capsys, formulas=True)
    out = desk.grade(FILES | {moodle("Karol Empty", 4): b""})
    type_into(out / "grades.csv", ex5b_written=[2, None, 2, 2])
    with browser.browser_page() as page, serving(out) as (server, address):
        state = page.locator("#state")
        page.goto(address)
        page.get_by_role("link", name="Exercise 2b").click()
        expect(state).to_have_text("0 of 3 marked. All saved.")
        page.wait_for_load_state()
        assert page.locator("section").first.locator("img").evaluate_all(DRAWN) == [True] * 3
        assert MARKUP in page.locator("section").first.inner_text() and page.title() != "run"
        page.keyboard.type("1,5")
        page.keyboard.press("Tab")
        page.keyboard.type("Σχεδόν: $x^2$\n\n7")
        expect(state).to_have_text("1 of 3 marked. All saved.")
        page.reload()
        assert values(page) == ["1,5", "Σχεδόν: $x^2$", "", "", "7", "", "", ""]
        assert "from 0 to 2" in page.locator("output").nth(2).inner_text()

        page.keyboard.type("aa")  # the page opens at the first answer that needs a mark
        page.get_by_label("Mark a", exact=True).fill("1")
        page.get_by_label("Comment a", exact=True).fill("Almost: $x^2$")
        page.get_by_label("Mark for Ζωή").focus()
        page.keyboard.press("ArrowUp")
        page.keyboard.type("0")
        expect(state).to_have_text("3 of 3 marked. All saved.")

        server.kill()
        server.wait()
        page.keyboard.type(",5")
        expect(state).to_contain_text("NOT SAVED")
        page.on("dialog", lambda dialog: dialog.accept())
        assert desk.finish(out, "--worksheet", worksheet(tmp_path / "given.csv", PEOPLE))[0] == 0
        assert uploaded(out) == {1: "19.00", 2: "18.00", 3: "19.00"}

        (tmp_path / "alone.html").write_text(
            returned(out)[moodle("Jan Nowak", 1, "hw02-feedback.html")], "utf-8"
        )
        page.goto((tmp_path / "alone.html").as_uri())
        assert page.locator("details img, .comment img").evaluate_all(DRAWN) == [True] * 4
        assert "19 of 20" in page.inner_text("body") and "Almost" in page.inner_text("body")


def test_two_markers_at_one_server_and_nobody_without_the_token(desk):
    out = desk.marked(FILES, [])
    with browser.browser_page() as first, serving(out) as (_, address):
        second = first.context.browser.new_page()
        for page in (first, second):
            page.goto(f"{address}ex2b")
        for page, mark in ((first, "1"), (second, "2")):
            page.keyboard.type(f"{mark}\n2\n2\n")
            expect(page.locator("#state")).to_contain_text(f"{4 - int(mark)} of 3 marked. All saved.")
        assert (
            "1 in the marking page and 2 in the marking page" in second.locator("output").first.inner_text()
        )
        type_into(out / "grades.csv", ex5b_written=[0] * 3)
        assert (desk.finish(out)[0], totals(out)) == (1, ["", "18", "18"])
        first.reload()
        first.keyboard.type("1.5\n")
        expect(first.locator("#state")).to_have_text("3 of 3 marked. All saved.")
        assert (desk.finish(out)[0], totals(out)) == (0, ["17.5", "18", "18"])

        assert address.startswith("http://127.0.0.1:")
        for wrong, data in [(f"{address[:-2]}/ex2b", None), (f"{address.rsplit('/', 2)[0]}/entries", b"[]")]:
            with pytest.raises(urllib.error.HTTPError, match="403"):
                urllib.request.build_opener(urllib.request.ProxyHandler({})).open(wrong, data)
