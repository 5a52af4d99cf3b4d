"""Released lessons and solved homework run after CHANGELOG.md's steps, and saved networks still open.

Releases wrote the files in released/lessons, released/saved and instructor/released: never edit them.
Pickled models are in test_upgrade.py.
"""

import json
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
import pytest
from numpy.testing import assert_allclose

from rbflib import RBFNetwork, teaching

RELEASED = Path(__file__).with_name("released")
SAVED = RELEASED / "saved"
PREDICTED = json.loads((SAVED / "predictions.json").read_text(encoding="utf-8"))
SOLVED_HOMEWORK = sorted(Path(__file__).parents[1].glob("instructor/released/*.txt"))

k = np.arange(30.0)
X = np.column_stack([np.sin(k * k), 10 * np.cos(3 * k) + 50])
QUERIES = X[:4] + 0.1


@pytest.mark.parametrize("name", ["network_plain", "network_scaled", "network_empty"])
def test_a_saved_network_predicts_the_same_and_is_saved_as_it_was(name, tmp_path):
    net = RBFNetwork.load(SAVED / f"{name}.json")
    assert_allclose(net.predict(QUERIES), PREDICTED[name], rtol=1e-10)
    net.save(tmp_path / "again.json")
    assert json.loads((tmp_path / "again.json").read_bytes()) == json.loads(
        (SAVED / f"{name}.json").read_bytes()
    )


def test_a_network_of_format_2_predicts_the_same():
    predicted = json.loads((SAVED / "a20fb6a-answers.json").read_bytes())["network"]
    queries = [*(X[:4] + 0.1), [1.6, 50], [9, 90]]
    assert_allclose(RBFNetwork.load(SAVED / "a20fb6a-network.json").predict(queries), predicted, rtol=1e-10)


def draw_once(draw, axes, alt, **controls):
    draw(*np.ravel(axes), **{name: control.value for name, control in controls.items()})
    plt.close()


@pytest.fixture
def run(monkeypatch, tmp_path):
    """A function that runs a notebook's code. Figures are built, but only lesson 00's become pixels."""

    def run_cells(path):
        if not path.name.startswith("00"):
            monkeypatch.setattr(teaching, "show", lambda alt: plt.close())
            monkeypatch.setattr(teaching, "explore", draw_once)
        variables = {"__name__": "__main__"}
        code = path.read_text(encoding="utf-8").replace("rbflib.output_layer", "rbflib.methods.output_layer")
        for number, cell in enumerate(code.split("\n# %%\n")):
            exec(compile(cell, f"{path.stem}, cell {number}", "exec"), variables)

    monkeypatch.chdir(tmp_path)
    with plt.rc_context(), np.printoptions():
        yield run_cells
    plt.close("all")


@pytest.mark.slow
@pytest.mark.parametrize("path", sorted(RELEASED.glob("lessons/*.txt")), ids=lambda path: path.stem)
def test_a_released_lesson_passes_its_own_asserts(run, path):
    run(path)


@pytest.mark.slow
@pytest.mark.parametrize("path", SOLVED_HOMEWORK, ids=lambda path: path.stem)
def test_released_solutions_pass_every_check(run, path, capsys):
    run(path)
    printed = capsys.readouterr().out
    assert "✓" in printed and "✗" not in printed and "○" not in printed
