"""A sample of each edition, with the real catalogs. A missing or stale piece must fail nothing here."""

import base64
import io
import json
import os
import re
import subprocess
import sys
import zipfile
from dataclasses import replace

import nbformat
import pytest

from rbflib.teaching import language
from rbflib.teaching.language import languages, say, speaking
from tests.tools.pseudo import LANGUAGE, write_pseudo_catalogs
from tools import ROOT, language_of
from tools.book import site
from tools.book.language import FIXED_LABELS
from tools.edition import pages, read_edition
from tools.edition.folder import write_folder
from tools.homework import masters
from tools.translate import drawing

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(not masters.master_paths(), reason="this course has no instructor/"),
]
LESSON = "notebooks/04_joint_gradient_training.ipynb"
# A word in a form that lesson 04 has, and another form of it.
FORMS = {"el": ("παραμέτρους", "παράμετρος"), "pl": ("parametrów", "parametrami")}


@pytest.fixture(scope="module", params=languages()[1:])
def published(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp(request.param)
    (folder / "course.toml").write_text(f'language = "{request.param}"\nlessons = [4]\nhomework = [4]')
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(site, "record_homework", lambda *_: None)  # it would write into the course
        site.build(read_edition(folder / "course.toml"), folder / "site")
    return request.param, folder / "site"


def pictures(notebook):
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    return [output for output in outputs if "image/png" in output.get("data", {})]


def decimals(notebook):
    printed = [it.text for cell in notebook.cells for it in cell.get("outputs", []) if "text" in it]
    return sorted(re.findall(r"\d+\.\d+", "".join(printed)))


def test_a_lesson_runs_in_its_language_and_prints_the_same_numbers(published):
    name, folder = published
    english, theirs = (nbformat.read(path, 4) for path in (ROOT / LESSON, folder / "_sources" / LESSON))
    assert language_of(theirs) == name and decimals(theirs) == decimals(english)
    for ours, picture in zip(pictures(english), pictures(theirs), strict=True):
        assert picture.metadata["image/png"]["alt"][:30] in "".join(cell.source for cell in theirs.cells)
        assert picture.metadata.keys() == ours.metadata.keys()


def test_pages_name_their_language_and_say_who_translated_them(published):
    name, folder = published
    with speaking(name):
        note = say(pages.ABOUT_TRANSLATION)[:30]
    for page in ("index.html", "slides/04_joint_gradient_training.html", "notebooks/homework/hw04.html"):
        text = (folder / page).read_text(encoding="utf-8")
        assert f'<html lang="{name}"' in text and (note in text or page.startswith("slides"))


def test_the_themes_own_labels_are_translated(published):
    name, folder = published
    text = (folder / LESSON).with_suffix(".html").read_text(encoding="utf-8")
    with speaking(name):
        assert [label for label in FIXED_LABELS if f'="{say(label)}"' not in text] == []


def test_students_get_the_catalogs_of_the_library_and_none_with_answers(published):
    name, folder = published
    set_up = nbformat.read(folder / "colab/homework/hw04.ipynb", 4).cells[0].source
    for_colab = io.BytesIO(base64.b64decode(re.search(r'unpack_rbflib\("(.*)"\)', set_up)[1]))
    for archive in (for_colab, folder / "rbf-course.zip"):
        catalogs = re.findall(r"locales/(\w+/[a-z]+).*\.po", "\n".join(zipfile.ZipFile(archive).namelist()))
        kinds = [kind for kind in ("library", "practice") if any(language.LOCALES.glob(f"{name}/{kind}*"))]
        assert set(catalogs) == {f"{name}/{kind}" for kind in kinds}


def test_a_notebook_for_colab_carries_its_language_along(published, tmp_path):
    name, folder = published
    code = [
        cell.source for cell in drawing.code_cells(nbformat.read(folder / "colab/homework/hw04.ipynb", 4))
    ]
    where = "import rbflib; print(rbflib.__file__)"
    script, alone = (
        "\n".join([*code[:2], code[-1], where]),
        {**os.environ, "PYTHONPATH": "", "TMPDIR": str(tmp_path)},
    )
    said = subprocess.check_output(
        [sys.executable, "-X", "utf8"], input=script, cwd=tmp_path, env=alone, encoding="utf-8"
    )
    with speaking(name):
        assert say("not checked yet") in said and str(tmp_path) in said


def test_search_finds_another_form_of_a_word(published):
    name, folder = published
    browser = pytest.importorskip("tools.browser")
    if not browser.CHROMIUM or name not in FORMS:
        pytest.skip("it needs a browser, and two forms of a word")
    written, typed = FORMS[name]
    if written not in (folder / LESSON).with_suffix(".html").read_text(encoding="utf-8"):
        pytest.skip(f"the lesson no longer has the word {written}")
    with browser.browser_page() as page:
        page.goto(f"{(folder / 'search.html').as_uri()}?q={typed}")
        page.wait_for_selector(".search-summary:not(:empty)")
        assert page.locator("#search-results a[href*='notebooks/04_joint']").count()
        assert "Search" not in page.locator("#search-results").inner_text().split("\n")[0]


@pytest.fixture
def made_up(tmp_path, monkeypatch):
    (tmp_path / "locales" / LANGUAGE).mkdir(parents=True)
    monkeypatch.setattr(language, "LOCALES", tmp_path / "locales")
    monkeypatch.setattr(drawing, "CACHE", tmp_path / "cache")
    write_pseudo_catalogs("lesson-02", "lesson-04", "hw04", "glossary", "tools")
    paths = tuple(path for path in read_edition().lesson_paths if path.name[:2] in ("02", "04", "09"))
    return replace(read_edition(), language=LANGUAGE, lesson_paths=paths, homework=(4,))


def test_a_translated_lesson_leads_past_those_that_are_left_out(made_up):
    def links(edition):
        files = pages.edition_pages(edition, finish=lambda notebook, name: notebook)
        texts = {name: content.decode() for name, content in files.items() if name.startswith("notebooks/")}
        return {name: sorted(re.findall(r"\]\((\d\d_\w+)", text)) for name, text in texts.items()}

    assert links(made_up) == links(replace(made_up, language="en"))


def test_the_guide_to_installing_is_translated_and_no_link_seeks_its_english_headings(made_up):
    write_pseudo_catalogs("pages")
    english, theirs = (
        pages.edition_pages(edition, for_lecturer=True, finish=lambda notebook, name: notebook)
        for edition in (replace(made_up, language="en"), made_up)
    )
    assert b"# Updating" in english["docs/install.md"] and b"# Updating" not in theirs["docs/install.md"]
    assert b"(install.md#updating)" in english["docs/hub.md"] and b"(install.md)" in theirs["docs/hub.md"]


def test_a_second_start_brings_a_correction_and_keeps_the_students_work(made_up, tmp_path, monkeypatch):
    runs = []
    monkeypatch.setattr(drawing, "executed", lambda notebook, folder: runs.append(notebook) or notebook)
    write_folder(made_up, folder := tmp_path / "notebooks-bg")
    path = folder / "homework/hw04.ipynb"
    path.write_text(path.read_text("utf-8").replace("most_units = ...", "most_units = 19"), "utf-8")
    catalog = tmp_path / "locales/bg/hw04.po"
    catalog.write_text(
        re.sub(r'(msgid "Hint 1"\nmsgstr ").*', r'\1Подсказка 1"', catalog.read_text("utf-8")), "utf-8"
    )
    write_folder(made_up, folder)
    text = "".join("".join(cell["source"]) for cell in json.loads(path.read_bytes())["cells"])
    assert "most_units = 19" in text and "Подсказка 1" in text
    assert len(runs) == 1  # only the first lesson is run, and only once
