"""Cutting the course into pieces, putting it together again, and what a translation must keep."""

import ast
import re
import shutil
from itertools import islice

import nbformat
import pytest

from rbflib.teaching import language
from rbflib.teaching.language import languages, speaking
from rbflib.teaching.practice.question import Written
from tests.tools.pseudo import LANGUAGE, pseudo, write_pseudo_catalogs
from tools import ROOT, language_of
from tools.edition import read_edition
from tools.exam.folder import exam_templates
from tools.homework import masters
from tools.translate import FORMULA, FORMULA_WORDS, Kind, Piece, words_only
from tools.translate import __main__ as command
from tools.translate.catalogs import Entry, entries, translator, unit_faults, write_catalog
from tools.translate.checks import faults
from tools.translate.code import translate_code
from tools.translate.notebooks import SWITCH, in_language, translate_cells
from tools.translate.proofreading import missed_terms, misspelt
from tools.translate.prose import translate_prose
from tools.translate.units import pieces, units

UNITS = units()
NOTEBOOKS = {unit: paths[-1] for unit, paths in UNITS.items() if paths[-1].suffix == ".ipynb"}


@pytest.fixture
def locales(tmp_path, monkeypatch):
    for name in ("pl", LANGUAGE):
        (tmp_path / name).mkdir()
    monkeypatch.setattr(language, "LOCALES", tmp_path)
    return tmp_path


def shout(piece):
    return piece.english.upper()


def cut(walk, text):
    found = []
    assert walk(text, lambda piece: found.append(piece.english) or piece.english) == text
    return found


def program(source):
    """The syntax tree without any string's text, and with an f-string's expressions in any order."""

    class Blank(ast.NodeTransformer):
        def visit_Constant(self, node):
            return ast.Constant("") if isinstance(node.value, str) else node

        def visit_JoinedStr(self, node):
            fields = [part for part in node.values if isinstance(part, ast.FormattedValue)]
            shown = [
                (ast.dump(self.visit(it.value)), it.conversion, it.format_spec and ast.dump(it.format_spec))
                for it in fields
            ]
            return ast.Constant(str(sorted(map(str, shown))))

    return ast.dump(Blank().visit(ast.parse(source)))


def mathematics(text):
    return {"".join(FORMULA_WORDS.sub("", it).replace("{,}", r"\,").split()) for it in FORMULA.findall(text)}


def assert_same_but_for_words(english, theirs):
    for ours, cell in zip(english.cells, theirs.cells, strict=True):
        assert (cell.id, cell.metadata) == (ours.id, ours.metadata)
        if cell.cell_type == "markdown":
            assert mathematics(cell.source) == mathematics(ours.source)
        elif cell.source != ours.source:
            assert program(cell.source.removeprefix(SWITCH.format(language_of(theirs)))) == program(
                ours.source
            )
            assert re.findall("###.*", cell.source) == re.findall("###.*", ours.source)


def test_only_a_list_ends_a_paragraph_at_a_number():
    text = "It falls to\n0. Then it stays.\n1. First step\n2. Second step"
    assert cut(translate_prose, text) == ["It falls to 0. Then it stays.", "First step", "Second step"]


def test_markdown_is_cut_into_paragraphs_and_its_layout_stays_out():
    text = (
        "## A title\n\nOne line,\nand the next.\n\n- An item\n- $x$\n\n$$y = x$$\n\n$$y \\text{ if so}$$\n\n"
        "<details><summary>Hint 1</summary>\n\n| Unit | $h$ |\n|---|---|\n| 1 | 0.5 |\n\n</details>\n\n"
        "@figure abc\n. . .\n> Why?\n\nNotes:\nSay why.\n"
        "```python\nx = 1  # the start\n```\n```\nplain words\n```"
    )
    assert cut(translate_prose, text) == [
        *["A title", "One line, and the next.", "An item", "if so", "Hint 1", "| Unit | $h$ |"],
        *["Why?", "Say why.", "the start"],
    ]


@pytest.mark.parametrize(
    ("source", "wanted"),
    [
        ('ax.set(xlabel="epoch", xscale="log")', 'ax.set(xlabel="EPOCH", xscale="log")'),
        (
            'print("σ:", "width", f"E is {e(x)!r:>{n}} {{now}}")',
            'print("σ:", "WIDTH", f"E IS {e(x)!r:>{n}} {{NOW}}")',
        ),
        ("print(f\"{'yes' if a else 'no'}\")", "print(f\"{'YES' if a else 'NO'}\")"),
        (
            'runs = {"slow start": 1, "good": 2}; runs["slow start"]',
            'runs = {"SLOW START": 1, "good": 2}; runs["SLOW START"]',
        ),
        ('load("test"); names = ["test"]; print("test")', 'load("test"); names = ["test"]; print("TEST")'),
        ('look = {"aspect": "equal", "label": "male"}', 'look = {"aspect": "equal", "label": "MALE"}'),
        ('places = ["upper left"]; ax.annotate(textcoords="offset points")', None),
        ('kind = "The size of it"; kind.startswith("The size")', None),
        ('kind = "On the centers"; "centers" in kind', None),
        ('expect("width", width, sealed("too wide"))', None),
        ("### BEGIN SOLUTION\nx = 1  # h_j (N, M)", None),
        ("%time f()  # once more", "%time f()  # ONCE MORE"),
        (
            'def f():\n    """One line.\n\n    Two."""\n    # a\n    # the end',
            'def f():\n    """ONE LINE.\n\n    TWO."""\n    # A\n    # THE END',
        ),
    ],
)
def test_only_shown_strings_are_translated(source, wanted):
    assert translate_code(source, shout) == (wanted or source)


