"""The visible checks of the homework. They tell a student how an answer stands, and award no points.

Copies that students have begun call `Homework`, `expect` and `sealed`, so their signatures must not change.

>>> homework = Homework(checked=["1"])
>>> area = 6
>>> @homework.check("1")
... def _(expect):
...     expect("area", area, sealed(9), {"You doubled the side. Square it.": 6})
✗ Exercise 1: wrong. You doubled the side. Square it.
"""

import base64
import json
import linecache
import traceback
import warnings
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from enum import Enum
from typing import Any

import numpy as np

from rbflib.teaching.language import later, say
from rbflib.teaching.session import Written, cell_that_sets, unparsed_answer, written_answers

__all__ = ["Homework", "sealed"]


class State(Enum):
    """How an exercise with a check stands: its sign, and the words for it."""

    RIGHT = "✓", later("right")
    WRONG = "✗", later("wrong")
    UNFINISHED = "○", later("not finished")
    UNATTEMPTED = "○", later("not attempted")
    UNCHECKED = "○", later("not checked yet")


@dataclass(frozen=True)
class Verdict:
    state: State
    advice: str = ""
    is_named: bool = False  # the advice is the check's own, for a mistake that it foresaw

    def about(self, label: str) -> str:
        sign, words = self.state.value
        return f"{sign} {_exercise(label)}: {say(words)}. {self.advice}".rstrip()


def _exercise(label: str) -> str:
    return say("Exercise <label>", label=label)


@dataclass(frozen=True)
class _Sealed:
    value: Any = field(repr=False)


def sealed(value: Any) -> _Sealed:
    """Wrap an expected answer that the check must not show.

    A master holds ``sealed([3, 9])``, and a student's copy the same value encoded as bytes. That keeps it
    from a glance, not from someone who sets out to read it.
    """
    return _Sealed(json.loads(base64.b64decode(value)) if isinstance(value, bytes) else value)


class Homework:
    """The state of one set. `checked` labels the exercises with a check, and `written` those in prose."""

    def __init__(self, checked: Iterable[str], written: Iterable[str] = ()) -> None:
        self.verdicts = dict.fromkeys(checked, Verdict(State.UNCHECKED))
        self.checks: dict[str, Callable[..., None]] = {}
        self._written = list(written)

    def check(self, label: str) -> Callable[[Callable[..., None]], None]:
        """Return a decorator that runs a check at once and prints the verdict.

        The check is given the function `expect`. It may also ``assert claim, "what to tell the student"``.
        """
        if label not in self.verdicts:
            raise ValueError(f"There is no checked exercise {label!r}, only {', '.join(self.verdicts)}.")

        def run(check: Callable[..., None]) -> None:
            self.verdicts[label] = Verdict(State.UNCHECKED)  # stays so if an endless loop is interrupted
            self.checks[label], self.verdicts[label] = check, _verdict(check)
            print(self.verdicts[label].about(label))

        return run

    def passed(self, label: str) -> bool:
        """Return whether the latest check of an exercise found it right."""
        return self.verdicts[label].state is State.RIGHT

    def summary(self) -> None:
        """Print what the latest check of each exercise found, and which written answers are still blank."""
        lines = {label: verdict.state.value for label, verdict in self.verdicts.items()}
        written, source = written_answers(self._written)
        for label, state in written.items():
            lines[label] = "○" if state is Written.BLANK else "✎", state.value
        for label, (sign, words) in sorted(lines.items()):
            print(sign, _exercise(f"{label:<3}"), say(words))
        if source:
            print(f"\n{source}")
        passed = sum(map(self.passed, self.verdicts))
        print(say("\nChecks passed: <passed> of <count>.", passed=passed, count=len(self.verdicts)))


class _Ended(Exception):
    """Ends a check early. Its argument is the verdict."""


def _end(verdict: Verdict) -> None:
    raise _Ended(verdict)


def every_fault(check: Callable[..., None]) -> list[Verdict]:
    """Run a check past its first fault, and return a verdict on each. A grader's feedback gives them all."""
    faults: list[Verdict] = []
    last = _verdict(check, faults.append)
    return faults if last.state is State.RIGHT else [*faults, last]


def _verdict(check: Callable[..., None], on_fault: Callable[[Verdict], None] = _end) -> Verdict:
    """Run a check, and return the exercise's state and the advice that goes with it."""
    if error := unparsed_answer(check):  # the check would see an earlier version of the answer, or none
        advice = say(
            "Your cell has a syntax error in line <line> (<error>), so none of it was run. "
            "Mend it, and run it again.",
            line=error.lineno,
            error=error.msg,
        )
        return Verdict(State.WRONG, f"{advice}\n    {(error.text or '').strip()}")
    found_right: list[str] = []

    def expect(
        name: str,
        answer: Any,
        wanted: Any,
        mistakes: Mapping[str, Any] | None = None,
        *,
        unchanged: Any = None,
        tol: float = 1e-4,
    ) -> None:
        """End the check unless `answer` has the shape of `wanted`, and each entry is within `tol` of it.

        `mistakes` maps advice to the result that calls for it. `unchanged` is the result of the faulty code
        that was handed out to be mended.
        """
        if any(blanks := _blanks(answer)):
            state = State.UNATTEMPTED if all(blanks) and not found_right else State.UNFINISHED
            on_fault(Verdict(state, say("Replace the ... in `<name>` with your answer.", name=name)))
        elif _matches(answer, wanted, tol):
            found_right.append(name)
        elif unchanged is not None and _matches(answer, unchanged, tol):
            raise NotImplementedError(
                say("`<name>` is still what the code gave as it was handed out.", name=name)
            )
        else:
            known = (advice for advice, result in (mistakes or {}).items() if _matches(answer, result, tol))
            named = next(known, "")
            on_fault(Verdict(State.WRONG, named or _difference(name, answer, wanted, tol), bool(named)))

    try:
        with warnings.catch_warnings(action="ignore"):  # a NaN is reported in words instead
            check(expect)
    except _Ended as ended:
        return ended.args[0]
    except NotImplementedError as blank:
        advice = str(blank) or say("Write your code in place of the line `raise NotImplementedError()`.")
        return Verdict(State.UNFINISHED if found_right else State.UNATTEMPTED, advice)
    except (Exception, SystemExit) as error:
        return _explain(error, check)
    return Verdict(State.RIGHT)


