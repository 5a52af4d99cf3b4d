"""Practice in a small book with the real style, played from a disk at a phone's width."""

import html
import json
import re
import shutil
import subprocess
import sys

import nbformat
import pytest
from nbformat.v4 import new_markdown_cell, new_notebook

from rbflib.teaching.practice import ask
from rbflib.teaching.practice.catalog import TEMPLATES, select
from rbflib.teaching.practice.question import Choice
from rbflib.teaching.practice.verdict import judge
from rbflib.teaching.practice.writing import n
from tools import ROOT, mathjax
from tools.book.practice.questions import DRAWS, draws, write_questions
from tools.edition.practice import practice_notebook
from tools.mathjax import to_typeset

LESSONS = {
    2: "02_forward_pass",
    6: "06_growing_and_pruning",
    9: "09_mlp_comparison",
    14: "14_kernel_machines",
}
NOTEBOOK = nbformat.read(ROOT / "notebooks/practice.ipynb", as_version=4)


@pytest.mark.parametrize("lessons", [[0], [0, 4, 5], *([lesson] for lesson in range(1, 15))], ids=str)
def test_an_editions_notebook_keeps_to_its_lessons_and_stores_what_its_code_gives(lessons):
    names, shown = {}, {}
    for cell in practice_notebook(NOTEBOOK, lessons).cells:
        if cell.cell_type == "code" and not cell.outputs:
            exec(cell.source, names)
        elif cell.cell_type == "code":
            statement, last = re.fullmatch(r"(\w+ = ask.*?\n)?(.*)", cell.source, re.DOTALL).groups("")
            exec(statement, names)
            shown[cell.metadata.tags[0]] = repr(eval(last, names))
            assert shown[cell.metadata.tags[0]] == cell.outputs[0].data["text/markdown"]
    assert {names["example"].template.lesson, names["question"].template.lesson} <= set(lessons)
    assert "**(a)** Right." in shown["example-check"] and "**(b)** Not right. " in shown["example-check"]
    assert re.findall("`(.*?)`", shown["topics"]) == [template.name for template in select(lessons)]


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    """Sphinx with the book's settings, on four lessons that are little more than their titles."""
    pytest.importorskip("myst_nb", reason="the book's tests need: python start.py install book")
    from tools.book.pages import STYLE

    folder = tmp_path_factory.mktemp("μάθημα")
    pages = folder / "sources/notebooks"
    pages.mkdir(parents=True)
    for number, name in LESSONS.items():
        lesson = new_notebook(cells=[new_markdown_cell(f"# {number:02} · Lesson\n\nLet $x = 1$.")])
        lesson.metadata = NOTEBOOK.metadata
        nbformat.write(lesson, pages / f"{name}.ipynb")
    nbformat.write(NOTEBOOK, pages / "practice.ipynb")
    (pages / "formulas.md").write_text("# Formulas")
    (folder / "sources/index.md").write_text("# Book\n```{toctree}\n:glob:\nnotebooks/*\n```")
    command = [sys.executable, "-X", "utf8", "-m", "sphinx", "--quiet", "--conf-dir", str(STYLE)]
    subprocess.run([*command, str(folder / "sources"), str(folder / "site")], cwd=ROOT, check=True)
    (folder / "site/_static/mathjax").mkdir()
    shutil.copy(mathjax.script(), folder / "site/_static/mathjax")
    return folder / "site"


@pytest.fixture(scope="module")
def chromium():
    browser = pytest.importorskip("tools.browser")
    if not browser.CHROMIUM:
        pytest.skip(browser.NO_CHROMIUM)
    with browser.browser_page() as page:
        yield page.context.browser


@pytest.fixture
def phone(chromium, site):
    context = chromium.new_context(
        viewport={"width": 390, "height": 844}, has_touch=True, is_mobile=True, offline=True
    )
    context.set_default_timeout(120_000)
    page, errors = context.new_page(), []
    page.on("pageerror", lambda error: errors.append(error))
    yield page
    context.close()
    assert errors == []


def visit(page, site, name):
    page.goto((site / f"notebooks/{name}.html").as_uri())


def tap(page, name):
    page.locator("#rbf-practice").get_by_role("button", name=name).tap()


