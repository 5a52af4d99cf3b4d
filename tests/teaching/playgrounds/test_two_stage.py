import re

import numpy as np
import pytest
from numpy.testing import assert_allclose

from rbflib.datasets import load_ripley
from rbflib.methods.clustering import nearest_center
from rbflib.methods.output_layer import fit_output_layer
from rbflib.methods.widths import common_widths, neighbor_widths, spread_widths

pytestmark = pytest.mark.slow
X, labels = load_ripley("train")


def scores(player):
    """J and the percentage that is wrong, from the title."""
    return [float(number) for number in re.findall(r"\d+\.\d", player.titles()[0])]


def play_to_the_end(player):
    player.play_to_the_end()
    return scores(player)


def test_each_step_is_rbflibs_after_a_drag_and_new_points(play):
    player = play("05-two_stage")
    player.drag("center 3", (0.5, 0.8))
    player.tap((-1.1, 1))
    player.click("0")
    player.click("Add a point")
    player.drag("added point 2", (0.8, -0.1))
    added = [new["point"] for new in player.state["added"]]
    assert_allclose([player.network.centers[2], *added], [(0.5, 0.8), (-1.1, 1), (0.8, -0.1)], atol=0.01)
    points, classes = np.vstack([X, added]), np.append(labels, [1, 0])

    cluster_of = nearest_center(points, player.network.centers)
    player.click("Assign")
    assert_allclose(player.drawn("cluster 3")[1::2], points[cluster_of == 2], atol=0.001)
    player.click("Move")
    means = np.array([points[cluster_of == j].mean(axis=0) for j in range(4)])
    assert_allclose(player.network.centers, means)
    player.click("Widths")
    player.click("Weights")
    for rule, widths in [
        ("spread", spread_widths(points, means, cluster_of)),
        ("neighbors", neighbor_widths(points, means)),
        ("common", common_widths(points, means)),
    ]:
        player.click(rule)
        net = player.network
        assert_allclose(net.widths, widths)
        assert_allclose(net.weights, fit_output_layer(net, points, np.eye(2)[classes]).weights)
        wrong = 100 * np.mean(net.predict(points).argmax(axis=1) != classes)
        J = ((points - means[cluster_of]) ** 2).sum()
        assert_allclose(scores(player), [J, wrong], atol=0.051)


def test_what_the_lesson_says_to_try(play):
    player = play("05-two_stage")
    assert play_to_the_end(player) == [15.6, 30]
    player.click("Reset")
    player.drag("center 3", (0.5, 0.8))
    assert play_to_the_end(player) == [12.4, pytest.approx(11.5, abs=0.51)]
    player.click("Reset")
    player.slide("units", 1 / 6)
    _, with_spreads = play_to_the_end(player)
    player.click("neighbors")
    assert player.network.n_units == 3 and scores(player)[1] < with_spreads - 10


@pytest.mark.parametrize("label", ["0", "1"])
def test_ten_points_in_the_corner_widen_a_good_unit_by_clicks_or_by_the_button(play, label):
    for by_button in (False, True):
        player = play("05-two_stage")
        player.drag("center 3", (0.5, 0.8))
        play_to_the_end(player)
        before = player.network
        player.click(label)
        for n in range(10):  # a click lands on the last point's handle
            player.click("Add a point") if by_button else player.tap((-1.2 + 0.02 * n, 1.1))
        added = np.array([new["point"] for new in player.state["added"]])
        assert len(added) == 10 and (added[:, 0] < -0.8).all() and (added[:, 1] > 1).all()
        play_to_the_end(player)
        (unit,) = set(nearest_center(added, player.network.centers))
        assert player.network.widths[unit] > 1.2 * before.widths[unit]


def test_a_center_with_no_examples_stays_and_gets_a_width(play):
    player = play("05-two_stage")
    player.drag("center 1", (-1.3, 1.25))
    play_to_the_end(player)
    net = player.network
    assert_allclose(net.centers[0], (-1.3, 1.25), atol=0.01)
    assert_allclose(net.widths[0], neighbor_widths(X, net.centers)[0])
