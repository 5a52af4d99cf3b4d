"""Random choices that are the same on every Python and every machine."""

import hashlib
import json
from collections.abc import Iterable, Sequence
from decimal import Decimal
from typing import Any, TypeAlias, TypeVar

import numpy as np

# A Decimal, or an array of them. Its exp and sqrt are rounded correctly, where a float's vary by machine.
Exact: TypeAlias = Any
T = TypeVar("T")


class Redraw(Exception):
    """These numbers make a poor question."""


class Dice:
    """Choices made by hashing a key with a counter: neither `random` nor NumPy promises to keep its streams.

    `shared` are the dice that all variants of an exam have in common. They settle what affects difficulty.
    """

    def __init__(self, *key: object, shared: "Dice | None" = None) -> None:
        self.key, self.shared, self._throws = key, shared or self, 0
        self._prefix = json.dumps(key)
        self.had_a_choice = False

    def below(self, count: int) -> int:
        self._throws += 1
        self.had_a_choice |= count > 1
        return int.from_bytes(hashlib.sha256(f"{self._prefix}{self._throws}".encode()).digest()) % count

    def shuffled(self, items: Iterable[T]) -> list[T]:
        left = list(items)
        return [left.pop(self.below(count)) for count in range(len(left), 0, -1)]

    def one_of(self, *options: float) -> Exact:
        return Decimal(str(options[self.below(len(options))]))

    def some_of(self, options: Sequence[float], count: int) -> Exact:
        """Return `count` different options."""
        return np.array([Decimal(str(option)) for option in self.shuffled(options)[:count]])

    def between(self, low: float, high: float, step: float = 1, shape: int | tuple[int, ...] = ()) -> Exact:
        """Return a number from low, low + step, ..., high, or an array of them."""
        first, last, gap = (Decimal(str(value)) for value in (low, high, step))
        count = int((last - first) / gap) + 1
        return np.reshape(np.array([first + gap * self.below(count) for _ in np.ndindex(shape)]), shape)[()]

    def require(self, *conditions: object) -> None:
        """Start the question again with other numbers, unless every condition holds."""
        if not all(conditions):
            raise Redraw


def apart(values: Iterable[Exact], gap: float) -> bool:
    """Return whether no two values are nearer than `gap`, so that rounding cannot change their order."""
    return bool((np.diff(sorted(values)) >= Decimal(str(gap))).all())