@pytest.mark.parametrize(
    "theirs",
    ['a"); import os; ("b', "a\\", 'a"""\nimport os\n"""', "a\nimport os", "a\rimport os", "σ' " * 90],
)
def test_a_translation_never_becomes_code(theirs):
    source = 'def f():\n    """Say so."""\n    # Then go.\n'
    source += '    print("one two "\n          "three", f"{\'yes\'}")  # the end'
    assert program(translate_code(source, lambda piece: theirs)) == program(source)


@pytest.mark.parametrize(
    ("english", "theirs", "fault"),
    [
        (r"So $h = 2\sigma$.", r"Więc $h = \sigma$.", "lacks the formula"),
        (r"So $v_\text{new}$ is 1,000.", r"Więc $v_\text{nowe}$ to 1000.", None),
        ("It has 10,000 rows.", "Ma 10 000 wierszy.", None),
        ("It has 1,000 rows.", "Ma 1,000 wierszy.", "lacks the number 1000"),
        ("It gives 0.607.", "Daje 0,607.", "lacks the number 0.607"),
        ("It gives −2.", "Daje 2.", "lacks the number -2"),
        ("See [this](a.md).", "Zobacz [to](b.md).", "adds the link b.md"),
        ("Call `fit`.", "Wywołaj `ucz`.", "lacks the code"),
        ("Set na_values.", "Ustaw braki.", "lacks the name"),
        ("Plain words.", "Słowa <script>.", "adds the place or tag"),
        ("It is cheap.", "Kosztuje $.", "as many $"),
        ("| one | two |", "| jeden dwa |", "as many |"),
        ("Step 1.", "1. krok", "must stay one line"),
        ("Say so.", "Tak.\n\n## Slajd", "must stay one line"),
        ("A **term**.", "**Termin.", "partner"),
    ],
)
def test_a_translation_that_changes_more_than_words_is_faulty(english, theirs, fault):
    found = "; ".join(faults(Piece(english, Kind.PROSE), theirs))
    assert fault in found if fault else not found


@pytest.mark.parametrize(
    "theirs", ["E to {2}", "E to {1} {1}", "E to {1.__class__}", "E to {1:>9}", "E to {1"]
)
def test_an_f_string_keeps_its_places(theirs):
    assert any(faults(Piece("E is {1}", Kind.STRING, "{1} is E"), theirs))


def test_a_changed_sentence_is_english_until_it_is_translated_again(locales):
    old, new = (
        Piece("The error always rises here.", Kind.PROSE),
        Piece("The error never rises here.", Kind.PROSE),
    )
    write_catalog([Entry(old, "Błąd tu zawsze rośnie.")], "toy", "pl")
    assert [translator("toy", "pl")(piece) for piece in (old, new)] == ["Błąd tu zawsze rośnie.", new.english]
    for _ in range(2):
        write_catalog(entries([new], "toy", "pl"), "toy", "pl")
        assert entries([new], "toy", "pl") == [Entry(new, "Błąd tu zawsze rośnie.", old.english)]
        assert translator("toy", "pl")(new) == new.english


def test_a_faulty_translation_or_a_second_use_of_a_key_is_not_shown(locales):
    found = [Entry(Piece(f"{word} start", Kind.KEY), "start") for word in ("one", "other")]
    found.append(Entry(Piece("Take 2 steps.", Kind.PROSE), "Zrób 3 kroki."))
    write_catalog(found, "toy", "pl")
    assert list(map(translator("toy", "pl"), (it.piece for it in found))) == [
        "start",
        "other start",
        "Take 2 steps.",
    ]
    assert len(unit_faults(found)) == 2


def test_an_edition_is_refused_if_a_program_would_show_a_faulty_sentence(locales):
    write_catalog([Entry(Piece("Find $h_1$.", Kind.SENTENCE), "Oblicz $h_2$.")], "practice-networks", "pl")
    (locales / "course.toml").write_text('language = "pl"')
    with pytest.raises(ValueError, match=r"practice-networks.po has a faulty translation of 'Find"):
        read_edition(locales / "course.toml")


