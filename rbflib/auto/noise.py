"""Sizing the error bars on held-out residuals, which a second, small fit follows from place to place."""

import numpy as np

from rbflib._support.checks import Array
from rbflib.auto.band import Band
from rbflib.auto.posterior import Fit, choose_units, fit
from rbflib.auto.prepare import Examples, Table
from rbflib.auto.search import Blocking, descend, ladder, split, widest
from rbflib.network import RBFNetwork

NOISE_BLOCKS, NOISE_UNITS = Blocking(rows=150, number=4, local=0), 30


def error_bars(found: Fit, table: Table) -> Band:
    """Return the band around a fit to this table."""
    judges, noises = table.examples.take(slice(len(found.residuals))), found.sizes * found.settings.ridges
    # The settings were tuned on the held-out rows too: 3 of them, and d scales, of which the prior lets about
    # √n move. Akaike's correction would be 2 per setting and row; the 4 was measured on real tables.
    optimism = 1 + 4 * (min(judges.Z.shape[1], len(judges.Z) ** 0.5) + 3) / judges.counts.sum()
    ratios = optimism * found.residuals**2 / (found.sizes * found.variances + noises)
    logs = _log_mean(ratios + 1e-12, judges)
    placing = np.eye(len(table.targets.scale))[table.targets.varies]  # a constant target has no variance
    up = placing * table.targets.scale**2
    return Band(
        features=table.for_raw_inputs(found.features()),
        first_unit=1 + found.settings.tilts().shape[1],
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


def _log_mean(ratios: Array, judges: Examples) -> RBFNetwork:
    """Return a network for the log of the ratios' local mean."""
    logs = np.log(ratios + 0.02 * ratios.mean(axis=0))  # one near 0 would weigh much
    examples = judges._replace(T=logs - logs.mean(axis=0), counts=np.ones(len(logs)))
    start = widest("gaussian", examples)
    blocks = split(examples, start.scales, NOISE_BLOCKS)
    # The log of a squared residual is mostly noise, however few the rows, so the ridge is at least 1.
    settings = descend(ladder(start, blocks, np.array([3.0]))[1], blocks, (1, 1e4)).settings
    midpoints = (judges.Z + np.roll(judges.Z, 1, axis=0)) / 2  # so that a saved model holds no more rows
    units = choose_units(settings, midpoints, NOISE_UNITS)
    guess = fit(settings, units, examples).network.predict(judges.Z)
    # A step of Fisher scoring: the ratios themselves tell the mean with half the variance of their logs.
    relative = ratios / np.exp(guess)
    T = guess + np.minimum(relative / relative.mean(axis=0), 10) - 1
    better = fit(settings._replace(ridges=settings.ridges / 2), units, examples._replace(T=T))
    level = np.log(np.average(ratios / np.exp(T - better.residuals), 0, judges.weights))
    return better.network.replace(bias=better.network.bias + level)
