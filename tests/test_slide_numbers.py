"""A deck's numbers are typed. Each must stand in its lesson, whose printed results nbval holds."""

import re
from decimal import Decimal

import nbformat
import pytest

from tools import ROOT

DECKS = sorted(ROOT.glob("slides/*.md"))
# Numbers that a deck has and its lesson lacks, such as those of a sum worked on a slide. Check each by hand.
OWN_NUMBERS = {
    "01": "142",
    "03": "272",
    "04": "0.000243 137.6 59.5",
    "05": "4.5",
    "09": "97 300 400",
}
NOT_RESULTS = r"(?m)^@figure.*|^The plan\b.*|\[\d+pt\]|#[0-9a-f]{6}|\b(?:[Ll]essons?|[Hh]omework) \d\d"


def numbers(text):
    """Return the numbers in prose, TeX or code, less their signs."""
    text = re.sub(r"(?<=\d)(,|\{,\}|_)(?=\d{3}\b)", "", text)
    return set(re.findall(r"(?<![\d.])\d+(?:\.\d+)?", text))


def text_of(lesson):
    cells = nbformat.read(lesson, as_version=4).cells
    printed = [output.get("text", "") for cell in cells for output in cell.get("outputs", [])]
    return "\n".join([*(cell.source for cell in cells), *printed])


def strays(deck, lesson):
    """Return the numbers of the text `deck` that the text `lesson` lacks. A deck may round, to two digits."""
    known = {Decimal(number) for number in numbers(lesson)}

    def stands(quoted):
        _, digits, place = quoted.as_tuple()
        slack = Decimal("0.5").scaleb(place) if len(digits) > 1 else 0
        return any(abs(quoted - number) <= slack for number in known)

    return {number for number in numbers(re.sub(NOT_RESULTS, "", deck)) if not stands(Decimal(number))}


@pytest.mark.parametrize("deck", DECKS, ids=lambda path: path.stem)
def test_a_decks_numbers_are_its_lessons(deck):
    found = strays(deck.read_text(encoding="utf-8-sig"), text_of(ROOT / f"notebooks/{deck.stem}.ipynb"))
    assert found - set(OWN_NUMBERS.get(deck.name[:2], "").split()) == set()


def test_a_number_that_has_drifted_is_found():
    deck = "Of 1,000 points, 10.1% are wrong, at $J = 12$. See lesson 06.\n@figure 36b64196"
    assert strays(deck, "X[:1000]  wrong: 10.1%  J: 12.4") == set()
    assert strays(deck, "X[:1000]  wrong: 10.3%  J: 12.6") == {"10.1", "12"}
