"""The book: one real build, read in Chromium with no network, and toy courses that must fail to build."""

import html
import re
import shutil
import subprocess
import threading
import unicodedata
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import unquote

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_output

import rbflib
from tools import ROOT, lessons
from tools.edition import read_edition
from tools.edition.pages import linked_within
from tools.homework import masters
from tools.homework.copies import blank_homework
from tools.refresh import KERNEL

pytest.importorskip("myst_nb", reason="the book's tests need: python start.py install book")

from tools.book import __main__ as book
from tools.book import pages as book_pages
from tools.book import site as sites
from tools.book.links import broken_links
from tools.book.live import is_explorer, is_playground

pytestmark = pytest.mark.slow

SECRET = "zanzibar"  # a word that the search index keeps whole
TEX_ERRORS = "[data-mjx-error], mjx-container [fill=red]"  # an unknown command is only drawn in red
needs_masters = pytest.mark.skipif(not masters.master_paths(), reason="this course has no instructor/")


def build(root, out):
    sites.build(read_edition(root=root), out, for_lecturer=True)


def edit(path, change):
    notebook = nbformat.read(path, as_version=4)
    for cell in notebook.cells:
        change(cell)
    nbformat.write(notebook, path)


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    """The real course's book, after SECRET was put in every solution, hidden test and student's answer."""

    def plant(cell):
        cell.source = re.sub(
            r"(?m)^( *).*BEGIN (SOLUTION|HIDDEN TESTS).*\n", rf"\g<0>\1# {SECRET}\n", cell.source
        )
        if cell.metadata.get("tags") == [masters.EXPLANATION]:
            cell.source += f"\n# {SECRET}"

    def answer(cell):
        cell.source += f"\n# {SECRET}"

    root = tmp_path_factory.mktemp("μάθημα z łąki")
    for folder in ("notebooks", "docs", "data", "slides", "instructor"):
        if (ROOT / folder).exists():
            shutil.copytree(ROOT / folder, root / folder)
    for path in masters.master_paths(root):
        edit(path, plant)
        edit(root / masters.COPIES / path.name, answer)
        edit(root / masters.SOLUTIONS / path.name, answer)
    build(root, root / "book")
    return root / "book"


def text_of(path):
    """What a file says, with no markup and no white space."""
    text = path.read_text(encoding="utf-8")
    if path.suffix == ".ipynb":
        text = "".join(cell.source for cell in nbformat.reads(text, as_version=4).cells)
    elif path.suffix == ".html":
        text = html.unescape(re.sub("<[^>]*>", "", text))
    return re.sub(r"\s|\$|\\[][()]", "", text)


@needs_masters
def test_no_solution_hidden_test_or_students_work_is_in_any_file(site):
    assert SECRET in masters.master_paths(site.parent)[0].read_text(encoding="utf-8")
    assert [name for name in sites.files_in(site) if SECRET.encode() in (site / name).read_bytes()] == []


@needs_masters
def test_homework_pages_hold_the_tasks_and_none_of_the_real_hidden_code(site):
    for path in masters.master_paths():
        master = masters.read_master(path)
        public = re.sub(r"\s", "", "".join(cell.source for cell in masters.student_copy(master).cells))
        hidden = [masters.hidden_tests(part.check) for part in masters.parts(master) if part.check]
        hidden += [code for part in masters.parts(master) for code in masters.solution_code(part.answer)]
        lines = {re.sub(r"\s", "", line) for line in "\n".join(hidden).splitlines()}
        secrets = {line for line in lines if len(line) > 20 and line not in public}
        assert secrets
        for name in (f"{masters.COPIES}/{path.stem}.html", f"_sources/{masters.COPIES}/{path.name}"):
            shown = text_of(site / name)
            assert "Exercise1" in shown
            assert [line for line in secrets if line in shown] == []


