import numpy as np
import pytest
from numpy.testing import assert_allclose

from rbflib import OLS
from rbflib.datasets import load_motorcycle

pytestmark = pytest.mark.slow
X, t = load_motorcycle()
centered = t - t.mean()
# Press a button, and collect the fit's shapes until the playground reports its state again.
WATCH = """async (button) => {
    const holder = button.closest(".rbf-playground-holder"), shapes = new Set();
    button.click();
    for (const told = holder.state; holder.state === told; await new Promise(requestAnimationFrame))
        shapes.add(holder.querySelector("[data-name=fit]").getAttribute("d"));
    return shapes.size;
}"""


@pytest.fixture(autouse=True)
def no_animation(chromium):
    chromium.emulate_media(reduced_motion="reduce")


def test_a_projection_is_taken_away_gradually(play):
    player = play("08-selection")
    player.page.emulate_media(reduced_motion="no-preference")
    assert player.root.get_by_role("button", name="Add the best candidate").evaluate(WATCH) > 2
    assert_allclose(player.drawn("residual")[:, 1], t - player.network.predict(X)[:, 0], atol=0.02)


def test_the_best_ratios_make_rbflibs_network(play):
    player = play("08-selection")
    player.handle("candidate").click()
    player.click("Add the best candidate", times=5)
    player.click("Undo")
    expected = OLS(width=4, tol=0.22, bias=False).train(X, t)
    for ours, theirs in zip(player.network.parameters, expected.parameters):
        assert_allclose(ours, theirs)
    assert_allclose(player.drawn("winner")[:, 0], expected.centers[:, 0], atol=0.01)
    assert player.drawn("ratio")[:, 1].max() < 0.01


def test_the_lessons_pair_beats_ols_and_every_bump_loses_its_projection(play):
    player = play("08-selection")
    player.tap((22, 0))
    player.tap((31, 0), plot=2)
    net = player.network
    residuals = t - net.predict(X)[:, 0]
    left = residuals @ residuals / (centered @ centered)
    assert f"{left:.3f} of the energy unexplained, and OLS leaves 0.347.\nYou beat" in player.status
    x, y = player.drawn("fit").T
    assert_allclose(y, net.predict(x[:, None])[:, 0], atol=0.2)

    player.drag("candidate", (25, 0))
    assert player.network.n_units == 2
    bumps = np.exp(-((X - X.T) ** 2) / 32)
    projections = np.linalg.lstsq(net.hidden(X), bumps)[0]
    row = player.state["candidate"]
    x, y = player.drawn("orthogonal part").T
    expected = np.exp(-((x - X[row]) ** 2) / 32) - net.hidden(x[:, None]) @ projections[:, row]
    assert_allclose(y, expected, atol=0.002)
    q = bumps[:, row] - net.hidden(X) @ projections[:, row]
    share = (q @ centered) ** 2 / (q @ q * (centered @ centered))
    assert player.titles()[-1] == f"error reduction ratio: {share:.3f} at 25.0 ms"


def test_the_keys_cross_a_gap_and_a_unit_is_added_only_once(play):
    player = play("08-selection", candidate=len(X) - 1)
    for key in ("ArrowLeft", "Enter", "Enter"):
        player.handle("candidate").press(key)
    assert player.network.centers.tolist() == [[55.4]]


@pytest.mark.parametrize("touch", [False, True])
def test_the_dot_is_dragged_to_a_time_and_then_added_as_the_lesson_says(play, touch):
    player = play("08-selection")
    for time in (22, 31):
        player.drag("candidate", (time, 0), touch=touch)
        player.click("Add the orange one")
    assert player.network.centers.tolist() == [[22], [31]]
    assert "You leave 0.327" in player.status


def test_a_flat_orthogonal_part_of_a_wide_unit_still_has_a_ratio(play):
    player = play("08-selection", width=8)
    player.click("Add the best candidate", times=7)
    player.drag("candidate", (30, 0))
    assert np.abs(player.drawn("orthogonal part")[:, 1]).max() < 0.05
    assert player.titles()[-1].startswith("error reduction ratio: 0.02")
