"""Two-stage training: place the units from the inputs alone, then fit the outputs (lesson 05)."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from rbflib._support.checks import Array, Indices, Seed, as_generator, check_choice, check_count, check_number
from rbflib._support.guards import supported_units
from rbflib.methods.clustering import kmeans, lvq, nearest_center
from rbflib.methods.joint_gradient import descend
from rbflib.methods.joint_gradient_rates import SizedDescent, Update, watched
from rbflib.methods.output_layer import fit_output_layer
from rbflib.methods.trainer import Step, Trainer
from rbflib.methods.widths import common_widths, neighbor_widths, spread_widths
from rbflib.network import RBFNetwork
from rbflib.radial import check_radial


@dataclass(frozen=True, eq=False)
class StageStep(Step):
    """The network after `stage` 1 or 2 and `epoch` epochs of descent (0 if none), and its error E.

    `cluster_of`, (N,), is the unit that stage one gave each row to.
    """

    stage: int
    epoch: int
    error: float
    cluster_of: Indices


@dataclass(eq=False, repr=False)
class TwoStage(Trainer[StageStep]):
    """Cluster the inputs to place the units, then fit the output layer. One step is a stage or an epoch.

    After stage one the weights are 0 and the bias is the targets' mean.

    Parameters
    ----------
    n_units : int
        M.
    clustering : "kmeans" or "lvq"
        "lvq" is the unsupervised, competitive form: the winning center moves toward each example.
    widths : "spread", "neighbors" or "common"
        The root mean squared distance of a cluster's points from its center (for a one-point cluster, the
        next rule); the distance to the nearest other center; or d_max / √(2M) for all units, with d_max the
        largest distance between centers. Spreads are narrow: if the fit looks wavy, take "neighbors".
    output : "lstsq", "gradient" or "joint"
        Least squares in closed form; batch descent on the output layer with the units frozen; or batch
        descent on every parameter, from stage one's units and their least-squares output layer.
    ridge : float
        λ in the penalty ``λ/2 Σ v_ij²`` that is added to E. The bias is not penalized.
    random_state : int, Generator or None
    learning_rate : float or None
        For "gradient" and "joint", as in `JointGradient`.
    epochs : int
        For "gradient" and "joint".
    width_factor : float
        Multiplies the widths that the rule gives.
    radial : str
        The units' shape, as in `RBFNetwork`.
    normalized : bool
        Divide the activations by their sum.

    Examples
    --------
    >>> net = TwoStage(n_units=2).train([[0], [2], [10], [14]], [1, 1, 5, 5])
    >>> net.centers.tolist(), net.widths.tolist()
    ([[1.0], [12.0]], [1.0, 2.0])
    """

    n_units: int = 10
    clustering: str = "kmeans"
    widths: str = "spread"
    output: str = "lstsq"
    ridge: float = 0.0
    random_state: Seed = None
    learning_rate: float | None = None
    epochs: int = 500
    width_factor: float = 1.0
    radial: str = "gaussian"
    normalized: bool = False

    def _run(self, X: Array, T: Array, weights: Array | None = None) -> Iterator[StageStep]:
        network, cluster_of = self._place_units(X, T.mean(axis=0))
        yield StageStep(network, 1, 0, network.error(X, T), cluster_of)

        if self.output != "gradient":
            network = fit_output_layer(network, X, T, self.ridge, weights)
            yield StageStep(network, 2, 0, network.error(X, T), cluster_of)
        if self.output != "lstsq":
            for epoch, trained in enumerate(self._descend(network, X, T), start=1):
                yield StageStep(trained, 2, epoch, trained.error(X, T), cluster_of)

    def _run_weighted(self, X: Array, T: Array, weights: Array) -> Iterator[StageStep]:
        """Stage one uses each row of positive weight once. In stage two, a weight multiplies its error."""
        if self.output != "lstsq":
            return super()._run_weighted(X, T, weights)
        return self._run(X[weights > 0], T[weights > 0], weights[weights > 0])

    def _place_units(self, X: Array, bias: Array) -> tuple[RBFNetwork, Indices]:
        """Stage one, which sees no targets."""
        cluster = kmeans if self.clustering == "kmeans" else lvq
        centers = cluster(X, supported_units(X, self.n_units), as_generator(self.random_state))
        cluster_of = nearest_center(X, centers)
        if self.widths == "spread":
            widths = spread_widths(X, centers, cluster_of)
        elif self.widths == "neighbors":
            widths = neighbor_widths(X, centers)
        else:
            widths = common_widths(X, centers)
        weights = np.zeros((len(centers), len(bias)))
        network = RBFNetwork(centers, self.width_factor * widths, weights, bias)
        return network.replace(radial=self.radial, normalized=self.normalized), cluster_of

    def _epoch(self, network: RBFNetwork, X: Array, T: Array, step: Update) -> RBFNetwork:
        """Take one batch step in stage two."""
        slopes = network.gradient(X, T)
        slopes.weights[:] += self.ridge * network.weights  # the slope of λ/2 Σ v_ij²
        if self.output == "gradient":  # the units are frozen
            slopes.centers[:], slopes.widths[:] = 0, 0
        return step(network, slopes)

    def _descend(self, start: RBFNetwork, X: Array, T: Array) -> Iterator[RBFNetwork]:
        if (rate := self.learning_rate) is None:
            return SizedDescent(X, T, ridge=self.ridge).descend(start, self.epochs, self._epoch)
        return watched(descend(start, X, T, rate, self.epochs, self._epoch), start, X, T, rate, self.ridge)

    def _check_settings(self) -> None:
        check_count(self.n_units, "n_units")
        check_choice(self.clustering, "clustering", ("kmeans", "lvq"))
        check_choice(self.widths, "widths", ("spread", "neighbors", "common"))
        check_choice(self.output, "output", ("lstsq", "gradient", "joint"))
        check_number(self.ridge, "ridge", zero=True)
        check_number(self.learning_rate, "learning_rate", optional=True)
        check_count(self.epochs, "epochs")
        check_number(self.width_factor, "width_factor")
        check_radial(self.radial, self.normalized)