@pytest.mark.parametrize("path", lessons(), ids=lambda path: path.stem)
def test_figures_keep_their_alt_text_and_lectures_link_to_their_slides(site, path):
    cells = [cell for cell in book_pages.read_notebook(path).cells if not is_playground(cell)]
    outputs = [output for cell in cells for output in cell.get("outputs", [])]
    alts = [
        output.metadata["image/png"]["alt"] for output in outputs if "image/png" in output.get("data", {})
    ]
    pages = [site / "notebooks" / f"{path.stem}.html"]
    if book_pages.has_deck(path.stem):
        assert f'href="../slides/{path.stem}.html"' in pages[0].read_text(encoding="utf-8")
        assert f'href="slides/{path.stem}.html"' in (site / "slides.html").read_text(encoding="utf-8")
    found = re.findall(r'<img[^>]* alt="([^"]*)"', pages[0].read_text(encoding="utf-8"))
    assert alts and [html.unescape(alt) for alt in found] == alts


def test_the_site_is_under_60_mb_without_its_downloads(site):
    names = [name for name in sites.files_in(site) if not name.startswith(("colab/", "rbf-course.zip"))]
    assert sum((site / name).stat().st_size for name in names) < 60e6


def test_reference_has_every_public_name(site):
    reference = "".join(path.read_text(encoding="utf-8") for path in site.glob("reference/*.html"))
    others = ["RBFNetwork.predict", "RBFClassifier.fit", "methods.ols.UnitStep", "datasets.load_penguins"]
    assert [name for name in [*rbflib.__all__, *others] if f'id="rbflib.{name}"' not in reference] == []


@pytest.fixture(scope="module")
def chromium():
    browser = pytest.importorskip("tools.browser", reason="this test needs: python start.py install browser")
    if not browser.CHROMIUM:
        pytest.skip(browser.NO_CHROMIUM)
    with browser.browser_page() as page:
        yield page


@pytest.fixture
def page(chromium, site):
    """A page that fails its test on a script's error, or on a request for anything but a file of the book."""
    faults = []

    def requested(request):
        if not unquote(request.url).startswith((unquote(site.as_uri()) + "/", "data:")):
            faults.append(request.url)

    def failed(request):
        if "ERR_ABORTED" not in request.failure:  # as when the test moves on to the next page
            faults.append(f"{request.url}: {request.failure}")

    listeners = {"request": requested, "requestfailed": failed, "pageerror": lambda e: faults.append(str(e))}
    for event, listener in listeners.items():
        chromium.on(event, listener)
    chromium.set_viewport_size({"width": 1280, "height": 720})
    yield chromium
    for event, listener in listeners.items():
        chromium.remove_listener(event, listener)
    assert faults == []


def on_a_phone(page):
    """The number of formulas on the open page, and its faults."""
    page.set_viewport_size({"width": 375, "height": 667})
    return page.evaluate(
        """async errors => {
            await window.MathJax?.startup?.promise;
            document.querySelectorAll("article details").forEach(details => details.open = true);
            const all = selector => [...document.querySelectorAll(selector)];
            const prose = all("article :is(p, summary)").flatMap(p => [...p.childNodes]);
            return {
                formulas: all("mjx-container").length,
                errors: all(errors).map(error => error.closest("mjx-container").textContent),
                untouched: all(".math:not(:has(mjx-container))").map(math => math.textContent),
                dollars: prose.map(node => node.nodeValue).filter(text => /\\$.+\\$/.test(text ?? "")),
                sideways: document.documentElement.scrollWidth - document.documentElement.clientWidth,
            };
        }""",
        TEX_ERRORS,
    )


def test_every_other_page_is_typeset_and_fits_a_phone(page, site):
    names = [
        name for name in sites.files_in(site) if re.fullmatch(r"(?!_|slides/|notebooks/\d).*\.html", name)
    ]
    faults, formulas = {}, 0
    for name in sorted(names):
        page.goto((site / name).as_uri())
        found = on_a_phone(page)
        formulas += found.pop("formulas")
        if any(found.values()):
            faults[name] = found
    assert faults == {}
    assert formulas > 100


