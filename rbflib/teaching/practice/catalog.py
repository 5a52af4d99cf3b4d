"""All the templates, and how to pick among them."""

from collections.abc import Iterable, Sequence

from rbflib.teaching.practice import (
    concepts,
    growing,
    kernels,
    networks,
    orthogonal,
    probabilities,
    smoothing,
    tables,
    training,
)
from rbflib.teaching.practice.question import Template
from rbflib.teaching.practice.writing import say

TEMPLATES = sorted(
    (
        template
        for module in (
            networks,
            training,
            growing,
            orthogonal,
            tables,
            smoothing,
            probabilities,
            kernels,
            concepts,
        )
        for template in module.TEMPLATES
    ),
    key=lambda template: template.lesson,
)


def select(wanted: Iterable[int | str], among: Sequence[Template] = TEMPLATES) -> list[Template]:
    """Return the templates of the lessons and topics named, in the course's order.

    >>> [template.name for template in select(["09", "xor"])]
    ['xor', 'mlp-unit', 'mlp-ideas']
    """
    names = set()
    for entry in wanted:
        found = {t.name for t in among if str(entry) in (t.name, str(t.lesson), f"{t.lesson:02}")}
        if not found:
            raise ValueError(
                say(
                    "There are no questions on <entry>. Name a lesson from <first> to <last>, or one of "
                    "these topics: <topics>.",
                    entry=repr(entry),
                    first=among[0].lesson,
                    last=among[-1].lesson,
                    topics=", ".join(template.name for template in among),
                )
            )
        names |= found
    return [template for template in among if template.name in names]
