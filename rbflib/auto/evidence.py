"""Auto's model, its priors, and the cost that it minimizes (lesson 10).

The targets are a Gaussian process. Those at z and z′, with r = ‖(z - z′) / scales‖, have the covariance

    size × C,   C = φ(r) + detail φ(r / narrow) + linear y·y′ + 1 + (ridge, if they are the same reading)

Here y = z × width / scales, so a large scale also holds its input's slope down. The 1 is the bias. `size`
takes its likeliest value, tᵀC⁻¹t / n, so that up to a constant

    cost = n/2 log(tᵀC⁻¹t / n) + ½ log det C + Σ (log setting - log median)² / (2 deviation²) + prices

The first two terms are -log p(targets | settings): `surprise`, averaged over the outputs. The rest is
-log p(settings): `prior`.
"""

from typing import NamedTuple

import numpy as np
from scipy.linalg.lapack import dpotrf, dpotri, dpotrs

from rbflib._numerics.distances import squared_distances
from rbflib._support.checks import Array
from rbflib.auto.prepare import Examples
from rbflib.radial import FADING

# Each setting's log is normal a priori. These are the setting's median, and the log's standard deviation.
PRIORS = {
    "width": (3.0, 1.2),  # the scales' geometric mean, over √d
    "scale": (1.0, 0.45),  # each scale, over that mean
    "detail": (0.03, 2.0),
    "narrow": (0.125, 1.0),
    "linear": (0.03, 2.0),  # times d
    "ridge": (0.1, 3.0),
}
HANDFUL = 30  # with fewer rows the ridge's median falls: whoever brings so few means them exactly

# A choice that is not a number has a fixed price instead.
DETAIL_PRICE = 2  # for having the narrow term at all
SMOOTH_PRICE = 0.05  # per row, for a rival of exponential units; on real tables a narrow lead seldom lasts
UNIT_PRICE = 0.005  # per row, times log M: twice the Gaussian units must take 0.7% off the noise's variance

LEAST_NOISE, LEAST_RIDGE = 1e-8, 1e-10  # under these, rounding would show
FAR = {"gaussian": 200, "exponential": 1e4, "matern": 3e3}  # in squared widths; tinier activations are slow


class Settings(NamedTuple):
    """`scales` has an entry per input, and `ridges` one per output. A `detail` or `linear` of 0 stays 0."""

    radial: str
    scales: Array
    detail: float
    narrow: float
    linear: float
    ridges: Array

    @property
    def width(self) -> float:
        """The scales' geometric mean."""
        return float(np.exp(np.log(self.scales).mean()))

    def moved(self, moves: Array) -> "Settings":
        """Return the settings with these moves added to the logs of their numbers, in order."""
        d, numbers = len(self.scales), np.hstack(self[1:]) * np.exp(moves)
        return Settings(
            self.radial, numbers[:d], numbers[d], numbers[d + 1], numbers[d + 2], numbers[d + 3 :]
        )

    def terms(self) -> list[tuple[float, float]]:
        """Return the variance and the width of each radial term."""
        return [(1.0, 1.0), (self.detail, self.narrow)] if self.detail else [(1.0, 1.0)]

    def tilts(self) -> Array:
        """Return the matrix that turns inputs z into the linear term's features: d of them, or none."""
        d = len(self.scales)
        return np.sqrt(self.linear) * np.eye(d, d if self.linear else 0) * (self.width / self.scales)[:, None]

    def distances(self, Z: Array, centers: Array, widths: Array | float = 1.0) -> Array:
        """Return s = r² for every row and center."""
        return squared_distances(Z / self.scales, centers / self.scales, np.full(len(centers), widths), None)

    def phi(self, S: Array) -> Array:
        """Return the activations at these squared distances, which it may overwrite."""
        return FADING[self.radial].value(np.minimum(S, FAR.get(self.radial, np.inf), out=S))


def prior(settings: Settings, n: float) -> tuple[float, Array]:
    """Return -log p(settings) for a table of n readings, and its slopes along the settings' logs."""
    radial, scales, detail, narrow, linear, ridges = settings
    d, p, width = len(scales), len(ridges), settings.width
    names = ["width", *["scale"] * d, "detail", "narrow", "linear", *["ridge"] * p]
    medians, deviations = np.array([PRIORS[name] for name in names]).T
    deviations[-p:] *= np.sqrt(p)  # the cost is a mean over the outputs
    few_rows = 1 + (HANDFUL / n) ** 5
    values = np.hstack([width / d**0.5, scales / width, detail, narrow, linear * d, ridges * few_rows])
    offsets = np.log(np.where(values > 0, values / medians, 1))  # a term that is absent costs nothing
    slopes = offsets / deviations**2
    rival_shape = linear > 0 and radial != "exponential"  # shapes compete only where there is a linear term
    cost = offsets @ slopes / 2 + DETAIL_PRICE * (detail > 0) + SMOOTH_PRICE * n * rival_shape
    slopes[1 : d + 1] += slopes[0] / d  # each scale has a share in the width
    return float(cost), slopes[1:]


def surprise(misfits: Array, log_dets: Array, ridges: Array, n: float, classes: bool) -> tuple[Array, Array]:
    """Return each output's -log p(t), less a constant, and its likeliest size. Its misfit is tᵀC⁻¹t."""
    if classes:  # one size for all, or a rare class's small misfit would count as much as a common one's
        misfits = np.broadcast_to(misfits.mean(axis=-1, keepdims=True), misfits.shape)
    sizes = np.maximum(misfits / n, LEAST_NOISE / ridges)
    return (misfits / sizes - n + n * np.log(sizes) + log_dets) / 2, sizes