@pytest.mark.parametrize(("side", "link"), [("primary", "Glossary"), ("secondary", "Check yourself")])
def test_the_menus_open_on_a_phone(page, site, side, link):
    page.set_viewport_size({"width": 375, "height": 667})
    page.goto((site / "notebooks/02_forward_pass.html").as_uri())
    page.locator(f".{side}-toggle:visible").click()
    page.locator("dialog[open]").get_by_role("link", name=link).wait_for()


def test_an_answer_folds_out_with_its_mathematics(page, site):
    page.goto((site / "notebooks/02_forward_pass.html").as_uri())
    answer = page.locator("details:not(.hide):has(mjx-container)").first
    formula = answer.locator("mjx-container > svg").first
    formula.wait_for(state="attached")
    assert not formula.is_visible()
    answer.locator("summary").click()
    assert formula.is_visible() and formula.bounding_box()["height"] > 5


@pytest.mark.parametrize(
    ("term", "found"),
    [("Schmidt", "notebooks/08_"), ("κέντρο", "notebooks/glossary"), ("Platt", "reference/")],
)
def test_search_finds_a_term(page, site, term, found):
    page.goto(f"{(site / 'search.html').as_uri()}?q={term}")
    page.locator("#search-results").get_by_text("Search finished").wait_for()
    assert page.locator(f"#search-results a[href*='{found}']").count() > 0


@pytest.mark.parametrize(
    ("query", "first"),
    [("k-means", "05"), ("K means", "05"), ("leave-one-out", "10"), ("Gram–Schmidt", "08")],
)
def test_search_finds_a_compound_only_where_it_is_written(page, site, query, first):
    page.goto(f"{(site / 'search.html').as_uri()}?q={query}")
    page.locator("#search-results").get_by_text("Search finished").wait_for()
    found = page.locator("#search-results li > a").evaluate_all("links => links.map(link => link.pathname)")
    names = {path.rpartition("/")[2] for path in found}
    written = re.compile(r"\b" + r"[-–\s_]+".join(re.findall(r"\w+", query)), re.IGNORECASE)
    for lesson in lessons():
        prose = " ".join(cell.source for cell in book_pages.read_notebook(lesson).cells)
        assert (f"{lesson.stem}.html" in names) == bool(written.search(prose)), lesson.name
    assert f"/notebooks/{first}_" in found[0]


def test_search_excerpts_show_no_tex(chromium, site):
    handler = partial(SimpleHTTPRequestHandler, directory=site)  # from a disk there are no excerpts
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever).start()
        try:
            chromium.goto(f"http://127.0.0.1:{server.server_port}/search.html?q=width")
            chromium.locator("#search-results").get_by_text("Search finished").wait_for()
            chromium.wait_for_load_state("networkidle")
            # The page on question files lists their source, TeX and all.
            found = chromium.locator("#search-results li:not(:has(a[href*='docs/questions'])) .context")
            excerpts = " ".join(found.all_text_contents())
        finally:
            server.shutdown()
    assert "σ" in excerpts and re.findall(r"\\[a-z(\[]+", excerpts) == []


def open_lesson(page, site, stem):
    page.goto((site / "notebooks" / f"{stem}.html").as_uri())
    page.evaluate("window.MathJax?.startup?.promise")


