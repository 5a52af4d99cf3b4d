"""The Python side."""

import subprocess
import sys

import matplotlib.pyplot as plt
import pytest

from rbf_jupyter import WIDGET_VIEW, keep_pictures
from rbflib import RBFNetwork
from rbflib.teaching import panels, still, style
from rbflib.teaching.playgrounds import bumps, page, static_html

NET = RBFNetwork([[1 / 3]], 1, [[2]], [0])


def test_a_saved_output_keeps_the_picture_and_the_state(monkeypatch):
    outputs = []
    monkeypatch.setattr(still, "display", lambda data, metadata, **_: outputs.append(locals()))
    figures = plt.get_fignums()
    yours = bumps.play(panels(size=(3, 2)), NET, [0, 1], [1, 2], "One bump.")
    assert yours.network.predict([[1]]) == NET.predict([[1]])
    assert plt.get_fignums() == figures  # or the notebook would show the empty axes
    assert all(WIDGET_VIEW in output["data"] for output in outputs)
    keep_pictures({"cells": [{"outputs": outputs}]})
    (output,) = outputs
    assert set(output["data"]) == {"image/png", "text/plain"}
    assert output["metadata"]["image/png"] == {"alt": "One bump."}
    assert output["metadata"]["playground"]["state"]["network"]["centers"] == [[0.333333333333]]


def test_what_cannot_be_shown_is_refused():
    with pytest.raises(ValueError, match="no playground called 'maths'"):
        static_html("maths", {})
    with pytest.raises(ValueError, match="one input"):
        bumps.play(None, NET.replace(centers=[[0, 0]]), [0], [0], "")
    with pytest.raises(ValueError, match="normalized"):
        bumps.play(panels(size=(3, 2)), NET.replace(normalized=True), [0], [0], "")


def test_the_colors_are_those_of_the_figures():
    css = (page.FOLDER / "style.css").read_text(encoding="utf-8")
    for name in ("BLUE", "ORANGE", "GREEN", "RED", "SKY", "GRAY"):
        assert f"--rbf-{name}: {getattr(style, name)};".lower() in css


@pytest.mark.slow
def test_older_lessons_need_no_anywidget():
    code = "import sys; sys.modules['anywidget'] = None; import rbflib.teaching"
    subprocess.run([sys.executable, "-c", code], check=True)
