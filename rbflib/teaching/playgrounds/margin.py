"""Lesson 14: drag the examples of two classes, and watch which become support vectors."""

import numpy as np
from matplotlib.axes import Axes
from numpy.typing import ArrayLike
from sklearn.svm import SVC

from rbflib.network import RBFNetwork
from rbflib.teaching.playgrounds.playground import Playground, taken_from


def play(
    ax: Axes,
    X: ArrayLike,
    signs: ArrayLike,
    alt: str,
    C: float = 10,
    width: float = 1,
    kernel: str = "gaussian",
) -> Playground:
    """Let the reader move the examples of a support vector machine. Set the limits of `ax` first.

    Its `state` holds the examples `X`, their targets `t` and their `alphas`. Its `network` has a unit on each
    support vector, or with the "linear" kernel only a linear term.
    """
    X, t = np.asarray(X, dtype=float), np.asarray(signs)
    if X.shape != (len(t), 2) or set(t) != {-1, 1} or kernel not in ("gaussian", "linear"):
        raise ValueError(
            "This playground needs two inputs, the signs -1 and 1, and a gaussian or linear kernel."
        )
    svm = SVC(C=C, kernel="linear" if kernel == "linear" else "rbf", gamma=1 / (2 * width**2), tol=1e-9).fit(
        X, t
    )
    weights, bias = (
        svm.dual_coef_.T.round(4),
        svm.intercept_.round(4),
    )  # the last digits depend on the processor
    if kernel == "linear":
        network = RBFNetwork(X[:0], width, weights[:0], bias, linear=svm.coef_.T.round(4))
    else:
        network = RBFNetwork(svm.support_vectors_, width, weights, bias)
    alphas = np.zeros(len(X))
    alphas[svm.support_] = np.abs(weights[:, 0])
    settings = {"kernel": kernel, "width": width, "C": C, "sign": 1, "held": None}
    return Playground(
        "margin", alt, network=network, X=X, t=t, alphas=alphas, axes=taken_from(ax), **settings
    )