@pytest.mark.parametrize("path", lessons(), ids=lambda path: path.stem)
def test_a_lesson_is_alive_and_whole_on_a_laptop_on_paper_and_on_a_phone(page, site, path):
    cut = """() => [...document.querySelectorAll("article :is(pre, mjx-container > svg, img, table)")]
        .filter(part => part.checkVisibility() && (part.matches("pre") || matchMedia("print").matches))
        .filter(part => part.matches("pre") && part.scrollWidth > part.clientWidth
            || part.getBoundingClientRect().right > innerWidth + 1)
        .map(part => part.parentElement.textContent)"""
    cells = book_pages.read_notebook(path).cells
    open_lesson(page, site, path.stem)
    assert page.locator(".rbf-playground:has(svg)").count() == sum(map(is_playground, cells))
    assert page.locator("rbf-explorer").count() == sum(map(is_explorer, cells))
    for explorer in page.locator("rbf-explorer").all():
        for key in ("Home", "End"):
            explorer.locator("[type=range]").first.press(key)
        last = int(explorer.locator("[type=range]").first.get_attribute("max"))
        explorer.locator(
            f"img[src$='.webp']:is([src*='/{last}.'], [src*='/{last}-'], [src*='-{last}'])"
        ).wait_for()
    page.evaluate("document.querySelectorAll('article details').forEach(details => details.open = true)")
    assert page.evaluate(cut) == []
    page.set_viewport_size({"width": 680, "height": 1000})  # A4, less its margins
    page.emulate_media(media="print")
    on_paper = page.evaluate(cut)
    page.emulate_media(media="null")
    assert on_paper == []
    assert {kind: found for kind, found in on_a_phone(page).items() if found and kind != "formulas"} == {}


@pytest.mark.parametrize("stem", ["02_forward_pass", "08_orthogonal_least_squares"])
def test_the_tallest_playgrounds_show_controls_and_results_at_once_on_a_phone(page, site, stem):
    page.set_viewport_size({"width": 390, "height": 664})
    open_lesson(page, site, stem)
    parts = (".bd-header-article", ".rbf-controls", ".rbf-status")  # the first stays on top of the page
    bar, controls, results = (page.locator(part).first.bounding_box() for part in parts)
    assert results["y"] + results["height"] - controls["y"] <= 664 - bar["height"]


def test_the_book_opens_with_a_playground(page, site):
    page.goto((site / "index.html").as_uri())
    assert page.locator(".rbf-playground svg").first.bounding_box()["y"] < 400


def test_an_explorer_follows_mouse_keys_and_touch(page, site):
    open_lesson(page, site, "07_resource_allocating_network")
    explorer = page.locator("rbf-explorer")
    slider, picture = explorer.get_by_role("slider", name="example n"), explorer.locator("img")
    assert picture.get_attribute("src").startswith("data:")
    slider.click(position={"x": 2, "y": 22})
    explorer.get_by_alt_text("example n: 0. rule: both conditions. M = 0.").wait_for()
    page.keyboard.press("ArrowRight")
    page.keyboard.press("Tab")
    page.keyboard.press("ArrowLeft")
    explorer.get_by_alt_text("example n: 1. rule: distance only.").wait_for()
    assert picture.get_attribute("src").endswith("/1-0.webp") and page.url.endswith("network.html")

    from tools.browser import swipe

    box = slider.bounding_box()
    swipe(page, [(box["x"] + offset, box["y"] + 22) for offset in (8, 60, box["width"])])
    explorer.get_by_alt_text("example n: 399. rule: distance only.").wait_for()
    before, top = slider.input_value(), page.evaluate("scrollY")
    swipe(page, [(box["x"] + 60, box["y"] + 22 + down) for down in (0, 5, 40, 90)])  # a scroll
    page.wait_for_function("top => scrollY < top", arg=top)
    assert slider.input_value() == before


def test_a_figure_can_be_enlarged_on_a_phone(page, site):
    page.set_viewport_size({"width": 375, "height": 667})
    open_lesson(page, site, "00_start_here")
    small, large = page.locator("article img").first, page.locator("dialog[open] img")
    small.click()
    assert large.get_attribute("alt") == small.get_attribute("alt")
    assert large.bounding_box()["width"] >= 700 > 375 > small.bounding_box()["width"]
    page.get_by_role("button", name="Close").click()
    assert large.count() == 0


