"""Which targets are mistakes or codes for "missing": those far from the rest that nothing bears out."""

import numpy as np
from scipy.spatial.distance import cdist
from scipy.stats import t as student

from rbflib._numerics.scaling import Scaling
from rbflib._support.checks import Array, Indices
from rbflib._support.guards import warn

GAP = 3  # a far target is this many times as far from the median as the next,
CHANCE = 1e-8  # and normal targets like the rest would reach it with this probability
MISTAKE_RATE = 0.02  # mistakes strike rows at random, and no more often than this
ODDS = 30  # on a mistake, before its neighbors are heard


def without_mistakes(Z: Array, T: Array, rows: Indices, example_of: Indices) -> Indices:
    """Return the examples to keep. A warning names the user's `rows`, of which each belongs to an example."""
    kept = np.arange(len(T))
    for t in T.T[Scaling.of(T).varies]:
        mistakes, doubtful = _far_targets(Z, t)
        kept = np.setdiff1d(kept, mistakes)
        for found, verdict in (mistakes, "left out"), (doubtful, "kept"):
            if len(named := rows[np.isin(example_of, found)]):
                listed = ", ".join(map(str, named[:8])) + f" and {len(named) - 8} more" * (len(named) > 8)
                warn(
                    f"Auto {verdict} row{'s' * (len(named) > 1)} {listed} (counting from 0): a target such "
                    f"as {t[found[0]]:g} lies far from the rest, and the inputs do not explain it. If that "
                    "is a mistake or a code for 'missing', correct or remove it. If it is real, try the "
                    "logarithm of positive targets.",
                    UserWarning,
                )
    return kept


def _far_targets(Z: Array, t: Array) -> tuple[list[int], list[int]]:
    """Return the rows whose target is a mistake, and those that count as real only because they are many.

    Gaps part the far targets into layers. From the outside in, each goes, until one is borne out.
    """
    offsets = t - np.median(t)
    order = np.argsort(-np.abs(offsets), kind="stable")
    outer = np.abs(offsets[order[: len(t) // 3 + 1]])
    gaps = np.flatnonzero(outer[:-1] > GAP * outer[1:]) + 1
    limits = [student.isf(CHANCE, len(t) - k - 1) * offsets[order[k:]].std() for k in gaps]
    n_far = max((k for k, limit in zip(gaps, limits, strict=True) if outer[k - 1] > limit > 0), default=0)
    start = 0
    for end in gaps[gaps <= n_far]:
        layer, far = order[start:end], order[start:n_far]
        if _log_odds(Z, offsets, layer, far, MISTAKE_RATE) > np.log(ODDS):
            explained = _log_odds(Z, offsets, layer, far, len(far) / len(t)) > np.log(ODDS)
            return order[:start].tolist(), [] if explained else layer.tolist()
        start = end
    return order[:start].tolist(), []


def _log_odds(Z: Array, offsets: Array, layer: Indices, far: Indices, rate: float) -> float:
    """Return the log of how much likelier the layer is if far targets gather, than if they strike at `rate`.

    From each of its rows, walk out through the neighbors to the first witness: another far target, on the
    same side and not equal, since a code cannot vouch for itself. The walks' lengths are geometric.
    """
    walks = {}
    for row in layer[np.unique(offsets[layer], return_index=True)[1]][:200]:
        witnesses = far[(offsets[far] != offsets[row]) & (np.sign(offsets[far]) == np.sign(offsets[row]))]
        if not len(witnesses):
            return -np.inf
        distances = cdist(Z[[row]], Z)[0]
        witness = witnesses[distances[witnesses].argmin()]
        walks[frozenset((row, witness))] = np.sum(distances < distances[witness]) or 1  # a pair counts once
    found, passed = len(walks), sum(walks.values()) - len(walks)
    by_chance = min(rate, (len(far) - 1) / (len(Z) - 1))
    nearby = np.clip(found / (found + passed), by_chance, 1 - 1e-9)
    return float(found * np.log(nearby / by_chance) + passed * np.log((1 - nearby) / (1 - by_chance)))
