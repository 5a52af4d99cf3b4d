"""What a question is made of, and how a template is turned into one."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import InitVar, dataclass, field, replace
from decimal import Decimal, localcontext
from itertools import count, islice
from string import ascii_lowercase, ascii_uppercase
from typing import ClassVar, TypeAlias

from rbflib.teaching.language import later, translated
from rbflib.teaching.practice.dice import Dice, Exact, Redraw, apart
from rbflib.teaching.practice.writing import CALCULATOR, n, say

TOLERANCE = 0.01
MAX_ATTEMPTS = 20_000
PAPERS = 26  # one for each letter
CANDIDATES = 60  # fair questions that are looked at for one with new answers
# Circulating notes differ on the 2 and on the ½, so every paper says which we mean.
NOTATION = later(
    r"A unit with center $\mathbf w$ and width $\sigma$ gives "
    r"$h = \exp(-\Vert \mathbf x - \mathbf w \Vert^2 / (2\sigma^2))$. "
    r"The error $E$ is half the sum of the squared differences between outputs and targets."
)
ROUNDING = later("Keep at least three decimals in every step and in your answers.")


@dataclass(frozen=True)
class Number:
    """A part whose answer is a number. `mistakes` maps advice, in plain text, to the number that earns it."""

    asks: str
    value: Exact
    mistakes: dict[str, Exact] = field(default_factory=dict)
    tolerance: ClassVar[float] = TOLERANCE
    points: ClassVar[int] = 1

    @property
    def answer(self) -> str:
        return n(self.value, 3)

    def is_fair(self) -> bool:
        """Whether the answer and each mistake can be told apart, even when both are rounded."""
        return apart([self.value, *self.mistakes.values()], 2.5 * TOLERANCE)


@dataclass(frozen=True)
class Count(Number):
    """A part whose answer is a whole number, and must be exact."""

    tolerance: ClassVar[float] = 0


@dataclass(frozen=True)
class Choice:
    """A part with one right option. `options` maps each to why it is wrong, and the right one to None."""

    asks: str
    options: dict[str, str | None]
    points: ClassVar[int] = 1

    @property
    def lettered(self) -> dict[str, str]:
        return dict(zip(ascii_uppercase, self.options, strict=False))

    @property
    def answer(self) -> str:
        (letter,) = (letter for letter, option in self.lettered.items() if self.options[option] is None)
        return letter

    def is_fair(self) -> bool:
        return True


@dataclass(frozen=True)
class Written:
    """A part that a lecturer marks. `answer` is a model, and `scheme` has the points for each step of it."""

    asks: str
    answer: str
    scheme: Sequence[tuple[int, str]]

    @property
    def points(self) -> int:
        return sum(points for points, _ in self.scheme)

    def is_fair(self) -> bool:
        return True


Part: TypeAlias = Number | Choice | Written


def _translated(part: Part) -> Part:
    """Translate the advice and the options. They are keys, so they stay English if two would become one."""
    if isinstance(part, Number):
        mistakes = {translated(advice): value for advice, value in part.mistakes.items()}
        return replace(part, mistakes=mistakes) if len(mistakes) == len(part.mistakes) else part
    if isinstance(part, Choice):
        options = {translated(option): why and translated(why) for option, why in part.options.items()}
        return replace(part, options=options) if len(options) == len(part.options) else part
    return part


@dataclass
class Question:
    """`text`, what the parts ask, and the worked `steps` are Markdown, with named places such as `<sigma>`.

    The places are filled from `given`, the numbers that the question states, and from `worked`, all else.
    """

    text: str
    parts: Sequence[Part]
    steps: list[str]
    given: dict[str, Exact] = field(default_factory=dict)
    worked: InitVar[dict[str, Exact] | None] = None

    def __post_init__(self, worked: dict[str, Exact] | None) -> None:
        values = self.given | (worked or {})
        self.text = say(self.text, **values)
        self.parts = [replace(_translated(part), asks=say(part.asks, **values)) for part in self.parts]
        self.steps = [say(step, **values) for step in self.steps]

    @property
    def lettered(self) -> dict[str, Part]:
        return dict(zip(ascii_lowercase, self.parts, strict=False))

    @property
    def points(self) -> int:
        return sum(part.points for part in self.parts)

    @property
    def kind(self) -> str:
        """One of "written", "ideas" and "calculation"."""
        if any(isinstance(part, Written) for part in self.parts):
            return "written"
        return "ideas" if all(isinstance(part, Choice) for part in self.parts) else "calculation"

    @property
    def has_decimals(self) -> bool:
        return any(type(part) is Number for part in self.parts)

    @property
    def wording(self) -> tuple[str, ...]:
        """What a student is shown, whatever the order of the options."""
        options = [option for part in self.parts if isinstance(part, Choice) for option in part.options]
        return (self.text, *(part.asks for part in self.parts), *sorted(options))


@dataclass(frozen=True)
class Template:
    """A kind of question. `minutes` estimates the time that a prepared student needs for it."""

    name: str
    lesson: int
    title: str
    minutes: int
    write: Callable[[Dice], Question]

    def variants(self, *key: object) -> Iterator[Question]:
        """Yield questions of one difficulty that depend on `key` and this template alone.

        Each has new numbers, and answers that none of the last 25 had. Where a template has too few, it
        takes those that were seen longest ago.
        """
        wordings: set[tuple[str, ...]] = set()
        last_seen: dict[tuple[str, ...], int] = {}
        for variant in count():
            candidates = []
            for question in islice(self._fair_questions(key, variant), CANDIDATES):
                answers = tuple(part.answer for part in question.parts)
                age = variant - last_seen.get(answers, -PAPERS)
                candidates.append((question.wording not in wordings, age, answers, question))
                if question.wording not in wordings and age >= PAPERS:
                    break
                if self.name.endswith("-ideas") and age >= 4:  # the right letter is all that can differ
                    break
            if not candidates:
                raise ValueError(
                    f"no draw of {self.name} was fair: its answers and usual mistakes must lie "
                    f"{2.5 * TOLERANCE} apart, and dice.require must be met"
                )
            *_, answers, question = max(candidates, key=lambda candidate: candidate[:2])
            wordings.add(question.wording)
            last_seen[answers] = variant
            yield question

    def _fair_questions(self, key: tuple[object, ...], variant: int) -> Iterator[Question]:
        for attempt in range(MAX_ATTEMPTS):
            dice = Dice(*key, self.name, variant, attempt, shared=Dice(*key, self.name))
            try:
                with localcontext(CALCULATOR):
                    question = self.write(dice)
                    fair = all(part.is_fair() for part in question.parts)
            except Redraw:
                fair = False
            if fair:
                yield question
            if not dice.had_a_choice:  # another attempt would give the same
                return


def template(lesson: int, title: str, minutes: int) -> Callable[[Callable[[Dice], Question]], Template]:
    """Make a function a template, under the function's name."""
    return lambda write: Template(write.__name__.replace("_", "-"), lesson, title, minutes, write)


def activation(u: Exact, width: Exact) -> Exact:
    return (-u / (2 * width**2)).exp()


def activation_mistakes(u: Exact, width: Exact, then: Callable[[Exact], Exact] = Decimal) -> dict[str, Exact]:
    """Return the usual slips in an activation, each carried through `then` to the number that is asked."""
    return {
        later("The 2 is missing from the exponent: divide by 2σ², not by σ²."): then((-u / width**2).exp()),
        later("The width is not squared: divide by 2σ², not by 2σ."): then((-u / (2 * width)).exp()),
        later("The exponent needs the squared distance, not the distance."): then(
            activation(u.sqrt(), width)
        ),
    }