def poppler(*command):
    if not shutil.which(command[0]):
        pytest.skip("reading a PDF needs Poppler (on Debian: sudo apt install poppler-utils)")
    return subprocess.run(command, capture_output=True, check=True, encoding="utf-8").stdout


def squeezed(text):
    return re.sub(r"\s", "", unicodedata.normalize("NFKC", text))


def missing_on_paper(lesson, pdf):
    """The lines of a lesson's code and output, and the runs of words in its text, that a PDF lacks."""
    pieces = []
    for cell in book_pages.read_notebook(lesson).cells:
        if cell.cell_type == "markdown":
            prose = re.sub(r"(?s)\$\$.*?\$\$|\$.*?\$|<[^>]*>|\]\(.*?\)", "|", cell.source)
            pieces += re.findall("[A-Za-z ]{12,}", prose)
        else:
            pieces += cell.source.splitlines()
            pieces += "".join(output.get("text", "") for output in cell.outputs).splitlines()
    printed = squeezed(poppler("pdftotext", "-raw", pdf, "-"))
    return [piece for piece in pieces if squeezed(piece) not in printed]


def test_a_lesson_printed_in_dark_mode_is_whole_and_in_dark_ink(page, site, tmp_path):
    lesson, pdf = ROOT / "notebooks/04_joint_gradient_training.ipynb", tmp_path / "lesson.pdf"
    open_lesson(page, site, lesson.stem)
    page.evaluate("document.documentElement.dataset.theme = 'dark'")
    page.pdf(path=pdf, format="A4")
    assert missing_on_paper(lesson, pdf) == []
    inks = set(re.findall('color="#(.{6})"', poppler("pdftohtml", "-xml", "-i", "-stdout", pdf)))
    inks.discard("ffffff")  # the halo around a playground's labels
    assert inks and [ink for ink in inks if min(bytes.fromhex(ink)) > 110] == []
    assert page.locator("html[data-theme=dark]").count() == 1 and page.locator("details[open]").count() == 0


def test_a_homework_prints_without_its_folded_checks(page, site):
    open_lesson(page, site, "homework/hw04")
    page.evaluate("dispatchEvent(new Event('beforeprint'))")
    assert page.locator("details.hide").count() > 0 == page.locator("details.hide[open]").count()


def test_the_formula_sheet_prints_the_lectures_on_one_page_and_the_rest_on_another(page, site, tmp_path):
    open_lesson(page, site, "formulas")
    page.pdf(path=tmp_path / "sheet.pdf", format="A4")
    _, back = poppler("pdftotext", tmp_path / "sheet.pdf", "-").split("\f")[:-1]
    assert back.startswith("Beyond the lectures")


def toy_course(root, text):
    for name in ("notebooks/formulas.md", "notebooks/glossary.md", "docs/page.md", "data/README.md"):
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text("# A page\n", encoding="utf-8")
    (root / masters.COPIES).mkdir()
    for name, source in [
        ("notebooks/01_toy.ipynb", f"# Toy\n\n{text}"),
        (f"{masters.COPIES}/hw01.ipynb", "# Set"),
        ("notebooks/practice.ipynb", "# Practice"),
    ]:
        notebook = new_notebook(cells=[new_markdown_cell(source)], metadata={"kernelspec": KERNEL})
        nbformat.write(notebook, root / name)
    return root


@pytest.mark.parametrize(
    ("text", "complaints"),
    [
        ("[a](02_gone.ipynb) [b](glossary.md#nowhere)", ["01_toy.ipynb", "02_gone", "nowhere"]),
        ('<a href="glossary.html#nowhere">raw</a>', ["01_toy.html", "no such anchor"]),
    ],
    ids=["markdown", "html"],
)
def test_a_broken_link_fails_the_build(tmp_path, text, complaints):
    with pytest.raises(ValueError) as failure:
        build(toy_course(tmp_path, text), tmp_path / "book")
    assert [words for words in complaints if words not in str(failure.value)] == []
    assert not (tmp_path / "book").exists()


