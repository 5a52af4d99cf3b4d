"""What is flagged as copying, and what must not be. All answers are read from instructor/."""

import functools
import json
import re
import unicodedata
from pathlib import Path

import pytest

from benchmarks.copying import INDEPENDENT, authors, renamed, reworded
from tests.tools.classes import column, moodle, notebook
from tools import ROOT, lessons
from tools.grade import batch, copying
from tools.grade.copying import PUBLISHED, Author, answers_in, find_copies, flags_of, owner_of
from tools.grade.copying_page import copying_page
from tools.grade.runs import code_runs, word_runs
from tools.grade.submissions import from_json
from tools.homework import masters

WORKS = json.loads(INDEPENDENT.read_bytes())
RELEASED = json.loads(copying.EARLIER_RELEASES.read_bytes())["0.1"]
TRANSLATED = json.loads(INDEPENDENT.with_name("translated.json").read_bytes())
assignment = functools.cache(batch.load_assignment)


def flagged(name, *works):
    """The pairs by their places among the works. The published solutions are None."""
    return {(p.first.owner, p.second.owner) for p in find_copies(assignment(name), authors(*works))}


def code_of(name, answers):
    return {p.label: renamed(answers[p.label]) for p in assignment(name).coded if p.label in answers}


def only(answers, *labels):
    return {label: answers[label] for label in labels}


def hashes(runs):
    return [run for run, _ in runs]


def test_names_layout_and_comments_make_no_difference_to_code():
    code = hashes(code_runs("a = np.sum(b ** 2, axis=1) / .5 + a"))
    assert code == hashes(code_runs("σ = (\n  np.sum(y**2, axis=1,)  # mine\n  / 0.50\n) + σ"))
    assert code != hashes(code_runs("a = np.sum(a ** 2, axis=1) / .5 + a"))
    assert code != hashes(code_runs("a = np.max(b ** 2, axis=1) / .5 + a"))


def test_case_accents_endings_and_formulas_make_no_difference_to_prose():
    words = hashes(word_runs("Żółta jednostka, **μονάδες** widths"))
    typed = unicodedata.normalize("NFD", "zolta jednostki $x + yy$ \\alpha ΜΟΝΆΔΑ ![](data:a;bb,cc) width")
    assert len(words) == 2 and words == hashes(word_runs(typed))


@pytest.mark.parametrize("name", WORKS)
def test_independent_work_passes_and_the_solutions_do_not(name):
    """Up to three of solution four's functions in a set are two's, token for token."""
    honest = WORKS[name].values()
    notebook = from_json(json.loads((ROOT / masters.SOLUTIONS / f"{name}.ipynb").read_bytes()))
    today, released = answers_in(assignment(name).work_in(notebook)), RELEASED[name]["solutions"]
    copies = [today, released, code_of(name, today), code_of(name, released)]
    copies.append({part.label: reworded(today[part.label], 5) for part in assignment(name).written})
    assert flagged(name, *copies, *honest) == {(None, place) for place in range(5)}


def test_an_earlier_release_has_its_own_solutions_and_starters(tmp_path, monkeypatch):
    solutions, starters = WORKS["hw08"]["three"], only(WORKS["hw08"]["five"], "5a")
    path = tmp_path / "published.json"
    path.write_text(json.dumps({"0.0": {"hw08": {"solutions": solutions, "starters": starters}}}), "ascii")
    assert flagged("hw08", solutions, starters, starters) == {(1, 2)}
    monkeypatch.setattr(copying, "EARLIER_RELEASES", path)
    assert flagged("hw08", solutions, starters, starters) == {(None, 0)}


@pytest.mark.parametrize("name", ["hw02", "hw05", "hw08"])
def test_disguised_code_and_reworded_prose_are_each_found(name):
    one, two, three = only(WORKS[name], "one", "two", "three").values()
    prose = {part.label: reworded(three[part.label], 8) for part in assignment(name).written}
    assert flagged(name, one, two, three, code_of(name, one), prose) == {(0, 3), (2, 4)}


@pytest.mark.parametrize("language", TRANSLATED)
def test_greek_and_polish(language):
    first, second = TRANSLATED[language]
    works = [{"5b": text} for text in (first, second, reworded(first, 6).upper())]
    assert flagged("hw08", *works) == {(0, 2)}


def test_comments_are_prose():
    comments = [{"3": f"# {text}\npass"} for text in TRANSLATED["Polish"]]
    assert flagged("hw08", *comments, comments[1]) == {(1, 2)}


def test_what_was_handed_out_is_nobodys_own():
    lesson = json.loads(next(path for path in lessons() if path.name.startswith("08")).read_bytes())
    cells = [*from_json(lesson).cells, *assignment("hw08").copy]
    longest = sorted(cells, key=lambda cell: -len(cell.source))
    code, prose = ([cell.source for cell in longest if cell.kind == kind] for kind in ("code", "markdown"))
    hints = "\n".join(text for text in prose if "Hint 1" in text)
    starters = {part.label: part.blank for part in assignment("hw08").parts}
    quoted = {"3": code[0], "5a": code[1], "6": next(c for c in code if "def select" in c), "5b": prose[0]}
    assert not flagged("hw08", *[starters, quoted, {"5b": hints}] * 2)


