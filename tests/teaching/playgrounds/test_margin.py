from itertools import product

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.svm import SVC

from rbflib.teaching import panels
from rbflib.teaching.playgrounds import margin

pytestmark = pytest.mark.slow
DOTS = [
    (-2.2, 1.15),
    (-2.5, -0.2),
    (-1.9, 0.5),
    (-1.5, -0.9),
    (-1.3, 1.6),
    (-0.9, 0.4),
    (-0.4, 1.1),
    (1.2, 1),
]
TRIANGLES = [(0, -0.5), (-0.2, -1.5), (0.6, -1), (0.9, -0.5), (1.2, -1.5), (2, -1.1), (1.9, -0.2), (2.5, 0.7)]
POINTS = np.random.default_rng(0).uniform(-3, 3, (200, 2))


@pytest.fixture
def start():
    def started(**settings):
        ax = panels()
        ax.set(xlim=(-3, 3), ylim=(-2, 2))
        return margin.play(ax, DOTS + TRIANGLES, np.repeat([-1, 1], 8), "", **settings)

    return started


@pytest.fixture
def player(chromium, start, tmp_path):
    from tools.playgrounds import Player

    return Player.open(chromium, tmp_path, "margin", start(width=1.5).start)


def peer(state):
    kernel = {"gaussian": "rbf", "linear": "linear"}[state["kernel"]]
    svm = SVC(C=state["C"], kernel=kernel, gamma=1 / (2 * state["width"] ** 2), tol=1e-9)
    return svm.fit(state["X"], state["t"])


def test_the_machine_is_scikit_learns_at_every_corner_of_the_sliders(player):
    player.drag("example 9", (-2, 0))  # a triangle among the dots
    player.click("−1")
    player.tap((1.5, -0.7))
    assert_allclose([player.state["X"][n] for n in (8, 16)], [(-2, 0), (1.5, -0.7)], atol=0.02)
    assert player.state["t"][16] == -1
    for kernel, width, C in [
        *product(["Gaussian"], [0, 0.5, 1], [0, 0.5, 1]),
        ("linear", 0, 0),
        ("linear", 0, 1),
    ]:
        player.click(kernel)
        player.slide("width σ", width)
        player.slide("C", C)
        svm = peer(player.state)
        assert_allclose(player.network.predict(POINTS)[:, 0], svm.decision_function(POINTS), atol=5e-3)
        assert_array_equal(np.flatnonzero(player.state["alphas"]), np.sort(svm.support_))
        bounded = np.sum(np.abs(svm.dual_coef_) == svm.C)
        assert f"{len(svm.support_)} of 17 examples are support vectors, {bounded} of" in player.status


def test_what_is_drawn_is_the_boundary_the_margins_edges_and_the_support_vectors(player):
    player.drag("example 6", (-0.6, -0.2))
    svm = peer(player.state)
    for level in (-1, 0, 1):
        assert_allclose(svm.decision_function(player.drawn(f"level {level}")), level, atol=0.01)
    assert_allclose(player.drawn("support vector"), svm.support_vectors_, atol=0.001)


def test_only_a_support_vector_moves_the_boundary(player):
    before = player.drawn("level 0")
    player.drag("example 3", (-1.8, 0.3))
    assert "α = 0.00" in player.status
    assert_allclose(player.drawn("level 0"), before, atol=0.001)
    player.drag("example 3", (-0.5, -0.3))
    assert player.state["alphas"][2] > 0
    assert player.network.predict(before).min() < -0.2


@pytest.mark.parametrize("kernel", ["gaussian", "linear"])
def test_python_has_the_machine_before_any_browser_has_drawn_it(start, kernel):
    yours = start(kernel=kernel)
    assert_allclose(
        yours.network.predict(POINTS)[:, 0], peer(yours.state).decision_function(POINTS), atol=1e-3
    )