def surprises(settings: Settings, blocks: list[Examples], ridges: Array) -> Array:
    """Return -log p(t) under each of these ridges, for each output."""
    misfits, log_dets = np.zeros((len(ridges), len(settings.ridges))), np.zeros((len(ridges), 1))
    for block in blocks:
        K = _covariance(settings, block)[0]
        for k, ridge in enumerate(ridges):
            _, alphas, log_det = _solve(K, ridge, block.counts, block.T)
            misfits[k] += np.sum(alphas * block.T, axis=0)
            log_dets[k] += log_det
    return surprise(misfits, log_dets, ridges[:, None], readings(blocks), blocks[0].classes)[0]


def readings(blocks: list[Examples]) -> float:
    """Return n, the number of independent readings."""
    return sum(block.counts.sum() for block in blocks)


class Trial(NamedTuple):
    """The cost of some settings, its slopes along their logs, and leave-one-out residuals at the inputs Z."""

    cost: float
    settings: Settings
    slopes: Array
    Z: Array
    residuals: Array


def cost(settings: Settings, blocks: list[Examples]) -> Trial:
    """Try the settings. The likelihoods of blocks of neighbors multiply to about the whole table's.

    `alphas` are α = C⁻¹t. `slopes` run over the d scales, then detail, narrow and linear, then the p ridges.
    """
    n, d, p = readings(blocks), len(settings.scales), len(settings.ridges)
    solved, misfits, log_dets = [], np.zeros(p), np.zeros(p)
    for block in blocks:
        K, terms = _covariance(settings, block)
        half, alphas, diagonals = np.zeros_like(K), np.empty_like(block.T), np.empty_like(block.T)
        for ridge in np.unique(settings.ridges):
            outputs = settings.ridges == ridge
            root, alphas[:, outputs], log_det = _solve(K, ridge, block.counts, block.T[:, outputs])
            inverse = dpotri(root, overwrite_c=True)[0].T  # one triangle of C⁻¹
            diagonals[:, outputs] = inverse.diagonal()[:, None]
            log_dets[outputs] += log_det
            half += outputs.mean() * inverse
        half.flat[:: len(K) + 1] /= 2  # now the outputs' mean C⁻¹ is half + halfᵀ
        misfits += np.sum(alphas * block.T, axis=0)
        solved.append((terms, half, alphas, diagonals))
    costs, sizes = surprise(misfits, log_dets, settings.ridges, n, blocks[0].classes)

    total, slopes = prior(settings, n)
    slopes[d + 3 :] += (misfits / sizes - n) / (2 * p)  # a size at its floor moves with the ridge
    for block, (terms, G, alphas, diagonals) in zip(blocks, solved, strict=True):
        # The cost changes by Σ G dC, with G = (C⁻¹ - ααᵀ / size) / 2, here folded on a triangle.
        G -= alphas / (2 * p * sizes) @ alphas.T
        Z, counts = block.Z, block.counts
        for (variance, width), (S, phi) in zip(settings.terms(), terms, strict=True):
            by_S = G * FADING[settings.radial].slope(S, phi)  # ds/dlog scale_k = -2 (z_k - z′_k)² / scale_k²
            squares = (by_S.sum(axis=0) + by_S.sum(axis=1)) @ Z**2 - 2 * np.sum(Z * (by_S @ Z), axis=0)
            by_scales = -2 * variance * squares / (width * settings.scales) ** 2
            slopes[:d] += by_scales
        if settings.detail:  # it was the last term
            slopes[d : d + 2] += settings.detail * np.vdot(G, phi), by_scales.sum()
        if settings.linear:
            Y = Z * settings.tilts().diagonal()
            by_inputs = np.sum(Y * (G @ Y), axis=0)
            slopes[:d] += 2 * (by_inputs.mean() - by_inputs)
            slopes[d + 2] += by_inputs.sum()
        by_ridges = (1 / counts) @ (diagonals - alphas**2 / sizes)
        slopes[d + 3 :] += (settings.ridges * by_ridges + counts.sum() - len(Z)) / (2 * p)
    residuals = np.vstack([alphas / diagonals for *_, alphas, diagonals in solved])
    return Trial(float(total + costs.mean()), settings, slopes, np.vstack([b.Z for b in blocks]), residuals)


def _covariance(settings: Settings, block: Examples) -> tuple[Array, list[tuple[Array, Array]]]:
    """Return K, which is C without the ridge, and each radial term's s and φ."""
    S = settings.distances(block.Z, block.Z)
    terms = [(s, settings.phi(s)) for s in ([S, S / settings.narrow**2] if settings.detail else [S])]
    K = terms[0][1] + 1
    if settings.detail:
        K += settings.detail * terms[1][1]
    if settings.linear:
        Y = block.Z * settings.tilts().diagonal()
        K += Y @ Y.T
    return K, terms


def _solve(K: Array, ridge: float, counts: Array, T: Array) -> tuple[Array, Array, float]:
    """Return the Cholesky factor of C, C⁻¹T, and log det C as if each example stood there `counts` times."""
    C = K.copy()
    C.flat[:: len(C) + 1] += ridge / counts + 1e-12 * K.diagonal()  # the last covers the rounding in K
    root = dpotrf(C.T, overwrite_a=True)[0]
    log_det = (
        2 * np.log(root.diagonal()).sum() + np.log(counts).sum() + (counts.sum() - len(C)) * np.log(ridge)
    )
    return root, dpotrs(root, T)[0], log_det
