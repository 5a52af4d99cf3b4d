import re
from importlib.util import find_spec

import pytest

from rbflib.teaching.practice import ask, catalog
from tools.exam import pages
from tools.exam.__main__ import main
from tools.exam.exam import Exam, fill, length
from tools.exam.folder import exam_templates

TEMPLATES = exam_templates()
EXAM = Exam("Δίκτυα RBF 1/2 & <b>", "a seed", TEMPLATES)
needs_mathjax = pytest.mark.skipif(
    not (find_spec("playwright") and find_spec("sphinx-mathjax-offline")),
    reason="typesetting needs: python start.py install grading",
)


def select(wanted):
    return catalog.select(wanted, TEMPLATES)


def kind(template):
    return next(template.variants()).kind


@pytest.fixture
def run(tmp_path, monkeypatch):
    """The command on one lesson, with formulas left as TeX. It returns the status and the files."""
    monkeypatch.setattr(pages, "typeset", list)

    def command(*options, out="exam"):
        status = main(["--lessons", "02", "--bank", "2", "--out", str(tmp_path / out), *options])
        return status, {path.name: path.read_bytes().decode() for path in (tmp_path / out).glob("*")}

    return command


def test_a_question_depends_on_the_seed_and_its_topic_alone():
    whole = EXAM.variants(3)
    places = [TEMPLATES.index(template) for template in select(["05"])]
    for few, all_of_them in zip(Exam("", "a seed", select(["05"])).variants(2), whole):
        assert [q.text for q in few] == [all_of_them[place].text for place in places]
    other = Exam("", "another seed", TEMPLATES).variants(1)[0]
    assert all(a.wording != b.wording for a, b in zip(whole[0], other) if a.kind == "calculation")


def test_practicing_with_the_seed_does_not_give_the_exam():
    for seed in range(1, 11):
        (paper,) = Exam("", str(seed), select(["k-means"])).variants(1)
        assert ask(seed, "k-means").question.text != paper[0].text


def test_papers_hold_no_answer_and_no_seed(run):
    status, files = run("--seed", "open sesame", "--title", "Łódź <i> $x$")
    assert status == 0
    assert set(files) == {
        "paper-A.html",
        "paper-B.html",
        "key-A.html",
        "key-B.html",
        "moodle.xml",
        "seed.txt",
    }
    assert [name for name, text in files.items() if "sesame" in text] == ["seed.txt"]
    assert "<h1>Łódź &lt;i&gt; $x$</h1>" in files["paper-A.html"]
    for letter, questions in zip("AB", Exam("", "open sesame", select([2])).variants(2)):
        for part in questions[0].parts:
            answer = part.answer.replace("-", "−")
            assert answer in files[f"key-{letter}.html"]
            assert answer.lstrip("−") not in files[f"paper-{letter}.html"]
    for words in ("perpendicular bisector", "only the bias is left"):  # of a scheme, and of a model answer
        assert words in " ".join(files["key-A.html"].split())
        assert words not in " ".join(files["paper-A.html"].split())


def test_a_new_seed_is_kept_and_gives_the_exam_again(run, capsys):
    _, first = run()
    assert "guess" not in capsys.readouterr().out
    assert run() == (0, first)
    assert run("--seed", first["seed.txt"].strip(), out="copy") == (0, first)
    assert run(out="other")[1]["paper-A.html"] != first["paper-A.html"]
    status, more = run("--variants", "3")
    assert status == 0 and more.items() > first.items()


def test_a_short_seed_gets_a_warning(run, capsys):
    assert run("--seed", "2026")[0] == 0
    assert "guess" in capsys.readouterr().out


@pytest.mark.parametrize("change", [["--seed", "other"], ["--variants", "1"], ["--topics", "xor"]])
def test_another_exam_is_not_written_over_the_first(run, change, capsys):
    _, first = run()
    assert run(*change) == (1, first)
    assert "Nothing was changed" in capsys.readouterr().err


def test_an_edited_paper_is_kept(run, tmp_path):
    run()
    (tmp_path / "exam/paper-B.html").write_bytes(b"edited")
    status, files = run()
    assert (status, files["paper-B.html"]) == (1, "edited")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--lessons", "15"], "0 to 14"),
        (["--topics", "kmeans"], "k-means"),
        (["--variants", "27"], "1 to 26"),
        (["--bank", "0"], "1 to 100"),
        (["--seed", " "], "--seed must"),
        (["--title", "a\x0bb"], "one line"),
    ],
)
def test_bad_options_are_refused(run, options, message, capsys, tmp_path):
    with pytest.raises(SystemExit):
        run(*options)
    assert message in capsys.readouterr().err
    assert not list(tmp_path.iterdir())