def _explain(error: BaseException, check: Callable[..., None]) -> Verdict:
    """Put an exception into words, with the student's line that led to it."""
    frames = [
        pair for pair in traceback.walk_tb(error.__traceback__) if pair[0].f_globals is check.__globals__
    ]
    frame, line_number = frames[-1]
    cause = f"{type(error).__name__}: {error}".strip().removesuffix(":").rstrip(".")
    if frame.f_code.co_filename != check.__code__.co_filename:  # each cell has a file name of its own
        line = linecache.getline(frame.f_code.co_filename, line_number).strip()
        advice = say("Your code stopped in `<name>` with <error>.", name=frame.f_code.co_name, error=cause)
        advice += f"\n    {line}"
    elif isinstance(error, AssertionError):
        return Verdict(State.WRONG, str(error), is_named=True)
    elif isinstance(error, NameError) and cell_that_sets(str(error.name), check):
        advice = say("Your cell stopped before it set `<name>`. Read the error under it.", name=error.name)
    elif isinstance(error, NameError):
        advice = say("`<name>` is not defined. Run the cells above, and keep their names.", name=error.name)
        return Verdict(State.UNATTEMPTED, advice)
    elif "NoneType" in cause:
        advice = say("Your code gave None. Is a `return` missing?")
    else:
        advice = say(
            "The check could not use your answer (<error>). Read again what goes in and comes out.",
            error=cause,
        )
    return Verdict(State.WRONG, advice)


def _blanks(answer: Any) -> list[bool]:
    """Return, for each entry of an answer, whether it is still the ... that was handed out."""
    if isinstance(answer, list | tuple):
        return [blank for entry in answer for blank in _blanks(entry)]
    return [answer is ...]


def _numbers(value: Any) -> np.ndarray | None:
    """Return `value` as an array of floats, or None if it is anything but real numbers in even rows."""
    try:
        array = np.asarray(value.value if isinstance(value, _Sealed) else value)
        unfit = array.dtype.kind in "USc" or (array.dtype == object and any(x is None for x in array.flat))
        return None if unfit else array.astype(float)
    except (TypeError, ValueError):
        return None


def _matches(answer: Any, wanted: Any, tol: float) -> bool:
    wanted = wanted.value if isinstance(wanted, _Sealed) else wanted
    if isinstance(wanted, str):
        return isinstance(answer, str) and answer.strip().casefold() == wanted.casefold()
    got, want = _numbers(answer), _numbers(wanted)
    if got is None or want is None or got.shape != want.shape:
        return False
    return np.allclose(got, want, rtol=0, atol=tol, equal_nan=True)


def _difference(name: str, answer: Any, wanted: Any, tol: float) -> str:
    """Say how an answer differs from the wanted one, when it is none of the exercise's usual mistakes."""
    got, want = _numbers(answer), _numbers(wanted)
    if answer is None:
        return say("`<name>` is None. Is a `return` missing?", name=name)
    if want is None:
        return say("`<name>` is <value>, which is not the answer.", name=name, value=repr(answer))
    if got is None:
        return say(
            "`<name>` should hold only numbers, in rows of equal length, but it is <value>.",
            name=name,
            value=f"{answer!r:.80}",
        )
    if got.ndim == 2 and _matches(got.T, want, tol):
        return say("`<name>` is transposed: its rows should be its columns.", name=name)
    if got.shape != want.shape:
        fault = later(
            "`<name>` has shape <shape>, but should have shape <wanted>."
            if want.ndim
            else "`<name>` has shape <shape>, but should be a single number."
        )
        commas = isinstance(answer, list | tuple) and got.ndim == 1 and want.size < got.size <= 2 * want.size
        advice = say(" If you typed decimals, write 0.5 and not 0,5.") if commas else ""
        return say(fault, name=name, shape=got.shape, wanted=want.shape) + advice
    if not np.isfinite(got).all():
        return say(
            "`<name>` holds NaN or infinity. Look for a division by 0, an overflow or a negative root.",
            name=name,
        )
    for factor, fault in (
        (-1, later("`<name>` has the wrong sign.")),
        (2, later("`<name>` is half the true value.")),
        (0.5, later("`<name>` is twice the true value.")),
    ):
        if _matches(factor * got, want, tol):
            return say(fault, name=name)
    sentences = []
    for index in map(tuple, np.argwhere(~np.isclose(got, want, rtol=0, atol=tol)).tolist()):
        entry = {"name": f"{name}{list(index) if index else ''}", "value": f"{got[index]:.6g}"}
        if not isinstance(wanted, _Sealed):
            return say("`<name>` is <value>, but should be <wanted>.", wanted=f"{want[index]:.6g}", **entry)
        if abs(got[index] - want[index]) <= 10 * tol:
            sentences.append(say("`<name>` is <value>, which is close.", **entry))
        else:
            sentences.append(say("`<name>` is <value>, which is not the answer.", **entry))
    if _matches(got, want, 10 * tol):
        return " ".join([*sentences, say("Keep more digits along the way.")])
    return " ".join([*sentences, say("Go through that step again, or open a hint.")])