def stage(page):
    return page.locator("#rbf-practice .stage")


def on_screen(page, number):
    """Wait for the round's question of this number, and return it as the notebook has it."""
    stage(page).get_by_role("heading", name=f"Question {number} of").wait_for()
    item = page.evaluate(
        """() => {
            const { lesson } = document.getElementById("rbf-practice").dataset;
            const round = rbfPractice.progress.savedRound(lesson || "all");
            return round.items[round.at];
        }"""
    )
    (template,) = select([item["name"]])
    return template, list(draws(template).values())[item["index"]]


def answer_by_touch(page, question):
    for k, part in enumerate(question.parts):
        fields = page.locator(f"#rbf-practice input[name='{k}']")
        if isinstance(part, Choice):
            fields.nth("ABCD".index(part.answer)).tap()
        else:
            fields.fill(part.answer.lstrip("-").replace(".", ","))
            if part.answer.startswith("-"):
                fields.locator("+ button").tap()
    tap(page, "Check")
    assert page.locator(".verdict").all_inner_texts() == ["Right."] * len(question.parts)


@pytest.mark.slow
def test_a_round_on_three_lessons_is_failed_once_resumed_and_brings_the_miss_back(phone, site):
    loaded = []
    phone.on("request", lambda request: loaded.extend(re.findall(r"practice/([\w-]+)\.js\?", request.url)))
    visit(phone, site, "practice")
    phone.get_by_role("checkbox", name="14 · Lesson").tap()
    assert loaded == []
    tap(phone, "Start a round")
    failed, question = on_screen(phone, 1)
    assert sorted(template.lesson for template in select(loaded)) == [2, 2, 6, 6, 9, 9]

    advice, mistake = next(iter(question.parts[1].mistakes.items()))
    phone.get_by_role("textbox", name="(a)").fill("1.2.3")
    phone.get_by_role("textbox", name="(b)").fill(n(mistake, 3))
    tap(phone, "Check")
    phone.get_by_role("textbox", name="(a)").fill("0,")
    phone.reload()
    assert on_screen(phone, 1)[1].text == question.text
    assert phone.get_by_role("textbox", name="(a)").input_value() == "0,"
    assert phone.locator(".verdict").nth(1).inner_text() == f"Not right. {advice}"

    points = 0
    for number in range(1, 7):
        _, asked = on_screen(phone, number)
        answer_by_touch(phone, asked)
        points += asked.points
        phone.get_by_text("Worked solution", exact=True).tap()
        phone.wait_for_function("!document.querySelector('.stage').innerText.includes('\\\\(')")
        assert phone.evaluate("document.documentElement.scrollWidth") <= 390
        boxes = [formula.bounding_box() for formula in stage(phone).locator("li > p mjx-container").all()]
        assert all(box["x"] + box["width"] <= 390 for box in boxes)
        assert stage(phone).locator("mjx-container:not(:has(math)), [data-mjx-error]").count() == 0
        targets = stage(phone).locator("button, summary, .option, input:not([type])").all()
        assert min(target.bounding_box()["height"] for target in targets) >= 44
        tap(phone, "Next question" if number < 6 else "See your score")
    stage(phone).get_by_role("heading", name=f"You scored {points - 1} of {points}").wait_for()
    assert "02 · Lesson (1 of 3 right, 1 missed" in phone.locator(".record").inner_text()

    tap(phone, "Another round")
    template, again = on_screen(phone, 1)
    assert template == failed and again.wording != question.wording
    answer_by_touch(phone, again)
    assert "02 · Lesson (2 of 3 right, 0 missed" in phone.locator(".record").inner_text()
    phone.once("dialog", lambda dialog: dialog.accept())
    tap(phone, "Clear my progress")
    phone.reload()
    assert "02 · Lesson (0 of 3 right, 0 missed" in phone.locator(".record").inner_text()


