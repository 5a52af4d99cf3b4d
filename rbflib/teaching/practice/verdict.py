"""What a student is told about an answer. The book's pages get these same rules, as data."""

import re
from decimal import Decimal
from typing import NamedTuple

from rbflib.teaching.language import later
from rbflib.teaching.practice.question import Choice, Number
from rbflib.teaching.practice.writing import listed, n, say

NUMBER = r"^[-−–+]? ?([0-9]+[.,]?[0-9]*|[.,][0-9]+)([eE][-+]?[0-9]{1,2})?$"  # JavaScript reads this too
RIGHT = later("Right.")
CLOSE = later("Close, but not close enough. Keep at least three decimals in every step.")
WRONG_SIGN = later("Not right. Check the sign.")
UNUSUAL = later(
    "Not right, and not one of the usual mistakes. Go through your steps again, or open the solution."
)
NO_NUMBER = later("Answer with one number, such as 0.607 or 0,607.")


class Band(NamedTuple):
    low: float
    high: float
    verdict: str


def read_number(text: str) -> Decimal | None:
    """Return a number that was typed with either decimal mark."""
    if not re.match(NUMBER, text):
        return None
    return Decimal(re.sub("[−–]", "-", text).replace(",", ".").replace(" ", ""))


def for_advice(advice: str | None) -> str:
    return say(RIGHT) if advice is None else say("Not right. <advice>", advice=advice).strip()


def bands(part: Number) -> list[Band]:
    """Return the ranges of answers that get a verdict of their own. The first that holds an answer counts."""
    known = [
        (part.value, part.tolerance, say(RIGHT)),
        *((mistake, part.tolerance, for_advice(advice)) for advice, mistake in part.mistakes.items()),
        (part.value, 3 * part.tolerance, say(CLOSE)),
        (-part.value, part.tolerance, say(WRONG_SIGN)),
    ]
    return [
        Band(round(float(n(value, 3)) - reach, 3), round(float(n(value, 3)) + reach, 3), verdict)
        for value, reach, verdict in known
    ]


def judge(part: Number | Choice, answer: object) -> str:
    """Return what to tell a student who gave this answer. It never holds the right one."""
    text = str(answer).strip()
    if isinstance(part, Choice):
        if text.upper() not in part.lettered:
            return say("Answer with one of the letters <letters>.", letters=listed(part.lettered))
        return for_advice(part.options[part.lettered[text.upper()]])
    if (value := read_number(text)) is None:
        return say(NO_NUMBER)
    return next((band.verdict for band in bands(part) if band.low <= float(value) <= band.high), say(UNUSUAL))