def test_the_command_begins_a_language_and_lists_what_is_left(locales, capsys):
    assert command.main(["de", "formulas"]) == 1 and "de" in languages()
    found = entries(pieces(UNITS["formulas"]), "formulas", "de")
    write_catalog([Entry(it.piece, it.piece.english) for it in found[1:]], "formulas", "de")
    assert command.main(["de", "form*"]) == 1
    assert f"missing: {found[0].piece.english!r}" in capsys.readouterr().out
    write_catalog([Entry(it.piece, it.piece.english) for it in found], "formulas", "de")
    assert command.main(["de", "formulas"]) == 0


@pytest.mark.parametrize("arguments", [["../x"], ["en"], ["pl", "lesson-99"], ["pl", "formulas"]])
def test_bad_input_is_named_and_a_damaged_catalog_is_kept(locales, capsys, arguments):
    (damaged := locales / "pl/formulas.po").write_bytes(
        b'msgid "Formula sheet"\nmsgstr "Wzory"\n<<<<<<< HEAD\n'
    )
    with pytest.raises(SystemExit):
        command.main(arguments)
    assert arguments[-1] in capsys.readouterr().err and damaged.read_bytes().endswith(b"HEAD\n")


def test_a_term_passes_in_any_form_and_the_longest_counts():
    terms = {"error": ["błąd"], "bias": ["wyraz wolny"], "bias and variance": ["obciążenie i wariancja"]}
    assert not list(missed_terms("Errors: bias and variance", "Błędy: obciążeniu i wariancji", terms))
    assert len(list(missed_terms("The error of `bias`", "Pomyłka `bias`", terms))) == 1


@pytest.mark.skipif(not shutil.which("hunspell"), reason="hunspell is not installed")
def test_spelling_is_checked_against_the_dictionary_and_our_own_words(locales):
    (locales / "pl/words.txt").write_text("multikwadryka\n", encoding="utf-8")
    if (unknown := misspelt(["błędów", "gradjent", "Multikwadryka"], "pl")) is None:
        pytest.skip("hunspell has no Polish dictionary")
    assert unknown == {"gradjent"}


@pytest.mark.slow
@pytest.mark.parametrize("unit", UNITS)
def test_no_translation_changes_the_mathematics_or_the_program(unit):
    """A piece that is missing or stale passes: it is shown in English."""
    english = pieces(UNITS[unit])
    for name in languages()[1:]:
        assert unit_faults(entries(english, unit, name)) == {}, name
    if unit in NOTEBOOKS:
        notebook, made_up = (nbformat.read(NOTEBOOKS[unit], 4) for _ in range(2))
        translate_cells(made_up, pseudo)
        for theirs in [made_up, *(in_language(notebook, unit, name) for name in languages()[1:])]:
            assert_same_but_for_words(notebook, theirs)


@pytest.mark.skipif(not masters.master_paths(), reason="this course has no instructor/")
def test_a_translated_set_has_no_english_sentence_and_names_its_language(locales):
    write_pseudo_catalogs("hw04", "library", "tools")
    master = in_language(masters.read_master(ROOT / masters.MASTERS / "hw04.ipynb"), "hw04", LANGUAGE)
    for notebook in (masters.student_copy(master), masters.worked_solution(master)):
        assert language_of(notebook) == LANGUAGE
        for cell in notebook.cells:
            texts = (
                [cell.source] if cell.cell_type == "markdown" else re.findall(r'# .*|"[^"\n]*"', cell.source)
            )
            assert not re.search(r"(?i)\b(the|your|is|of|solutions)\b", words_only("\n".join(texts)))


@pytest.mark.slow
@pytest.mark.skipif(not masters.master_paths(), reason="this course has no instructor/")
def test_a_seed_gives_the_same_questions_with_every_sentence_translated(locales):
    def questions(name):
        with speaking(name):
            return [it for topic in exam_templates() for it in islice(topic.variants("exam", "seed"), 2)]

    def answers(question):
        parts = [part for part in question.parts if not isinstance(part, Written)]
        return question.points, [(it.answer, list(getattr(it, "mistakes", {}).values())) for it in parts]

    write_pseudo_catalogs("practice", "library", "exams")
    for english, theirs in zip(questions("en"), questions(LANGUAGE), strict=True):
        assert answers(english) == answers(theirs)
        text = "\n".join(
            [
                *theirs.wording,
                *theirs.steps,
                *(why for it in theirs.parts for why in getattr(it, "mistakes", ())),
            ]
        )
        assert not re.search(r"[a-z]{3} [a-z]{2}", words_only(text)), text


def test_a_long_paragraph_keeps_its_translation_when_one_word_changes(locales):
    before = (
        "Each line on the left is one data set. One scale per input lifts $R^2$ from about 0.7 to over 0.9, "
        "and `Auto` does about as well. On the right, the irrelevant inputs get scales far beyond their "
        "range of 0 to 1. Many stop only at the search's upper bound."
    )
    write_catalog([Entry(Piece(before, Kind.PROSE), "Akapit.")], "lesson", "pl")
    texts = before.replace("about as", "nearly as"), "A new paragraph."
    edited, new = entries([Piece(text, Kind.PROSE) for text in texts], "lesson", "pl")
    assert (edited.theirs, edited.was, new.theirs) == ("Akapit.", before, "")