@pytest.mark.slow
def test_a_lessons_round_is_played_by_keyboard_and_counts_on_the_practice_page(phone, site):
    visit(phone, site, LESSONS[9])
    phone.get_by_role("button", name="Start a round").press("Enter")
    _, question = on_screen(phone, 1)
    assert phone.evaluate("document.activeElement.textContent").startswith("Question 1 of 2")
    keys = phone.keyboard
    for part in question.parts[:2]:
        keys.press("Tab")
        keys.type(part.answer)
        keys.press("Tab")  # past the button for the sign
    for key in ("Tab", "Space", *["ArrowDown"] * "ABCD".index(question.parts[2].answer), "Enter"):
        keys.press(key)
    assert stage(phone).get_by_role("status").text_content() == "(a) Right.(b) Right.(c) Right."
    for key in ("Tab", "Tab", "Enter"):
        keys.press(key)
    _, ideas = on_screen(phone, 2)
    phone.get_by_text("Worked solution", exact=True).press("Enter")  # to look first loses the point
    phone.get_by_text("Not answered yet.").wait_for()
    answer_by_touch(phone, ideas)
    tap(phone, "See your score")
    assert "You scored 3 of 4" in stage(phone).inner_text() and "You are ready" in stage(phone).inner_text()
    tap(phone, "Another round")
    for number in (1, 2):
        on_screen(phone, number)
        tap(phone, "Skip this question")
    assert "Not yet" in stage(phone).inner_text()
    visit(phone, site, "practice")
    assert "09 · Lesson (0 of 2 right, 2 missed" in phone.locator(".record").inner_text()


@pytest.mark.slow
def test_a_round_survives_forbidden_storage_and_a_file_that_fails_to_load(phone, site):
    phone.add_init_script("Storage.prototype.setItem = key => { if (key.startsWith('rbf')) throw Error(); }")
    visit(phone, site, LESSONS[9])
    script = site / "practice/mlp-unit.js"
    hidden = script.rename(script.with_suffix(".away"))
    try:
        tap(phone, "Start a round")
        phone.get_by_text("could not be loaded").wait_for()
    finally:
        hidden.rename(script)
    tap(phone, "Try again")
    answer_by_touch(phone, on_screen(phone, 1)[1])
    assert "your progress will be lost" in stage(phone).inner_text()


@pytest.mark.slow
def test_the_page_and_the_notebook_give_one_verdict_on_every_question(chromium, tmp_path):
    write_questions({lesson: ("", "") for lesson in range(15)}, tmp_path)
    assert sum(path.stat().st_size for path in tmp_path.iterdir()) < 5_000_000
    page = chromium.new_page()
    for name in ("topics", "progress", *(template.name for template in TEMPLATES)):
        page.add_script_tag(path=tmp_path / f"{name}.js")
    odd = [
        "0",
        "-0",
        "1e-1",
        "1,5E1",
        ".5",
        "5.",
        "− 0,5",
        "+1",
        "1,000.5",
        "1 2",
        "0x1",
        "Infinity",
        "٣",
        "1_0",
    ]
    cases, expected = [], []
    for template in TEMPLATES:
        questions = draws(template)
        assert len(questions) == DRAWS == 20
        number, question = list(questions.items())[-1]
        assert ask(number, template.name).question.wording == question.wording
        for index, question in enumerate(questions.values()):
            for k, part in enumerate(question.parts):
                if isinstance(part, Choice):
                    typed = dict(zip("0123", "ABCD"))
                else:
                    steps = (-0.0101, -0.01, 0, 0.01, 0.0301)
                    values = [float(part.answer) + step for step in steps] + [
                        -part.value,
                        *part.mistakes.values(),
                    ]
                    texts = [f"{value:.4f}".replace(".", ",."[index % 2]) for value in values]
                    typed = {text: text for text in texts + odd * (index == 0)}
                cases += [(template.name, index, k, text) for text in typed]
                expected += [judge(part, text) for text in typed.values()]
    said = page.evaluate(
        """cases => JSON.stringify(JSON.parse(cases).map(([name, index, k, typed]) =>
            rbfPractice.progress.judge(rbfPractice.questions[name][index].parts[k], typed)))""",
        json.dumps(cases),
    )
    as_html = {verdict: to_typeset(verdict, inline=True) for verdict in set(expected)}
    assert json.loads(said) == [as_html[verdict] for verdict in expected]
    assert all(html.unescape(shown) == verdict for verdict, shown in as_html.items())
    page.close()
