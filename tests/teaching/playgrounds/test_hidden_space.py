import numpy as np
import pytest
from numpy.testing import assert_allclose

from rbflib.methods.output_layer import fit_output_layer

pytestmark = pytest.mark.slow
X, T = np.array([[0.0, 0], [0, 1], [1, 0], [1, 1]]), np.array([[0.0], [1], [1], [0]])


def test_the_plane_moves_to_rbflibs_hidden_space_where_the_boundary_is_straight(play):
    player = play("03-hidden_space")
    assert "v₁ = −2.50, v₂ = −2.50 and bias = 2.84" in player.status  # as the lesson finds by hand
    player.drag("center 1", (0.2, -0.1))
    net = player.network
    assert_allclose(net.centers, [[0.2, -0.1], [1, 1]], atol=0.01)
    assert_allclose(net.weights, fit_output_layer(net, X, T).weights)
    assert_allclose(player.drawn("carried example"), net.hidden(X), atol=1e-3)
    assert_allclose(player.drawn("carried boundary") @ net.weights + net.bias, 0.5, atol=0.005)

    player.slide("input → hidden", 0)
    assert_allclose(player.drawn("carried example"), X, atol=1e-3)
    assert_allclose(net.predict(player.drawn("carried boundary")), 0.5, atol=0.005)
    player.slide("input → hidden", 0.9)
    player.click("Play")
    player.root.get_by_text("hidden space").wait_for()
    assert player.state["way"] == 1


def test_centers_on_the_unequal_corners_solve_xor_and_on_neighboring_corners_do_not(play):
    player = play("03-hidden_space")
    player.drag("center 1", (0, 1))
    assert not player.status.startswith("4 of 4")
    player.drag("center 2", (1, 0))
    assert player.status.startswith("4 of 4")


def test_a_point_loses_its_name_only_where_names_would_overlap(play):
    player = play("03-hidden_space")
    assert len(player.written("name")) == 4
    player.slide("width σ", 1)
    assert player.root.locator("text[data-name='name']").all_text_contents() == ["(0, 0)", "(1, 1)"]
