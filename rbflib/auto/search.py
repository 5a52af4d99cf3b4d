"""Finding the settings of least cost. From a bad start, descent takes fine detail for noise and stays."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy.linalg import block_diag
from scipy.optimize import minimize
from scipy.stats import chi2, norm

from rbflib._numerics.lengths import nearest_gaps
from rbflib._support.checks import Array, Indices
from rbflib.auto.evidence import LEAST_RIDGE, PRIORS, Settings, Trial, cost, prior, readings, surprises
from rbflib.auto.prepare import Examples

RIDGES = np.array([1e-6, 1e-3, 0.03, 0.3, 3])  # on each rung of the ladder
EXACT = 1e-7  # the largest ridge for exact data
RUNG = 2.5  # from one width to the next
MARGIN = 1  # a rival must lower the cost by this much
STEPS, STALL = 40, 0.002  # descent ends after so many steps, or when three gain less than this per row
ALL = slice(None)


class Blocking(NamedTuple):
    """Up to `number` blocks of up to `rows` neighbors.

    If that leaves rows out, `local` blocks keep all the rows of a small region, and so see fine detail. The
    others divide a random sample.
    """

    rows: int
    number: int
    local: int


BLOCKS, LADDER_BLOCKS = Blocking(rows=450, number=6, local=0), Blocking(rows=128, number=3, local=1)
PATTERN_BLOCKS = Blocking(rows=128, number=20, local=20)  # a fine pattern shows only among close neighbors


def likeliest(examples: Examples, radial: str, exact: bool) -> Iterator[tuple[str, Settings]]:
    """Yield the ladder's best start, and then the settings after each descent that lowers the cost."""
    ridges = np.array([EXACT / 10]) if exact else RIDGES
    limits = LEAST_RIDGE, EXACT if exact else 1e4
    wide = widest("exponential" if radial == "auto" else radial, examples)
    if radial == "auto":
        wide = wide._replace(linear=PRIORS["linear"][0] / len(wide.scales))
    if radial == "gaussian":  # the other shapes have fine detail of their own
        wide = wide._replace(detail=PRIORS["detail"][0])
    start = ladder(wide, split(examples, wide.scales, LADDER_BLOCKS), ridges)[1]
    yield "width", start

    best = descend(start, split(examples, start.scales, BLOCKS), limits)
    yield "scales", best.settings
    for _ in range(3):  # a round finds one overlooked pattern
        gain, start = max(_rivals(best, examples, radial, ridges), key=lambda rival: rival[0])
        if gain < MARGIN:
            return
        blocks = split(examples, start.scales, BLOCKS)
        found = descend(start, blocks, limits)
        if found.cost > cost(best.settings, blocks).cost - MARGIN:
            return
        best = found
        yield "scales", best.settings


def widest(shape: str, examples: Examples) -> Settings:
    """Return the top of the ladder: one term, so wide that it is nearly linear over the data."""
    d, p = examples.Z.shape[1], examples.T.shape[1]
    return Settings(shape, np.full(d, 8 * d**0.5), 0.0, PRIORS["narrow"][0], 0.0, np.ones(p))


def _rivals(best: Trial, examples: Examples, radial: str, ridges: Array) -> Iterator[tuple[float, Settings]]:
    """Yield starts that descent cannot reach, each with its gain in cost on a few small blocks.

    They are a single term in each shape allowed, and narrow scales for inputs whose pattern was overlooked.
    """
    settings, ridges = best.settings, np.union1d(ridges, best.settings.ridges)
    one_term = settings._replace(scales=RUNG * settings.scales, detail=0.0, narrow=PRIORS["narrow"][0])

    def tried(top: Settings, blocking: Blocking, inputs: list[int] | slice) -> tuple[float, Settings]:
        blocks = split(examples, top.scales, blocking)
        least, start = ladder(top, blocks, ridges, inputs)
        return cost(settings, blocks).cost - least, start

    for shape in ("gaussian", "matern") if radial == "auto" else (radial,):
        yield tried(one_term._replace(radial=shape), LADDER_BLOCKS, ALL)
    if inputs := _overlooked(best.Z, best.residuals):
        scales = one_term.scales.copy()
        scales[inputs] = 2  # about half an input's range
        yield tried(one_term._replace(scales=scales), PATTERN_BLOCKS, inputs)


