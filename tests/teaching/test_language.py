"""The lookup that programs use: what it finds, what it falls back to, and its plurals."""

import pytest

from rbflib.teaching import language
from rbflib.teaching.language import current_language, say, speaking
from rbflib.teaching.playgrounds.page import linked, translated_script

UNITS = "<n> <n|unit|units>"
CATALOG = f"""
msgid "{UNITS}"
msgstr "<n> <n|neuron|neurony|neuronów|neuronu>"

#, fuzzy
msgid "Raise the rate."
msgstr "Zmniejsz współczynnik."

msgid "Unit <j> is idle."
msgstr "Neuron <k> milczy."

msgid "Step"
msgstr "Krok \\"</script>"
"""
POLISH = {
    1: "neuron",
    2: "neurony",
    5: "neuronów",
    12: "neuronów",
    21: "neuronów",
    22: "neurony",
    1.5: "neuronu",
}


@pytest.fixture
def polish(tmp_path, monkeypatch):
    (tmp_path / "pl").mkdir()
    (tmp_path / "pl/library.po").write_text(CATALOG, encoding="utf-8-sig")
    monkeypatch.setattr(language, "LOCALES", tmp_path)
    with speaking("pl"):
        yield
    assert current_language() == "en"


def test_a_word_follows_its_count(polish):
    assert {n: say(UNITS, n=n).split()[1] for n in POLISH} == POLISH
    with speaking("en"):
        assert [say(UNITS, n=n) for n in (1, 2)] == ["1 unit", "2 units"]


def test_a_fuzzy_faulty_or_missing_sentence_stays_english(polish):
    assert say("Raise the rate.") == "Raise the rate."
    assert say("Unit <j> is idle.", j=2) == "Unit 2 is idle."
    assert say("<n> <n|row|rows|never>", n=5) == "5 rows"
    with speaking("de"):
        assert say("Step") == "Step"


def test_each_paragraph_is_looked_up_alone_and_a_value_is_not_filled_again(polish):
    assert say(f" {UNITS}\n\n| <x> |\n", n=2, x="<n>") == " 2 neurony\n\n| <n> |\n"


@pytest.mark.slow
def test_a_script_has_the_same_plurals_and_a_translation_stays_text(polish):
    browser = pytest.importorskip("tools.browser")
    if not browser.CHROMIUM:
        pytest.skip(browser.NO_CHROMIUM)
    calls = translated_script(f'[phrase("Step"), ...{list(POLISH)}.map((n) => phrase("{UNITS}", {{ n }}))]')
    with browser.browser_page() as page:
        page.set_content(
            f"<script>{linked('language')} const {{ phrase }} = modules.language; var said = {calls}</script>"
        )
        assert page.evaluate("said") == ['Krok "</script>', *(f"{n} {word}" for n, word in POLISH.items())]
