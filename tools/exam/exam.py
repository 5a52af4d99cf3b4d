"""An exam: its topics, and the questions that its seed gives them."""

import hashlib
import json
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice

from rbflib.teaching.practice.dice import Dice
from rbflib.teaching.practice.question import Question, Template

SHARES = {"calculation": 0.55, "written": 0.35, "ideas": 0.1}  # of a paper's time
DRAFTS = 300


@dataclass(frozen=True)
class Exam:
    """`date` and the minutes `allowed` go into the papers' heading. Without them it has lines to fill in."""

    title: str
    seed: str
    templates: list[Template]
    date: str = ""
    allowed: int | None = None

    @property
    def code(self) -> str:
        """Six characters that match a paper to its key."""
        identity = json.dumps([self.seed, [template.name for template in self.templates]])
        return hashlib.sha256(identity.encode()).hexdigest()[:6].upper()

    def questions(self, template: Template, count: int) -> list[Question]:
        return list(islice(template.variants("exam", self.seed), count))

    def variants(self, count: int) -> list[list[Question]]:
        """Return each paper's questions."""
        by_topic = [self.questions(template, count) for template in self.templates]
        return [list(paper) for paper in zip(*by_topic, strict=True)]


def length(templates: Sequence[Template]) -> int:
    return sum(template.minutes for template in templates)


def fill(
    minutes: int, pool: Sequence[Template], required: Sequence[Template], own: Sequence[Template], seed: str
) -> list[Template]:
    """Return topics of the pool that take `minutes`, shared evenly among its lessons and in the pool's order.

    It is the best of many drafts. In each, the lesson that has had least time adds a topic, until none fits.
    A lesson gives the lecturer's `own` topics first.
    """
    if not (least := length(required)) <= minutes <= (most := length(pool)):
        raise ValueError(f"A paper on these topics takes from {least} to {most} minutes, and not {minutes}.")
    dice = Dice("paper", seed)
    kinds = {template.name: next(template.variants()).kind for template in pool}
    own_names, others = {template.name for template in own}, [t for t in pool if t not in required]

    def by_lesson(paper: Sequence[Template]) -> dict[int, int]:
        times = dict.fromkeys((template.lesson for template in pool), 0)
        for template in paper:
            times[template.lesson] += template.minutes
        return times

    def draft() -> list[Template]:
        paper, left = list(required), dice.shuffled(others)
        while left := [template for template in left if template.minutes <= minutes - length(paper)]:
            times = by_lesson(paper)
            left.sort(key=lambda template: (times[template.lesson], template.name not in own_names))
            paper.append(left.pop(0))
        return paper

    def flaws(paper: list[Template]) -> tuple[float, ...]:
        times, by_kind = list(by_lesson(paper).values()), Counter[str]()
        for template in paper:
            by_kind[kinds[template.name]] += template.minutes
        lopsided = sum(abs(by_kind[kind] - share * minutes) for kind, share in SHARES.items()) / 2
        own_asked = sum(template.name in own_names for template in paper)
        return -own_asked, times.count(0), minutes - length(paper), max(times) - min(times) + lopsided

    best = min((draft() for _ in range(DRAFTS)), key=flaws)
    if not best:
        raise ValueError(f"No question fits into {minutes} minutes.")
    return [template for template in pool if template in best]
