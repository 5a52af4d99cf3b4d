"""Lesson 08: choose the centers yourself, beside orthogonal least squares."""

import numpy as np

from rbflib.datasets import load_motorcycle
from rbflib.network import RBFNetwork
from rbflib.teaching import BLUE, GREEN, ORANGE, panels, plot_data
from rbflib.teaching.playgrounds.playground import Playground

WIDTH = 4
ALT = (
    "Before the first unit: the flat fit, its residuals, the candidates' bumps, and each one's error "
    "reduction ratio. The ratios are largest in the dip, at 21 ms."
)


def play() -> Playground:
    """Let the reader add units to a fit of the motorcycle data, with the mean target as the bias."""
    X, targets = load_motorcycle()
    t, grid = targets - targets.mean(), np.linspace(0, 60, 241)[:, None]
    candidates = RBFNetwork(X, WIDTH, np.zeros((len(X), 1)), [targets.mean()])
    H, curves = candidates.hidden(X), candidates.hidden(grid)
    b = (t @ H) / (H**2).sum(axis=0)
    shares = b * (t @ H) / (t @ t)
    best = int(shares.argmax())
    axes = {"x": (0, 60), "y": (-160, 110), "xlabel": "time (ms)", "ylabel": "acceleration (g)"}

    fit, residuals, bumps, offers = panels(2, 2, size=(9, 5), sharex=True).ravel()
    plot_data(fit, X, targets)
    fit.axhline(targets.mean(), color=BLUE)
    fit.set(xlim=axes["x"], ylim=axes["y"], ylabel=axes["ylabel"], title="the fit with 0 units")
    plot_data(residuals, X, t)
    residuals.plot(grid, b[best] * curves[:, best], color=ORANGE)
    residuals.set(ylim=(-130, 130), ylabel="residual", title="the residuals, and b times q")
    shown = np.abs(X - np.linspace(X.min(), X.max(), 15)).argmin(axis=0)
    bumps.plot(grid, curves[:, shown], color=GREEN, lw=0.9, alpha=0.55)
    bumps.plot(grid, curves[:, best], color=ORANGE)
    bumps.set(xlabel=axes["xlabel"], ylabel="value", title="the new parts of 15 candidates")
    offers.vlines(X, 0, shares, color=GREEN, lw=1.2, alpha=0.55)
    offers.plot(X[best], shares[best], "o", color=ORANGE, ms=10, mec="white")
    offers.set(ylim=(0, 0.5), xlabel=axes["xlabel"], ylabel="share")
    offers.set_title(f"offers: {shares[best]:.3f} at {X[best, 0]:.1f} ms")

    network = candidates.select_units(np.zeros(len(X), dtype=bool))
    state = {"X": X, "T": targets[:, None], "axes": axes, "width": WIDTH, "chosen": [], "candidate": best}
    return Playground("selection", ALT, network=network, **state)