@pytest.mark.parametrize("size", [3, 120])
def test_short_right_answers_may_agree(size):
    short = only(WORKS["hw02"]["two"], "1", "2a", "3", "4", "5a")
    short["2b"] = "The first thing that I would say here is that both agree."
    short["5b"] = "Το δεύτερο που θα έλεγα εδώ είναι ότι συμφωνούν και τα δύο."
    assert not flagged("hw02", *[short] * size)


def test_code_that_many_have_alone_does_not_add_up_to_a_flag():
    both = code_of("hw08", only(WORKS["hw08"]["three"], "3", "4", "6"))
    others = [only(both, "3"), only(both, "6")]
    assert flagged("hw08", both, both, *others * 2) == {(0, 1)}
    assert not flagged("hw08", both, both, *others * 3)


@pytest.mark.parametrize("labels", [("3", "4", "6"), ("5a",), ("5b",)])
def test_a_ring_does_not_make_its_answer_usual(labels):
    ring, honest = [only(WORKS["hw08"]["three"], *labels)] * 30, only(WORKS["hw08"], "one", "two").values()
    assert flagged("hw08", *ring, *honest) == {(a, b) for b in range(30) for a in range(b)}


def test_two_who_took_the_solutions_are_a_pair_only_by_the_rest():
    solutions = code_of("hw08", RELEASED["hw08"]["solutions"])
    more = solutions | only(WORKS["hw08"]["one"], "5b")
    assert flagged("hw08", solutions, more, more) == {(None, 0), (None, 1), (None, 2), (1, 2)}


def test_flags_name_the_parts_and_the_closest_partners():
    students = authors(*[only(WORKS["hw08"]["three"], "5a", "5b")] * 8, RELEASED["hw08"]["solutions"])
    flags = flags_of(find_copies(assignment("hw08"), students))
    named = [f"possible copying: 5a, 5b like student {n}" for n in range(1, 6)]
    assert flags[students[0]] == [*named, "possible copying: like 2 more"]
    assert re.fullmatch(f"possible copying: 3, .* like {PUBLISHED}", *flags[students[8]])


def test_one_persons_files_are_no_pair():
    same = ["Żak_Jan.ipynb", "late/żak jan (1).ipynb", "hw04_Żak_Jan-Copy1.ipynb", "Żak_Jan/hw04_v2.ipynb"]
    others = ["Żak_Ewa.ipynb", "a/work.ipynb", "b/work.ipynb", "s_1.ipynb", "s_2.ipynb", "Newman.ipynb"]
    others += ["man.ipynb", "hw04.ipynb", "hw04 (1).ipynb"]
    assert len({owner_of(Path(name)) for name in same + others}) == 1 + len(others)
    files = [Author(name, owner_of(Path(name)), WORKS["hw08"]["one"]) for name in same]
    assert not find_copies(assignment("hw08"), files)


def test_the_lecturer_sees_the_pair_and_the_students_do_not(desk):
    text = TRANSLATED["Greek"][0] + " </p><script>alert(1)</script>"
    code = {f"ex{label}": source for label, source in code_of("hw08", WORKS["hw08"]["one"]).items()}
    copied, own = (notebook("hw08", False, ex5b=t, ex3=code["ex3"]) for t in (text, TRANSLATED["Greek"][1]))
    files = {moodle("Ann & <Żak>", 1): copied, moodle("Νίκη Α", 2): copied, moodle("Νίκη Α", 3): own}
    files |= {moodle("Νίκη Α", 3, "again.ipynb"): own, moodle("Ζωή Β", 4): notebook("hw08")}
    out = desk.grade(files | {moodle("Ζωή Γ", 5): b"damaged"}, set_name="hw08")

    flags = [re.findall(r"possible copying: .*? like ([^|]*\S)(?= \||$)", status)
             for status in column(out / "grades.csv", "status")]  # fmt: skip
    assert flags == [["Νίκη Α (2)"], [PUBLISHED], [], ["Ann & <Żak>"], []]
    scores = column(out / "grades.csv", "score")
    assert scores[0] == scores[3] == scores[4] and scores[1] == column(out / "grades.csv", "max_score")[1]
    shown = (out / "copying.html").read_text(encoding="utf-8")
    assert shown.count("<section") == 2 and shown.count("<mark>Κάθε μονάδα του") == 2
    assert "<script" not in shown and "<Żak>" not in shown and "Ann &amp; &lt;Żak&gt;" in shown
    for page in (out / "feedback").iterdir():
        assert not re.search("copying|flagged|published", page.read_text(encoding="utf-8"))


def test_the_page_marks_only_what_agrees():
    code = WORKS["hw08"]["three"]["5a"]
    commented = re.sub(r"(?m)^(?=.*return)", "    # mine alone\n", code)
    shown = copying_page("hw08", find_copies(assignment("hw08"), authors({"5a": commented}, {"5a": code})))
    marked = " ".join(re.findall(r"(?s)<mark>(.*?)</mark>", shown))
    assert marked.count("while") == 2 and "mine alone" in shown
    assert "mine" not in marked and "Return" not in marked


def test_the_page_of_a_large_ring_still_shows_everybody():
    pairs = find_copies(assignment("hw08"), authors(*[{"5b": TRANSLATED["Polish"][0]}] * 40))
    shown = copying_page("hw08", pairs)
    assert "Of 780 pairs" in shown and shown.count("<section") < 240
    assert set(re.findall(r"<small>student (\d+)", shown)) == set(map(str, range(40)))
