"""A table made ready: columns in standard units, mistakes set aside, and copies merged."""

from typing import NamedTuple

import numpy as np
from scipy.sparse.csgraph import connected_components
from scipy.spatial.distance import cdist
from sklearn.neighbors import radius_neighbors_graph

from rbflib._numerics.scaling import Scaling
from rbflib._support.checks import Array, Indices
from rbflib.auto.mistakes import without_mistakes
from rbflib.network import RBFNetwork

INPUT_GAP = 10  # a wild input is this many times as far out as the next, and so inflates the deviation
FARTHEST = 1e6  # in standard units; a wild input is moved in to here, where its square keeps some digits
FEW_LEVELS, FEW_POINTS = 10, 200  # per input, and in all
MOST_COPIES = 30  # near-copies of one row; a larger clump is a region


class Examples(NamedTuple):
    """Distinct examples in standard units and random order: inputs Z, (n, d), and targets T, (n, p).

    `weights` say how much each example matters, and `counts` how many independent readings it stands for.
    A row that was pasted three times has the weight 3, and the count 1.
    `classes` tells that T is a one-hot code.
    """

    Z: Array
    T: Array
    weights: Array
    counts: Array
    classes: bool

    def take(self, rows: Indices | slice) -> "Examples":
        """Return some of the examples."""
        return Examples(self.Z[rows], self.T[rows], self.weights[rows], self.counts[rows], self.classes)


class Table(NamedTuple):
    """The examples, and the scalings that made them. A column that never varies is left out."""

    examples: Examples
    inputs: Scaling
    targets: Scaling

    def for_raw_inputs(self, network: RBFNetwork) -> RBFNetwork:
        """Return the same network for raw inputs. A width of one scale becomes the scales' geometric mean."""
        assert network.input_scales is not None
        mean, scale, varies = self.inputs
        placing, width = np.eye(len(mean))[varies], np.exp(np.log(network.input_scales).mean())
        linear = None if network.linear is None else (placing / scale).T @ network.linear
        return network.replace(
            centers=network.centers @ placing * scale + mean,
            widths=network.widths * width,
            input_scales=self.inputs.ignoring_constants(network.input_scales / width @ placing * scale),
            linear=linear,
            bias=network.bias if linear is None else network.bias - mean @ linear,
        )

    def raw_network(self, network: RBFNetwork) -> RBFNetwork:
        """Return the network that takes raw inputs and answers in the targets' units."""
        network, up = self.for_raw_inputs(network), np.diag(self.targets.scale)[self.targets.varies]
        linear = None if network.linear is None else network.linear @ up
        return network.replace(
            weights=network.weights @ up, bias=network.bias @ up + self.targets.mean, linear=linear
        )

    def held_out(self, residuals: Array) -> tuple[Array, Array, Array]:
        """Return the first examples' outputs and targets in raw units, and weights that sum to n."""
        _, T, weights, counts, _ = self.examples.take(slice(len(residuals)))
        up, mean = np.diag(self.targets.scale)[self.targets.varies], self.targets.mean
        return (T - residuals) @ up + mean, T @ up + mean, weights * counts.sum() / weights.sum()


def prepare(X: Array, T: Array, weights: Array, exact: bool, rng: np.random.Generator) -> Table:
    """Return the rows as a table. Their order is of no account, and a weight of k equals k copies."""
    rows, d = np.flatnonzero(weights), X.shape[1]
    pairs, pair_of = np.unique(np.hstack([X[rows], T[rows]]), axis=0, return_inverse=True)
    X, T, weights = pairs[:, :d], pairs[:, d:], np.bincount(pair_of, weights[rows]).astype(float)
    inputs = _input_scaling(X)
    Z = np.clip(inputs.standardize(X)[:, inputs.varies], -FARTHEST, FARTHEST)
    kept = without_mistakes(Z, T, rows, pair_of)
    Z, targets, weights = Z[kept], Scaling.of(T[kept]), weights[kept]
    if classes := T.shape[1] > 1 and bool(np.isin(T, (0, 1)).all() and (T.sum(axis=1) == 1).all()):
        targets = targets._replace(scale=np.ones(T.shape[1]))
    T = targets.standardize(T[kept])[:, targets.varies]
    examples = Examples(Z, T, weights, _counts(Z, weights), classes).take(rng.permutation(len(Z)))
    return Table(examples if exact or _on_a_grid(Z) else _merge_near_copies(examples), inputs, targets)


def _input_scaling(X: Array) -> Scaling:
    """Return each column's mean and standard deviation, without values that a gap parts from its bulk."""
    mean, scale, varies = Scaling.of(X)
    for k in np.flatnonzero(varies):
        levels = np.unique(X[:, k])  # a code for "missing" counts once, and so does a sparse column's 0
        middle = np.median(levels)
        outer = np.sort(np.abs(levels - middle))[2 * len(levels) // 3 - 1 :]
        reach = outer[:-1][outer[1:] > INPUT_GAP * outer[:-1]].min(initial=np.inf)
        bulk = Scaling.of(X[np.abs(X[:, k] - middle) <= reach, k : k + 1])
        if bulk.varies[0]:  # and not by rounding alone
            # Under the finest step, a rare category's deviation would put its rows far from all others.
            mean[k], scale[k] = bulk.mean[0], max(bulk.scale[0], np.diff(levels).min())
    return Scaling(mean, scale, varies)


def _counts(Z: Array, weights: Array) -> Array:
    """Return how many readings each example stands for. Copies count once, unless the design repeats."""
    points, point_of = np.unique(Z, axis=0, return_inverse=True)
    few = len(points) <= FEW_POINTS and all(len(np.unique(column)) <= FEW_LEVELS for column in points.T)
    if few and np.median(np.bincount(point_of, weights)) >= 2:  # a small design, run several times
        return np.maximum(weights, 1)
    if np.median(np.bincount(point_of)) >= 2:  # most points have several targets, so equal ones are chance
        return weights / weights.min()
    return np.ones(len(Z))


def _on_a_grid(Z: Array) -> bool:
    """Tell whether each input takes few or evenly spaced values. Rows that agree there are replicates."""
    steps = (np.diff(np.unique(column)) for column in Z.T)
    return all(len(step) < FEW_LEVELS or np.median(step) < 1.01 * step.min() for step in steps)


def _merge_near_copies(examples: Examples) -> Examples:
    """Replace each clump of rows that differ a little in their inputs, and as little in their targets.

    Even on a curve, tripling a radius triples the pairs within it. Clumps show as a radius where it does not.
    """
    Z, T, weights, _, classes = examples
    rows, probes = np.hstack([Z, T]), min(len(Z), 200)
    distances = cdist(rows[:probes], rows)
    distances = distances[distances > 0]
    most = int(probes * min(MOST_COPIES, len(Z) / 20))
    if len(distances) <= most or most <= probes / 4:
        return examples
    radii = np.sort(np.partition(distances, most)[:most])
    pairs = np.arange(1, most + 1)
    growth = np.where(3 * radii < radii[-1], np.searchsorted(radii, 3 * radii) / pairs, np.inf)
    growth[: probes // 4 + 10] = np.inf
    if growth.min() > 1.5:
        return examples
    clump_of = connected_components(radius_neighbors_graph(rows, 1.2 * radii[growth.argmin()]))[1]
    totals = np.bincount(clump_of, weights)
    Z, T = (np.column_stack([np.bincount(clump_of, weights * a) / totals for a in A.T]) for A in (Z, T))
    return Examples(Z, T, totals.astype(float), np.ones(len(Z)), classes)