def test_the_list_names_every_topic(capsys):
    assert main(["--list"]) == 0
    assert [line.split()[1] for line in capsys.readouterr().out.splitlines()[1:]] == [
        t.name for t in TEMPLATES
    ]


def test_lessons_have_written_questions_and_statements_that_practice_never_shows():
    def statements(template):
        questions = (next(template.variants(seed)) for seed in range(40))
        return {option for question in questions for option in question.parts[0].options}

    for lesson in range(1, 15):
        kinds = [kind(template) for template in select([lesson])]
        assert kinds.count("written") >= (0 if lesson == 11 else 2)
        (secret,) = (statements(t) for t in select([lesson]) if kind(t) == "ideas")
        (public,) = (statements(t) for t in catalog.select([lesson]) if kind(t) == "ideas")
        assert len(secret) == len(public) == 8 and not secret & public


@pytest.mark.parametrize(
    ("minutes", "lessons"), [(90, range(1, 10)), (45, [4, 5, 8]), (60, [10, 12, 13, 14])]
)
def test_a_paper_takes_its_minutes_and_shares_them_among_the_lessons(minutes, lessons):
    papers = [fill(minutes, select(lessons), select(["xor"] * (3 in lessons)), [], seed) for seed in "ab"]
    for paper in papers:
        times = [length([template for template in paper if template.lesson == lesson]) for lesson in lessons]
        assert sum(times) == minutes and max(times) - min(times) <= 5
        assert set(map(kind, paper)) == {"calculation", "written", "ideas"}
        assert 3 not in lessons or select(["xor"])[0] in paper
    assert papers[0] != papers[1]


def test_the_heading_has_the_date_and_the_time_allowed(run):
    status, files = run("--minutes", "20", "--date", "3 <b>June")
    assert status == 0
    assert "Date <span>3 &lt;b&gt;June</span>" in files["paper-A.html"]
    assert "Time allowed <span>20 minutes</span>" in files["paper-A.html"]


def test_a_length_that_the_lessons_cannot_fill_is_refused_and_a_short_one_names_what_it_omits(run, capsys):
    assert run("--minutes", "90") == (1, {})
    assert "to 26 minutes, and not 90" in capsys.readouterr().err
    assert run("--minutes", "4", "--lessons", "1", "2", "3")[0] == 0
    assert "no time for a question on these lessons: 0" in capsys.readouterr().out


def test_a_quiz_is_a_bank_with_nothing_that_is_kept_for_exams(run):
    status, files = run("--quiz")
    assert status == 0 and set(files) == {"moodle.xml", "seed.txt"}
    assert 'type="essay"' not in files["moodle.xml"] and 'type="multichoice"' in files["moodle.xml"]
    seed = files["seed.txt"].strip()
    (ideas,) = Exam("", seed, catalog.select(["forward-pass-ideas"])).variants(1)[0]
    assert all(option in files["moodle.xml"] for option in ideas.parts[0].options)


@pytest.mark.slow
@needs_mathjax
def test_pages_print_on_a4_with_every_formula_drawn(tmp_path):
    from tools import browser

    if not browser.CHROMIUM:
        pytest.skip(browser.NO_CHROMIUM)
    assert (
        main(
            [
                "--lessons",
                *map(str, range(15)),
                "--variants",
                "1",
                "--bank",
                "1",
                "--seed",
                "1",
                "--out",
                str(tmp_path),
            ]
        )
        == 0
    )
    with browser.browser_page(width=658) as page:  # the 174 mm between the margins
        page.emulate_media(media="print")
        for name in ("key-A.html", "paper-A.html"):
            page.goto((tmp_path / name).as_uri())
            assert not re.search(r"[\\$]|\|:", page.inner_text("body"))
            assert page.locator("script, link, img:not([src^=data])").count() == 0
            spoken = page.locator(".formula:has(> svg[aria-hidden]):has(math)")
            assert spoken.count() == page.locator(".formula").count()
            assert page.evaluate("document.documentElement.scrollWidth") <= 658
            assert page.locator("use").count() > 500
            assert page.evaluate(
                "[...document.querySelectorAll('use')].every(u => document.querySelector(u.href.baseVal))"
            )
            assert (
                page.evaluate(
                    "Math.max(...[...document.querySelectorAll('section')].map(s => s.offsetHeight))"
                )
                < 990
            )
        size = re.search(rb"/MediaBox \[0 0 ([\d.]+) ([\d.]+)\]", page.pdf(prefer_css_page_size=True))
        assert [float(points) for points in size.groups()] == pytest.approx([595, 842], abs=1)