def split(examples: Examples, scales: Array, blocking: Blocking) -> list[Examples]:
    """Return blocks of neighbors, by cutting again and again across the input that spans most scales."""
    most, number, local = blocking
    favor = np.linspace(1, 1.01, len(scales))  # standardized inputs tie, and rounding must not decide

    def halved(rows: Indices) -> list[Indices]:
        if len(rows) <= most:
            return [rows]
        longest = np.argmax(favor * np.clip(examples.Z[rows], -5, 5).std(axis=0) / scales)
        rows = rows[np.argsort(examples.Z[rows, longest], kind="stable")]
        parts = math.ceil(len(rows) / most)
        middle = len(rows) * (parts // 2) // parts
        return halved(rows[:middle]) + halved(rows[middle:])

    blocks = halved(np.arange(len(examples.Z)))
    if len(blocks) > number:
        blocks = halved(np.arange(most * (number - local))) + sorted(blocks, key=min)[:local]
    return [examples.take(block) for block in blocks if len(block)]


def ladder(
    start: Settings, blocks: list[Examples], ridges: Array, inputs: list[int] | slice = ALL
) -> tuple[float, Settings]:
    """Narrow these inputs' scales until neighbors lose touch. Return the least cost, and its settings."""
    tried: list[tuple[float, Settings]] = []
    gap = min(np.median(nearest_gaps((block.Z / start.scales)[:, inputs], alone=1.0)) for block in blocks)
    for factor in RUNG ** np.arange(20):
        if tried and gap * factor > 4:
            break
        rung = start._replace(scales=start.scales.copy())
        rung.scales[inputs] /= factor
        priors = [prior(rung._replace(ridges=np.array([ridge])), readings(blocks))[0] for ridge in ridges]
        costs = surprises(rung, blocks, ridges) + np.c_[priors]
        tried.append((costs.min(axis=0).mean(), rung._replace(ridges=ridges[costs.argmin(axis=0)])))
    return min(tried, key=lambda trial: trial[0])


def descend(start: Settings, blocks: list[Examples], limits: tuple[float, float]) -> Trial:
    """Run L-BFGS on the settings' logs until it gains little, with the ridges within `limits`."""
    # One move is common to all the scales. Outputs that start with one ridge keep sharing it, to save work.
    d, (ridges, group_of) = len(start.scales), np.unique(start.ridges, return_inverse=True)
    ties = block_diag(np.c_[np.ones(d), np.eye(d)], np.eye(3), np.eye(len(ridges))[group_of])
    trials = [cost(start, blocks)]
    unit = np.linalg.norm(trials[0].slopes @ ties) + 1e-9  # so that the first step has the length 1

    def objective(moves: Array) -> tuple[float, Array]:
        if moves.any():
            trials.append(cost(start.moved(ties @ moves), blocks))
        return trials[-1].cost / unit, trials[-1].slopes @ ties / unit

    def stop_if_stalled(_: Array) -> None:
        earlier = min((trial.cost for trial in trials[:-3]), default=np.inf)
        if len(trials) > 4 and earlier - trials[-1].cost < STALL * readings(blocks):
            raise StopIteration

    # How far the logs may move: those of the scales, of detail, narrow and linear, and of the ridges.
    bounds = [(-6, 6)] * (d + 1) + [(-12, 6), (-4, 2), (-12, 6), *np.log(np.array(limits) / ridges[:, None])]
    options = {"maxfun": STEPS, "ftol": 0}
    minimize(objective, 0 * ties[0], jac=True, bounds=bounds, callback=stop_if_stalled, options=options)
    return min(trials, key=lambda trial: trial.cost)


def _overlooked(Z: Array, residuals: Array) -> list[int]:
    """Return the one or two inputs along which the residuals form the least probable pattern, if any does.

    Among many idle inputs, neither fine detail nor a product such as x₁x₂ shows at any common width.
    """
    n, d = Z.shape
    found: list[tuple[float, list]] = [(np.log(1e-4), [])]  # the log of the chance of a false alarm
    order, bins = np.argsort(Z, axis=0, kind="stable"), min(int(np.sqrt(n / 12)), 12, 1500 // d)
    for column in residuals.T[:3] if d > 1 else ():
        column = np.clip((column - column.mean()) / (column.std() or 1), -3, 3)
        agreement = np.sum(column[order[1:]] * column[order[:-1]], axis=0)  # of neighbors along each input
        found.append((norm.logsf(agreement.max() / n**0.5) + np.log(d), [agreement.argmax()]))
        if d > 2 and bins > 1:  # the mean residuals in the cells of every pair's grid
            edges = np.quantile(Z, np.arange(1, bins) / bins, axis=0, method="lower")
            member = np.eye(bins)[(Z > edges[:, None]).sum(axis=0)].reshape(n, -1)
            counts, sums = member.T @ member, member.T @ (column[:, None] * member)
            squares = np.triu((sums**2 / np.maximum(counts, 1)).reshape(d, bins, d, bins).sum(axis=(1, 3)), 1)
            found.append((chi2.logsf(squares.max(), bins**2) + 2 * np.log(d), [*divmod(squares.argmax(), d)]))
    return min(found, key=lambda pattern: pattern[0])[1]
