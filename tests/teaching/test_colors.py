"""Colors that stand for different things stay apart for a reader who lacks the green or the red cones."""

import re
from itertools import combinations

import numpy as np
import pytest
from matplotlib.colors import to_rgb

from rbflib.teaching import style
from rbflib.teaching.playgrounds import page

# Machado, Oliveira and Fernandes (2009), at full severity. They act on linear RGB.
EYES = {
    "typical": np.eye(3),
    "deuteranopia": [[0.367, 0.861, -0.228], [0.280, 0.673, 0.047], [-0.012, 0.043, 0.969]],
    "protanopia": [[0.152, 1.053, -0.205], [0.115, 0.786, 0.099], [-0.004, -0.048, 1.052]],
}
TO_XYZ = np.array([[0.4124, 0.3576, 0.1805], [0.2126, 0.7152, 0.0722], [0.0193, 0.1192, 0.9505]])
APART = 20  # in CIELAB. Okabe and Ito's green and pink are 18 apart with deuteranopia, and look alike as dots


def seen(color, eye):
    """A color's CIELAB coordinates, as this eye sees it."""
    rgb = np.array(to_rgb(color))
    linear = np.where(rgb < 0.04045, rgb / 12.92, ((rgb + 0.055) / 1.055) ** 2.4)
    x, y, z = np.cbrt(TO_XYZ @ np.clip(EYES[eye] @ linear, 0, 1) / TO_XYZ.sum(axis=1))
    return np.array([116 * y - 16, 500 * (x - y), 200 * (y - z)])


def alike(colors, eye):
    return [(a, b) for a, b in combinations(colors, 2) if np.linalg.norm(seen(a, eye) - seen(b, eye)) < APART]


def test_the_measure_finds_the_pair_that_looks_alike():
    pair = (style.GREEN, style.PINK)
    assert (alike(pair, "deuteranopia"), alike(pair, "typical")) == ([pair], [])


@pytest.mark.parametrize("eye", EYES)
def test_the_figures_colors_stay_apart_and_each_has_a_marker(eye):
    assert alike(style.COLORS, eye) == []
    assert len(set(style.MARKERS)) == len(style.COLORS)


@pytest.mark.parametrize("eye", EYES)
def test_the_playgrounds_colors_stay_apart_in_the_dark_theme(eye):
    css = (page.FOLDER / "style.css").read_text(encoding="utf-8")
    dark = dict(re.findall(r"--rbf-(\w+): (#\w+);", css))  # its colors come last
    assert alike([dark[name] for name in ("blue", "orange", "green", "red", "sky", "gray")], eye) == []
