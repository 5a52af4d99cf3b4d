"""The named cases of a homework's hidden tests, each of which earns its share of an answer's points.

In a master that is run as a notebook, a case that fails raises its error. `run_cases` notes it, and goes on.

>>> tests = '''
... from rbflib.teaching.cases import case, compare
... with case("A square"):
...     compare(area(3, 3), 9)
... with case("Unequal sides"):
...     compare(area(2, 5), 10)
... '''
>>> [outcome.sentence for outcome in run_cases(tests, {"area": lambda a, b: a * a}) if outcome.fault]
['Unequal sides: your answer is wrong.']
"""

import traceback
import warnings
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from enum import Enum
from typing import Any

import numpy as np

from rbflib.teaching.feedback import _blanks, _matches, _numbers
from rbflib.teaching.language import later, say

__all__ = ["case", "compare", "compare_each", "unchanged"]

TOLERANCE = 1e-3  # ten times that of a visible check
_FILE = "<hidden tests>"
OTHER_INPUTS = later("Other inputs than the check's")


class Fault(Enum):
    """How a case failed. A student reads these words, so they hold nothing of the case itself."""

    MISSING = later("<case>: your answer is missing.")
    FORM = later("<case>: your answer does not have the form that the task asks for.")
    SHAPE = later("<case>: your answer has the wrong shape.")
    NOT_FINITE = later("<case>: your answer holds NaN or infinity.")
    PRECISION = later("<case>: your answer is close, but not precise enough.")
    VALUE = later("<case>: your answer is wrong.")
    SIDE_EFFECT = later("<case>: your answer changes an array that it was given.")
    EXCEPTION = later("<case>: your answer stops with an exception.")


@dataclass
class Outcome:
    kind: str
    weight: float = 1
    earned: float = 1  # the fraction of this case
    fault: Fault | None = None
    detail: str = ""  # the parts that are at fault, or the type of the exception

    @property
    def sentence(self) -> str:
        if not self.fault:
            return ""
        sentence = say(self.fault.value, case=self.kind)
        return f"{sentence.removesuffix('.')} ({self.detail})." if self.detail else sentence


class _Miss(AssertionError):
    def __init__(self, fault: Fault, detail: str = "", earned: float = 0) -> None:
        super().__init__(Outcome("This case", fault=fault, detail=detail).sentence)
        self.fault, self.detail, self.earned = fault, detail, earned


@dataclass
class _Run:
    forgive_rounding: bool
    outcomes: dict[str, Outcome] = field(default_factory=dict)


_RUN: ContextVar[_Run | None] = ContextVar("run", default=None)


@contextmanager
def case(kind: str, weight: float = 1) -> Iterator[None]:
    """Make a block one case. The student is told `kind`. Blocks of the same kind count as their worst."""
    if not (run := _RUN.get()):
        yield
        return
    outcome = run.outcomes.setdefault(kind, Outcome(kind, weight))
    try:
        yield
    except (Exception, SystemExit) as error:
        miss = _as_miss(error)
        if miss.earned < outcome.earned:
            outcome.earned, outcome.fault, outcome.detail = miss.earned, miss.fault, miss.detail


def compare(answer: Any, wanted: Any, tol: float = TOLERANCE) -> None:
    """Fail the case unless `answer` agrees with `wanted`, by the rules of a visible check's `expect`."""
    if fault := _fault(answer, wanted, tol):
        raise _Miss(fault)


def compare_each(answers: Any, wanted: Sequence[Any] | Mapping[str, Any], tol: float = TOLERANCE) -> None:
    """Like `compare`, but each entry of a list, or each of several named results, earns its share."""
    if not isinstance(wanted, Mapping):
        wanted = {say("entry <number>", number=number): entry for number, entry in enumerate(wanted, start=1)}
    if not np.iterable(answers):
        raise _Miss(Fault.MISSING if answers is ... else Fault.FORM)
    if len(answers := list(answers)) != len(wanted):
        raise _Miss(Fault.SHAPE)
    pairs = zip(answers, wanted.items(), strict=True)
    faults = {name: fault for answer, (name, right) in pairs if (fault := _fault(answer, right, tol))}
    if faults:
        fault = next(iter(faults.values())) if len(set(faults.values())) == 1 else Fault.VALUE
        raise _Miss(fault, ", ".join(faults), 1 - len(faults) / len(wanted))


def unchanged(given: Sequence[Any], originals: Sequence[Any]) -> None:
    """Fail the case if an array that the answer was given no longer equals its original."""
    if not all(map(np.array_equal, given, originals)):
        raise _Miss(Fault.SIDE_EFFECT)


def run_cases(tests: str, variables: dict[str, Any], forgive_rounding: bool = False) -> list[Outcome]:
    """Run hidden tests on an answer. Tests that name no case, or fail outside one, are all or nothing."""
    token = _RUN.set(run := _Run(forgive_rounding))
    try:
        with warnings.catch_warnings(action="ignore"):
            exec(compile(tests, _FILE, "exec"), variables)
    except (Exception, SystemExit) as error:
        miss = _as_miss(error)
        return [Outcome(say(OTHER_INPUTS), 1, 0, miss.fault, miss.detail)]
    finally:
        _RUN.reset(token)
    return list(run.outcomes.values()) or [Outcome(say(OTHER_INPUTS))]


def _fault(answer: Any, wanted: Any, tol: float) -> Fault | None:
    if any(_blanks(answer)):
        return Fault.MISSING
    if _matches(answer, wanted, tol):
        return None
    got, want = _numbers(answer), _numbers(wanted)
    if want is None:
        return Fault.VALUE
    if got is None:
        return Fault.FORM
    if got.shape != want.shape:
        return Fault.SHAPE
    if not np.isfinite(got).all():
        return Fault.NOT_FINITE
    # A check whose own numbers are round passes even an answer that is rounded to one decimal.
    rounded = any(
        np.allclose(got, got.round(decimals)) and _matches(got, want, 0.501 / 10**decimals)
        for decimals in (1, 2)
    )
    if not rounded and not np.allclose(got, want, rtol=TOLERANCE, atol=10 * tol):
        return Fault.VALUE
    return None if (run := _RUN.get()) and run.forgive_rounding else Fault.PRECISION


def _as_miss(error: BaseException) -> _Miss:
    if isinstance(error, _Miss):
        return error
    *_, (frame, _) = traceback.walk_tb(error.__traceback__)
    if frame.f_code.co_filename == _FILE:  # the test itself could not go on with what it was given
        faults: dict[type, Fault] = {AssertionError: Fault.VALUE, NameError: Fault.MISSING}
        return _Miss(faults.get(type(error), Fault.FORM))
    # An exception's message, and the name of a class of the student's own, could carry the inputs.
    packages = ("builtins", "numpy", "IPython")
    known = next(kind for kind in type(error).__mro__ if kind.__module__.partition(".")[0] in packages)
    return _Miss(Fault.EXCEPTION, known.__name__)
