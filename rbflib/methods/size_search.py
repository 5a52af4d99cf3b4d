"""The simplest choice of size: train again with one unit more, or one fewer (lesson 06)."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Self

from rbflib._numerics.lengths import count_distinct
from rbflib._support.checks import Array, Seed, check_number, check_size_range, check_trainer_named
from rbflib._support.guards import supported_units
from rbflib.methods.goals import goal_for, warn_goal_missed
from rbflib.methods.trainer import Step, Trainer, seeded
from rbflib.methods.two_stage import TwoStage
from rbflib.network import RBFNetwork


@dataclass(frozen=True, eq=False)
class SizeStep(Step):
    """The `candidate` just tried, its mean squared error `mse`, and whether that is `acceptable`.

    `network` is the best so far: the smallest acceptable one, or while there is none, the most accurate.
    """

    candidate: RBFNetwork
    mse: float
    acceptable: bool


@dataclass(eq=False, repr=False)
class SizeSearch(Trainer[SizeStep]):
    """Add units until the training error is acceptable, or remove them while it stays so.

    One step is a size tried. Each size is trained afresh.

    Parameters
    ----------
    trainer : trainer with an `n_units` setting, or None
        None is ``TwoStage(widths="neighbors")``.
    goal : float or None
        The largest acceptable mean squared error. None is a tenth of the targets' variance, or the noise
        if that is more. On 25 rows or more, noise is the part of the error that neighbors do not share.
    n_units : int
        The first size.
    max_units : int
        The search ends here with a warning, or sooner if X has fewer distinct points.
    random_state : int, Generator or None
        Handed to a `trainer` that has none.

    Examples
    --------
    >>> import numpy as np
    >>> X = np.linspace(0, 12, 60).reshape(-1, 1)
    >>> steps = SizeSearch(goal=0.05, n_units=4, random_state=0).steps(X, np.sin(X))
    >>> [(step.candidate.n_units, step.acceptable) for step in steps]
    [(4, False), (5, False), (6, True)]
    """

    trainer: Trainer | None = None
    goal: float | None = None
    n_units: int = 2
    max_units: int = 50
    random_state: Seed = None

    def _run(self, X: Array, T: Array) -> Iterator[SizeStep]:
        trainer = seeded(self.trainer or TwoStage(widths="neighbors"), self.random_state)

        def attempt(size: int) -> tuple[RBFNetwork, float, float]:
            network = trainer.set_params(n_units=size).train(X, T)
            return network, network.mean_squared_error(X, T), goal_for(network, X, T, self.goal)

        first_size = supported_units(X, self.n_units)
        best, best_mse, goal = attempt(first_size)
        yield SizeStep(best, best, best_mse, best_mse <= goal)

        shrinking = best_mse <= goal
        largest = min(self.max_units, count_distinct(X))
        for size in range(first_size - 1, 0, -1) if shrinking else range(first_size + 1, largest + 1):
            candidate, mse, goal = attempt(size)
            acceptable = mse <= goal
            if acceptable or mse < best_mse:
                best, best_mse = candidate, mse
            yield SizeStep(best, candidate, mse, acceptable)
            if acceptable != shrinking:  # the search has crossed the goal, one way or the other
                return
        if not shrinking:
            limit = "max_units" if largest == self.max_units else "the number of distinct points"
            warn_goal_missed(self, goal, best_mse, f"{largest} units ({limit})")

    def set_params(self, **params: Any) -> Self:
        """Change settings. Those of the trainer are named as in ``trainer__ridge``."""
        check_trainer_named(self, params)
        return super().set_params(**params)

    def _check_settings(self) -> None:
        check_number(self.goal, "goal", zero=True, optional=True)
        check_size_range(self.n_units, self.max_units)
        if self.trainer is not None:
            settings = self.trainer.get_params(deep=False) if isinstance(self.trainer, Trainer) else {}
            if (
                "n_units" not in settings
                or "max_units" in settings
                or isinstance(settings.get("start"), RBFNetwork)
            ):
                raise ValueError(
                    "trainer must build a network of the size that its n_units asks for, as TwoStage() and "
                    f"JointGradient() do. {self.trainer!r} does not."
                )
            self.trainer._check_settings()