def test_a_lesson_that_was_not_run_fails_the_build(tmp_path):
    cells = [new_markdown_cell("# Toy"), new_code_cell("show()")]
    nbformat.write(new_notebook(cells=cells), toy_course(tmp_path, "") / "notebooks/01_toy.ipynb")
    with pytest.raises(ValueError, match="01_toy.ipynb: .*start.py refresh"):
        build(tmp_path, tmp_path / "book")


def test_link_check_allows_the_web_to_be_linked_but_not_loaded(tmp_path):
    (tmp_path / "a b.html").write_text('<p id="here">')
    (tmp_path / "index.html").write_text(
        '<a href="a%20b.html#here"><a href="https://example.org"><a href="#"><img src="data:,">'
        '<img src="gone.png"><script src="https://example.org/x.js"></script>'
    )
    assert broken_links(tmp_path) == [
        "index.html links to gone.png, which is not in the book",
        "index.html needs the network to load https://example.org/x.js",
    ]


@needs_masters
def test_without_masters_a_students_work_and_outputs_are_left_out(tmp_path, capsys):
    def run(cell):
        if cell.cell_type == "code":
            cell.outputs = [new_output("stream", text=SECRET)]

    (copies := tmp_path / masters.COPIES).mkdir(parents=True)
    for name in ("hw01.ipynb", "hw02.ipynb"):
        nbformat.write(masters.student_copy(masters.read_master(masters.master_paths()[0])), copies / name)
    edit(copies / "hw01.ipynb", run)
    edit(copies / "hw02.ipynb", lambda cell: cell.update(source=SECRET))
    sets = blank_homework(tmp_path)
    assert SECRET not in str(sets)
    assert "Exercise 1" in str(sets["hw01.ipynb"]) and "left out" in str(sets["hw02.ipynb"])
    assert "hw02.ipynb" in capsys.readouterr().out


def test_two_pictures_of_one_cell_keep_their_own_alt_text():
    pictures = [
        new_output("display_data", {"image/png": "AAAA"}, metadata={"image/png": {"alt": alt}})
        for alt in "ab"
    ]
    text = nbformat.writes(new_notebook(cells=[new_code_cell("show()", outputs=pictures)]))
    cells = nbformat.reads(book_pages.for_reading("notebooks/00_toy", text), as_version=4).cells
    assert [(cell.metadata.mystnb.image.alt, cell.outputs) for cell in cells] == [
        ("a", pictures[:1]),
        ("b", pictures[1:]),
    ]


def test_manual_links_out_of_the_book_become_text():
    text = "[a](../start.py) [b](../instructor/solutions/hw01.ipynb) [c](book.md#x) [d](https://example.org)"
    kept = linked_within(f"{text} [e](misspelt.md)", "docs/page.md", {"docs/book.md"}, read_edition())
    assert kept == "a b [c](book.md#x) [d](https://example.org) [e](misspelt.md)"


@pytest.mark.parametrize("name", ["", "thesis.txt"], ids=["folder", "file"])
def test_out_that_is_not_a_book_is_refused_and_kept(tmp_path, capsys, name):
    (tmp_path / "thesis.txt").write_text("mine")
    assert book.main(["--out", str(tmp_path / name)]) == 1
    assert "is not a book" in capsys.readouterr().err
    assert sites.files_in(tmp_path) == {"thesis.txt"} and (tmp_path / "thesis.txt").read_text() == "mine"


def test_a_new_book_removes_only_what_the_last_one_wrote(tmp_path):
    out = tmp_path / "out"
    for name in ("first", "second"):
        (tmp_path / name).mkdir()
        (tmp_path / name / f"{name}.html").touch()
    sites.replace_site(tmp_path / "first", out, sites.BOOK_FILES)
    (out / "CNAME").touch()
    sites.replace_site(tmp_path / "second", out, sites.EDITION_FILES)
    assert sites.files_in(out) == {sites.EDITION_FILES, "CNAME", "second.html"}
