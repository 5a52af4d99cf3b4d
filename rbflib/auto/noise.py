"""Sizing the error bars on held-out residuals, which a second, small fit follows from place to place."""

import numpy as np

from rbflib._support.checks import Array
from rbflib.auto.band import Band
from rbflib.auto.posterior import Fit, choose_units, fit
from rbflib.auto.prepare import Examples, Table
from rbflib.auto.search import descend, ladder, split
from rbflib.network import RBFNetwork

BLOCKS, UNITS = (150, 4, 0), 30  # of the second fit


def error_bars(found: Fit, table: Table) -> Band:
    """Return the band around a fit to this table."""
    judges, noises = table.examples.take(slice(len(found.residuals))), found.sizes * found.settings.ridges
    # The settings were tuned on the held-out rows too. The prior holds most of very many scales in place.
    optimism = 1 + 4 * (min(judges.Z.shape[1], len(judges.Z) ** 0.5) + 3) / judges.counts.sum()
    ratios = optimism * found.residuals**2 / (found.sizes * found.variances + noises)
    logs = _log_mean(ratios + 1e-12, judges, found)
    placing = np.eye(len(table.targets.scale))[table.targets.varies]  # a constant target has no variance
    up = placing * table.targets.scale**2
    return Band(
        features=table.for_raw_inputs(found.features()),
        first_unit=1 + found.slopes.shape[1],
        prior=1 + found.settings.detail,
        roots=found.roots,
        root_of=(found.root_of @ placing).astype(int),
        sizes=found.sizes @ up,
        noises=noises @ up,
        lacking=np.maximum(1 - found.sizes * (1 + found.settings.detail) - noises, 0) @ up,
        usual=np.median(found.sizes * found.variances, axis=0) @ up,
        unevenness=table.for_raw_inputs(
            logs.replace(weights=logs.weights @ placing, bias=logs.bias @ placing)
        ),
    )


def _log_mean(ratios: Array, judges: Examples, found: Fit) -> RBFNetwork:
    """Return a network for the log of the ratios' local mean."""
    logs, d = np.log(ratios + 0.02 * ratios.mean(axis=0)), judges.Z.shape[1]  # one near 0 would weigh much
    examples = judges._replace(T=logs - logs.mean(axis=0), counts=np.ones(len(logs)))
    start = found.settings._replace(radial="gaussian", scales=np.full(d, 3 * d**0.5), detail=0.0, linear=0.0)
    blocks = split(examples, start.scales, *BLOCKS)
    # The log of a squared residual is mostly noise, however few the rows, so the ridge is at least 1.
    settings = descend(ladder(start, blocks, np.array([3.0]), rungs=5)[1], blocks, (1, 1e4)).settings
    units = choose_units(settings, judges.Z, UNITS)
    guess = fit(settings, units, examples).network.predict(judges.Z)
    # A step of Fisher scoring: the ratios themselves tell the mean with half the variance of their logs.
    relative = ratios / np.exp(guess)
    T = guess + np.minimum(relative / relative.mean(axis=0), 10) - 1
    better = fit(settings._replace(ridges=settings.ridges / 2), units, examples._replace(T=T))
    level = np.log(np.average(ratios / np.exp(T - better.residuals), 0, judges.weights))
    return better.network.replace(bias=better.network.bias + level)
