"""Models that the releases e402020 and a20fb6a pickled, against what they answered there.

released/write_models.py wrote the files named after a commit. The others are e402020's, with lesson 11's own.
"""

import bz2
import gzip
import json
import lzma
import pickle
import shutil
import subprocess
import sys
from pathlib import Path

import joblib
import numpy as np
import pandas as pd
import pytest
import sklearn
from numpy.testing import assert_allclose
from packaging.version import Version
from sklearn.base import clone

from rbflib import upgrade as upgrading
from rbflib.datasets import data_path
from rbflib.upgrade import upgrade
from tests.released.write_models import QUERIES, X, answers, t

SAVED = Path(__file__).with_name("released") / "saved"
PREDICTED = json.loads((SAVED / "predictions.json").read_bytes())

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")
needs_1_9 = pytest.mark.skipif(Version(sklearn.__version__) < Version("1.9"), reason="saved under 1.9")


@pytest.fixture
def upgraded(tmp_path):
    def path_of(name):
        upgrade(path := shutil.copy(SAVED / name, tmp_path))
        return Path(path)

    return path_of


@pytest.mark.slow
@pytest.mark.parametrize("kind", ["estimators.pkl", pytest.param("ensembles.joblib", marks=needs_1_9)])
@pytest.mark.parametrize("commit", ["e402020", "a20fb6a"])
def test_predictions_probabilities_and_error_bars_are_the_same(upgraded, commit, kind):
    then = json.loads((SAVED / f"{commit}-answers.json").read_bytes())
    path = upgraded(f"{commit}-{kind}")
    models = pickle.loads(path.read_bytes())
    assert len(models) >= 5 and joblib.load(path).keys() == models.keys()
    for name, model in models.items():
        now = answers(name, model)
        assert now.keys() == then[name].keys(), name
        for what, values in now.items():
            if isinstance(values[0], str):
                assert values == then[name][what], name
            else:
                assert_allclose(values, then[name][what], rtol=1e-6, atol=1e-9, err_msg=f"{name}: {what}")
    if "stream" in models:
        later = models["stream"].partial_fit(X[:9], t[:9]).predict(QUERIES)
        assert_allclose(later, then["stream, a chunk later"], rtol=1e-9)


@pytest.mark.slow
def test_the_rows_and_targets_that_a_release_kept_are_gone(upgraded):
    path = upgraded("a20fb6a-estimators.pkl")
    before, after = (SAVED / path.name).read_bytes(), path.read_bytes()
    assert all(target.tobytes() in before for target in t)
    # A stream's lowest and highest target would stay, but these streams hold them in standard units.
    assert not any(target.tobytes() in after for target in t)


def test_upgraded_estimators_clone_and_train_again(upgraded):
    models, queries = joblib.load(upgraded("estimators.joblib")), X[:4] + 0.1
    assert len(models) == 10
    for name, model in models.items():
        assert_allclose(model.predict(queries), PREDICTED[name], rtol=1e-8, err_msg=name)
        assert repr(model) == repr(clone(model))
        with pytest.raises(ValueError, match="had none. Call fit again"):
            model.predict(queries, return_std=True)
    assert models["TwoStage"].fit(X, t).predict(queries, return_std=True)[1].min() > 0


@needs_1_9
@pytest.mark.parametrize("name", ["pipeline_classifier", "pipeline_regressor"])
def test_lesson_11s_pipelines_predict_the_same(upgraded, name):
    rows = pd.read_csv(data_path("penguins")).iloc[::40]
    assert joblib.load(upgraded(f"{name}.joblib")).predict(rows).tolist() == pytest.approx(PREDICTED[name])


def test_the_original_is_kept_and_a_second_run_changes_nothing(tmp_path):
    original, path = (SAVED / "estimators.joblib").read_bytes(), tmp_path / "model.pkl"
    path.write_bytes(original)
    (tmp_path / "model.pkl.bak").write_text("another model")
    assert upgrade(path).read_bytes() == original
    files = {file.name: file.read_bytes() for file in tmp_path.iterdir()}
    assert len(files) == 3 and files["model.pkl.bak"] == b"another model"
    assert upgrade(path) is None
    assert {file.name: file.read_bytes() for file in tmp_path.iterdir()} == files
    assert "rbflib.ols" not in sys.modules


@pytest.mark.parametrize("opened", [open, gzip.open, bz2.open, lzma.open])
def test_the_code_that_read_a_file_still_reads_every_object_in_it(tmp_path, opened):
    with opened(path := tmp_path / "model.pkl", "wb") as file:
        file.write((SAVED / "estimators.joblib").read_bytes() + pickle.dumps("notes"))
    upgrade(path)
    with opened(path, "rb") as file:
        assert len(pickle.load(file)) == 10 and pickle.load(file) == "notes"


@pytest.mark.parametrize("commit", ["e402020", "a20fb6a"])
def test_without_the_upgrade_an_old_file_fails_to_load(commit):
    with pytest.raises((ImportError, AttributeError, TypeError)):
        pickle.loads((SAVED / f"{commit}-estimators.pkl").read_bytes())


def test_a_trainer_pickled_alone_is_upgraded(tmp_path):
    (path := tmp_path / "trainer.pkl").write_bytes(b"crbflib.ols\nOLS\n)R.")
    assert upgrade(path) and repr(joblib.load(path)) == "OLS()"


def test_a_failure_leaves_the_file_as_it_was(tmp_path, monkeypatch):
    path = Path(shutil.copy(SAVED / "estimators.joblib", tmp_path))
    monkeypatch.setattr(upgrading, "_convert", lambda model: setattr(model, "_doubt", lambda: 0))
    with pytest.raises((pickle.PicklingError, AttributeError), match="pickle|local"):
        upgrade(path)
    assert list(tmp_path.iterdir()) == [path] and path.read_bytes() == (SAVED / path.name).read_bytes()


@pytest.mark.slow
def test_the_command_names_each_file_and_goes_on_past_a_bad_one(tmp_path):
    whole = (SAVED / "estimators.joblib").read_bytes()
    (tmp_path / "short.pkl").write_bytes(whole[:999])
    (tmp_path / "my model.pkl").write_bytes(whole)
    files = [tmp_path / name for name in ("short.pkl", "missing.pkl", "my model.pkl", "my model.pkl")]
    command = [sys.executable, "-m", "rbflib.upgrade", *files]
    done = subprocess.run(command, capture_output=True, text=True, cwd=Path(__file__).parents[1])
    assert done.returncode == 1 and "Traceback" not in done.stderr
    assert "short.pkl is unchanged" in done.stderr and "missing.pkl is unchanged" in done.stderr
    assert "my model.pkl.bak" in done.stdout and "needs no upgrade" in done.stdout
    assert np.isfinite(joblib.load(files[-1])["OLS"].predict(QUERIES)).all()
