"""Numbers, vectors and tables as a question prints them: Markdown, with TeX between dollar signs."""

from collections.abc import Iterable, Mapping
from decimal import ROUND_HALF_UP, Context, Decimal

import numpy as np

from rbflib.teaching import language
from rbflib.teaching.practice.dice import Exact

CALCULATOR = Context(prec=20, rounding=ROUND_HALF_UP)


def n(value: Exact, decimals: int = 4) -> str:
    """Return a number or a vector as one writes it by hand.

    >>> n(Decimal("2.50")), n(Decimal("-0.00001")), n([Decimal("0.12345"), 10])
    ('2.5', '0', '(0.1235, 10)')
    """
    if isinstance(value, np.ndarray | list | tuple):
        return f"({', '.join(n(entry, decimals) for entry in value)})"
    rounded = Decimal(str(value)).quantize(Decimal(f"1e-{decimals}"), context=CALCULATOR)
    return f"{rounded.normalize(CALCULATOR):f}" if rounded else "0"


def say(sentence: str, /, **values: Exact) -> str:
    """Return a sentence in the current language, with numbers in its places as one writes them by hand.

    >>> say("Unit <j> has the center $<w>$.", j=2, w=[1, Decimal("0.50")])
    'Unit 2 has the center $(1, 0.5)$.'
    """
    used = {name: values[name] for name in language.places(sentence) & values.keys()}
    return language.say(sentence, **{name: v if isinstance(v, str) else n(v) for name, v in used.items()})


def factor(value: Exact) -> str:
    """Return a number that can follow an operator."""
    return f"({n(value)})" if value < 0 else n(value)


def added(values: Iterable[Exact]) -> str:
    return " + ".join(map(n, values)).replace("+ -", "- ")


def squares(values: Iterable[Exact]) -> str:
    return " + ".join(f"{factor(value)}^2" for value in values)


def products(left: Iterable[Exact], right: Iterable[Exact]) -> str:
    return " + ".join(rf"{factor(a)} \cdot {factor(b)}" for a, b in zip(left, right, strict=True))


def gaussian(u: Exact, width: Exact) -> str:
    """Return the working for an activation at the squared distance u."""
    exponent = -u / (2 * width**2)
    return rf"\exp(-{n(u)} / (2 \cdot {n(width)}^2)) = \exp({n(exponent)}) = {n(exponent.exp())}"


def listed(items: Iterable[object]) -> str:
    """Return "1, 2 and 3"."""
    *others, last = map(str, items)
    return say("<others> and <last>", others=", ".join(others), last=last) if others else last


def table(heading: str, rows: Mapping[str, Iterable[Exact]], first: int = 1) -> str:
    """Return a table whose columns are numbered from `first`, as a paragraph of its own."""
    lines = [
        [say(label), *(say(value) if isinstance(value, str) else f"${n(value)}$" for value in values)]
        for label, values in rows.items()
    ]
    count = len(lines[0]) - 1
    top = [[say(heading), *map(str, range(first, first + count))], [":--", *[":-:"] * count]]
    return "\n\n" + "".join(f"| {' | '.join(line)} |\n" for line in top + lines) + "\n"
