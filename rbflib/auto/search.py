"""Finding the settings of least cost. From a bad start, descent takes fine detail for noise and stays."""

from collections.abc import Iterator

import numpy as np
from scipy.linalg import block_diag
from scipy.optimize import minimize
from scipy.stats import chi2, norm

from rbflib._numerics.lengths import nearest_gaps
from rbflib._support.checks import Array, Indices
from rbflib.auto.evidence import LEAST_RIDGE, PRIORS, Settings, Trial, cost, prior, readings, surprises
from rbflib.auto.prepare import Examples

RIDGES = np.array([1e-6, 1e-3, 0.03, 1, 30])  # on each rung of the ladder
EXACT = 1e-7  # the largest ridge for exact data
BLOCKS, LADDER_BLOCKS = (300, 8, 0), (128, 3, 1)  # the most rows in one, the most blocks, how many are local
STEPS, STALL = 40, 0.004  # descent ends after so many steps, or when three gain less than this per row


def likeliest(examples: Examples, radial: str, exact: bool) -> Iterator[tuple[str, Settings]]:
    """Yield the ladder's best start, and then the settings after each descent that lowers the cost."""
    d, shape = examples.Z.shape[1], "exponential" if radial == "auto" else radial
    ridges, limits = (np.array([EXACT / 10]), (LEAST_RIDGE, EXACT)) if exact else (RIDGES, (LEAST_RIDGE, 1e4))
    detail, linear = PRIORS["detail"][0] * (shape == "gaussian"), PRIORS["linear"][0] / d * (radial == "auto")
    wide = Settings(shape, np.full(d, 8 * d**0.5), detail, PRIORS["narrow"][0], linear, examples.T[0])
    start = ladder(wide, split(examples, wide.scales, *LADDER_BLOCKS), ridges)[1]
    yield "width", start
    blocks = split(examples, start.scales, *BLOCKS)
    best = descend(start, blocks, limits)
    for _ in range(3):
        yield "scales", (settings := best.settings)
        # Descent cannot add or drop a term, change the shape, or find a pattern that no slope points to.
        few, wide = (
            split(examples, settings.scales, *LADDER_BLOCKS),
            settings._replace(scales=2.5 * settings.scales),
        )
        one_width, near = (
            wide._replace(detail=0.0, narrow=PRIORS["narrow"][0]),
            np.unique([*ridges[::2], *settings.ridges]),
        )
        shapes = ("gaussian", "matern") if radial == "auto" else (radial,)
        rivals = [ladder(one_width._replace(radial=shape), few, near, rungs=4) for shape in shapes]
        rivals.append(ladder(wide._replace(detail=0.1, narrow=1e-3), few, near, rungs=3))
        if inputs := _overlooked(np.vstack([block.Z for block in blocks]), best.residuals):
            scales = np.maximum(settings.scales, 4 * d**0.5)
            scales[inputs] = 2
            rivals.append(ladder(one_width._replace(scales=scales), few, ridges, inputs))
        least, start = min(rivals, key=lambda rival: rival[0])
        if (
            least > cost(settings, few).cost - 1
            or (found := descend(start, blocks, limits)).cost > best.cost - 1
        ):
            return
        best = found
    yield "scales", best.settings


def split(examples: Examples, scales: Array, size: int, count: int, local: int) -> list[Examples]:
    """Return up to `count` blocks of up to `size` neighbors.

    If that leaves rows out, `local` blocks keep all the rows of a small region, and so see fine detail. The
    others divide a random sample.
    """
    favor = np.linspace(1, 1.01, len(scales))  # standardized inputs tie, and rounding must not decide

    def halved(rows: Indices) -> list[Indices]:
        if len(rows) <= size:
            return [rows]
        widest = np.argmax(favor * np.clip(examples.Z[rows], -5, 5).std(axis=0) / scales)
        rows = rows[np.argsort(examples.Z[rows, widest], kind="stable")]
        middle = len(rows) * ((parts := -(-len(rows) // size)) // 2) // parts
        return halved(rows[:middle]) + halved(rows[middle:])

    blocks = halved(np.arange(len(examples.Z)))
    if len(blocks) > count:
        blocks = halved(np.arange(size * (count - local))) + sorted(blocks, key=min)[:local]
    return [examples.take(block) for block in blocks if len(block)]


def ladder(
    start: Settings,
    blocks: list[Examples],
    ridges: Array,
    inputs: list[int] | slice = slice(None),
    rungs: int = 20,
) -> tuple[float, Settings]:
    """Narrow these inputs' scales until neighbors lose touch. Return the least cost, and its settings."""
    tried: list[tuple[float, Settings]] = []
    gap = min(np.median(nearest_gaps((block.Z / start.scales)[:, inputs], alone=1.0)) for block in blocks)
    for factor in 2.5 ** np.arange(rungs):
        if tried and gap * factor > 2:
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
        if len(trials) > 4 and min(trial.cost for trial in trials[:-3]) - trials[-1].cost < STALL * readings(
            blocks
        ):
            raise StopIteration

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
